//! The report's tables.

use maud::{Markup, html};

use super::Room;
use super::axes::{LONGEST_CELL, parse};
use super::digest::{Digest, Point};
use crate::number::{self, count, percent};
use crate::report::page::prose;
use crate::study::findings::rank;
use crate::text::shorten;

/// A browser takes about a second to lay out this many.
const MOST_CELLS: usize = 25_000;

/// A row for each point, or for as many as fit.
pub(super) fn points(digest: &Digest, room: &mut Room) -> Markup {
    let has_gaps: Vec<bool> =
        (0..digest.metrics.len()).map(|nth| digest.sample.iter().any(|point| point.stats[nth].missing > 0)).collect();
    let width = digest.sample.first().map_or(0, |point| point.cells.len());
    let is_text: Vec<bool> =
        (0..width).map(|column| digest.sample.iter().any(|point| parse(&point.cells[column]).is_nan())).collect();
    let most_rows = MOST_CELLS / (1 + width + has_gaps.len() + has_gaps.iter().filter(|has| **has).count());
    let ends: Vec<u32> = digest.headlines().flat_map(|nth| digest.ranked(nth)).map(|point| point.number).collect();
    // Evenly through the sample: a row is taken when the running quota passes a whole number.
    let quota = |rows: usize| rows * most_rows / digest.sample.len();
    let listed = digest
        .sample
        .iter()
        .enumerate()
        .filter(|(row, point)| quota(*row) < quota(row + 1) || ends.contains(&point.number));
    let rows: Vec<Markup> = listed
        .map(|(_, point)| room.admit(|| row(digest, point, &is_text, &has_gaps)))
        .filter(|row| !row.0.is_empty())
        .collect();
    let heading = |name: &str, unit: &str, is_text: bool| {
        html! { th.text[is_text] { button { (shorten(name, LONGEST_CELL)) } br; span.aside { (unit) "\u{a0}" } } }
    };
    let (sweep, shown) = (&digest.results.sweep, rows.len());
    html! {
        p.aside {
            "Each metric's mean. Click a heading to sort by it. "
            @if shown < sweep.points as usize {
                (prose(&format!(
                    "These are {} of {}: the highest and lowest of each headline, and an even sample. `summary.csv` has all.",
                    indicatif::HumanCount(shown as u64), count(sweep.points.into(), "point"),
                )))
            }
        }
        div.scroll { table.sortable {
            thead { tr {
                (heading("point", "", false))
                @for ((name, unit), is_text) in sweep.axes.iter().flat_map(|axis| &axis.columns).zip(&is_text) { (heading(name, unit, *is_text)) }
                @for (metric, has_gaps) in digest.metrics.iter().zip(&has_gaps) {
                    (heading(&metric.name, &metric.metric.unit, false))
                    @if *has_gaps { (heading("missing", &metric.name, false)) }
                }
            } }
            tbody { @for row in rows { (row) } }
        } }
    }
}

fn row(digest: &Digest, point: &Point, is_text: &[bool], has_gaps: &[bool]) -> Markup {
    html! {
        tr {
            td { (point.number + 1) }
            @for (cell, is_text) in point.cells.iter().zip(is_text) {
                @if *is_text { td.text { (cell) } } @else { td { (cell) } }
            }
            @for (nth, metric) in digest.metrics.iter().enumerate() {
                @let reading = point.reading(nth);
                @let [lateness, mean] = rank(metric.metric, reading.estimate.value, reading.missing).map(number::text);
                @let key = if has_gaps[nth] && !mean.is_empty() { format!("{lateness} {mean}") } else { mean };
                @let text = metric.measure.show(reading.estimate.value);
                td class=[reading.is_often_missing().then_some("lost")] data-key=[(key != text).then_some(key)] { (text) }
                @if has_gaps[nth] { td data-key=(number::text(reading.missing)) { (percent(reading.missing)) } }
            }
        }
    }
}

/// The statistics of some metrics at one point.
pub(super) fn statistics(digest: &Digest, point: &Point, metrics: &[usize]) -> Markup {
    html! {
        div.scroll { table {
            thead { tr {
                th.text { "metric" }
                @for heading in ["mean (95% interval)", "missing", "least", "5%", "median", "95%", "greatest"] { th { (heading) } }
            } }
            tbody {
                @for &nth in metrics {
                    @let (metric, stats, reading) = (&digest.metrics[nth], &point.stats[nth], point.reading(nth));
                    tr {
                        td.text title=(metric.metric.meaning) { (metric.measure.title) }
                        td { (reading.estimate.text(&metric.measure)) }
                        td.lost[reading.is_often_missing()] { @if stats.missing > 0 { (percent(reading.missing)) } }
                        @for value in [stats.min, stats.p05, stats.p50, stats.p95, stats.max] {
                            td { @if !metric.metric.yes_no { (metric.measure.show(value)) } }
                        }
                    }
                }
            }
        } }
    }
}
