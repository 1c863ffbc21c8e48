//! The gate: holds a sweep's results to design bands and to a committed baseline.
//!
//! A check is one band, or one metric's drift, over all its points. However many points fail it, it fails
//! once and shows the worst, so the size of a verdict does not grow with the grid.

mod bands;
pub(crate) mod baseline;
mod drift;
mod profile;

use self::baseline::Baseline;
pub(crate) use self::drift::Tolerance;
use super::parameters::Parameters;
use crate::error::Result;
use crate::number;
use crate::results::Results;
use crate::runner::plan::Plan;
use crate::scenario::band::Band;

/// How many of a check's failing points are shown.
const MOST_EXAMPLES: usize = 3;

/// All that the gate found.
pub(crate) struct Judgement {
    /// Failures first, the worst at the top.
    pub checks: Vec<Check>,
    /// How the parameters differ from the baseline's, if there is one.
    pub changes: Option<Vec<String>>,
}

pub(crate) struct Check {
    pub kind: Kind,
    /// The same whether it passes or fails, so that a CI service can follow it.
    pub name: String,
    pub failure: Option<Failure>,
}

/// In the order in which failures are told: a changed grid explains the rest, and a band is the design itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Coverage,
    Band,
    Drift,
}

pub(crate) struct Failure {
    pub headline: String,
    /// The worst first.
    pub examples: Vec<Example>,
    /// How many more there are.
    pub more: u64,
    /// A telling match of the worst example.
    pub replay: Option<Replay>,
    /// The worst example's distance from where it should be, as a share.
    severity: f64,
}

pub(crate) struct Example {
    /// The point or the metric.
    pub subject: String,
    pub finding: String,
}

pub(crate) struct Replay {
    pub point: u32,
    pub seed: u64,
    /// As in `gave 512 and now gives 480`.
    pub reason: String,
}

impl Judgement {
    /// Judges the `results` of `plan`, in parallel on the current thread pool.
    pub fn new(
        plan: &Plan,
        results: &Results,
        bands: &[Band],
        baseline: Option<(Baseline, &[Tolerance])>,
        parameters: &Parameters,
    ) -> Result<Self> {
        let changes = baseline.as_ref().map(|(baseline, _)| parameters.changes_from(&baseline.parameters));
        let (bands, drift) = rayon::join(
            || bands::judge(plan, results, bands),
            || baseline.map(|(baseline, tolerances)| drift::judge(plan, results, baseline, tolerances)).transpose(),
        );
        let mut checks: Vec<Check> = bands?.into_iter().chain(drift?.into_iter().flatten()).collect();
        let severity = |check: &Check| check.failure.as_ref().map_or(0.0, |failure| failure.severity);
        let group = |check: &Check| (check.failure.is_none(), check.kind);
        // The sort is stable, so ties keep the order of the bands and of the metrics.
        checks.sort_by(|a, b| group(a).cmp(&group(b)).then(severity(b).total_cmp(&severity(a))));
        Ok(Self { checks, changes })
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Check, &Failure)> {
        self.checks.iter().filter_map(|check| Some((check, check.failure.as_ref()?)))
    }
}

/// Counts the points that fail a check, and keeps the worst.
struct Worst<T> {
    count: u64,
    kept: Vec<(f64, T)>,
}

impl<T> Worst<T> {
    fn new() -> Self {
        Self { count: 0, kept: Vec::new() }
    }

    fn add(&mut self, severity: f64, example: impl FnOnce() -> T) {
        self.count += 1;
        // A tie keeps the earlier point.
        let rank = self.kept.partition_point(|(other, _)| *other >= severity);
        if rank < MOST_EXAMPLES {
            self.kept.insert(rank, (severity, example()));
            self.kept.truncate(MOST_EXAMPLES);
        }
    }

    fn examples(&self) -> impl Iterator<Item = &T> {
        self.kept.iter().map(|(_, example)| example)
    }

    /// The failure, if any point failed.
    fn failure(&self, headline: String, explain: impl Fn(&T) -> (Example, Option<Replay>)) -> Option<Failure> {
        let severity = self.kept.first()?.0;
        let (examples, mut replays): (Vec<_>, Vec<_>) = self.examples().map(explain).unzip();
        let more = self.count - examples.len() as u64;
        Some(Failure { headline, examples, more, replay: replays.swap_remove(0), severity })
    }
}

/// As in `at 3 of 9 points`, or nothing for a scenario of one point.
fn at_points(failing: u64, all: u64) -> String {
    if all == 1 {
        String::new()
    } else {
        format!(" at {} of {}", indicatif::HumanCount(failing), number::count(all, "point"))
    }
}

/// Two numbers to a few digits, or to all of them if it takes that to tell them apart.
fn side_by_side(numbers: [f64; 2], is_share: bool) -> [String; 2] {
    let short = numbers.map(if is_share { number::percent } else { number::brief });
    let in_full = |value| if is_share { number::text(value * 100.0) + "%" } else { number::text(value) };
    if short[0] == short[1] { numbers.map(in_full) } else { short }
}

fn noise(is_beyond: bool) -> &'static str {
    if is_beyond { ", beyond seed noise" } else { ", within seed noise" }
}
