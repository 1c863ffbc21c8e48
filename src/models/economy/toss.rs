//! The toss that keeps a match with rivals fair.
//!
//! The rules break ties by direction (the first tile in reading order wins) and by player (the first to act wins). So
//! each seed plays the map in one of its eight orientations, with the players in one of their orders. Every pairing
//! is equally likely, so on average no side of the map and no player gains from a tie.
//!
//! The pairings are drawn without replacement from blocks of consecutive seeds. Within a block, each player goes first
//! once in each orientation, so two equal players on a symmetric map split every 16 seeds exactly evenly.

use super::map::Orientation;
use super::params::MOST_RIVALS;
use crate::model::Stream;

const MOST_PLAYERS: usize = MOST_RIVALS + 1;

/// How one match breaks ties.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Toss {
    /// Bit 0 mirrors the map left to right, bit 1 top to bottom, and then bit 2 swaps its axes.
    pub orientation: usize,
    /// The players in the order in which they act, with 0 for the main player. Places past the last are unused.
    pub order: [usize; MOST_PLAYERS],
}

impl Toss {
    /// The toss for a match of this many players. A lone player always gets the map as it is.
    #[inline(always)]
    pub fn new(seed: u64, players: usize) -> Self {
        if players == 1 { Self { orientation: 0, order: [0; MOST_PLAYERS] } } else { Self::draw(seed, players) }
    }

    fn draw(seed: u64, players: usize) -> Self {
        // Runs start at seed 1, and so do the blocks.
        let (index, block_size) = (seed.wrapping_sub(1), Orientation::COUNT * players);
        let mut stream = Stream::new(index / block_size as u64, "economy.toss");
        let pairings: [usize; Orientation::COUNT * MOST_PLAYERS] = shuffled(block_size, &mut stream);
        let pairing = pairings[(index % block_size as u64) as usize];
        let mut order = shuffled(players, &mut stream);
        order[..players].rotate_left(pairing / Orientation::COUNT);
        Self { orientation: pairing % Orientation::COUNT, order }
    }
}

/// The numbers from 0, with the first `count` of them in a random order (Fisher and Yates).
fn shuffled<const N: usize>(count: usize, stream: &mut Stream) -> [usize; N] {
    let mut numbers = std::array::from_fn(|number| number);
    for last in 1..count {
        numbers.swap(last, stream.below(last as u32 + 1) as usize);
    }
    numbers
}
