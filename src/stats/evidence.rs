//! When matches are enough evidence for a verdict. `tune`, `run.precision` and the gate share this one rule.
//!
//! Student's interval trusts the spread that was seen. That fails for a rare event: a hundred matches without a
//! loss have no spread at all, and a thousand with two losses have far too little on the side of more. So:
//!
//! 1. A share has Wilson's interval, which has width at 0 and at 1.
//! 2. Any other mean has Student's interval, stretched on the side of its longer tail as Wilson's is.
//! 3. If the matches all agree, or all but a few do, nothing is known until there are [`ENOUGH_ALIKE`] of them.
//! 4. The matches that have a value speak for a point only if at most [`MOST_MISSING`] have none.

use super::{Stats, interval};

/// How many matches must agree before they are trusted. Fewer may only have missed a rare outcome. This many put its
/// chance below 0.3%, at 95% confidence (the rule of three).
pub(crate) const ENOUGH_ALIKE: u64 = 1000;
/// Past this share of missing matches, the rest are not a fair sample of the point.
pub(crate) const MOST_MISSING: f64 = 0.01;
/// A standard deviation is trusted if the sum of squared deviations is at least this many times the largest of them, so
/// that it does not rest on a few outliers.
const FEWEST_EVENTS: f64 = 5.0;
/// How many standard deviations above the mean a greatest value is taken to be, where it is not known.
const FAR_OUT_SDS: f64 = 4.0;

/// A statistic of some matches, with what is needed to say how far its true value may be.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Evidence {
    /// NaN if there is none.
    pub value: f64,
    /// The matches that it rests on.
    pub n: u64,
    basis: Basis,
}

/// The kind of statistic, which decides how its bounds are computed.
#[derive(Debug, Clone, Copy)]
enum Basis {
    /// No random number was drawn.
    Exact,
    Share,
    Mean {
        sd: f64,
        /// The least and greatest values that were seen.
        seen: [f64; 2],
        /// The least and greatest values that a rare match may give. They include `seen`.
        possible: [f64; 2],
    },
    /// A percentile, with its 95% interval.
    Percentile([f64; 2]),
    /// A least or greatest value, which one more match can always move.
    Extreme,
}

/// Whether a statistic is within a band of acceptable values, and how surely. The variants run from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Outside,
    /// The value is outside, and the true value may be inside.
    UnsureOutside,
    /// The value is inside, and the true value may be outside.
    UnsureInside,
    Inside,
}

impl Standing {
    pub fn is_sure(self) -> bool {
        matches!(self, Self::Outside | Self::Inside)
    }
}

impl Evidence {
    /// A statistic of a model that draws no random number.
    pub fn exact(value: f64) -> Self {
        Self { value, n: 1, basis: Basis::Exact }
    }

    /// The share of `n` matches in which something happened.
    pub fn of_share(share: f64, n: u64) -> Self {
        Self { value: share, n, basis: Basis::Share }
    }

    /// The mean of a metric. `is_share` says that its values are yes or no.
    pub fn of_mean(stats: &Stats, is_share: bool) -> Self {
        if is_share {
            return Self::of_share(stats.mean, stats.n);
        }
        // A time that is sometimes missing has no known greatest value, so assume one far above the mean.
        let greatest = if stats.max.is_nan() { stats.mean + FAR_OUT_SDS * stats.sd } else { stats.max };
        let seen = [stats.min, greatest];
        Self { value: stats.mean, n: stats.n, basis: Basis::Mean { sd: stats.sd, seen, possible: seen } }
    }

    /// The share of matches that have no value, for comparing with [`MOST_MISSING`].
    pub fn of_missing_share(stats: &Stats) -> Self {
        Self::of_share(stats.missing_share(), stats.n + stats.missing)
    }

    /// A percentile of `n` matches with its 95% interval, in which NaN is an end that is not known.
    pub fn of_percentile(value: f64, interval: [f64; 2], n: u64) -> Self {
        Self { value, n, basis: Basis::Percentile(interval) }
    }

    /// The least or greatest of `n` matches.
    pub fn of_extreme(value: f64, n: u64) -> Self {
        Self { value, n, basis: Basis::Extreme }
    }

    /// Allows for a rare match that gives anything from `least` to `greatest`, as was seen under other parameters.
    /// It widens only a mean whose own matches nearly all agree.
    pub fn allowing_for(mut self, [least, greatest]: [f64; 2]) -> Self {
        if let Basis::Mean { possible, .. } = &mut self.basis {
            *possible = [possible[0].min(least), possible[1].max(greatest)];
        }
        self
    }

    /// Whether there are enough matches to put bounds on the true value.
    pub fn is_enough(&self) -> bool {
        match self.basis {
            Basis::Exact => true,
            Basis::Share | Basis::Percentile(_) => self.n > 0,
            Basis::Mean { .. } | Basis::Extreme => self.has_trusted_spread() || self.n >= ENOUGH_ALIKE,
        }
    }

    fn has_trusted_spread(&self) -> bool {
        let Basis::Mean { sd, seen: [least, greatest], .. } = self.basis else { return false };
        let furthest = (self.value - least).max(greatest - self.value);
        sd > 0.0 && (self.n - 1) as f64 * sd * sd >= FEWEST_EVENTS * furthest * furthest
    }

