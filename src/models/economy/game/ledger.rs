//! A player's accounts.

use crate::models::agenda::{NEVER, Tick};
use crate::models::economy::outcome::Outcome;
use crate::models::economy::rules::{PlayerRules, Rules};

/// The running totals that become the metrics.
#[derive(Debug, Default)]
pub struct Ledger {
    pub harvested: u64,
    pub overflow: u64,
    pub cargo_held: u64,
    pub wasted_trips: u64,
    pub ignored_orders: u32,
    /// Summed over the player's harvesters.
    pub queue_ticks: Tick,
    pub idle_ticks: Tick,
    balance: u64,
    deliveries: u64,
    first_delivery: Tick,
    payback: Tick,
    cycles: u64,
    cycle_ticks: Tick,
}

impl Ledger {
    pub fn new(rules: &PlayerRules) -> Self {
        Self { balance: rules.opening_credits, first_delivery: NEVER, payback: NEVER, ..Self::default() }
    }

    /// Pays and returns true, if the balance covers the price.
    pub fn pay(&mut self, price: u64) -> bool {
        let can_pay = self.balance >= price;
        self.balance -= if can_pay { price } else { 0 };
        can_pay
    }

    /// A harvester unloaded, having last done so at `previous`.
    #[inline(always)]
    pub fn deposit(&mut self, rules: &PlayerRules, tick: Tick, previous: Option<Tick>, credits: u64) {
        self.balance += if rules.keeps_deposits { credits } else { 0 };
        self.harvested += credits;
        self.deliveries += 1;
        self.first_delivery = self.first_delivery.min(tick);
        self.payback = self.payback.min(if self.harvested >= rules.investment { tick } else { NEVER });
        self.cycles += u64::from(previous.is_some());
        self.cycle_ticks += tick - previous.unwrap_or(tick);
    }

    /// The metrics of a player that had this many harvesters. Those of the map and of rivals are left out.
    #[inline(always)]
    pub fn outcome(&self, rules: &Rules, harvesters: usize) -> Outcome {
        let time_s = |tick| (tick != NEVER).then(|| rules.seconds(tick));
        let mut outcome = Outcome {
            credits_per_minute: self.harvested as f64 / rules.minutes,
            credits_harvested: self.harvested,
            final_credits: self.balance,
            deliveries: self.deliveries,
            first_delivery_s: time_s(self.first_delivery),
            cycle_s: (self.cycles > 0).then(|| rules.seconds(self.cycle_ticks) / self.cycles as f64),
            payback_s: time_s(self.payback),
            wasted_trips: self.wasted_trips,
            overflow: self.overflow,
            cargo_held: self.cargo_held,
            ignored_orders: self.ignored_orders,
            ..Outcome::default()
        };
        outcome.extra.queue_s = rules.seconds(self.queue_ticks) / harvesters.max(1) as f64;
        outcome.extra.idle_s = rules.seconds(self.idle_ticks) / harvesters.max(1) as f64;
        outcome
    }
}
