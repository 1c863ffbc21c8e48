//! What a data file holds, in any format: rows by name, and where each value is written.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::document::{self, DocumentCells, DocumentFormat};
use super::sheet::{self, SheetCells};
use crate::error::{Diagnostic, Error, Result, suggest};
use crate::params::{KeyIndex, Name, Value};
use crate::scenario::list_in_note;
use crate::scenario::splice::Edit;
use crate::scenario::table::{BooleanWords, NumberFormat, Spelling, boolean, fold};
use crate::source::{Place, Source};

/// Which rows of a file to read, and how to name them.
#[derive(Clone, Default)]
pub(in crate::scenario) struct Selection {
    pub sheet: Option<Name>,
    pub at: Option<Name>,
    pub key: Option<Name>,
    /// Names that the headings are likely to include, which help to find the header.
    pub expected: Vec<Name>,
}

pub(in crate::scenario) struct Contents {
    pub file: Arc<Source>,
    pub(super) selection: Selection,
    /// A table of the rows by name. A row is a table of its cells that are not empty, or in a document, any value.
    pub rows: Value,
    pub(super) columns: IndexMap<Name, ColumnInfo>,
    /// The column that names the rows, if one does.
    pub(super) key: Option<Name>,
    /// How its numbers are spelt.
    pub number_format: NumberFormat,
    pub(super) cells: Cells,
    /// What the user should know about how it was read.
    pub(super) notes: Vec<String>,
    pub(super) index: KeyIndex,
}

pub(super) struct ColumnInfo {
    /// Its heading, or where it first appears.
    pub place: Place,
    /// Another column has the same heading.
    pub is_repeated: bool,
    /// Why it cannot be used. A table may have such columns, as long as nothing reads them.
    pub mistake: Option<Diagnostic>,
}

/// Where the values are written.
pub(super) enum Cells {
    Sheet(SheetCells),
    Document(DocumentCells),
}

/// Where one value is written.
pub(in crate::scenario) struct Location {
    pub place: Place,
    /// In words: `row 4, column 2`, `sheet Units, cell B4` or `line 12`.
    pub position: String,
}

impl Contents {
    /// Reads a file, whose format goes by the end of its name. Any other is a workbook or delimited text.
    pub fn read(file: &Arc<Source>, selection: Selection) -> Result<Self> {
        let extension = file.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match &*extension {
            "json" | "jsonc" | "json5" => Some(DocumentFormat::Json),
            "yaml" | "yml" => Some(DocumentFormat::Yaml),
            "toml" => Some(DocumentFormat::Toml),
            _ => None,
        };
        let contents = match format {
            Some(_) if selection.sheet.is_some() => Err(Error::input("`sheet` is for a workbook; here, use `at`")),
            Some(format) => document::read(file, format, selection),
            None if selection.at.is_some() => {
                Err(Error::input("`at` is for JSON, YAML or TOML; a workbook has `sheet`"))
            }
            None => sheet::read(file, selection),
        }?;
        match contents.rows.entries().iter().find(|(name, _)| name.contains(char::REPLACEMENT_CHARACTER)) {
            Some((name, _)) => {
                let keys: Vec<Name> = [name.clone()].into_iter().chain(contents.key.clone()).collect();
                Err(contents.unknown_encoding(&keys))
            }
            None if contents.rows.entries().is_empty() => Err(Error::input(format!("{} has no rows", file.name()))),
            None => Ok(contents),
        }
    }

    /// Reads the same selection from other bytes, to see what an edited file would hold.
    pub fn read_again(&self, bytes: Vec<u8>) -> Result<Self> {
        Self::read(&Source::new(&self.file.path, bytes), self.selection.clone())
    }

    pub fn is_workbook(&self) -> bool {
        matches!(&self.cells, Cells::Sheet(cells) if cells.sheet.name.is_some())
    }

    /// The value that `keys` lead to: a row's name, a column's, and any more inside the cell.
    pub fn value(&self, keys: &[Name]) -> Option<&Value> {
        self.index.at(&self.rows, keys)
    }

    /// Where the value that `keys` lead to is written, or else the nearest thing round it.
    pub fn locate(&self, keys: &[Name]) -> Location {
        match &self.cells {
            Cells::Sheet(cells) => cells.locate(self, keys),
            Cells::Document(cells) => cells.locate(self, keys),
        }
    }

