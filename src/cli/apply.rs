//! `apply`

use std::collections::HashSet;
use std::path::PathBuf;

use clap::Args;

use super::{Cli, Outcome, terminal};
use crate::error::Result;
use crate::number::count;
use crate::report;
use crate::simulator::{Applied, ApplyOptions};
use crate::text::quote;

/// Write tuned values back to the data files and scenarios that they came from
///
/// It prints a diff. Nothing else in a file changes, and it changes all the files or none.
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim apply results/goal.tune --dry-run")]
pub(super) struct Apply {
    /// The folder that `tune` wrote
    folder: PathBuf,
    /// Print the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The project's folder, outside which nothing is written [default: the git work tree, or else the current folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl Apply {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let applied = cli.simulator.apply(&self.folder, &ApplyOptions { dry_run: self.dry_run, root: self.root })?;
        let left = applied.left_to_do.iter().map(|left| (&left.change, &*left.reason));
        terminal::print(applied.diff.clone() + &report::apply::left_to_do(left))?;
        terminal::say(summary(&applied, self.dry_run));
        for assignment in &applied.assumed {
            terminal::note(format!("these values were tuned with --set {}, which no file has.", quote(assignment)));
        }
        Ok(Outcome::Done)
    }
}

fn summary(applied: &Applied, dry_run: bool) -> String {
    let values = |how_many: usize| count(how_many as u64, "value");
    let files: HashSet<_> = applied.written.iter().map(|change| &change.file).collect();
    let mut text = match (applied.written.len(), count(files.len() as u64, "file")) {
        (0, _) => "No file was changed.".to_owned(),
        (written, files) if dry_run => format!("Would write {} to {files}. Nothing was changed.", values(written)),
        (written, files) => format!("Wrote {} to {files}.", values(written)),
    };
    if !applied.already_written.is_empty() {
        text += &format!(" Already in place: {}.", values(applied.already_written.len()));
    }
    if !applied.left_to_do.is_empty() {
        text += &format!(" Left to do: {}.", values(applied.left_to_do.len()));
    }
    text
}
