//! Finds a table's header row, and with it the separator.

use std::cmp::Reverse;

use super::Sheet;
use super::numeral::is_number;
use super::rows::{Cell, NO_SEPARATOR, Row, Rows};
use crate::error::{Diagnostic, Error};
use crate::source::Place;

/// How many rows of title and notes may stand above the header.
const MOST_ABOVE: usize = 50;
/// How many rows are looked at to find the header.
const SAMPLE_ROWS: usize = 2 * MOST_ABOVE + 20;

/// The separators to try. A tie goes to the earliest, so a table of one column is not split at the comma of `0,5`.
const SEPARATORS: [u8; 5] = [NO_SEPARATOR, b',', b';', b'\t', b'|'];

pub(in crate::scenario) struct Header<'a> {
    pub row: Row<'a>,
    /// The rows under it.
    pub body: Rows<'a>,
}

/// How much a row looks like the header, under one separator. Scores are compared field by field, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HeaderScore {
    known_names: usize,
    has_words: bool,
    /// How many of the rows from it on have as many fields as it has, if it has several.
    rows_alike: usize,
    words: usize,
}

impl<'a> Header<'a> {
    /// The header of a sheet that is not empty. `is_known` says whether a cell is a name that the caller looks for.
    pub fn find(sheet: &'a Sheet, is_known: impl Fn(&Cell) -> bool) -> Option<Self> {
        let declared = if sheet.name.is_some() { Some(b',') } else { declared_separator(sheet.text.text()) };
        let separators = declared.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        let candidates = separators.iter().filter_map(|&separator| {
            let sample: Vec<Row> = Rows::new(sheet, separator).take(SAMPLE_ROWS).map_while(Result::ok).collect();
            let known = |row: &Row| row.cells.iter().filter(|cell| is_known(cell)).count();
            let above = sample.iter().take(MOST_ABOVE + 1).enumerate();
            let (known_names, _, Reverse(most_named)) =
                above.map(|(at, row)| (known(row), words(row), Reverse(at))).max()?;
            let at = if known_names > 0 { most_named } else { by_layout(&sample) };
            let row = &sample[at];
            let rows_alike = sample[at..].iter().filter(|other| other.fields == row.fields && row.fields > 1).count();
            Some((HeaderScore { known_names, has_words: words(row) > 0, rows_alike, words: words(row) }, separator, at))
        });
        // The highest score. `max_by` would give a tie to the last separator.
        let (_, separator, at) = candidates.min_by(|(first, ..), (second, ..)| second.cmp(first))?;
        let mut body = Rows::new(sheet, separator);
        Some(Self { row: body.nth(at)?.ok()?, body })
    }

    pub fn place(&self) -> Place {
        self.row.cells[0].place.clone()
    }

    /// The error for a cell below it that has no heading.
    pub fn no_heading_for(&self, cell: &Cell) -> Error {
        let has_commas = self.body.separator == b',' && self.body.sheet.name.is_none();
        let help = has_commas.then(|| "a cell that holds a comma needs quotes round it".to_owned());
        Diagnostic::at(&cell.place, "this cell has no name above it in the header").help(help).into()
    }
}

/// How many of a row's cells are not numbers.
fn words(row: &Row) -> usize {
    row.cells.iter().filter(|cell| !is_number(&cell.text)).count()
}

/// The index of the header among rows with no known name: the row with the most words above the first full row that has
/// a number. Titles and notes are narrower than the table.
fn by_layout(rows: &[Row]) -> usize {
    let mut widths: Vec<usize> = rows.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let usual_width = widths[widths.len() * 3 / 4];
    let is_wide = |row: &Row| 2 * row.cells.len() > usual_width;
    let first_with_numbers = rows.iter().position(|row| row.cells.len() >= usual_width && words(row) < row.cells.len());
    let above = rows[..first_with_numbers.unwrap_or(0)].iter().enumerate().filter(|(_, row)| is_wide(row));
    let wordiest = above.min_by_key(|(_, row)| Reverse(words(row))).map(|(at, _)| at);
    wordiest.or_else(|| rows.iter().position(is_wide)).unwrap_or(0)
}

/// The separator in a first line such as `sep=;`, which Excel obeys.
fn declared_separator(text: &str) -> Option<u8> {
    let (key, rest) = text.trim_start_matches('"').split_at_checked(4)?;
    rest.bytes().next().filter(|byte| key.eq_ignore_ascii_case("sep=") && SEPARATORS.contains(byte))
}
