//! What happens in a match, and how it reads in a trace.

use super::geometry::Point;
use super::rules::Rules;
use crate::model::TraceRow;

/// Something that happened in a match.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    pub(super) subject: Subject,
    pub(super) at: Point,
    pub(super) what: What,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Harvester(usize),
    Depot(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum What {
    Stands,
    Builds { cost: u64 },
    Destroyed,
    Appears,
    Seeks { tile: Point },
    FindsNoOre,
    Harvests { value: u64, cargo: u64 },
    WastesTrip,
    Deposits { credits: u64, depot: usize },
    LosesDepot,
    Ordered { to: Point },
    OrderRefused,
    Ends { cargo: u64 },
}

impl Event {
    /// The credits that it brought in: none, unless it is a deposit.
    pub fn credits_deposited(&self) -> u64 {
        if let What::Deposits { credits, .. } = self.what { credits } else { 0 }
    }

    pub(super) fn describe(&self, rules: &Rules) -> TraceRow {
        let row = |event| {
            let subject = match self.subject {
                Subject::Harvester(index) => format!("harvester {}", index + 1),
                Subject::Depot(index) => rules.depot_name(index).into(),
            };
            TraceRow::new(event).subject(subject).at(self.at.x, self.at.y)
        };
        let toward = |Point { x, y }| format!("to ({x}, {y})");
        match self.what {
            What::Stands => row("depot"),
            What::Builds { cost } => row("build").value(cost as f64),
            What::Destroyed => row("destroyed"),
            What::Appears => row("spawn"),
            What::Seeks { tile } => row("seek").detail(toward(tile)),
            What::FindsNoOre => row("idle").detail("no ore to go for"),
            What::Harvests { value, cargo } => row("harvest").value(value as f64).detail(format!("cargo {cargo}")),
            What::WastesTrip => row("wasted_trip"),
            What::Deposits { credits, depot } => {
                row("deposit").value(credits as f64).detail(format!("at {}", rules.depot_name(depot)))
            }
            What::LosesDepot => row("depot_lost"),
            What::Ordered { to } => row("order").detail(toward(to)),
            What::OrderRefused => row("order_refused").detail("it has not appeared"),
            What::Ends { cargo } => row("end").value(cargo as f64).detail("cargo held"),
        }
    }
}
