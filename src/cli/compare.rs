//! `compare`

use std::path::PathBuf;

use clap::Args;

use super::options::thread_count;
use super::terminal;
use super::{Cli, Outcome};
use crate::error::Result;
use crate::simulator::CompareOptions;

/// Say which metrics went up or down from one run to another, or from one level of an axis to the others
#[derive(Args)]
#[command(after_help = "Examples:
  balance-sim compare results/economy.1 results/economy
  balance-sim compare results/depots --versus depot=hq_only")]
pub(super) struct Compare {
    /// The results folder from before the change, or the only one with --versus
    #[arg(value_name = "A")]
    before: PathBuf,
    /// The results folder from after it
    #[arg(value_name = "B", required_unless_present = "versus")]
    after: Option<PathBuf>,
    /// Compare each point with the one that differs from it only in having this level
    #[arg(long, value_name = "AXIS=LEVEL", value_parser = axis_and_level, conflicts_with = "after")]
    versus: Option<(String, String)>,
    /// The folder to write compare.csv in [default: results/<B's name>.compare]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Start afresh, deleting what this tool wrote in the folder
    #[arg(long)]
    overwrite: bool,
    /// Threads to read on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
    /// Show only results and notes
    #[arg(long, short)]
    quiet: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let options = match self.versus {
            Some((axis, level)) => CompareOptions::versus(self.before, axis, level),
            None => CompareOptions::runs(self.before, self.after.unwrap_or_default()),
        };
        let options = self.out.iter().fold(options.overwrite(self.overwrite), CompareOptions::out);
        let comparison = cli.simulator(self.threads, self.quiet).compare(&options)?;

        if self.json { terminal::print_json(&comparison) } else { terminal::print(comparison.to_string()) }?;
        comparison.notes.iter().for_each(terminal::note);
        if !self.quiet {
            terminal::say(format!("Wrote every comparison to {}.", comparison.csv.display()));
        }
        Ok(Outcome::Done)
    }
}

fn axis_and_level(text: &str) -> Result<(String, String), &'static str> {
    let (axis, level) = text.split_once('=').ok_or("expected AXIS=LEVEL, as in depot=hq_only")?;
    Ok((axis.trim().into(), level.trim().into()))
}
