//! The order that settles ties between aliens, such as which of two overlapping capsules a bolt hits.
//!
//! Aliens spawn species by species, in name order. If ties went by that order, a species' name would decide who is
//! shot first. So each fight shuffles the species together at random.

use super::alien::AlienState;
use crate::model::Stream;

/// Whether these counts have aliens of more than one species.
pub(super) fn is_mixed(counts: &[u32]) -> bool {
    counts.iter().filter(|&&count| count > 0).count() > 1
}

/// Working memory for [`Self::assign_ranks`].
#[derive(Debug, Default)]
pub(super) struct RankShuffler {
    species_by_rank: Vec<usize>,
    /// For each species, the index of its first alien that has no rank yet.
    next_unranked: Vec<usize>,
}

impl RankShuffler {
    /// Gives each alien a rank. Aliens of one species keep their order, since they are interchangeable.
    pub fn assign_ranks(&mut self, aliens: &mut [AlienState], counts: &[u32], mut random: Stream) {
        self.species_by_rank.clear();
        self.next_unranked.clear();
        for (species, &count) in counts.iter().enumerate() {
            self.next_unranked.push(self.species_by_rank.len());
            self.species_by_rank.extend((0..count).map(|_| species));
        }
        random.shuffle(&mut self.species_by_rank);
        for (&species, rank) in self.species_by_rank.iter().zip(0..) {
            aliens[self.next_unranked[species]].rank = rank;
            self.next_unranked[species] += 1;
        }
    }
}
