//! The statistics that the search models, and what a candidate's matches say of each.

use super::matches::Matches;
use super::problem::Problem;
use crate::runner::plan::Plan;
use crate::scenario::band::{Goal, Stat};
use crate::stats::evidence::{Evidence, MOST_MISSING};
use crate::stats::{Tally, ValueKind};
use crate::study::band::{Band, Case, Measured};

/// One target at one place where it must hold: a point, a pair of points, or an average of several.
pub(super) struct TargetCase {
    /// Its place among the bands.
    pub band: usize,
    pub case: Case,
}

impl TargetCase {
    pub fn all<'a>(bands: &'a [Band], plan: &'a Plan) -> impl Iterator<Item = Self> + 'a {
        bands.iter().enumerate().flat_map(|(index, band)| band.cases(plan).map(move |case| Self { band: index, case }))
    }
}

/// What a statistic measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    /// What its target names.
    Target,
    /// The share of matches in which its target's metric has no value.
    MissingShare,
    /// The share of matches that failed, at the worst point.
    FailureShare,
}

/// One number that the search holds to a band, or pushes as a goal.
pub(super) struct TargetStatistic {
    pub kind: Kind,
    /// Its places among the cases and the bands. Both are 0 for the share of failures.
    pub case: usize,
    pub band: usize,
    /// The band's ends; infinite where they hold nothing back.
    pub bounds: [f64; 2],
    /// For a goal, the sign that makes more better.
    pub goal_sign: Option<f64>,
    /// If it is a share, how many matches each seed adds to it.
    pub share_of: Option<f64>,
    /// Whether one match can break it: it is a least or greatest value, or a share of "never" or "always".
    pub is_extreme: bool,
    pub is_matchup: bool,
}

/// A statistic's value after some matches.
#[derive(Debug, Clone, Copy)]
pub(super) struct Observation {
    /// NaN if there is none.
    pub value: f64,
    /// It is as precise as a mean over this many seeds.
    pub seeds: f64,
    /// Its standard error times the square root of `seeds`. NaN if the matches cannot tell.
    pub sd: f64,
}

impl TargetStatistic {
    /// A statistic for each case, one beside it if missing values would fail it, and one for failed matches.
    pub fn all(bands: &[Band], cases: &[TargetCase], plan: &Plan) -> Vec<Self> {
        let mut all = Vec::new();
        for (index, target) in cases.iter().enumerate() {
            let band = &bands[target.band];
            let is_absolute = band.is_share() && (band.min >= 1.0 || band.max <= 0.0);
            let min = if band.is_share() && band.min <= 0.0 { f64::NEG_INFINITY } else { band.min };
            let max = if band.is_share() && band.max >= 1.0 { f64::INFINITY } else { band.max };
            all.push(Self {
                kind: Kind::Target,
                case: index,
                band: target.band,
                bounds: [min, max],
                goal_sign: band.goal.map(|goal| if goal == Goal::Max { 1.0 } else { -1.0 }),
                share_of: band.is_share().then(|| target.case.points().count() as f64),
                is_extreme: band.goal.is_none() && (is_absolute || matches!(band.stat, Stat::Min | Stat::Max)),
                is_matchup: band.stat == Stat::Matchup,
            });
            if target.case.points().any(|point| band.minds_missing(point)) {
                all.push(Self {
                    case: index,
                    band: target.band,
                    ..Self::capped_share(Kind::MissingShare, MOST_MISSING)
                });
            }
        }
        // A share of exactly 0 is no level to aim at, so the search aims below 1% where no failure is allowed.
        let allowed_percent = (1..=100).rfind(|&percent| plan.scenario.run.allows_failures(percent, 100)).unwrap_or(1);
        all.push(Self::capped_share(Kind::FailureShare, allowed_percent as f64 / 100.0));
        all
    }

    fn capped_share(kind: Kind, most: f64) -> Self {
        let bounds = [f64::NEG_INFINITY, most];
        Self {
            kind,
            case: 0,
            band: 0,
            bounds,
            goal_sign: None,
            share_of: Some(1.0),
            is_extreme: false,
            is_matchup: false,
        }
    }

    /// Whether it is a target that is unbounded on one side.
    pub fn has_one_end(&self) -> bool {
        self.kind == Kind::Target && self.bounds.iter().any(|end| end.is_infinite())
    }

    /// What it shares with the statistics that differ from it only in their cases.
    pub fn family(&self) -> (usize, Kind) {
        (self.band, self.kind)
    }

    /// Whether an observation is outside the band by more than three of its standard errors.
    pub fn clearly_misses(&self, observation: Observation, is_random: bool) -> bool {
        // The standard error of a few seeds is not to be trusted.
        let error = if observation.seeds < 8.0 { f64::INFINITY } else { observation.sd / observation.seeds.sqrt() };
        excess(self.bounds, observation.value).abs() > if is_random { 3.0 * error } else { 0.0 }
    }

    /// `measured` is what these matches give for each of the problem's cases.
    pub fn observe(&self, problem: &Problem, matches: &Matches, measured: &[Measured]) -> Observation {
        let Measured { evidence, standard_error, missing, .. } = measured[self.case];
        let of_share =
            |Evidence { value, n, .. }| Observation { value, seeds: n as f64, sd: (value * (1.0 - value)).sqrt() };
        match self.kind {
            Kind::Target => {}
            Kind::MissingShare => return of_share(missing.unwrap_or(Evidence::exact(0.0))),
            Kind::FailureShare => {
                let seeds = u64::from(matches.seeds);
                return of_share(Evidence::of_share(matches.most_failures() as f64 / seeds as f64, seeds));
            }
        }
        let band = &problem.bands[self.band];
        let seeds = evidence.n as f64;
        let observation = Observation { value: evidence.value, seeds, sd: standard_error * seeds.sqrt() };
        let twice_sd_of_a_match = || {
            let Some(point) = problem.cases[self.case].case.single_point() else { return f64::NAN };
            let values = matches.values(problem, point, band.metric);
            2.0 * Tally::of(0, values.by_seed.iter().copied()).stats(ValueKind::default()).sd
        };
        match band.stat {
            // An extreme goes on moving as seeds are added, so it settles far more slowly than a mean.
            Stat::Min | Stat::Max => Observation { seeds: seeds.sqrt(), sd: twice_sd_of_a_match(), ..observation },
            // With few matches, a percentile's interval stops at the extreme one, and so is too narrow.
            stat if stat.percentile().is_some() && seeds < 100.0 => {
                Observation { sd: observation.sd.max(twice_sd_of_a_match()), ..observation }
            }
            _ => observation,
        }
    }
}

/// How far `value` is above the higher end, or, as a negative number, below the lower. It is 0 between them.
pub(super) fn excess([low, high]: [f64; 2], value: f64) -> f64 {
    (value - high).max(0.0) + (value - low).min(0.0)
}
