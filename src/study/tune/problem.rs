//! What to tune, checked against the plan and the limits.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::space::Dimension;
use super::statistic::{TargetCase, TargetStatistic};
use crate::context::Context;
use crate::error::{Diagnostic, Result};
use crate::number::count;
use crate::runner::plan::Plan;
use crate::scenario::band::Stat;
use crate::scenario::run::DEFAULT_SEEDS;
use crate::scenario::selector::Setting;
use crate::scenario::vary::ParamRange;
use crate::study::band::Band;
use crate::study::candidates;

const MOST_PARAMETERS: usize = 32;
/// The most targets, each counted at every place where it must hold.
const MOST_CASES: usize = 1000;
/// The most values kept in memory: one for each match and each metric that is targeted.
const MOST_VALUES: u64 = 100_000_000;
/// The most seeds that the search gives a candidate, unless the scenario says.
const MOST_SEEDS: u32 = 16_384;

pub(crate) struct Problem<'a> {
    pub(super) plan: &'a Plan,
    pub(super) context: &'a Context,
    pub(super) dimensions: Vec<Dimension>,
    pub(super) bands: Vec<Band>,
    pub(super) cases: Vec<TargetCase>,
    pub(super) statistics: Vec<TargetStatistic>,
    /// The points and the metrics that some target needs, in order. Each seed is played at every one of the points.
    pub(super) points: Vec<u32>,
    pub(super) metrics: Vec<usize>,
    pub(super) is_random: bool,
    /// The fewest seeds that a candidate plays, and the most.
    pub(super) least_seeds: u32,
    pub(super) most_seeds: u32,
    /// How many seeds confirm the winner, if the user said.
    pub(super) seeds_asked: Option<u32>,
    /// The seeds that `tune.budget` pays for, and how many of them only confirmation may spend.
    pub(super) budget_seeds: u32,
    pub(super) reserved_seeds: u32,
    /// The seeds that `tune.batch` asks to play at a time.
    pub(super) batch_seeds: u32,
}

impl<'a> Problem<'a> {
    pub fn new(plan: &'a Plan, ranges: &[ParamRange], context: &'a Context) -> Result<Self> {
        let tuning = &plan.scenario.tuning;
        let bands = Band::resolve_all(&tuning.targets, plan)?;
        let cases: Vec<TargetCase> = TargetCase::all(&bands, plan).take(MOST_CASES + 1).collect();
        refuse_if_unusable(plan, &bands, cases.len(), ranges.len())?;
        let points = distinct(cases.iter().flat_map(|target| target.case.points()));
        let metrics = distinct(bands.iter().map(|band| band.metric));
        let is_random = candidates::any_is_random(plan, ranges, &points, context)?;

        let least_budget = if is_random { 8 } else { 2 } * points.len() as u64;
        let most_budget = MOST_VALUES / metrics.len() as u64;
        if !(least_budget..=most_budget).contains(&tuning.budget.into()) {
            let message = format!("these targets need a budget from {least_budget} to {}", count(most_budget, "match"));
            return Err(refusal(plan, "budget", message).into());
        }
        let budget_seeds = tuning.budget / points.len() as u32;
        let seeds_asked = if is_random { plan.scenario.run.seeds } else { Some(1) };
        let most_seeds = seeds_asked.unwrap_or(MOST_SEEDS);
        let least_seeds = bands.iter().map(|band| least_seeds(band, budget_seeds)).fold(1, u32::max);
        Ok(Self {
            plan,
            context,
            dimensions: ranges.iter().cloned().map(Dimension::new).collect(),
            statistics: TargetStatistic::all(&bands, &cases, plan),
            is_random,
            least_seeds: least_seeds.min(most_seeds),
            most_seeds,
            seeds_asked,
            budget_seeds,
            reserved_seeds: seeds_asked
                .map_or(DEFAULT_SEEDS.min(budget_seeds / 4), |asked| asked.min(budget_seeds / 2)),
            batch_seeds: (tuning.batch / points.len() as u32).max(1),
            bands,
            cases,
            points,
            metrics,
        })
    }

