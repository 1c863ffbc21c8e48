//! The syntax and arithmetic of formulas.
//!
//! A precedence-climbing parser builds a [`Syntax`] tree. Compiling it against a [`Scope`], which says what the names
//! stand for, checks that text is only ever compared, and gives an [`Expression`] over plain numbers. Text takes part
//! as its [`text::code`].

use super::path::{quoted, spell};
use crate::error::suggest;
use crate::params::Name;
use crate::text;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// This also bounds how deep parsing and evaluating recurse.
const MOST_CHARACTERS: usize = 2000;

// Precedences: a higher one binds more tightly. The others are in `OPERATORS`.
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;
const POWER: u8 = 8;

pub(super) struct Operator {
    spellings: &'static [&'static str],
    precedence: u8,
    on_numbers: Binary,
    /// What it does to the codes of two texts, if it takes text.
    on_text: Option<Binary>,
}

const fn operator(spellings: &'static [&'static str], precedence: u8, on_numbers: Binary) -> Operator {
    Operator { spellings, precedence, on_numbers, on_text: None }
}

/// A spelling comes before any that it starts with, as `<=` before `<`.
static OPERATORS: [Operator; 13] = [
    operator(&["or", "||"], 1, |a, b| f64::from(a != 0.0 || b != 0.0)),
    operator(&["and", "&&"], 2, |a, b| f64::from(a != 0.0 && b != 0.0)),
    Operator { on_text: Some(|a, b| (a == b).into()), ..operator(&["==", "="], COMPARISON, |a, b| equal(a, b).into()) },
    Operator {
        on_text: Some(|a, b| (a != b).into()),
        ..operator(&["!=", "<>"], COMPARISON, |a, b| (!equal(a, b)).into())
    },
    operator(&["<="], COMPARISON, |a, b| (a < b || equal(a, b)).into()),
    operator(&[">="], COMPARISON, |a, b| (a > b || equal(a, b)).into()),
    operator(&["<"], COMPARISON, |a, b| (a < b && !equal(a, b)).into()),
    operator(&[">"], COMPARISON, |a, b| (a > b && !equal(a, b)).into()),
    operator(&["+"], 5, |a, b| a + b),
    operator(&["-"], 5, |a, b| a - b),
    operator(&["^", "**"], POWER, libm::pow),
    operator(&["*"], 6, |a, b| a * b),
    operator(&["/"], 6, |a, b| a / b),
];

const UNARY_FUNCTIONS: [(&str, Unary); 7] = [
    ("abs", f64::abs),
    ("sqrt", f64::sqrt),
    ("ln", libm::log),
    ("exp", libm::exp),
    ("round", f64::round),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
];
const VARIADIC_FUNCTIONS: [(&str, Binary); 2] = [("min", f64::min), ("max", f64::max)];

/// Equal within a relative rounding error of 1e-12, so that `0.1 + 0.2 == 0.3` holds.
fn equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.abs().min(b.abs())
}

/// A formula as it was written.
pub(super) enum Syntax {
    Number(f64),
    /// Words in quotes: text, or else a name that cannot be written without them.
    Quoted(Name),
    /// The keys of a name, such as `external` and `damage/shot`.
    Name(Vec<Name>),
    Not(Box<Self>),
    Unary(Unary, Box<Self>),
    /// `min` or `max` of two values. More arguments nest.
    Function(Binary, Box<[Self; 2]>),
    Operator(&'static Operator, Box<[Self; 2]>),
}

/// What kind of value a name has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Type {
    /// A number, or yes/no.
    Number,
    Text,
    /// Either of them, depending on the point or the match.
    Either,
}

/// What the names in a formula stand for.
pub(super) trait Scope {
    /// The type of a name, if it is known.
    fn type_of(&self, name: &[Name]) -> Option<Type>;

    /// Adds a name to the formula's inputs, to be read as text or as a number, and returns its index among them.
    fn input(&mut self, name: &[Name], as_text: bool) -> usize;
}

