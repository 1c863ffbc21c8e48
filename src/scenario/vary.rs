//! A `vary` table, as `[sample]` and `[tune]` have: parameters, each with the values that it may take.

use super::Scenario;
use super::domain::{Domain, is_log, log_between};
use super::node::{Entry, join};
use super::selector::ParamSelector;
use crate::error::{Diagnostic, Result, gather};
use crate::params::Value;

/// With more parameters than this, no affordable number of matches says much about each.
const MOST_RANGES: usize = 100;

/// One key of a `vary` table.
#[derive(Debug, Clone)]
pub(crate) struct ParamRange {
    pub selector: ParamSelector,
    pub domain: Domain,
    /// The user chose its values, by a list, `step` or `count`, rather than giving only two ends.
    pub is_spaced: bool,
    /// It has `log = true`: equal ratios, not equal differences, are equal shares of it.
    pub is_log: bool,
}

impl ParamRange {
    /// The ranges in the `vary` of the top-level `table`, which must have some.
    pub fn read_all(scenario: &Scenario, table: &str) -> Result<Vec<Self>> {
        let (path, node) = (join(table, "vary"), scenario.root.nearest(&[table.into(), "vary".into()]));
        let vary = scenario.root.get_path(&[table, "vary"]);
        let entries = vary.map_or(Ok(&[][..]), |vary| vary.table(&path))?;
        if entries.is_empty() {
            let help = format!("under [{path}], write lines such as \"model.parameter\" = {{ from = 1, to = 5 }}");
            return Err(Diagnostic::at(&node.place, format!("`{path}` names no parameter")).help(help).into());
        } else if let Some(entry) = entries.get(MOST_RANGES) {
            let message = format!("`{path}` is over the limit of {MOST_RANGES} parameters");
            return Err(Diagnostic::at(&entry.place, message).into());
        }
        gather(entries.iter().map(|entry| Self::read(scenario, entry)))
    }

    fn read(scenario: &Scenario, entry: &Entry) -> Result<Self> {
        let (selector, node) = ParamSelector::read(scenario, &entry.key, &entry.place, &entry.node)?;
        let domain = Domain::read(scenario, &selector, node)?;
        let is_spaced = node.get("from").is_none() || node.get("step").is_some() || node.get("count").is_some();
        if is_spaced {
            domain.len_as_axis(&selector, node)?;
        }
        // The key may come from a file that this one extends, and the values from this one.
        let is_key_inherited = !std::sync::Arc::ptr_eq(&entry.place.source, &node.place.source);
        let selector =
            if is_key_inherited { ParamSelector { place: node.place.clone(), ..selector } } else { selector };
        Ok(Self { selector, domain, is_spaced, is_log: is_log(node) })
    }

    /// How many values it has, unless it takes any real number.
    pub fn levels(&self) -> Option<u64> {
        match &self.domain {
            Domain::Listed(values) => Some(values.len() as u64),
            Domain::Steps(steps) => Some(steps.len),
            Domain::Between(..) => None,
        }
    }

    /// The value that lies `share` of the way through its values. A real number gets the fewest digits that
    /// tell `distinct` evenly spaced ones apart.
    pub fn at_share(&self, share: f64, distinct: u32) -> Value {
        match self.domain {
            Domain::Between(from, to) if from < to && self.is_log => {
                let number = log_between([from, to], share);
                let gap = number * libm::log(to / from) / f64::from(distinct);
                Value::Real(to_places(number, -libm::log10(gap).floor() as i32).clamp(from, to))
            }
            // A logarithmic range is in steps only if it is every whole number between its ends.
            Domain::Steps(ref steps) if self.is_log => {
                let first = steps.at(0).number().unwrap_or(1.0);
                let number = log_between([first - 0.5, first + steps.len as f64 - 0.5], share).round();
                steps.at(((number - first) as u64).min(steps.len - 1))
            }
            Domain::Between(from, to) if from < to => {
                let places = -libm::log10((to - from) / f64::from(distinct)).floor();
                Value::Real(to_places(from + share * (to - from), places as i32).clamp(from, to))
            }
            _ => {
                let levels = self.levels().unwrap_or(1);
                self.domain.at(((share * levels as f64) as u64).min(levels - 1))
            }
        }
    }
}

/// `number` rounded to this many places after the point, or before it if negative.
pub(crate) fn to_places(number: f64, places: i32) -> f64 {
    let ten = libm::pow(10.0, places.abs().min(300).into());
    if places > 0 { (number * ten).round() / ten } else { (number / ten).round() * ten }
}
