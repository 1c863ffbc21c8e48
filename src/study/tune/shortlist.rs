//! Ranks the candidates by one fit of the surrogate: which to play next, and which to answer with.

use rayon::prelude::*;

use super::acquisition::{Acquisition, Prediction};
use super::space::{self, Candidate, Change};
use super::surrogate::Surrogate;
use super::trials::{ORIGINAL, Trial, Trials};

/// A candidate this many standard errors inside every band is ready to be confirmed. Each confirmation that fails adds
/// a quarter of an error, as the surrogate has been wrong.
const READY_ERRORS: f64 = 1.25;
/// The scenario's own values may yet meet the targets until they miss by this many standard errors.
const RULED_OUT_ERRORS: f64 = 2.5;
/// In choosing an answer, a goal counts as one error worse than it seems, or the luckiest would always lead.
const CAUTION: f64 = -1.0;

#[derive(Default)]
pub(super) struct Shortlist<'a> {
    /// The most promising, played or not.
    pub next: Option<Entry<'a>>,
    /// The best of those that are ready to be confirmed.
    pub ready: Option<Entry<'a>>,
    /// The scenario's own values, while it is in doubt whether they meet the targets.
    pub original: Option<Entry<'a>>,
    /// The answer, if the search were to end now.
    pub best: Option<Candidate>,
}

/// A candidate, as the surrogate sees it.
#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub candidate: Candidate,
    pub change: Change,
    /// The seeds that it has played.
    pub seeds: u32,
    pub prediction: Prediction<'a>,
    /// By the acquisition function that chose it.
    pub score: f64,
    /// Whether more matches may yet show that it meets the targets.
    is_open: bool,
    is_ready: bool,
}

impl<'a> Shortlist<'a> {
    /// Ranks by `acquisition` until some candidate is ready, and then by the improvement on that one, with so much
    /// `optimism`. `propose` finds a new candidate, starting from one that has been played.
    pub fn new(
        trials: &Trials,
        surrogate: &Surrogate<'a, '_>,
        (acquisition, optimism): (Acquisition, f64),
        propose: impl FnOnce(Acquisition, &Candidate) -> Option<Candidate>,
    ) -> Self {
        let problem = trials.problem;
        let eligible = surrogate.trials.par_iter().map(|&trial| &trials.all[trial]).filter(|it| it.refusal.is_none());
        let played: Vec<Entry> =
            problem.context.install(|| eligible.map(|it| Entry::played(trials, surrogate, it)).collect());
        // The scenario's own values are left alone if they hold at all.
        let original =
            played.first().filter(|it| it.candidate == trials.all[ORIGINAL].candidate && !problem.has_goal());

        let all_ready = || played.iter().filter(|entry| entry.is_ready);
        let to_beat = all_ready().map(Entry::utility).reduce(f64::max);
        let improvement = |optimism| to_beat.map(|over| Acquisition::Improvement { over, optimism });
        let ready = improvement(CAUTION)
            .and_then(|cautious| best(original.filter(|it| it.is_ready), cautious).or(best(all_ready(), cautious)));

        let acquisition = improvement(optimism).unwrap_or(acquisition);
        let proposed = best(&played, acquisition).and_then(|start| propose(acquisition, &start.candidate));
        let proposed = proposed.filter(|it| trials.played_at(it).is_none()).map(|candidate| {
            let prediction = surrogate.predict(&space::coordinates(&problem.dimensions, &candidate));
            Entry::new(trials, candidate, prediction)
        });
        let has_given_up = acquisition == Acquisition::LeastMiss;
        let next = best(played.iter().filter(|entry| entry.is_open || has_given_up).chain(&proposed), acquisition);

        // With noise, all the matches together may vouch better for a new candidate than for any that was played.
        let likely = next.clone().filter(|it| problem.is_random && !has_given_up && it.prediction.is_inside_by(0.0));
        let answer = ready.clone().or(likely).or_else(|| best(&played, Acquisition::LeastMiss));
        let in_doubt = original.filter(|it| {
            it.is_open && !it.is_ready && it.seeds < 4096 && it.prediction.is_inside_by(-RULED_OUT_ERRORS)
        });
        Self { next, ready, original: in_doubt.cloned(), best: answer.map(|entry| entry.candidate) }
    }
}

/// The entry with the highest score. A tie goes to the earlier.
fn best<'a: 'b, 'b>(entries: impl IntoIterator<Item = &'b Entry<'a>>, acquisition: Acquisition) -> Option<Entry<'a>> {
    let scored = entries.into_iter().map(|entry| (entry.prediction.score(acquisition, entry.change), entry));
    scored.min_by(|(one, _), (other, _)| other.total_cmp(one)).map(|(score, entry)| Entry { score, ..entry.clone() })
}

impl<'a> Entry<'a> {
    fn new(trials: &Trials, candidate: Candidate, prediction: Prediction<'a>) -> Self {
        let change = Change::of(&trials.problem.dimensions, &candidate);
        Self { candidate, change, seeds: 0, prediction, score: 0.0, is_open: true, is_ready: false }
    }

    fn played(trials: &Trials, surrogate: &Surrogate<'a, '_>, trial: &Trial) -> Self {
        let (problem, seeds) = (trials.problem, trial.matches.seeds);
        let prediction = surrogate.review(trial, problem.is_random);
        // Its own observations speak for the statistics that are not modelled.
        let observations = || problem.statistics.iter().zip(&trial.observations);
        let misses = observations().any(|(statistic, &seen)| statistic.clearly_misses(seen, problem.is_random));
        let has_values = observations().all(|(_, seen)| !seen.value.is_nan());
        let (is_out, is_full) = (misses || trial.failed_confirmation, seeds >= problem.most_seeds);
        let errors = if is_full { 0.0 } else { READY_ERRORS + f64::from(trials.failed_confirmations) / 4.0 };
        let (is_open, is_ready) = (!is_full && !is_out, has_values && !is_out && prediction.is_inside_by(errors));
        Self { seeds, is_open, is_ready, ..Self::new(trials, trial.candidate.clone(), prediction) }
    }

    pub fn utility(&self) -> f64 {
        self.prediction.utility(self.change, CAUTION)
    }
}