    /// The confidence interval of the true value, at the level that the normal quantile `z` gives, such as
    /// [`interval::Z_95`]. An end that is not known is infinite.
    pub fn bounds(&self, z: f64) -> [f64; 2] {
        let value = self.value;
        let [low, high] = match self.basis {
            _ if !self.is_enough() => [f64::NAN; 2],
            Basis::Exact | Basis::Extreme => [value; 2],
            Basis::Share => interval::wilson_at(value, self.n, z),
            Basis::Percentile(ends) => ends.map(|end| value + (end - value) * z / interval::Z_95),
            Basis::Mean { sd, seen, possible } => self.bounds_of_mean(sd, seen, possible, z),
        };
        [if low.is_nan() { f64::NEG_INFINITY } else { low }, if high.is_nan() { f64::INFINITY } else { high }]
    }

    fn bounds_of_mean(&self, sd: f64, [least, greatest]: [f64; 2], possible: [f64; 2], z: f64) -> [f64; 2] {
        let (mean, n) = (self.value, self.n as f64);
        let t = interval::t_series(z, self.n - 1);
        // If the metric took only its two extreme values, a true mean that is d higher would have the variance
        // sd² + d · tail, where tail is how much longer the upper tail is. Solve n d² = t² (sd² + d · tail).
        let reach = |tail: f64| {
            let shift = t * t * tail.max(0.0) / (2.0 * n);
            shift + (shift * shift + t * t * sd * sd / n).sqrt()
        };
        let tail = (greatest - mean) - (mean - least);
        let [mut low, mut high] = [mean - reach(-tail), mean + reach(tail)];
        if self.n >= ENOUGH_ALIKE {
            // A loss that is nearly always 0 does not have a mean below 0.
            [low, high] = [low.max(least), high.min(greatest)];
        }
        if !self.has_trusted_spread() {
            // Allow for the share of matches that could have an outcome which was not seen here.
            let unseen_share = interval::wilson_at(0.0, self.n, z)[1];
            low += unseen_share * (possible[0] - least);
            high += unseen_share * (possible[1] - greatest);
        }
        [low, high]
    }

    /// Whether the statistic is within the band from `min` to `max`, judged by its [`Self::bounds`] at `z`.
    pub fn standing(&self, [min, max]: [f64; 2], z: f64) -> Standing {
        let [low, high] = self.bounds(z);
        // A share's interval always has some width, so it never fits in a band of exactly 0 or exactly 1. For those
        // bands, `ENOUGH_ALIKE` matches that agree count as sure.
        let is_absolute = matches!(self.basis, Basis::Share) && (max <= 0.0 || min >= 1.0);
        if (min..=max).contains(&self.value) {
            let is_sure = if is_absolute { self.n >= ENOUGH_ALIKE } else { min <= low && high <= max };
            if is_sure { Standing::Inside } else { Standing::UnsureInside }
        } else if self.value.is_nan() || high < min || low > max {
            Standing::Outside
        } else {
            Standing::UnsureOutside
        }
    }
}

#[cfg(test)]
mod tests {
    use super::interval::Z_95;
    use super::*;
    use crate::model::Stream;
    use crate::stats::{Tally, ValueKind};

    const UP_TO_ONE: [f64; 2] = [f64::NEG_INFINITY, 1.0];

    fn mean_of(values: &[f64]) -> Evidence {
        Evidence::of_mean(&Tally::of(1, values.iter().copied()).stats(ValueKind::default()), false)
    }

    #[test]
    fn a_constant_meets_a_band_after_enough_matches() {
        assert_eq!(mean_of(&[0.0; 999]).standing(UP_TO_ONE, Z_95), Standing::UnsureInside);
        assert_eq!(mean_of(&[0.0; 1000]).standing(UP_TO_ONE, Z_95), Standing::Inside);
        assert_eq!(Evidence::exact(0.0).standing(UP_TO_ONE, Z_95), Standing::Inside);
    }

    #[test]
    fn a_large_loss_seen_elsewhere_asks_for_more_matches() {
        let standing = |values: &[f64]| mean_of(values).allowing_for([0.0, 500.0]).standing(UP_TO_ONE, Z_95);
        assert_eq!(standing(&[0.0; 1000]), Standing::UnsureInside);
        assert_eq!(standing(&[0.0; 2000]), Standing::Inside);
    }

    #[test]
    fn a_share_at_its_end_needs_matches_to_suit_its_band() {
        let standing = |n, max| Evidence::of_share(0.0, n).standing([0.0, max], Z_95);
        assert_eq!([380, 381].map(|n| standing(n, MOST_MISSING)), [Standing::UnsureInside, Standing::Inside]);
        assert_eq!([999, 1000].map(|n| standing(n, 0.0)), [Standing::UnsureInside, Standing::Inside]);
        assert_eq!(Evidence::of_share(0.001, 1000).standing([0.0, 0.0], Z_95), Standing::Outside);
    }

    #[test]
    fn the_mean_of_a_rare_loss_is_seldom_above_its_bounds() {
        let mut stream = Stream::new(1, "evidence");
        for (chance, matches) in [(0.014, 100), (0.03, 300), (0.005, 1000), (0.3, 60)] {
            let misses = (0..1000).filter(|_| {
                let draw = |_| if stream.chance(chance) { stream.between(100.0, 300.0) } else { 0.0 };
                mean_of(&(0..matches).map(draw).collect::<Vec<_>>()).bounds(Z_95)[1] < 200.0 * chance
            });
            let misses = misses.count();
            assert!(misses <= 40, "{misses} in 1,000 at a chance of {chance} over {matches} matches");
        }
    }
}
