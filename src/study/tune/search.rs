//! The search, behind ask and tell: what to play next, when to look elsewhere, when to confirm, and when to give up.
//!
//! It plays no match itself. [`Search::ask`] returns the matches that it wants, and [`Search::tell`] takes their results.

use std::collections::BTreeSet;

use super::acquisition::Acquisition;
use super::allocation::{self, SEEDS_FOR_AN_EXTREME};
use super::confirmation::{Confirmation, Decision};
use super::design;
use super::matches::{Matches, Request};
use super::optimizer::AcquisitionOptimizer;
use super::problem::Problem;
use super::shortlist::{Entry, Shortlist};
use super::space::{self, Candidate};
use super::surrogate::Learner;
use super::trials::{ORIGINAL, Trials};
use crate::model::Stream;

/// The most steps of a search. A step is one fit of the surrogate, and the matches that it leads to.
const MOST_STEPS: usize = 400;
/// The search samples the whole space after this many steps in a row whose candidate seemed to miss the targets.
const MOST_STALLED_STEPS: usize = 4;
/// After this many samples, the search settles for the nearest miss.
const MOST_SAMPLES: u32 = 5;
/// A goal gets this many samples before its best is confirmed, as a higher peak may lie elsewhere.
const SAMPLES_FOR_A_GOAL: u32 = 3;
/// The samples that may go to finding something that can be played, in ranges where little can.
const MOST_FIRST_SAMPLES: u32 = 24;
/// The surrogate is always fitted to the trials of this many last steps, so that a failure is not repeated.
const RECENT_STEPS: usize = 12;
/// A change that alters no result on this many seeds is taken back.
const TRIMMING_SEEDS: u32 = 64;

enum Phase {
    /// Plays the scenario's own values, and a step along each dimension.
    Opening,
    /// Plays the most promising candidate, again and again.
    Optimising,
    /// Takes back the changes of the best candidate that do nothing. It holds the `known_seeds` of a [`Confirmation`].
    Trimming(Option<f64>),
    Confirming(Confirmation),
    /// It has no confirmation if no candidate could be played.
    Done(Option<Confirmation>),
}

