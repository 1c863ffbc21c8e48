//! Formulas on a scenario's parameters and metrics: what their names stand for, and their values at a point.

use std::collections::HashMap;

use super::Scenario;
use super::expression::{Expression, Scope, Syntax, Type};
use super::node::Node;
use super::path::spell;
use super::selector::Setting;
use super::target::{Address, Target};
use crate::error::{Diagnostic, Result, gather, suggest};
use crate::model::Metric;
use crate::params::{Name, Shape, Value};
use crate::source::Place;
use crate::text;

pub(crate) struct Formula {
    expression: Expression,
    is_yes_no: bool,
    /// What its names stand for, in the order in which `value` wants them.
    pub inputs: Vec<Input>,
    /// For each input, whether it is compared as text.
    as_text: Vec<bool>,
}

#[derive(Clone)]
pub(crate) enum Input {
    /// The column of an earlier metric.
    Metric(usize),
    /// A parameter, and what it counts as where it has no value.
    Parameter(Address, f64),
}

impl Input {
    /// A parameter's value as a number, with yes as 1 and no as 0.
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
        let reader = Reader { scenario, path, place: &node.place, metrics };
        let syntax = Syntax::parse(node.text(path)?).map_err(|why| reader.refuse(&why))?;
        let known = gather(syntax.names().into_iter().map(|name| Ok((name.to_vec(), reader.resolve(name)?))))?;
        let mut scope = Names { reader, known: known.into_iter().collect(), inputs: Vec::new(), as_text: Vec::new() };
        let expression = syntax.compile(&mut scope).map_err(|why| reader.refuse(&why))?;
        Ok(Self { expression, is_yes_no: syntax.is_yes_no(), inputs: scope.inputs, as_text: scope.as_text })
    }

    /// Whether its value is always yes or no.
    pub fn is_yes_no(&self) -> bool {
        self.is_yes_no
    }

    /// Its inputs at a point with `overrides` on it. Those that are metrics are left for [`Self::value_in_row`].
    pub fn parameters(&self, scenario: &Scenario, point: u32, overrides: &[Setting]) -> Vec<f64> {
        let inputs = self.inputs.iter().zip(&self.as_text).map(|(input, &as_text)| {
            let Input::Parameter(address, absent) = input else { return f64::NAN };
            match scenario.value_at(address, point, overrides) {
                Some(value @ (Value::Text(_) | Value::File(_))) if as_text => text::code(&value.to_string()),
                value => Input::number(value, *absent),
            }
        });
        inputs.collect()
    }

    /// Its value for one match, given the [`Self::parameters`] of the match's point and its `row` of metrics.
    pub fn value_in_row(&self, parameters: &mut [f64], row: &[f64]) -> f64 {
        for (value, input) in parameters.iter_mut().zip(&self.inputs) {
            if let Input::Metric(column) = *input {
                *value = row[column];
            }
        }
        self.value(parameters)
    }

    /// Whether a formula on parameters alone is true at a point with `overrides` on it.
    pub fn holds(&self, scenario: &Scenario, point: u32, overrides: &[Setting]) -> bool {
        self.value(&self.parameters(scenario, point, overrides)).abs() > 0.0
    }

    /// Its value for these inputs; NaN, the empty cell, if one of them is empty.
    pub fn value(&self, inputs: &[f64]) -> f64 {
        self.expression.value(inputs)
    }
}

impl Scenario {
    /// The names in `[derived]` that can only be a model's metrics, each once, whether or not a model has them.
    pub(crate) fn metrics_named_in_derived(&self) -> Vec<String> {
        let derived = self.root.get("derived").map_or(&[][..], Node::entries);
        let mut metrics = indexmap::IndexSet::new();
        for entry in derived {
            let Some(syntax) = entry.node.text("").ok().and_then(|text| Syntax::parse(text).ok()) else { continue };
            let is_parameter = |name: &[Name]| self.targets_at(name, &entry.place).is_ok();
            let names = syntax.names().into_iter().filter(|name| !is_parameter(name)).map(|name| name.join("."));
            metrics.extend(names.filter(|name| derived.iter().all(|other| *other.key != **name)));
        }
        metrics.into_iter().collect()
    }

    /// The type of a parameter, if a formula can use it.
    fn type_of(&self, target: &Target) -> Option<Type> {
        match target.shape.plain() {
            Shape::Flag | Shape::Whole { .. } | Shape::Real => Some(Type::Number),
            Shape::Text | Shape::Choice(_) | Shape::File => Some(Type::Text),
            Shape::Free => Some(self.free_form_type(target)),
            _ => None,
        }
    }
}

/// Finds what the names of one formula stand for.
#[derive(Clone, Copy)]
struct Reader<'a> {
    scenario: &'a Scenario,
    /// The formula's own key, and its place.
    path: &'a str,
    place: &'a Place,
    metrics: &'a [Metric],
}

impl Reader<'_> {
    fn refuse(&self, why: &str) -> Diagnostic {
        Diagnostic::at(self.place, format!("`{}`: {why}", self.path))
    }

    fn resolve(&self, keys: &[Name]) -> Result<(Input, Type)> {
        let Self { scenario, metrics, .. } = self;
        let flat_name = keys.join(".");
        if let Some(column) = metrics.iter().position(|metric| metric.name == flat_name) {
            let kind = match metrics[column] {
                Metric { is_text: true, .. } => Type::Text,
                Metric { untyped: true, .. } => Type::Either,
                _ => Type::Number,
            };
            return Ok((Input::Metric(column), kind));
        }
        let is_like_a_metric = |metric: &Metric| metric.name.split('.').next() == Some(&keys[0]);
        if !metrics.is_empty() && (keys.len() == 1 || metrics.iter().any(is_like_a_metric)) {
            let help = suggest(&flat_name, metrics.iter().map(|metric| &metric.name));
            return Err(self.refuse(&format!("unknown metric `{flat_name}`")).help(help).into());
        }
        let target = scenario.targets_at(keys, self.place)?.swap_remove(0);
        let Some(kind) = scenario.type_of(&target) else {
            return Err(self.refuse(&format!("`{}` is not a number or text", spell(keys))).into());
        };
        if target.own.is_none() && !scenario.is_swept(&target.address) && !scenario.can_lack(&target) {
            return Err(self.refuse(&format!("`{}` has no value in this scenario", spell(keys))).into());
        }
        Ok((Input::Parameter(target.address, if target.is_part { 0.0 } else { f64::NAN }), kind))
    }
}

/// The names of one formula, and its inputs as they are compiled.
struct Names<'a> {
    reader: Reader<'a>,
    known: HashMap<Vec<Name>, (Input, Type)>,
    inputs: Vec<Input>,
    as_text: Vec<bool>,
}

impl Names<'_> {
    /// Quoted words are looked up only here, as they may be text.
    fn find(&self, name: &[Name]) -> Option<(Input, Type)> {
        self.known.get(name).cloned().or_else(|| self.reader.resolve(name).ok())
    }
}

impl Scope for Names<'_> {
    fn type_of(&self, name: &[Name]) -> Option<Type> {
        self.find(name).map(|(_, kind)| kind)
    }

    fn input(&mut self, name: &[Name], as_text: bool) -> usize {
        self.inputs.push(self.find(name).expect("only known names are compiled").0);
        self.as_text.push(as_text);
        self.inputs.len() - 1
    }
}