impl Syntax {
    /// The tree of a formula, or why it cannot be read.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MOST_CHARACTERS {
            return Err(format!("over the limit of {MOST_CHARACTERS} characters"));
        }
        // A spreadsheet's formulas start with `=`.
        let mut parser = Parser { rest: text.trim().trim_start_matches('=') };
        let syntax = parser.expression(0)?;
        if parser.rest.is_empty() { Ok(syntax) } else { Err(parser.expected("an operator")) }
    }

    /// Every name in it, in the order written. Quoted words are not counted.
    pub fn names(&self) -> Vec<&[Name]> {
        match self {
            Self::Number(_) | Self::Quoted(_) => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Not(operand) | Self::Unary(_, operand) => operand.names(),
            Self::Function(_, operands) | Self::Operator(_, operands) => {
                operands.iter().flat_map(Self::names).collect()
            }
        }
    }

    /// Whether its value is always yes or no.
    pub fn is_yes_no(&self) -> bool {
        matches!(self, Self::Not(_)) || matches!(self, Self::Operator(operator, _) if operator.precedence <= COMPARISON)
    }

    /// Compiles a formula whose value must be a number.
    pub fn compile(&self, scope: &mut dyn Scope) -> Result<Expression, String> {
        let misused = |what: String| format!("{what} is text, which can only be compared, with `==` or `!=`");
        let both = |operands: &[Self; 2], scope: &mut dyn Scope| -> Result<_, String> {
            Ok(Box::new([operands[0].compile(scope)?, operands[1].compile(scope)?]))
        };
        Ok(match self {
            Self::Number(number) => Expression::Number(*number),
            Self::Quoted(words) => match self.as_name(scope) {
                Some(name) => name.compile(scope)?,
                None => return Err(misused(format!("{words:?}"))),
            },
            Self::Name(name) if scope.type_of(name) == Some(Type::Text) => {
                return Err(misused(format!("`{}`", spell(name))));
            }
            Self::Name(name) => Expression::Input(scope.input(name, false)),
            Self::Not(operand) => Expression::Unary(|a| f64::from(a == 0.0), operand.compile(scope)?.into()),
            Self::Unary(apply, operand) => Expression::Unary(*apply, operand.compile(scope)?.into()),
            Self::Function(apply, operands) => Expression::Binary(*apply, both(operands, scope)?),
            Self::Operator(Operator { on_numbers, on_text: Some(on_text), .. }, operands) => {
                let [left, right] = &**operands;
                // Of two quoted sides, the first is a name if it can be.
                let left_name = left.as_name(scope).filter(|_| matches!(right, Self::Quoted(_)));
                let left = left_name.as_ref().unwrap_or(left);
                let types = [left.type_in(scope), right.type_in(scope)];
                if types.contains(&Type::Number) {
                    Expression::Binary(
                        *on_numbers,
                        [left.compile_beside_number(scope)?, right.compile_beside_number(scope)?].into(),
                    )
                } else {
                    Expression::Binary(*on_text, [left.compile_text(scope), right.compile_text(scope)].into())
                }
            }
            Self::Operator(operator, operands) => Expression::Binary(operator.on_numbers, both(operands, scope)?),
        })
    }

    /// Compiles one side of `==` or `!=`, where the other side may be a number.
    fn compile_beside_number(&self, scope: &mut dyn Scope) -> Result<Expression, String> {
        if self.type_in(scope) == Type::Text && self.as_name(scope).is_none() {
            let text =
                if let Self::Name(name) = self { format!("`{}`", spell(name)) } else { "what is in quotes".into() };
            return Err(format!("{text} is text, and is compared with a number"));
        }
        self.compile(scope)
    }

    /// Compiles a name or quoted words to the code of their text.
    fn compile_text(&self, scope: &mut dyn Scope) -> Expression {
        match self {
            Self::Name(name) => Expression::Input(scope.input(name, true)),
            Self::Quoted(words) => Expression::Number(text::code(words)),
            _ => Expression::Number(f64::NAN),
        }
    }

    fn type_in(&self, scope: &dyn Scope) -> Type {
        match self {
            Self::Quoted(_) => Type::Text,
            Self::Name(name) => scope.type_of(name).unwrap_or(Type::Either),
            _ => Type::Number,
        }
    }

    /// Quoted words as a name, if the scope has one that is spelt so.
    fn as_name(&self, scope: &dyn Scope) -> Option<Self> {
        let Self::Quoted(words) = self else { return None };
        let name = vec![words.clone()];
        scope.type_of(&name).map(|_| Self::Name(name))
    }
}

