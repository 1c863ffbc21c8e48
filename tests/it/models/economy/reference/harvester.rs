//! What one of the reference's harvesters does in a tick. It harvests a go at a time, and searches in every idle tick.

use super::super::terrain::{EQUAL, Point, TILE, TiedRoutes, Tile, between, centre, distance, nearest};
use super::Reference;

/// A tile, or one of a player's depots.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Tile(Tile),
    Dock { player: usize, depot: usize },
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Idle,
    Manual,
    Gathering(Tile),
    Returning(Option<usize>),
    Queueing {
        place: Place,
        arrival: u64,
    },
    /// It was given a place in the tick `since`.
    Admitted {
        place: Place,
        since: u64,
    },
    Harvesting {
        tile: Tile,
        set_aside: u64,
        loaded: u64,
        go_ends: u64,
    },
    Unloading {
        place: Place,
        ends: u64,
    },
}

pub struct Harvester {
    pub player: usize,
    pub at: Point,
    /// The rest of the way to its target, the last point first; empty with no target.
    pub route: Vec<Point>,
    state: State,
    pub cargo: u64,
    pub last_tile: Option<Tile>,
    pub deliveries: Vec<u64>,
}

impl Harvester {
    pub fn new(player: usize, at: Point) -> Self {
        Self { player, at, route: vec![], state: State::Idle, cargo: 0, last_tile: None, deliveries: vec![] }
    }

    /// The place that it occupies.
    fn place(&self) -> Option<Place> {
        match self.state {
            State::Admitted { place, .. } | State::Unloading { place, .. } => Some(place),
            State::Harvesting { tile, .. } => Some(Place::Tile(tile)),
            _ => None,
        }
    }

    /// The place that it heads for, queues at or occupies.
    fn destination(&self) -> Option<Place> {
        match self.state {
            State::Gathering(tile) => Some(Place::Tile(tile)),
            State::Returning(Some(depot)) => Some(Place::Dock { player: self.player, depot }),
            State::Queueing { place, .. } => Some(place),
            _ => self.place(),
        }
    }

    pub fn depot(&self) -> Option<usize> {
        if let Some(Place::Dock { depot, .. }) = self.destination() { Some(depot) } else { None }
    }

