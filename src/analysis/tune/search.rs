//! The course of a search: where to start, when to add seeds, when to start again elsewhere, and when to believe it.

use super::descent::{CLEAR_ERRORS, Descent, FORGIVEN_ERRORS, MANY_SEEDS};
use super::gauge::{Gauge, Reading};
use super::trials::{Step, Stop, Trials};
use crate::error::Error;
use crate::scenario::run::DEFAULT_SEEDS;
use crate::scenario::sample::sobol;
use crate::stats::interval::Z_95;

/// A candidate this many standard errors inside every band is worth confirming.
const READY_ERRORS: f64 = 1.5;
/// A goal is compared on enough seeds to know it to this share of its size, or on this many.
const GOAL_PRECISION: f64 = 0.02;
const MOST_GOAL_SEEDS: u32 = 256;
/// Starts elsewhere: the most, and the least where a goal may have several peaks.
const MOST_RESTARTS: u32 = 12;
const GOAL_RESTARTS: u32 = 2;
/// How many more times the seeds may double, for a centre that cannot be brought away from the end of a band.
const SPARE_RUNGS: u32 = 3;
const MOST_CONFIRMATIONS: u64 = 3;
const LEAST_FRESH_SEEDS: u32 = 100;
/// Each confirmation has seeds of its own, beyond any that a run plays.
const FRESH_SEEDS_APART: u64 = 10_000_000;

pub(super) struct Search<'a> {
    here: Descent<'a>,
    /// The best end of a climb so far, with its rung and whether it met the targets.
    best: Option<(usize, usize, bool)>,
    confirmations: u64,
}

/// How a search ended.
pub(super) struct Found<'a> {
    pub trials: Trials<'a>,
    /// The best trial, unless none was played.
    pub best: Option<usize>,
    pub is_spent: bool,
    /// What cut it short, in which case nothing is confirmed.
    pub error: Option<Error>,
}

