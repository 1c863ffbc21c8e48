//! The numbers that `summary.csv` has for a metric: its mean, and the share of matches in which it is missing.

use crate::model::Metric;
use crate::stats::Stats;
use crate::stats::difference::Sample;

/// A metric's mean or its missing share. Either is the mean of one number from each match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Quantity {
    /// The metric's column.
    pub metric: usize,
    /// Whether it is the missing share.
    pub of_missing: bool,
}

impl Quantity {
    /// Each metric's mean, followed by its missing share if it can be missing.
    pub fn all(metrics: &[Metric]) -> impl Iterator<Item = Self> + '_ {
        let both = (0..metrics.len()).flat_map(|metric| [false, true].map(|of_missing| Self { metric, of_missing }));
        both.filter(|quantity| !quantity.of_missing || metrics[quantity.metric].optional)
    }

    /// Its column in `summary.csv`.
    pub fn name(self, metrics: &[Metric]) -> String {
        let metric = &metrics[self.metric];
        metric.missing_share_column().filter(|_| self.of_missing).unwrap_or_else(|| metric.name.to_string())
    }

    /// Whether it runs from 0 to 1.
    pub fn is_share(self, metrics: &[Metric]) -> bool {
        self.of_missing || metrics[self.metric].yes_no
    }

    /// What a match adds to it, given the metric's value in that match. NaN adds nothing.
    #[inline]
    pub fn of_match(self, value: f64) -> f64 {
        if self.of_missing { value.is_nan().into() } else { value }
    }

    /// The numbers that it is the mean of, given the metric's statistics.
    pub fn sample(self, stats: &Stats) -> Sample {
        if self.of_missing {
            Sample::of_share(stats.missing_share(), stats.n + stats.missing)
        } else {
            Sample { n: stats.n, mean: stats.mean, sd: stats.sd }
        }
    }
}
