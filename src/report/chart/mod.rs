//! Charts as inline SVG. They know nothing of results: they are given numbers and words, and NaN is a gap.

mod bars;
mod heat;
mod lines;
mod plot;
mod ramp;
mod scale;
mod spread;

use maud::{Markup, html};

pub(crate) use bars::{Bar, bars};
pub(crate) use heat::{Grid, heat_map};
pub(crate) use lines::{Across, Series, Style, coloured_dots, lines};
pub(crate) use scale::{Measure, extent};
pub(crate) use spread::{Spread, histogram, spreads};

use crate::number::percent;
use crate::scenario::band::MOST_MISSING;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub(super) const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#333333"];

/// The colour of a value that is missing from most matches, which must not be read as the others are.
const LOST: &str = "#b4bac1";
pub(super) const MOSTLY_MISSING: f64 = 0.5;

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

/// An estimate from the matches that have a value, and the share that have none.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reading {
    pub estimate: Estimate,
    pub missing: f64,
}

impl Reading {
    /// What a place on a chart has if nothing was played there.
    pub const BLANK: Self = Self::exactly(f64::NAN, f64::NAN);

    pub const fn exactly(value: f64, missing: f64) -> Self {
        Self { estimate: Estimate { value, low: f64::NAN, high: f64::NAN }, missing }
    }

    pub fn is_blank(self) -> bool {
        self.missing.is_nan()
    }

    pub fn is_often_missing(self) -> bool {
        self.missing > MOST_MISSING
    }

    pub fn is_mostly_missing(self) -> bool {
        self.missing > MOSTLY_MISSING
    }

    /// The value, unless it stands for a minority of the matches.
    pub fn typical(self) -> f64 {
        if self.is_mostly_missing() { f64::NAN } else { self.estimate.value }
    }

    /// The value and the ends of the interval to draw. That of a few matches would dwarf everything else.
    pub fn drawn(self) -> [f64; 3] {
        if self.is_mostly_missing() { [self.estimate.value, f64::NAN, f64::NAN] } else { self.estimate.numbers() }
    }

    /// As in `12 (11.5 to 12.5), 3% missing`.
    pub fn text(self, measure: &Measure) -> String {
        with_missing(self.estimate.text(measure), self.missing)
    }
}

fn with_missing(value: String, missing: f64) -> String {
    match missing {
        1.0 => "100% missing".into(),
        share if share > 0.0 => format!("{value}, {} missing", percent(share)),
        _ => value,
    }
}

/// As in `over 1% missing`, for a legend.
fn missing_over(share: f64) -> String {
    format!("over {} missing", percent(share))
}

pub(crate) fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

/// Says which colour is which series, if there are several.
fn legend(title: &str, series: &[&str]) -> Markup {
    html! {
        @if series.len() > 1 {
            div.legend {
                @if !title.is_empty() { span.aside { (title) } }
                @for (index, name) in series.iter().enumerate() { (key(colour(index), name)) }
            }
        }
    }
}

/// An entry of a legend.
fn key(background: &str, meaning: &str) -> Markup {
    html! { span { i style={ "background:" (background) } {} (meaning) } }
}
