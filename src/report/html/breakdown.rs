//! Metrics averaged over the points that share a bin of one axis, or of each of two.

use super::axes::Axis;
use super::digest::Charted;
use crate::report::chart::{Estimate, Reading};
use crate::stats::Stats;

/// One metric over some points. A point's mean weighs as much as the share of its matches that have a value.
///
/// Every point plays the same seeds, so their errors do not cancel as independent ones would. However they
/// are correlated, sd(Σ wᵢ mᵢ) ≤ Σ wᵢ sd(mᵢ). The mean of the points' own intervals is therefore never too
/// narrow, and is right when they all move together.
#[derive(Clone, Copy, Default)]
struct Sum {
    points: f64,
    weight: f64,
    total: f64,
    /// Of the points whose intervals are known: their weight, and how far those reach down and up.
    reach: [f64; 3],
}

pub(super) struct Breakdown {
    /// Indices among the axes that vary. One axis alone is given twice.
    pub axes: [usize; 2],
    /// How many cells pass as each axis moves on a bin.
    strides: [usize; 2],
    /// How many of the charted metrics it covers, from the first.
    pub metrics: usize,
    /// Whether each is a share.
    are_shares: Vec<bool>,
    sums: Vec<Sum>,
}

impl Breakdown {
    pub fn new(all: &[Axis], axes: [usize; 2], charted: &[Charted]) -> Self {
        let (metrics, are_shares) = (charted.len(), charted.iter().map(|charted| charted.metric.yes_no).collect());
        let [first, second] = axes.map(|axis| all[axis].bins.len());
        let (strides, cells) = if axes[0] == axes[1] { ([1, 0], first) } else { ([1, first], first * second) };
        Self { axes, strides, metrics, are_shares, sums: vec![Sum::default(); cells * metrics] }
    }

    fn start(&self, bin_of: impl Fn(usize) -> usize) -> usize {
        (bin_of(self.axes[0]) * self.strides[0] + bin_of(self.axes[1]) * self.strides[1]) * self.metrics
    }

    /// Adds a point, given its bin on every axis, and each metric's weight and weighted mean.
    pub fn add(&mut self, bins: &[usize], weighted: &[[f64; 2]]) {
        let start = self.start(|axis| bins[axis]);
        for (sum, [weight, total]) in self.sums[start..][..self.metrics].iter_mut().zip(weighted) {
            (sum.points, sum.weight, sum.total) = (sum.points + 1.0, sum.weight + weight, sum.total + total);
        }
    }

    pub fn add_intervals(&mut self, bins: &[usize], stats: &[Stats]) {
        let start = self.start(|axis| bins[axis]);
        let known =
            self.sums[start..][..self.metrics].iter_mut().zip(stats).filter(|(_, stats)| stats.ci_low.is_finite());
        for (sum, stats) in known {
            let reach = [1.0, stats.mean - stats.ci_low, stats.ci_high - stats.mean];
            sum.reach.iter_mut().zip(reach).for_each(|(sum, reach)| *sum += (1.0 - stats.missing_share()) * reach);
        }
    }

    /// The `nth` charted metric where each of its axes is in the bin that `bin_of` gives.
    pub fn reading(&self, nth: usize, bin_of: impl Fn(usize) -> usize) -> Reading {
        let Sum { points, weight, total, reach: [known, down, up] } = self.sums[self.start(bin_of) + nth];
        let value = total / weight;
        // Intervals known for only some of the points can reach past what a share can be.
        let [low, high] = [value - down / known, value + up / known]
            .map(|end| if self.are_shares[nth] { end.clamp(0.0, 1.0) } else { end });
        Reading { estimate: Estimate { value, low, high }, missing: 1.0 - weight / points }
    }
}
