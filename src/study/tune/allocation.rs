//! Seed allocation: how many seeds a candidate gets, and which.
//!
//! A candidate's seeds depend only on its values, never on the course of the search. So a search for other targets
//! that comes to the same candidate asks for the same matches, and finds them stored.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::matches::Request;
use super::problem::Problem;
use super::shortlist::Summary;
use super::trials::{Trials, bits};
use crate::stats::evidence::ENOUGH_ALIKE;

/// A step adds this share to the seeds that are effectively known of its candidate.
const GROWTH: f64 = 0.6;
/// The seeds on which a target that one match can break must hold, before it is confirmed. What held for four times
/// the seeds of a confirmation will hold in it four times in five.
pub(super) const SEEDS_FOR_AN_EXTREME: u32 = 4 * ENOUGH_ALIKE as u32;
/// Where candidates' own seeds lie, counted from the first seed: past every confirmation's, yet within 32 bits.
const OWN_SEEDS: Range<u64> = 100_000_000..800_000_000;
/// Without a goal, the seeds that may go to making a change smaller, once some candidate is ready.
const REFINING_SEEDS: f64 = 200.0;
/// How many standard errors better than it seems a goal is hoped to be: more, each time that no better is found.
const OPTIMISM: [f64; 3] = [1.5, 3.0, 6.0];

/// How many more seeds would change what is known of a candidate.
pub(super) fn seeds_for(problem: &Problem, summary: &Summary) -> u32 {
    // The best for a goal is often at the end of a band, where a few seeds would leave every candidate in doubt.
    let least = problem.least_seeds * if problem.has_goal() { 4 } else { 1 };
    let least = if problem.has_extreme() { least.max(summary.seeds) } else { least };
    ((GROWTH * summary.effective_seeds).ceil() as u32).max(least).min(problem.most_seeds.saturating_sub(summary.seeds))
}

/// Asks for so many more seeds of each trial that can be played, as far as the search's budget goes.
pub(super) fn requests(trials: &Trials, wanted: impl IntoIterator<Item = (usize, u32)>) -> Vec<Request> {
    let (problem, mut seeds_left, mut requests) = (trials.problem, trials.search_seeds_left(), Vec::new());
    for (index, seeds) in wanted.into_iter().filter(|&(index, _)| trials.all[index].refusal.is_none()) {
        let trial = &trials.all[index];
        let seeds = seeds.min(problem.most_seeds.saturating_sub(trial.matches.seeds)).min(seeds_left);
        seeds_left -= seeds;
        let ranges = seeds_at(problem, &trial.candidate, trial.search_seeds..trial.search_seeds + seeds);
        requests
            .extend(ranges.into_iter().filter(|seeds| !seeds.is_empty()).map(|seeds| Request { trial: index, seeds }));
    }
    requests
}

/// The seeds at some places in a candidate's sequence: first those that all candidates share, and then its own.
///
/// A goal is a matter of differences, which common seeds show best, so then all are shared. A band is a matter of the
/// level, and only seeds that no other candidate has played say more of that.
fn seeds_at(problem: &Problem, candidate: &[f64], places: Range<u32>) -> [Range<u64>; 2] {
    let (first_seed, start, end) = (problem.plan.seeds.start, u64::from(places.start), u64::from(places.end));
    let shared = if problem.has_goal() { end } else { u64::from(problem.least_seeds).clamp(start, end) };
    let bytes: Vec<u8> = bits(candidate).into_iter().chain([first_seed]).flat_map(u64::to_le_bytes).collect();
    let own = first_seed + OWN_SEEDS.start + xxh3_64(&bytes) % (OWN_SEEDS.end - OWN_SEEDS.start);
    [first_seed + start..first_seed + shared, own + shared..own + end]
}

/// Decides how long to look for a smaller change or a better goal, once some candidate is ready.
#[derive(Default)]
pub(super) struct Refinement {
    /// The most utility so far, and the steps since that last rose.
    best_utility: Option<f64>,
    stalled_steps: usize,
    spent_seeds: f64,
    /// The place in [`OPTIMISM`].
    stage: usize,
}

impl Refinement {
    pub fn optimism(&self) -> f64 {
        OPTIMISM[self.stage]
    }

    /// Whether `next` is worth playing when another is `ready`. If so, its seeds count as spent.
    pub fn accepts(&mut self, problem: &Problem, ready: &Summary, next: &Summary) -> bool {
        // A rise of half a percent is no progress.
        if self.best_utility.is_none_or(|best| ready.utility > best + 0.005) {
            (self.best_utility, self.stalled_steps) = (Some(ready.utility), 0);
        }
        self.stalled_steps += 1;
        // A goal has no end, and a band with one end is met by a wide region whose first find may be far inside.
        let has_room = problem.statistics.iter().any(|statistic| statistic.has_one_end());
        let dimensions = problem.dimensions.len();
        let is_patient = self.stalled_steps <= if has_room { 20 + 6 * dimensions } else { 8 + 2 * dimensions };
        let is_promising = next.score > ready.score + if problem.is_random { 0.1 } else { 0.03 };
        let allowance = if problem.has_goal() {
            f64::INFINITY
        } else if has_room || problem.has_extreme() {
            20.0 * REFINING_SEEDS.max(ready.effective_seeds)
        } else {
            REFINING_SEEDS
        };
        // A step that would save over a tenth of a range is charged that much less.
        let seeds = f64::from(seeds_for(problem, next)) / (10.0 * (next.utility - ready.utility)).max(1.0);
        // A batch is there to save rounds, so a round is charged at several times its seeds.
        let cost = seeds.max(4.0 * f64::from(problem.batch_seeds.min(100) - 1));
        let accepts = is_patient && is_promising && self.spent_seeds + cost <= allowance;
        if accepts {
            self.spent_seeds += cost;
        }
        accepts
    }

    /// Starts again with more optimism, and returns whether there was any more.
    pub fn grow_optimism(&mut self) -> bool {
        let can_grow = self.stage + 1 < OPTIMISM.len();
        if can_grow {
            (self.stage, self.stalled_steps) = (self.stage + 1, 0);
        }
        can_grow
    }
}
