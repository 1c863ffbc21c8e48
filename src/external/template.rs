//! `--template`: a folder that is copied into the scratch folder before each match, with its placeholders filled in.

use std::fs::{self, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::placeholders::{Pattern, Placeholder, Values};
use crate::error::{Error, Result};

/// The template is read once and held in memory, so that an edit during a run cannot reach only some matches.
const MOST_MEGABYTES: u64 = 256;
const MOST_ENTRIES: usize = 20_000;

#[derive(Debug)]
pub(super) struct Template {
    root: PathBuf,
    /// Paths from the root, each folder before what it holds.
    entries: Vec<(PathBuf, Entry)>,
}

#[derive(Debug)]
enum Entry {
    Folder,
    Text(Pattern, Permissions),
    Binary(Vec<u8>, Permissions),
}

impl Template {
    pub fn read(root: &Path) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| Error::input(format!("--template {}: {why}", root.display()));
        if !root.is_dir() {
            return Err(refuse(&"there is no such folder"));
        }
        let (mut entries, mut bytes) = (Vec::new(), 0);
        for found in WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name() {
            let found = found.map_err(|cause| refuse(&cause))?;
            let metadata = fs::metadata(found.path()).map_err(|cause| refuse(&cause))?;
            bytes += metadata.len();
            if bytes > MOST_MEGABYTES << 20 || entries.len() == MOST_ENTRIES {
                return Err(refuse(&format!("it is over the limit of {MOST_MEGABYTES} MB and {MOST_ENTRIES} files")));
            }
            let entry = if metadata.is_dir() {
                Entry::Folder
            } else if metadata.is_file() {
                let contents = fs::read(found.path()).map_err(Error::reading(found.path()))?;
                match memchr::memchr(0, &contents) {
                    None => Entry::Text(Pattern::parse(&contents), metadata.permissions()),
                    Some(_) => Entry::Binary(contents, metadata.permissions()),
                }
            } else {
                continue;
            };
            entries.push((found.path().strip_prefix(root).unwrap_or(found.path()).to_owned(), entry));
        }
        Ok(Self { root: root.to_owned(), entries })
    }

    pub fn holds(&self, file: &Path) -> bool {
        file.starts_with(&self.root)
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.entries.iter().filter(|(_, entry)| !matches!(entry, Entry::Folder));
        files.map(|(path, _)| self.root.join(path))
    }

    /// Each placeholder, with the file that has it.
    pub fn placeholders(&self) -> impl Iterator<Item = (&Placeholder, PathBuf)> {
        let texts = self.entries.iter().filter_map(|(path, entry)| match entry {
            Entry::Text(pattern, _) => Some((path, pattern)),
            _ => None,
        });
        texts.flat_map(|(path, pattern)| {
            pattern.placeholders().map(|placeholder| (placeholder, self.root.join(&**path)))
        })
    }

    /// Writes the copy for one match into the scratch folder, which is empty.
    pub fn write(&self, values: Values) -> io::Result<()> {
        self.entries.iter().try_for_each(|(path, entry)| {
            let path = values.dir.join(path);
            let (written, permissions) = match entry {
                Entry::Folder => return fs::create_dir(path),
                Entry::Text(pattern, permissions) => (fs::write(&path, pattern.fill(values)), permissions),
                Entry::Binary(bytes, permissions) => (fs::write(&path, bytes), permissions),
            };
            written.and_then(|()| fs::set_permissions(&path, permissions.clone()))
        })
    }
}
