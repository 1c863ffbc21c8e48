//! The ore on the map during a match.
//!
//! Each player has its *offers*: the tiles that its searches may pick. In a basic match they are all there is to know.
//! Otherwise each tile that a harvester has chosen gets an [`OreTile`], and the offers are kept in step with those.

use super::harvester::Harvester;
use super::queue::Queue;
use super::regrowth::Regrowth;
use super::rule_set::{Full, RuleSet};
use crate::models::agenda::Tick;
use crate::models::economy::geometry::{Circle, Nearest, Point, Tile};
use crate::models::economy::map::{Inventory, Map, Mines, Prices};
use crate::models::economy::ore::{Ore, Pick};
use crate::models::economy::rules::{Rules, Terrain};

/// A resource tile that some harvester has chosen.
#[derive(Debug)]
pub struct OreTile {
    pub pick: Pick,
    /// Whether there is anything to come for. That is `left > 0`, except for a tile that starts out worth nothing.
    pub has_ore: bool,
    /// The value that is on it and that no harvester has set aside.
    pub left: u64,
    /// How far it is below its starting value. What is set aside still counts as on the tile.
    pub missing: u64,
    /// The harvesters that head for it, queue at it or work it. They are counted only if some player has a limit.
    visitors: u32,
    /// Whether it is in [`Stock::visited`].
    is_listed: bool,
    /// A bit for each player that cannot reach it, or that has claimed it.
    barred: u8,
}

impl OreTile {
    fn is_open_to(&self, player: usize) -> bool {
        self.has_ore && self.barred & 1 << player == 0
    }

    /// Offers it to each player for whom it is open and has room, and withdraws it from the others.
    #[inline(always)]
    fn update<R: RuleSet>(&self, offers: &mut [Ore], limits: &[u32]) {
        if !R::RIVALS && !R::NARROW_SEARCHES {
            return offers[0].set(self.pick, self.has_ore);
        }
        if let ([offers], &[limit]) = (&mut *offers, limits) {
            return offers.set(self.pick, self.is_open_to(0) && self.visitors < limit);
        }
        for (player, (offers, &limit)) in offers.iter_mut().zip(limits).enumerate() {
            offers.set(self.pick, self.is_open_to(player) && self.visitors < limit);
        }
    }
}

#[derive(Debug, Default)]
pub struct Stock {
    pub offers: Vec<Ore>,
    /// Tiles are known by their numbers here.
    pub tiles: Vec<OreTile>,
    /// When the map first had no ore left.
    pub depleted: Option<Tick>,
    /// The number of each tile of the map, in reading order. An entry counts only if `tiles` agrees with it.
    numbers: Vec<u32>,
    /// Each player's `harvesters_per_tile`.
    limits: Vec<u32>,
    has_limits: bool,
    /// If there are limits: the places at each of `tiles`.
    places: Vec<Queue>,
    /// If there are limits: every tile that has visitors, and some that no longer do.
    visited: Vec<usize>,
    /// The tiles that have ore, plus the harvests under way.
    unfinished: u64,
    at_start: Inventory,
    prices: Prices,
    regrowth: Regrowth,
}

impl Stock {
    #[inline(always)]
    pub fn reset(&mut self, rules: &Rules, map: &Map) {
        self.offers.resize_with(rules.players.len(), Ore::default);
        for (player, offers) in self.offers.iter_mut().enumerate() {
            offers.reset(&map.ore, map.islands.get(player));
        }
        self.depleted = None;
        self.unfinished = self.offers[0].count();
        self.regrowth.reset(rules.regrowth);
        if rules.is_basic {
            return;
        }
        self.at_start = match &rules.terrain {
            Terrain::Generated(_) => map.inventory(&map.ore, map.ore.count()),
            Terrain::Drawn(drawing) => drawing.reachable,
        };
        self.unfinished = self.at_start.tiles;
        self.prices = rules.prices;
        self.tiles.clear();
        self.numbers.resize(map.land.area(), 0);
        self.places.clear();
        self.visited.clear();
        self.limits.clear();
        self.limits.extend(rules.players.iter().map(|player| player.harvesters_per_tile.unwrap_or(u32::MAX)));
        self.has_limits = rules.players.iter().any(|player| player.harvesters_per_tile.is_some());
    }

    /// Notes that a harvester is heading for a tile, and returns the tile's number.
    #[inline(always)]
    pub fn head_for<R: RuleSet>(&mut self, map: &Map, pick: Pick, player: usize, claims: bool) -> usize {
        let entry = &mut self.numbers[map.land.position(pick.tile())];
        if self.tiles.get(*entry as usize).is_none_or(|known| !known.pick.is_same_tile(pick)) {
            *entry = self.tiles.len() as u32;
            let mut barred = 0;
            for (player, island) in map.islands.iter().enumerate() {
                barred |= u8::from(!island.contains(pick.tile())) << player;
            }
            self.tiles.push(OreTile {
                pick,
                has_ore: true,
                left: map.value(pick.tile(), self.prices),
                missing: 0,
                visitors: 0,
                is_listed: false,
                barred,
            });
        }
        let number = *entry as usize;
        let tile = &mut self.tiles[number];
        tile.pick = pick;
        if self.has_limits::<R>() || claims {
            self.add_visitor(number, u8::from(claims) << player);
        }
        number
    }

    /// `claim` has the bit of the visitor's player if that claims ore, and is otherwise 0.
    fn add_visitor(&mut self, number: usize, claim: u8) {
        self.tiles[number].barred |= claim;
        if self.has_limits {
            self.places.resize_with(self.tiles.len(), Queue::default);
            self.tiles[number].visitors += 1;
            if !std::mem::replace(&mut self.tiles[number].is_listed, true) {
                self.visited.push(number);
            }
        }
        self.update(number);
    }

