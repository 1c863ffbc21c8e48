//! Notices a game whose replies never depend on the seed. Its thousand matches are then one match, a thousand times.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::lock;

/// Bounds the memory of a sweep that has a great many points.
const MOST_REMEMBERED: usize = 1 << 16;

#[derive(Default)]
pub(super) struct SeedWatch {
    /// Two seeds have given the same parameters different replies, so there is nothing more to watch for.
    seed_mattered: AtomicBool,
    seeds_agreed: AtomicBool,
    /// The first seed of each key, and the fingerprint of its reply.
    first_replies: Mutex<HashMap<u128, (u64, u64)>>,
}

impl SeedWatch {
    #[inline]
    pub fn observe(&self, key: u128, seed: u64, fingerprint: impl FnOnce() -> u64) {
        if self.seed_mattered.load(Relaxed) {
            return;
        }
        let (fingerprint, mut first_replies) = (fingerprint(), lock(&self.first_replies));
        if first_replies.len() == MOST_REMEMBERED {
            first_replies.clear();
        }
        let (first_seed, first) = *first_replies.entry(key).or_insert((seed, fingerprint));
        if seed != first_seed {
            if fingerprint == first { &self.seeds_agreed } else { &self.seed_mattered }.store(true, Relaxed);
        }
    }

    pub fn no_seed_mattered(&self) -> bool {
        self.seeds_agreed.load(Relaxed) && !self.seed_mattered.load(Relaxed)
    }
}
