//! `run` and `merge`: plays a sweep into a folder, or joins its shards, and then writes its findings and its report.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Experiment, Simulator, SweepResults};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::report::html;
use crate::report::notes::sentence;
use crate::results::{self, Claim, Folder, REPORT, Recorded, Recording, Results, Shard, Sweep};
use crate::runner::plan::Plan;
use crate::scenario::Scenario;
use crate::study::band;
use crate::study::findings::{self, Findings};

/// The options of [`Experiment::sweep_with`]. Each is the option of `run` that has the same name.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct SweepOptions {
    pub(crate) summary_only: bool,
    pub(crate) shard: Option<Shard>,
}

impl SweepOptions {
    /// Writes no `matches.csv`.
    pub fn summary_only(self, summary_only: bool) -> Self {
        Self { summary_only, ..self }
    }

    /// Plays only share number `index`, counted from 1, of `count` even shares. [`Simulator::merge`] joins them.
    pub fn shard(self, index: u32, count: u32) -> Self {
        Self { shard: Some(Shard { index, count }), ..self }
    }
}

/// The time, disk and memory that a sweep would take, estimated from a small sample of its matches.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepEstimate {
    /// The points that would be played.
    pub points: u32,
    /// Seeds a point.
    pub seeds: u32,
    /// The matches that would be played.
    pub matches: u64,
    /// Whether `run.precision` may stop points early, so that these figures are upper bounds.
    pub may_stop_early: bool,
    /// The threads that the time is for.
    pub threads: usize,
    /// The time that it would take.
    pub seconds: f64,
    /// The size of the finished folder.
    pub disk_bytes: u64,
    /// Further disk that it would need until it finishes.
    pub scratch_bytes: u64,
    /// The most memory that it would need, apart from the models' own.
    pub memory_bytes: u64,
    /// Sentences about points that would be left out.
    pub notes: Vec<String>,
}

/// A sweep that has been played, with what only the command line needs to know.
pub(crate) struct SweepRun {
    pub results: SweepResults,
    /// What the folder held before.
    pub claim: Claim,
}

impl Experiment {
    /// Plays every point on every seed, and writes a results folder with its report, as the `run` command does.
    ///
    /// Failed matches are no error: see [`SweepResults::points_over_allowance`].
    pub fn sweep(&self) -> Result<SweepResults> {
        self.sweep_with(&SweepOptions::default())
    }

    /// [`Self::sweep`], with options.
    pub fn sweep_with(&self, options: &SweepOptions) -> Result<SweepResults> {
        Ok(self.run_sweep(options)?.results)
    }

    /// Checks the scenario and estimates what its sweep would take, as `run --dry-run` does. It writes nothing.
    pub fn estimate_sweep(&self, options: &SweepOptions) -> Result<SweepEstimate> {
        let (plan, context) = self.plan_sweep(options)?;
        let sweep = Sweep::of(&plan, options.summary_only, options.shard);
        let cost = results::estimate(&plan, &context, &sweep)?;
        Ok(SweepEstimate {
            points: sweep.points,
            seeds: sweep.seeds,
            matches: sweep.matches_in(sweep.points),
            may_stop_early: sweep.precision.is_some(),
            threads: context.threads(),
            seconds: cost.seconds,
            disk_bytes: cost.disk_bytes as u64,
            scratch_bytes: cost.scratch_bytes as u64,
            memory_bytes: cost.memory_bytes as u64,
            notes: findings::left_out(&sweep).map(|note| sentence(&sweep, &note)).collect(),
        })
    }

    pub(crate) fn run_sweep(&self, options: &SweepOptions) -> Result<SweepRun> {
        let (mut plan, context) = self.plan_sweep(options)?;
        let suffix = options.shard.map(|Shard { index, count }| format!(".shard-{index}-of-{count}"));
        let recording = Recording {
            command: "run",
            dir: &self.dir(&suffix.unwrap_or_default()),
            overwrite: self.overwrite,
            summary_only: options.summary_only,
            shard: options.shard,
            replay: &|point, seed| self.replay_command(point, seed),
        };
        let Recorded { folder, claim, reused_matches } = results::record(&mut plan, &context, &recording)?;
        let mut results = match options.shard {
            Some(_) => SweepResults::of_shard(&folder)?,
            None => write_findings(folder, &claim, Some(&plan.scenario), &context)?,
        };
        results.reused_matches = if claim == Claim::Finished { results.matches } else { reused_matches };
        Ok(SweepRun { results, claim })
    }

    fn plan_sweep(&self, options: &SweepOptions) -> Result<(Plan, Context)> {
        if let Some(shard) = options.shard.filter(|shard| !shard.is_sound()) {
            return Err(Error::input(format!("there can be no shard {shard}")));
        }
        let (plan, context) = self.plan()?;
        band::check_names(&plan)?;
        Ok((plan, context))
    }
}

impl Simulator {
    /// Joins the shards of a sweep into the folder `out`, as the `merge` command does.
    pub fn merge(&self, shards: &[PathBuf], out: &Path) -> Result<SweepResults> {
        Ok(self.run_merge(shards, out, false)?.results)
    }

    pub(crate) fn run_merge(&self, shards: &[PathBuf], out: &Path, overwrite: bool) -> Result<SweepRun> {
        let context = self.context()?;
        let (folder, claim) = context.install(|| results::merge(shards, out, overwrite, &context))?;
        let scenario = self.stored_scenario(&Results::of(&folder)?);
        Ok(SweepRun { results: write_findings(folder, &claim, scenario.as_ref(), &context)?, claim })
    }

    /// Reads a results folder that `run`, `check` or `merge` wrote. If it is unfinished, this gives what it has so far.
    pub fn read(&self, dir: impl AsRef<Path>) -> Result<SweepResults> {
        let results = Results::open_even_unfinished(dir.as_ref())?.allowing_deleted_matches();
        results.verify(results::Table::ALL.into_iter().filter(|table| *table != results::Table::Matches))?;
        let findings = Findings::of(&results, &self.context()?)?;
        SweepResults::new(results, findings)
    }
}

/// Adds to a finished folder the tables and the report that are drawn from its results.
fn write_findings(
    mut folder: Folder,
    claim: &Claim,
    scenario: Option<&Scenario>,
    context: &Context,
) -> Result<SweepResults> {
    context.install(|| {
        if *claim != Claim::Finished {
            // A report of the unfinished run must not pass for the whole run's, should this be cancelled.
            folder.remove(REPORT)?;
        }
        let results = Results::of(&folder)?;
        let findings = Findings::of(&results, context)?;
        findings.write_tables(&mut folder)?;
        if !folder.dir.join(REPORT).exists() {
            html::write(&results, &findings, scenario)?;
        }
        SweepResults::new(results, findings)
    })
}
