//! What all the surfaces together say of a candidate: how likely it is to meet the targets, and what it is worth.

use super::surface::Estimate;
use super::view::View;
use crate::study::tune::gauge::{Reading, past};
use crate::study::tune::space::Change;
use crate::study::tune::trials::Trial;

/// A trial's result that is the same on this many seeds, or missing on all, is taken to be so on any.
const STEADY_SEEDS: u32 = 32;

/// Each digit to type counts as much as moving a range this share of its range.
const DIGIT_AS_DISTANCE: f64 = 0.015;
/// The share of a goal that is given up to save a whole range of change, and to save a digit.
const DISTANCE_AS_GOAL: f64 = 0.002;
const DIGIT_AS_GOAL: f64 = 0.001;

/// While nothing meets the targets, a unit of worth is as good as this much of the logarithm of the chance: at first,
/// and when the search is restless.
const WORTH_AS_CHANCE: [f64; 2] = [3.0, 0.6];
/// Likewise, the share of its blur that a candidate is forgiven, as playing it will clear that. With none, the search
/// would creep along beside its last trial.
const BLUR_FORGIVEN: [f64; 2] = [0.6, 1.0];
/// Once something meets them, a gain counts in proportion up to about this much, and by its logarithm past that.
const SMALL_GAIN_IN_GOAL: f64 = 0.003;
const SMALL_GAIN_IN_CHANGE: f64 = 0.03;

/// What a score rewards.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::study::tune) enum Wish {
    /// A good chance of meeting the targets. The more `restless`, from 0 to 1, the further afield it is sought.
    Likely { restless: f64 },
    /// A good chance of meeting them with more worth `than` so much, if a goal is `bold` errors better than it seems.
    Better { than: f64, bold: f64 },
    /// The least miss, when the targets seem out of reach.
    Nearest,
}

pub(in crate::study::tune) struct Outlook<'a> {
    pub(super) random: bool,
    /// Family by family.
    pub(super) views: Vec<View<'a>>,
    /// The trials that the surfaces go through.
    pub known: Vec<usize>,
}

/// An estimate of one candidate for each view.
#[derive(Clone)]
pub(in crate::study::tune) struct Forecast<'a> {
    views: &'a [View<'a>],
    estimates: Vec<Estimate>,
}

impl Outlook<'_> {
    /// For shares of the ranges' ranges that have not been played.
    pub fn forecast(&self, shares: &[f64]) -> Forecast<'_> {
        Forecast::new(&self.views, |view| view.surface.estimate(shares))
    }

    /// For a trial, whose own reading stands wherever more matches would not change it.
    pub fn review(&self, trial: &Trial) -> Forecast<'_> {
        Forecast::new(&self.views, |view| {
            let Reading { raw, spread, .. } = trial.readings[view.index];
            let is_steady = trial.seeds() >= STEADY_SEEDS && (raw.is_nan() || spread == 0.0 && !view.gauge.is_share);
            match view.noise == 0.0 && (!raw.is_nan() || !self.random) || is_steady {
                true => Estimate { level: view.scale.level(raw), error: 0.0 },
                false => view.surface.estimate(&trial.shares),
            }
        })
    }
}

impl<'a> Forecast<'a> {
    fn new(views: &'a [View<'a>], estimate: impl Fn(&View) -> Estimate) -> Self {
        Self { views, estimates: views.iter().map(estimate).collect() }
    }

    fn all(&self) -> impl Iterator<Item = (&'a View<'a>, Estimate)> {
        self.views.iter().zip(self.estimates.iter().copied())
    }

    pub fn bands(&self) -> impl Iterator<Item = (&'a View<'a>, Estimate)> {
        self.all().filter(|(view, _)| view.gauge.goal.is_none())
    }

    /// Adds up some loss over the targets with bands. A target's points err together, so among them it adds squares.
    fn loss(&self, loss: impl Fn(&View, Estimate) -> f64) -> f64 {
        let (mut sum, mut squares, mut family) = (0.0, 0.0f64, None);
        for (view, estimate) in self.bands() {
            if family.replace(view.gauge.family()) != Some(view.gauge.family()) {
                (sum, squares) = (sum + squares.sqrt(), 0.0);
            }
            squares += square(loss(view, estimate).clamp(0.0, f64::INFINITY));
        }
        sum + squares.sqrt()
    }

    /// Whether every band holds by so many standard errors, or misses by no more than minus so many.
    pub fn is_inside_by(&self, errors: f64) -> bool {
        self.bands().all(|(view, estimate)| view.is_inside_by(errors, estimate))
    }

    /// By how many standard errors the gauges seem to miss the safe parts of their bands, all together.
    pub fn shortfall(&self) -> f64 {
        let miss = |view: &View, level: f64| if level.is_nan() { f64::INFINITY } else { past(view.safe, level) };
        self.loss(|view, it| square(miss(view, it.level) / (it.error + 1e-12))).sqrt()
    }

    /// What the candidate is worth if it meets the bands: any goal at its worst point, less the change.
    pub fn worth(&self, change: Change, bold: f64) -> f64 {
        let hopes = self.all().filter_map(|(view, estimate)| view.hope(estimate, bold));
        match hopes.reduce(|least, next| if next < least || next.is_nan() { next } else { least }) {
            Some(goal) => goal - DISTANCE_AS_GOAL * change.distance - DIGIT_AS_GOAL * change.digits,
            None => -change.distance - DIGIT_AS_DISTANCE * change.digits,
        }
    }

    /// More is better. The unit is that of the logarithm of the chance of meeting the targets.
    pub fn score(&self, wish: Wish, change: Change) -> f64 {
        let has_goal = self.bands().count() < self.views.len();
        let score = match wish {
            Wish::Likely { restless } => {
                let [forgiven, weight] =
                    [BLUR_FORGIVEN, WORTH_AS_CHANCE].map(|[from, to]| from + restless * (to - from));
                weight * self.worth(change, 0.0) - self.loss(|view, it| -view.log_chance(it) - forgiven * view.blur(it))
            }
            Wish::Better { than, bold } => {
                let small_gain = if has_goal { SMALL_GAIN_IN_GOAL } else { SMALL_GAIN_IN_CHANGE };
                let gain = libm::asinh((self.worth(change, bold) - than) / small_gain);
                1.5 * gain - self.loss(|view, it| -view.log_chance(it))
            }
            // A plain sum meets what it can, however far off the rest is. Worth only breaks ties.
            Wish::Nearest => {
                let miss = self.bands().map(|(view, it)| view.miss(it)).sum::<f64>();
                self.worth(change, 0.0).max(-1e3) * if has_goal { 5.0 } else { 0.1 } - 200.0 * miss
            }
        };
        if score.is_nan() { f64::NEG_INFINITY } else { score }
    }

    /// How many matches of its own would say as much about the candidate as is known already. It is a geometric
    /// mean over the gauges, in which those most in doubt weigh most.
    pub fn matches_known(&self) -> f64 {
        let (mut sum, mut weights) = (0.0, 1e-12);
        for (view, estimate) in self.all().filter(|(_, estimate)| estimate.error > 0.0) {
            let doubt =
                if view.gauge.goal.is_some() { 50.0 * view.doubt(estimate) } else { -view.log_chance(estimate) };
            let weight = doubt.min(3.0) + 1e-9;
            (sum, weights) = (sum + weight * libm::log(1.0 + square(view.noise / estimate.error)), weights + weight);
        }
        libm::exp(sum / weights)
    }
}

fn square(value: f64) -> f64 {
    value * value
}
