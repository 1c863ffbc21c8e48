//! Writes one sheet of an xlsx or ods workbook out as CSV, so that it is read like any other table and a message can
//! show its row. Text is always in quotes, and numbers and booleans never are.
//!
//! A workbook is a zip archive, and a small one can expand enormously. Its size is measured before it is opened.

use std::fmt::{Display, Write};
use std::io::{self, BufRead, BufReader, Cursor, Read};

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xlsx};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::words::fold;
use super::{MOST_CELLS, Sheet};
use crate::error::{Diagnostic, Error, Result, suggest};
use crate::number::count;
use crate::source::{MOST_MEGABYTES, Source};

/// The limit on all the files in the archive together.
const MOST_UNZIPPED_MEGABYTES: u64 = 256;
/// The limit on each file of an xlsx that `calamine` holds in memory whole, such as its shared strings.
const MOST_HELD_MEGABYTES: u64 = 32;
/// The widest that a spreadsheet can be.
const MOST_COLUMNS: u32 = 16_384;

const ODS_CONTENT: &str = "content.xml";

pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

pub(super) fn read(file: &Source, wanted: Option<&str>) -> Result<Sheet> {
    let mut archive = ZipArchive::new(Cursor::new(&file.bytes)).map_err(unreadable(file))?;
    check_unzipped_size(&mut archive, file)?;
    let mut csv = Csv { file, text: String::new(), row: 0, column: 0 };
    let ChosenSheet { name, is_first_of_several } = match archive.by_name(ODS_CONTENT) {
        Ok(content) => {
            check_repeats(BufReader::new(content), file)?;
            read_ods(&mut csv, wanted)?
        }
        Err(_) => read_xlsx(&mut csv, wanted)?,
    };
    Ok(Sheet { text: Source::new(&file.path, csv.text), name: Some(name), is_first_of_several })
}

fn unreadable<E: Display>(file: &Source) -> impl Fn(E) -> Error {
    move |cause| Error::input(format!("cannot read {} as an xlsx or ods workbook: {cause}", file.name()))
}

fn too_large(file: &Source, limit: &str) -> Error {
    let message = format!("{} expands past the limit of {limit}", file.name());
    Diagnostic::new(message).help("put the table in a workbook of its own, or save it as CSV".to_owned()).into()
}

fn read_xlsx(csv: &mut Csv, wanted: Option<&str>) -> Result<ChosenSheet> {
    let file = csv.file;
    let mut workbook = Xlsx::new(Cursor::new(&file.bytes)).map_err(unreadable(file))?;
    let choice = choose_sheet(workbook.sheets_metadata(), wanted, file)?;
    let mut cells = workbook.worksheet_cells_reader(&choice.name).map_err(unreadable(file))?;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable(file))? {
        match Data::from(cell.value) {
            // A script may write a formula without its value. Only a spreadsheet program can work that out.
            Data::Empty if cell.formula.is_some() => csv.push(cell.pos, &Data::String("#NOT CALCULATED!".into()))?,
            value => csv.push(cell.pos, &value)?,
        }
    }
    Ok(choice)
}

fn read_ods(csv: &mut Csv, wanted: Option<&str>) -> Result<ChosenSheet> {
    let file = csv.file;
    let mut workbook = Ods::new(Cursor::new(&file.bytes)).map_err(unreadable(file))?;
    let choice = choose_sheet(workbook.sheets_metadata(), wanted, file)?;
    let cells = workbook.worksheet_range(&choice.name).map_err(unreadable(file))?;
    let (top, left) = cells.start().unwrap_or_default();
    for (row, column, value) in cells.used_cells() {
        csv.push((top + row as u32, left + column as u32), value)?;
    }
    Ok(choice)
}

/// The sheet to read.
struct ChosenSheet {
    name: String,
    is_first_of_several: bool,
}

fn choose_sheet(sheets: &[calamine::Sheet], wanted: Option<&str>, file: &Source) -> Result<ChosenSheet> {
    let tables = || sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let Some(wanted) = wanted else {
        let mut visible = tables().filter(|sheet| sheet.visible == SheetVisible::Visible);
        let first = visible.next().ok_or_else(|| Error::input(format!("{} has no sheet", file.name())))?;
        return Ok(ChosenSheet { name: first.name.clone(), is_first_of_several: visible.next().is_some() });
    };
    let names = || tables().map(|sheet| &sheet.name);
    let found = names().find(|name| *name == wanted).or_else(|| names().find(|name| fold(name) == fold(wanted)));
    let unknown = || Diagnostic::new(format!("{} has no sheet `{wanted}`", file.name())).help(suggest(wanted, names()));
    Ok(ChosenSheet { name: found.ok_or_else(unknown)?.clone(), is_first_of_several: false })
}

/// A sheet being written out, in reading order.
struct Csv<'a> {
    file: &'a Source,
    text: String,
    /// The cell that the text has reached, from 0.
    row: u32,
    column: u32,
}

