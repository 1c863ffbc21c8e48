//! The harvester's cycle: search, drive to a tile, harvest, drive to a depot, unload.
//!
//! Each step takes the tick that it happens in, and returns what comes [`Next`].

use std::hint::{cold_path, select_unpredictable};

use fearless_simd::Simd;

use super::Game;
use super::rule_set::RuleSet;
use crate::model::Observer;
use crate::models::agenda::{NEVER, Tick, Turn};
use crate::models::economy::drive::Arrival;
use crate::models::economy::event::{Event, What};
use crate::models::economy::geometry::Point;
use crate::models::economy::ore::Pick;
use crate::models::economy::rules::PlayerRules;
use crate::models::economy::trip::Trip;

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
    /// It has a full load, and will choose a depot.
    Full,
    /// It drives to a depot.
    Returning(usize),
    QueueingAtDepot(usize),
    Unloading(usize),
    WaitingForOre,
    WaitingForDepot,
}

/// What follows one step of a harvester's cycle.
#[derive(Debug, Clone, Copy)]
pub enum Next {
    /// It stays where it is until its turn in this tick.
    Turn(Tick),
    /// It sets off in the tick `start`, and has its turn when it is within reach of `goal`.
    Drive { goal: Point, start: Tick },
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
    /// The centre of the tile that it last harvested, unless it has been ordered away since. Only a radius needs it.
    pub last_harvest: Option<Point>,
}

