//! The `[metrics]` table: what a scenario says about the metrics of its models, and how to read an outside program's.

use super::node::{Kind, Node, join};
use super::{Described, Scenario, check};
use crate::error::{Diagnostic, Result, gather};
use crate::model::{Better, Declaration};
use crate::params::{Name, Named};

crate::choice! {
    /// Which way a metric is good.
    pub(crate) enum Direction {
        Low = "low",
        High = "high",
    }
}

crate::params! {
    /// What a scenario says about one metric, or about all whose names match a name with a `*`.
    pub(crate) struct MetricKeys {
        /// What it counts or measures.
        unit: Option<Name>;
        /// What it means, in a sentence.
        about: Option<Name>;
        /// Whether it is shown at the end of a run and at the top of the report.
        headline: Option<bool>;
        /// Which way is good, for marking the best of a matrix.
        better: Option<Direction>;
        /// A regular expression that finds its value in the output of a program that is started for each match.
        pattern: Option<Name>;
        /// What it counts as when an outside program's reply leaves it out. Without it, missing.
        default: Option<f64>;
        /// Makes an array of numbers a curve in `timeline.csv`, with this time from one entry to the next.
        every_s: Option<f64>, unit("seconds"), range(0.001, 1e9);
    }
}

pub(super) fn described() -> Described {
    Described::new::<Named<MetricKeys>>("metrics", "More about any metric, by its name, which may have a `*`.")
}

/// The declarations in the order written.
pub(crate) fn read(root: &Node) -> Result<Vec<Declaration>> {
    let Some(table) = root.get("metrics") else { return Ok(Vec::new()) };
    gather(table.table("metrics")?.iter().map(|entry| {
        let path = join("metrics", &entry.key);
        let MetricKeys { unit, about, headline, better, pattern, default, every_s } =
            check::read(&with_numeric_default(&entry.node), &path)?;
        let refuse = |why: &dyn std::fmt::Display| {
            Diagnostic::at(&entry.node.nearest(&["pattern".into()]).place, format!("`{path}.pattern`: {why}"))
        };
        if pattern.is_some() && entry.key.contains('*') {
            return Err(refuse(&"a pattern finds one metric, so its name cannot have a `*`").into());
        }
        let compile = |pattern: Name| regex_lite::RegexBuilder::new(&pattern).multi_line(true).crlf(true).build();
        let pattern = pattern.map(compile).transpose().map_err(|why| refuse(&why))?;
        let better = better.map(|better| if better == Direction::Low { Better::Low } else { Better::High });
        let (name, place) = (entry.key.clone(), entry.place.clone());
        Ok(Declaration { name, place, unit, about, headline, better, pattern, default, every_s })
    }))
}

/// A yes/no metric's default may be written as `true` or `false`.
fn with_numeric_default(keys: &Node) -> Node {
    let mut keys = keys.clone();
    if let Some(default) = keys.get_mut("default")
        && let Kind::Flag(flag) = default.kind
    {
        default.kind = Kind::Whole(flag.into());
    }
    keys
}

impl Scenario {
    /// The metrics that its formulas, bands and other keys name, apart from its derived ones.
    pub(crate) fn named_metrics(&self) -> Vec<String> {
        let at = |path: &[&str]| self.root.get_path(path);
        let bands = [at(&["expect"]), at(&["tune", "targets"])].into_iter().flat_map(items);
        let keys = bands
            .map(|band| band.get("metric"))
            .chain([at(&["run", "precision", "metric"]), at(&["matchups", "score"])]);
        let named =
            keys.flatten().filter_map(|node| node.text("").ok()).filter(|name| at(&["derived", name]).is_none());
        named.map(String::from).chain(self.metrics_named_in_derived()).collect()
    }
}

/// The items of an array, or none if it is absent.
pub(crate) fn items(list: Option<&Node>) -> &[Node] {
    list.map_or(&[], Node::items)
}
