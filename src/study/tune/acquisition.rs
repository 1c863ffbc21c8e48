//! The acquisition functions: how promising a candidate is, given the surrogate's estimates.
//!
//! A [`Criterion`] holds one statistic's estimate against its target. A [`Prediction`] joins them for one candidate,
//! and scores it by an [`Acquisition`].

use std::f64::consts::FRAC_1_SQRT_2;

use super::space::Change;
use super::statistic::{Kind, TargetStatistic, excess};
use super::surrogate::Estimate;

/// The search aims inside a noisy band by this share of the value, so that fresh seeds will agree.
const MARGIN: f64 = 0.02;
/// The margin is at most this share of the band's width.
const MOST_MARGIN: f64 = 0.3;
/// A band of one value can be hit when a result moves in steps, as a count does. It counts as this wide.
const POINT_WIDTH: f64 = 0.002;
/// A goal is worth knowing to this share of its size.
const GOAL_PRECISION: f64 = 0.007;
/// Without a goal, each digit to type counts as much as moving a parameter by this share of its range.
const DIGIT_AS_DISTANCE: f64 = 0.015;
/// The share of a goal that is given up to save a digit, or half a range of change.
const DIGIT_AS_GOAL: f64 = 0.001;
/// How much log-probability of meeting the targets a unit of utility is worth, while nothing is known to meet them.
const UTILITY_WEIGHT: f64 = 2.5;
/// The share of a candidate's vagueness that is forgiven, as playing it will clear that up. With none, the search
/// would creep along beside its last trial.
const EXPLORATION: f64 = 0.8;

/// What a score rewards.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Acquisition {
    /// A good chance of meeting the targets, with a small change.
    Feasibility,
    /// A good chance of meeting them with more utility than `over`. A goal counts as `optimism` standard errors better
    /// than its estimate, as in an upper confidence bound.
    Improvement { over: f64, optimism: f64 },
    /// The least miss, when the targets seem out of reach.
    LeastMiss,
}

/// One statistic's target, on the surrogate's scale.
#[derive(Clone, Copy)]
pub(super) struct Criterion<'a> {
    statistic: &'a TargetStatistic,
    bounds: [f64; 2],
    /// The band less its margins.
    pub aim: [f64; 2],
    /// The standard deviation of one seed's level.
    pub noise: f64,
    /// The change of level that counts as much as a change of 1 in a logarithm.
    steepness: f64,
}

impl<'a> Criterion<'a> {
    /// `confirming_seeds` is how many seeds a confirmation can count on.
    pub fn new(
        statistic: &'a TargetStatistic,
        bounds: [f64; 2],
        noise: f64,
        steepness: f64,
        confirming_seeds: u32,
    ) -> Self {
        // Three standard errors of 36 seeds are margin enough, and three of a whole confirmation are the least.
        let three_errors = |seeds: u32| 3.0 * noise / f64::from(seeds).sqrt();
        let margin = (MARGIN * steepness).min(three_errors(36)).max(three_errors(confirming_seeds));
        let margin = if statistic.is_extreme { 0.0 } else { margin.min(MOST_MARGIN * (bounds[1] - bounds[0])) };
        Self { statistic, bounds, aim: [bounds[0] + margin, bounds[1] - margin], noise, steepness }
    }

    pub fn is_band(&self) -> bool {
        self.statistic.goal_sign.is_none()
    }

    /// Whether an estimate is inside the band by so many of its errors, or outside by no more than minus so many.
    fn is_inside_by(&self, errors: f64, Estimate { level, error }: Estimate) -> bool {
        // Matches in which a thing never happens say only that it is rare, and not how rare.
        let is_rare = self.statistic.kind != Kind::Target || self.statistic.is_extreme;
        let room = error * if is_rare { errors.min(0.5) } else { errors };
        level - self.bounds[0] >= room && self.bounds[1] - level >= room
    }

    /// The ends of the aim, apart even if the band is one value.
    fn widened_aim(&self) -> [f64; 2] {
        let [low, high] = self.aim;
        if low < high { self.aim } else { [low - POINT_WIDTH / 2.0, high + POINT_WIDTH / 2.0] }
    }

    /// The logarithm of the probability that the true level is within the aim.
    fn log_probability(&self, estimate: Estimate) -> f64 {
        if estimate.error == 0.0 {
            return if self.is_inside_by(0.0, estimate) { 0.0 } else { f64::NEG_INFINITY };
        }
        let [low, high] = self.widened_aim();
        let [below, above] = [low - estimate.level, estimate.level - high].map(|miss| miss / estimate.error);
        let (near_end, far_end) = (below.max(above), -below.min(above));
        let tail = |errors: f64| libm::erfc(errors * FRAC_1_SQRT_2) / 2.0;
        // Past 30 errors the tail is too small for a float, and its logarithm falls as a parabola.
        let beyond = (near_end - 30.0).max(0.0);
        libm::log(tail(near_end - beyond) - tail(far_end - beyond)) - beyond * (30.0 + beyond / 2.0)
    }

    /// About how much of the log-probability is lost only because the error is wider than the aim.
    fn vagueness(&self, estimate: Estimate) -> f64 {
        let [low, high] = self.widened_aim();
        // A normal density's peak is 1 / (2.5 error).
        let widths = 2.5 * estimate.error / (high - low);
        libm::log(1.0 + widths * widths) / 2.0
    }

