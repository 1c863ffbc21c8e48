//! Which mines feed which tiles.
//!
//! A field is a group of resource tiles that touch at sides or corners, directly or through a marked mine. Fields are
//! found when a harvester first takes from them, since a match seldom visits many.

use std::ops::Range;

use super::Map;
use super::flood::{Flood, Piece, Touch};
use crate::models::economy::geometry::Tile;

/// A mine's position, as the mean of some tiles. Keeping the sums makes distances exact.
#[derive(Debug, Clone, Copy, Default)]
struct Mine {
    count: i64,
    sum_x: i64,
    sum_y: i64,
}

impl Mine {
    fn with(self, tile: Tile) -> Self {
        Self { count: self.count + 1, sum_x: self.sum_x + i64::from(tile.x), sum_y: self.sum_y + i64::from(tile.y) }
    }
}

/// The fields of one map that have been found so far, with their mines.
#[derive(Debug, Default)]
pub struct Mines {
    is_started: bool,
    /// Its `rest` holds the tiles whose field has not been found.
    flood: Flood,
    /// The field of each tile, in reading order. Only the entries of found fields mean anything.
    field_of: Vec<u32>,
    /// For each field, where its mines stand in `mines`.
    fields: Vec<Range<usize>>,
    mines: Vec<Mine>,
}

impl Mines {
    /// Forgets the last map.
    pub fn reset(&mut self) {
        self.is_started = false;
    }

    /// The numbers of the mines of the field that holds a resource tile.
    #[inline]
    pub fn feeding(&mut self, map: &Map, tile: Tile) -> Range<usize> {
        if !self.is_started {
            self.start(map);
        }
        let field = self.field_of(map, tile);
        self.fields[field].clone()
    }

    /// A number that orders tiles by their distance from a mine: `count × (|tile − mine|² − |mine|²)`.
    #[inline]
    pub fn remoteness(&self, mine: usize, tile: Tile) -> i64 {
        let Mine { count, sum_x, sum_y } = self.mines[mine];
        let (x, y) = (i64::from(tile.x), i64::from(tile.y));
        count * (x * x + y * y) - 2 * (x * sum_x + y * sum_y)
    }

    /// Fields are numbered from 0 as they are found.
    #[inline(always)]
    fn field_of(&mut self, map: &Map, tile: Tile) -> usize {
        if self.flood.rest.holds(tile) {
            self.find_field(map, tile);
        }
        self.field_of[map.land.position(tile)] as usize
    }

    /// Gives each marked mine to the field of the resource tile nearest to it.
    fn start(&mut self, map: &Map) {
        self.is_started = true;
        self.flood.rest.copy_from(&map.ore);
        self.field_of.resize(map.land.area(), 0);
        self.fields.clear();
        self.mines.clear();
        let reachable = || map.mines.iter().copied().filter(|&mine| map.land.contains(mine));
        reachable().for_each(|mine| self.flood.rest.insert(mine));
        let mut marked: Vec<(usize, Tile)> =
            reachable().filter_map(|mine| Some((self.field_of(map, map.ore.nearest(mine.centre())?), mine))).collect();
        marked.sort_unstable();
        for mines in marked.chunk_by(|a, b| a.0 == b.0) {
            self.fields[mines[0].0] = self.mines.len()..self.mines.len() + mines.len();
            self.mines.extend(mines.iter().map(|&(_, tile)| Mine::default().with(tile)));
        }
    }

    /// Numbers the field that holds a tile. If the map marks no mines, the field gets one at its centre.
    #[inline(never)]
    fn find_field(&mut self, map: &Map, start: Tile) {
        let (field, first_mine) = (self.fields.len() as u32, self.mines.len());
        let mut centre = Mine::default();
        self.flood.fill(start, Touch::SidesAndCorners, |piece: Piece| {
            for tile in piece.tiles() {
                self.field_of[map.land.position(tile)] = field;
                centre = centre.with(tile);
            }
        });
        self.mines.extend(map.mines.is_empty().then_some(centre));
        self.fields.push(first_mine..self.mines.len());
    }
}
