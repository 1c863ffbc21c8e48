//! Vectors on the floor, and the three ways to hit a capsule.

use std::ops::{Add, Mul, Sub};

use crate::models::float::{larger, smaller};

/// A place or a direction in space: x, y (up) and z. The player's eye is at the origin.
pub type Point = [f64; 3];

/// A margin that is far more than rounding error and far less than anything a player could see.
pub(super) const TOLERANCE: f64 = 1e-6;

/// A place or a direction seen from above. One of length 1 also stands for an angle: its cosine and sine.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Vec2 {
    pub x: f64,
    pub z: f64,
}

impl Vec2 {
    pub const ORIGIN: Self = Self { x: 0.0, z: 0.0 };

    pub fn new([x, z]: [f64; 2]) -> Self {
        Self { x, z }
    }

    /// A point without its height.
    pub fn from_above([x, _, z]: Point) -> Self {
        Self { x, z }
    }

    pub fn from_angle(radians: f64) -> Self {
        let (z, x) = libm::sincos(radians);
        Self { x, z }
    }

    pub fn at_height(self, y: f64) -> Point {
        [self.x, y, self.z]
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.z * other.z
    }

    pub fn cross(self, other: Self) -> f64 {
        self.x * other.z - self.z * other.x
    }

    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// This direction at length 1, or +x if it has none.
    pub fn unit(self) -> Self {
        let length = self.length();
        if length > 0.0 { Self { x: self.x / length, z: self.z / length } } else { Self { x: 1.0, z: 0.0 } }
    }

    /// Rotated by an angle that is given as a vector of length 1.
    pub fn rotated(self, angle: Self) -> Self {
        Self { x: self.x * angle.x - self.z * angle.z, z: self.x * angle.z + self.z * angle.x }
    }

    pub fn min(self, other: Self) -> Self {
        Self { x: smaller(self.x, other.x), z: smaller(self.z, other.z) }
    }

    pub fn max(self, other: Self) -> Self {
        Self { x: larger(self.x, other.x), z: larger(self.z, other.z) }
    }

    /// After how many `step`s a line from here enters a circle about the origin, and after how many it leaves. `None`
    /// if it misses.
    ///
    /// |p + t·s|² = r² gives t = (−p·s ± √(|s|²r² − (p × s)²)) / |s|².
    #[inline]
    pub fn through_circle(self, step: Self, radius: f64) -> Option<[f64; 2]> {
        let step_squared = step.length_squared();
        if step_squared == 0.0 {
            return (self.length_squared() <= radius * radius).then_some([f64::NEG_INFINITY, f64::INFINITY]);
        }
        let middle = -self.dot(step);
        let offset = self.cross(step);
        let discriminant = step_squared * radius * radius - offset * offset;
        (discriminant >= 0.0).then(|| {
            let half = discriminant.sqrt();
            [(middle - half) / step_squared, (middle + half) / step_squared]
        })
    }
}

impl Add for Vec2 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl Sub for Vec2 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl Mul<f64> for Vec2 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, z: self.z * factor }
    }
}

/// What the game calls a capsule: an upright cylinder with flat ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capsule {
    /// The middle of its axis.
    pub centre: Point,
    /// From the axis to the side.
    pub radius: f64,
    /// From the centre to either end.
    pub half_height: f64,
}

impl Capsule {
    /// The game's test for projectiles. The surface counts as inside.
    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.offset(point).length_squared() <= self.radius * self.radius && self.spans_height(point[1])
    }

    /// The game's test for hitscan: how far along `direction`, of length 1, the ray first meets the side,
    /// if that is short of `range`. It never meets the ends.
    #[inline]
    pub fn ray(&self, origin: Point, direction: Point, range: f64) -> Option<f64> {
        let [enters, leaves] = self.offset(origin).through_circle(Vec2::from_above(direction), self.radius)?;
        let distance = if enters >= 0.0 { enters } else { leaves };
        ((0.0..range).contains(&distance) && self.spans_height(origin[1] + direction[1] * distance)).then_some(distance)
    }

    /// The swept test: how far along a step, from 0 to 1, it first touches the solid capsule, flat ends included.
    #[inline]
    pub(super) fn sweep(&self, from: Point, to: Point) -> Option<f64> {
        let [enters, leaves] =
            self.offset(from).through_circle(Vec2::from_above(to) - Vec2::from_above(from), self.radius)?;
        let enters = larger(enters, 0.0);
        let leaves = smaller(leaves, 1.0);
        if enters > leaves {
            return None;
        }
        let rise = to[1] - from[1];
        let height = from[1] + rise * enters;
        if self.spans_height(height) {
            return Some(enters);
        }
        // It is over or under the capsule, and can only come in by the nearer end.
        let end = self.centre[1] + self.half_height.copysign(height - self.centre[1]);
        Some((end - from[1]) / rise).filter(|share| (enters..=leaves).contains(share))
    }

    /// How far a point is from the surface, or 0 if it is inside.
    pub(super) fn gap_to(&self, point: Point) -> f64 {
        let beside = self.offset(point).length() - self.radius;
        let over = (point[1] - self.centre[1]).abs() - self.half_height;
        Vec2::new([beside, over]).max(Vec2::ORIGIN).length()
    }

    fn offset(&self, point: Point) -> Vec2 {
        Vec2::from_above(point) - Vec2::from_above(self.centre)
    }

    fn spans_height(&self, height: f64) -> bool {
        (height - self.centre[1]).abs() <= self.half_height
    }
}
