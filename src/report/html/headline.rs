//! What a headline metric did, in words.

use maud::{Markup, html};

use super::digest::{Charted, Point};
use super::effects::Effects;
use super::scatter;
use crate::number::percent;
use crate::report::chart::Reading;

const MOST_AXES_NAMED: usize = 3;
const MOST_SETTINGS: usize = 8;
/// Among fewer points than this, which column a metric follows is mostly chance.
const FEWEST_FOR_TREND: u32 = 20;

pub(super) fn card(effects: &Effects) -> Markup {
    let (digest, nth) = (effects.digest, effects.nth);
    let (metric, ranked) = (&digest.metrics[nth], digest.ranked(nth));
    html! {
        div.card {
            h3 { (metric.measure.title) }
            p.aside { (crate::report::page::prose(&metric.metric.meaning)) }
            @match ranked[..] {
                [lowest, .., highest] => {
                    ul {
                        (end("Highest", effects, highest))
                        (end("Lowest", effects, lowest))
                        @for (rank, axis) in effects.causes.iter().take(MOST_AXES_NAMED).enumerate() {
                            (cause(effects, *axis, rank == 0 && effects.causes.len() > 1))
                        }
                    }
                }
                [only] => {
                    p.big { (value(metric, only.reading(nth))) }
                    (single(effects, only))
                }
                [] => p.big.lost { "missing in every match" },
            }
        }
    }
}

/// A mean, which never stands without its missing share.
fn value(metric: &Charted, reading: Reading) -> Markup {
    let mean = metric.measure.show(reading.estimate.value);
    html! {
        @if reading.missing == 1.0 {
            b.lost { "missing in every match" }
        } @else if reading.is_mostly_missing() {
            b.lost { "missing in " (percent(reading.missing)) " of matches" } " (" (mean) " in the rest)"
        } @else {
            b { (mean) }
            @if reading.missing > 0.0 { " " span.lost { "(" (percent(reading.missing)) " missing)" } }
        }
    }
}

fn interval(metric: &Charted, reading: Reading) -> Option<String> {
    let [low, high] = [reading.estimate.low, reading.estimate.high];
    (low < high).then(|| format!("95% interval {} to {}", metric.measure.show(low), metric.measure.show(high)))
}

/// The rest of the card of a metric that has one value.
fn single(effects: &Effects, point: &Point) -> Markup {
    let (metric, stats) = (&effects.digest.metrics[effects.nth], &point.stats[effects.nth]);
    html! {
        p {
            @if let Some(interval) = interval(metric, point.reading(effects.nth)) { (interval) ". " }
            @if stats.p05 < stats.p95 && !metric.metric.yes_no {
                "Nine matches in ten fall between " (metric.measure.show(stats.p05)) " and " (metric.measure.show(stats.p95)) ". "
            }
            @if effects.causes.is_empty() && !effects.digest.axes.is_empty() { "No axis changes it." }
        }
    }
}

fn end(which: &str, effects: &Effects, point: &Point) -> Markup {
    let (metric, reading) = (&effects.digest.metrics[effects.nth], point.reading(effects.nth));
    let settings = effects.digest.settings(point, &effects.causes);
    let outcome = |point: &Point| (point.stats[effects.nth].mean.to_bits(), point.stats[effects.nth].missing);
    let is_tie =
        |other: &Point| outcome(other) == outcome(point) && effects.digest.settings(other, &effects.causes) != settings;
    html! {
        li {
            (which) ": " (value(metric, reading)) " at "
            @for (name, cell) in settings.iter().take(MOST_SETTINGS) { code { (name) " = " (cell) } " " }
            @if settings.len() > MOST_SETTINGS { "… " }
            @if effects.digest.sample.iter().any(is_tie) { "among others " }
            span.aside {
                "(point " (point.number + 1) @if let Some(interval) = interval(metric, reading) { "; " (interval) } ")"
            }
        }
    }
}

/// What an axis does to the metric.
fn cause(effects: &Effects, axis: usize, is_strongest: bool) -> Markup {
    let (digest, ranked) = (effects.digest, effects.ranked(axis));
    let (metric, this) = (&digest.metrics[effects.nth], &digest.axes[axis]);
    let near = if this.levels_a_bin > 1 { " near " } else { " at " };
    let at =
        |(bin, reading): (usize, Reading)| html! { (value(metric, reading)) (near) code { (this.bins[bin].label) } };
    html! {
        @if this.is_scattered() {
            @if let [closest, _, ..] = &scatter::columns(digest, effects.nth, axis)[..] && this.levels >= FEWEST_FOR_TREND {
                li { "Of the columns of " code { (this.name) } ", it follows " code { (closest.name) } " most closely." }
            }
        } @else if let [lowest, .., highest] = ranked[..] && effects.causes.len() > 1 && digest.influences[axis].has_compared {
            li {
                code { (this.name) } (if is_strongest { " moves its average most: from " } else { " moves it from " })
                (at(lowest)) " to " (at(highest)) "."
            }
        }
    }
}
