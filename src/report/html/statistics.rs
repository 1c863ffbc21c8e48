//! Each point's intervals, spread and notable seeds, for as many metrics as fit.

use std::collections::BTreeSet;

use super::packed::{ByteBudget, Packed};
use super::points::{MetricData, Points};
use super::selection::{KeptPoint, visit_rows};
use crate::error::Result;
use crate::number;
use crate::results::{Results, Table};
use crate::stats::Stats;

/// Columns of `stats.csv`. A metric has all of a group in the page, or none.
const INTERVAL: &[&str] = &["ci_low", "ci_high"];
const SPREAD: &[&str] = &["min", "p05", "p50", "p95", "max", "min_seed", "max_seed"];
/// An underestimate of a cell's size, used to skip the columns that have no chance of fitting.
const BYTES_PER_CELL: usize = 4;

/// The least and the most of a point's first matches that are searched for a typical one.
const MATCHES_SEARCHED: [usize; 2] = [5, 40];
/// The limit on the matches that the search reads, over all points.
const MOST_MATCHES_READ: usize = 10_000;
/// The limit on the cells that it parses, which sets how many metrics are searched. Headlines always are.
const MOST_CELLS_PARSED: usize = 20_000;
/// A sweep of one point shows this many of its matches in a histogram.
const MOST_HISTOGRAM_MATCHES: usize = 5000;

