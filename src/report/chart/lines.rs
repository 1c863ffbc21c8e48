//! A quantity against an axis, as lines or as dots.

use maud::{Markup, html};

use super::plot::{Plot, Px, Spot};
use super::ramp::Ramp;
use super::scale::Scale;
use super::{LOST, MOST_MISSING, MOSTLY_MISSING, Measure, Reading, colour, legend, missing_over};
use crate::number::percent;

const HEIGHT_PX: f64 = 210.0;
/// A longer line has a band in place of a marker and a whisker at each point.
const MOST_MARKED: usize = 32;
/// A larger cloud has neither whiskers nor tooltips.
const MOST_DOTS_DETAILED: usize = 128;

/// A horizontal axis. With labels, its values count them from 0.
pub(crate) struct Across {
    pub measure: Measure,
    pub labels: Vec<String>,
}

impl Across {
    fn scale(&self, values: impl Iterator<Item = f64>) -> Scale {
        match self.labels[..] {
            [] => Scale::of_levels(&self.measure, values),
            _ => Scale::bands(&self.measure.title, self.labels.iter().cloned()),
        }
    }

    fn show(&self, value: f64) -> String {
        self.labels.get(value.round() as usize).cloned().unwrap_or_else(|| self.measure.show(value))
    }
}

pub(crate) struct Series {
    pub name: String,
    pub points: Vec<(f64, Reading)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Line,
    /// A line with a band, however few its points.
    Curve,
    Dots,
}

/// The series over a scale that also takes in `span`, and under them their missing shares if they have any.
/// `by` says what the series' names are values of.
pub(crate) fn lines(
    across: &Across,
    measure: &Measure,
    span: &[f64],
    by: &str,
    series: &[Series],
    style: Style,
) -> Markup {
    let points = || series.iter().flat_map(|series| &series.points);
    let x = across.scale(points().map(|(x, _)| *x));
    let is_cloud = style == Style::Dots && points().count() > MOST_DOTS_DETAILED;
    let numbers = points().flat_map(|(_, reading)| reading.drawn().into_iter().take(if is_cloud { 1 } else { 3 }));
    let chart = |measure: &Measure, y: Scale, height: f64, series: &[Series]| {
        let plot = Plot::new(x.clone(), y, height, 0.0);
        let pen = Pen { plot: &plot, across, measure, style };
        plot.draw(html! { @for (index, series) in series.iter().enumerate() { (pen.series(series, colour(index))) } })
    };
    let shares = |series: &Series| Series {
        name: series.name.clone(),
        points: series.points.iter().map(|(x, reading)| (*x, Reading::exactly(reading.missing, 0.0))).collect(),
    };
    html! {
        (legend(by, &series.iter().map(|series| &*series.name).collect::<Vec<_>>()))
        (chart(measure, Scale::covering(measure, numbers.chain(span.iter().copied())), HEIGHT_PX, series))
        @if points().any(|(_, reading)| reading.missing > 0.0) {
            @let [often, mostly] = [MOST_MISSING, MOSTLY_MISSING].map(percent);
            @let missing = Measure::share(&format!("matches missing (a hollow dot above: over {often}; a grey one: over {mostly})"));
            (chart(&missing, Scale::of_shares(&missing), 72.0, &series.iter().map(shares).collect::<Vec<_>>()))
        }
    }
}

struct Pen<'a> {
    plot: &'a Plot,
    across: &'a Across,
    measure: &'a Measure,
    style: Style,
}

