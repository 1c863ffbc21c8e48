//! The little that the gate needs to know of single matches, gathered from `matches.csv`.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Replay;
use crate::error::Result;
use crate::number;
use crate::results::read::{Reader, Row};
use crate::results::{Results, Sweep, Table};

/// The seeds are cut into this many batches. Their means pair up between two runs as the matches would,
/// which tells a small real change from noise, and they fit on one line of a baseline.
const BATCHES: usize = 8;
/// A baseline also holds this many first matches, among which a change will often show.
const FIRST_MATCHES: usize = 8;

/// One metric at one point.
#[derive(Clone, Default)]
pub(super) struct Profile {
    /// Each batch's sum and count.
    batches: [(f64, u32); BATCHES],
    first_values: [f64; FIRST_MATCHES],
    /// The least and greatest values, each with the first seed that gave it.
    pub extremes: Option<[(f64, u64); 2]>,
    first_missing: Option<u64>,
}

/// Every metric at one point, and every metric's value on the seeds asked for.
pub(super) struct Survey {
    pub profiles: Vec<Profile>,
    pub matches: BTreeMap<u64, Vec<f64>>,
}

impl Profile {
    /// Fills `profiles` from the next point's rows, and shows each row to `watch`.
    pub fn read(rows: &mut Reader, sweep: &Sweep, profiles: &mut [Self], mut watch: impl FnMut(&Row)) -> Result<()> {
        let seeds = u64::from(sweep.seeds);
        profiles.fill(Self::default());
        for nth in 0..seeds {
            let Some(row) = rows.next()? else { break };
            let batch = (nth * seeds.min(BATCHES as u64) / seeds) as usize;
            for (metric, profile) in profiles.iter_mut().enumerate() {
                let value = row.metric(metric);
                profile.add(batch, sweep.first_seed + nth, value);
                profile.first_values.get_mut(nth as usize).into_iter().for_each(|first| *first = value);
            }
            watch(row);
        }
        Ok(())
    }

    fn add(&mut self, batch: usize, seed: u64, value: f64) {
        if value.is_nan() {
            self.first_missing.get_or_insert(seed);
            return;
        }
        self.batches[batch] = (self.batches[batch].0 + value, self.batches[batch].1 + 1);
        let [least, greatest] = self.extremes.get_or_insert([(value, seed); 2]);
        if value < least.0 {
            *least = (value, seed);
        } else if value > greatest.0 {
            *greatest = (value, seed);
        }
    }

    pub fn batch_means(&self, seeds: u32) -> String {
        self.list(self.batches.map(|(sum, count)| sum / f64::from(count)), seeds)
    }

    pub fn first_values(&self, seeds: u32) -> String {
        self.list(self.first_values, seeds)
    }

    /// Numbers as a baseline lists them: to four digits, with a dash for no value, and none if they would
    /// say no more than the mean does.
    fn list(&self, numbers: impl IntoIterator<Item = f64>, seeds: u32) -> String {
        let telling = if seeds > 1 && self.extremes.is_some() { seeds as usize } else { 0 };
        numbers.into_iter().take(telling).map(number::brief).collect::<Vec<_>>().join(" ")
    }

    /// The match with the highest value, or else the lowest.
    pub fn extreme(&self, point: u32, highest: bool) -> Option<Replay> {
        let (value, seed) = self.extremes?[usize::from(highest)];
        let reason = format!("gives the {}, {}", if highest { "highest" } else { "lowest" }, number::brief(value));
        Some(Replay { point, seed, reason })
    }

    /// The first match with no value.
    pub fn gap(&self, point: u32) -> Option<Replay> {
        Some(Replay { point, seed: self.first_missing?, reason: "has no value".into() })
    }
}

/// Two lists as a baseline holds them, number by number. Today's goes by way of text too, so that what did
/// not change is equal to the last bit.
pub(super) fn zip_lists<'a>(was: &'a str, now: &'a str) -> impl Iterator<Item = [f64; 2]> + Clone + 'a {
    was.split(' ').zip(now.split(' ')).map(|(was, now)| [was, now].map(|text| text.parse().unwrap_or(f64::NAN)))
}

impl Survey {
    /// Surveys each of some points, watching its seeds.
    pub fn of(results: &Results, points: BTreeMap<u32, BTreeSet<u64>>) -> Result<BTreeMap<u32, Self>> {
        let survey = |(point, seeds): (u32, BTreeSet<u64>)| {
            let (sweep, mut matches) = (&results.sweep, BTreeMap::new());
            let mut profiles = vec![Profile::default(); sweep.metrics.len()];
            Profile::read(&mut results.rows_from(Table::Matches, point)?, sweep, &mut profiles, |row| {
                if seeds.contains(&row.count()) {
                    matches.insert(row.count(), (0..sweep.metrics.len()).map(|metric| row.metric(metric)).collect());
                }
            })?;
            Ok((point, Self { profiles, matches }))
        };
        points.into_par_iter().map(survey).collect()
    }
}
