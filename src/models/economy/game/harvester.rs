//! The harvester's cycle: search, drive to a tile, harvest, drive to a depot, unload.
//!
//! Each step takes the tick that it happens in, and returns the tick of the harvester's next turn.

use fearless_simd::Simd;

use super::Game;
use crate::model::Observer;
use crate::models::agenda::{NEVER, Tick, Turn};
use crate::models::economy::drive::{Arrival, Reach};
use crate::models::economy::event::{Event, What};
use crate::models::economy::geometry::Point;
use crate::models::economy::ore::Pick;
use crate::models::economy::route::Glance;
use crate::models::economy::rules::PlayerRules;

/// What a harvester is doing until its next turn. A `usize` is one of its player's depots.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Task {
    /// It will search for ore.
    #[default]
    Idle,
    /// It drives to where it was ordered, and will then search.
    Manual,
    /// It drives to a tile.
    Seeking(Pick),
    QueueingAtTile,
    /// It works a tile, from which it has set this value aside.
    Harvesting(u64),
    /// It drives to a depot.
    Returning(usize),
    QueueingAtDepot(usize),
    Unloading(usize),
    WaitingForOre,
    WaitingForDepot,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Harvester {
    /// Its place among all players' harvesters, from 0 for the oldest.
    pub index: usize,
    pub player: usize,
    /// Its place among its own player's.
    pub number: usize,
    pub task: Task,
    /// The tick in which its task began.
    pub since: Tick,
    pub cargo: u64,
    pub last_delivery: Option<Tick>,
    /// Where it will be at its next turn.
    pub at: Point,
    /// The two ends of its last drive.
    pub from: Point,
    pub goal: Point,
    /// Where it rolls on to if it takes a tile without stopping.
    pub rolled: Point,
    /// The stock's number for the tile that it last chose. Unused in a basic match.
    pub tile: usize,
    /// The centre of the tile that it last harvested, unless it has been ordered away since.
    pub last_harvest: Option<Point>,
}

