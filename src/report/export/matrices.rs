//! The workbook's sheet of matrices: those of the matchups, and then those of the headline metrics.

use std::collections::BTreeMap;

use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use super::workbook::{heading_format, write_text};
use crate::context::Context;
use crate::error::Result;
use crate::number;
use crate::report::overview::is_share;
use crate::report::{matchups, matrix};
use crate::results::{Results, Sweep};
use crate::study::matchups::{MatchupTable, Matchups};
use crate::study::matrix::{Cell, Highlight, Matrix, matrices};
use crate::study::ties::PointComparer;

/// A grid of more points than this has no matrices in the workbook. The largest table of `[matchups]` has fewer.
const MOST_POINTS: u64 = 70_000;
/// With the column of names, this is all that a sheet has room for.
const MOST_COLUMNS: usize = 16_383;
/// The sheet has at most this many matrices of matchups, and as many of metrics.
const MOST_MATRICES: usize = 1000;
const COLUMN_WIDTH: u8 = 16;

pub(super) struct Matrices<'a> {
    sweep: &'a Sweep,
    matrices: Vec<Matrix>,
    matchups: Option<Matchups>,
    failures: BTreeMap<u32, u64>,
}

impl<'a> Matrices<'a> {
    /// `None` if the sweep has none. Matchups are drawn only if the run could rate them.
    pub fn of(results: &'a Results, has_ratings: bool, context: &Context) -> Result<Option<Self>> {
        let sweep = &results.sweep;
        let mut matrices = matrices(results, &mut PointComparer::new(results), MOST_POINTS)?;
        matrices.retain(|matrix| matrix.columns.len() <= MOST_COLUMNS);
        let matchups = if has_ratings && sweep.grid() <= MOST_POINTS { Matchups::of(results, context)? } else { None };
        let has_any = !matrices.is_empty() || matchups.is_some();
        Ok(has_any.then_some(Self { sweep, matrices, matchups, failures: results.failures_by_point()? }))
    }

    pub fn write(&self, sheet: &mut Worksheet) -> Result<(), XlsxError> {
        let mut writer = Writer { sheet, row: 0 };
        let mut left_out = self.matrices.len().saturating_sub(MOST_MATRICES);
        if let Some(Matchups { score, tables }) = &self.matchups {
            left_out += tables.len().saturating_sub(MOST_MATRICES);
            for table in tables.iter().take(MOST_MATRICES) {
                writer.matchups(&matchups::title(self.sweep, *score, table), table)?;
            }
        }
        for matrix in self.matrices.iter().take(MOST_MATRICES) {
            writer.matrix(self.sweep, matrix, &self.failures)?;
        }
        let remark = format!("Matrices left out: {left_out}. The other sheets have their figures.");
        writer.remarks(&Vec::from_iter((left_out > 0).then_some(remark)))
    }
}

/// Writes the sheet from top to bottom.
struct Writer<'a> {
    sheet: &'a mut Worksheet,
    /// The next free row.
    row: u32,
}

