//! Places on the map. Every length in the engine is in tiles.

use std::ops::{Add, Div, Mul, Range, Sub};

pub const PIXELS_PER_TILE: f64 = 40.0;
/// Distances that differ by no more than this are equal.
pub const EQUAL: f64 = 1e-7 / PIXELS_PER_TILE;

/// A position from the top left corner, or the difference between two.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    pub fn distance(self, other: Self) -> f64 {
        (other - self).dot(other - self).sqrt()
    }

    /// The tile that holds it. A tile owns its top and left edges.
    pub fn tile(self) -> Tile {
        Tile { x: self.x as u32, y: self.y as u32 }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Div<f64> for Point {
    type Output = Self;

    fn div(self, divisor: f64) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

/// A square of the map. Tiles sort in reading order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tile {
    pub y: u32,
    pub x: u32,
}

impl Tile {
    /// Its top left corner.
    pub fn corner(self) -> Point {
        Point::new(self.x.into(), self.y.into())
    }

    pub fn centre(self) -> Point {
        self.corner() + Point::new(0.5, 0.5)
    }
}

/// The tile whose centre is nearest to a point, of those offered so far.
#[derive(Debug)]
pub struct Nearest {
    from: Point,
    pub tile: Option<Tile>,
    pub distance: f64,
}

impl Nearest {
    pub fn to(from: Point) -> Self {
        Self { from, tile: None, distance: u16::MAX.into() }
    }

    /// Tie-break: the first in reading order.
    #[inline]
    pub fn offer(&mut self, tile: Tile) {
        let distance = self.from.distance(tile.centre());
        if distance < self.distance - EQUAL || distance <= self.distance + EQUAL && Some(tile) < self.tile {
            (self.tile, self.distance) = (Some(tile), distance);
        }
    }
}

/// The area that a search covers. Its edge is inside it.
#[derive(Debug, Clone, Copy)]
pub struct Circle {
    centre: Point,
    radius: f64,
}

impl Circle {
    pub fn new(centre: Point, radius: f64) -> Self {
        Self { centre, radius: radius + EQUAL }
    }

    pub fn contains(self, point: Point) -> bool {
        (point - self.centre).dot(point - self.centre) <= self.radius * self.radius
    }

    /// The rows that it crosses the middle of, on a map of this height.
    pub fn rows(self, height: u32) -> Range<u32> {
        centres_within(self.centre.y, self.radius, height)
    }

    /// The columns of the tiles in one of [`Self::rows`] whose centres it holds, on a map of this width.
    pub fn columns(self, y: u32, width: u32) -> Range<u32> {
        let down = f64::from(y) + 0.5 - self.centre.y;
        centres_within(self.centre.x, (self.radius * self.radius - down * down).max(0.0).sqrt(), width)
    }
}

/// Of `count` tiles in a line, those whose centres are within `distance` of `middle`.
fn centres_within(middle: f64, distance: f64, count: u32) -> Range<u32> {
    let first_beyond = |position: f64| ((position + 0.5) as u32).min(count);
    first_beyond(middle - distance)..first_beyond(middle + distance)
}

/// A rectangle of tiles.
#[derive(Debug, Clone, PartialEq)]
pub struct Rect {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Rect {
    pub fn of(Tile { x, y }: Tile) -> Self {
        Self { columns: x..x + 1, rows: y..y + 1 }
    }

    #[inline]
    pub fn contains(&self, tile: Tile) -> bool {
        self.columns.contains(&tile.x) & self.rows.contains(&tile.y)
    }

    /// Whether they overlap, or meet at an edge or a corner.
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        let meet = |a: &Range<u32>, b: &Range<u32>| (a.start <= b.end) & (b.start <= a.end);
        meet(&self.columns, &other.columns) & meet(&self.rows, &other.rows)
    }

    /// Its top left and bottom right corners.
    #[inline]
    pub fn bounds(&self) -> [Point; 2] {
        let Self { columns, rows } = self;
        [Tile { x: columns.start, y: rows.start }.corner(), Tile { x: columns.end, y: rows.end }.corner()]
    }
}
