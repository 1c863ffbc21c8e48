//! Routes past a few rectangular lakes.
//!
//! The search is a lazy A* over the corners of lakes. It starts with no lakes, tests a line only when the best route
//! uses it, and adds a lake's corners when a line hits that lake. Leaving lakes out can only make routes look
//! shorter, so the first route that proves clear is the shortest. (Missura, Lee and Bennewitz call this
//! Minimal Construct.)

use std::hint::select_unpredictable as select;

use fearless_simd::Simd;

use super::lakes::{Lakes, Outline};
use super::{corner_at, is_tangent};
use crate::models::economy::geometry::Point;
use crate::models::economy::map::grid::{Grid, ones};

/// A search keeps its sets of nodes in one word.
const MOST_NODES: usize = u64::BITS as usize;
const START: usize = 0;
const GOAL: usize = 1;

/// The two bends, which may be the same, of the shorter way round a lake that a line hits. If no other
/// lake is in that way, no route can be shorter.
#[inline(always)]
pub fn round_one_lake(Outline { centre, half }: Outline, land: &Grid, start: Point, goal: Point) -> Option<[Point; 2]> {
    // Seen along the drive the lake has a near corner, a far one, and one on each side. Each way round
    // goes by its side corner, and by the near or the far one too if that hides it from an end.
    let heading = goal - start;
    let half = Point::new(half.x.copysign(heading.x), half.y.copysign(heading.y));
    let (near, far) = (centre - half, centre + half);
    let way = |side: Point, hidden_from_start: bool, hidden_from_goal: bool| {
        let bends = [select(hidden_from_start, near, side), select(hidden_from_goal, far, side)];
        let along_shore = (bends[1].x - bends[0].x).abs() + (bends[1].y - bends[0].y).abs();
        let length = start.distance(bends[0]) + along_shore + bends[1].distance(goal);
        (length + select(is_on_map(land, side), 0.0, 1e9), bends)
    };
    let (past_near, before_far) = (start - near, far - goal);
    let across = way(Point::new(far.x, near.y), past_near.y * half.y > 0.0, before_far.x * half.x > 0.0);
    let down = way(Point::new(near.x, far.y), past_near.x * half.x > 0.0, before_far.y * half.y > 0.0);
    // A near tie is left to the full search, so that there is one tie-break.
    ((across.0 - down.0).abs() > 1e-6).then_some(if across.0 < down.0 { across.1 } else { down.1 })
}

#[derive(Debug, Clone, Copy, Default)]
struct Node {
    probe: Point,
    slant: f64,
    to_goal: f64,
    /// The length of the best route here that is not known to be blocked, and its last node.
    from_start: f64,
    parent: usize,
    /// The nodes whose line to this one proved blocked.
    barred: u64,
}

/// A search's memory.
#[derive(Debug, Default)]
pub struct Detour {
    /// For each batch of lakes, those whose corners are among the nodes.
    known: Vec<u8>,
    nodes: Vec<Node>,
    open: u64,
    settled: u64,
}

impl Detour {
    /// Searches for the shortest route between two probes. Gives up, with false, if it meets too many lakes.
    #[inline(always)]
    pub fn search(&mut self, simd: impl Simd, lakes: &Lakes, land: &Grid, start: Point, goal: Point) -> bool {
        self.known.clear();
        self.known.resize(lakes.batches.len(), 0);
        self.nodes.clear();
        self.nodes.extend([start, goal].map(|probe| Node { probe, ..Node::default() }));
        (self.settled, self.open) = (1 << START, 1 << GOAL);
        let mut next = GOAL;
        loop {
            let Node { probe, parent, .. } = self.nodes[next];
            let (from, mut blocked) = (self.nodes[parent].probe, false);
            for index in lakes.near(from, probe) {
                let hits = lakes.batches[index].hits(simd, from, probe);
                blocked |= hits != 0;
                for lane in ones(hits & !u64::from(self.known[index])) {
                    if self.nodes.len() + 4 > MOST_NODES {
                        return false;
                    }
                    self.learn(lakes.batches[index].outline(lane as usize), land);
                }
                self.known[index] |= hits as u8;
            }
            if !blocked && next == GOAL {
                return true;
            } else if !blocked {
                self.open &= !(1 << next);
                self.settled |= 1 << next;
                ones(self.open).for_each(|node| self.offer(next, node as usize));
            } else if land.contains(probe.tile()) {
                self.nodes[next].barred |= 1 << parent;
                self.choose_parent(next);
            } else {
                self.open &= !(1 << next);
            }
            let Some(best) = self.most_promising() else { return false };
            next = best;
        }
    }

    /// Adds the bends of the route that the last search found.
    #[inline(always)]
    pub fn trace(&self, route: &mut Vec<Point>) {
        let (first, mut node) = (route.len(), self.nodes[GOAL].parent);
        while node != START {
            route.push(corner_at(self.nodes[node].probe));
            node = self.nodes[node].parent;
        }
        route[first..].reverse();
    }

    /// Adds a lake's corners to the nodes, except those off the map.
    #[inline(always)]
    fn learn(&mut self, Outline { centre, half }: Outline, land: &Grid) {
        let goal = self.nodes[GOAL].probe;
        for (across, down) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)] {
            let probe = centre + Point::new(across * half.x, down * half.y);
            if is_on_map(land, probe) {
                let node = self.nodes.len();
                self.nodes.push(Node { probe, slant: across * down, to_goal: probe.distance(goal), ..Node::default() });
                self.open |= 1 << node;
                self.choose_parent(node);
            }
        }
    }

    #[inline(always)]
    fn choose_parent(&mut self, node: usize) {
        self.nodes[node].from_start = f64::INFINITY;
        ones(self.settled & !self.nodes[node].barred).for_each(|parent| self.offer(parent as usize, node));
    }

    /// Makes `parent` the way to `node`, if that would be shorter.
    #[inline(always)]
    fn offer(&mut self, parent: usize, node: usize) {
        let (from, to) = (self.nodes[parent], &mut self.nodes[node]);
        let (direction, length) = (to.probe - from.probe, from.from_start + from.probe.distance(to.probe));
        let better = is_tangent(direction, from.slant) & is_tangent(direction, to.slant) & (length < to.from_start);
        (to.from_start, to.parent) = select(better, (length, parent), (to.from_start, to.parent));
    }

    #[inline(always)]
    fn most_promising(&self) -> Option<usize> {
        let mut best = (f64::INFINITY, START);
        for node in ones(self.open).map(|node| node as usize) {
            let estimate = self.nodes[node].from_start + self.nodes[node].to_goal;
            best = select(estimate < best.0, (estimate, node), best);
        }
        best.0.is_finite().then_some(best.1)
    }
}

#[inline(always)]
fn is_on_map(land: &Grid, Point { x, y }: Point) -> bool {
    (x > 0.0) & (y > 0.0) & (x < land.width().into()) & (y < land.height().into())
}
