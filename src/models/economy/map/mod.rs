//! The map at the start of a match, generated or drawn.

mod drawn;
mod fields;
mod flood;
mod generate;
pub mod grid;
mod mines;
mod orientation;
mod rings;

pub use drawn::{Drawing, DrawingCache, Sketch};
pub use fields::Fields;
pub use generate::{Generator, MapRecipe};
pub use mines::Mines;
pub use orientation::Orientation;

use super::geometry::{Point, Rect, Tile};
use flood::{Flood, Touch};
use grid::Grid;

/// What lies where.
#[derive(Debug, Clone, Default)]
pub struct Map {
    /// The tiles that can be driven to from some player's spawn point: all of them if water is ignored.
    pub land: Grid,
    /// The part of `land` that each player can drive to. Empty unless water keeps some players apart.
    pub islands: Vec<Grid>,
    /// The tiles of `land` that hold ore or gems.
    pub ore: Grid,
    /// Which tiles of `ore` are gems. Its other tiles mean nothing.
    pub gems: Grid,
    /// The values that a legend gave to tiles, in reading order. Empty if it gave none.
    pub values: Vec<Option<u32>>,
    /// The mines that the map marks.
    pub mines: Vec<Tile>,
    /// The water, as rectangles that may overlap.
    pub lakes: Vec<Rect>,
}

/// Where a player's HQ stands, and where its harvesters appear.
#[derive(Debug, Clone, Copy, Default)]
pub struct Home {
    pub hq: Point,
    pub spawn: Point,
}

/// What a tile of ore and a tile of gems are worth, unless a legend gives them values of their own.
#[derive(Debug, Clone, Copy, Default)]
pub struct Prices {
    pub ore: u64,
    pub gems: u64,
}

/// A set of resource tiles, summed up so that it can be valued at any prices.
#[derive(Debug, Clone, Copy, Default)]
pub struct Inventory {
    pub tiles: u64,
    ore_tiles: u64,
    gem_tiles: u64,
    /// The total for the tiles that have values of their own.
    fixed_value: u64,
}

impl Inventory {
    pub fn value(&self, prices: Prices) -> u64 {
        self.ore_tiles * prices.ore + self.gem_tiles * prices.gems + self.fixed_value
    }
}

impl Map {
    /// Makes it all grass.
    #[inline(always)]
    fn reset(&mut self, width: u32, height: u32) {
        for grid in [&mut self.land, &mut self.ore, &mut self.gems] {
            grid.reset(width, height);
        }
        self.land.insert_all(&self.land.whole());
        self.islands.clear();
        self.values.clear();
        self.mines.clear();
        self.lakes.clear();
    }

    /// Drops the land, and its ore, that water cuts off from every player's spawn point.
    fn keep_reachable(&mut self, spawns: &[Tile], flood: &mut Flood) {
        std::mem::swap(&mut flood.rest, &mut self.land);
        let (width, height) = (flood.rest.width(), flood.rest.height());
        self.land.reset(width, height);
        flood.fill_into(spawns[0], Touch::Sides, &mut self.land);
        if spawns[1..].iter().any(|&spawn| !self.land.contains(spawn)) {
            for &spawn in spawns {
                let known = self.islands.iter().chain([&self.land]).find(|island| island.contains(spawn));
                let island = known.cloned().unwrap_or_else(|| {
                    let mut island = Grid::new(width, height);
                    flood.fill_into(spawn, Touch::Sides, &mut island);
                    island
                });
                self.islands.push(island);
            }
            self.islands.iter().for_each(|island| self.land.unite(island));
        }
        self.ore.intersect(&self.land);
    }

    /// The tiles that one player can drive to.
    #[inline(always)]
    pub fn land_of(&self, player: usize) -> &Grid {
        self.islands.get(player).unwrap_or(&self.land)
    }

    /// What a tile of `ore` is worth at the start.
    #[inline(always)]
    pub fn value(&self, tile: Tile, prices: Prices) -> u64 {
        match self.own_value(tile) {
            Some(value) => value.into(),
            None => self.price(tile, prices),
        }
    }

    /// What a tile of `ore` is worth if it has no value of its own.
    #[inline(always)]
    pub fn price(&self, tile: Tile, prices: Prices) -> u64 {
        std::hint::select_unpredictable(self.gems.holds(tile), prices.gems, prices.ore)
    }

    #[inline(always)]
    fn own_value(&self, tile: Tile) -> Option<u32> {
        *self.values.get(self.land.position(tile))?
    }

    /// Sums up some tiles of `ore`, of which there are `count`.
    #[inline(always)]
    pub fn inventory(&self, tiles: &Grid, count: u64) -> Inventory {
        let gem_tiles = tiles.count_shared(&self.gems);
        let mut inventory = Inventory { tiles: count, ore_tiles: count - gem_tiles, gem_tiles, fixed_value: 0 };
        if !self.values.is_empty() {
            for (tile, value) in tiles.tiles().filter_map(|tile| Some((tile, self.own_value(tile)?))) {
                *if self.gems.contains(tile) { &mut inventory.gem_tiles } else { &mut inventory.ore_tiles } -= 1;
                inventory.fixed_value += u64::from(value);
            }
        }
        inventory
    }
}
