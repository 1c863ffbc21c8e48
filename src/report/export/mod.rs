//! A sweep's tables in the forms that spreadsheets open.

mod charts;
pub(crate) mod semicolon;
pub(crate) mod workbook;

use std::io;

use csv::StringRecord;

use crate::cell;
use crate::results::{Results, Sweep, Table};
use crate::scenario::axis::AxisKind;

/// The most digits of a whole number that a spreadsheet keeps.
const MOST_DIGITS: usize = 15;

enum Cell<'a> {
    Empty,
    /// A plain decimal.
    Number(&'a str),
    /// As the user wrote it.
    Text(&'a str),
}

/// What a column of a table holds.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    /// Names, even those that look like numbers.
    Labels,
    Parameter,
    Result,
}

/// A row of a table, which may be its header.
struct Line<'a> {
    /// The header's is 0.
    number: u64,
    record: &'a StringRecord,
    columns: &'a [Column],
}

impl Line<'_> {
    fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.record.iter().zip(self.columns).map(|(text, column)| match column {
            _ if text.is_empty() => Cell::Empty,
            Column::Result if self.number > 0 => Cell::Number(text),
            Column::Parameter if self.number > 0 && is_number(text) => Cell::Number(text),
            _ => Cell::Text(cell::original(text)),
        })
    }
}

/// Whether a parameter's cell is a decimal that a spreadsheet can hold.
fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(whole) && is_digits(fraction) && whole.len() <= MOST_DIGITS
}

/// The kinds of the columns up to the last axis's.
fn leading_columns(sweep: &Sweep) -> impl Iterator<Item = Column> {
    let axes = sweep.axes.iter().flat_map(|axis| {
        let is_labels = |name: &str| axis.kind == AxisKind::Cases || name == "label";
        axis.columns.iter().map(move |(name, _)| if is_labels(name) { Column::Labels } else { Column::Parameter })
    });
    std::iter::once(Column::Result).chain(axes)
}

/// Calls `take` with each line of a table.
fn read(results: &Results, table: Table, mut take: impl FnMut(&Line) -> io::Result<()>) -> io::Result<()> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .buffer_capacity(1 << 16)
        .from_path(results.dir.join(table.file()))?;
    let (mut record, mut columns, mut number) =
        (StringRecord::new(), Vec::from_iter(leading_columns(&results.sweep)), 0);
    columns.extend(matches!(table, Table::Stats | Table::Timeline).then_some(Column::Labels));
    while reader.read_record(&mut record)? {
        columns.resize(record.len(), Column::Result);
        take(&Line { number, record: &record, columns: &columns })?;
        number += 1;
    }
    Ok(())
}
