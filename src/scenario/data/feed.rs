//! `into` and `columns`: how a row of a data file becomes one entry of a table of parameters.

use super::contents::Contents;
use super::sheet;
use crate::error::{Diagnostic, Result, gather, suggest};
use crate::model::engine::About;
use crate::params::{Limits, Name, Shape, Value};
use crate::scenario::address::Address;
use crate::scenario::check;
use crate::scenario::expression::{Expression, Scope, Syntax, Type};
use crate::scenario::layers::flatten;
use crate::scenario::names::Names;
use crate::scenario::node::{Entry, Node, join};
use crate::scenario::path;
use crate::scenario::table::{BooleanWords, CellReader, NumberFormat, boolean, fold};
use crate::scenario::typos::is_typo;
use crate::source::Place;
use crate::text;

/// The table of parameters that `into` names.
pub(super) struct Destination {
    pub address: Address,
    pub place: Place,
    /// Its path.
    name: String,
    /// The shape of each entry.
    entry: Shape,
    most_entries: usize,
}

impl Destination {
    pub fn read(table: &Node, table_path: &str, sections: &[&About]) -> Result<Self> {
        let node = table.nearest(&["into".into()]);
        let keys = path::split(node.text("into")?);
        let name = path::spell(&keys);
        let refuse = |why: String| Diagnostic::at(&node.place, format!("`{table_path}.into`: {why}"));
        let Some(section) = sections.iter().position(|about| *about.name == *keys[0]) else {
            let help = suggest(&keys[0], sections.iter().map(|about| about.name));
            return Err(refuse(format!("the scenario has no [{}] section", keys[0])).help(help).into());
        };
        let mut shape = &sections[section].shape;
        let mut most_entries = usize::MAX;
        for key in &keys[1..] {
            most_entries = shape.field(key).map_or(most_entries, |field| field.limits.most_entries);
            let is_key = !matches!(shape.interior(), Shape::List { .. }) && !["", "*"].contains(&&**key);
            let unknown = || refuse(format!("`{name}` is not a parameter")).help(suggest(key, field_names(shape)));
            shape = shape.child(key).filter(|_| is_key).ok_or_else(unknown)?;
        }
        let entry = match shape {
            Shape::Named { entry, .. } if matches!(entry.interior(), Shape::Record(_)) => Shape::clone(entry),
            Shape::Free => Shape::Free,
            _ => return Err(refuse(format!("`{name}` is not a table of named things, as `combat.aliens` is")).into()),
        };
        let address = Address { section, path: keys[1..].to_vec() };
        Ok(Self { address, place: node.place.clone(), name, entry, most_entries })
    }

    /// The keys of an entry.
    pub fn parameter_names(&self) -> Vec<Name> {
        field_names(&self.entry).map(Name::from).collect()
    }

    fn is_free_form(&self) -> bool {
        matches!(self.entry, Shape::Free)
    }

    /// The parameter of an entry that `typed` names, in any letter case and with spaces for underscores.
    fn parameter(&self, typed: &[Name]) -> Option<Parameter> {
        let keys = Names::default().keys(typed, &self.entry, None);
        let (mut shape, mut limits) = (&self.entry, Limits::NONE);
        for key in &keys {
            limits = shape.field(key).map_or(limits, |field| field.limits);
            shape = shape.child(key).filter(|_| !key.is_empty() && !matches!(shape.interior(), Shape::List { .. }))?;
        }
        // A cell that could name a file would get round the rule that data lies inside the project.
        (!shape.has_file()).then(|| Parameter { keys, shape: shape.clone(), limits })
    }
}

fn field_names(shape: &Shape) -> impl Iterator<Item = &'static str> {
    let fields = if let Shape::Record(fields) = shape.interior() { &fields[..] } else { &[] };
    fields.iter().map(|field| field.key)
}

