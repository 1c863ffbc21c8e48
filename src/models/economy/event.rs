//! What happens in a match, and how it reads in a trace.

use super::geometry::Point;
use super::rules::Rules;
use crate::model::TraceRow;

/// Something that happened in a match. Its points are on the map as the user sees it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    /// Whose harvester or depot it happened to: 0 for the main player, and then the rivals in name order.
    pub(super) player: usize,
    pub(super) subject: Subject,
    pub(super) at: Point,
    pub(super) what: What,
}

/// Harvesters and depots are numbered from 0 for each player.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Harvester(usize),
    Depot(usize),
    Tile,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum What {
    /// A depot is there from the start.
    Stands,
    /// A refinery is built during the match.
    IsBuilt {
        cost: u64,
    },
    /// The HQ starts on a harvester.
    Builds {
        cost: u64,
    },
    Destroyed,
    Appears,
    Seeks {
        tile: Point,
    },
    FindsNoOre,
    QueuesAtTile,
    StartsHarvest {
        goes: u64,
    },
    /// A stay at a tile ends, with `value` taken from it in all.
    Harvests {
        tile: Point,
        value: u64,
        cargo: u64,
    },
    WastesTrip,
    QueuesAtDepot {
        depot: usize,
    },
    StartsUnloading {
        depot: usize,
    },
    Deposits {
        credits: u64,
        depot: usize,
    },
    LosesDepot,
    Ordered {
        to: Point,
    },
    OrderRefused,
    Regrows {
        value: u64,
    },
    Ends {
        cargo: u64,
    },
}

impl Event {
    /// The credits that it brought the main player: none, unless it is one of that player's deposits.
    pub fn credits_deposited(&self) -> u64 {
        match self.what {
            What::Deposits { credits, .. } if self.player == 0 => credits,
            _ => 0,
        }
    }

    /// Who or what it happened to, such as `harvester 2`, or `north.hq` for a rival's HQ.
    pub(super) fn subject_name(&self, rules: &Rules) -> String {
        let player = &rules.players[self.player];
        let name = match self.subject {
            Subject::Harvester(number) => format!("harvester {}", number + 1),
            Subject::Depot(depot) => player.depot_name(depot).into(),
            Subject::Tile => "tile".into(),
        };
        if self.player == 0 { name } else { format!("{}.{name}", player.name) }
    }

    pub(super) fn describe(&self, rules: &Rules) -> TraceRow {
        let row = |event| TraceRow::new(event).subject(self.subject_name(rules)).at(self.at.x, self.at.y);
        let toward = |Point { x, y }| format!("to ({x}, {y})");
        let at_depot = |depot| format!("at {}", rules.players[self.player].depot_name(depot));
        match self.what {
            What::Stands => row("depot"),
            What::IsBuilt { cost } => row("depot").value(cost as f64).detail("built"),
            What::Builds { cost } => row("build").value(cost as f64),
            What::Destroyed => row("destroyed"),
            What::Appears => row("spawn"),
            What::Seeks { tile } => row("seek").detail(toward(tile)),
            What::FindsNoOre => row("idle").detail("no ore to go for"),
            What::QueuesAtTile => row("queue").detail("at a tile"),
            What::StartsHarvest { goes } => row("work").value(goes as f64).detail("goes"),
            What::Harvests { value, cargo, .. } => row("harvest").value(value as f64).detail(format!("cargo {cargo}")),
            What::WastesTrip => row("wasted_trip"),
            What::QueuesAtDepot { depot } => row("queue").detail(at_depot(depot)),
            What::StartsUnloading { depot } => row("dock").detail(at_depot(depot)),
            What::Deposits { credits, depot } => row("deposit").value(credits as f64).detail(at_depot(depot)),
            What::LosesDepot => row("depot_lost"),
            What::Ordered { to } => row("order").detail(toward(to)),
            What::OrderRefused => row("order_refused").detail("it has not appeared"),
            What::Regrows { value } => row("regrow").value(value as f64),
            What::Ends { cargo } => row("end").value(cargo as f64).detail("cargo held"),
        }
    }
}