impl Writer<'_> {
    fn line(&mut self, text: &str, format: &Format) -> Result<(), XlsxError> {
        write_text(self.sheet, self.row, 0, text, Some(format))?;
        self.row += 1;
        Ok(())
    }

    /// Writes a title and a grid. `cell(row, column)` gives a value and its format, and NaN leaves the cell blank.
    fn grid(
        &mut self,
        title: &str,
        [rows, columns]: [&[String]; 2],
        cell: impl Fn(usize, usize) -> (f64, Format),
    ) -> Result<(), XlsxError> {
        self.line(title, &Format::new().set_bold().set_quote_prefix())?;
        let heading = heading_format();
        self.sheet.set_column_range_width(0, columns.len() as u16, COLUMN_WIDTH)?;
        for (column, name) in (1..).zip(columns) {
            write_text(self.sheet, self.row, column, name, Some(&heading))?;
        }
        self.row += 1;
        for (row, name) in rows.iter().enumerate() {
            for column in 0..columns.len() {
                let (value, format) = cell(row, column);
                if !value.is_nan() {
                    self.sheet.write_number_with_format(self.row, column as u16 + 1, value, &format)?;
                }
            }
            self.line(name, &heading)?;
        }
        Ok(())
    }

    /// Writes some lines under a grid, and then an empty one.
    fn remarks(&mut self, remarks: &[String]) -> Result<(), XlsxError> {
        remarks.iter().try_for_each(|remark| self.line(remark, &Format::new().set_quote_prefix()))?;
        self.row += 1;
        Ok(())
    }

    fn matchups(&mut self, title: &str, table: &MatchupTable) -> Result<(), XlsxError> {
        let order = matchups::ranked(table);
        let names: Vec<String> = order.iter().map(|contestant| table.contestants[*contestant].clone()).collect();
        self.grid(title, [&names, &names], |row, column| {
            let score = table.standings.matchups[order[row]][order[column]].score;
            let format = Format::new().set_num_format("0.0%");
            let format = match (score.low > 0.5, score.high < 0.5) {
                (true, _) => format.set_background_color("#b9def5"),
                (_, true) => format.set_background_color("#f8dfa8"),
                _ => format,
            };
            (number::round(score.value), format)
        })?;
        let mut remarks = vec!["Blue has its 95% interval above 50%, and orange below.".to_owned()];
        remarks.extend(matchups::conclusions(table));
        let failures = table.contestants.iter().zip(&table.failures).filter(|(_, failed)| **failed > 0);
        remarks.extend(failures.map(|(contestant, failed)| format!("Failed matches of {contestant}: {failed}.")));
        self.remarks(&remarks)
    }

    fn matrix(&mut self, sweep: &Sweep, matrix: &Matrix, failures: &BTreeMap<u32, u64>) -> Result<(), XlsxError> {
        let is_share = is_share(&sweep.metrics[matrix.metric], matrix.played().map(|cell| &cell.measured.stats));
        self.grid(&matrix::title(sweep, matrix), [&matrix.rows, &matrix.columns], |row, column| {
            let Some(Cell { measured, mark }) = matrix.cells[row][column] else { return (f64::NAN, Format::new()) };
            let format = if is_share { Format::new().set_num_format("0.0%") } else { Format::new() };
            let format = match mark {
                Some(Highlight::Best) => format.set_bold().set_background_color("#7cc0ea"),
                Some(Highlight::TiedWithBest) => format.set_background_color("#d6ebf9"),
                None => format,
            };
            (measured.stats.mean, format)
        })?;
        let has_marks = matrix.played().any(|cell| cell.mark.is_some());
        let legend = "Bold is the best of its row. Pale blue is tied with it, within noise.";
        let mut remarks = Vec::from_iter(has_marks.then(|| legend.to_owned()));
        remarks.extend(matrix::dominated(matrix));
        self.remarks(&remarks)?;

        // A mean leaves out missing values and failed matches, so show how many there were.
        let missing = |cell: Cell| Some(cell.measured.stats.missing_share()).filter(|share| *share > 0.0);
        let failed = |cell: Cell| failures.get(&cell.measured.point).map(|failed| *failed as f64);
        self.companion(matrix, "Share of the matches above that have no value", "0.0%", missing)?;
        self.companion(matrix, "Failed matches above", "0", failed)
    }

    /// A grid of the same shape as a matrix, if any of its cells has a `value`.
    fn companion(
        &mut self,
        matrix: &Matrix,
        title: &str,
        number_format: &str,
        value: impl Fn(Cell) -> Option<f64>,
    ) -> Result<(), XlsxError> {
        if matrix.played().all(|cell| value(*cell).is_none()) {
            return Ok(());
        }
        self.grid(title, [&matrix.rows, &matrix.columns], |row, column| {
            (
                matrix.cells[row][column].and_then(&value).unwrap_or(f64::NAN),
                Format::new().set_num_format(number_format),
            )
        })?;
        self.remarks(&[])
    }
}
