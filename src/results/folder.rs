//! A results folder that this process alone may write to, and taking hold of one without losing anything in it.
//!
//! The manifest is written before any file that it lists and replaced in one step, so however a process
//! dies, the next one knows which files are the tool's.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::disk::{self, LOCK, Lock};
use super::manifest::{MANIFEST, Manifest, Unreadable};
use super::store::STORE;
use super::{Checksum, REPORT, SCENARIO, Table, journal};
use crate::context::{Context, Event};
use crate::error::{Diagnostic, Error, Result};
use crate::files::{Draft, buffered, partial, replace};
use crate::scenario::save::Saved;

pub(crate) struct Folder {
    pub dir: PathBuf,
    pub manifest: Manifest,
    _lock: Lock,
}

/// What claiming a folder found.
#[derive(Debug, PartialEq)]
pub(crate) enum Claim {
    /// It is empty. A finished run that was in it has moved to this path.
    Fresh(Option<PathBuf>),
    /// It holds the start of the same run.
    Unfinished,
    /// It holds the same run, whole.
    Finished,
}

/// A folder that is locked, and in which nothing has been changed yet.
pub(super) struct LockedDir {
    pub dir: PathBuf,
    /// The run that it holds.
    pub found: Option<Manifest>,
    lock: Lock,
}

/// Whether a folder's stored matches serve the run that takes it over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StoredMatches {
    Keep,
    Drop,
}

impl LockedDir {
    /// Locks `dir` for the run that `wanted` describes, unless it holds other files and no run.
    pub fn open(dir: &Path, wanted: &Manifest, overwrite: bool, context: &Context) -> Result<Self> {
        context.notify(Event::Writing);
        let is_ours =
            dir.join(LOCK).exists() || [SCENARIO, Table::Summary.file()].iter().all(|name| dir.join(name).exists());
        let read = || match Manifest::try_read(dir) {
            Ok(found) => Ok(found),
            // With the list of its files lost, those that have the tool's own names are taken for the tool's.
            Err(Unreadable::Garbled(_)) if is_ours && overwrite => {
                let usual = Table::ALL.map(Table::file).into_iter().chain([REPORT]).map(|name| (name.into(), None));
                Ok(Some(Manifest { files: usual.chain(wanted.files.clone()).collect(), ..wanted.clone() }))
            }
            Err(Unreadable::Garbled(error)) if is_ours => {
                Err(error.with_help("--overwrite starts afresh in this folder"))
            }
            Err(Unreadable::Garbled(error) | Unreadable::Other(error)) => Err(error),
        };
        if let Some(name) = first_file(dir)?
            && read()?.is_none()
        {
            let message = format!("{} holds other files, such as {}, and no run", dir.display(), name.display());
            return Err(Diagnostic::new(message).help("give --out a new or empty folder".to_owned()).into());
        }
        let lock = Lock::take(dir)?;
        Ok(Self { dir: dir.into(), found: read()?, lock })
    }

    /// Whether it holds the run that `wanted` describes, finished, with every file as it was written.
    pub fn holds_finished(&self, wanted: &Manifest) -> bool {
        self.found.as_ref().is_some_and(|found| {
            found.finished && found.is_same_run(wanted) && found.first_changed(&self.dir).is_none()
        })
    }

    /// Carries on with the run that it holds.
    pub fn keep(self) -> Result<(Folder, Claim)> {
        let manifest = self.found.expect("only a folder with a run in it is kept");
        let mut folder = Folder { dir: self.dir, manifest, _lock: self.lock };
        if folder.manifest.finished {
            // The process that finished it may have died before tidying up.
            folder.remove_work_files()?;
            return Ok((folder, Claim::Finished));
        }
        folder.delete_exports()?;
        Ok((folder, Claim::Unfinished))
    }