/// Adds intervals and spreads from `stats.csv`: the headlines' first, then the others' intervals, then their spreads.
pub(super) fn add_statistics(results: &Results, points: &mut Points, budget: &mut ByteBudget) -> Result<()> {
    let mut wanted: Vec<(usize, &[&str])> = Vec::new();
    for (is_headline, group) in [(true, INTERVAL), (true, SPREAD), (false, INTERVAL), (false, SPREAD)] {
        let metrics =
            points.metrics.iter().enumerate().filter(|(_, it)| it.is_headline == is_headline && it.index.is_some());
        wanted.extend(metrics.map(|(place, _)| (place, group)));
    }
    let mut guess = ByteBudget(budget.0);
    wanted.retain(|(_, group)| guess.spend(points.kept.len() * group.len() * BYTES_PER_CELL));

    // For each of the sweep's metrics, the columns to copy: each one's name, and its place among a row's own cells.
    let per_point = results.sweep.metrics.len();
    let mut copied: Vec<Vec<(&'static str, usize, Packed)>> = vec![Vec::new(); per_point];
    for &(place, group) in &wanted {
        let columns = Stats::COLUMNS.into_iter().zip(1..).filter(|(name, _)| group.contains(name));
        copied[points.metrics[place].index.unwrap_or_default()]
            .extend(columns.map(|(name, cell)| (name, cell, Packed::default())));
    }
    let mut metrics = (0..per_point).cycle();
    visit_rows(results, Table::Stats, &points.kept, [per_point; 2], |_, row| {
        let columns = &mut copied[metrics.next().unwrap_or_default()];
        columns.iter_mut().for_each(|(_, cell, column)| column.push(row.text(*cell)));
    })?;

    for (place, group) in wanted {
        let metric = &mut points.metrics[place];
        let own = &mut copied[metric.index.unwrap_or_default()];
        let columns: Vec<_> = own.extract_if(.., |(name, ..)| group.contains(name)).collect();
        if budget.spend(columns.iter().map(|(.., column)| column.as_str().len()).sum()) {
            metric.statistics.extend(columns.into_iter().map(|(name, _, column)| (name, column)));
        }
    }
    Ok(())
}

/// The search for one metric's typical match at one point.
#[derive(Clone, Copy)]
struct TypicalSearch {
    /// The median, or the mean if the median falls among the matches that have no value.
    centre: f64,
    /// The seed and value of the match nearest to it so far.
    typical: Option<(u64, f64)>,
    /// The first seed that has no value.
    missing_seed: Option<u64>,
}

impl TypicalSearch {
    fn start(metric: &MetricData, rows: usize) -> Vec<Self> {
        let numbers = |name| {
            let cells = metric.statistics[name].as_str().split(',').cycle().take(rows);
            cells.map(|cell| cell.parse().unwrap_or(f64::NAN))
        };
        let centres =
            numbers("p50").zip(numbers("mean")).map(|(median, mean)| if median.is_nan() { mean } else { median });
        centres.map(|centre| Self { centre, typical: None, missing_seed: None }).collect()
    }

    fn add(&mut self, seed: u64, value: f64) {
        if value.is_nan() {
            self.missing_seed.get_or_insert(seed);
        } else if self.typical.is_none_or(|(_, nearest)| (value - self.centre).abs() < (nearest - self.centre).abs()) {
            self.typical = Some((seed, value));
        }
    }
}

/// Adds each point's typical match, and one that has no value, for the headlines and as many more metrics as is quick.
/// If there are too many points to read matches of each, only the `notable` get them. Returns whether all did.
pub(super) fn add_typical_seeds(
    results: &Results,
    points: &mut Points,
    notable: &BTreeSet<u32>,
    budget: &mut ByteBudget,
) -> Result<bool> {
    let (seeds, rows) = (results.sweep.seeds as usize, points.kept.len());
    let covers_all = rows * seeds.min(MATCHES_SEARCHED[0]) <= MOST_MATCHES_READ;
    let searched_rows: Vec<usize> =
        (0..rows).filter(|row| covers_all || notable.contains(&points.kept[*row].point)).collect();
    let searched: Vec<KeptPoint> = searched_rows.iter().map(|row| points.kept[*row]).collect();
    let per_point = (MOST_MATCHES_READ / searched.len().max(1)).clamp(MATCHES_SEARCHED[0], MATCHES_SEARCHED[1]);

    let with_spread = points.metrics.iter_mut().filter(|metric| metric.statistics.contains_key("p50"));
    let affordable = MOST_CELLS_PARSED / (searched.len() * per_point.min(seeds)).max(1);
    let chosen = with_spread.enumerate().filter(|(place, metric)| metric.is_headline || *place < affordable);
    let mut searches: Vec<_> =
        chosen.map(|(_, metric)| metric).map(|metric| (TypicalSearch::start(metric, rows), metric)).collect();
    visit_rows(results, Table::Matches, &searched, [per_point, seeds], |index, row| {
        let seed = row.count();
        for (by_row, metric) in &mut searches {
            by_row[searched_rows[index]].add(seed, row.metric(metric.index.unwrap_or_default()));
        }
    })?;

    let seed_text = |seed: Option<u64>| seed.map_or(String::new(), |seed| seed.to_string());
    for (by_row, metric) in searches {
        let columns: [(_, Packed); 3] = [
            (
                "typical",
                by_row.iter().map(|it| it.typical.map_or(String::new(), |(_, value)| number::text(value))).collect(),
            ),
            ("typical_seed", by_row.iter().map(|it| seed_text(it.typical.map(|(seed, _)| seed))).collect()),
            ("missing_seed", by_row.iter().map(|it| seed_text(it.missing_seed)).collect()),
        ];
        if budget.spend(columns.iter().map(|(_, column)| column.as_str().len()).sum()) {
            metric.statistics.extend(columns);
        }
    }
    Ok(covers_all)
}

/// Adds the headlines' values in single matches, for the histograms of a sweep that has one point.
pub(super) fn add_single_matches(results: &Results, points: &mut Points, budget: &mut ByteBudget) -> Result<()> {
    let headlines = points.metrics.iter_mut().filter(|metric| metric.is_headline && !metric.is_share);
    let mut columns: Vec<_> = headlines.filter_map(|metric| Some((metric.index?, metric, Packed::default()))).collect();
    visit_rows(results, Table::Matches, &points.kept, [MOST_HISTOGRAM_MATCHES, 0], |_, row| {
        columns.iter_mut().for_each(|(index, _, column)| column.push(row.text(1 + *index)));
    })?;
    for (_, metric, column) in columns {
        metric.matches = budget.spend(column.as_str().len()).then_some(column);
    }
    Ok(())
}
