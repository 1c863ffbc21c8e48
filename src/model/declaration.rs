//! A scenario's `[metrics]` table, which adds to or overrides a model's own description of its metrics.

use regex_lite::Regex;

use super::{Better, Metric};
use crate::params::Name;
use crate::source::Place;

/// One table of `[metrics]`.
#[derive(Debug, Clone)]
pub(crate) struct Declaration {
    /// A metric's name, in which `*` stands for any characters.
    pub name: Name,
    pub place: Place,
    pub unit: Option<Name>,
    pub about: Option<Name>,
    pub headline: Option<bool>,
    pub better: Option<Better>,
    /// Finds the metric's value in an outside program's text output.
    pub pattern: Option<Regex>,
    /// See [`Metric::default`].
    pub default: Option<f64>,
    /// See [`Metric::every_s`].
    pub every_s: Option<f64>,
}

impl Declaration {
    pub fn is_wildcard(&self) -> bool {
        self.name.contains('*')
    }

    /// Whether `metric` matches this declaration's name.
    pub fn covers(&self, metric: &str) -> bool {
        let mut parts = self.name.split('*');
        let Some(rest) = metric.strip_prefix(parts.next().unwrap_or_default()) else { return false };
        let Some(last) = parts.next_back() else { return rest.is_empty() };
        parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some_and(|rest| rest.ends_with(last))
    }

    /// The value that `key` reads for a metric. The declaration with the metric's exact name wins, and then the last
    /// matching wildcard. Declarations that leave the key out are skipped.
    pub fn lookup<T>(declarations: &[Self], metric: &str, key: impl Fn(&Self) -> Option<T>) -> Option<T> {
        let covering = declarations.iter().filter(|it| it.covers(metric));
        covering
            .filter_map(|it| Some((!it.is_wildcard(), key(it)?)))
            .max_by_key(|(is_exact, _)| *is_exact)
            .map(|it| it.1)
    }

    /// Overrides a metric's unit, description, headline flag and good direction with those that are declared.
    pub fn apply(declarations: &[Self], metric: &mut Metric) {
        let name = metric.name.clone();
        let text = |key: fn(&Self) -> &Option<Name>| {
            Self::lookup(declarations, &name, |it| Some(key(it).as_ref()?.to_string()))
        };
        text(|it| &it.unit).into_iter().for_each(|unit| metric.unit = unit.into());
        text(|it| &it.about).into_iter().for_each(|about| metric.meaning = about.into());
        metric.headline = Self::lookup(declarations, &name, |it| it.headline).unwrap_or(metric.headline);
        metric.better = Self::lookup(declarations, &name, |it| it.better).or(metric.better);
    }
}