pub(super) struct Search<'a> {
    pub trials: Trials<'a>,
    /// The answer, if the search were to end now.
    pub best: Option<Candidate>,
    /// Whether the search ended for want of matches.
    pub budget_spent: bool,
    phase: Phase,
    learner: Learner,
    rng: Stream,
    /// The trial of each step.
    steps: Vec<usize>,
    /// Since the last sample of the whole space: the steps that seemed to miss, and those that tried to better a
    /// candidate that was ready.
    stalled_steps: usize,
    refining_steps: usize,
    samples: u32,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            trials: Trials::new(problem),
            best: None,
            budget_spent: false,
            phase: Phase::Opening,
            learner: Learner::new(problem),
            rng: Stream::new(problem.plan.seeds.start, "tune"),
            steps: Vec::new(),
            stalled_steps: 0,
            refining_steps: 0,
            samples: 0,
        }
    }

    /// The matches to play next, which may be none after a step of pure thought. `None` once the search has ended.
    pub fn ask(&mut self) -> Option<Vec<Request>> {
        Some(match self.phase {
            Phase::Opening => self.open(),
            Phase::Optimising => self.optimise(),
            Phase::Trimming(known_seeds) => self.trim(known_seeds),
            Phase::Confirming(_) => self.confirm(),
            Phase::Done(_) => return None,
        })
    }

    /// Takes the matches of one request from the last [`Self::ask`]. They must be told in the order asked.
    pub fn tell(&mut self, request: &Request, matches: Matches) {
        self.trials.spent_seeds += matches.seeds;
        self.trials.failed_matches += matches.failures();
        let trial = &mut self.trials.all[request.trial];
        if let Phase::Confirming(confirmation) = &mut self.phase {
            trial.fresh_seeds += matches.seeds;
            return confirmation.matches.append(&matches);
        }
        trial.search_seeds += matches.seeds;
        match self.phase {
            Phase::Trimming(_) => trial.checksum = Some(matches.checksum()),
            _ => self.trials.learn(request.trial, &matches),
        }
    }

    /// The confirmation that stands, once the search has ended.
    pub fn confirmation(&self) -> Option<&Confirmation> {
        if let Phase::Done(confirmation) = &self.phase { confirmation.as_ref() } else { None }
    }

    fn open(&mut self) -> Vec<Request> {
        let problem = self.trials.problem;
        self.phase = Phase::Optimising;
        let mut candidates = design::one_at_a_time(problem, &self.trials.all[ORIGINAL].candidate);
        // A batch is filled with points from all over the space, up to as many as the surrogate can use.
        let room = (problem.batch_seeds / 2).min(40).saturating_sub(candidates.len() as u32 + 1);
        candidates.extend(design::space_filling(problem, 0, room));
        // The scenario's own values play a second seed, which shows the noise.
        let mut wanted = vec![(ORIGINAL, problem.least_seeds.max(2))];
        wanted.extend(self.share_out(candidates, problem.batch_seeds.saturating_sub(wanted[0].1)));
        allocation::requests(&self.trials, wanted)
    }

    fn optimise(&mut self) -> Vec<Request> {
        let problem = self.trials.problem;
        self.budget_spent = self.trials.search_seeds_left() == 0;
        if self.trials.played().count() < 2 && self.samples < MOST_FIRST_SAMPLES && !self.budget_spent {
            return self.sample();
        }
        let seems_out_of_reach = self.samples >= MOST_SAMPLES && self.stalled_steps >= MOST_STALLED_STEPS;
        let Shortlist { next, ready, original, .. } =
            self.shortlist(if seems_out_of_reach { Acquisition::LeastMiss } else { Acquisition::Feasibility });
        if self.budget_spent || self.steps.len() >= MOST_STEPS {
            return self.start_confirming(None);
        } else if let Some(ready) = ready {
            self.stalled_steps = 0;
            return self.refine(&ready, original, next);
        }
        let is_promising = !seems_out_of_reach && next.as_ref().is_some_and(|next| next.prediction.may_meet());
        self.stalled_steps = if is_promising { 0 } else { self.stalled_steps + 1 };
        // Coming near takes more steps in more dimensions. It ends sooner if the nearest has played 256 seeds.
        let has_steps_left = self.stalled_steps <= MOST_STALLED_STEPS + 12 + problem.dimensions.len();
        match next {
            Some(next) if self.stalled_steps < MOST_STALLED_STEPS => self.play(&next),
            _ if self.samples < MOST_SAMPLES => self.sample(),
            _ if !seems_out_of_reach => Vec::new(),
            Some(next) if has_steps_left && next.seeds < problem.most_seeds.min(256) => self.play(&next),
            _ => self.trim(None),
        }
    }

    /// Plays something that may prove better than a `ready` candidate, or else puts that to the test.
    fn refine(&mut self, ready: &Entry, original: Option<Entry>, next: Option<Entry>) -> Vec<Request> {
        let problem = self.trials.problem;
        let is_patient = self.refining_steps < 20 + 6 * problem.dimensions.len();
        let is_worth = |next: &Entry| is_patient && allocation::is_worth(problem, next, ready);
        if let Some(next) = original.or(next.filter(is_worth)) {
            self.refining_steps += 1;
            return self.play(&next);
        }
        if problem.has_goal() || !problem.is_random {
            let wanted = self.share_out(design::rivals(problem, &ready.candidate), problem.batch_seeds);
            if !wanted.is_empty() {
                self.steps.push(self.trials.at(ready.candidate.clone()));
                return allocation::requests(&self.trials, wanted);
            }
        }
        let known_seeds = Some(ready.prediction.effective_seeds());
        if problem.has_goal() && self.samples < SAMPLES_FOR_A_GOAL {
            self.sample()
        } else if problem.has_extreme() && ready.seeds < SEEDS_FOR_AN_EXTREME.min(problem.most_seeds) {
            self.play(ready)
        } else if problem.has_goal() {
            self.trim(known_seeds)
        } else {
            self.start_confirming(known_seeds)
        }
    }

    /// Takes back each change of the best candidate in turn, if the same seeds give the same results without it.
    fn trim(&mut self, known_seeds: Option<f64>) -> Vec<Request> {
        let (problem, first_seed) = (self.trials.problem, self.trials.problem.plan.seeds.start);
        let seeds = TRIMMING_SEEDS.min(problem.most_seeds);
        self.phase = Phase::Trimming(known_seeds);
        let Some(mut kept) = self.best.clone() else { return self.start_confirming(known_seeds) };
        for (nth, dimension) in problem.dimensions.iter().enumerate() {
            let simpler = space::with(&kept, nth, dimension.original);
            let pair = [&kept, &simpler].map(|candidate| self.trials.at(candidate.clone()));
            let [with, without] = pair.map(|trial| &self.trials.all[trial]);
            if simpler == kept || without.refusal.is_some() || without.failed_confirmation {
                continue;
            }
            match pair.into_iter().find(|&trial| self.trials.all[trial].checksum.is_none()) {
                Some(trial) if seeds <= self.trials.search_seeds_left() => {
                    return vec![Request { trial, seeds: first_seed..first_seed + u64::from(seeds) }];
                }
                None if with.checksum == without.checksum => kept = simpler,
                _ => {}
            }
        }
        self.best = Some(kept);
        self.start_confirming(known_seeds)
    }

    /// `known_seeds` is what the search knows of the best candidate. Without it, this confirmation is the last.
    fn start_confirming(&mut self, known_seeds: Option<f64>) -> Vec<Request> {
        self.phase = match self.best.clone().map(|best| self.trials.at(best)) {
            Some(trial) => Phase::Confirming(Confirmation::new(&self.trials, trial, known_seeds)),
            None => Phase::Done(None),
        };
        Vec::new()
    }

    fn confirm(&mut self) -> Vec<Request> {
        let Phase::Confirming(confirmation) = std::mem::replace(&mut self.phase, Phase::Optimising) else {
            unreachable!()
        };
        match confirmation.decide(&self.trials) {
            Decision::Play(request) => {
                self.phase = Phase::Confirming(confirmation);
                return vec![request];
            }
            Decision::Stands => {
                self.budget_spent |= self.trials.spent_seeds == self.trials.problem.budget_seeds;
                self.phase = Phase::Done(Some(confirmation));
            }
            Decision::Rejected => {
                self.trials.all[confirmation.trial].failed_confirmation = true;
                self.trials.failed_confirmations += 1;
                self.trials.learn(confirmation.trial, &confirmation.matches);
                self.steps.push(confirmation.trial);
            }
        }
        Vec::new()
    }

    /// Fits the surrogate, ranks the candidates by it, and notes the best.
    fn shortlist(&mut self, acquisition: Acquisition) -> Shortlist<'a> {
        let (trials, problem) = (&self.trials, self.trials.problem);
        let incumbent = self.best.as_ref().and_then(|best| trials.played_at(best));
        let most_played = trials.played().max_by_key(|(_, trial)| trial.matches.seeds).map(|(trial, _)| trial);
        let Some(incumbent) = incumbent.or(most_played) else { return Shortlist::default() };
        let recent = [&[ORIGINAL], &self.steps[self.steps.len().saturating_sub(RECENT_STEPS)..]].concat();
        let surrogate = &self.learner.fit(trials, incumbent, &recent);
        let (is_hasty, rng) = (surrogate.is_large() && self.samples > 0, &mut self.rng);
        // The more of the space has been sampled in vain, the more is hoped of a goal where it is little known.
        let optimism = 1.5 * f64::from(1 << self.samples.min(2));
        let shortlist = Shortlist::new(trials, surrogate, (acquisition, optimism), |acquisition, best| {
            let starts = [best, &trials.all[recent[recent.len() - 1]].candidate, &trials.all[ORIGINAL].candidate];
            let starts = starts.map(|start| space::coordinates(&problem.dimensions, start));
            AcquisitionOptimizer { problem, surrogate, acquisition, is_hasty, rng, vets_each_step: false }
                .maximise(&starts)
        });
        self.best.clone_from(&shortlist.best);
        shortlist
    }

    fn play(&mut self, entry: &Entry) -> Vec<Request> {
        let trial = self.trials.at(entry.candidate.clone());
        self.steps.push(trial);
        // Failures are slow, so where there have been any, a new candidate first shows that it can be played.
        let (problem, is_on_probation) = (self.trials.problem, entry.seeds == 0 && self.trials.failed_matches > 0);
        let seeds = if is_on_probation { problem.least_seeds } else { allocation::seeds_for(problem, entry) };
        allocation::requests(&self.trials, [(trial, seeds.next_multiple_of(problem.batch_seeds))])
    }

    /// Plays a sample of the whole space. Each is twice as large as the last, up to a limit.
    fn sample(&mut self) -> Vec<Request> {
        let problem = self.trials.problem;
        (self.samples, self.stalled_steps, self.refining_steps) = (self.samples + 1, 0, 0);
        let size = (problem.dimensions.len() as u32 + 1) << self.samples;
        let wanted = self.share_out(design::space_filling(problem, self.samples, size), problem.batch_seeds);
        allocation::requests(&self.trials, wanted)
    }

    /// The trials of those candidates that are new and can be played, each with an even share of `total` seeds.
    fn share_out(&mut self, candidates: Vec<Candidate>, total: u32) -> Vec<(usize, u32)> {
        let mut new: BTreeSet<usize> = candidates.into_iter().map(|candidate| self.trials.at(candidate)).collect();
        let all = &self.trials.all;
        new.retain(|&trial| trial != ORIGINAL && all[trial].matches.seeds == 0 && all[trial].refusal.is_none());
        new.iter().map(|&trial| (trial, self.trials.problem.least_seeds.max(total / new.len() as u32))).collect()
    }
}
