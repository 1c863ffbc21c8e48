//! The values that a selector may take: a list, even steps, or anything between two ends.

use indexmap::IndexSet;
use rust_decimal::Decimal;

use super::node::{Entry, Kind, Node, join};
use super::selector::ParamSelector;
use super::{MOST_POINTS, Scenario};
use crate::error::{Diagnostic, Result, gather};
use crate::number;
use crate::params::{Name, Shape, Value};

const RANGE_KEYS: [&str; 4] = ["from", "to", "step", "count"];

#[derive(Debug, Clone)]
pub(crate) enum Domain {
    Listed(Vec<Value>),
    Steps(Steps),
    /// Any real number from the first to the second.
    Between(f64, f64),
}

/// Evenly spaced values, worked out in decimal so that 0.1 + 0.7 is 0.8.
#[derive(Debug, Clone)]
pub(crate) struct Steps {
    from: Decimal,
    step: Decimal,
    pub len: u64,
    whole: bool,
}

impl Steps {
    pub fn is_falling(&self) -> bool {
        self.step.is_sign_negative()
    }

    pub fn at(&self, index: u64) -> Value {
        let value = self.from + self.step * Decimal::from(index);
        let value = match i64::try_from(value.mantissa()) {
            // The quotient of two exact numbers is the `f64` nearest the decimal. Otherwise only text gives it.
            Ok(digits) if digits.abs() < 10i64.pow(15) && value.scale() <= 15 => {
                digits as f64 / 10i64.pow(value.scale()) as f64
            }
            // Rounding may pad with more zeros than the library can print.
            _ => value.round_sf(15).unwrap_or(value).normalize().to_string().parse().unwrap_or(f64::NAN),
        };
        if self.whole { Value::Whole(f64::round(value) as i64) } else { Value::Real(value) }
    }
}

/// Whether a table under `[sweep]` gives values, rather than more keys of an unquoted path.
pub(super) fn is_domain(table: &Node) -> bool {
    let is_plain = |key| table.get(key).is_some_and(|node| !matches!(node.kind, Kind::List(_) | Kind::Table(_)));
    table.get("times").is_some() || is_plain("names") || RANGE_KEYS.into_iter().any(is_plain)
}

impl Domain {
    pub fn read(scenario: &Scenario, selector: &ParamSelector, node: &Node) -> Result<Self> {
        match &node.kind {
            Kind::List(items) if items.is_empty() => {
                Err(Diagnostic::at(&node.place, format!("`{}`: the axis is empty", selector.name)).into())
            }
            Kind::List(items) => Ok(Self::Listed(gather(items.iter().map(|item| selector.check(item)))?)),
            Kind::Table(_) if node.get("names").is_some() => Self::read_names(scenario, selector, node),
            Kind::Table(_) => Self::read_range(selector, node),
            _ => Err(node.expected(&selector.name, "an array of values, or { from, to, step }")),
        }
    }

    /// Reads `{ names = PATH }`: a value for each name in that table. A parameter that counts things by name, such as
    /// a group of enemies, gets one of the thing.
    fn read_names(scenario: &Scenario, selector: &ParamSelector, node: &Node) -> Result<Self> {
        node.allow_keys(&selector.name, &["names"])?;
        let key = join(&selector.name, "names");
        let path = node.nearest(&["names".into()]);
        let place = &path.place;
        let tables = scenario.targets(path.text(&key)?, place)?;
        let own = tables.iter().filter_map(|table| table.own.as_ref());
        let names: IndexSet<Name> = own.flat_map(Value::entries).map(|(name, _)| name.clone()).collect();
        if names.is_empty() {
            let message = format!("`{key}`: `{}` is not a table with names in it", path.text(&key)?);
            return Err(Diagnostic::at(place, message).into());
        }
        let counts_by_name = matches!(selector.targets[0].shape.interior(), Shape::Named { .. });
        let written = |kind| Node { kind, place: place.clone() };
        let values = names.into_iter().map(|name| {
            selector.check(&written(if counts_by_name {
                Kind::Table(vec![Entry {
                    key: name,
                    place: place.clone(),
                    dotted: false,
                    node: written(Kind::Whole(1)),
                }])
            } else {
                Kind::Text(name)
            }))
        });
        Ok(Self::Listed(gather(values)?))
    }

