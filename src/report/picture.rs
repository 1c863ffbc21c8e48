//! A picture of a match as an SVG file.
//!
//! Coordinates are rounded to half a pixel, and marks that then coincide are written once. So the file's size depends
//! on what can be seen, and not on the size of the map or the length of the match.

use indexmap::IndexSet;
use maud::{Markup, html};

use crate::model::picture::{Colour, Layer, Mark, Picture, Spot};

/// The longer side of the drawing.
const SIDE_PX: f64 = 800.0;
const MARGIN_PX: f64 = 20.0;
const TITLE_PX: f64 = 48.0;
const LINE_PX: f64 = 20.0;
/// The width allowed for each letter of the legend. The letters of a title are a third wider.
const LETTER_PX: f64 = 7.5;

/// The pictures, one under another.
pub(crate) fn svg(pictures: &[Picture]) -> String {
    let (mut width, mut height) = (0.0, 0.0);
    let mut panels = Vec::new();
    for picture in pictures {
        let (panel, [panel_width, panel_height]) = panel(picture);
        panels.push(html! { g transform={ "translate(0 " (height) ")" } { (panel) } });
        width = f64::max(width, panel_width);
        height += panel_height;
    }
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="sans-serif" font-size="13" fill=(Colour::Black.hex()) {
            rect width="100%" height="100%" fill="white" {}
            @for panel in panels { (panel) }
        }
    }
    .into_string()
}

/// A picture with its title, legend and scale bar, and the size that they take.
fn panel(picture: &Picture) -> (Markup, [f64; 2]) {
    let page = Page::fitting(picture.view);
    let [width, height] = page.size_px;
    let entries: Vec<&Layer> =
        picture.layers.iter().filter(|layer| !layer.label.is_empty() && !layer.marks.is_empty()).collect();
    let text_px = |text: &str| text.chars().count() as f64 * LETTER_PX;
    let legend_px = entries.iter().map(|layer| text_px(&layer.label) + 50.0).fold(0.0, f64::max);
    let full_width = (width + legend_px).max(text_px(&picture.title) * 4.0 / 3.0) + 2.0 * MARGIN_PX;
    let full_height = TITLE_PX + (height + 2.0 * LINE_PX).max(entries.len() as f64 * LINE_PX) + MARGIN_PX;
    let panel = html! {
        g {
            text x=(MARGIN_PX) y="30" font-size="16" font-weight="bold" { (printable(&picture.title)) }
            // An inner `svg` cuts off what lies outside it.
            svg x=(MARGIN_PX) y=(TITLE_PX) width=(width) height=(height) {
                @for layer in &picture.layers { (page.marks(&layer.marks, layer.colour)) }
                rect width=(width) height=(height) fill="none" stroke=(Colour::Grey.hex()) {}
            }
            @for (row, layer) in entries.iter().enumerate() {
                g transform={ "translate(" (width + 2.0 * MARGIN_PX) " " (TITLE_PX + row as f64 * LINE_PX) ")" } {
                    (legend_entry(layer))
                }
            }
            @if !picture.unit.is_empty() { (scale_bar(&page, picture.unit)) }
        }
    };
    (panel, [full_width, full_height])
}

fn legend_entry(layer: &Layer) -> Markup {
    let (middle, across) = ([10.0, 8.0], vec![[0.0, 8.0], [20.0, 8.0]]);
    let sample = match layer.marks[0] {
        Mark::Area(..) => Mark::Area([2.0, 2.0], [18.0, 14.0]),
        Mark::Circle(..) => Mark::Circle(middle, 6.0),
        Mark::Line(_) => Mark::Line(across),
        Mark::Band(_) => Mark::Band(across),
        Mark::Dot(_) | Mark::Label(..) => Mark::Dot(middle),
        Mark::Cross(_) => Mark::Cross(middle),
        Mark::Square(_) => Mark::Square(middle),
    };
    html! {
        (Page { corner: [0.0; 2], px_per_unit: 1.0, size_px: [LINE_PX; 2] }.marks(&[sample], layer.colour))
        text x="28" y="13" { (printable(&layer.label)) }
    }
}

