//! The values that a selector may take: a list, even steps, or anything between two ends.

use indexmap::IndexSet;
use rust_decimal::Decimal;

use super::node::{Kind, Node, join};
use super::selector::ParamSelector;
use super::target::Target;
use super::{MOST_POINTS, Scenario, check};
use crate::error::{Diagnostic, Error, Result, gather};
use crate::number;
use crate::params::{Name, Shape, Value};
use crate::text::{one_line, shorten};

const RANGE_KEYS: [&str; 5] = ["from", "to", "step", "count", "log"];
/// Unlike even steps, the values of a logarithmic range are all held in memory.
const MOST_LOG_STEPS: u64 = 1_000_000;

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
            // Both numbers are exact as `f64`, so their quotient is the `f64` nearest the decimal.
            Ok(digits) if digits.abs() < 10i64.pow(15) && value.scale() <= 15 => {
                digits as f64 / 10i64.pow(value.scale()) as f64
            }
            // A longer decimal goes through text, at 15 significant digits. `normalize` takes off the zeros that
            // rounding adds, which may be more than `rust_decimal` can print.
            _ => value.round_sf(15).unwrap_or(value).normalize().to_string().parse().unwrap_or(f64::NAN),
        };
        if self.whole { Value::Whole(f64::round(value) as i64) } else { Value::Real(value) }
    }
}

/// Whether a table under `[sweep]` gives values, rather than more keys of an unquoted path.
pub(super) fn is_domain(table: &Node) -> bool {
    let is_plain = |key| table.get(key).is_some_and(Node::is_single);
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
        let is_data_table = tables.iter().any(|table| table.address.is_data() && table.address.path.len() == 1);
        let values = names.into_iter().map(|name| {
            if !counts_by_name {
                return selector.check(&Node::of(&Value::Text(name), place));
            }
            let one_of_it = Value::Table([(name.clone(), Value::Whole(1))].into());
            selector.check(&Node::of(&one_of_it, place)).map_err(|error| {
                if !is_data_table || check::is_valid_name(&name) {
                    return error;
                }
                error.with_help(&format!(
                    "a row is named `{}`; if the names are in another column, say which with `key`, under [{}]",
                    shorten(&one_line(&name), 40),
                    tables[0].name
                ))
            })
        });
        Ok(Self::Listed(gather(values)?))
    }

    fn read_range(selector: &ParamSelector, node: &Node) -> Result<Self> {
        let range = WrittenRange::read(selector, node)?;
        match (node.get("step"), node.get("count")) {
            (Some(_), Some(count)) => Err(range.refuse(count, "give `step` or `count`, not both")),
            (Some(step), None) => range.by_step(step),
            (None, Some(count)) => range.by_count(count),
            (None, None) if range.from > range.to => Err(range.refuse(node, "`from` is above `to`")),
            (None, None) if range.is_whole => {
                Ok(range.steps(Decimal::ONE, u64::try_from(range.to - range.from).unwrap_or_default() + 1))
            }
            (None, None) => Ok(Self::Between(range.ends[0], range.ends[1])),
        }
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

/// Whether a range has `log = true`.
pub(super) fn is_log(range: &Node) -> bool {
    range.get("log").is_some_and(|log| matches!(log.kind, Kind::Flag(true)))
}

/// The number that is `share` of the way from the first end to the second, on a logarithmic scale.
pub(super) fn log_between([from, to]: [f64; 2], share: f64) -> f64 {
    from * libm::pow(to / from, share)
}

/// The checked ends of `{ from, to }`.
struct WrittenRange<'a> {
    selector: &'a ParamSelector,
    from: Decimal,
    to: Decimal,
    /// The same two numbers.
    ends: [f64; 2],
    is_whole: bool,
    is_log: bool,
}

