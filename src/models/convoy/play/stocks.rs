//! What happens within a territory: gathering pays into its stock, and lines wait on it.

use super::Match;
use crate::model::Observer;
use crate::models::convoy::NEVER;
use crate::models::convoy::board::Worker;
use crate::models::convoy::event::Event;
use crate::models::convoy::gathering::{Flow, last_tick};
use crate::models::convoy::goods::Goods;

/// A territory during a match.
#[derive(Debug, Default)]
pub(super) struct Site {
    /// Short of the ticks that have not been paid yet.
    pub stock: Goods,
    /// Those who work for it, by deposit, sorted.
    digs: Vec<(usize, Flow)>,
    /// The lines that wait here, longest wait first, each with the stock that is enough for it.
    waiting: Vec<(usize, f64)>,
}

impl Site {
    pub fn reset(&mut self, stock: &Goods) {
        self.stock.clear();
        stock.iter().for_each(|(resource, amount)| self.stock.add(resource, amount));
        self.digs.clear();
        self.waiting.clear();
    }

    /// The place in `digs` of those who work `deposit`, added as of the tick at `paid_s` if there are none.
    fn dig(&mut self, deposit: usize, paid_s: u32) -> usize {
        self.digs.binary_search_by_key(&deposit, |dig| dig.0).unwrap_or_else(|index| {
            self.digs.insert(index, (deposit, Flow::idle(paid_s)));
            index
        })
    }
}

impl Match<'_> {
    /// Adds to a stock, in time for this second's orders and lines.
    pub(crate) fn bring(&mut self, territory: usize, resource: usize, amount: f64) {
        self.state.sites[territory].stock.add(resource, amount);
        self.wake_lines(territory);
    }

    /// How much of a resource a stock holds after this second's arrivals, which is before its tick.
    pub(crate) fn held(&mut self, territory: usize, resource: usize, observer: &mut impl Observer<Event>) -> f64 {
        self.pay_ticks(territory, self.now_s.saturating_sub(1), observer);
        self.state.sites[territory].stock.amount(resource)
    }

    /// Takes up to `amount` out of a stock, and says how much that was.
    pub(crate) fn take(&mut self, territory: usize, resource: usize, amount: f64) -> f64 {
        self.state.sites[territory].stock.take(resource, amount)
    }

    /// Brings a stock up to date with the ticks up to and including the second `by_s`.
    #[inline]
    pub(super) fn pay_ticks(&mut self, territory: usize, by_s: u32, observer: &mut impl Observer<Event>) {
        let (site, tick_s) = (&mut self.state.sites[territory], self.board.tick_s);
        for &mut (deposit, ref mut flow) in &mut site.digs {
            let (seam, until_s) = (&self.state.seams[deposit], last_tick(by_s, tick_s));
            let amount = seam.pay(flow, until_s, tick_s);
            if amount > 0.0 {
                site.stock.add(self.board.deposits[deposit].resource, amount);
                self.metrics.gathered += amount;
                let (until_s, ran_dry) = (until_s.min(seam.dry_s), seam.dry_s <= until_s);
                observer.notice(self.now_s.into(), Event::Gather { territory, deposit, amount, until_s, ran_dry });
            }
        }
    }

    /// Sets a worker to work. Its territory's ticks have been paid.
    pub(super) fn hire(&mut self, Worker { territory, deposit, per_minute }: Worker) {
        let (site, seam) = (&mut self.state.sites[territory], &mut self.state.seams[deposit]);
        let (per_minute, tick_s) = (per_minute * seam.richness, self.board.tick_s);
        let dig = site.dig(deposit, last_tick(self.now_s, tick_s));
        site.digs[dig].1.join(per_minute, self.now_s);
        seam.hire(per_minute, self.now_s, tick_s);
        self.wake_lines(territory);
    }

    /// Stops a worker hired at `since_s`, and says what it earned since the last tick, which has been paid.
    pub(super) fn dismiss(&mut self, Worker { territory, deposit, per_minute }: Worker, since_s: u32) -> f64 {
        let (site, seam) = (&mut self.state.sites[territory], &mut self.state.seams[deposit]);
        let (per_minute, tick_s) = (per_minute * seam.richness, self.board.tick_s);
        let dig = site.dig(deposit, last_tick(self.now_s, tick_s));
        site.digs[dig].1.leave(per_minute, since_s);
        if site.digs[dig].1.is_idle() {
            site.digs.remove(dig);
        }
        let amount = seam.dismiss(per_minute, since_s, self.now_s, tick_s);
        self.metrics.gathered += amount;
        self.bring(territory, self.board.deposits[deposit].resource, amount);
        amount
    }

    /// Has a line wait in `territory` for a stock of `enough`, behind those already there. Lines that arrive in the
    /// same second are handled in name order, and so queue in that order.
    pub(super) fn queue_line(&mut self, convoy: usize, territory: usize, enough: f64) {
        self.state.sites[territory].waiting.push((convoy, enough));
        self.wake_lines(territory);
    }

    /// Has the lines that wait in a territory look at its stock at the end of this second.
    pub(super) fn wake_lines(&mut self, territory: usize) {
        if !self.state.sites[territory].waiting.is_empty() {
            self.state.agenda.set(self.loading_slot(territory), self.now_s);
        }
    }

    /// Sends off each waiting line for which the stock is enough, and works out when the others should look again.
    pub(super) fn load_lines(&mut self, territory: usize, observer: &mut impl Observer<Event>) {
        self.pay_ticks(territory, self.now_s, observer);
        let mut total = self.state.sites[territory].stock.total();
        let mut least_wanted = f64::INFINITY;
        let mut waiting = std::mem::take(&mut self.state.sites[territory].waiting);
        waiting.retain(|&(convoy, enough)| {
            if total < enough {
                least_wanted = least_wanted.min(enough);
                return true;
            }
            let stock = &mut self.state.sites[territory].stock;
            let capacity = self.board.convoys[convoy].fleet.capacity;
            stock.fill(&mut self.state.loads[convoy], capacity, |resource| self.board.priority(territory, resource));
            total = stock.total();
            self.depart(convoy, territory, observer);
            false
        });
        let again_s = if waiting.is_empty() { NEVER } else { self.earliest_gain(territory, least_wanted - total) };
        self.state.sites[territory].waiting = waiting;
        self.state.agenda.set(self.loading_slot(territory), again_s);
    }

    /// The first tick by which gathering could add `amount` to a stock that is up to date.
    ///
    /// It is early if a deposit runs dry first, and then the lines just look again. Whatever could make it late,
    /// an arrival or a new worker, wakes them itself.
    fn earliest_gain(&self, territory: usize, amount: f64) -> u32 {
        let paid_s = last_tick(self.now_s, self.board.tick_s);
        let yielding = self.state.sites[territory].digs.iter().filter(|dig| self.state.seams[dig.0].dry_s > paid_s);
        yielding.fold(Flow::idle(paid_s), |all, dig| all.plus(&dig.1)).tick_that_pays(amount, self.board.tick_s)
    }
}
