//! `report`

use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use super::terminal;
use crate::error::Result;
use crate::report::html;
use crate::results::{Results, Table};
use crate::study::findings::Findings;

/// The report reads only a little of a larger table, and checking it would mean reading it all.
const MOST_BYTES_CHECKED: u64 = 100_000_000;

/// Draw a results folder's report.html again
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim report results/capacity_ore")]
pub(super) struct Report {
    /// The folder that `run` or `merge` wrote
    dir: PathBuf,
}

impl Report {
    pub fn run(self) -> Result<Outcome> {
        let bytes = |table: &Table| self.dir.join(table.file()).metadata().map_or(0, |file| file.len());
        let is_checked = |table: &Table| *table == Table::Summary || bytes(table) <= MOST_BYTES_CHECKED;
        let results = Results::open_even_unfinished(&self.dir)?.allowing_deleted_matches();
        results.verify(Table::ALL.into_iter().filter(is_checked))?;
        let path = html::write(&results, &Findings::of(&results)?)?;
        terminal::print(format!("Wrote {}\n", path.display()))?;
        Ok(Outcome::Done)
    }
}