impl Pen<'_> {
    fn series(&self, series: &Series, colour: &str) -> Markup {
        let (plot, points) = (self.plot, &series.points);
        let is_detailed = match self.style {
            Style::Line => points.len() <= MOST_MARKED,
            Style::Curve => false,
            Style::Dots => points.len() <= MOST_DOTS_DETAILED,
        };
        // A line breaks where a point was left out, and does not lead the eye to a value that is mostly missing.
        let stretches = points.split(|(_, reading)| reading.typical().is_nan()).filter(|_| self.style != Style::Dots);
        let shown = points.iter().filter(|(_, reading)| reading.estimate.value.is_finite());
        let size_px = if is_detailed { 8.0 } else { 5.0 };
        let dots = |colour: &str, size_px: f64, is_drawn: &dyn Fn(Reading) -> bool| {
            let drawn = shown.clone().filter(|(_, reading)| is_drawn(*reading));
            dots(colour, size_px, drawn.map(|(x, reading)| plot.at(*x, reading.estimate.value)))
        };
        html! {
            g fill="none" stroke=(colour) stroke-linecap="round" stroke-linejoin="round" {
                @for stretch in stretches.filter(|stretch| !stretch.is_empty()) {
                    @if !is_detailed { (self.band(stretch, colour)) }
                    path stroke-width="2" d={ "M" @for (x, reading) in stretch { (plot.at(*x, reading.estimate.value)) " " } "h0" } {}
                }
                @if is_detailed {
                    path d={
                        @for (x, [_, low, high]) in shown.clone().map(|(x, reading)| (*x, reading.drawn())) {
                            @if low < high { "M" (plot.at(x, low)) "m-4 0h8m-4 0V" (Px(plot.y(high))) "m-4 0h8" }
                        }
                    } {}
                }
                (dots(colour, size_px, &|reading| is_detailed || self.style == Style::Dots || reading.is_often_missing()))
                (dots(LOST, size_px + 0.5, &Reading::is_mostly_missing))
                (dots("#fff", size_px * 0.6, &Reading::is_often_missing))
            }
            @for (x, reading) in shown.clone().filter(|_| is_detailed) {
                circle cx=(Px(plot.x(*x))) cy=(Px(plot.y(reading.estimate.value))) r="8" opacity="0" {
                    title {
                        (self.across.show(*x)) @if !series.name.is_empty() { ", " (series.name) } ": " (reading.text(self.measure))
                    }
                }
            }
        }
    }

    fn band(&self, stretch: &[(f64, Reading)], colour: &str) -> Markup {
        let known = stretch.iter().filter(|(_, reading)| reading.estimate.low.is_finite());
        html! {
            polygon fill=(colour) stroke="none" opacity=".18" points={
                @for (x, reading) in known.clone() { (self.plot.at(*x, reading.estimate.low)) " " }
                @for (x, reading) in known.clone().rev() { (self.plot.at(*x, reading.estimate.high)) " " }
            } {}
        }
    }
}

/// Strokes of no length, which round caps turn into discs.
fn dots(colour: &str, size_px: f64, spots: impl Iterator<Item = Spot>) -> Markup {
    let path = html! { @for spot in spots { "M" (spot) "h0" } };
    html! { @if !path.0.is_empty() { path stroke=(colour) stroke-width=(Px(size_px)) stroke-linecap="round" d=(path) {} } }
}

/// A dot for each point over two axes, coloured by its reading.
pub(crate) fn coloured_dots(sides: [&Across; 2], measure: &Measure, points: &[([f64; 2], Reading)]) -> Markup {
    let [x, y] = [0, 1].map(|side| sides[side].scale(points.iter().map(|(place, _)| place[side])));
    let (plot, ramp) = (Plot::new(x, y, 300.0, 0.0), Ramp::covering(points.iter().map(|(_, reading)| *reading)));
    let spots = points.iter().map(|([x, y], reading)| (plot.at(*x, *y), *reading));
    let size_px = if points.len() > 500 { 7.0 } else { 11.0 };
    let hollow = spots.clone().filter(|(_, reading)| reading.is_often_missing()).map(|(spot, _)| spot);
    let more = html! { @if hollow.clone().next().is_some() { span { "hollow: " (missing_over(MOST_MISSING)) } } };
    let marks = html! {
        @for (colour, spots) in ramp.group(spots) { (dots(&colour, size_px, spots.into_iter())) }
        (dots("#fff", size_px * 0.4, hollow))
    };
    html! { (ramp.legend(measure, more)) (plot.draw(marks)) }
}
