//! A sweep's results as typed values. Points stay on disk until they are asked for, as there may be millions.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::ser::{Error as _, SerializeSeq};
use serde::{Serialize, Serializer};

use super::MatchupResults;
use crate::error::{Error, Result};
use crate::report::notes;
use crate::results::read::{Reader, Row};
use crate::results::{Folder, Results, Sweep, Table};
use crate::stats::Stats;
use crate::study::findings::Findings;

/// What a sweep found. It serialises with all its points.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct SweepResults {
    /// The results folder.
    pub dir: PathBuf,
    /// False if the run was stopped. Its last point may then lack some matches, and later points are absent.
    pub finished: bool,
    /// How many matches have a result.
    pub matches: u64,
    /// How many of those were taken from an earlier command, and not played again.
    pub reused_matches: u64,
    /// How many matches failed. They are listed in `failures.csv`, and are in no statistic.
    pub failed_matches: u64,
    /// The points, numbered from 1, at which more matches failed than `run.allow_failures` allows.
    pub points_over_allowance: Vec<u32>,
    /// False for an outside program that gives different replies to the same request.
    pub repeatable: bool,
    /// Whether no seed ever changed an outside program's reply, so that every figure rests on one match.
    pub ignores_seed: bool,
    /// What to know before trusting the figures, a sentence each.
    pub notes: Vec<String>,
    /// With `[matchups]`, a table for each combination of the other axes. A shard or an unfinished run has none.
    pub matchups: Vec<MatchupResults>,
    /// None for a shard, whose points are not whole.
    #[serde(rename = "points", serialize_with = "serialize_points")]
    pub(crate) tables: Option<SweepTables>,
}

/// The open tables of a folder, and what stands out in them.
pub(crate) struct SweepTables {
    pub results: Results,
    pub findings: Findings,
}

/// One point of a sweep.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PointResults {
    /// Its number, from 1.
    pub point: u32,
    /// Its value on each axis, as the tables have it.
    pub axes: IndexMap<String, String>,
    /// How many of its matches have a result.
    pub matches: u64,
    /// How many failed.
    pub failed_matches: u64,
    /// The statistics of each metric, by name.
    pub metrics: IndexMap<String, Statistics>,
    /// For each metric that is text, the share of the matches that had each of its values.
    pub shares: BTreeMap<String, BTreeMap<String, f64>>,
}

/// One metric at one point, as in `stats.csv`. `None` is an empty cell.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// How many matches have a value. The rest of the statistics cover only those.
    pub n: u64,
    /// How many do not, since the thing measured never happened.
    pub missing: u64,
    /// The mean, which for a yes/no metric is the share of yes.
    pub mean: Option<f64>,
    /// The sample's standard deviation.
    pub sd: Option<f64>,
    /// The ends of a 95% interval of the mean.
    pub interval: Option<[f64; 2]>,
    /// The least value.
    pub min: Option<f64>,
    /// The 5th percentile.
    pub p05: Option<f64>,
    /// The median.
    pub p50: Option<f64>,
    /// The 95th percentile.
    pub p95: Option<f64>,
    /// The greatest value.
    pub max: Option<f64>,
    /// The first seed that gave the least value.
    pub min_seed: Option<u64>,
    /// The first seed that gave the greatest.
    pub max_seed: Option<u64>,
}

impl SweepResults {
    pub(super) fn new(results: Results, findings: Findings) -> Result<Self> {
        let played = |point| Ok::<_, Error>(results.rows_from(Table::Summary, point)?.next()?.map_or(0, Row::count));
        let over = over_allowance(&results.sweep, &findings.failures, |point, failed| Ok(played(point)? + failed))?;
        let matchups = findings.matchups.iter().flat_map(|matchups| &matchups.tables);
        let mut sweep_results = Self {
            finished: results.partial.is_none(),
            matches: findings.matches,
            points_over_allowance: over,
            notes: notes::all(&results.sweep, &findings),
            matchups: matchups.map(|table| MatchupResults::of(&results.sweep, table)).collect(),
            ..Self::of(results.dir.clone(), &results.sweep)
        };
        sweep_results.tables = Some(SweepTables { results, findings });
        Ok(sweep_results)
    }

    /// The results of one shard. It has only some of a point's matches, so a point is over the allowance only if it would
    /// be even with no failure in any other shard.
    pub(super) fn of_shard(folder: &Folder) -> Result<Self> {
        let shard = Results::of_shard(folder)?;
        let (sweep, failures) = (&shard.sweep, shard.failures_by_point()?);
        Ok(Self {
            matches: shard.matches_in_shard()?,
            points_over_allowance: over_allowance(sweep, &failures, |_, _| Ok(sweep.seeds.into()))?,
            ..Self::of(folder.dir.clone(), sweep)
        })
    }

