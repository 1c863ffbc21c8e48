//! A match as an animation, in the model's own coordinates and no particular file format.
//!
//! An [`Animation`] is a [`Picture`] whose marks come, move and go. A [`Replay`] plays one or more of them side by
//! side, under one slider.

use super::Picture;
use super::picture::{Colour, Layer, Mark, Spot};

/// A match is slowed down or sped up to play within this range of seconds.
const SHORTEST_PLAYBACK_S: f64 = 5.0;
const LONGEST_PLAYBACK_S: f64 = 30.0;
/// The share of an animation for which an instant event, such as a hit, is shown.
const FLASH_SHARE: f64 = 0.015;

/// Animations that play together.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Replay {
    /// What it shows, and how the match ended.
    pub title: String,
    /// The animations, in reading order.
    pub panels: Vec<Panel>,
}

/// One animation of a replay, with its pace.
#[derive(Debug, Clone, PartialEq)]
pub struct Panel {
    /// What is shown.
    pub animation: Animation,
    /// Maps playback time to the animation's own time, as `[playback_s, animation_s]` pairs in order. Times between two
    /// pairs are interpolated linearly.
    pub clock: Vec<[f64; 2]>,
}

impl Replay {
    /// A replay of these panels.
    pub fn new(title: impl Into<String>, panels: Vec<Panel>) -> Self {
        Self { title: title.into(), panels }
    }

    /// A replay of one animation, at an even pace.
    pub fn of(title: impl Into<String>, animation: Animation) -> Self {
        let clock = vec![[0.0; 2], [playback_s(animation.duration_s), animation.duration_s]];
        Self::new(title, vec![Panel { animation, clock }])
    }
}

/// How many seconds the playback of `duration_s` of a match takes.
pub(crate) fn playback_s(duration_s: f64) -> f64 {
    duration_s.clamp(SHORTEST_PLAYBACK_S, LONGEST_PLAYBACK_S)
}

/// Layers of timed marks, and numbers that change beside them. Its times run from 0.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Animation {
    /// A word or two for what it shows.
    pub title: String,
    /// The top left and bottom right corners of what is shown.
    pub view: [Spot; 2],
    /// When it ends.
    pub duration_s: f64,
    /// The marks, from the back to the front.
    pub layers: Vec<TimedLayer>,
    /// The numbers.
    pub counters: Vec<Counter>,
}

impl Animation {
    /// An animation that starts as this picture, whose marks stay put throughout.
    pub fn over(backdrop: Picture, duration_s: f64) -> Self {
        let layers = backdrop.layers.into_iter().map(TimedLayer::from).collect();
        Self { title: backdrop.title, view: backdrop.view, duration_s, layers, counters: Vec::new() }
    }

    /// Adds a layer in front of the others. `label` is its entry in the legend, or empty for none.
    pub fn add(&mut self, label: impl Into<String>, colour: Colour, marks: impl IntoIterator<Item = TimedMark>) {
        self.layers.push(TimedLayer { label: label.into(), colour, marks: marks.into_iter().collect() });
    }

    /// How long to show something that takes no time, such as a hit, for a viewer to notice it.
    pub fn flash_s(&self) -> f64 {
        self.duration_s * FLASH_SHARE
    }
}

/// Timed marks of one colour and one meaning.
#[derive(Debug, Clone, PartialEq)]
pub struct TimedLayer {
    /// Its entry in the legend; empty for none.
    pub label: String,
    /// The colour of its marks.
    pub colour: Colour,
    /// What to draw. The legend shows the kind of the first.
    pub marks: Vec<TimedMark>,
}

impl From<Layer> for TimedLayer {
    fn from(Layer { label, colour, marks }: Layer) -> Self {
        Self { label, colour, marks: marks.into_iter().map(TimedMark::from).collect() }
    }
}

/// A mark that is shown for a while, and may move.
#[derive(Debug, Clone, PartialEq)]
pub struct TimedMark {
    pub(crate) mark: Mark,
    pub(crate) from_s: f64,
    pub(crate) until_s: f64,
    pub(crate) path: Vec<(f64, Spot)>,
}

/// A mark that is always shown, and never moves.
impl From<Mark> for TimedMark {
    fn from(mark: Mark) -> Self {
        Self { mark, from_s: 0.0, until_s: f64::INFINITY, path: Vec::new() }
    }
}

impl Mark {
    /// This mark, shown from `from_s` up to but not including `until_s`, which may be infinite.
    pub fn during(self, from_s: f64, until_s: f64) -> TimedMark {
        TimedMark { from_s, until_s, ..self.into() }
    }
}

impl TimedMark {
    /// Moves the mark through these `(time_s, spot)` pairs, in straight lines. It stands still before the first and
    /// after the last. The spots are added to the mark's own coordinates, so draw a moving mark around `[0.0, 0.0]`.
    pub fn along(self, path: Vec<(f64, Spot)>) -> Self {
        Self { path, ..self }
    }
}

/// A number that changes during an animation, such as the credits earned so far.
#[derive(Debug, Clone, PartialEq)]
pub struct Counter {
    pub(crate) label: String,
    /// Times in order, each with the value from then on.
    pub(crate) values: Vec<(f64, f64)>,
}

impl Counter {
    /// A counter that starts at 0, and changes by these amounts at these times, which may come in any order.
    pub fn summing(label: impl Into<String>, changes: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut changes: Vec<_> = changes.into_iter().filter(|&(_, change)| change != 0.0).collect();
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut total = 0.0;
        let values = changes.chunk_by(|a, b| a.0 == b.0).map(|together| {
            total += together.iter().map(|(_, change)| change).sum::<f64>();
            (together[0].0, total)
        });
        Self { label: label.into(), values: values.collect() }
    }
}