/// The headings that the values of `columns` may name.
pub(super) fn names_in_formulas(columns: &Node) -> Vec<Name> {
    let Ok(text) = columns.text("") else {
        return columns.entries().iter().flat_map(|entry| names_in_formulas(&entry.node)).collect();
    };
    let syntax = Syntax::parse(text);
    syntax.iter().flat_map(Syntax::names).map(|keys| keys[0].clone()).chain([text.into()]).collect()
}

/// One parameter of an entry.
struct Parameter {
    keys: Vec<Name>,
    shape: Shape,
    limits: Limits,
}

/// What gives one parameter its value. A cell is named by its keys within the row.
enum RowInput {
    Cell(Vec<Name>),
    Formula(RowFormula),
}

struct RowFormula {
    text: Name,
    expression: Expression,
    is_yes_no: bool,
    /// Each cell that it reads, and whether as text.
    cells: Vec<(Vec<Name>, bool)>,
}

/// Turns the rows of one data table into entries of a table of parameters.
pub(super) struct Feed {
    pub into: Destination,
    /// Each parameter of an entry that the row gives, and how. Those of `columns` come first.
    links: Vec<(Parameter, RowInput)>,
    number_format: NumberFormat,
}

/// Why a row cannot be fed.
pub(super) struct BadRow {
    /// The parameter's keys within the entry, and those of the cell at fault within the row.
    pub parameter: Vec<Name>,
    pub cell: Vec<Name>,
    pub why: String,
}

impl Feed {
    pub fn read(into: Destination, table: &Node, path: &str, contents: &Contents, ignored: &[Name]) -> Result<Self> {
        let rows = contents.rows.entries().len();
        if rows > into.most_entries {
            let message =
                format!("`{path}` has {rows} rows, over the limit of {} for `{}`", into.most_entries, into.name);
            return Err(Diagnostic::at(&into.place, message).into());
        }
        let mut feed = Self { into, links: Vec::new(), number_format: contents.number_format };
        if let Some(mut columns) = table.get("columns").cloned() {
            flatten(&mut columns, |entry| !entry.node.entries().is_empty())?;
            let path = join(path, "columns");
            feed.links = gather(columns.table(&path)?.iter().map(|entry| feed.read_link(entry, &path, contents)))?;
        }
        if !feed.into.is_free_form() {
            feed.link_headings(contents, ignored)?;
            feed.refuse_misspelt_headings(contents, ignored)?;
        } else if let Some(list) = table.get("ignore") {
            let message = format!("`{path}.ignore`: an outside program is sent every column");
            return Err(Diagnostic::at(&list.place, message).into());
        }
        if feed.links.is_empty() && !feed.into.is_free_form() {
            let message =
                format!("`{path}`: no column of {} is a parameter of `{}`", contents.file.name(), feed.into.name);
            let help = "say which column gives each parameter with `columns`, or pick other rows with `sheet` or `at`";
            return Err(Diagnostic::at(&feed.into.place, message).help(help.to_owned()).into());
        }
        gather(
            contents.columns.keys().filter(|column| feed.reads(column)).map(|column| contents.check_column(column)),
        )?;
        Ok(feed)
    }

