//! A match's accounts.

use crate::models::agenda::{NEVER, Tick};
use crate::models::economy::outcome::Outcome;
use crate::models::economy::rules::Rules;

/// The running totals that become the metrics.
#[derive(Debug)]
pub struct Ledger {
    pub balance: u64,
    pub overflow: u64,
    pub ignored_orders: u32,
    harvested: u64,
    deliveries: u64,
    first_delivery: Tick,
    payback: Tick,
    cycles: u64,
    cycle_ticks: Tick,
    wasted_trips: u64,
    tiles_left: u64,
    last_harvest: Tick,
}

impl Ledger {
    pub fn new(rules: &Rules, tiles: u64) -> Self {
        Self {
            balance: rules.opening_credits,
            overflow: 0,
            ignored_orders: 0,
            harvested: 0,
            deliveries: 0,
            first_delivery: NEVER,
            payback: NEVER,
            cycles: 0,
            cycle_ticks: 0,
            wasted_trips: 0,
            tiles_left: tiles,
            last_harvest: NEVER,
        }
    }

    /// A harvester came to its tile, and `found` it still there or not.
    #[inline(always)]
    pub fn arrive(&mut self, tick: Tick, found: bool) {
        self.tiles_left -= u64::from(found);
        self.wasted_trips += u64::from(!found);
        self.last_harvest = std::hint::select_unpredictable(found, tick, self.last_harvest);
    }

    /// A harvester unloaded, having last done so at `previous`.
    #[inline(always)]
    pub fn deposit(&mut self, rules: &Rules, tick: Tick, previous: Option<Tick>, credits: u64) {
        self.balance += credits;
        self.harvested += credits;
        self.deliveries += 1;
        self.first_delivery = self.first_delivery.min(tick);
        self.payback = self.payback.min(if self.harvested >= rules.investment { tick } else { NEVER });
        self.cycles += u64::from(previous.is_some());
        self.cycle_ticks += tick - previous.unwrap_or(tick);
    }

    /// Every metric but what is still on the map or aboard.
    #[inline(always)]
    pub fn outcome(&self, rules: &Rules) -> Outcome {
        let time_s = |tick| (tick != NEVER).then(|| rules.seconds(tick));
        Outcome {
            credits_per_minute: self.harvested as f64 / rules.minutes,
            credits_harvested: self.harvested,
            final_credits: self.balance,
            deliveries: self.deliveries,
            first_delivery_s: time_s(self.first_delivery),
            cycle_s: (self.cycles > 0).then(|| rules.seconds(self.cycle_ticks) / self.cycles as f64),
            payback_s: time_s(self.payback),
            wasted_trips: self.wasted_trips,
            overflow: self.overflow,
            depleted_s: time_s(self.last_harvest).filter(|_| self.tiles_left == 0),
            ignored_orders: self.ignored_orders,
            ..Outcome::default()
        }
    }
}
