//! `apply`: writes the values that `tune` found back to the files that they came from.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Simulator;
use crate::error::{Diagnostic, Error, Result};
use crate::files::{self, Draft};
use crate::results::Folder;
use crate::scenario::Scenario;
use crate::scenario::changes::{Change, PatchedFile, TunedValue};
use crate::scenario::project::Project;
use crate::scenario::selector::Setting;
use crate::scenario::tuned::relative_path;
use crate::source::Source;
use crate::study::tune::{TuneVerdict, Tuned};
use crate::{cell, report};

/// The changes, for people and their scripts. `apply` never reads it.
pub(super) const CHANGES_CSV: &str = "changes.csv";
/// The [`TuningRecord`] that `apply` reads.
pub(super) const CHANGES_JSON: &str = "changes.json";

/// What was tuned, and to what.
#[derive(Serialize, Deserialize)]
struct TuningRecord {
    /// The path of the scenario, from the results folder.
    scenario: String,
    /// What `--set` was given.
    assignments: Vec<String>,
    values: Vec<TunedValue>,
}

/// The options of [`Simulator::apply`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ApplyOptions {
    /// Works out the changes, and writes nothing.
    pub dry_run: bool,
    /// The project's folder, outside which nothing is written. Without it, the enclosing git work tree, or else the
    /// current folder.
    pub root: Option<PathBuf>,
}

/// What [`Simulator::apply`] did, or in a dry run would do.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Applied {
    /// The values that were written.
    pub written: Vec<Change>,
    /// The values that their files already had.
    pub already_written: Vec<Change>,
    /// The values that are left to be written by hand.
    pub left_to_do: Vec<LeftToDo>,
    /// The `--set` options under which the values were tuned, and which no file has.
    pub assumed: Vec<String>,
    /// The change to the files, as a unified diff.
    pub diff: String,
}

/// A tuned value that [`Simulator::apply`] does not write.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LeftToDo {
    /// The value, and where it belongs.
    pub change: Change,
    /// Why, as in `a workbook is never rewritten`.
    pub reason: String,
}

impl Simulator {
    /// Writes each value in a folder of [`Experiment::tune`](super::Experiment::tune) to the place that it came from: a
    /// cell of a data file, or a line of a scenario. Nothing else in those files changes.
    ///
    /// It changes all the files or none. It refuses if the targets were not met, or if a value is no longer what was
    /// tuned from.
    pub fn apply(&self, dir: impl AsRef<Path>, options: &ApplyOptions) -> Result<Applied> {
        let dir = dir.as_ref();
        let record = read_record(dir)?;
        let project = Project::of(dir, options.root.as_deref())?;
        let path = PathBuf::from(relative_path(Path::new("."), &dir.join(&record.scenario)));
        let assignments: Vec<_> = record.assignments.iter().map(|assignment| ("--set", assignment.clone())).collect();
        let engines = self.engines(Default::default());
        let scenario =
            Scenario::read_in_project(Source::read(&path)?, &assignments, &engines, options.root.as_deref())?;

        let patch = scenario.patch(&record.values, &project)?;
        patch.files.iter().try_for_each(refuse_read_only)?;
        if !options.dry_run {
            write_all(&patch.files)?;
        }
        // Options such as `run.seeds` changed how the search was run, and not the game that it tuned.
        let is_about_the_study =
            |assignment: &String| ["run.", "tune.", "check."].iter().any(|table| assignment.starts_with(table));
        Ok(Applied {
            written: patch.changes,
            already_written: patch.done,
            left_to_do: patch
                .left
                .into_iter()
                .map(|(change, reason)| LeftToDo { change, reason: reason.into() })
                .collect(),
            assumed: record.assignments.into_iter().filter(|assignment| !is_about_the_study(assignment)).collect(),
            diff: patch.files.iter().map(report::apply::diff).collect(),
        })
    }
}

/// Writes the two files in which a folder of `tune` lists what its `settings` change.
pub(super) fn write_changes(
    folder: &mut Folder,
    scenario: &Scenario,
    assignments: Vec<String>,
    settings: &[Setting],
) -> Result<()> {
    let (values, changes) = scenario.record_changes(settings);
    let mut csv = cell::row(["parameter", "was", "tuned", "file", "place"]);
    for Change { parameter, was, tuned, file, place } in changes {
        csv.extend(cell::row([parameter, was, tuned, file.display().to_string(), place]));
    }
    folder.write(CHANGES_CSV, &csv)?;
    let record = TuningRecord { scenario: relative_path(&folder.dir, &scenario.source.path), assignments, values };
    folder.write(CHANGES_JSON, &serde_json::to_vec_pretty(&record).expect("a record has only text keys"))
}

/// The record of a tuning that met its targets.
fn read_record(dir: &Path) -> Result<TuningRecord> {
    let refuse =
        |why: &str, help: &str| Diagnostic::new(format!("{}: {why}", dir.display())).help(help.to_owned()).into();
    let path = dir.join(CHANGES_JSON);
    if !path.is_file() {
        return Err(refuse(
            "there are no tuned values to apply here",
            "give the folder that `tune` wrote, or tune again",
        ));
    }
    match Tuned::read(dir)?.verdict {
        TuneVerdict::Met => {}
        TuneVerdict::Interrupted => return Err(refuse("the tuning is not finished", "give its command again")),
        verdict => {
            let why = match verdict {
                TuneVerdict::Inconclusive => "the tuning was inconclusive, so nothing is applied",
                _ => "the targets were not met, so nothing is applied",
            };
            return Err(refuse(
                why,
                "changes.csv lists the best values that were found, if you want them all the same",
            ));
        }
    }
    let unreadable = |cause| Error::input(format!("cannot read {}: {cause}", path.display()));
    serde_json::from_str(Source::read(&path)?.text()).map_err(unreadable)
}

/// Refuses a read-only file, such as one that is not checked out of Perforce. A file is replaced by renaming a new one
/// over it, which its permissions would not stop.
fn refuse_read_only(file: &PatchedFile) -> Result<()> {
    if file.path.metadata().map_err(Error::reading(&file.path))?.permissions().readonly() {
        return Err(Error::input(format!("{} is read-only, so nothing was changed", file.old.name())));
    }
    Ok(())
}

/// Writes every file in full beside itself, and only then puts each in place. A process that is killed among the renames
/// leaves each file either old or new, and applying again finishes the rest.
fn write_all(files: &[PatchedFile]) -> Result<()> {
    let drafts = files.iter().map(|PatchedFile { path, new, .. }| {
        let (draft, ()) = Draft::write(path, |draft| {
            draft
                .write_all(&new.bytes)
                .and_then(|()| draft.flush())
                .and_then(|()| draft.get_ref().sync_all())
                .map_err(Error::writing(path))
        })?;
        Ok(draft)
    });
    let drafts: Vec<Draft> = drafts.collect::<Result<_>>()?;
    for PatchedFile { path, old, .. } in files {
        if std::fs::read(path).map_err(Error::reading(path))? != old.bytes {
            return Err(Error::input(format!("{} was edited just now, so nothing was changed", old.name())));
        }
    }
    for (done, draft) in drafts.into_iter().enumerate() {
        if let Err(error) = draft.commit() {
            // Roll back the files that are already replaced.
            files[..done].iter().try_for_each(|file| files::replace(&file.path, &file.old.bytes))?;
            return Err(error);
        }
    }
    Ok(())
}
