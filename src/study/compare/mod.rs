//! How B differs from A: at each point that they share, each metric's change with a verdict on it.
//!
//! A and B are two runs, or two levels of one run's axis. [`pairs`] finds what they share, and [`measure`] reads it.
//! Matches are streamed, so memory grows by some bytes a point and not at all with the seeds. A point's sums are
//! taken in seed order by one thread at a time, so the output does not depend on the threads.

mod measure;
mod pairs;
pub(crate) mod result;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rayon::prelude::*;

use self::measure::{Indexes, MeasuredPair, Measurer};
use self::pairs::Pair;
pub(crate) use self::pairs::Shared;
use self::result::{ComparedMetric, ComparedPoint, Comparison, ComparisonNote, Direction};
use super::change::Change;
use super::quantity::Quantity;
use super::{depends_on_seed, naming};
use crate::cell;
use crate::error::Result;
use crate::number::{self, present};
use crate::stats::difference::{Confidence, Difference};

const COLUMNS: [&str; 13] = [
    "metric",
    "n",
    "paired",
    "mean_a",
    "mean_b",
    "difference",
    "change_percent",
    "ci_low",
    "ci_high",
    "joint_low",
    "joint_high",
    "verdict",
    "point_in_a",
];
/// The last columns, if any match failed.
const FAILURE_COLUMNS: [&str; 2] = ["failed_a", "failed_b"];
/// About how many values a thread takes on at once.
const VALUES_PER_TASK: usize = 1 << 17;
/// How many tasks each thread does before their rows are written, which bounds the rows held in memory.
const TASKS_PER_THREAD: usize = 16;
/// How many of each quantity's largest changes the result keeps.
pub(crate) const MOST_KEPT: usize = 60;

/// One line of `compare.csv`: one quantity at one pair of points.
#[derive(Debug, Clone, Copy)]
struct Line {
    pair: Pair,
    quantity: usize,
    change: Change,
    /// The interval of the difference that the verdict rests on.
    interval: [f64; 2],
    verdict: Direction,
}

/// Compares everything that two sides share.
pub(crate) struct Comparer<'a> {
    shared: &'a Shared<'a>,
    indexes: Indexes<'a>,
    /// Each mean and missing share of the shared metrics, with whether it is a share.
    quantities: Vec<(Quantity, bool)>,
    /// For each quantity, what the result says of it before anything is measured.
    metrics: Vec<ComparedMetric>,
    confidence: Confidence,
    /// Whether neither side depends on the seed, so that every difference is a real one.
    is_exact: bool,
    has_failures: bool,
}

impl<'a> Comparer<'a> {
    /// Indexes the tables, in parallel on the current thread pool.
    pub fn new(shared: &'a Shared<'a>) -> Result<Self> {
        let [a, b] = shared.runs.map(|run| &run.sweep);
        let mut metrics = Vec::new();
        for &[in_a, in_b] in &shared.metrics {
            let mut metric = b.metrics[in_b].clone();
            metric.yes_no &= a.metrics[in_a].yes_no;
            metric.optional |= a.metrics[in_a].optional;
            metrics.push(metric);
        }
        let quantities: Vec<_> =
            Quantity::all(&metrics).map(|quantity| (quantity, quantity.is_share(&metrics))).collect();
        let describe = |&(quantity, is_share): &(Quantity, bool)| ComparedMetric {
            name: quantity.name(&metrics),
            is_share,
            of_missing: quantity.of_missing,
            is_headline: !quantity.of_missing && metrics[quantity.metric].headline,
            up: 0,
            down: 0,
            largest: Vec::new(),
        };
        Ok(Self {
            shared,
            indexes: Indexes::new(shared)?,
            metrics: quantities.iter().map(describe).collect(),
            confidence: Confidence::among((shared.pairs.len() * quantities.len()) as u64),
            quantities,
            is_exact: !depends_on_seed(a) && !depends_on_seed(b),
            has_failures: a.failed_matches + b.failed_matches > 0,
        })
    }

