//! A design band: a statistic of one metric, held between bounds at the points that `where` selects.
//!
//! `[[expect]]` and `[[tune.targets]]` are lists of them. A [`WrittenBand`] is checked here on its own, and
//! `study::band` finds its metric and points in a plan.

use std::fmt::{self, Display};

use super::node::{Entry, Kind, Node, join};
use super::{check, layers};
use crate::error::{Diagnostic, Result, gather};
use crate::model::Metric;
use crate::params::{Limits, Name, Param, Required, Shape};
use crate::source::Place;
use crate::stats::Stats;

const MOST_BANDS: usize = 1000;

crate::choice! {
    /// What is measured of a metric's values at a point.
    pub(crate) enum Stat {
        Mean = "mean",
        Min = "min",
        P05 = "p05",
        P50 = "p50",
        P95 = "p95",
        Max = "max",
        MissingShare = "missing_share",
        /// A contestant's mean score against all the others.
        Field = "field",
        /// A contestant's score against one other, over both seats.
        Matchup = "matchup",
        /// The first seat's mean score.
        FirstSeat = "first_seat",
    }
}

crate::choice! {
    /// How `versus` sets one statistic against another.
    pub(crate) enum Relation {
        Difference = "difference",
        Ratio = "ratio",
    }
}

crate::choice! {
    /// Which way the tuner pushes a statistic.
    pub(crate) enum Goal {
        Max = "max",
        Min = "min",
    }
}

crate::params! {
    /// The keys of one band.
    pub(crate) struct BandKeys {
        /// The metric to judge.
        metric: Required<Name>;
        /// Which statistic of the metric.
        stat: Stat;
        /// The least that it may be.
        min: Option<f64>;
        /// The most that it may be.
        max: Option<f64>;
        /// Pushes it as far as it goes, in place of a band.
        goal: Option<Goal>;
        /// A value or a list of values for any axis. Without it, every point.
        r#where: check::ReadSeparately;
        /// Compares each point with those that differ from it in an axis: a value, a list, or `"*"` for each other.
        versus: check::ReadSeparately;
        /// Whether `versus` gives a difference, which is the default, or a ratio.
        r#as: Option<Relation>;
        /// The axes to average over.
        over: Vec<Name>;
    }
}

/// Whether a list of bands may have goals.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Goals {
    Allowed,
    Refused,
}

impl Goals {
    /// The shape of one band.
    pub fn shape(self) -> Shape {
        let mut shape = BandKeys::shape();
        if let (Self::Refused, Shape::Record(fields)) = (self, &mut shape) {
            fields.retain(|field| field.key != "goal");
        }
        shape
    }
}

impl Stat {
    /// Its value; NaN if it falls among the missing matches.
    pub fn of(self, stats: &Stats) -> f64 {
        match self {
            Self::Mean | Self::Field | Self::Matchup | Self::FirstSeat => stats.mean,
            Self::Min => stats.min,
            Self::P05 => stats.p05,
            Self::P50 => stats.p50,
            Self::P95 => stats.p95,
            Self::Max => stats.max,
            Self::MissingShare => stats.missing_share(),
        }
    }

    /// Whether this statistic of `metric` is a share, from 0 to 1.
    pub fn is_share_of(self, metric: &Metric) -> bool {
        self == Self::MissingShare || self.is_of_matchups() || self == Self::Mean && metric.yes_no
    }

    /// Whether it is one of the statistics of the score in `[matchups]`.
    pub fn is_of_matchups(self) -> bool {
        matches!(self, Self::Field | Self::Matchup | Self::FirstSeat)
    }

    /// Which percentile it is, if it is one.
    pub fn percentile(self) -> Option<u64> {
        match self {
            Self::P05 => Some(5),
            Self::P50 => Some(50),
            Self::P95 => Some(95),
            _ => None,
        }
    }
}

impl Display for Stat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.get(&[]).map_or(Ok(()), |word| word.fmt(f))
    }
}

/// A band as the scenario writes it. Its keys are checked, but its metric and axes are not yet looked up.
pub(crate) struct WrittenBand {
    pub keys: BandKeys,
    /// As in `expect.2`.
    pub path: String,
    /// The entries of `where`.
    pub conditions: Vec<Entry>,
    /// The entries of `versus`.
    pub versus: Vec<Entry>,
    node: Node,
}

impl WrittenBand {
    /// Reads the array of tables at `path`, if there is one.
    pub fn read_all(list: Option<&Node>, path: &str, goals: Goals) -> Result<Vec<Self>> {
        let Some(list) = list else { return Ok(Vec::new()) };
        match &list.kind {
            Kind::List(items) if items.len() <= MOST_BANDS => {
                gather(items.iter().zip(1..).map(|(item, nth)| Self::read(item, format!("{path}.{nth}"), goals)))
            }
            _ => Err(list.expected(path, &format!("up to {MOST_BANDS} tables, each headed [[{path}]]"))),
        }
    }

    fn read(node: &Node, path: String, goals: Goals) -> Result<Self> {
        let shape = goals.shape();
        let plain = check::plain_keys(node, &shape);
        check::check(&plain, &path, &shape, Limits::NONE)?;
        let keys: BandKeys = check::read(&plain, &path)?;
        let conditions = entries_by_axis(node, &path, "where")?;
        let versus = entries_by_axis(node, &path, "versus")?;
        let wrong = match (keys.min, keys.max, keys.goal) {
            (None, None, None) if goals == Goals::Allowed => "has no bounds: give `min`, `max` or both, or a `goal`",
            (None, None, None) => "has no bounds: give `min`, `max` or both",
            (Some(_), _, Some(_)) | (_, Some(_), Some(_)) => "has both bounds and a `goal`: write them as two targets",
            (Some(min), Some(max), _) if min > max => "has its `min` above its `max`",
            _ if versus.is_empty() && node.get("versus").is_some() => "has a `versus` that names no axis",
            _ if versus.is_empty() && keys.r#as.is_some() => "has `as`, but no `versus` to compare with",
            _ => return Ok(Self { keys, path, conditions, versus, node: node.clone() }),
        };
        Err(Diagnostic::at(&node.place, format!("`{path}` {wrong}")).into())
    }

    /// Where one of its keys is written, or else the band itself.
    pub fn place_of(&self, key: &str) -> &Place {
        &self.node.nearest(&[key.into()]).place
    }
}

/// The entries of a band's `where` or `versus`, each with an axis's whole name as its key.
fn entries_by_axis(band: &Node, path: &str, key: &str) -> Result<Vec<Entry>> {
    let Some(mut table) = band.get(key).cloned() else { return Ok(Vec::new()) };
    layers::flatten(&mut table, |entry| entry.dotted)?;
    Ok(table.table(&join(path, key))?.to_vec())
}
