//! What stands out in a sweep, from one pass over its summary.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::Result;
use crate::model::Metric;
use crate::number;
use crate::results::precision::is_enough;
use crate::results::read::Row;
use crate::results::{Results, Sweep, Table};
use crate::scenario::band::MOST_MISSING;

const ENDS_KEPT: usize = 5;
const POINTS_NAMED: usize = 10;

pub(crate) struct Findings {
    pub matches: u64,
    pub headlines: Vec<Ranking>,
    /// What a designer should know before trusting the tables, a sentence each.
    pub notes: Vec<String>,
    /// The same for gaps in lesser metrics, which most runs have.
    pub asides: Vec<String>,
}

/// The points at which a metric is lowest and highest. Of points that tie, the first stands for all.
pub(crate) struct Ranking {
    pub metric: usize,
    ends: BTreeMap<[i64; 2], u32>,
    /// Whether there are points between the two ends.
    pub has_middle: bool,
}

impl Ranking {
    /// From the lowest to the highest.
    pub fn points(&self) -> Vec<u32> {
        self.ends.values().copied().collect()
    }

    fn add(&mut self, metric: &Metric, row: &Row) {
        let (mean, missing) = (row.metric(self.metric), row.missing_share(self.metric));
        if mean.is_nan() && !metric.is_time() {
            return;
        }
        // The bits of a float, flipped for a negative one, sort as the float does.
        let key = rank(metric, mean, missing)
            .map(|number| number.to_bits() as i64)
            .map(|bits| bits ^ ((bits >> 63) as u64 >> 1) as i64);
        self.ends.entry(key).or_insert(row.point());
        if self.ends.len() > 2 * ENDS_KEPT
            && let Some(&middle) = self.ends.keys().nth(ENDS_KEPT)
        {
            self.ends.remove(&middle);
            self.has_middle = true;
        }
    }
}

/// What to sort means by. A time that often never comes ranks after all that do, so a lost fight cannot look quick.
pub(crate) fn rank(metric: &Metric, mean: f64, missing: f64) -> [f64; 2] {
    [if metric.is_time() && missing > MOST_MISSING { missing } else { 0.0 }, mean]
}

/// The points that have some trait.
#[derive(Default, Clone)]
struct Flagged {
    count: u64,
    first: Vec<u32>,
    /// The greatest value among them, and its point.
    worst: (f64, u32),
    /// How many of them have a value of 1, which for a missing share is every match.
    whole: u64,
}

impl Flagged {
    fn add(&mut self, point: u32, value: f64) {
        self.count += 1;
        self.whole += u64::from(value == 1.0);
        self.first.extend((self.first.len() < POINTS_NAMED).then_some(point));
        self.worst = if value > self.worst.0 { (value, point) } else { self.worst };
    }

    /// As in `12 points (1, 2, 5, ...)`.
    fn list(&self) -> String {
        let numbers = self.first.iter().map(|point| (point + 1).to_string());
        let more = (self.count > self.first.len() as u64).then(|| "...".into());
        format!("{} ({})", number::count(self.count, "point"), numbers.chain(more).collect::<Vec<_>>().join(", "))
    }
}

impl Findings {
    pub fn of(results: &Results) -> Result<Self> {
        let (sweep, mut rows) = (&results.sweep, results.rows(Table::Summary)?);
        let ranking = |metric| Ranking { metric, ends: BTreeMap::new(), has_middle: false };
        let mut headlines: Vec<Ranking> = sweep.headlines().into_iter().map(ranking).collect();
        let mut matches = 0;
        let [mut missing, mut alarming] = [(); 2].map(|()| vec![Flagged::default(); sweep.metrics.len()]);
        let mut fingerprints = vec![0; sweep.grid() as usize];
        while let Some(row) = rows.next()? {
            let point = row.point();
            matches += row.count();
            headlines.iter_mut().for_each(|ranking| ranking.add(&sweep.metrics[ranking.metric], row));
            for (index, metric) in sweep.metrics.iter().enumerate() {
                if row.missing_share(index) > MOST_MISSING {
                    missing[index].add(point, row.missing_share(index));
                }
                if metric.alarming && row.metric(index) > 0.0 {
                    alarming[index].add(point, row.metric(index));
                }
            }
            if let Some(fingerprint) = fingerprints.get_mut(point as usize) {
                *fingerprint =
                    row.own_cells().fold(0, |hash, cell| xxh3_64_with_seed(cell.as_bytes(), hash)) as u32 | 1;
            }
        }
        let mut notes = left_out(sweep);
        let idle = (0..sweep.axes.len()).filter(|&axis| is_idle(sweep, axis, &fingerprints));
        notes.extend(idle.map(|axis| format!("The axis `{}` changed no metric.", sweep.axes[axis].name)));
        notes.extend(cap(results)?);
        notes.extend(alarms(sweep, &alarming));
        let is_headline = |metric| headlines.iter().any(|ranking| ranking.metric == metric);
        notes.extend(gaps(sweep, &missing, is_headline));
        let asides = gaps(sweep, &missing, |metric| !is_headline(metric));
        Ok(Self { matches, headlines, notes, asides })
    }
}

