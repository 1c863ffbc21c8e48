//! The gate: holds a sweep's results to design bands and to a committed baseline.
//!
//! A check is one band, or one number's drift, over all its points. However many points fail it, it fails once and
//! keeps the worst, so the size of a [`Verdict`] does not grow with the grid.
//!
//! [`bands`] judges the bands. [`baseline`] is the file, [`drift`] holds each number to it within its [`tolerance`],
//! and [`coverage`] finds the points and metrics that came or went.

mod bands;
pub(crate) mod baseline;
mod coverage;
mod drift;
mod profile;
mod tolerance;
pub(crate) mod verdict;
mod worst;

use std::collections::BTreeMap;

use self::baseline::Baseline;
use self::tolerance::Tolerance;
use self::verdict::{Check, CheckKind, Finding, FindingDetail, Verdict};
use self::worst::Worst;
use super::band::Band;
use super::parameters::Parameters;
use super::{depends_on_seed, naming};
use crate::context::Context;
use crate::error::{Diagnostic, Result, both};
use crate::results::Results;
use crate::runner::plan::Plan;

/// A finished sweep, ready to be judged.
pub(crate) struct Gate<'a> {
    plan: &'a Plan,
    results: &'a Results,
    context: &'a Context,
    /// How many matches failed at each point that has any failure.
    failures: BTreeMap<u32, u64>,
}

/// Refuses the mistakes in a scenario's bands and tolerances that can be found before anything is played.
///
/// An outside program may first give a metric late in a run, so its unknown metric names are not refused yet.
pub(crate) fn refuse_mistakes(plan: &Plan) -> Result<()> {
    let is_outside = plan.scenario.program().is_some();
    let bands = plan.scenario.gate.bands.iter().filter(|band| !is_outside || plan.metric(&band.keys.metric).is_ok());
    let tolerances = if is_outside { Ok(()) } else { tolerance::refuse_unknown_names(plan, &[]) };
    both(Band::resolve_all(bands, plan), tolerances).map(drop)
}

impl<'a> Gate<'a> {
    pub fn new(plan: &'a Plan, results: &'a Results, context: &'a Context) -> Result<Self> {
        if results.sweep.metrics.is_empty() {
            let help = "turn text into a yes/no metric under [derived], as in `timed_out = 'ended_by == \"timeout\"'`";
            return Err(Diagnostic::new("nothing to check: no metric is a number").help(help.to_owned()).into());
        }
        Ok(Self { plan, results, context, failures: results.failures_by_point()? })
    }

    /// Whether every point is within `run.allow_failures`.
    pub fn allows_failures(&self) -> bool {
        self.failures.values().all(|&failed| self.allows(failed))
    }

    fn allows(&self, failed: u64) -> bool {
        self.plan.scenario.run.allows_failures(failed, self.results.sweep.seeds.into())
    }

    /// Makes every check, in parallel on the current thread pool. `parameters` are those of today's scenario.
    pub fn judge(&self, baseline: Option<Baseline>, parameters: &Parameters) -> Result<Verdict> {
        let (plan, sweep) = (self.plan, &self.results.sweep);
        let recorded_metrics = baseline.as_ref().map_or(&[][..], |baseline| &baseline.metrics);
        let names = tolerance::refuse_unknown_names(plan, recorded_metrics);
        let (bands, ()) = both(Band::resolve_all(&plan.scenario.gate.bands, plan), names)?;
        let parameter_changes = baseline.as_ref().map(|baseline| {
            let mut changes = parameters.changes_from(&baseline.parameters);
            changes.retain(|change| !change.is_new_default(&plan.scenario));
            changes
        });

        let (bands, drift) = rayon::join(
            || bands::judge(self, &bands),
            || baseline.map(|baseline| drift::judge(self, baseline, &Tolerance::all(plan))).transpose(),
        );
        let drift = drift?.unwrap_or_default();
        let mut checks: Vec<Check> = self.check_failures()?.into_iter().chain(bands?).chain(drift.checks).collect();
        // The sort is stable, so ties keep the order of the bands and of the metrics.
        let group = |check: &Check| (check.passed, check.kind);
        checks.sort_by(|a, b| group(a).cmp(&group(b)).then(b.failures.severity.total_cmp(&a.failures.severity)));
        Ok(Verdict {
            scenario: plan.scenario.source.name(),
            passed: checks.iter().all(|check| check.passed),
            dir: self.results.dir.clone(),
            points: sweep.points,
            seeds: sweep.seeds,
            failed_matches: self.failures.values().sum(),
            reused_matches: 0,
            outside_program: sweep.outside_program,
            repeats: !sweep.unrepeatable,
            rests_on_one_match: sweep.ignores_seed,
            checks,
            drift_rule: drift.rule,
            detectable: drift.detectable,
            parameter_changes,
            blessed: None,
            bless_command: String::new(),
        })
    }

    /// The check of `run.allow_failures`. An outside program always has it, and a Rust model only if a match failed.
    fn check_failures(&self) -> Result<Option<Check>> {
        let sweep = &self.results.sweep;
        if !sweep.outside_program && self.failures.is_empty() {
            return Ok(None);
        }
        let (mut excessive, mut allowed) = (Worst::default(), Worst::default());
        for (&point, &failed) in &self.failures {
            let list = if self.allows(failed) { &mut allowed } else { &mut excessive };
            list.add(failed as f64, point);
        }
        let [excessive, allowed] = [excessive, allowed]
            .map(|points| points.into_findings(|point| self.finding_at(point, FindingDetail::FailedMatches)));
        let name = "failed matches within run.allow_failures".into();
        Ok(Some(Check::new(CheckKind::FailedMatches, name, sweep.points.into(), [excessive?, allowed?])))
    }

    /// Whether a statistic could have come out otherwise on other seeds.
    fn is_random(&self) -> bool {
        depends_on_seed(&self.results.sweep)
    }

    fn finding_at(&self, point: u32, detail: FindingDetail) -> Result<Finding> {
        Ok(Finding {
            subject: naming::describe_point(&self.results.sweep, point, &self.results.cells_at(point)?),
            point: Some(point + 1),
            failed_matches: self.failures.get(&point).copied().unwrap_or(0),
            detail,
            replay: None,
        })
    }
}
