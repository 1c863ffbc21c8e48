//! Where driving a step a tick leads, in closed form.

use super::geometry::{EQUAL, PIXELS_PER_TILE, Point};

/// A harvester with no more than this of its route left does not move.
const STOP: f64 = 5.0 / PIXELS_PER_TILE + EQUAL;

/// How near a harvester must be to act: strictly nearer than this.
#[derive(Debug, Clone, Copy)]
pub struct Reach(f64);

impl Reach {
    pub fn new(range: f64) -> Self {
        // A range within rounding of the stopping distance must still be met by a harvester that stops.
        Self((range - EQUAL).max(STOP + EQUAL))
    }
}

/// The end of a drive to within reach of a goal.
#[derive(Debug, Clone, Copy, Default)]
pub struct Arrival {
    /// Ticks from setting off.
    pub ticks: u64,
    pub at: Point,
    /// Where one more tick of driving leads.
    pub rolled: Point,
}

/// A harvester's speed.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    step: f64,
    steps_per_tile: f64,
}

impl Pace {
    pub fn new(pixels_a_tick: f64) -> Self {
        Self { step: pixels_a_tick / PIXELS_PER_TILE, steps_per_tile: PIXELS_PER_TILE / pixels_a_tick }
    }

    /// The first tick, from `earliest` on, at which a straight drive is within reach of its goal.
    #[inline(always)]
    pub fn arrive_straight(self, from: Point, to: Point, reach: Reach, earliest: f64) -> Arrival {
        let length = from.distance(to);
        let ticks = larger(self.steps_to_pass(length - reach.0), earliest);
        let direction = (to - from) * (1.0 / larger(length, STOP));
        let (at, rolled) = self.progress(ticks, length);
        Arrival { ticks: ticks as i64 as u64, at: from + direction * at, rolled: from + direction * rolled }
    }

    /// As [`Self::arrive_straight`], along any route. Reach is by straight line, so the goal may come
    /// within it across water, and a fast harvester may step over that stretch.
    #[inline(always)]
    pub fn arrive(self, route: &[Point], reach: Reach, earliest: f64) -> Arrival {
        let (goal, mut length, mut first, mut found) = (route[route.len() - 1], 0.0, earliest, None);
        for (index, leg) in route.windows(2).enumerate() {
            let (span, start) = (leg[0].distance(leg[1]), length);
            length += span;
            if found.is_some() {
                continue;
            }
            if index + 2 == route.len() {
                found = Some(larger(self.steps_to_pass(length - reach.0), first));
                break;
            }
            // The leg's line passes the goal `aside` from it, and is within reach for `half` each way.
            let (direction, to_goal) = (leg[1] - leg[0], goal - leg[0]);
            let beyond = larger(self.steps_to_pass(length), earliest);
            if direction.cross(to_goal).abs() < reach.0 * span {
                let (nearest, aside) = (start + direction.dot(to_goal) / span, direction.cross(to_goal) / span);
                let half = larger(reach.0 * reach.0 - aside * aside, 0.0).sqrt();
                let ticks = larger(self.steps_to_pass(nearest - half), first);
                found = (ticks < beyond && ticks * self.step < nearest + half).then_some(ticks);
            }
            // A tick that ends exactly on a bend belongs to the leg before it, if that has any length.
            first = if span > 0.0 { beyond } else { first };
        }
        let ticks = found.unwrap_or(first);
        let (at, rolled) = self.progress(ticks, length);
        Arrival { ticks: ticks as i64 as u64, at: along(route, at), rolled: along(route, rolled) }
    }

    /// How many ticks a harvester moves for, if it drives a route until it stops.
    pub fn ticks_to_stop(self, route: &[Point]) -> u64 {
        let length: f64 = route.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        ((length - STOP) * self.steps_per_tile).ceil() as u64
    }

    /// Where a harvester is, some ticks after setting off.
    pub fn position(self, route: &[Point], ticks: u64) -> Point {
        along(route, ticks.min(self.ticks_to_stop(route)) as f64 * self.step)
    }

    /// The fewest steps that go further than `distance`.
    #[inline(always)]
    fn steps_to_pass(self, distance: f64) -> f64 {
        (distance * self.steps_per_tile).floor() + 1.0
    }

    /// How far along its route a harvester is on arriving after `ticks`, and a tick later.
    #[inline(always)]
    fn progress(self, ticks: f64, length: f64) -> (f64, f64) {
        // Reach exceeds the stopping distance, so only a harvester that never moved has stopped by now.
        let at = if length > STOP { smaller(ticks * self.step, length) } else { 0.0 };
        (at, if length - at > STOP { smaller(at + self.step, length) } else { at })
    }
}

/// The point at a distance along a route, or its end.
#[inline(always)]
fn along(route: &[Point], mut distance: f64) -> Point {
    for leg in route.windows(2) {
        let span = leg[0].distance(leg[1]);
        if distance < span {
            return leg[0] + (leg[1] - leg[0]) * (distance / span);
        }
        distance -= span;
    }
    route[route.len() - 1]
}

// These are one instruction each, where `f64::max` and `f64::min` also have to mind NaN.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
