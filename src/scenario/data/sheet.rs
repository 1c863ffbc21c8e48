//! Data files that are tables: delimited text, and workbooks.
//!
//! A column is numbers, booleans or text, according to all of its cells. So the rows are read twice: once to find each
//! column's type and the table's decimal mark, and once for the values.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::contents::{Cells, ColumnInfo, Contents, Location, Selection, key_column, number_repeats, unify_numbers};
use crate::error::{Diagnostic, Error, Result};
use crate::params::{KeyIndex, Name, Value};
use crate::scenario::list_in_note;
use crate::scenario::splice::Edit;
use crate::scenario::table::{
    self, BooleanWords, Cell, Header, NumberFormat, Row, RowStart, Rows, Sheet, Spelling, fold,
};
use crate::source::{Place, Source};
use crate::text::one_line;

const MOST_NOTES_ON_COLUMNS: usize = 5;

/// Where a table's cells are.
pub(super) struct SheetCells {
    pub sheet: Sheet,
    separator: u8,
    /// Where each row of the contents starts.
    rows: Vec<RowStart>,
    /// The number in the sheet of each column of the contents.
    column_numbers: Vec<usize>,
}

/// What the cells of one column look like.
#[derive(Default)]
struct ColumnSurvey {
    numbers: usize,
    booleans: usize,
    texts: usize,
    /// Where the first cell of text is.
    first_text: String,
    number_format: NumberFormat,
}

#[derive(Clone, Copy, PartialEq)]
enum ColumnType {
    Number,
    Boolean,
    Text,
}

impl ColumnSurvey {
    fn add(&mut self, row: &Row, cell: &Cell) {
        let text = &*cell.text;
        if table::is_number(text) && !is_identifier(cell) {
            self.numbers += 1;
            self.number_format.learn(cell);
        } else if table::boolean(text, BooleanWords::Strict).is_some() {
            self.booleans += 1;
        } else if !table::is_placeholder(text) && !table::is_error(text) {
            self.texts += 1;
            if self.texts == 1 {
                self.first_text = row.position(cell);
            }
        }
    }

    fn column_type(&self) -> ColumnType {
        match (self.numbers, self.booleans, self.texts) {
            (1.., 0, 0) => ColumnType::Number,
            (0, 1.., 0) => ColumnType::Boolean,
            _ => ColumnType::Text,
        }
    }
}

/// Whether a cell's digits would be changed by reading them as a number, as `007` would, or a code of 20 digits.
fn is_identifier(cell: &Cell) -> bool {
    let text = &*cell.text;
    let is_digits = !cell.is_typed && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits && (text.len() > 1 && text.starts_with('0') || text.parse::<i64>().is_err())
}

pub(super) fn read(file: &Arc<Source>, selection: Selection) -> Result<Contents> {
    let sheet = Sheet::open(file, selection.sheet.as_deref())?;
    let expected: HashSet<String> = selection.expected.iter().chain(&selection.key).map(|name| fold(name)).collect();
    let header = Header::find(&sheet, |cell| expected.contains(&fold(&cell.text)));
    let Some(header) = header else {
        let unreadable = Rows::new(&sheet, b',').find_map(Result::err);
        return Err(unreadable.unwrap_or_else(|| Error::input(format!("{} is empty", file.name()))));
    };
    let mut reader = SheetReader::new(&header)?;
    let key = key_column(selection.key.as_ref(), &reader.columns)?;
    let key_column =
        key.as_ref().and_then(|key| reader.columns.get_index_of(key)).map_or(1, |at| reader.column_numbers[at]);

    let (mut names, mut rows, mut starts) = (Vec::new(), Vec::new(), Vec::new());
    for row in reader.data_rows() {
        let row = row?;
        let name = row
            .cell(key_column)
            .map_or_else(|| format!("row_{}", row.start.number).into(), |cell| Name::from(&*cell.text));
        names.push(name);
        rows.push(Value::Table(row.cells.iter().filter_map(|cell| reader.read_cell(&row, cell)).collect()));
        starts.push(row.start);
    }
    unify_numbers(&mut rows);
    let SheetReader { columns, column_numbers, number_format, mut notes, .. } = reader;
    notes.extend(sheet.note());
    let unnamed = names.iter().zip(&rows).filter(|(_, row)| key.as_ref().is_some_and(|key| row.child(key).is_none()));
    let unnamed = list_in_note(unnamed.map(|(name, _)| &**name));
    notes.extend(unnamed.map(|names| format!("some rows have no name (see `key`), and are known as: {names}")));
    notes.extend(number_repeats(&mut names, "rows"));
    let separator = header.body.separator;
    Ok(Contents {
        file: file.clone(),
        selection,
        rows: Value::Table(names.into_iter().zip(rows).collect()),
        columns,
        key,
        number_format,
        cells: Cells::Sheet(SheetCells { sheet, separator, rows: starts, column_numbers }),
        notes,
        index: KeyIndex::default(),
    })
}

/// What a first reading of the rows shows.
struct Survey {
    /// By each column's number in the sheet.
    columns: BTreeMap<usize, ColumnSurvey>,
    /// The numbers of the rows that hold no data, in order.
    skipped_rows: Vec<usize>,
}

