//! Ranks the candidates by one fit of the surrogate: which to play next, and which to answer with.

use rayon::prelude::*;

use super::acquisition::{Acquisition, Prediction};
use super::space::{self, Candidate, Change};
use super::surrogate::Surrogate;
use super::trials::{ORIGINAL, Trial, Trials};

/// A candidate this many standard errors inside every band is ready to be confirmed.
const READY_ERRORS: f64 = 1.5;
/// A ready candidate also seems to be inside every band by this share of the margin that the search aims for.
const READY_MARGIN: f64 = 0.6;
/// After this many trials, the search does without that margin.
const PATIENT_TRIALS: usize = 100;
/// The scenario's own values may yet meet the targets until they miss by this many standard errors.
const RULED_OUT_ERRORS: f64 = 2.5;
/// In choosing an answer, a goal counts as one error worse than it seems, or the luckiest would always lead.
const CAUTION: f64 = -1.0;

/// What the search needs to know of a candidate.
pub(super) struct Summary {
    pub candidate: Candidate,
    /// The seeds that it has played.
    pub seeds: u32,
    /// These four are those of its [`Prediction`].
    pub score: f64,
    pub utility: f64,
    pub shortfall: f64,
    pub effective_seeds: f64,
}

#[derive(Default)]
pub(super) struct Shortlist {
    /// The most promising, played or not.
    pub next: Option<Summary>,
    /// The best of those that are ready to be confirmed.
    pub ready: Option<Summary>,
    /// The scenario's own values, while it is in doubt whether they meet the targets.
    pub original: Option<Summary>,
    /// The answer, if the search were to end now.
    pub best: Option<Candidate>,
}

struct Entry<'a> {
    candidate: &'a Candidate,
    change: Change,
    seeds: u32,
    prediction: Prediction<'a>,
    /// Whether more matches may yet show that it meets the targets.
    is_open: bool,
    is_ready: bool,
}

impl Shortlist {
    /// Ranks by `acquisition` until some candidate is ready, and then by the improvement on that one, with so much
    /// `optimism`. `propose` finds a new candidate, starting from one that has been played.
    pub fn new(
        trials: &Trials,
        surrogate: &Surrogate,
        (acquisition, optimism): (Acquisition, f64),
        propose: impl FnOnce(Acquisition, &Candidate) -> Option<Candidate>,
    ) -> Self {
        let problem = trials.problem;
        let eligible =
            surrogate.trials.par_iter().map(|&trial| &trials.all[trial]).filter(|trial| trial.refusal.is_none());
        let played: Vec<Entry> =
            problem.context.install(|| eligible.map(|it| Entry::played(trials, surrogate, it)).collect());
        let original =
            played.first().filter(|it| *it.candidate == trials.all[ORIGINAL].candidate && !problem.has_goal());

        let all_ready = || played.iter().filter(|entry| entry.is_ready);
        let to_beat = all_ready().map(|entry| entry.prediction.utility(entry.change, CAUTION)).reduce(f64::max);
        let ready = to_beat.and_then(|over| {
            let cautious = Acquisition::Improvement { over, optimism: CAUTION };
            Some(original.filter(|entry| entry.is_ready).or(best(all_ready(), cautious))?.summary(cautious))
        });

        let acquisition = to_beat.map_or(acquisition, |over| Acquisition::Improvement { over, optimism });
        let proposed = best(&played, acquisition).and_then(|start| propose(acquisition, start.candidate));
        let proposed =
            proposed.as_ref().filter(|it| trials.played_at(it).is_none()).map(|it| Entry::new(trials, surrogate, it));
        let has_given_up = acquisition == Acquisition::LeastMiss;
        let next = best(played.iter().filter(|entry| entry.is_open || has_given_up).chain(&proposed), acquisition);

        // With noise, all the matches together may vouch better for a new candidate than for any that was played.
        let likely = next.filter(|next| problem.is_random && !has_given_up && next.prediction.is_inside_by(0.0));
        let fallback = likely.or_else(|| best(&played, Acquisition::LeastMiss)).map(|entry| entry.candidate);
        let original =
            original.filter(|it| it.is_open && !it.is_ready && it.prediction.is_inside_by(-RULED_OUT_ERRORS));
        Self {
            next: next.map(|entry| entry.summary(acquisition)),
            best: ready.as_ref().map(|ready| &ready.candidate).or(fallback).cloned(),
            ready,
            original: original.filter(|it| it.seeds < problem.most_seeds.min(4096)).map(|it| it.summary(acquisition)),
        }
    }
}

/// The entry with the highest score. A tie goes to the earlier.
fn best<'a, 'b>(entries: impl IntoIterator<Item = &'a Entry<'b>>, acquisition: Acquisition) -> Option<&'a Entry<'b>> {
    let scored = entries.into_iter().map(|entry| (entry.prediction.score(acquisition, entry.change), entry));
    scored.min_by(|(one, _), (other, _)| other.total_cmp(one)).map(|(_, entry)| entry)
}

impl<'a> Entry<'a> {
    fn new(trials: &Trials, surrogate: &'a Surrogate, candidate: &'a Candidate) -> Self {
        let dimensions = &trials.problem.dimensions;
        let prediction = surrogate.predict(&space::coordinates(dimensions, candidate));
        Self {
            candidate,
            change: Change::of(dimensions, candidate),
            seeds: 0,
            prediction,
            is_open: true,
            is_ready: false,
        }
    }

    fn played(trials: &Trials, surrogate: &'a Surrogate, trial: &'a Trial) -> Self {
        let (problem, seeds) = (trials.problem, trial.matches.seeds);
        let prediction = surrogate.review(trial, problem.is_random);
        // Its own observations speak for the statistics that are not modelled.
        let observations = || problem.statistics.iter().zip(&trial.observations);
        let misses = observations().any(|(statistic, &seen)| statistic.clearly_misses(seen, problem.is_random));
        let has_values = observations().all(|(_, seen)| !seen.value.is_nan());
        let (is_out, is_full) = (misses || trial.failed_confirmation, seeds >= problem.most_seeds);
        // The scenario's own values are left alone if they hold at all.
        let needs_margin = trial.change.distance > 0.0 && trials.all.len() < PATIENT_TRIALS;
        let is_sure = prediction.is_inside_by(READY_ERRORS) && (!needs_margin || prediction.keeps_margin(READY_MARGIN));
        let is_ready = has_values && !is_out && if is_full { prediction.is_inside_by(0.0) } else { is_sure };
        Self {
            candidate: &trial.candidate,
            change: trial.change,
            seeds,
            prediction,
            is_open: !is_full && !is_out,
            is_ready,
        }
    }

    fn summary(&self, acquisition: Acquisition) -> Summary {
        Summary {
            candidate: self.candidate.clone(),
            seeds: self.seeds,
            score: self.prediction.score(acquisition, self.change),
            utility: self.prediction.utility(self.change, CAUTION),
            shortfall: self.prediction.shortfall(),
            effective_seeds: self.prediction.effective_seeds(),
        }
    }
}
