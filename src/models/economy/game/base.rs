//! A player's buildings and balance, and what it does in a tick before the harvesters act: orders, then building.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::Game;
use super::harvester::{Harvester, Task};
use super::ledger::Ledger;
use super::queue::Queue;
use super::rule_set::RuleSet;
use crate::model::Observer;
use crate::models::agenda::{NEVER, Tick};
use crate::models::economy::event::{Event, Subject, What};
use crate::models::economy::geometry::{EQUAL, Point};
use crate::models::economy::rules::{HQ, Order, PlayerRules};
use crate::models::economy::world::Layout;

/// The HQ or a refinery.
#[derive(Debug, Default)]
pub struct Depot {
    pub at: Point,
    /// It stands, takes ore and can be driven to.
    is_usable: bool,
    is_destroyed: bool,
    pub docks: Queue,
}

/// What the HQ is doing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Production {
    /// It will build a harvester as soon as it has the credits.
    #[default]
    Ready,
    BusyUntil(Tick),
    /// It has built every harvester, or been destroyed.
    Over,
}

/// One player's side of a match.
#[derive(Debug, Default)]
pub struct Base {
    /// The next tick in which it may have something to do.
    pub next_tick: Tick,
    /// Whether it waits for credits, so that a deposit may give it something to do.
    pub is_saving_up: bool,
    pub depots: Vec<Depot>,
    /// Its harvesters' indices in the fleet, from the oldest.
    pub members: Vec<usize>,
    pub ledger: Ledger,
    spawn: Point,
    production: Production,
    harvesters_built: usize,
    /// How far it is through its rules' `build_order` and `orders`.
    refineries_done: usize,
    orders_given: usize,
}

impl Base {
    #[inline(always)]
    pub fn reset(&mut self, player: usize, rules: &PlayerRules, layout: &Layout) {
        let (mut depots, mut members) = (std::mem::take(&mut self.depots), std::mem::take(&mut self.members));
        members.clear();
        depots.resize_with(1 + rules.refineries.len(), Depot::default);
        let orientation = layout.board.orientation;
        let hq = orientation.point(rules.home.hq);
        depots[HQ].reset(hq, rules.hq_is_depot && layout.board.can_reach(player, rules.home.hq));
        for (depot, refinery) in depots[1..].iter_mut().zip(&rules.refineries) {
            depot.reset(layout.place(player, hq, refinery.site), refinery.due == 0);
        }
        let (spawn, ledger) = (orientation.point(rules.home.spawn), Ledger::new(rules));
        *self = Self { next_tick: 1, depots, members, ledger, spawn, ..Self::default() };
    }

    /// Tie-break: of equally near depots the first wins, which is the HQ and then by name.
    #[inline(always)]
    pub fn nearest_depot(&self, from: Point) -> Option<usize> {
        if let [only] = &self.depots[..] {
            return only.is_usable.then_some(0);
        }
        let mut best = (f64::INFINITY, 0);
        for (index, depot) in self.depots.iter().enumerate() {
            let distance = from.distance(depot.at);
            best = select_unpredictable(depot.is_usable & (distance < best.0 - EQUAL), (distance, index), best);
        }
        best.0.is_finite().then_some(best.1)
    }

    /// The next refinery to build, as a depot, and the tick from which it is due. Nothing is built without an HQ.
    fn next_refinery(&mut self, rules: &PlayerRules) -> Option<(usize, Tick)> {
        while self.depots[*rules.build_order.get(self.refineries_done)?].is_destroyed {
            self.refineries_done += 1;
        }
        let depot = rules.build_order[self.refineries_done];
        (!self.depots[HQ].is_destroyed).then_some((depot, rules.refineries[depot - 1].due))
    }
}

impl Depot {
    fn reset(&mut self, at: Point, is_usable: bool) {
        self.at = at;
        self.is_usable = is_usable;
        self.is_destroyed = false;
        self.docks.clear();
    }
}

