//! What every chart has: two scales, their labels, and room between them for marks.

use maud::{Markup, Render, html};

use super::scale::Scale;
use crate::text::shorten;

const WIDTH_PX: f64 = 560.0;
/// The mean width of a letter of a label, and the height of a line.
pub(super) const LETTER_PX: f64 = 7.0;
const LINE_PX: f64 = 15.0;
const LONGEST_LABEL: usize = 32;
const LONGEST_TITLE: usize = 70;
pub(super) const INK: &str = "#1c2127";

/// A distance from the top or left of a chart, written to a tenth.
#[derive(Clone, Copy)]
pub(super) struct Px(pub f64);

impl Render for Px {
    fn render_to(&self, page: &mut String) {
        let tenths = (self.0.max(0.0) * 10.0 + 0.5) as u32;
        (tenths / 10).render_to(page);
        if !tenths.is_multiple_of(10) {
            page.extend(['.', char::from(b'0' + (tenths % 10) as u8)]);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Spot(pub f64, pub f64);

impl Render for Spot {
    fn render_to(&self, page: &mut String) {
        Px(self.0).render_to(page);
        page.push(' ');
        Px(self.1).render_to(page);
    }
}

pub(super) struct Plot {
    x: Scale,
    y: Scale,
    /// Where the marks go.
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Plot {
    /// `margin_px` is kept free to the right of the marks.
    pub fn new(x: Scale, y: Scale, height: f64, margin_px: f64) -> Self {
        let left = widest_px(&y).max(6.0 * LETTER_PX) + 10.0;
        let top = if y.title.is_empty() { 4.0 } else { 2.0 * LINE_PX };
        Self { x, y, left, top, width: WIDTH_PX - left - margin_px.max(24.0), height }
    }

    pub fn x(&self, value: f64) -> f64 {
        self.left + self.x.along(value) * self.width
    }

    pub fn y(&self, value: f64) -> f64 {
        self.top + (1.0 - self.y.along(value)) * self.height
    }

    /// A place on the page, as a path spells it.
    pub fn at(&self, x: f64, y: f64) -> Spot {
        Spot(self.x(x), self.y(y))
    }

    /// The whole chart, with `marks` over its grid.
    pub fn draw(&self, marks: Markup) -> Markup {
        let (bottom, right) = (self.top + self.height, self.left + self.width);
        let (x_labels, labels_px) = self.x_labels();
        let height = bottom + labels_px + 2.0 * LINE_PX;
        let every = (self.y.ticks.len() as f64 * (LINE_PX + 3.0) / self.height).ceil().max(1.0) as usize;
        html! {
            svg.chart xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH_PX) " " (Px(height)) } role="img"
                aria-label={ (self.y.title) " " (self.x.title) } font-family="sans-serif" font-size="12" fill=(INK) {
                path stroke="#e1e5ea" d={
                    @for (value, _) in self.x.ticks.iter().filter(|_| !self.x.is_banded) {
                        "M" (Px(self.x(*value))) " " (Px(self.top)) "V" (Px(bottom))
                    }
                    @for (value, _) in self.y.ticks.iter().filter(|_| !self.y.is_banded) {
                        "M" (Px(self.left)) " " (Px(self.y(*value))) "H" (Px(right))
                    }
                } {}
                (marks)
                g text-anchor="end" {
                    @for (value, label) in self.y.ticks.iter().step_by(every) {
                        text x=(Px(self.left - 6.0)) y=(Px(self.y(*value) + 4.0)) { (cut(label)) }
                    }
                }
                (x_labels)
                g fill="#56606b" {
                    text y="14" { (shorten(&self.y.title, LONGEST_TITLE)) }
                    text x=(Px(self.left + self.width / 2.0)) y=(Px(height - 8.0)) text-anchor="middle" {
                        (shorten(&self.x.title, LONGEST_TITLE))
                    }
                }
            }
        }
    }

    /// The labels under the marks, and their height. Where they would touch, numbers thin out and words slant.
    fn x_labels(&self) -> (Markup, f64) {
        let (ticks, widest_px, y) = (&self.x.ticks, widest_px(&self.x), self.top + self.height + LINE_PX + 1.0);
        let pitch_px = self.width / ticks.len().max(1) as f64;
        let is_slanted =
            widest_px + 6.0 > pitch_px && ticks.iter().any(|(_, label)| label.contains(char::is_alphabetic));
        let every = (if is_slanted { LINE_PX } else { widest_px + 6.0 } / pitch_px).ceil().max(1.0) as usize;
        let labels = html! {
            g text-anchor=(if is_slanted { "end" } else { "middle" }) {
                @for (value, label) in ticks.iter().step_by(every) {
                    text transform={
                        "translate(" (Px(self.x(*value))) " " (Px(y)) ")" @if is_slanted { "rotate(-45)" }
                    } { (cut(label)) }
                }
            }
        };
        (labels, LINE_PX + if is_slanted { 0.7 * widest_px } else { 0.0 })
    }
}

fn widest_px(scale: &Scale) -> f64 {
    scale.ticks.iter().map(|(_, label)| label.chars().take(LONGEST_LABEL).count()).max().unwrap_or(0) as f64 * LETTER_PX
}

/// A label that loses its middle if it is long, as paths and lists of values differ at either end.
fn cut(label: &str) -> Markup {
    let letters: Vec<char> = label.chars().collect();
    html! {
        @if letters.len() > LONGEST_LABEL {
            @let (head, tail) = (&letters[..LONGEST_LABEL / 2 - 1], &letters[letters.len() - LONGEST_LABEL / 2..]);
            (String::from_iter(head)) "…" (String::from_iter(tail)) title { (label) }
        } @else { (label) }
    }
}
