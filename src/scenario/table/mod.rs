//! `run.points`: a table of candidates, read as spreadsheets really save one.
//!
//! Whatever has one meaning is accepted, in any locale's spelling. Whatever has two is refused, with its row
//! and column.

mod header;
mod numeral;
mod rows;
mod value;

use std::ops::Range;
use std::sync::Arc;

use self::header::{Header, Heading, LABEL, Names, fold};
use self::numeral::Marks;
use self::rows::{Cell, Row};
use self::value::Reader;
use super::Scenario;
use super::axis::{Axis, AxisKind, Column, Levels};
use super::node::readable;
use crate::cell::original;
use crate::error::{Diagnostic, Error, Result, gather};
use crate::number::count;
use crate::params::Value;
use crate::source::Source;

const MOST_ROWS: usize = 1_000_000;
const MOST_CELLS: usize = 5_000_000;
/// The labels of a row that a spreadsheet adds under a table, folded.
const TOTALS: [&str; 8] = ["total", "totals", "grandtotal", "sum", "totalgénéral", "summe", "gesamt", "ergebnis"];

/// A column being read: a value and a place for each row so far.
struct Draft {
    heading: Heading,
    values: Vec<Option<Value>>,
    spans: Vec<Range<usize>>,
}

impl Axis {
    /// The axis with a level for each row of a table.
    pub(super) fn table(scenario: &Scenario, source: &Arc<Source>) -> Result<Self> {
        let names = Names::of(scenario);
        let header = Header::find(&names, source)?;
        let headings = header.headings(&names)?;
        let (len, marks) = survey(&header, &headings)?;
        let reader = Reader { names: &names, marks };

        let draft = |heading| Draft { heading, values: vec![None; len], spans: vec![0..0; len] };
        let mut drafts: Vec<Draft> = headings.into_iter().map(draft).collect();
        gather(header.body.clone().enumerate().map(|(level, row)| {
            let row = row?;
            gather(row.cells.iter().map(|cell| {
                let at = drafts.binary_search_by_key(&cell.column, |draft| draft.heading.column);
                let read = at.map_err(|_| headless(&header, cell)).and_then(|at| drafts[at].read(level, cell, &reader));
                read.map_err(|error| row.blame(cell, error))
            }))
            .map(drop)
        }))?;
        let (place, columns) = (header.place(), drafts.into_iter().map(Draft::into_column).collect());
        Ok(Self { name: "run.points".into(), kind: AxisKind::Points, place, len: len as u32, columns })
    }
}

/// How many rows there are under the header, and how their numbers use points and commas.
fn survey(header: &Header, headings: &[Heading]) -> Result<(usize, Marks)> {
    let (mut len, mut marks) = (0, Marks::new(header.body.separator));
    let numeric: Vec<usize> =
        headings.iter().filter(|heading| !heading.is_text()).map(|heading| heading.column).collect();
    for row in header.body.clone() {
        let Row { cells, .. } = row?;
        len += 1;
        if len > MOST_ROWS || len * headings.len() > MOST_CELLS {
            let limits = format!("{} or {}", count(MOST_ROWS as u64, "row"), count(MOST_CELLS as u64, "cell"));
            return Err(Diagnostic::at(&cells[0].place, format!("the table is over the limit of {limits}")).into());
        }
        cells
            .iter()
            .filter(|cell| numeric.binary_search(&cell.column).is_ok())
            .for_each(|cell| marks.learn(&cell.text));
    }
    if len == 0 {
        return Err(Diagnostic::at(&header.place(), "the table has no rows under its header").into());
    }
    Ok((len, marks))
}

fn headless(header: &Header, cell: &Cell) -> Error {
    let help = (header.body.separator == b',').then(|| "a cell that holds a comma needs quotes round it".to_owned());
    Diagnostic::at(&cell.place, "this cell has no name above it in the header").help(help).into()
}

impl Draft {
    fn read(&mut self, level: usize, cell: &Cell, reader: &Reader) -> Result<()> {
        let text = original(&cell.text);
        self.values[level] = Some(match &self.heading.selector {
            Some(selector) => reader.value(selector, text, &cell.place)?,
            None if level > 0 && level + 1 == self.values.len() && TOTALS.contains(&&*fold(text)) => {
                let help = "delete the row, or if it is a candidate, give it another label".to_owned();
                return Err(Diagnostic::at(&cell.place, "the last row looks like a total").help(help).into());
            }
            None => Value::Text(readable(text, &cell.place)?),
        });
        self.spans[level] = cell.place.span.clone();
        Ok(())
    }

    fn into_column(self) -> Column {
        let Self { heading, values, spans } = self;
        let len = values.len() as u32;
        let levels: Levels = Box::new(move |level| values[level as usize].clone());
        match heading.selector {
            Some(selector) => Column::setting(selector, len, levels, spans),
            None => Column::labels(LABEL, &heading.place, levels),
        }
    }
}
