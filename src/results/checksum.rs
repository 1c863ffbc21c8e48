//! The length and CRC-32 of a file, or of its start.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{buffered, for_each_chunk};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checksum {
    pub bytes: u64,
    crc32: u32,
}

impl Checksum {
    pub fn of(bytes: &[u8]) -> Self {
        Self::default().extended(bytes)
    }

    /// The checksum once `bytes` are appended.
    pub fn extended(self, bytes: &[u8]) -> Self {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(bytes);
        Self { bytes: self.bytes + bytes.len() as u64, crc32: hasher.finalize() }
    }

    /// The checksum once all that `reader` gives is appended.
    pub fn extended_by(mut self, reader: impl BufRead) -> io::Result<Self> {
        for_each_chunk(reader, |chunk| self = self.extended(chunk))?;
        Ok(self)
    }

    /// Whether this is the checksum of the whole file at `path`.
    pub fn matches(self, path: &Path) -> bool {
        let read = |file: File| Self::default().extended_by(buffered(file).take(self.bytes + 1));
        File::open(path).and_then(read).is_ok_and(|found| found == self)
    }
}
