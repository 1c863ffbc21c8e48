//! Tests whether two sets of matches differ in their mean by more than seed noise.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, Normal};

use super::interval;

/// Sums the differences between pairs of matches that share a seed. Add them in seed order.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Paired {
    pairs: u64,
    /// The sums of the values before, and of those after.
    sums: [f64; 2],
    /// The first difference. The others are summed as offsets from it, which keeps the variance accurate.
    origin: f64,
    offsets: f64,
    squared_offsets: f64,
    /// How many pairs are unequal, and the smallest absolute difference among those.
    unequal: u64,
    least_gap: f64,
    /// The first pair, and whether any later pair has differed from it.
    first: [f64; 2],
    has_varied: bool,
}

/// A mean with its spread and the number of values behind it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub n: u64,
    pub mean: f64,
    pub sd: f64,
}

/// How the mean of one set of matches differs from that of an earlier one. A number that cannot be estimated is NaN.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Difference {
    /// The number of pairs, or the size of the smaller sample.
    pub n: u64,
    pub means: [f64; 2],
    pub change: f64,
    pub(super) standard_error: f64,
    /// Widens the interval by how far the change jumps when one match turns out differently.
    continuity_correction: f64,
    /// How many of the `n` carry evidence of the change's direction: the unequal pairs, or all `n` if the samples are
    /// unpaired.
    informative: u64,
    /// Whether either side has two values that differ. If not, the spread is unknown rather than zero.
    pub has_varied: bool,
}

/// The significance level of a test, corrected for the number of comparisons that are made.
pub(crate) struct Confidence {
    /// The chance of a false alarm in one comparison.
    alpha: f64,
    /// The two-sided normal quantile for `alpha`.
    z: f64,
    /// The fewest unequal pairs that can give a verdict, as in the sign test: by chance alone, k of them all differ in
    /// the same direction with probability 2^(1 - k), however large the differences are.
    pub fewest_pairs: u64,
    /// A cache of [`Self::t`], by degrees of freedom.
    small_t: [OnceLock<f64>; interval::SERIES_FROM],
}

impl Confidence {
    /// For a 5% chance of any false alarm among `comparisons`, however they depend on each other (Bonferroni).
    pub fn among(comparisons: u64) -> Self {
        Self::at(0.05, comparisons)
    }

    /// For this `chance` of any false alarm among `comparisons`.
    pub fn at(chance: f64, comparisons: u64) -> Self {
        let alpha = chance / comparisons.max(1) as f64;
        let z = -interval::portable(Normal::standard().inverse_cdf(alpha / 2.0));
        Self {
            alpha,
            z,
            fewest_pairs: 1 + libm::log2(1.0 / alpha).ceil() as u64,
            small_t: [const { OnceLock::new() }; _],
        }
    }

    /// The critical value of Student's t with these degrees of freedom: how many standard errors a significant change
    /// exceeds.
    pub fn t(&self, freedom: u64) -> f64 {
        match self.small_t.get(freedom as usize) {
            Some(known) => *known.get_or_init(|| interval::t_exact(self.alpha / 2.0, freedom)),
            None => interval::t_series(self.z, freedom),
        }
    }
}

impl Paired {
    /// Adds a pair, unless either value is missing.
    #[inline]
    pub fn add(&mut self, before: f64, after: f64) {
        let gap = after - before;
        if gap.is_nan() {
            return;
        }
        if self.pairs == 0 {
            self.first = [before, after];
            self.origin = gap;
            self.least_gap = f64::INFINITY;
        }
        self.has_varied |= [before, after] != self.first;
        self.pairs += 1;
        self.sums = [self.sums[0] + before, self.sums[1] + after];
        self.offsets += gap - self.origin;
        self.squared_offsets += (gap - self.origin) * (gap - self.origin);
        if gap != 0.0 {
            self.unequal += 1;
            self.least_gap = self.least_gap.min(gap.abs());
        }
    }

    pub fn difference(&self) -> Difference {
        let n = self.pairs as f64;
        let variance = (self.squared_offsets - self.offsets * self.offsets / n).max(0.0) / (n - 1.0);
        Difference {
            n: self.pairs,
            means: self.sums.map(|sum| sum / n),
            change: self.origin + self.offsets / n,
            standard_error: (variance / n).sqrt(),
            // For a yes/no metric this is McNemar's correction; for a smooth one it vanishes.
            continuity_correction: if self.unequal > 0 { self.least_gap / n } else { 0.0 },
            informative: self.unequal,
            has_varied: self.has_varied,
        }
    }
}

impl Sample {
    /// The sample of `n` values that are each 0 or 1, and whose mean is `share`.
    pub fn of_share(share: f64, n: u64) -> Self {
        Self { n, mean: share, sd: (share * (1.0 - share) * n as f64 / (n as f64 - 1.0)).sqrt() }
    }
}

impl Difference {
    /// The difference between samples whose matches cannot be paired. Its standard error is the larger of Welch's and
    /// the pooled one.
    pub fn unpaired(a: Sample, b: Sample, is_share: bool) -> Self {
        let [n_a, n_b] = [a.n as f64, b.n as f64];
        let [variance_a, variance_b] = [a.sd * a.sd, b.sd * b.sd];
        let weight = 1.0 / n_a + 1.0 / n_b;
        let welch = variance_a / n_a + variance_b / n_b;
        // A small sample that never saw a rare event has no spread of its own, so it borrows the other's.
        let pooled = (variance_a * (n_a - 1.0) + variance_b * (n_b - 1.0)) / (n_a + n_b - 2.0) * weight;
        let n = a.n.min(b.n);
        Self {
            n,
            means: [a.mean, b.mean],
            change: b.mean - a.mean,
            standard_error: welch.max(pooled).sqrt(),
            continuity_correction: if is_share { weight / 2.0 } else { 0.0 },
            informative: n,
            has_varied: a.sd > 0.0 || b.sd > 0.0,
        }
    }

