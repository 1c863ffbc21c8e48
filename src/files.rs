//! Helpers for files. Output is written atomically, so that a file appears whole or not at all, and never over an
//! input. The rest reads large files and notices when a file has changed.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Diagnostic, Error, Result};

/// The name of a file while it is being written.
pub(crate) fn partial(name: &str) -> String {
    format!("{name}.partial")
}

/// A temporary file beside its destination, which [`Self::commit`] renames into place. Dropping it before that deletes
/// it.
pub(crate) struct Draft {
    destination: PathBuf,
    pub path: PathBuf,
}

impl Draft {
    /// Has `fill` write the draft, which is closed on return: Windows cannot rename an open file.
    ///
    /// If `destination` is a symbolic link, the file that it leads to is the one that will be replaced.
    pub fn write<T>(destination: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> Result<T>) -> Result<(Self, T)> {
        let (failed, destination) = (Error::writing(destination), follow_links(destination));
        let path = destination.with_added_extension("partial");
        let created = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| create_anew(&path));
        let file = created.map_err(&failed)?;
        let (draft, mut file) = (Self { destination, path }, BufWriter::with_capacity(1 << 16, file));
        if let Ok(existing) = draft.destination.metadata() {
            // Some file systems have no permissions to keep.
            let _ = file.get_ref().set_permissions(existing.permissions());
        }
        let value = fill(&mut file)?;
        file.flush().map_err(failed)?;
        Ok((draft, value))
    }

    /// Puts the draft in its destination's place, in one step.
    pub fn commit(self) -> Result<()> {
        fs::rename(&self.path, &self.destination).map_err(Error::writing(&self.destination))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Creates an empty file, without writing through a link that stands in its place.
fn create_anew(path: &Path) -> io::Result<File> {
    let _ = fs::remove_file(path);
    File::create_new(path)
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

/// Replaces a file atomically. If writing fails, the old file is left as it was.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_by(path, |file| file.write_all(bytes).map_err(Error::writing(path)))
}

/// [`replace`], for a file too large to hold in memory.
pub(crate) fn replace_by<T>(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> Result<T>) -> Result<T> {
    let (draft, value) = Draft::write(path, fill)?;
    draft.commit().map(|()| value)
}

/// Whether two paths lead to one file, through any links, or would once it is written.
pub(crate) fn is_same(first: &Path, second: &Path) -> bool {
    let resolved = |path: &Path| {
        let path = std::path::absolute(follow_links(path)).ok()?;
        Some(
            path.parent()?.canonicalize().ok().zip(path.file_name()).map_or(path.clone(), |(dir, name)| dir.join(name)),
        )
    };
    // Comparing opens both files, which would wait for ever on a pipe.
    let are_files = first.is_file() && second.is_file();
    are_files && same_file::is_same_file(first, second).unwrap_or(false)
        || resolved(first).is_some_and(|first| Some(first) == resolved(second))
}

/// Refuses the file that a command-line `option` would write, if that is a folder or one of the `inputs`.
pub(crate) fn refuse_output_over(option: &str, output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let why = match inputs.iter().find(|input| is_same(output, input)) {
        Some(input) => format!("that would replace {}, which this command uses", input.display()),
        None if output.is_dir() => "that is a folder".into(),
        None => return Ok(()),
    };
    let message = format!("{option} {}: {why}", output.display());
    Err(Diagnostic::new(message).help(format!("give {option} another file name")).into())
}

/// A reader with a buffer that suits large files.
pub(crate) fn buffered<R: Read>(reader: R) -> BufReader<R> {
    BufReader::with_capacity(1 << 16, reader)
}

/// Reads to the end, and calls `take` with each buffer of bytes.
pub(crate) fn for_each_chunk(mut reader: impl BufRead, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    while let chunk @ [_, ..] = reader.fill_buf()? {
        take(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(())
}

/// A hash of a file's contents.
pub(crate) fn hash(file: File) -> io::Result<u64> {
    let mut hash = xxhash_rust::xxh3::Xxh3Default::new();
    for_each_chunk(buffered(file), |chunk| hash.update(chunk)).map(|()| hash.digest())
}

/// A file's length and modification time, which show cheaply whether it has been written to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct FileStamp {
    length: u64,
    pub modified: SystemTime,
}

pub(crate) fn stamp(path: &Path) -> Option<FileStamp> {
    let metadata = path.metadata().ok()?;
    Some(FileStamp { length: metadata.len(), modified: metadata.modified().ok()? })
}
