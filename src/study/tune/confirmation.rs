//! Confirmation: a sequential test of one candidate, on seeds that had no part in choosing it.
//!
//! Seeds are added until every target clearly holds, one clearly does not, or they run out. Each look is one more
//! chance to pass by luck, so stopping early takes more evidence than the 95% by which the last look is judged (the
//! Haybittle-Peto rule). What counts as evidence is the rule of [`crate::stats::evidence`].

use super::matches::{Matches, Request};
use super::result::TargetStatus;
use super::trials::Trials;
use crate::scenario::band::Stat;
use crate::stats::evidence::{ENOUGH_ALIKE, Evidence, MOST_MISSING, Standing};
use crate::stats::interval::Z_95;
use crate::study::band::Measured;

/// The most candidates that are put to the test. The last one's result stands, whatever it is.
pub(super) const MOST_CONFIRMATIONS: u32 = 8;
/// Each confirmation has seeds of its own, this far beyond the last one's. No run plays so many.
const SEEDS_APART: u32 = 10_000_000;
/// The seeds at the first look.
const LEAST_SEEDS: u32 = 100;
/// The fewest seeds that pass a candidate early. They show an event of one match in a hundred, 19 times in 20.
const SEEDS_TO_PASS: u32 = 300;
/// The standard errors by which a result must be inside or outside its band, to stop before the last look.
const Z_TO_STOP: f64 = 2.2;

pub(super) struct Confirmation {
    pub trial: usize,
    pub first_seed: u64,
    pub matches: Matches,
    /// How many seeds the search effectively knew of the candidate, if it has others to try.
    known_seeds: Option<f64>,
}

/// What a confirmation does after a look.
#[derive(Debug)]
pub(super) enum Decision {
    Play(Request),
    /// Its result is the answer.
    Stands,
    /// The search should find another candidate.
    Rejected,
}

/// One statistic, to be held to one band.
#[derive(Debug, Clone, Copy)]
pub(super) struct Test {
    pub evidence: Evidence,
    pub bounds: [f64; 2],
    pub stat: Stat,
}

impl Confirmation {
    pub fn new(trials: &Trials, trial: usize, known_seeds: Option<f64>) -> Self {
        let nth = trials.failed_confirmations + 1;
        let first_seed = trials.problem.plan.seeds.start + u64::from(nth * SEEDS_APART);
        let known_seeds = known_seeds.filter(|_| nth < MOST_CONFIRMATIONS);
        Self { trial, first_seed, matches: Matches::default(), known_seeds }
    }

    pub fn decide(&self, trials: &Trials) -> Decision {
        let (problem, played) = (trials.problem, self.matches.seeds);
        let affordable = played + problem.budget_seeds - trials.spent_seeds;
        let most = affordable.min(problem.seeds_asked.unwrap_or(SEEDS_APART));
        let play_up_to = |seeds: u32| {
            let end = seeds.next_multiple_of(problem.batch_seeds).min(most);
            let seeds = self.first_seed + u64::from(played)..self.first_seed + u64::from(end);
            Decision::Play(Request { trial: self.trial, seeds })
        };
        if played == 0 {
            return play_up_to(problem.seeds_asked.unwrap_or(LEAST_SEEDS));
        }
        let can_try_another = self.known_seeds.is_some() && trials.search_seeds_left() > 0;
        let failure = if can_try_another { Decision::Rejected } else { Decision::Stands };
        if !problem.plan.scenario.run.allows_failures(self.matches.most_failures(), played.into()) {
            return failure;
        }
        let tests = self.tests(trials);
        let standing = tests.iter().map(|test| test.standing(Z_TO_STOP)).min().unwrap_or(Standing::Inside);
        let needed = tests.iter().map(|test| test.seeds_needed(played, Z_TO_STOP)).max().unwrap_or(played);
        // A result at the very end of a band could take any number of seeds. Once the confirmation knows much more
        // than the search did, it is cheaper to aim again.
        let patience = self
            .known_seeds
            .filter(|_| can_try_another)
            .map_or(f64::INFINITY, |known| 1.5 * known + f64::from(LEAST_SEEDS));
        let is_slow = f64::from(needed) > (3.0 * patience).max(2.0 * ENOUGH_ALIKE as f64);
        match standing {
            Standing::Inside if played < most.min(SEEDS_TO_PASS) => play_up_to(SEEDS_TO_PASS),
            Standing::Inside => Decision::Stands,
            Standing::Outside => failure,
            Standing::UnsureInside if played == most => Decision::Stands,
            Standing::UnsureOutside if played == most || f64::from(played) >= patience => failure,
            _ if is_slow && f64::from(played) >= 2.0 * patience => failure,
            _ if played >= problem.most_seeds && needed > most => failure,
            _ if problem.batch_seeds > 1 && needed <= 4 * played => play_up_to(played + 1),
            _ => play_up_to(needed.clamp(played + played / 10, played + played / 4)),
        }
    }

