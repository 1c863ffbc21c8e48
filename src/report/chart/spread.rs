//! How single matches differ.

use maud::{Markup, html};

use super::plot::{INK, Plot, Px};
use super::scale::Scale;
use super::{LOST, Measure, colour, extent};
use crate::number::{count, percent};

const ROW_PX: f64 = 24.0;
const BINS: f64 = 30.0;

pub(crate) struct Spread {
    pub label: String,
    /// The least value, the 5th, 50th and 95th percentiles, and the greatest. A gap after the first is
    /// one that falls among times that never came.
    pub ranks: [f64; 5],
    pub missing: f64,
}

/// A box and whiskers for each row, whose labels `by` explains. What never came runs off the right-hand edge.
pub(crate) fn spreads(measure: &Measure, by: &str, rows: &[Spread]) -> Markup {
    let x = Scale::covering(measure, rows.iter().flat_map(|row| row.ranks));
    let y = Scale::bands(by, rows.iter().map(|row| row.label.clone())).reversed();
    let margin_px = if rows.iter().any(|row| row.missing > 0.0) { 110.0 } else { 0.0 };
    let plot = Plot::new(x, y, rows.len() as f64 * ROW_PX, margin_px);
    let edge = plot.left + plot.width + 10.0;
    plot.draw(html! {
        @for (index, row) in rows.iter().enumerate() {
            @let y = plot.y(index as f64);
            @let [min, p05, p50, p95, max] = row.ranks.map(|rank| if rank.is_nan() { edge } else { plot.x(rank) });
            g {
                title { (row.label) ": " (row.ranks.map(|rank| measure.show(rank)).join(" / ")) }
                @if min < edge {
                    path stroke=(INK) d={ "M" (Px(min)) " " (Px(y)) "H" (Px(max)) @if max == edge { "m-5-4 5 4-5 4" } } {}
                    path stroke=(if p50 == edge { LOST } else { colour(4) }) stroke-width="14"
                        d={ "M" (Px(p05)) " " (Px(y)) "H" (Px(p95)) } {}
                }
                @if p50 < edge { path stroke=(INK) stroke-width="2" d={ "M" (Px(p50)) " " (Px(y - 8.0)) "v16" } {} }
                @if row.missing > 0.0 { text x=(Px(edge + 5.0)) y=(Px(y + 4.0)) { (percent(row.missing)) " missing" } }
            }
        }
    })
}

/// The share of all the values in each of some equal ranges. Gaps count towards the whole.
pub(crate) fn histogram(measure: &Measure, values: &[f64]) -> Markup {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    sorted.sort_by(f64::total_cmp);
    let [low, high] = extent(sorted.iter().copied()).unwrap_or_default();
    // Many metrics move in steps. A range holds a whole number of them, or the bars would form a comb.
    let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|gap| *gap > 0.0);
    let step = extent(gaps).map_or(1.0, |[least, _]| least);
    let (start, width) = (low - step / 2.0, step * ((high - low) / step / BINS).ceil().max(1.0));
    let bin = |value: f64| ((value - start) / width).floor();
    let bins = sorted.chunk_by(|a, b| bin(*a) == bin(*b)).map(|run| (start + bin(run[0]) * width, run));
    let share = |run: &[f64]| run.len() as f64 / values.len() as f64;
    let y = Scale::covering(&Measure::share("share of matches"), bins.clone().map(|(_, run)| share(run)).chain([0.0]));
    let x = Scale::covering(measure, [low, high]).widened([start, start + (bin(high) + 1.0) * width]);
    let plot = Plot::new(x, y, 150.0, 0.0);
    plot.draw(html! {
        @for (from, run) in bins {
            path fill=(colour(0)) stroke="#fff" d={
                "M" (plot.at(from, 0.0)) "V" (Px(plot.y(share(run)).min(plot.y(0.0) - 2.0))) "H" (Px(plot.x(from + width))) "V" (Px(plot.y(0.0)))
            } {
                title { (measure.show(run[0])) " to " (measure.show(run[run.len() - 1])) ": " (count(run.len() as u64, "match")) }
            }
        }
    })
}
