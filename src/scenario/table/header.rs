//! Finds a table's header, and with it the separator, and the parameters that it names.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::rows::{Cell, NO_SEPARATOR, Row, Rows};
use crate::error::{Diagnostic, Error, Result, gather};
use crate::params::{Name, Shape, Value};
use crate::scenario::Scenario;
use crate::scenario::node::readable;
use crate::scenario::selector::ParamSelector;
use crate::source::{Place, Source};

pub(super) const LABEL: &str = "label";
/// How many rows of title and notes may stand above the header.
const MOST_ABOVE: usize = 50;
const MOST_PATH_BYTES: usize = 1000;

pub(super) struct Header<'a> {
    row: Row<'a>,
    /// The rows under it.
    pub body: Rows<'a>,
}

/// One cell of the header.
pub(super) struct Heading {
    pub column: usize,
    pub place: Place,
    /// None for the labels.
    pub selector: Option<ParamSelector>,
}

impl Heading {
    fn name(&self) -> &str {
        self.selector.as_ref().map_or(LABEL, |selector| &selector.name)
    }

    /// Whether its cells are text, even where they look like numbers.
    pub fn is_text(&self) -> bool {
        self.selector
            .as_ref()
            .is_none_or(|selector| super::value::is_text(&selector.targets[0].shape, selector.targets[0].own.as_ref()))
    }
}

impl<'a> Header<'a> {
    /// The first row that names a column, split in the way that makes it name the most.
    pub fn find(names: &Names, source: &'a Arc<Source>) -> Result<Self> {
        let declared = declared_separator(source.text());
        let separators = declared.map_or(vec![NO_SEPARATOR, b',', b';', b'\t'], |separator| vec![separator]);
        let first = |wanted: &dyn Fn(&Cell) -> bool| {
            let candidates = separators.iter().filter_map(|&separator| {
                let mut body = Rows::new(source, separator);
                let mut rows = body.by_ref().take(MOST_ABOVE + 1).map_while(Result::ok);
                let row = rows.find(|row| row.cells.iter().any(wanted))?;
                Some(Self { row, body })
            });
            // A tie goes to the earlier separator, so a header of one cell leaves `0,5` in one piece.
            candidates.min_by_key(|Self { row, .. }| {
                (row.number, Reverse(row.cells.iter().filter(|cell| wanted(cell)).count()))
            })
        };
        // If no name is right, the row that comes nearest gives the most useful message.
        let found = first(&|cell| names.is_heading(cell)).or_else(|| first(&|cell| names.is_near_miss(cell)));
        found.ok_or_else(|| missing(source))
    }

    pub fn place(&self) -> Place {
        self.row.cells[0].place.clone()
    }

    pub fn headings(&self, names: &Names) -> Result<Vec<Heading>> {
        let Self { row, .. } = self;
        let headings =
            gather(row.cells.iter().map(|cell| names.heading(cell).map_err(|error| row.blame(cell, error))))?;
        for (nth, heading) in headings.iter().enumerate() {
            if let Some(first) = headings[..nth].iter().find(|first| first.name() == heading.name()) {
                let message = format!("`{}` is already column {}", heading.name(), first.column);
                return Err(row.blame(&row.cells[nth], Diagnostic::at(&heading.place, message).into()));
            }
        }
        if headings.iter().all(|heading| heading.selector.is_none()) {
            return Err(Diagnostic::at(&self.place(), "the table has labels, but no column for a parameter").into());
        }
        Ok(headings)
    }
}

/// The separator in a first line such as `sep=;`, which Excel obeys.
fn declared_separator(text: &str) -> Option<u8> {
    let (key, rest) = text.trim_start_matches('"').split_at_checked(4)?;
    rest.bytes().next().filter(|byte| key.eq_ignore_ascii_case("sep=") && b",;\t|".contains(byte))
}

fn missing(source: &Source) -> Error {
    let help = "the table is CSV text in UTF-8, or in UTF-16 with a byte-order mark, and not a workbook; its header \
                has a parameter's whole path for each column, with commas, semicolons or tabs between them";
    let message = format!("`run.points`: {} has no header row that names a parameter", source.name());
    Diagnostic::new(message).help(help.to_owned()).into()
}