    pub(super) fn has_goal(&self) -> bool {
        self.bands.iter().any(|band| band.goal.is_some())
    }

    /// Whether one match can break some target.
    pub(super) fn has_extreme(&self) -> bool {
        self.statistics.iter().any(|statistic| statistic.is_extreme)
    }

    /// The seeds that a confirmation can count on. A band with one end is allowed more, as every bit of margin
    /// that they save makes the change smaller.
    pub(super) fn confirming_seeds(&self, statistic: &TargetStatistic) -> u32 {
        self.seeds_asked
            .unwrap_or(if statistic.has_one_end() { 4 * DEFAULT_SEEDS } else { DEFAULT_SEEDS })
            .min(self.budget_seeds / 2)
    }

    /// The matches of a usual search, and the most that the budget allows.
    pub fn expected_matches(&self) -> [u64; 2] {
        let usual_seeds = if self.is_random {
            2 * self.seeds_asked.unwrap_or(DEFAULT_SEEDS)
        } else {
            10 * self.dimensions.len() as u32
        };
        [usual_seeds.min(self.budget_seeds), self.budget_seeds].map(|seeds| self.matches_in(seeds))
    }

    pub(super) fn matches_in(&self, seeds: u32) -> u64 {
        u64::from(seeds) * self.points.len() as u64
    }

    pub(super) fn settings(&self, candidate: &[f64]) -> Arc<[Setting]> {
        let dimensions = self.dimensions.iter().zip(candidate);
        candidates::settings(dimensions.map(|(dimension, &number)| (&dimension.range, dimension.value(number))))
    }

    /// Why a candidate cannot be played at some point, if it cannot.
    pub(super) fn refusal(&self, candidate: &[f64]) -> Option<String> {
        let settings = self.settings(candidate);
        let at_each_point: Vec<_> = self.points.iter().map(|&point| (point, &*settings)).collect();
        self.context.install(|| self.plan.vet(&at_each_point)).into_iter().find_map(Result::err)
    }
}

fn refuse_if_unusable(plan: &Plan, bands: &[Band], cases: usize, parameters: usize) -> Result<()> {
    let refusal = if bands.is_empty() {
        refusal(plan, "targets", "there is no target to tune to".into())
            .help("add [[tune.targets]] with a `metric`, and `min`, `max` or `goal`".to_owned())
    } else if let Some(second) = bands.iter().filter(|band| band.goal.is_some()).nth(1) {
        refusal(plan, "targets", format!("`{}` is a second goal", second.path))
            .help("hold the others in bands, or weigh them together in a [derived] metric".to_owned())
    } else if cases > MOST_CASES {
        refusal(
            plan,
            "targets",
            format!("the targets, counted at each of their points, are over the limit of {MOST_CASES}"),
        )
    } else if parameters > MOST_PARAMETERS {
        refusal(plan, "vary", format!("`tune` varies at most {MOST_PARAMETERS} parameters"))
            .help("`sensitivity` shows which ones matter".to_owned())
    } else {
        return Ok(());
    };
    Err(refusal.into())
}

/// A mistake at a key of `[tune]`.
fn refusal(plan: &Plan, key: &str, message: String) -> Diagnostic {
    Diagnostic::at(&plan.scenario.root.nearest(&["tune".into(), key.into()]).place, message)
}

/// The fewest seeds that say something of a target, as far as the budget allows.
fn least_seeds(band: &Band, budget_seeds: u32) -> u32 {
    if band.stat.percentile().is_some() || matches!(band.stat, Stat::Min | Stat::Max) {
        // A percentile or an extreme of a few matches is far from that of many.
        (budget_seeds / 40).clamp(2, 16)
    } else if band.goal.is_some() {
        // A goal on one seed would find what suits that seed.
        (budget_seeds / 1000).clamp(1, 8)
    } else {
        1
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<BTreeSet<_>>().into_iter().collect()
}
