//! Each point's intervals, spread and notable seeds, for as many metrics as fit.

use std::collections::BTreeSet;

use rayon::prelude::*;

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
/// Fewer points than this are not worth another thread.
const FEWEST_POINTS_A_THREAD: usize = 32;

/// How many of some points each thread reads the rows of.
fn chunk_size(points: usize) -> usize {
    points.div_ceil(rayon::current_num_threads()).max(FEWEST_POINTS_A_THREAD)
}

/// A column of `stats.csv` that is being copied for one metric.
#[derive(Clone)]
struct CopiedColumn {
    name: &'static str,
    /// Its place among a row's own cells.
    cell: usize,
    values: Packed,
}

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

    let mut by_metric: Vec<Vec<CopiedColumn>> = vec![Vec::new(); results.sweep.metrics.len()];
    for &(place, group) in &wanted {
        let columns = Stats::COLUMNS.into_iter().zip(1..).filter(|(name, _)| group.contains(name));
        by_metric[points.metrics[place].index.unwrap_or_default()].extend(columns.map(|(name, cell)| CopiedColumn {
            name,
            cell,
            values: Packed::default(),
        }));
    }
    copy_columns(results, &points.kept, &mut by_metric)?;

    for (place, group) in wanted {
        let metric = &mut points.metrics[place];
        let copied = &mut by_metric[metric.index.unwrap_or_default()];
        let columns: Vec<_> = copied.extract_if(.., |column| group.contains(&column.name)).collect();
        if budget.spend(columns.iter().map(|column| column.values.as_str().len()).sum()) {
            metric.statistics.extend(columns.into_iter().map(|column| (column.name, column.values)));
        }
    }
    Ok(())
}

/// Fills the empty columns of each of the sweep's metrics.
fn copy_columns(results: &Results, kept: &[KeptPoint], by_metric: &mut [Vec<CopiedColumn>]) -> Result<()> {
    let copy_chunk = |chunk: &[KeptPoint]| {
        let (mut copied, mut metrics) = (by_metric.to_vec(), (0..by_metric.len()).cycle());
        // Each point has a row for each metric, in order.
        visit_rows(results, Table::Stats, chunk, [by_metric.len(); 2], |_, row| {
            let columns = &mut copied[metrics.next().unwrap_or_default()];
            columns.iter_mut().for_each(|column| column.values.push(row.text(column.cell)));
        })?;
        Ok(copied)
    };
    let chunks: Vec<_> = kept.par_chunks(chunk_size(kept.len())).map(copy_chunk).collect::<Result<_>>()?;
    for chunk in chunks {
        let columns = by_metric.iter_mut().flatten().zip(chunk.into_iter().flatten());
        columns.for_each(|(whole, part)| whole.values.append(part.values));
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
    /// A search at each of some rows of the page.
    fn at_rows(metric: &MetricData, rows: &[usize]) -> Vec<Self> {
        let [medians, means] =
            ["p50", "mean"].map(|name| metric.statistics[name].as_str().split(',').collect::<Vec<_>>());
        // A column whose cells are all equal has only one.
        let number = |cells: &[&str], row: usize| cells[row % cells.len()].parse().ok();
        let centre = |row| number(&medians, row).or_else(|| number(&means, row)).unwrap_or(f64::NAN);
        rows.iter().map(|row| Self { centre: centre(*row), typical: None, missing_seed: None }).collect()
    }

    fn add(&mut self, seed: u64, value: f64) {
        if value.is_nan() {
            self.missing_seed.get_or_insert(seed);
        } else if self.typical.is_none_or(|(_, nearest)| (value - self.centre).abs() < (nearest - self.centre).abs()) {
            self.typical = Some((seed, value));
        }
    }
}

/// Searches the first `per_point` matches at some rows of the page. Returns each row's searches, one for each metric.
fn search_matches(
    results: &Results,
    kept: &[KeptPoint],
    rows: &[usize],
    metrics: &[&mut MetricData],
    per_point: usize,
) -> Result<Vec<Vec<TypicalSearch>>> {
    let mut searches = vec![Vec::with_capacity(metrics.len()); rows.len()];
    for metric in metrics {
        searches.iter_mut().zip(TypicalSearch::at_rows(metric, rows)).for_each(|(at_row, search)| at_row.push(search));
    }
    let points: Vec<KeptPoint> = rows.iter().map(|row| kept[*row]).collect();
    let size = chunk_size(rows.len());
    points.par_chunks(size).zip(searches.par_chunks_mut(size)).try_for_each(|(points, searches)| {
        visit_rows(results, Table::Matches, points, [per_point, results.sweep.seeds as usize], |index, row| {
            let seed = row.count();
            for (search, metric) in searches[index].iter_mut().zip(metrics) {
                search.add(seed, row.metric(metric.index.unwrap_or_default()));
            }
        })
    })?;
    Ok(searches)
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
    let searched: Vec<usize> =
        (0..rows).filter(|row| covers_all || notable.contains(&points.kept[*row].point)).collect();
    let per_point = (MOST_MATCHES_READ / searched.len().max(1)).clamp(MATCHES_SEARCHED[0], MATCHES_SEARCHED[1]);

    let with_spread = points.metrics.iter_mut().filter(|metric| metric.statistics.contains_key("p50"));
    let affordable = MOST_CELLS_PARSED / (searched.len() * per_point.min(seeds)).max(1);
    let chosen = with_spread.enumerate().filter(|(place, metric)| metric.is_headline || *place < affordable);
    let metrics: Vec<_> = chosen.map(|(_, metric)| metric).collect();
    let searches = search_matches(results, &points.kept, &searched, &metrics, per_point)?;

    for (nth, metric) in metrics.into_iter().enumerate() {
        let column = |cell: fn(&TypicalSearch) -> Option<String>| -> Packed {
            let cell_at = |row| cell(&searches[searched.binary_search(&row).ok()?][nth]);
            (0..rows).map(|row| cell_at(row).unwrap_or_default()).collect()
        };
        let columns = [
            ("typical", column(|search| Some(number::text(search.typical?.1)))),
            ("typical_seed", column(|search| Some(search.typical?.0.to_string()))),
            ("missing_seed", column(|search| Some(search.missing_seed?.to_string()))),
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