    /// Reads one entry of `columns`: a heading, or else a formula.
    fn read_link(&self, entry: &Entry, path: &str, contents: &Contents) -> Result<(Parameter, RowInput)> {
        let known: Vec<&str> = field_names(&self.into.entry).collect();
        let parameter = self.into.parameter(&path::split(&entry.key)).ok_or_else(|| entry.unknown(path, &known))?;
        let path = join(path, &entry.key);
        let text = entry.node.text(&path)?;
        let refuse = |why: String| Diagnostic::at(&entry.node.place, format!("`{path}`: {why}"));
        let unknown =
            |name: &str| refuse(format!("there is no column `{name}`")).help(suggest(name, contents.columns.keys()));
        let mut scope = ColumnScope { contents, cells: Vec::new() };
        // Headings are matched without their spaces and hyphens, so the formula `HP - Regen` would match the heading
        // `HP Regen`. Text with a `-` must therefore match exactly.
        let is_heading = |column: &&Name| ***column == *text || !text.contains('-');
        if let Some(column) = contents.column(text).filter(is_heading) {
            return Ok((parameter, RowInput::Cell(vec![column.clone()])));
        }
        let syntax = Syntax::parse(text).map_err(|why| {
            unknown(text)
                .help(format!("as a formula: {why}; a heading with spaces in it needs quotes, as in '\"Max HP\" * 2'"))
        })?;
        if let Some(name) = syntax.names().into_iter().find(|name| scope.find(name).is_none()) {
            return Err(unknown(&path::spell(name)).into());
        }
        let lone_cell = match &syntax {
            Syntax::Name(name) => scope.find(name),
            Syntax::Quoted(heading) => scope.find(std::slice::from_ref(heading)),
            _ => None,
        };
        if let Some(cell) = lone_cell {
            return Ok((parameter, RowInput::Cell(cell)));
        }
        let expression = syntax.compile(&mut scope).map_err(refuse)?;
        let formula = RowFormula { text: text.into(), expression, is_yes_no: syntax.is_yes_no(), cells: scope.cells };
        Ok((parameter, RowInput::Formula(formula)))
    }

    /// Links each heading that is the name of a parameter, unless `columns` already gives that parameter.
    fn link_headings(&mut self, contents: &Contents, ignored: &[Name]) -> Result<()> {
        let links_from_columns = self.links.len();
        for (heading, column) in contents.columns.iter().filter(|(heading, _)| !is_among(heading, ignored)) {
            let Some(parameter) = self.into.parameter(&path::split(heading)) else { continue };
            let earlier = self.links.iter().position(|(linked, _)| linked.keys == parameter.keys);
            if contents.key.as_ref() == Some(heading) && contents.selection.key.is_none() {
                let message = format!("the first column would name the rows, but `{heading}` is a parameter");
                let help = "say which column has the names, with `key`".to_owned();
                return Err(Diagnostic::at(&column.place, message).help(help).into());
            } else if earlier.is_some_and(|at| at < links_from_columns) {
                continue;
            } else if earlier.is_some() || column.is_repeated {
                let name = path::spell(&parameter.keys);
                let help = format!("choose one, as in `columns = {{ {name} = \"{heading}\" }}`");
                return Err(Diagnostic::at(&column.place, format!("two columns match `{name}`")).help(help).into());
            }
            self.links.push((parameter, RowInput::Cell(vec![heading.clone()])));
        }
        Ok(())
    }

    /// Refuses an unused column whose heading is one letter off a parameter that no column gives. Both must hold numbers,
    /// or neither.
    fn refuse_misspelt_headings(&self, contents: &Contents, ignored: &[Name]) -> Result<()> {
        let is_fed = |name: &&str| self.links.iter().any(|(parameter, _)| *parameter.keys[0] == **name);
        let unfed: Vec<&str> = field_names(&self.into.entry).filter(|name| !is_fed(name)).collect();
        let takes_numbers =
            |name| matches!(self.into.entry.child(name).map(Shape::plain), Some(Shape::Whole { .. } | Shape::Real));
        let holds_numbers = |heading| {
            let mut cells = contents.rows.entries().iter().filter_map(|(_, row)| row.child(heading));
            cells.any(|cell| cell.number().is_some())
        };
        let checks = self.unused_columns(contents, ignored).map(|heading| {
            let is_meant = |name| is_typo(&fold(name), &fold(heading)) && takes_numbers(name) == holds_numbers(heading);
            let Some(meant) = unfed.iter().find(|name| is_meant(name)) else { return Ok(()) };
            let message = format!("the column `{heading}` looks like a misspelling of `{meant}`");
            let help =
                format!("write `columns = {{ {meant} = \"{heading}\" }}` to use it, or `ignore = [\"{heading}\"]`");
            Err(Diagnostic::at(&contents.columns[heading].place, message).help(help).into())
        });
        gather(checks).map(drop)
    }

