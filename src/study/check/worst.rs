//! Counts the cases that fail a check, and keeps the worst few.

use super::verdict::{Finding, Findings};
use crate::error::Result;

/// How many cases are kept.
pub(super) const MOST_KEPT: usize = 3;

/// A count of cases, with the [`MOST_KEPT`] most severe of them.
pub(super) struct Worst<T> {
    pub count: u64,
    /// Each with its severity, from the worst down.
    kept: Vec<(f64, T)>,
}

impl<T> Default for Worst<T> {
    fn default() -> Self {
        Self { count: 0, kept: Vec::new() }
    }
}

impl<T> Worst<T> {
    pub fn add(&mut self, severity: f64, case: T) {
        self.count += 1;
        // A tie keeps the earlier case.
        let rank = self.kept.partition_point(|(other, _)| *other >= severity);
        if rank < MOST_KEPT {
            self.kept.insert(rank, (severity, case));
            self.kept.truncate(MOST_KEPT);
        }
    }

    /// Only the cases that were kept are described, as that may mean reading their matches.
    pub fn into_findings(self, describe: impl FnMut(T) -> Result<Finding>) -> Result<Findings> {
        let severity = self.kept.first().map_or(0.0, |&(severity, _)| severity);
        let worst = self.kept.into_iter().map(|(_, case)| case).map(describe).collect::<Result<_>>()?;
        Ok(Findings { count: self.count, worst, severity, came: 0 })
    }
}