    /// Ends a player's claim on a tile. Returns whether the tile has ore for others to come for.
    pub fn drop_claim(&mut self, number: usize, player: usize) -> bool {
        self.tiles[number].barred &= !(1 << player);
        self.update(number);
        self.tiles[number].has_ore
    }

    /// Gives a harvester a place at its tile and returns true, unless `limit` are taken. Then it joins the queue.
    #[inline(always)]
    pub fn enter<R: RuleSet>(&mut self, harvester: &Harvester, limit: Option<u32>) -> bool {
        !self.has_limits::<R>() || self.places[harvester.tile].enter(harvester.index, limit)
    }

    /// Takes a harvester out of its place at its tile, or out of the queue. Returns the one that gets the place.
    #[inline(always)]
    pub fn give_up_place<R: RuleSet>(&mut self, harvester: &Harvester) -> Option<usize> {
        if self.has_limits::<R>() { self.places[harvester.tile].leave(harvester) } else { None }
    }

    /// Notes that a harvester has done with a tile.
    #[inline(always)]
    pub fn leave<R: RuleSet>(&mut self, number: usize) {
        if self.has_limits::<R>() {
            self.tiles[number].visitors -= 1;
            self.update(number);
        }
    }

    /// Starts a harvest of `value` from a tile that has ore.
    #[inline(always)]
    pub fn set_aside<R: RuleSet>(&mut self, number: usize, value: u64) {
        let tile = &mut self.tiles[number];
        tile.left -= value;
        if tile.left > 0 {
            self.unfinished += 1;
        } else {
            tile.has_ore = false;
            tile.update::<R>(&mut self.offers, &self.limits);
        }
    }

    /// Ends a harvest early, and returns the `value` that it had not got to.
    pub fn put_back(&mut self, number: usize, value: u64) {
        let tile = &mut self.tiles[number];
        self.unfinished -= u64::from(tile.has_ore);
        tile.left += value;
        tile.has_ore = true;
        self.update(number);
    }

    /// Takes `value`, which was set aside, off a tile. Mines may then put it back.
    #[inline(always)]
    pub fn remove(&mut self, map: &Map, mines: &mut Mines, number: usize, value: u64) {
        let tile = &mut self.tiles[number];
        if tile.missing == 0 && value > 0 {
            self.regrowth.add_tile(map, mines, tile.pick.tile(), number);
        }
        tile.missing += value;
    }

    /// Counts a harvest that ended in `tick`, if the ore `is_found`.
    #[inline(always)]
    pub fn count_harvest(&mut self, is_found: bool, tick: Tick) {
        self.unfinished -= u64::from(is_found);
        if self.unfinished == 0 {
            self.depleted.get_or_insert(tick);
        }
    }

    /// Of the tiles in `area` that a player may come for but that have no room: the nearest with the fewest visitors.
    pub fn least_crowded(&mut self, player: usize, from: Point, area: Option<Circle>) -> Option<Tile> {
        self.visited.retain(|&number| {
            let tile = &mut self.tiles[number];
            tile.is_listed = tile.visitors > 0;
            tile.is_listed
        });
        let candidates =
            self.visited.iter().map(|&number| &self.tiles[number]).filter(|tile| {
                tile.is_open_to(player) && area.is_none_or(|area| area.contains(tile.pick.tile().centre()))
            });
        let fewest = candidates.clone().map(|tile| tile.visitors).min()?;
        let mut nearest = Nearest::to(from);
        candidates.filter(|tile| tile.visitors == fewest).for_each(|tile| nearest.offer(tile.pick.tile()));
        nearest.tile
    }

    /// The tick of the first regrowth that has not been applied.
    #[inline(always)]
    pub fn next_growth(&self) -> Tick {
        self.regrowth.next_tick()
    }

    /// See [`Regrowth::next_to_watch`].
    pub fn next_growth_to_watch(&mut self, every_one: bool) -> Tick {
        self.regrowth.next_to_watch(&self.tiles, every_one)
    }

    /// Applies the regrowth that is due by `tick`, and tells `report` of each addition to a tile. Returns whether a
    /// tile that was empty now has ore.
    #[inline(always)]
    pub fn regrow<R: RuleSet>(&mut self, tick: Tick, mut report: impl FnMut(Tile, u64)) -> bool {
        let unfinished = self.unfinished;
        self.regrowth.apply(
            tick,
            &mut self.tiles,
            #[inline(always)]
            |tile, value| {
                if !std::mem::replace(&mut tile.has_ore, true) {
                    self.unfinished += 1;
                    tile.update::<R>(&mut self.offers, &self.limits);
                }
                report(tile.pick.tile(), value);
            },
        );
        self.unfinished > unfinished
    }

    pub fn regrown(&self) -> u64 {
        self.regrowth.total
    }

    /// The value on the map, once no harvest is under way and no tile of a basic match is claimed.
    #[inline(always)]
    pub fn value_left(&self, rules: &Rules, map: &Map) -> u64 {
        if rules.is_basic {
            return map.inventory(self.offers[0].tiles(), self.offers[0].count()).value(rules.prices);
        }
        let taken: u64 = self.tiles.iter().map(|tile| map.value(tile.pick.tile(), rules.prices) - tile.left).sum();
        self.at_start.value(rules.prices) - taken
    }

    #[inline(always)]
    fn has_limits<R: RuleSet>(&self) -> bool {
        R::NARROW_SEARCHES && self.has_limits
    }

    #[inline(never)]
    fn update(&mut self, number: usize) {
        self.tiles[number].update::<Full>(&mut self.offers, &self.limits);
    }
}
