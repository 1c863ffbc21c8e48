//! What walls do to sight, shots and walking.

use super::geometry::{TOLERANCE, Vec2};
use super::params::Wall;
use crate::models::float::smaller;
use crate::params::{Mistake, Mistakes, Named};

/// A wall with no thickness.
#[derive(Debug, Clone, Copy)]
struct Segment {
    start: Vec2,
    /// From `start` to the other end.
    run: Vec2,
}

impl Segment {
    /// How many `step`s ahead of `from` this wall is, if it is in the way at all.
    ///
    /// from + t·step = start + u·run gives t = (gap × run) / (step × run) and u = (gap × step) / (step × run).
    /// The wall is 0 ≤ u ≤ 1, ends included so that nothing slips through a corner.
    #[inline]
    fn ahead(&self, from: Vec2, step: Vec2) -> Option<f64> {
        let gap = self.start - from;
        let determinant = step.cross(self.run);
        let sign = 1f64.copysign(determinant);
        let t = gap.cross(self.run) * sign;
        let u = gap.cross(step) * sign;
        ((t > 0.0) & (u >= 0.0) & (u <= determinant.abs()) & (determinant != 0.0)).then(|| t / determinant.abs())
    }

    fn ends(&self) -> [Vec2; 2] {
        [self.start, self.start + self.run]
    }

    fn touches_origin(&self) -> bool {
        let [start, end] = self.ends();
        start.cross(end).abs() <= TOLERANCE * self.run.length() && start.dot(end) <= 0.0
    }
}

#[derive(Debug, Clone)]
pub(super) struct Walls {
    segments: Vec<Segment>,
    /// The ends of walls that the player can see. The edge of a shadow runs outwards from each.
    corners: Vec<Vec2>,
}

impl Walls {
    pub fn new(walls: &Named<Wall>) -> Result<Self, Mistakes> {
        let mut segments = Vec::new();
        let mut mistakes = Mistakes::default();
        for (name, wall) in walls.iter() {
            let segment = Segment { start: Vec2::new(*wall.from), run: Vec2::new(*wall.to) - Vec2::new(*wall.from) };
            if segment.touches_origin() {
                mistakes.push(Mistake::new(format!("walls.{name}"), "the wall passes through the player, at [0, 0]"));
            }
            segments.push(segment);
        }
        mistakes.into_result()?;
        // Where two walls meet, an alien slides along the first. Their places decide which that is, not their names.
        let place = |wall: &Segment| wall.ends().map(|end| [end.x, end.z]);
        segments.sort_by(|a, b| place(a).partial_cmp(&place(b)).expect("coordinates are finite"));
        let mut walls = Self { segments, corners: Vec::new() };
        let corners = walls.ends().flatten();
        walls.corners = corners.filter(|&corner| walls.in_sight(Vec2::ORIGIN, corner * (1.0 - TOLERANCE))).collect();
        Ok(walls)
    }

    /// The two ends of each wall.
    pub fn ends(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.segments.iter().map(Segment::ends)
    }

    #[inline]
    pub fn in_sight(&self, from: Vec2, to: Vec2) -> bool {
        !self.segments.iter().any(|wall| wall.ahead(from, to - from).is_some_and(|share| share < 1.0))
    }

    /// How many `step`s ahead of `from` the nearest wall is; infinite if there is none.
    #[inline]
    pub fn steps_ahead(&self, from: Vec2, step: Vec2) -> f64 {
        self.nearest(from, step).map_or(f64::INFINITY, |(steps, _)| steps)
    }

    /// The part of `step` that can be taken. That is all of it if no wall is in the way. Otherwise it is the component
    /// along the wall, or nothing if another wall blocks that too.
    pub fn slide(&self, from: Vec2, step: Vec2) -> Vec2 {
        let blocker = |step| self.nearest(from, step).filter(|&(steps, _)| steps <= 1.0 + TOLERANCE);
        let Some((_, wall)) = blocker(step) else { return step };
        let along = wall.run * (step.dot(wall.run) / wall.run.length_squared());
        if blocker(along).is_some() { Vec2::ORIGIN } else { along }
    }

    /// After how many `step`s from `from` a walk could next pass into or out of the player's sight, counting only the
    /// steps after those already `taken`. The walk must cross no wall.
    ///
    /// Sight changes only where the walk passes behind a wall's end. It is in line with that corner where
    /// corner × (from + t·step) = 0, and behind it if it is also farther from the player.
    #[inline]
    pub fn next_shadow_edge(&self, from: Vec2, step: Vec2, taken: f64) -> f64 {
        let crossings = self.corners.iter().map(|&corner| {
            let steps = from.cross(corner) / corner.cross(step);
            let behind = corner.dot(from + step * steps) >= corner.length_squared() * (1.0 - TOLERANCE);
            if behind & (steps > taken - TOLERANCE) { steps } else { f64::INFINITY }
        });
        crossings.fold(f64::INFINITY, smaller)
    }

    /// The nearest wall ahead, and how many `step`s away it is. Of walls equally near, it takes the first in `segments`.
    #[inline]
    fn nearest(&self, from: Vec2, step: Vec2) -> Option<(f64, &Segment)> {
        let ahead = self.segments.iter().filter_map(|wall| Some((wall.ahead(from, step)?, wall)));
        ahead.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
