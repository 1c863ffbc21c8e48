//! Stores a Rust model's matches, but only those that are far slower to play than to read back.

use std::ops::Range;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3Default;

use super::plan::Plan;
use super::{Job, Stored};
use crate::error::Result;
use crate::model::engine::hash_parameters;
use crate::number;

/// A match that takes this long is worth storing.
const SLOW: Duration = Duration::from_millis(1);
/// A busy machine can hold up any match, but not every one. So a model counts as slow only once each of its matches has
/// been slow, for this long on end.
const CONFIRMED_AFTER: Duration = Duration::from_millis(250);

/// Decides which of one thread's matches of a section are stored, and reads them back.
#[derive(Default)]
pub(super) struct SlowMatches {
    /// The key of the section's present values, once it has been needed.
    key: Option<u128>,
    /// How long the latest unbroken series of slow matches has taken.
    streak: Duration,
    /// Whether any of them was timed alone. The first few were timed together, which costs quick models less.
    is_timed_alone: bool,
    /// The key, seeds and lines of that series, while it is too short to be stored.
    unconfirmed: Vec<(u128, Range<u64>, Vec<u8>)>,
}

impl SlowMatches {
    pub fn forget_key(&mut self) {
        self.key = None;
    }

    /// The first of the job's seeds that is not stored.
    pub fn first_missing(&mut self, plan: &Plan, section: usize, job: &Job) -> u64 {
        let store = plan.store().filter(|store| !store.is_empty());
        store.map_or(job.seeds.start, |store| store.first_missing(self.key(plan, section, job), job.seeds.clone()))
    }

    /// Fills the section's columns for those seeds that are stored, and returns them in order.
    pub fn recall(
        &mut self,
        plan: &Plan,
        section: usize,
        job: &Job,
        seeds: Range<u64>,
        rows: &mut [f64],
    ) -> Result<Vec<u64>> {
        let mut found = Vec::new();
        if let Some(store) = plan.store().filter(|store| !store.is_empty()) {
            store.read(self.key(plan, section, job), seeds.clone(), &mut |seed, stored| {
                if let Stored::Line(line) = stored {
                    let row =
                        &mut rows[(seed - seeds.start) as usize * plan.metrics.len()..][plan.columns[section].clone()];
                    let cells = String::from_utf8_lossy(line);
                    row.iter_mut()
                        .zip(cells.split(','))
                        .for_each(|(value, cell)| *value = cell.parse().unwrap_or(f64::NAN));
                    found.push(seed);
                }
                Ok(())
            })?;
        }
        Ok(found)
    }

    /// Whether the last matches seemed slow, so that each of the next should be timed.
    pub fn is_suspected(&self) -> bool {
        !self.streak.is_zero()
    }

    /// Whether so many `matches`, just played in this `time`, should be offered to [`Self::keep`]. `quickest` is the time
    /// of the quickest of them, if each was timed.
    pub fn are_slow(&mut self, matches: u32, time: Duration, quickest: Option<Duration>) -> bool {
        let are_slow = quickest.unwrap_or(time / matches) >= SLOW;
        self.is_timed_alone = quickest.is_some();
        if are_slow {
            self.streak += time;
        } else {
            self.streak = Duration::ZERO;
            self.unconfirmed.clear();
        }
        are_slow
    }

    pub fn keep(&mut self, plan: &Plan, section: usize, job: &Job, seeds: Range<u64>, rows: &[f64]) -> Result<()> {
        let Some(store) = plan.store() else { return Ok(()) };
        let mut lines = Vec::new();
        for row in rows.chunks_exact(plan.metrics.len()) {
            for &value in &row[plan.columns[section].clone()] {
                number::write(&mut lines, value);
                lines.push(b',');
            }
            lines.push(b'\n');
        }
        let key = self.key(plan, section, job);
        self.unconfirmed.push((key, seeds, lines));
        if self.streak < CONFIRMED_AFTER || !self.is_timed_alone {
            return Ok(());
        }
        self.unconfirmed.drain(..).try_for_each(|(key, seeds, lines)| store.write(key, seeds, &lines, true))
    }

    /// A hash of the executable, the section's columns and its parameters.
    fn key(&mut self, plan: &Plan, section: usize, job: &Job) -> u128 {
        *self.key.get_or_insert_with(|| {
            let (part, mut hash) = (&plan.scenario.sections[section], Xxh3Default::new());
            let columns: Vec<_> =
                plan.metrics[plan.columns[section].clone()].iter().map(|metric| &metric.name).collect();
            hash.update(
                format!("{} {} {columns:?}", crate::executable::identity().unwrap_or_default(), part.about.name)
                    .as_bytes(),
            );
            let mut instance = part.section.instance();
            plan.scenario.configure(&mut *instance, section, job.point, job.overrides());
            instance.get(&[]).iter().for_each(|params| hash_parameters(params, &mut hash));
            hash.digest128()
        })
    }
}
