//! The ore that harvesters may still go for.

mod shortlist;

use fearless_simd::Simd;

use super::geometry::{Point, Tile};
use super::map::grid::Grid;
use shortlist::{Answer, Shortlist, pack, unpack};

/// A tile that a search picked. It is packed so as to be copied and compared cheaply.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pick {
    packed: u32,
    /// Its slot in the shortlist when it was picked. That is only a hint, as the list may have been rebuilt since.
    slot: u32,
}

impl Pick {
    pub fn new(tile: Tile) -> Self {
        Self { packed: pack(tile), slot: 0 }
    }

    #[inline(always)]
    pub fn tile(self) -> Tile {
        unpack(self.packed)
    }

    #[inline(always)]
    pub fn is_same_tile(self, other: Self) -> bool {
        self.packed == other.packed
    }
}

/// The tiles that a search may pick. The grid holds them all, and the shortlist is a cache that answers most searches.
#[derive(Debug, Default)]
pub struct Ore {
    tiles: Grid,
    count: u64,
    shortlist: Shortlist,
}

impl Ore {
    /// Starts with all of `tiles`, or with those that are on `island`.
    #[inline(always)]
    pub fn reset(&mut self, tiles: &Grid, island: Option<&Grid>) {
        self.tiles.copy_from(tiles);
        if let Some(island) = island {
            self.tiles.intersect(island);
        }
        self.count = self.tiles.count();
        self.shortlist.reset(tiles, self.count);
    }

    pub fn tiles(&self) -> &Grid {
        &self.tiles
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// The nearest tile, and its centre.
    #[inline(always)]
    pub fn nearest(&mut self, simd: impl Simd, from: Point) -> Option<(Pick, Point)> {
        while self.count > 0 {
            let tile = match self.shortlist.nearest(simd, from) {
                Answer::Found(pick, centre) => return Some((pick, centre)),
                Answer::MaybeOutside => {
                    self.shortlist.widen(simd, &self.tiles, from);
                    continue;
                }
                Answer::CloseCall(close) => self.shortlist.break_tie(from, close),
                Answer::Overflowed => self.tiles.nearest(from),
            };
            return tile.map(|tile| (Pick::new(tile), tile.centre()));
        }
        None
    }

    /// Returns whether the tile was still there.
    #[inline(always)]
    pub fn take(&mut self, simd: impl Simd, pick: Pick) -> bool {
        let found = self.tiles.set(pick.tile(), false);
        self.count -= u64::from(found);
        self.shortlist.remove(simd, pick);
        found
    }

    /// Adds a tile or removes it, whichever it needs.
    #[inline(always)]
    pub fn set(&mut self, pick: Pick, is_present: bool) {
        let was_present = self.tiles.set(pick.tile(), is_present);
        self.count = self.count + u64::from(is_present) - u64::from(was_present);
        if !self.shortlist.set(pick, is_present) {
            self.shortlist.reset(&self.tiles, self.count);
        }
    }
}
