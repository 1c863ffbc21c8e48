//! `[cases.NAME]`: an axis of labelled cases, each of which sets any number of paths.
//!
//! A case may have axes of its own, under the key `sweep`. It then becomes one level for each of their points, and the
//! axis gains a column for each path that any case sweeps.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Scenario;
use super::address::AddressSet;
use super::axis::{Axis, AxisKind, CaseSettings, Column, Levels};
use super::node::{Entry, join};
use super::selector::{ParamSelector, Setting};
use crate::error::{Diagnostic, Result, gather};
use crate::grid::Grid;
use crate::number::count;
use crate::params::{Name, Value};

/// Unlike a sweep's, the levels of an axis of cases are all held in memory.
const MOST_LEVELS: u64 = 1_000_000;

const SWEEP: &str = "sweep";

struct Case {
    label: Name,
    settings: Vec<Setting>,
    /// What its settings replace.
    reach: AddressSet,
    sweeps: Vec<Axis>,
}

impl Axis {
    /// The axis for one table of `[cases]`.
    pub(super) fn cases(scenario: &Scenario, axis: &Entry) -> Result<Self> {
        let path = join("cases", &axis.key);
        let cases = gather(axis.node.table(&path)?.iter().map(|case| Case::read(scenario, &path, case)))?;
        let len = cases.iter().map(Case::level_count).fold(0, u64::saturating_add);
        if len == 0 || len > MOST_LEVELS {
            let why =
                if len == 0 { "empty".into() } else { format!("over the limit of {}", count(MOST_LEVELS, "level")) };
            return Err(Diagnostic::at(&axis.place, format!("`{path}`: the axis is {why}")).into());
        }

        let swept: IndexMap<&str, &Column> =
            cases.iter().flat_map(Case::swept_columns).map(|column| (&*column.name, column)).collect();
        let mut labels = Vec::new();
        let mut settings = CaseSettings::new();
        let mut cells = vec![Vec::new(); swept.len()];
        for case in &cases {
            let grid = Grid::new(case.sweeps.iter().map(|sweep| sweep.len));
            let unswept: Vec<_> = swept.values().map(|column| case.cell_without_sweep(scenario, column)).collect();
            for point in 0..case.level_count() as u32 {
                let levels: Vec<(&Column, u32)> = case.swept_columns().zip(grid.levels(point)).collect();
                labels.push(Some(Value::Text(case.label.clone())));
                settings.push(case.settings_at(&levels));
                for ((name, cells), unswept) in swept.keys().zip(&mut cells).zip(&unswept) {
                    let own_sweep = levels.iter().find(|(column, _)| column.name == *name);
                    cells.push(own_sweep.map_or_else(|| unswept.clone(), |(column, level)| column.cell(*level)));
                }
            }
        }

        let reach = cases.iter().flat_map(|case| {
            case.reach.iter().chain(case.sweeps.iter().flat_map(Self::reach).map(|(address, _)| address)).cloned()
        });
        let mut columns =
            vec![Column::labels(&axis.key, &axis.place, listed(labels)).with_cases(settings, reach.collect())];
        for (swept, cells) in swept.values().zip(cells) {
            let mut column = Column::labels(&swept.name, &swept.place, listed(cells));
            column.unit = swept.unit;
            columns.push(column);
        }
        Ok(Self {
            name: axis.key.to_string(),
            kind: AxisKind::Cases,
            place: axis.place.clone(),
            len: len as u32,
            columns,
        })
    }
}

fn listed(cells: Vec<Option<Value>>) -> Levels {
    Box::new(move |level| cells[level as usize].clone())
}

impl Case {
    fn read(scenario: &Scenario, axis_path: &str, case: &Entry) -> Result<Self> {
        let path = join(axis_path, &case.key);
        let entries = case.node.table(&path)?.iter().filter(|entry| &*entry.key != SWEEP);
        let (mut settings, mut reach) = (Vec::new(), AddressSet::default());
        let checked = gather(entries.map(|entry| {
            let (selector, node) = ParamSelector::read(scenario, &entry.key, &entry.place, &entry.node)?;
            let value = selector.check(node)?;
            Ok((selector, value, &node.place))
        }))?;
        for (selector, value, place) in checked {
            reach.extend(selector.targets.iter().flat_map(|target| target.reach(&value)));
            settings.extend(selector.settings(&value, place));
        }

        let entries = case.node.get(SWEEP).map_or(Ok(&[][..]), |sweep| sweep.table(&join(&path, SWEEP)))?;
        let mut sweeps = gather(entries.iter().map(|entry| Axis::sweep(scenario, entry)))?;
        let mut taken = reach.clone();
        for sweep in &mut sweeps {
            let swept: Vec<_> = sweep.reach().map(|(address, _)| address.clone()).collect();
            if let Some(twice) = swept.iter().find(|address| taken.get(address).is_some()) {
                let message = format!("`{path}` sets `{}` twice", scenario.name_of(twice));
                return Err(Diagnostic::at(&sweep.place, message).into());
            }
            if swept.iter().all(|address| scenario.is_pinned_against(scenario.layers.of(&sweep.place), address)) {
                sweep.pin(&scenario.pinned);
            }
            taken.extend(swept);
        }
        Ok(Self { label: case.key.clone(), settings, reach, sweeps })
    }

    /// How many levels of the axis it makes: one for each point of its own sweeps.
    fn level_count(&self) -> u64 {
        self.sweeps.iter().map(|sweep| sweep.len.into()).fold(1, u64::saturating_mul)
    }

    fn swept_columns(&self) -> impl Iterator<Item = &Column> {
        self.sweeps.iter().flat_map(|sweep| &sweep.columns)
    }

    /// Its settings, followed by those of its own axes at these levels.
    fn settings_at(&self, levels: &[(&Column, u32)]) -> Arc<[Setting]> {
        let swept = levels.iter().flat_map(|(column, level)| column.settings(*level));
        self.settings.iter().cloned().chain(swept).collect()
    }

    /// What it shows in the column of a path that only other cases sweep: the value that it plays with, if it has one.
    fn cell_without_sweep(&self, scenario: &Scenario, column: &Column) -> Option<Value> {
        let Some(setting) = self.settings.iter().rfind(|setting| column.reaches(&setting.address)) else {
            // A pinned column sets nothing, and shows its one value at every level.
            return column.own().or_else(|| column.cell(0).filter(|_| column.settings(0).is_empty()));
        };
        let is_same_path =
            scenario.name_of(&setting.address) == column.name && column.unit != super::selector::FACTOR_UNIT;
        is_same_path.then(|| setting.value.clone())
    }
}