impl Survey {
    fn of(header: &Header) -> Result<Self> {
        let columns = header.row.cells.iter().map(|cell| (cell.column, ColumnSurvey::default())).collect();
        let mut survey = Self { columns, skipped_rows: Vec::new() };
        let (mut rows, mut cells) = (0, 0);
        // The first row may hold units or types. That shows only against the other rows, so it is looked at last.
        let mut first = None;
        let mut body = header.body.clone().peekable();
        while let Some(row) = body.next() {
            let row = row?;
            let is_total = rows > 0 && body.peek().is_none() && table::is_total(&row.cells[0].text);
            if is_total || is_comment_or_heading(&row, header) {
                survey.skipped_rows.push(row.start.number);
                continue;
            }
            rows += 1;
            cells += row.cells.len();
            table::check_size(rows, cells, &row.cells[0].place)?;
            // A row that is longer than its header may have a separator inside a cell, which shifts the rest.
            let is_text_file = header.body.sheet.name.is_none();
            if let Some(cell) = row.cells.last().filter(|cell| is_text_file && cell.column > header.row.fields) {
                return Err(row.blame(cell, header.no_heading_for(cell)));
            }
            if rows == 1 { first = Some(row) } else { survey.add(&row) }
        }
        match first {
            Some(row) if survey.gives_units_or_types(&row) => survey.skipped_rows.push(row.start.number),
            Some(row) => survey.add(&row),
            None => {}
        }
        survey.skipped_rows.sort_unstable();
        Ok(survey)
    }

    fn add(&mut self, row: &Row) {
        row.cells.iter().for_each(|cell| self.columns.entry(cell.column).or_default().add(row, cell));
    }

    /// Whether the row under the header describes the columns, and so is not data. It must have no number, and one of:
    ///
    /// - only names of types, as in `string, int, float`;
    /// - words above two or more columns of numbers, as in `unit, points, m/s`;
    /// - an empty first cell, and anything above a column of numbers.
    fn gives_units_or_types(&self, row: &Row) -> bool {
        let is_numeric = |cell: &&Cell| {
            self.columns.get(&cell.column).is_some_and(|column| column.column_type() == ColumnType::Number)
        };
        let above_numbers = || row.cells.iter().filter(is_numeric);
        let words =
            above_numbers().filter(|cell| !table::is_placeholder(&cell.text) && !table::is_error(&cell.text)).count();
        let has_name = self.columns.keys().next() == Some(&row.cells[0].column);
        let names_types = row.cells.len() > 1 && row.cells.iter().all(|cell| table::is_type_name(&cell.text));
        let has_number = row.cells.iter().any(|cell| table::is_number(&cell.text));
        !has_number && (names_types || words >= 2 || !has_name && above_numbers().next().is_some())
    }
}

/// A table whose columns have been surveyed.
struct SheetReader<'a> {
    header: &'a Header<'a>,
    columns: IndexMap<Name, ColumnInfo>,
    /// For each of `columns`, its number in the sheet and its type.
    column_numbers: Vec<usize>,
    types: Vec<ColumnType>,
    number_format: NumberFormat,
    /// The numbers of the rows that hold no data, in order.
    skipped_rows: Vec<usize>,
    notes: Vec<String>,
}

impl<'a> SheetReader<'a> {
    fn new(header: &'a Header<'a>) -> Result<Self> {
        let Survey { columns: surveys, skipped_rows } = Survey::of(header)?;
        let mut number_format = NumberFormat::new(&header.body);
        surveys
            .values()
            .filter(|survey| survey.numbers > survey.texts)
            .for_each(|survey| number_format.merge(survey.number_format));

        let heading = |column: &usize| header.row.cell(*column);
        let name =
            |column| heading(column).map_or_else(|| format!("column_{column}").into(), |cell| Name::from(&*cell.text));
        let written: Vec<Name> = surveys.keys().map(name).collect();
        let mut names = written.clone();
        let mut notes = Vec::from_iter(number_repeats(&mut names, "columns"));
        let repeated: HashSet<&Name> =
            written.iter().zip(&names).filter(|(old, new)| old != new).map(|(old, _)| old).collect();
        let columns = names.iter().zip(surveys.keys()).map(|(name, column)| {
            let place = heading(column).map_or_else(|| header.place(), |cell| cell.place.clone());
            (name.clone(), ColumnInfo { place, is_repeated: repeated.contains(name), mistake: None })
        });

        let row_numbers: Vec<String> = skipped_rows.iter().map(usize::to_string).collect();
        let listed = list_in_note(row_numbers.iter().map(String::as_str));
        notes.extend(
            listed
                .map(|rows| format!("these rows look like headings, comments or totals, and are passed over: {rows}")),
        );
        let mixed =
            names.iter().zip(surveys.values()).filter(|(_, survey)| (1..=survey.numbers).contains(&survey.texts));
        notes.extend(mixed.take(MOST_NOTES_ON_COLUMNS).map(|(name, survey)| {
            format!("the column `{}` is read as text, since {} is not a number", one_line(name), survey.first_text)
        }));
        Ok(Self {
            header,
            columns: columns.collect(),
            column_numbers: surveys.keys().copied().collect(),
            types: surveys.values().map(ColumnSurvey::column_type).collect(),
            number_format,
            skipped_rows,
            notes,
        })
    }

