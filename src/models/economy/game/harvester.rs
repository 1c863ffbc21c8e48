//! The harvester's cycle: search, gather, return, deposit.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::Game;
use super::base::Yard;
use crate::model::Observer;
use crate::models::agenda::{NEVER, Tick, Turn};
use crate::models::economy::drive::{Arrival, Reach};
use crate::models::economy::event::{Event, Subject, What};
use crate::models::economy::geometry::{EQUAL, Point, Tile};
use crate::models::economy::ore::Pick;
use crate::models::economy::route::Glance;
use crate::models::economy::world::Depot;

/// What a harvester is doing until its next turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Task {
    Idle,
    Gathering(Pick),
    Returning(usize),
    Manual,
}

#[derive(Debug, Clone, Copy)]
pub struct Harvester {
    /// Its place in the fleet, from 0 for the oldest.
    pub index: usize,
    pub task: Task,
    pub cargo: u64,
    last_delivery: Option<Tick>,
    /// Where it will be at its next turn.
    pub at: Point,
    /// Its last drive: from where and to where, the tick of setting off, and where a tick more than it
    /// needs would lead.
    pub from: Point,
    pub goal: Point,
    pub since: Tick,
    rolled: Point,
}

impl Harvester {
    pub fn new(index: usize, at: Point) -> Self {
        Self { index, task: Task::Idle, cargo: 0, last_delivery: None, at, from: at, goal: at, since: 0, rolled: at }
    }
}

