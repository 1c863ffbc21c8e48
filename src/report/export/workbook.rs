//! `results.xlsx`: a sheet for each table and one of the scenario. A sweep also has its charts and matrices.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use indicatif::HumanCount;
use rayon::prelude::*;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::matrices::Matrices;
use super::tables::{ListedTable, TableRow, Tables, TypedCell};
use super::{charts, shading};
use crate::cell;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::results::{Folder, MATCHUP_TABLES, SCENARIO, Table};

const FILE: &str = "results.xlsx";

/// The limits of the format.
const MOST_ROWS: usize = 1_048_576;
const MOST_COLUMNS: usize = 16_384;
const LONGEST_TEXT_UTF16: usize = 32_767;
/// At up to 50 bytes a cell, this keeps a sheet within the 4 GB that a plain zip file holds.
const MOST_CELLS: usize = 80_000_000;
/// A sheet in memory takes about 200 bytes a cell, so a larger one goes by way of a temporary file.
const MOST_CELLS_IN_MEMORY: usize = 200_000;
/// A column is as wide as its longest cell in this many first rows.
const ROWS_MEASURED: u64 = 200;
const WIDEST_COLUMN_CHARS: usize = 60;
/// More frozen columns than this would fill the window.
const MOST_FROZEN: usize = 4;

/// What a table's sheet will hold.
struct SheetPlan<'a> {
    file: &'a ListedTable,
    /// How many rows the table has, counting its header.
    rows: usize,
    cells: usize,
    /// Why the table is left out, if it is.
    left_out: Option<String>,
}

/// Writes the workbook. Returns its path, and a sentence for each table that it leaves out.
pub(crate) fn export(tables: &Tables, folder: &mut Folder, context: &Context) -> Result<(PathBuf, Vec<String>)> {
    folder.check_exportable(FILE)?;
    let plans = tables.files.iter().map(|file| SheetPlan::new(tables, file)).collect::<Result<Vec<_>>>()?;
    plans.iter().filter(|plan| plan.left_out.is_none()).try_for_each(|plan| tables.verify(plan.file))?;
    let path = tables.dir.join(SCENARIO);
    // The folder of a comparison has no scenario.
    let scenario = folder.manifest.files.contains_key(SCENARIO).then(|| fs::read_to_string(&path));
    let scenario = scenario.transpose().map_err(Error::reading(&path))?;

    let has_ratings = tables.files.iter().any(|file| MATCHUP_TABLES.contains(&&*file.name));
    let find_matrices =
        || tables.results.as_ref().map_or(Ok(None), |results| Matrices::of(results, has_ratings, context));
    let mut workbook = Workbook::new();
    let fill = || catch_write_failure(|| fill_sheets(&mut workbook, tables, &plans));
    let (sheets, matrices) = context.install(|| rayon::join(fill, find_matrices));
    let matrices = matrices?;

    let path = folder.export(FILE, |file| {
        let sheets = plans.iter().zip(sheets?);
        catch_write_failure(|| {
            assemble(&mut workbook, tables, sheets, matrices.as_ref(), scenario.as_deref())?;
            workbook.set_zip_compression_level(2).save_to_writer(file)
        })
    })?;
    Ok((path, plans.into_iter().filter_map(|plan| plan.left_out).collect()))
}

/// The library panics when it cannot write a temporary file. This makes that an error like its others.
fn catch_write_failure<T>(write: impl FnOnce() -> Result<T, XlsxError>) -> io::Result<T> {
    let written = catch_unwind(AssertUnwindSafe(write));
    written.map_err(|_| io::Error::other("the disk may be full"))?.map_err(io::Error::other)
}

fn sheet_name(file: &ListedTable) -> &str {
    if file.table == Some(Table::Stats) { "statistics" } else { file.stem() }
}

