//! A map's lakes, laid out for testing a line against eight at a time.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, f64x8, prelude::*};

use super::CLEARANCE;
use crate::models::economy::geometry::{Point, Rect};
use crate::models::float::{larger, smaller};

const LANES: usize = 8;
/// How far lakes are grown for a test in single precision: many times its rounding error on the largest map.
const ROUGH_MARGIN: f32 = 1.0 / 64.0;

/// A lake, by its centre and the way from there to the probe at its bottom right corner.
#[derive(Debug, Clone, Copy)]
pub struct Outline {
    pub centre: Point,
    pub half: Point,
}

/// Eight lakes, as their centres and half sizes. Each is grown by half of [`CLEARANCE`].
#[derive(Debug, Clone)]
#[repr(align(64))]
pub struct Batch {
    x: [f64; LANES],
    y: [f64; LANES],
    half_width: [f64; LANES],
    half_height: [f64; LANES],
    /// The same four in single precision, with each lake grown by [`ROUGH_MARGIN`].
    rough: [[f32; LANES]; 4],
}

impl Batch {
    const EMPTY: Self = Self {
        x: [-1.0; LANES],
        y: [0.0; LANES],
        half_width: [0.0; LANES],
        half_height: [0.0; LANES],
        rough: [[-1.0; LANES], [0.0; LANES], [0.0; LANES], [0.0; LANES]],
    };

    #[inline(always)]
    pub fn outline(&self, lane: usize) -> Outline {
        let half = Point::new(self.half_width[lane] + CLEARANCE / 2.0, self.half_height[lane] + CLEARANCE / 2.0);
        Outline { centre: Point::new(self.x[lane], self.y[lane]), half }
    }

    /// False if the line surely touches no lake. This is the test of [`Self::hits`] at half the cost.
    #[inline(always)]
    fn may_hit<S: Simd>(&self, simd: S, from: Point, to: Point) -> bool {
        let (middle, half) = ((from + to) * 0.5, (to - from) * 0.5);
        let (half_x, half_y) = (f32x8::splat(simd, half.x as f32), f32x8::splat(simd, half.y as f32));
        let x = f32x8::splat(simd, middle.x as f32) - f32x8::from_slice(simd, &self.rough[0]);
        let y = f32x8::splat(simd, middle.y as f32) - f32x8::from_slice(simd, &self.rough[1]);
        let (width, height) = (f32x8::from_slice(simd, &self.rough[2]), f32x8::from_slice(simd, &self.rough[3]));
        let beside = x.mul_sub(half_y, y * half_x).abs().simd_le(width.mul_add(half_y.abs(), height * half_x.abs()));
        (x.abs().simd_le(width + half_x.abs()) & y.abs().simd_le(height + half_y.abs()) & beside).any_true()
    }

    /// A bit for each lake that the line touches: a separating axis test, on the two axes of the map
    /// and the normal of the line.
    #[inline(always)]
    pub fn hits<S: Simd>(&self, simd: S, from: Point, to: Point) -> u64 {
        let (middle, half) = ((from + to) * 0.5, (to - from) * 0.5);
        let (x, y) = (f64x8::from_slice(simd, &self.x) - middle.x, f64x8::from_slice(simd, &self.y) - middle.y);
        let (width, height) = (f64x8::from_slice(simd, &self.half_width), f64x8::from_slice(simd, &self.half_height));
        let beside = (x * half.y - y * half.x).abs().simd_le(width * half.y.abs() + height * half.x.abs());
        (x.abs().simd_le(width + half.x.abs()) & y.abs().simd_le(height + half.y.abs()) & beside).to_bitmask()
    }
}

#[derive(Debug, Default)]
pub struct Lakes {
    pub batches: Vec<Batch>,
    /// For each batch, the top of its lakes and of all later ones, and the bottom of its and all earlier ones.
    tops: Vec<f64>,
    bottoms: Vec<f64>,
}

impl Lakes {
    #[inline(always)]
    pub fn reset(&mut self, lakes: &[Rect]) {
        self.batches.clear();
        self.batches.resize(lakes.len().div_ceil(LANES), Batch::EMPTY);
        for (batch, lakes) in self.batches.iter_mut().zip(lakes.chunks(LANES)) {
            for (lane, lake) in lakes.iter().enumerate() {
                let [low, high] = lake.bounds();
                (batch.x[lane], batch.y[lane]) = ((low.x + high.x) * 0.5, (low.y + high.y) * 0.5);
                batch.half_width[lane] = (high.x - low.x + CLEARANCE) * 0.5;
                batch.half_height[lane] = (high.y - low.y + CLEARANCE) * 0.5;
            }
            let grown = |half: f64| half as f32 + ROUGH_MARGIN;
            let [x, y] = [batch.x, batch.y].map(|centres| centres.map(|centre| centre as f32));
            batch.rough = [x, y, batch.half_width.map(grown), batch.half_height.map(grown)];
        }
        if self.batches.len() > 1 {
            self.index_rows(lakes);
        }
    }

    fn index_rows(&mut self, lakes: &[Rect]) {
        let (mut top, mut bottom) = (u32::MAX, 0);
        self.tops.clear();
        self.tops.extend(lakes.chunks(LANES).rev().map(|batch| {
            top = batch.iter().fold(top, |top, lake| top.min(lake.rows.start));
            f64::from(top) - CLEARANCE
        }));
        self.tops.reverse();
        self.bottoms.clear();
        self.bottoms.extend(lakes.chunks(LANES).map(|batch| {
            bottom = batch.iter().fold(bottom, |bottom, lake| bottom.max(lake.rows.end));
            f64::from(bottom) + CLEARANCE
        }));
    }

    /// The batches that a line may hit: few, if the lakes are sorted by their top rows.
    #[inline(always)]
    pub fn near(&self, from: Point, to: Point) -> Range<usize> {
        if self.batches.len() <= 1 {
            return 0..self.batches.len();
        }
        let first = self.bottoms.partition_point(|&bottom| bottom < smaller(from.y, to.y));
        first..self.tops.partition_point(|&top| top <= larger(from.y, to.y))
    }

    /// True if a quick test shows that a line hits no lake.
    #[inline(always)]
    pub fn is_surely_clear(&self, simd: impl Simd, from: Point, to: Point) -> bool {
        matches!(&self.batches[..], [only] if !only.may_hit(simd, from, to))
    }

    /// The first batch that a line hits, with a bit for each of its lakes that are hit.
    #[inline(always)]
    pub fn first_hits(&self, simd: impl Simd, from: Point, to: Point) -> Option<(&Batch, u64)> {
        if let [only] = &self.batches[..] {
            return Some((only, only.hits(simd, from, to))).filter(|&(_, hits)| hits != 0);
        }
        for batch in &self.batches[self.near(from, to)] {
            let hits = batch.hits(simd, from, to);
            if hits != 0 {
                return Some((batch, hits));
            }
        }
        None
    }
}