    /// Whether a column gives any parameter.
    fn reads(&self, column: &Name) -> bool {
        !self.parameters_fed_by(std::slice::from_ref(column)).is_empty()
    }

    /// The columns that give no parameter, apart from the one that names the rows and those that the user ignores.
    pub fn unused_columns<'a>(&self, contents: &'a Contents, ignored: &[Name]) -> impl Iterator<Item = &'a str> {
        let is_expected = |column: &Name| contents.key.as_ref() == Some(column) || is_among(column, ignored);
        contents
            .columns
            .keys()
            .filter(move |column| !self.reads(column) && !is_expected(column))
            .map(|column| &**column)
    }

    /// The keys, within an entry, of the parameters that depend on a cell of its row.
    pub fn parameters_fed_by(&self, cell: &[Name]) -> Vec<Vec<Name>> {
        let overlaps = |read: &Vec<Name>| read.starts_with(cell) || cell.starts_with(read);
        let linked = self.links.iter().filter_map(|(parameter, input)| match input {
            RowInput::Cell(read) if cell.starts_with(read) => Some([&parameter.keys, &cell[read.len()..]].concat()),
            RowInput::Cell(read) => overlaps(read).then(|| parameter.keys.clone()),
            RowInput::Formula(formula) => {
                formula.cells.iter().any(|(read, _)| overlaps(read)).then(|| parameter.keys.clone())
            }
        });
        let is_sent_as_it_is = self.into.is_free_form() && self.link_to(cell).is_none();
        linked.chain(is_sent_as_it_is.then(|| cell.to_vec())).collect()
    }

    /// The last link that gives a parameter, or a table round it.
    fn link_to(&self, parameter: &[Name]) -> Option<&(Parameter, RowInput)> {
        self.links.iter().rfind(|(linked, _)| parameter.starts_with(&linked.keys))
    }

    /// The cell of a row that a parameter of its entry comes from, and whether it is a plain copy of it. Of the cells of a
    /// formula, this is the first.
    pub fn cell_feeding(&self, parameter: &[Name]) -> Option<(Vec<Name>, bool)> {
        match self.link_to(parameter) {
            Some((linked, RowInput::Cell(cell))) => Some(([cell, &parameter[linked.keys.len()..]].concat(), true)),
            Some((_, RowInput::Formula(formula))) => {
                Some((formula.cells.first().map_or(Vec::new(), |(cell, _)| cell.clone()), false))
            }
            None => self.into.is_free_form().then(|| (parameter.to_vec(), true)),
        }
    }

    /// The values that a row sets, in order, each by its keys within the entry. The first has no keys, and creates the
    /// entry itself. A row that is not a table sets nothing in a built-in model.
    pub fn entry_for<'a>(&'a self, row: &Value) -> Result<Vec<(&'a [Name], Value)>, BadRow> {
        let mut settings = match row {
            _ if self.into.is_free_form() => vec![(&[][..], row.clone())],
            Value::Table(_) => vec![(&[][..], Value::Table([].into()))],
            // A map of things may also have a `version` or a `$schema`.
            _ => return Ok(Vec::new()),
        };
        for (parameter, input) in &self.links {
            let bad =
                |(cell, why): (&[Name], String)| BadRow { parameter: parameter.keys.clone(), cell: cell.to_vec(), why };
            let value = match input {
                RowInput::Cell(cell) => {
                    let value = row.at(cell).map(|value| self.copy(value, parameter));
                    value.transpose().map_err(|why| (&cell[..], why))
                }
                RowInput::Formula(formula) => formula.value(row, parameter, self.number_format),
            };
            settings.extend(value.map_err(bad)?.map(|value| (&parameter.keys[..], value)));
        }
        Ok(settings)
    }

    /// A cell as a parameter's value. Text is read as it would be in a table of points, so `yes` can be a boolean.
    fn copy(&self, cell: &Value, Parameter { shape, limits, .. }: &Parameter) -> Result<Value, String> {
        let place = &self.into.place;
        let reader = CellReader { names: &Names::default(), number_format: self.number_format, path: "", place };
        let node = match (cell, shape.plain()) {
            (_, Shape::Free) => return Ok(cell.clone()),
            (Value::Text(text), _) => reader.node(text, shape, None),
            (Value::Whole(_) | Value::Real(_) | Value::Flag(_), Shape::Flag | Shape::Text) => {
                reader.node(&cell.to_string(), shape, None)
            }
            _ => Ok(Node::of(cell, place)),
        };
        node.and_then(|node| check::check(&node, "", shape, *limits)).map_err(|_| match cell {
            Value::Text(text) if let Err(ambiguity) = self.number_format.plain(text) => ambiguity,
            _ => format!(
                "expected {}, found `{}`",
                check::expectation(shape, *limits),
                text::shorten(&cell.to_string(), 60)
            ),
        })
    }
}