    /// How far an estimate is from the aim, as a share of the value, if luck is half an error against it.
    fn miss(&self, Estimate { level, error }: Estimate) -> f64 {
        let miss = ((self.aim[0] - level).max(level - self.aim[1]) + error / 2.0).max(0.0) / self.steepness;
        match level {
            level if level.is_nan() => 1e3,
            // Squares spread a cycle's miss over its matchups, which shows each of its wins.
            _ if self.statistic.is_matchup => 10.0 * miss * miss,
            _ => miss,
        }
    }

    /// The part of a goal's error that is worth more matches, as a share of its size.
    fn goal_error(&self, Estimate { error, .. }: Estimate) -> f64 {
        // It is known well enough after at least 16 seeds, and at most 400.
        let enough = (GOAL_PRECISION * self.steepness).clamp(self.noise / 20.0, self.noise / 4.0);
        (error * error - enough * enough).max(0.0).sqrt() / self.steepness
    }
}

/// An estimate of one candidate for each criterion.
#[derive(Clone)]
pub(super) struct Prediction<'a>(pub Vec<(Criterion<'a>, Estimate)>);

impl<'a> Prediction<'a> {
    fn bands(&self) -> impl Iterator<Item = (&Criterion<'a>, Estimate)> {
        self.0.iter().map(|(criterion, estimate)| (criterion, *estimate)).filter(|(criterion, _)| criterion.is_band())
    }

    fn sum_over_bands(&self, term: impl Fn(&Criterion, Estimate) -> f64) -> f64 {
        self.bands().map(|(criterion, estimate)| term(criterion, estimate)).sum()
    }

    /// Whether every band holds by so many standard errors, or misses by no more than minus so many.
    pub fn is_inside_by(&self, errors: f64) -> bool {
        self.bands().all(|(criterion, estimate)| criterion.is_inside_by(errors, estimate))
    }

    /// Whether the statistics, all together, seem to miss their aims by less than 1.5 standard errors.
    pub fn may_meet(&self) -> bool {
        let squares = self.sum_over_bands(|criterion, Estimate { level, error }| {
            let errors = if level.is_nan() { f64::INFINITY } else { excess(criterion.aim, level) / (error + 1e-12) };
            errors * errors
        });
        squares.sqrt() < 1.5
    }

    /// What the candidate is worth if it meets the bands: any goal in its worst case, less the change.
    pub fn utility(&self, change: Change, optimism: f64) -> f64 {
        let goals = self.0.iter().filter_map(|&(criterion, estimate)| {
            let value = criterion.statistic.goal_sign? * estimate.level / criterion.steepness;
            Some(if value.is_nan() { f64::NEG_INFINITY } else { value + optimism * criterion.goal_error(estimate) })
        });
        match goals.reduce(f64::min) {
            Some(goal) => goal - DIGIT_AS_GOAL * (2.0 * change.distance + change.digits),
            None => -change.distance - DIGIT_AS_DISTANCE * change.digits,
        }
    }

    /// More is better. The unit is that of the log-probability of meeting the targets.
    pub fn score(&self, acquisition: Acquisition, change: Change) -> f64 {
        let has_goal = self.bands().count() < self.0.len();
        let score = match acquisition {
            Acquisition::Feasibility => {
                let hope = |it: &Criterion, estimate| {
                    (it.log_probability(estimate) + EXPLORATION * it.vagueness(estimate)).min(0.0)
                };
                UTILITY_WEIGHT * self.utility(change, 0.0) + self.sum_over_bands(hope)
            }
            Acquisition::Improvement { over, optimism } => {
                // A gain counts in proportion up to about 0.3% of a goal or 3% of a range, and then by its logarithm.
                let small_gain = if has_goal { 0.003 } else { 0.03 };
                // Past a band with one end, the probability is high however large the change, so gains weigh more.
                let has_one_end = self.bands().any(|(criterion, _)| criterion.statistic.has_one_end());
                let weight = if has_one_end && !has_goal { 6.0 } else { 1.5 };
                let gain = self.utility(change, optimism) - over;
                weight * libm::asinh(gain / small_gain)
                    + self.sum_over_bands(|criterion, estimate| criterion.log_probability(estimate))
            }
            // A plain sum meets what it can, however far off the rest is. Utility only breaks ties.
            Acquisition::LeastMiss => {
                let tie_break = self.utility(change, 0.0).max(-1e3) * if has_goal { 5.0 } else { 0.1 };
                tie_break - 200.0 * self.sum_over_bands(|criterion, estimate| criterion.miss(estimate))
            }
        };
        if score.is_nan() { f64::NEG_INFINITY } else { score }
    }

    /// How many seeds of its own would say as much of the candidate as is known already: a geometric mean over the
    /// statistics, in which those most in doubt weigh most.
    pub fn effective_seeds(&self) -> f64 {
        let (mut sum, mut weights) = (0.0, 1e-12);
        for &(criterion, estimate) in self.0.iter().filter(|(_, estimate)| estimate.error > 0.0) {
            let doubt = if criterion.is_band() {
                -criterion.log_probability(estimate)
            } else {
                50.0 * criterion.goal_error(estimate)
            };
            let (weight, errors_a_seed) = (doubt.min(3.0) + 1e-9, criterion.noise / estimate.error);
            sum += weight * libm::log(1.0 + errors_a_seed * errors_a_seed);
            weights += weight;
        }
        libm::exp(sum / weights)
    }
}