    pub fn drive(&mut self, mut pixels: f64) {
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

impl Reference {
    /// Changes a harvester's state. If it had a place, that goes to the first in the queue.
    pub(super) fn change_state(&mut self, index: usize, state: State) {
        let freed = self.fleet[index].place();
        if let State::Harvesting { tile, .. } = self.fleet[index].state {
            let ore = self.ore.get_mut(&tile).unwrap();
            ore.is_untouched |= state == State::Manual && ore.full == 0;
            self.take_from_tile(index);
        }
        self.fleet[index].state = state;
        let queue = self.fleet.iter().enumerate().filter_map(|(other, harvester)| match harvester.state {
            State::Queueing { place, arrival } if Some(place) == freed => Some((arrival, other, place)),
            _ => None,
        });
        if let Some((_, next, place)) = queue.min_by_key(|&(arrival, ..)| arrival) {
            self.fleet[next].state = State::Admitted { place, since: self.tick };
        }
    }

    /// Takes what a harvester has loaded in this stay off its tile.
    pub(super) fn take_from_tile(&mut self, index: usize) {
        if let State::Harvesting { tile, loaded, .. } = self.fleet[index].state {
            self.ore.get_mut(&tile).unwrap().value -= loaded;
        }
    }

    /// Counts this tick for each harvester that was in a queue before it, and is still there or was let in during it.
    pub(super) fn count_queues(&mut self, queued_before: &[usize]) {
        for harvester in queued_before.iter().map(|&index| &self.fleet[index]) {
            let has_waited = matches!(harvester.state, State::Queueing { .. } | State::Admitted { .. });
            self.players[harvester.player].queue_ticks += u64::from(has_waited);
        }
    }

    /// The harvesters that are in a queue, or were until an order of this tick.
    pub(super) fn queued(&self) -> Vec<usize> {
        let is_queued = |state| match state {
            State::Admitted { since, .. } => since == self.tick,
            _ => matches!(state, State::Queueing { .. }),
        };
        (0..self.fleet.len()).filter(|&index| is_queued(self.fleet[index].state)).collect()
    }

    pub(super) fn decide(&mut self, index: usize) -> Result<(), TiedRoutes> {
        let Harvester { at, state, player: owner, .. } = self.fleet[index];
        let player = &self.players[owner];
        let within = |range: f64, of: Point| distance(at, of) < range * TILE - EQUAL;
        match state {
            State::Idle => return self.search(index),
            State::Gathering(tile) if within(player.params.harvest_range, centre(tile)) => {
                if self.has_ore(tile) {
                    self.arrive(index, Place::Tile(tile), player.params.harvesters_per_tile);
                } else {
                    self.leave_tile(index, false);
                }
            }
            State::Returning(None) => match player.nearest_depot(at) {
                Some(depot) => {
                    self.fleet[index].route = player.terrain.route(at, player.depots[depot].at)?;
                    self.fleet[index].state = State::Returning(Some(depot));
                    return self.decide(index);
                }
                None if player.waits_for_depot() => self.players[owner].idle_ticks += 1,
                None => self.fleet[index].state = State::Idle,
            },
            State::Returning(Some(depot)) if within(player.params.deposit_range, player.depots[depot].at) => {
                self.arrive(index, Place::Dock { player: owner, depot }, player.params.docks);
            }
            State::Admitted { place, since } if since < self.tick => self.start_work(index, place, since),
            State::Harvesting { .. } | State::Unloading { .. } => self.work(index),
            _ => {}
        }
        Ok(())
    }

    /// What is on a tile and not set aside.
    fn available(&self, wanted: Tile) -> u64 {
        let set_aside = self.fleet.iter().map(|harvester| match harvester.state {
            State::Harvesting { tile, set_aside, .. } if tile == wanted => set_aside,
            _ => 0,
        });
        self.ore[&wanted].value - set_aside.sum::<u64>()
    }

    fn is_anyone_working(&self) -> bool {
        self.fleet.iter().any(|harvester| matches!(harvester.state, State::Harvesting { .. }))
    }

    fn has_ore(&self, tile: Tile) -> bool {
        let ore = &self.ore[&tile];
        if ore.full == 0 { ore.is_untouched } else { ore.value > 0 && self.available(tile) > 0 }
    }

    fn search(&mut self, index: usize) -> Result<(), TiedRoutes> {
        let Harvester { at, player: owner, last_tile, cargo, .. } = self.fleet[index];
        let player = &self.players[owner];
        let is_claimed = |tile| self.fleet.iter().any(|it| it.player == owner && it.state == State::Gathering(tile));
        let is_anyone_working = self.is_anyone_working();
        // Every tile with room counts as equally uncrowded.
        let crowd = |tile| {
            let Some(limit) = player.params.harvesters_per_tile else { return 0 };
            let visitors = self.fleet.iter().filter(|it| it.destination() == Some(Place::Tile(tile))).count();
            if visitors < limit as usize { 0 } else { visitors }
        };
        let choose = |middle: Point| {
            let radius = player.params.search_radius.map(|tiles| tiles * TILE + EQUAL);
            let tiles = self.ore.iter().filter(|&(&tile, ore)| {
                (ore.value > 0 || ore.is_untouched)
                    && radius.is_none_or(|radius| distance(middle, centre(tile)) <= radius)
                    && (!is_anyone_working || self.has_ore(tile))
                    && (self.players.len() == 1 || player.terrain.reachable.contains(&tile))
                    && !(player.params.claim_ore && is_claimed(tile))
            });
            let tiles: Vec<_> = tiles.map(|(&tile, _)| (crowd(tile), tile)).collect();
            let least = tiles.iter().map(|it| it.0).min()?;
            nearest(at, tiles.iter().filter(|it| it.0 == least).map(|&(_, tile)| (tile, centre(tile))))
        };
        let depot = player.nearest_depot(at).map(|depot| player.depots[depot].at);
        self.fleet[index].route = match choose(last_tile.map_or(at, centre)).or_else(|| choose(depot?)) {
            Some(tile) => {
                self.fleet[index].state = State::Gathering(tile);
                player.terrain.route(at, centre(tile))?
            }
            None if player.params.search_radius.is_some() && cargo > 0 && depot.is_some() => {
                self.fleet[index].state = State::Returning(None);
                return self.decide(index);
            }
            None => {
                self.players[owner].idle_ticks += 1;
                Vec::new()
            }
        };
        Ok(())
    }

    fn arrive(&mut self, index: usize, place: Place, limit: Option<u32>) {
        let taken = self.fleet.iter().filter(|other| other.place() == Some(place)).count();
        if limit.is_none_or(|limit| taken < limit as usize) {
            return self.start_work(index, place, self.tick);
        }
        self.arrivals += 1;
        self.fleet[index].state = State::Queueing { place, arrival: self.arrivals };
        self.fleet[index].route.clear();
    }

    fn start_work(&mut self, index: usize, place: Place, since: u64) {
        let Harvester { player, cargo, .. } = self.fleet[index];
        let params = &self.players[player].params;
        self.fleet[index].state = match place {
            Place::Dock { .. } => State::Unloading { place, ends: since + self.ticks(params.unload_s.unwrap_or(0.0)) },
            Place::Tile(tile) if !self.has_ore(tile) => return self.leave_tile(index, false),
            Place::Tile(tile) => {
                let mut set_aside = self.available(tile);
                if let Some(amount) = params.harvest_amount.map(u64::from) {
                    let goes = (1..).find(|goes| self.is_full(player, cargo + goes * amount)).unwrap();
                    set_aside = set_aside.min(goes * amount).min(u64::from(params.capacity) - cargo);
                }
                let is_pointless = params.harvest_amount.is_some() && set_aside == 0;
                let go_ends = since + if is_pointless { 0 } else { self.ticks(params.harvest_s.unwrap_or(0.0)) };
                self.ore.get_mut(&tile).unwrap().is_untouched = false;
                State::Harvesting { tile, set_aside, loaded: 0, go_ends }
            }
        };
        self.work(index);
    }

    fn is_full(&self, player: usize, cargo: u64) -> bool {
        let params = &self.players[player].params;
        cargo as f64 >= params.return_at * f64::from(params.capacity) - 1e-9
    }

    fn work(&mut self, index: usize) {
        let owner = self.fleet[index].player;
        let go_ticks = self.ticks(self.players[owner].params.harvest_s.unwrap_or(0.0));
        let (harvester, player) = (&mut self.fleet[index], &mut self.players[owner]);
        match harvester.state {
            State::Unloading { ends, .. } if ends <= self.tick => self.deposit(index),
            State::Harvesting { tile, set_aside, loaded, go_ends } if go_ends <= self.tick => {
                let value = (set_aside - loaded).min(player.params.harvest_amount.map_or(u64::MAX, u64::from));
                let capacity = u64::from(player.params.capacity);
                player.outcome.overflow += (harvester.cargo + value).saturating_sub(capacity);
                harvester.cargo = capacity.min(harvester.cargo + value);
                harvester.state =
                    State::Harvesting { tile, set_aside, loaded: loaded + value, go_ends: go_ends + go_ticks };
                if loaded + value < set_aside {
                    return self.work(index);
                }
                harvester.last_tile = Some(tile);
                self.leave_tile(index, true);
            }
            _ => harvester.route.clear(),
        }
    }

    fn leave_tile(&mut self, index: usize, has_harvested: bool) {
        let Harvester { player, cargo, .. } = self.fleet[index];
        self.players[player].outcome.wasted_trips += u64::from(!has_harvested);
        if self.is_full(player, cargo) {
            self.change_state(index, State::Returning(None));
            self.fleet[index].route.clear();
        } else {
            self.change_state(index, State::Idle);
        }
        if !self.is_anyone_working() && self.ore.values().all(|ore| ore.value == 0 && !ore.is_untouched) {
            self.depleted.get_or_insert(self.tick);
        }
    }

    fn deposit(&mut self, index: usize) {
        self.change_state(index, State::Idle);
        let now = self.seconds(self.tick);
        let harvester = &mut self.fleet[index];
        let super::Player { params, outcome, .. } = &mut self.players[harvester.player];
        outcome.credits_harvested += harvester.cargo;
        outcome.final_credits += harvester.cargo;
        outcome.deliveries += 1;
        outcome.first_delivery_s.get_or_insert(now);
        let price = params.harvesters * params.harvester_cost + params.refineries.len() as u32 * params.refinery_cost;
        if outcome.credits_harvested >= price.into() {
            outcome.payback_s.get_or_insert(now);
        }
        harvester.deliveries.push(self.tick);
        harvester.cargo = 0;
        harvester.route.clear();
    }
}
