//! Finds values of the parameters that meet the targets.
//!
//! Matches are the cost, so what each shows is pooled in a model of the whole space.
//!
//! 1. It plays the scenario's own values and a step along each range (`explore`).
//! 2. It fits a surface to each target (`forecast`), looks over them for the candidate that is likeliest to meet the
//!    targets with a small and round change (`scout`, `prospects`), and plays that on enough seeds to change what is
//!    known of it. So the first get a match each, and the last get hundreds. If none is likely, it samples the whole
//!    space (`search`).
//! 3. It plays the winner on seeds that had no part in choosing it (`confirm`), and reports only those (`answer`).
//!
//! Every decision rests on whole batches of seeds, so the threads cannot change one.

mod answer;
mod confirm;
mod explore;
mod forecast;
mod gauge;
mod idle;
mod polish;
mod prospects;
mod result;
mod scout;
mod search;
mod space;
mod trials;

use std::sync::Arc;

pub(crate) use self::answer::Answer;
use self::gauge::Gauge;
pub(crate) use self::result::{ANSWER_JSON, read_answer};
pub use self::result::{TargetStatus, TuneBasis, TuneVerdict, Tuned, TunedParameter, TunedTarget};
use self::search::Search;
use self::space::Slider;
use self::trials::Trials;
use crate::context::Context;
use crate::error::{Diagnostic, Error, Result};
use crate::number::count;
use crate::runner::plan::Plan;
use crate::scenario::band::{Band, Stat};
use crate::scenario::run::DEFAULT_SEEDS;
use crate::scenario::selector::Setting;
use crate::scenario::vary::ParamRange;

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
    context: &'a Context,
    sliders: Vec<Slider>,
    bands: Vec<Band>,
    gauges: Vec<Gauge>,
    /// The points and the metrics that some target is about, in order.
    points: Vec<u32>,
    metrics: Vec<usize>,
    random: bool,
    /// The fewest seeds that a candidate plays, and the most.
    least_seeds: u32,
    most_seeds: u32,
    /// The user said how many seeds confirm the winner.
    has_fixed_seeds: bool,
    budget: u64,
    /// The part of the budget that only confirmation may spend.
    reserve: u64,
}

impl<'a> Problem<'a> {
    pub fn new(plan: &'a Plan, ranges: Vec<ParamRange>, context: &'a Context) -> Result<Self> {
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
        } else if ranges.len() > MOST_KNOBS {
            let help = "`sensitivity` shows which ones matter".to_owned();
            return Err(refuse("vary", format!("`tune` varies at most {MOST_KNOBS} parameters")).help(help).into());
        }

        let points = distinct(gauges.iter().map(|gauge| gauge.point));
        let metrics = distinct(gauges.iter().map(|gauge| gauge.metric));
        let random = super::candidates::any_is_random(plan, &ranges, &points, context)?;
        let (budget, across) = (u64::from(scenario.tuning.budget), points.len() as u64);
        let allowed = (if random { 8 } else { 2 } * across)..=MOST_VALUES / metrics.len() as u64;
        if !allowed.contains(&budget) {
            let (least, most) = (allowed.start(), count(*allowed.end(), "match"));
            return Err(refuse("budget", format!("these targets need a budget from {least} to {most}")).into());
        }
        let most_seeds = if random { scenario.run.seeds.unwrap_or(MOST_SEEDS) } else { 1 };
        let reserve =
            u64::from(scenario.run.seeds.unwrap_or(DEFAULT_SEEDS).min(most_seeds)).min(budget / 2 / across) * across;
        let least_seeds = bands.iter().map(|band| least_seeds(band, budget / across)).fold(1, u32::max);
        let (sliders, has_fixed_seeds) = (ranges.into_iter().map(Slider::new).collect(), scenario.run.seeds.is_some());
        Ok(Self {
            plan,
            context,
            sliders,
            bands,
            gauges,
            points,
            metrics,
            random,
            least_seeds: least_seeds.min(most_seeds),
            most_seeds,
            has_fixed_seeds,
            budget,
            reserve,
        })
    }

    /// The answer, unless no candidate was played, and what cut the search short.
    pub fn solve(&self) -> (Option<Answer>, Option<Error>) {
        let mut found = Search::run(Trials::new(self));
        match found.trials.runner.close() {
            // Replies that were out of step may belong to other candidates, so no answer stands.
            Err(error) => (None, Some(found.error.unwrap_or(error))),
            Ok(()) => (Answer::of(&mut found), found.error),
        }
    }

    fn has_goal(&self) -> bool {
        self.bands.iter().any(|band| band.goal.is_some())
    }

    fn is_brittle(&self) -> bool {
        self.gauges.iter().any(|gauge| gauge.is_brittle)
    }

    fn settings(&self, spot: &[f64]) -> Arc<[Setting]> {
        super::candidates::settings(
            self.sliders.iter().zip(spot).map(|(slider, &at)| (&slider.range, slider.value(at))),
        )
    }

    /// Why a candidate cannot be played at some point, if it cannot.
    fn vet(&self, settings: &[Setting]) -> Result<(), String> {
        let candidates: Vec<_> = self.points.iter().map(|&point| (point, settings)).collect();
        self.context.install(|| self.plan.vet(&candidates)).into_iter().try_for_each(|verdict| verdict.map(drop))
    }
}

/// The fewest seeds that say something of a target, as far as a budget of so many `seeds` allows.
fn least_seeds(band: &Band, seeds: u64) -> u32 {
    let least = match band.stat {
        // A goal on one seed would find what suits that seed.
        Stat::Mean | Stat::MissingShare if band.goal.is_some() => (seeds / 1000).clamp(1, 8),
        Stat::Mean | Stat::MissingShare => 1,
        // A percentile or an extreme of a few matches is far from that of many.
        _ => (seeds / 40).clamp(2, 16),
    };
    least as u32
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
