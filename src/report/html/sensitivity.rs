//! The page of `sensitivity`: how much each parameter moves each metric, and which way.

use maud::{Markup, html};

use super::study::{Chart, Curve, Measure, Row, Tone, figure, study_page, table};
use crate::number::{self, brief, percent};
use crate::report::page::prose;
use crate::report::sensitivity::{notes, title};
use crate::study::sensitivity::{EffectDirection, ParameterEffect, RankedMetric, Ranking, VariedParameter};
use crate::text::shorten;

/// Keeps the page small, and quick to open.
const MOST_BARS: usize = 2000;
/// How many of a metric's strongest parameters have their effect drawn as a curve.
const MOST_CURVES: usize = 4;
const LONGEST_LIST: usize = 60;

/// `scenario` is the name of the scenario's file.
pub(crate) fn page(ranking: &Ranking, scenario: &str) -> String {
    let (mut moved, unmoved): (Vec<_>, Vec<_>) = ranking.metrics.iter().partition(|metric| metric.moved);
    moved.sort_by_key(|metric| !metric.featured);
    let left_off = moved.split_off(moved.len().min(MOST_BARS / ranking.parameters.len().max(MOST_CURVES)));
    let (featured, others): (Vec<_>, Vec<_>) = moved.into_iter().partition(|metric| metric.featured);
    let names =
        |metrics: &[&RankedMetric]| metrics.iter().map(|it| format!("`{}`", it.name)).collect::<Vec<_>>().join(", ");
    let ranges = ranking.parameters.iter().map(|parameter| vec![parameter.name.clone(), range(parameter)]);
    let body = html! {
        section.figures { @for metric in featured { (metric_figure(ranking, metric)) } }
        @if !unmoved.is_empty() { p { "No parameter was seen to move " (prose(&names(&unmoved))) "." } }
        section { h2 { "The ranges that were tried" } (table(&["parameter", "range"], ranges)) }
        @if !others.is_empty() {
            section { h2 { "Other metrics" } div.figures { @for metric in others { (metric_figure(ranking, metric)) } } }
        }
        @if !left_off.is_empty() { p { "Only sensitivity.csv has " (prose(&names(&left_off))) "." } }
    };
    let mut all_notes = vec![
        "A bar is the share of a metric's variance that a parameter has a part in (its total Sobol index), with its 95% \
         interval. \"Alone\" is the share that it explains without the others (its first-order index). A curve is the \
         metric's mean across the parameter's range, over all values of the others."
            .to_owned(),
    ];
    all_notes.extend(notes(ranking));
    study_page("Which parameters matter?", &format!("The sensitivity of `{scenario}`."), body, &all_notes)
}

/// As in `100 to 600 credits`, or a list of values.
fn range(parameter: &VariedParameter) -> String {
    match parameter.range {
        Some([low, high]) => {
            format!("{} to {} {}", number::text(low), number::text(high), parameter.unit).trim_end().into()
        }
        None => shorten(&parameter.values.join(", "), LONGEST_LIST),
    }
}

fn metric_figure(ranking: &Ranking, metric: &RankedMetric) -> Markup {
    let parameter_of = |effect: &ParameterEffect| ranking.parameters.iter().find(|it| it.name == effect.parameter);
    let rows = metric.effects.iter().filter_map(|effect| {
        let (total, alone) = (effect.total?, effect.first_order?);
        // The first-order index can exceed the total one only by sampling error, which would puzzle a reader.
        let alone = if alone.value < total.value { percent(alone.value) } else { "all".into() };
        Some(Row {
            label: format!("{}{} ({})", effect.parameter, direction(effect), range(parameter_of(effect)?)),
            value: Some(total.value),
            interval: Some(total.interval),
            text: Some(format!("{} ({alone} alone)", percent(total.value))),
            tone: Tone::Plain,
        })
    });
    let shares = Measure { name: "share of the variance".into(), unit: "variance".into(), is_share: true };
    let mut charts = vec![Chart::Rows { measure: shares, rows: rows.collect(), band: None, reference: None }];

    let curves = metric.effects.iter().filter(|effect| effect.direction.is_some()).filter_map(|effect| {
        let parameter = parameter_of(effect)?;
        let unit = if parameter.range.is_some() { &parameter.unit } else { "0 is false, 1 is true" };
        Some(Curve { parameter: Measure::number(&parameter.name, unit), points: effect.curve.clone() })
    });
    charts
        .push(Chart::Curves { measure: Measure::number(&metric.name, ""), curves: curves.take(MOST_CURVES).collect() });
    figure(&title(metric), &charts, &strongest(metric).unwrap_or_default())
}

fn direction(effect: &ParameterEffect) -> &'static str {
    match effect.direction {
        Some(EffectDirection::Rises) => ": ↑ raises it",
        Some(EffectDirection::Falls) => ": ↓ lowers it",
        Some(_) => ": ↕ goes both ways",
        None => "",
    }
}

/// How far the strongest parameter moves a metric.
fn strongest(metric: &RankedMetric) -> Option<String> {
    let effect = metric.effects.first().filter(|effect| effect.direction.is_some())?;
    let ([_, first], [_, last]) = (effect.curve.first()?, effect.curve.last()?);
    Some(format!("From low `{}` to high, its mean goes from {} to {}.", effect.parameter, brief(*first), brief(*last)))
}