/// A formula that is ready to work out.
pub(super) enum Expression {
    Number(f64),
    /// The input at this index.
    Input(usize),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
}

impl Expression {
    /// Its value, or NaN, which is written as an empty cell, if any input or intermediate result is not finite.
    pub fn value(&self, inputs: &[f64]) -> f64 {
        self.finite_value(inputs).unwrap_or(f64::NAN)
    }

    fn finite_value(&self, inputs: &[f64]) -> Option<f64> {
        let value = match self {
            Self::Number(number) => *number,
            Self::Input(index) => inputs[*index],
            Self::Unary(apply, operand) => apply(operand.finite_value(inputs)?),
            Self::Binary(apply, operands) => {
                apply(operands[0].finite_value(inputs)?, operands[1].finite_value(inputs)?)
            }
        };
        value.is_finite().then_some(value)
    }
}

struct Parser<'a> {
    rest: &'a str,
}

fn in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '.'
}

impl<'a> Parser<'a> {
    /// Parses an operand, and every operator after it whose precedence is above `floor`.
    fn expression(&mut self, floor: u8) -> Result<Syntax, String> {
        let mut left = self.operand()?;
        let mut last_precedence = 0;
        loop {
            let before = self.rest;
            let found = OPERATORS.iter().find(|operator| operator.spellings.iter().any(|spelling| self.take(spelling)));
            let Some(operator) = found.filter(|operator| operator.precedence > floor) else {
                self.rest = before;
                return Ok(left);
            };
            if operator.precedence == COMPARISON && last_precedence == COMPARISON {
                return Err("join two comparisons with `and`, as in `1 < x and x < 5`".into());
            }
            // Powers group from the right, and the others from the left.
            let right = self.expression(if operator.precedence == POWER { SIGN } else { operator.precedence })?;
            left = Syntax::Operator(operator, [left, right].into());
            last_precedence = operator.precedence;
        }
    }

