//! Reads tables as spreadsheets really save them, for `run.points` and `[data]`.
//!
//! A [`Sheet`] is delimited text, or one sheet of a workbook written out as such. [`Header::find`] works out its
//! separator and its header row, and gives the rows below. [`NumberFormat`] reads the numbers in them, in any locale's
//! spelling. A cell that could mean two things, as `1,200` may, is refused with its row and column.

mod cell;
mod header;
mod numeral;
mod rows;
mod words;
mod workbook;

use std::sync::Arc;

pub(super) use self::cell::{CellReader, is_text};
pub(super) use self::header::Header;
pub(super) use self::numeral::{NumberFormat, Spelling, is_number};
pub(super) use self::rows::{Cell, Row, RowStart, Rows};
pub(super) use self::words::{
    BooleanWords, boolean, fold, is_error, is_placeholder, is_total, is_type_name, respell_boolean,
};
use crate::error::{Diagnostic, Result};
use crate::number::count;
use crate::source::{Place, Source};
use crate::text::one_line;

pub(super) const MOST_ROWS: usize = 1_000_000;
pub(super) const MOST_CELLS: usize = 5_000_000;

pub(super) const AMBIGUITY_HELP: &str = "write it with no thousands separator, or with other than three decimals";

/// A table as delimited text.
pub(super) struct Sheet {
    pub text: Arc<Source>,
    /// Its name, if it is from a workbook.
    pub name: Option<String>,
    /// It was chosen by default from among several.
    pub is_first_of_several: bool,
}

impl Sheet {
    /// A file of delimited text, or else the `wanted` sheet of a workbook, which by default is the first visible one.
    pub fn open(file: &Arc<Source>, wanted: Option<&str>) -> Result<Self> {
        if workbook::is_workbook(&file.bytes) {
            return workbook::read(file, wanted);
        } else if file.bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            let message = format!("{} is an old .xls workbook, or one with a password", file.name());
            return Err(Diagnostic::new(message).help("save it as .xlsx, with no password".to_owned()).into());
        } else if wanted.is_some() {
            return Err(Diagnostic::new(format!("{} is not a workbook, so it has no sheets", file.name())).into());
        }
        Ok(Self { text: file.clone(), name: None, is_first_of_several: false })
    }

    /// The note that says which sheet was read, if the user may have meant another.
    pub fn note(&self) -> Option<String> {
        let name = self.name.as_ref().filter(|_| self.is_first_of_several)?;
        Some(format!("{} has several sheets, and the first is read: {}", self.text.name(), one_line(name)))
    }

    /// How a message names a cell: `row 4, column 2`, or in a workbook `sheet Units, cell B4`. Both count from 1.
    pub fn position(&self, row: usize, column: usize) -> String {
        match &self.name {
            Some(sheet) => {
                format!("sheet {sheet}, cell {}{row}", rust_xlsxwriter::column_number_to_name(column as u16 - 1))
            }
            None => format!("row {row}, column {column}"),
        }
    }
}

/// Refuses a table that has too many rows or cells by the time that it reaches `place`.
pub(super) fn check_size(rows: usize, cells: usize, place: &Place) -> Result<()> {
    if rows > MOST_ROWS || cells > MOST_CELLS {
        let limits = format!("{} or {}", count(MOST_ROWS as u64, "row"), count(MOST_CELLS as u64, "cell"));
        return Err(Diagnostic::at(place, format!("the table is over the limit of {limits}")).into());
    }
    Ok(())
}
