//! The map at the start of a match, generated or drawn.

mod drawn;
mod fields;
mod flood;
mod generate;
pub mod grid;
mod rings;

pub use drawn::Drawing;
pub use fields::Fields;
pub use generate::{Generator, Recipe};

use super::geometry::{Point, Rect, Tile};
use flood::{Flood, Touch};
use grid::Grid;

/// What lies where.
#[derive(Debug, Default)]
pub struct Map {
    /// The tiles that can be driven to from the spawn point: all of them if water is ignored.
    pub land: Grid,
    /// The tiles of `land` that hold ore or gems.
    pub ore: Grid,
    /// Which tiles of `ore` are gems. Its other tiles mean nothing.
    pub gems: Grid,
    /// The water, as rectangles that may overlap.
    pub lakes: Vec<Rect>,
}

impl Map {
    /// Makes it all grass.
    #[inline(always)]
    fn reset(&mut self, width: u32, height: u32) {
        for grid in [&mut self.land, &mut self.ore, &mut self.gems] {
            grid.reset(width, height);
        }
        self.land.insert_all(&self.land.whole());
        self.lakes.clear();
    }

    /// Drops the land, and its ore, that water cuts off from the spawn point.
    fn keep_reachable(&mut self, spawn: Tile, flood: &mut Flood) {
        std::mem::swap(&mut flood.rest, &mut self.land);
        self.land.reset(flood.rest.width(), flood.rest.height());
        flood.fill(spawn, Touch::Sides, |piece| *self.land.word_mut(piece.strip, piece.y) |= piece.bits);
        self.ore.intersect(&self.land);
    }

    /// The point itself if it can be driven to, or else the centre of the nearest tile that can.
    pub fn ashore(&self, point: Point) -> Point {
        if self.land.contains(point.tile()) { point } else { self.land.nearest(point).map_or(point, Tile::centre) }
    }
}
