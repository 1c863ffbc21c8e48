//! Finds the tiles that are joined to one another, a word of them at a time.

use super::grid::{Grid, WORD, ones};
use crate::models::economy::geometry::Tile;

/// Which neighbours count as joined.
#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    Sides,
    SidesAndCorners,
}

/// Some tiles in one word of a grid.
#[derive(Debug, Clone, Copy)]
pub struct Piece {
    pub strip: u32,
    pub y: u32,
    pub bits: u64,
}

impl Piece {
    #[inline(always)]
    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        ones(self.bits).map(move |offset| Tile { x: self.strip * WORD + offset, y: self.y })
    }
}

/// A flood fill's memory.
#[derive(Debug, Default)]
pub struct Flood {
    /// The tiles that no fill has taken yet.
    pub rest: Grid,
    pending: Vec<Piece>,
}

impl Flood {
    /// Moves every tile that is joined to `start` out of [`Self::rest`] and into `take`.
    #[inline(always)]
    pub fn fill(&mut self, start: Tile, touch: Touch, mut take: impl FnMut(Piece)) {
        self.reach(start.x / WORD, start.y, 1 << (start.x % WORD));
        while let Some(Piece { strip, y, bits }) = self.pending.pop() {
            let word = self.rest.word_mut(strip, y);
            let bits = runs_holding(bits & *word, *word);
            *word &= !bits;
            take(Piece { strip, y, bits });
            let diagonal = touch == Touch::SidesAndCorners;
            if bits & (1 | 1 << (WORD - 1)) != 0 {
                for y in y.saturating_sub(diagonal.into())..y + 1 + u32::from(diagonal) {
                    self.reach(strip.wrapping_sub(1), y, bits << (WORD - 1));
                    self.reach(strip + 1, y, bits >> (WORD - 1));
                }
            }
            let across = if diagonal { bits | bits << 1 | bits >> 1 } else { bits };
            self.reach(strip, y.wrapping_sub(1), across);
            self.reach(strip, y + 1, across);
        }
    }

    /// As [`Self::fill`], adding the tiles to a grid.
    pub fn fill_into(&mut self, start: Tile, touch: Touch, grid: &mut Grid) {
        self.fill(start, touch, |piece| *grid.word_mut(piece.strip, piece.y) |= piece.bits);
    }

    #[inline(always)]
    fn reach(&mut self, strip: u32, y: u32, bits: u64) {
        if strip < self.rest.width().div_ceil(WORD) && y < self.rest.height() {
            // Pushing it and then perhaps taking it back is quicker than a branch that goes at random.
            let kept = self.pending.len() + usize::from(self.rest.word(strip, y) & bits != 0);
            self.pending.push(Piece { strip, y, bits });
            self.pending.truncate(kept);
        }
    }
}

/// The runs of set bits in `word` that hold a bit of `seeds`.
#[inline(always)]
fn runs_holding(seeds: u64, word: u64) -> u64 {
    // Adding a seed carries up through the rest of its run. Downward, the reach doubles at each step.
    let (mut found, mut unbroken) = (seeds | word & !word.wrapping_add(seeds), word);
    for shift in [1, 2, 4, 8, 16, 32] {
        found |= unbroken & found >> shift;
        unbroken &= unbroken >> shift;
    }
    found
}
