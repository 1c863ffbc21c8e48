//! A replay for the browser: its data as compact JSON, and the player that shows it.
//!
//! `player.js` describes the same data in its type definitions. Coordinates are whole numbers on a grid over the view,
//! and times are whole ticks of the animation's length, so that the JSON has no long fractions.

use maud::{PreEscaped, html};
use serde::Serialize;

use super::page::page;
use crate::model::picture::{Colour, Mark, Spot};
use crate::model::replay::{Counter, Panel, Replay, TimedLayer, TimedMark};

/// An ES module that exports `mountReplay(element, data)`.
pub(crate) const SCRIPT: &str = include_str!("player.js");
pub(crate) const STYLE: &str = include_str!("player.css");

/// Grid steps along the longer side of a view.
const GRID: f64 = 8192.0;
/// Ticks in an animation, whatever its length.
const TICKS: f64 = 100_000.0;

/// Mounts a player on each element that holds a replay's data.
const MOUNT_ALL: &str = "for (const element of document.querySelectorAll('[data-replay]')) \
                         mountReplay(element, JSON.parse(element.dataset.replay));";

/// A page that plays these replays, one under another.
pub(crate) fn html(title: &str, subtitle: &str, replays: &[Replay]) -> String {
    let body = html! {
        style { (PreEscaped(STYLE)) }
        noscript { p { "The replay needs JavaScript." } }
        @for replay in replays {
            div data-replay=(serde_json::to_string(&ReplayData::new(replay)).expect("it has no maps")) {}
        }
        script type="module" { (PreEscaped(SCRIPT)) (PreEscaped(MOUNT_ALL)) }
    };
    page(title, subtitle, body)
}

/// What `mountReplay` takes.
#[derive(Debug, Serialize)]
pub(crate) struct ReplayData {
    title: String,
    panels: Vec<PanelData>,
}

