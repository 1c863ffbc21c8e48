//! The frame of an HTML page: one file that opens offline.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The page may load nothing, and so cannot tell anyone that it was opened.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// A whole page. Its tables of class `sortable` sort by a click on a heading.
pub(crate) fn page(title: &str, subtitle: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header { h1 { (title) } p.aside { (prose(subtitle)) } }
                main { (body) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

/// A sentence in which names stand between backticks, as they do in messages.
pub(crate) fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// A chart under its title, and over a note on how to read it. Put figures in a `div.figures`.
pub(crate) fn figure(title: &str, chart: Markup, note: &str) -> Markup {
    html! {
        figure {
            figcaption { (title) }
            (chart)
            @if !note.is_empty() { p.aside { (prose(note)) } }
        }
    }
}
