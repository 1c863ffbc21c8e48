//! `run`

use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{DecimalBytes, HumanDuration};

use super::options::StudyArgs;
use super::terminal;
use super::{Cli, Outcome};
use crate::error::Result;
use crate::number::{brief, count};
use crate::report::{failures, notes, overview::overview};
use crate::results::{Claim, Shard, Table};
use crate::simulator::sweep::SweepRun;
use crate::simulator::{SweepEstimate, SweepOptions, SweepResults};
use crate::text::quote;

/// Play every point on every seed, and write a results folder
///
/// An interrupted run carries on when the same command is given again. The status is 3 if more matches failed than
/// run.allow_failures allows.
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim run configs/capacity_ore.toml --set economy.harvesters=5")]
pub(super) struct Run {
    #[command(flatten)]
    options: StudyArgs,
    /// Check the scenario and estimate the time, disk and memory that it needs, writing nothing
    #[arg(long)]
    dry_run: bool,
    /// Write no matches.csv
    #[arg(long)]
    summary_only: bool,
    /// Play only the Ith of N even shares, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print the results as JSON, with every point's statistics
    #[arg(long)]
    json: bool,
}

/// Prints the outcome of `run` or `merge`.
pub(super) struct SweepPrinter {
    pub started: Instant,
    pub quiet: bool,
    pub json: bool,
}

impl Run {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let printer = SweepPrinter { started: Instant::now(), quiet: self.options.play.quiet, json: self.json };
        let experiment = self.options.experiment(cli);
        let options = SweepOptions { summary_only: self.summary_only, shard: self.shard };
        if !self.dry_run {
            return printer.print(&experiment.run_sweep(&options)?, self.shard);
        }
        let estimate = experiment.estimate_sweep(&options)?;
        if self.json { terminal::print_json(&estimate) } else { terminal::print(describe(&estimate)) }?;
        estimate.notes.iter().for_each(terminal::say);
        Ok(Outcome::Done)
    }
}

/// An estimated time, in words.
pub(super) fn duration(seconds: f64) -> String {
    if seconds < 60.0 {
        format!("{:.1} seconds", seconds.max(0.1))
    } else {
        HumanDuration(Duration::from_secs(seconds as u64)).to_string()
    }
}

fn describe(estimate: &SweepEstimate) -> String {
    let SweepEstimate { points, seeds, matches, seconds, .. } = *estimate;
    let time = duration(seconds);
    let about = if estimate.may_stop_early { "at most about" } else { "about" };
    let threads = count(estimate.threads as u64, "thread");
    let [disk, scratch, memory] =
        [estimate.disk_bytes, estimate.scratch_bytes, estimate.memory_bytes].map(DecimalBytes);
    format!(
        "points   {points}\nseeds    {seeds}\nmatches  {matches}\ntime     {about} {time} on {threads}\ndisk     {about} {disk}\n\
         scratch  {about} {scratch} more until it finishes\nmemory   {about} {memory}\n"
    )
}

impl SweepPrinter {
    pub fn print(&self, SweepRun { results, claim }: &SweepRun, shard: Option<Shard>) -> Result<Outcome> {
        let dir = results.dir.display();
        if *claim == Claim::Finished {
            super::say_finished(&results.dir);
        }
        match (&results.tables, shard) {
            _ if self.json => terminal::print_json(results)?,
            (Some(tables), _) => terminal::print(overview(&tables.results, &tables.findings)?)?,
            (None, Some(shard)) => {
                terminal::print(format!("Shard {shard} is finished in {dir}. `merge` joins the shards.\n"))?
            }
            (None, None) => {}
        }
        self.say_notes(results)?;
        if !self.quiet {
            self.say_work_done(results, claim);
        }
        if let (Claim::Fresh(Some(earlier)), None) = (claim, shard) {
            terminal::say(format!(
                "To see what changed: {} compare {} {}",
                terminal::program(),
                quote(earlier),
                quote(&results.dir)
            ));
        }
        Ok(if results.points_over_allowance.is_empty() { Outcome::Done } else { Outcome::MatchesFailed })
    }

    /// Says how many matches were written and how long that took, and how many were reused.
    fn say_work_done(&self, results: &SweepResults, claim: &Claim) {
        let mut sentences = Vec::new();
        if let Some(tables) = results.tables.as_ref().filter(|_| *claim != Claim::Finished) {
            let matches = count(results.matches, "match");
            let points = count(tables.results.sweep.points.into(), "point");
            let seconds = brief((self.started.elapsed().as_secs_f64() * 100.0).ceil() / 100.0);
            sentences.push(format!("Wrote {matches} at {points} to {} in {seconds} s.", results.dir.display()));
        }
        if results.reused_matches > 0 && *claim != Claim::Finished {
            sentences.push(super::reused(results.reused_matches));
        }
        if !sentences.is_empty() {
            terminal::say(sentences.join(" "));
        }
    }

    fn say_notes(&self, results: &SweepResults) -> Result<()> {
        let Some(tables) = &results.tables else {
            if results.failed_matches > 0 {
                let (matches, list) =
                    (count(results.failed_matches, "match"), results.dir.join(Table::Failures.file()));
                terminal::note(format!("{matches} failed: see {}.", list.display()));
            }
            return Ok(());
        };
        let asides = tables.findings.asides.iter().filter(|_| !self.quiet);
        for note in tables.findings.notes.iter().chain(asides) {
            terminal::note(notes::sentence(&tables.results.sweep, note));
        }
        failures::first(&tables.results)?.into_iter().for_each(terminal::say);
        Ok(())
    }
}
