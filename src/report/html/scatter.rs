//! A metric against each column of a sample or a table of points, with a dot for each point.

use std::f64::consts::GOLDEN_RATIO;

use indexmap::IndexSet;
use maud::Markup;

use super::Room;
use super::axes::{LONGEST_CELL, parse};
use super::digest::Digest;
use crate::report::chart::{self, Across, Measure, Series, Style, extent};
use crate::report::page::figure;
use crate::text::shorten;

/// How many columns a headline is drawn against, and how many any other metric is.
const MOST_DRAWN: [usize; 2] = [12, 3];
/// A column of more different words than this names the points rather than grouping them.
const MOST_WORDS: usize = 12;
const SLICES: usize = 5;

pub(super) struct Column {
    pub name: String,
    across: Across,
    /// One for each point of the sample.
    values: Vec<f64>,
}

/// An axis's columns that vary, from the one that a metric follows most closely.
pub(super) fn columns(digest: &Digest, nth: usize, axis: usize) -> Vec<Column> {
    let all = digest.results.sweep.axes.iter().flat_map(|axis| &axis.columns).enumerate();
    let own = all.filter(|(index, (name, _))| digest.axes[axis].columns.contains(index) && name != "label");
    let columns = own.filter_map(|(index, (name, unit))| {
        let cells: Vec<&str> =
            digest.sample.iter().map(|point| point.cells.get(index).map(|cell| &**cell)).collect::<Option<_>>()?;
        let (mut values, mut words): (Vec<f64>, _) = (cells.iter().map(|cell| parse(cell)).collect(), IndexSet::new());
        if !values.iter().all(|value| value.is_finite()) {
            // The dots of one word fan out, or they would hide one another.
            let nudges = (0..).map(|nth: u32| (f64::from(nth) * GOLDEN_RATIO).fract() / 2.0 - 0.25);
            values = cells.iter().zip(nudges).map(|(cell, nudge)| words.insert_full(*cell).0 as f64 + nudge).collect();
        }
        let name = shorten(name, LONGEST_CELL);
        let across = Across { measure: Measure::new(&name, unit), labels: words.into_iter().map(Into::into).collect() };
        let varies = cells.iter().any(|cell| *cell != cells[0]);
        (varies && across.labels.len() <= MOST_WORDS).then_some(Column { name, across, values })
    });
    let mut columns: Vec<(f64, Column)> = columns.map(|column| (strength(digest, nth, &column), column)).collect();
    columns.sort_by(|a, b| b.0.total_cmp(&a.0));
    columns.into_iter().map(|(_, column)| column).collect()
}

/// How far the metric's average moves between slices of the column's range, which shows a hump as well as a slope.
fn strength(digest: &Digest, nth: usize, column: &Column) -> f64 {
    let [low, high] = extent(column.values.iter().copied()).unwrap_or_default();
    let mut slices = [[0.0; 2]; SLICES];
    for (value, point) in column.values.iter().zip(&digest.sample).filter(|(_, point)| point.stats[nth].n > 0) {
        let [total, points] = &mut slices[(((value - low) / (high - low) * SLICES as f64) as usize).min(SLICES - 1)];
        (*total, *points) = (*total + point.stats[nth].mean, *points + 1.0);
    }
    extent(slices.map(|[total, points]| total / points)).map_or(0.0, |[low, high]| high - low)
}

pub(super) fn figures(digest: &Digest, nth: usize, axis: usize, room: &mut Room) -> Vec<Markup> {
    let (metric, columns) = (&digest.metrics[nth], columns(digest, nth, axis));
    let readings = || digest.sample.iter().map(|point| point.reading(nth));
    let most = MOST_DRAWN[usize::from(metric.ranking.is_none())];
    let mut note = format!("A dot for each point{}.", if digest.is_sampled() { " of a sample" } else { "" });
    if columns.len() > most {
        note += &format!(" Of {} columns, the {most} that it follows most closely are drawn.", columns.len());
    }
    let against = |column: &Column| {
        let series = Series { name: String::new(), points: column.values.iter().copied().zip(readings()).collect() };
        let chart = chart::lines(&column.across, &metric.measure, &[], "", &[series], Style::Dots);
        figure(&format!("{} by {}", metric.name, column.name), chart, &note)
    };
    let mut figures: Vec<Markup> = columns.iter().take(most).map(|column| room.admit(|| against(column))).collect();
    if let [x, y, ..] = &columns[..] {
        figures.push(room.admit(|| {
            let points: Vec<_> = x.values.iter().zip(&y.values).map(|(x, y)| [*x, *y]).zip(readings()).collect();
            let chart = chart::coloured_dots([&x.across, &y.across], &metric.measure, &points);
            figure(&format!("{} by {} and {}", metric.name, x.name, y.name), chart, &note)
        }));
    }
    figures
}
