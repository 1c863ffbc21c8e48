//! What happens within a territory: gathering pays into its stock, and lines wait on it.

use super::ConvoyMatch;
use crate::model::Observer;
use crate::models::convoy::NEVER;
use crate::models::convoy::board::Gatherer;
use crate::models::convoy::event::Event;
use crate::models::convoy::gathering::{GathererGroup, last_tick};
use crate::models::convoy::goods::Goods;

/// A territory during a match.
#[derive(Debug, Default)]
pub(super) struct TerritoryState {
    /// It does not include the ticks that have not been paid yet.
    pub stock: Goods,
    /// Those who gather for it, grouped by deposit, in order of deposit.
    gatherers: Vec<(usize, GathererGroup)>,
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

    /// The index in `gatherers` of the group at `deposit`. If there is none, it adds an empty one, paid up to `paid_s`.
    fn gatherers_at(&mut self, deposit: usize, paid_s: u32) -> usize {
        self.gatherers.binary_search_by_key(&deposit, |group| group.0).unwrap_or_else(|index| {
            self.gatherers.insert(index, (deposit, GathererGroup::idle(paid_s)));
            index
        })
    }
}

impl ConvoyMatch<'_> {
    /// Adds to a stock, in time for this second's orders and lines.
    pub(crate) fn add_stock(&mut self, territory: usize, resource: usize, amount: f64) {
        self.state.territories[territory].stock.add(resource, amount);
        self.schedule_loading(territory);
    }

    /// How much of a resource a stock holds after this second's arrivals, and before any gathering tick in this second.
    pub(crate) fn stock_amount(
        &mut self,
        territory: usize,
        resource: usize,
        observer: &mut impl Observer<Event>,
    ) -> f64 {
        self.pay_ticks(territory, self.now_s.saturating_sub(1), observer);
        self.state.territories[territory].stock.amount(resource)
    }

    /// Takes up to `amount` out of a stock, and says how much that was.
    pub(crate) fn take_stock(&mut self, territory: usize, resource: usize, amount: f64) -> f64 {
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

    /// Starts a gatherer's work. The caller has paid its territory's ticks.
    pub(super) fn start_gatherer(&mut self, Gatherer { territory, deposit, per_minute }: Gatherer) {
        let here = &mut self.state.territories[territory];
        let deposit_state = &mut self.state.deposits[deposit];
        let per_minute = per_minute * deposit_state.yield_factor;
        let tick_s = self.board.tick_s;
        let group = here.gatherers_at(deposit, last_tick(self.now_s, tick_s));
        here.gatherers[group].1.join(per_minute, self.now_s);
        deposit_state.start_gatherer(per_minute, self.now_s, tick_s);
        self.schedule_loading(territory);
    }

    /// Stops a gatherer that started at `since_s`, and pays what it earned since the last tick. The caller has paid
    /// that tick.
    pub(super) fn stop_gatherer(&mut self, Gatherer { territory, deposit, per_minute }: Gatherer, since_s: u32) -> f64 {
        let here = &mut self.state.territories[territory];
        let deposit_state = &mut self.state.deposits[deposit];
        let per_minute = per_minute * deposit_state.yield_factor;
        let tick_s = self.board.tick_s;
        let group = here.gatherers_at(deposit, last_tick(self.now_s, tick_s));
        here.gatherers[group].1.leave(per_minute, since_s);
        if here.gatherers[group].1.is_idle() {
            here.gatherers.remove(group);
        }
        let amount = deposit_state.stop_gatherer(per_minute, since_s, self.now_s, tick_s);
        self.metrics.gathered += amount;
        self.add_stock(territory, self.board.deposits[deposit].resource, amount);
        amount
    }

    /// Makes a line wait in `territory` for a stock of `min_stock`, behind those already there. Lines that arrive in the
    /// same second are handled in name order, and so queue in that order.
    pub(super) fn start_waiting(&mut self, convoy: usize, territory: usize, min_stock: f64) {
        self.state.territories[territory].waiting.push((convoy, min_stock));
        self.schedule_loading(territory);
    }

    /// Schedules [`Self::load_lines`] for the end of this second, if any line waits in the territory.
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
        let again_s =
            if waiting.is_empty() { NEVER } else { self.first_tick_with_gain(territory, least_wanted - total) };
        self.state.territories[territory].waiting = waiting;
        self.state.agenda.set(self.loading_slot(territory), again_s);
    }

    /// The first tick by which gathering could add `amount` to a stock that is up to date.
    ///
    /// If a deposit runs dry first, the answer is too early, and the lines simply look again then. An arrival or a
    /// new gatherer can fill the stock sooner, and each of those schedules the loading itself.
    fn first_tick_with_gain(&self, territory: usize, amount: f64) -> u32 {
        let paid_s = last_tick(self.now_s, self.board.tick_s);
        let yielding = self.state.territories[territory]
            .gatherers
            .iter()
            .filter(|group| self.state.deposits[group.0].dry_s > paid_s);
        yielding
            .fold(GathererGroup::idle(paid_s), |all, group| all.plus(&group.1))
            .tick_that_pays(amount, self.board.tick_s)
    }
}