fn is_among(heading: &str, names: &[Name]) -> bool {
    names.iter().any(|name| fold(name) == fold(heading))
}

impl RowFormula {
    /// Its value for a row; none if a cell that it reads is empty. An error comes with the cell at fault.
    fn value(
        &self,
        row: &Value,
        parameter: &Parameter,
        number_format: NumberFormat,
    ) -> Result<Option<Value>, (&[Name], String)> {
        let mut inputs = Vec::new();
        for (cell, as_text) in &self.cells {
            let number = match row.at(cell) {
                None => return Ok(None),
                Some(Value::Text(text)) if *as_text => Ok(text::code(text)),
                Some(Value::Text(text)) => match boolean(text, BooleanWords::Lenient) {
                    Some(flag) => Ok(flag.into()),
                    None => sheet::number(text, number_format).map(|number| number.number().unwrap_or(f64::NAN)),
                },
                Some(Value::Flag(flag)) => Ok(f64::from(*flag)),
                Some(value) => value.number().ok_or_else(|| format!("expected a number, found `{value}`")),
            };
            inputs.push(number.map_err(|why| (&cell[..], why))?);
        }
        let value =
            check::formula_result(self.expression.value(&inputs), self.is_yes_no, &parameter.shape, parameter.limits);
        let first_cell = self.cells.first().map_or(&[][..], |(cell, _)| cell);
        value.map(Some).map_err(|why| (first_cell, format!("{why}, from `{}`", self.text)))
    }
}

/// The names in a formula of columns.
struct ColumnScope<'a> {
    contents: &'a Contents,
    cells: Vec<(Vec<Name>, bool)>,
}

impl ColumnScope<'_> {
    /// The keys of the cell that a name means: a heading, which may have dots, or a path inside a field.
    fn find(&self, name: &[Name]) -> Option<Vec<Name>> {
        if let Some(column) = self.contents.column(&name.join(".")) {
            return Some(vec![column.clone()]);
        }
        let keys = [std::slice::from_ref(self.contents.column(&name[0])?), &name[1..]].concat();
        self.contents.rows.entries().iter().any(|(_, row)| row.at(&keys).is_some()).then_some(keys)
    }
}

impl Scope for ColumnScope<'_> {
    /// A column with text in it may still have numbers, so each of its cells is judged as it is read.
    fn type_of(&self, name: &[Name]) -> Option<Type> {
        let keys = self.find(name)?;
        let has_text =
            self.contents.rows.entries().iter().any(|(_, row)| matches!(row.at(&keys), Some(Value::Text(_))));
        Some(if has_text { Type::Either } else { Type::Number })
    }

    fn input(&mut self, name: &[Name], as_text: bool) -> usize {
        self.cells.push((self.find(name).expect("only known names are compiled"), as_text));
        self.cells.len() - 1
    }
}
