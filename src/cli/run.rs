//! `run`

use std::time::Instant;

use clap::Args;
use indicatif::{DecimalBytes, HumanDuration};

use super::options::PlayMany;
use super::terminal;
use super::{Cli, Outcome};
use crate::error::Result;
use crate::number::{brief, count};
use crate::report::html;
use crate::report::notes::sentence;
use crate::report::overview::overview;
use crate::results::{self, Claim, Folder, Recording, Results, Shard, Sweep};
use crate::runner::Runner;
use crate::study::findings::{self, Findings};
use crate::text::quote;

/// Play every point on every seed, and write a results folder
///
/// An interrupted run carries on when the same command is given again.
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim run configs/capacity_ore.toml --set economy.harvesters=5")]
pub(super) struct Run {
    #[command(flatten)]
    options: PlayMany,
    /// Check the scenario and estimate the time and disk that it needs, writing nothing
    #[arg(long)]
    dry_run: bool,
    /// Write no matches.csv
    #[arg(long)]
    summary_only: bool,
    /// Play only the Ith of N even shares, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Run {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let (started, options) = (Instant::now(), &self.options);
        let experiment = options.experiment(cli);
        let (plan, context) = experiment.plan()?;
        let (runner, sweep) = (Runner::new(&plan, &context), Sweep::of(&plan, self.summary_only, self.shard));
        if self.dry_run {
            return dry_run(&runner, &sweep);
        }
        let suffix = self.shard.map_or(String::new(), |Shard { index, count }| format!(".shard-{index}-of-{count}"));
        let (dir, overwrite, quiet) = (experiment.dir(&suffix), options.overwrite, options.play.quiet);
        let (mut folder, claim) = results::record(&runner, Recording { command: "run", dir: &dir, sweep, overwrite })?;
        drop(runner);
        context.install(|| conclude(&mut folder, &claim, started, quiet))
    }
}

fn dry_run(runner: &Runner, sweep: &Sweep) -> Result<Outcome> {
    let (seconds, bytes) = results::estimate(runner, sweep)?;
    let time = if seconds < 60.0 {
        format!("{:.1} seconds", seconds.max(0.1))
    } else {
        HumanDuration(std::time::Duration::from_secs(seconds as u64)).to_string()
    };
    let about = if sweep.precision.is_some() { "at most about" } else { "about" };
    terminal::print(format!(
        "points   {}\nseeds    {}\nmatches  {}\ntime     {about} {time} on {}\ndisk     {about} {}\n",
        sweep.points,
        sweep.seeds,
        sweep.matches_in(sweep.points),
        count(runner.context.threads() as u64, "thread"),
        DecimalBytes(bytes as u64),
    ))?;
    findings::left_out(sweep).for_each(|note| terminal::say(sentence(sweep, &note)));
    Ok(Outcome::Done)
}

/// Tells the user what a finished folder holds.
pub(super) fn conclude(folder: &mut Folder, claim: &Claim, started: Instant, quiet: bool) -> Result<Outcome> {
    let dir = folder.dir.display().to_string();
    if *claim == Claim::Finished {
        super::say_finished(&folder.dir);
    }
    if let Some(shard) = folder.manifest.sweep.as_ref().and_then(|sweep| sweep.shard) {
        terminal::print(format!("Shard {shard} is finished in {dir}. `merge` joins the shards.\n"))?;
        return Ok(Outcome::Done);
    }
    let results = Results::of(folder)?;
    let findings = Findings::of(&results)?;
    findings.write_tables(folder)?;
    terminal::print(overview(&results, &findings)?)?;
    if *claim != Claim::Finished || !folder.dir.join(results::REPORT).exists() {
        html::write(&results, &findings)?;
    }
    let notes = findings.notes.iter().chain(findings.asides.iter().filter(|_| !quiet));
    notes.for_each(|note| terminal::say(format!("note: {}", sentence(&results.sweep, note))));
    if !quiet && *claim != Claim::Finished {
        let (matches, points) = (count(findings.matches, "match"), count(results.sweep.points.into(), "point"));
        let seconds = brief((started.elapsed().as_secs_f64() * 100.0).ceil() / 100.0);
        terminal::say(format!("Wrote {matches} at {points} to {dir} in {seconds} s."));
    }
    if let Claim::Fresh(Some(earlier)) = claim {
        let command = format!("{} compare {} {}", terminal::program(), quote(earlier), quote(&folder.dir));
        terminal::say(format!("To see what changed: {command}"));
    }
    Ok(Outcome::Done)
}
