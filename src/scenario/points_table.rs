//! `run.points`: an axis with a level for each row of a table of candidates.

use std::ops::Range;
use std::sync::Arc;

use super::axis::{Axis, AxisKind, Column, Levels};
use super::data::DATA;
use super::names::Names;
use super::node::readable;
use super::selector::ParamSelector;
use super::table::{self, Cell, CellReader, Header, NumberFormat, Row, Sheet, fold, is_total};
use super::typos::is_typo;
use super::{ModelSection, Scenario, path};
use crate::cell::original;
use crate::error::{Diagnostic, Result, gather};
use crate::params::{Name, Shape, Value};
use crate::source::{Place, Source};

/// The heading of the column that names the rows.
pub(super) const LABEL: &str = "label";
const MOST_PATH_BYTES: usize = 1000;

/// What a column of the table holds.
enum Heading {
    Labels,
    Parameter(ParamSelector),
    /// Notes or results, which are passed over.
    Notes,
}

/// A column being read: a value and a place for each row so far.
struct ColumnBuilder {
    heading: Heading,
    place: Place,
    values: Vec<Option<Value>>,
    spans: Vec<Range<usize>>,
}

impl Axis {
    /// The axis for a table of points, and notes for the user on how it was read.
    pub(super) fn table(scenario: &Scenario, file: &Arc<Source>) -> Result<(Self, Vec<String>)> {
        let sheet = Sheet::open(file, None)?;
        let finder = HeadingFinder { scenario, names: Names::of(scenario) };
        let header = Header::find(&sheet, |cell| finder.is_known(cell)).ok_or_else(|| no_header(file))?;
        let headings = finder.headings(&header)?;
        let (len, number_format) = survey(&header, &headings)?;

        let mut columns: Vec<ColumnBuilder> = headings
            .into_iter()
            .zip(&header.row.cells)
            .map(|(heading, cell)| ColumnBuilder::new(heading, cell, len))
            .collect();
        gather(header.body.clone().enumerate().map(|(level, row)| {
            let row = row?;
            let cells = row.cells.iter().map(|cell| {
                let at = header.row.cells.binary_search_by_key(&cell.column, |heading| heading.column);
                let column = at.map(|at| &mut columns[at]).map_err(|_| header.no_heading_for(cell));
                column
                    .and_then(|column| column.read(level, cell, &finder.names, number_format))
                    .map_err(|error| row.blame(cell, error))
            });
            gather(cells).map(drop)
        }))?;
        refuse_files_in_workbook(&sheet)?;

        let unused = columns.iter().filter(|column| matches!(column.heading, Heading::Notes));
        let unused_note = super::unused_columns_note("run.points", unused.map(|column| column.place.text().trim()));
        let notes = sheet.note().into_iter().chain(unused_note).collect();
        let columns = columns.into_iter().filter_map(ColumnBuilder::finish).collect();
        Ok((
            Self { name: "run.points".into(), kind: AxisKind::Points, place: header.place(), len: len as u32, columns },
            notes,
        ))
    }
}

/// The copy of a table in a results folder is rewritten to name the copies of its files, and a workbook cannot be.
fn refuse_files_in_workbook(sheet: &Sheet) -> Result<()> {
    let first_named = sheet.name.as_ref().and_then(|_| sheet.text.named_files().into_iter().next());
    let Some((span, _)) = first_named else { return Ok(()) };
    let help = "save the sheet as CSV, so that its copy in the results folder can name that file's copy".to_owned();
    Err(Diagnostic::at(&Place::new(&sheet.text, span), "a workbook cannot name a file").help(help).into())
}

fn no_header(file: &Source) -> Diagnostic {
    let help = "the table is a workbook, or CSV text in UTF-8 or in UTF-16 with a byte-order mark; its header has a \
                parameter's path for each column, with commas, semicolons or tabs between them";
    Diagnostic::new(format!("`run.points`: {} has no header row that names a parameter", file.name()))
        .help(help.to_owned())
}

