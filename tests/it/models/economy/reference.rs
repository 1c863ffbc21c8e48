//! The economy's rules, stepped a tick at a time. It shares no code with the engine.

mod harvester;
mod setup;

use std::collections::BTreeMap;

use balance_sim::models::economy::{Order, Outcome, Params};

use super::terrain::{Point, TILE, Terrain, TiedRoutes, Tile, centre, nearest};
use harvester::{Harvester, State};

struct Ore {
    full: u64,
    /// What is on the tile, whether or not a harvester has set it aside.
    value: u64,
    /// False once a harvester has come for a tile that was worth nothing from the start.
    is_untouched: bool,
}

struct Depot {
    name: String,
    at: Point,
    is_built: bool,
    is_destroyed: bool,
}

struct Player {
    /// The scenario as this player sees it, on the turned map.
    params: Params,
    terrain: Terrain,
    spawn: Point,
    depots: Vec<Depot>,
    building_until: Option<u64>,
    built: u32,
    outcome: Outcome,
    queue_ticks: u64,
    idle_ticks: u64,
}

pub struct Reference {
    players: Vec<Player>,
    order: Vec<usize>,
    ore: BTreeMap<Tile, Ore>,
    /// Each mine's place, and the tiles of its field.
    mines: Vec<(Point, Vec<Tile>)>,
    fleet: Vec<Harvester>,
    tick: u64,
    /// How many times a harvester has joined a queue, which orders the queues.
    arrivals: u64,
    regrown: u64,
    depleted: Option<u64>,
}

impl Reference {
    /// The value on tiles that can be reached.
    pub fn ore_left(&self) -> u64 {
        self.ore.values().map(|ore| ore.value).sum()
    }

    pub fn play(mut self) -> Result<Outcome, TiedRoutes> {
        for tick in 1..=self.ticks(self.players[0].params.minutes * 60.0) {
            self.tick = tick;
            self.regrow();
            for player in self.order.clone() {
                for order in self.players[player].params.orders.clone() {
                    if self.ticks(*order.at_s) + 1 == tick {
                        self.obey(player, &order)?;
                    }
                }
                self.build_refineries(player);
                self.build_harvesters(player);
            }
            let queued = self.queued();
            for index in 0..self.fleet.len() {
                self.decide(index)?;
                let harvester = &mut self.fleet[index];
                harvester.drive(self.players[harvester.player].params.speed);
            }
            self.count_queues(&queued);
        }
        (0..self.fleet.len()).for_each(|index| self.take_from_tile(index));
        Ok(self.outcome())
    }

    fn outcome(&self) -> Outcome {
        let own = |player| self.fleet.iter().filter(move |harvester| harvester.player == player);
        let cargo_held = |player| own(player).map(|harvester| harvester.cargo).sum();
        let gaps = own(0).flat_map(|harvester| harvester.deliveries.windows(2).map(|two| two[1] - two[0]));
        let (gaps, main): (Vec<u64>, _) = (gaps.collect(), &self.players[0]);
        let mut outcome = Outcome {
            credits_per_minute: main.outcome.credits_harvested as f64 / main.params.minutes,
            cycle_s: (!gaps.is_empty()).then(|| self.seconds(gaps.iter().sum()) / gaps.len() as f64),
            cargo_held: cargo_held(0),
            ore_left: self.ore_left(),
            depleted_s: self.depleted.map(|tick| self.seconds(tick)),
            ignored_orders: self.players.iter().map(|player| player.outcome.ignored_orders).sum(),
            ..main.outcome
        };
        outcome.extra.regrown = self.regrown;
        outcome.extra.queue_s = self.seconds(main.queue_ticks) / own(0).count().max(1) as f64;
        outcome.extra.idle_s = self.seconds(main.idle_ticks) / own(0).count().max(1) as f64;
        for (player, rival) in (1..self.players.len()).zip(&mut outcome.extra.rivals) {
            rival.credits_harvested = self.players[player].outcome.credits_harvested;
            rival.overflow = self.players[player].outcome.overflow;
            rival.cargo_held = cargo_held(player);
        }
        outcome
    }

