//! A sweep of two axes as a matrix of one metric, with the best of each row and the options that are dominated.
//!
//! Each combination of the other axes has a matrix of its own. Nothing is averaged.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use super::naming::{level_name, name_on_axes};
use super::ties::{PointComparer, PointStats};
use crate::error::Result;
use crate::model::Better;
use crate::results::{AxisInfo, Results, Sweep, Table};
use crate::scenario::axis::AxisKind;
use crate::stats::difference::Confidence;

/// Only so many headline metrics get matrices.
const MOST_METRICS: usize = 8;
/// Dominance compares every two options, so it is looked for only among this many.
const MOST_OPTIONS: usize = 100;

pub(crate) struct Matrix {
    pub metric: usize,
    /// The axis that runs down the side, and the one that runs along the top.
    pub row_axis: usize,
    pub column_axis: usize,
    /// The levels of the other axes, as in `map = lakes`. It is empty if no other axis can change the metric.
    pub setting: String,
    /// The names of the levels.
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Row by row. A point that was not played has no cell.
    pub cells: Vec<Vec<Option<Cell>>>,
    /// It is empty unless the metric says which way is better.
    pub dominated: Vec<Dominated>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub measured: PointStats,
    /// There is none unless the metric says which way is better.
    pub mark: Option<Highlight>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Highlight {
    /// No cell of its row has a better mean.
    Best,
    /// It cannot be told apart from the best of its row.
    TiedWithBest,
}

/// Options that another is at least as good as everywhere, and clearly better than somewhere.
pub(crate) struct Dominated {
    /// The matrix's `column_axis`, or its `row_axis` if the rows are names too.
    pub axis: usize,
    pub options: Vec<String>,
    pub by: String,
    /// Whether the other's lead is beyond noise wherever it has one.
    pub is_sure: bool,
}

/// A point that was played.
struct Point {
    number: u32,
    cells: Vec<String>,
    /// One for each of the metrics that get matrices.
    measured: Vec<PointStats>,
}

/// The matrices of the headline metrics. There are none for a grid of over `most_points`, or of fewer than two axes.
pub(crate) fn matrices(results: &Results, comparer: &mut PointComparer, most_points: u64) -> Result<Vec<Matrix>> {
    let sweep = &results.sweep;
    let mut metrics = sweep.headlines();
    if let Some(score) = &sweep.matchups {
        // The score has a matrix of its own, over both seats. Other metrics get one only if they are marked as headlines.
        metrics.retain(|&metric| sweep.metrics[metric].headline && sweep.metrics[metric].name != **score);
    }
    metrics.retain(|&metric| crossable_axes(sweep, metric).len() >= 2);
    metrics.truncate(MOST_METRICS);
    // This is the order in which `read_points` meets them.
    metrics.sort_unstable();
    if metrics.is_empty() || sweep.grid() > most_points {
        return Ok(Vec::new());
    }
    let points = read_points(results, &metrics)?;
    let mut matrices = Vec::new();
    for (nth, &metric) in metrics.iter().enumerate() {
        let [row_axis, column_axis] = choose_axes(sweep, metric, &points);
        let other_axes: Vec<usize> =
            relevant_axes(sweep, metric).filter(|axis| ![row_axis, column_axis].contains(axis)).collect();
        let layout = sweep.layout();
        let mut groups: BTreeMap<Vec<u32>, Vec<&Point>> = BTreeMap::new();
        for point in &points {
            let levels = other_axes.iter().map(|axis| layout.axis(*axis).level(point.number));
            groups.entry(levels.collect()).or_default().push(point);
        }
        for group in groups.values() {
            let setting = name_on_axes(sweep, group[0].number, &group[0].cells, other_axes.iter().copied());
            let mut matrix = Matrix::arrange(sweep, [row_axis, column_axis], setting, group, nth);
            if let Some(better) = sweep.metrics[metric].better {
                matrix.mark_best(comparer, better)?;
                matrix.find_dominated(comparer, better)?;
            }
            matrices.push(matrix);
        }
    }
    Ok(matrices)
}

/// The axes that vary and can change a metric.
fn relevant_axes(sweep: &Sweep, metric: usize) -> impl Iterator<Item = usize> {
    (0..sweep.axes.len()).filter(move |&axis| sweep.axes[axis].levels > 1 && can_change(&sweep.axes[axis], metric))
}

/// Whether an axis can change a metric. It cannot if it sets only the parameters of other models.
pub(crate) fn can_change(axis: &AxisInfo, metric: usize) -> bool {
    !axis.spares.iter().any(|metrics| metrics.contains(&metric))
}

/// Those of [`relevant_axes`] that can be a side of a matrix. The levels of a sample have no meaning of their own.
fn crossable_axes(sweep: &Sweep, metric: usize) -> Vec<usize> {
    relevant_axes(sweep, metric).filter(|axis| sweep.axes[*axis].kind != AxisKind::Sample).collect()
}

/// The axes of the rows and the columns: the last two. Axes of names count as later than axes of numbers, since names
/// are mostly the options that a player picks from.
fn choose_axes(sweep: &Sweep, metric: usize, points: &[Point]) -> [usize; 2] {
    let mut axes = crossable_axes(sweep, metric);
    axes.sort_by_cached_key(|&axis| {
        points.iter().any(|point| is_name(&level_name(sweep, axis, point.number, &point.cells)))
    });
    [axes[axes.len() - 2], axes[axes.len() - 1]]
}

/// Whether a level is neither a number nor a factor such as `x0.5`.
fn is_name(level: &str) -> bool {
    level.trim_start_matches('x').parse::<f64>().is_err()
}

fn read_points(results: &Results, metrics: &[usize]) -> Result<Vec<Point>> {
    let mut points: Vec<Point> = Vec::new();
    let mut rows = results.rows(Table::Stats)?;
    for metric in (0..results.sweep.metrics.len()).cycle() {
        let Some(row) = rows.next()? else { break };
        if metric == 0 {
            points.push(Point {
                number: row.point(),
                cells: row.cells().map(Into::into).collect(),
                measured: Vec::new(),
            });
        }
        if metrics.contains(&metric)
            && let Some(point) = points.last_mut()
        {
            point.measured.push(PointStats { point: point.number, metric, stats: row.stats() });
        }
    }
    Ok(points)
}

impl Matrix {
    /// The cells of the points that were played.
    pub fn played(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().flatten().flatten()
    }

