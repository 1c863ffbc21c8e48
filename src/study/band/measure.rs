//! Estimates a band's statistic in one case, with an interval that takes the seed as its unit.
//!
//! Points share their seeds, so their errors are correlated: they cancel in a difference, and do not shrink in an
//! average as independent errors would. The delta method allows for that. Each seed's *influence* is how much it
//! moves the estimate, summed over all the case's points, and the spread of the influences gives the standard error.
//! With no value missing, this is exactly Student's paired interval for a difference or an average of means.

use super::Band;
use super::cases::{Average, Case};
use crate::error::Result;
use crate::number;
use crate::scenario::band::{Relation, Stat};
use crate::stats::evidence::Evidence;
use crate::stats::{Stats, Tally, ValueKind, interval};
use crate::study::seed_values::Values;

/// A band's statistic in one case.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Measured {
    /// The value, rounded as the tables round it, and how well it is known.
    pub evidence: Evidence,
    /// The 95% interval to show; NaN at both ends if there is none.
    pub interval: [f64; 2],
    /// NaN if the matches cannot tell.
    pub standard_error: f64,
    /// The greatest missing share among the case's points.
    pub missing_share: f64,
    /// The greatest missing share among those points at which no band allows for missing values.
    pub missing: Option<Evidence>,
}

/// An estimate, with each seed's influence on it.
struct Linearised {
    value: f64,
    /// They add up to 0, and the sum of their squares is the estimate's variance.
    influences: Vec<f64>,
    /// The fewest values at any of its points.
    fewest_values: u64,
}

/// The worst missing shares among the points that have been read.
#[derive(Default)]
struct MissingShares {
    greatest: f64,
    unexcused: Option<Evidence>,
}

impl Band {
    /// Measures a case from the values of the band's metric at each of its points.
    ///
    /// `is_random` says whether any random number is drawn. If not, the result is exact.
    pub fn measure<'a>(
        &self,
        case: &Case,
        is_random: bool,
        mut values_at: impl FnMut(u32) -> Result<Values<'a>>,
    ) -> Result<Measured> {
        if let Some(point) = case.single_point().filter(|_| self.is_plain()) {
            return Ok(self.measure_point(point, is_random, &values_at(point)?));
        }
        let mut missing = MissingShares::default();
        let mut estimate = self.linearise(&case.subject, &mut values_at, &mut missing)?;
        if let Some(reference) = &case.reference {
            let reference = self.linearise(reference, &mut values_at, &mut missing)?;
            estimate = estimate.versus(&reference, self.relation.unwrap_or_default());
        }
        let measured = self.measure_estimate(&estimate, missing);
        Ok(if is_random { measured } else { measured.exact() })
    }

    /// Measures a plain band at a point from its row of `stats.csv`, which gives no interval for a percentile.
    pub fn measure_stats(&self, point: u32, is_random: bool, stats: &Stats) -> Measured {
        let value = number::round(self.stat.of(stats));
        let (evidence, interval, standard_error) = match self.stat {
            Stat::MissingShare => {
                let matches = stats.n + stats.missing;
                let standard_error = (value * (1.0 - value) / matches as f64).sqrt();
                (Evidence::of_share(value, matches), interval::wilson(value, matches), standard_error)
            }
            Stat::Mean => {
                let evidence = Evidence::of_mean(&Stats { mean: value, ..*stats }, self.is_share() || stats.is_share());
                (evidence, [stats.ci_low, stats.ci_high], stats.sd / (stats.n as f64).sqrt())
            }
            Stat::Min | Stat::Max => (Evidence::of_extreme(value, stats.n), [f64::NAN; 2], f64::NAN),
            _ => (Evidence::of_percentile(value, [f64::NAN; 2], stats.n), [f64::NAN; 2], f64::NAN),
        };
        let mut missing = MissingShares::default();
        missing.add(stats, self.minds_missing(point));
        let measured = Measured {
            evidence,
            interval,
            standard_error,
            missing_share: missing.greatest,
            missing: missing.unexcused,
        };
        // In a scenario of several models, some may draw no random number. Only their metrics have zero-width
        // intervals.
        if is_random && stats.ci_low != stats.ci_high { measured } else { measured.exact() }
    }

    /// Measures a plain band at a point from its matches, which also give a percentile its interval.
    fn measure_point(&self, point: u32, is_random: bool, values: &Values) -> Measured {
        let mut tally = tally(values);
        let stats = tally.stats(self.kind);
        let measured = self.measure_stats(point, is_random, &stats);
        let Some(percent) = self.stat.percentile().filter(|_| is_random) else { return measured };
        let interval @ [low, high] = tally.percentile_interval(percent, self.kind);
        Measured {
            evidence: Evidence::of_percentile(measured.evidence.value, interval, stats.n),
            interval: if low <= high { interval } else { [f64::NAN; 2] },
            standard_error: (high - low) / (2.0 * interval::Z_95),
            ..measured
        }
    }

    /// An average's value and influences. It reads one point at a time, so that memory does not grow with the number of
    /// points.
    fn linearise<'a>(
        &self,
        average: &Average,
        values_at: &mut impl FnMut(u32) -> Result<Values<'a>>,
        missing: &mut MissingShares,
    ) -> Result<Linearised> {
        let mut sum = Linearised { value: average.offset, influences: Vec::new(), fewest_values: u64::MAX };
        for &(point, weight) in &average.terms {
            let values = values_at(point)?;
            let mut tally = tally(&values);
            let stats = tally.stats(self.kind);
            missing.add(&stats, self.minds_missing(point));
            let value = self.stat.of(&stats);
            sum.value += weight * value;
            match self.stat.percentile() {
                Some(percent) => {
                    // Woodruff's method: a percentile moves with the share of matches above it, by a slope that
                    // the width of its interval gives.
                    let [low, high] = tally.percentile_interval(percent, self.kind);
                    let (share, is_time) = (percent as f64 / 100.0, self.kind.is_time);
                    let ranked = stats.n + if is_time { stats.missing } else { 0 };
                    let slope = (high - low) / (2.0 * interval::Z_95 * (share * (1.0 - share) / ranked as f64).sqrt());
                    let is_above = |x: f64| if x.is_nan() && !is_time { x } else { f64::from(x.is_nan() || x > value) };
                    sum.add_mean_of(&values, weight * slope, is_above);
                }
                None if self.stat == Stat::MissingShare => sum.add_mean_of(&values, weight, |x| x.is_nan().into()),
                None => sum.add_mean_of(&values, weight, |x| x),
            }
        }
        Ok(sum)
    }

    /// Gives an estimate its interval, from the spread of its influences.
    fn measure_estimate(&self, estimate: &Linearised, missing: MissingShares) -> Measured {
        let (value, seeds) = (number::round(estimate.value), estimate.influences.len());
        // The estimate behaves as the mean of these pseudo-values would, one for each seed.
        let pseudo_values = estimate.influences.iter().map(|influence| number::round(value + seeds as f64 * influence));
        let stats = Stats { mean: value, ..Tally::of(0, pseudo_values).stats(ValueKind::default()) };
        let mut standard_error = stats.sd / (seeds as f64).sqrt();
        let mut evidence = Evidence::of_mean(&stats, false);
        if matches!(self.stat, Stat::Min | Stat::Max) {
            (evidence, standard_error) = (Evidence::of_extreme(value, estimate.fewest_values), f64::NAN);
        }
        // A share that never varied on these seeds may still vary on others, so allow for a rare 0 or 1. A band of
        // `max = 0` or `min = 1` is exempt, as it could then never be surely met.
        if self.is_share() && self.min < 1.0 && self.max > 0.0 {
            evidence = evidence.allowing_for([0.0, 1.0]);
        }
        let n = estimate.fewest_values;
        let interval = if self.is_share() {
            interval::of_estimated_share(value, standard_error, n)
        } else if standard_error > 0.0 {
            let furthest = if self.is_in_points() { 1.0 } else { f64::INFINITY };
            interval::student(value, standard_error * (n as f64).sqrt(), n).map(|end| end.clamp(-furthest, furthest))
        } else {
            [f64::NAN; 2]
        };
        Measured { evidence, interval, standard_error, missing_share: missing.greatest, missing: missing.unexcused }
    }
}

