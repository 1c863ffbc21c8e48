//! The eight ways to mirror and turn a map.

use super::Map;
use super::grid::Grid;
use crate::models::economy::geometry::{Point, Rect, Tile};

/// Mirrors a map left to right, top to bottom and about its diagonal, in that order. Each step is optional.
#[derive(Debug, Clone, Copy)]
pub struct Orientation {
    /// From 0, which changes nothing, to 7. Each bit switches one step on.
    pub index: usize,
    /// The size of the map before it is turned.
    width: u32,
    height: u32,
}

impl Orientation {
    pub const COUNT: usize = 8;

    pub fn new(index: usize, map: &Map) -> Self {
        Self { index, width: map.land.width(), height: map.land.height() }
    }

    /// Where a point of the map goes.
    #[inline(always)]
    pub fn point(self, point: Point) -> Point {
        self.transpose(self.mirror(point))
    }

    /// Where a point of the turned map came from.
    #[inline(always)]
    pub fn original(self, point: Point) -> Point {
        self.mirror(self.transpose(point))
    }

    #[inline(always)]
    fn mirror(self, Point { x, y }: Point) -> Point {
        let x = if self.index & 1 == 0 { x } else { f64::from(self.width) - x };
        let y = if self.index & 2 == 0 { y } else { f64::from(self.height) - y };
        Point::new(x, y)
    }

    #[inline(always)]
    fn transpose(self, point: Point) -> Point {
        if self.index & 4 == 0 { point } else { Point::new(point.y, point.x) }
    }

    fn tile(self, tile: Tile) -> Tile {
        self.point(tile.centre()).tile()
    }

    fn rect(self, rect: &Rect) -> Rect {
        let [a, b] = rect.bounds().map(|corner| self.point(corner).tile());
        Rect { columns: a.x.min(b.x)..a.x.max(b.x), rows: a.y.min(b.y)..a.y.max(b.y) }
    }

    /// Makes `turned` a copy of `map` in this orientation.
    pub fn turn(self, map: &Map, turned: &mut Map) {
        let size = self.rect(&map.land.whole());
        turned.reset(size.columns.end, size.rows.end);
        turned.islands.resize(map.islands.len(), turned.land.clone());
        self.cut_land(&map.land, &mut turned.land);
        map.islands.iter().zip(&mut turned.islands).for_each(|(island, turned)| self.cut_land(island, turned));
        turned.values.resize(map.values.len(), None);
        for tile in map.ore.tiles() {
            let moved = self.tile(tile);
            turned.ore.insert(moved);
            if map.gems.contains(tile) {
                turned.gems.insert(moved);
            }
            if let Some(value) = map.own_value(tile) {
                turned.values[turned.land.position(moved)] = Some(value);
            }
        }
        turned.mines.extend(map.mines.iter().map(|&mine| self.tile(mine)));
        turned.mines.sort_unstable();
        // Which of two equal routes is found depends on how the water is cut into rectangles. Cutting it afresh
        // makes that depend only on the turned map.
        let mut water = Grid::new(size.columns.end, size.rows.end);
        map.lakes.iter().for_each(|lake| water.insert_all(&self.rect(lake)));
        turned.lakes = water.rectangles();
    }

    /// Removes from `turned`, which starts full, the tiles that `land` lacks.
    fn cut_land(self, land: &Grid, turned: &mut Grid) {
        for y in 0..land.height() {
            let mut x = 0;
            while let Some(start) = land.first(false, y, x..land.width()) {
                x = land.first(true, y, start..land.width()).unwrap_or(land.width());
                turned.remove_all(&self.rect(&Rect { columns: start..x, rows: y..y + 1 }));
            }
        }
    }
}
