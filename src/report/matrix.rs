//! Matrices as text, and the words that the terminal, the report and the workbook share about them.

use super::notes::{at_setting, joined};
use super::overview::{WIDEST_LINE, is_share, show_mean};
use super::table::{wrapped, wrapped_table};
use crate::number::percent;
use crate::results::Sweep;
use crate::study::findings::Findings;
use crate::study::matrix::{Cell, Dominated, Highlight, Matrix};
use crate::text::one_line;

/// The terminal shows a metric's matrices if, with those before them, they have no more cells and rows than this.
const MOST_CELLS: usize = 600;
const MOST_ROWS: usize = 80;
/// A title, a header and an empty line.
const ROWS_AROUND_A_MATRIX: usize = 3;

/// As in `ttk_s by monster (rows) and weapon (columns), at map = lakes`.
pub(crate) fn title(sweep: &Sweep, matrix: &Matrix) -> String {
    let [rows, columns] = [matrix.row_axis, matrix.column_axis].map(|axis| &sweep.axes[axis].name);
    let setting = at_setting(&matrix.setting);
    one_line(&format!("{} by {rows} (rows) and {columns} (columns){setting}", sweep.metrics[matrix.metric].name)).into()
}

/// A sentence for each option that dominates others, as in `Dominated columns: fist and pistol. ...`.
pub(crate) fn dominated(matrix: &Matrix) -> Vec<String> {
    let sentences = matrix.dominated.iter().map(|Dominated { axis, options, by, is_sure }| {
        let [side, across] = if *axis == matrix.column_axis { ["column", "row"] } else { ["row", "column"] };
        let [opening, doubt] =
            if *is_sure { ["Dominated", ""] } else { ["Probably dominated", ", in some within noise"] };
        let plural = if options.len() > 1 { "s" } else { "" };
        format!(
            "{opening} {side}{plural}: {}. {by} is at least as good in every {across}{doubt}.",
            joined(options.clone())
        )
    });
    sentences.collect()
}

/// The matrices that fit the terminal. A metric has all of its matrices there, or none.
pub(super) fn shown(findings: &Findings) -> &[Matrix] {
    let (mut count, mut rows, mut cells) = (0, 0, 0);
    for matrices in findings.matrices.chunk_by(|a, b| a.metric == b.metric) {
        rows += matrices.iter().map(|matrix| matrix.rows.len() + ROWS_AROUND_A_MATRIX).sum::<usize>();
        cells += matrices.iter().map(|matrix| matrix.rows.len() * matrix.columns.len()).sum::<usize>();
        if rows > MOST_ROWS || cells > MOST_CELLS {
            break;
        }
        count += matrices.len();
    }
    &findings.matrices[..count]
}

/// A paragraph for each matrix that fits the terminal, and a pointer to the others.
pub(super) fn text(sweep: &Sweep, findings: &Findings) -> Vec<String> {
    let shown = shown(findings);
    let mut paragraphs: Vec<String> = shown.iter().map(|matrix| paragraph(sweep, findings, matrix)).collect();
    if shown.len() < findings.matrices.len() {
        let others = if shown.is_empty() { "matrices" } else { "other matrices" };
        paragraphs.push(format!("The {others} are too large to show here. `export` writes them into a workbook.\n"));
    }
    paragraphs
}

fn paragraph(sweep: &Sweep, findings: &Findings, matrix: &Matrix) -> String {
    let is_share = is_share(&sweep.metrics[matrix.metric], matrix.played().map(|cell| &cell.measured.stats));
    let has_marks = matrix.played().any(|cell| cell.mark.is_some());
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
            Some(Highlight::Best) => '*',
            Some(Highlight::TiedWithBest) => '~',
            None => ' ',
        }));
        text
    };
    let header: Vec<String> = [String::new()].into_iter().chain(matrix.columns.iter().cloned()).collect();
    let row = |(name, cells): (&String, &Vec<_>)| [name.clone()].into_iter().chain(cells.iter().map(show)).collect();
    let rows: Vec<Vec<String>> = matrix.rows.iter().zip(&matrix.cells).map(row).collect();

    let mut text = format!("{}\n{}", title(sweep, matrix), wrapped_table(&header, &rows, WIDEST_LINE));
    if matrix.played().any(|cell| cell.mark == Some(Highlight::TiedWithBest)) {
        text += "* the best of its row; ~ tied with it, within noise\n";
    } else if has_marks {
        text += "* the best of its row\n";
    }
    text.extend(dominated(matrix).iter().map(|sentence| wrapped(sentence, WIDEST_LINE)));
    text
}