    /// Measures every pair, and gives the CSV to `write` a piece at a time.
    pub fn run(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<Comparison> {
        let [a, b] = self.shared.runs;
        let failure_columns = FAILURE_COLUMNS.into_iter().filter(|_| self.has_failures);
        write(&cell::row(["point"].into_iter().chain(b.sweep.columns()).chain(COLUMNS).chain(failure_columns)))?;
        let (mut metrics, mut largest) = (self.metrics.clone(), vec![Vec::new(); self.metrics.len()]);
        // Writing a line costs about as much as reading ten matches' values.
        let values_per_line = a.sweep.seeds.max(b.sweep.seeds) as usize + 10;
        let pairs_per_task = (VALUES_PER_TASK / metrics.len() / values_per_line).max(1);
        for round in self.shared.pairs.chunks(pairs_per_task * TASKS_PER_THREAD * rayon::current_num_threads()) {
            let tasks = round.par_chunks(pairs_per_task).map(|pairs| self.measure(pairs));
            for (csv, lines) in tasks.collect::<Result<Vec<_>>>()? {
                write(&csv)?;
                for line in lines {
                    metrics[line.quantity].up += u64::from(line.verdict == Direction::Up);
                    metrics[line.quantity].down += u64::from(line.verdict == Direction::Down);
                    keep_if_among_largest(&mut largest[line.quantity], line);
                }
            }
        }
        let mut levels = HashMap::new();
        for (metric, lines) in metrics.iter_mut().zip(largest) {
            metric.largest = lines.iter().map(|line| self.describe(line, &mut levels)).collect::<Result<_>>()?;
        }
        Ok(Comparison {
            before: a.dir.clone(),
            after: b.dir.clone(),
            versus: None,
            csv: Default::default(),
            parameter_changes: Vec::new(),
            axes: b.sweep.axes.iter().map(axis_heading).collect(),
            points: self.shared.pairs.len() as u64,
            exact: self.is_exact,
            metrics,
            notes: self.shared.notes.iter().cloned().chain(self.note_few_seeds()).collect(),
        })
    }

    fn note_few_seeds(&self) -> Option<ComparisonNote> {
        let needed = self.confidence.fewest_pairs;
        let points = self.shared.pairs.iter().filter(|pair| self.shared.matches(pair) < needed).count() as u64;
        (points > 0 && !self.is_exact).then_some(ComparisonNote::TooFewSeeds { points, needed })
    }

    /// Some pairs' rows of the CSV, and their lines.
    fn measure(&self, pairs: &[Pair]) -> Result<(Vec<u8>, Vec<Line>)> {
        let (mut measurer, mut csv, mut lines) = (Measurer::new(self.shared, &self.indexes)?, Vec::new(), Vec::new());
        let names: Vec<_> = self.metrics.iter().map(|metric| cell::opening([&metric.name])).collect();
        for &pair in pairs {
            let MeasuredPair { cells, is_paired, differences } = measurer.measure(&pair, &self.quantities)?;
            let [a, b] = pair.0;
            let opening = cell::opening([&(b.point + 1).to_string()].into_iter().chain(&cells));
            let failures = if self.has_failures { format!(",{},{}", a.failed, b.failed) } else { String::new() };
            let ending = format!(",{}{failures}\n", a.point + 1);
            for (quantity, difference) in differences.iter().enumerate() {
                let (line, [low, high]) = self.judge(pair, quantity, difference);
                let (Change { from, to, .. }, [joint_low, joint_high]) = (line.change, line.interval);
                csv.extend_from_slice(&opening);
                csv.extend_from_slice(&names[quantity]);
                let counts = [difference.n as f64, is_paired.into()];
                let means = [from, to, difference.change, 100.0 * line.change.relative()];
                for value in counts.into_iter().chain(means).chain([low, high, joint_low, joint_high]) {
                    number::write(&mut csv, value);
                    csv.push(b',');
                }
                csv.extend_from_slice(line.verdict.words().as_bytes());
                csv.extend_from_slice(ending.as_bytes());
                lines.push(line);
            }
        }
        Ok((csv, lines))
    }

    /// A difference's line, and its own 95% interval, which does not allow for the number of comparisons.
    fn judge(&self, pair: Pair, quantity: usize, difference: &Difference) -> (Line, [f64; 2]) {
        let intervals = if self.is_exact {
            [[difference.change; 2]; 2]
        } else {
            [difference.interval(), difference.joint_interval(&self.confidence)]
        };
        let verdict = match intervals[1] {
            [low, _] if low > 0.0 => Direction::Up,
            [_, high] if high < 0.0 => Direction::Down,
            _ => Direction::Unclear,
        };
        // Matches that all agree give no interval, unless nothing in them is random.
        let has_interval = difference.has_varied || self.shared.runs.iter().all(|run| !run.sweep.random);
        let is_share = self.quantities[quantity].1;
        let furthest = if is_share { 1.0 } else { f64::INFINITY };
        let shown = |end: f64| if has_interval { end.clamp(-furthest, furthest) } else { f64::NAN };
        let [alone, joint] = intervals.map(|interval| interval.map(shown));
        let [from, to] = difference.means;
        (Line { pair, quantity, change: Change { from, to, is_share }, interval: joint, verdict }, alone)
    }

    /// A line as the result gives it. `levels` is a cache of what each point of B is called on its axes.
    fn describe(&self, line: &Line, levels: &mut HashMap<u32, Vec<String>>) -> Result<ComparedPoint> {
        let (run, point) = (self.shared.runs[1], line.pair.0[1].point);
        if let Entry::Vacant(entry) = levels.entry(point) {
            let cells = run.cells_at(point)?;
            let axes = 0..run.sweep.axes.len();
            entry.insert(axes.map(|axis| naming::level_name(&run.sweep, axis, point, &cells)).collect());
        }
        let [low, high] = line.interval.map(number::round);
        Ok(ComparedPoint {
            point: point + 1,
            levels: levels[&point].clone(),
            mean_a: present(number::round(line.change.from)),
            mean_b: present(number::round(line.change.to)),
            interval: (low <= high).then_some([low, high]),
            verdict: line.verdict,
            failed_matches: line.pair.0.map(|played| played.failed),
        })
    }
}

/// Keeps `largest` in order: clear changes first, then those that have a value, then by size.
fn keep_if_among_largest(largest: &mut Vec<Line>, line: Line) {
    let rank = |line: &Line| (line.verdict != Direction::Unclear, !line.change.to.is_nan(), line.change.size());
    let own_rank = rank(&line);
    // Most lines of a large grid fall below the last that is kept. A tie keeps the earlier point.
    if largest.get(MOST_KEPT - 1).is_none_or(|last| rank(last) < own_rank) {
        largest.insert(largest.partition_point(|other| rank(other) >= own_rank), line);
        largest.truncate(MOST_KEPT);
    }
}

fn axis_heading(axis: &crate::results::AxisInfo) -> String {
    if naming::has_labels(axis) { naming::LABEL.into() } else { axis.name.clone() }
}
