//! One match, played from event to event.
//!
//! Nothing that a harvester meets while it drives can change its course, except an order. So setting off works out
//! the tick and place of arrival, and the harvester does nothing until then. The same goes for a stay at a tile or a
//! dock. Turns come in the order that stepping would give: by tick, and within a tick [`regrowth`], then each
//! player's [`base`], then each [`harvester`] from the oldest.
//!
//! The engine is compiled from this one source for each [`rule_set`].

mod base;
mod harvester;
mod interrupt;
mod ledger;
mod priority;
mod queue;
mod regrowth;
mod rule_set;
mod search;
mod stock;

use std::hint::cold_path;
use std::marker::PhantomData;

use fearless_simd::{Level, Simd, dispatch};

use super::event::{Event, Subject, What};
use super::geometry::Point;
use super::map::Mines;
use super::outcome::{Outcome, RivalOutcome};
use super::route::Router;
use super::rules::{PlayerRules, Rules};
use super::toss::Toss;
use super::world::{Board, World};
use crate::model::{Nobody, Observer};
use crate::models::agenda::{Agenda, NEVER, Tick};
use base::Base;
use harvester::{Harvester, Next, Task};
use rule_set::{Basic, Full, RuleSet, Solo};
use stock::Stock;

/// The memory that matches are played in.
#[derive(Debug, Default)]
pub struct Memory {
    world: World,
    stock: Stock,
    bases: Vec<Base>,
    fleet: Vec<Harvester>,
    agenda: Agenda,
    sleepers: Vec<usize>,
}

/// A match in play. The harvesters are kept apart from it, so that a method can borrow one of them as well.
struct Game<'a, S, O, R> {
    simd: S,
    rules: &'a Rules,
    /// The rules of the player whose harvester is acting.
    own_rules: &'a PlayerRules,
    board: Board<'a>,
    router: &'a mut Router,
    mines: &'a mut Mines,
    stock: &'a mut Stock,
    /// One for each player.
    bases: &'a mut [Base],
    /// Each harvester's next turn.
    agenda: &'a mut Agenda,
    /// The harvesters that have no next turn, because they have no ore or no depot to go to.
    sleepers: &'a mut Vec<usize>,
    /// The next tick that must start with regrowth and the bases. Harvesters play on by themselves until then.
    horizon: Tick,
    /// The acting harvester may take turns before this tick without getting ahead of another or of the horizon.
    pause: Tick,
    /// Whether a harvester that had no next turn has been given one since the agenda was last asked who is next.
    has_woken_others: bool,
    observer: &'a mut O,
    rule_set: PhantomData<R>,
}

/// Plays a match that nobody listens to.
pub fn play_unwatched(rules: &Rules, seed: u64, memory: &mut Memory) -> Outcome {
    // Few matches are watched, so only these get a copy of the engine for `Solo`.
    if rules.is_solo && !rules.is_basic {
        dispatch!(Level::new(), simd => play::<Solo>(simd, rules, seed, memory, &mut Nobody))
    } else {
        play_basic_or_full(rules, seed, memory, &mut Nobody)
    }
}

/// Plays a match for a listener. The engine is large, so all listeners share this one copy of it.
pub fn play_watched(
    rules: &Rules,
    seed: u64,
    memory: &mut Memory,
    mut listener: &mut dyn FnMut(f64, Event),
) -> Outcome {
    play_basic_or_full(rules, seed, memory, &mut listener)
}

fn play_basic_or_full(rules: &Rules, seed: u64, memory: &mut Memory, observer: &mut impl Observer<Event>) -> Outcome {
    if rules.is_basic {
        dispatch!(Level::new(), simd => play::<Basic>(simd, rules, seed, memory, observer))
    } else {
        dispatch!(Level::new(), simd => play::<Full>(simd, rules, seed, memory, observer))
    }
}

