//! The reference's map: plain tiles, a plain flood fill, and Dijkstra's search over every corner. In pixels.

use std::collections::BTreeSet;

pub type Point = (f64, f64);
/// Row, then column, so that tiles sort in reading order.
pub type Tile = (i32, i32);

pub const TILE: f64 = 40.0;
pub const EQUAL: f64 = 1e-7;

pub fn distance(a: Point, b: Point) -> f64 {
    ((a.0 - b.0).powi(2) + (a.1 - b.1).powi(2)).sqrt()
}

pub fn between(a: Point, b: Point, share: f64) -> Point {
    (a.0 + (b.0 - a.0) * share, a.1 + (b.1 - a.1) * share)
}

pub fn centre((y, x): Tile) -> Point {
    ((f64::from(x) + 0.5) * TILE, (f64::from(y) + 0.5) * TILE)
}

pub fn tile_of((x, y): Point) -> Tile {
    ((y / TILE).floor() as i32, (x / TILE).floor() as i32)
}

/// The first of the things that are nearest.
pub fn nearest<T>(from: Point, things: impl IntoIterator<Item = (T, Point)>) -> Option<T> {
    let things: Vec<_> = things.into_iter().map(|(thing, at)| (thing, distance(from, at))).collect();
    let least = things.iter().map(|(_, distance)| *distance).fold(f64::INFINITY, f64::min);
    things.into_iter().find(|(_, distance)| *distance <= least + EQUAL).map(|(thing, _)| thing)
}

/// Removes and returns the tiles that are joined to `start`.
pub fn take_group(tiles: &mut BTreeSet<Tile>, start: Tile, diagonals: bool) -> BTreeSet<Tile> {
    let (mut group, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some((y, x)) = pending.pop() {
        if tiles.remove(&(y, x)) {
            group.insert((y, x));
            let steps = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dy, dx)));
            pending.extend(steps.filter(|(dy, dx)| diagonals || dy * dx == 0).map(|(dy, dx)| (y + dy, x + dx)));
        }
    }
    group
}

/// Two different routes are equally short, and the rules let an engine take either.
#[derive(Debug)]
pub struct TiedRoutes;

pub struct Terrain {
    pub reachable: BTreeSet<Tile>,
    dry: Vec<Vec<bool>>,
    /// Each corner of the water, with the others that it sees.
    corners: Vec<(Point, Vec<usize>)>,
}

impl Terrain {
    pub fn new(rows: &[Vec<u8>], spawn: Point, water_blocks: bool) -> Self {
        let dry: Vec<Vec<_>> =
            rows.iter().map(|row| row.iter().map(|&t| t != b'~' || !water_blocks).collect()).collect();
        let tiles = (0..rows.len() as i32).flat_map(|y| (0..rows[0].len() as i32).map(move |x| (y, x)));
        let mut terrain = Self { reachable: BTreeSet::new(), dry, corners: Vec::new() };
        let mut land = tiles.clone().filter(|&tile| terrain.is_dry(tile)).collect();
        terrain.reachable = take_group(&mut land, tile_of(spawn), false);
        let corners = tiles.filter(|&tile| terrain.around(tile).iter().filter(|&&dry| dry).count() == 3);
        let corners: Vec<Point> = corners.map(|(y, x)| (f64::from(x) * TILE, f64::from(y) * TILE)).collect();
        let seen_from = |a| (0..corners.len()).filter(|&b| terrain.is_clear(a, corners[b])).collect();
        terrain.corners = corners.iter().map(|&corner| (corner, seen_from(corner))).collect();
        terrain
    }

    pub fn ashore(&self, point: Point) -> Point {
        if self.reachable.contains(&tile_of(point)) {
            return point;
        }
        centre(nearest(point, self.reachable.iter().map(|&tile| (tile, centre(tile)))).unwrap())
    }

    /// The points to drive through, the last first.
    pub fn route(&self, from: Point, to: Point) -> Result<Vec<Point>, TiedRoutes> {
        if self.is_clear(from, to) {
            return Ok(vec![to]);
        }
        let (goal, start) = (self.corners.len(), self.corners.len() + 1);
        let points: Vec<Point> = self.corners.iter().map(|corner| corner.0).chain([to, from]).collect();
        let mut best = vec![(f64::INFINITY, start, false); points.len()];
        let mut open: Vec<usize> = (0..points.len()).collect();
        best[start].0 = 0.0;
        while open.contains(&goal) {
            let first = (0..open.len()).min_by(|&a, &b| best[open[a]].0.total_cmp(&best[open[b]].0)).unwrap();
            let here = open.swap_remove(first);
            let (so_far, _, tied) = best[here];
            assert!(so_far.is_finite(), "no route from {from:?} to {to:?}");
            for &next in &open {
                let (length, (old, parent, _)) = (so_far + distance(points[here], points[next]), best[next]);
                let sees = || match self.corners.get(here) {
                    Some((_, seen)) if next < goal => seen.contains(&next),
                    _ => self.is_clear(points[here], points[next]),
                };
                if length < old - EQUAL && sees() {
                    best[next] = (length, here, tied);
                } else if length <= old + EQUAL && sees() {
                    let via_here = distance(points[parent], points[here]) + distance(points[here], points[next]);
                    best[next].2 |= tied || via_here > distance(points[parent], points[next]) + EQUAL;
                }
            }
        }
        let nodes = std::iter::successors(Some(goal), |&node| Some(best[node].1).filter(|&parent| parent != start));
        if best[goal].2 { Err(TiedRoutes) } else { Ok(nodes.map(|node| points[node]).collect()) }
    }

    fn is_dry(&self, (y, x): Tile) -> bool {
        self.dry.get(y as usize).and_then(|row| row.get(x as usize)) == Some(&true)
    }

    /// The four tiles that meet at this one's top left, in reading order.
    fn around(&self, (y, x): Tile) -> [bool; 4] {
        [(y - 1, x - 1), (y - 1, x), (y, x - 1), (y, x)].map(|tile| self.is_dry(tile))
    }

    /// Cuts the line at every grid line. Each piece must lie in or along a dry tile, and one piece's tile
    /// must lead to the next one's without passing between two wet tiles.
    fn is_clear(&self, a: Point, b: Point) -> bool {
        let crossings = |a: f64, b: f64| {
            let lines = (a.min(b) / TILE).ceil() as i32..=(a.max(b) / TILE).floor() as i32;
            lines.filter(move |_| (a - b).abs() > EQUAL).map(move |line| (f64::from(line) * TILE - a) / (b - a))
        };
        let mut cuts: Vec<f64> = crossings(a.0, b.0).chain(crossings(a.1, b.1)).chain([0.0, 1.0]).collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by(|later, earlier| (*later - *earlier) * distance(a, b) < EQUAL);
        let middles = cuts.windows(2).map(|piece| between(a, b, (piece[0] + piece[1]) / 2.0));
        let mut last: Option<Tile> = None;
        [a].into_iter().chain(middles).chain([b]).all(|(x, y)| {
            let touched = [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)];
            let touched = touched.map(|(dx, dy)| tile_of((x + dx * 1e-9, y + dy * 1e-9)));
            let Some(tile) = touched.into_iter().find(|&tile| self.is_dry(tile)) else { return false };
            last.replace(tile).is_none_or(|last| self.is_dry((last.0, tile.1)) || self.is_dry((tile.0, last.1)))
        })
    }
}
