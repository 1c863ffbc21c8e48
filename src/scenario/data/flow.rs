//! How cells reach the models: as the parameters that they feed, or in the files that an outside program finds.
//!
//! A fed parameter is overridden by `[set]`, by an axis, and by a value that its section writes in the same file as the
//! `into`, or in a later one.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::DataTable;
use super::feed::{BadRow, Feed};
use crate::error::{Diagnostic, Result, gather};
use crate::params::{Editor, Mistake, Name, Value};
use crate::scenario::address::Address;
use crate::scenario::selector::Setting;
use crate::scenario::splice::{Edit, splice};
use crate::scenario::table::Spelling;
use crate::scenario::{Scenario, path};
use crate::source::Source;

impl Scenario {
    fn feeds(&self) -> impl Iterator<Item = (&DataTable, &Feed)> {
        self.data.tables.iter().filter_map(|table| Some((table, table.feed.as_ref()?)))
    }

    fn feeds_into(&self, section: usize) -> impl Iterator<Item = (&DataTable, &Feed)> {
        self.feeds().filter(move |(_, feed)| feed.into.address.section == section)
    }

    /// A table's rows, with what `[set]` assigns.
    fn rows_of(&self, table: &DataTable) -> &[(Name, Value)] {
        self.own_value(&table.address(&[])).map_or(&[], Value::entries)
    }

