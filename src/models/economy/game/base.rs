//! What happens in a tick before the harvesters act: orders, then production.

use fearless_simd::Simd;

use super::Game;
use super::harvester::{Harvester, Task};
use crate::model::Observer;
use crate::models::agenda::{NEVER, Tick};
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
    /// The next tick in which it may have something to do, or else the one after the last.
    pub next_tick: Tick,
    pub yard: Yard,
    orders_given: usize,
}

impl<S: Simd, O: Observer<Event>> Game<'_, S, O> {
    #[inline(always)]
    pub(super) fn run_base(&mut self, fleet: &mut Vec<Harvester>, tick: Tick) {
        let orders = &self.rules.orders;
        while let Some(&(_, order)) = orders.get(self.base.orders_given).filter(|&&(due, _)| due == tick) {
            self.base.orders_given += 1;
            match order {
                Order::Move { harvester, to } => self.send(fleet, harvester, self.map.ashore(to), tick),
                Order::Destroy { depot } => self.destroy(fleet, depot, tick),
            }
        }
        self.produce(fleet, tick);
        let next_order = orders.get(self.base.orders_given).map_or(NEVER, |&(due, _)| due);
        let next_harvester = if let Yard::BuildingUntil(done) = self.base.yard { done } else { NEVER };
        self.base.next_tick = next_order.min(next_harvester).min(self.rules.last_tick + 1);
    }

    #[inline(always)]
    fn produce(&mut self, fleet: &mut Vec<Harvester>, tick: Tick) {
        let rules = self.rules;
        loop {
            self.base.yard = match self.base.yard {
                Yard::BuildingUntil(done) if done == tick => {
                    let harvester = Harvester::new(fleet.len(), rules.spawn);
                    self.agenda.set(harvester.index, tick);
                    self.tell(tick, &harvester, What::Appears);
                    fleet.push(harvester);
                    Yard::Free
                }
                Yard::Free if fleet.len() == rules.harvesters => Yard::Closed,
                Yard::Free if self.ledger.balance >= rules.harvester_cost => {
                    self.ledger.balance -= rules.harvester_cost;
                    self.report(tick, Subject::Depot(HQ), rules.hq, What::Builds { cost: rules.harvester_cost });
                    Yard::BuildingUntil(tick + rules.build_ticks)
                }
                _ => return,
            };
        }
    }

    #[inline(always)]
    fn send(&mut self, fleet: &mut [Harvester], index: usize, to: Point, tick: Tick) {
        let built = fleet.len();
        let Some(harvester) = fleet.get_mut(index) else {
            self.ledger.ignored_orders += 1;
            return self.report(tick, Subject::Harvester(index), to, What::OrderRefused);
        };
        if let (true, Task::Gathering(claimed)) = (self.rules.claim_ore, harvester.task) {
            // The tile is free again, so those that had found nothing look once more.
            self.ore.put_back(claimed.tile);
            for other in 0..built {
                if self.agenda.tick_of(other) == NEVER {
                    self.agenda.set(other, tick);
                }
            }
        }
        self.halt(harvester, tick);
        self.tell(tick, harvester, What::Ordered { to });
        let route = self.router.route(self.simd, &self.map.land, harvester.at, to);
        let moving = self.rules.pace.ticks_to_stop(route);
        (harvester.task, harvester.from, harvester.goal, harvester.since) = (Task::Manual, harvester.at, to, tick);
        harvester.at = self.rules.pace.position(route, moving);
        // It spends one tick finding that it has stopped, and searches in the next.
        self.agenda.set(index, tick + moving + 1);
    }

    #[inline(always)]
    fn destroy(&mut self, fleet: &mut [Harvester], depot: usize, tick: Tick) {
        self.depots[depot].usable = false;
        self.report(tick, Subject::Depot(depot), self.depots[depot].at, What::Destroyed);
        if depot == HQ {
            self.base.yard = Yard::Closed;
        }
        for harvester in fleet.iter_mut().filter(|harvester| harvester.task == Task::Returning(depot)) {
            self.halt(harvester, tick);
            self.tell(tick, harvester, What::LosesDepot);
            let next = self.head_home(harvester, tick);
            self.agenda.set(harvester.index, next);
        }
    }
}
