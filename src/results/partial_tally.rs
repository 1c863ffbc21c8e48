//! Consecutive matches of one point, reduced to what its statistics need. Joining two of these is exact.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::Range;

use crate::number;
use crate::runner::Played;
use crate::runner::plan::Plan;
use crate::stats::{Curve, Series, Tally};

#[derive(Debug, Clone, Default)]
pub(super) struct PartialTally {
    pub point: u32,
    /// How each of the point's rows starts: its number and its axes' cells, each followed by a comma.
    pub prefix: Vec<u8>,
    /// The seeds played, those that failed included.
    pub seeds: Range<u64>,
    pub failed: u64,
    /// The length of its rows in `matches.csv`, and in `failures.csv`.
    pub row_bytes: u64,
    pub failure_bytes: u64,
    /// For each metric, its values, and whether it draws no random number at this point.
    pub tallies: Vec<Tally>,
    pub exact: Vec<bool>,
    /// For each category, how many matches had each text.
    pub shares: Vec<BTreeMap<String, u64>>,
    /// These two are empty while every match has failed.
    pub curves: Vec<Curve>,
    pub series: Vec<Series>,
}

/// What shards and unfinished runs store, with postcard. Format 1 has only the first of these, and format 2 both.
type StoredFirst = (u32, Vec<u8>, Range<u64>, u64, Vec<Tally>, Vec<Curve>);
type StoredSecond = (u64, u64, Vec<bool>, Vec<BTreeMap<String, u64>>, Vec<Series>);

impl PartialTally {
    /// Becomes the tally of some matches, reusing its memory.
    pub fn refill(&mut self, plan: &Plan, played: &Played) {
        (self.point, self.seeds) = (played.point, played.seeds.clone());
        (self.failed, self.row_bytes, self.failure_bytes) = (played.failure.is_some().into(), 0, 0);
        self.prefix.clear();
        number::write_whole(&mut self.prefix, u64::from(played.point) + 1);
        self.prefix.push(b',');
        for (column, level) in plan.scenario.columns_at(played.point) {
            column.cell(level).inspect(|value| value.write_cell(&mut self.prefix));
            self.prefix.push(b',');
        }
        let width = plan.metrics.len();
        self.tallies.resize_with(width, Tally::default);
        for (column, tally) in self.tallies.iter_mut().enumerate() {
            tally.refill(played.seeds.start, played.values.chunks_exact(width).map(|row| row[column]));
        }
        self.exact.clear();
        self.exact.extend(plan.exact_metrics(played.point));
        self.shares = (0..plan.categories().len()).map(|category| count_texts(plan, played, category)).collect();
        played.curves.clone_into(&mut self.curves);
        played.series.clone_into(&mut self.series);
    }

    /// How many seeds it has played, whether or not they failed.
    pub fn seeds_played(&self) -> u64 {
        self.seeds.end - self.seeds.start
    }

    /// How many of its matches have a result.
    pub fn matches(&self) -> u64 {
        self.seeds_played() - self.failed
    }

    /// Whether all its matches had the same results.
    pub fn is_constant(&self) -> bool {
        let has_one_text = |counts: &BTreeMap<String, u64>| counts.values().all(|count| *count == self.matches());
        self.tallies.iter().all(Tally::is_constant)
            && self.shares.iter().all(has_one_text)
            && self.series.iter().all(|series| series.is_constant(self.matches()))
    }

    /// Adds the matches that come next to `earlier`, which may be none yet.
    pub fn join(earlier: &mut Option<Self>, later: Self) {
        let Some(joined) = earlier else { return *earlier = Some(later) };
        joined.seeds.end = later.seeds.end;
        joined.failed += later.failed;
        joined.row_bytes += later.row_bytes;
        joined.failure_bytes += later.failure_bytes;
        joined.tallies.iter_mut().zip(&later.tallies).for_each(|(tally, later)| tally.absorb(later));
        for (counts, later) in joined.shares.iter_mut().zip(later.shares) {
            later.into_iter().for_each(|(text, count)| *counts.entry(text).or_default() += count);
        }
        absorb_each(&mut joined.curves, &later.curves, Curve::absorb);
        absorb_each(&mut joined.series, &later.series, Series::absorb);
    }

    /// Appends its length and then itself, in a form that does not depend on how it was put together.
    pub fn store(&mut self, out: &mut Vec<u8>) {
        self.tallies.iter_mut().for_each(Tally::settle);
        let first = (self.point, &self.prefix, &self.seeds, self.row_bytes, &self.tallies, &self.curves);
        let second = (self.failed, self.failure_bytes, &self.exact, &self.shares, &self.series);
        let bytes = postcard::to_stdvec(&(first, second)).expect("numbers and vectors always serialise");
        out.extend_from_slice(&(bytes.len() as u64).to_le_bytes());
        out.extend_from_slice(&bytes);
    }

    /// The next one that is stored, or none at the end.
    pub fn load(reader: &mut impl Read) -> io::Result<Option<Self>> {
        let (mut length, mut bytes) = ([0; 8], Vec::new());
        match reader.read_exact(&mut length) {
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            read => read?,
        }
        let length = u64::from_le_bytes(length);
        bytes.reserve(length.min(1 << 16) as usize);
        reader.take(length).read_to_end(&mut bytes)?;
        let (first, rest): (StoredFirst, _) = postcard::take_from_bytes(&bytes).map_err(io::Error::other)?;
        let (point, prefix, seeds, row_bytes, tallies, curves) = first;
        let (failed, failure_bytes, exact, shares, series): StoredSecond = match rest {
            // Format 1 gave every constant metric an exact interval, and its shards still merge into the tables of its runs.
            [] => (0, 0, vec![true; tallies.len()], Vec::new(), Vec::new()),
            rest => postcard::from_bytes(rest).map_err(io::Error::other)?,
        };
        Ok(Some(Self {
            point,
            prefix,
            seeds,
            failed,
            row_bytes,
            failure_bytes,
            tallies,
            exact,
            shares,
            curves,
            series,
        }))
    }
}

fn count_texts(plan: &Plan, played: &Played, category: usize) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::<u64, u64>::new();
    let codes = played.categories.iter().skip(category).step_by(plan.categories().len());
    codes.filter(|code| !code.is_nan()).for_each(|&code| *counts.entry(code as u64).or_default() += 1);
    counts.into_iter().map(|(code, count)| (plan.text_of(code as f64).to_string(), count)).collect()
}

fn absorb_each<T: Default>(joined: &mut Vec<T>, later: &[T], absorb: fn(&mut T, &T)) {
    joined.resize_with(joined.len().max(later.len()), T::default);
    joined.iter_mut().zip(later).for_each(|(joined, later)| absorb(joined, later));
}
