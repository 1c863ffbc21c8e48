//! `[data]`: the game's own data files, whose cells are parameters.
//!
//! Each file is read into [`Contents`]: rows by name, and where each value is written. `sheet` does that for delimited
//! text and workbooks, and `document` for JSON, YAML and TOML. All the tables together are one more tree of parameters,
//! at [`Address::DATA`], so `data.monsters.Imp.HP` can be set, swept and tuned like any other path.
//!
//! A table with `into` has a [`Feed`], which turns each row into a model's parameters. The rows are fed once, when the
//! scenario is read. At a point that changes a cell, that cell's row is fed again.

mod contents;
mod document;
mod feed;
mod flow;
mod sheet;
mod yaml;

use std::sync::Arc;

pub(super) use self::contents::Contents;
use self::contents::Selection;
pub(super) use self::document::{DocumentFormat, respell};
use self::feed::Feed;
use super::address::Address;
use super::check::{ReadSeparately, read_plain_keys};
use super::node::{Entry, Node, join};
use super::project::Project;
use super::target::Target;
use super::{Described, path};
use crate::error::{Diagnostic, Result, gather};
use crate::model::engine::About;
use crate::params::{Limits, Name, Named, Required, Shape, Value};
use crate::source::Source;

/// The first key of every cell's path.
pub(super) const DATA: &str = "data";

crate::params! {
    /// One data file, or one sheet or part of it.
    pub(crate) struct DataKeys {
        /// The file: CSV, TSV, xlsx, ods, JSON, YAML or TOML. It must be inside the project.
        file: Required<Name>;
        /// The sheet of a workbook. Without it, the first visible one.
        sheet: Option<Name>;
        /// The path of the part of a JSON, YAML or TOML file that holds the rows. Without it, the whole file.
        at: Option<Name>;
        /// The column or field that names a row. Without it, the first, or a map's own keys.
        key: Option<Name>;
        /// The table of parameters that gets an entry for each row, such as `"combat.aliens"`.
        into: Option<Name>;
        /// For each of an entry's parameters, the column that gives it, or a formula of columns.
        columns: ReadSeparately;
        /// Columns that `into` passes over, although they look like parameters.
        ignore: Vec<Name>, most(1000);
    }
}

pub(super) fn described() -> Described {
    Described::new::<Named<DataKeys>>(DATA, "The game's own data files, whose cells become parameters.")
}

/// Whether `data.NAME.KEY` is a key of that table of the scenario, and not a row of its file.
pub(super) fn is_own_key(keys: &[Name]) -> bool {
    match keys {
        [_, _, key] => ["file", "sheet", "at", "key", "into", "columns", "ignore"].contains(&&**key),
        [_, _, key, _, ..] => &**key == "columns",
        _ => false,
    }
}

/// All of a scenario's data tables.
#[derive(Default)]
pub(super) struct Data {
    pub tables: Vec<DataTable>,
    /// Each table's rows, by its name, with what `[set]` assigns. None if there is no `[data]`.
    pub values: Option<Value>,
    /// The axes that set a cell.
    pub axes: Vec<usize>,
}

pub(super) struct DataTable {
    pub name: Name,
    pub contents: Contents,
    feed: Option<Feed>,
}

impl Data {
    /// Reads the files of `[data]`. `sections` are the models that the scenario has.
    pub fn read(entries: &[Entry], project: &Project, sections: &[&About], notes: &mut Vec<String>) -> Result<Self> {
        let tables = gather(entries.iter().map(|entry| DataTable::read(entry, project, sections, notes)))?;
        let values = tables.iter().map(|table| (table.name.clone(), table.contents.rows.clone()));
        Ok(Self { values: Some(Value::Table(values.collect())), tables, axes: Vec::new() })
    }

    /// All the tables as one parameter.
    pub fn as_target(&self) -> Option<Target> {
        Some(Target {
            address: Address { section: Address::DATA, path: Vec::new() },
            name: DATA.into(),
            shape: Shape::Free,
            limits: Limits::NONE,
            unit: "",
            own: Some(self.values.clone()?),
            absent_is_zero: false,
        })
    }

