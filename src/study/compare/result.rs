//! What a comparison found, as facts. `report::comparison` puts them into words.

use std::path::PathBuf;

use serde::Serialize;

use crate::study::parameters::ParameterChange;

/// How B differs from A, where those are two runs, or two levels of one run's axis. It displays as the `compare`
/// command prints it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The results folder of A.
    pub before: PathBuf,
    /// The results folder of B.
    pub after: PathBuf,
    /// Within one run, the axis and the level of it that is A.
    pub versus: Option<(String, String)>,
    /// The file that has every comparison.
    pub csv: PathBuf,
    /// The parameters that differ between the runs.
    pub parameter_changes: Vec<ParameterChange>,
    /// The names of B's axes.
    pub axes: Vec<String>,
    /// How many points of B were compared.
    pub points: u64,
    /// Whether neither side depends on the seed, so that every difference counts as up or down.
    pub exact: bool,
    /// Each mean and missing share that both sides have.
    pub metrics: Vec<ComparedMetric>,
    /// What limits the comparison, such as points that only one run has.
    pub notes: Vec<ComparisonNote>,
}

impl Comparison {
    /// How many comparisons were made: one for each point and each of [`Self::metrics`].
    pub fn count(&self) -> u64 {
        self.points * self.metrics.len() as u64
    }
}

/// A metric's mean, or its missing share, over all the points.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ComparedMetric {
    /// Its column in `summary.csv`.
    pub name: String,
    /// Whether it is a share, from 0 to 1.
    pub is_share: bool,
    /// Whether it is the share of matches in which the metric has no value, and not the metric's mean.
    pub of_missing: bool,
    /// Whether it is the mean of a headline metric.
    pub is_headline: bool,
    /// At how many points it went up.
    pub up: u64,
    /// At how many points it went down.
    pub down: u64,
    /// Up to 60 points: those with a clear change first, and within each kind the largest change first.
    pub largest: Vec<ComparedPoint>,
}

/// One metric at one point. `None` is a number that is not known.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ComparedPoint {
    /// The point in B, numbered from 1.
    pub point: u32,
    /// Its level on each of [`Comparison::axes`].
    pub levels: Vec<String>,
    /// The mean in A.
    pub mean_a: Option<f64>,
    /// The mean in B.
    pub mean_b: Option<f64>,
    /// The interval of B minus A that the verdict rests on, which allows for the number of comparisons.
    pub interval: Option<[f64; 2]>,
    /// Which way it went.
    pub verdict: Direction,
    /// How many matches failed at the point, in A and in B.
    pub failed_matches: [u32; 2],
}

/// Which way a number went from A to B.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// B is higher, beyond seed noise.
    Up,
    /// B is lower, beyond seed noise.
    Down,
    /// Seed noise can explain the difference.
    Unclear,
}

impl Direction {
    /// As the `verdict` column of `compare.csv` has it.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Unclear => "no clear difference",
        }
    }
}

/// Something that limits a comparison. `run` is a results folder.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "note", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment names its fields")]
pub enum ComparisonNote {
    /// `count` metrics are only in `run`. `names` has the first few.
    LoneMetrics { run: PathBuf, count: u64, names: Vec<String> },
    /// `count` points are only in `run`. `names` has the first few.
    LonePoints { run: PathBuf, count: u64, names: Vec<String> },
    /// Within one run, `points` points were not compared, as the point that each would be set against was not played.
    NoCounterpart { points: u64 },
    /// `run` has no `matches.csv`, so the means are compared unpaired.
    SummaryOnly { run: PathBuf },
    /// The game of `run` does not repeat, so the means are compared unpaired.
    Unrepeatable { run: PathBuf },
    /// The game of `run` ignored its seed, so its figures rest on one match.
    RestsOnOneMatch { run: PathBuf },
    /// At `points` points the runs have no seed in common, so the means are compared unpaired.
    NoCommonSeeds { points: u64 },
    /// `matches` matches of `run` are on seeds that the other side did not play.
    UnpairedMatches { run: PathBuf, matches: u64 },
    /// At `points` points there are fewer than the `needed` seeds for any verdict.
    TooFewSeeds { points: u64, needed: u64 },
}