impl Measured {
    /// The same values, from a model that draws no random number.
    fn exact(self) -> Self {
        Self {
            evidence: Evidence::exact(self.evidence.value),
            interval: [f64::NAN; 2],
            standard_error: 0.0,
            missing: self.missing.map(|missing| Evidence::exact(missing.value)),
            ..self
        }
    }
}

impl Linearised {
    /// Adds the influences on `weight` times a mean of `of_match`, which leaves out a match by giving NaN.
    fn add_mean_of(&mut self, values: &Values, weight: f64, of_match: impl Fn(f64) -> f64 + Copy) {
        let terms = values.played().map(|(seed, value)| (seed, of_match(value))).filter(|(_, term)| !term.is_nan());
        let (count, total) = terms.clone().fold((0, 0.0), |(count, total), (_, term)| (count + 1, total + term));
        self.fewest_values = self.fewest_values.min(count);
        self.make_room(values.by_seed.len());
        let (mean, weight) = (total / count as f64, weight / count as f64);
        for (seed, term) in terms {
            self.influences[seed] += weight * (term - mean);
        }
    }

    fn make_room(&mut self, seeds: usize) {
        self.influences.resize(self.influences.len().max(seeds), 0.0);
    }

    /// The difference from `reference` or the ratio to it, with its influences by the chain rule.
    fn versus(mut self, reference: &Self, relation: Relation) -> Self {
        let (a, b) = (self.value, reference.value);
        // The value, and its derivatives by a and by b.
        let (value, by_a, by_b) = match relation {
            Relation::Difference => (a - b, 1.0, -1.0),
            Relation::Ratio => (a / b, 1.0 / b, -a / (b * b)),
        };
        self.make_room(reference.influences.len());
        for (seed, influence) in self.influences.iter_mut().enumerate() {
            *influence = by_a * *influence + by_b * reference.influences.get(seed).unwrap_or(&0.0);
        }
        Self { value, fewest_values: self.fewest_values.min(reference.fewest_values), ..self }
    }
}

impl MissingShares {
    fn add(&mut self, stats: &Stats, is_unexcused: bool) {
        let share = Evidence::of_missing_share(stats);
        self.greatest = self.greatest.max(share.value);
        if is_unexcused && self.unexcused.is_none_or(|worst| share.value > worst.value) {
            self.unexcused = Some(share);
        }
    }
}

fn tally(values: &Values) -> Tally {
    if values.failed.is_empty() {
        return Tally::of(0, values.by_seed.iter().copied());
    }
    Tally::of(0, values.played().map(|(_, value)| value).collect::<Vec<_>>().into_iter())
}
