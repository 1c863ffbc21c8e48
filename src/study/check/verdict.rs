//! What the gate found, as facts. `report::gate` puts them into words.

use std::path::PathBuf;

use serde::Serialize;

use crate::params::Margin;
use crate::study::parameters::ParameterChange;

/// The result of a check of a scenario. It displays as the `check` command prints it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[must_use = "a check that was made may still have failed"]
pub struct Verdict {
    /// The scenario, as the caller named it.
    pub scenario: String,
    pub(crate) passed: bool,
    /// The results folder.
    pub dir: PathBuf,
    /// How many points were played.
    pub points: u32,
    /// How many matches were played at each.
    pub seeds: u32,
    /// How many of all the matches failed, and so are in no statistic.
    pub failed_matches: u64,
    /// How many were taken from an earlier command's folder, and not played again.
    #[serde(skip)]
    pub reused_matches: u64,
    /// Whether an outside program played them.
    pub outside_program: bool,
    /// Whether the game gives the same match for the same seed. If not, drift is judged unpaired.
    pub repeats: bool,
    /// Whether the game ignored its seed, so that each point's figures are those of one match.
    pub rests_on_one_match: bool,
    /// Every check: those that failed first, with the worst at the top.
    pub checks: Vec<Check>,
    /// How drift was judged, if there is a baseline to drift from.
    pub drift_rule: Option<DriftRule>,
    /// The smallest change in each headline metric that would have been caught, if seed noise is allowed for.
    pub detectable: Vec<Detectable>,
    /// The parameters that differ from the baseline's, if there is one.
    pub parameter_changes: Option<Vec<ParameterChange>>,
    /// The baseline that was written, if one was.
    pub blessed: Option<PathBuf>,
    /// The command that makes these results the baseline.
    pub bless_command: String,
}

impl Verdict {
    /// Whether every check passed.
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// The checks that failed, the worst first.
    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| !check.passed)
    }
}

/// What makes a drift fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DriftRule {
    /// It is over its tolerance and beyond seed noise.
    BeyondNoise,
    /// It is over its tolerance, as `check.allow_noise` is false.
    NoiseNotAllowed,
    /// It is over its tolerance, as nothing is random.
    NothingRandom,
    /// It is over its tolerance, as there are too few seeds to judge noise.
    TooFewSeeds,
    /// It is over its tolerance, as the baseline is of the first format, which holds too little to judge noise.
    OldBaseline,
}

/// The smallest change in a metric's mean that fails the gate 19 times in 20, even if it is at one point only.
///
/// Each size is a share of the mean or, for a yes/no metric, of its whole range: 0.03 is 3% or 3 points. It is
/// `None` if there are too few values to catch any change.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Detectable {
    /// The metric's name.
    pub metric: String,
    /// Whether the metric is yes or no.
    pub is_share: bool,
    /// The size, given the noise that was measured between this run and the baseline's.
    pub in_this_run: Option<f64>,
    /// The size if the change also reshuffled every random number, so that pairing by seed removed no noise.
    pub if_reshuffled: Option<f64>,
}

/// One test that the gate makes at many points, such as a band or the drift of one metric.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What is checked.
    pub kind: CheckKind,
    /// Its name, which is the same whether it passes or fails, so that a CI service can follow it from run to run.
    pub name: String,
    /// Whether it has no failure.
    pub passed: bool,
    /// How many points, or other cases of a band, were judged.
    pub cases: u64,
    /// The cases that fail it.
    pub failures: Findings,
    /// The cases that pass, and are worth knowing of: a band whose interval crosses an end, a drift that is over its
    /// tolerance but within seed noise, or failed matches that are allowed.
    pub unsure: Findings,
    /// Whether its numbers are shares, or differences of shares.
    pub is_share: bool,
    #[serde(skip)]
    pub(crate) tolerance: Option<Margin>,
}

impl Check {
    pub(super) fn new(kind: CheckKind, name: String, cases: u64, [failures, unsure]: [Findings; 2]) -> Self {
        Self { kind, name, passed: failures.count == 0, cases, failures, unsure, is_share: false, tolerance: None }
    }
}

/// What a check tests. Failures are reported in this order, as one of an earlier kind often causes those of later kinds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckKind {
    /// No point has more failed matches than `run.allow_failures` allows.
    FailedMatches,
    /// The points are the baseline's.
    Points,
    /// The metrics are the baseline's.
    Metrics,
    /// An `[[expect]]` band is met.
    Band,
    /// A mean or a missing share has not drifted from the baseline's.
    Drift,
}

/// The cases of one check that fail it, or those that are unsure.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// How many there are.
    pub count: u64,
    /// The worst few, from the worst down.
    pub worst: Vec<Finding>,
    /// How far the worst is from its bound or its baseline, as a share. Checks that fail are sorted by it.
    #[serde(skip)]
    pub(super) severity: f64,
    /// In a check of points or metrics, how many of `count` are new. The others are only in the baseline.
    #[serde(skip)]
    pub(crate) came: u64,
}

/// What was found in one case of a check.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The name of the point, the metric, or the case of a band that takes several points.
    pub subject: String,
    /// The point, numbered from 1, if it is about one.
    pub point: Option<u32>,
    /// How many matches failed at the points that it rests on.
    pub failed_matches: u64,
    /// Its numbers.
    #[serde(flatten)]
    pub detail: FindingDetail,
    /// A match that shows it.
    pub replay: Option<Replay>,
}

/// The numbers of a [`Finding`]. `None` is a statistic that has no value.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "found", rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingDetail {
    /// Some of the point's matches failed.
    FailedMatches,
    /// The point or metric is not in the baseline.
    Came,
    /// The point or metric is only in the baseline.
    Went,
    /// A band's statistic.
    Band(BandFinding),
    /// A number that moved by more than its tolerance.
    Drift(DriftFinding),
}

/// A band's statistic in one case.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BandFinding {
    /// The statistic, as the band's `stat` names it.
    pub stat: String,
    /// Its value.
    pub value: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
    /// The bound that the value is beyond, if it is.
    pub crossed: Option<f64>,
    /// Whether other seeds would very likely leave it on the same side of the bounds.
    pub sure: bool,
    /// The share of matches with no value; the greatest, if it rests on several points.
    pub missing_share: f64,
    /// Whether `missing_share` is over 1% at a point that has no band on the metric's missing share.
    pub often_missing: bool,
}

/// A mean or a missing share that moved by more than its tolerance at one point.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DriftFinding {
    /// The baseline's value.
    pub was: Option<f64>,
    /// Today's value.
    pub now: Option<f64>,
    /// Whether the move is beyond seed noise, if that can be told.
    pub beyond_noise: Option<bool>,
    /// For a mean, the share of matches with no value, in the baseline and today.
    pub missing_shares: Option<[f64; 2]>,
}

/// A match that shows a finding.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// Its point, numbered from 1.
    pub point: u32,
    /// Its seed.
    pub seed: u64,
    /// Why it was chosen.
    pub reason: ReplayReason,
    /// The metric's value in it.
    pub value: Option<f64>,
    /// The command that replays it.
    pub command: String,
}

/// Why a match was chosen to show a finding.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReplayReason {
    /// It has the point's highest value.
    Highest,
    /// It has the point's lowest value.
    Lowest,
    /// It has no value.
    Missing,
    /// It had this value in the baseline.
    ChangedFrom(Option<f64>),
}
