//! Formulas, for `[derived]` and `run.only`.

use exmex::{BinOp, Express, FlatEx, MakeOperators, Operator};

use super::Scenario;
use super::node::Node;
use super::target::Address;
use crate::error::{Diagnostic, Result, gather, suggest};
use crate::params::{Shape, Value};

const MOST_CHARACTERS: usize = 2000;
const MOST_BRACKETS: usize = 100;

pub(crate) struct Formula {
    expression: FlatEx<f64, Operators>,
    /// What its names stand for, in the order in which `value` wants them.
    pub inputs: Vec<Input>,
}

pub(crate) enum Input {
    /// The column of an earlier metric.
    Metric(usize),
    /// A parameter, and what it counts as where it has no value.
    Parameter(Address, f64),
}

impl Input {
    /// A parameter's value as a formula sees it.
    pub fn number(value: Option<Value>, absent: f64) -> f64 {
        match value {
            Some(Value::Flag(flag)) => flag.into(),
            Some(value) => value.number().unwrap_or(f64::NAN),
            None => absent,
        }
    }
}

impl Formula {
    /// Reads the formula at `path`, which may name the scenario's parameters and these metrics.
    pub fn read(scenario: &Scenario, path: &str, node: &Node, metrics: &[&str]) -> Result<Self> {
        let refuse = |why: &str| Diagnostic::at(&node.place, format!("`{path}`: {why}"));
        let text = node.text(path)?;
        if text.len() > MOST_CHARACTERS || text.matches('(').count() > MOST_BRACKETS {
            let limit = format!("over the limit of {MOST_CHARACTERS} characters or {MOST_BRACKETS} brackets");
            return Err(refuse(&limit).into());
        }
        let help = "a formula has numbers, names, + - * / ^, == != < <= > >=, and, or, and the functions \
                    not, min, max, abs, sqrt, ln, exp, round, floor and ceil";
        let parsed = mark_names(text).and_then(|marked| FlatEx::<f64, Operators>::parse(&marked).ok());
        let expression = parsed.ok_or_else(|| refuse("this formula cannot be read").help(help.to_owned()))?;
        let inputs = gather(expression.var_names().iter().map(|name| {
            if let Some(column) = metrics.iter().position(|metric| metric == name) {
                return Ok(Input::Metric(column));
            } else if !name.contains('.') && !metrics.is_empty() {
                return Err(refuse(&format!("unknown metric `{name}`")).help(suggest(name, metrics)).into());
            }
            let target = scenario.targets(name, &node.place)?.swap_remove(0);
            if !matches!(target.shape.plain(), Shape::Flag | Shape::Whole { .. } | Shape::Real | Shape::Free) {
                return Err(refuse(&format!("`{name}` is not a number")).into());
            } else if target.own.is_none() && !scenario.is_swept(&target.address) && !scenario.can_lack(&target) {
                return Err(refuse(&format!("`{name}` has no value in this scenario")).into());
            }
            Ok(Input::Parameter(target.address, if target.is_part { 0.0 } else { f64::NAN }))
        }))?;
        Ok(Self { expression, inputs })
    }

    /// Its value for these inputs; NaN, the empty cell, if one of them is empty.
    pub fn value(&self, inputs: &[f64]) -> f64 {
        if inputs.iter().any(|input| input.is_nan()) {
            f64::NAN
        } else {
            self.expression.eval(inputs).unwrap_or(f64::NAN)
        }
    }
}

/// Puts names in the braces that let them hold dots, and writes numbers and words in the parser's way.
fn mark_names(text: &str) -> Option<String> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let (mut marked, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(in_word) {
        let (gap, word) = rest.split_at(start);
        let mut end = word.find(|c| !in_word(c)).unwrap_or(word.len());
        if word[..end].ends_with(['e', 'E'])
            && word[..end - 1].parse::<f64>().is_ok()
            && word[end..].starts_with(['-', '+'])
        {
            end += 1 + word[end + 1..].find(|c| !in_word(c)).unwrap_or(word.len() - end - 1);
        }
        let (word, after) = word.split_at(end);
        let is_operator = || Operators::make().iter().any(|operator| operator.repr() == word.to_lowercase());
        marked += gap;
        marked += &match word.to_lowercase().as_str() {
            "and" => "&&".into(),
            "or" => "||".into(),
            // Without brackets, `not a == b` would silently mean `(not a) == b`.
            "not" => after.trim_start().starts_with('(').then(|| "!".into())?,
            "true" => "1".into(),
            "false" => "0".into(),
            _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') => word.parse::<f64>().ok()?.to_string(),
            function if after.trim_start().starts_with('(') => is_operator().then(|| function.to_owned())?,
            _ => format!("{{{word}}}"),
        };
        rest = after;
    }
    (!text.contains(['{', '}'])).then(|| (marked + rest).replace(['\n', '\t'], " "))
}

/// Equal but for the error that decimal fractions gather, so that `0.1 + 0.2 == 0.3` holds.
fn equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.abs().min(b.abs())
}

#[derive(Debug, Clone)]
struct Operators;

impl MakeOperators<f64> for Operators {
    fn make<'a>() -> Vec<Operator<'a, f64>> {
        let binary = |prio, apply| BinOp { apply, prio, is_commutative: false };
        vec![
            Operator::make_bin("||", binary(0, |a, b| f64::from(a != 0.0 || b != 0.0))),
            Operator::make_bin("&&", binary(1, |a, b| f64::from(a != 0.0 && b != 0.0))),
            Operator::make_bin("==", binary(2, |a, b| equal(a, b).into())),
            Operator::make_bin("!=", binary(2, |a, b| (!equal(a, b)).into())),
            Operator::make_bin("<=", binary(2, |a, b| (a < b || equal(a, b)).into())),
            Operator::make_bin(">=", binary(2, |a, b| (a > b || equal(a, b)).into())),
            Operator::make_bin("<", binary(2, |a, b| (a < b && !equal(a, b)).into())),
            Operator::make_bin(">", binary(2, |a, b| (a > b && !equal(a, b)).into())),
            Operator::make_bin_unary("+", binary(3, |a, b| a + b), |a| a),
            Operator::make_bin_unary("-", binary(3, |a, b| a - b), |a| -a),
            Operator::make_bin("*", binary(4, |a, b| a * b)),
            Operator::make_bin("/", binary(4, |a, b| a / b)),
            Operator::make_bin("^", binary(5, libm::pow)),
            Operator::make_bin("min", binary(6, |a, b| if a < b || a.is_nan() { a } else { b })),
            Operator::make_bin("max", binary(6, |a, b| if a > b || a.is_nan() { a } else { b })),
            Operator::make_unary("!", |a| f64::from(a == 0.0)),
            Operator::make_unary("abs", f64::abs),
            Operator::make_unary("sqrt", f64::sqrt),
            Operator::make_unary("ln", libm::log),
            Operator::make_unary("exp", libm::exp),
            Operator::make_unary("round", f64::round),
            Operator::make_unary("floor", f64::floor),
            Operator::make_unary("ceil", f64::ceil),
        ]
    }
}
