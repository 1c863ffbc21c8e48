//! What happens in a tick before the harvesters act: orders, then production.

use fearless_simd::Simd;

use super::Game;
use super::harvester::{Harvester, Task};
use crate::model::Observer;
use crate::models::economy::agenda::{NEVER, Tick};
use crate::models::economy::event::{Event, Subject, What};
use crate::models::economy::geometry::Point;
use crate::models::economy::rules::Order;

const HQ: usize = 0;

/// What the HQ is doing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Yard {
    /// It will build as soon as it has the credits.
    #[default]
    Free,
    BuildingUntil(Tick),
    /// It has built every harvester, or been destroyed.
    Closed,
}

/// The player's side of a match.
#[derive(Debug, Default)]
pub struct Base {
    /// The next tick in which it may have something to do.
    pub next_tick: Tick,
    pub yard: Yard,
    orders_given: usize,
}

impl<S: Simd, O: Observer<Event>> Game<'_, S, O> {
    #[inline(always)]
    pub(super) fn run_base(&mut self, tick: Tick) {
        let orders = &self.rules.orders;
        while let Some(&(_, order)) = orders.get(self.base.orders_given).filter(|&&(due, _)| due == tick) {
            self.base.orders_given += 1;
            match order {
                Order::Move { harvester, to } => self.send(harvester, self.map.ashore(to), tick),
                Order::Destroy { depot } => self.destroy(depot, tick),
            }
        }
        self.produce(tick);
        let next_order = orders.get(self.base.orders_given).map_or(NEVER, |&(due, _)| due);
        self.base.next_tick =
            if let Yard::BuildingUntil(done) = self.base.yard { done.min(next_order) } else { next_order };
    }

    #[inline(always)]
    fn produce(&mut self, tick: Tick) {
        let rules = self.rules;
        loop {
            self.base.yard = match self.base.yard {
                Yard::BuildingUntil(done) if done == tick => {
                    self.agenda.set(self.fleet.len(), tick);
                    self.report(tick, Subject::Harvester(self.fleet.len()), rules.spawn, What::Appears);
                    self.fleet.push(Harvester::new(rules.spawn));
                    Yard::Free
                }
                Yard::Free if self.fleet.len() == rules.harvesters => Yard::Closed,
                Yard::Free if self.ledger.balance >= rules.harvester_cost => {
                    self.ledger.balance -= rules.harvester_cost;
                    self.report(tick, Subject::Depot(HQ), rules.hq, What::Builds { cost: rules.harvester_cost });
                    Yard::BuildingUntil(tick + rules.build_ticks)
                }
                _ => return,
            };
        }
    }

    #[cold]
    fn send(&mut self, index: usize, to: Point, tick: Tick) {
        let Some(&Harvester { task, .. }) = self.fleet.get(index) else {
            self.ledger.ignored_orders += 1;
            return self.report(tick, Subject::Harvester(index), to, What::OrderRefused);
        };
        if let (true, Task::Gathering(claimed)) = (self.rules.claim_ore, task) {
            // The tile is free again, so those that had found nothing look once more.
            self.ore.put_back(claimed);
            for other in 0..self.fleet.len() {
                if self.agenda.tick_of(other) == NEVER {
                    self.agenda.set(other, tick);
                }
            }
        }
        let from = self.position(index, tick);
        self.report(tick, Subject::Harvester(index), from, What::Ordered { to });
        let route = self.router.route(self.simd, &self.map.land, from, to);
        let moving = self.rules.pace.ticks_to_stop(route);
        let harvester = &mut self.fleet[index];
        (harvester.task, harvester.at, harvester.goal, harvester.since) = (Task::Manual, from, to, tick);
        harvester.arrival.at = self.rules.pace.position(route, moving);
        // It spends one tick finding that it has stopped, and searches in the next.
        self.agenda.set(index, tick + moving + 1);
    }

    #[cold]
    fn destroy(&mut self, depot: usize, tick: Tick) {
        self.depots[depot].usable = false;
        self.report(tick, Subject::Depot(depot), self.depots[depot].at, What::Destroyed);
        if depot == HQ {
            self.base.yard = Yard::Closed;
        }
        for index in 0..self.fleet.len() {
            if self.fleet[index].task == Task::Returning(depot) {
                let at = self.position(index, tick);
                self.report(tick, Subject::Harvester(index), at, What::LosesDepot);
                let next = self.head_home(index, at, tick);
                self.agenda.set(index, next);
            }
        }
    }
}
