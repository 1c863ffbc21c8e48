//! Charts as inline SVG. They know nothing of results: they are given numbers and words, and NaN is a gap.

mod bars;
mod plot;
mod scale;

use maud::{Markup, html};

pub(crate) use bars::{Bar, bars};
pub(crate) use scale::Measure;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#333333"];

/// A value and the ends of its interval.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    fn numbers(self) -> [f64; 3] {
        [self.value, self.low, self.high]
    }

    /// As in `12 (11.5 to 12.5)`.
    pub fn text(self, measure: &Measure) -> String {
        let [value, low, high] = self.numbers().map(|number| measure.show(number));
        if self.low < self.high { format!("{value} ({low} to {high})") } else { value }
    }
}

fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

/// Says which colour is which series, if there are several.
fn legend(title: &str, series: &[&str]) -> Markup {
    html! {
        @if series.len() > 1 {
            div.legend {
                @if !title.is_empty() { span.aside { (title) } }
                @for (index, name) in series.iter().enumerate() {
                    span { svg width="12" height="12" { rect width="12" height="12" rx="2" fill=(colour(index)) {} } (name) }
                }
            }
        }
    }
}
