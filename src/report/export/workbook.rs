//! `results.xlsx`: a sheet for each table, one of charts and one of the scenario.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use indicatif::HumanCount;
use rust_xlsxwriter::{
    ConditionalFormat2ColorScale, ConditionalFormatFormula, ConditionalFormatType, Format, Workbook, Worksheet,
    XlsxError, row_col_to_cell,
};

use super::{Cell, Line, charts, leading_columns, read};
use crate::cell;
use crate::error::{Error, Result};
use crate::report::chart::MOSTLY_MISSING;
use crate::results::{Folder, Results, Sweep, Table};
use crate::text::shorten;

const FILE: &str = "results.xlsx";
pub(super) const SUMMARY: &str = "summary";
const SHEETS: [(Table, &str); 4] = [
    (Table::Summary, SUMMARY),
    (Table::Stats, "statistics"),
    (Table::Matches, "matches"),
    (Table::Timeline, "timeline"),
];

/// The format's limits.
const MOST_ROWS: usize = 1_048_576;
const MOST_COLUMNS: usize = 16_384;
const LONGEST_TEXT: usize = 32_767;
/// At up to 50 bytes a cell, this keeps a sheet within the 4 GB that a plain zip file holds.
const MOST_CELLS: usize = 80_000_000;
/// A sheet in memory takes about 200 bytes a cell, so a larger one goes by way of a temporary file.
const MOST_CELLS_IN_MEMORY: usize = 200_000;
/// Columns are as wide as the longest cell in this many rows.
const ROWS_MEASURED: u64 = 200;
/// More frozen columns than this would fill the window.
const MOST_FROZEN: usize = 4;

struct Sheet {
    table: Table,
    name: &'static str,
    cells: usize,
    /// Why the table is left out, if it is.
    excuse: Option<String>,
}

pub(crate) fn export(results: &Results, folder: &mut Folder) -> Result<(PathBuf, Vec<String>)> {
    folder.check_exportable(FILE)?;
    let (sheets, scenario) = (plan(results)?, results.scenario()?);
    results.verify(sheets.iter().filter(|sheet| sheet.excuse.is_none()).map(|sheet| sheet.table))?;
    let path = folder.export(FILE, |file| {
        // The library panics when it cannot write a temporary file.
        let written = catch_unwind(AssertUnwindSafe(|| write(results, &sheets, &scenario, file)));
        written.map_err(|_| io::Error::other("the disk may be full"))?.map_err(io::Error::other)
    })?;
    Ok((path, sheets.into_iter().filter_map(|sheet| sheet.excuse).collect()))
}

/// Decides which tables fit. One that does not is left out whole, as part of a table would pass for all of it.
fn plan(results: &Results) -> Result<Vec<Sheet>> {
    let sheets = SHEETS.into_iter().filter(|(table, _)| results.sweep.has(*table)).map(|(table, name)| {
        let path = results.dir.join(table.file());
        let [rows, columns] = File::open(&path).and_then(measure).map_err(Error::reading(&path))?;
        let why = if rows > MOST_ROWS || columns > MOST_COLUMNS {
            Some(format!(
                "a sheet holds {} rows and {} columns",
                HumanCount(MOST_ROWS as u64),
                HumanCount(MOST_COLUMNS as u64)
            ))
        } else if rows * columns > MOST_CELLS {
            Some(format!("a sheet is limited to {} cells", HumanCount(MOST_CELLS as u64)))
        } else {
            None
        };
        let excuse =
            why.map(|why| format!("The {name} table is left out, as {why}. All of it is in {}.", table.file()));
        Ok(Sheet { table, name, cells: rows * columns, excuse })
    });
    sheets.collect()
}

/// A table's rows, counted no further than is too many, and its columns. No cell holds a line break.
fn measure(file: File) -> io::Result<[usize; 2]> {
    let (mut reader, mut header, mut rows) = (BufReader::new(file), Vec::new(), 1);
    reader.read_until(b'\n', &mut header)?;
    while rows <= MOST_ROWS && reader.skip_until(b'\n')? > 0 {
        rows += 1;
    }
    Ok([rows, csv::Reader::from_reader(&header[..]).byte_headers()?.len()])
}