impl<S: Simd, O: Observer<Event>> Game<'_, S, O> {
    /// Gives a harvester its turn in `tick`, and any more that come before `rival`. Like each of its steps,
    /// it returns the tick of the harvester's next turn.
    ///
    /// A harvester often has many turns in a row. Testing for that with a branch lets the processor start
    /// on whichever turn it guesses is next, while it is still working out when this drive ends.
    #[inline(always)]
    pub(super) fn act(&mut self, harvester: &mut Harvester, mut tick: Tick, rival: Turn) -> Tick {
        let mut until = rival.first_tick_after(harvester.index).min(self.base.next_tick);
        loop {
            match harvester.task {
                Task::Gathering(pick) => {
                    let full = self.harvest(harvester, pick, tick);
                    if full {
                        // It chooses next tick. Only an order can change the choice by then, and that chooses again.
                        tick = self.head_home(harvester, tick + 1);
                        if tick >= until {
                            return tick;
                        }
                        continue;
                    }
                    // It keeps its target for the rest of this tick.
                    (harvester.task, harvester.at, tick) = (Task::Idle, harvester.rolled, tick + 1);
                }
                Task::Returning(depot) => {
                    self.deposit(harvester, depot, tick);
                    (harvester.task, tick, until) = (Task::Idle, tick + 1, until.min(self.base.next_tick));
                }
                Task::Idle | Task::Manual => {}
            }
            if tick >= until {
                return tick;
            }
            tick = self.search(harvester, tick);
            if tick >= until {
                return tick;
            }
        }
    }

    #[inline(always)]
    fn search(&mut self, harvester: &mut Harvester, tick: Tick) -> Tick {
        let Some((pick, centre)) = self.ore.nearest(self.simd, harvester.at) else {
            self.tell(tick, harvester, What::FindsNoOre);
            harvester.task = Task::Idle;
            return NEVER;
        };
        if self.rules.claim_ore {
            self.ore.take(self.simd, pick);
        }
        self.tell(tick, harvester, What::Seeks { tile: centre });
        harvester.task = Task::Gathering(pick);
        // Picking the tile was this tick's decision, so it cannot harvest before the next.
        self.set_off(harvester, centre, tick, self.rules.harvest_reach, 1.0)
    }

    /// Returns whether the harvester is now full enough to go home.
    #[inline(always)]
    fn harvest(&mut self, harvester: &mut Harvester, pick: Pick, tick: Tick) -> bool {
        let found = self.rules.claim_ore || self.ore.take(self.simd, pick);
        let value = select_unpredictable(found, self.value(pick.tile), 0);
        let load = harvester.cargo + value;
        let cargo = load.min(self.rules.capacity);
        harvester.cargo = cargo;
        self.ledger.overflow += load - cargo;
        self.ledger.arrive(tick, found);
        self.tell(tick, harvester, if found { What::Harvests { value, cargo } } else { What::WastesTrip });
        cargo >= self.rules.full_load
    }

    /// Chooses a depot in `tick`, and sets off for it.
    #[inline(always)]
    pub(super) fn head_home(&mut self, harvester: &mut Harvester, tick: Tick) -> Tick {
        let Some(depot) = nearest_depot(self.depots, harvester.at) else {
            harvester.task = Task::Idle;
            return tick + 1;
        };
        harvester.task = Task::Returning(depot);
        self.set_off(harvester, self.depots[depot].at, tick, self.rules.deposit_reach, 0.0)
    }

    #[inline(always)]
    fn deposit(&mut self, harvester: &mut Harvester, depot: usize, tick: Tick) {
        let credits = std::mem::take(&mut harvester.cargo);
        self.ledger.deposit(self.rules, tick, harvester.last_delivery.replace(tick), credits);
        self.tell(tick, harvester, What::Deposits { credits, depot });
        if self.base.yard == Yard::Free {
            self.base.next_tick = tick + 1;
        }
    }

    /// Starts a drive in `tick`, to end no sooner than `earliest` ticks later.
    #[inline(always)]
    fn set_off(&mut self, harvester: &mut Harvester, goal: Point, tick: Tick, reach: Reach, earliest: f64) -> Tick {
        let (pace, land, from) = (self.rules.pace, &self.map.land, harvester.at);
        let Arrival { ticks, at, rolled } = match self.router.glance(self.simd, land, from, goal) {
            Glance::Straight => pace.arrive_straight(from, goal, reach, earliest),
            Glance::RoundOneLake(route) => pace.arrive(&route, reach, earliest),
            Glance::Unclear => match pace.arrive_straight(from, goal, reach, earliest) {
                // If even a straight drive would outlast the match, the route does not matter.
                soonest if tick + soonest.ticks > self.rules.last_tick => soonest,
                _ => pace.arrive(self.router.route(self.simd, land, from, goal), reach, earliest),
            },
        };
        *harvester = Harvester { at, from, goal, since: tick, rolled, ..*harvester };
        tick + ticks
    }

    /// Stops a harvester where it is as `tick` begins. That is rare, so its route is found again, not kept.
    #[inline(always)]
    pub(super) fn halt(&mut self, harvester: &mut Harvester, tick: Tick) {
        if harvester.task != Task::Idle {
            let route = self.router.route(self.simd, &self.map.land, harvester.from, harvester.goal);
            (harvester.task, harvester.at) = (Task::Idle, self.rules.pace.position(route, tick - harvester.since));
        }
    }

    #[inline(always)]
    pub(super) fn value(&self, tile: Tile) -> u64 {
        self.rules.values[usize::from(self.map.gems.contains(tile))]
    }

    #[inline(always)]
    pub(super) fn tell(&mut self, tick: Tick, harvester: &Harvester, what: What) {
        self.report(tick, Subject::Harvester(harvester.index), harvester.at, what);
    }
}

/// Of equally near depots the first wins, which is the HQ and then by name.
#[inline(always)]
fn nearest_depot(depots: &[Depot], from: Point) -> Option<usize> {
    if let [only] = depots {
        return only.usable.then_some(0);
    }
    let mut best = (f64::INFINITY, 0);
    for (index, depot) in depots.iter().enumerate() {
        let distance = from.distance(depot.at);
        best = select_unpredictable(depot.usable & (distance < best.0 - EQUAL), (distance, index), best);
    }
    best.0.is_finite().then_some(best.1)
}
