//! Matrices as text, and the words that the terminal, the report and the workbook share about them.

use super::overview::{WIDEST_LINE, is_share, show_mean};
use super::table::wrapped_table;
use crate::number::percent;
use crate::results::Sweep;
use crate::study::findings::Findings;
use crate::study::matrix::{Cell, Mark, Matrix};
use crate::text::one_line;

/// The terminal shows a metric's matrices if, with those before them, they have no more cells and rows than this.
const MOST_CELLS: usize = 600;
const MOST_ROWS: usize = 80;
/// How many of a matrix's dominated options are named.
const MOST_DOMINATED: usize = 8;

/// As in `ttk_s by monster (rows) and weapon (columns), at map = lakes`.
pub(crate) fn title(sweep: &Sweep, matrix: &Matrix) -> String {
    let [rows, columns] = [matrix.row_axis, matrix.column_axis].map(|axis| &sweep.axes[axis].name);
    let setting = if matrix.setting.is_empty() { String::new() } else { format!(", at {}", matrix.setting) };
    one_line(&format!("{} by {rows} (rows) and {columns} (columns){setting}", sweep.metrics[matrix.metric].name)).into()
}

/// A sentence for each dominated option.
pub(crate) fn dominated(sweep: &Sweep, matrix: &Matrix) -> Vec<String> {
    let sentences = matrix.dominated.iter().map(|dominated| {
        let (axis, option, by) = (one_line(&sweep.axes[dominated.axis].name), &dominated.option, &dominated.by);
        let side = if dominated.axis == matrix.column_axis { "row" } else { "column" };
        if dominated.is_sure {
            format!("{axis} = {option} is dominated: {by} is at least as good in every {side}.")
        } else {
            format!(
                "{axis} = {option} seems dominated: {by} is at least as good in every {side}, in some within noise."
            )
        }
    });
    sentences.collect()
}

/// A paragraph for each matrix that fits the terminal, and a pointer to the others.
pub(super) fn text(sweep: &Sweep, findings: &Findings) -> Vec<String> {
    let mut paragraphs = Vec::new();
    let (mut rows, mut cells) = (0, 0);
    for matrices in findings.matrices.chunk_by(|a, b| a.metric == b.metric) {
        rows += matrices.iter().map(|matrix| matrix.rows.len() + 3).sum::<usize>();
        cells += matrices.iter().map(|matrix| matrix.rows.len() * matrix.columns.len()).sum::<usize>();
        if rows > MOST_ROWS || cells > MOST_CELLS {
            let name = one_line(&sweep.metrics[matrices[0].metric].name);
            paragraphs
                .push(format!("The matrices from {name} on are too large to show here. `export` writes them all.\n"));
            break;
        }
        paragraphs.extend(matrices.iter().map(|matrix| paragraph(sweep, findings, matrix)));
    }
    paragraphs
}

fn paragraph(sweep: &Sweep, findings: &Findings, matrix: &Matrix) -> String {
    let played = || matrix.cells.iter().flatten().flatten();
    let is_share = is_share(&sweep.metrics[matrix.metric], played().map(|cell| &cell.measured.stats));
    let has_marks = played().any(|cell| cell.mark.is_some());
    let show = |cell: &Option<Cell>| {
        let Some(Cell { measured, mark }) = cell else { return String::new() };
        let mut text = match measured.stats.missing_share() {
            missing if missing > 0.0 && missing < 1.0 => format!("({} missing) ", percent(missing)),
            _ => String::new(),
        };
        text.extend(findings.failures.get(&measured.point).map(|failed| format!("({failed} failed) ")));
        text += &show_mean(measured.stats.mean, is_share);
        // A cell with no mark ends in a space, so that the digits line up.
        text.extend(has_marks.then_some(match mark {
            Some(Mark::Best) => '*',
            Some(Mark::TiedWithBest) => '~',
            None => ' ',
        }));
        text
    };
    let header: Vec<String> = [String::new()].into_iter().chain(matrix.columns.iter().cloned()).collect();
    let row = |(name, cells): (&String, &Vec<_>)| [name.clone()].into_iter().chain(cells.iter().map(show)).collect();
    let rows: Vec<Vec<String>> = matrix.rows.iter().zip(&matrix.cells).map(row).collect();

    let mut text = format!("{}\n{}", title(sweep, matrix), wrapped_table(&header, &rows, WIDEST_LINE));
    if played().any(|cell| cell.mark == Some(Mark::TiedWithBest)) {
        text += "* the best of its row; ~ tied with it, within noise\n";
    } else if has_marks {
        text += "* the best of its row\n";
    }
    let sentences = dominated(sweep, matrix);
    text.extend(sentences.iter().take(MOST_DOMINATED).map(|sentence| format!("{sentence}\n")));
    if sentences.len() > MOST_DOMINATED {
        text += &format!("So are {} more, which `export` lists.\n", sentences.len() - MOST_DOMINATED);
    }
    text
}