    fn read_range(selector: &ParamSelector, node: &Node) -> Result<Self> {
        let path = &selector.name;
        node.allow_keys(path, &RANGE_KEYS)?;
        let refuse = |node: &Node, why: &str| Diagnostic::at(&node.place, format!("`{path}`: {why}"));
        let (Some(from_node), Some(to_node)) = (node.get("from"), node.get("to")) else {
            return Err(refuse(node, "a range needs `from` and `to`").into());
        };
        let (from, to) = (decimal(from_node, &join(path, "from"))?, decimal(to_node, &join(path, "to"))?);
        let (first, last) = (selector.check(from_node)?, selector.check(to_node)?);
        let is_free = !selector.scales && matches!(selector.targets[0].shape, Shape::Free);
        let written_whole = node.entries().iter().all(|entry| matches!(entry.node.kind, Kind::Whole(_)));
        // Nothing declares an outside program's types, so they go by how its numbers are written.
        let looks_whole = is_free && written_whole && !matches!(selector.targets[0].own, Some(Value::Real(_)));
        let (step, len) = match (node.get("step"), node.get("count")) {
            (Some(_), Some(count)) => return Err(refuse(count, "give `step` or `count`, not both").into()),
            (Some(step_node), None) => {
                let step = decimal(step_node, &join(path, "step"))?;
                if step.is_zero() || (to != from && (to > from) != step.is_sign_positive()) {
                    return Err(refuse(step_node, &format!("a step of {step} never gets from {from} to {to}")).into());
                } else if selector.is_whole() && !step.is_integer() {
                    return Err(step_node.expected(&join(path, "step"), "a whole number, as the parameter is"));
                }
                let steps = (to - from).checked_div(step).and_then(|steps| u64::try_from(steps.floor()).ok());
                (step, steps.map_or(u64::MAX, |steps| steps.saturating_add(1)))
            }
            (None, Some(count)) => {
                let least = if from == to { 1 } else { 2 };
                let len = count.number().filter(|len| len.fract() == 0.0 && *len >= f64::from(least));
                let expected = || count.expected(&join(path, "count"), &format!("a whole number from {least} up"));
                let len = len.ok_or_else(expected)? as u64;
                ((to - from) / Decimal::from((len - 1).max(1)), len)
            }
            (None, None) if from > to => return Err(refuse(node, "`from` is above `to`").into()),
            (None, None) if !selector.is_whole() && !looks_whole => {
                return Ok(Self::Between(first.number().unwrap_or_default(), last.number().unwrap_or_default()));
            }
            (None, None) => (Decimal::ONE, u64::try_from(to - from).unwrap_or_default() + 1),
        };
        let whole = selector.is_whole() || is_free && written_whole && step.is_integer();
        Ok(Self::Steps(Steps { from, step, len, whole }))
    }

    /// How many values there are, for an axis that plays every one.
    pub fn len_as_axis(&self, selector: &ParamSelector, node: &Node) -> Result<u32> {
        let refuse = |why: String| Diagnostic::at(&node.place, format!("`{}`: {why}", selector.name)).into();
        let is_spaced = ["step", "count"].iter().any(|key| node.get(key).is_some());
        let len = match self {
            Self::Listed(values) => values.len() as u64,
            Self::Steps(steps) if is_spaced => steps.len,
            _ => return Err(refuse("a swept range needs a `step` or a `count`".into())),
        };
        let limit = number::count(MOST_POINTS.into(), "point");
        u32::try_from(len)
            .ok()
            .filter(|len| *len <= MOST_POINTS)
            .ok_or_else(|| refuse(format!("over the limit of {limit}")))
    }

    /// The value at an index of a list or of steps.
    pub fn at(&self, index: u64) -> Value {
        match self {
            Self::Listed(values) => values[index as usize].clone(),
            Self::Steps(steps) => steps.at(index),
            Self::Between(from, _) => Value::Real(*from),
        }
    }
}

fn decimal(node: &Node, path: &str) -> Result<Decimal> {
    // A decimal has 28 places, and would take anything much smaller for 0.
    let number = node.number().filter(|number| *number == 0.0 || (1e-20..1e15).contains(&number.abs()));
    let expected = || node.expected(path, "0, or a number from 1e-20 to below 1e15 in size");
    number.and_then(|number| number.to_string().parse().ok()).ok_or_else(expected)
}