/// What this calls often is inlined into it, so as to be compiled for the vector instructions of `simd`.
#[inline(always)]
fn play<R: RuleSet>(
    simd: impl Simd,
    rules: &Rules,
    seed: u64,
    memory: &mut Memory,
    observer: &mut impl Observer<Event>,
) -> Outcome {
    let Memory { world, stock, bases, fleet, agenda, sleepers } = memory;
    let players = if R::RIVALS { rules.players.len() } else { 1 };
    let toss = Toss::new(seed, players);
    let layout = world.lay_out(rules, seed, toss.orientation);
    stock.reset(rules, layout.board.map);
    bases.resize_with(players, Base::default);
    for (player, base) in bases.iter_mut().enumerate() {
        base.reset(player, &rules.players[player], &layout);
    }
    fleet.clear();
    sleepers.clear();
    agenda.reset(rules.most_harvesters());
    let game = Game::<_, _, R> {
        simd,
        rules,
        own_rules: &rules.players[0],
        board: layout.board,
        router: layout.router,
        mines: layout.mines,
        stock,
        bases: &mut bases[..players],
        agenda,
        sleepers,
        horizon: 1,
        pause: 0,
        has_woken_others: false,
        observer,
        rule_set: PhantomData,
    };
    game.play(fleet, &toss.order[..players])
}

