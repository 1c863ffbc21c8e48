//! `report`

use std::path::PathBuf;

use clap::Args;

use super::{Cli, Outcome, terminal};
use crate::error::Result;

/// Draw a results folder's report.html again
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim report results/capacity_ore")]
pub(super) struct Report {
    /// The folder that `run` or `merge` wrote
    dir: PathBuf,
}

impl Report {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let path = cli.simulator.report(&self.dir)?;
        terminal::print(format!("Wrote {}\n", path.display()))?;
        Ok(Outcome::Done)
    }
}
