//! What the pages of `tune`, `sensitivity` and `compare` share: charts that Rust describes and `page/study.js` draws.

use maud::{Markup, PreEscaped, html};
use serde::Serialize;

use crate::report::page::{STUDY_MODULES, json, page, prose, script};

/// What a number measures.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Measure {
    pub name: String,
    pub unit: String,
    pub is_share: bool,
}

impl Measure {
    pub fn number(name: &str, unit: &str) -> Self {
        Self { name: name.into(), unit: unit.into(), is_share: false }
    }
}

/// `StudyChart` in `page/study.js`.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum Chart {
    /// A row for each estimate.
    Rows {
        measure: Measure,
        rows: Vec<Row>,
        /// A range to shade. An end that is `None` is open.
        band: Option<[Option<f64>; 2]>,
        /// A value to mark with a line.
        reference: Option<f64>,
    },
    /// A small line chart for each of several parameters, on one scale.
    Curves { measure: Measure, curves: Vec<Curve> },
}

#[derive(Serialize)]
pub(super) struct Row {
    pub label: String,
    pub value: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// What stands beside its mark, if not its value.
    pub text: Option<String>,
    pub tone: Tone,
}

/// The colour of a row.
#[derive(Serialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub(super) enum Tone {
    Plain,
    Muted,
    Good,
    Warning,
}

#[derive(Serialize)]
pub(super) struct Curve {
    pub parameter: Measure,
    /// Pairs of the parameter's value and the metric's.
    pub points: Vec<[f64; 2]>,
}

/// Charts under a title, and over a note on how to read them.
pub(super) fn figure(title: &str, charts: &[Chart], note: &str) -> Markup {
    html! {
        figure {
            figcaption { (title) }
            @for chart in charts { div.drawing { script type="application/json" { (PreEscaped(json(chart))) } } }
            @if !note.is_empty() { p.aside { (prose(note)) } }
        }
    }
}

/// A table whose first column names its rows.
pub(super) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    html! {
        div.scroll tabindex="0" { table {
            thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
            tbody { @for row in rows { tr { th scope="row" { (breakable(&row[0])) } @for cell in &row[1..] { td { (cell) } } } } }
        } }
    }
}

/// A parameter's path, which may break across lines after its dots.
fn breakable(path: &str) -> Markup {
    html! { @for part in path.split_inclusive('.') { (part) wbr; } }
}

/// A whole page, which ends with its notes.
pub(super) fn study_page(title: &str, subtitle: &str, body: Markup, notes: &[String]) -> String {
    let body = html! {
        (body)
        section { h2 { "How to read this" } ul { @for note in notes { li { (prose(note)) } } } }
        (script(STUDY_MODULES))
    };
    page(title, subtitle, body)
}
