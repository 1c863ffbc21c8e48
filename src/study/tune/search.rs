//! The course of a search: what to play next, when to look elsewhere, when to believe it, and when to give up.

use super::confirm::{Confirmation, MOST_CONFIRMATIONS, Patience};
use super::explore::{self, Sample};
use super::forecast::{Forecaster, Wish};
use super::gauge::BRITTLE_SEEDS;
use super::idle;
use super::polish::Polish;
use super::prospects::{Mood, Prospect, Prospects};
use super::scout::Scout;
use super::space::{self, Spot};
use super::trials::{HOME, Step, Stop, Trials};
use crate::error::Error;
use crate::model::Stream;

/// A step adds this share to the matches that are known of its candidate, and at most to all that were played.
const GROWTH: f64 = 0.6;
/// The search is wholly restless after so many steps, and ends after so many.
const RESTLESS_STEPS: usize = 30;
const MOST_STEPS: usize = 400;
/// After each of these counts of rounds of sampling, it plays its nearest miss, and forgets what it took for granted.
const SAMPLES_A_TRY: [u32; 3] = [3, 6, 9];
/// Enough rounds to find something that can be played, in ranges where little can.
const MOST_FIRST_SAMPLES: u32 = 24;
/// The search looks elsewhere after so many steps in a row whose candidate fell short by so many standard errors.
const GLOOM: (u32, f64) = (4, 1.5);
/// No candidate that falls short by this many is worth a match.
const HOPELESS_ERRORS: f64 = 8.0;
/// The surfaces always go through the trials of this many last steps, so that a failure is not repeated.
const REMEMBERED_STEPS: usize = 12;

pub(super) struct Search<'a> {
    trials: Trials<'a>,
    forecaster: Forecaster,
    sample: Sample,
    /// For the scout.
    luck: Stream,
    is_wary: bool,
    /// The trial of each step.
    steps: Vec<usize>,
    /// The answer, if the search were to end now.
    best: Option<Spot>,
    /// The confirmation that stands, and how many there have been.
    confirmation: Option<Confirmation>,
    confirmations: u64,
}

/// How a search ended.
pub(super) struct Found<'a> {
    pub trials: Trials<'a>,
    /// The best trial, unless none was played.
    pub best: Option<usize>,
    pub confirmation: Confirmation,
    pub ran_out: bool,
    /// What cut it short, in which case nothing is confirmed.
    pub error: Option<Error>,
}

