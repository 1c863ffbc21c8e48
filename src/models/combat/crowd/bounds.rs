//! The bounding volume of a group of aliens, and the tests that rule the whole group out of a query.

use super::TieKey;
use crate::models::combat::Frame;
use crate::models::combat::alien::AlienState;
use crate::models::combat::geometry::{TOLERANCE, Vec2};
use crate::models::float::{larger, smaller};

/// Bounds on a group of living aliens. They hold from the start of this frame until one of them changes course.
#[derive(Debug, Clone, Copy)]
pub(in crate::models::combat) struct Bounds {
    /// The corners of a box around their centres.
    low: Vec2,
    high: Vec2,
    /// The largest radius.
    radius: f64,
    /// No centre comes nearer to the player than the square root of this.
    nearest_squared: f64,
    /// The same, of those in sight.
    pub nearest_visible_squared: f64,
    /// The alien among them that would win a tie.
    pub(super) lowest_rank: TieKey,
}

impl Bounds {
    pub(super) const EMPTY: Self = Self {
        low: Vec2 { x: f64::INFINITY, z: f64::INFINITY },
        high: Vec2 { x: f64::NEG_INFINITY, z: f64::NEG_INFINITY },
        radius: 0.0,
        nearest_squared: f64::INFINITY,
        nearest_visible_squared: f64::INFINITY,
        lowest_rank: TieKey::NOBODY,
    };

    /// The bounds of one alien, over the rest of its walk.
    #[inline]
    pub(super) fn around(index: usize, alien: &AlienState, frame: Frame) -> Self {
        let [here, there] = [alien.walk.position_at(frame.into()), alien.walk.end()];
        let [low, high] = [here.min(there), here.max(there)];
        let nearest_squared = Vec2::ORIGIN.max(low).min(high).length_squared();
        Self {
            low,
            high,
            radius: alien.capsule.radius,
            nearest_squared,
            nearest_visible_squared: if alien.in_sight { nearest_squared } else { f64::INFINITY },
            lowest_rank: TieKey::of(index, alien),
        }
    }

    /// The bounds of aliens of up to this `radius` that may be anywhere at least `distance` from the player.
    pub(super) fn beyond(distance: f64, radius: f64) -> Self {
        // Far outside any arena, yet finite, because adding opposite infinite corners would give NaN.
        let far_corner = Vec2::new([1e12; 2]);
        let nearest_squared = distance * distance;
        let low = far_corner * -1.0;
        let high = far_corner;
        Self { low, high, radius, nearest_squared, nearest_visible_squared: nearest_squared, lowest_rank: TieKey(0) }
    }

    #[inline]
    pub(super) fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            radius: larger(self.radius, other.radius),
            nearest_squared: smaller(self.nearest_squared, other.nearest_squared),
            nearest_visible_squared: smaller(self.nearest_visible_squared, other.nearest_visible_squared),
            lowest_rank: self.lowest_rank.min(other.lowest_rank),
        }
    }

    /// Whether one of them could come within `reach` of `place`.
    #[inline]
    pub fn may_reach(&self, place: Vec2, reach: f64) -> bool {
        let most = reach + self.radius + TOLERANCE;
        let farthest_out = place.length() + most;
        (place.max(self.low).min(self.high) - place).length_squared() <= most * most
            && self.nearest_squared <= farthest_out * farthest_out
    }

    /// The least distance, between `from` and `to`, at which a shot on this heading could touch one of them.
    #[inline]
    pub fn first_touch(&self, heading: Vec2, [from, to]: [f64; 2]) -> Option<f64> {
        let Projection { near, far, aside, radius } = self.project(heading);
        if aside > radius {
            return None;
        }
        let half_chord = (radius * radius - aside * aside).sqrt();
        // A capsule at distance d, and a to the side, is met at √(d² − a²) − √(r² − a²), which for d > r grows
        // with a. That is much the better bound for a crowd that has gathered in a ring about the player.
        let is_clear_of_player = self.nearest_squared > radius * radius;
        let near = if is_clear_of_player { larger(near, (self.nearest_squared - aside * aside).sqrt()) } else { near };
        let first = larger(near - half_chord, from);
        (first <= smaller(to, far + half_chord)).then_some(first)
    }

    #[inline]
    pub(super) fn project(&self, heading: Vec2) -> Projection {
        let middle = (self.low + self.high) * 0.5;
        let half = (self.high - self.low) * 0.5;
        let [x, z] = [heading.x.abs(), heading.z.abs()];
        Projection::new(heading, middle, [half.x * x + half.z * z, half.x * z + half.z * x], self.radius)
    }
}

/// Where some aliens' centres lie in relation to the line of a shot, seen from above.
#[derive(Debug, Clone, Copy)]
pub(in crate::models::combat) struct Projection {
    /// The least distance along the line.
    pub near: f64,
    /// The greatest distance along the line.
    pub far: f64,
    /// The least distance from the line.
    pub aside: f64,
    /// The largest radius, with a margin for rounding.
    pub radius: f64,
}

impl Projection {
    #[inline]
    fn new(heading: Vec2, middle: Vec2, [half_depth, half_width]: [f64; 2], radius: f64) -> Self {
        let along = middle.dot(heading);
        let aside = larger(middle.cross(heading).abs() - half_width, 0.0);
        Self { near: along - half_depth, far: along + half_depth, aside, radius: radius + TOLERANCE }
    }

    #[inline]
    pub(super) fn of_alien(alien: &AlienState, frame: Frame, heading: Vec2) -> Self {
        Self::new(heading, alien.position(frame), [0.0; 2], alien.capsule.radius)
    }
}
