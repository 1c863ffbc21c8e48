//! `run`

use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{DecimalBytes, HumanDuration};

use super::options::PlayMany;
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
    options: PlayMany,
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

/// How to tell the user about a finished folder.
pub(super) struct Telling {
    pub started: Instant,
    pub quiet: bool,
    pub json: bool,
}

impl Run {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let telling = Telling { started: Instant::now(), quiet: self.options.play.quiet, json: self.json };
        let (experiment, options) =
            (self.options.experiment(cli), SweepOptions { summary_only: self.summary_only, shard: self.shard });
        if !self.dry_run {
            return telling.tell(&experiment.run_sweep(&options)?, self.shard);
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
    let (about, threads) =
        (if estimate.may_stop_early { "at most about" } else { "about" }, count(estimate.threads as u64, "thread"));
    let [disk, scratch, memory] =
        [estimate.disk_bytes, estimate.scratch_bytes, estimate.memory_bytes].map(DecimalBytes);
    format!(
        "points   {points}\nseeds    {seeds}\nmatches  {matches}\ntime     {about} {time} on {threads}\ndisk     {about} {disk}\n\
         scratch  {about} {scratch} more until it finishes\nmemory   {about} {memory}\n"
    )
}

impl Telling {
    pub fn tell(&self, SweepRun { results, claim }: &SweepRun, shard: Option<Shard>) -> Result<Outcome> {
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
        let reused = if results.reused_matches == 0 {
            String::new()
        } else {
            format!(" {}", super::reused(results.reused_matches))
        };
        match &results.tables {
            Some(tables) if !self.quiet && *claim != Claim::Finished => {
                let (matches, points) =
                    (count(results.matches, "match"), count(tables.results.sweep.points.into(), "point"));
                let seconds = brief((self.started.elapsed().as_secs_f64() * 100.0).ceil() / 100.0);
                terminal::say(format!("Wrote {matches} at {points} to {dir} in {seconds} s.{reused}"));
            }
            _ if !self.quiet && !reused.is_empty() => terminal::say(reused.trim_start()),
            _ => {}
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

    fn say_notes(&self, results: &SweepResults) -> Result<()> {
        let Some(tables) = &results.tables else {
            if results.failed_matches > 0 {
                let (matches, list) =
                    (count(results.failed_matches, "match"), results.dir.join(Table::Failures.file()));
                terminal::say(format!("note: {matches} failed: see {}.", list.display()));
            }
            return Ok(());
        };
        let asides = tables.findings.asides.iter().filter(|_| !self.quiet);
        for note in tables.findings.notes.iter().chain(asides) {
            terminal::say(format!("note: {}", notes::sentence(&tables.results.sweep, note)));
        }
        failures::first(&tables.results)?.into_iter().for_each(terminal::say);
        Ok(())
    }
}
