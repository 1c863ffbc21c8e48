//! A gauge's surface, held against its band.

use std::f64::consts::FRAC_1_SQRT_2;

use super::scale::Scale;
use super::surface::{Estimate, Surface};
use crate::study::tune::gauge::Gauge;

/// The search aims inside a noisy band by this share of the value...
const MARGIN: f64 = 0.02;
/// ...but by no less than three standard errors at 1,024 seeds, and no more than three at 36...
const MARGIN_SDS: [f64; 2] = [3.0 / 32.0, 3.0 / 6.0];
/// ...nor more than this share of the band.
const MOST_MARGIN: f64 = 0.3;
/// A goal is worth knowing to this share of its size...
const GOAL_PRECISION: f64 = 0.007;
/// ...on from 16 to 400 seeds.
const GOAL_SDS: [f64; 2] = [1.0 / 20.0, 1.0 / 4.0];
/// A band of one value can be hit when a result moves in steps, as a count does. It counts as this wide.
const POINT_WIDTH: f64 = 0.002;

pub(in crate::study::tune) struct View<'a> {
    /// Its place among the gauges.
    pub(super) index: usize,
    pub gauge: &'a Gauge,
    pub(super) surface: Surface<'a>,
    pub(super) scale: Scale,
    /// The standard deviation of one match's level.
    pub(super) noise: f64,
    ends: [f64; 2],
    /// The part of the band where fresh seeds will agree that a value is in it.
    pub safe: [f64; 2],
}

impl<'a> View<'a> {
    pub(super) fn new(index: usize, gauge: &'a Gauge, scale: Scale, noise: f64, surface: Surface<'a>) -> Self {
        let [low, high] = scale.ends(gauge);
        let margin = (MARGIN * scale.steepness()).clamp(MARGIN_SDS[0] * noise, MARGIN_SDS[1] * noise);
        let margin = if gauge.is_brittle { 0.0 } else { margin.min(MOST_MARGIN * (high - low)) };
        Self { index, gauge, surface, scale, noise, ends: [low, high], safe: [low + margin, high - margin] }
    }

    pub fn level_and_slopes(&self, shares: &[f64]) -> (f64, Vec<f64>) {
        self.surface.level_and_slopes(shares)
    }

    /// Whether an estimate is inside the band by so many of its errors, or outside by no more than minus so many.
    pub(super) fn is_inside_by(&self, errors: f64, Estimate { level, error }: Estimate) -> bool {
        // Matches in which a thing never happens say only that it is rare, and not how rare.
        let errors = if self.gauge.is_implied || self.gauge.is_brittle { errors.min(0.5) } else { errors };
        level - self.ends[0] >= errors * error && self.ends[1] - level >= errors * error
    }

    /// How far an estimate is from the safe part, as a share of the value, if luck is somewhat against it.
    pub(super) fn miss(&self, Estimate { level, error }: Estimate) -> f64 {
        let miss = (self.safe[0] - level).max(level - self.safe[1]) + error / 2.0;
        if level.is_nan() { 1e3 } else { miss.max(0.0) / self.scale.steepness() }
    }

    /// The logarithm of the chance that the level is in the safe part.
    pub(super) fn log_chance(&self, Estimate { level, error }: Estimate) -> f64 {
        if error == 0.0 {
            return if self.is_inside_by(0.0, Estimate { level, error }) { 0.0 } else { f64::NEG_INFINITY };
        }
        let [low, high] = self.safe;
        let widening = if low < high { 0.0 } else { POINT_WIDTH / 2.0 };
        let [below, above] = [low - level, level - high].map(|miss| (miss - widening) / error);
        let (near, far) = (below.max(above), -below.min(above));
        let tail = |errors: f64| libm::erfc(errors * FRAC_1_SQRT_2) / 2.0;
        // Past 30 errors the tail is too small for a float, and its logarithm falls as a parabola.
        let beyond = (near - 30.0).max(0.0);
        libm::log(tail(near - beyond) - tail(far - beyond)) - beyond * (30.0 + beyond / 2.0)
    }

    /// About how much of `log_chance` is lost only because the error is wider than the safe part.
    pub(super) fn blur(&self, estimate: Estimate) -> f64 {
        let [low, high] = self.safe;
        let widths = 2.5 * estimate.error / if low < high { high - low } else { POINT_WIDTH };
        libm::log(1.0 + widths * widths) / 2.0
    }

    /// The part of a goal's error that is worth more matches, as a share of its size.
    pub(super) fn doubt(&self, Estimate { error, .. }: Estimate) -> f64 {
        let enough =
            (GOAL_PRECISION * self.scale.steepness()).clamp(GOAL_SDS[0] * self.noise, GOAL_SDS[1] * self.noise);
        (error * error - enough * enough).max(0.0).sqrt() / self.scale.steepness()
    }

    /// If it is a goal, how good it is: as a share of its size, and `bold` errors better than it seems.
    pub(super) fn hope(&self, estimate: Estimate, bold: f64) -> Option<f64> {
        Some(self.gauge.sign()? * estimate.level / self.scale.steepness() + bold * self.doubt(estimate))
    }
}