impl<'a> SheetPlan<'a> {
    /// A table that does not fit is left out whole, as a reader might take a part of it for all of it.
    fn new(tables: &Tables, file: &'a ListedTable) -> Result<Self> {
        let [rows, columns] =
            count_rows_and_columns(tables.open(file)?).map_err(Error::reading(&tables.dir.join(&file.name)))?;
        let [most_rows, most_columns, most_cells] =
            [MOST_ROWS, MOST_COLUMNS, MOST_CELLS].map(|most| HumanCount(most as u64));
        let reason = if rows > MOST_ROWS || columns > MOST_COLUMNS {
            Some(format!("a sheet holds {most_rows} rows and {most_columns} columns"))
        } else {
            (rows * columns > MOST_CELLS).then(|| format!("a sheet is limited to {most_cells} cells"))
        };
        let sentence =
            |reason| format!("The {} table is left out, as {reason}. All of it is in {}.", sheet_name(file), file.name);
        Ok(Self { file, rows, cells: rows * columns, left_out: reason.map(sentence) })
    }

    fn blank_sheet(&self, workbook: &mut Workbook) -> Result<Worksheet, XlsxError> {
        if self.left_out.is_some() || self.cells <= MOST_CELLS_IN_MEMORY {
            return Ok(Worksheet::new());
        }
        // Such sheets number their formats in one shared list, which must not depend on which thread comes first.
        workbook.register_format(&heading_format());
        workbook.register_format(&literal_format());
        workbook.new_worksheet_with_constant_memory()
    }

    fn fill(&self, tables: &Tables, sheet: &mut Worksheet) -> Result<(), XlsxError> {
        sheet.set_name(sheet_name(self.file))?;
        if let Some(sentence) = &self.left_out {
            return write_text(sheet, 0, 0, sentence, None);
        }
        let mut writer = TableWriter { sheet, widths: Vec::new(), last_row: 0 };
        tables.read(self.file, |line| writer.add(line).map_err(io::Error::other))?;
        let sweep = tables.results.as_ref().filter(|_| self.file.table.is_some()).map(|results| &results.sweep);
        // A sweep's rows are named by `point` and the axes.
        writer.finish(1 + sweep.map_or(0, |sweep| sweep.columns().count()))
    }
}

/// How many rows and columns a table has. Counting stops once there are more than [`MOST_ROWS`]. No cell holds a line
/// break, so each line is a row.
fn count_rows_and_columns(table: impl Read) -> io::Result<[usize; 2]> {
    let mut reader = BufReader::new(table);
    let mut header = Vec::new();
    reader.read_until(b'\n', &mut header)?;
    let mut rows = 1;
    while rows <= MOST_ROWS && reader.skip_until(b'\n')? > 0 {
        rows += 1;
    }
    Ok([rows, csv::Reader::from_reader(&header[..]).byte_headers()?.len()])
}

/// A sheet for each plan. They are filled in parallel, on the current thread pool.
fn fill_sheets(workbook: &mut Workbook, tables: &Tables, plans: &[SheetPlan]) -> Result<Vec<Worksheet>, XlsxError> {
    workbook.set_tempdir(&tables.dir)?;
    let mut sheets = plans.iter().map(|plan| plan.blank_sheet(workbook)).collect::<Result<Vec<_>, _>>()?;
    let mut largest_first: Vec<_> = plans.iter().zip(&mut sheets).collect();
    largest_first.sort_by_key(|(plan, _)| Reverse(plan.cells));
    largest_first.into_par_iter().try_for_each(|(plan, sheet)| plan.fill(tables, sheet))?;
    Ok(sheets)
}

