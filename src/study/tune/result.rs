//! What `tune` found, as facts. The library returns them, and the results folder keeps them in `answer.json`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The file in which a folder of `tune` or `sensitivity` keeps its typed result.
pub(crate) const ANSWER_JSON: &str = "answer.json";

/// The values that `tune` chose, and how they fare against the targets on fresh seeds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tuned {
    /// Whether the values meet every target.
    pub verdict: TuneVerdict,
    /// Each key of `[tune.vary]` that was free to move.
    pub parameters: Vec<TunedParameter>,
    /// Each target, at each place where it must hold. Empty if the search was interrupted.
    pub targets: Vec<TunedTarget>,
    /// What the targets' results rest on.
    pub basis: TuneBasis,
    /// How many confirmations came before the last, each on other seeds.
    pub earlier_confirmations: u32,
    /// The matches of the search and of every confirmation, whether played now or stored earlier.
    pub matches: u64,
    /// How many of those crashed, hung or gave a reply that could not be read.
    pub failed_matches: u64,
    /// How many sets of values were considered.
    pub candidates: u32,
    /// How many of those could not be played, or failed more often than `run.allow_failures` allows.
    pub passed_over: u32,
    /// Why the first of those was passed over.
    pub passed_over_example: Option<String>,
    /// Whether the search ended because its budget was spent.
    pub budget_spent: bool,
    /// If the verdict is inconclusive, about how large a budget would settle it.
    pub budget_to_settle: Option<u64>,
    /// If the verdict is inconclusive, about how many fresh seeds would settle it.
    pub seeds_to_settle: Option<u64>,
    /// The number of seeds that `--seeds` or `run.seeds` asked for.
    pub seeds_asked: Option<u32>,
    /// Contestants that each beat the next, and the last the first, if that keeps matchups from being even.
    pub cycle: Vec<String>,
    /// The results folder.
    #[serde(skip)]
    pub dir: PathBuf,
}

/// Whether tuned values meet the targets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TuneVerdict {
    /// Fresh seeds show that every target holds.
    Met,
    /// Fresh seeds show that some target does not hold.
    NotMet,
    /// The fresh seeds were too few to show either.
    Inconclusive,
    /// The search was interrupted, and its best values so far were never confirmed.
    Interrupted,
}

/// What the results of [`Tuned`] rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[non_exhaustive]
pub enum TuneBasis {
    /// Consecutive seeds that had no part in choosing the values.
    FreshSeeds {
        /// The first of them.
        first: u64,
        /// How many there are.
        count: u32,
    },
    /// The model draws no random number, so one match is exact.
    Exact,
    /// No seed ever changed an outside program's reply, so each result is one match and has no interval.
    SeedIgnored,
    /// The search was interrupted, so there are no results.
    Unconfirmed,
}

/// One key of `[tune.vary]`, with the value chosen for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TunedParameter {
    /// Its path, as written.
    pub name: String,
    /// The scenario's own value, unless it has none, or the path names several that differ.
    pub was: Option<serde_json::Value>,
    /// The chosen value: a number, a boolean, or else text as it reads in a CSV cell.
    pub tuned: serde_json::Value,
    /// Whether the chosen value differs from the scenario's own.
    pub changed: bool,
    /// Whether the values are factors on the scenario's own, from `times`.
    pub is_factor: bool,
    /// The least and greatest values allowed, if they are numbers.
    pub range: Option<[f64; 2]>,
}

/// One target at one place, measured with the chosen values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TunedTarget {
    /// As in `mean credits from 250 to 350`.
    pub target: String,
    /// The metric's name.
    pub metric: String,
    /// The point, numbered from 1, unless the statistic spans several.
    pub point: Option<u32>,
    /// The axes' values there. Empty if the scenario has no axes.
    pub at: String,
    /// The band's lower end.
    pub min: Option<f64>,
    /// The band's upper end.
    pub max: Option<f64>,
    /// The statistic, unless it falls among the matches that have no value.
    pub value: Option<f64>,
    /// Its 95% interval, where it has one.
    pub interval: Option<[f64; 2]>,
    /// The statistic with the scenario's own values, if they were played. It is from the search's matches, which may
    /// be as few as two.
    pub was: Option<f64>,
    /// The 95% interval of that, where it has one.
    pub was_interval: Option<[f64; 2]>,
    /// The share of matches with no value, if the metric can lack one.
    pub missing_share: Option<f64>,
    /// How many of the confirmation's matches failed here. They are in no statistic.
    pub failed_matches: u32,
    /// How the statistic stands against the target.
    pub status: TargetStatus,
}

/// How a statistic stands against its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TargetStatus {
    /// It is inside its band, beyond noise.
    Met,
    /// It is a goal, and this is the best value found.
    BestFound,
    /// The seeds were too few to show on which side of an end it lies.
    Inconclusive,
    /// The seeds were too few to show that at most 1% of matches have no value.
    MaybeOftenMissing,
    /// It is below its band.
    TooLow,
    /// It is above its band.
    TooHigh,
    /// Over 1% of matches have no value, and no target allows for that.
    OftenMissing,
    /// It falls among the matches that have no value.
    NoValue,
    /// More matches failed than `run.allow_failures` allows.
    MatchesFailed,
}

impl TargetStatus {
    /// The verdict that this status alone would give.
    pub fn verdict(self) -> TuneVerdict {
        match self {
            Self::Met | Self::BestFound => TuneVerdict::Met,
            Self::Inconclusive | Self::MaybeOftenMissing => TuneVerdict::Inconclusive,
            _ => TuneVerdict::NotMet,
        }
    }
}

impl Tuned {
    /// Whether fresh seeds show that every target holds.
    pub fn is_met(&self) -> bool {
        self.verdict == TuneVerdict::Met
    }

    /// The result that a folder of `tune` keeps.
    pub(crate) fn read(dir: &Path) -> Result<Self> {
        Ok(Self { dir: dir.into(), ..read_answer(dir)? })
    }
}

/// The typed result in a folder of `tune` or `sensitivity`.
pub(crate) fn read_answer<T: serde::de::DeserializeOwned>(dir: &Path) -> Result<T> {
    let path = dir.join(ANSWER_JSON);
    let bytes = std::fs::read(&path).map_err(Error::reading(&path))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::reading(&path)(cause.into()))
}
