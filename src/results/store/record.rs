//! One record of the store: the matches of one key on consecutive seeds, or one failure.
//!
//! | bytes of a record | hold, little-endian |
//! | --- | --- |
//! | 4 | the CRC-32 of all that follows |
//! | 4 | the length of the lines |
//! | 16, 8, 4 | the key, the first seed, and how many matches there are; 0 for the record of a failure |
//! | the rest | a line for each match; or the failure's cause, log and request as a JSON array |

use std::io::Read;
use std::ops::Range;

use crate::runner::{Failure, Stored};

/// A record, as bytes.
pub(super) struct Record<'a>(pub &'a [u8]);

impl<'a> Record<'a> {
    const HEAD: usize = 36;

    pub fn append(out: &mut Vec<u8>, key: u128, first_seed: u64, matches: u32, body: &[u8]) {
        let start = out.len();
        let parts: [&[u8]; 6] = [
            &[0; 4],
            &(body.len() as u32).to_le_bytes(),
            &key.to_le_bytes(),
            &first_seed.to_le_bytes(),
            &matches.to_le_bytes(),
            body,
        ];
        parts.iter().for_each(|part| out.extend_from_slice(part));
        let crc = crc32fast::hash(&out[start + 4..]);
        out[start..start + 4].copy_from_slice(&crc.to_le_bytes());
    }

    /// Reads the next record into `bytes`. None at the end of the file, or of what is intact of it.
    pub fn read_next(reader: &mut impl Read, bytes: &'a mut Vec<u8>) -> Option<Self> {
        bytes.resize(Self::HEAD, 0);
        reader.read_exact(bytes).ok()?;
        let length = Record(bytes).body_length();
        reader.take(length.into()).read_to_end(bytes).ok()?;
        Some(Self(bytes)).filter(Self::is_intact)
    }

    /// Takes the first record off `bytes`, if they are long enough. Its checksum is not tested.
    pub fn split_off(bytes: &mut &'a [u8]) -> Option<Self> {
        let length = Self::HEAD + Self(bytes.get(..Self::HEAD)?).body_length() as usize;
        bytes.split_off(..length).map(Self)
    }

    fn body_length(&self) -> u32 {
        u32::from_le_bytes(self.field(4))
    }

    fn field<const N: usize>(&self, at: usize) -> [u8; N] {
        std::array::from_fn(|nth| self.0[at + nth])
    }

    pub fn is_intact(&self) -> bool {
        u32::from_le_bytes(self.field(0)) == crc32fast::hash(&self.0[4..])
    }

    pub fn key(&self) -> u128 {
        u128::from_le_bytes(self.field(8))
    }

    pub fn seeds(&self) -> Range<u64> {
        let first = u64::from_le_bytes(self.field(24));
        first..first.saturating_add(self.line_count().max(1).into())
    }

    pub fn is_failure(&self) -> bool {
        self.line_count() == 0
    }

    fn line_count(&self) -> u32 {
        u32::from_le_bytes(self.field(32))
    }

    /// Each seed with its line or its failure.
    pub fn matches(&self) -> impl Iterator<Item = (u64, Stored<'a>)> {
        let failure = self.is_failure().then(|| self.failure()).flatten();
        let failure = failure.map(|failure| (self.seeds().start, Stored::Failed(failure)));
        failure.into_iter().chain(self.lines().map(|(seed, line)| (seed, Stored::Line(line))))
    }

    /// Each seed with its line.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &'a [u8])> {
        let (body, mut start) = (&self.0[Self::HEAD..], 0);
        let lines = memchr::memchr_iter(b'\n', body).map(move |end| &body[std::mem::replace(&mut start, end + 1)..end]);
        self.seeds().zip(lines)
    }

    fn failure(&self) -> Option<Failure> {
        let (cause, log, request) = serde_json::from_slice(&self.0[Self::HEAD..]).ok()?;
        Some(Failure { cause, log, request })
    }
}
