//! Routes on any map: A* over the corners of the water, joined where they see each other.
//!
//! What a corner sees is worked out when a search first reaches it, and kept for the next search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{CLEARANCE, corner_at, is_tangent};
use crate::models::economy::geometry::{Point, Tile};
use crate::models::economy::map::grid::{Grid, WORD, low_bits, ones};

/// The lines of sight that are kept. Past this many, they are worked out afresh.
const MOST_VISIBLE_PAIRS: usize = 1 << 23;
const NONE: u32 = u32::MAX;

/// A point where one of the four tiles that meet is water: the only kind at which a shortest route bends.
#[derive(Debug, Clone, Default)]
struct Corner {
    probe: Point,
    /// Where its neighbours stand in [`Corners::visible`], once they are known.
    visible: Option<Range<u32>>,
    /// The last search to reach it, and the best route here that it found.
    reached_in: u64,
    from_start: f64,
    parent: u32,
    /// The last search whose goal it could see.
    saw_goal_in: u64,
}

impl Corner {
    fn position(&self) -> Point {
        corner_at(self.probe)
    }

    fn is_tangent(&self, direction: Point) -> bool {
        let outward = self.probe - self.position();
        is_tangent(direction, outward.x * outward.y)
    }
}

/// The stretch of the line `y` that is in view through the row before it.
#[derive(Debug, Clone, Copy)]
struct Window {
    y: u32,
    left: f64,
    right: f64,
}

/// A map's corners, and a search's memory.
#[derive(Debug, Default)]
pub struct Corners {
    surveyed: bool,
    /// The tiles whose top left is a corner, and for each word of those, how many corners come before it.
    grid: Grid,
    ranks: Vec<u32>,
    corners: Vec<Corner>,
    visible: Vec<u32>,
    searches: u64,
    /// Corners by the bits of their estimated length, which sort as the lengths do.
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    windows: Vec<Window>,
    in_view: Vec<u32>,
}

impl Corners {
    pub fn reset(&mut self) {
        self.surveyed = false;
    }

    /// Adds the bends of the shortest route between two probes that do not see each other.
    pub fn search(&mut self, land: &Grid, start: Point, goal: Point, route: &mut Vec<Point>) {
        if !self.surveyed {
            self.survey(land);
        }
        self.searches += 1;
        self.queue.clear();
        self.look(land, goal);
        self.in_view.iter().for_each(|&corner| self.corners[corner as usize].saw_goal_in = self.searches);
        self.look(land, start);
        for index in 0..self.in_view.len() {
            self.offer(self.in_view[index], NONE, start, 0.0, goal);
        }
        let mut last = NONE;
        while let Some(Reverse((estimate, index))) = self.queue.pop() {
            let corner = &self.corners[index as usize];
            let (position, from_start) = (corner.position(), corner.from_start);
            if f64::from_bits(estimate) > from_start + position.distance(goal) {
                continue;
            }
            // For a corner that sees the goal the estimate is the true length, and no other is lower.
            if corner.saw_goal_in == self.searches {
                last = index;
                break;
            }
            for sight in self.neighbours(land, index) {
                self.offer(self.visible[sight as usize], index, position, from_start, goal);
            }
        }
        let first = route.len();
        while let Some(corner) = self.corners.get(last as usize) {
            route.push(corner.position());
            last = corner.parent;
        }
        route[first..].reverse();
    }

    /// Makes `parent` the way to a corner, if that would be shorter.
    fn offer(&mut self, index: u32, parent: u32, from: Point, so_far: f64, goal: Point) {
        let corner = &mut self.corners[index as usize];
        let length = so_far + from.distance(corner.position());
        if corner.reached_in != self.searches || length < corner.from_start {
            (corner.reached_in, corner.from_start, corner.parent) = (self.searches, length, parent);
            self.queue.push(Reverse(((length + corner.position().distance(goal)).to_bits(), index)));
        }
    }

    /// Finds and numbers the corners.
    fn survey(&mut self, land: &Grid) {
        self.surveyed = true;
        self.grid.reset(land.width(), land.height());
        self.ranks.resize(land.words().len(), 0);
        self.corners.clear();
        self.visible.clear();
        for strip in 0..land.width().div_ceil(WORD) {
            let to_the_left =
                |y| land.word(strip, y) << 1 | strip.checked_sub(1).map_or(0, |left| land.word(left, y) >> (WORD - 1));
            for y in 1..land.height() {
                let (up_left, up, left, here) =
                    (to_the_left(y - 1), land.word(strip, y - 1), to_the_left(y), land.word(strip, y));
                let corners = up_left & up & (left ^ here) | left & here & (up_left ^ up);
                *self.grid.word_mut(strip, y) = corners;
                self.ranks[land.index(strip, y)] = self.corners.len() as u32;
                self.corners.extend(ones(corners).map(|offset| {
                    let toward = |both_dry: u64| if both_dry >> offset & 1 == 1 { CLEARANCE } else { -CLEARANCE };
                    let inland = Point::new(toward(up & here), toward(left & here));
                    Corner { probe: Tile { x: strip * WORD + offset, y }.corner() + inland, ..Corner::default() }
                }));
            }
        }
    }

    /// Where in [`Self::visible`] stand the corners that a shortest route could go on to from this one.
    fn neighbours(&mut self, land: &Grid, index: u32) -> Range<u32> {
        let corner = self.corners[index as usize].clone();
        corner.visible.clone().unwrap_or_else(|| {
            if self.visible.len() > MOST_VISIBLE_PAIRS {
                self.visible.clear();
                self.corners.iter_mut().for_each(|corner| corner.visible = None);
            }
            self.look(land, corner.probe);
            let first = self.visible.len() as u32;
            self.visible.extend(self.in_view.iter().filter(|&&other| {
                let other = &self.corners[other as usize];
                let direction = other.position() - corner.position();
                corner.is_tangent(direction) && other.is_tangent(direction)
            }));
            self.corners[index as usize].visible.insert(first..self.visible.len() as u32).clone()
        })
    }

    /// Lists in [`Self::in_view`] the corners that a probe sees, by following the view up and then down, a
    /// row at a time. Water narrows or splits it, and a view of no width, as between diagonal tiles, ends.
    fn look(&mut self, land: &Grid, eye: Point) {
        self.in_view.clear();
        let Tile { x, y } = eye.tile();
        let Some(own) = land.runs(y, x..x + 1).next() else { return };
        for downward in [false, true] {
            self.windows.push(Window { y: y + u32::from(downward), left: own.start.into(), right: own.end.into() });
            while let Some(Window { y, left, right }) = self.windows.pop() {
                if y == 0 || y == land.height() {
                    continue;
                }
                let columns = left as u32..(right as u32 + 1).min(land.width());
                for x in self.grid.in_row(y, columns.clone()).filter(|&x| f64::from(x) >= left) {
                    let up_to_here = (self.grid.word(x / WORD, y) & low_bits(x % WORD + 1)).count_ones();
                    self.in_view.push(self.ranks[land.index(x / WORD, y)] + up_to_here - 1);
                }
                let (row, next) = if downward { (y, y + 1) } else { (y - 1, y - 1) };
                let spread = (f64::from(next) - eye.y) / (f64::from(y) - eye.y);
                for run in land.runs(row, columns) {
                    let (start, end) = (f64::from(run.start), f64::from(run.end));
                    let [left, right] = [left.max(start), right.min(end)].map(|x| eye.x + (x - eye.x) * spread);
                    let window = Window { y: next, left: left.max(start), right: right.min(end) };
                    if window.left < window.right {
                        self.windows.push(window);
                    }
                }
            }
        }
    }
}