impl<S: Simd, O: Observer<Event>, const BASIC: bool> Game<'_, S, O, BASIC> {
    /// Gives a harvester its turn in `tick`, and any more that come before the turn of the `runner_up`.
    ///
    /// A harvester often has many turns in a row. Testing for that with a branch lets the processor start
    /// on whichever turn it guesses is next, while it is still working out when this drive ends.
    #[inline(always)]
    pub(super) fn act(&mut self, harvester: &mut Harvester, mut tick: Tick, runner_up: Turn) -> Tick {
        let mut others_due = runner_up.first_tick_after(harvester.index);
        loop {
            tick = match harvester.task {
                Task::Idle | Task::Manual => tick,
                Task::Seeking(pick) => self.reach_tile(harvester, pick, tick),
                Task::Returning(depot) => self.reach_depot(harvester, depot, tick),
                _ => self.end_wait(harvester, tick),
            };
            if !BASIC {
                // That step may have woken another harvester.
                others_due = self.agenda.rival(harvester.index).first_tick_after(harvester.index);
            }
            if tick >= others_due.min(self.horizon) {
                return tick;
            }
            if matches!(harvester.task, Task::Idle | Task::Manual) {
                tick = self.search(harvester, tick);
                if tick >= others_due.min(self.horizon) {
                    return tick;
                }
            }
        }
    }

    /// The turn of a harvester that has been standing still.
    #[inline(always)]
    fn end_wait(&mut self, harvester: &mut Harvester, tick: Tick) -> Tick {
        match harvester.task {
            Task::Harvesting(value) if !BASIC => self.finish_harvest(harvester, value, tick),
            Task::Unloading(depot) if !BASIC => self.deposit(harvester, depot, tick),
            // The place was handed over in the last tick, and the work counts from then.
            Task::QueueingAtTile if !BASIC => {
                self.base_of(harvester).ledger.queue_ticks += tick - 1 - harvester.since;
                self.start_harvest(harvester, tick - 1, tick)
            }
            Task::QueueingAtDepot(depot) if !BASIC => {
                self.base_of(harvester).ledger.queue_ticks += tick - 1 - harvester.since;
                self.start_unloading(harvester, depot, tick - 1, tick)
            }
            Task::WaitingForDepot if !BASIC => {
                self.base_of(harvester).ledger.idle_ticks += tick - harvester.since;
                self.head_home(harvester, tick)
            }
            _ => {
                self.base_of(harvester).ledger.idle_ticks += tick - harvester.since;
                harvester.task = Task::Idle;
                tick
            }
        }
    }

    #[inline(always)]
    fn search(&mut self, harvester: &mut Harvester, tick: Tick) -> Tick {
        let rules = self.rules_of(harvester);
        self.regrow(tick);
        let Some((pick, centre)) = self.choose_tile(harvester) else {
            self.tell(tick, harvester, What::FindsNoOre);
            let delivers = !BASIC && rules.search_radius.is_some() && harvester.cargo > 0;
            return match self.bases[self.owner(harvester)].nearest_depot(harvester.at) {
                Some(depot) if delivers => self.drive_to_depot(harvester, depot, tick),
                _ => self.sleep(harvester, Task::WaitingForOre, tick),
            };
        };
        if !BASIC {
            harvester.tile = self.stock.head_for(self.board.map, pick, harvester.player, rules.claim_ore);
        } else if rules.claim_ore {
            self.stock.offers[0].take(self.simd, pick);
        }
        self.tell(tick, harvester, What::Seeks { tile: self.original(centre) });
        harvester.task = Task::Seeking(pick);
        // Picking the tile was this tick's decision, so it cannot harvest before the next.
        self.set_off(harvester, centre, tick, rules.harvest_reach, 1.0)
    }

    #[inline(always)]
    fn reach_tile(&mut self, harvester: &mut Harvester, pick: Pick, tick: Tick) -> Tick {
        let rules = self.rules_of(harvester);
        if BASIC {
            let is_found = rules.claim_ore || self.stock.offers[0].take(self.simd, pick);
            self.stock.count_harvest(is_found, tick);
            let value = self.board.map.price(pick.tile, self.rules.prices);
            return self.load(harvester, is_found, value, tick);
        }
        self.regrow(tick);
        if rules.claim_ore && self.stock.drop_claim(harvester.tile, harvester.player) {
            self.wake_sleepers(tick, harvester.index);
        }
        let tile = &mut self.stock.tiles[harvester.tile];
        if !tile.has_ore {
            self.stock.leave(harvester.tile);
            self.load(harvester, false, 0, tick)
        } else if tile.places.enter(harvester.index, rules.harvesters_per_tile) {
            self.start_harvest(harvester, tick, tick)
        } else {
            self.tell(tick, harvester, What::QueuesAtTile);
            harvester.stand(Task::QueueingAtTile, tick);
            NEVER
        }
    }

    /// Sets aside all that a harvester will take from its tile, in goes that count from `start`.
    #[inline(always)]
    fn start_harvest(&mut self, harvester: &mut Harvester, start: Tick, tick: Tick) -> Tick {
        let rules = self.rules_of(harvester);
        self.regrow(tick);
        let Some(value) = self.stock.set_aside(harvester.tile, harvester.appetite(rules)) else {
            self.leave_tile(harvester, tick);
            return self.load(harvester, false, 0, tick);
        };
        self.review_regrowth();
        let goes = rules.harvest_amount.map_or(1, |amount| value.div_ceil(amount));
        let end = start + goes * rules.harvest_ticks;
        if end <= tick {
            return self.finish_harvest(harvester, value, tick);
        }
        self.tell(tick, harvester, What::StartsHarvest { goes });
        harvester.stand(Task::Harvesting(value), start);
        end.min(NEVER)
    }

    #[inline(always)]
    fn finish_harvest(&mut self, harvester: &mut Harvester, value: u64, tick: Tick) -> Tick {
        self.regrow(tick);
        self.stock.remove(self.board.map, self.mines, harvester.tile, value);
        self.stock.count_harvest(true, tick);
        self.review_regrowth();
        self.leave_tile(harvester, tick);
        harvester.last_harvest = Some(harvester.goal);
        self.load(harvester, true, value, tick)
    }

    /// Gives up a place at a tile, or in its queue.
    #[inline(always)]
    pub(super) fn leave_tile(&mut self, harvester: &Harvester, tick: Tick) {
        if let Some(next) = self.stock.tiles[harvester.tile].places.leave(harvester) {
            self.agenda.set(next, tick + 1);
        }
        self.stock.leave(harvester.tile);
    }

    /// Ends a visit to a tile: loads `value` if the ore `is_found`, and heads home if that makes a full load.
    #[inline(always)]
    fn load(&mut self, harvester: &mut Harvester, is_found: bool, value: u64, tick: Tick) -> Tick {
        let rules = self.rules_of(harvester);
        // Whether a trip is wasted is too random for a branch.
        let offered = harvester.cargo + std::hint::select_unpredictable(is_found, value, 0);
        let cargo = offered.min(rules.capacity);
        harvester.cargo = cargo;
        let ledger = &mut self.base_of(harvester).ledger;
        ledger.overflow += offered - cargo;
        ledger.wasted_trips += u64::from(!is_found);
        let tile = self.original(harvester.goal);
        self.tell(tick, harvester, if is_found { What::Harvests { tile, value, cargo } } else { What::WastesTrip });
        if cargo >= rules.full_load {
            // It chooses a depot next tick. If the depots change by then, the base has it choose again.
            return self.head_home(harvester, tick + 1);
        }
        harvester.task = Task::Idle;
        harvester.at = harvester.rolled;
        tick + 1
    }

    /// Chooses a depot in `tick`, and sets off for it.
    #[inline(always)]
    pub(super) fn head_home(&mut self, harvester: &mut Harvester, tick: Tick) -> Tick {
        match self.bases[self.owner(harvester)].nearest_depot(harvester.at) {
            Some(depot) => self.drive_to_depot(harvester, depot, tick),
            None if !BASIC && self.rules_of(harvester).waits_for_depot() => {
                self.sleep(harvester, Task::WaitingForDepot, tick)
            }
            None => {
                harvester.task = Task::Idle;
                tick + 1
            }
        }
    }

    #[inline(always)]
    fn drive_to_depot(&mut self, harvester: &mut Harvester, depot: usize, tick: Tick) -> Tick {
        let goal = self.base_of(harvester).depots[depot].at;
        harvester.task = Task::Returning(depot);
        self.set_off(harvester, goal, tick, self.rules_of(harvester).deposit_reach, 0.0)
    }

    #[inline(always)]
    fn reach_depot(&mut self, harvester: &mut Harvester, depot: usize, tick: Tick) -> Tick {
        let docks = self.rules_of(harvester).docks;
        if BASIC || self.base_of(harvester).depots[depot].docks.enter(harvester.index, docks) {
            return self.start_unloading(harvester, depot, tick, tick);
        }
        self.tell(tick, harvester, What::QueuesAtDepot { depot });
        harvester.stand(Task::QueueingAtDepot(depot), tick);
        NEVER
    }

    /// Unloads at a dock that the harvester has had since `start`.
    #[inline(always)]
    fn start_unloading(&mut self, harvester: &mut Harvester, depot: usize, start: Tick, tick: Tick) -> Tick {
        let end = start + self.rules_of(harvester).unload_ticks;
        if BASIC || end <= tick {
            return self.deposit(harvester, depot, tick);
        }
        self.tell(tick, harvester, What::StartsUnloading { depot });
        harvester.stand(Task::Unloading(depot), start);
        end
    }

    #[inline(always)]
    fn deposit(&mut self, harvester: &mut Harvester, depot: usize, tick: Tick) -> Tick {
        let rules = self.rules_of(harvester);
        let credits = std::mem::take(&mut harvester.cargo);
        let base = &mut self.bases[self.owner(harvester)];
        base.ledger.deposit(rules, tick, harvester.last_delivery.replace(tick), credits);
        if base.is_saving_up {
            base.next_tick = tick + 1;
            self.horizon = tick + 1;
        }
        self.tell(tick, harvester, What::Deposits { credits, depot });
        if !BASIC {
            self.leave_dock(harvester, depot, tick);
        }
        harvester.task = Task::Idle;
        tick + 1
    }

    /// Gives up a dock, or a place in its queue.
    #[inline(always)]
    pub(super) fn leave_dock(&mut self, harvester: &Harvester, depot: usize, tick: Tick) {
        if let Some(next) = self.base_of(harvester).depots[depot].docks.leave(harvester) {
            self.agenda.set(next, tick + 1);
        }
    }

    /// Starts a drive in `tick`, to end no sooner than `earliest` ticks later.
    #[inline(always)]
    fn set_off(&mut self, harvester: &mut Harvester, goal: Point, tick: Tick, reach: Reach, earliest: f64) -> Tick {
        let (pace, land, from) = (self.rules_of(harvester).pace, &self.board.map.land, harvester.at);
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
}

impl Harvester {
    /// Starts a task that it does standing still.
    #[inline(always)]
    fn stand(&mut self, task: Task, since: Tick) {
        self.task = task;
        self.since = since;
        self.rolled = self.at;
    }

    /// The most that it takes from one tile: whole goes until it has a full load, but no more than fits.
    #[inline(always)]
    fn appetite(&self, rules: &PlayerRules) -> u64 {
        let Some(amount) = rules.harvest_amount else { return u64::MAX };
        let goes = rules.full_load.saturating_sub(self.cargo).div_ceil(amount).max(1);
        (goes * amount).min(rules.capacity - self.cargo)
    }
}
