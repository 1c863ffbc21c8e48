//! The parameters that one path names, which are all set to one value or scaled by it.

use super::address::Address;
use super::node::Node;
use super::target::Target;
use super::{Scenario, check};
use crate::error::{Diagnostic, Result};
use crate::number;
use crate::params::{Limits, Shape, Value};
use crate::source::Place;

/// The unit of a column whose values scale the scenario's own.
pub(crate) const FACTOR_UNIT: &str = "times";

/// A path as an axis, a case or an assignment writes it, and the parameters that it names: several if it has a `*`.
#[derive(Debug, Clone)]
pub(crate) struct ParamSelector {
    /// The path as written.
    pub name: String,
    pub place: Place,
    pub targets: Vec<Target>,
    /// Its values are factors on the scenario's own, from `times`.
    pub scales: bool,
}

/// A checked value for one parameter.
#[derive(Debug, Clone)]
pub(crate) struct Setting {
    pub address: Address,
    pub value: Value,
    pub place: Place,
}

impl ParamSelector {
    pub fn new(scenario: &Scenario, path: &str, place: &Place) -> Result<Self> {
        Ok(Self { name: path.into(), place: place.clone(), targets: scenario.targets(path, place)?, scales: false })
    }

    /// The selector for `path = node`, and the part of `node` that gives its values, inside any `times`.
    pub fn read<'a>(scenario: &Scenario, path: &str, place: &Place, node: &'a Node) -> Result<(Self, &'a Node)> {
        let mut selector = Self::new(scenario, path, place)?;
        let Some(factors) = node.get("times") else { return Ok((selector, node)) };
        node.allow_keys(path, &["times"])?;
        selector.targets = selector.targets.into_iter().flat_map(Target::numbers).collect();
        if selector.targets.is_empty() {
            return Err(Diagnostic::at(place, format!("`{path}` has no number for `times` to scale")).into());
        }
        Ok((Self { scales: true, ..selector }, factors))
    }

    /// The value that `node` gives, if every target can take it.
    pub fn check(&self, node: &Node) -> Result<Value> {
        if !self.scales {
            let values = self.targets.iter().map(|target| target.check(node));
            return Ok(values.collect::<Result<Vec<_>>>()?.swap_remove(0));
        }
        let factor = check::check(node, &format!("{}.times", self.name), &Shape::Real, Limits::NONE)?;
        for target in &self.targets {
            let scaled = self.value_for(target, &factor);
            if scaled.number().and_then(|scaled| check::number(scaled, &target.shape, target.limits)).is_none() {
                let expected = check::expectation(&target.shape, target.limits);
                let message = format!("`{}`: expected {expected}, but times {factor} makes it {scaled}", target.name);
                return Err(Diagnostic::at(&node.place, message).into());
            }
        }
        Ok(factor)
    }

    /// Whether it takes whole numbers only.
    pub fn is_whole(&self) -> bool {
        !self.scales && self.targets.iter().any(Target::is_whole)
    }

    /// The value at which it changes nothing, if there is one.
    pub fn own(&self) -> Option<Value> {
        if self.scales {
            return Some(Value::Real(1.0));
        }
        let own = |target: &Target| target.own.clone().or(target.absent_is_zero.then_some(Value::Whole(0)));
        own(&self.targets[0]).filter(|first| self.targets.iter().all(|target| own(target).as_ref() == Some(first)))
    }

    pub fn unit(&self) -> &'static str {
        if self.scales { FACTOR_UNIT } else { self.targets[0].unit }
    }

    /// The settings that give it a checked value.
    pub fn settings(&self, value: &Value, place: &Place) -> impl Iterator<Item = Setting> {
        self.targets.iter().map(move |target| Setting {
            address: target.address.clone(),
            value: self.value_for(target, value),
            place: place.clone(),
        })
    }

    /// What one target gets when the selector has a checked value.
    pub fn value_for(&self, target: &Target, value: &Value) -> Value {
        let Some(mut number) = value.number() else { return value.clone() };
        if self.scales {
            // Rounding to twelve digits first makes 0.1 × 3 be 0.3, and 45 × 0.7 round up from 31.5.
            number = number::tidy(number * target.own.as_ref().and_then(Value::number).unwrap_or_default());
        }
        match target.shape.plain() {
            Shape::Whole { .. } => Value::Whole(number.round() as i64),
            Shape::Free if !self.scales && !matches!(target.own, Some(Value::Real(_))) => value.clone(),
            Shape::Free if matches!(target.own, Some(Value::Whole(_))) => Value::Whole(number.round() as i64),
            _ => Value::Real(number),
        }
    }
}
