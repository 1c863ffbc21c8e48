//! What stands out in a sweep, from one pass over its summary. `report::notes` puts it into words.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::matchups::Matchups;
use super::matrix::{Matrix, matrices};
use super::ranking::PointRanking;
use super::ties::PointComparer;
use crate::context::Context;
use crate::error::Result;
use crate::results::precision::is_enough;
use crate::results::read::Row;
use crate::results::{Folder, Results, Sweep, Table};
use crate::stats::evidence::MOST_MISSING;

/// A grid of more points than this has no matrices, as nobody could read them.
const MOST_MATRIX_POINTS: u64 = 2500;
/// How many points of a [`PointSet`] are remembered by number.
const POINTS_KEPT: usize = 40;

pub(crate) struct Findings {
    /// How many matches were played to their end.
    pub matches: u64,
    /// How many matches failed at each point that has any failure.
    pub failures: BTreeMap<u32, u64>,
    pub headlines: Vec<PointRanking>,
    /// Those of the headline metrics, if two axes can change them.
    pub matrices: Vec<Matrix>,
    pub matchups: Option<Matchups>,
    /// What a designer should know before trusting the tables.
    pub notes: Vec<Note>,
    /// Lesser notes: missing values in metrics that are not headlines, which most runs have.
    pub asides: Vec<Note>,
}

/// Something to know about a sweep. `axis` and `metric` are indices into the [`Sweep`]'s lists. The `Sweep` also holds
/// the details of the variants that have no fields.
#[derive(Debug, PartialEq)]
pub(crate) enum Note {
    /// The run is unfinished, and the tables have only this many points.
    Partial { points: u32 },
    /// Matches failed at these points.
    Failures(PointSet),
    /// The game gives different replies to the same request.
    Unrepeatable,
    /// No seed ever changed a reply.
    IgnoresSeed,
    /// `run.only` left points out.
    LeftOutByFormula,
    /// Points were left out because their model refused them.
    LeftOutAsUnplayable,
    /// Points that differ only on this axis always have the same results.
    IdleAxis { axis: usize },
    /// These points played every seed, and are still not known as well as `run.precision` asks.
    ReachedSeedCap(PointSet),
    /// A metric that should stay at 0 is above it at these points.
    Alarm { metric: usize, points: PointSet },
    /// A metric is missing so often that its mean may mislead.
    Missing { metric: usize, gaps: Gaps },
}

/// Some points: how many, and the first few.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct PointSet {
    pub count: u64,
    pub first: Vec<u32>,
}

impl PointSet {
    pub fn add(&mut self, point: u32) {
        self.count += 1;
        if self.first.len() < POINTS_KEPT {
            self.first.push(point);
        }
    }
}

impl FromIterator<u32> for PointSet {
    fn from_iter<I: IntoIterator<Item = u32>>(points: I) -> Self {
        let mut set = Self::default();
        points.into_iter().for_each(|point| set.add(point));
        set
    }
}

/// The points at which a metric is missing in more than [`MOST_MISSING`] of the matches.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Gaps {
    /// Those at which no match has it.
    pub always: PointSet,
    /// The others.
    pub often: PointSet,
    /// The least and the greatest missing share among `often`.
    pub shares: Option<[f64; 2]>,
}

impl Gaps {
    fn add(&mut self, point: u32, missing_share: f64) {
        if missing_share == 1.0 {
            self.always.add(point);
        } else if missing_share > MOST_MISSING {
            self.often.add(point);
            let [least, greatest] = self.shares.unwrap_or([missing_share; 2]);
            self.shares = Some([least.min(missing_share), greatest.max(missing_share)]);
        }
    }
}

