//! The few things that results folders ask of the file system, each done here in the way that Windows also allows.
//!
//! Windows cannot lock or truncate a file that is open only for appending, flush one that is open only for reading, or
//! rename a folder in which a file is open.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::error::{Diagnostic, Error, Result};

/// The file whose lock is the folder's.
pub(super) const LOCK: &str = ".lock";

/// Opens a file for reading and writing, and creates it if need be. Nothing in this folder opens one for appending.
fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// Opens a file to carry on writing after its first `length` bytes.
pub(super) fn open_at(path: &Path, length: u64) -> io::Result<File> {
    let mut file = open(path)?;
    cut(&mut file, length).map(|()| file)
}

/// Cuts a file from [`open_at`] back to `length`, to carry on writing there.
pub(super) fn cut(file: &mut File, length: u64) -> io::Result<()> {
    // Truncating, even an empty file, makes ext4 flush it on closing, and the user would wait for that.
    if file.metadata()?.len() != length {
        file.set_len(length)?;
    }
    file.seek(SeekFrom::Start(length)).map(drop)
}

/// Waits until these files of `dir`, and its list of files, would survive a power cut. Absent ones are passed over.
pub(super) fn sync<'a>(dir: &Path, names: impl Iterator<Item = &'a str>) -> Result<()> {
    const THREADS: usize = 8;
    let sync_one = |path: &PathBuf| {
        let opened = if path == dir { File::open(path) } else { File::options().write(true).open(path) };
        match opened.map(|file| file.sync_all()) {
            // Some file systems cannot sync, and Windows cannot open a folder.
            Ok(Err(cause)) if ![ErrorKind::InvalidInput, ErrorKind::Unsupported].contains(&cause.kind()) => {
                Err(Error::writing(path)(cause))
            }
            _ => Ok(()),
        }
    };
    // Syncs that are asked for together share one commit of the file system's journal.
    let paths: Vec<PathBuf> = names.map(|name| dir.join(name)).chain([dir.into()]).collect();
    std::thread::scope(|scope| {
        let shares = paths.chunks(paths.len().div_ceil(THREADS));
        let threads: Vec<_> = shares.map(|share| scope.spawn(move || share.iter().try_for_each(sync_one))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("syncing does not panic"))
    })
}

/// Keeps other processes out of a folder. It is the system's lock, so it dies with its process.
pub(super) struct Lock(File);

impl Lock {
    /// Locks `dir`, and creates it if need be.
    pub fn take(dir: &Path) -> Result<Self> {
        let file = fs::create_dir_all(dir).and_then(|()| open(&dir.join(LOCK))).map_err(Error::writing(dir))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(Error::input(format!("{} is in use by a run in progress", dir.display())))
            }
            // Some clusters' file systems have no locks. Checksums still show a folder that two runs have written to.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self(file)),
        }
    }

    /// Renames the locked `dir` to the first free `<name>.N`, and returns both paths. No other file in it may be open.
    pub fn move_aside(self, dir: &Path) -> Result<(PathBuf, PathBuf)> {
        // The folder itself must move, not a link to it or the name `.`.
        let tidy: PathBuf = dir.components().collect();
        let is_plain = tidy.file_name().is_some() && !tidy.is_symlink();
        let dir = if is_plain { tidy } else { dir.canonicalize().map_err(Error::writing(dir))? };
        let mut numbered = (1..).map(|number: u64| dir.with_added_extension(number.to_string()));
        let moved = numbered.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        // Windows refuses the rename if another process has got in since, so there the lock can go first.
        let _held = Some(self.0).filter(|_| !cfg!(windows));
        fs::rename(&dir, &moved).map_err(|cause| {
            let message = format!("cannot move the earlier results in {} aside: {cause}", dir.display());
            Diagnostic::new(message).help("give --out DIR to keep them, or --overwrite to discard them".to_owned())
        })?;
        Ok((dir, moved))
    }
}
