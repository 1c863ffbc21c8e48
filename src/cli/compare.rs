//! `compare`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::thread_count;
use super::terminal;
use super::{Cli, Outcome};
use crate::context::Context;
use crate::error::{Error, Result, both};
use crate::files;
use crate::report::comparison::comparison;
use crate::results::{Folder, Manifest, Results, Table};
use crate::study::compare::Comparison;
use crate::study::parameters::Parameters;

const CSV: &str = "compare.csv";

/// Say which metrics went up or down from one run to another, pairing their matches by seed
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim compare results/economy.1 results/economy")]
pub(super) struct Compare {
    /// The results folder from before the change
    #[arg(value_name = "A")]
    before: PathBuf,
    /// The results folder from after it
    #[arg(value_name = "B")]
    after: PathBuf,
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
}

impl Compare {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let context = cli.simulator(self.threads, self.quiet).context()?;
        context.install(|| self.compare(&context))
    }

    fn compare(&self, context: &Context) -> Result<Outcome> {
        let open = |dir| Results::open(dir, &[Table::Matches, Table::Summary, Table::Stats]);
        let (a, b) = rayon::join(|| open(&self.before), || open(&self.after));
        let runs: [Results; 2] = both(a, b)?.into();
        let (dir, compared) = (self.dir()?, Comparison::new(&runs)?);
        // The tables can be compared even if someone has tidied away a scenario.
        let [before, after] = runs.each_ref().map(|run| Parameters::of(&run.saved()?));
        let changes = before.ok().zip(after.ok()).map(|(before, after)| after.changes_from(&before));

        let sources = runs.each_ref().map(|run| format!("{:?}", run.manifest.files));
        let manifest = Manifest::of_inputs("compare", sources.iter().map(String::as_bytes), [CSV])?;
        let (mut folder, _) = Folder::claim(&dir, manifest, self.overwrite, true, context)?;
        let path = folder.dir.join(CSV);
        let digest = files::replace_by(&path, |file| {
            compared.run(|bytes| {
                context.check_cancelled().and_then(|()| file.write_all(bytes).map_err(Error::writing(&path)))
            })
        })?;
        folder.finish()?;

        terminal::print(comparison(&compared, &digest, &changes.unwrap_or_default())?)?;
        compared.shared.notes.iter().for_each(|note| terminal::say(format!("note: {note}")));
        if !self.quiet {
            terminal::say(format!("Wrote every comparison to {}.", path.display()));
        }
        Ok(Outcome::Done)
    }

    /// The folder to write, which must not displace either run.
    fn dir(&self) -> Result<PathBuf> {
        let [before, after] = [&self.before, &self.after].map(|dir| dir.canonicalize().map_err(Error::reading(dir)));
        let (before, after) = (before?, after?);
        let named = || Path::new("results").join(after.file_name().unwrap_or_default()).with_added_extension("compare");
        let dir = self.out.clone().unwrap_or_else(named);
        if dir.canonicalize().is_ok_and(|dir| before.starts_with(&dir) || after.starts_with(&dir)) {
            return Err(Error::input(format!(
                "{} holds a run to be compared: give --out another folder",
                dir.display()
            )));
        }
        Ok(dir)
    }
}