/// The scenario's names, as they may be typed: in any letter case, and with spaces for underscores.
pub(super) struct Names<'a> {
    scenario: &'a Scenario,
    /// Every key in the scenario's sections, by its folded form; none where two share one.
    keys: HashMap<String, Option<Name>>,
}

pub(super) fn fold(name: &str) -> String {
    name.chars().filter(|letter| !letter.is_whitespace() && *letter != '_').flat_map(char::to_lowercase).collect()
}

impl<'a> Names<'a> {
    pub fn of(scenario: &'a Scenario) -> Self {
        let mut keys = HashMap::new();
        let mut pending: Vec<&Value> = scenario.sections.iter().flat_map(|part| &part.values).collect();
        while let Some(table) = pending.pop() {
            for (key, value) in table.entries() {
                keys.entry(fold(key)).or_insert_with(|| Some(key.clone())).take_if(|other| other != key);
                pending.push(value);
            }
        }
        Self { scenario, keys }
    }

    /// A key of a table as the scenario spells it. `own` is the scenario's value for that table.
    pub fn key(&self, typed: &str, shape: &Shape, own: Option<&Value>) -> Name {
        let folded = fold(typed);
        let known = match shape.interior() {
            _ if own.is_some_and(|own| own.child(typed).is_some()) => None,
            Shape::Record(fields) => {
                fields.iter().find(|field| fold(field.key) == folded).map(|field| field.key.into())
            }
            shape => {
                let here = own.iter().flat_map(|own| own.entries()).find(|(key, _)| fold(key) == folded);
                // A name that is new here, as in a mix, is usually defined elsewhere.
                let elsewhere = || self.keys.get(&folded).filter(|_| !matches!(shape, Shape::Free))?.clone();
                here.map(|(key, _)| key.clone()).or_else(elsewhere)
            }
        };
        known.unwrap_or_else(|| typed.into())
    }

    /// A path as the scenario spells it, so far as it is known.
    fn path(&self, typed: &str) -> String {
        let mut keys = typed.split('.').map(str::trim);
        let model = keys.next().unwrap_or_default();
        let part = self.scenario.sections.iter().find(|part| fold(part.about.name) == fold(model));
        let Some(part) = part else { return typed.into() };
        let (mut path, mut shape, mut own) = (part.about.name.to_owned(), &part.about.shape, part.values.as_ref());
        for key in keys {
            let key = self.key(key, shape, own);
            (shape, own) = (shape.child(&key).unwrap_or(&Shape::Free), own.and_then(|own| own.child(&key)));
            path.extend([".", &key]);
        }
        path
    }

    fn heading(&self, cell: &Cell) -> Result<Heading> {
        if cell.text.len() > MOST_PATH_BYTES {
            return Err(
                Diagnostic::at(&cell.place, format!("a path is over the limit of {MOST_PATH_BYTES} bytes")).into()
            );
        }
        let name = readable(&cell.text, &cell.place)?;
        let folded = fold(&name);
        if folded != LABEL && !name.contains('.') && !self.keys.contains_key(&folded) {
            let message = format!("`{name}` is neither `{LABEL}` nor a parameter's whole path");
            let help = "correct it, or delete the column if it holds notes or results".to_owned();
            return Err(Diagnostic::at(&cell.place, message).help(help).into());
        }
        let selector = (folded != LABEL).then(|| ParamSelector::new(self.scenario, &self.path(&name), &cell.place));
        Ok(Heading { column: cell.column, place: cell.place.clone(), selector: selector.transpose()? })
    }

    /// Whether a cell surely names a column. A free-form path with spaces in it may be a title.
    fn is_heading(&self, cell: &Cell) -> bool {
        let is_sure = |selector: ParamSelector| selector.own().is_some() || !selector.name.contains(' ');
        !cell.text.contains([',', ';', '\t'])
            && self.heading(cell).is_ok_and(|heading| heading.selector.is_none_or(is_sure))
    }

    /// Whether a cell looks like a path, or like the end of one.
    fn is_near_miss(&self, cell: &Cell) -> bool {
        let is_word = |key: &str| key.starts_with(char::is_alphabetic) && !key.contains([' ', ',', ';', '\t']);
        cell.text.split('.').all(is_word) && (cell.text.contains('.') || self.keys.contains_key(&fold(&cell.text)))
    }
}
