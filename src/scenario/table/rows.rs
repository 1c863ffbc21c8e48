//! Splits a table into rows and cells, each with its place.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::Sheet;
use crate::error::{Diagnostic, Error, Result};
use crate::source::Place;

/// The separator of a table with one column: a byte that UTF-8 never has.
pub(super) const NO_SEPARATOR: u8 = 0xff;
const MOST_CELLS_A_ROW: usize = 1000;

pub(in crate::scenario) struct Cell<'a> {
    /// From 1.
    pub column: usize,
    /// Without its quotes or the spaces round it.
    pub text: Cow<'a, str>,
    /// What is between its quotes, if it has any.
    pub place: Place,
    pub is_quoted: bool,
    /// A workbook holds it as a number or a boolean, so it has no locale.
    pub is_typed: bool,
}

/// A row with something in it.
pub(in crate::scenario) struct Row<'a> {
    sheet: &'a Sheet,
    pub start: RowStart,
    /// Its cells that are not empty, in order.
    pub cells: Vec<Cell<'a>>,
    /// How many cells it has, counting the empty ones.
    pub fields: usize,
}

/// Where a row is in its sheet.
#[derive(Clone, Copy)]
pub(in crate::scenario) struct RowStart {
    offset: usize,
    /// As a spreadsheet numbers it.
    pub number: usize,
}

impl<'a> Row<'a> {
    pub fn cell(&self, column: usize) -> Option<&Cell<'a>> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }

    /// How a message names one of its cells.
    pub fn position(&self, cell: &Cell) -> String {
        self.sheet.position(self.start.number, cell.column)
    }

    /// Names the row and the column in a cell's error.
    pub fn blame(&self, cell: &Cell, error: impl Into<Error>) -> Error {
        error.into().within(&self.position(cell))
    }
}

/// The rows of a table that are not empty.
pub(in crate::scenario) struct Rows<'a> {
    pub sheet: &'a Sheet,
    pub separator: u8,
    parser: csv_core::Reader,
    /// How many bytes have been read.
    offset: usize,
    rows_read: usize,
}

/// A clone of a `csv_core::Reader` loses part of its state machine, so this builds a new one.
impl Clone for Rows<'_> {
    fn clone(&self) -> Self {
        Self { offset: self.offset, rows_read: self.rows_read, ..Self::new(self.sheet, self.separator) }
    }
}

impl<'a> Rows<'a> {
    pub fn new(sheet: &'a Sheet, separator: u8) -> Self {
        Self { sheet, separator, parser: ReaderBuilder::new().delimiter(separator).build(), offset: 0, rows_read: 0 }
    }

    /// Reads one cell again, even an empty one. There is none if its row stops short of it.
    pub fn cell_at(sheet: &'a Sheet, separator: u8, start: RowStart, column: usize) -> Option<Cell<'a>> {
        let mut rows = Self { offset: start.offset, rows_read: start.number - 1, ..Self::new(sheet, separator) };
        rows.row(|cell| cell.column == column).ok()?.cells.pop()
    }

    fn rest(&self) -> &'a str {
        &self.sheet.text.text()[self.offset..]
    }

    /// The next row, with the cells that `is_wanted`.
    fn row(&mut self, is_wanted: impl Fn(&Cell) -> bool) -> Result<Row<'a>> {
        // The parser would pass over empty lines without counting them.
        let empty_lines = &self.rest()[..self.rest().len() - self.rest().trim_start_matches(['\n', ' ']).len()];
        self.offset += empty_lines.len();
        self.rows_read += 1 + empty_lines.matches('\n').count();
        let start = RowStart { offset: self.offset, number: self.rows_read };
        let mut row = Row { sheet: self.sheet, start, cells: Vec::new(), fields: 0 };
        loop {
            row.fields += 1;
            let (written, start, ends_row) = self.field();
            // None with no opening quote, `Ok` with both quotes, and `Err` with only the opening one.
            let quoted = written.strip_prefix('"').map(|inner| inner.strip_suffix('"').ok_or(inner));
            let inner = quoted.and_then(Result::ok).unwrap_or(written);
            let is_quoted = inner.len() < written.len();
            let start = start + usize::from(is_quoted);
            let place = Place::new(&self.sheet.text, start..start + inner.len());
            let inner = inner.trim_matches(is_blank);
            let text =
                if quoted.is_some() && inner.contains('"') { inner.replace("\"\"", "\"").into() } else { inner.into() };
            let cell =
                Cell { column: row.fields, text, place, is_quoted, is_typed: self.sheet.name.is_some() && !is_quoted };
            // Left alone, a stray quote would swallow the rows after it.
            let is_unclosed = quoted.is_some_and(|inner| {
                written.matches('"').count() % 2 == 1 || inner.is_err_and(|inner| inner.contains('\n'))
            });
            if is_unclosed || row.cells.len() == MOST_CELLS_A_ROW {
                let too_wide = format!("over the limit of {MOST_CELLS_A_ROW} cells a row");
                let why = if is_unclosed { "the quote that opens this cell is never closed" } else { &too_wide };
                self.offset = self.sheet.text.text().len();
                return Err(row.blame(&cell, Diagnostic::at(&cell.place, why)));
            }
            row.cells.extend(is_wanted(&cell).then_some(cell));
            if ends_row {
                return Ok(row);
            }
        }
    }

    /// The next field as it is written, where it starts, and whether it is the last of its row.
    fn field(&mut self) -> (&'a str, usize, bool) {
        // People type a space after a comma, and the parser knows a quote only at the very start of a field.
        self.offset += self.rest().bytes().take_while(|byte| *byte == b' ').count();
        let text = self.sheet.text.text();
        let start = self.offset;
        let mut unused = [0; 64];
        while self.offset < text.len() {
            let (result, read, _) = self.parser.read_field(&text.as_bytes()[self.offset..], &mut unused);
            self.offset += read;
            if let ReadFieldResult::Field { record_end } = result {
                return (text[start..self.offset - 1].trim_end(), start, record_end);
            }
        }
        (text[start..].trim_end(), start, true)
    }
}

/// Whether a cell is a fence or a rule, which a table copied from a Markdown page may still have.
fn is_markdown(text: &str) -> bool {
    text.starts_with("```") || text.contains("---") && text.trim_matches(['-', ':']).is_empty()
}

/// Spaces, and the invisible characters that come with pasted text.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter == '\0' || matches!(letter, '\u{200b}' | '\u{feff}')
}

impl<'a> Iterator for Rows<'a> {
    type Item = Result<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest().is_empty() {
            match self.row(|cell| !cell.text.is_empty()) {
                Ok(row) if row.cells.iter().all(|cell| is_markdown(&cell.text)) => {}
                row => return Some(row),
            }
        }
        None
    }
}
