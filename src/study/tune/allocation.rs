//! Seed allocation: how many seeds a candidate gets, and which.
//!
//! A candidate's seeds depend only on its values, never on the course of the search. So a search for other targets
//! that comes to the same candidate asks for the same matches, and finds them stored.

use std::ops::Range;

use super::matches::{Request, hash};
use super::problem::Problem;
use super::shortlist::Entry;
use super::trials::{Trials, bits};
use crate::stats::evidence::ENOUGH_ALIKE;

/// A step adds this share to the seeds that are effectively known of its candidate.
const GROWTH: f64 = 0.6;
/// The seeds on which a target that one match can break must hold, before it is confirmed. What held for four times
/// the seeds of a confirmation will hold in it four times in five.
pub(super) const SEEDS_FOR_AN_EXTREME: u32 = 4 * ENOUGH_ALIKE as u32;
/// Where candidates' own seeds lie, counted from the first seed: past every confirmation's, yet within 32 bits.
const OWN_SEEDS: Range<u64> = 100_000_000..800_000_000;
/// Once some candidate is ready, a change that is smaller by a whole range is worth this many seeds.
const SEEDS_A_RANGE: f64 = 600.0;

/// How many more seeds would change what is known of a candidate.
pub(super) fn seeds_for(problem: &Problem, entry: &Entry) -> u32 {
    // The best for a goal is often at the end of a band, where a few seeds would leave every candidate in doubt.
    let least = problem.least_seeds * if problem.has_goal() { 4 } else { 1 };
    let least = if problem.has_extreme() { least.max(entry.seeds) } else { least };
    let seeds = (GROWTH * entry.prediction.effective_seeds()).ceil() as u32;
    seeds.max(least).min(problem.most_seeds.saturating_sub(entry.seeds))
}

/// Whether `next` is worth its seeds, when another candidate is `ready` to be confirmed.
pub(super) fn is_worth(problem: &Problem, next: &Entry, ready: &Entry) -> bool {
    // A batch is there to save rounds, so a round is charged at several times its seeds.
    let cost = seeds_for(problem, next).max(4 * (problem.batch_seeds - 1));
    // A band with one end is met by a wide region, whose first find may be far inside.
    let has_room = problem.has_extreme() || problem.statistics.iter().any(|statistic| statistic.has_one_end());
    let worth = SEEDS_A_RANGE * (next.utility() - ready.utility()) * if has_room { 80.0 } else { 1.0 };
    let is_promising = next.score > ready.score + if problem.is_random { 0.1 } else { 0.03 };
    is_promising && (problem.has_goal() || !problem.is_random || f64::from(cost) <= worth)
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
/// level, and only seeds that no other candidate has played say more of that. Sharing the first shows the slopes from
/// one match a candidate, but the many candidates of a batch would all repeat that seed's luck.
fn seeds_at(problem: &Problem, candidate: &[f64], places: Range<u32>) -> [Range<u64>; 2] {
    let (first_seed, start, end) = (problem.plan.seeds.start, u64::from(places.start), u64::from(places.end));
    let shared = if problem.batch_seeds > 1 { 0 } else { u64::from(problem.least_seeds) };
    let shared = if problem.has_goal() { end } else { shared.clamp(start, end) };
    let offset = hash(bits(candidate).into_iter().chain([first_seed])) % (OWN_SEEDS.end - OWN_SEEDS.start);
    let own = first_seed + OWN_SEEDS.start + offset;
    [first_seed + start..first_seed + shared, own + shared..own + end]
}
