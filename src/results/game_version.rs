//! What a game is made of, as far as can be known without playing it: its command line and its files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::manifest::{GameHashes, MANIFEST, Manifest, hash_parts};
use crate::context::{Context, NotReused};
use crate::error::{Diagnostic, Error, Result};
use crate::files::{self, FileStamp};
use crate::runner::plan::Plan;
use crate::scenario::Scenario;
use crate::scenario::metrics::items;

const MOST_WATCHED_FILES: usize = 200_000;
/// Folders that change without the game changing.
const UNWATCHED: [&str; 3] = [".git", "__pycache__", ".godot"];

/// The part that is stored. It is all hashes, as a command line may hold secrets and a results folder gets passed on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredVersion {
    /// An outside program's command line, or else the executable that holds the Rust models.
    command: String,
    /// The contents of each file, by its path.
    files: BTreeMap<String, u64>,
}

pub(super) struct GameVersion {
    pub stored: StoredVersion,
    /// For the manifest. It leaves out paths and an executable on the `PATH`, which differ between the machines of shards.
    pub hashes: Option<GameHashes>,
    files: Vec<GameFile>,
    is_outside: bool,
}

#[derive(Clone)]
struct GameFile {
    /// From the current folder, if it is inside that.
    path: PathBuf,
    stamp: Option<FileStamp>,
    contents: u64,
    /// Whether an edit during the run can reach the matches still to be played. A worker has already read what its
    /// command line names, and the template is held in memory.
    is_live: bool,
}

/// Notices an edit to a file of the game while its matches are being played.
#[derive(Default)]
pub(super) struct EditWatch(Vec<GameFile>);

impl EditWatch {
    /// A file whose contents are no longer what they were.
    pub fn edited_file(&mut self) -> Option<&Path> {
        let mut touched = self.0.iter_mut().filter(|file| files::stamp(&file.path) != file.stamp);
        touched.find_map(|file| match GameFile::read(file.path.clone(), file.is_live) {
            Ok(now) if now.contents == file.contents => {
                file.stamp = now.stamp;
                None
            }
            _ => Some(&*file.path),
        })
    }
}

impl GameFile {
    fn read(path: PathBuf, is_live: bool) -> Result<Self> {
        let (stamp, contents) =
            (files::stamp(&path), File::open(&path).and_then(files::hash).map_err(Error::reading(&path))?);
        Ok(Self { path, stamp, contents, is_live })
    }

    fn key(&self) -> String {
        hash_parts([self.path.as_os_str().as_encoded_bytes()])
    }
}