    fn ticks(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.players[0].params.tick_rate) + 1e-9).round() as u64
    }

    fn seconds(&self, ticks: u64) -> f64 {
        ticks as f64 / f64::from(self.players[0].params.tick_rate)
    }

    fn regrow(&mut self) {
        let Some(regrowth) = &self.players[0].params.regrowth else { return };
        if !self.tick.is_multiple_of(self.ticks(*regrowth.every_s)) {
            return;
        }
        for (mine, field) in &self.mines {
            let mut rest = u64::from(*regrowth.amount);
            while rest > 0 {
                let worn = field.iter().filter(|tile| self.ore[tile].value < self.ore[tile].full);
                let Some(tile) = nearest(*mine, worn.map(|&tile| (tile, centre(tile)))) else { break };
                let ore = self.ore.get_mut(&tile).unwrap();
                let added = rest.min(ore.full - ore.value);
                ore.value += added;
                self.regrown += added;
                rest -= added;
            }
        }
    }

    fn obey(&mut self, player: usize, order: &Order) -> Result<(), TiedRoutes> {
        let own: Vec<usize> = (0..self.fleet.len()).filter(|&index| self.fleet[index].player == player).collect();
        if let Some(drive) = &order.r#move {
            let Some(&index) = own.get(*drive.harvester as usize - 1) else {
                self.players[player].outcome.ignored_orders += 1;
                return Ok(());
            };
            self.change_state(index, State::Manual);
            let (terrain, harvester) = (&self.players[player].terrain, &mut self.fleet[index]);
            harvester.route = terrain.route(harvester.at, terrain.ashore((*drive.x * TILE, *drive.y * TILE)))?;
            harvester.last_tile = None;
        }
        if let Some(depot) =
            self.players[player].depots.iter().position(|it| Some(&*it.name) == order.destroy.as_deref())
        {
            self.players[player].depots[depot].is_destroyed = true;
            for index in own {
                if self.fleet[index].depot() == Some(depot) {
                    self.change_state(index, State::Returning(None));
                    self.fleet[index].route.clear();
                }
            }
        }
        Ok(())
    }

    fn build_refineries(&mut self, index: usize) {
        let params = &self.players[index].params;
        // Those that stand from the start come first, and were paid for before it.
        let opening = |depot: usize| self.tick == 1 && self.players[index].depots[depot].is_built;
        let refineries = params.refineries.values().zip(1..).map(|(refinery, depot)| {
            let due = refinery.at_s.filter(|_| !opening(depot)).map_or(0, |at_s| self.ticks(at_s) + 1);
            (due, depot, refinery.harvesters.unwrap_or(0))
        });
        let mut refineries: Vec<_> = refineries.collect();
        refineries.sort();
        let player = &mut self.players[index];
        for (due, depot, harvesters) in refineries {
            let cost = u64::from(player.params.refinery_cost);
            let can_build = due <= self.tick && !player.depots[0].is_destroyed && player.outcome.final_credits >= cost;
            let depot = &mut player.depots[depot];
            let is_new = !depot.is_destroyed && if depot.is_built { self.tick == 1 } else { can_build };
            if is_new {
                player.outcome.final_credits -= if depot.is_built { 0 } else { cost };
                depot.is_built = true;
                self.fleet.extend((0..harvesters).map(|_| Harvester::new(index, depot.at)));
            }
        }
    }

    fn build_harvesters(&mut self, index: usize) {
        let done = self.tick + self.ticks(self.players[index].params.build_s);
        let player = &mut self.players[index];
        let cost = u64::from(player.params.harvester_cost);
        while !player.depots[0].is_destroyed && player.built < player.params.harvesters {
            if player.building_until == Some(self.tick) {
                self.fleet.push(Harvester::new(index, player.spawn));
                player.built += 1;
                player.building_until = None;
            } else if player.building_until.is_none() && player.outcome.final_credits >= cost {
                player.outcome.final_credits -= cost;
                player.building_until = Some(done);
            } else {
                break;
            }
        }
    }
}