    /// Deletes the tool's own files, if there are any, and starts the `wanted` run.
    pub fn restart(self, wanted: Manifest, stored: StoredMatches) -> Result<Folder> {
        let Self { dir, found, lock } = self;
        let Some(found) = found else { return Folder::start(dir, wanted, lock) };
        let is_users = |name: &&String| !found.files.contains_key(*name) && dir.join(name).exists();
        if let Some(name) = wanted.files.keys().find(is_users) {
            return Err(Error::input(format!(
                "{} is not one of this tool's files, and is in the way",
                dir.join(name).display()
            )));
        }
        // From here on the folder is no result, even if this process dies.
        let mut doomed = Folder::start(dir, Manifest { finished: false, inputs: String::new(), ..found }, lock)?;
        doomed.delete_own_files()?;
        if stored == StoredMatches::Drop {
            doomed.remove(STORE)?;
        }
        Folder::start(doomed.dir, wanted, doomed._lock)
    }

    /// Moves the finished run that it holds out of the way, and starts the `wanted` one.
    pub fn move_aside(self, wanted: Manifest, stored: StoredMatches, context: &Context) -> Result<(Folder, Claim)> {
        let (dir, moved) = self.lock.move_aside(&self.dir)?;
        context.notify(Event::MovedAside { to: &moved });
        let folder = Folder::start(dir.clone(), wanted, Lock::take(&dir)?)?;
        if stored == StoredMatches::Keep {
            fs::rename(moved.join(STORE), dir.join(STORE)).map_err(Error::writing(&dir))?;
        }
        Ok((folder, Claim::Fresh(Some(moved))))
    }

    /// The refusal to replace an unfinished run, for the reason `why`.
    pub fn cannot_resume(&self, why: &str, remedy: Option<String>) -> Error {
        let help = "give --out DIR to keep it, or --overwrite to discard it".to_owned();
        let message = format!("{} holds an unfinished run that this command cannot resume: {why}", self.dir.display());
        Diagnostic::new(message).help(remedy).help(help).into()
    }
}

impl Folder {
    /// Takes `dir` for a command that plays no match, and so has nothing to resume. Unless its result is `repeatable`, a
    /// finished copy of it counts as another run.
    pub fn claim(
        dir: &Path,
        wanted: Manifest,
        overwrite: bool,
        repeatable: bool,
        context: &Context,
    ) -> Result<(Self, Claim)> {
        let locked = LockedDir::open(dir, &wanted, overwrite, context)?;
        match &locked.found {
            Some(_) if !overwrite && repeatable && locked.holds_finished(&wanted) => locked.keep(),
            Some(found) if !overwrite && found.finished => locked.move_aside(wanted, StoredMatches::Drop, context),
            Some(found) if !overwrite && (!found.is_same_run(&wanted) || dir.join(STORE).exists()) => {
                Err(locked.cannot_resume("it has other inputs", None))
            }
            _ => Ok((locked.restart(wanted, StoredMatches::Drop)?, Claim::Fresh(None))),
        }
    }

    /// Takes a folder that holds a run, to add files to it.
    pub fn reopen(dir: &Path) -> Result<Self> {
        let missing = || Error::input(format!("{} holds no results", dir.display()));
        Manifest::read(dir)?.ok_or_else(missing)?;
        let lock = Lock::take(dir)?;
        Ok(Self { dir: dir.into(), manifest: Manifest::read(dir)?.ok_or_else(missing)?, _lock: lock })
    }

    fn start(dir: PathBuf, manifest: Manifest, lock: Lock) -> Result<Self> {
        let folder = Self { dir, manifest, _lock: lock };
        folder.save().map(|()| folder)
    }

    /// Writes `scenario.toml` and `inputs/`.
    pub fn write_scenario(&mut self, saved: &Saved) -> Result<()> {
        let gap = if saved.heading.is_empty() { "" } else { "\n" };
        self.write(SCENARIO, format!("{}{gap}{}", saved.heading, saved.toml).as_bytes())?;
        saved.inputs.iter().try_for_each(|(name, bytes)| self.write(name, bytes))
    }

