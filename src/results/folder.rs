//! Taking hold of a results folder without losing anything that is in it.
//!
//! The manifest is written before any file that it lists and replaced in one step, so however a process
//! dies, the next one knows which files are the tool's.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::manifest::{Checksum, MANIFEST, Manifest, buffered};
use super::{SCENARIO, journal};
use crate::context::{Context, Event};
use crate::error::{Diagnostic, Error, Result};
use crate::files::{Draft, partial, replace};
use crate::scenario::save::Saved;

/// The lock is the system's, on this file, so it dies with its process.
const LOCK: &str = ".lock";

/// A folder that this process alone may write to.
pub(crate) struct Folder {
    pub dir: PathBuf,
    pub manifest: Manifest,
    _lock: File,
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

impl Folder {
    /// Takes `dir` for the run that `wanted` describes. Unless that run is `repeatable`, as one with an
    /// outside program is not, a finished copy of it counts as another run.
    pub fn claim(
        dir: &Path,
        wanted: Manifest,
        overwrite: bool,
        repeatable: bool,
        context: &Context,
    ) -> Result<(Self, Claim)> {
        context.notify(Event::Writing);
        refuse_strangers(dir)?;
        let lock = lock(dir)?;
        let Some(found) = Manifest::read(dir)? else { return Self::start(dir, wanted, lock, None) };
        let is_same = found.is_same_run(&wanted);
        if overwrite {
            let is_users = |name: &&String| !found.files.contains_key(*name) && dir.join(name).exists();
            if let Some(name) = wanted.files.keys().find(is_users) {
                let message =
                    format!("{} is not one of this tool's files, and is in the way", dir.join(name).display());
                return Err(Error::input(message));
            }
            // From here on the folder is no result, even if this process dies.
            let mut doomed = Self::open(dir, Manifest { finished: false, inputs: String::new(), ..found }, lock);
            doomed.save()?;
            doomed.delete_own_files()?;
            Self::start(dir, wanted, doomed._lock, None)
        } else if is_same && !found.finished {
            Ok((Self::open(dir, found, lock), Claim::Unfinished))
        } else if !found.finished {
            let what = if found.build == wanted.build { "other inputs" } else { "another build of the tool" };
            let help = "give --out DIR to keep it, or --overwrite to discard it".to_owned();
            Err(Diagnostic::new(format!("{} holds an unfinished run from {what}", dir.display())).help(help).into())
        } else if is_same && repeatable && found.first_changed(dir).is_none() {
            Ok((Self::open(dir, found, lock), Claim::Finished))
        } else {
            let (dir, moved) = move_aside(dir)?;
            context.notify(Event::MovedAside { to: &moved });
            Self::start(&dir, wanted, self::lock(&dir)?, Some(moved))
        }
    }

    /// Takes a finished folder, to add files to it.
    pub fn reopen(dir: &Path) -> Result<Self> {
        let missing = || Error::input(format!("{} holds no results", dir.display()));
        Manifest::read(dir)?.ok_or_else(missing)?;
        let lock = lock(dir)?;
        Ok(Self::open(dir, Manifest::read(dir)?.ok_or_else(missing)?, lock))
    }

    fn open(dir: &Path, manifest: Manifest, lock: File) -> Self {
        Self { dir: dir.into(), manifest, _lock: lock }
    }

    fn start(dir: &Path, manifest: Manifest, lock: File, moved: Option<PathBuf>) -> Result<(Self, Claim)> {
        let folder = Self::open(dir, manifest, lock);
        folder.save()?;
        Ok((folder, Claim::Fresh(moved)))
    }

    /// Writes `scenario.toml` and `inputs/`.
    pub fn write_scenario(&mut self, saved: &Saved) -> Result<()> {
        let gap = if saved.heading.is_empty() { "" } else { "\n" };
        self.write(SCENARIO, format!("{}{gap}{}", saved.heading, saved.toml).as_bytes())?;
        saved.inputs.iter().try_for_each(|(name, bytes)| self.write(name, bytes))
    }

