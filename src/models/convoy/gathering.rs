//! Gathering in closed form. No tick is ever played: a stock is paid what it is owed when something reads it.
//!
//! Between two orders, a group of gatherers earns at a constant rate, so any run of ticks is one product. A finite
//! deposit is shared, but all that its gatherers need to know of each other is the tick at which it runs dry and
//! the share of that tick that it can still pay. Both change only when somebody starts or stops working it.

use super::NEVER;
use super::goods::take_from;

/// Any number of gatherers, with their rates summed.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct GathererGroup {
    count: u32,
    per_minute: f64,
    /// The last tick that they were paid for.
    paid_s: u32,
    /// Σ rate × (start − `paid_s`) over those who started after that tick. The next tick deducts it.
    late_starts: f64,
}

impl GathererGroup {
    /// A group with no gatherers, as of the tick at `paid_s`.
    pub fn idle(paid_s: u32) -> Self {
        Self { paid_s, ..Self::default() }
    }

    pub fn is_idle(&self) -> bool {
        self.count == 0
    }

    pub fn join(&mut self, per_minute: f64, now_s: u32) {
        self.count += 1;
        self.per_minute += per_minute;
        self.late_starts += per_minute * f64::from(now_s - self.paid_s);
    }

    /// Undoes a `join` made at `since_s`.
    pub fn leave(&mut self, per_minute: f64, since_s: u32) {
        self.count -= 1;
        self.per_minute -= per_minute;
        self.late_starts -= per_minute * f64::from(since_s.saturating_sub(self.paid_s));
        if self.is_idle() {
            // Drops the rounding errors of the sums.
            *self = Self::idle(self.paid_s);
        }
    }

    /// Both groups as one. They have been paid up to the same tick.
    pub fn plus(self, other: &Self) -> Self {
        Self {
            count: self.count + other.count,
            per_minute: self.per_minute + other.per_minute,
            late_starts: self.late_starts + other.late_starts,
            ..self
        }
    }

    /// What they have earned, and not been paid, by the tick at `until_s`.
    fn due(&self, until_s: u32) -> f64 {
        let worked = self.per_minute * f64::from(until_s.saturating_sub(self.paid_s)) - self.late_starts;
        worked.max(0.0) / 60.0
    }

    fn mark_paid(&mut self, until_s: u32) {
        if until_s > self.paid_s {
            (self.paid_s, self.late_starts) = (until_s, 0.0);
        }
    }

    /// The first future tick by which they will have earned `amount`.
    pub fn tick_that_pays(&self, amount: f64, tick_s: u32) -> u32 {
        if self.per_minute <= 0.0 {
            return NEVER;
        }
        // due(paid_s + n × tick_s) ≥ amount, solved for n. Rounding may give a tick too early, never too late.
        let ticks = (amount * 60.0 + self.late_starts) / (self.per_minute * f64::from(tick_s));
        let ticks = ((ticks * (1.0 - 1e-14)) as u32).saturating_add(1);
        self.paid_s.saturating_add(ticks.saturating_mul(tick_s))
    }
}

/// A deposit during a match.
#[derive(Debug, Clone, Copy)]
pub(super) struct DepositState {
    /// This match's draw of `yield_jitter`.
    pub yield_factor: f64,
    /// The tick at which it runs dry, unless somebody starts or stops before then.
    pub dry_s: u32,
    /// The share of that tick's earnings that it can pay.
    dry_tick_share: f64,
    /// What it held after the tick at `everyone.paid_s`.
    left: f64,
    /// All who work it, from any territory.
    everyone: GathererGroup,
}

impl DepositState {
    pub fn new(amount: f64, yield_factor: f64) -> Self {
        Self { yield_factor, dry_s: NEVER, dry_tick_share: 0.0, left: amount, everyone: GathererGroup::default() }
    }

    /// Pays one group of its gatherers for the ticks up to the one at `until_s`.
    #[inline]
    pub fn pay(&self, group: &mut GathererGroup, until_s: u32, tick_s: u32) -> f64 {
        let amount = if until_s < self.dry_s {
            group.due(until_s)
        } else {
            let in_full = group.due(self.dry_s - tick_s);
            in_full + self.dry_tick_share * (group.due(self.dry_s) - in_full)
        };
        group.mark_paid(until_s);
        amount
    }

    pub fn start_gatherer(&mut self, per_minute: f64, now_s: u32, tick_s: u32) {
        self.catch_up(last_tick(now_s, tick_s));
        self.everyone.join(per_minute, now_s);
        self.forecast(tick_s);
    }

    /// Stops a gatherer that started at `since_s`, and pays it for the time since the last tick.
    pub fn stop_gatherer(&mut self, per_minute: f64, since_s: u32, now_s: u32, tick_s: u32) -> f64 {
        self.catch_up(last_tick(now_s, tick_s));
        let unpaid_s = now_s - since_s.max(self.everyone.paid_s);
        let amount = take_from(&mut self.left, per_minute * f64::from(unpaid_s) / 60.0);
        self.everyone.leave(per_minute, since_s);
        self.forecast(tick_s);
        amount
    }

    /// Takes what its gatherers have earned up to the tick at `until_s` out of what is left.
    fn catch_up(&mut self, until_s: u32) {
        self.left = if self.dry_s <= until_s { 0.0 } else { (self.left - self.everyone.due(until_s)).max(0.0) };
        self.everyone.mark_paid(until_s);
    }

    /// Works out the tick at which it will run dry.
    fn forecast(&mut self, tick_s: u32) {
        // Once the dry tick is past it must stay put: some groups may not have been paid for it yet.
        if self.left.is_finite() && self.dry_s > self.everyone.paid_s {
            self.dry_s = self.everyone.tick_that_pays(self.left, tick_s);
            let in_full = self.everyone.due(self.dry_s - tick_s);
            let wanted = self.everyone.due(self.dry_s) - in_full;
            self.dry_tick_share = if wanted > 0.0 { ((self.left - in_full) / wanted).clamp(0.0, 1.0) } else { 0.0 };
        }
    }
}

/// The latest tick at or before `now_s`.
#[inline]
pub(super) fn last_tick(now_s: u32, tick_s: u32) -> u32 {
    now_s - now_s % tick_s
}
