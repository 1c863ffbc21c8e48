//! A checked board, with every name turned into an index.

use std::sync::Arc;

use super::goods::{Goods, Priority};
use super::names::Names;
use super::network::Network;

/// The convoy model, ready to play one board.
#[derive(Debug)]
pub struct Convoy {
    pub(super) minutes: f64,
    pub(super) end_s: u32,
    pub(super) tick_s: u32,
    pub(super) travel_jitter: f64,
    pub(super) yield_jitter: f64,
    pub(super) names: BoardNames,
    pub(super) territories: Vec<Territory>,
    pub(super) network: Arc<Network>,
    /// By route.
    pub(super) ambush_chances: Vec<f64>,
    pub(super) deposits: Vec<Deposit>,
    pub(super) crews: Vec<Gatherer>,
    pub(super) units: Vec<Unit>,
    /// The lines in name order, and then a convoy for each `send` order.
    pub(super) convoys: Vec<ConvoyPlan>,
    /// In the order in which they are given.
    pub(super) orders: Vec<Order>,
    pub(super) fleet_cost: f64,
    /// The resource that another model brings to the board, if one does.
    pub(super) supplied: Option<usize>,
}

impl Convoy {
    /// How early `resource` comes in the order in which a line loads at `territory`.
    pub(super) fn priority(&self, territory: usize, resource: usize) -> Priority {
        if self.supplied == Some(resource) {
            Priority::Supplied
        } else if self.territories[territory].stock.lists(resource) {
            Priority::Listed
        } else {
            Priority::Other
        }
    }
}

/// The names of everything on a board.
#[derive(Debug)]
pub(super) struct BoardNames {
    pub territories: Names,
    pub routes: Names,
    pub zones: Names,
    pub deposits: Names,
    pub resources: Names,
    pub crews: Names,
    pub lines: Names,
    pub units: Names,
    pub unit_types: Names,
}

#[derive(Debug)]
pub(super) struct Territory {
    /// The indices of its zones, sorted.
    pub zones: Vec<usize>,
    /// What it starts with.
    pub stock: Goods,
    /// Whether a line starts here, which makes its stock at the end a backlog.
    pub starts_line: bool,
}

impl Territory {
    /// Whether the deposit is in one of its zones, and so can be worked from here.
    pub fn reaches(&self, deposit: &Deposit) -> bool {
        self.zones.binary_search(&deposit.zone).is_ok()
    }
}

#[derive(Debug)]
pub(super) struct Deposit {
    pub zone: usize,
    pub resource: usize,
    /// Infinite for an endless one.
    pub amount: f64,
    /// Mixed into the match's seed, so that each deposit has random numbers of its own.
    pub salt: u64,
}

/// A crew or a single unit at work. However many units a crew has, it is one gatherer.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gatherer {
    pub territory: usize,
    pub deposit: usize,
    pub per_minute: f64,
}

#[derive(Debug)]
pub(super) struct Unit {
    pub unit_type: usize,
    pub starts_at: usize,
}

/// What is known of a convoy before the match.
#[derive(Debug)]
pub(super) struct ConvoyPlan {
    pub to: usize,
    /// The territories that it must pass through before `to`, in order.
    pub via: Vec<usize>,
    pub fleet: Fleet,
    /// Mixed into the match's seed, so that each convoy has random numbers of its own.
    pub salt: u64,
    pub kind: ConvoyKind,
}

#[derive(Debug)]
pub(super) enum ConvoyKind {
    /// A line, which waits at `from` for a stock of at least `min_stock`.
    Line { from: usize, min_stock: f64 },
    /// The single trip of a `send` order. `order` is that order's number in the scenario, from 1.
    Sent { order: usize, units: Vec<usize>, load: Goods },
}

/// The totals of the units that travel together. `speed` is that of the slowest.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fleet {
    pub speed: f64,
    pub capacity: f64,
    pub cost: f64,
}

impl Fleet {
    pub const EMPTY: Self = Self { speed: f64::INFINITY, capacity: 0.0, cost: 0.0 };

    pub fn has_units(&self) -> bool {
        self.speed.is_finite()
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Order {
    pub at_s: u32,
    /// Its number in the scenario, from 1.
    pub nth: usize,
    pub action: Action,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    Assign { unit: usize, deposit: usize, per_minute: f64 },
    Unassign { unit: usize },
    Send { convoy: usize },
}
