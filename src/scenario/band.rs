//! A design band: a statistic of one metric, held between bounds at the points that `where` selects.
//!
//! `[[expect]]` and `[[tune.targets]]` are lists of them. A [`WrittenBand`] is checked on its own; a [`Band`]
//! is one whose metric and points have been found in a plan.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use super::node::{Entry, Kind, Node, join};
use super::{Scenario, check, layers};
use crate::error::{Diagnostic, Error, Result, both, gather, suggest};
use crate::model::Metric;
use crate::number;
use crate::params::{Limits, Name, Param, Required, Shape, Value};
use crate::runner::plan::Plan;
use crate::source::Place;
pub(crate) use crate::stats::evidence::MOST_MISSING;
use crate::stats::{Stats, interval};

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
        r#where: check::ReadApart;
        /// Compares each point with those that differ from it in an axis: a value, a list, or `"*"` for each other.
        versus: check::ReadApart;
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

    /// Its 95% interval, if `stats` alone give one; else NaN at both ends.
    pub fn interval(self, stats: &Stats) -> [f64; 2] {
        match self {
            Self::Mean => [stats.ci_low, stats.ci_high],
            Self::MissingShare => interval::wilson(stats.missing_share(), stats.n + stats.missing),
            _ => [f64::NAN; 2],
        }
    }

    /// Whether it runs from 0 to 1.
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

/// A band whose keys are sound.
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

    fn select(&self, plan: &Plan) -> Result<Selection> {
        let path = join(&self.path, "where");
        let selection =
            Selection(gather(self.conditions.iter().map(|entry| Condition::read(&plan.scenario, &path, entry)))?);
        if !plan.points.iter().any(|&point| selection.has(point)) {
            return Err(
                Diagnostic::at(self.place_of("where"), format!("`{path}` selects no point that is played")).into()
            );
        }
        Ok(selection)
    }
}

/// The entries of a band's `where` or `versus`, each with an axis's whole name as its key.
fn entries_by_axis(band: &Node, path: &str, key: &str) -> Result<Vec<Entry>> {
    let Some(mut table) = band.get(key).cloned() else { return Ok(Vec::new()) };
    layers::flatten(&mut table, |entry| entry.dotted)?;
    Ok(table.table(&join(path, key))?.to_vec())
}

/// A band in a plan.
#[derive(Debug, Clone)]
pub(crate) struct Band {
    /// As in `expect.2`.
    pub path: String,
    /// The metric's column.
    pub metric: usize,
    pub stat: Stat,
    /// The bounds, both included; infinite where none is written, as with a goal.
    pub min: f64,
    pub max: f64,
    pub goal: Option<Goal>,
    selection: Selection,
    /// Where some band caps this metric's missing share.
    excused: Vec<Selection>,
}

/// How a band fares at a point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Met,
    Below,
    Above,
    /// Over [`MOST_MISSING`] of the matches have no value, and no band allows for that.
    OftenMissing,
    /// The statistic falls among the missing matches.
    NoValue,
}

impl Band {
    /// Finds each band's metric and points. A band that caps a missing share excuses the others of the list.
    pub fn resolve_all(written: &[WrittenBand], plan: &Plan) -> Result<Vec<Self>> {
        let bands = gather(written.iter().map(|band| Self::resolve(band, plan)))?;
        let caps = || bands.iter().filter(|band| band.stat == Stat::MissingShare && band.max.is_finite());
        let excused = |metric| caps().filter(|cap| cap.metric == metric).map(|cap| cap.selection.clone()).collect();
        Ok(bands.iter().map(|band| Self { excused: excused(band.metric), ..band.clone() }).collect())
    }

    fn resolve(written: &WrittenBand, plan: &Plan) -> Result<Self> {
        let (BandKeys { stat, min, max, goal, .. }, path) = (written.keys.clone(), written.path.clone());
        let located = |error: Error| error.located(written.place_of("metric"), &join(&path, "metric"));
        let (metric, selection) = both(plan.metric(&written.keys.metric).map_err(located), written.select(plan))?;
        // `max = 5`, meant as 5%, would pass whatever happened.
        if stat.is_share_of(&plan.metrics[metric]) && max.is_some_and(|max| max > 1.0) {
            let message = format!("`{path}.max`: a share runs from 0 to 1, so 5% is 0.05");
            return Err(Diagnostic::at(written.place_of("max"), message).into());
        }
        let (min, max) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
        Ok(Self { path, metric, stat, min, max, goal, selection, excused: Vec::new() })
    }

