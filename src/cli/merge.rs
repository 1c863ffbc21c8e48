//! `merge`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::{Cli, Outcome};
use crate::error::Result;
use crate::results;

/// Join the shards of a run into the folder that one machine would have written
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim merge results/full.shard-*-of-8 --out results/full")]
pub(super) struct Merge {
    /// Each shard's folder, in any order
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Start afresh, deleting what this tool wrote in the folder
    #[arg(long)]
    overwrite: bool,
    /// Show only results and notes
    #[arg(long, short)]
    quiet: bool,
}

impl Merge {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let (started, context) = (Instant::now(), cli.simulator(None, self.quiet).context()?);
        let (folder, claim) = results::merge(&self.shards, &self.out, self.overwrite, &context)?;
        super::run::conclude(&folder, &claim, started, self.quiet)
    }
}
