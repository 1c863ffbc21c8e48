//! The convoy model: units gather at deposits, and convoys haul the stock between territories.
//!
//! `params` is what a scenario writes. `resolve` turns that into a `board`, with indices for names and with the routing
//! tables of `network`. It and `feasibility` refuse whatever would be wrong on every seed. `play` then plays a match.
//! An order that is impossible only at the moment it is given changes nothing, and is counted in `refused_orders`.
//!
//! `trace`, `picture` and `replay` present a match's events. The rules are in `docs/models/convoy.md`.

mod board;
mod event;
mod feasibility;
mod gathering;
mod goods;
mod layout;
mod names;
mod network;
pub(crate) mod params;
mod picture;
mod play;
mod replay;
mod resolve;
mod trace;

use std::sync::Arc;

pub use board::Convoy;
pub use event::{Event, Leg, Refusal, Whereabouts};
pub(crate) use goods::EPSILON;
pub use params::Params;
pub(crate) use picture::BoardLayout;
pub(crate) use play::ConvoyMatch;
pub(crate) use replay::StockChanges;

use crate::model::{Metric, Model, Observer, Picture, Replay, TraceRow};
use crate::params::{Mistake, Mistakes, Value};

/// A second that no match reaches.
const NEVER: u32 = u32::MAX;

crate::metrics! {
    /// What a match on the board measures. Amounts count all resources together.
    pub struct Metrics {
        /// `delivered` over the match's length.
        delivered_per_minute: f64, unit("amount a minute"), headline(), high_is_better();
        /// All that deposits yielded.
        gathered: f64, unit("amount"), high_is_better();
        /// All that convoys unloaded. Goods hauled twice count twice.
        delivered: f64, unit("amount"), high_is_better();
        /// What convoys still carry at the end.
        in_transit: f64, unit("amount");
        /// What ambushes took.
        lost: f64, unit("amount"), low_is_better();
        /// Arrivals with a load.
        trips: u32, unit("trips");
        /// When the first load arrived; empty if none did.
        first_arrival_s: Option<u32>, unit("seconds"), low_is_better();
        /// Total load over total capacity, of the departures with a load; empty if there were none.
        load_factor: Option<f64>, unit("share");
        /// Stock left at the end in the territories that lines start from.
        backlog: f64, unit("amount"), low_is_better();
        /// The cost of the units in all lines.
        fleet_cost: f64, unit("cost"), low_is_better();
        /// Scripted orders that could not be obeyed; `trace` says why.
        refused_orders: u32, unit("orders"), alarming(), low_is_better();
    }
}

/// Memory that a thread keeps between boards and matches.
#[derive(Debug, Default)]
pub struct Scratch {
    /// Reused by the next board if that has the same routes.
    last_network: Option<Arc<network::Network>>,
    state: play::State,
}

/// For a model that brings goods to the board and takes them away.
impl Convoy {
    /// Prepares a board that is supplied with `resource` from outside, and gives that resource's index.
    pub(crate) fn supplied(params: &Params, resource: &str, scratch: &mut Scratch) -> Result<(Self, usize), Mistakes> {
        let board = resolve::resolve(params, Some(&resource.into()), &mut scratch.last_network)?;
        let index = board.supplied.expect("the outside resource is on the board");
        Ok((board, index))
    }

    /// The index of the territory that the parameter at `path` names.
    pub(crate) fn territory(&self, name: &str, path: &str) -> Result<usize, Mistake> {
        self.names.territories.find(name, format_args!("{path}"))
    }
}

impl Model for Convoy {
    const NAME: &'static str = "convoy";
    const ABOUT: &'static str = "Units gather at deposits, and convoys haul the stock between territories";
    const PLAYS_FOR_REPORT: bool = true;
    const STARTER_SWEEP: &'static str =
        r#""convoy.lines.main.mix" = [{ ant = 6 }, { ant = 2, beetle = 1 }, { beetle = 2 }, { wasp = 5 }]"#;
    const TIMELINE: Option<Metric> = Some(Metric::new("delivered", "All that convoys have unloaded so far.", "amount"));

    type Params = Params;
    type Metrics = Metrics;
    type Event = Event;
    type Scratch = Scratch;

    fn prepare(params: &Params, scratch: &mut Scratch) -> Result<Self, Mistakes> {
        resolve::resolve(params, None, &mut scratch.last_network)
    }

    fn play(&self, seed: u64, scratch: &mut Scratch, observer: &mut impl Observer<Event>) -> Metrics {
        ConvoyMatch::start(self, seed, scratch, observer).finish(observer)
    }

    fn is_random(&self) -> bool {
        self.travel_jitter > 0.0 || self.yield_jitter > 0.0 || self.ambush_chances.iter().any(|&chance| chance > 0.0)
    }

    fn warnings(&self) -> Vec<String> {
        let is_idle = self.convoys.is_empty() && self.crews.is_empty() && self.orders.is_empty();
        let warning = "the convoy board has no lines, crews or orders, so nothing moves. Writing `territories` starts an \
                       empty board; to change one territory of the default board, use [set]";
        is_idle.then(|| warning.to_owned()).into_iter().collect()
    }

    fn defaults(written: &Value) -> Params {
        Params::default().unless_board_in(written)
    }

    fn describe(&self, event: &Event) -> TraceRow {
        self.trace_row(*event)
    }

    fn draw(&self, seed: u64, events: &[(f64, Event)]) -> Option<Picture> {
        let title = format!("Convoys and stocks after {} minutes, seed {seed}", self.minutes);
        Some(BoardLayout::new(self, Vec::new()).picture(title, events))
    }

    fn replay(&self, seed: u64, events: &[(f64, Event)]) -> Option<Replay> {
        let delivered = events.iter().fold(0.0, |sum, (_, event)| sum + event.delivered());
        let title = format!("Seed {seed}: {delivered:.0} delivered in {} minutes", self.minutes);
        let layout = BoardLayout::new(self, Vec::new());
        Some(Replay::of(title, self.animate(&layout, events, self.duration_s(), StockChanges::new())))
    }

    fn duration_s(&self) -> f64 {
        self.end_s.into()
    }

    fn timeline_change(event: &Event) -> f64 {
        event.delivered()
    }
}
