//! Tables of plain text.

use comfy_table::{CellAlignment, Table};

/// The spaces after each column.
pub(super) const GAP: u16 = 2;

/// Aligned columns under a header, with those of numbers to the right.
pub(crate) fn table(header: &[String], rows: &[Vec<String>]) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        let is_numeric = rows.iter().filter_map(|row| row.get(index)).all(|cell| is_figure(cell));
        let alignment = if is_numeric { CellAlignment::Right } else { CellAlignment::Left };
        column.set_padding((0, GAP)).set_cell_alignment(alignment);
    }
    table.trim_fmt() + "\n"
}

/// As [`table`], but columns past `width` characters go on underneath, beside the first column again.
pub(crate) fn wrapped_table(header: &[String], rows: &[Vec<String>], width: usize) -> String {
    let lines = || [header].into_iter().chain(rows.iter().map(Vec::as_slice));
    let width_of =
        |column: usize| lines().map(|line| line[column].chars().count()).max().unwrap_or(0) + usize::from(GAP);
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    for column in 1..header.len() {
        match blocks.last_mut() {
            Some(block) if block.iter().copied().chain([column]).map(width_of).sum::<usize>() <= width => {
                block.push(column)
            }
            _ => blocks.push(vec![0, column]),
        }
    }
    let block = |columns: &Vec<usize>| {
        let lines: Vec<Vec<String>> =
            lines().map(|line| columns.iter().map(|column| line[*column].clone()).collect()).collect();
        table(&lines[0], &lines[1..])
    };
    blocks.iter().map(block).collect::<Vec<_>>().join("\n")
}

/// A sentence in lines of up to `width` characters, with all but the first indented.
pub(crate) fn wrapped(sentence: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < width => *line += &format!(" {word}"),
            Some(_) => lines.push(format!("  {word}")),
            None => lines.push(word.into()),
        }
    }
    lines.join("\n") + "\n"
}

/// Whether a cell belongs in a column of numbers, as `4.2`, `<0.1%`, `x0.5`, `(3 failed) 12*`, `-` and `...` do.
fn is_figure(cell: &str) -> bool {
    let figure = cell.rsplit(") ").next().unwrap_or(cell).trim_end_matches(['%', '*', '~', ' ']);
    ["", "-", "..."].contains(&figure) || figure.trim_start_matches(['<', '>', 'x']).parse::<f64>().is_ok()
}