/// Adds the tables' filled sheets to the workbook, with the other sheets in their places among them.
fn assemble<'a>(
    workbook: &mut Workbook,
    tables: &Tables,
    sheets: impl Iterator<Item = (&'a SheetPlan<'a>, Worksheet)>,
    matrices: Option<&Matrices>,
    scenario: Option<&str>,
) -> Result<(), XlsxError> {
    if let Some(notice) = tables.partial_notice() {
        let sheet = workbook.add_worksheet().set_name("partial")?.set_tab_color("#e69f00");
        write_text(sheet, 0, 0, &notice, Some(&Format::new().set_bold()))?;
    }
    for (plan, mut sheet) in sheets {
        let is_summary = plan.file.table == Some(Table::Summary);
        let sweep = tables.results.as_ref().map(|results| &results.sweep);
        let has_rows = plan.left_out.is_none() && plan.rows > 1;
        if let Some(sweep) = sweep.filter(|sweep| is_summary && has_rows && !sweep.metrics.is_empty()) {
            shading::shade(&mut sheet, sweep, plan.rows as u32 - 1)?;
            workbook.push_worksheet(sheet);
            charts::draw(tables, plan.file, sweep, workbook.add_worksheet().set_name("charts")?)?;
        } else {
            workbook.push_worksheet(sheet);
        }
        if let Some(matrices) = matrices.filter(|_| is_summary) {
            matrices.write(workbook.add_worksheet().set_name("matrices")?)?;
        }
    }
    if let Some(scenario) = scenario {
        let sheet = workbook.add_worksheet().set_name("scenario")?.set_column_width(0, 120)?;
        let code = literal_format().set_font_name("Consolas");
        (0..).zip(scenario.lines()).try_for_each(|(row, line)| write_text(sheet, row, 0, line, Some(&code)))?;
    }
    Ok(())
}

/// Keeps what looks like a formula as text, even once its cell has been edited.
fn literal_format() -> Format {
    Format::new().set_quote_prefix()
}

pub(super) fn heading_format() -> Format {
    Format::new().set_bold().set_background_color("#eef2f6").set_quote_prefix()
}

/// Writes a cell of text, cut to what a cell holds.
pub(super) fn write_text(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    text: &str,
    format: Option<&Format>,
) -> Result<(), XlsxError> {
    let text = fit_to_cell(text);
    match format {
        Some(format) => sheet.write_string_with_format(row, column, text, format).map(drop),
        None => sheet.write_string(row, column, text).map(drop),
    }
}

/// Excel counts a cell's length in UTF-16 units, of which an emoji takes two.
fn fit_to_cell(text: &str) -> Cow<'_, str> {
    const ELLIPSIS: &str = "...";
    if text.len() <= LONGEST_TEXT_UTF16 || text.encode_utf16().count() <= LONGEST_TEXT_UTF16 {
        return text.into();
    }
    let mut units = ELLIPSIS.len();
    let fits = |letter: &char| {
        units += letter.len_utf16();
        units <= LONGEST_TEXT_UTF16
    };
    text.chars().take_while(fits).chain(ELLIPSIS.chars()).collect()
}

struct TableWriter<'a> {
    sheet: &'a mut Worksheet,
    /// The width of each column, in characters.
    widths: Vec<usize>,
    last_row: u32,
}

impl TableWriter<'_> {
    fn add(&mut self, line: &TableRow) -> Result<(), XlsxError> {
        let row = line.number as u32;
        self.last_row = row;
        if line.number < ROWS_MEASURED {
            self.widths.resize(line.record.len(), 0);
            // A heading also holds its filter's button.
            let letters = line.record.iter().map(|text| text.chars().count() + if row == 0 { 5 } else { 2 });
            self.widths.iter_mut().zip(letters).for_each(|(width, letters)| *width = letters.max(*width));
        }
        for (column, cell) in (0..).zip(line.cells()) {
            match cell {
                TypedCell::Empty => {}
                TypedCell::Number(text) => {
                    self.sheet.write_number(row, column, text.parse().unwrap_or(f64::NAN))?;
                }
                TypedCell::Text(text) if row == 0 => {
                    write_text(self.sheet, row, column, text, Some(&heading_format()))?
                }
                TypedCell::Text(text) => {
                    let format = (cell::harmless(text) != text).then(literal_format);
                    write_text(self.sheet, row, column, text, format.as_ref())?;
                }
            }
        }
        Ok(())
    }

    /// Sets the widths and the filter, and freezes the header and the first `naming_columns`.
    fn finish(self, naming_columns: usize) -> Result<(), XlsxError> {
        for (column, width) in (0..).zip(&self.widths) {
            self.sheet.set_column_width(column, (*width).min(WIDEST_COLUMN_CHARS) as f64)?;
        }
        self.sheet.set_freeze_panes(1, if naming_columns <= MOST_FROZEN { naming_columns as u16 } else { 1 })?;
        self.sheet.autofilter(0, 0, self.last_row, self.widths.len().saturating_sub(1) as u16).map(drop)
    }
}