impl<S: Simd, O: Observer<Event>, R: RuleSet> Game<'_, S, O, R> {
    /// Reports the buildings that stand from the start.
    #[inline(always)]
    pub(super) fn report_depots(&mut self) {
        for (player, rules) in self.rules.players.iter().enumerate().filter(|_| O::LISTENING) {
            for depot in (0..=rules.refineries.len()).filter(|depot| !rules.build_order.contains(depot)) {
                self.report_depot(0, player, depot, What::Stands);
            }
        }
    }

    #[inline(always)]
    pub(super) fn run_base(&mut self, fleet: &mut Vec<Harvester>, player: usize, tick: Tick) {
        let rules = &self.rules.players[player];
        let next_order = |base: &Base| rules.orders.get(base.orders_given).copied();
        while let Some((_, order)) = next_order(&self.bases[player]).filter(|&(due, _)| due == tick) {
            self.bases[player].orders_given += 1;
            match order {
                Order::Move { harvester, to } => self.send(fleet, player, harvester, to, tick),
                Order::Destroy { depot } => self.destroy(fleet, player, depot, tick),
            }
        }
        if tick == 1 {
            for (refinery, depot) in rules.refineries.iter().zip(1..) {
                if self.bases[player].depots[depot].is_usable {
                    self.spawn(fleet, player, self.bases[player].depots[depot].at, refinery.free_harvesters, tick);
                }
            }
        }
        let refinery_due = if R::BASIC { NEVER } else { self.build_refineries(fleet, player, tick) };
        self.build_harvesters(fleet, player, tick);

        let base = &mut self.bases[player];
        base.is_saving_up = rules.keeps_deposits && (base.production == Production::Ready || refinery_due <= tick);
        let order_due = next_order(base).map_or(NEVER, |(due, _)| due);
        let harvester_due = if let Production::BusyUntil(done) = base.production { done } else { NEVER };
        base.next_tick = order_due.min(harvester_due).min(if refinery_due > tick { refinery_due } else { NEVER });
    }

    /// Builds the refineries that are due and can be paid for. Returns the tick from which the next is due.
    #[inline(always)]
    fn build_refineries(&mut self, fleet: &mut Vec<Harvester>, player: usize, tick: Tick) -> Tick {
        let rules = &self.rules.players[player];
        while let Some((depot, due)) = self.bases[player].next_refinery(rules) {
            let base = &mut self.bases[player];
            if due > tick || !base.ledger.pay(rules.refinery_cost) {
                return due;
            }
            base.refineries_done += 1;
            base.depots[depot].is_usable = true;
            let at = base.depots[depot].at;
            self.report_depot(tick, player, depot, What::IsBuilt { cost: rules.refinery_cost });
            self.wake_sleepers(tick, 0);
            // Those that choose a depot in this tick have done so ahead of time, without this one.
            for harvester in fleet.iter_mut().filter(|harvester| harvester.player == player) {
                if matches!(harvester.task, Task::Returning(_)) && harvester.since == tick {
                    harvester.at = harvester.from;
                    harvester.task = Task::Full;
                    self.agenda.set(harvester.index, tick);
                }
            }
            self.spawn(fleet, player, at, rules.refineries[depot - 1].free_harvesters, tick);
        }
        NEVER
    }

    #[inline(always)]
    fn build_harvesters(&mut self, fleet: &mut Vec<Harvester>, player: usize, tick: Tick) {
        let rules = &self.rules.players[player];
        loop {
            let base = &mut self.bases[player];
            self.bases[player].production = match base.production {
                Production::BusyUntil(done) if done == tick => {
                    base.harvesters_built += 1;
                    self.spawn(fleet, player, self.bases[player].spawn, 1, tick);
                    Production::Ready
                }
                Production::Ready if base.harvesters_built == rules.harvesters => Production::Over,
                Production::Ready if base.ledger.pay(rules.harvester_cost) => {
                    self.report_depot(tick, player, HQ, What::Builds { cost: rules.harvester_cost });
                    Production::BusyUntil(tick + rules.build_ticks)
                }
                _ => return,
            };
        }
    }

    /// Adds harvesters, which act in this tick.
    #[inline(always)]
    fn spawn(&mut self, fleet: &mut Vec<Harvester>, player: usize, at: Point, count: usize, tick: Tick) {
        for _ in 0..count {
            let (index, members) = (fleet.len(), &mut self.bases[player].members);
            fleet.push(Harvester { index, player, number: members.len(), at, ..Harvester::default() });
            members.push(index);
            self.agenda.set(index, tick);
            self.tell(tick, &fleet[index], What::Appears);
        }
    }

    /// Orders a player's harvester to a position that the scenario writes.
    #[inline(always)]
    fn send(&mut self, fleet: &mut [Harvester], player: usize, number: usize, written: Point, tick: Tick) {
        let to = self.board.place(player, written);
        let Some(&index) = self.bases[player].members.get(number) else {
            self.bases[player].ledger.ignored_orders += 1;
            return self.report(tick, player, Subject::Harvester(number), to, What::OrderRefused);
        };
        let harvester = &mut fleet[index];
        self.interrupt(harvester, tick);
        self.tell(tick, harvester, What::Ordered { to: self.original(to) });
        let (pace, from) = (self.rules.players[player].pace, harvester.at);
        let route = self.router.route(self.simd, &self.board.map.land, from, to);
        let moving = pace.ticks_to_stop(route);
        let at = pace.position(route, moving);
        *harvester =
            Harvester { task: Task::Manual, since: tick, at, from, goal: to, last_harvest: None, ..*harvester };
        // It spends one tick finding that it has stopped, and searches in the next.
        self.agenda.set(index, tick + moving + 1);
    }

    #[inline(always)]
    fn destroy(&mut self, fleet: &mut [Harvester], player: usize, depot: usize, tick: Tick) {
        let base = &mut self.bases[player];
        base.depots[depot].is_usable = false;
        base.depots[depot].is_destroyed = true;
        if depot == HQ {
            base.production = Production::Over;
        }
        self.report_depot(tick, player, depot, What::Destroyed);
        if !R::BASIC {
            // A search looks round the nearest depot, which may now be another.
            self.wake_sleepers(tick, 0);
        }
        let bound_here = [Task::Returning(depot), Task::QueueingAtDepot(depot), Task::Unloading(depot)];
        for harvester in fleet.iter_mut().filter(|it| it.player == player && bound_here.contains(&it.task)) {
            self.interrupt(harvester, tick);
            self.tell(tick, harvester, What::LosesDepot);
            harvester.task = Task::Full;
            self.agenda.set(harvester.index, tick);
        }
    }

    #[inline(always)]
    fn report_depot(&mut self, tick: Tick, player: usize, depot: usize, what: What) {
        self.report(tick, player, Subject::Depot(depot), self.bases[player].depots[depot].at, what);
    }
}
