//! `report`: draws the page of a results folder again.

use std::path::{Path, PathBuf};

use super::Simulator;
use crate::error::Result;
use crate::report::html;
use crate::results::{Results, SCENARIO, Table};
use crate::scenario::Scenario;
use crate::source::Source;
use crate::study::findings::Findings;

/// The checksum of a larger table is not verified. That would read all of the table, and the report needs little of it.
const MOST_BYTES_CHECKED: u64 = 100_000_000;

impl Simulator {
    /// Writes `report.html` into a folder that `run` or `merge` wrote, and returns its path.
    pub fn report(&self, dir: impl AsRef<Path>) -> Result<PathBuf> {
        let dir = dir.as_ref();
        let bytes = |table: &Table| dir.join(table.file()).metadata().map_or(0, |file| file.len());
        let is_checked = |table: &Table| *table == Table::Summary || bytes(table) <= MOST_BYTES_CHECKED;
        let results = Results::open_even_unfinished(dir)?.allowing_deleted_matches();
        results.verify(Table::ALL.into_iter().filter(is_checked))?;
        let context = self.context()?;
        let (findings, scenario) = (Findings::of(&results, &context)?, self.stored_scenario(&results));
        context.install(|| html::write(&results, &findings, scenario.as_ref()))
    }

    /// The scenario that a folder keeps, if these models can read it and it still has the results' axes.
    /// No outside program is started.
    pub(crate) fn stored_scenario(&self, results: &Results) -> Option<Scenario> {
        let source = Source::read(&results.dir.join(SCENARIO)).ok()?;
        let scenario = Scenario::read(source, &[], &self.engines(Default::default())).ok()?;
        let read_axes = scenario.axes.iter().map(|axis| (&axis.name, axis.len));
        read_axes.eq(results.sweep.axes.iter().map(|axis| (&axis.name, axis.levels))).then_some(scenario)
    }
}
