//! `merge`

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::run::SweepPrinter;
use super::{Cli, Outcome};
use crate::error::{Error, Result, gather};

/// Join the shards of a run into the folder that one machine would have written
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim merge results/full.shard-*-of-8 --out results/full")]
pub(super) struct Merge {
    /// Each shard's folder, in any order; a * stands for any part of a name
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
        let printer = SweepPrinter { started: Instant::now(), quiet: self.quiet, json: false };
        let shards = gather(self.shards.iter().map(|path| expand_wildcards(path)))?.concat();
        printer.print(&cli.simulator(None, self.quiet).run_merge(&shards, &self.out, self.overwrite)?, None)
    }
}

/// The folders that a path with `*` in it matches. PowerShell and cmd leave this to the program.
fn expand_wildcards(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(text) = path.to_str().filter(|text| text.contains('*') && !path.exists()) else {
        return Ok(vec![path.into()]);
    };
    // Only `*` is special, so that a folder such as `runs [old]` needs no escaping.
    let pattern = text.split('*').map(glob::Pattern::escape).collect::<Vec<_>>().join("*");
    let matches = glob::glob(&pattern).map_err(|cause| Error::input(format!("{text}: {}", cause.msg)))?;
    let folders: Vec<PathBuf> = matches.flatten().filter(|found| found.is_dir()).collect();
    if folders.is_empty() { Err(Error::input(format!("no folder matches {text}"))) } else { Ok(folders) }
}
