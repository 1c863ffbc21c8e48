//! A sweep of two axes as a matrix of one metric, with the best of each row and the options that are dominated.
//!
//! Each combination of the other axes has a matrix of its own. Nothing is averaged.

use std::collections::BTreeMap;

use super::naming::{level_name, name_on_axes};
use super::ties::{Comparer, PointStats};
use crate::error::Result;
use crate::model::Better;
use crate::results::{Results, Sweep, Table};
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
    pub mark: Option<Mark>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    /// No cell of its row has a better mean.
    Best,
    /// It cannot be told apart from the best of its row.
    TiedWithBest,
}

/// An option that another is at least as good as everywhere, and clearly better than somewhere.
pub(crate) struct Dominated {
    /// The matrix's `column_axis`, or its `row_axis` if the rows are names too.
    pub axis: usize,
    pub option: String,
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
pub(crate) fn matrices(results: &Results, comparer: &mut Comparer, most_points: u64) -> Result<Vec<Matrix>> {
    let sweep = &results.sweep;
    let mut metrics = sweep.headlines();
    // The score of `[matchups]` has a matrix of its own, over both seats.
    let is_score = |metric: usize| sweep.matchups.as_deref() == Some(&*sweep.metrics[metric].name);
    metrics.retain(|&metric| !is_score(metric) && crossable_axes(sweep, metric).len() >= 2);
    metrics.truncate(MOST_METRICS);
    if metrics.is_empty() || sweep.grid() > most_points {
        return Ok(Vec::new());
    }
    let points = read_points(results, &metrics)?;
    let mut matrices = Vec::new();
    for (nth, &metric) in metrics.iter().enumerate() {
        let [row_axis, column_axis] = choose_axes(sweep, metric, &points);
        let other_axes: Vec<usize> =
            causes(sweep, metric).filter(|axis| ![row_axis, column_axis].contains(axis)).collect();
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
fn causes(sweep: &Sweep, metric: usize) -> impl Iterator<Item = usize> {
    (0..sweep.axes.len()).filter(move |&axis| {
        sweep.axes[axis].levels > 1 && !sweep.axes[axis].spares.iter().any(|spared| spared.contains(&metric))
    })
}

/// Those of [`causes`] that can be a side of a matrix. The levels of a sample have no meaning of their own.
fn crossable_axes(sweep: &Sweep, metric: usize) -> Vec<usize> {
    causes(sweep, metric).filter(|axis| sweep.axes[*axis].kind != AxisKind::Sample).collect()
}

/// The axes of the rows and the columns: the last two, but with names before numbers, as they are the options.
fn choose_axes(sweep: &Sweep, metric: usize, points: &[Point]) -> [usize; 2] {
    let mut axes = crossable_axes(sweep, metric);
    axes.sort_by_cached_key(|&axis| {
        points.iter().any(|point| is_name(&level_name(sweep, axis, point.number, &point.cells)))
    });
    [axes[axes.len() - 2], axes[axes.len() - 1]]
}

/// Whether a level is neither a number nor a factor.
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
        if let (true, Some(point)) = (metrics.contains(&metric), points.last_mut()) {
            point.measured.push(PointStats { point: point.number, metric, stats: row.stats() });
            point.measured.sort_by_key(|measured| metrics.iter().position(|metric| *metric == measured.metric));
        }
    }
    Ok(points)
}

impl Matrix {
    /// Lays out the `nth` of what some points measured. Levels at which none was played are left out.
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

    fn mark_best(&mut self, comparer: &mut Comparer, better: Better) -> Result<()> {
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
                    cell.mark = Some(Mark::Best);
                } else if !comparer.is_ahead(&best, &cell.measured, better, &confidence)? {
                    cell.mark = Some(Mark::TiedWithBest);
                }
            }
        }
        Ok(())
    }

    fn find_dominated(&mut self, comparer: &mut Comparer, better: Better) -> Result<()> {
        let column = |column: usize| self.cells.iter().map(|row| row[column]).collect();
        let columns: Vec<Vec<Option<Cell>>> = (0..self.columns.len()).map(column).collect();
        let mut sides = vec![(self.column_axis, &self.columns, &columns)];
        if self.rows.iter().any(|row| is_name(row)) {
            sides.push((self.row_axis, &self.rows, &self.cells));
        }
        for (axis, names, options) in sides.into_iter().filter(|(_, names, _)| names.len() <= MOST_OPTIONS) {
            // Any option may be set against any other in any cell.
            let confidence = Confidence::among((options.len() * (options.len() - 1) / 2 * options[0].len()) as u64);
            for (name, option) in names.iter().zip(options) {
                let mut found = None;
                for (by, other) in names.iter().zip(options) {
                    let Some(is_sure) = dominates(other, option, comparer, better, &confidence)? else { continue };
                    if is_sure || found.is_none() {
                        found = Some(Dominated { axis, option: name.clone(), by: by.clone(), is_sure });
                    }
                    if is_sure {
                        break;
                    }
                }
                self.dominated.extend(found);
            }
        }
        Ok(())
    }
}

/// `None` unless `leader` is at least as good as `other` in every cell and clearly better in one. Else whether it is
/// clearly better in every cell in which the two differ.
fn dominates(
    leader: &[Option<Cell>],
    other: &[Option<Cell>],
    comparer: &mut Comparer,
    better: Better,
    confidence: &Confidence,
) -> Result<Option<bool>> {
    let mut leads = Vec::new();
    for cells in leader.iter().zip(other) {
        let (Some(Cell { measured: leading, .. }), Some(Cell { measured: trailing, .. })) = cells else {
            return Ok(None);
        };
        match comparer.merit(leading, better).zip(comparer.merit(trailing, better)) {
            Some((leading_merit, trailing_merit)) if leading_merit > trailing_merit => leads.push((leading, trailing)),
            Some((leading_merit, trailing_merit)) if leading_merit == trailing_merit => {}
            _ => return Ok(None),
        }
    }
    let mut clear_leads = 0;
    for (leading, trailing) in &leads {
        clear_leads += usize::from(comparer.is_ahead(leading, trailing, better, confidence)?);
    }
    Ok((clear_leads > 0).then_some(clear_leads == leads.len()))
}