    /// The table that a cell is in, and the cell's keys within it.
    pub fn table_of<'a>(&self, cell: &'a Address) -> Option<(&DataTable, &'a [Name])> {
        let (name, keys) = cell.path.split_first().filter(|_| cell.is_data())?;
        Some((self.tables.iter().find(|table| table.name == *name)?, keys))
    }

    /// Whether an address is a cell that its row leaves empty.
    pub fn is_empty_cell(&self, cell: &Address) -> bool {
        matches!(self.table_of(cell), Some((table, [_, column])) if table.contents.columns.contains_key(column))
    }

    /// Refuses a cell of a column that could not be read, such as one with an ambiguous number in it.
    pub fn check_readable(&self, cell: &Address) -> Result<()> {
        match self.table_of(cell) {
            Some((table, [_, column, ..])) => table.contents.check_column(column),
            _ => Ok(()),
        }
    }

    pub fn has_row(&self, name: &str) -> bool {
        self.tables.iter().any(|table| table.contents.rows.child(name).is_some())
    }

    /// The keys of a path that starts with `data`, as the file spells them. A row or a column with dots in its name
    /// becomes one key again, so `data.units.Mk. II.hp` needs no quotes, and a column may be in any letter case.
    pub fn spell_as_in_file(&self, keys: &[Name], has_row: impl Fn(&Value, &str) -> bool) -> Vec<Name> {
        let mut keys = keys.to_vec();
        let Some(DataTable { contents, .. }) = self.tables.iter().find(|table| Some(&table.name) == keys.get(1)) else {
            return keys;
        };
        if keys.get(2).is_some_and(|row| !has_row(&contents.rows, row)) {
            rejoin_at(&mut keys, 2, contents.rows.entries().iter().map(|(name, _)| name));
        }
        if keys.get(3).is_some_and(|column| !contents.columns.contains_key(column)) {
            rejoin_at(&mut keys, 3, contents.columns.keys());
            if let Some(heading) = contents.column(&keys[3]) {
                keys[3] = heading.clone();
            }
        }
        keys
    }
}

/// Replaces the keys from position `at` with the longest of the dotted `names` that they spell, if they spell one.
fn rejoin_at<'a>(keys: &mut Vec<Name>, at: usize, names: impl Iterator<Item = &'a Name>) {
    let dotted = names.filter(|name| name.contains('.')).map(|name| (name, path::split(name)));
    if let Some((name, parts)) =
        dotted.filter(|(_, parts)| keys[at..].starts_with(parts)).max_by_key(|(_, parts)| parts.len())
    {
        keys.splice(at..at + parts.len(), [name.clone()]);
    }
}

impl DataTable {
    fn read(entry: &Entry, project: &Project, sections: &[&About], notes: &mut Vec<String>) -> Result<Self> {
        let path = join(DATA, &path::spell_key(&entry.key));
        let keys: DataKeys = read_plain_keys(&entry.node, &path)?;
        let file = open(entry.node.nearest(&["file".into()]), &join(&path, "file"), &keys.file, project)?;
        let into = keys.into.as_ref().map(|_| feed::Destination::read(&entry.node, &path, sections)).transpose()?;
        if let (None, Some(columns)) = (&into, entry.node.get("columns")) {
            let message = format!("`{path}.columns` says what feeds each parameter, so it needs `into`");
            return Err(Diagnostic::at(&columns.place, message).into());
        }

        let mut expected = into.as_ref().map(feed::Destination::parameter_names).unwrap_or_default();
        expected.extend(entry.node.get("columns").into_iter().flat_map(feed::names_in_formulas));
        let selection = Selection { sheet: keys.sheet, at: keys.at, key: keys.key, expected };
        let mut contents = Contents::read(&file, selection).map_err(|error| error.located(&entry.place, &path))?;
        notes.extend(contents.notes.drain(..).map(|note| format!("`{path}`: {note}")));

        let feed = into.map(|into| Feed::read(into, &entry.node, &path, &contents, &keys.ignore)).transpose()?;
        notes.extend(
            feed.as_ref()
                .and_then(|feed| super::unused_columns_note(&path, feed.unused_columns(&contents, &keys.ignore))),
        );
        Ok(Self { name: entry.key.clone(), contents, feed })
    }

    /// The address of what `keys` lead to in it.
    fn address(&self, keys: &[Name]) -> Address {
        Address { section: Address::DATA, path: vec![self.name.clone()] }.join(keys)
    }
}

/// Reads the file that `node` names, once it is known to be inside the project.
fn open(node: &Node, key: &str, name: &str, project: &Project) -> Result<Arc<Source>> {
    let scenario = &node.place.source;
    let file = scenario.beside(name);
    // A path that leads nowhere is left to the reader, which knows the common causes.
    if file.exists() {
        project.admit_input(&scenario.path, &file).map_err(|error| error.located(&node.place, key))?;
    }
    Source::read_named(&node.place, key, name)
}
