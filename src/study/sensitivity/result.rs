//! What `sensitivity` found, as facts. The library returns them, and the results folder keeps them in `answer.json`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::study::tune::read_answer;

/// The parameters of `[tune.vary]`, ranked by their effect on each metric.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ranking {
    /// The parameters, in the order written.
    pub parameters: Vec<VariedParameter>,
    /// Each metric. One that was missing in any match is followed by its `<metric>_missing_share`.
    pub metrics: Vec<RankedMetric>,
    /// How many samples of the ranges were drawn.
    pub samples: u32,
    /// The seeds that each setting of the parameters played.
    pub seeds: u32,
    /// How many points of the scenario's axes the indices are pooled over.
    pub points: u32,
    /// The matches that gave a result.
    pub matches: u64,
    /// The matches that crashed, hung or gave a reply that could not be read. They are in no index.
    pub failed_matches: u64,
    /// Whether that is more than `run.allow_failures` allows.
    pub too_many_failed: bool,
    /// How many settings could not be played. If there are any, the indices are only rough.
    pub refused_settings: u64,
    /// Why the first of those could not be played.
    pub refused_example: Option<String>,
    /// The results folder.
    #[serde(skip)]
    pub dir: PathBuf,
}

/// One key of `[tune.vary]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VariedParameter {
    /// Its path, as written.
    pub name: String,
    /// What its numbers count or measure: `times` for factors on the scenario's own values.
    pub unit: String,
    /// Its least and greatest values, if they are numbers.
    pub range: Option<[f64; 2]>,
    /// Its values as they read in a CSV cell, if they were given as a list.
    pub values: Vec<String>,
}

/// What the parameters do to one metric.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RankedMetric {
    /// The metric's name.
    pub name: String,
    /// Whether it is shown first. Those are the metrics that were asked for, or else those of `[[tune.targets]]`, or
    /// else the headline metrics.
    pub featured: bool,
    /// The share of matches with no value, which the indices leave out.
    pub missing_share: f64,
    /// Whether the parameters move it by more than the seeds do.
    pub moved: bool,
    /// Each parameter's effect, from the largest total index down.
    pub effects: Vec<ParameterEffect>,
}

/// What one parameter does to one metric.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParameterEffect {
    /// The parameter's path, as written.
    pub parameter: String,
    /// The share of the variance that it explains alone. `None` if no match had a value.
    pub first_order: Option<SobolIndex>,
    /// The share that it explains alone and together with others. `None` if no match had a value.
    pub total: Option<SobolIndex>,
    /// Which way the metric goes as the parameter rises, with `false` below `true`. `None` if its values have no order,
    /// or if it has no clear effect alone.
    pub direction: Option<EffectDirection>,
    /// The main effect. The parameter's range is cut into up to five slices, and each gives the parameter's mean and the
    /// metric's mean, from the lowest slice up. `false` counts as 0 and `true` as 1. Empty if its values have no order.
    pub curve: Vec<[f64; 2]>,
}

/// A share of a metric's variance, from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SobolIndex {
    /// The estimate.
    pub value: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
}

/// Which way a metric goes, on average over the other parameters, as one parameter rises.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EffectDirection {
    /// It rises.
    Rises,
    /// It falls.
    Falls,
    /// It rises over some of the range, and falls over some.
    Both,
}

impl Ranking {
    /// The result that a folder of `sensitivity` keeps.
    pub(crate) fn read(dir: &Path) -> Result<Self> {
        Ok(Self { dir: dir.into(), ..read_answer(dir)? })
    }
}
