//! A table as a reader sees it. That of an unfinished run is its file up to the last checkpoint, and then the rows of the
//! point that was being played, which exist only in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Arc;

/// Where a table's bytes are.
#[derive(Clone)]
pub(super) struct TableSource {
    pub path: PathBuf,
    /// How much of the file counts, if not all of it.
    pub length: Option<u64>,
    pub tail: Arc<[u8]>,
}

pub(crate) struct TableFile {
    file: File,
    file_length: u64,
    tail: Arc<[u8]>,
    position: u64,
}

impl TableSource {
    pub fn open(&self) -> io::Result<TableFile> {
        let file = File::open(&self.path)?;
        let file_length = self.length.map_or_else(|| file.metadata().map(|file| file.len()), Ok)?;
        Ok(TableFile { file, file_length, tail: self.tail.clone(), position: 0 })
    }
}

impl TableFile {
    pub fn length(&self) -> u64 {
        self.file_length + self.tail.len() as u64
    }
}

impl Read for TableFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = match self.position.checked_sub(self.file_length) {
            None => (&self.file).take(self.file_length - self.position).read(buffer)?,
            Some(offset) => self.tail.get(offset as usize..).unwrap_or_default().read(buffer)?,
        };
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for TableFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
            SeekFrom::End(step) => self.length().saturating_add_signed(step),
        };
        self.file.seek(SeekFrom::Start(self.position))
    }
}