/// Whether points that differ only on an axis always have the same results. 0 marks a point left out.
fn is_idle(sweep: &Sweep, axis: usize, fingerprints: &[u32]) -> bool {
    let (stride, mut compared) = (sweep.layout().axis(axis).stride as usize, false);
    let is_even = fingerprints.chunks(stride * sweep.axes[axis].levels as usize).all(|block| {
        (0..stride).all(|offset| {
            let mut line = block[offset..].iter().step_by(stride).filter(|fingerprint| **fingerprint != 0);
            let first = line.next();
            line.inspect(|_| compared = true).all(|other| Some(other) == first)
        })
    });
    is_even && compared
}

pub(crate) fn left_out(sweep: &Sweep) -> Vec<String> {
    let (left_out, grid) = (&sweep.left_out, number::count(sweep.grid(), "point"));
    let by_formula = (left_out.by_formula > 0)
        .then(|| format!("{} of {grid} left out by `run.only`.", HumanCount(left_out.by_formula.into())));
    let unplayable = left_out.example.iter().map(|example| {
        format!("{} of {grid} left out as unplayable. The first is {example}.", HumanCount(left_out.unplayable.into()))
    });
    by_formula.into_iter().chain(unplayable).collect()
}

/// Names the points that played every seed and are still not known as well as `run.precision` asks.
fn cap(results: &Results) -> Result<Option<String>> {
    let sweep = &results.sweep;
    let Some((metric, within)) = sweep.precision.filter(|_| sweep.random) else { return Ok(None) };
    let (mut rows, mut capped, mut metrics) =
        (results.rows(Table::Stats)?, Flagged::default(), (0..sweep.metrics.len()).cycle());
    while let Some(row) = rows.next()? {
        if metrics.next() == Some(metric)
            && let stats = row.stats()
            && stats.n + stats.missing == u64::from(sweep.seeds)
            && !is_enough(&stats, within)
        {
            capped.add(row.point(), 0.0);
        }
    }
    let (name, seeds) = (&sweep.metrics[metric].name, number::count(sweep.seeds.into(), "seed"));
    let note = format!("{} hit the cap of {seeds} before `{name}` was known to within {within}.", capped.list());
    Ok((capped.count > 0).then_some(note))
}

fn alarms(sweep: &Sweep, alarming: &[Flagged]) -> impl Iterator<Item = String> {
    sweep.metrics.iter().zip(alarming).filter(|(_, flagged)| flagged.count > 0).map(|(metric, flagged)| {
        let meaning = metric.meaning.trim_end_matches('.');
        format!("`{}` is above 0 at {}: {meaning}. `trace` shows why.", metric.name, flagged.list())
    })
}

/// A sentence for each wanted metric whose mean misleads.
fn gaps(sweep: &Sweep, missing: &[Flagged], is_wanted: impl Fn(usize) -> bool) -> Vec<String> {
    let often = (0..missing.len()).filter(|&metric| missing[metric].count > 0 && is_wanted(metric));
    let notes = often.map(|metric| {
        let (metric, Flagged { count, worst: (share, point), whole, .. }) = (&sweep.metrics[metric], &missing[metric]);
        if *whole == u64::from(sweep.points) {
            return format!("`{}` is missing in every match.", metric.name);
        }
        let (name, share, points) = (&metric.name, number::percent(*share), number::count(*count, "point"));
        let extent = match sweep.points {
            1 => format!("{share} of matches"),
            _ if *count == 1 => format!("{share} of matches at point {}", point + 1),
            _ => format!(
                "over {} of matches at {points}, and in {share} at point {}",
                number::percent(MOST_MISSING),
                point + 1
            ),
        };
        format!("`{name}` is missing in {extent}. Its mean leaves those matches out.")
    });
    notes.collect()
}
