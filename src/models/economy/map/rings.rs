//! A quick proof that square lakes cut off no land, so that most generated maps need no flood fill.
//!
//! To cut land off, lakes must touch in a ring, of which the edges of the map may be a part. Three boxes
//! that all touch share a point, and so enclose nothing. So a new lake closes a ring only if it touches
//! two boxes that are joined to each other in some longer way.

use super::grid::{WORD, ones};
use crate::models::economy::geometry::Rect;

const EDGES: usize = 4;
/// Where lakes are this crowded, a flood fill is quicker.
const MOST_NEIGHBOURS: usize = 8;

/// The memory for the proof.
#[derive(Debug, Default)]
pub struct Rings {
    /// The groups that touch, as a link from each edge and then each lake toward its group's root.
    links: Vec<usize>,
    neighbours: Vec<(usize, Rect)>,
}

impl Rings {
    /// False if all land is surely joined. More than 64 lakes must be sorted by their top rows.
    #[inline(always)]
    pub fn may_enclose_land(&mut self, lakes: &[Rect], map: &Rect) -> bool {
        let (width, height) = (map.columns.end, map.rows.end);
        let edges = [(0..0, 0..height), (0..width, 0..0), (width..width, 0..height), (0..width, height..height)];
        self.links.clear();
        self.links.extend([0; EDGES]);
        self.links.extend(EDGES..EDGES + lakes.len());
        for (index, lake) in lakes.iter().enumerate() {
            let first = index.saturating_sub(WORD as usize);
            if first > 0 && lakes[first - 1].rows.end >= lake.rows.start {
                return true;
            }
            let mut touching = 0;
            for (bit, other) in lakes[first..index].iter().enumerate() {
                touching |= u64::from(lake.touches(other)) << bit;
            }
            let Rect { columns, rows } = lake;
            let at_edge = [columns.start == 0, rows.start == 0, columns.end == width, rows.end == height];
            if touching == 0 && at_edge == [false; EDGES] {
                continue;
            }
            self.neighbours.clear();
            for (edge, (columns, rows)) in edges.iter().cloned().enumerate().filter(|(edge, _)| at_edge[*edge]) {
                self.neighbours.push((edge, Rect { columns, rows }));
            }
            for other in ones(touching).map(|bit| first + bit as usize) {
                self.neighbours.push((EDGES + other, lakes[other].clone()));
            }
            if self.neighbours.len() > MOST_NEIGHBOURS || self.join(EDGES + index) {
                return true;
            }
        }
        false
    }

    /// Joins a lake to its neighbours, and returns whether that may have closed a ring.
    #[inline(always)]
    fn join(&mut self, lake: usize) -> bool {
        for (index, (neighbour, rect)) in self.neighbours.iter().enumerate() {
            let mut root = *neighbour;
            while self.links[root] != root {
                root = self.links[root];
            }
            if root == lake && !self.neighbours[..index].iter().any(|(_, other)| other.touches(rect)) {
                return true;
            }
            (self.links[root], self.links[*neighbour]) = (lake, lake);
        }
        false
    }
}