    fn operand(&mut self) -> Result<Syntax, String> {
        if self.take("(") {
            let inner = self.expression(0)?;
            return if self.take(")") { Ok(inner) } else { Err(self.expected("`)`")) };
        } else if self.take("not") || self.take("!") {
            return Ok(Syntax::Not(self.expression(NOT)?.into()));
        } else if self.take("-") {
            return Ok(Syntax::Unary(|a| -a, self.expression(SIGN)?.into()));
        } else if let Some(truth) = ["false", "true"].iter().position(|word| self.take(word)) {
            return Ok(Syntax::Number(truth as f64));
        } else if let Some(words) = self.quoted()? {
            return if self.rest.starts_with('.') { self.name(vec![words]) } else { Ok(Syntax::Quoted(words)) };
        }
        match self.word() {
            "" => Err(self.expected("a number, a name or `(`")),
            word if word.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.') => {
                word.parse().map(Syntax::Number).map_err(|_| format!("`{word}` is not a number"))
            }
            word if self.take("(") => self.call(&word.to_lowercase()),
            word => self.name(word.split('.').map(Name::from).collect()),
        }
    }

    /// The rest of a name that starts with `keys`. An empty last key stands for a dot that was just taken.
    fn name(&mut self, mut keys: Vec<Name>) -> Result<Syntax, String> {
        loop {
            if keys.pop_if(|key| key.is_empty()).is_some() {
                keys.push(self.quoted()?.ok_or_else(|| self.expected("a name after `.`"))?);
            }
            if !self.rest.starts_with('.') {
                return Ok(Syntax::Name(keys));
            }
            keys.extend(self.word().split('.').skip(1).map(Name::from));
        }
    }

    /// Takes words in single or double quotes, if they come next.
    fn quoted(&mut self) -> Result<Option<Name>, String> {
        if !self.rest.trim_start().starts_with(['"', '\'']) {
            return Ok(None);
        }
        let (words, rest) = quoted(self.rest.trim_start()).ok_or("a quote is not closed")?;
        self.rest = rest;
        Ok(Some(words))
    }

    /// A function's arguments and its closing bracket.
    fn call(&mut self, name: &str) -> Result<Syntax, String> {
        let mut call = self.expression(0)?;
        if let Some(&(_, apply)) = UNARY_FUNCTIONS.iter().find(|(known, _)| *known == name) {
            call = Syntax::Unary(apply, call.into());
        } else if let Some(&(_, apply)) = VARIADIC_FUNCTIONS.iter().find(|(known, _)| *known == name) {
            while self.take(",") {
                call = Syntax::Function(apply, [call, self.expression(0)?].into());
            }
        } else {
            let known =
                UNARY_FUNCTIONS.map(|(name, _)| name).into_iter().chain(VARIADIC_FUNCTIONS.map(|(name, _)| name));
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
            rest => format!("expected {what} at `{}`", text::shorten(rest, 20)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Names that start with `end` are the text "timeout". Others are the number `x`.
    struct Names {
        x: f64,
        inputs: Vec<f64>,
    }

    impl Scope for Names {
        fn type_of(&self, name: &[Name]) -> Option<Type> {
            match &*name[0] {
                "timeout" | "Timeout" | "win" => None,
                name if name.starts_with("end") => Some(Type::Text),
                _ => Some(Type::Number),
            }
        }

        fn input(&mut self, _: &[Name], as_text: bool) -> usize {
            self.inputs.push(if as_text { text::code("timeout") } else { self.x });
            self.inputs.len() - 1
        }
    }

    fn value(formula: &str, x: f64) -> Result<f64, String> {
        let mut names = Names { x, inputs: Vec::new() };
        Ok(Syntax::parse(formula)?.compile(&mut names)?.value(&names.inputs))
    }

    #[test]
    fn text_is_compared_exactly() {
        let cases = [
            (r#"ended == "timeout""#, 1.0),
            ("'Timeout' = ended", 0.0),
            (r#"ended != "win" and ended == ending"#, 1.0),
            (r#""end reason" == "timeout""#, 1.0),
            (r#""hit rate" * 2"#, 6.0),
            (r#""hit rate" == 3"#, 1.0),
        ];
        for (formula, expected) in cases {
            assert_eq!(value(formula, 3.0), Ok(expected), "{formula}");
        }
    }

    #[test]
    fn a_name_may_have_quoted_keys_and_positions() {
        let syntax = Syntax::parse(r#"external."damage/shot".1*scores.2 + "a b".'c.d'"#).unwrap();
        let names: Vec<String> = syntax.names().iter().map(|keys| keys.join("|")).collect();
        assert_eq!(names, ["external|damage/shot|1", "scores|2", "a b|c.d"]);
    }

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
        for (text, expected) in cases {
            assert_eq!(value(text, 3.0), Ok(expected), "{text}");
        }
    }

    #[test]
    fn an_empty_step_empties_the_whole() {
        for text in ["x * 0 < 1", "max(x, 1)", "1 or x", "1 / (1 / 0)", "sqrt(-1) != 2"] {
            assert!(value(text, f64::NAN).unwrap().is_nan(), "{text}");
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
            ("ended + 1", "`ended` is text"),
            ("ended < 'win'", "`ended` is text"),
            ("2 * 'win'", "\"win\" is text"),
            ("ended == 1", "compared with a number"),
            ("x == 'win'", "compared with a number"),
            ("ended == 'win", "not closed"),
        ];
        for (text, message) in cases {
            assert!(value(text, 1.0).is_err_and(|why| why.contains(message)), "{text}");
        }
    }
}
