//! Private scratch folders, which are removed however a command ends.
//!
//! Each has a lock file beside it, which its process holds. After `kill -9` the lock is free, and the next command
//! removes the folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const PREFIX: &str = "balance-sim-scratch-";
const LOCK_SUFFIX: &str = ".lock";

pub(super) struct Scratch {
    dir: PathBuf,
    _lock: NamedTempFile,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let lock = tempfile::Builder::new().prefix(PREFIX).suffix(LOCK_SUFFIX).rand_bytes(12).tempfile()?;
        // Where the file system has no locks, no other process can take this one either.
        let _ = lock.as_file().lock();
        let dir = lock.path().with_extension("");
        create_private(&dir)?;
        Ok(Self { dir, _lock: lock })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Removes what the last match left, so that it cannot reach the next.
    pub fn clear(&self) -> io::Result<()> {
        let Ok(mut entries) = fs::read_dir(&self.dir) else { return create_private(&self.dir) };
        entries.try_for_each(|entry| {
            let entry = entry?;
            if entry.file_type()?.is_dir() { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) }
        })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.dir);
    }
}

fn create_private(dir: &Path) -> io::Result<()> {
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    builder.create(dir)
}

/// Removes the scratch folders of processes that were killed.
pub(crate) fn remove_abandoned() {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_lock =
            entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(LOCK_SUFFIX));
        if !is_lock || !entry.file_type().is_ok_and(|kind| kind.is_file()) {
            continue;
        }
        // A lock with no folder yet may belong to a process that is about to take it.
        let (lock, dir) = (entry.path(), entry.path().with_extension(""));
        let is_free = || File::options().read(true).write(true).open(&lock).is_ok_and(|file| file.try_lock().is_ok());
        if dir.exists() && is_free() && fs::remove_dir_all(&dir).is_ok() {
            let _ = fs::remove_file(lock);
        }
    }
}
