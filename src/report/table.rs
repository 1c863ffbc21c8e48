//! Tables of plain text.

use comfy_table::{CellAlignment, Table};

/// Aligned columns under a header, with those that start with a number to the right.
pub(crate) fn table(header: &[String], rows: &[Vec<String>]) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        let mut cells =
            rows.iter().filter_map(|row| row.get(index)).filter(|cell| !["", "-", "..."].contains(&&***cell));
        let is_numeric =
            cells.all(|cell| cell.trim_end_matches('%').trim_start_matches(['<', '>']).parse::<f64>().is_ok());
        column.set_padding((0, 2)).set_cell_alignment(if is_numeric {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.trim_fmt() + "\n"
}
