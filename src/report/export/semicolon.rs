//! CSVs for the locales that write a decimal comma.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::{Cell, read};
use crate::cell;
use crate::error::Result;
use crate::results::{Folder, Results, Table};

/// Without it, Excel takes the file for its system's old code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Writes `summary.semicolon.csv` and so on, and returns their paths.
pub(crate) fn export(results: &Results, folder: &mut Folder) -> Result<Vec<PathBuf>> {
    let name = |table: Table| table.file().replace(".csv", ".semicolon.csv");
    results.sweep.tables().try_for_each(|table| folder.check_exportable(&name(table)))?;
    results.verify(results.sweep.tables())?;
    results.sweep.tables().map(|table| folder.export(&name(table), |file| convert(results, table, file))).collect()
}

fn convert(results: &Results, table: Table, file: &File) -> io::Result<()> {
    let (mut out, mut row) = (BufWriter::with_capacity(1 << 16, file), Vec::new());
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    read(results, table, |line| {
        row.clear();
        for cell in line.cells() {
            match cell {
                Cell::Empty => {}
                Cell::Number(text) => row.extend(text.bytes().map(|byte| if byte == b'.' { b',' } else { byte })),
                Cell::Text(text) => cell::write_text(&mut row, text),
            }
            row.push(b';');
        }
        row.pop();
        row.extend_from_slice(b"\r\n");
        out.write_all(&row)
    })?;
    out.flush()
}
