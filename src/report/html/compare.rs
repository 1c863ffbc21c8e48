//! The page of `compare`: what went up and down, where, and by how much.

use maud::{Markup, html};

use super::study::{Chart, Measure, Row, Tone, figure, study_page, table};
use crate::number::count;
use crate::report::comparison::{conclusion, introduction, numbers, says_something};
use crate::report::gate::parameter_lines;
use crate::study::compare::result::{ComparedMetric, ComparedPoint, Comparison, Direction};
use crate::text::shorten;

/// How many metrics are drawn, and how many points of a headline and of another metric.
const MOST_METRICS: usize = 100;
const MOST_HEADLINE_POINTS: usize = 60;
const MOST_OTHER_POINTS: usize = 12;
const MOST_PARAMETERS: usize = 20;
const LONGEST_TEXT: usize = 200;

pub(crate) fn page(comparison: &Comparison) -> String {
    let is_worth_showing = |metric: &&ComparedMetric| metric.largest.iter().any(|point| says_something(metric, point));
    let metrics: Vec<&ComparedMetric> = comparison.metrics.iter().filter(is_worth_showing).collect();
    let (headlines, others): (Vec<_>, Vec<_>) = metrics.iter().copied().partition(|metric| metric.is_headline);
    let moved: Vec<_> = others.into_iter().filter(|metric| metric.up + metric.down > 0).collect();
    let counts = metrics.iter().map(|it| vec![shorten(&it.name, LONGEST_TEXT), it.up.to_string(), it.down.to_string()]);
    let parameters = parameter_lines(&comparison.parameter_changes);
    let conclusion = conclusion(comparison);
    let (totals, sureness) = conclusion.split_once('\n').unwrap_or((&conclusion, ""));

    let figures = |metrics: &[&ComparedMetric], most| {
        html! { div.figures { @for metric in metrics.iter().take(MOST_METRICS) { (metric_figure(comparison, metric, most)) } } }
    };
    let body = html! {
        @if !comparison.notes.is_empty() {
            div.warnings { @for note in &comparison.notes { p { "Note: " (note.to_string()) "." } } }
        }
        div.card {
            p { b { (totals) } " " (sureness) }
            @if !parameters.is_empty() {
                ul {
                    @for line in parameters.iter().take(MOST_PARAMETERS) { li { code { (shorten(line, LONGEST_TEXT)) } } }
                    @if parameters.len() > MOST_PARAMETERS { li { "and " (parameters.len() - MOST_PARAMETERS) " more" } }
                }
            }
        }
        section { (figures(&headlines, MOST_HEADLINE_POINTS)) }
        @if !moved.is_empty() { section { h2 { "Other metrics that moved" } (figures(&moved, MOST_OTHER_POINTS)) } }
        section { h2 { "At how many points each metric moved" } (table(&["metric", "up", "down"], counts)) }
    };
    let notes = [
        "A bar is B minus A, with the interval that its verdict rests on. Blue went up, orange went down, and grey \
         cannot be told from seed noise."
            .to_owned(),
        format!(
            "Up to {MOST_METRICS} metrics are drawn, each at its largest changes. `compare.csv` has every comparison."
        ),
    ];
    study_page("What changed?", &introduction(comparison), body, &notes)
}

fn metric_figure(comparison: &Comparison, metric: &ComparedMetric, most_points: usize) -> Markup {
    let mut points: Vec<&ComparedPoint> = metric.largest.iter().take(most_points).collect();
    let mut note = String::new();
    if (points.len() as u64) < comparison.points {
        note = format!("The {} largest changes among {}.", points.len(), count(comparison.points, "point"));
    } else {
        points.sort_by_key(|point| point.point);
    }
    // A share's change is in percentage points.
    let factor = if metric.is_share { 100.0 } else { 1.0 };
    let row = |point: &ComparedPoint| {
        let [a, b, change, ..] = numbers(metric, point);
        let failed: u32 = point.failed_matches.iter().sum();
        let failures = if failed > 0 { format!(", {failed} failed") } else { String::new() };
        Row {
            label: shorten(&format!("{}{a} → {b}", place(point)), LONGEST_TEXT),
            value: point.mean_a.zip(point.mean_b).map(|(a, b)| (b - a) * factor),
            interval: point.interval.map(|ends| ends.map(|end| end * factor)),
            text: Some(format!("{change}{failures}")),
            tone: match point.verdict {
                Direction::Up => Tone::Plain,
                Direction::Down => Tone::Warning,
                Direction::Unclear => Tone::Muted,
            },
        }
    };
    if !comparison.axes.is_empty() {
        note += &format!(" Each label gives {}, and then A → B.", shorten(&comparison.axes.join(", "), LONGEST_TEXT));
    }
    let measure = Measure::number("B minus A", if metric.is_share { "percentage points" } else { "" });
    let chart = Chart::Rows { measure, rows: points.into_iter().map(row).collect(), band: None, reference: Some(0.0) };
    figure(&format!("{}: {}", shorten(&metric.name, LONGEST_TEXT), movements(metric)), &[chart], &note)
}

/// As in `up at 3 points, down at 1`.
fn movements(metric: &ComparedMetric) -> String {
    match (metric.up, metric.down) {
        (0, 0) => "no clear change".into(),
        (up, 0) => format!("up at {}", count(up, "point")),
        (0, down) => format!("down at {}", count(down, "point")),
        (up, down) => format!("up at {}, down at {down}", count(up, "point")),
    }
}

/// What starts a point's label, as in `forward, 400: `.
fn place(point: &ComparedPoint) -> String {
    if point.levels.is_empty() { String::new() } else { format!("{}: ", point.levels.join(", ")) }
}
