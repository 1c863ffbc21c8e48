//! Remembers a section's matches, for other points at which no axis has changed that section.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex};

use crate::runner::plan::Plan;

const BUDGET_BYTES: usize = 48 << 20;
/// What a memo costs before its values.
const OVERHEAD_BYTES: usize = 160;

const UNPLAYED: u8 = 0;
const PLAYING: u8 = 1;
const PLAYED: u8 = 2;

/// The memos of every section.
pub(super) struct Memos(Vec<SectionMemos>);

/// A direct-mapped cache: each variant has one slot, and evicts the variant that was there.
struct SectionMemos {
    slots: Vec<Mutex<Option<Arc<Memo>>>>,
    seeds: Range<u64>,
    width: usize,
}

/// One variant's matches, filled by whichever threads come to them first.
pub(super) struct Memo {
    variant: u32,
    first_seed: u64,
    states: Vec<AtomicU8>,
    values: Vec<AtomicU64>,
}

impl Memos {
    pub fn new(plan: &Plan) -> Self {
        let budget = BUDGET_BYTES / plan.columns.len();
        let sections = plan.columns.iter().enumerate().map(|(section, columns)| {
            let bytes_a_match = 1 + 8 * columns.len();
            // A thread keeps an evicted memo alive while it uses it, so one memo gets at most half the budget.
            let seeds = (plan.seeds_a_point() as usize).min(budget / 2 / bytes_a_match);
            let slots =
                (budget / (OVERHEAD_BYTES + seeds * bytes_a_match)).min(plan.scenario.variants(section) as usize);
            // A memo holds no timeline, and an outside program's matches are found in the store.
            let is_unused =
                plan.outside_section() == Some(section) || plan.timelines().any(|(followed, _)| followed == section);
            let slots = (0..if is_unused { 0 } else { slots }).map(|_| Mutex::default()).collect();
            SectionMemos { slots, seeds: plan.seeds.start..plan.seeds.start + seeds as u64, width: columns.len() }
        });
        Self(sections.collect())
    }

    /// Whether a section's matches can be remembered at all.
    pub fn holds(&self, section: usize) -> bool {
        !self.0[section].slots.is_empty()
    }

    pub fn memo(&self, section: usize, variant: u32) -> Option<Arc<Memo>> {
        let SectionMemos { slots, seeds, width } = &self.0[section];
        let mut slot = crate::lock(&slots[(variant as usize).checked_rem(slots.len())?]);
        slot.take_if(|memo| memo.variant != variant);
        let memo = slot.get_or_insert_with(|| {
            let states: Vec<_> = seeds.clone().map(|_| AtomicU8::new(UNPLAYED)).collect();
            let values = (0..states.len() * width).map(|_| AtomicU64::new(0)).collect();
            Arc::new(Memo { variant, first_seed: seeds.start, states, values })
        });
        Some(memo.clone())
    }
}

impl Memo {
    /// Fills each seed's row from memory, or else with `play`.
    ///
    /// Threads at neighbouring points want the same matches at the same time. Each skips the matches that another is
    /// playing, and comes back to them at the end. If one is still not there it plays that too, so no thread ever waits.
    pub fn fill<'a, E>(
        &self,
        rows: impl Iterator<Item = (u64, &'a mut [f64])>,
        mut play: impl FnMut(u64, &mut [f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut later = Vec::new();
        for (seed, row) in rows {
            let Some((state, values)) = self.entry(seed, row.len()) else {
                play(seed, row)?;
                continue;
            };
            if self.recall(seed, row) {
                continue;
            } else if state.compare_exchange(UNPLAYED, PLAYING, Relaxed, Relaxed).is_err() {
                later.push((seed, row));
                continue;
            }
            play(seed, row)?;
            values.iter().zip(row).for_each(|(kept, value)| kept.store(value.to_bits(), Relaxed));
            state.store(PLAYED, Release);
        }
        later.into_iter().try_for_each(|(seed, row)| if self.recall(seed, row) { Ok(()) } else { play(seed, row) })
    }

    fn entry(&self, seed: u64, width: usize) -> Option<(&AtomicU8, &[AtomicU64])> {
        let index = usize::try_from(seed.checked_sub(self.first_seed)?).ok()?;
        Some((self.states.get(index)?, &self.values[index * width..][..width]))
    }

    fn recall(&self, seed: u64, row: &mut [f64]) -> bool {
        let played = self.entry(seed, row.len()).filter(|(state, _)| state.load(Acquire) == PLAYED);
        let Some((_, values)) = played else { return false };
        row.iter_mut().zip(values).for_each(|(value, kept)| *value = f64::from_bits(kept.load(Relaxed)));
        true
    }
}
