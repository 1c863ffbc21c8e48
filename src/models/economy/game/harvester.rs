//! The harvester's cycle: search, gather, return, deposit.

use fearless_simd::Simd;

use super::Game;
use super::base::Yard;
use crate::model::Observer;
use crate::models::economy::agenda::{NEVER, Tick};
use crate::models::economy::drive::{Arrival, Reach};
use crate::models::economy::event::{Event, Subject, What};
use crate::models::economy::geometry::{EQUAL, Point, Tile};

/// What a harvester is doing until its next turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Task {
    Idle,
    Gathering(Tile),
    Returning(usize),
    Manual,
}

#[derive(Debug, Clone, Copy)]
pub struct Harvester {
    pub task: Task,
    pub cargo: u64,
    last_delivery: Option<Tick>,
    /// Where it is, if idle. Otherwise it set off from here for `goal`, in the tick `since`.
    pub at: Point,
    pub goal: Point,
    pub since: Tick,
    pub arrival: Arrival,
}

impl Harvester {
    pub fn new(at: Point) -> Self {
        Self { task: Task::Idle, cargo: 0, last_delivery: None, at, goal: at, since: 0, arrival: Arrival::default() }
    }
}

impl<S: Simd, O: Observer<Event>> Game<'_, S, O> {
    /// Gives a harvester its turn. Each step returns the tick of its next.
    #[inline(always)]
    pub(super) fn act(&mut self, index: usize, tick: Tick) {
        let harvester = &self.fleet[index];
        let next = match harvester.task {
            Task::Gathering(tile) => self.harvest(index, tile, tick),
            Task::Returning(depot) => self.deposit(index, depot, tick),
            task => self.search(index, if task == Task::Idle { harvester.at } else { harvester.arrival.at }, tick),
        };
        self.agenda.set(index, next);
    }

    #[inline(always)]
    fn search(&mut self, index: usize, at: Point, tick: Tick) -> Tick {
        let Some(tile) = self.ore.nearest(self.simd, at) else {
            self.report(tick, Subject::Harvester(index), at, What::FindsNoOre);
            return self.rest(index, at, NEVER);
        };
        if self.rules.claim_ore {
            self.ore.take(tile);
        }
        self.report(tick, Subject::Harvester(index), at, What::Seeks { tile: tile.centre() });
        self.fleet[index].task = Task::Gathering(tile);
        // Picking the tile was this tick's decision, so it cannot harvest before the next.
        self.set_off(index, at, tile.centre(), tick, self.rules.harvest_reach, 1.0)
    }

    #[inline(always)]
    fn harvest(&mut self, index: usize, tile: Tile, tick: Tick) -> Tick {
        let found = self.rules.claim_ore || self.ore.take(tile);
        let value = self.value(tile) * u64::from(found);
        let harvester = &mut self.fleet[index];
        let (arrival, load) = (harvester.arrival, harvester.cargo + value);
        let cargo = load.min(self.rules.capacity);
        harvester.cargo = cargo;
        self.ledger.overflow += load - cargo;
        self.ledger.arrive(tick, found);
        let what = if found { What::Harvests { value, cargo } } else { What::WastesTrip };
        self.report(tick, Subject::Harvester(index), arrival.at, what);
        if cargo >= self.rules.full_load {
            // It chooses next tick. Only an order can change the choice by then, and that chooses again.
            self.head_home(index, arrival.at, tick + 1)
        } else {
            // It keeps its target for the rest of this tick.
            self.rest(index, arrival.rolled, tick + 1)
        }
    }

    /// Chooses a depot in `tick`, and sets off for it.
    #[inline(always)]
    pub(super) fn head_home(&mut self, index: usize, at: Point, tick: Tick) -> Tick {
        let (mut nearest, mut least) = (None, f64::INFINITY);
        for (depot, place) in self.depots.iter().enumerate().filter(|(_, place)| place.usable) {
            // Tie-break: the HQ, then by name, which is the order of the depots.
            let distance = at.distance(place.at);
            if nearest.is_none() || distance < least - EQUAL {
                (nearest, least) = (Some(depot), distance);
            }
        }
        let Some(depot) = nearest else { return self.rest(index, at, tick + 1) };
        self.fleet[index].task = Task::Returning(depot);
        self.set_off(index, at, self.depots[depot].at, tick, self.rules.deposit_reach, 0.0)
    }

    #[inline(always)]
    fn deposit(&mut self, index: usize, depot: usize, tick: Tick) -> Tick {
        let harvester = &mut self.fleet[index];
        let (at, credits) = (harvester.arrival.at, std::mem::take(&mut harvester.cargo));
        self.ledger.deposit(self.rules, tick, harvester.last_delivery.replace(tick), credits);
        self.report(tick, Subject::Harvester(index), at, What::Deposits { credits, depot });
        if self.base.yard == Yard::Free {
            self.base.next_tick = tick + 1;
        }
        self.rest(index, at, tick + 1)
    }

    #[inline(always)]
    fn rest(&mut self, index: usize, at: Point, until: Tick) -> Tick {
        (self.fleet[index].task, self.fleet[index].at) = (Task::Idle, at);
        until
    }

    /// Starts a drive in `tick`, to end no sooner than `earliest` ticks later.
    #[inline(always)]
    fn set_off(&mut self, index: usize, at: Point, goal: Point, tick: Tick, reach: Reach, earliest: f64) -> Tick {
        let (pace, land) = (self.rules.pace, &self.map.land);
        let arrival = if self.router.is_plainly_clear(self.simd, land, at, goal) {
            pace.arrive_straight(at, goal, reach, earliest)
        } else {
            pace.arrive(self.router.route(self.simd, land, at, goal), reach, earliest)
        };
        let harvester = &mut self.fleet[index];
        (harvester.at, harvester.goal, harvester.since, harvester.arrival) = (at, goal, tick, arrival);
        tick + arrival.ticks
    }

    /// Where a harvester is as `tick` begins. Few drives are cut short, so routes are found again, not kept.
    pub(super) fn position(&mut self, index: usize, tick: Tick) -> Point {
        let Harvester { task, at, goal, since, .. } = self.fleet[index];
        if task == Task::Idle {
            return at;
        }
        self.rules.pace.position(self.router.route(self.simd, &self.map.land, at, goal), tick - since)
    }

    #[inline(always)]
    pub(super) fn value(&self, tile: Tile) -> u64 {
        self.rules.values[usize::from(self.map.gems.contains(tile))]
    }
}