/// How many rows there are under the header, and how their numbers use points and commas.
fn survey(header: &Header, headings: &[Heading]) -> Result<(usize, NumberFormat)> {
    let holds_numbers = |heading: &Heading| match heading {
        Heading::Parameter(ParamSelector { targets, .. }) => {
            !table::is_text(&targets[0].shape, targets[0].own.as_ref())
        }
        Heading::Labels | Heading::Notes => false,
    };
    let columns = header.row.cells.iter().zip(headings);
    let numeric: Vec<usize> =
        columns.filter(|(_, heading)| holds_numbers(heading)).map(|(cell, _)| cell.column).collect();
    let mut number_format = NumberFormat::new(&header.body);
    let mut len = 0;
    let mut last = None;
    for row in header.body.clone() {
        let row = row?;
        len += 1;
        table::check_size(len, len * headings.len(), &row.cells[0].place)?;
        row.cells
            .iter()
            .filter(|cell| numeric.binary_search(&cell.column).is_ok())
            .for_each(|cell| number_format.learn(cell));
        last = Some(row);
    }
    match last {
        None => Err(Diagnostic::at(&header.place(), "the table has no rows under its header").into()),
        Some(row) if len > 1 => refuse_total(&row, header, headings).map(|()| (len, number_format)),
        Some(_) => Ok((len, number_format)),
    }
}

/// A spreadsheet's row of totals would otherwise be played as a candidate.
fn refuse_total(last: &Row, header: &Header, headings: &[Heading]) -> Result<()> {
    let labels = header.row.cells.iter().zip(headings).filter(|(_, heading)| matches!(heading, Heading::Labels));
    let mut labels = labels.filter_map(|(heading, _)| last.cell(heading.column)).chain(last.cells.first());
    let Some(total) = labels.find(|cell| is_total(&cell.text)) else { return Ok(()) };
    let help = "delete the row, or if it is a candidate, give it another label".to_owned();
    Err(last.blame(total, Diagnostic::at(&total.place, "the last row looks like a total").help(help)))
}

impl ColumnBuilder {
    fn new(heading: Heading, cell: &Cell, len: usize) -> Self {
        let len = if matches!(heading, Heading::Notes) { 0 } else { len };
        Self { heading, place: cell.place.clone(), values: vec![None; len], spans: vec![0..0; len] }
    }

    fn read(&mut self, level: usize, cell: &Cell, names: &Names, number_format: NumberFormat) -> Result<()> {
        let text = original(&cell.text);
        let place = &cell.place;
        let value = match &self.heading {
            Heading::Notes => return Ok(()),
            Heading::Labels => Value::Text(readable(text, place)?),
            Heading::Parameter(selector) => {
                let target = &selector.targets[0];
                let reader = CellReader { names, number_format: number_format.of(cell), path: &selector.name, place };
                let value = selector.check(&reader.node(text, &target.shape, target.own.as_ref())?)?;
                // In the copy in a results folder, each cell that names a file is rewritten whole.
                if matches!(value, Value::Table(_) | Value::List(_)) && place.named_file().is_some() {
                    let message = format!("`{}`: a file needs a column of its own", selector.name);
                    return Err(Diagnostic::at(place, message).into());
                }
                value
            }
        };
        self.values[level] = Some(value);
        self.spans[level] = place.span.clone();
        Ok(())
    }

    fn finish(self) -> Option<Column> {
        let Self { heading, place, values, spans } = self;
        let len = values.len() as u32;
        let levels: Levels = Box::new(move |level| values[level as usize].clone());
        match heading {
            Heading::Parameter(selector) => Some(Column::setting(selector, len, levels, spans)),
            Heading::Labels => Some(Column::labels(LABEL, &place, levels)),
            Heading::Notes => None,
        }
    }
}

/// Works out which parameter each heading names.
struct HeadingFinder<'a> {
    scenario: &'a Scenario,
    names: Names,
}

