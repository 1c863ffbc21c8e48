//! Finds where the user wrote the value that a model objects to.

use super::address::Address;
use super::node::Kind;
use super::{Scenario, path};
use crate::error::{Diagnostic, Error};
use crate::model::engine::ModelInstance;
use crate::params::{Mistake, Value};
use crate::source::Place;

impl Mistake {
    pub(crate) fn address(&self, section: usize) -> Address {
        Address { section, path: path::split(&self.path).into_iter().filter(|key| !key.is_empty()).collect() }
    }
}

impl Scenario {
    /// A section's mistake at a point, placed in the topmost layer that wrote its path.
    /// `value` is what stands at that path.
    pub(crate) fn blame(&self, point: u32, section: usize, mistake: &Mistake, value: Option<Value>) -> Diagnostic {
        let address = mistake.address(section);
        let place = self.place_outside_section(point, &address);
        let written = self.root.nearest(&[&[self.sections[section].about.name.into()], &address.path[..]].concat());
        let place = match (mistake.in_text, value, place) {
            (Some((line, column)), Some(Value::File(file)), _) => Place::all_of(&file.0).inside(line, column),
            (_, _, Some(place)) => place,
            (Some((line, column)), _, None) if matches!(written.kind, Kind::Text(_)) => {
                inside_string(&written.place, line, column)
            }
            _ => written.place.clone(),
        };
        let at_point = (!self.axes.is_empty()).then(|| format!("this is at {}", self.describe_point(point)));
        Diagnostic::at(&place, format!("`{}`: {}", self.name_of(&address), mistake.message)).help(at_point)
    }

    /// The error for an instance's mistakes at a point.
    pub(crate) fn refuse(
        &self,
        point: u32,
        section: usize,
        mistakes: &[Mistake],
        instance: &dyn ModelInstance,
    ) -> Error {
        let blame = |mistake| self.blame(point, section, mistake, instance.get(&mistake.address(section).path));
        Error::Input(mistakes.iter().take(100).map(blame).collect())
    }

    /// Whether the point is left out, in place of the scenario being refused. That needs every mistake to be marked
    /// [`Mistake::unless_swept`], and to be in a value that an axis gave.
    pub(crate) fn spares(&self, point: u32, section: usize, mistakes: &[Mistake]) -> bool {
        mistakes.iter().all(|mistake| mistake.spares_sweep && self.swept_at(point, &mistake.address(section)).is_some())
    }

    /// Where a parameter's value at a point is written, unless that is in its section's table. It looks, in order, at
    /// `[computed]`, an assignment that pins it, the axes, any other assignment, and the data files.
    fn place_outside_section(&self, point: u32, address: &Address) -> Option<Place> {
        let computed = self.computed.definition_of(address).map(|computed| computed.node.place.clone());
        let is_pinned = self.pinned.overlaps(address);
        let assigned = self.assigned.iter().rfind(|setting| setting.address.overlaps(address));
        let assigned = assigned.map(|setting| setting.place.clone());
        let in_data = || {
            let varied_cell = self.columns_at(point).find_map(|(column, level)| {
                let mut cells = column.writes().into_iter().map(|(cell, _)| cell);
                column.place_of(level, cells.find(|cell| self.fed_by(cell).contains(address))?)
            });
            let (cell, _) = self.cell_feeding(address).unzip();
            varied_cell
                .or_else(|| self.data.table_of(cell.as_ref()?).map(|(table, keys)| table.contents.locate(keys).place))
        };
        computed
            .or(assigned.clone().filter(|_| is_pinned))
            .or_else(|| self.swept_at(point, address))
            .or(assigned)
            .or_else(in_data)
    }

    /// Where the value that an axis gives to `address` at a point is written, if one does.
    fn swept_at(&self, point: u32, address: &Address) -> Option<Place> {
        self.columns_at(point).find_map(|(column, level)| column.place_of(level, address))
    }
}

/// The place of a line and column in a multi-line string, or else of the whole string.
/// TOML drops the line break after the opening quotes.
fn inside_string(string: &Place, line: usize, column: usize) -> Place {
    match string.text().get(..4) {
        Some("\"\"\"\n" | "'''\n") => string.inside(line + 1, column),
        _ => string.clone(),
    }
}