    /// Student's 95% interval of the change, with no correction for the number of comparisons.
    pub fn interval(&self) -> [f64; 2] {
        interval::student(self.change, self.standard_error * (self.n as f64).sqrt(), self.n)
    }

    /// The interval of the change at the corrected `confidence`, which verdicts use. With too few informative values,
    /// it is widened to include zero.
    pub fn joint_interval(&self, confidence: &Confidence) -> [f64; 2] {
        if self.n < 2 {
            return [f64::NAN; 2];
        }
        let half = confidence.t(self.n - 1) * self.standard_error + self.continuity_correction;
        let [low, high] = [self.change - half, self.change + half];
        let is_too_few = self.informative < confidence.fewest_pairs;
        if is_too_few { [low.min(0.0), high.max(0.0)] } else { [low, high] }
    }

    /// Whether the change is significant: its joint interval leaves out zero.
    pub fn is_clear(&self, confidence: &Confidence) -> bool {
        let [low, high] = self.joint_interval(confidence);
        low > 0.0 || high < 0.0
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::StudentsT;

    use super::*;
    use crate::model::Stream;

    type Draw = fn(&mut Stream) -> f64;

    /// Smooth, even odds, rare, a small count, and a rare jackpot.
    const METRICS: [Draw; 5] = [
        |stream| stream.between(0.0, 1.0) + stream.between(0.0, 1.0),
        |stream| stream.chance(0.5).into(),
        |stream| stream.chance(0.02).into(),
        |stream| stream.below(3).into(),
        |stream| if stream.chance(0.05) { stream.between(1.0, 1000.0) } else { 0.0 },
    ];

    fn sample(values: &[f64]) -> Sample {
        let mut tally = crate::stats::Tally::of(1, values.iter().copied());
        let stats = tally.stats(Default::default());
        Sample { n: stats.n, mean: stats.mean, sd: stats.sd }
    }

    /// The share of `runs` in which any of `comparisons` is clear. It is an estimate, so three of its own
    /// standard errors come off.
    fn false_alarms(runs: u32, comparisons: u64, mut compare: impl FnMut() -> Difference) -> f64 {
        let confidence = Confidence::among(comparisons);
        let alarms = (0..runs).filter(|_| (0..comparisons).any(|_| compare().is_clear(&confidence))).count();
        alarms as f64 / f64::from(runs) - 3.0 * (0.05 * 0.95 / f64::from(runs)).sqrt()
    }

    #[test]
    fn pairs_that_differ_by_luck_alone_raise_few_alarms() {
        let mut stream = Stream::new(1, "paired");
        for (nth, draw) in METRICS.iter().enumerate() {
            for (seeds, comparisons, runs) in
                [(3, 1, 9000), (8, 1, 9000), (30, 1, 9000), (200, 1, 9000), (40, 30, 1500)]
            {
                let rate = false_alarms(runs, comparisons, || {
                    let mut paired = Paired::default();
                    (0..seeds).for_each(|_| paired.add(draw(&mut stream), draw(&mut stream)));
                    paired.difference()
                });
                assert!(rate <= 0.05, "metric {nth}, {seeds} seeds, {comparisons} comparisons: {rate}");
            }
        }
    }

    #[test]
    fn samples_that_differ_by_luck_alone_raise_few_alarms() {
        let mut stream = Stream::new(1, "unpaired");
        for (nth, draw) in METRICS.iter().enumerate() {
            for sizes in [[3, 3], [30, 30], [20, 300]] {
                let rate = false_alarms(3000, 1, || {
                    let [a, b] = sizes.map(|n| sample(&(0..n).map(|_| draw(&mut stream)).collect::<Vec<_>>()));
                    Difference::unpaired(a, b, nth == 1 || nth == 2)
                });
                assert!(rate <= 0.05, "metric {nth}, sizes {sizes:?}: {rate}");
            }
        }
    }

    #[test]
    fn the_interval_is_students_for_the_differences() {
        // Student's own data on two sleeping drugs, far from zero to try the arithmetic.
        let first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
        let second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
        let mut paired = Paired::default();
        first.into_iter().zip(second).for_each(|(first, second)| paired.add(first, second + 1e8));
        paired.add(1.0, f64::NAN);
        let [low, high] = paired.difference().interval().map(|end| end - 1e8);
        assert!((low - 0.700_114).abs() < 1e-5 && (high - 2.459_886).abs() < 1e-5, "{low} to {high}");
    }

    #[test]
    fn far_tails_have_the_chance_asked_for() {
        for comparisons in (0..22).map(|power| 3u64.pow(power)) {
            let confidence = Confidence::among(comparisons);
            for freedom in (1..130).chain([999]) {
                let chance = 2.0 * StudentsT::new(0.0, 1.0, freedom as f64).unwrap().sf(confidence.t(freedom));
                let can_decide = freedom + 1 >= confidence.fewest_pairs;
                assert!(
                    !can_decide || (chance / confidence.alpha - 1.0).abs() < 0.01,
                    "{comparisons}, {freedom}: {chance}"
                );
            }
        }
    }
}
