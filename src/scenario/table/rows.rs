//! Splits a table into rows and cells, each with its place.

use std::borrow::Cow;
use std::sync::Arc;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::error::{Diagnostic, Error, Result};
use crate::source::{Place, Source};

/// The separator of a table with one column: a byte that UTF-8 never has.
pub(super) const NO_SEPARATOR: u8 = 0xff;
const MOST_CELLS_A_ROW: usize = 1000;

/// A cell with something in it.
pub(super) struct Cell<'a> {
    /// From 1.
    pub column: usize,
    /// Without its quotes or the spaces round it.
    pub text: Cow<'a, str>,
    pub place: Place,
}

/// A row with something in it.
pub(super) struct Row<'a> {
    /// As a spreadsheet numbers it.
    pub number: usize,
    pub cells: Vec<Cell<'a>>,
}

impl Row<'_> {
    /// Names the row and the column in a cell's error.
    pub fn blame(&self, cell: &Cell, error: Error) -> Error {
        error.within(&format!("row {}, column {}", self.number, cell.column))
    }
}

/// The rows of a table that are not empty.
pub(super) struct Rows<'a> {
    source: &'a Arc<Source>,
    pub separator: u8,
    parser: csv_core::Reader,
    /// The bytes and the rows that are behind.
    offset: usize,
    passed: usize,
}

/// A copy of a parser loses part of its tables, so this makes a fresh one.
impl Clone for Rows<'_> {
    fn clone(&self) -> Self {
        Self { offset: self.offset, passed: self.passed, ..Self::new(self.source, self.separator) }
    }
}

impl<'a> Rows<'a> {
    pub fn new(source: &'a Arc<Source>, separator: u8) -> Self {
        Self { source, separator, parser: ReaderBuilder::new().delimiter(separator).build(), offset: 0, passed: 0 }
    }

    fn rest(&self) -> &'a str {
        &self.source.text()[self.offset..]
    }

    fn row(&mut self) -> Result<Row<'a>> {
        // The parser would pass over empty lines without counting them.
        let empty_lines = self.rest().bytes().take_while(|byte| b"\n ".contains(byte));
        (self.offset, self.passed) = empty_lines
            .fold((self.offset, self.passed + 1), |(offset, row), byte| (offset + 1, row + usize::from(byte == b'\n')));
        let mut row = Row { number: self.passed, cells: Vec::new() };
        for column in 1.. {
            let (written, start, ends_row) = self.field();
            let quoted = written.strip_prefix('"').map(|inner| inner.strip_suffix('"').ok_or(inner));
            let inner = quoted.and_then(Result::ok).unwrap_or(written);
            let start = start + usize::from(inner.len() < written.len());
            let place = Place::new(self.source, start..start + inner.len());
            let inner = inner.trim_matches(is_blank);
            let text =
                if quoted.is_some() && inner.contains('"') { inner.replace("\"\"", "\"").into() } else { inner.into() };
            let cell = Cell { column, text, place };
            // Left alone, a stray quote would swallow the rows after it.
            let is_unclosed = quoted.is_some_and(|inner| {
                written.matches('"').count() % 2 == 1 || inner.is_err_and(|inner| inner.contains('\n'))
            });
            if is_unclosed || row.cells.len() == MOST_CELLS_A_ROW {
                let too_wide = format!("over the limit of {MOST_CELLS_A_ROW} cells a row");
                let why = if is_unclosed { "the quote that opens this cell is never closed" } else { &too_wide };
                self.offset = self.source.text().len();
                return Err(row.blame(&cell, Diagnostic::at(&cell.place, why).into()));
            }
            row.cells.extend((!cell.text.is_empty()).then_some(cell));
            if ends_row {
                break;
            }
        }
        Ok(row)
    }

    /// The next field as it is written, where it starts, and whether it is the last of its row.
    fn field(&mut self) -> (&'a str, usize, bool) {
        // People type a space after a comma, and the parser knows a quote only at the very start of a field.
        self.offset += self.rest().bytes().take_while(|byte| *byte == b' ').count();
        let (text, start, mut unused) = (self.source.text(), self.offset, [0; 64]);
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

/// Spaces, and the invisible characters that come with pasted text.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter == '\0' || matches!(letter, '\u{200b}' | '\u{feff}')
}

impl<'a> Iterator for Rows<'a> {
    type Item = Result<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest().is_empty() {
            match self.row() {
                // A table copied from a Markdown page may have its fences still round it.
                Ok(row) if row.cells.iter().all(|cell| cell.text.starts_with("```")) => {}
                row => return Some(row),
            }
        }
        None
    }
}