    /// The values that a section's table writes under `address`, and that override a feed.
    fn written_over<'a>(&'a self, feed: &Feed, address: &Address) -> impl Iterator<Item = &'a Address> {
        let layer = self.layers.of(&feed.into.place);
        let written = self.written.overlapping(address).filter(move |(_, place)| self.layers.of(place) >= layer);
        written.map(|(address, _)| address)
    }

    /// What a section's table writes, with every row that is fed into it.
    pub(in crate::scenario) fn with_fed_rows(&self, section: usize, name: &str, written: Value) -> Result<Value> {
        let mut values = Editor::new(written.clone());
        for (table, feed) in self.feeds_into(section) {
            let may_be_garbled = table.contents.file.text().contains(char::REPLACEMENT_CHARACTER);
            gather(self.rows_of(table).iter().map(|(row_name, row)| {
                let entry = feed.into.address.join(std::slice::from_ref(row_name));
                for (keys, value) in feed.entry_for(row).map_err(|bad| self.refuse_row(table, name, &entry, bad))? {
                    if let Some(inside) = may_be_garbled.then(|| garbled_part(&value)).flatten() {
                        let cell = feed.cell_feeding(&[keys, &inside].concat()).unwrap_or_default().0;
                        return Err(table.contents.unknown_encoding(&[std::slice::from_ref(row_name), &cell].concat()));
                    } else if keys.is_empty() {
                        values.set(&entry.path, &value);
                    } else {
                        values.replace(&entry.join(keys).path, value);
                    }
                }
                Ok(())
            }))?;
        }
        for (_, feed) in self.feeds_into(section) {
            for Address { path, .. } in self.written_over(feed, &feed.into.address) {
                self.index.at(&written, path).into_iter().for_each(|value| values.replace(path, value.clone()));
            }
        }
        Ok(values.finish())
    }

    /// The error for a row of a file, placed at its cell or at the assignment that changed the cell.
    fn refuse_row(&self, table: &DataTable, section: &str, entry: &Address, bad: BadRow) -> Diagnostic {
        let keys = [&entry.path[entry.path.len() - 1..], &bad.cell].concat();
        let message = format!("`{section}.{}`: {}", path::spell(&entry.join(&bad.parameter).path), bad.why);
        match self.assigned.iter().rfind(|setting| setting.address.overlaps(&table.address(&keys))) {
            Some(setting) => Diagnostic::at(&setting.place, message),
            None => table.contents.refuse(&keys, &message),
        }
    }

    /// Feeds again each row in which a point or `overrides` changes a cell, and calls `set` with what that sets in one
    /// section. Returns what is wrong with those rows.
    pub(in crate::scenario) fn feed_changed_rows(
        &self,
        section: usize,
        point: u32,
        overrides: &[Setting],
        set: &mut dyn FnMut(&Address, &Value),
    ) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        for (table, feed) in self.feeds_into(section) {
            for (name, row) in self.changed_rows(table, point, overrides) {
                let entry = feed.into.address.join(&[name]);
                match feed.entry_for(&row.finish()) {
                    Ok(settings) => settings.iter().for_each(|(keys, value)| set(&entry.join(keys), value)),
                    Err(bad) => mistakes.push(Mistake::new(path::spell(&entry.join(&bad.parameter).path), bad.why)),
                }
                // Feeding the row again has undone the values that override it, so they are put back.
                let pinned = self.pinned.overlapping(&entry).map(|(address, _)| address);
                for address in self.written_over(feed, &entry).chain(pinned) {
                    self.own_value(address).into_iter().for_each(|value| set(address, value));
                }
            }
        }
        mistakes
    }

    /// The rows of a table in which a point or `overrides` changes a cell, by name, with those changes made.
    fn changed_rows(&self, table: &DataTable, point: u32, overrides: &[Setting]) -> BTreeMap<Name, Editor> {
        let mut rows: BTreeMap<Name, Editor> = BTreeMap::new();
        self.for_each_setting(Address::DATA, point, overrides, &mut |cell, value| {
            let [name, keys @ ..] = &cell.path[..] else { return };
            let mut change = |row: &Name, keys: &[Name], value: &Value| {
                let own = || self.own_value(&table.address(std::slice::from_ref(row))).cloned();
                rows.entry(row.clone()).or_insert_with(|| Editor::new(own().unwrap_or(value.clone()))).set(keys, value);
            };
            match keys {
                _ if *name != table.name => {}
                [row, keys @ ..] => change(row, keys, value),
                [] => value.entries().iter().for_each(|(row, value)| change(row, &[], value)),
            }
        });
        rows
    }

    /// The parameters whose values depend on a cell through `into`. For a row or a table, those of all its cells.
    pub(in crate::scenario) fn fed_by(&self, cell: &Address) -> Vec<Address> {
        let Some((table @ DataTable { feed: Some(feed), .. }, keys)) = self.data.table_of(cell) else {
            return Vec::new();
        };
        let Some((row, keys)) = keys.split_first() else {
            return self
                .rows_of(table)
                .iter()
                .flat_map(|(row, _)| self.fed_by(&table.address(std::slice::from_ref(row))))
                .collect();
        };
        let entry = feed.into.address.join(std::slice::from_ref(row));
        let is_overridden =
            |fed: &Address| self.pinned.holds(fed) || self.written_over(feed, fed).any(|written| written.holds(fed));
        feed.parameters_fed_by(keys).iter().map(|keys| entry.join(keys)).filter(|fed| !is_overridden(fed)).collect()
    }

    /// The cell that gives a parameter its own value, and whether the value is a plain copy of it.
    pub(in crate::scenario) fn cell_feeding(&self, parameter: &Address) -> Option<(Address, bool)> {
        let cells = self.feeds().filter_map(|(table, feed)| {
            let (row, keys) = feed.into.address.path_to(parameter)?.split_first()?;
            let (cell, is_copy) = feed.cell_feeding(keys)?;
            let cell = table.address(std::slice::from_ref(row)).join(&cell);
            let is_fed = self.own_value(&cell).is_some() && self.written_over(feed, parameter).next().is_none();
            is_fed.then_some((cell, is_copy))
        });
        cells.last()
    }

    /// Whether an address is a cell, or is in an entry that a row makes.
    pub(in crate::scenario) fn is_in_data(&self, address: &Address) -> bool {
        address.is_data()
            || self.feeds().any(|(table, feed)| {
                let row = feed.into.address.path_to(address).map(|keys| &keys[..keys.len().min(1)]);
                address.holds(&feed.into.address) || row.is_some_and(|row| table.contents.value(row).is_some())
            })
    }

    /// A section's own values without what its data gives, which a saved scenario gets from its copies of the files.
    pub(in crate::scenario) fn without_fed_rows(&self, section: usize, values: &Value) -> Value {
        let mut kept = Editor::new(values.clone());
        for (table, feed) in self.feeds_into(section) {
            kept.retain(&feed.into.address.path, |name| table.contents.value(std::slice::from_ref(name)).is_none());
        }
        let written = self.written.iter().filter(|address| address.section == section && self.is_in_data(address));
        for address in written.filter(|address| self.cell_feeding(address).is_none()) {
            self.own_value(address).into_iter().for_each(|value| kept.replace(&address.path, value.clone()));
        }
        kept.finish()
    }

    /// The tables whose files an outside program finds in its scratch folder.
    fn handed_over(&self) -> impl Iterator<Item = &DataTable> {
        self.data.tables.iter().filter(|table| table.feed.is_none() && !table.contents.is_workbook())
    }

    /// Whether a cell is in one of the files that a section's program finds.
    pub(in crate::scenario) fn is_handed_to(&self, section: usize, cell: &Address) -> bool {
        let model = &self.sections[section];
        // A command that plays no match, such as `apply`, is given no program.
        let may_take_files = model.section.takes_files() || model.about.program.as_ref().is_some_and(Vec::is_empty);
        may_take_files && self.handed_over().any(|table| table.address(&[]).holds(cell))
    }

    /// Each file that an outside program finds, by its name, with a point's values in it.
    pub(in crate::scenario) fn files_at(
        &self,
        point: u32,
        overrides: &[Setting],
    ) -> Result<Vec<(String, Vec<u8>)>, Mistake> {
        let mut cells: IndexMap<Address, Value> = IndexMap::new();
        let mut set = |address: &Address, value: &Value| add_cells(&mut cells, address.clone(), value);
        self.assigned
            .iter()
            .filter(|setting| setting.address.is_data())
            .for_each(|setting| set(&setting.address, &setting.value));
        self.for_each_setting(Address::DATA, point, overrides, &mut set);

        let mut files: IndexMap<String, (&Source, Vec<Edit>)> = IndexMap::new();
        for table in self.handed_over() {
            let file = &*table.contents.file;
            let name = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let (first, edits) = files.entry(name.clone()).or_insert((file, Vec::new()));
            if first.bytes != file.bytes {
                return Err(Mistake::new(
                    "",
                    format!("two files of [data] are called {name}, and would share a folder"),
                ));
            }
            for (cell, value) in &cells {
                let Some(keys) =
                    table.address(&[]).path_to(cell).filter(|keys| table.contents.value(keys) != Some(value))
                else {
                    continue;
                };
                let refuse =
                    |why| Mistake::new("", format!("`{}` cannot be put in {name}, as {why}", self.name_of(cell)));
                edits.push(table.contents.edit(keys, value, Spelling::AsBefore).map_err(refuse)?);
            }
        }
        Ok(files.into_iter().map(|(name, (file, edits))| (name, splice(file, edits))).collect())
    }
}

/// Adds each single value inside `value`.
fn add_cells(cells: &mut IndexMap<Address, Value>, address: Address, value: &Value) {
    match value {
        Value::Table(entries) => {
            entries.iter().for_each(|(key, value)| add_cells(cells, address.join(std::slice::from_ref(key)), value));
        }
        _ => drop(cells.insert(address, value.clone())),
    }
}

/// The keys that lead to a name or a text in which decoding left a replacement character.
fn garbled_part(value: &Value) -> Option<Vec<Name>> {
    let is_garbled = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
    match value {
        Value::Text(text) => is_garbled(text).then(Vec::new),
        Value::List(items) => items.iter().find_map(garbled_part).map(|_| Vec::new()),
        _ => value.entries().iter().find_map(|(key, value)| {
            let inside = if is_garbled(key) { Vec::new() } else { garbled_part(value)? };
            Some([vec![key.clone()], inside].concat())
        }),
    }
}
