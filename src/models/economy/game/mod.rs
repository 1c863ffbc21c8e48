//! One match, played from event to event.
//!
//! Nothing that a harvester meets while it drives can change its course, bar an order. So setting off
//! works out the tick and place of arrival, and the harvester does nothing until then. Turns come in the
//! order that stepping would give: by tick, and within a tick the [`base`] and then the oldest harvester.

mod base;
mod harvester;
mod ledger;

use fearless_simd::{Level, Simd, dispatch};

use super::event::{Event, Subject, What};
use super::geometry::Point;
use super::map::Map;
use super::ore::Ore;
use super::outcome::Outcome;
use super::route::Router;
use super::rules::Rules;
use super::world::{Depot, World};
use crate::model::{Nobody, Observer};
use crate::models::agenda::{Agenda, Tick};
use base::Base;
use harvester::{Harvester, Task};
use ledger::Ledger;

/// The memory that matches are played in.
#[derive(Debug, Default)]
pub struct Table {
    world: World,
    ore: Ore,
    fleet: Vec<Harvester>,
    agenda: Agenda,
}

struct Game<'a, S, O> {
    simd: S,
    rules: &'a Rules,
    map: &'a Map,
    router: &'a mut Router,
    depots: &'a mut [Depot],
    ore: &'a mut Ore,
    agenda: &'a mut Agenda,
    base: Base,
    ledger: Ledger,
    observer: &'a mut O,
}

/// Plays a match that nobody listens to, with the vector instructions of `level`.
pub fn play_unwatched(level: Level, rules: &Rules, seed: u64, table: &mut Table) -> Outcome {
    dispatch!(level, simd => play(simd, rules, seed, table, &mut Nobody))
}

/// Plays a match for a listener. The engine is large, so all listeners share this one copy of it.
pub fn play_watched(rules: &Rules, seed: u64, table: &mut Table, mut listener: &mut dyn FnMut(f64, Event)) -> Outcome {
    dispatch!(Level::new(), simd => play(simd, rules, seed, table, &mut listener))
}

/// What this calls often is inlined into it, so as to be compiled for the vector instructions of `simd`.
#[inline(always)]
fn play(simd: impl Simd, rules: &Rules, seed: u64, table: &mut Table, observer: &mut impl Observer<Event>) -> Outcome {
    let Table { world, ore, fleet, agenda } = table;
    let (map, router, depots) = world.lay_out(rules, seed);
    ore.reset(&map.ore);
    fleet.clear();
    agenda.reset(rules.harvesters);
    let (base, ledger) = (Base::default(), Ledger::new(rules, ore.count()));
    Game { simd, rules, map, router, depots, ore, agenda, base, ledger, observer }.play(fleet)
}

impl<S: Simd, O: Observer<Event>> Game<'_, S, O> {
    #[inline(always)]
    fn play(mut self, fleet: &mut Vec<Harvester>) -> Outcome {
        for depot in 0..self.depots.len() {
            self.report(0, Subject::Depot(depot), self.depots[depot].at, What::Stands);
        }
        self.base.next_tick = 1;
        while self.base.next_tick <= self.rules.last_tick {
            self.run_base(fleet, self.base.next_tick);
            let mut turn = self.agenda.next();
            while turn.tick() < self.base.next_tick {
                let rival = self.agenda.rival(turn.actor());
                let next = self.act(&mut fleet[turn.actor()], turn.tick(), rival);
                self.agenda.set(turn.actor(), next);
                turn = rival;
            }
        }
        self.finish(fleet)
    }

    #[inline(always)]
    fn finish(mut self, fleet: &mut [Harvester]) -> Outcome {
        let gems = self.ore.tiles().count_shared(&self.map.gems);
        let mut ore_left = (self.ore.count() - gems) * self.rules.values[0] + gems * self.rules.values[1];
        let mut cargo_held = 0;
        for harvester in fleet {
            cargo_held += harvester.cargo;
            if let (true, Task::Gathering(claimed)) = (self.rules.claim_ore, harvester.task) {
                ore_left += self.value(claimed.tile);
            }
            if O::LISTENING {
                self.halt(harvester, self.rules.last_tick + 1);
                self.tell(self.rules.last_tick, harvester, What::Ends { cargo: harvester.cargo });
            }
        }
        Outcome { cargo_held, ore_left, ..self.ledger.outcome(self.rules) }
    }

    #[inline(always)]
    fn report(&mut self, tick: Tick, subject: Subject, at: Point, what: What) {
        if O::LISTENING {
            self.observer.notice(self.rules.seconds(tick), Event { subject, at, what });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::economy::Params;

    #[test]
    fn the_oldest_vector_instructions_give_the_same_matches() {
        let (rules, mut table) = (Rules::new(&Params::default(), &mut None).unwrap(), Table::default());
        for seed in 0..2000 {
            let [oldest, best] =
                [Level::baseline(), Level::new()].map(|level| play_unwatched(level, &rules, seed, &mut table));
            assert_eq!(oldest, best, "seed {seed}");
        }
    }
}
