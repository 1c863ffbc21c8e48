//! When and where a drive ends. A harvester moves one step a tick; this finds the result without stepping.

use super::geometry::{EQUAL, PIXELS_PER_TILE, Point};
use crate::models::float::larger;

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
        if self.has_short_steps(reach) & (length > reach.0) {
            return self.arrive_on_last_leg(from, to, None, length, reach);
        }
        self.arrive(&[from, to], reach, earliest)
    }

    /// As [`Self::arrive_straight`], along any route.
    #[inline(always)]
    pub fn arrive(self, route: &[Point], reach: Reach, earliest: f64) -> Arrival {
        let (bend, goal) = (route[route.len() - 2], route[route.len() - 1]);
        // The usual case: each leg but the last is still closing on the goal when it ends, out of reach.
        let (mut before, mut usual) = (0.0, self.has_short_steps(reach));
        for leg in route[..route.len() - 1].windows(2) {
            let (direction, rest) = (leg[1] - leg[0], goal - leg[1]);
            before += leg[0].distance(leg[1]);
            usual &= (direction.dot(rest) >= 0.0) & (rest.dot(rest) > reach.0 * reach.0);
        }
        let span = bend.distance(goal);
        if usual & (span > reach.0) {
            return self.arrive_on_last_leg(bend, goal, Some(before), span, reach);
        }
        let ticks = self.ticks_to_reach(route, reach, earliest);
        // Reach exceeds the stopping distance, so only a harvester that never moved has stopped by now.
        let at = if before + span > STOP { ticks * self.step } else { 0.0 };
        let rolled = if before + span - at > STOP { at + self.step } else { at };
        Arrival { ticks: whole(ticks), at: along(route, at), rolled: along(route, rolled) }
    }

    /// Whether steps are so short that neither arriving nor rolling on comes near the end of the route.
    #[inline(always)]
    fn has_short_steps(self, reach: Reach) -> bool {
        reach.0 > STOP + 2.0 * self.step
    }

    /// The arrival of a harvester with short steps, whose last leg starts out of reach. `before` is the length of the
    /// earlier legs, if there are any, and `span` that of the last.
    #[inline(always)]
    fn arrive_on_last_leg(self, bend: Point, goal: Point, before: Option<f64>, span: f64, reach: Reach) -> Arrival {
        let length = before.map_or(span, |before| before + span);
        let short = ((length - reach.0) * self.steps_per_tile).floor();
        let on_leg = before.map_or(short, |before| short - before * self.steps_per_tile);
        let stride = (goal - bend) * self.step / span;
        Arrival { ticks: whole(short) + 1, at: bend + stride * (on_leg + 1.0), rolled: bend + stride * (on_leg + 2.0) }
    }

    /// The first tick within reach, on any route and at any speed. Reach is measured in a straight line, so an earlier
    /// leg may pass within it across water, and a fast harvester may step right over that part of the leg.
    #[inline(always)]
    fn ticks_to_reach(self, route: &[Point], reach: Reach, mut earliest: f64) -> f64 {
        let (bend, goal, mut length) = (route[route.len() - 2], route[route.len() - 1], 0.0);
        for leg in route[..route.len() - 1].windows(2).filter(|leg| leg[0] != leg[1]) {
            let span = leg[0].distance(leg[1]);
            let (direction, to_goal) = ((leg[1] - leg[0]) / span, goal - leg[0]);
            // The leg's line passes `aside` from the goal, at `nearest` along the route, and is within
            // reach for `half` each way. A tick that ends exactly on the bend belongs to this leg.
            let (nearest, aside) = (length + direction.dot(to_goal), direction.cross(to_goal));
            let beyond = larger(self.steps_to_pass(length + span), earliest);
            if aside.abs() < reach.0 {
                let half = (reach.0 * reach.0 - aside * aside).sqrt();
                let ticks = larger(self.steps_to_pass(nearest - half), earliest);
                if ticks < beyond && ticks * self.step < nearest + half {
                    return ticks;
                }
            }
            (length, earliest) = (length + span, beyond);
        }
        larger(self.steps_to_pass(length + bend.distance(goal) - reach.0), earliest)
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

/// A whole number from 0 to 2^52, as an integer. Adding 2^52 moves it into the last bits, which is
/// quicker than a cast that has to saturate.
#[inline(always)]
fn whole(number: f64) -> u64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    (number + SHIFT).to_bits() - SHIFT.to_bits()
}
