//! The scale on which a statistic is modelled: one where a parameter's effect is about a straight line, and noise is
//! about even. A value on that scale is called a *level*.

use crate::study::tune::allocation::SEEDS_FOR_AN_EXTREME;
use crate::study::tune::statistic::TargetStatistic;

/// The level of a share of exactly 0 or 1: odds of about 8,000 to 1.
const MOST_LOG_ODDS: f64 = 9.0;
/// Keeps sums of squares finite, whatever an outside program answers.
const MOST_LEVEL: f64 = 60.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Transform {
    /// asinh(value / unit): a logarithm, as games multiply their numbers, yet a straight line through zero.
    Asinh { unit: f64 },
    /// The logarithm of a share's odds, which goes on rising where a win rate has flattened out.
    Logit,
}

impl Transform {
    /// The transform of a statistic, given the first values `seen` and the `sd` of one seed near its band.
    pub fn of(statistic: &TargetStatistic, seen: &[f64], sd: f64) -> Self {
        let ends: Vec<f64> = statistic.bounds.into_iter().filter(|end| end.is_finite()).collect();
        let largest = |values: &[f64]| values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        let has_sign = |sign: f64| ends.iter().chain(seen).any(|value| value * sign > 0.0);
        // Ratios mean nothing to a difference, which changes sign, or to a value that is smaller than its noise.
        let is_linear = has_sign(1.0) && has_sign(-1.0) || largest(&ends) == 0.0;
        let unit = (largest(&ends) / 8.0).max(if is_linear { largest(seen) / 2.0 } else { sd });
        match statistic.share_of {
            Some(_) => Self::Logit,
            None => Self::Asinh { unit: if unit.is_normal() { unit } else { 1.0 } },
        }
    }

    pub fn level(self, value: f64) -> f64 {
        match self {
            Self::Asinh { unit } => libm::asinh(value / unit).clamp(-MOST_LEVEL, MOST_LEVEL),
            Self::Logit if value <= 0.0 => -MOST_LOG_ODDS,
            Self::Logit if value >= 1.0 => MOST_LOG_ODDS,
            Self::Logit => libm::log(value / (1.0 - value)),
        }
    }

    /// The level of a band's end. A share of "never" counts as once in [`SEEDS_FOR_AN_EXTREME`], and "always" likewise.
    pub fn level_of_end(self, end: f64) -> f64 {
        let rare = 1.0 / f64::from(SEEDS_FOR_AN_EXTREME);
        match self {
            _ if end.is_infinite() => end,
            Self::Logit if end <= 0.0 || end >= 1.0 => self.level(end.clamp(rare, 1.0 - rare)),
            _ => self.level(end),
        }
    }

    /// The value at a level, and its derivative by the level.
    pub fn tangent(self, level: f64) -> (f64, f64) {
        match self {
            Self::Asinh { unit } => (unit * libm::sinh(level), unit * libm::cosh(level)),
            Self::Logit => {
                let share = 1.0 / (1.0 + libm::exp(-level));
                (share, (share * (1.0 - share)).max(1e-9))
            }
        }
    }

    /// How many times further a parameter usually moves a level than it moves a logarithm.
    pub fn steepness(self) -> f64 {
        if self == Self::Logit { 6.0 } else { 1.0 }
    }
}