    /// The fields that `run.json` gives. The others are left empty.
    fn of(dir: PathBuf, sweep: &Sweep) -> Self {
        Self {
            dir,
            finished: true,
            matches: 0,
            reused_matches: 0,
            failed_matches: sweep.failed_matches,
            points_over_allowance: Vec::new(),
            repeatable: !sweep.unrepeatable,
            ignores_seed: sweep.ignores_seed,
            notes: Vec::new(),
            matchups: Vec::new(),
            tables: None,
        }
    }

    /// Reads the points, in order.
    pub fn points(&self) -> Result<impl Iterator<Item = Result<PointResults>>> {
        self.tables_unless_shard()?.points_from(0)
    }

    /// Reads one point, by its number from 1. A scenario with no axis has only point 1.
    pub fn point(&self, number: u32) -> Result<PointResults> {
        let found = self.tables_unless_shard()?.points_from(number.saturating_sub(1))?.next().transpose()?;
        found
            .filter(|found| found.point == number)
            .ok_or_else(|| Error::input(format!("{} has no point {number}", self.dir.display())))
    }

    fn tables_unless_shard(&self) -> Result<&SweepTables> {
        self.tables
            .as_ref()
            .ok_or_else(|| Error::input(format!("{} is only a shard: merge the shards first", self.dir.display())))
    }
}

/// The points, from 1, that have too many `failures`. `all` counts a point's matches, given how many failed.
fn over_allowance(
    sweep: &Sweep,
    failures: &BTreeMap<u32, u64>,
    all: impl Fn(u32, u64) -> Result<u64>,
) -> Result<Vec<u32>> {
    let mut points = Vec::new();
    for (&point, &failed) in failures {
        points.extend((!sweep.allowance().allows(failed, all(point, failed)?)).then_some(point + 1));
    }
    Ok(points)
}

impl SweepTables {
    fn points_from(&self, first: u32) -> Result<impl Iterator<Item = Result<PointResults>>> {
        let [summary, stats] = [Table::Summary, Table::Stats].map(|table| self.results.rows_from(table, first));
        let (mut summary, mut stats) = (summary?, stats?);
        Ok(std::iter::from_fn(move || summary.next().transpose().map(|row| self.read_point(row?, &mut stats))))
    }

    /// The point of a row of `summary.csv`, whose rows of `stats.csv` come next in `stats`.
    fn read_point(&self, summary: &Row, stats: &mut Reader) -> Result<PointResults> {
        let (sweep, point) = (&self.results.sweep, summary.point());
        let mut metrics = IndexMap::new();
        for metric in &sweep.metrics {
            metrics.extend(stats.next()?.map(|row| (metric.name.to_string(), row.stats().into())));
        }
        let mut shares = BTreeMap::<String, BTreeMap<_, _>>::new();
        if sweep.has(Table::Shares) {
            let mut rows = self.results.rows_from(Table::Shares, point)?;
            while let Some(row) = rows.next()?.filter(|row| row.point() == point) {
                // After the axes, the columns are `metric`, `value`, `n` and `share`.
                let [metric, value] = [0, 1].map(|nth| crate::cell::original(row.text(nth)).to_owned());
                shares.entry(metric).or_default().insert(value, row.number(3));
            }
        }
        Ok(PointResults {
            point: point + 1,
            axes: sweep.columns().zip(summary.cells()).map(|(name, cell)| (name.into(), cell.into())).collect(),
            matches: summary.count(),
            failed_matches: self.findings.failures.get(&point).copied().unwrap_or_default(),
            metrics,
            shares,
        })
    }
}

impl Debug for SweepTables {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SweepTables").finish_non_exhaustive()
    }
}

fn serialize_points<S: Serializer>(tables: &Option<SweepTables>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut points = serializer.serialize_seq(None)?;
    if let Some(tables) = tables {
        for point in tables.points_from(0).map_err(S::Error::custom)? {
            points.serialize_element(&point.map_err(S::Error::custom)?)?;
        }
    }
    points.end()
}

impl From<Stats> for Statistics {
    fn from(stats: Stats) -> Self {
        let Stats { n, missing, min_seed, max_seed, .. } = stats;
        let cells =
            [stats.mean, stats.sd, stats.ci_low, stats.ci_high, stats.min, stats.p05, stats.p50, stats.p95, stats.max];
        let [mean, sd, low, high, min, p05, p50, p95, max] = cells.map(|cell| Some(cell).filter(|cell| !cell.is_nan()));
        Self {
            n,
            missing,
            mean,
            sd,
            interval: low.zip(high).map(Into::into),
            min,
            p05,
            p50,
            p95,
            max,
            min_seed,
            max_seed,
        }
    }
}
