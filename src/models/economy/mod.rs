//! Harvesters, ore and depots: the resource loop of a real-time strategy game.
//!
//! The rules are written a tick at a time, in `docs/models/economy.md`. The engine goes from event to event
//! and gives the same match.

mod drive;
mod event;
mod game;
mod geometry;
mod map;
mod ore;
mod outcome;
mod params;
mod picture;
mod route;
mod rules;
mod world;

use std::sync::Arc;

use fearless_simd::Level;

pub use event::Event;
pub use outcome::Outcome;
pub(crate) use params::LONGEST_S;
pub use params::{Hq, Lakes, MapParams, Move, Order, Params, Patches, Refinery, Water};

use crate::model::{Metric, Model, Observer, Picture, TraceRow};
use crate::params::Mistakes;
use rules::{Rules, Terrain};

/// The economy, ready to play.
#[derive(Debug)]
pub struct Economy(Rules);

/// What a thread keeps between matches of the economy.
#[derive(Debug, Default)]
pub struct Scratch {
    last_drawing: Option<Arc<map::Drawing>>,
    table: game::Table,
}

impl Model for Economy {
    const NAME: &'static str = "economy";
    const ABOUT: &'static str = "Harvesters gather ore and haul it to depots";
    const STARTER_SWEEP: &'static str = "\"economy.capacity\" = [100, 200, 400]\n\
                                         \"economy.harvesters\" = { from = 2, to = 6, step = 2 }";
    const TIMELINE: Option<Metric> = Some(Metric::new("credits_harvested", "Credits deposited so far.", "credits"));

    type Params = Params;
    type Metrics = Outcome;
    type Event = Event;
    type Scratch = Scratch;

    fn prepare(params: &Params, scratch: &mut Scratch) -> Result<Self, Mistakes> {
        Rules::new(params, &mut scratch.last_drawing).map(Self)
    }

    fn play(&self, seed: u64, scratch: &mut Scratch, observer: &mut impl Observer<Event>) -> Outcome {
        if is_listening(observer) {
            game::play_watched(&self.0, seed, &mut scratch.table, &mut |time_s, event| observer.notice(time_s, event))
        } else {
            game::play_unwatched(Level::new(), &self.0, seed, &mut scratch.table)
        }
    }

    fn is_random(&self) -> bool {
        matches!(&self.0.terrain, Terrain::Generated(recipe) if recipe.is_random())
    }

    fn describe(&self, event: &Event) -> TraceRow {
        event.describe(&self.0)
    }

    fn draw(&self, seed: u64, events: &[(f64, Event)]) -> Option<Picture> {
        Some(picture::draw(&self.0, seed, events))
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
