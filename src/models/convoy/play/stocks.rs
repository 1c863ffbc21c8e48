//! What happens within a territory: gathering pays into its stock, and lines wait on it.

use super::Match;
use crate::model::Observer;
use crate::models::convoy::NEVER;
use crate::models::convoy::board::Worker;
use crate::models::convoy::event::Event;
use crate::models::convoy::gathering::{WorkGroup, last_tick};
use crate::models::convoy::goods::Goods;

/// A territory during a match.
#[derive(Debug, Default)]
pub(super) struct TerritoryState {
    /// It does not include the ticks that have not been paid yet.
    pub stock: Goods,
    /// Those who gather for it, grouped by deposit, in order of deposit.
    gatherers: Vec<(usize, WorkGroup)>,
    /// The lines that wait here, longest wait first, each with the stock that is enough for it.
    waiting: Vec<(usize, f64)>,
}

impl TerritoryState {
    pub fn reset(&mut self, stock: &Goods) {
        self.stock.clear();
        stock.iter().for_each(|(resource, amount)| self.stock.add(resource, amount));
        self.gatherers.clear();
        self.waiting.clear();
    }

    /// The place in `gatherers` of those who work `deposit`, added as of the tick at `paid_s` if there are none.
    fn gatherers_at(&mut self, deposit: usize, paid_s: u32) -> usize {
        self.gatherers.binary_search_by_key(&deposit, |group| group.0).unwrap_or_else(|index| {
            self.gatherers.insert(index, (deposit, WorkGroup::idle(paid_s)));
            index
        })
    }
}

impl Match<'_> {
    /// Adds to a stock, in time for this second's orders and lines.
    pub(crate) fn bring(&mut self, territory: usize, resource: usize, amount: f64) {
        self.state.territories[territory].stock.add(resource, amount);
        self.schedule_loading(territory);
    }

    /// How much of a resource a stock holds after this second's arrivals, which is before its tick.
    pub(crate) fn held(&mut self, territory: usize, resource: usize, observer: &mut impl Observer<Event>) -> f64 {
        self.pay_ticks(territory, self.now_s.saturating_sub(1), observer);
        self.state.territories[territory].stock.amount(resource)
    }

    /// Takes up to `amount` out of a stock, and says how much that was.
    pub(crate) fn take(&mut self, territory: usize, resource: usize, amount: f64) -> f64 {
        self.state.territories[territory].stock.take(resource, amount)
    }

    /// Brings a stock up to date with the ticks up to and including the second `by_s`.
    #[inline]
    pub(super) fn pay_ticks(&mut self, territory: usize, by_s: u32, observer: &mut impl Observer<Event>) {
        let here = &mut self.state.territories[territory];
        let tick_s = self.board.tick_s;
        for &mut (deposit, ref mut group) in &mut here.gatherers {
            let deposit_state = &self.state.deposits[deposit];
            let until_s = last_tick(by_s, tick_s);
            let amount = deposit_state.pay(group, until_s, tick_s);
            if amount > 0.0 {
                here.stock.add(self.board.deposits[deposit].resource, amount);
                self.metrics.gathered += amount;
                let ran_dry = deposit_state.dry_s <= until_s;
                let until_s = until_s.min(deposit_state.dry_s);
                observer.notice(self.now_s.into(), Event::Gather { territory, deposit, amount, until_s, ran_dry });
            }
        }
    }

    /// Sets a worker to work. The caller has paid its territory's ticks.
    pub(super) fn start_worker(&mut self, Worker { territory, deposit, per_minute }: Worker) {
        let here = &mut self.state.territories[territory];
        let deposit_state = &mut self.state.deposits[deposit];
        let per_minute = per_minute * deposit_state.yield_factor;
        let tick_s = self.board.tick_s;
        let group = here.gatherers_at(deposit, last_tick(self.now_s, tick_s));
        here.gatherers[group].1.join(per_minute, self.now_s);
        deposit_state.start_worker(per_minute, self.now_s, tick_s);
        self.schedule_loading(territory);
    }

    /// Stops a worker that started at `since_s`, and pays what it earned since the last tick. The caller has paid
    /// that tick.
    pub(super) fn stop_worker(&mut self, Worker { territory, deposit, per_minute }: Worker, since_s: u32) -> f64 {
        let here = &mut self.state.territories[territory];
        let deposit_state = &mut self.state.deposits[deposit];
        let per_minute = per_minute * deposit_state.yield_factor;
        let tick_s = self.board.tick_s;
        let group = here.gatherers_at(deposit, last_tick(self.now_s, tick_s));
        here.gatherers[group].1.leave(per_minute, since_s);
        if here.gatherers[group].1.is_idle() {
            here.gatherers.remove(group);
        }
        let amount = deposit_state.stop_worker(per_minute, since_s, self.now_s, tick_s);
        self.metrics.gathered += amount;
        self.bring(territory, self.board.deposits[deposit].resource, amount);
        amount
    }

    /// Has a line wait in `territory` for a stock of `min_stock`, behind those already there. Lines that arrive in the
    /// same second are handled in name order, and so queue in that order.
    pub(super) fn queue_line(&mut self, convoy: usize, territory: usize, min_stock: f64) {
        self.state.territories[territory].waiting.push((convoy, min_stock));
        self.schedule_loading(territory);
    }

    /// Has the lines that wait in a territory look at its stock at the end of this second.
    pub(super) fn schedule_loading(&mut self, territory: usize) {
        if !self.state.territories[territory].waiting.is_empty() {
            self.state.agenda.set(self.loading_slot(territory), self.now_s);
        }
    }

    /// Sends off each waiting line for which the stock is enough, and works out when the others should look again.
    pub(super) fn load_lines(&mut self, territory: usize, observer: &mut impl Observer<Event>) {
        self.pay_ticks(territory, self.now_s, observer);
        let mut total = self.state.territories[territory].stock.total();
        let mut least_wanted = f64::INFINITY;
        let mut waiting = std::mem::take(&mut self.state.territories[territory].waiting);
        waiting.retain(|&(convoy, min_stock)| {
            if total < min_stock {
                least_wanted = least_wanted.min(min_stock);
                return true;
            }
            let stock = &mut self.state.territories[territory].stock;
            let capacity = self.board.convoys[convoy].fleet.capacity;
            stock.fill(&mut self.state.loads[convoy], capacity, |resource| self.board.priority(territory, resource));
            total = stock.total();
            self.depart(convoy, territory, observer);
            false
        });
        let again_s = if waiting.is_empty() { NEVER } else { self.earliest_gain(territory, least_wanted - total) };
        self.state.territories[territory].waiting = waiting;
        self.state.agenda.set(self.loading_slot(territory), again_s);
    }

    /// The first tick by which gathering could add `amount` to a stock that is up to date.
    ///
    /// If a deposit runs dry first, the answer is too early, and the lines simply look again then. An arrival or a
    /// new worker can fill the stock sooner, and each of those schedules the loading itself.
    fn earliest_gain(&self, territory: usize, amount: f64) -> u32 {
        let paid_s = last_tick(self.now_s, self.board.tick_s);
        let yielding = self.state.territories[territory]
            .gatherers
            .iter()
            .filter(|group| self.state.deposits[group.0].dry_s > paid_s);
        yielding
            .fold(WorkGroup::idle(paid_s), |all, group| all.plus(&group.1))
            .tick_that_pays(amount, self.board.tick_s)
    }
}
