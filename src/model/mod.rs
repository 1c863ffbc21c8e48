//! What a game model is: a pure function of its checked parameters and a seed.
//!
//! A model knows nothing of files, threads, sweeps or the terminal. It can fail only in
//! [`Model::prepare`], which sees every point before any match is played.

mod declaration;
pub(crate) mod engine;
mod metric;
mod native;
mod observer;
pub mod picture;
mod random;
pub mod replay;

pub(crate) use declaration::Declaration;
pub(crate) use metric::{Better, MOST_METRICS};
pub use metric::{Metric, MetricValue, Metrics};
pub use observer::{Nobody, Observer, TraceRow};
pub use picture::Picture;
pub use random::Stream;
pub use replay::Replay;

use crate::params::{Mistake, Mistakes, Param, Value};

/// A game's rules, ready to be played with one set of parameters.
pub trait Model: Sized + Send + 'static {
    /// The scenario's section for it, and the first word of its parameters' paths.
    const NAME: &'static str;
    /// What it simulates, in a line.
    const ABOUT: &'static str;
    /// Lines for the `[sweep]` of the scenario that `init` prints.
    const STARTER_SWEEP: &'static str = "";
    /// The quantity that `run.timeline_s` samples during a match. [`Self::timeline_change`] says how each event changes
    /// it.
    const TIMELINE: Option<Metric> = None;
    /// Whether a dozen or so matches may be played again, for the replays and the map in `report.html`.
    const PLAYS_FOR_REPORT: bool = false;

    /// Declared with [`params!`](crate::params!).
    type Params: Param;
    /// Declared with [`metrics!`](crate::metrics!).
    type Metrics: Metrics;
    /// What happens in a match, for traces and timelines. `()` for a model that reports nothing.
    type Event;
    /// Memory that a thread keeps between calls, to save allocating or recomputing. Nothing in it may
    /// change a result. `()` for a model that needs none.
    type Scratch: Default + Send;

    /// Checks how the parameters fit together, and does the work that all seeds share.
    fn prepare(params: &Self::Params, scratch: &mut Self::Scratch) -> Result<Self, Mistakes>;

    /// Plays one match.
    fn play(&self, seed: u64, scratch: &mut Self::Scratch, observer: &mut impl Observer<Self::Event>) -> Self::Metrics;

    /// False if every seed gives the same match, which is then played only once.
    fn is_random(&self) -> bool {
        true
    }

    /// Metrics that only these parameters give, such as one for each player that they name.
    ///
    /// They follow the columns of [`Self::Metrics`]. A sweep has every one that any of its points has, and leaves
    /// it empty at the other points.
    fn extra_metrics(&self) -> Vec<Metric> {
        Vec::new()
    }

    /// Every kind of extra metric, for `params` to list. Each meaning should say which parameters give it.
    fn possible_extra_metrics() -> Vec<Metric> {
        Vec::new()
    }

    /// Writes a match's value for each of [`Self::extra_metrics`], in order, with NaN for what never happened.
    fn write_extra_metrics(&self, _outcome: &Self::Metrics, _row: &mut [f64]) {}

    /// Names that refer to nothing with these parameters, such as a bonus against a class that no unit has. Each is refused
    /// as a typo, unless it refers to something at some other point of the sweep.
    fn unmatched_names(&self) -> Vec<Mistake> {
        Vec::new()
    }

    /// What is playable but probably not meant, such as ore that cannot be reached. The user is told each once.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// The default parameters, which a scenario's values are then written over. `written` is the scenario's table for
    /// this model, so that the defaults can depend on it: a scenario with its own map may want none of the default one.
    fn defaults(_written: &Value) -> Self::Params {
        Self::Params::default()
    }

    /// An event as a row of `trace`.
    fn describe(&self, _event: &Self::Event) -> TraceRow {
        TraceRow::new("event")
    }

    /// A picture of the match played on `seed`, from its events and their times, for `trace --svg`.
    fn draw(&self, _seed: u64, _events: &[(f64, Self::Event)]) -> Option<Picture> {
        None
    }

    /// Every picture for `trace --svg`, for a model that has more than the one of [`Self::draw`].
    fn draw_all(&self, seed: u64, events: &[(f64, Self::Event)]) -> Vec<Picture> {
        self.draw(seed, events).into_iter().collect()
    }

    /// An animation of the match played on `seed`, from its events and their times, for `trace --html`.
    fn replay(&self, _seed: u64, _events: &[(f64, Self::Event)]) -> Option<Replay> {
        None
    }

    /// The longest that a match can last, which is how far its timeline runs.
    fn duration_s(&self) -> f64 {
        0.0
    }

    /// What an event adds to the quantity of [`Self::TIMELINE`], which starts at zero.
    fn timeline_change(_event: &Self::Event) -> f64 {
        0.0
    }
}