impl ReplayData {
    pub fn new(replay: &Replay) -> Self {
        Self { title: replay.title.clone(), panels: replay.panels.iter().map(PanelData::new).collect() }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct PanelData {
    title: String,
    size: [i64; 2],
    tick_seconds: f64,
    /// Pairs of seconds of playback and ticks.
    clock: Vec<(f64, i64)>,
    layers: Vec<LayerData>,
    counters: Vec<CounterData>,
}

#[derive(Debug, Serialize)]
struct LayerData {
    label: String,
    colour: &'static str,
    marks: Vec<MarkData>,
}

#[derive(Debug, Serialize)]
struct MarkData {
    #[serde(rename = "k")]
    kind: &'static str,
    /// Its coordinates as x, y, x, y and so on, and then a circle's radius.
    #[serde(rename = "p")]
    numbers: Vec<i64>,
    #[serde(rename = "s", skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(rename = "f", skip_serializing_if = "Option::is_none")]
    from: Option<i64>,
    #[serde(rename = "u", skip_serializing_if = "Option::is_none")]
    until: Option<i64>,
    /// Its path, as tick, x, y, tick, x, y and so on.
    #[serde(rename = "m", skip_serializing_if = "Vec::is_empty")]
    motion: Vec<i64>,
}

#[derive(Debug, Serialize)]
struct CounterData {
    label: String,
    /// Pairs of a tick and the value from then on.
    values: Vec<(i64, f64)>,
}

impl PanelData {
    fn new(Panel { animation, clock }: &Panel) -> Self {
        let [corner, far_corner] = animation.view;
        let size = [0, 1].map(|axis| (far_corner[axis] - corner[axis]).max(1e-9));
        let scale = Scale {
            corner,
            steps_per_unit: GRID / size[0].max(size[1]),
            tick_s: animation.duration_s.max(1e-9) / TICKS,
        };
        let layers = animation.layers.iter().filter(|layer| !layer.marks.is_empty());
        Self {
            title: animation.title.clone(),
            size: size.map(|side| scale.length(side).max(1)),
            tick_seconds: scale.tick_s,
            clock: clock.iter().map(|&[playback_s, own_s]| (playback_s, scale.tick(own_s))).collect(),
            layers: layers.map(|layer| scale.layer(layer)).collect(),
            counters: animation.counters.iter().map(|counter| scale.counter(counter)).collect(),
        }
    }
}

/// How an animation's coordinates and times become whole numbers.
struct Scale {
    corner: Spot,
    steps_per_unit: f64,
    tick_s: f64,
}

impl Scale {
    fn length(&self, length: f64) -> i64 {
        (length * self.steps_per_unit).round() as i64
    }

    fn tick(&self, time_s: f64) -> i64 {
        (time_s / self.tick_s).round() as i64
    }

    /// A spot, measured from `origin`.
    fn spot(&self, spot: Spot, origin: Spot) -> [i64; 2] {
        [0, 1].map(|axis| self.length(spot[axis] - origin[axis]))
    }

    fn layer(&self, layer: &TimedLayer) -> LayerData {
        let mut marks: Vec<MarkData> = layer.marks.iter().map(|mark| self.mark(mark)).collect();
        marks.dedup_by(|next, earlier| earlier.absorb(next));
        LayerData { label: layer.label.clone(), colour: css_colour(layer.colour), marks }
    }

    fn mark(&self, timed: &TimedMark) -> MarkData {
        // A mark that moves is placed by its path, so its own spots are offsets.
        let origin = if timed.path.is_empty() { self.corner } else { [0.0; 2] };
        let spots = |spots: &[Spot]| spots.iter().flat_map(|&spot| self.spot(spot, origin)).collect::<Vec<_>>();
        let (kind, numbers) = match &timed.mark {
            Mark::Area(from, to) => ("area", spots(&[*from, *to])),
            Mark::Circle(centre, radius) => ("circle", [spots(&[*centre]), vec![self.length(*radius)]].concat()),
            Mark::Line(line) => ("line", spots(line)),
            Mark::Band(line) => ("band", spots(line)),
            Mark::Dot(at) => ("dot", spots(&[*at])),
            Mark::Cross(at) => ("cross", spots(&[*at])),
            Mark::Square(at) => ("square", spots(&[*at])),
            Mark::Label(at, _) => ("label", spots(&[*at])),
        };
        let keyframe = |&(time_s, spot): &(f64, Spot)| {
            let [x, y] = self.spot(spot, self.corner);
            [self.tick(time_s), x, y]
        };
        let mut keyframes: Vec<[i64; 3]> = timed.path.iter().map(keyframe).collect();
        keyframes.dedup();
        MarkData {
            kind,
            numbers,
            text: if let Mark::Label(_, text) = &timed.mark { Some(text.clone()) } else { None },
            from: (timed.from_s > 0.0).then(|| self.tick(timed.from_s)),
            until: timed.until_s.is_finite().then(|| self.tick(timed.until_s)),
            motion: keyframes.into_flattened(),
        }
    }

    fn counter(&self, counter: &Counter) -> CounterData {
        let rounded = |&(time_s, value): &(f64, f64)| (self.tick(time_s), (value * 100.0).round() / 100.0);
        let values: Vec<(i64, f64)> = counter.values.iter().map(rounded).collect();
        let last_of_each_tick = values.chunk_by(|a, b| a.0 == b.0).map(|together| together[together.len() - 1]);
        CounterData { label: counter.label.clone(), values: last_of_each_tick.collect() }
    }
}

impl MarkData {
    /// Widens this area over `next`, if that continues it to the right for the same time. So a row of tiles is one mark.
    fn absorb(&mut self, next: &Self) -> bool {
        let is_still_area = |mark: &Self| mark.kind == "area" && mark.motion.is_empty();
        let are_alike =
            is_still_area(self) && is_still_area(next) && (self.from, self.until) == (next.from, next.until);
        match (&mut self.numbers[..], &next.numbers[..]) {
            ([_, top, right, bottom], &[left, next_top, next_right, next_bottom])
                if are_alike && [*top, *right, *bottom] == [next_top, left, next_bottom] =>
            {
                *right = next_right;
                true
            }
            _ => false,
        }
    }
}

/// The colour in CSS. Those that would vanish on a dark page follow the theme.
fn css_colour(colour: Colour) -> &'static str {
    match colour {
        Colour::Black => "var(--replay-ink)",
        Colour::Grey => "var(--replay-muted)",
        Colour::LightGrey => "var(--replay-faint)",
        Colour::Blue => "var(--replay-blue)",
        Colour::Yellow => "var(--replay-yellow)",
        other => other.hex(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::Picture;
    use crate::model::replay::Animation;

    fn marks_as_json(marks: Vec<TimedMark>) -> serde_json::Value {
        let backdrop = Picture { title: String::new(), unit: "", view: [[10.0; 2], [10.0 + GRID; 2]], layers: vec![] };
        let mut animation = Animation::over(backdrop, TICKS);
        animation.add("", Colour::Blue, marks);
        serde_json::to_value(ReplayData::new(&Replay::of("", animation))).unwrap()["panels"][0]["layers"][0]["marks"]
            .take()
    }

    #[test]
    fn a_moving_mark_is_placed_by_its_path() {
        let walker = Mark::Circle([0.0; 2], 3.0).during(5.0, 9.0).along(vec![(5.0, [10.0, 20.0]), (7.0, [30.0, 20.0])]);
        let expected = json!([{ "k": "circle", "p": [0, 0, 3], "f": 5, "u": 9, "m": [5, 0, 10, 7, 20, 10] }]);
        assert_eq!(marks_as_json(vec![walker]), expected);
    }

    #[test]
    fn a_row_of_tiles_that_last_equally_long_is_one_mark() {
        let tile = |x: f64, until_s| Mark::Area([x, 10.0], [x + 1.0, 11.0]).during(0.0, until_s);
        let tiles = vec![tile(10.0, f64::INFINITY), tile(11.0, f64::INFINITY), tile(12.0, 4.0)];
        let expected = json!([{ "k": "area", "p": [0, 0, 2, 1] }, { "k": "area", "p": [2, 0, 3, 1], "u": 4 }]);
        assert_eq!(marks_as_json(tiles), expected);
    }
}
