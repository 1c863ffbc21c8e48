//! `export`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Cli, Outcome, terminal};
use crate::error::Result;
use crate::report::export::{Tables, semicolon, workbook};
use crate::results::Folder;

/// Write a results folder's tables for a spreadsheet, into that folder
///
/// An earlier export is replaced, unless you have edited it.
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim export results/capacity_ore --format xlsx")]
pub(super) struct Export {
    /// The folder that `run`, `merge`, `check`, `compare`, `tune` or `sensitivity` wrote
    dir: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value_t = Format::Xlsx)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// results.xlsx, with a sheet for each table
    Xlsx,
    /// A copy of each table with semicolons and decimal commas
    CsvSemicolon,
}

impl Export {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let mut folder = Folder::reopen(&self.dir)?;
        let tables = Tables::of(&folder)?;
        tables.partial_notice().iter().for_each(terminal::note);
        let paths = match self.format {
            Format::Xlsx => {
                let (path, notes) = workbook::export(&tables, &mut folder, &cli.simulator.context()?)?;
                notes.iter().for_each(terminal::note);
                vec![path]
            }
            Format::CsvSemicolon => semicolon::export(&tables, &mut folder)?,
        };
        paths.iter().try_for_each(|path| terminal::print(format!("Wrote {}\n", path.display())))?;
        Ok(Outcome::Done)
    }
}
