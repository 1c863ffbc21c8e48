//! All that the report draws, from one pass over the summary and a sample of the statistics.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

use super::axes::{Axis, LONGEST_CELL};
use super::breakdown::Breakdown;
use super::influence::Influence;
use crate::error::{Error, Result};
use crate::model::Metric;
use crate::report::chart::{Estimate, Measure, Reading, extent};
use crate::results::read::Row;
use crate::results::{Results, Table};
use crate::stats::Stats;
use crate::study::findings::{Findings, Ranking};
use crate::text::shorten;

const MOST_METRICS: usize = 100;
const MOST_HEADLINES: usize = 8;
const MOST_COLUMNS: usize = 40;
/// The sample has at most so many points, and so many rows of `stats.csv`.
const MOST_SAMPLED: [usize; 2] = [2000, 50_000];
/// What the pairs of axes may cost together: sums kept, and additions to them.
const PAIRS_BUDGET: [usize; 2] = [300_000, 60_000_000];
/// An axis with more bins than this is in no pair.
const MOST_BINS_PAIRED: usize = 128;
/// Reading past this many rows takes longer than bisecting the file.
const MOST_ROWS_SKIPPED: usize = 300;

pub(super) struct Digest<'a> {
    pub results: &'a Results,
    /// The metrics drawn, headlines first. Everything here numbers metrics in this order.
    pub metrics: Vec<Charted<'a>>,
    pub axes: Vec<Axis>,
    pub influences: Vec<Influence>,
    pub breakdowns: Vec<Breakdown>,
    /// Whether some pair of axes, or some metric of a pair, was too costly to follow.
    pub lacks_pairs: bool,
    /// Every point, or else an even sample and the ends of each headline's ranking; in order.
    pub sample: Vec<Point>,
}

pub(super) struct Charted<'a> {
    /// Its place among the sweep's metrics.
    pub index: usize,
    pub metric: &'a Metric,
    pub name: String,
    pub measure: Measure,
    /// A headline has one.
    pub ranking: Option<&'a Ranking>,
}

pub(super) struct Point {
    pub number: u32,
    pub cells: Vec<String>,
    pub stats: Vec<Stats>,
}

impl Point {
    pub fn reading(&self, nth: usize) -> Reading {
        let stats = &self.stats[nth];
        Reading {
            estimate: Estimate { value: stats.mean, low: stats.ci_low, high: stats.ci_high },
            missing: stats.missing_share(),
        }
    }
}

impl<'a> Digest<'a> {
    pub fn of(results: &'a Results, findings: &'a Findings) -> Result<Self> {
        let (sweep, metrics) = (&results.sweep, charted(results, findings));
        let axes = results.rows(Table::Summary)?.next()?.map(|first| Axis::all(sweep, first)).unwrap_or_default();
        let influences = axes.iter().map(|axis| Influence::new(sweep, axis, axes.len(), metrics.len())).collect();
        let binned = (0..axes.len()).filter(|axis| !axes[*axis].bins.is_empty());
        let breakdowns = binned.map(|axis| Breakdown::new(&axes, [axis; 2], &metrics)).collect();
        let mut digest =
            Self { results, metrics, axes, influences, breakdowns, lacks_pairs: false, sample: Vec::new() };
        digest.follow_pairs();
        let mut wanted = digest.read_summary()?;
        wanted.extend(digest.metrics.iter().filter_map(|metric| metric.ranking).flat_map(Ranking::points));
        digest.read_stats(wanted)?;
        Ok(digest)
    }