impl Findings {
    pub fn of(results: &Results, context: &Context) -> Result<Self> {
        let sweep = &results.sweep;
        let mut headlines: Vec<PointRanking> = sweep.headlines().into_iter().map(PointRanking::new).collect();
        let mut gaps = vec![Gaps::default(); sweep.metrics.len()];
        let mut alarms = vec![PointSet::default(); sweep.metrics.len()];
        let mut fingerprints = Fingerprints::new(sweep);
        let mut matches = 0;
        let mut rows = results.rows(Table::Summary)?;
        while let Some(row) = rows.next()? {
            let point = row.point();
            matches += row.count();
            headlines.iter_mut().for_each(|ranking| ranking.add(&sweep.metrics[ranking.metric], row));
            for (index, metric) in sweep.metrics.iter().enumerate() {
                gaps[index].add(point, row.missing_share(index));
                if metric.alarming && row.metric(index) > 0.0 {
                    alarms[index].add(point);
                }
            }
            fingerprints.add(row);
        }
        if sweep.has(Table::Shares) {
            let mut rows = results.rows(Table::Shares)?;
            while let Some(row) = rows.next()? {
                fingerprints.add(row);
            }
        }

        let failures = results.failures_by_point()?;
        let mut notes = about_the_run(results, &failures);
        notes.extend(left_out(sweep));
        let idle_axes = (0..sweep.axes.len()).filter(|&axis| fingerprints.is_idle(sweep, axis));
        notes.extend(idle_axes.map(|axis| Note::IdleAxis { axis }));
        notes.extend(Some(capped_points(results)?).filter(|points| points.count > 0).map(Note::ReachedSeedCap));
        let alarms = alarms.into_iter().enumerate().filter(|(_, points)| points.count > 0);
        notes.extend(alarms.map(|(metric, points)| Note::Alarm { metric, points }));
        let mut asides = Vec::new();
        for (metric, gaps) in gaps.into_iter().enumerate().filter(|(_, gaps)| *gaps != Gaps::default()) {
            let is_score = sweep.matchups.as_deref() == Some(&*sweep.metrics[metric].name);
            let is_headline = is_score || headlines.iter().any(|ranking| ranking.metric == metric);
            if is_headline { &mut notes } else { &mut asides }.push(Note::Missing { metric, gaps });
        }

        let mut comparer = PointComparer::new(results);
        headlines.iter_mut().try_for_each(|ranking| ranking.find_ties(results, &mut comparer))?;
        let matrices = matrices(results, &mut comparer, MOST_MATRIX_POINTS)?;
        Ok(Self { matches, failures, headlines, matrices, matchups: Matchups::of(results, context)?, notes, asides })
    }

    /// Adds the tables that are worked out from a whole sweep to its folder. Only `[matchups]` has any.
    pub fn write_tables(&self, folder: &mut Folder) -> Result<()> {
        match (&self.matchups, folder.manifest.sweep.clone()) {
            (Some(matchups), Some(sweep)) => matchups.write(&sweep, folder),
            _ => Ok(()),
        }
    }
}

fn about_the_run(results: &Results, failures: &BTreeMap<u32, u64>) -> Vec<Note> {
    let notes = [
        results.partial.map(|points| Note::Partial { points }),
        (!failures.is_empty()).then(|| Note::Failures(failures.keys().copied().collect())),
        results.sweep.unrepeatable.then_some(Note::Unrepeatable),
        results.sweep.ignores_seed.then_some(Note::IgnoresSeed),
    ];
    notes.into_iter().flatten().collect()
}

/// The notes on points that are not played, which are known before any is.
pub(crate) fn left_out(sweep: &Sweep) -> impl Iterator<Item = Note> {
    let by_formula = (sweep.left_out.by_formula > 0).then_some(Note::LeftOutByFormula);
    by_formula.into_iter().chain(sweep.left_out.example.is_some().then_some(Note::LeftOutAsUnplayable))
}

/// A hash of each point's results. It is 0 for a point that was not played.
struct Fingerprints(Vec<u32>);

impl Fingerprints {
    fn new(sweep: &Sweep) -> Self {
        Self(vec![0; sweep.grid() as usize])
    }

    fn add(&mut self, row: &Row) {
        if let Some(fingerprint) = self.0.get_mut(row.point() as usize) {
            let add_cell = |hash, cell: &str| xxh3_64_with_seed(cell.as_bytes(), hash);
            // The lowest bit is set, so that a played point is never 0.
            *fingerprint = row.own_cells().fold(u64::from(*fingerprint), add_cell) as u32 | 1;
        }
    }

    /// Whether some points differ only on an axis, and all that do have the same results.
    fn is_idle(&self, sweep: &Sweep, axis: usize) -> bool {
        let stride = sweep.layout().axis(axis).stride as usize;
        let mut has_compared = false;
        let all_agree = self.0.chunks(stride * sweep.axes[axis].levels as usize).all(|block| {
            (0..stride).all(|offset| {
                let mut line = block[offset..].iter().step_by(stride).filter(|fingerprint| **fingerprint != 0);
                let first = line.next();
                line.inspect(|_| has_compared = true).all(|other| Some(other) == first)
            })
        });
        all_agree && has_compared
    }
}

/// The points that played every seed and are still not known as well as `run.precision` asks.
fn capped_points(results: &Results) -> Result<PointSet> {
    let sweep = &results.sweep;
    let mut capped = PointSet::default();
    let Some((metric, within)) = sweep.precision.filter(|_| sweep.random) else { return Ok(capped) };
    let mut rows = results.rows(Table::Stats)?;
    let mut metrics = (0..sweep.metrics.len()).cycle();
    while let Some(row) = rows.next()? {
        if metrics.next() == Some(metric)
            && let stats = row.stats()
            && stats.n + stats.missing == u64::from(sweep.seeds)
            && !is_enough(&stats, within)
        {
            capped.add(row.point());
        }
    }
    Ok(capped)
}
