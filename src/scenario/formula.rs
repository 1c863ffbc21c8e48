//! Formulas, for `[derived]` and `run.only`: what their names stand for.

use super::Scenario;
use super::expression::Expression;
use super::node::Node;
use super::target::Address;
use crate::error::{Diagnostic, Result, gather, suggest};
use crate::model::Metric;
use crate::params::{Shape, Value};

/// This also bounds how deep parsing and evaluating recurse.
const MOST_CHARACTERS: usize = 2000;

pub(crate) struct Formula {
    expression: Expression,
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
    pub fn read(scenario: &Scenario, path: &str, node: &Node, metrics: &[Metric]) -> Result<Self> {
        let refuse = |why: &str| Diagnostic::at(&node.place, format!("`{path}`: {why}"));
        let text = node.text(path)?;
        if text.len() > MOST_CHARACTERS {
            return Err(refuse(&format!("over the limit of {MOST_CHARACTERS} characters")).into());
        }
        let (expression, names) = Expression::parse(text).map_err(|why| refuse(&why))?;
        let inputs = gather(names.into_iter().map(|name| {
            if let Some(column) = metrics.iter().position(|metric| metric.name == name) {
                return Ok(Input::Metric(column));
            } else if !name.contains('.') && !metrics.is_empty() {
                return Err(refuse(&format!("unknown metric `{name}`"))
                    .help(suggest(name, metrics.iter().map(|metric| &metric.name)))
                    .into());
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

    /// Whether its value is always yes or no.
    pub fn is_yes_no(&self) -> bool {
        self.expression.is_yes_no()
    }

    /// Its value for these inputs; NaN, the empty cell, if one of them is empty.
    pub fn value(&self, inputs: &[f64]) -> f64 {
        self.expression.value(inputs)
    }
}
