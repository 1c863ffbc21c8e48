//! The arithmetic of formulas: a precedence-climbing parser, and the tree that it builds.

use crate::error::suggest;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;
const POWER: u8 = 8;

/// Each operator's spellings, how tightly it binds, and what it does. Longer spellings come first.
const OPERATORS: [(&[&str], u8, Binary); 13] = [
    (&["or", "||"], 1, |a, b| f64::from(a != 0.0 || b != 0.0)),
    (&["and", "&&"], 2, |a, b| f64::from(a != 0.0 && b != 0.0)),
    (&["==", "="], COMPARISON, |a, b| equal(a, b).into()),
    (&["!=", "<>"], COMPARISON, |a, b| (!equal(a, b)).into()),
    (&["<="], COMPARISON, |a, b| (a < b || equal(a, b)).into()),
    (&[">="], COMPARISON, |a, b| (a > b || equal(a, b)).into()),
    (&["<"], COMPARISON, |a, b| (a < b && !equal(a, b)).into()),
    (&[">"], COMPARISON, |a, b| (a > b && !equal(a, b)).into()),
    (&["+"], 5, |a, b| a + b),
    (&["-"], 5, |a, b| a - b),
    (&["^", "**"], POWER, libm::pow),
    (&["*"], 6, |a, b| a * b),
    (&["/"], 6, |a, b| a / b),
];

const OF_ONE: [(&str, Unary); 7] = [
    ("abs", f64::abs),
    ("sqrt", f64::sqrt),
    ("ln", libm::log),
    ("exp", libm::exp),
    ("round", f64::round),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
];
const OF_MANY: [(&str, Binary); 2] = [("min", f64::min), ("max", f64::max)];

/// Equal but for the error that decimal fractions gather, so that `0.1 + 0.2 == 0.3` holds.
fn equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.abs().min(b.abs())
}

pub(super) enum Expression {
    Number(f64),
    /// The value of the name at this index.
    Input(usize),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    /// A comparison or a logical operator, whose value is 1 or 0.
    YesNo(Box<Self>),
}

impl Expression {
    /// The expression and the names in it, or why it cannot be read.
    pub fn parse(text: &str) -> Result<(Self, Vec<&str>), String> {
        // A spreadsheet's formulas start with `=`.
        let mut parser = Parser { rest: text.trim().trim_start_matches('='), names: Vec::new() };
        let expression = parser.expression(0)?;
        if parser.rest.is_empty() { Ok((expression, parser.names)) } else { Err(parser.expected("an operator")) }
    }

    /// Its value; NaN, the empty cell, if any step of the way is empty or infinite.
    pub fn value(&self, inputs: &[f64]) -> f64 {
        let value = || match self {
            Self::Number(number) => Some(*number),
            Self::Input(index) => Some(inputs[*index]),
            Self::Unary(apply, operand) => Some(apply(operand.known(inputs)?)),
            Self::Binary(apply, operands) => Some(apply(operands[0].known(inputs)?, operands[1].known(inputs)?)),
            Self::YesNo(test) => test.known(inputs),
        };
        value().unwrap_or(f64::NAN)
    }

    pub fn is_yes_no(&self) -> bool {
        matches!(self, Self::YesNo(_))
    }

    fn known(&self, inputs: &[f64]) -> Option<f64> {
        Some(self.value(inputs)).filter(|value| value.is_finite())
    }
}

struct Parser<'a> {
    rest: &'a str,
    names: Vec<&'a str>,
}

fn in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '.'
}

