//! A quantity over two axes, as coloured cells.

use maud::{Markup, html};

use super::plot::{INK, LETTER_PX, Plot, Px, Spot};
use super::ramp::Ramp;
use super::scale::Scale;
use super::{MOST_MISSING, Measure, Reading, key, missing_over};
use crate::number::percent;

/// More cells than this have no tooltips, which take ten times the bytes of the colours.
const MOST_TOOLTIPS: usize = 1100;
const TALLEST_PX: f64 = 480.0;

pub(crate) struct Grid {
    /// The horizontal axis's title and labels, and then the vertical one's.
    pub sides: [(String, Vec<String>); 2],
    /// Row by row.
    pub cells: Vec<Reading>,
    /// Whether it is a piece of ground, whose cells are square and whose first row is at the top.
    pub is_map: bool,
}

pub(crate) fn heat_map(measure: &Measure, grid: &Grid) -> Markup {
    let [(_, columns), (_, rows)] = &grid.sides;
    let [x, y] = grid.sides.each_ref().map(|(title, labels)| Scale::bands(title, labels.iter().cloned()));
    let (across, down) = (columns.len() as f64, rows.len() as f64);
    let mut plot = Plot::new(
        x,
        if grid.is_map { y.reversed() } else { y },
        (44.0 * down).min(320.0).max(12.0 * down).min(TALLEST_PX),
        0.0,
    );
    if grid.is_map {
        let side = (plot.width / across).min(TALLEST_PX / down);
        (plot.width, plot.height) = (side * across, side * down);
    }
    let (width, height) = (plot.width / across, plot.height / down);
    let ramp = Ramp::covering(grid.cells.iter().copied());
    let places = (0..rows.len()).flat_map(|row| (0..columns.len()).map(move |column| (column, row)));
    let cells = places.zip(grid.cells.iter().copied());
    let has_numbers = height >= 28.0
        && grid.cells.iter().all(|cell| {
            let letters = measure.show(cell.estimate.value).len().max(if cell.missing > 0.0 { 11 } else { 0 });
            letters as f64 * LETTER_PX + 4.0 < width
        });
    let is_struck = |reading: &Reading| !has_numbers && reading.is_often_missing() && !reading.is_mostly_missing();
    let Spot(left, top) = plot.at(-0.5, 0.0);
    let marks = html! {
        // In here a cell is one unit wide and high, which keeps the paths short.
        g class=[grid.is_map.then_some("map")] transform={ "matrix(" (width) " 0 0 " (if grid.is_map { height } else { -height }) " " (left) " " (top) ")" } {
            @for (colour, places) in ramp.group(cells.clone()) {
                path stroke=(colour) shape-rendering="crispEdges" d={ @for (column, row) in places { "M" (column) " " (row) "h1" } } {}
            }
            path stroke="#fff" stroke-width="1.2" vector-effect="non-scaling-stroke" d={
                @for ((column, row), _) in cells.clone().filter(|(_, reading)| is_struck(reading)) {
                    "M" (column) " " (row) "m0 .5 1-1"
                }
            } {}
            @if grid.cells.len() <= MOST_TOOLTIPS {
                g fill-opacity="0" {
                    @for ((column, row), reading) in cells.clone().filter(|(_, reading)| !reading.is_blank()) {
                        path d={ "M" (column) " " (row) "m0-.5h1v1h-1" } {
                            title { (columns[column]) ", " (rows[row]) ": " (reading.text(measure)) }
                        }
                    }
                }
            }
        }
        rect x=(Px(plot.left)) y=(Px(plot.top)) width=(Px(plot.width)) height=(Px(plot.height)) fill="none" stroke="#d5dae0" {}
        @for ((column, row), reading) in cells.filter(|(_, reading)| has_numbers && !reading.is_blank()) {
            (number(measure, reading, plot.at(column as f64, row as f64), ramp.is_dark(reading)))
        }
    };
    let more = html! {
        @if grid.cells.iter().any(is_struck) {
            (key("linear-gradient(135deg,#21918c 42%,#fff 0 58%,#21918c 0)", &missing_over(MOST_MISSING)))
        }
        @if grid.cells.iter().any(|cell| cell.is_blank()) { (key("#fff;outline:1px solid #b4bac1", "left out")) }
    };
    html! { (ramp.legend(measure, more)) (plot.draw(marks)) }
}

/// A cell's value, over its missing share if it has one.
fn number(measure: &Measure, reading: Reading, Spot(x, y): Spot, is_dark: bool) -> Markup {
    html! {
        g fill=(if is_dark { "#fff" } else { INK }) text-anchor="middle" pointer-events="none" {
            text x=(Px(x)) y=(Px(y + if reading.missing > 0.0 { -1.0 } else { 4.0 })) { (measure.show(reading.estimate.value)) }
            @if reading.missing > 0.0 {
                text x=(Px(x)) y=(Px(y + 11.0)) font-size="10" { (percent(reading.missing)) " missing" }
            }
        }
    }
}
