//! Which of two candidates is the better.

use super::gauge::{Gauge, Reading};
use super::space::Change;

/// The search aims inside a noisy band by this share of the value...
const MARGIN: f64 = 0.02;
/// ...but by no less than three standard errors at 1,024 seeds, and no more than three at 36.
const MARGIN_SDS: [f64; 2] = [3.0 / 32.0, 3.0 / 6.0];
/// Each digit to type counts as much as moving a knob this share of its range.
const DIGIT_AS_DISTANCE: f64 = 0.015;
/// The share of a goal that is given up to save a whole range of change, and to save a digit.
const DISTANCE_AS_GOAL: f64 = 0.002;
const DIGIT_AS_GOAL: f64 = 0.001;

/// Less is better, and an earlier field outranks the later.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Merit {
    /// Gauges with no value.
    unknown: usize,
    /// The distance to the bands.
    outside: f64,
    /// The distance to the safe parts of the bands.
    off_aim: f64,
    /// The change, less the goal.
    cost: f64,
}

impl Merit {
    pub const REFUSED: Self = Self { unknown: usize::MAX, outside: 0.0, off_aim: 0.0, cost: 0.0 };

    /// Whether every gauge is in the safe part of its band.
    pub fn is_on_aim(self) -> bool {
        self.unknown == 0 && self.off_aim == 0.0
    }

    /// Whether it is better by enough to matter, so that a search which only creeps comes to an end.
    pub fn beats(self, other: Self, least_saving: f64) -> bool {
        match () {
            () if self.unknown != other.unknown => self.unknown < other.unknown,
            () if self.outside != other.outside => self.outside < 0.998 * other.outside,
            () if self.off_aim != other.off_aim => self.off_aim < 0.9 * other.off_aim,
            () => self.cost < other.cost - least_saving,
        }
    }
}

/// The yardstick for all candidates that are compared with one centre. It takes that centre's errors, so that a
/// noisier candidate gets no more benefit of the doubt.
pub(super) struct Aims(pub Vec<Aim>);

pub(super) struct Aim {
    band: [f64; 2],
    /// The part of the band where fresh seeds will agree that a value is in it.
    pub safe: [f64; 2],
    /// How far `safe` is from the band's ends.
    pub margin: f64,
    /// The centre's standard error.
    pub error: f64,
    /// A miss this small is noise.
    slack: f64,
    /// The size of its value, if it is a goal.
    pub goal_size: Option<f64>,
}

impl Aims {
    /// From a centre's `readings` after this many `seeds`, forgiving misses of so many standard `errors`.
    pub fn new(gauges: &[Gauge], readings: &[Reading], seeds: u32, errors: f64) -> Self {
        let goals = gauges.iter().zip(readings).filter(|(gauge, _)| gauge.is_goal);
        let goal_size = goals.map(|(_, reading)| reading.value.abs()).fold(1e-9, f64::max);
        let aims = gauges.iter().zip(readings).map(|(gauge, reading)| {
            let ([low, high], [least, most]) = (gauge.band, gauge.limits());
            let sd = reading.error * f64::from(seeds).sqrt();
            let margin = MARGIN.clamp(MARGIN_SDS[0] * sd, MARGIN_SDS[1] * sd).min(0.4 * (high - low));
            let safe = [(low + margin).min(most), (high - margin).max(least)];
            let slack = if gauge.is_brittle { 0.0 } else { errors * reading.error };
            Aim {
                band: gauge.band,
                safe,
                margin,
                error: reading.error,
                slack,
                goal_size: gauge.is_goal.then_some(goal_size),
            }
        });
        Self(aims.collect())
    }

    pub fn merit(&self, values: impl Iterator<Item = f64>, change: Change) -> Merit {
        let (mut merit, mut goal) = (Merit { unknown: 0, ..Merit::REFUSED }, None::<f64>);
        for (aim, value) in self.0.iter().zip(values) {
            let miss = |ends| (past(ends, value).abs() - aim.slack).max(0.0);
            match aim.goal_size {
                _ if value.is_nan() => merit.unknown += 1,
                // A goal is as good as its worst point.
                Some(size) => goal = Some((value / size).min(goal.unwrap_or(f64::INFINITY))),
                None => {
                    merit.outside += miss(aim.band) * miss(aim.band);
                    merit.off_aim += miss(aim.safe) * miss(aim.safe);
                }
            }
        }
        let cost = match goal {
            Some(goal) => change.distance + (DIGIT_AS_GOAL * change.digits - goal) / DISTANCE_AS_GOAL,
            None => change.distance + DIGIT_AS_DISTANCE * change.digits,
        };
        Merit { cost, ..merit }
    }
}

impl Aim {
    /// The best that `value` can be if it is wrong by `doubt`.
    pub fn at_best(&self, value: f64, doubt: f64) -> f64 {
        if self.goal_size.is_some() { value + doubt } else { value - past(self.safe, value).clamp(-doubt, doubt) }
    }
}

/// How far `value` is above the higher end, or, as a negative number, below the lower.
pub(super) fn past([low, high]: [f64; 2], value: f64) -> f64 {
    (value - high).max(0.0) + (value - low).min(0.0)
}
