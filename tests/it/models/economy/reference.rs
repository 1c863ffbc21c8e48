//! The economy's rules, stepped a tick at a time. It shares no code with the engine.

use std::collections::{BTreeMap, BTreeSet};

use balance_sim::models::economy::{Order, Outcome, Params, Water};

use super::terrain::{EQUAL, Point, TILE, Terrain, TiedRoutes, Tile};
use super::terrain::{between, centre, distance, nearest, take_group, tile_of};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    Gathering(Tile),
    Returning(Option<usize>),
    Manual,
}

struct Harvester {
    at: Point,
    /// The rest of the way to its target, the last point first; empty with no target.
    route: Vec<Point>,
    state: State,
    cargo: u64,
    deliveries: Vec<u64>,
}

pub struct Reference<'a> {
    params: &'a Params,
    terrain: Terrain,
    ore: BTreeMap<Tile, u64>,
    /// Name, place, and whether it stands.
    depots: Vec<(&'a str, Point, bool)>,
    fleet: Vec<Harvester>,
    building_until: Option<u64>,
    tick: u64,
    outcome: Outcome,
}

impl<'a> Reference<'a> {
    pub fn new(params: &'a Params, rows: &[Vec<u8>]) -> Self {
        let hq = (params.hq.x * TILE, params.hq.y * TILE);
        let terrain = Terrain::new(rows, (hq.0 + 2.0 * TILE, hq.1 + 2.0 * TILE), params.water == Water::Block);
        let value = |&(y, x): &Tile| match rows[y as usize][x as usize] {
            b'o' => Some(((y, x), params.ore_value.into())),
            b'g' => Some(((y, x), params.gem_value.into())),
            _ => None,
        };
        let ore: BTreeMap<Tile, u64> = terrain.reachable.iter().filter_map(value).collect();
        let fields = fields_nearest_first(ore.keys().copied().collect(), hq);
        let refineries = params.refineries.iter().map(|(name, refinery)| {
            let field = fields.iter().take(refinery.field.unwrap_or(1) as usize).next_back().unwrap_or(&hq);
            let wanted = match refinery.toward_ore {
                Some(share) => between(hq, *field, share),
                None => (refinery.x.unwrap() * TILE, refinery.y.unwrap() * TILE),
            };
            (&**name, terrain.ashore(wanted), true)
        });
        let depots = [("hq", hq, true)].into_iter().chain(refineries).collect();
        let credits = params.starting_credits - params.refineries.len() as u32 * params.refinery_cost;
        let outcome = Outcome { final_credits: credits.into(), ..Outcome::default() };
        Self { params, terrain, ore, depots, fleet: Vec::new(), building_until: None, tick: 0, outcome }
    }

    /// The value on tiles that can be reached.
    pub fn ore_left(&self) -> u64 {
        self.ore.values().sum()
    }

    pub fn play(mut self) -> Result<Outcome, TiedRoutes> {
        for tick in 1..=self.ticks(self.params.minutes * 60.0) {
            self.tick = tick;
            for order in &self.params.orders {
                if self.ticks(*order.at_s) + 1 == tick {
                    self.obey(order)?;
                }
            }
            self.produce();
            for index in 0..self.fleet.len() {
                self.decide(index)?;
                self.fleet[index].drive(self.params.speed);
            }
        }
        let gaps = self.fleet.iter().flat_map(|harvester| harvester.deliveries.windows(2).map(|two| two[1] - two[0]));
        let gaps: Vec<u64> = gaps.collect();
        Ok(Outcome {
            credits_per_minute: self.outcome.credits_harvested as f64 / self.params.minutes,
            cycle_s: (!gaps.is_empty()).then(|| self.seconds(gaps.iter().sum()) / gaps.len() as f64),
            cargo_held: self.fleet.iter().map(|harvester| harvester.cargo).sum(),
            ore_left: self.ore_left(),
            ..self.outcome
        })
    }