    /// Follows every metric over every pair of axes if the budget allows, and else the headlines over as
    /// many pairs as it does, those with the most cells first.
    fn follow_pairs(&mut self) {
        let bins = |axis: usize| self.axes[axis].bins.len();
        let paired: Vec<usize> =
            (0..self.axes.len()).filter(|axis| (2..=MOST_BINS_PAIRED).contains(&bins(*axis))).collect();
        let mut pairs: Vec<[usize; 2]> =
            paired.iter().flat_map(|a| paired.iter().filter(move |b| a < *b).map(|b| [*a, *b])).collect();
        pairs.sort_by_key(|[a, b]| std::cmp::Reverse(bins(*a) * bins(*b)));
        let affordable = |metrics: usize| {
            let mut sums = 0;
            let kept = pairs.iter().take_while(|[a, b]| {
                sums += bins(*a) * bins(*b) * metrics;
                sums <= PAIRS_BUDGET[0]
            });
            kept.count().min(PAIRS_BUDGET[1] / metrics / self.results.sweep.points.max(1) as usize)
        };
        self.lacks_pairs = affordable(self.metrics.len()) < pairs.len();
        let metrics = if self.lacks_pairs { self.headlines().count().max(1) } else { self.metrics.len() };
        let followed =
            pairs[..affordable(metrics)].iter().map(|pair| Breakdown::new(&self.axes, *pair, &self.metrics[..metrics]));
        self.breakdowns.extend(followed);
    }

    /// Adds up every point, and returns those drawn for the sample.
    fn read_summary(&mut self) -> Result<BTreeSet<u32>> {
        let (points, sweep) = (u64::from(self.results.sweep.points), &self.results.sweep);
        let size = MOST_SAMPLED[0].min(MOST_SAMPLED[1] / sweep.metrics.len()).max(1) as u64;
        // One row from each of so many even stretches, at a place that no axis can keep step with.
        let mut drawn = (0..size.min(points))
            .map(|stretch| {
                let [start, end] = [stretch, stretch + 1].map(|stretch| stretch * points / size.min(points));
                start + xxh3_64(&stretch.to_le_bytes()) % (end - start)
            })
            .peekable();
        let (mut rows, mut wanted) = (self.results.rows(Table::Summary)?, BTreeSet::new());
        let (mut bins, mut weighted) = (vec![0; self.axes.len()], Vec::new());
        for nth in 0.. {
            let Some(row) = rows.next()? else { break };
            let point = row.point();
            wanted.extend(drawn.next_if_eq(&nth).map(|_| point));
            weighted.clear();
            weighted.extend(self.metrics.iter().map(|metric| weigh(row, metric.index)));
            for ((axis, influence), bin) in self.axes.iter_mut().zip(&mut self.influences).zip(&mut bins) {
                let level = axis.level(point);
                axis.meet(level, row);
                influence.add(point - level * axis.stride, &weighted);
                *bin = axis.bin(level);
            }
            self.breakdowns.iter_mut().for_each(|breakdown| breakdown.add(&bins, &weighted));
        }
        Ok(wanted)
    }

    fn read_stats(&mut self, wanted: BTreeSet<u32>) -> Result<()> {
        let (results, width) = (self.results, self.results.sweep.metrics.len());
        let (mut rows, mut next) = (results.rows(Table::Stats)?, 0);
        for number in wanted {
            if (number - next) as usize * width > MOST_ROWS_SKIPPED {
                rows = results.rows_from(Table::Stats, number)?;
            }
            let (mut all, mut cells) = (Vec::with_capacity(width), Vec::new());
            while all.len() < width {
                let lacking = || {
                    Error::input(format!(
                        "{} lacks point {}",
                        results.dir.join(Table::Stats.file()).display(),
                        number + 1
                    ))
                };
                let row = rows.next()?.filter(|row| row.point() <= number).ok_or_else(lacking)?;
                if row.point() == number {
                    if all.is_empty() {
                        cells = row.cells().take(MOST_COLUMNS).map(|cell| shorten(cell, LONGEST_CELL)).collect();
                    }
                    all.push(row.stats());
                }
            }
            let stats: Vec<Stats> = self.metrics.iter().map(|metric| all[metric.index]).collect();
            let bins: Vec<usize> = self.axes.iter().map(|axis| axis.bin(axis.level(number))).collect();
            self.breakdowns.iter_mut().for_each(|breakdown| breakdown.add_intervals(&bins, &stats));
            self.sample.push(Point { number, cells, stats });
            next = number + 1;
        }
        Ok(())
    }

    pub fn headlines(&self) -> impl Iterator<Item = usize> {
        0..self.metrics.iter().filter(|metric| metric.ranking.is_some()).count()
    }

