//! Finds values of the parameters that meet the targets.
//!
//! Matches are the cost, so the search spends few on each of many candidates and many on the last one or two:
//!
//! 1. On a handful of shared seeds it fits straight lines to the results round the best candidate, and steps to the
//!    smallest and roundest change that they expect to meet the targets (`slopes`, `descent`).
//! 2. It quadruples the seeds and corrects that candidate along the same lines, until its results are inside the
//!    bands by more than their errors. If it is stuck, it starts again from the best of a Sobol sample (`search`).
//! 3. It plays the winner on seeds that had no part in choosing it, and reports only those (`answer`).
//!
//! Every decision rests on whole rungs of seeds, so the threads cannot change one.

mod answer;
mod descent;
mod gauge;
mod merit;
mod search;
mod slopes;
mod space;
mod trials;

use std::sync::Arc;

pub(crate) use self::answer::Answer;
use self::gauge::Gauge;
use self::search::Search;
use self::space::Slider;
use self::trials::Trials;
use crate::error::{Diagnostic, Error, Result};
use crate::number::count;
use crate::plan::Plan;
use crate::runner::Threads;
use crate::scenario::band::{Band, Stat};
use crate::scenario::dial::Setting;
use crate::scenario::run::DEFAULT_SEEDS;
use crate::scenario::vary::Knob;

const MOST_KNOBS: usize = 32;
/// Targets, times the points at which each holds.
const MOST_GAUGES: usize = 1000;
/// Each match of each candidate may leave a value of each targeted metric in memory.
const MOST_VALUES: u64 = 100_000_000;
/// The most seeds that a candidate gets, unless the scenario says.
const MOST_SEEDS: u32 = 16_384;

/// What to tune, checked.
pub(crate) struct Problem<'a> {
    plan: &'a Plan,
    threads: &'a Threads,
    sliders: Vec<Slider>,
    bands: Vec<Band>,
    gauges: Vec<Gauge>,
    /// The points and the metrics that some target is about, in order.
    points: Vec<u32>,
    metrics: Vec<usize>,
    random: bool,
    /// How many seeds a candidate has played at each rung.
    rungs: Vec<u32>,
    /// The user said how many seeds confirm the winner.
    has_fixed_seeds: bool,
    budget: u64,
    /// The part of the budget that only confirmation may spend.
    reserve: u64,
}

impl<'a> Problem<'a> {
    pub fn new(plan: &'a Plan, knobs: Vec<Knob>, threads: &'a Threads) -> Result<Self> {
        let scenario = &plan.scenario;
        let refuse = |key: &str, message: String| {
            Diagnostic::at(&scenario.root.nearest(&["tune".into(), key.into()]).place, message)
        };
        let bands = Band::resolve_all(&scenario.tuning.targets, plan)?;
        let gauges: Vec<Gauge> = Gauge::all(&bands, plan).take(2 * MOST_GAUGES + 1).collect();
        if bands.is_empty() {
            let help = "add [[tune.targets]] with a `metric`, and `min`, `max` or `goal`".to_owned();
            return Err(refuse("targets", "there is no target to tune to".into()).help(help).into());
        } else if let Some(second) = bands.iter().filter(|band| band.goal.is_some()).nth(1) {
            let help = "hold the others in bands, or weigh them together in a [derived] metric".to_owned();
            return Err(refuse("targets", format!("`{}` is a second goal", second.path)).help(help).into());
        } else if gauges.iter().filter(|gauge| !gauge.is_implied).count() > MOST_GAUGES {
            let message = format!("the targets, counted at each of their points, are over the limit of {MOST_GAUGES}");
            return Err(refuse("targets", message).into());
        } else if knobs.len() > MOST_KNOBS {
            let help = "`sensitivity` shows which ones matter".to_owned();
            return Err(refuse("vary", format!("`tune` varies at most {MOST_KNOBS} parameters")).help(help).into());
        }

        let points = distinct(gauges.iter().map(|gauge| gauge.point));
        let metrics = distinct(gauges.iter().map(|gauge| gauge.metric));
        let random = super::candidates::any_is_random(plan, &knobs, &points, threads)?;
        let (budget, across) = (u64::from(scenario.tuning.budget), points.len() as u64);
        let allowed = (if random { 8 } else { 2 } * across)..=MOST_VALUES / metrics.len() as u64;
        if !allowed.contains(&budget) {
            let (least, most) = (allowed.start(), count(*allowed.end(), "match"));
            return Err(refuse("budget", format!("these targets need a budget from {least} to {most}")).into());
        }
        let most_seeds = if random { scenario.run.seeds.unwrap_or(MOST_SEEDS) } else { 1 };
        let reserve =
            u64::from(scenario.run.seeds.unwrap_or(DEFAULT_SEEDS).min(most_seeds)).min(budget / 2 / across) * across;
        // Shares and percentiles say little of four matches.
        let is_blunt = |band: &Band| band.stat != Stat::Mean || plan.metrics[band.metric].yes_no;
        let first = if bands.iter().any(is_blunt) { 16 } else { 4 };
        let first = first.min((budget / across / 40).max(2) as u32).min(most_seeds);
        let rungs =
            std::iter::successors(Some(first), |&seeds| (seeds < most_seeds).then(|| most_seeds.min(2 * seeds)));
        let (sliders, has_fixed_seeds) = (knobs.into_iter().map(Slider::new).collect(), scenario.run.seeds.is_some());
        Ok(Self {
            plan,
            threads,
            sliders,
            bands,
            gauges,
            points,
            metrics,
            random,
            rungs: rungs.collect(),
            has_fixed_seeds,
            budget,
            reserve,
        })
    }

    /// The answer, unless no candidate was played, and what cut the search short.
    pub fn solve(&self, quiet: bool) -> (Option<Answer>, Option<Error>) {
        let mut found = Search::run(Trials::new(self, quiet));
        match found.trials.runner.close() {
            // Replies that were out of step may belong to other candidates, so no answer stands.
            Err(error) => (None, Some(found.error.unwrap_or(error))),
            Ok(()) => (Answer::of(&mut found), found.error),
        }
    }

    fn has_goal(&self) -> bool {
        self.bands.iter().any(|band| band.goal.is_some())
    }

    fn most_seeds(&self) -> u32 {
        self.rungs[self.rungs.len() - 1]
    }

    fn settings(&self, spot: &[f64]) -> Arc<[Setting]> {
        super::candidates::settings(self.sliders.iter().zip(spot).map(|(slider, &at)| (&slider.knob, slider.value(at))))
    }

    /// Why a candidate cannot be played at some point, if it cannot.
    fn vet(&self, settings: &[Setting]) -> Result<(), String> {
        let candidates: Vec<_> = self.points.iter().map(|&point| (point, settings)).collect();
        self.threads.install(|| self.plan.vet(&candidates)).into_iter().try_for_each(|verdict| verdict.map(drop))
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