impl<S: Simd, O: Observer<Event>, R: RuleSet> Game<'_, S, O, R> {
    #[inline(always)]
    fn play(mut self, fleet: &mut Vec<Harvester>, order: &[usize]) -> Outcome {
        self.report_depots();
        while self.horizon <= self.rules.last_tick {
            let tick = self.horizon;
            self.regrow(tick);
            self.horizon = self.rules.last_tick + 1;
            for &player in order {
                if self.bases[player].next_tick == tick {
                    self.run_base(fleet, player, tick);
                }
                self.horizon = self.horizon.min(self.bases[player].next_tick);
            }
            if self.is_regrowth_watched() {
                self.horizon = self.horizon.min(self.stock.next_growth_to_watch(O::LISTENING));
            }
            self.run_harvesters(fleet);
        }
        self.finish(fleet)
    }

    /// Plays the harvesters' turns up to the horizon.
    #[inline(always)]
    fn run_harvesters(&mut self, fleet: &mut [Harvester]) {
        let mut turn = self.agenda.next();
        while turn.tick() < self.horizon {
            let runner_up = self.agenda.rival(turn.actor());
            let next = self.act(&mut fleet[turn.actor()], turn.tick(), runner_up);
            self.agenda.set(turn.actor(), next);
            // The runner-up is known long before `next` is, so its turn can start without waiting for the agenda.
            turn = runner_up;
            if !R::BASIC && std::mem::take(&mut self.has_woken_others) {
                cold_path();
                turn = self.agenda.next();
            }
        }
    }

    /// Applies the regrowth that is due by `tick`. Unless it is watched, that is put off until a harvester's turn.
    #[inline(always)]
    fn regrow(&mut self, tick: Tick) {
        if !self.is_growth_due(tick) {
            return;
        }
        let (orientation, rules, observer) = (self.board.orientation, self.rules, &mut *self.observer);
        let has_new_ore = self.stock.regrow::<R>(tick, move |tile, value| {
            let time_s = rules.seconds(tick);
            let at = orientation.original(tile.centre());
            observer.notice(time_s, Event { player: 0, subject: Subject::Tile, at, what: What::Regrows { value } });
        });
        if has_new_ore && !self.sleepers.is_empty() {
            cold_path();
            self.wake_sleepers(tick, 0);
        }
    }

    /// Whether some regrowth that is due by `tick` has not been applied.
    #[inline(always)]
    fn is_growth_due(&self, tick: Tick) -> bool {
        !R::BASIC && tick >= self.stock.next_growth()
    }

    /// Whether regrowth has to happen on time: for a listener, or for harvesters that wait for ore.
    #[inline(always)]
    fn is_regrowth_watched(&self) -> bool {
        !R::BASIC && (O::LISTENING || !self.sleepers.is_empty())
    }

    /// Stops at the next regrowth if it is watched, since what it will do may just have changed.
    #[inline(always)]
    fn review_regrowth(&mut self) {
        if self.is_regrowth_watched() {
            cold_path();
            self.lower_horizon(self.stock.next_growth());
        }
    }

    /// Stops all harvesters before `tick`, including the one that is acting.
    #[inline(always)]
    fn lower_horizon(&mut self, tick: Tick) {
        self.horizon = self.horizon.min(tick);
        self.pause = self.pause.min(tick);
    }

    /// Leaves a harvester without a turn until something changes.
    #[inline(always)]
    fn sleep(&mut self, harvester: &mut Harvester, task: Task, tick: Tick) -> Next {
        harvester.task = task;
        harvester.since = tick;
        self.sleepers.push(harvester.index);
        self.review_regrowth();
        Next::Turn(NEVER)
    }

    /// Has the sleepers look again: in `tick`, or in the next if they are older than the harvester now `acting`.
    #[inline(always)]
    fn wake_sleepers(&mut self, tick: Tick, acting: usize) {
        while let Some(sleeper) = self.sleepers.pop() {
            self.wake(sleeper, tick + Tick::from(sleeper < acting));
        }
    }

    /// Gives a turn in `tick` to a harvester that had none.
    #[inline(always)]
    fn wake(&mut self, index: usize, tick: Tick) {
        self.agenda.set(index, tick);
        self.pause = self.pause.min(tick);
        self.has_woken_others = true;
    }

    #[inline(always)]
    fn finish(mut self, fleet: &mut [Harvester]) -> Outcome {
        let (rules, map) = (self.rules, self.board.map);
        self.regrow(rules.last_tick);
        for harvester in fleet {
            self.turn_to(harvester);
            if let (true, true, Task::Seeking(claimed)) = (R::BASIC, self.claims_ore(), harvester.task) {
                self.stock.offers[0].set(claimed, true);
            }
            if O::LISTENING {
                self.halt(harvester, rules.last_tick + 1);
            }
            self.cut_short(harvester, rules.last_tick + 1, rules.last_tick);
            self.base_of(harvester).ledger.cargo_held += harvester.cargo;
            self.tell(rules.last_tick, harvester, What::Ends { cargo: harvester.cargo });
        }
        let mut outcome = self.bases[0].ledger.outcome(rules, self.bases[0].members.len());
        outcome.ore_left = self.stock.value_left(rules, map);
        outcome.depleted_s = self.stock.depleted.map(|tick| rules.seconds(tick));
        outcome.extra.regrown = self.stock.regrown();
        for (base, rival) in self.bases[1..].iter().zip(&mut outcome.extra.rivals) {
            let ledger = &base.ledger;
            outcome.ignored_orders += ledger.ignored_orders;
            *rival = RivalOutcome {
                credits_harvested: ledger.harvested,
                overflow: ledger.overflow,
                cargo_held: ledger.cargo_held,
            };
        }
        outcome
    }

    /// The index of a harvester's player, which the compiler knows if there are no rivals.
    #[inline(always)]
    fn owner(&self, harvester: &Harvester) -> usize {
        if R::RIVALS { harvester.player } else { 0 }
    }

    /// Makes a harvester the acting one, so that its player's rules apply.
    #[inline(always)]
    fn turn_to(&mut self, harvester: &Harvester) {
        if R::RIVALS {
            self.own_rules = &self.rules.players[harvester.player];
        }
    }

    /// Whether the acting harvester's player claims ore.
    #[inline(always)]
    fn claims_ore(&self) -> bool {
        R::NARROW_SEARCHES && self.own_rules.claim_ore
    }

    #[inline(always)]
    fn base_of(&mut self, harvester: &Harvester) -> &mut Base {
        &mut self.bases[self.owner(harvester)]
    }

    /// Reports what a harvester does, where it is.
    #[inline(always)]
    fn tell(&mut self, tick: Tick, harvester: &Harvester, what: What) {
        self.report(tick, harvester.player, Subject::Harvester(harvester.number), harvester.at, what);
    }

    /// Reports an event at a point of the turned map.
    #[inline(always)]
    fn report(&mut self, tick: Tick, player: usize, subject: Subject, at: Point, what: What) {
        if O::LISTENING {
            let at = self.original(at);
            self.observer.notice(self.rules.seconds(tick), Event { player, subject, at, what });
        }
    }

    /// Where a point of the turned map is on the map as the user sees it.
    #[inline(always)]
    fn original(&self, point: Point) -> Point {
        if R::RIVALS { self.board.orientation.original(point) } else { point }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::economy::Params;

    #[test]
    fn the_oldest_vector_instructions_give_the_same_matches() {
        let (rules, mut memory) = (Rules::new(&Params::default(), &mut Default::default()).unwrap(), Memory::default());
        for seed in 0..2000 {
            let [oldest, best] = [Level::baseline(), Level::new()]
                .map(|level| dispatch!(level, simd => play::<Basic>(simd, &rules, seed, &mut memory, &mut Nobody)));
            assert_eq!(oldest, best, "seed {seed}");
        }
    }
}
