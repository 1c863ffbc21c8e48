//! A drive to within reach of a tile or a depot, round any water that is in the way.

use fearless_simd::Simd;

use super::drive::{Arrival, Pace, Reach};
use super::geometry::Point;
use super::map::grid::Grid;
use super::route::{QuickRoute, Router};
use crate::models::agenda::Tick;

#[derive(Debug, Clone, Copy)]
pub struct Trip {
    pub from: Point,
    pub goal: Point,
    pub pace: Pace,
    pub reach: Reach,
    /// The fewest ticks that it can take.
    pub earliest: f64,
}

impl Trip {
    /// When and where it ends. If that is more than `ticks_left` away, the result may be any other such arrival.
    #[inline(always)]
    pub fn arrival(self, simd: impl Simd, router: &mut Router, land: &Grid, ticks_left: Tick) -> Arrival {
        if router.is_surely_straight(simd, self.from, self.goal) {
            self.straight()
        } else {
            self.near_water(simd, router, land, ticks_left)
        }
    }

    /// Kept out of line, so that the usual trip has the processor's registers to itself.
    #[cold]
    #[inline(never)]
    fn near_water(self, simd: impl Simd, router: &mut Router, land: &Grid, ticks_left: Tick) -> Arrival {
        simd.vectorize(
            #[inline(always)]
            || match router.quick_route(simd, land, self.from, self.goal) {
                QuickRoute::Straight => self.straight(),
                QuickRoute::RoundOneLake(route) => self.along(&route),
                QuickRoute::Unclear => match self.straight() {
                    // If even a straight drive would outlast the match, the route does not matter.
                    soonest if soonest.ticks > ticks_left => soonest,
                    _ => self.along(router.route(simd, land, self.from, self.goal)),
                },
            },
        )
    }

    #[inline(always)]
    fn straight(self) -> Arrival {
        self.pace.arrive_straight(self.from, self.goal, self.reach, self.earliest)
    }

    #[inline(always)]
    fn along(self, route: &[Point]) -> Arrival {
        self.pace.arrive(route, self.reach, self.earliest)
    }
}