fn write(results: &Results, sheets: &[Sheet], scenario: &str, file: &File) -> Result<(), XlsxError> {
    let mut workbook = Workbook::new();
    workbook.set_zip_compression_level(2);
    workbook.set_tempdir(&results.dir)?;
    for Sheet { table, name, cells, excuse } in sheets {
        let is_large = excuse.is_none() && *cells > MOST_CELLS_IN_MEMORY;
        let sheet = if is_large { workbook.add_worksheet_with_constant_memory()? } else { workbook.add_worksheet() };
        sheet.set_name(*name)?;
        if let Some(excuse) = excuse {
            sheet.write_string(0, 0, excuse)?;
            continue;
        }
        let mut filler = Filler { sheet, widths: Vec::new(), last_row: 0 };
        read(results, *table, |line| filler.add(line).map_err(io::Error::other))?;
        filler.finish(&results.sweep)?;
        if *table == Table::Summary {
            colour(sheet, &results.sweep)?;
            charts::draw(results, workbook.add_worksheet().set_name("charts")?)?;
        }
    }
    let (sheet, code) =
        (workbook.add_worksheet().set_name("scenario")?, Format::new().set_font_name("Consolas").set_quote_prefix());
    sheet.set_column_width(0, 120)?;
    for (row, line) in (0..).zip(scenario.lines()) {
        sheet.write_string_with_format(row, 0, shorten(line, LONGEST_TEXT), &code)?;
    }
    workbook.save_to_writer(file)
}

struct Filler<'a> {
    sheet: &'a mut Worksheet,
    /// Of each column, in letters.
    widths: Vec<usize>,
    last_row: u32,
}

impl Filler<'_> {
    fn add(&mut self, line: &Line) -> Result<(), XlsxError> {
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
                Cell::Empty => continue,
                Cell::Number(text) => self.sheet.write_number(row, column, text.parse().unwrap_or(f64::NAN))?,
                Cell::Text(text) => {
                    let text = shorten(text, LONGEST_TEXT);
                    if row == 0 {
                        let heading = Format::new().set_bold().set_background_color("#eef2f6").set_quote_prefix();
                        self.sheet.write_string_with_format(row, column, text, &heading)?
                    } else if cell::harmless(&text) != text {
                        // The prefix keeps it text even once its cell has been edited.
                        self.sheet.write_string_with_format(row, column, text, &Format::new().set_quote_prefix())?
                    } else {
                        self.sheet.write_string(row, column, text)?
                    }
                }
            };
        }
        Ok(())
    }

    fn finish(self, sweep: &Sweep) -> Result<(), XlsxError> {
        for (column, width) in (0..).zip(&self.widths) {
            self.sheet.set_column_width(column, (*width).min(60) as f64)?;
        }
        let leading = leading_columns(sweep).count();
        self.sheet.set_freeze_panes(1, if leading <= MOST_FROZEN { leading as u16 } else { 1 })?;
        self.sheet.autofilter(0, 0, self.last_row, self.widths.len() as u16 - 1).map(drop)
    }
}

/// The summary's columns of a metric's mean, and of its missing share if it has one.
pub(super) fn columns_of(sweep: &Sweep, metric: usize) -> (u16, Option<u16>) {
    let first = leading_columns(sweep).count() + 1;
    let earlier = || sweep.metrics[..metric].iter().filter(|earlier| earlier.optional).count();
    ((first + metric) as u16, sweep.metrics[metric].optional.then(|| (first + sweep.metrics.len() + earlier()) as u16))
}

/// Shades the summary's means blue and its missing shares orange. A mean that is mostly missing is grey.
fn colour(sheet: &mut Worksheet, sweep: &Sweep) -> Result<(), XlsxError> {
    let scale = |colour| ConditionalFormat2ColorScale::new().set_minimum_color("#ffffff").set_maximum_color(colour);
    let grey = Format::new().set_background_color("#d5dae0").set_font_color("#56606b").set_italic();
    for (mean, missing) in (0..sweep.metrics.len()).map(|metric| columns_of(sweep, metric)) {
        if let Some(missing) = missing {
            let rule = format!("={}>{MOSTLY_MISSING}", row_col_to_cell(1, missing));
            let lost = ConditionalFormatFormula::new().set_rule(&*rule).set_format(&grey).set_stop_if_true(true);
            sheet.add_conditional_format(1, mean, sweep.points, mean, &lost)?;
            let number = ConditionalFormatType::Number;
            let shares = scale("#e69f00").set_minimum(number, 0).set_maximum(number, 1);
            sheet.add_conditional_format(1, missing, sweep.points, missing, &shares)?;
        }
        sheet.add_conditional_format(1, mean, sweep.points, mean, &scale("#7cc0ea"))?;
    }
    Ok(())
}
