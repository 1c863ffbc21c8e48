//! Shortest routes, at any angle, that keep out of the water.
//!
//! Most drives are clear straight lines, and most others pass a lake or two, which [`detour`] solves
//! without looking at the rest of the map. [`corners`] solves everything else, up to a maze.
//!
//! Both search between *probes*: the ends and the corners of the water, each moved inland by a tiny [`CLEARANCE`]. A
//! line between probes is blocked if it touches water at all. That closes the gap between two diagonal water tiles, yet
//! lets a route run along a shore. The route that is returned joins the unmoved points. Of equally short routes the
//! first found wins, which depends only on the map and the two ends.

mod corners;
mod detour;
mod lakes;

use fearless_simd::Simd;

use super::geometry::Point;
use super::map::Map;
use super::map::grid::Grid;
use super::params::Water;
use crate::models::float::{larger, smaller};
use corners::Corners;
use detour::{Detour, round_one_lake};
use lakes::Lakes;

/// How far a probe stands from the shore: far above rounding error, and below what counts as a distance.
const CLEARANCE: f64 = 1.0 / (1 << 30) as f64;
/// A map is a maze if it has more lakes than this, and fewer tiles for each lake than this.
const CROWD: usize = 64;

/// What is in a harvester's way.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Obstacles {
    #[default]
    None,
    Lakes,
    /// So many lakes that it is no use taking them one by one.
    Maze,
}

/// Finds routes on one map, and remembers what it learns of that map.
#[derive(Debug, Default)]
pub struct Router {
    obstacles: Obstacles,
    lakes: Lakes,
    detour: Detour,
    corners: Corners,
    route: Vec<Point>,
}

/// A route, if it can be found without a search.
pub enum QuickRoute {
    Straight,
    RoundOneLake([Point; 4]),
    /// It takes [`Router::route`] to tell.
    Unclear,
}

impl Router {
    /// Forgets the last map.
    #[inline(always)]
    pub fn reset(&mut self, map: &Map, water: Water) {
        let (lakes, tiles) = (map.lakes.len(), (map.land.width() * map.land.height()) as usize);
        self.obstacles = if water == Water::Ignore || lakes == 0 {
            Obstacles::None
        } else if lakes > CROWD && tiles < lakes * CROWD {
            Obstacles::Maze
        } else {
            self.lakes.reset(&map.lakes);
            Obstacles::Lakes
        };
        self.corners.reset();
    }

    /// True if a quick test shows that no water lies between two points.
    #[inline(always)]
    pub fn is_surely_straight(&self, simd: impl Simd, from: Point, to: Point) -> bool {
        match self.obstacles {
            Obstacles::None => true,
            Obstacles::Lakes => self.lakes.is_surely_clear(simd, from, to),
            Obstacles::Maze => false,
        }
    }

    /// The route between two points of `land`, if it is of the two kinds that need no search.
    #[inline(always)]
    pub fn quick_route(&self, simd: impl Simd, land: &Grid, from: Point, to: Point) -> QuickRoute {
        let hits = match self.obstacles {
            Obstacles::None => None,
            Obstacles::Lakes => self.lakes.first_hits(simd, from, to),
            Obstacles::Maze => return QuickRoute::Unclear,
        };
        let Some((batch, hits)) = hits else { return QuickRoute::Straight };
        if hits.is_power_of_two()
            && let Some([first, second]) = round_one_lake(batch.outline(hits.ilog2() as usize), land, from, to)
            && self.lakes.first_hits(simd, from, first).is_none()
                & self.lakes.first_hits(simd, first, second).is_none()
                & self.lakes.first_hits(simd, second, to).is_none()
        {
            return QuickRoute::RoundOneLake([from, corner_at(first), corner_at(second), to]);
        }
        QuickRoute::Unclear
    }

    /// The route between two points of `land`, with both ends.
    #[inline(never)]
    pub fn route(&mut self, simd: impl Simd, land: &Grid, from: Point, to: Point) -> &[Point] {
        self.route.clear();
        self.route.push(from);
        if self.obstacles != Obstacles::None {
            simd.vectorize(
                #[inline(always)]
                || self.add_bends(simd, land, probe(land, from), probe(land, to)),
            );
        }
        self.route.push(to);
        &self.route
    }

    #[inline(always)]
    fn add_bends(&mut self, simd: impl Simd, land: &Grid, start: Point, goal: Point) {
        if self.obstacles == Obstacles::Lakes && self.detour.search(simd, &self.lakes, land, start, goal) {
            self.detour.trace(&mut self.route);
        } else if !stays_on(land, start, goal) {
            self.corners.search(land, start, goal, &mut self.route);
        }
    }
}

/// The point, moved just inside its tile. One on a shore, or a rounding error past it, goes to the land.
#[inline(always)]
fn probe(land: &Grid, point: Point) -> Point {
    let mut tile = point.tile();
    if !land.contains(tile) {
        let around =
            [(-CLEARANCE, -CLEARANCE), (CLEARANCE, -CLEARANCE), (-CLEARANCE, CLEARANCE), (CLEARANCE, CLEARANCE)];
        let mut tiles = around.into_iter().map(|(x, y)| (point + Point::new(x, y)).tile());
        tile = tiles.find(|&tile| land.contains(tile)).unwrap_or(tile);
    }
    let inside = |value: f64, edge: f64| smaller(larger(value, edge + CLEARANCE), edge + (1.0 - CLEARANCE));
    Point::new(inside(point.x, tile.corner().x), inside(point.y, tile.corner().y))
}

/// Whether every tile that a line touches is land.
fn stays_on(land: &Grid, from: Point, to: Point) -> bool {
    const MARGIN: f64 = CLEARANCE / 2.0;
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
fn corner_at(probe: Point) -> Point {
    // A sum this large has no binary places, so it rounds to the nearest whole number.
    const LARGE: Point = Point::new((1u64 << 52) as f64, (1u64 << 52) as f64);
    probe + LARGE - LARGE
}

/// Whether a line in this direction passes a corner of water without cutting into it, as every line of a
/// shortest route does. `slant` is 1 for a top left or bottom right corner, and -1 for the others.
#[inline(always)]
fn is_tangent(direction: Point, slant: f64) -> bool {
    direction.x * direction.y * slant <= 0.0
}
