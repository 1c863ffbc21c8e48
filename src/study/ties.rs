//! Tells whether one point of a sweep is clearly ahead of another, or only by seed noise.
//!
//! Points share their seeds, so the comparison is paired wherever the matches are at hand. Most comparisons are
//! settled by `stats.csv` alone, and read no match.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;
use std::rc::Rc;

use super::ranking::rank;
use super::seed_values::values_at;
use crate::error::Result;
use crate::model::Better;
use crate::results::{Results, Table};
use crate::stats::Stats;
use crate::stats::difference::{Confidence, Difference, Paired, Sample};

/// How many rows of `matches.csv` one `PointComparer` reads at most. After that it compares unpaired, which finds more ties.
const MOST_MATCHES_READ: u64 = 500_000;

/// A metric's statistics at a point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PointStats {
    pub point: u32,
    pub metric: usize,
    pub stats: Stats,
}

impl PointStats {
    pub fn at(results: &Results, point: u32, metric: usize) -> Result<Self> {
        Ok(Self { point, metric, stats: results.metric_stats_at(point, metric)? })
    }
}

/// Compares points of one sweep, and caches the matches that it reads for that.
pub(crate) struct PointComparer<'a> {
    results: &'a Results,
    /// A metric's value on each seed, by point and metric.
    values: HashMap<(u32, usize), Rc<[f64]>>,
    /// How many more rows of `matches.csv` it may read.
    matches_left: u64,
}

impl<'a> PointComparer<'a> {
    pub fn new(results: &'a Results) -> Self {
        let can_pair = results.sweep.has(Table::Matches) && !results.sweep.unrepeatable;
        Self { results, values: HashMap::new(), matches_left: if can_pair { MOST_MATCHES_READ } else { 0 } }
    }

    /// A key that is greater for the better of two points, or `None` for one that has nothing to rank it by.
    pub fn merit(&self, measured: &PointStats, better: Better) -> Option<[f64; 2]> {
        let (metric, stats) = (&self.results.sweep.metrics[measured.metric], &measured.stats);
        if stats.n == 0 && (stats.missing == 0 || !metric.is_time()) {
            return None;
        }
        let mean = if stats.n == 0 { 0.0 } else { stats.mean };
        Some(rank(metric, mean, stats.missing_share()).map(|key| key * sign(better)))
    }

    /// Whether `leader` is better than `other` beyond noise, in the order that [`Self::merit`] gives.
    pub fn is_ahead(
        &mut self,
        leader: &PointStats,
        other: &PointStats,
        better: Better,
        confidence: &Confidence,
    ) -> Result<bool> {
        let (Some(leading), Some(trailing)) = (self.merit(leader, better), self.merit(other, better)) else {
            return Ok(false);
        };
        let sweep = &self.results.sweep;
        if leading <= trailing || !sweep.random || sweep.ignores_seed {
            return Ok(leading > trailing);
        }
        // A time that often never comes ranks by how often that is, before its mean.
        let ([leading_missing, leading_mean], [trailing_missing, trailing_mean]) = (leading, trailing);
        if leading_missing > trailing_missing && differ_in_missing_share(&leader.stats, &other.stats, confidence) {
            return Ok(true);
        }
        Ok(leading_mean > trailing_mean && self.differ_in_mean(leader, other, confidence)?)
    }

    fn differ_in_mean(&mut self, a: &PointStats, b: &PointStats, confidence: &Confidence) -> Result<bool> {
        let is_share = self.results.sweep.metrics[a.metric].yes_no;
        let unpaired = |sd_factor: f64| {
            let [a, b] = [a, b].map(|PointStats { stats, .. }| Sample {
                n: stats.n,
                mean: stats.mean,
                sd: stats.sd * sd_factor,
            });
            Difference::unpaired(a, b, is_share).is_clear(confidence)
        };
        // At worst, with a correlation of -1, pairing doubles the variance of a difference. One that is clear even then
        // needs no matches to be read.
        if unpaired(SQRT_2) {
            return Ok(true);
        }
        let (Some(values_a), Some(values_b)) = (self.values(a)?, self.values(b)?) else { return Ok(unpaired(1.0)) };
        let mut paired = Paired::default();
        values_a.iter().zip(values_b.iter()).for_each(|(a, b)| paired.add(*a, *b));
        let difference = paired.difference();
        // Only the seeds with a value at both points are paired, so this difference may have the opposite sign to that of
        // the two means.
        Ok(difference.is_clear(confidence) && (difference.change > 0.0) == (b.stats.mean > a.stats.mean))
    }

    /// `None` if the matches cannot be paired, or too many have been read.
    fn values(&mut self, &PointStats { point, metric, stats }: &PointStats) -> Result<Option<Rc<[f64]>>> {
        if !self.values.contains_key(&(point, metric)) && stats.n + stats.missing <= self.matches_left {
            self.matches_left -= stats.n + stats.missing;
            let values = values_at(self.results, point, metric)?;
            self.values.insert((point, metric), values.by_seed.into());
        }
        Ok(self.values.get(&(point, metric)).cloned())
    }
}

fn differ_in_missing_share(a: &Stats, b: &Stats, confidence: &Confidence) -> bool {
    let [a, b] = [a, b].map(|stats| Sample::of_share(stats.missing_share(), stats.n + stats.missing));
    Difference::unpaired(a, b, true).is_clear(confidence)
}

fn sign(better: Better) -> f64 {
    match better {
        Better::Low => -1.0,
        Better::High => 1.0,
    }
}
