//! Plays a winner on seeds that had no part in choosing it.

use super::gauge::Gauge;
use super::trials::{Record, Step, Trials};
use crate::scenario::run::DEFAULT_SEEDS;

/// Each is one more chance for values that miss to pass by luck.
pub(super) const MOST_CONFIRMATIONS: u64 = 8;
/// Each confirmation has seeds of its own, beyond any that a run plays.
pub(super) const FRESH_SEEDS_APART: u64 = 10_000_000;
const LEAST_FRESH_SEEDS: u32 = 100;

#[derive(Default)]
pub(super) struct Confirmation {
    trial: usize,
    /// Its place among those of a search, from 1.
    pub nth: u64,
    pub first_seed: u64,
    pub record: Record,
}

/// When to give up on a result at the end of a band.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    /// Once the confirmation knows much more than the search, which knew as much as this many matches.
    After(f64),
    Endless,
}

/// Where a result and its interval lie, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Outside,
    NarrowlyOutside,
    NarrowlyInside,
    Inside,
}

impl Confirmation {
    pub fn new(trials: &Trials, trial: usize, nth: u64) -> Self {
        Self {
            trial,
            nth,
            first_seed: trials.problem.plan.seeds.start + nth * FRESH_SEEDS_APART,
            record: Record::default(),
        }
    }

    /// Adds seeds until every interval is inside its band or one is outside, and returns whether the trial passed.
    pub fn play(&mut self, trials: &mut Trials, patience: Patience) -> Step<bool> {
        let problem = trials.problem;
        let affordable = trials.seeds_within(problem.budget);
        let most = (u64::from(self.record.seeds) + affordable).min(problem.most_seeds.into()) as u32;
        let least = match () {
            () if problem.has_fixed_seeds => most,
            () if problem.is_brittle() => DEFAULT_SEEDS,
            () => LEAST_FRESH_SEEDS,
        };
        let enough = if let Patience::After(known) = patience { 1.5 * known + f64::from(least) } else { f64::INFINITY };
        let mut seeds = least.min(most).max(self.record.seeds);
        loop {
            self.play_up_to(trials, seeds)?;
            match problem.gauges.iter().map(|gauge| self.standing(trials, gauge)).min() {
                Some(Standing::Inside) | None => return Ok(true),
                Some(Standing::NarrowlyInside) if seeds >= most => return Ok(true),
                Some(Standing::NarrowlyInside) if f64::from(seeds) < 3.0 * enough => {}
                Some(Standing::NarrowlyOutside) if seeds < most && f64::from(seeds) < enough => {}
                Some(_) => return Ok(false),
            }
            seeds = (seeds + seeds / 4).min(most);
        }
    }

    fn play_up_to(&mut self, trials: &mut Trials, seeds: u32) -> Step<()> {
        let seeds = self.first_seed + u64::from(self.record.seeds)..self.first_seed + u64::from(seeds);
        for played in trials.play((!seeds.is_empty()).then_some((self.trial, seeds)).as_slice())? {
            trials.all[self.trial].fresh_seeds += played.seeds;
            self.record.absorb(&played);
        }
        Ok(())
    }

    fn standing(&mut self, trials: &Trials, gauge: &Gauge) -> Standing {
        let problem = trials.problem;
        let (tally, metric) = (self.record.tally(problem, gauge), &problem.plan.metrics[gauge.metric]);
        let raw = gauge.read(tally, metric).raw;
        // A metric that no candidate has ever lacked needs no more seeds to show that it is seldom missing.
        let is_exact = !problem.random || gauge.is_brittle || raw.is_nan() || raw == 0.0 && trials.is_moot(gauge);
        let [low, high] = if is_exact || gauge.goal.is_some() { [raw; 2] } else { gauge.interval(tally, metric) };
        match () {
            () if gauge.holds(low) && gauge.holds(high) => Standing::Inside,
            () if gauge.holds(raw) => Standing::NarrowlyInside,
            () if is_exact || high < gauge.band[0] || low > gauge.band[1] => Standing::Outside,
            () => Standing::NarrowlyOutside,
        }
    }
}
