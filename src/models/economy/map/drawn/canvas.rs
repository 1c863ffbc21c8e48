//! Paints a sketch tile by tile, and keeps count of the symbols that mean nothing.

use std::collections::BTreeMap;

use super::Sketch;
use super::legend::Meaning;
use crate::models::economy::geometry::{Point, Rect, Tile};
use crate::models::economy::map::Map;
use crate::models::economy::map::grid::Grid;
use crate::models::economy::params::{Ground, LONGEST_SIDE};
use crate::number;
use crate::params::{Mistake, Mistakes, Name};

/// A photograph has thousands of colours, so only this many unknown symbols are listed.
const MOST_LISTED: usize = 10;

/// A sketch in the making. `S` is a symbol: a character, a colour or a Tiled tile.
pub struct Canvas<S> {
    /// The key that mistakes are reported at.
    path: &'static str,
    map: Map,
    water: Grid,
    /// Each start position's first tile, its last, and how many it has.
    starts: BTreeMap<Name, (Tile, Tile, u32)>,
    unknown: Vec<Unknown<S>>,
    /// Tiles whose unknown symbols did not fit on that list.
    unlisted: u64,
}

/// A symbol that the legend does not cover.
struct Unknown<S> {
    symbol: S,
    first: Tile,
    count: u64,
}

impl<S: PartialEq> Canvas<S> {
    /// A canvas of grass, unless it would be too large.
    pub fn new(path: &'static str, width: usize, height: usize) -> Result<Self, Mistake> {
        if width.min(height) == 0 {
            return Err(Mistake::new(path, "the map has no rows"));
        } else if width.max(height) > LONGEST_SIDE as usize {
            let message = format!("the map is {width} by {height} tiles, over the limit of {LONGEST_SIDE} a side");
            return Err(Mistake::new(path, message));
        }
        let mut map = Map::default();
        map.reset(width as u32, height as u32);
        let water = Grid::new(width as u32, height as u32);
        Ok(Self { path, map, water, starts: BTreeMap::new(), unknown: Vec::new(), unlisted: 0 })
    }

    /// Paints a tile with what its symbol means, if it means anything. Tiles must come once each, in reading order.
    pub fn paint(&mut self, tile: Tile, symbol: S, meaning: Option<&Meaning>) {
        let Some(meaning) = meaning else { return self.note_unknown(tile, symbol) };
        match meaning.ground {
            Ground::Grass => {}
            Ground::Water => self.water.insert(tile),
            Ground::Mine => self.map.mines.push(tile),
            Ground::Ore => self.map.ore.insert(tile),
            Ground::Gems => {
                self.map.ore.insert(tile);
                self.map.gems.insert(tile);
            }
        }
        if meaning.value.is_some() {
            self.map.values.resize(self.water.area(), None);
            self.map.values[self.water.position(tile)] = meaning.value;
        }
        if let Some(name) = &meaning.start {
            let (_, last, count) = self.starts.entry(name.clone()).or_insert((tile, tile, 0));
            *last = tile;
            *count += 1;
        }
    }

    fn note_unknown(&mut self, tile: Tile, symbol: S) {
        if let Some(unknown) = self.unknown.iter_mut().find(|unknown| unknown.symbol == symbol) {
            unknown.count += 1;
        } else if self.unknown.len() < MOST_LISTED {
            self.unknown.push(Unknown { symbol, first: tile, count: 1 });
        } else {
            self.unlisted += 1;
        }
    }

    /// The sketch, or a mistake for each unknown symbol. `explain` makes one from the symbol, its first tile, and
    /// words for how many tiles have it.
    pub fn finish(mut self, explain: impl Fn(&S, Tile, &str) -> Mistake) -> Result<Sketch, Mistakes> {
        let mut mistakes = Mistakes::default();
        for Unknown { symbol, first, count } in &self.unknown {
            mistakes.push(explain(symbol, *first, &number::count(*count, "tile")));
        }
        if self.unlisted > 0 {
            let tiles = number::count(self.unlisted, "more tile");
            mistakes.push(Mistake::new(self.path, format!("the legend does not cover {tiles} either")));
        }
        let mut starts = BTreeMap::new();
        for (name, (first, last, count)) in self.starts {
            let block = Rect { columns: first.x..last.x + 1, rows: first.y..last.y + 1 };
            if block.columns.len() * block.rows.len() != count as usize {
                let places = format!("({}, {}) and ({}, {})", first.x, first.y, last.x, last.y);
                let message = format!("the start `{name}` is at both {places}; mark one tile, or one solid rectangle");
                mistakes.push(Mistake::new(self.path, message));
            }
            let centre: Point = (first.centre() + last.centre()) / 2.0;
            starts.insert(name, centre);
        }
        mistakes.into_result()?;
        self.map.lakes = self.water.rectangles();
        Ok(Sketch { map: self.map, starts, warnings: Vec::new() })
    }
}