impl<S: Simd, O: Observer<Event>, R: RuleSet> Game<'_, S, O, R> {
    /// Gives a harvester its turn in `tick`, and any more that come before the turn of the `runner_up`. Returns the
    /// tick of its next.
    ///
    /// A harvester often has many turns in a row. Testing for that with a branch lets the processor start
    /// on whichever turn it guesses is next, while it is still working out when this drive ends.
    #[inline(always)]
    pub(super) fn act(&mut self, harvester: &mut Harvester, mut tick: Tick, runner_up: Turn) -> Tick {
        self.turn_to(harvester);
        self.pause = runner_up.first_tick_after(harvester.index).min(self.horizon);
        loop {
            self.regrow(tick);
            let mut next = match harvester.task {
                Task::Seeking(pick) => self.reach_tile(harvester, pick, tick),
                Task::Harvesting(value) if !R::BASIC => self.finish_harvest(harvester, value, tick),
                Task::Returning(depot) => self.reach_depot(harvester, depot, tick),
                _ => self.end_wait(harvester, tick),
            };
            // A search follows at once, unless something else has to happen first.
            if let (Task::Idle, Next::Turn(tick)) = (harvester.task, next)
                && tick < self.pause
                && !self.is_growth_due(tick)
            {
                next = self.search(harvester, tick);
            }
            tick = match next {
                Next::Turn(tick) => tick,
                Next::Drive { goal, start } => self.set_off(harvester, goal, start),
            };
            if tick >= self.pause {
                return tick;
            }
        }
    }

    /// The less common turns, which mostly end a wait.
    #[inline(always)]
    fn end_wait(&mut self, harvester: &mut Harvester, tick: Tick) -> Next {
        match harvester.task {
            Task::Unloading(depot) if !R::BASIC => self.deposit(harvester, depot, tick),
            // The place was handed over in the last tick, and the work counts from then.
            Task::QueueingAtTile if !R::BASIC => {
                self.base_of(harvester).ledger.queue_ticks += tick - 1 - harvester.since;
                if self.stock.tiles[harvester.tile].has_ore {
                    return self.start_harvest(harvester, tick - 1, tick);
                }
                self.leave_tile(harvester, tick);
                self.load(harvester, false, 0, tick)
            }
            Task::QueueingAtDepot(depot) if !R::BASIC => {
                self.base_of(harvester).ledger.queue_ticks += tick - 1 - harvester.since;
                self.start_unloading(harvester, depot, tick - 1, tick)
            }
            Task::WaitingForDepot if !R::BASIC => {
                self.base_of(harvester).ledger.idle_ticks += tick - harvester.since;
                self.head_home(harvester, tick)
            }
            Task::Full => self.head_home(harvester, tick),
            task => {
                if matches!(task, Task::WaitingForOre) {
                    self.base_of(harvester).ledger.idle_ticks += tick - harvester.since;
                }
                harvester.task = Task::Idle;
                Next::Turn(tick)
            }
        }
    }

    #[inline(always)]
    fn search(&mut self, harvester: &mut Harvester, tick: Tick) -> Next {
        let rules = self.own_rules;
        let Some((pick, centre)) = self.choose_tile(harvester) else {
            cold_path();
            self.tell(tick, harvester, What::FindsNoOre);
            let delivers = !R::BASIC && rules.search_radius.is_some() && harvester.cargo > 0;
            return match self.bases[self.owner(harvester)].nearest_depot(harvester.at) {
                Some(depot) if delivers => self.drive_to_depot(harvester, depot, tick),
                _ => self.sleep(harvester, Task::WaitingForOre, tick),
            };
        };
        if !R::BASIC {
            harvester.tile = self.stock.head_for::<R>(self.board.map, pick, harvester.player, self.claims_ore());
        } else if self.claims_ore() {
            self.stock.offers[0].take(self.simd, pick);
        }
        self.tell(tick, harvester, What::Seeks { tile: self.original(centre) });
        harvester.task = Task::Seeking(pick);
        Next::Drive { goal: centre, start: tick }
    }

    #[inline(always)]
    fn reach_tile(&mut self, harvester: &mut Harvester, pick: Pick, tick: Tick) -> Next {
        if R::BASIC {
            let is_found = self.claims_ore() || self.stock.offers[0].take(self.simd, pick);
            self.stock.count_harvest(is_found, tick);
            let value = self.board.map.price(pick.tile(), self.rules.prices);
            return self.load(harvester, is_found, value, tick);
        }
        if self.claims_ore() && self.stock.drop_claim(harvester.tile, harvester.player) {
            self.wake_sleepers(tick, harvester.index);
        }
        if !self.stock.tiles[harvester.tile].has_ore {
            self.stock.leave::<R>(harvester.tile);
            self.load(harvester, false, 0, tick)
        } else if self.stock.enter::<R>(harvester, self.own_rules.harvesters_per_tile) {
            self.start_harvest(harvester, tick, tick)
        } else {
            self.tell(tick, harvester, What::QueuesAtTile);
            harvester.stand(Task::QueueingAtTile, tick);
            Next::Turn(NEVER)
        }
    }

    /// Sets aside all that a harvester will take from its tile, in goes that count from `start`.
    #[inline(always)]
    fn start_harvest(&mut self, harvester: &mut Harvester, start: Tick, tick: Tick) -> Next {
        let rules = self.own_rules;
        let (goes, value) = harvester.plan_harvest(rules, self.stock.tiles[harvester.tile].left);
        self.stock.set_aside::<R>(harvester.tile, value);
        self.review_regrowth();
        let end = start + goes * rules.harvest_ticks;
        if end <= tick {
            return self.finish_harvest(harvester, value, tick);
        }
        self.tell(tick, harvester, What::StartsHarvest { goes });
        harvester.stand(Task::Harvesting(value), start);
        Next::Turn(end.min(NEVER))
    }

    #[inline(always)]
    fn finish_harvest(&mut self, harvester: &mut Harvester, value: u64, tick: Tick) -> Next {
        self.stock.remove(self.board.map, self.mines, harvester.tile, value);
        self.stock.count_harvest(true, tick);
        self.review_regrowth();
        self.leave_tile(harvester, tick);
        if R::NARROW_SEARCHES {
            harvester.last_harvest = Some(harvester.goal);
        }
        self.load(harvester, true, value, tick)
    }

    /// Gives up a place at a tile, or in its queue. The harvester that gets the place has its turn in the next tick.
    #[inline(always)]
    pub(super) fn leave_tile(&mut self, harvester: &Harvester, tick: Tick) {
        if let Some(next) = self.stock.give_up_place::<R>(harvester) {
            self.wake(next, tick + 1);
        }
        self.stock.leave::<R>(harvester.tile);
    }

    /// Ends a visit to a tile: loads `value` if the ore `is_found`, and heads home if that makes a full load.
    #[inline(always)]
    fn load(&mut self, harvester: &mut Harvester, is_found: bool, value: u64, tick: Tick) -> Next {
        let rules = self.own_rules;
        // Whether a trip is wasted is too random for a branch.
        let offered = harvester.cargo + select_unpredictable(is_found, value, 0);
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
        Next::Turn(tick + 1)
    }

    /// Chooses a depot in `tick`, and sets off for it.
    #[inline(always)]
    fn head_home(&mut self, harvester: &mut Harvester, tick: Tick) -> Next {
        match self.bases[self.owner(harvester)].nearest_depot(harvester.at) {
            Some(depot) => self.drive_to_depot(harvester, depot, tick),
            None if !R::BASIC && self.own_rules.waits_for_depot() => self.sleep(harvester, Task::WaitingForDepot, tick),
            None => {
                harvester.task = Task::Idle;
                Next::Turn(tick + 1)
            }
        }
    }

    #[inline(always)]
    fn drive_to_depot(&mut self, harvester: &mut Harvester, depot: usize, tick: Tick) -> Next {
        let goal = self.base_of(harvester).depots[depot].at;
        harvester.task = Task::Returning(depot);
        Next::Drive { goal, start: tick }
    }

    #[inline(always)]
    fn reach_depot(&mut self, harvester: &mut Harvester, depot: usize, tick: Tick) -> Next {
        let docks = self.own_rules.docks;
        if R::BASIC || self.base_of(harvester).depots[depot].docks.enter(harvester.index, docks) {
            return self.start_unloading(harvester, depot, tick, tick);
        }
        self.tell(tick, harvester, What::QueuesAtDepot { depot });
        harvester.stand(Task::QueueingAtDepot(depot), tick);
        Next::Turn(NEVER)
    }

    /// Unloads at a dock that the harvester has had since `start`.
    #[inline(always)]
    fn start_unloading(&mut self, harvester: &mut Harvester, depot: usize, start: Tick, tick: Tick) -> Next {
        let end = start + self.own_rules.unload_ticks;
        if R::BASIC || end <= tick {
            return self.deposit(harvester, depot, tick);
        }
        self.tell(tick, harvester, What::StartsUnloading { depot });
        harvester.stand(Task::Unloading(depot), start);
        Next::Turn(end)
    }

    #[inline(always)]
    fn deposit(&mut self, harvester: &mut Harvester, depot: usize, tick: Tick) -> Next {
        let rules = self.own_rules;
        let credits = std::mem::take(&mut harvester.cargo);
        let base = &mut self.bases[self.owner(harvester)];
        base.ledger.deposit(rules, tick, harvester.last_delivery.replace(tick), credits);
        if base.is_saving_up {
            base.next_tick = tick + 1;
            self.lower_horizon(tick + 1);
        }
        self.tell(tick, harvester, What::Deposits { credits, depot });
        if !R::BASIC {
            self.leave_dock(harvester, depot, tick);
        }
        harvester.task = Task::Idle;
        Next::Turn(tick + 1)
    }

    /// Gives up a dock, or a place in its queue. The harvester that gets the dock has its turn in the next tick.
    #[inline(always)]
    pub(super) fn leave_dock(&mut self, harvester: &Harvester, depot: usize, tick: Tick) {
        if let Some(next) = self.base_of(harvester).depots[depot].docks.leave(harvester) {
            self.wake(next, tick + 1);
        }
    }

    /// Starts a drive in `tick`, and returns the tick of arrival.
    #[inline(always)]
    fn set_off(&mut self, harvester: &mut Harvester, goal: Point, tick: Tick) -> Tick {
        let rules = self.own_rules;
        // Picking a tile takes a tick, so harvesting starts in the next at the earliest. Unloading can start at once.
        let is_seeking = matches!(harvester.task, Task::Seeking(_));
        let (reach, earliest) = if is_seeking { (rules.harvest_reach, 1.0) } else { (rules.deposit_reach, 0.0) };
        let trip = Trip { from: harvester.at, goal, pace: rules.pace, reach, earliest };
        let ticks_left = self.rules.last_tick.saturating_sub(tick);
        let Arrival { ticks, at, rolled } = trip.arrival(self.simd, self.router, &self.board.map.land, ticks_left);
        harvester.from = trip.from;
        harvester.goal = goal;
        harvester.since = tick;
        harvester.at = at;
        harvester.rolled = rolled;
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

    /// The goes that it spends on a tile with `left` on it, and the value that they take. It goes on until it has a
    /// full load, but makes at least one go and takes no more than fits.
    #[inline(always)]
    fn plan_harvest(&self, rules: &PlayerRules, left: u64) -> (u64, u64) {
        let Some(amount) = rules.harvest_amount else { return (1, left) };
        let most = left.min(rules.capacity - self.cargo);
        let wanted = rules.full_load.saturating_sub(self.cargo).max(1).min(most);
        // No load exceeds 32 bits, which divide more quickly.
        let goes = u64::from((wanted as u32).div_ceil(amount as u32));
        (goes, most.min(goes * amount))
    }
}