    /// Writes a file that the manifest lists, in one step, and checksums it as one that must stay so.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.manifest.files.insert(name.into(), Some(Checksum::of(bytes)));
        replace(&self.dir.join(name), bytes)
    }

    /// Refuses the name of an export if the file there is the user's, or holds their changes.
    pub fn check_exportable(&self, name: &str) -> Result<()> {
        let (path, checksum) = (self.dir.join(name), self.manifest.exports.get(name));
        if path.symlink_metadata().is_err() || checksum.is_some_and(|checksum| checksum.matches(&path)) {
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
    pub(super) fn remove(&self, name: &str) -> Result<()> {
        let path = self.dir.join(name);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::writing(&path)(cause)),
            _ => Ok(()),
        }
    }

    /// Declares the folder whole.
    pub fn finish(&mut self) -> Result<()> {
        self.manifest.finished = true;
        self.save()?;
        self.remove_work_files()
    }

    pub(super) fn remove_work_files(&self) -> Result<()> {
        journal::WORK_FILES.iter().try_for_each(|name| self.remove(name))
    }

    pub fn save(&self) -> Result<()> {
        let json = serde_json::to_string_pretty(&self.manifest).map_err(io::Error::from);
        replace(&self.dir.join(MANIFEST), (json.map_err(Error::writing(&self.dir))? + "\n").as_bytes())
    }

    fn delete_own_files(&mut self) -> Result<()> {
        let listed = std::mem::take(&mut self.manifest.files);
        for (name, checksum) in std::mem::take(&mut self.manifest.exports) {
            if checksum.matches(&self.dir.join(&name)) {
                self.remove(&name)?;
            }
        }
        for name in listed.keys().map(String::as_str).chain(journal::WORK_FILES) {
            self.remove(name)?;
            self.remove(&partial(name))?;
            // Only folders that this leaves empty go.
            let parents = Path::new(name).ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
            parents.for_each(|parent| drop(fs::remove_dir(self.dir.join(parent))));
        }
        Ok(())
    }
}

fn refuse_strangers(dir: &Path) -> Result<()> {
    let entries = match fs::read_dir(dir) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
        entries => {
            entries.map_err(|cause| Error::input(format!("cannot use {} for results: {cause}", dir.display())))?
        }
    };
    let mut names = entries.flatten().map(|entry| entry.file_name());
    let stranger = names.find(|name| name != LOCK && *name != *partial(MANIFEST));
    match stranger {
        Some(name) if Manifest::read(dir)?.is_none() => {
            let message = format!("{} holds other files, such as {}, and no run", dir.display(), name.display());
            Err(Diagnostic::new(message).help("give --out a new or empty folder".to_owned()).into())
        }
        _ => Ok(()),
    }
}

fn lock(dir: &Path) -> Result<File> {
    let open = |()| File::options().append(true).create(true).open(dir.join(LOCK));
    let file = fs::create_dir_all(dir).and_then(open).map_err(Error::writing(dir))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::input(format!("{} is in use by a run in progress", dir.display()))),
        Err(TryLockError::Error(cause)) => Err(Error::Failed(format!("cannot lock {}: {cause}", dir.display()))),
    }
}

/// Renames `dir` to the first free `<name>.N`, and returns both paths.
fn move_aside(dir: &Path) -> Result<(PathBuf, PathBuf)> {
    // The folder itself must move, not a link to it or the name `.`.
    let tidy: PathBuf = dir.components().collect();
    let is_plain = tidy.file_name().is_some() && !tidy.is_symlink();
    let dir = if is_plain { tidy } else { dir.canonicalize().map_err(Error::writing(dir))? };
    let mut numbered = (1..).map(|number: u64| dir.with_added_extension(number.to_string()));
    let moved = numbered.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    fs::rename(&dir, &moved).map_err(|cause| {
        let message = format!("cannot move the earlier results in {} aside: {cause}", dir.display());
        Diagnostic::new(message).help("give --out DIR to keep them, or --overwrite to discard them".to_owned())
    })?;
    Ok((dir, moved))
}
