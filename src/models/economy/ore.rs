//! The ore that harvesters may still go for.

use fearless_simd::Simd;

use super::geometry::{Point, Tile};
use super::map::grid::Grid;

/// The tiles that a search may pick.
#[derive(Debug, Default)]
pub struct Ore {
    tiles: Grid,
    count: u64,
}

impl Ore {
    #[inline(always)]
    pub fn reset(&mut self, tiles: &Grid) {
        self.tiles.copy_from(tiles);
        self.count = tiles.count_shared(tiles);
    }

    pub fn tiles(&self) -> &Grid {
        &self.tiles
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    pub fn nearest(&mut self, _simd: impl Simd, from: Point) -> Option<Tile> {
        if self.count == 0 { None } else { self.tiles.nearest(from) }
    }

    /// Returns whether the tile was still there.
    #[inline(always)]
    pub fn take(&mut self, tile: Tile) -> bool {
        let found = self.tiles.remove(tile);
        self.count -= u64::from(found);
        found
    }

    pub fn put_back(&mut self, tile: Tile) {
        self.tiles.insert(tile);
        self.count += 1;
    }
}
