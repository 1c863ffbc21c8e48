//! Horizontal bars with their intervals.

use maud::{Markup, html};

use super::plot::{INK, LETTER_PX, Plot, Px};
use super::scale::Scale;
use super::{Estimate, LOST, MOSTLY_MISSING, Measure, colour, legend, with_missing};

const BAR_PX: f64 = 16.0;
const GAP_PX: f64 = 9.0;

/// A row of the chart.
pub(crate) struct Bar {
    pub label: String,
    /// One for each series.
    pub estimates: Vec<Estimate>,
    /// The share of matches that the estimates leave out. A bar that leaves any out says so.
    pub missing: f64,
}

/// The rows from top to bottom. `series` names the estimates of each, if it has several.
pub(crate) fn bars(measure: &Measure, series: &[&str], rows: &[Bar]) -> Markup {
    let numbers = rows.iter().flat_map(|row| &row.estimates).flat_map(|estimate| estimate.numbers());
    let x = Scale::covering(measure, numbers.chain([0.0]));
    let y = Scale::bands("", rows.iter().map(|row| row.label.clone())).reversed();
    let text = |row: &Bar, estimate: &Estimate| with_missing(measure.show(estimate.value), row.missing);
    let lengths = rows.iter().flat_map(|row| row.estimates.iter().map(move |estimate| text(row, estimate).len()));
    let row_px = series.len().max(1) as f64 * BAR_PX;
    let margin_px = lengths.max().unwrap_or(0) as f64 * LETTER_PX + 8.0;
    let plot = Plot::new(x, y, rows.len() as f64 * (row_px + GAP_PX), margin_px);
    let marks = html! {
        @for (index, row) in rows.iter().enumerate() {
            @for (nth, estimate) in row.estimates.iter().enumerate() {
                @let y = plot.y(index as f64) - row_px / 2.0 + (nth as f64 + 0.5) * BAR_PX;
                @let [zero, value, low, high] = [0.0, estimate.value, estimate.low, estimate.high].map(|x| plot.x(x));
                g {
                    title { (row.label) ": " (estimate.text(measure)) }
                    @if value.is_finite() {
                        path d={ "M" (Px(zero)) " " (Px(y)) "H" (Px(value)) } stroke-width=(BAR_PX - 2.0)
                            stroke=(if row.missing > MOSTLY_MISSING { LOST } else { colour(nth) }) opacity=".8" {}
                    }
                    @if low < high {
                        path stroke=(INK) d={
                            "M" (Px(low)) " " (Px(y - 4.0)) "v8m0-4H" (Px(high)) "m0-4v8"
                        } {}
                    }
                    text x=(Px(zero.max(value).max(high) + 5.0)) y=(Px(y + 4.0)) { (text(row, estimate)) }
                }
            }
        }
    };
    html! { (legend("", series)) (plot.draw(marks)) }
}