    /// Writes a file that the manifest lists, in one step, and notes its checksum.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.manifest.files.insert(name.into(), Some(Checksum::of(bytes)));
        self.unlink(name)?;
        replace(&self.dir.join(name), bytes)
    }

    /// Removes a symbolic link that stands in a file's place. A folder may come from anyone, and must not lead outside.
    fn unlink(&self, name: &str) -> Result<()> {
        if self.dir.join(name).is_symlink() { self.remove(name) } else { Ok(()) }
    }

    /// Refuses the name of an export if the file there is the user's, or holds their changes.
    pub fn check_exportable(&self, name: &str) -> Result<()> {
        let (path, checksum) = (self.dir.join(name), self.manifest.exports.get(name));
        if path.symlink_metadata().is_err() || !path.is_symlink() && checksum.is_some_and(|it| it.matches(&path)) {
            return Ok(());
        }
        let why = if checksum.is_some() {
            "has been edited since it was exported"
        } else {
            "is not one of this tool's files"
        };
        let help = "rename or delete it, and export again".to_owned();
        Err(Diagnostic::new(format!("{} {why}", path.display())).help(help).into())
    }

    /// Has `fill` write an export, which appears whole or not at all.
    pub fn export(&mut self, name: &str, fill: impl FnOnce(&File) -> io::Result<()>) -> Result<PathBuf> {
        let path = self.dir.join(name);
        let (draft, ()) = Draft::write(&path, |file| fill(file.get_ref()).map_err(Error::writing(&path)))?;
        let checksum = File::open(&draft.path).and_then(|file| Checksum::default().extended_by(buffered(file)));
        let checksum = checksum.map_err(Error::writing(&path))?;
        // The user may have saved the old one meanwhile.
        self.check_exportable(name)?;
        self.remove(name)?;
        self.manifest.exports.insert(name.into(), checksum);
        self.save()?;
        draft.commit().map(|()| path.clone())
    }

    /// Removes a file if it is there.
    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.dir.join(name);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::writing(&path)(cause)),
            _ => Ok(()),
        }
    }

    /// Declares the folder whole. What it would resume from goes only once the results are safe on disk.
    pub fn finish(&mut self) -> Result<()> {
        self.manifest.finished = true;
        self.save()?;
        disk::sync(&self.dir, self.manifest.files.keys().map(String::as_str).chain([MANIFEST, STORE]))?;
        self.remove_work_files()
    }

    fn remove_work_files(&self) -> Result<()> {
        journal::WORK_FILES.iter().try_for_each(|name| self.remove(name))
    }

    pub fn save(&self) -> Result<()> {
        let json = serde_json::to_string_pretty(&self.manifest).map_err(io::Error::from);
        self.unlink(MANIFEST)?;
        replace(&self.dir.join(MANIFEST), (json.map_err(Error::writing(&self.dir))? + "\n").as_bytes())
    }

    /// Deletes the exports that the user has not edited.
    fn delete_exports(&mut self) -> Result<()> {
        let exports = std::mem::take(&mut self.manifest.exports).into_iter();
        exports
            .filter(|(name, checksum)| checksum.matches(&self.dir.join(name)))
            .try_for_each(|(name, _)| self.remove(&name))
    }

    fn delete_own_files(&mut self) -> Result<()> {
        self.delete_exports()?;
        for name in self.manifest.files.keys().map(String::as_str).chain(journal::WORK_FILES) {
            self.remove(name)?;
            self.remove(&partial(name))?;
            // Only folders that this leaves empty go.
            let parents = Path::new(name).ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
            parents.for_each(|parent| drop(fs::remove_dir(self.dir.join(parent))));
        }
        Ok(())
    }
}

/// The name of some file in `dir`, apart from those that are written before the manifest is.
fn first_file(dir: &Path) -> Result<Option<std::ffi::OsString>> {
    match fs::read_dir(dir) {
        Ok(entries) => Ok(entries
            .flatten()
            .map(|entry| entry.file_name())
            .find(|name| name != LOCK && *name != *partial(MANIFEST))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::input(format!("cannot use {} for results: {cause}", dir.display()))),
    }
}
