//! The little that the gate needs to know of single matches, gathered from `matches.csv`.

use super::verdict::{Replay, ReplayReason};
use crate::error::Result;
use crate::number::present;
use crate::results::Sweep;
use crate::results::read::Reader;
use crate::stats::Extremes;
use crate::stats::noise::Batches;

/// A baseline holds this many first matches, among which a change will often show.
const FIRST_MATCHES: u32 = 8;

/// A summary of one metric's matches at one point: their batches for judging noise, and a few that can be replayed.
#[derive(Clone, Default)]
pub(super) struct Profile {
    values: Batches,
    /// 1 for each match that has no value, and 0 for each that has.
    missing: Batches,
    pub extremes: Extremes,
    first_missing: Option<u64>,
    /// The values of the first seeds; NaN where there is none.
    pub first_values: Vec<f64>,
    /// The seeds that the caller wants the values of, each with its value once it is read.
    pub watched: Vec<(u64, Option<f64>)>,
}

impl Profile {
    /// Fills a profile for each metric from the next `matches` rows, which are those of one point.
    pub fn read(rows: &mut Reader, sweep: &Sweep, matches: u64, profiles: &mut [Self]) -> Result<()> {
        profiles.iter_mut().for_each(|profile| profile.reset(sweep.seeds));
        for _ in 0..matches {
            let Some(row) = rows.next()? else { break };
            // A failed match has no row, so the seeds may have gaps.
            let seed = row.count();
            let nth = seed - sweep.first_seed;
            let batch = Batches::batch_of(nth, sweep.seeds);
            for (metric, profile) in profiles.iter_mut().enumerate() {
                profile.add(seed, nth as usize, batch, row.metric(metric));
            }
        }
        Ok(())
    }

    fn reset(&mut self, seeds: u32) {
        self.values.reset(seeds);
        self.missing.reset(seeds);
        self.extremes = Extremes::default();
        self.first_missing = None;
        self.first_values.clear();
        self.first_values.resize(seeds.min(FIRST_MATCHES) as usize, f64::NAN);
    }

    #[inline]
    fn add(&mut self, seed: u64, nth: usize, batch: usize, value: f64) {
        self.missing.add(batch, value.is_nan().into());
        if value.is_nan() {
            self.first_missing.get_or_insert(seed);
        } else {
            self.values.add(batch, value);
            self.extremes.add(value, seed);
        }
        if let Some(first) = self.first_values.get_mut(nth) {
            *first = value;
        }
        for (_, seen) in self.watched.iter_mut().filter(|(watched, _)| *watched == seed) {
            *seen = Some(value);
        }
    }

    /// The [`Batches::deviations`] of the mean or of the missing share; none if the matches all agree on it.
    pub fn deviations(&self, of_missing: bool) -> Vec<f64> {
        let varies = self.extremes.least().zip(self.extremes.greatest()).is_some_and(|(min, max)| min.0 < max.0);
        match of_missing {
            false if varies => self.values.deviations(),
            true if self.extremes.least().is_some() && self.first_missing.is_some() => self.missing.deviations(),
            _ => Vec::new(),
        }
    }

    /// The match with the highest value, or else the lowest.
    pub fn extreme(&self, point: u32, highest: bool) -> Option<Replay> {
        let (value, seed) = if highest { self.extremes.greatest()? } else { self.extremes.least()? };
        Some(replay(point, seed, if highest { ReplayReason::Highest } else { ReplayReason::Lowest }, value))
    }

    /// The first match with no value.
    pub fn first_missing(&self, point: u32) -> Option<Replay> {
        Some(replay(point, self.first_missing?, ReplayReason::Missing, f64::NAN))
    }
}

/// A replay whose command is still to be filled in.
pub(super) fn replay(point: u32, seed: u64, reason: ReplayReason, value: f64) -> Replay {
    Replay { point: point + 1, seed, reason, value: present(value), command: String::new() }
}
