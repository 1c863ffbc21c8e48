//! The search, behind ask and tell: what to play next, when to look elsewhere, when to confirm, and when to give up.
//!
//! It plays no match itself. [`Search::ask`] returns the matches that it wants, and [`Search::tell`] takes their results.

use super::acquisition::Acquisition;
use super::allocation::{self, Refinement, SEEDS_FOR_AN_EXTREME};
use super::confirmation::{Confirmation, Decision};
use super::design::{self, SpaceFilling};
use super::matches::{Matches, Request};
use super::optimizer::AcquisitionOptimizer;
use super::problem::Problem;
use super::shortlist::{Shortlist, Summary};
use super::space::{self, Candidate};
use super::surrogate::Learner;
use super::trials::{ORIGINAL, Trials};
use crate::model::Stream;

/// The most steps of a search. A step is one fit of the surrogate, and the matches that it leads to.
const MOST_STEPS: usize = 400;
/// The search samples the whole space after this many steps in a row whose candidate seemed to miss the targets.
const MOST_STALLED_STEPS: u32 = 4;
/// A candidate seems to miss if it falls short by this many standard errors.
const MISSING_ERRORS: f64 = 1.5;
/// After this many rounds of sampling, the search plays its nearest miss and restarts. It gives up at the third time.
const ROUNDS_A_RESTART: u32 = 3;
/// The rounds of sampling that may go to finding something that can be played, in ranges where little can.
const MOST_FIRST_ROUNDS: u32 = 24;
/// The surrogate is always fitted to the trials of this many last steps, so that a failure is not repeated.
const RECENT_STEPS: usize = 12;
/// Statistics times trials times dimensions. Past this, a search that has stalled thinks less about each step.
const LARGE_SURROGATE: usize = 50_000;
/// A change that alters no result on this many seeds is taken back.
const TRIMMING_SEEDS: u32 = 64;

