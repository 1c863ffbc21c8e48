//! One match, played from event to event.
//!
//! Nothing that a harvester meets while it drives can change its course, bar an order. So setting off
//! works out the tick and place of arrival, and the harvester does nothing until then. Turns come in the
//! order that stepping would give: by tick, and within a tick the [`base`] and then the oldest harvester.

mod base;
mod harvester;
mod ledger;

use fearless_simd::Simd;

use super::agenda::{Agenda, Tick};
use super::event::{Event, Subject, What};
use super::geometry::Point;
use super::map::Map;
use super::ore::Ore;
use super::outcome::Outcome;
use super::route::Router;
use super::rules::Rules;
use super::world::{Depot, World};
use crate::model::Observer;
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
    fleet: &'a mut Vec<Harvester>,
    agenda: &'a mut Agenda,
    base: Base,
    ledger: Ledger,
    observer: &'a mut O,
}

/// Plays a match. What it calls often is inlined, so as to be compiled for the vector instructions of `simd`.
#[inline(always)]
pub fn play(
    simd: impl Simd,
    rules: &Rules,
    seed: u64,
    table: &mut Table,
    observer: &mut impl Observer<Event>,
) -> Outcome {
    let Table { world, ore, fleet, agenda } = table;
    let (map, router, depots) = world.lay_out(rules, seed);
    ore.reset(&map.ore);
    fleet.clear();
    agenda.reset(rules.harvesters);
    let (base, ledger) = (Base::default(), Ledger::new(rules, ore.count()));
    Game { simd, rules, map, router, depots, ore, fleet, agenda, base, ledger, observer }.play()
}

impl<S: Simd, O: Observer<Event>> Game<'_, S, O> {
    #[inline(always)]
    fn play(mut self) -> Outcome {
        for depot in 0..self.depots.len() {
            self.report(0, Subject::Depot(depot), self.depots[depot].at, What::Stands);
        }
        let end = self.rules.last_tick + 1;
        self.base.next_tick = 1;
        loop {
            let turn = self.agenda.next();
            if turn.tick() < self.base.next_tick.min(end) {
                self.act(turn.actor(), turn.tick());
            } else if self.base.next_tick < end {
                self.run_base(self.base.next_tick);
            } else {
                return self.finish(end);
            }
        }
    }

    #[inline(always)]
    fn finish(mut self, end: Tick) -> Outcome {
        let gems = self.ore.tiles().count_shared(&self.map.gems);
        let mut ore_left = (self.ore.count() - gems) * self.rules.values[0] + gems * self.rules.values[1];
        let mut cargo_held = 0;
        for index in 0..self.fleet.len() {
            let Harvester { task, cargo, .. } = self.fleet[index];
            cargo_held += cargo;
            if let (true, Task::Gathering(claimed)) = (self.rules.claim_ore, task) {
                ore_left += self.value(claimed);
            }
            if O::LISTENING {
                let at = self.position(index, end);
                self.report(end - 1, Subject::Harvester(index), at, What::Ends { cargo });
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
