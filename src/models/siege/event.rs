//! What happens in a siege, and how it reads in a trace.

use super::Siege;
use crate::model::{Model, TraceRow};
use crate::models::{combat, convoy, economy};

/// Something that happened in one of the three parts, or between them. Waves count from 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Event {
    /// Among the harvesters.
    Economy(economy::Event),
    /// On the board.
    Convoy(convoy::Event),
    /// In a fight, `clock_s` after it began. A fight takes no siege time.
    Combat { wave: u32, clock_s: f64, event: combat::Event },
    /// The deposits of the second before join the base's stock.
    Banked { credits: f64 },
    /// Credits join the front's stock.
    Supplied { credits: f64 },
    /// The front spends its credits.
    Bought { wave: u32, shots: u64, credits: f64 },
    /// A fight begins.
    Wave { wave: u32, enemies: u32, shots: u64 },
    /// A fight ends.
    Fought { wave: u32, cleared: bool, shots: u64, health: f64 },
}

impl Event {
    pub(super) fn credits_earned(&self) -> f64 {
        if let Self::Economy(event) = self { event.credits_deposited() as f64 } else { 0.0 }
    }

    pub(super) fn credits_supplied(&self) -> f64 {
        if let Self::Supplied { credits } = *self { credits } else { 0.0 }
    }

    pub(super) fn credits_spent(&self) -> f64 {
        if let Self::Bought { credits, .. } = *self { credits } else { 0.0 }
    }

    pub(super) fn row(&self, siege: &Siege) -> TraceRow {
        let of_wave = |event, wave| TraceRow::new(event).subject(format!("wave {wave}"));
        match *self {
            Self::Economy(event) => siege.economy.describe(&event),
            Self::Convoy(event) => siege.convoy.describe(&event),
            Self::Combat { wave, clock_s, event } => {
                let row = siege.combat.describe(&event);
                let detail = format!("wave {wave} at {clock_s:.2} s: {}", row.detail);
                row.detail(detail.trim_end_matches([':', ' ']))
            }
            Self::Banked { credits } => TraceRow::new("bank").subject("base").value(credits).detail("credits"),
            Self::Supplied { credits } => TraceRow::new("supply").subject("front").value(credits).detail("credits"),
            Self::Bought { wave, shots, credits } => {
                of_wave("buy", wave).value(shots as f64).detail(format!("shots, for {credits:.0} credits"))
            }
            Self::Wave { wave, enemies, shots } => {
                of_wave("wave", wave).value(enemies).detail(format!("aliens, against {shots} shots"))
            }
            Self::Fought { wave, cleared, shots, health } => of_wave(if cleared { "cleared" } else { "lost" }, wave)
                .value(health)
                .detail(format!("health, and {shots} shots left")),
        }
    }
}
