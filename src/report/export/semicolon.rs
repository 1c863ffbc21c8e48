//! CSVs for the locales that write a decimal comma.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::tables::{ListedTable, Tables, TypedCell};
use crate::cell;
use crate::error::Result;
use crate::results::Folder;

/// Without it, Excel takes the file for its system's old code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Writes `summary.semicolon.csv` and so on, and returns their paths.
///
/// A CSV has no place for a remark, so those of an unfinished run say so in their names.
pub(crate) fn export(tables: &Tables, folder: &mut Folder) -> Result<Vec<PathBuf>> {
    let mark = if tables.partial_notice().is_some() { ".partial" } else { "" };
    let name = |table: &ListedTable| format!("{}{mark}.semicolon.csv", table.stem());
    tables.files.iter().try_for_each(|table| folder.check_exportable(&name(table)))?;
    tables.files.iter().try_for_each(|table| tables.verify(table))?;
    tables.files.iter().map(|table| folder.export(&name(table), |file| convert(tables, table, file))).collect()
}

fn convert(tables: &Tables, table: &ListedTable, file: &File) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    let mut row = Vec::new();
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    tables.read(table, |line| {
        row.clear();
        for cell in line.cells() {
            match cell {
                TypedCell::Empty => {}
                TypedCell::Number(text) => row.extend(text.bytes().map(|byte| if byte == b'.' { b',' } else { byte })),
                TypedCell::Text(text) => cell::write_text(&mut row, text),
            }
            row.push(b';');
        }
        row.pop();
        row.extend_from_slice(b"\r\n");
        out.write_all(&row)
    })?;
    out.flush()
}
