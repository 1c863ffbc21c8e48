//! Consecutive matches of one point, boiled down to what its statistics need.

use std::io::{self, Read};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::number;
use crate::runner::Played;
use crate::scenario::Scenario;
use crate::stats::{Curve, Tally};

/// Shards and unfinished runs store these, so a change here is a change of the folder's format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct PartialTally {
    pub point: u32,
    /// How each of the point's rows starts: its number and its axes' cells, each followed by a comma.
    pub prefix: Vec<u8>,
    pub seeds: Range<u64>,
    /// The length of its rows in `matches.csv`.
    pub row_bytes: u64,
    pub tallies: Vec<Tally>,
    pub curves: Vec<Curve>,
}

impl PartialTally {
    /// Becomes the piece for some matches, reusing its memory.
    pub fn refill(&mut self, scenario: &Scenario, width: usize, played: &Played) {
        (self.point, self.seeds, self.row_bytes) = (played.point, played.seeds.clone(), 0);
        self.prefix.clear();
        number::write_whole(&mut self.prefix, u64::from(played.point) + 1);
        self.prefix.push(b',');
        for (column, level) in scenario.columns_at(played.point) {
            column.cell(level).inspect(|value| value.write_cell(&mut self.prefix));
            self.prefix.push(b',');
        }
        self.tallies.resize_with(width, Tally::default);
        for (column, tally) in self.tallies.iter_mut().enumerate() {
            tally.refill(played.seeds.start, played.values.chunks_exact(width).map(|row| row[column]));
        }
        played.curves.clone_into(&mut self.curves);
    }

    pub fn matches(&self) -> u64 {
        self.seeds.end - self.seeds.start
    }

    /// Adds the matches that come next to `earlier`, which may be none yet.
    pub fn join(earlier: &mut Option<Self>, later: Self) {
        let Some(piece) = earlier else { return *earlier = Some(later) };
        (piece.seeds.end, piece.row_bytes) = (later.seeds.end, piece.row_bytes + later.row_bytes);
        piece.tallies.iter_mut().zip(&later.tallies).for_each(|(tally, later)| tally.absorb(later));
        piece.curves.iter_mut().zip(&later.curves).for_each(|(curve, later)| curve.absorb(later));
    }

    /// Appends its length and then itself, in a form that does not depend on how it was put together.
    pub fn store(&mut self, out: &mut Vec<u8>) {
        self.tallies.iter_mut().for_each(Tally::settle);
        let bytes = postcard::to_stdvec(self).expect("numbers and vectors always serialise");
        out.extend_from_slice(&(bytes.len() as u64).to_le_bytes());
        out.extend_from_slice(&bytes);
    }

    /// The next stored piece, or none at the end.
    pub fn load(reader: &mut impl Read) -> io::Result<Option<Self>> {
        let (mut length, mut bytes) = ([0; 8], Vec::new());
        match reader.read_exact(&mut length) {
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            read => read?,
        }
        let length = u64::from_le_bytes(length);
        bytes.reserve(length.min(1 << 16) as usize);
        reader.take(length).read_to_end(&mut bytes)?;
        postcard::from_bytes(&bytes).map(Some).map_err(io::Error::other)
    }
}
