//! One metric's value on each seed of a point, for the studies that compare points seed by seed.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::error::Result;
use crate::results::read::{Index, Reader};
use crate::results::{Results, Table};

/// A reader empties its cache once that holds this many values.
const MOST_CACHED_VALUES: usize = 1 << 22;

/// One metric at one point.
#[derive(Debug, Clone, Default)]
pub(crate) struct Values<'a> {
    /// A value for each seed from the first, which is NaN if it is missing or the match failed.
    pub by_seed: Cow<'a, [f64]>,
    /// The places in `by_seed` of the matches that failed, in order.
    pub failed: Vec<usize>,
}

impl<'a> Values<'a> {
    /// Each match that did not fail: its place among the seeds, and its value.
    pub fn played(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.by_seed.iter().copied().enumerate().filter(|(place, _)| self.failed.binary_search(place).is_err())
    }
}

/// Where each point is in a folder's `matches.csv`. Threads share one, and each makes its own reader from it.
pub(crate) struct SeedIndex<'a> {
    index: Index<'a>,
    first_seed: u64,
}

/// Reads points in any order.
pub(crate) struct SeedReader<'a> {
    index: &'a Index<'a>,
    rows: Reader<'a>,
    first_seed: u64,
    /// By point and metric.
    cache: HashMap<(u32, usize), Values<'static>>,
    cached_values: usize,
}

impl<'a> SeedIndex<'a> {
    pub fn new(results: &'a Results) -> Result<Self> {
        Ok(Self { index: results.index(Table::Matches)?, first_seed: results.sweep.first_seed })
    }

    pub fn reader(&self) -> Result<SeedReader<'_>> {
        let Self { ref index, first_seed } = *self;
        Ok(SeedReader { index, rows: index.reader()?, first_seed, cache: HashMap::new(), cached_values: 0 })
    }
}

impl SeedReader<'_> {
    /// A metric's values at a point, up to the last match that did not fail.
    pub fn read(&mut self, point: u32, metric: usize) -> Result<Values<'static>> {
        if let Some(values) = self.cache.get(&(point, metric)) {
            return Ok(values.clone());
        }
        let values = self.read_rows(point, metric)?;
        if self.cached_values > MOST_CACHED_VALUES {
            self.cache.clear();
            self.cached_values = 0;
        }
        // An entry takes about as much room as ten values.
        self.cached_values += values.by_seed.len() + 10;
        self.cache.insert((point, metric), values.clone());
        Ok(values)
    }

    fn read_rows(&mut self, point: u32, metric: usize) -> Result<Values<'static>> {
        if !self.index.has(point) {
            return Ok(Values::default());
        }
        self.index.seek(&mut self.rows, point)?;
        next_values(&mut self.rows, self.first_seed, point, metric)
    }
}

/// As [`SeedReader::read`], for a few points of a file that is too large to index for them.
pub(crate) fn values_at(results: &Results, point: u32, metric: usize) -> Result<Values<'static>> {
    next_values(&mut results.rows_from(Table::Matches, point)?, results.sweep.first_seed, point, metric)
}

/// Reads the next rows, for as long as they are of `point`.
fn next_values(rows: &mut Reader, first_seed: u64, point: u32, metric: usize) -> Result<Values<'static>> {
    let (mut by_seed, mut failed) = (Vec::new(), Vec::new());
    rows.stop_at_metric(metric);
    while let Some(row) = rows.next()?.filter(|row| row.point() == point) {
        let place = row.count().saturating_sub(first_seed) as usize;
        failed.extend(by_seed.len()..place);
        by_seed.resize(place, f64::NAN);
        by_seed.push(row.metric(metric));
    }
    Ok(Values { by_seed: by_seed.into(), failed })
}
