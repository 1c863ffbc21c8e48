//! Harvesters, ore and depots: the resource loop of a real-time strategy game.
//!
//! The rules are written a tick at a time, in `docs/models/economy.md`. The engine goes from event to event
//! and gives the same match.
//!
//! `rules` checks the `params` once for all seeds. For each seed, `world` lays out the `map` as the `toss` decides, and
//! `game` plays on it. The game asks `ore` for the nearest tile. The `trip` there asks `route` for the way and `drive`
//! for the time of arrival. The game returns an `outcome`, and tells a listener of each `event`, from which `picture`
//! and `replay` are made.

mod drive;
mod event;
mod game;
mod geometry;
mod map;
mod ore;
mod outcome;
mod params;
mod picture;
mod replay;
mod route;
mod rules;
mod toss;
mod trip;
mod world;

pub use event::Event;
pub use outcome::{Extra, Outcome, RivalOutcome};
pub(crate) use params::LONGEST_S;
pub use params::{Ground, Hq, Lakes, Legend, LegendEntry, MapParams, Move, Offset, Order, Params, Patches};
pub use params::{Refinery, Regrowth, Rival, RivalHq, Water};
#[doc(hidden)]
pub use toss::Toss;

use crate::model::replay::Animation;
use crate::model::{Metric, Model, Observer, Picture, Replay, TraceRow};
use crate::params::Mistakes;
use outcome::ExtraMetric;
use rules::{Rules, Terrain};

/// The economy, ready to play.
#[derive(Debug)]
pub struct Economy(Rules);

/// What a thread keeps between matches of the economy.
#[derive(Debug, Default)]
pub struct Scratch {
    drawings: map::DrawingCache,
    memory: game::Memory,
}

impl Economy {
    /// The same economy for a player whose deposits are spent elsewhere. Only its starting credits buy anything.
    pub(crate) fn exporting(mut self) -> Self {
        self.0.players[0].keeps_deposits = false;
        self
    }

    /// An animation of the events of the match played on `seed`, which lasted `duration_s`.
    pub(crate) fn animate(&self, seed: u64, events: &[(f64, Event)], duration_s: f64) -> Animation {
        replay::animate(&self.0, seed, events, duration_s)
    }
}

impl Model for Economy {
    const NAME: &'static str = "economy";
    const ABOUT: &'static str = "Harvesters gather ore and haul it to depots";
    const PLAYS_FOR_REPORT: bool = true;
    const STARTER_SWEEP: &'static str = "\"economy.capacity\" = [100, 200, 400]\n\
                                         \"economy.harvesters\" = { from = 2, to = 6, step = 2 }";
    const TIMELINE: Option<Metric> = Some(Metric::new("credits_harvested", "Credits deposited so far.", "credits"));

    type Params = Params;
    type Metrics = Outcome;
    type Event = Event;
    type Scratch = Scratch;

    fn prepare(params: &Params, scratch: &mut Scratch) -> Result<Self, Mistakes> {
        Rules::new(params, &mut scratch.drawings).map(Self)
    }

    fn play(&self, seed: u64, scratch: &mut Scratch, observer: &mut impl Observer<Event>) -> Outcome {
        if is_listening(observer) {
            game::play_watched(&self.0, seed, &mut scratch.memory, &mut |time_s, event| observer.notice(time_s, event))
        } else {
            game::play_unwatched(&self.0, seed, &mut scratch.memory)
        }
    }

    fn is_random(&self) -> bool {
        self.0.players.len() > 1 || matches!(&self.0.terrain, Terrain::Generated(recipe) if recipe.is_random())
    }

    fn extra_metrics(&self) -> Vec<Metric> {
        ExtraMetric::all(&self.0).map(|metric| metric.describe(|rival| &self.0.players[rival + 1].name)).collect()
    }

    fn possible_extra_metrics() -> Vec<Metric> {
        ExtraMetric::reference()
    }

    fn write_extra_metrics(&self, outcome: &Outcome, row: &mut [f64]) {
        for (metric, cell) in ExtraMetric::all(&self.0).zip(row) {
            *cell = metric.value(&self.0, outcome);
        }
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn describe(&self, event: &Event) -> TraceRow {
        event.describe(&self.0)
    }

    fn draw(&self, seed: u64, events: &[(f64, Event)]) -> Option<Picture> {
        Some(picture::draw(&self.0, seed, events))
    }

    fn replay(&self, seed: u64, events: &[(f64, Event)]) -> Option<Replay> {
        let credits: u64 = events.iter().map(|(_, event)| event.credits_deposited()).sum();
        Some(Replay::of(
            format!("Seed {seed}: {credits} credits harvested"),
            self.animate(seed, events, self.duration_s()),
        ))
    }

    fn duration_s(&self) -> f64 {
        self.0.seconds(self.0.last_tick)
    }

    fn timeline_change(event: &Event) -> f64 {
        event.credits_deposited() as f64
    }
}

fn is_listening<O: Observer<Event>>(_: &O) -> bool {
    O::LISTENING
}
