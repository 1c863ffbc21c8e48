//! `tune`

use clap::Args;

use super::options::StudyArgs;
use super::terminal;
use super::vary_study::{print_estimate, say_reuse};
use super::{Cli, Outcome};
use crate::error::Result;
use crate::report;
use crate::simulator::tune::{TUNED_TOML, TuneRun};
use crate::text::quote;

/// Find values for [tune.vary] that meet [[tune.targets]]
///
/// The winner is confirmed on seeds that the search never saw. Exits 1 unless they show that every target is met.
#[derive(Args)]
#[command(
    after_help = "Example:\n  balance-sim tune configs/tune_economy.toml",
    mut_arg("seeds", |arg| arg.help("Seeds that confirm the winner, and the most that a candidate gets [default: run.seeds, or as many as it takes]"))
)]
pub(super) struct Tune {
    #[command(flatten)]
    options: StudyArgs,
    /// The most matches to play, in place of tune.budget [default: 1000000]
    #[arg(long, value_name = "MATCHES")]
    budget: Option<u64>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// Check the scenario and estimate the matches and time that it needs, writing nothing
    #[arg(long, conflicts_with = "json")]
    dry_run: bool,
}

impl Tune {
    pub fn run(mut self, cli: Cli) -> Result<Outcome> {
        self.options.play.set.extend(self.budget.map(|budget| format!("tune.budget={budget}")));
        let experiment = self.options.experiment(cli);
        if self.dry_run {
            return print_estimate(&experiment.estimate_tune()?);
        }
        let TuneRun { tuned, reuse, interruption, idle_workers } = experiment.run_tune()?;
        say_reuse(reuse, &tuned.dir);
        if self.json {
            terminal::print_json(&tuned)?;
        } else {
            terminal::print(report::tune::text(&tuned))?;
        }
        let tuned_toml = tuned.dir.join(TUNED_TOML);
        if let Some(error) = interruption {
            terminal::say(format!("They are in {}.", tuned_toml.display()));
            return Err(error);
        }
        if let Some(workers) = idle_workers {
            terminal::note(format!(
                "the {workers} workers often stood idle. --set tune.batch={workers} plays more matches, in less time."
            ));
        }
        if !self.options.play.quiet {
            terminal::say(format!("To play these values: {}", experiment.command_on("run", &tuned_toml, "")));
            if tuned.is_met() && tuned.parameters.iter().any(|parameter| parameter.changed) {
                terminal::say(format!(
                    "To write them back: {} apply {} --dry-run",
                    terminal::program(),
                    quote(&tuned.dir)
                ));
            }
        }
        Ok(if tuned.is_met() { Outcome::Done } else { Outcome::Unmet })
    }
}