impl Csv<'_> {
    fn push(&mut self, (row, column): (u32, u32), value: &Data) -> Result<()> {
        if *value == Data::Empty {
            return Ok(());
        } else if (row, column) < (self.row, self.column) || column >= MOST_COLUMNS {
            return Err(unreadable(self.file)("its cells are out of order"));
        } else if self.text.len() as u64 + u64::from(row - self.row) > MOST_MEGABYTES << 20 {
            return Err(too_large(self.file, &format!("{MOST_MEGABYTES} MB of text in a sheet")));
        }
        let columns_passed = if row == self.row { column - self.column } else { column };
        self.text.extend(std::iter::repeat_n('\n', (row - self.row) as usize));
        self.text.extend(std::iter::repeat_n(',', columns_passed as usize));
        (self.row, self.column) = (row, column);
        let _ = match value {
            // A spreadsheet shows 15 digits, which hides the error that its formulas gather.
            Data::Float(real) if real.fract() != 0.0 => {
                write!(self.text, "{}", format!("{real:.14e}").parse().unwrap_or(*real))
            }
            Data::Float(_) | Data::Int(_) | Data::Bool(_) => write!(self.text, "{value}"),
            Data::DateTime(moment) => {
                let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
                write!(self.text, "\"{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}\"")
            }
            text => write!(self.text, "\"{}\"", text.to_string().replace('"', "\"\"")),
        };
        Ok(())
    }
}

/// Unzips every file, and keeps none of it. The sizes that an archive declares may be false.
fn check_unzipped_size(archive: &mut ZipArchive<Cursor<&Vec<u8>>>, file: &Source) -> Result<()> {
    let mut left = MOST_UNZIPPED_MEGABYTES << 20;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(unreadable(file))?;
        let name = String::from_utf8_lossy(entry.name_raw()).to_lowercase();
        let is_held =
            ["sharedstrings.xml", "styles.xml", "workbook.xml", ".rels"].iter().any(|end| name.ends_with(end));
        let most = if is_held { left.min(MOST_HELD_MEGABYTES << 20) } else { left };
        let size = if entry.size() > most {
            entry.size()
        } else {
            io::copy(&mut entry.take(most + 1), &mut io::sink()).map_err(unreadable(file))?
        };
        if size > most {
            let limit = format!("{MOST_UNZIPPED_MEGABYTES} MB unzipped, or {MOST_HELD_MEGABYTES} MB of text or styles");
            return Err(too_large(file, &limit));
        }
        left -= size;
    }
    Ok(())
}

/// An ods file can repeat a cell across thousands of columns, and a row down a million rows, in a few bytes. Opening it
/// makes every copy, and fills the rectangle round each sheet's cells. This adds those up first.
fn check_repeats(content: impl BufRead, file: &Source) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(content);
    reader.expand_empty_elements(true).check_end_names(false);
    let mut size = OdsSize::default();
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(unreadable(file))? {
            Event::Start(tag) => size.open(&tag),
            Event::Text(text) => size.add_text(text.len()),
            Event::End(tag) if tag.name().as_ref() == b"table:table-cell" => size.cell_copies = 0,
            Event::Eof => return Ok(()),
            _ => {}
        }
        if size.cells() > MOST_CELLS as u64 || size.text_bytes > MOST_MEGABYTES << 20 {
            return Err(too_large(
                file,
                &format!("{} or {MOST_MEGABYTES} MB of text", count(MOST_CELLS as u64, "cell")),
            ));
        }
    }
}

/// How large an ods file has turned out to be so far. Every count is capped, so that no sum overflows.
#[derive(Default)]
struct OdsSize {
    cells_in_earlier_sheets: u64,
    text_bytes: u64,
    /// The rows and columns of this sheet, up to its last cell with something in it.
    height: u64,
    width: u64,
    /// The rows and columns passed, including the copies of the current ones.
    row: u64,
    column: u64,
    row_copies: u64,
    cell_copies: u64,
}

impl OdsSize {
    fn cells(&self) -> u64 {
        self.cells_in_earlier_sheets + self.height * self.width
    }

    fn add_text(&mut self, bytes: usize) {
        self.text_bytes = self.text_bytes.saturating_add(self.cell_copies.saturating_mul(bytes as u64));
    }

    fn open(&mut self, tag: &BytesStart) {
        const MOST_COUNTED: u64 = 1 << 24;
        let attribute = |name: &str| {
            tag.try_get_attribute(name).ok().flatten().map(|found| String::from_utf8_lossy(&found.value).into_owned())
        };
        let copies =
            |name| attribute(name).map_or(1, |text| text.parse().unwrap_or(MOST_COUNTED).clamp(1, MOST_COUNTED));
        match tag.name().as_ref() {
            b"table:table" => {
                *self = Self { cells_in_earlier_sheets: self.cells(), text_bytes: self.text_bytes, ..Self::default() };
            }
            b"table:table-row" => {
                self.row_copies = copies("table:number-rows-repeated");
                self.row = MOST_COUNTED.min(self.row + self.row_copies);
                self.column = 0;
            }
            b"table:table-cell" | b"table:covered-table-cell" => {
                let copies = copies("table:number-columns-repeated");
                self.column = MOST_COUNTED.min(self.column + copies);
                let contents = tag.attributes().flatten().filter(|attribute| {
                    attribute.key.as_ref().starts_with(b"office:") || attribute.key.as_ref() == b"table:formula"
                });
                let bytes = contents.map(|attribute| attribute.value.len()).reduce(usize::max);
                self.cell_copies = bytes.map_or(0, |_| copies * self.row_copies);
                if let Some(bytes) = bytes {
                    self.add_text(bytes);
                    self.height = self.row;
                    self.width = self.width.max(self.column);
                }
            }
            // This stands for any number of spaces.
            b"text:s" => self.add_text(copies("text:c") as usize),
            _ => {}
        }
    }
}