    /// Lays out the `nth` of the metrics that `points` hold. Levels at which no point was played are left out.
    fn arrange(
        sweep: &Sweep,
        [row_axis, column_axis]: [usize; 2],
        setting: String,
        points: &[&Point],
        nth: usize,
    ) -> Self {
        let layout = sweep.layout();
        let level = |axis: usize, point: &Point| layout.axis(axis).level(point.number);
        let side = |axis: usize| -> (Vec<u32>, Vec<String>) {
            let played: BTreeMap<u32, &Point> = points.iter().map(|point| (level(axis, point), *point)).collect();
            played
                .into_iter()
                .map(|(level, point)| (level, level_name(sweep, axis, point.number, &point.cells)))
                .unzip()
        };
        let (row_levels, rows) = side(row_axis);
        let (column_levels, columns) = side(column_axis);
        let mut cells = vec![vec![None; columns.len()]; rows.len()];
        for point in points {
            let row = row_levels.partition_point(|earlier| *earlier < level(row_axis, point));
            let column = column_levels.partition_point(|earlier| *earlier < level(column_axis, point));
            cells[row][column].get_or_insert(Cell { measured: point.measured[nth], mark: None });
        }
        let metric = points[0].measured[nth].metric;
        Self { metric, row_axis, column_axis, setting, rows, columns, cells, dominated: Vec::new() }
    }

