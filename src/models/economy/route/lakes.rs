//! Routes past a few rectangular lakes.
//!
//! The search is A* over corners. It starts knowing no lake, takes every line to be clear until it is
//! about to rely on it, and learns of a lake when a line hits it. Ignorance only makes routes look
//! shorter, so the first route that proves clear is the shortest. (Missura, Lee and Bennewitz call this
//! Minimal Construct.)

use fearless_simd::{Simd, f64x8, prelude::*};

use super::{HAIR, corner_at, is_tangent};
use crate::models::economy::geometry::{Point, Rect};
use crate::models::economy::map::grid::{Grid, ones};

const LANES: usize = 8;
/// With more lakes than this, walking the tiles under a line is quicker than testing each lake.
const MOST_FOR_A_LINE: usize = 64;
/// With more lakes than this, they are not used at all.
const MOST_FOR_A_DETOUR: usize = 4096;
/// A search keeps its sets of nodes in one word.
const MOST_NODES: usize = u64::BITS as usize;
const START: usize = 0;
const GOAL: usize = 1;

/// Eight lakes, each grown by half a hair, by their centres and half sizes.
#[derive(Debug, Clone)]
#[repr(align(64))]
struct Batch {
    x: [f64; LANES],
    y: [f64; LANES],
    half_width: [f64; LANES],
    half_height: [f64; LANES],
}

impl Batch {
    const EMPTY: Self = Self { x: [-1.0; LANES], y: [0.0; LANES], half_width: [0.0; LANES], half_height: [0.0; LANES] };

    /// A bit for each lake that the line touches: those that neither axis, nor the line's own normal,
    /// separates from it.
    #[inline(always)]
    fn hits<S: Simd>(&self, simd: S, from: Point, to: Point) -> u64 {
        let (middle, half) = ((from + to) * 0.5, (to - from) * 0.5);
        let (x, y) = (f64x8::from_slice(simd, &self.x) - middle.x, f64x8::from_slice(simd, &self.y) - middle.y);
        let (width, height) = (f64x8::from_slice(simd, &self.half_width), f64x8::from_slice(simd, &self.half_height));
        let beside = (x * half.y - y * half.x).abs().simd_le(width * half.y.abs() + height * half.x.abs());
        (x.abs().simd_le(width + half.x.abs()) & y.abs().simd_le(height + half.y.abs()) & beside).to_bitmask()
    }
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

/// A map's lakes, laid out for vector instructions, and a search's memory.
#[derive(Debug, Default)]
pub struct Lakes {
    count: usize,
    batches: Vec<Batch>,
    /// For each batch, the lakes whose corners are among the nodes.
    known: Vec<u64>,
    nodes: Vec<Node>,
    open: u64,
    settled: u64,
}

impl Lakes {
    #[inline(always)]
    pub fn reset(&mut self, lakes: &[Rect]) {
        self.count = lakes.len();
        self.batches.clear();
        if self.count <= MOST_FOR_A_DETOUR {
            self.batches.resize(lakes.len().div_ceil(LANES), Batch::EMPTY);
        }
        for (batch, lakes) in self.batches.iter_mut().zip(lakes.chunks(LANES)) {
            for (lane, [low, high]) in lakes.iter().map(Rect::bounds).enumerate() {
                (batch.x[lane], batch.y[lane]) = ((low.x + high.x) * 0.5, (low.y + high.y) * 0.5);
                batch.half_width[lane] = (high.x - low.x + HAIR) * 0.5;
                batch.half_height[lane] = (high.y - low.y + HAIR) * 0.5;
            }
        }
        self.known.resize(self.batches.len(), 0);
    }

    /// Whether a line misses every lake, unless there are too many to ask.
    #[inline(always)]
    pub fn miss(&self, simd: impl Simd, from: Point, to: Point) -> Option<bool> {
        if self.count > MOST_FOR_A_LINE {
            return None;
        }
        for batch in &self.batches {
            if batch.hits(simd, from, to) != 0 {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Adds the bends of the shortest route between two probes. Gives up, with false, if it meets too many lakes.
    pub fn detour(&mut self, simd: impl Simd, land: &Grid, start: Point, goal: Point, route: &mut Vec<Point>) -> bool {
        let found = !self.batches.is_empty()
            && simd.vectorize(
                #[inline(always)]
                || self.search(simd, land, start, goal),
            );
        if found {
            let (first, mut node) = (route.len(), self.nodes[GOAL].parent);
            while node != START {
                route.push(corner_at(self.nodes[node].probe).corner());
                node = self.nodes[node].parent;
            }
            route[first..].reverse();
        }
        found
    }

    #[inline(always)]
    fn search(&mut self, simd: impl Simd, land: &Grid, start: Point, goal: Point) -> bool {
        self.known.fill(0);
        self.nodes.clear();
        self.nodes.extend([start, goal].map(|probe| Node { probe, ..Node::default() }));
        (self.settled, self.open) = (1 << START, 1 << GOAL);
        let mut next = GOAL;
        loop {
            let Node { probe, parent, .. } = self.nodes[next];
            let mut blocked = false;
            for batch in 0..self.batches.len() {
                let hits = self.batches[batch].hits(simd, self.nodes[parent].probe, probe);
                blocked |= hits != 0;
                for lane in ones(hits & !self.known[batch]) {
                    if self.nodes.len() + 4 > MOST_NODES {
                        return false;
                    }
                    self.learn(batch, lane as usize, land);
                }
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

    /// Adds a lake's corners to the nodes, bar those off the map.
    #[inline(always)]
    fn learn(&mut self, batch: usize, lane: usize, land: &Grid) {
        self.known[batch] |= 1 << lane;
        let Batch { x, y, half_width, half_height } = &self.batches[batch];
        let (x, y, width, height) = (x[lane], y[lane], half_width[lane] + HAIR / 2.0, half_height[lane] + HAIR / 2.0);
        let ([_, edge], goal) = (land.whole().bounds(), self.nodes[GOAL].probe);
        for (across, down) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)] {
            let probe = Point::new(x + across * width, y + down * height);
            if probe.x > 0.0 && probe.y > 0.0 && probe.x < edge.x && probe.y < edge.y {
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
        (to.from_start, to.parent) =
            std::hint::select_unpredictable(better, (length, parent), (to.from_start, to.parent));
    }

    #[inline(always)]
    fn most_promising(&self) -> Option<usize> {
        let mut best = (f64::INFINITY, START);
        for node in ones(self.open).map(|node| node as usize) {
            let estimate = self.nodes[node].from_start + self.nodes[node].to_goal;
            best = std::hint::select_unpredictable(estimate < best.0, (estimate, node), best);
        }
        best.0.is_finite().then_some(best.1)
    }
}