impl<'a> WrittenRange<'a> {
    fn read(selector: &'a ParamSelector, node: &Node) -> Result<Self> {
        let path = &selector.name;
        node.allow_keys(path, &RANGE_KEYS)?;
        let (Some(from), Some(to)) = (node.get("from"), node.get("to")) else {
            return Err(Diagnostic::at(&node.place, format!("`{path}`: a range needs `from` and `to`")).into());
        };
        // Nothing declares an outside program's types, so they go by how its numbers are written.
        let has_no_point = node.entries().iter().all(|entry| !matches!(entry.node.kind, Kind::Real(_)));
        let may_be_whole =
            |target: &Target| matches!(target.shape, Shape::Free) && !matches!(target.own, Some(Value::Real(_)));
        let range = Self {
            selector,
            from: decimal(from, &join(path, "from"))?,
            to: decimal(to, &join(path, "to"))?,
            ends: [from, to].map(|end| end.number().unwrap_or_default()),
            is_whole: selector.is_whole()
                || !selector.scales && has_no_point && selector.targets.iter().any(may_be_whole),
            is_log: is_log(node),
        };
        for end in [from, to] {
            if selector.check(end)?.number().is_none() {
                return Err(range.refuse(node, "a range gives numbers, and this parameter is text"));
            } else if range.is_log && end.number() <= Some(0.0) {
                return Err(range.refuse(end, "with `log = true`, both ends must be above 0"));
            }
        }
        match node.get("log") {
            Some(log) if !matches!(log.kind, Kind::Flag(_)) => Err(log.expected(&join(path, "log"), "true or false")),
            _ => Ok(range),
        }
    }

    fn refuse(&self, node: &Node, why: &str) -> Error {
        Diagnostic::at(&node.place, format!("`{}`: {why}", self.selector.name)).into()
    }

    fn steps(&self, step: Decimal, len: u64) -> Domain {
        Domain::Steps(Steps { from: self.from, step, len, whole: self.is_whole })
    }

    fn by_step(&self, node: &Node) -> Result<Domain> {
        let Self { from, to, .. } = *self;
        let path = join(&self.selector.name, "step");
        let step = decimal(node, &path)?;
        if self.is_log {
            return Err(self.refuse(node, "with `log = true`, give `count` in place of `step`"));
        } else if step.is_zero() || (to != from && (to > from) != step.is_sign_positive()) {
            return Err(self.refuse(node, &format!("a step of {step} never gets from {from} to {to}")));
        } else if self.is_whole && !step.is_integer() {
            return Err(node.expected(&path, "a whole number, as the parameter is"));
        }
        let steps = (to - from).checked_div(step).and_then(|steps| u64::try_from(steps.floor()).ok());
        Ok(self.steps(step, steps.map_or(u64::MAX, |steps| steps.saturating_add(1))))
    }

    fn by_count(mut self, node: &Node) -> Result<Domain> {
        let least = if self.from == self.to { 1 } else { 2 };
        let len = node.number().filter(|len| len.fract() == 0.0 && *len >= f64::from(least));
        let expected =
            || node.expected(&join(&self.selector.name, "count"), &format!("a whole number from {least} up"));
        let len = len.ok_or_else(expected)? as u64;
        let gaps = (len - 1).max(1);
        let step = (self.to - self.from) / Decimal::from(gaps);
        if self.is_whole && !self.selector.is_whole() {
            // This is a free-form parameter whose range has no decimal point. It stays whole if it has a value of its
            // own, and otherwise only if every step lands on a whole number.
            let has_own = self.selector.targets.iter().any(|target| target.own.is_some());
            self.is_whole = has_own || step.is_integer() && !self.is_log;
            if has_own && len > 1 && step.abs() < Decimal::ONE {
                let why = format!(
                    "the range has fewer than {len} whole numbers; for fractions, write `from = {}.0`",
                    self.from
                );
                return Err(self.refuse(node, &why));
            }
        }
        if !self.is_log {
            return Ok(self.steps(step, len));
        } else if len > MOST_LOG_STEPS {
            return Err(self.refuse(node, &format!("over the limit of {}", number::count(MOST_LOG_STEPS, "value"))));
        }
        let values = (0..len).map(|nth| match log_between(self.ends, nth as f64 / gaps as f64) {
            number if self.is_whole => Value::Whole(number::tidy(number).round() as i64),
            _ if nth == gaps => Value::Real(self.ends[1]),
            number if nth == 0 => Value::Real(number),
            number => Value::Real(number::tidy(number)),
        });
        Ok(Domain::Listed(values.collect()))
    }
}

fn decimal(node: &Node, path: &str) -> Result<Decimal> {
    // A decimal has 28 places, and would take anything much smaller for 0.
    let number = node.number().filter(|number| *number == 0.0 || (1e-20..1e15).contains(&number.abs()));
    let expected = || node.expected(path, "0, or a number from 1e-20 to below 1e15 in size");
    number.and_then(|number| number.to_string().parse().ok()).ok_or_else(expected)
}
