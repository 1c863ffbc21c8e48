//! `compare`: compares two runs, or the levels of one run's axis.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Simulator;
use crate::context::Context;
use crate::error::{Diagnostic, Error, Result, both};
use crate::files;
use crate::report::html;
use crate::results::{Folder, Manifest, REPORT, Results, Table};
use crate::study::compare::result::Comparison;
use crate::study::compare::{Comparer, Shared};
use crate::study::parameters::{ParameterChange, Parameters};

const CSV: &str = "compare.csv";

/// What [`Simulator::compare`] compares, and where it writes.
#[derive(Debug, Clone)]
#[must_use]
pub struct CompareOptions {
    /// The earlier results folder and the later one. With `versus`, they are the same.
    runs: [PathBuf; 2],
    /// An axis, and the level of it that the others are compared with.
    versus: Option<(String, String)>,
    out: Option<PathBuf>,
    overwrite: bool,
}

impl CompareOptions {
    /// Compares each point of the results folder `after` with the same point of `before`.
    pub fn runs(before: impl Into<PathBuf>, after: impl Into<PathBuf>) -> Self {
        Self { runs: [before.into(), after.into()], versus: None, out: None, overwrite: false }
    }

    /// Compares each point of one results folder with the point that differs from it only in having this level.
    pub fn versus(dir: impl Into<PathBuf>, axis: impl Into<String>, level: impl Into<String>) -> Self {
        let dir = dir.into();
        Self { versus: Some((axis.into(), level.into())), ..Self::runs(&dir, &dir) }
    }

    /// Writes to this folder, in place of one under `results/` that is named after the later run.
    pub fn out(self, dir: impl Into<PathBuf>) -> Self {
        Self { out: Some(dir.into()), ..self }
    }

    /// Starts afresh, deleting what this tool wrote in the folder.
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    fn compare(&self, context: &Context) -> Result<Comparison> {
        let open = |dir| Results::open(dir, &[Table::Matches, Table::Summary, Table::Stats, Table::Failures]);
        let [before, after] = &self.runs;
        if let Some((axis, level)) = &self.versus {
            let run = open(after)?;
            return self.write(&Shared::versus(&run, axis, level)?, [&run; 2], context);
        }
        let (a, b) = rayon::join(|| open(before), || open(after));
        let (a, b) = both(a, b)?;
        self.write(&Shared::between([&a, &b])?, [&a, &b], context)
    }

    /// Compares what the runs share, and fills the folder.
    fn write(&self, shared: &Shared, runs: [&Results; 2], context: &Context) -> Result<Comparison> {
        self.refuse_if_nothing_shared(shared)?;
        let (dir, comparer) = (self.dir()?, Comparer::new(shared)?);
        let versus = self.versus.iter().map(|(axis, level)| format!("{axis}={level}"));
        let sources: Vec<String> = runs.iter().map(|run| format!("{:?}", run.manifest.files)).chain(versus).collect();
        let manifest = Manifest::of_inputs("compare", sources.iter().map(String::as_bytes), [CSV, REPORT])?;
        let (mut folder, _) = Folder::claim(&dir, manifest, self.overwrite, true, context)?;
        let csv = folder.dir.join(CSV);
        let compared = files::replace_by(&csv, |file| {
            comparer.run(|bytes| {
                context.check_cancelled()?;
                file.write_all(bytes).map_err(Error::writing(&csv))
            })
        })?;
        let comparison =
            Comparison { versus: self.versus.clone(), csv, parameter_changes: parameter_changes(runs), ..compared };
        folder.write(REPORT, html::compare::page(&comparison).as_bytes())?;
        folder.finish()?;
        Ok(comparison)
    }

    fn refuse_if_nothing_shared(&self, shared: &Shared) -> Result<()> {
        let Some(what) = shared.lacks() else { return Ok(()) };
        let [a, b] = self.runs.each_ref().map(|dir| dir.display());
        let refusal = Diagnostic::new(match self.versus {
            Some(_) => format!("{b} has no {what} to compare"),
            None => format!("{a} and {b} have no {what} in common"),
        });
        Err(shared.notes.iter().map(ToString::to_string).fold(refusal, Diagnostic::help).into())
    }

    /// The folder to write. It must not be, or hold, either of the runs.
    fn dir(&self) -> Result<PathBuf> {
        let [before, after] = self.runs.each_ref().map(|dir| dir.canonicalize().map_err(Error::reading(dir)));
        let (before, after) = (before?, after?);
        let named = || Path::new("results").join(after.file_name().unwrap_or_default()).with_added_extension("compare");
        let dir = self.out.clone().unwrap_or_else(named);
        if dir.canonicalize().is_ok_and(|dir| before.starts_with(&dir) || after.starts_with(&dir)) {
            let message = format!("{} holds a run to be compared: give --out another folder", dir.display());
            return Err(Error::input(message));
        }
        Ok(dir)
    }
}

impl Simulator {
    /// Says which metrics went up or down, pairing matches by seed, and writes every comparison to `compare.csv`.
    pub fn compare(&self, options: &CompareOptions) -> Result<Comparison> {
        let context = self.context()?;
        context.install(|| options.compare(&context))
    }
}

/// The parameters that differ between two runs. It lists none if either folder's `scenario.toml` cannot be read, since
/// the tables can still be compared.
fn parameter_changes(runs: [&Results; 2]) -> Vec<ParameterChange> {
    let [before, after] = runs.map(|run| Parameters::of(&run.saved()?));
    before.ok().zip(after.ok()).map(|(before, after)| after.changes_from(&before)).unwrap_or_default()
}
