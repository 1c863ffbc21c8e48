//! One record of the store: the matches of one key on consecutive seeds, or one failure.
//!
//! | bytes of a record | hold, little-endian |
//! | --- | --- |
//! | 4 | the CRC-32 of all that follows |
//! | 4 | the length of the lines |
//! | 16, 8, 4 | the key, the first seed, and how many matches there are; 0 for the record of a failure |
//! | the rest | a line for each match; or the failure's cause, log and request as a JSON array |

use std::io::Read;

use crate::runner::Failure;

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
        let length = u32::from_le_bytes(Record(bytes).field(4));
        reader.take(length.into()).read_to_end(bytes).ok()?;
        Some(Self(bytes)).filter(Self::is_intact)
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

    pub fn first_seed(&self) -> u64 {
        u64::from_le_bytes(self.field(24))
    }

    pub fn matches(&self) -> u32 {
        u32::from_le_bytes(self.field(32))
    }

    /// Each seed with its line.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &'a [u8])> {
        let (body, mut start) = (&self.0[Self::HEAD..], 0);
        let lines = memchr::memchr_iter(b'\n', body).map(move |end| &body[std::mem::replace(&mut start, end + 1)..end]);
        (self.first_seed()..).zip(lines)
    }

    pub fn failure(&self) -> Option<Failure> {
        let (cause, log, request) = serde_json::from_slice(&self.0[Self::HEAD..]).ok()?;
        Some(Failure { cause, log, request })
    }
}
