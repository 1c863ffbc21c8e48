//! The shape of a sweep's tables, as `run.json` stores it. Readers need nothing else to make sense of the tables.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Shard;
use super::stored_form::{self, StoredLeftOut};
use crate::grid::Grid;
use crate::model::Metric;
use crate::params::Margin;
use crate::runner::plan::{LeftOut, Plan};
use crate::scenario::axis::AxisKind;
use crate::scenario::run::Allowance;

/// Fields with a default are absent from format 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sweep {
    pub axes: Vec<AxisInfo>,
    #[serde(with = "stored_form::metrics")]
    pub metrics: Vec<Metric>,
    /// The quantities of Rust models in `timeline.csv`.
    #[serde(with = "stored_form::metrics")]
    pub timelines: Vec<Metric>,
    /// How many points are played, over all shards.
    pub points: u32,
    #[serde(with = "StoredLeftOut")]
    pub left_out: LeftOut,
    pub first_seed: u64,
    /// Seeds a point; the cap, with `precision`.
    pub seeds: u32,
    pub random: bool,
    /// The column of the metric that stops a point, and how near it must be known.
    pub precision: Option<(usize, Margin)>,
    pub summary_only: bool,
    pub shard: Option<Shard>,
    pub outside_program: bool,
    /// Which of the metrics are the outside program's. With these, `summary.csv` ends with `failed_matches`.
    #[serde(default)]
    pub outside_metrics: Option<Range<usize>>,
    /// An outside program's metrics that are text. They are the last columns of `matches.csv`, and fill `shares.csv`.
    #[serde(default, with = "stored_form::metrics")]
    pub categories: Vec<Metric>,
    /// An outside program's curves. They follow the `timelines` in `timeline.csv`, and give it a last column `n`.
    #[serde(default, with = "stored_form::metrics")]
    pub curves: Vec<Metric>,
    /// Whether the game was found not to repeat: the same request gets different replies. Seeds then pair nothing.
    #[serde(default)]
    pub unrepeatable: bool,
    /// Whether no seed ever changed an outside program's reply. Every figure then rests on one match, with no interval.
    #[serde(default)]
    pub ignores_seed: bool,
    /// How many matches failed. `failures.csv` lists them, and no other table has them.
    #[serde(default)]
    pub failed_matches: u64,
    /// `run.allow_failures`, in percent.
    #[serde(default)]
    allowed_failures: f64,
    /// The name of the score, if the last two axes are the seats of `[matchups]`.
    #[serde(default)]
    pub matchups: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AxisInfo {
    pub name: String,
    pub kind: AxisKind,
    pub levels: u32,
    /// Each column's name and unit.
    pub columns: Vec<(String, String)>,
    /// The metrics of the sections that it leaves alone, which it cannot change.
    pub spares: Vec<Range<usize>>,
}

impl Sweep {
    /// The shape of a plan's tables, as far as it is known. That of an outside program's can change as it plays.
    pub fn of(plan: &Plan, summary_only: bool, shard: Option<Shard>) -> Self {
        let axes = plan.scenario.axes.iter().map(|axis| AxisInfo {
            name: axis.name.clone(),
            kind: axis.kind,
            levels: axis.len,
            columns: axis.columns.iter().map(|column| (column.name.clone(), column.unit.into())).collect(),
            spares: (plan.columns.iter().enumerate())
                .filter(|(section, _)| axis.reach().all(|(address, _)| !plan.scenario.affects(address, *section)))
                .map(|(_, metrics)| metrics.clone())
                .collect(),
        });
        let outside = plan.outside.as_ref();
        Self {
            axes: axes.collect(),
            metrics: plan.metrics.clone(),
            timelines: plan.timelines().map(|(_, quantity)| quantity.clone()).collect(),
            points: plan.points.len() as u32,
            left_out: plan.left_out.clone(),
            first_seed: plan.seeds.start,
            seeds: plan.seeds_a_point(),
            random: plan.random,
            precision: plan.precision,
            summary_only,
            shard,
            outside_program: outside.is_some(),
            outside_metrics: outside.map(|game| plan.columns[game.section].clone()),
            categories: plan.categories().to_vec(),
            curves: outside.map(|game| game.columns.curves.clone()).unwrap_or_default(),
            unrepeatable: !plan.repeats(),
            // A shard has seen only some of the seeds.
            ignores_seed: plan.ignores_seed() && shard.is_none(),
            failed_matches: 0,
            allowed_failures: plan.scenario.run.allowance().percent,
            matchups: plan.scenario.matchups.as_ref().map(|matchups| matchups.score.to_string()),
        }
    }

    /// The names of the axes' columns.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.axes.iter().flat_map(|axis| &axis.columns).map(|(name, _)| &**name)
    }

    /// How many points the grid has, counting those left out.
    pub fn grid(&self) -> u64 {
        self.axes.iter().fold(1, |points, axis| u64::saturating_mul(points, axis.levels.into()))
    }

    pub fn layout(&self) -> Grid {
        Grid::new(self.axes.iter().map(|axis| axis.levels))
    }

    pub fn allowance(&self) -> Allowance {
        Allowance { percent: self.allowed_failures }
    }

    /// The metrics to show first: the score of `[matchups]`, and those that are marked; or else the first.
    pub fn headlines(&self) -> Vec<usize> {
        let score = self.metrics.iter().position(|metric| Some(&*metric.name) == self.matchups.as_deref());
        let marked = (0..self.metrics.len()).filter(|&metric| self.metrics[metric].headline && Some(metric) != score);
        let headlines: Vec<usize> = score.into_iter().chain(marked).collect();
        if headlines.is_empty() { (0..self.metrics.len()).take(1).collect() } else { headlines }
    }

    /// Whether its numbers can be used as indices, whoever has edited the file.
    pub(super) fn is_sound(&self) -> bool {
        (1..=crate::scenario::MOST_POINTS.into()).contains(&self.grid())
            && self.metrics.len() + self.categories.len() + self.curves.len() > 0
            && self.precision.is_none_or(|(metric, _)| metric < self.metrics.len())
            && self.outside_metrics.as_ref().is_none_or(|own| self.metrics.get(own.clone()).is_some())
            && (self.matchups.is_none() || self.axes.len() >= 2)
            && self.shard.is_none_or(Shard::is_sound)
    }
}
