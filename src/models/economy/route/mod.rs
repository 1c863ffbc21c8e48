//! Shortest routes, at any angle, that keep out of the water.
//!
//! Most drives are clear straight lines, and most others pass a lake or two, which [`lakes`] solves
//! without looking at the rest of the map. [`corners`] solves everything else, up to a maze.
//!
//! Both search between *probes*: points moved a hair inland. So touching water at all can count as
//! blocked, which shuts the gap between two diagonal tiles, and still a route may graze a shore. The
//! route that comes out joins the true points. Of equally short routes the first found wins, which
//! depends only on the map and the two ends.

mod corners;
mod lakes;

use fearless_simd::Simd;

use super::geometry::{Point, Tile};
use super::map::Map;
use super::map::grid::Grid;
use super::params::Water;
use corners::Corners;
use lakes::Lakes;

/// How far a probe stands from the shore: far above rounding error, and below what counts as a distance.
const HAIR: f64 = 1.0 / (1 << 30) as f64;

/// Finds routes on one map, and remembers what it learns of that map.
#[derive(Debug, Default)]
pub struct Router {
    blocking: bool,
    lakes: Lakes,
    corners: Corners,
    route: Vec<Point>,
}

impl Router {
    /// Forgets the last map.
    #[inline(always)]
    pub fn reset(&mut self, map: &Map, water: Water) {
        self.blocking = water == Water::Block && !map.lakes.is_empty();
        if self.blocking {
            self.lakes.reset(&map.lakes);
            self.corners.reset();
        }
    }

    /// True only if the route is a straight line. It is quick, and may be false for a line that is clear.
    #[inline(always)]
    pub fn is_plainly_clear(&self, simd: impl Simd, land: &Grid, from: Point, to: Point) -> bool {
        !self.blocking || self.lakes.miss(simd, from, to).unwrap_or_else(|| stays_on(land, from, to))
    }

    /// The route between two points of `land`, with both ends.
    pub fn route(&mut self, simd: impl Simd, land: &Grid, from: Point, to: Point) -> &[Point] {
        self.route.clear();
        self.route.push(from);
        if self.blocking {
            let (start, goal) = (probe(land, from), probe(land, to));
            if !self.lakes.detour(simd, land, start, goal, &mut self.route) && !stays_on(land, start, goal) {
                self.corners.search(land, start, goal, &mut self.route);
            }
        }
        self.route.push(to);
        &self.route
    }
}

/// The point, moved a hair inside its tile. One on a shore, or a rounding error past it, goes to the land.
#[inline(always)]
fn probe(land: &Grid, point: Point) -> Point {
    let mut tile = point.tile();
    if !land.contains(tile) {
        let around = [(-HAIR, -HAIR), (HAIR, -HAIR), (-HAIR, HAIR), (HAIR, HAIR)];
        let mut tiles = around.into_iter().map(|(x, y)| (point + Point::new(x, y)).tile());
        tile = tiles.find(|&tile| land.contains(tile)).unwrap_or(tile);
    }
    let inside = |value: f64, edge: f64| value.max(edge + HAIR).min(edge + 1.0 - HAIR);
    Point::new(inside(point.x, tile.corner().x), inside(point.y, tile.corner().y))
}

/// Whether every tile that a line touches is land.
fn stays_on(land: &Grid, from: Point, to: Point) -> bool {
    const MARGIN: f64 = HAIR / 2.0;
    let (top, bottom) = if from.y <= to.y { (from, to) } else { (to, from) };
    let slope = (bottom.x - top.x) / (bottom.y - top.y);
    let rows = (top.y - MARGIN) as u32..=(bottom.y + MARGIN) as u32;
    *rows.end() < land.height()
        && rows.into_iter().all(|y| {
            let (above, below) = (f64::from(y) - MARGIN, f64::from(y + 1) + MARGIN);
            let enters = if above <= top.y { top.x } else { top.x + (above - top.y) * slope };
            let leaves = if below >= bottom.y { bottom.x } else { top.x + (below - top.y) * slope };
            let columns = (enters.min(leaves) - MARGIN) as u32..(enters.max(leaves) + MARGIN) as u32 + 1;
            columns.end <= land.width() && land.first(false, y, columns).is_none()
        })
}

/// The corner that a probe stands beside.
#[inline(always)]
fn corner_at(probe: Point) -> Tile {
    (probe + Point::new(0.5, 0.5)).tile()
}

/// Whether a line in this direction passes a corner of water without cutting into it, as every line of a
/// shortest route does. `slant` is 1 for a top left or bottom right corner, and -1 for the others.
#[inline(always)]
fn is_tangent(direction: Point, slant: f64) -> bool {
    direction.x * direction.y * slant <= 0.0
}