    /// The edit that puts `value` where `keys` lead, in the style of what is there, or why there can be none.
    pub fn edit(&self, keys: &[Name], value: &Value, spelling: Spelling) -> Result<Edit, &'static str> {
        match &self.cells {
            _ if matches!(value, Value::Table(_) | Value::List(_) | Value::File(_)) => Err("it is not a single value"),
            Cells::Sheet(cells) => cells.edit(self, keys, value, spelling),
            Cells::Document(cells) => cells.edit(self, keys, value),
        }
    }

    /// Whether `edited` is these contents with `changes` made, and with no more than `edits` values different in all.
    pub fn is_changed_to(&self, edited: &Self, changes: &[(&[Name], &Value)], edits: usize) -> bool {
        let has = |(keys, value): &(&[Name], &Value)| match (edited.value(keys), value) {
            (Some(Value::Text(text)), Value::Flag(flag)) => boolean(text, BooleanWords::Lenient) == Some(*flag),
            (Some(Value::Whole(whole)), Value::Flag(flag)) => *whole == i64::from(*flag),
            (Some(Value::Text(text)), Value::Whole(_) | Value::Real(_)) => {
                sheet::number(text, edited.number_format).is_ok_and(|number| number.number() == value.number())
            }
            (found, _) => found.is_some_and(|found| count_differences(found, value) == 0),
        };
        changes.iter().all(has) && count_differences(&self.rows, &edited.rows) <= edits
    }

    /// A mistake in the value that `keys` lead to.
    pub fn refuse(&self, keys: &[Name], why: &str) -> Diagnostic {
        let Location { place, position } = self.locate(keys);
        Diagnostic::at(&place, format!("{position}: {why}"))
    }

    pub(super) fn unknown_encoding(&self, keys: &[Name]) -> Error {
        self.refuse(keys, "this text is in an unknown encoding").help("save the file as UTF-8".to_owned()).into()
    }

    /// Refuses a column that has a mistake in it.
    pub(super) fn check_column(&self, column: &str) -> Result<()> {
        self.columns.get(column).and_then(|column| column.mistake.clone()).map_or(Ok(()), |mistake| Err(mistake.into()))
    }

    /// The column that a name means: itself, or else the only one that differs by its case, spaces or underscores.
    pub(super) fn column(&self, name: &str) -> Option<&Name> {
        find_name(name, self.columns.keys())
    }

    pub(super) fn row_index(&self, keys: &[Name]) -> Option<usize> {
        self.index.position(&self.rows, keys.first()?)
    }
}

/// How many single values differ between two values. A whole number is the same as the real one that equals it.
fn count_differences(old: &Value, new: &Value) -> usize {
    match (old, new) {
        (Value::Table(old), Value::Table(entries)) => {
            let index = KeyIndex::default();
            let in_new = |key: &Name| index.child(new, key);
            let kept = old.iter().filter(|(key, _)| in_new(key).is_some()).count();
            let changed = old.iter().map(|(key, old)| in_new(key).map_or(1, |new| count_differences(old, new)));
            changed.sum::<usize>() + entries.len() - kept
        }
        (Value::List(old), Value::List(new)) if old.len() == new.len() => {
            old.iter().zip(&**new).map(|(old, new)| count_differences(old, new)).sum()
        }
        // Bits are compared, as null in an array is a NaN.
        _ => usize::from(
            old != new && old.number().zip(new.number()).is_none_or(|(old, new)| old.to_bits() != new.to_bits()),
        ),
    }
}

/// `name` among the `known` names, or else the only one that differs by its case, spaces, underscores or hyphens.
fn find_name<'a>(name: &str, known: impl Iterator<Item = &'a Name> + Clone) -> Option<&'a Name> {
    known.clone().find(|known| ***known == *name).or_else(|| {
        let folded = fold(name);
        let mut alike = known.filter(|known| fold(known) == folded);
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// The column that names the rows: the `wanted` one, or else the first.
pub(super) fn key_column(wanted: Option<&Name>, columns: &IndexMap<Name, ColumnInfo>) -> Result<Option<Name>> {
    let Some(wanted) = wanted else { return Ok(columns.keys().next().cloned()) };
    let unknown = || {
        Diagnostic::new(format!("there is no column `{wanted}` to name the rows")).help(suggest(wanted, columns.keys()))
    };
    Ok(Some(find_name(wanted, columns.keys()).ok_or_else(unknown)?.clone()))
}

/// Makes names unique: the second `Imp` becomes `Imp_2`. Returns a note if any was changed.
pub(super) fn number_repeats(names: &mut [Name], noun: &str) -> Option<String> {
    let mut taken: HashSet<Name> = names.iter().cloned().collect();
    let mut times_seen: HashMap<Name, usize> = HashMap::new();
    let mut renamed = Vec::new();
    if taken.len() == names.len() {
        return None;
    }
    for name in names {
        let times = times_seen.entry(name.clone()).or_default();
        *times += 1;
        if *times > 1 {
            let written = name.clone();
            *name = format!("{written}_{times}").into();
            while !taken.insert(name.clone()) {
                *times += 1;
                *name = format!("{written}_{times}").into();
            }
            renamed.push(name.clone());
        }
    }
    let renamed = list_in_note(renamed.iter().map(|name| &**name))?;
    Some(format!("some {noun} repeat an earlier name, and are known as: {renamed}"))
}

/// Gives each column one type of number: if any of its cells has a decimal point, all are real.
pub(super) fn unify_numbers(rows: &mut [Value]) {
    let cells = rows.iter().flat_map(Value::entries);
    let real: HashSet<Name> =
        cells.filter(|(_, cell)| matches!(cell, Value::Real(_))).map(|(column, _)| column.clone()).collect();
    for row in rows.iter_mut().filter(|_| !real.is_empty()) {
        let Value::Table(cells) = row else { continue };
        for (column, cell) in Arc::make_mut(cells) {
            if let Value::Whole(whole) = *cell
                && real.contains(column)
            {
                *cell = Value::Real(whole as f64);
            }
        }
    }
}