    fn ticks(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.params.tick_rate) + 1e-9).round() as u64
    }

    fn seconds(&self, ticks: u64) -> f64 {
        ticks as f64 / f64::from(self.params.tick_rate)
    }

    fn obey(&mut self, order: &Order) -> Result<(), TiedRoutes> {
        if let Some(drive) = &order.r#move {
            match self.fleet.get_mut(*drive.harvester as usize - 1) {
                Some(harvester) => {
                    let to = self.terrain.ashore((*drive.x * TILE, *drive.y * TILE));
                    (harvester.state, harvester.route) = (State::Manual, self.terrain.route(harvester.at, to)?);
                }
                None => self.outcome.ignored_orders += 1,
            }
        }
        if let Some(depot) = self.depots.iter().position(|depot| Some(depot.0) == order.destroy.as_deref()) {
            self.depots[depot].2 = false;
            for harvester in self.fleet.iter_mut().filter(|harvester| harvester.state == State::Returning(Some(depot)))
            {
                (harvester.state, harvester.route) = (State::Returning(None), Vec::new());
            }
        }
        Ok(())
    }

    fn produce(&mut self) {
        let (cost, (_, hq, stands)) = (u64::from(self.params.harvester_cost), self.depots[0]);
        while stands && self.fleet.len() < self.params.harvesters as usize {
            if self.building_until == Some(self.tick) {
                let at = (hq.0 + 2.0 * TILE, hq.1 + 2.0 * TILE);
                self.fleet.push(Harvester { at, route: vec![], state: State::Idle, cargo: 0, deliveries: vec![] });
                self.building_until = None;
            } else if self.building_until.is_none() && self.outcome.final_credits >= cost {
                self.outcome.final_credits -= cost;
                self.building_until = Some(self.tick + self.ticks(self.params.build_s));
            } else {
                break;
            }
        }
    }

    fn decide(&mut self, index: usize) -> Result<(), TiedRoutes> {
        let Harvester { at, state, .. } = self.fleet[index];
        let within = |range: f64, of: Point| distance(at, of) < range * TILE - EQUAL;
        match state {
            State::Idle => {
                let claimed = |tile| self.fleet.iter().any(|other| other.state == State::Gathering(tile));
                let free = self.ore.keys().filter(|&&tile| !(self.params.claim_ore && claimed(tile)));
                let tile = nearest(at, free.map(|&tile| (tile, centre(tile))));
                self.fleet[index].route = tile.map_or(Ok(vec![]), |tile| self.terrain.route(at, centre(tile)))?;
                self.fleet[index].state = tile.map_or(State::Idle, State::Gathering);
            }
            State::Gathering(tile) if within(self.params.harvest_range, centre(tile)) => self.harvest(index, tile),
            State::Returning(None) => {
                let usable = |(index, &(_, at, stands)): (usize, &(&str, Point, bool))| {
                    (stands && self.terrain.reachable.contains(&tile_of(at))).then_some((index, at))
                };
                let Some(depot) = nearest(at, self.depots.iter().enumerate().filter_map(usable)) else {
                    self.fleet[index].state = State::Idle;
                    return Ok(());
                };
                self.fleet[index].route = self.terrain.route(at, self.depots[depot].1)?;
                self.fleet[index].state = State::Returning(Some(depot));
                return self.decide(index);
            }
            State::Returning(Some(depot)) if within(self.params.deposit_range, self.depots[depot].1) => {
                self.deposit(index)
            }
            _ => {}
        }
        Ok(())
    }

    fn harvest(&mut self, index: usize, tile: Tile) {
        let (now, capacity) = (self.seconds(self.tick), self.params.capacity.into());
        let harvester = &mut self.fleet[index];
        if let Some(value) = self.ore.remove(&tile) {
            self.outcome.overflow += (harvester.cargo + value).saturating_sub(capacity);
            harvester.cargo = capacity.min(harvester.cargo + value);
            self.outcome.depleted_s = self.ore.is_empty().then_some(now);
        } else {
            self.outcome.wasted_trips += 1;
        }
        harvester.state = State::Idle;
        if harvester.cargo as f64 >= self.params.return_at * capacity as f64 - 1e-9 {
            (harvester.state, harvester.route) = (State::Returning(None), Vec::new());
        }
    }

    fn deposit(&mut self, index: usize) {
        let (now, params) = (self.seconds(self.tick), self.params);
        let (harvester, outcome) = (&mut self.fleet[index], &mut self.outcome);
        outcome.credits_harvested += harvester.cargo;
        outcome.final_credits += harvester.cargo;
        outcome.deliveries += 1;
        outcome.first_delivery_s.get_or_insert(now);
        let price = params.harvesters * params.harvester_cost + params.refineries.len() as u32 * params.refinery_cost;
        if outcome.credits_harvested >= price.into() {
            outcome.payback_s.get_or_insert(now);
        }
        harvester.deliveries.push(self.tick);
        (harvester.cargo, harvester.state, harvester.route) = (0, State::Idle, Vec::new());
    }
}

impl Harvester {
    fn drive(&mut self, mut pixels: f64) {
        let left = self.route.iter().rev().fold((0.0, self.at), |(sum, at), &next| (sum + distance(at, next), next)).0;
        if left <= 5.0 + EQUAL {
            self.route.clear();
            if self.state == State::Manual {
                self.state = State::Idle;
            }
        }
        while let Some(&next) = self.route.last() {
            let span = distance(self.at, next);
            if pixels < span {
                self.at = between(self.at, next, pixels / span);
                break;
            }
            (self.at, pixels) = (next, pixels - span);
            self.route.pop();
        }
    }
}

fn fields_nearest_first(mut tiles: BTreeSet<Tile>, hq: Point) -> Vec<Point> {
    let mut centres = Vec::new();
    while let Some(&first) = tiles.first() {
        let field = take_group(&mut tiles, first, true);
        let (x, y) = field.iter().map(|&tile| centre(tile)).fold((0.0, 0.0), |sum, at| (sum.0 + at.0, sum.1 + at.1));
        centres.push((x / field.len() as f64, y / field.len() as f64));
    }
    std::iter::from_fn(|| nearest(hq, centres.iter().copied().enumerate()).map(|index| centres.remove(index))).collect()
}