    pub fn selects(&self, point: u32) -> bool {
        self.selection.has(point)
    }

    /// Whether the band fails at `point` if over [`MOST_MISSING`] of its matches have no value.
    pub fn minds_missing(&self, point: u32) -> bool {
        self.stat != Stat::MissingShare && !self.excused.iter().any(|selection| selection.has(point))
    }

    /// The band's statistic, as `stats.csv` has it.
    pub fn value(&self, stats: &Stats) -> f64 {
        number::round(self.stat.of(stats))
    }

    /// Judges the statistics of the band's metric at a point that it selects.
    pub fn judge(&self, point: u32, stats: &Stats) -> Verdict {
        match self.value(stats) {
            value if value.is_nan() => Verdict::NoValue,
            value if value < self.min => Verdict::Below,
            value if value > self.max => Verdict::Above,
            _ if stats.missing_share() > MOST_MISSING && self.minds_missing(point) => Verdict::OftenMissing,
            _ => Verdict::Met,
        }
    }

    /// As in `mean credits from 250 to 350`.
    pub fn describe(&self, plan: &Plan) -> String {
        let (min, max) = (self.min, self.max);
        let aim = match (self.goal, min.is_finite(), max.is_finite()) {
            (Some(Goal::Max), ..) => "as high as it goes".into(),
            (Some(Goal::Min), ..) => "as low as it goes".into(),
            (None, true, true) => format!("from {min} to {max}"),
            (None, true, false) => format!("at least {min}"),
            (None, false, _) => format!("at most {max}"),
        };
        format!("{} {} {aim}", self.stat, plan.metrics[self.metric].name)
    }
}

/// The points that meet every condition of a `where`.
#[derive(Debug, Clone)]
struct Selection(Vec<Condition>);

impl Selection {
    fn has(&self, point: u32) -> bool {
        self.0.iter().all(|Condition { stride, levels }| levels[(point / stride) as usize % levels.len()])
    }
}

/// Which levels of one axis are wanted.
#[derive(Debug, Clone)]
struct Condition {
    stride: u32,
    levels: std::sync::Arc<[bool]>,
}

impl Condition {
    /// Values are matched as they read in a cell, so `200` finds `200.0`, and `"ant=3"` finds `{ ant = 3 }`.
    fn read(scenario: &Scenario, path: &str, entry: &Entry) -> Result<Self> {
        let mut axes = scenario.axes.iter().zip((0..).map(|axis| scenario.grid.axis(axis).stride));
        let found = axes.find_map(|(axis, stride)| {
            Some((axis.columns.iter().find(|column| column.name == *entry.key)?, axis.len, stride))
        });
        let Some((column, len, stride)) = found else {
            let help = suggest(&entry.key, scenario.columns().map(|column| &column.name));
            return Err(Diagnostic::at(&entry.place, format!("`{path}`: `{}` is not an axis", entry.key))
                .help(help)
                .into());
        };
        let path = join(path, &entry.key);
        let wanted: BTreeSet<String> = match check::check(&entry.node, &path, &Shape::Free, Limits::NONE)? {
            Value::List(values) => values.iter().map(in_key_order).collect(),
            value => [in_key_order(&value)].into(),
        };
        let mut unseen = wanted.clone();
        let levels = (0..len).map(|level| {
            let readings = column.cell(level).into_iter().flat_map(|cell| [cell.to_string(), in_key_order(&cell)]);
            readings.filter(|reading| wanted.contains(reading)).map(|reading| unseen.remove(&reading)).count() > 0
        });
        let levels = levels.collect();
        let Some(stray) = unseen.first() else { return Ok(Self { stride, levels }) };
        let some: Vec<String> = (0..len.min(20)).filter_map(|level| Some(column.cell(level)?.to_string())).collect();
        let help = format!("it takes {}{}", some.join(", "), if len > 20 { ", ..." } else { "" });
        let message = format!("`{path}`: `{stray}` selects no point, as the axis never has that value");
        Err(Diagnostic::at(&entry.node.place, message).help(help).into())
    }
}

/// A value as it would read in a cell, had its keys been written in order.
fn in_key_order(value: &Value) -> String {
    let Value::Table(entries) = value else { return value.to_string() };
    let mut entries = entries.to_vec();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Value::Table(entries.into()).to_string()
}
