//! How two runs differ: at each point that they share, each metric's change with a verdict on it.
//!
//! Matches are streamed, so memory grows by some bytes a point and not at all with the seeds. A point's sums
//! are taken in seed order by one thread at a time, so the output does not depend on the threads.

mod measure;
pub(crate) mod pairs;

use rayon::prelude::*;

use self::measure::{Indexes, Measured, Measurer};
use self::pairs::{Pair, Shared};
use super::change::Change;
use crate::cell;
use crate::error::Result;
use crate::number;
use crate::results::{Results, Table};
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
/// About how many values a thread takes on at once.
const TASK_VALUES: usize = 1 << 17;
/// A comparison of more lines than this keeps only each quantity's largest change for the terminal.
const MOST_LISTED: u64 = 60;

/// What is compared at each point: a metric's mean, or its missing share.
pub(crate) struct Quantity {
    /// As in `summary.csv`.
    pub name: String,
    /// Its place among the shared metrics.
    metric: usize,
    pub of_missing: bool,
    pub is_share: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Up,
    Down,
    Unclear,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        ["up", "down", "no clear difference"][self as usize]
    }
}

/// One quantity at one point of the second run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    pub point: u32,
    pub quantity: usize,
    pub change: Change,
    /// The interval of the difference that the verdict rests on.
    pub interval: [f64; 2],
    pub verdict: Verdict,
}

/// What the terminal is told.
pub(crate) struct Digest {
    /// Every line, if there are few.
    pub lines: Vec<Line>,
    /// For each quantity, how many points have each verdict, and its largest change: a clear one if it has any.
    pub quantities: Vec<([u64; 3], Option<Line>)>,
}

pub(crate) struct Comparison<'a> {
    pub runs: &'a [Results; 2],
    pub shared: Shared,
    pub quantities: Vec<Quantity>,
    confidence: Confidence,
    /// The tables that some pair needs: matches where seeds pair up, and statistics where none do.
    matches: Option<Indexes<'a>>,
    stats: Option<Indexes<'a>>,
}

impl<'a> Comparison<'a> {
    /// Pairs the runs, in parallel on the current thread pool.
    pub fn new(runs: &'a [Results; 2]) -> Result<Self> {
        let (shared, mut quantities) = (Shared::of(runs)?, Vec::new());
        for (metric, columns) in shared.metrics.iter().enumerate() {
            let [a, b] = [0, 1].map(|side| &runs[side].sweep.metrics[columns[side]]);
            quantities.push(Quantity {
                name: b.name.to_string(),
                metric,
                of_missing: false,
                is_share: a.yes_no && b.yes_no,
            });
            let share = a.missing_share_column().or_else(|| b.missing_share_column());
            quantities.extend(share.map(|name| Quantity { name, metric, of_missing: true, is_share: true }));
        }
        let index = |table, is_paired: bool| {
            let is_needed = shared.pairs.iter().any(|pair| pair.seeds(runs).is_empty() != is_paired);
            is_needed.then(|| Indexes::new(runs, table)).transpose()
        };
        let (matches, stats) = (index(Table::Matches, true)?, index(Table::Stats, false)?);
        let confidence = Confidence::among((shared.pairs.len() * quantities.len()) as u64);
        let mut comparison = Self { runs, shared, quantities, confidence, matches, stats };
        comparison.shared.notes.extend(comparison.note_few_seeds());
        Ok(comparison)
    }

    pub fn count(&self) -> u64 {
        (self.shared.pairs.len() * self.quantities.len()) as u64
    }

    /// Whether neither run draws a random number, so that every difference is a real one.
    pub fn is_exact(&self) -> bool {
        self.runs.iter().all(|run| !run.sweep.random)
    }