impl GameVersion {
    pub fn of(plan: &Plan, context: &Context) -> Result<Self> {
        let mut paths: Vec<(PathBuf, bool)> = Vec::new();
        if let Some(game) = &plan.outside {
            paths.extend(plan.scenario.data_files().map(|path| (path, false)));
            paths.extend(game.input_files().map(|path| (path.clone(), game.program.rereads(path))));
        }
        paths.extend(watched_files(&plan.scenario)?.into_iter().map(|path| (path, true)));
        let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
        let resolve =
            |path: PathBuf| path.canonicalize().map(|path| path.strip_prefix(&here).map_or(path.clone(), Into::into));
        let paths: BTreeMap<PathBuf, bool> =
            paths.into_iter().filter_map(|(path, is_live)| Some((resolve(path).ok()?, is_live))).collect();
        let files = paths.into_par_iter().map(|(path, is_live)| GameFile::read(path, is_live));
        let mut files = context.install(|| files.collect::<Result<Vec<_>>>())?;

        let command = match &plan.outside {
            Some(game) => hash_parts(game.program.description()),
            None => hash_parts([crate::executable::identity()?]),
        };
        let contents: BTreeSet<_> = files.iter().map(|file| file.contents.to_le_bytes()).collect();
        let hashes = GameHashes { command: command.clone(), files: hash_parts(contents) };
        let hashes = (plan.outside.is_some() || !files.is_empty()).then_some(hashes);
        let executable = plan.outside.as_ref().and_then(|game| game.program.executable_on_path());
        files.extend(executable.and_then(|path| GameFile::read(path, false).ok()));
        let stored = StoredVersion { command, files: files.iter().map(|file| (file.key(), file.contents)).collect() };
        Ok(Self { stored, hashes, files, is_outside: plan.outside.is_some() })
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// What shows that the game is not the one that played some stored matches.
    pub fn difference_from(&self, earlier: &StoredVersion) -> Option<NotReused> {
        if self.stored.command != earlier.command {
            return Some(if self.is_outside { NotReused::CommandLine } else { NotReused::Build });
        }
        let changed = self.files.iter().find(|file| earlier.files.get(&file.key()) != Some(&file.contents));
        changed
            .map(|file| NotReused::File(file.path.clone()))
            .or((self.stored != *earlier).then_some(NotReused::FileGone))
    }

    /// A watch on the files whose edits can reach the matches still to be played, or on the others.
    pub fn watch(&self, is_live: bool) -> EditWatch {
        EditWatch(self.files.iter().filter(|file| file.is_live == is_live).cloned().collect())
    }
}

/// The files that `run.watch` names. A folder stands for all that is in it.
fn watched_files(scenario: &Scenario) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for pattern in items(scenario.root.get("run").and_then(|run| run.get("watch"))) {
        let (text, before) = (pattern.text("run.watch")?, files.len());
        let refuse = |why: &dyn std::fmt::Display| Diagnostic::at(&pattern.place, format!("`run.watch`: {why}"));
        let written = text.replace('\\', "/");
        let written = written.strip_suffix("**").filter(|dir| dir.is_empty() || dir.ends_with('/')).unwrap_or(&written);
        let base = glob::Pattern::escape(&pattern.place.source.beside(".").to_string_lossy());
        let found =
            glob::glob(&Path::new(&base).join(written).to_string_lossy()).map_err(|cause| refuse(&cause.msg))?;
        // A path that leaves a results folder by `..`, as a tuned scenario's does, is not inside it.
        let is_inside_unwatched =
            |root: &PathBuf| root.ancestors().skip(1).take_while(|dir| !dir.ends_with("..")).any(is_unwatched);
        for root in found.flatten().filter(|root| !is_inside_unwatched(root)) {
            let walk =
                WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| !is_unwatched(entry.path()));
            let walked = walk.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
            files.extend(walked.take((MOST_WATCHED_FILES + 1).saturating_sub(files.len())));
            if files.len() > MOST_WATCHED_FILES {
                return Err(refuse(&format!("over the limit of {MOST_WATCHED_FILES} files")).into());
            }
        }
        if files.len() == before {
            let help = "paths are relative to the scenario's file".to_owned();
            return Err(refuse(&format!("no file matches `{text}`")).help(help).into());
        }
    }
    Ok(files)
}

/// Whether `path` is a results folder, or another that is no part of a game.
fn is_unwatched(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        UNWATCHED.iter().any(|unwatched| name == *unwatched)
            || path.join(MANIFEST).exists() && path.join(super::disk::LOCK).exists()
    })
}

/// Whether a run of the plan's outside program has recorded that it does not repeat. Such runs are looked for in the
/// scenario's own folder, in the folders of the current one, and under `results/`.
pub(crate) fn was_found_unrepeatable(plan: &Plan) -> bool {
    const MOST_FOLDERS: usize = 1000;
    let Some(command) = plan.outside.as_ref().map(|game| hash_parts(game.program.description())) else { return false };
    let folders_in =
        |dir| std::fs::read_dir(dir).into_iter().flatten().flatten().take(MOST_FOLDERS).map(|entry| entry.path());
    let folders = [plan.scenario.source.beside(".")].into_iter().chain(folders_in("results")).chain(folders_in("."));
    let runs =
        folders.filter_map(|dir| Some((files::stamp(&dir.join(MANIFEST))?.modified, Manifest::read(&dir).ok()??)));
    let own_runs = runs.filter(|(_, run)| run.game.as_ref().is_some_and(|game| game.command == command));
    let latest = own_runs.filter_map(|(modified, run)| Some((modified, run.sweep?.unrepeatable))).max();
    latest.is_some_and(|(_, unrepeatable)| unrepeatable)
}
