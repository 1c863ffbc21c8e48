//! Finds the points and metrics that came or went since the baseline was written.

use super::Gate;
use super::baseline::BaselineRow;
use super::verdict::{Check, CheckKind, Finding, FindingDetail, Findings};
use super::worst::MOST_KEPT;
use crate::model::Declaration;
use crate::stats::Stats;
use crate::stats::difference::{Confidence, Sample};
use crate::stats::noise::Noise;
use crate::study::quantity::Quantity;
use crate::text::one_line;

/// The points or metrics that came, and those that went.
#[derive(Default)]
pub(super) struct Turnover {
    /// Those that are not in the baseline.
    pub came: NameList,
    /// Those that are only in the baseline.
    pub went: NameList,
}

/// A count of points or metrics, with the names of the first few.
#[derive(Default)]
pub(super) struct NameList {
    count: u64,
    names: Vec<String>,
}

impl NameList {
    /// Whether the next one would be named.
    pub fn has_room(&self) -> bool {
        self.names.len() < MOST_KEPT
    }

    /// Counts one more. It needs a `name` only if [`Self::has_room`].
    pub fn add(&mut self, name: Option<String>) {
        self.count += 1;
        if self.has_room() {
            self.names.extend(name);
        }
    }

    fn into_findings(self, detail: FindingDetail) -> impl Iterator<Item = Finding> {
        let finding =
            move |subject| Finding { subject, point: None, failed_matches: 0, detail: detail.clone(), replay: None };
        self.names.into_iter().map(finding)
    }
}

impl Turnover {
    pub fn into_findings(self) -> Findings {
        let Self { came, went } = self;
        Findings {
            count: came.count + went.count,
            came: came.count,
            severity: 0.0,
            worst: came.into_findings(FindingDetail::Came).chain(went.into_findings(FindingDetail::Went)).collect(),
        }
    }
}

/// The metrics that only one of the baseline and today's run has.
///
/// An outside program's metrics are the keys of its replies, and a rare key may by luck be in no reply of a run. So
/// such a metric is taken to have been left out of every reply on the other side, and it fails only if that
/// difference is beyond noise at some point.
pub(super) struct LoneMetrics(Vec<LoneMetric>);

struct LoneMetric {
    name: String,
    came: bool,
    /// Its place among today's metrics if it came, and among the baseline's if it went.
    place: usize,
    /// What a reply that leaves it out counts as, if not as missing.
    default: Option<f64>,
    has_failed: bool,
}

impl LoneMetrics {
    /// With `allows_noise` false, every one of them fails.
    pub fn new(gate: &Gate, recorded: &[String], allows_noise: bool) -> Self {
        let scenario = &gate.plan.scenario;
        let today: Vec<String> = gate.plan.metrics.iter().map(|metric| one_line(&metric.name).into()).collect();
        let is_derived = |name: &str| scenario.root.get("derived").is_some_and(|table| table.get(name).is_some());
        let mut lone = Vec::new();
        for (came, these, those) in [(true, &today[..], recorded), (false, recorded, &today[..])] {
            for (place, name) in these.iter().enumerate().filter(|(_, name)| !those.contains(name)) {
                let may_be_luck = allows_noise && gate.results.sweep.outside_program && !is_derived(name);
                let default = Declaration::lookup(&scenario.metrics, name, |declaration| declaration.default);
                lone.push(LoneMetric { name: name.clone(), came, place, default, has_failed: !may_be_luck });
            }
        }
        Self(lone)
    }

    /// Judges them at a point that both runs have.
    pub fn judge_at(&mut self, was: &[BaselineRow], now: &[Stats], confidence: &Confidence) {
        for lone in self.0.iter_mut().filter(|lone| !lone.has_failed) {
            // Where no reply has the metric, its mean is its default. If it has no default, its missing share is 1.
            let quantity = Quantity { metric: lone.place, of_missing: lone.default.is_none() };
            let seen =
                if lone.came { quantity.sample(&now[lone.place]) } else { was[lone.place].sample(quantity.of_missing) };
            let left_out = Sample { mean: lone.default.unwrap_or(1.0), sd: 0.0, ..seen };
            let noise = Noise::unpaired([left_out, seen], quantity.of_missing);
            lone.has_failed = (seen.mean - left_out.mean).abs() > noise.threshold(confidence);
        }
    }

    /// The check that no metric came or went, among `metrics` of them in all.
    pub fn into_check(self, metrics: u64) -> Check {
        let (mut failed, mut by_luck) = (Turnover::default(), Turnover::default());
        for lone in self.0 {
            let turnover = if lone.has_failed { &mut failed } else { &mut by_luck };
            let list = if lone.came { &mut turnover.came } else { &mut turnover.went };
            list.add(Some(lone.name));
        }
        let findings = [failed, by_luck].map(Turnover::into_findings);
        Check::new(CheckKind::Metrics, "the same metrics as the baseline".into(), metrics, findings)
    }
}
