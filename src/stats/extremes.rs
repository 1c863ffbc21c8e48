//! The least and greatest values of a metric, with the seeds that replay them.

use serde::{Deserialize, Serialize};

/// The least and greatest values so far, each with the first seed that gave it. Its layout is part of the format of
/// shards.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Extremes(Option<[(f64, u64); 2]>);

impl Extremes {
    /// Adds the value of a later seed, which must not be NaN. A tie keeps the earlier seed.
    #[inline]
    pub fn add(&mut self, value: f64, seed: u64) {
        let [least, greatest] = self.0.get_or_insert([(value, seed); 2]);
        if value < least.0 {
            *least = (value, seed);
        } else if value > greatest.0 {
            *greatest = (value, seed);
        }
    }

    /// Adds the extremes of later seeds.
    pub fn absorb(&mut self, later: Self) {
        for (value, seed) in later.0.into_iter().flatten() {
            self.add(value, seed);
        }
    }

    /// The least value and its seed.
    pub fn least(self) -> Option<(f64, u64)> {
        self.0.map(|[least, _]| least)
    }

    /// The greatest value and its seed.
    pub fn greatest(self) -> Option<(f64, u64)> {
        self.0.map(|[_, greatest]| greatest)
    }
}