/// A bar of 1, 2 or 5 times a power of ten: the longest within a fifth of the drawing.
fn scale_bar(page: &Page, unit: &str) -> Markup {
    let longest = SIDE_PX / 5.0 / page.px_per_unit;
    let exponent = libm::log10(longest).floor();
    let digit = [5.0, 2.0].into_iter().find(|digit| digit * libm::exp10(exponent) <= longest).unwrap_or(1.0);
    let length = digit * libm::exp10(exponent);
    let (length_px, y) = ((length * page.px_per_unit).round(), TITLE_PX + page.size_px[1] + LINE_PX);
    html! {
        path d={ "M" (MARGIN_PX) " " (y) "v5h" (length_px) "v-5" } fill="none" stroke=(Colour::Black.hex()) {}
        text x=(MARGIN_PX + length_px + 8.0) y=(y + 7.0) {
            (format!("{length:.*} {unit}", (-exponent).max(0.0) as usize))
        }
    }
}

/// XML has no way to write most control characters, even escaped.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// The transform from a model's coordinates to the pixels of a drawing.
struct Page {
    /// The model's coordinates of the top left corner.
    corner: Spot,
    px_per_unit: f64,
    size_px: [f64; 2],
}

impl Page {
    fn fitting([corner, far_corner]: [Spot; 2]) -> Self {
        let size = [0, 1].map(|axis| (far_corner[axis] - corner[axis]).max(1e-9));
        let px_per_unit = SIDE_PX / size[0].max(size[1]);
        Self { corner, px_per_unit, size_px: size.map(|side| (side * px_per_unit).round().max(1.0)) }
    }

    /// A position in pixels, to the nearest half.
    fn px(&self, spot: Spot) -> [f64; 2] {
        [0, 1].map(|axis| ((spot[axis] - self.corner[axis]) * self.px_per_unit * 2.0).round() / 2.0)
    }

    fn point(&self, spot: Spot) -> String {
        let [x, y] = self.px(spot);
        format!("{x} {y}")
    }

    /// Draws marks of one colour, as one path for each kind of stroke and then the labels.
    fn marks(&self, marks: &[Mark], colour: Colour) -> Markup {
        let [mut thin, mut outline, mut heavy, mut solid] = <[IndexSet<String>; 4]>::default();
        for mark in marks {
            match mark {
                Mark::Line(spots) => thin.extend(self.segments(spots)),
                Mark::Band(spots) => heavy.extend(self.segments(spots)),
                Mark::Circle(at, radius) => outline.extend([self.circle(*at, (radius * self.px_per_unit).max(1.0))]),
                Mark::Cross(at) => outline.extend([format!("M{}m-3-3l6 6m0-6l-6 6", self.point(*at))]),
                Mark::Dot(at) => solid.extend([self.circle(*at, 3.0)]),
                Mark::Square(at) => solid.extend([format!("M{}m-5-5h10v10h-10z", self.point(*at))]),
                Mark::Area(..) | Mark::Label(..) => {}
            }
        }
        let colour = colour.hex();
        html! {
            @let areas = self.areas(marks);
            @if !areas.is_empty() { path d=(areas) fill=(colour) shape-rendering="crispEdges" {} }
            @for (pieces, width) in [(heavy, 4.0), (thin, 1.0), (outline, 1.5)] {
                @if !pieces.is_empty() {
                    path d=(String::from_iter(pieces)) fill="none" stroke=(colour) stroke-width=(width)
                        stroke-linecap="round" {}
                }
            }
            @if !solid.is_empty() { path d=(String::from_iter(solid)) fill=(colour) {} }
            @for mark in marks {
                @if let Mark::Label(at, text) = mark { (self.label(*at, text, colour)) }
            }
        }
    }