impl<'a> Parser<'a> {
    /// An operand, and every operator after it that binds more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Expression, String> {
        let (mut left, mut last_binding) = (self.operand()?, 0);
        loop {
            let before = self.rest;
            let found = OPERATORS.iter().find(|(spellings, ..)| spellings.iter().any(|spelling| self.take(spelling)));
            let Some(&(_, binding, apply)) = found.filter(|(_, binding, _)| *binding > floor) else {
                self.rest = before;
                return Ok(left);
            };
            if [binding, last_binding] == [COMPARISON; 2] {
                return Err("join two comparisons with `and`, as in `1 < x and x < 5`".into());
            }
            // Powers group from the right, and the others from the left.
            let right = self.expression(if binding == POWER { SIGN } else { binding })?;
            let joined = Expression::Binary(apply, [left, right].into());
            (left, last_binding) =
                (if binding <= COMPARISON { Expression::YesNo(joined.into()) } else { joined }, binding);
        }
    }

    fn operand(&mut self) -> Result<Expression, String> {
        if self.take("(") {
            let inner = self.expression(0)?;
            return if self.take(")") { Ok(inner) } else { Err(self.expected("`)`")) };
        } else if self.take("not") || self.take("!") {
            return Ok(Expression::YesNo(
                Expression::Unary(|a| f64::from(a == 0.0), self.expression(NOT)?.into()).into(),
            ));
        } else if self.take("-") {
            return Ok(Expression::Unary(|a| -a, self.expression(SIGN)?.into()));
        } else if let Some(truth) = ["false", "true"].iter().position(|word| self.take(word)) {
            return Ok(Expression::Number(truth as f64));
        }
        match self.word() {
            "" => Err(self.expected("a number, a name or `(`")),
            word if word.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.') => {
                word.parse().map(Expression::Number).map_err(|_| format!("`{word}` is not a number"))
            }
            word if self.take("(") => self.call(&word.to_lowercase()),
            name => {
                self.names.push(name);
                Ok(Expression::Input(self.names.len() - 1))
            }
        }
    }

    /// A function's arguments and its closing bracket.
    fn call(&mut self, name: &str) -> Result<Expression, String> {
        let mut call = self.expression(0)?;
        if let Some(&(_, apply)) = OF_ONE.iter().find(|(known, _)| *known == name) {
            call = Expression::Unary(apply, call.into());
        } else if let Some(&(_, apply)) = OF_MANY.iter().find(|(known, _)| *known == name) {
            while self.take(",") {
                call = Expression::Binary(apply, [call, self.expression(0)?].into());
            }
        } else {
            let known = OF_ONE.map(|(name, _)| name).into_iter().chain(OF_MANY.map(|(name, _)| name));
            return Err(format!("unknown function `{name}`; {}", suggest(name, known)));
        }
        if self.take(")") { Ok(call) } else { Err(self.expected("`)`")) }
    }

    /// Takes a name or a number, with the sign of a number's exponent.
    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let is_exponent_sign = |at: usize, letter| {
            "+-".contains(letter)
                && text[..at].strip_suffix(['e', 'E']).is_some_and(|digits| digits.parse::<f64>().is_ok())
        };
        let end = text.char_indices().find(|&(at, letter)| !in_name(letter) && !is_exponent_sign(at, letter));
        let (word, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        self.rest = rest;
        word
    }

    /// Takes `token` if it comes next, and is not only the start of a longer name.
    fn take(&mut self, token: &str) -> bool {
        let next = self.rest.trim_start().split_at_checked(token.len());
        let found = next.filter(|(start, rest)| {
            start.eq_ignore_ascii_case(token) && !(token.starts_with(in_name) && rest.starts_with(in_name))
        });
        found.inspect(|(_, rest)| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim_start() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{}`", crate::text::shorten(rest, 20)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_as_in_mathematics() {
        let cases = [
            ("10 - 4 - x + 2", 5.0),
            ("12 / x * 2 / 4", 2.0),
            ("2 + 3 * x ^ 2", 29.0),
            ("-x ^ 2", -9.0),
            ("2 ** x ^ 2", 512.0),
            ("2 ^ -1 * 4 - -1", 3.0),
            ("=MAX(1, min(x, 7, 5)) + abs(-2)", 5.0),
            ("0.1 + 0.2 == 0.3 and 1 < 2 or false", 1.0),
            ("30 * x + 10 = 100 && !(0)", 1.0),
            ("not x == 4", 1.0),
            ("1.5e-1*20-note", 0.0),
        ];
        for (text, value) in cases {
            assert_eq!(Expression::parse(text).unwrap().0.value(&[3.0]), value, "{text}");
        }
    }

    #[test]
    fn an_empty_step_empties_the_whole() {
        for text in ["x * 0 < 1", "max(x, 1)", "1 or x", "1 / (1 / 0)", "sqrt(-1) != 2"] {
            assert!(Expression::parse(text).unwrap().0.value(&[f64::NAN]).is_nan(), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_read_says_where() {
        let cases = [
            ("", "at the end"),
            ("2 +", "at the end"),
            ("(1", "`)`"),
            ("1,5 * x", "at `,5 * x`"),
            ("1 < x < 5", "`and`"),
            ("sqr(4)", "did you mean `sqrt`"),
            ("2x", "not a number"),
        ];
        for (text, message) in cases {
            assert!(Expression::parse(text).is_err_and(|why| why.contains(message)), "{text}");
        }
    }
}
