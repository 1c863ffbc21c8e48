//! Where in the store's file the matches of a key are.
//!
//! A slow match is written at once, as a record of its own. An entry for each record would fill the memory overnight, so
//! records of one key on consecutive seeds share an entry as long as they lie close together in the file.

use std::collections::BTreeMap;
use std::ops::Range;

/// The longest part of the file that several records may share an entry for. Reading any of them reads all of it.
const MOST_SHARED_BYTES: u64 = 1 << 16;

/// A part of the file that has the records of one key for all of `seeds`. Other records may lie between them.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Extent {
    pub seeds: Range<u64>,
    pub bytes: Range<u64>,
}

impl Extent {
    /// The one extent that covers this and the `next`, if their seeds meet and it would not be too long.
    fn joined(&self, next: &Self) -> Option<Self> {
        let bytes = self.bytes.start.min(next.bytes.start)..self.bytes.end.max(next.bytes.end);
        let can_join = self.seeds.end == next.seeds.start && bytes.end - bytes.start <= MOST_SHARED_BYTES;
        can_join.then_some(Self { seeds: self.seeds.start..next.seeds.end, bytes })
    }
}

/// The extents, by the low half of their key and their first seed. Each record has its whole key.
#[derive(Default)]
pub(super) struct Index(BTreeMap<(u64, u64), Extent>);

impl Index {
    /// Adds a record, for those of its seeds that no extent has yet.
    pub fn add(&mut self, key: u128, Extent { mut seeds, bytes }: Extent) {
        while !seeds.is_empty()
            && let start = self.first_missing(key, seeds.clone())
            && start < seeds.end
        {
            let end = self.find(key, start..seeds.end).next().map_or(seeds.end, |next| next.seeds.start);
            self.insert(key as u64, Extent { seeds: start..end, bytes: bytes.clone() });
            seeds.start = end;
        }
    }

    /// Inserts an extent that overlaps no other, joining it to its neighbours where it can.
    fn insert(&mut self, key: u64, mut new: Extent) {
        if let Some(joined) = self.0.get(&(key, new.seeds.end)).and_then(|next| new.joined(next)) {
            self.0.remove(&(key, new.seeds.end));
            new = joined;
        }
        if let Some(joined) = self.last_before(key, new.seeds.start).and_then(|previous| previous.joined(&new)) {
            new = joined;
        }
        self.0.insert((key, new.seeds.start), new);
    }

    /// The extents that have some of these seeds, in order of their first seeds.
    pub fn find(&self, key: u128, seeds: Range<u64>) -> impl Iterator<Item = &Extent> {
        let key = key as u64;
        let overlapping = self.last_before(key, seeds.start).filter(|extent| extent.seeds.end > seeds.start);
        overlapping.into_iter().chain(self.0.range((key, seeds.start)..(key, seeds.end)).map(|(_, extent)| extent))
    }

    /// The first of these seeds that no extent has, or else the end of them.
    pub fn first_missing(&self, key: u128, seeds: Range<u64>) -> u64 {
        let mut missing = seeds.start;
        for extent in self.find(key, seeds.clone()) {
            if extent.seeds.start > missing {
                break;
            }
            missing = missing.max(extent.seeds.end);
        }
        missing.min(seeds.end)
    }

    /// Forgets the extents that reach past the first `length` bytes.
    pub fn truncate(&mut self, length: u64) {
        self.0.retain(|_, extent| extent.bytes.end <= length);
    }

    fn last_before(&self, key: u64, seed: u64) -> Option<&Extent> {
        self.0.range((key, 0)..(key, seed)).next_back().map(|(_, extent)| extent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_that_overlaps_others_fills_only_the_gaps() {
        let mut index = Index::default();
        for (nth, seeds) in (0..).zip([3..5, 7..8, 1..10, 4..5]) {
            index.add(1, Extent { seeds, bytes: nth * MOST_SHARED_BYTES..(nth + 1) * MOST_SHARED_BYTES });
        }
        let found = index.find(1, 0..20).map(|extent| (extent.seeds.clone(), extent.bytes.start / MOST_SHARED_BYTES));
        assert_eq!(found.collect::<Vec<_>>(), [(1..3, 2), (3..5, 0), (5..7, 2), (7..8, 1), (8..10, 2)]);
    }

    #[test]
    fn single_matches_from_many_threads_share_few_entries_and_are_all_found() {
        const RECORD_BYTES: u64 = 64;
        // Each group of eight is written backwards, and one match is never written.
        let seeds = (0..100_000).map(|nth| nth ^ 7).filter(|&seed| seed != 50_000);
        let records: Vec<_> = seeds.zip((0..).step_by(RECORD_BYTES as usize)).collect();
        let mut index = Index::default();
        for &(seed, offset) in &records {
            index.add(1, Extent { seeds: seed..seed + 1, bytes: offset..offset + RECORD_BYTES });
        }
        assert!(index.0.len() < 200, "{} entries", index.0.len());
        for &(seed, offset) in &records {
            let found: Vec<_> = index.find(1, seed..seed + 1).collect();
            assert!(matches!(found[..], [only] if only.seeds.contains(&seed) && only.bytes.contains(&offset)));
        }
        assert_eq!(index.find(1, 50_000..50_001).count() + index.find(2, 0..10).count(), 0);
        assert_eq!(
            [10..20, 10..60_000, 50_000..60_000].map(|seeds| index.first_missing(1, seeds)),
            [20, 50_000, 50_000]
        );
    }
}