    /// The segments of a line, each as a path of its own, so that a route which is driven many times is written once.
    fn segments(&self, spots: &[Spot]) -> impl Iterator<Item = String> {
        let visible = spots.windows(2).filter(|ends| self.px(ends[0]) != self.px(ends[1]));
        visible.map(|ends| format!("M{} {}", self.point(ends[0]), self.point(ends[1])))
    }

    fn circle(&self, centre: Spot, radius_px: f64) -> String {
        let r = (radius_px * 4.0).round() / 4.0;
        format!("M{}m-{r} 0a{r} {r} 0 0 1 {across} 0a{r} {r} 0 0 1-{across} 0", self.point(centre), across = 2.0 * r)
    }

    /// The path that covers all the areas. They are rasterised and then run-length encoded, so that neighbouring tiles
    /// merge into one rectangle. An area smaller than a pixel still gets a whole one.
    fn areas(&self, marks: &[Mark]) -> String {
        let [width, height] = self.size_px.map(|side| side as usize);
        let mut rows: Vec<Vec<bool>> = Vec::new();
        for mark in marks {
            let Mark::Area(from, to) = *mark else { continue };
            rows.resize_with(height, || vec![false; width]);
            let [across, down] = [0, 1].map(|axis| {
                let (start, end) = (self.px(from)[axis].floor(), self.px(to)[axis].floor());
                let [start, end] = [start, end.max(start + 1.0)].map(|px| px.min(self.size_px[axis]) as usize);
                start..end
            });
            rows[down].iter_mut().for_each(|row| row[across.clone()].fill(true));
        }
        let (mut path, mut y) = (String::new(), 0);
        for equal_rows in rows.chunk_by(|above, below| above == below) {
            let mut x = 0;
            for run in equal_rows[0].chunk_by(|left, right| left == right) {
                if run[0] {
                    path += &format!("M{x} {y}h{0}v{1}h-{0}z", run.len(), equal_rows.len());
                }
                x += run.len();
            }
            y += equal_rows.len();
        }
        path
    }

    /// Text with a white halo, which keeps it readable over other marks.
    fn label(&self, at: Spot, text: &str, colour: &str) -> Markup {
        let [x, y] = self.px(at);
        html! {
            @for (line, above) in text.lines().rev().zip(0..) {
                text x=(x) y=(y - 9.0 - 14.0 * f64::from(above)) text-anchor="middle" font-size="12" fill=(colour)
                    stroke="white" stroke-width="3" stroke-linejoin="round" paint-order="stroke" { (printable(line)) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(side: f64, label: &str, marks: impl IntoIterator<Item = Mark>) -> String {
        let layers = vec![Layer::new(label, Colour::Blue, marks)];
        svg(&[Picture { title: label.into(), unit: "tiles", view: [[0.0; 2], [side; 2]], layers }])
    }

    #[test]
    fn a_users_text_stays_text() {
        let svg = drawn(10.0, "<script>\u{1}", [Mark::Label([5.0; 2], "a&b\n</text>".into())]);
        assert!(!svg.contains("<script") && !svg.contains('\u{1}'));
        assert!(svg.contains("&lt;script&gt;") && svg.contains(">a&amp;b<") && svg.contains(">&lt;/text&gt;<"));
    }

    #[test]
    fn the_scale_bar_has_a_round_length() {
        assert!(drawn(64.0, "", []).contains(">10 tiles<"));
        assert!(drawn(1.3, "", []).contains(">0.2 tiles<"));
    }

    #[test]
    fn tiles_merge_and_repeated_routes_are_written_once() {
        let tile = |n: u32| [n % 300, n / 300].map(f64::from);
        let lake = (0..300 * 300).map(tile).map(|[x, y]| Mark::Area([x, y], [x + 1.0, y + 1.0]));
        let route = Mark::Line([[0.0, 0.0], [1024.0, 512.0]].repeat(1000));
        let svg = drawn(2048.0, "", lake.chain([route]));
        assert!(svg.contains(r#"d="M0 0h118v118h-118z""#));
        assert!(svg.contains(r#"d="M0 0 400 200M400 200 0 0""#));
    }
}