    /// About how many seeds would settle every test that is unsure.
    pub fn seeds_to_settle(&self, trials: &Trials) -> u32 {
        let played = self.matches.seeds;
        let needed = |test: &Test| {
            // A result at the very end of its band would never be settled, but a longer search aims further inside:
            // by a third of a band with two ends, or else by an eighth of the present interval.
            let ([low, high], [min, max]) = (test.evidence.bounds(Z_TO_STOP), test.bounds);
            let errors = if (max - min).is_finite() && test.stat != Stat::MissingShare {
                1.5 * (high - low) / (max - min)
            } else {
                8.0
            };
            let if_well_aimed = (f64::from(played) * errors * errors).max(ENOUGH_ALIKE as f64);
            test.seeds_needed(played, Z_TO_STOP).min(if_well_aimed as u32)
        };
        self.tests(trials).iter().map(needed).fold(2 * played, u32::max)
    }

    /// Everything that must hold.
    fn tests(&self, trials: &Trials) -> Vec<Test> {
        let measured = self.matches.measure(trials.problem, trials.problem.is_random);
        measured.iter().enumerate().flat_map(|(case, it)| self.tests_of(trials, case, it)).flatten().collect()
    }

    /// The tests of one case: its band unless it is a goal, and its share of missing values unless that is allowed for.
    fn tests_of(&self, trials: &Trials, case: usize, measured: &Measured) -> [Option<Test>; 2] {
        let band = &trials.problem.bands[trials.problem.cases[case].band];
        let mut evidence = measured.evidence;
        // A result that stands exactly at its band's end, such as "all 3 killed", could never allow for anything.
        if !band.bounds().contains(&evidence.value) {
            evidence = trials.range_seen(case).map_or(evidence, |seen| evidence.allowing_for(seen));
        }
        let of_band = Test { evidence, bounds: band.bounds(), stat: band.stat };
        let of_missing = measured.missing.map(|mut evidence| {
            // Where no value was ever missing, the candidate's matches in the search are evidence too.
            if evidence.value == 0.0 && !trials.has_lacked_values(case) {
                evidence.n +=
                    u64::from(trials.all[self.trial].matches.seeds) - trials.all[self.trial].matches.most_failures();
            }
            Test { evidence, bounds: [0.0, MOST_MISSING], stat: Stat::MissingShare }
        });
        [(band.goal.is_none() || evidence.value.is_nan()).then_some(of_band), of_missing]
    }

    /// How a case stands at the last look.
    pub fn status(&self, trials: &Trials, case: usize, measured: &Measured) -> TargetStatus {
        let [of_band, of_missing] = self.tests_of(trials, case, measured);
        let [band, missing] = [of_band, of_missing].map(|test| test.map_or(Standing::Inside, |it| it.standing(Z_95)));
        match of_band.map(|test| (test.evidence.value, test.bounds)) {
            Some((value, _)) if value.is_nan() => TargetStatus::NoValue,
            Some((value, [min, _])) if band == Standing::Outside && value < min => TargetStatus::TooLow,
            Some(_) if band == Standing::Outside => TargetStatus::TooHigh,
            _ if missing == Standing::Outside => TargetStatus::OftenMissing,
            _ if band != Standing::Inside => TargetStatus::Inconclusive,
            _ if missing != Standing::Inside => TargetStatus::MaybeOftenMissing,
            Some(_) => TargetStatus::Met,
            None => TargetStatus::BestFound,
        }
    }
}

impl Test {
    pub fn standing(&self, z: f64) -> Standing {
        let (value, [min, max]) = (self.evidence.value, self.bounds);
        match self.stat {
            // More matches can only take an extreme further out.
            Stat::Max if value > max => Standing::Outside,
            Stat::Min if value < min => Standing::Outside,
            // A value that was never missing is not near the band's end by luck, so many looks cost nothing.
            Stat::MissingShare if value == 0.0 => self.evidence.standing(self.bounds, Z_95),
            _ => self.evidence.standing(self.bounds, z),
        }
    }

    /// The seeds that would make the standing sure, if they went on as the `played` ones have. At most [`SEEDS_APART`].
    pub fn seeds_needed(&self, played: u32, z: f64) -> u32 {
        let is_sure_after = |seeds: u32| {
            let (mut later, growth) = (*self, f64::from(seeds) / f64::from(played));
            if self.stat.percentile().is_some() {
                return self.standing(z / growth.sqrt()).is_sure();
            }
            later.evidence.n += u64::from(seeds - played) * self.evidence.n.min(played.into()) / u64::from(played);
            later.standing(z).is_sure()
        };
        let (mut low, mut high) = (played, SEEDS_APART);
        while low < high {
            let middle = low.midpoint(high);
            if is_sure_after(middle) { high = middle } else { low = middle + 1 }
        }
        low
    }
}
