//! The first failed matches of each point.

use serde::Serialize;

use super::packed::ByteBudget;
use super::selection::{KeptPoint, visit_rows};
use crate::error::Result;
use crate::results::{Results, Table};
use crate::text::shorten;

const MOST_PER_POINT: usize = 5;
const LONGEST_CAUSE: usize = 300;

#[derive(Serialize)]
pub(super) struct Failure {
    /// Numbered from 1.
    point: u32,
    seed: u64,
    cause: String,
    log: String,
    replay: String,
}

pub(super) fn failures(results: &Results, kept: &[KeptPoint], budget: &mut ByteBudget) -> Result<Vec<Failure>> {
    let mut failures = Vec::new();
    visit_rows(results, Table::Failures, kept, [MOST_PER_POINT, 0], |_, row| {
        let [cause, log, replay] = [1, 2, 3].map(|cell| crate::cell::original(row.text(cell)).to_owned());
        let failure =
            Failure { point: row.point() + 1, seed: row.count(), cause: shorten(&cause, LONGEST_CAUSE), log, replay };
        failures.extend(Some(failure).filter(|failure| budget.spend_on(failure)));
    })?;
    Ok(failures)
}