    fn mark_best(&mut self, comparer: &mut PointComparer, better: Better) -> Result<()> {
        let confidence = Confidence::among(self.columns.len() as u64 - 1);
        for row in &mut self.cells {
            let with_mean = row.iter().flatten().filter(|cell| cell.measured.stats.n > 0);
            let merits = with_mean.filter_map(|cell| Some((comparer.merit(&cell.measured, better)?, cell.measured)));
            let Some((best_merit, best)) = merits.reduce(|best, other| if other.0 > best.0 { other } else { best })
            else {
                continue;
            };
            for cell in row.iter_mut().flatten().filter(|cell| cell.measured.stats.n > 0) {
                if comparer.merit(&cell.measured, better) == Some(best_merit) {
                    cell.mark = Some(Highlight::Best);
                } else if !comparer.is_ahead(&best, &cell.measured, better, &confidence)? {
                    cell.mark = Some(Highlight::TiedWithBest);
                }
            }
        }
        Ok(())
    }

    fn find_dominated(&mut self, comparer: &mut PointComparer, better: Better) -> Result<()> {
        let column = |column: usize| self.cells.iter().map(|row| row[column]).collect();
        let columns: Vec<Vec<Option<Cell>>> = (0..self.columns.len()).map(column).collect();
        self.dominated = dominated_among(self.column_axis, &self.columns, &columns, comparer, better)?;
        if self.rows.iter().any(|row| is_name(row)) {
            self.dominated.extend(dominated_among(self.row_axis, &self.rows, &self.cells, comparer, better)?);
        }
        Ok(())
    }
}

/// The dominated levels of an axis. `lines` has each level's row or column of cells.
///
/// A level that several others dominate is listed once: under one that surely does if there is one, and among those
/// under the one that is at least as good as the most levels. That keeps the groups few.
fn dominated_among(
    axis: usize,
    names: &[String],
    lines: &[Vec<Option<Cell>>],
    comparer: &mut PointComparer,
    better: Better,
) -> Result<Vec<Dominated>> {
    if lines.len() > MOST_OPTIONS {
        return Ok(Vec::new());
    }
    // The Bonferroni correction, for comparing every two options in every cell.
    let confidence = Confidence::among((lines.len() * (lines.len() - 1) / 2 * lines[0].len()) as u64);
    let mut leaders: Vec<usize> = (0..lines.len()).collect();
    leaders.sort_by_cached_key(|&leader| {
        Reverse(lines.iter().filter(|other| leads(&lines[leader], other, comparer, better).is_some()).count())
    });
    // The dominated options, by whether that is unsure and by the place of the other among `leaders`.
    let mut groups: BTreeMap<(bool, usize), Vec<String>> = BTreeMap::new();
    for (name, line) in names.iter().zip(lines) {
        let mut group = None;
        for (place, &leader) in leaders.iter().enumerate() {
            let leads = leads(&lines[leader], line, comparer, better).unwrap_or_default();
            let mut clear_leads = 0;
            for [leading, trailing] in &leads {
                clear_leads += usize::from(comparer.is_ahead(leading, trailing, better, &confidence)?);
            }
            if clear_leads > 0 && clear_leads == leads.len() {
                group = Some((false, place));
                break;
            } else if clear_leads > 0 {
                group.get_or_insert((true, place));
            }
        }
        if let Some(group) = group {
            groups.entry(group).or_default().push(name.clone());
        }
    }
    let dominated = groups.into_iter().map(|((is_unsure, place), options)| Dominated {
        axis,
        options,
        by: names[leaders[place]].clone(),
        is_sure: !is_unsure,
    });
    Ok(dominated.collect())
}

/// The pairs of cells in which `leader` has the better mean. `None` unless it is as good as `other` in all the rest.
fn leads<'a>(
    leader: &'a [Option<Cell>],
    other: &'a [Option<Cell>],
    comparer: &PointComparer,
    better: Better,
) -> Option<Vec<[&'a PointStats; 2]>> {
    let mut leads = Vec::new();
    for (leading, trailing) in leader.iter().zip(other) {
        let [leading, trailing] = [&leading.as_ref()?.measured, &trailing.as_ref()?.measured];
        match comparer.merit(leading, better)?.partial_cmp(&comparer.merit(trailing, better)?)? {
            Ordering::Greater => leads.push([leading, trailing]),
            Ordering::Equal => {}
            Ordering::Less => return None,
        }
    }
    Some(leads)
}
