//! The page of Sobol indices.

use maud::html;

use super::chart::{Bar, Estimate, Measure, bars};
use super::page::{figure, page, prose};
use super::sensitivity::{notes, title};
use crate::study::sensitivity::{RankedMetric, Ranking, SobolIndex};

/// Keeps the page small.
const MOST_BARS: usize = 3000;

pub(crate) fn html(ranking: &Ranking, scenario: &str) -> String {
    let mut metrics: Vec<&RankedMetric> = ranking.metrics.iter().collect();
    metrics.sort_by_key(|metric| !metric.featured);
    let (mut moved, still): (Vec<_>, Vec<_>) = metrics.into_iter().partition(|metric| metric.moved);
    let left_off = moved.split_off(moved.len().min(MOST_BARS / ranking.parameters.len()));
    let names = |all: &[&RankedMetric]| all.iter().map(|it| format!("`{}`", it.name)).collect::<Vec<_>>().join(", ");
    let chart = |metric: &RankedMetric| {
        let estimate = |SobolIndex { value, interval: [low, high] }| Estimate { value, low, high };
        let rows = metric.effects.iter().map(|effect| Bar {
            label: effect.parameter.clone(),
            estimates: [effect.first_order, effect.total].into_iter().flatten().map(estimate).collect(),
            missing: 0.0,
        });
        bars(&Measure::share("share of the variance"), &["first order", "total"], &rows.collect::<Vec<_>>())
    };
    let body = html! {
        @for note in notes(ranking) { p { (prose(&note)) } }
        div.figures { @for metric in moved { (figure(&title(metric), chart(metric), "")) } }
        @if !still.is_empty() { p { "No parameter was seen to move " (prose(&names(&still))) "." } }
        @if !left_off.is_empty() { p { "Only sensitivity.csv has " (prose(&names(&left_off))) "." } }
    };
    page("Which parameters matter", &format!("Sobol indices of `{scenario}`, with 95% intervals"), body)
}