    fn note_few_seeds(&self) -> Option<String> {
        let (fewest, seeds) = (self.confidence.fewest_pairs, |pair: &Pair| match pair.seeds(self.runs).count() {
            0 => u64::from(pair.matches[0].min(pair.matches[1])),
            paired => paired as u64,
        });
        let few = self.shared.pairs.iter().filter(|pair| seeds(pair) < fewest).count() as u64;
        let (points, all) = (number::count(few, "point"), number::count(self.count(), "comparison"));
        (few > 0 && !self.is_exact()).then(|| {
            format!("at {points} there are too few seeds for any verdict: among {all}, one takes at least {fewest}")
        })
    }

    /// Measures every pair, and gives the CSV to `write` a piece at a time.
    pub fn run(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<Digest> {
        write(&cell::row(["point"].into_iter().chain(self.runs[1].sweep.columns()).chain(COLUMNS)))?;
        let mut digest = Digest { lines: Vec::new(), quantities: vec![Default::default(); self.quantities.len()] };
        // Writing a line costs about as much as reading ten matches' values.
        let task = (TASK_VALUES / self.quantities.len() / (self.runs[1].sweep.seeds as usize + 10)).max(1);
        for round in self.shared.pairs.chunks(task * 16 * rayon::current_num_threads()) {
            for (csv, lines) in round.par_chunks(task).map(|pairs| self.measure(pairs)).collect::<Result<Vec<_>>>()? {
                write(&csv)?;
                lines.iter().for_each(|line| digest.add(line));
                digest.lines.extend(lines.iter().filter(|_| self.count() <= MOST_LISTED));
            }
        }
        Ok(digest)
    }

    fn measure(&self, pairs: &[Pair]) -> Result<(Vec<u8>, Vec<Line>)> {
        let (mut measurer, mut csv, mut lines) = (Measurer::new(self)?, Vec::new(), Vec::new());
        let names: Vec<_> = self.quantities.iter().map(|quantity| cell::opening([&quantity.name])).collect();
        for pair in pairs {
            let Measured { cells, is_paired, differences } = measurer.measure(pair)?;
            let [in_a, in_b] = pair.points.map(|point| (point + 1).to_string());
            let opening = cell::opening([&in_b].into_iter().chain(&cells));
            for (quantity, difference) in differences.iter().enumerate() {
                let line = self.judge(pair.points[1], quantity, difference);
                let [low, high] = if self.is_exact() { line.interval } else { difference.interval() };
                let Line { change, interval: [joint_low, joint_high], .. } = line;
                csv.extend_from_slice(&opening);
                csv.extend_from_slice(&names[quantity]);
                let (n, percent) = (difference.n as f64, 100.0 * change.relative());
                for value in [
                    n,
                    is_paired.into(),
                    change.from,
                    change.to,
                    difference.change,
                    percent,
                    low,
                    high,
                    joint_low,
                    joint_high,
                ] {
                    number::write(&mut csv, value);
                    csv.push(b',');
                }
                [line.verdict.words(), ",", &in_a, "\n"].iter().for_each(|text| csv.extend_from_slice(text.as_bytes()));
                lines.push(line);
            }
        }
        Ok((csv, lines))
    }

    fn judge(&self, point: u32, quantity: usize, difference: &Difference) -> Line {
        let interval =
            if self.is_exact() { [difference.change; 2] } else { difference.joint_interval(&self.confidence) };
        let verdict = match interval {
            [low, _] if low > 0.0 => Verdict::Up,
            [_, high] if high < 0.0 => Verdict::Down,
            _ => Verdict::Unclear,
        };
        let [from, to] = difference.means;
        Line {
            point,
            quantity,
            change: Change { from, to, is_share: self.quantities[quantity].is_share },
            interval,
            verdict,
        }
    }
}

impl Digest {
    fn add(&mut self, line: &Line) {
        let (counts, largest) = &mut self.quantities[line.quantity];
        counts[line.verdict as usize] += 1;
        let rank = |line: &Line| (line.verdict != Verdict::Unclear, !line.change.to.is_nan(), line.change.size());
        // A tie keeps the earlier point.
        if largest.is_none_or(|largest| rank(line) > rank(&largest)) {
            *largest = Some(*line);
        }
    }
}
