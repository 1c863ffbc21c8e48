//! The frame of an HTML page: one file that opens offline.
//!
//! Rust writes a page's words and its data, and the JavaScript modules in `page/` draw its charts. `page/chart/` has
//! the charts, `page/explorer/` the page of a sweep, and `page/study.js` the charts of the other pages.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

/// The page may load nothing, and so cannot tell anyone that it was opened.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

macro_rules! modules {
    ($($name:literal),+ $(,)?) => { &[$(include_str!(concat!("page/", $name, ".js"))),+] };
}

/// In each list, a module comes after those whose constants it uses as it loads.
const CHART_MODULES: &[&str] = modules![
    "dom",
    "format",
    "chart/scale",
    "chart/colour",
    "chart/pointer",
    "chart/plot",
    "chart/xy",
    "chart/bars",
    "chart/matrix",
    "chart/heat",
];
pub(super) const EXPLORER_MODULES: &[&str] = modules![
    "explorer/data",
    "explorer/state",
    "explorer/point",
    "explorer/analysis",
    "explorer/view",
    "explorer/effects",
    "explorer/findings",
    "explorer/figure",
    "explorer/charts",
    "explorer/grids",
    "explorer/explore",
    "explorer/filters",
    "explorer/table",
    "explorer/matches",
    "explorer/sections",
    "explorer/matchups",
    "explorer/detail",
    "explorer/main",
];
pub(super) const STUDY_MODULES: &[&str] = modules!["study"];

/// A whole page.
pub(crate) fn page(title: &str, subtitle: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page/page.css"))) }
            }
            body {
                header { h1 { (title) } p.aside { (prose(subtitle)) } }
                main { (body) }
            }
        }
    };
    page.into_string() + "\n"
}

/// The charts and a page's own modules, joined into one script.
///
/// Their `import` statements are dropped, so they share one scope and no two may declare the same name.
pub(super) fn script(modules: &[&str]) -> Markup {
    let mut code = String::new();
    for module in CHART_MODULES.iter().chain(modules) {
        let mut is_in_import = false;
        for line in module.lines() {
            if is_in_import || line.starts_with("import ") {
                is_in_import = !line.ends_with(';');
            } else {
                code.extend([line, "\n"]);
            }
        }
    }
    html! {
        noscript { p.warnings { "This page draws its charts with JavaScript. Open it in a browser that allows that." } }
        script type="module" { (PreEscaped(code)) }
    }
}

/// Data for the inside of a `script` element. No text in it can end the element, since every `<` is escaped.
pub(super) fn json(data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("a page's data has only text as keys");
    // Most data has none, and so need not be copied.
    if memchr::memchr(b'<', json.as_bytes()).is_some() { json.replace('<', "\\u003c") } else { json }
}

/// A sentence in which names stand between backticks, as they do in messages.
pub(crate) fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}
