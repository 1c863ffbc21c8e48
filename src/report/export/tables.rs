//! Finds the tables of a results folder, and reads their cells as numbers and text.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use csv::StringRecord;

use crate::cell;
use crate::error::{Diagnostic, Error, Result};
use crate::report::notes;
use crate::results::{Checksum, Folder, Results, Table};
use crate::scenario::axis::AxisKind;

/// The most digits of a whole number that a spreadsheet keeps.
const MOST_DIGITS: usize = 15;
/// The tables that come first, in this order. The others follow by name.
const FIRST_TABLES: [Table; 4] = [Table::Summary, Table::Stats, Table::Matches, Table::Timeline];

pub(crate) struct Tables {
    pub(super) dir: PathBuf,
    /// If the folder is a sweep's.
    pub(super) results: Option<Results>,
    pub(super) files: Vec<ListedTable>,
    /// The headings of the columns that hold names, even those that look like numbers.
    text_columns: Vec<String>,
}

pub(super) struct ListedTable {
    /// As in `summary.csv`.
    pub name: String,
    /// If it is one of those that grow as a sweep runs.
    pub table: Option<Table>,
    checksum: Option<Checksum>,
}

pub(super) enum TypedCell<'a> {
    Empty,
    /// A plain decimal.
    Number(&'a str),
    /// As the user wrote it.
    Text(&'a str),
}

/// A row of a table, which may be its header.
pub(super) struct TableRow<'a> {
    /// The header's is 0.
    pub number: u64,
    pub record: &'a StringRecord,
    /// For each column, whether it holds names.
    is_text: &'a [bool],
}

impl Tables {
    pub fn of(folder: &Folder) -> Result<Self> {
        let Folder { dir, manifest, .. } = folder;
        let results = manifest.sweep.as_ref().map(|_| Results::of(folder)).transpose()?;
        let results = results.map(Results::allowing_deleted_matches);
        if results.is_none() && !manifest.finished {
            return Err(Error::input(format!(
                "{} is unfinished: give its `{}` command again",
                dir.display(),
                manifest.command
            )));
        }
        let sweep = results.as_ref().map(|results| &results.sweep);
        let file = |name: &str, table| ListedTable {
            name: name.into(),
            table,
            checksum: manifest.files.get(name).copied().flatten(),
        };
        let mut files: Vec<ListedTable> =
            sweep.iter().flat_map(|sweep| sweep.tables()).map(|table| file(table.file(), Some(table))).collect();
        // A file is listed before it is written, and some never are.
        let is_written =
            |(name, checksum): &(&String, &Option<Checksum>)| checksum.is_some() || dir.join(name).exists();
        let written = manifest.files.iter().filter(is_written).map(|(name, _)| name);
        let is_of_sweep = |name: &str| sweep.is_some() && Table::ALL.iter().any(|table| table.file() == name);
        let others = written.filter(|name| name.ends_with(".csv") && !name.contains('/') && !is_of_sweep(name));
        files.extend(others.map(|name| file(name, None)));
        files
            .sort_by_key(|file| FIRST_TABLES.iter().position(|first| file.table == Some(*first)).unwrap_or(usize::MAX));
        if files.is_empty() {
            return Err(Error::input(format!("{} holds no table", dir.display())));
        }

        let mut text_columns = vec!["label".to_owned()];
        if let Some(sweep) = sweep {
            text_columns
                .extend(sweep.axes.iter().filter(|axis| axis.kind == AxisKind::Cases).map(|axis| axis.name.clone()));
            text_columns.extend(sweep.categories.iter().map(|category| category.name.to_string()));
        }
        Ok(Self { dir: dir.clone(), results, files, text_columns })
    }

    /// The sentence that marks the results of an unfinished run.
    pub fn partial_notice(&self) -> Option<String> {
        let results = self.results.as_ref()?;
        Some(notes::partial(&results.sweep, results.partial?))
    }

    /// Checks that a table is as it was written.
    pub(super) fn verify(&self, file: &ListedTable) -> Result<()> {
        let path = self.dir.join(&file.name);
        match (&self.results, file.table) {
            (Some(results), Some(table)) => results.verify([table].into_iter()),
            _ if file.checksum.is_none_or(|checksum| checksum.matches(&path)) => Ok(()),
            _ => {
                let message = format!("{} is missing, or has changed since it was written", path.display());
                Err(Diagnostic::new(message).help("the command that wrote it restores it".to_owned()).into())
            }
        }
    }

    pub(super) fn open(&self, file: &ListedTable) -> Result<Box<dyn Read>> {
        let path = self.dir.join(&file.name);
        Ok(match (&self.results, file.table) {
            (Some(results), Some(table)) => Box::new(results.open_table(table)?),
            _ => Box::new(File::open(&path).map_err(Error::reading(&path))?),
        })
    }

    /// Calls `take` with each line of a table.
    pub(super) fn read(&self, file: &ListedTable, mut take: impl FnMut(&TableRow) -> io::Result<()>) -> io::Result<()> {
        let table = self.open(file).map_err(io::Error::other)?;
        let mut reader = csv::ReaderBuilder::new().has_headers(false).buffer_capacity(1 << 16).from_reader(table);
        let mut record = StringRecord::new();
        let mut is_text = Vec::new();
        for number in 0.. {
            if !reader.read_record(&mut record)? {
                break;
            } else if number == 0 {
                is_text.extend(
                    record.iter().map(|heading| self.text_columns.iter().any(|name| name == cell::original(heading))),
                );
            }
            take(&TableRow { number, record: &record, is_text: &is_text })?;
        }
        Ok(())
    }
}

impl ListedTable {
    /// As in `summary`.
    pub fn stem(&self) -> &str {
        self.name.trim_end_matches(".csv")
    }
}

impl TableRow<'_> {
    pub fn cells(&self) -> impl Iterator<Item = TypedCell<'_>> {
        self.record.iter().zip(self.is_text).map(|(text, is_text)| match text {
            "" => TypedCell::Empty,
            _ if self.number > 0 && !is_text && is_number(text) => TypedCell::Number(text),
            _ => TypedCell::Text(cell::original(text)),
        })
    }
}

/// Whether a cell is a decimal as this tool writes them, which a spreadsheet can hold. `1.10` and `007` are text.
fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let (whole, rest) = unsigned.split_at(unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_whole_plain = match whole {
        [] | [b'0', _, ..] => false,
        _ => whole.iter().skip(MOST_DIGITS).all(|digit| *digit == b'0'),
    };
    let is_fraction_plain = match rest {
        [] => true,
        [b'.', digits @ .., b'1'..=b'9'] => digits.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    is_whole_plain && is_fraction_plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_a_number_only_if_a_spreadsheet_would_keep_it() {
        for number in ["0", "-12", "0.05", "1200", "0.30000000000000004", "1000000000000000000000"] {
            assert!(is_number(number), "{number}");
        }
        for text in ["1.10", "007", "1.", ".5", "-", "1e5", "1.2.3", "1-2", "12345678901234567"] {
            assert!(!is_number(text), "{text}");
        }
    }
}