enum Phase {
    /// Plays the scenario's own values, and a step along each dimension.
    Opening,
    /// Plays the most promising candidate, again and again.
    Optimising,
    /// Comes as near to the targets as it can.
    Approaching {
        steps_left: usize,
    },
    /// Takes back the changes of the best candidate that do nothing, one dimension at a time.
    Trimming {
        dimension: usize,
        reference: Option<Matches>,
        known_seeds: Option<f64>,
    },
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
    space_filling: SpaceFilling,
    refinement: Refinement,
    rng: Stream,
    vets_each_step: bool,
    /// The trial of each step.
    steps: Vec<usize>,
    stalled_steps: u32,
    restarts: u32,
    confirmations: u32,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            trials: Trials::new(problem),
            best: None,
            budget_spent: false,
            phase: Phase::Opening,
            learner: Learner::new(problem),
            space_filling: SpaceFilling::default(),
            refinement: Refinement::default(),
            rng: Stream::new(problem.plan.seeds.start, "tune"),
            vets_each_step: false,
            steps: Vec::new(),
            stalled_steps: 0,
            restarts: 0,
            confirmations: 0,
        }
    }

    /// The matches to play next, which may be none after a step of pure thought. `None` once the search has ended.
    pub fn ask(&mut self) -> Option<Vec<Request>> {
        Some(match self.phase {
            Phase::Opening => self.open(),
            Phase::Optimising => self.optimise(),
            Phase::Approaching { steps_left } => self.approach(steps_left),
            Phase::Trimming { .. } => self.trim(),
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
        match &mut self.phase {
            Phase::Trimming { reference: reference @ None, .. } => *reference = Some(matches),
            Phase::Trimming { reference: Some(reference), .. } if reference.is_identical(&matches) => {
                self.best = Some(trial.candidate.clone());
            }
            Phase::Trimming { .. } => {}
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
        let mut candidates = design::one_at_a_time(&mut self.trials);
        // A batch is filled with points from all over the space, up to as many as the surrogate can use.
        let room = (problem.batch_seeds / 2).min(40).saturating_sub(candidates.len() as u32 + 1);
        candidates.extend(self.space_filling.draw(problem, room));
        // The scenario's own values play a second seed, which shows the noise.
        let mut wanted = vec![(ORIGINAL, problem.least_seeds.max(2))];
        wanted.extend(self.share_out(candidates, problem.least_seeds, problem.batch_seeds.saturating_sub(wanted[0].1)));
        allocation::requests(&self.trials, wanted)
    }

    fn optimise(&mut self) -> Vec<Request> {
        let is_spent = self.trials.search_seeds_left() == 0;
        if self.trials.played().count() < 2 && self.space_filling.rounds < MOST_FIRST_ROUNDS && !is_spent {
            return self.fill_space();
        }
        let Shortlist { next, ready, original, .. } = self.shortlist(Acquisition::Feasibility);
        if is_spent || self.steps.len() >= MOST_STEPS {
            self.budget_spent = is_spent;
            return self.start_confirming(None);
        } else if let Some(ready) = ready {
            return self.refine(&ready, original, next);
        }
        let is_promising = next.as_ref().is_some_and(|next| next.shortfall < MISSING_ERRORS);
        self.stalled_steps = if is_promising { 0 } else { self.stalled_steps + 1 };
        if let Some(next) = next.filter(|_| self.stalled_steps < MOST_STALLED_STEPS) {
            return self.play(&next);
        }
        self.stalled_steps = 0;
        if self.space_filling.rounds < ROUNDS_A_RESTART * (self.restarts + 1) {
            return self.fill_space();
        }
        self.phase = Phase::Approaching { steps_left: 10 + 2 * self.trials.problem.dimensions.len().min(6) };
        Vec::new()
    }

    /// Plays something that may prove better than a `ready` candidate, or else puts that to the test.
    fn refine(&mut self, ready: &Summary, original: Option<Summary>, next: Option<Summary>) -> Vec<Request> {
        let problem = self.trials.problem;
        if let Some(next) = original.or_else(|| next.filter(|next| self.refinement.accepts(problem, ready, next))) {
            return self.play(&next);
        }
        if problem.has_goal() || !problem.is_random {
            let wanted =
                self.share_out(design::rivals(problem, &ready.candidate), problem.least_seeds, problem.batch_seeds);
            if !wanted.is_empty() {
                self.steps.push(self.trials.at(ready.candidate.clone()));
                return allocation::requests(&self.trials, wanted);
            }
        }
        if problem.has_goal() && self.refinement.grow_optimism() {
            self.fill_space()
        } else if problem.has_extreme() && ready.seeds < SEEDS_FOR_AN_EXTREME.min(problem.most_seeds) {
            self.play(ready)
        } else if problem.has_goal() {
            self.start_trimming(Some(ready.effective_seeds))
        } else {
            self.start_confirming(Some(ready.effective_seeds))
        }
    }

    fn approach(&mut self, steps_left: usize) -> Vec<Request> {
        let problem = self.trials.problem;
        let Shortlist { next, ready, .. } = self.shortlist(Acquisition::LeastMiss);
        if ready.is_some() || self.trials.search_seeds_left() == 0 {
            self.phase = Phase::Optimising;
        } else if let Some(next) = next.filter(|next| steps_left > 0 && next.seeds < problem.most_seeds.min(256)) {
            self.phase = Phase::Approaching { steps_left: steps_left - 1 };
            return self.play(&next);
        } else if self.restarts < 2 {
            self.restarts += 1;
            (self.phase, self.learner) = (Phase::Optimising, Learner::new(problem));
        } else {
            return self.start_trimming(None);
        }
        Vec::new()
    }

    fn start_trimming(&mut self, known_seeds: Option<f64>) -> Vec<Request> {
        self.phase = Phase::Trimming { dimension: 0, reference: None, known_seeds };
        Vec::new()
    }

    /// Asks for the best candidate's matches to compare with, and then for the same seeds with each change taken back.
    fn trim(&mut self) -> Vec<Request> {
        let Phase::Trimming { dimension, reference, known_seeds } = &mut self.phase else { unreachable!() };
        let (problem, known_seeds) = (self.trials.problem, *known_seeds);
        let seeds = TRIMMING_SEEDS.min(problem.most_seeds);
        let best = self.best.clone().unwrap_or_default();
        let changed = (*dimension..best.len()).find(|&nth| best[nth] != problem.dimensions[nth].original);
        let Some(changed) = changed.filter(|_| seeds <= self.trials.search_seeds_left()) else {
            return self.start_confirming(known_seeds);
        };
        let trial = if reference.is_none() {
            self.trials.at(best)
        } else {
            *dimension = changed + 1;
            self.trials.at(space::with(&best, changed, problem.dimensions[changed].original))
        };
        let seeds = problem.plan.seeds.start..problem.plan.seeds.start + u64::from(seeds);
        let is_usable = self.trials.all[trial].refusal.is_none() && !self.trials.all[trial].failed_confirmation;
        if is_usable || reference.is_none() { vec![Request { trial, seeds }] } else { Vec::new() }
    }

    /// `known_seeds` is what the search knows of the best candidate. Without it, this confirmation is the last.
    fn start_confirming(&mut self, known_seeds: Option<f64>) -> Vec<Request> {
        self.confirmations += 1;
        self.phase = match self.best.clone().map(|best| self.trials.at(best)) {
            Some(trial) => Phase::Confirming(Confirmation::new(&self.trials, trial, self.confirmations, known_seeds)),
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
            Decision::Stands => self.phase = Phase::Done(Some(confirmation)),
            Decision::Rejected => {
                self.trials.all[confirmation.trial].failed_confirmation = true;
                self.trials.learn(confirmation.trial, &confirmation.matches);
                self.steps.push(confirmation.trial);
            }
        }
        Vec::new()
    }

    /// Fits the surrogate, ranks the candidates by it, and notes the best.
    fn shortlist(&mut self, acquisition: Acquisition) -> Shortlist {
        let (trials, problem) = (&self.trials, self.trials.problem);
        let incumbent = self.best.as_ref().and_then(|best| trials.played_at(best));
        let most_played = trials.played().max_by_key(|(_, trial)| trial.matches.seeds).map(|(trial, _)| trial);
        let Some(incumbent) = incumbent.or(most_played) else { return Shortlist::default() };
        let recent = [&[ORIGINAL], &self.steps[self.steps.len().saturating_sub(RECENT_STEPS)..]].concat();
        let surrogate = self.learner.fit(trials, incumbent, &recent);
        let work = surrogate.outputs.len() * surrogate.trials.len() * problem.dimensions.len();
        let is_hasty = work > LARGE_SURROGATE && self.space_filling.rounds > 0;
        let shortlist =
            Shortlist::new(trials, &surrogate, (acquisition, self.refinement.optimism()), |acquisition, start| {
                let start = space::coordinates(&problem.dimensions, start);
                let [last, original] =
                    [recent[recent.len() - 1], ORIGINAL].map(|trial| &*trials.all[trial].coordinates);
                let (rng, vets_each_step) = (&mut self.rng, &mut self.vets_each_step);
                AcquisitionOptimizer { problem, surrogate: &surrogate, acquisition, is_hasty, rng, vets_each_step }
                    .maximise(&[&start, last, original])
            });
        self.best.clone_from(&shortlist.best);
        shortlist
    }

    /// Plays a candidate. Its neighbours, which show the slopes around it, fill up to half of a batch.
    fn play(&mut self, summary: &Summary) -> Vec<Request> {
        let problem = self.trials.problem;
        let trial = self.trials.at(summary.candidate.clone());
        self.steps.push(trial);
        // Failures are slow, so where there have been any, a new candidate first shows that it can be played.
        let is_on_probation = summary.seeds == 0 && self.trials.failed_matches > 0;
        let needed = if is_on_probation { problem.least_seeds } else { allocation::seeds_for(problem, summary) };
        let spare = needed.next_multiple_of(problem.batch_seeds) - needed;
        let mut neighbours = design::neighbours(problem, &summary.candidate);
        let for_neighbours = spare.min(problem.batch_seeds / 2);
        neighbours.truncate((for_neighbours / problem.least_seeds) as usize);
        let mut wanted = self.share_out(neighbours, problem.least_seeds, for_neighbours);
        wanted.insert(0, (trial, needed + spare - wanted.iter().map(|(_, seeds)| seeds).sum::<u32>()));
        allocation::requests(&self.trials, wanted)
    }

    fn fill_space(&mut self) -> Vec<Request> {
        let (candidates, seeds) = self.space_filling.next_round(self.trials.problem);
        let wanted = self.share_out(candidates, seeds, self.trials.problem.batch_seeds);
        allocation::requests(&self.trials, wanted)
    }

    /// The trials of those candidates that are new and can be played, each with an even share of `total` seeds, and
    /// with at least `least`.
    fn share_out(&mut self, candidates: Vec<Candidate>, least: u32, total: u32) -> Vec<(usize, u32)> {
        let mut new: Vec<usize> = candidates.into_iter().map(|candidate| self.trials.at(candidate)).collect();
        new.retain(|&trial| {
            trial != ORIGINAL && self.trials.all[trial].matches.seeds == 0 && self.trials.all[trial].refusal.is_none()
        });
        new.sort_unstable();
        new.dedup();
        new.iter().map(|&trial| (trial, least.max(total / new.len() as u32))).collect()
    }
}