    fn data_rows(&mut self) -> impl Iterator<Item = Result<Row<'a>>> + use<'a> {
        let skipped_rows = std::mem::take(&mut self.skipped_rows);
        let is_data = move |row: &Row| skipped_rows.binary_search(&row.start.number).is_err();
        self.header.body.clone().filter(move |row| row.as_ref().map_or(true, &is_data))
    }

    /// A cell's column and value, unless it stands for no value. One that cannot be read is noted as its column's mistake.
    fn read_cell(&mut self, row: &Row, cell: &Cell) -> Option<(Name, Value)> {
        let at = self.column_numbers.binary_search(&cell.column).ok()?;
        let (name, column) = self.columns.get_index_mut(at)?;
        let text = &*cell.text;
        let value = match self.types[at] {
            _ if table::is_error(text) => Err(format!("`{text}` is an error in the spreadsheet")),
            ColumnType::Text => Ok(Value::Text(text.into())),
            _ if table::is_placeholder(text) => return None,
            ColumnType::Boolean => Ok(Value::Flag(table::boolean(text, BooleanWords::Strict)?)),
            ColumnType::Number => number(text, self.number_format.of(cell)),
        };
        let value = value.unwrap_or_else(|why| {
            column.mistake.get_or_insert_with(|| {
                let help = self.number_format.of(cell).plain(text).is_err().then(|| table::AMBIGUITY_HELP.to_owned());
                Diagnostic::at(&cell.place, format!("{}: `{name}`: {why}", row.position(cell))).help(help)
            });
            Value::Text(text.into())
        });
        Some((name.clone(), value))
    }
}

/// The number that `text` spells, or why it spells none.
pub(super) fn number(text: &str, number_format: NumberFormat) -> Result<Value, String> {
    if let Ok(whole) = text.parse() {
        return Ok(Value::Whole(whole));
    }
    let plain = number_format.plain(text)?.unwrap_or_default();
    let real = || plain.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real);
    plain.parse().map(Value::Whole).ok().or_else(real).ok_or_else(|| format!("expected a number, found `{text}`"))
}

/// Whether a row is a comment, the title of a group of rows, or the header again.
fn is_comment_or_heading(row: &Row, header: &Header) -> bool {
    let first = &*row.cells[0].text;
    let is_comment = first.starts_with("//") || first.starts_with("# ") || first == "#";
    let is_title = row.cells.len() == 1 && header.row.cells.len() > 2;
    is_comment || is_title || row.cells.iter().map(|cell| &cell.text).eq(header.row.cells.iter().map(|cell| &cell.text))
}

impl SheetCells {
    /// The row that `keys` lead to, and the column if they name one.
    fn find(&self, contents: &Contents, keys: &[Name]) -> Option<(RowStart, usize)> {
        let column = keys.get(1).or(contents.key.as_ref()).and_then(|column| contents.columns.get_index_of(column));
        Some((self.rows[contents.row_index(keys)?], self.column_numbers[column.unwrap_or(0)]))
    }

    pub fn locate(&self, contents: &Contents, keys: &[Name]) -> Location {
        let (row, column) = self.find(contents, keys).unwrap_or((self.rows[0], 1));
        let cell = |column| Rows::cell_at(&self.sheet, self.separator, row, column);
        let place = cell(column).or_else(|| cell(1)).map_or_else(|| Place::all_of(&self.sheet.text), |cell| cell.place);
        Location { place, position: self.sheet.position(row.number, column) }
    }

    pub fn edit(
        &self,
        contents: &Contents,
        keys: &[Name],
        value: &Value,
        spelling: Spelling,
    ) -> Result<Edit, &'static str> {
        if self.sheet.name.is_some() {
            return Err("a workbook is never rewritten");
        }
        let (row, column) =
            self.find(contents, keys).filter(|_| keys.len() == 2).ok_or("it is only a part of a cell")?;
        let cell =
            Rows::cell_at(&self.sheet, self.separator, row, column).ok_or("its row stops short of its column")?;
        let mut text = match value {
            Value::Flag(flag) => table::respell_boolean(&cell.text, *flag),
            Value::Whole(whole) if cell.text.parse::<i64>().is_ok() => whole.to_string(),
            value => match value.number() {
                Some(number) => contents.number_format.respell(&cell.text, number, spelling),
                None => value.to_string().replace('"', "\"\""),
            },
        };
        if !cell.is_quoted && text.bytes().any(|byte| [self.separator, b'"', b'\n', b'\r'].contains(&byte)) {
            text = format!("\"{text}\"");
        }
        // Any padding round the old text stays.
        let written = cell.place.text();
        let span = match written.find(&*cell.text) {
            Some(padding) => cell.place.span.start + padding..cell.place.span.start + padding + cell.text.len(),
            None => cell.place.span.clone(),
        };
        Ok(Edit { span, text })
    }
}
