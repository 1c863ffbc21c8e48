//! `tune`

use clap::Args;

use super::options::PlayMany;
use super::terminal;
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
    options: PlayMany,
    /// The most matches to play, in place of tune.budget [default: 1000000]
    #[arg(long, value_name = "MATCHES")]
    budget: Option<u64>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl Tune {
    pub fn run(mut self, cli: Cli) -> Result<Outcome> {
        self.options.play.set.extend(self.budget.map(|budget| format!("tune.budget={budget}")));
        let TuneRun { tuned, was_finished, interruption } = self.options.experiment(cli).run_tune()?;
        if was_finished {
            super::say_finished(&tuned.dir);
        }
        if self.json {
            terminal::print(format!("{:#}\n", serde_json::json!(tuned)))?;
        } else {
            terminal::print(report::tune::text(&tuned))?;
        }
        let tuned_toml = tuned.dir.join(TUNED_TOML);
        if let Some(error) = interruption {
            terminal::say(format!("They are in {}.", tuned_toml.display()));
            return Err(error);
        }
        if !self.options.play.quiet {
            let program = self.options.play.program_words();
            terminal::say(format!("To play these values: {} run {}{program}", terminal::program(), quote(tuned_toml)));
        }
        Ok(if tuned.is_met() { Outcome::Done } else { Outcome::Unmet })
    }
}
