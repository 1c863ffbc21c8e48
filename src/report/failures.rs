//! A failed match, told in full.

use crate::cell::original;
use crate::error::Result;
use crate::results::{Results, Table};
use crate::study::naming::describe_point;

/// The first failed match of a sweep, with the end of its log and the command that replays it.
pub(crate) fn first(results: &Results) -> Result<Option<String>> {
    if !results.sweep.has(Table::Failures) {
        return Ok(None);
    }
    let mut rows = results.rows(Table::Failures)?;
    Ok(rows.next()?.map(|row| {
        let point = describe_point(&results.sweep, row.point(), &row.cells().collect::<Vec<_>>());
        let [seed, cause, log, replay, request] = [0, 1, 2, 3, 4].map(|nth| original(row.text(nth)));
        // `failures.csv` keeps a log on one line, with ` | ` for each line break.
        let failure =
            crate::runner::Failure { cause: cause.into(), log: log.replace(" | ", "\n"), request: request.into() };
        format!("The first match to fail was at {point}, seed {seed}: {failure}\nTo replay it: {replay}")
    }))
}
