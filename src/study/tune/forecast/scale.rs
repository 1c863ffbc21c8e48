//! The scale on which a gauge is modelled: one where a range's effect is about a straight line, and noise is even.

use crate::study::tune::gauge::{BRITTLE_SEEDS, Gauge, Reading};

/// A share of exactly 0 or 1 stands this far out: about 1 in 8,000.
const MOST_LOG_ODDS: f64 = 9.0;
/// Keeps sums of squares finite, whatever an outside program answers.
const MOST_LEVEL: f64 = 60.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    /// asinh(value / this): a logarithm, as games multiply their numbers, yet a straight line through zero.
    Ratio(f64),
    /// The logarithm of a share's odds, which goes on rising where a win rate has flattened out.
    Odds,
}

impl Scale {
    /// The scale of a gauge, given its `opening` readings and the `spread` of a match near its band.
    pub fn of(gauge: &Gauge, opening: impl Iterator<Item = Reading>, spread: f64) -> Self {
        let seen: Vec<f64> = opening.map(|reading| reading.raw).collect();
        let ends = gauge.band.into_iter().filter(|end| end.is_finite());
        let size = |values: &mut dyn Iterator<Item = f64>| values.map(f64::abs).fold(0.0, f64::max);
        let has_sign = |sign: f64| ends.clone().chain(seen.iter().copied()).any(|value| value * sign > 0.0);
        let (of_seen, of_band) = (size(&mut seen.iter().copied()) / 2.0, size(&mut ends.clone()) / 8.0);
        // Ratios mean nothing to a difference, which changes sign, or to a value that is smaller than its noise.
        let unit = match () {
            () if gauge.is_share => return Self::Odds,
            () if gauge.goal.is_some() => of_seen,
            () if has_sign(1.0) && has_sign(-1.0) || of_band == 0.0 => of_seen.max(of_band),
            () => of_band.max(spread),
        };
        Self::Ratio(if unit.is_normal() { unit } else { 1.0 })
    }

    pub fn level(self, raw: f64) -> f64 {
        match self {
            Self::Ratio(unit) => libm::asinh(raw / unit).clamp(-MOST_LEVEL, MOST_LEVEL),
            Self::Odds if raw <= 0.0 => -MOST_LOG_ODDS,
            Self::Odds if raw >= 1.0 => MOST_LOG_ODDS,
            Self::Odds => libm::log(raw / (1.0 - raw)),
        }
    }

    /// The levels of the ends of a band. All or none of the matches counts as all but one in `BRITTLE_SEEDS`.
    pub fn ends(self, gauge: &Gauge) -> [f64; 2] {
        let rare = 1.0 / f64::from(BRITTLE_SEEDS);
        gauge.band.map(|end| match self {
            _ if end.is_infinite() => end,
            Self::Odds => self.level(end.clamp(rare, 1.0 - rare)),
            Self::Ratio(_) => self.level(end),
        })
    }

    /// The value at a level, and how fast it rises there.
    pub fn tangent(self, level: f64) -> (f64, f64) {
        match self {
            Self::Ratio(unit) => (unit * libm::sinh(level), unit * libm::cosh(level)),
            Self::Odds => {
                let share = 1.0 / (1.0 + libm::exp(-level));
                (share, (share * (1.0 - share)).max(1e-9))
            }
        }
    }

    /// How many times further a range usually moves a level on this scale than it moves a logarithm.
    pub fn steepness(self) -> f64 {
        if self == Self::Odds { 6.0 } else { 1.0 }
    }
}