    pub fn is_sampled(&self) -> bool {
        self.sample.len() < self.results.sweep.points as usize
    }

    /// A headline's lowest and highest points, from the lowest.
    pub fn ranked(&self, nth: usize) -> Vec<&Point> {
        let find = |number| self.sample.binary_search_by_key(&number, |point| point.number).ok();
        self.metrics[nth]
            .ranking
            .into_iter()
            .flat_map(Ranking::points)
            .filter_map(find)
            .map(|at| &self.sample[at])
            .collect()
    }

    /// The breakdown of a metric by these axes, in either order, if there is one.
    pub fn breakdown(&self, nth: usize, [a, b]: [usize; 2]) -> Option<&Breakdown> {
        self.breakdowns.iter().find(|breakdown| breakdown.axes == [a.min(b), a.max(b)] && nth < breakdown.metrics)
    }

    /// A metric in each bin of an axis that was played, with the bin.
    pub fn profile(&self, nth: usize, axis: usize) -> Vec<(usize, Reading)> {
        let Some(breakdown) = self.breakdown(nth, [axis; 2]) else { return Vec::new() };
        self.axes[axis].order().into_iter().map(|bin| (bin, breakdown.reading(nth, |_| bin))).collect()
    }

    /// The axes that may change a metric, from that which moves its average or its missing share the most.
    pub fn causes(&self, nth: usize) -> Vec<usize> {
        let range = |values: &mut dyn Iterator<Item = f64>| extent(values).map_or(0.0, |[low, high]| high - low);
        let whole = range(&mut self.sample.iter().map(|point| point.stats[nth].mean));
        let strength = |axis: usize| {
            let profile = self.profile(nth, axis);
            let means = range(&mut profile.iter().map(|(_, reading)| reading.typical()));
            means / whole.max(f64::MIN_POSITIVE) + range(&mut profile.iter().map(|(_, reading)| reading.missing))
        };
        let causes = (0..self.axes.len()).filter(|axis| self.influences[*axis].may_change(nth));
        let mut causes: Vec<(usize, f64)> = causes.map(|axis| (axis, strength(axis))).collect();
        causes.sort_by(|a, b| b.1.total_cmp(&a.1));
        causes.into_iter().map(|(axis, _)| axis).collect()
    }

    /// The names and values of a point's cells on some axes.
    pub fn settings<'p>(&'p self, point: &'p Point, axes: &[usize]) -> Vec<(&'p str, &'p str)> {
        let is_wanted = |column: usize| axes.iter().any(|axis| self.axes[*axis].columns.contains(&column));
        let cells = self.results.sweep.columns().zip(&point.cells).enumerate();
        cells.filter(|(column, _)| is_wanted(*column)).map(|(_, (name, cell))| (name, &**cell)).collect()
    }
}

fn charted<'a>(results: &'a Results, findings: &'a Findings) -> Vec<Charted<'a>> {
    let rankings = &findings.headlines[..findings.headlines.len().min(MOST_HEADLINES)];
    let headlines = rankings.iter().map(|ranking| (ranking.metric, Some(ranking)));
    let others =
        (0..results.sweep.metrics.len()).filter(|index| rankings.iter().all(|ranking| ranking.metric != *index));
    let chart = |(index, ranking): (usize, _)| {
        let metric = &results.sweep.metrics[index];
        let name = shorten(&metric.name, LONGEST_CELL);
        let measure = if metric.yes_no {
            Measure::share(&format!("{name} (share of matches)"))
        } else {
            Measure::new(&name, &metric.unit)
        };
        Charted { index, metric, name, measure, ranking }
    };
    headlines.chain(others.map(|index| (index, None))).take(MOST_METRICS).map(chart).collect()
}

/// The share of a point's matches that have a metric, and that times its mean.
fn weigh(row: &Row, metric: usize) -> [f64; 2] {
    let (mean, weight) = (row.metric(metric), 1.0 - row.missing_share(metric));
    if mean.is_nan() { [0.0; 2] } else { [weight, weight * mean] }
}