impl HeadingFinder<'_> {
    fn headings(&self, header: &Header) -> Result<Vec<Heading>> {
        let row = &header.row;
        // An outside program may take any name, so a table with no whole path in it is all parameters.
        let has_whole_path = row.cells.iter().any(|cell| self.whole_path(&path::split(&cell.text)).is_some());
        let free_form =
            self.scenario.sections.iter().find(|model| matches!(model.about.shape, Shape::Free) && !has_whole_path);
        let headings =
            gather(row.cells.iter().map(|cell| self.heading(cell, free_form).map_err(|error| row.blame(cell, error))))?;

        let mut first_columns = std::collections::HashMap::new();
        for (cell, heading) in row.cells.iter().zip(&headings) {
            let name = match heading {
                Heading::Parameter(selector) => &selector.name,
                Heading::Labels => LABEL,
                Heading::Notes => continue,
            };
            if let Some(first) = first_columns.insert(name, cell.column) {
                return Err(row.blame(cell, Diagnostic::at(&cell.place, format!("`{name}` is already column {first}"))));
            }
        }
        match first_columns.len() {
            0 => Err(no_header(&header.body.sheet.text).into()),
            1 if first_columns.contains_key(LABEL) => {
                Err(Diagnostic::at(&header.place(), "the table has labels, but no column for a parameter").into())
            }
            _ => Ok(headings),
        }
    }

    /// What one heading means. If `free_form` is given, an unknown name becomes a new parameter of that section.
    fn heading(&self, cell: &Cell, free_form: Option<&ModelSection>) -> Result<Heading> {
        let refuse = |why: String| Diagnostic::at(&cell.place, why);
        if cell.text.len() > MOST_PATH_BYTES {
            return Err(refuse(format!("a path is over the limit of {MOST_PATH_BYTES} bytes")).into());
        } else if fold(&cell.text) == LABEL {
            return Ok(Heading::Labels);
        }
        let keys = path::split(&cell.text);
        let path = match (&self.paths_that_fit(&keys)[..], free_form) {
            ([only], _) => only.clone(),
            ([first, second, ..], _) => {
                let message = format!("`{}` fits more than one parameter, such as `{first}` and `{second}`", cell.text);
                return Err(refuse(message)
                    .help("write the whole path, or rename a column of notes".to_owned())
                    .into());
            }
            ([], _) if let Some(meant) = self.misspelt(&cell.text) => {
                let help = format!("did you mean `{meant}`? If the column holds notes, rename it");
                return Err(refuse(format!("`{}` looks like a misspelt parameter", cell.text)).help(help).into());
            }
            ([], Some(model)) if looks_like_path(&keys) => self.names.path_in(model, &keys),
            ([], Some(model)) => self.names.path_in(model, &[cell.text.as_ref().into()]),
            ([], None) if looks_like_path(&keys) => cell.text.to_string(),
            ([], None) => return Ok(Heading::Notes),
        };
        ParamSelector::new(self.scenario, &readable(&path, &cell.place)?, &cell.place).map(Heading::Parameter)
    }

    /// The path as the scenario spells it, if it starts with a section or with `data`.
    fn whole_path(&self, keys: &[Name]) -> Option<String> {
        let [first, rest @ ..] = keys else { return None };
        match self.scenario.sections.iter().find(|model| fold(model.about.name) == fold(first)) {
            _ if rest.is_empty() => None,
            Some(model) => Some(self.names.path_in(model, rest)),
            None => [DATA, "*"].contains(&&**first).then(|| path::spell(keys)),
        }
    }

    /// The parameters that a heading may mean. It is tried as a whole path (`economy.speed`), then as a path inside each
    /// section (`speed`), and then as the last key of any path (`hp`).
    fn paths_that_fit(&self, keys: &[Name]) -> Vec<String> {
        if let Some(path) = self.whole_path(keys) {
            return vec![path];
        }
        let exists = |path: &String| {
            let targets = self.scenario.targets(path, &self.scenario.root.place);
            targets.is_ok_and(|targets| targets[0].own.is_some() || !matches!(targets[0].shape, Shape::Free))
        };
        let in_sections = self.scenario.sections.iter().map(|model| self.names.path_in(model, keys));
        let in_sections: Vec<String> = in_sections.filter(exists).filter(|path| !path.ends_with('*')).collect();
        match keys {
            [key] if in_sections.is_empty() => self.names.ending_in(key).iter().map(|keys| path::spell(keys)).collect(),
            _ => in_sections,
        }
    }

    /// The parameter of a section that a heading is one letter away from.
    fn misspelt(&self, heading: &str) -> Option<String> {
        let mut parameters = self.scenario.section_targets().flat_map(|section| section.children());
        parameters
            .find(|parameter| is_typo(&fold(&parameter.address.path[0]), &fold(heading)))
            .map(|parameter| parameter.name)
    }

    /// Whether a cell is certainly a heading, which helps to find the header row. An outside program takes any path, so
    /// a new one with spaces in it does not count: it may be the table's title.
    fn is_known(&self, cell: &Cell) -> bool {
        let is_sure = |heading| match heading {
            Heading::Parameter(selector) => selector.own().is_some() || !selector.name.contains(' '),
            Heading::Labels => true,
            Heading::Notes => false,
        };
        let may_be_name = !cell.text.contains([',', ';', '\t', '|']) && !table::is_number(&cell.text);
        may_be_name && self.heading(cell, None).is_ok_and(is_sure)
    }
}

/// Whether a heading is words joined by dots, as `economy.speed` is and `Approx. cost` is not.
fn looks_like_path(keys: &[Name]) -> bool {
    let is_word =
        |key: &Name| !key.is_empty() && key.chars().all(|letter| letter.is_alphanumeric() || "_*".contains(letter));
    keys.len() > 1 && keys.iter().all(is_word) && !keys[0].contains(char::is_uppercase)
}