impl<'a> Search<'a> {
    pub fn run(trials: Trials<'a>) -> Found<'a> {
        let mut search = Self { here: Descent::new(trials), best: None, confirmations: 0 };
        let mut stop = search.find().and_then(|()| search.insist()).err();
        let is_spent = matches!(stop, Some(Stop::Spent));
        if stop.is_some() {
            search.keep_if_nearer();
        }
        if let (None | Some(Stop::Spent), Some((best, rung, _))) = (&stop, search.best) {
            stop = search.confirm(best, rung, true).err();
        }
        let error = if let Some(Stop::Error(error)) = stop { Some(error) } else { None };
        Found { trials: search.here.trials, best: search.best.map(|(best, ..)| best), is_spent, error }
    }

    /// Climbs from the scenario's own values, and then from elsewhere for as long as that may help.
    fn find(&mut self) -> Step<()> {
        let problem = self.here.trials.problem;
        let home = self.here.trials.at(problem.sliders.iter().map(|slider| slider.home).collect())?;
        if self.here.trials.all[home].refusal.is_none() {
            self.here.stand_on(home, 0)?;
            if !problem.has_goal() && self.holds_as_it_is()? {
                self.best = Some((home, self.here.rung, true));
                return Ok(());
            }
            self.climb_from(home)?;
        }
        // Starts that find nothing may cost several times the first, but need not use up a large budget.
        let patience = 8 * self.here.trials.matches + 20_000 * problem.points.len() as u64;
        // Whole units under a cap, as in a convoy's mix, leave a peak at each way of spending it, and trying one
        // costs a single match where nothing is random.
        let is_cheap_and_lumpy = !problem.random && problem.sliders.iter().all(|slider| !slider.is_fine);
        let (goal_restarts, mut drawn) = (if is_cheap_and_lumpy { MOST_RESTARTS } else { GOAL_RESTARTS }, 0);
        for restart in 1..=MOST_RESTARTS {
            let is_met = self.best.is_some_and(|(.., is_met)| is_met);
            if is_met && (!problem.has_goal() || restart > goal_restarts) || self.here.trials.matches > patience {
                break;
            }
            let batch = drawn..drawn + 4 * restart * (problem.sliders.len() as u32 + 1);
            drawn = batch.end;
            if let Some(start) = self.explore(batch)? {
                self.climb_from(start)?;
            }
        }
        Ok(())
    }

    /// Adds seeds to the centre until it is known whether it needs no change.
    fn holds_as_it_is(&mut self) -> Step<bool> {
        while !self.here.misses_by(READY_ERRORS + 8.0 / f64::from(self.here.seeds())) {
            if self.is_ready() {
                return Ok(true);
            }
            self.here.stand_on(self.here.centre, self.here.rung + 1)?;
        }
        Ok(false)
    }

    /// Plays these points of a Sobol sequence over the ranges, and returns the best that was not played before.
    fn explore(&mut self, points: std::ops::Range<u32>) -> Step<Option<usize>> {
        let (trials, mut batch) = (&mut self.here.trials, Vec::new());
        let known = trials.all.len();
        for point in points {
            let sliders = trials.problem.sliders.iter().zip(0..);
            batch.push(trials.at(sliders.map(|(slider, knob)| slider.draw(sobol(point, knob, 0))).collect())?);
        }
        batch.retain(|&trial| trial >= known && trials.all[trial].refusal.is_none());
        let Some(&first) = batch.first() else { return Ok(None) };
        self.here.stand_on(first, 0)?;
        self.here.trials.raise(&batch, 0)?;
        let aims = self.here.aims(0.0);
        let merit = |trial| self.here.merit(&aims, trial, 0);
        Ok(batch.into_iter().reduce(|best, next| if merit(next) < merit(best) { next } else { best }))
    }

    fn climb_from(&mut self, start: usize) -> Step<()> {
        self.here.stand_on(start, 0)?;
        self.here.probe()?;
        let is_met = self.climb()?;
        match self.best {
            Some((best, rung, true)) if is_met => {
                let (rival, rival_rung) = (self.here.trials.all[self.here.centre].spot.clone(), self.here.rung);
                self.here.stand_on(best, rung)?;
                if self.here.challenge(rival)? {
                    self.best = Some((self.here.centre, rival_rung, true));
                }
            }
            _ if is_met => self.best = Some((self.here.centre, self.here.rung, true)),
            _ => self.keep_if_nearer(),
        }
        Ok(())
    }

    /// Makes the centre the best so far, if none has met the targets and it comes nearer.
    fn keep_if_nearer(&mut self) {
        let Descent { trials, centre, rung, .. } = &self.here;
        if trials.all.get(*centre).is_none_or(|trial| trial.readings.len() <= *rung) {
            return;
        }
        let aims = self.here.aims(0.0);
        let is_nearer = |(best, best_rung, is_met): (usize, usize, bool)| {
            let shared = best_rung.min(*rung);
            !is_met && self.here.merit(&aims, *centre, shared).beats(self.here.merit(&aims, best, shared), 0.0)
        };
        if self.best.is_none_or(is_nearer) {
            self.best = Some((*centre, *rung, false));
        }
    }

    /// Descends on few seeds and corrects on more, until the centre is ready or hopeless. Returns which.
    fn climb(&mut self) -> Step<bool> {
        let mut spare_rungs = SPARE_RUNGS;
        loop {
            // A miss that the next rung would show to be noise is left to the move up to it.
            let (here, has_goal) = (&self.here, self.here.trials.problem.has_goal());
            let is_sharp = self.rungs_to_go() == 0 && here.seeds() >= 16 || here.is_top_rung();
            let (needs_move, is_far) = (is_sharp && !self.is_ready(), here.misses_by(CLEAR_ERRORS));
            if needs_move && !is_far && self.leap()? {
                return Ok(true);
            } else if self.here.rung == 0 || has_goal || is_far || needs_move {
                self.here.descend()?;
            }
            // The first few seeds are the same at every start, so their luck must not end a search.
            if self.here.misses_by(3.0 + 24.0 / f64::from(self.here.seeds())) && !self.is_barely_missing() {
                return Ok(false);
            } else if self.is_ready() {
                return Ok(true);
            } else if is_sharp && !self.is_clear_of_ends() {
                let Some(left) = spare_rungs.checked_sub(1) else { return Ok(false) };
                spare_rungs = left;
            }
            self.move_up(self.rungs_to_go().clamp(1, 2))?;
        }
    }

    /// Sends a small correction straight to confirmation, which saves playing it in the search as well. Returns
    /// whether it passed, and so is the centre. It is tried once, and only where the slopes can vouch for it.
    fn leap(&mut self) -> Step<bool> {
        let is_plain = self.here.gauges().all(|(gauge, _)| !gauge.is_goal && !gauge.is_brittle);
        if !is_plain || self.confirmations > 0 || self.here.is_top_rung() || self.here.seeds() < MANY_SEEDS {
            return Ok(false);
        }
        let recommendation = self.here.recommendation(&self.here.aims(FORGIVEN_ERRORS / 2.0));
        let Some((spot, _)) = recommendation.filter(|(_, merit)| merit.is_on_aim()) else { return Ok(false) };
        let trial = self.here.trials.at(spot)?;
        self.here.trials.raise(&[trial], 0)?;
        let passes = self.here.trials.all[trial].refusal.is_none() && self.confirm(trial, self.here.rung, false)?;
        if passes {
            self.here.stand_on(trial, 0)?;
        }
        Ok(passes)
    }

    /// Whether only brittle gauges miss, and on too few seeds to say that nothing near would do.
    fn is_barely_missing(&self) -> bool {
        let is_slight = |(gauge, reading): (&Gauge, Reading)| {
            gauge.room(reading.value) >= 0.0 || gauge.is_brittle && gauge.room(reading.value) > -reading.error
        };
        !self.here.is_top_rung() && self.here.seeds() < LEAST_FRESH_SEEDS && self.here.gauges().all(is_slight)
    }

    /// How many times the seeds must double before a value on its aim would be ready.
    fn rungs_to_go(&self) -> usize {
        let aims = self.here.aims(0.0);
        let needs = self.here.gauges().zip(&aims.0).map(|((gauge, reading), aim)| {
            let room = gauge.room(reading.value).max(aim.margin).max(1e-12);
            let excess = if gauge.is_goal { 0.0 } else { 2.0 * self.error(gauge, reading) / room };
            libm::log2(excess * excess).ceil() as usize
        });
        needs.max().unwrap_or(0)
    }

    /// Takes the centre up, moved to where the slopes recommend. More seeds are the test of that move.
    fn move_up(&mut self, rungs: usize) -> Step<()> {
        let rung = (self.here.rung + rungs).min(self.here.trials.problem.rungs.len() - 1);
        let (before, from) = (self.here.centre, self.here.rung);
        for _ in 0..2 {
            let aims = self.here.aims(FORGIVEN_ERRORS / 2.0);
            let Some((spot, _)) = self.here.recommendation(&aims) else { break };
            // The seeds that it would play first anyway show whether the move went over a cliff.
            let (moved, lenient) = (self.here.trials.at(spot)?, self.here.aims(CLEAR_ERRORS));
            self.here.trials.raise(&[moved], from)?;
            if !self.here.merit(&lenient, before, from).beats(self.here.merit(&lenient, moved, from), f64::INFINITY) {
                return self.here.stand_on(moved, rung);
            }
        }
        self.here.stand_on(before, rung)
    }

    /// The error that stands between a reading and its being believed.
    fn error(&self, gauge: &Gauge, reading: Reading) -> f64 {
        // A metric that no candidate has ever lacked needs no more seeds to show that it is seldom missing.
        let is_moot = gauge.is_implied && reading.raw == 0.0 && !self.here.trials.has_lacked(gauge);
        if is_moot || gauge.is_brittle { 0.0 } else { reading.error }
    }

    fn is_clear_of_ends(&self) -> bool {
        // Errors from a handful of seeds are themselves a guess.
        let errors = if self.here.is_top_rung() { 0.0 } else { READY_ERRORS + 8.0 / f64::from(self.here.seeds()) };
        self.here.gauges().all(|(gauge, reading)| gauge.room(reading.value) >= errors * self.error(gauge, reading))
    }

    fn is_ready(&self) -> bool {
        let seeds = self.here.seeds();
        let has_seeds = |(gauge, reading): (&Gauge, Reading)| match () {
            () if gauge.is_goal => seeds >= MOST_GOAL_SEEDS || reading.error <= GOAL_PRECISION * reading.value.abs(),
            // What held for four times the seeds of the confirmation will hold in it four times in five.
            () => !gauge.is_brittle || seeds >= 4 * DEFAULT_SEEDS,
        };
        self.is_clear_of_ends() && (self.here.is_top_rung() || self.here.gauges().all(has_seeds))
    }

    /// Confirms the winner. If that leaves a doubt, corrects it on more seeds and confirms again.
    fn insist(&mut self) -> Step<()> {
        for _ in 1..MOST_CONFIRMATIONS {
            let Some((best, rung, true)) = self.best else { break };
            self.here.stand_on(best, rung)?;
            if self.here.is_top_rung() || self.confirm(best, rung, false)? {
                break;
            }
            let seeds = self.here.trials.all[best].fresh.seeds;
            let rungs = self.here.trials.problem.rungs[rung..].partition_point(|&rung| rung < seeds / 2);
            self.best = Some((best, rung, false));
            self.move_up(rungs.max(1))?;
            self.best = None;
            let is_met = self.climb()?;
            self.best = Some((self.here.centre, self.here.rung, is_met));
        }
        Ok(())
    }

    /// Plays a trial on fresh seeds until every interval is inside its band or one is outside, and returns
    /// whether they are inside. Unless this `is_last`, it gives up sooner on a value at the end of a band.
    fn confirm(&mut self, trial: usize, rung: usize, is_last: bool) -> Step<bool> {
        let problem = self.here.trials.problem;
        let record = &mut self.here.trials.all[trial].fresh;
        let played = record.seeds;
        if played == 0 {
            self.confirmations += 1;
            record.first_seed = problem.plan.seeds.start + self.confirmations * FRESH_SEEDS_APART;
        }
        let affordable = (problem.budget - self.here.trials.matches) / problem.points.len() as u64;
        let most = (u64::from(played) + affordable).min(problem.most_seeds().into()) as u32;
        let least = match problem.gauges.iter().any(|gauge| gauge.is_brittle) {
            _ if problem.has_fixed_seeds => most,
            true => DEFAULT_SEEDS,
            false => (problem.rungs[rung] / 2).max(LEAST_FRESH_SEEDS),
        };
        let most = if is_last { most } else { most.min(least.saturating_mul(4)) };
        let mut seeds = least.min(most).max(played);
        loop {
            self.here.trials.play(&[trial], |trial| &mut trial.fresh, seeds)?;
            let readings = self.here.trials.all[trial].fresh.read(problem);
            let is_inside_by = |errors: f64| {
                let mut gauges = problem.gauges.iter().zip(&readings);
                gauges.all(|(gauge, &reading)| gauge.room(reading.value) >= errors * self.error(gauge, reading))
            };
            if is_inside_by(Z_95) || !is_inside_by(-Z_95) || seeds >= most {
                let is_enough = is_inside_by(if problem.has_fixed_seeds { 0.0 } else { Z_95 });
                // Another confirmation could not be paid for.
                let is_spent = self.here.trials.matches > problem.budget - problem.reserve;
                return Ok(is_enough || is_spent);
            }
            seeds = (seeds + seeds / 2).min(most);
        }
    }
}
