//! Finds the axes and levels that a band's `where`, `versus` and `over` name.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::error::{Diagnostic, Result, suggest};
use crate::grid::GridAxis;
use crate::params::{Limits, Shape, Value};
use crate::scenario::axis::Column;
use crate::scenario::node::{Entry, join};
use crate::scenario::{Scenario, check};
use crate::source::Place;

/// What a matchup statistic calls the two seats' axes.
const ROLES: [&str; 2] = ["contestant", "opponent"];
/// How many of an axis's values an error lists.
const MOST_LISTED: u32 = 20;

/// The points that meet every condition of a `where`.
#[derive(Debug, Clone)]
pub(super) struct Selection(pub Vec<AxisLevels>);

impl Selection {
    pub fn has(&self, point: u32) -> bool {
        self.0.iter().all(|wanted| wanted.is_wanted[wanted.grid.level(point) as usize])
    }
}

/// Some levels of one axis.
#[derive(Debug, Clone)]
pub(super) struct AxisLevels {
    /// Its place among the scenario's axes.
    pub axis: usize,
    pub grid: GridAxis,
    pub is_wanted: Arc<[bool]>,
}

impl AxisLevels {
    pub fn wanted(&self) -> impl Iterator<Item = u32> {
        (0..self.grid.levels).filter(|&level| self.is_wanted[level as usize])
    }
}

/// The axes of a scenario, by the names that one band may use.
pub(super) struct AxisNames<'a> {
    scenario: &'a Scenario,
    /// Each name, with its axis and its column.
    columns: Vec<(&'a str, usize, &'a Column)>,
}

impl<'a> AxisNames<'a> {
    /// With `has_roles`, the last two axes are seats, and are called `contestant` and `opponent`.
    pub fn new(scenario: &'a Scenario, has_roles: bool) -> Self {
        let axes = scenario.axes.iter().enumerate();
        let columns =
            axes.flat_map(|(index, axis)| axis.columns.iter().map(move |column| (&*column.name, index, column)));
        let mut columns: Vec<_> = columns.collect();
        if has_roles {
            columns.iter_mut().rev().zip(ROLES.iter().rev()).for_each(|(column, role)| column.0 = role);
        }
        Self { scenario, columns }
    }

    /// The axis that has a column called `name`, and that column. `path` is the key that names it.
    pub fn find(&self, name: &str, path: &str, place: &Place) -> Result<(usize, &'a Column)> {
        if let Some(&(_, axis, column)) = self.columns.iter().find(|(known, ..)| *known == name) {
            return Ok((axis, column));
        }
        let is_seat = self.scenario.columns().any(|column| column.name == name);
        let help = if is_seat {
            "this statistic takes both seats together: name a `contestant` or an `opponent`".into()
        } else if ROLES.contains(&name) {
            format!("`{name}` needs [matchups], and a `stat` of \"field\", \"matchup\" or \"first_seat\"")
        } else {
            suggest(name, self.columns.iter().map(|(known, ..)| known))
        };
        let what = if is_seat { "a seat" } else { "not an axis" };
        Err(Diagnostic::at(place, format!("`{path}`: `{name}` is {what}")).help(help).into())
    }

    /// Every level of an axis.
    pub fn all_levels(&self, axis: usize) -> AxisLevels {
        let grid = self.scenario.grid.axis(axis);
        AxisLevels { axis, grid, is_wanted: vec![true; grid.levels as usize].into() }
    }

    /// The levels that one entry of the table at `path` names, as a value or a list of values.
    ///
    /// Values are matched as they read in a cell, so `200` finds `200.0`, and `"ant=3"` finds `{ ant = 3 }`.
    pub fn levels(&self, path: &str, entry: &Entry) -> Result<AxisLevels> {
        let (axis, column) = self.find(&entry.key, path, &entry.place)?;
        let (grid, path) = (self.scenario.grid.axis(axis), join(path, &entry.key));
        let wanted: BTreeSet<String> = match check::check(&entry.node, &path, &Shape::Free, Limits::NONE)? {
            Value::List(values) => values.iter().map(in_key_order).collect(),
            value => [in_key_order(&value)].into(),
        };
        let (mut unseen, mut is_wanted) = (wanted.clone(), vec![false; grid.levels as usize]);
        for level in 0..grid.levels {
            let readings = column.cell(level).into_iter().flat_map(|cell| [cell.to_string(), in_key_order(&cell)]);
            for reading in readings.filter(|reading| wanted.contains(reading)) {
                unseen.remove(&reading);
                is_wanted[level as usize] = true;
            }
        }
        let Some(unknown) = unseen.first() else { return Ok(AxisLevels { axis, grid, is_wanted: is_wanted.into() }) };
        let cells = (0..grid.levels.min(MOST_LISTED)).filter_map(|level| Some(column.cell(level)?.to_string()));
        let more = if grid.levels > MOST_LISTED { ", ..." } else { "" };
        let help = format!("it takes {}{more}", cells.collect::<Vec<_>>().join(", "));
        let message = format!("`{path}`: `{unknown}` selects no point, as the axis never has that value");
        Err(Diagnostic::at(&entry.node.place, message).help(help).into())
    }
}

/// A value as it would read in a cell, had its keys been written in order.
fn in_key_order(value: &Value) -> String {
    let Value::Table(entries) = value else { return value.to_string() };
    let mut entries = entries.to_vec();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Value::Table(entries.into()).to_string()
}
