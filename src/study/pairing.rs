//! Finds the same point in two grids, by what its axes say and not by its number.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_128;

use crate::results::Sweep;
use crate::results::read::Row;
use crate::text::one_line;

/// Names a sweep's points so that the order of its axes does not matter.
pub(crate) struct Namer {
    /// Each column's name and place, in name order.
    columns: Vec<(String, usize)>,
}

impl Namer {
    /// For the columns that `counts`.
    pub fn new(sweep: &Sweep, counts: impl Fn(&str) -> bool) -> Self {
        let columns = sweep.columns().zip(0..).filter(|(name, _)| counts(name));
        let mut columns: Vec<_> = columns.map(|(name, place)| (one_line(name).into_owned(), place)).collect();
        columns.sort();
        Self { columns }
    }

    /// As in `depot = forward, economy.capacity = 200`; empty if there is no axis.
    pub fn name(&self, row: &Row) -> String {
        let mut name = String::with_capacity(64);
        for (column, place) in &self.columns {
            name.extend([if name.is_empty() { "" } else { ", " }, column, " = ", row.cell(*place)]);
        }
        name
    }
}

/// Points that wait for a namesake, each with a number that finds it again. Only a hash of the name is kept.
pub(crate) struct Waiting(BTreeSet<(Key, u64)>);

pub(crate) type Key = [u64; 2];

pub(crate) fn key(name: &str) -> Key {
    let hash = xxh3_128(name.as_bytes());
    [(hash >> 64) as u64, hash as u64]
}

impl Waiting {
    pub fn new(points: Vec<(Key, u64)>) -> Self {
        Self(points.into_iter().collect())
    }

    /// Takes the point of this name. Namesakes within one grid pair off in order.
    pub fn take(&mut self, key: Key) -> Option<u64> {
        self.0.extract_if((key, 0)..=(key, u64::MAX), |_| true).next().map(|(_, number)| number)
    }

    /// The numbers of those that nobody took, in order.
    pub fn left(self) -> Vec<u64> {
        let mut left: Vec<u64> = self.0.into_iter().map(|(_, number)| number).collect();
        left.sort_unstable();
        left
    }
}