impl<'a> Search<'a> {
    pub fn run(trials: Trials<'a>) -> Found<'a> {
        let mut search = Self {
            luck: Stream::new(trials.problem.plan.seeds.start, "tune"),
            forecaster: Forecaster::new(trials.problem),
            trials,
            sample: Sample::default(),
            is_wary: false,
            steps: Vec::new(),
            best: None,
            confirmation: None,
            confirmations: 0,
        };
        let mut stop = search.find().err();
        let ran_out = matches!(stop, Some(Stop::Spent));
        // The last matches before an early end have their say too.
        if stop.is_some() && search.confirmation.is_none() && search.trials.played().next().is_some() {
            search.look(search.hopeful(0.0));
        }
        let best = search.best.take().map(|spot| search.trials.at(spot));
        if let (None | Some(Stop::Spent), Some(best)) = (&stop, best) {
            stop = search.confirm(best, Patience::Endless).err();
        }
        let error = if let Some(Stop::Error(error)) = stop { Some(error) } else { None };
        Found { trials: search.trials, best, confirmation: search.confirmation.unwrap_or_default(), ran_out, error }
    }

    fn find(&mut self) -> Step<()> {
        self.open()?;
        for most_samples in SAMPLES_A_TRY {
            if self.trials.played().next().is_none() || self.pursue(most_samples)? {
                return Ok(());
            }
            self.approach()?;
            self.forecaster = Forecaster::new(self.trials.problem);
        }
        self.trim().map(drop)
    }

    fn open(&mut self) -> Step<()> {
        explore::around_home(&mut self.trials)?;
        while self.trials.played().count() < 2 && self.sample.rounds < MOST_FIRST_SAMPLES {
            self.sample.play_more(&mut self.trials)?;
        }
        Ok(())
    }

    /// Plays the most promising candidate, again and again. Returns whether one came to meet the targets.
    fn pursue(&mut self, most_samples: u32) -> Step<bool> {
        let (mut polish, mut gloom) = (Polish::new(self.trials.problem), 0);
        loop {
            let Prospects { next, ready, home, .. } = self.look(self.hopeful(polish.bold()));
            if self.steps.len() >= MOST_STEPS {
                return Ok(ready.is_some());
            } else if let Some(ready) = ready {
                if !self.improve(&mut polish, &ready, home, next)? && self.settle(&ready)? {
                    return Ok(true);
                }
                continue;
            }
            gloom = if next.as_ref().is_some_and(|next| next.shortfall < GLOOM.1) { 0 } else { gloom + 1 };
            match next.filter(|next| gloom < GLOOM.0 && next.shortfall < HOPELESS_ERRORS) {
                Some(next) => self.play(&next)?,
                None if self.sample.rounds >= most_samples => return Ok(false),
                None => {
                    gloom = 0;
                    self.sample.play_more(&mut self.trials)?;
                }
            }
        }
    }

    /// Plays something that may prove better than a `ready` candidate, if there is any, and returns whether it did.
    fn improve(
        &mut self,
        polish: &mut Polish,
        ready: &Prospect,
        home: Option<Prospect>,
        next: Option<Prospect>,
    ) -> Step<bool> {
        let problem = self.trials.problem;
        if let Some(next) = home.or_else(|| next.filter(|next| polish.accepts(ready, next, self.batch(next)))) {
            self.play(&next)?;
        } else if (problem.has_goal() || !problem.random) && explore::around(&mut self.trials, &ready.spot)? {
            self.steps.push(self.trials.at(ready.spot.clone()));
        } else if polish.grow_bolder() {
            self.sample.play_more(&mut self.trials)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Puts a `ready` candidate to the test, and returns whether it is the answer.
    fn settle(&mut self, ready: &Prospect) -> Step<bool> {
        let problem = self.trials.problem;
        let least_seeds = match self.confirmations {
            _ if problem.is_brittle() => BRITTLE_SEEDS,
            0 => 0,
            // The surfaces have been wrong, so a candidate must show more for itself.
            failures => 25 << failures,
        };
        if ready.seeds < least_seeds.min(problem.most_seeds) {
            return self.play(ready).map(|()| false);
        }
        let spot = if problem.has_goal() { self.trim()? } else { ready.spot.clone() };
        let (trial, is_last) = (self.trials.at(spot), self.confirmations + 1 >= MOST_CONFIRMATIONS);
        Ok(is_last || !problem.random || self.confirm(trial, Patience::After(ready.matches_known))?)
    }

    /// Takes the changes that do nothing out of the best answer, and returns it.
    fn trim(&mut self) -> Step<Spot> {
        let best = idle::send_home(&mut self.trials, self.best.clone().expect("a look has chosen one"))?;
        Ok(self.best.insert(best).clone())
    }

    /// Comes as near to the targets as it can.
    fn approach(&mut self) -> Step<()> {
        let problem = self.trials.problem;
        for steps_left in (0..=10 + 2 * problem.sliders.len()).rev() {
            match self.look(Mood { wish: Wish::Nearest, bold: 0.0 }).next {
                Some(next) if steps_left > 0 && next.seeds < problem.most_seeds.min(256) => self.play(&next)?,
                _ => break,
            }
        }
        Ok(())
    }

    fn hopeful(&self, bold: f64) -> Mood {
        Mood { wish: Wish::Likely { restless: (self.steps.len() as f64 / RESTLESS_STEPS as f64).min(1.0) }, bold }
    }

    /// Fits the surfaces, and notes the best answer by them.
    fn look(&mut self, mood: Mood) -> Prospects {
        let (trials, lately) = (&self.trials, &self.steps[self.steps.len().saturating_sub(REMEMBERED_STEPS)..]);
        let outlook = self.forecaster.outlook(trials, &[&[HOME], lately].concat());
        let prospects = Prospects::new(trials, &outlook, mood, |wish, starts| {
            let starts = starts.iter().copied().chain(lately.last().map(|&last| &trials.all[last].spot));
            let starts: Vec<_> = starts.map(|spot| space::shares(&trials.problem.sliders, spot)).collect();
            let (luck, is_wary) = (&mut self.luck, &mut self.is_wary);
            Scout { problem: trials.problem, outlook: &outlook, wish, luck, is_wary }.find(&starts)
        });
        self.best = Some(prospects.best.clone());
        prospects
    }

    /// How many more seeds would change what is known of a candidate.
    fn batch(&self, prospect: &Prospect) -> u32 {
        let problem = self.trials.problem;
        // The best is often at the end of a band, where a few seeds would leave every candidate in doubt.
        let least = problem.least_seeds * if problem.has_goal() { 4 } else { 1 };
        let least = least.max(if problem.is_brittle() { prospect.seeds } else { prospect.seeds / 4 });
        let so_far = self.trials.matches as f64 / problem.points.len() as f64;
        let seeds = ((GROWTH * prospect.matches_known.min(so_far)).ceil() as u32).max(least);
        seeds.min(problem.most_seeds.saturating_sub(prospect.seeds))
    }

    fn play(&mut self, prospect: &Prospect) -> Step<()> {
        let trial = self.trials.at(prospect.spot.clone());
        self.steps.push(trial);
        // A goal is a matter of differences, which shared seeds show best. A band is a matter of the level, and only
        // seeds that nobody has played say more of that.
        let common = if self.trials.problem.has_goal() { u32::MAX } else { 1 };
        self.trials.extend(&[trial], self.batch(prospect), common)
    }

    /// Confirms a trial, and returns whether that stands. If not, the search learns from its matches.
    fn confirm(&mut self, trial: usize, patience: Patience) -> Step<bool> {
        let mut confirmation = self.confirmation.take().unwrap_or_else(|| {
            self.confirmations += 1;
            Confirmation::new(&self.trials, trial, self.confirmations)
        });
        let passes = confirmation.play(&mut self.trials, patience)?;
        if !passes && patience != Patience::Endless && !self.trials.is_spent() {
            self.trials.learn(trial, &confirmation.record);
            self.steps.push(trial);
            return Ok(false);
        }
        self.confirmation = Some(confirmation);
        if passes || patience == Patience::Endless { Ok(true) } else { Err(Stop::Spent) }
    }
}
