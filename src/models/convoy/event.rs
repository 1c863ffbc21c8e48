//! What happens in a match.

/// Something that happened on the board.
///
/// Things are given by their place in name order, from 0. Convoys are the lines in name order, and then one
/// for each `send` order as written.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Event {
    /// Where a single unit is: at the start, after each change and at the end.
    Unit { unit: usize, is: Whereabouts },
    /// A crew starts work.
    Crew { crew: usize },
    /// What a territory holds, at the start and at the end.
    Stock { territory: usize, resource: usize, amount: f64 },
    /// What a deposit has paid a territory since its last such event, in the ticks up to the one at `until_s`.
    Gather { territory: usize, deposit: usize, amount: f64, until_s: u32, ran_dry: bool },
    /// A unit stops gathering, and is paid for the time since the last tick.
    Unassign { unit: usize, deposit: usize, amount: f64 },
    /// A convoy takes goods from a stock.
    Load { convoy: usize, territory: usize, resource: usize, amount: f64 },
    /// A convoy starts a leg.
    Depart { convoy: usize, leg: Leg, load: f64 },
    /// How far along its leg a convoy is: at each quarter of the leg, and at the end of the match.
    Progress { convoy: usize, leg: Leg, share: f64 },
    /// A convoy loses its load at the end of a leg.
    Ambush { convoy: usize, leg: Leg, amount: f64 },
    /// A convoy ends a leg.
    Arrive { convoy: usize, territory: usize },
    /// A convoy adds goods to a stock.
    Unload { convoy: usize, territory: usize, resource: usize, amount: f64 },
    /// An order, counted from 1 as written, changes nothing.
    Refused { order: usize, why: Refusal },
}

impl Event {
    /// What it adds to `delivered`.
    pub(super) fn delivered(&self) -> f64 {
        if let Self::Unload { amount, .. } = *self { amount } else { 0.0 }
    }
}

/// The one place where a single unit is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Whereabouts {
    Waiting { territory: usize },
    Gathering { territory: usize, deposit: usize, per_minute: f64, since_s: u32 },
    Travelling { convoy: usize },
}

/// One crossing of one route.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Leg {
    pub route: usize,
    pub from: usize,
    pub to: usize,
    pub start_s: u32,
    pub end_s: u32,
}

/// Why an order could not be obeyed at that moment.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Refusal {
    Busy { unit: usize, is: Whereabouts },
    NotGathering { unit: usize, is: Whereabouts },
    OutOfReach { unit: usize, territory: usize, deposit: usize },
    Apart { unit: usize, territory: usize, others_at: usize },
    AlreadyThere { territory: usize },
    StockShort { territory: usize, resource: usize, held: f64, wanted: f64 },
}
