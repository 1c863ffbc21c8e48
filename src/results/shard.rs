//! Which matches each of several machines plays.

use std::fmt::{self, Display};
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Sweep;

const MOST_SHARDS: u32 = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub fn is_sound(self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= MOST_SHARDS
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse =
            |(index, count): (&str, &str)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(parse).filter(|shard| shard.is_sound());
        shard.ok_or_else(|| format!("expected I/N, with I from 1 to N and N up to {MOST_SHARDS}"))
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Sweep {
    /// The seeds that this folder plays of the `nth` point played, from 0. They may be none.
    ///
    /// Every shard takes a slice of every point's seeds, so slow points cost all shards the same. The slices rotate from one
    /// point to the next, which evens out their sizes, and gives the points to the shards in turn if each has one seed.
    pub fn seeds_of(&self, nth: u32) -> Range<u64> {
        let seeds = u64::from(self.seeds);
        let Some(Shard { index, count }) = self.shard else { return self.first_seed..self.first_seed + seeds };
        let (slice, count) = (u64::from((index - 1 + count - nth % count) % count), u64::from(count));
        // A point that stops on its precision needs all its matches in one place.
        let start =
            |slice: u64| if self.precision.is_some() { slice.min(1) * seeds } else { (slice * seeds).div_ceil(count) };
        self.first_seed + start(slice)..self.first_seed + start(slice + 1)
    }

    /// How many matches this folder has, at most, in the first `points` played.
    pub fn matches_in(&self, points: u32) -> u64 {
        let cycle = self.shard.map_or(1, |shard| shard.count);
        let rest = (0..points % cycle).map(|nth| self.seeds_of(nth)).map(|seeds| seeds.end - seeds.start);
        u64::from(points / cycle) * u64::from(self.seeds) + rest.sum::<u64>()
    }
}
