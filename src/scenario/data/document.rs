//! Data files that are trees: JSON, YAML and TOML.
//!
//! The rows are the entries of a map, or the items of an array. A row may hold anything, at any depth.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::contents::{Cells, ColumnInfo, Contents, Location, Selection, key_column, number_repeats, unify_numbers};
use super::yaml;
use crate::error::{Diagnostic, Error, Result, suggest};
use crate::number::count;
use crate::params::{KeyIndex, Name, Value};
use crate::scenario::node::{Kind, Node};
use crate::scenario::path;
use crate::scenario::splice::Edit;
use crate::scenario::table::{self, MOST_CELLS, NumberFormat};
use crate::source::{Place, Source};

/// How deep maps and arrays may nest. It bounds every recursion over their values.
pub(super) const MOST_DEPTH: usize = 32;

/// What stands for `null` in an array, whose other items must keep their positions. A program is sent `null` for it.
const NULL: Value = Value::Real(f64::NAN);

#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenario) enum DocumentFormat {
    Json,
    Yaml,
    Toml,
}

/// A value, with where it and everything in it is written.
#[derive(Clone)]
pub(super) struct Tree {
    pub value: Value,
    pub origin: Origin,
}

/// Where a value is written.
#[derive(Clone)]
pub(super) struct Origin {
    span: Range<u32>,
    /// The value is a copy of one that is written elsewhere, through a YAML alias.
    is_alias: bool,
    /// For each entry of a table or item of an array, in order. An alias has none.
    parts: Box<[Origin]>,
}

impl Tree {
    pub fn scalar(value: Value, span: Range<usize>) -> Self {
        Self::new(value, span, Vec::new())
    }

    pub fn alias(value: Value, span: Range<usize>) -> Self {
        let Self { value, origin } = Self::scalar(value, span);
        Self { value, origin: Origin { is_alias: true, ..origin } }
    }

    pub fn null(span: Range<usize>) -> Self {
        Self::scalar(NULL, span)
    }

    pub fn list(items: Vec<Self>, span: Range<usize>) -> Self {
        let (values, parts): (Vec<_>, _) = items.into_iter().map(|item| (item.value, item.origin)).unzip();
        Self::new(Value::List(values.into()), span, parts)
    }

    /// Of entries with the same key the last counts, as it does for a game that loads the file. One that is null is absent.
    pub fn table(entries: impl IntoIterator<Item = (Name, Self)>, span: Range<usize>) -> Self {
        let entries: IndexMap<Name, Self> = entries.into_iter().collect();
        let entries = entries.into_iter().filter(|(_, entry)| !entry.is_null());
        let (values, parts): (Vec<_>, _) = entries.map(|(key, entry)| ((key, entry.value), entry.origin)).unzip();
        Self::new(Value::Table(values.into()), span, parts)
    }

    fn new(value: Value, span: Range<usize>, parts: Vec<Origin>) -> Self {
        Self {
            value,
            origin: Origin { span: span.start as u32..span.end as u32, is_alias: false, parts: parts.into() },
        }
    }

    fn is_null(&self) -> bool {
        matches!(self.value, Value::Real(real) if real.is_nan())
    }

    /// Its entries, or its items under their positions from 1.
    pub fn into_children(self) -> Vec<(Name, Self)> {
        let items = (1..).zip(self.value.items()).map(|(nth, item): (usize, _)| (nth.to_string().into(), item.clone()));
        let Origin { span, is_alias, parts } = self.origin;
        let origins = parts.into_iter().chain(std::iter::repeat(Origin { span, is_alias, parts: Box::default() }));
        let children = self.value.entries().iter().cloned().chain(items);
        children.zip(origins).map(|((key, value), origin)| (key, Self { value, origin })).collect()
    }
}

impl Origin {
    fn place(&self, file: &Arc<Source>) -> Place {
        Place::new(file, self.span.start as usize..self.span.end as usize)
    }
}

pub(super) fn too_deep(place: &Place) -> Error {
    Diagnostic::at(place, format!("maps and arrays nest here over the limit of {MOST_DEPTH} deep")).into()
}

pub(super) fn too_many_values(file: &Source) -> Error {
    Error::input(format!("{} expands past the limit of {}", file.name(), count(MOST_CELLS as u64, "value")))
}

/// A number as JSON or YAML spells one. What no finite number can hold stays text.
pub(super) fn number(text: &str) -> Value {
    let radix = |prefix, radix| i64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    let whole = text.parse().ok().or_else(|| radix("0x", 16)).or_else(|| radix("0o", 8));
    let real = || text.parse().ok().filter(|real: &f64| real.is_finite() && text.contains(['.', 'e', 'E']));
    whole.map(Value::Whole).or_else(|| real().map(Value::Real)).unwrap_or_else(|| Value::Text(text.into()))
}

/// Reads JSON, with the comments and trailing commas that games often allow.
fn parse_json(file: &Arc<Source>) -> Result<Tree> {
    if file.text().bytes().filter(|byte| b",[".contains(byte)).count() > MOST_CELLS {
        return Err(too_many_values(file));
    }
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = jsonc_parser::parse_to_ast(file.text(), &CollectOptions::default(), &options).map_err(|error| {
        Diagnostic::at(
            &Place::new(file, error.range().start..error.range().end),
            format!("not valid JSON: {}", error.kind()),
        )
    })?;
    parsed.value.map_or(Ok(Tree::null(0..0)), |value| from_json(value, file, 0))
}

fn from_json(value: ast::Value, file: &Arc<Source>, depth: usize) -> Result<Tree> {
    let span = value.start()..value.end();
    Ok(match value {
        _ if depth > MOST_DEPTH => return Err(too_deep(&Place::new(file, span))),
        ast::Value::NullKeyword(_) => Tree::null(span),
        ast::Value::BooleanLit(flag) => Tree::scalar(Value::Flag(flag.value), span),
        ast::Value::NumberLit(digits) => Tree::scalar(number(digits.value), span),
        ast::Value::StringLit(text) => Tree::scalar(Value::Text(text.value.into()), span),
        ast::Value::Array(array) => Tree::list(
            array.elements.into_iter().map(|item| from_json(item, file, depth + 1)).collect::<Result<_>>()?,
            span,
        ),
        ast::Value::Object(object) => {
            let entries = object
                .properties
                .into_iter()
                .map(|entry| Ok((entry.name.as_str().into(), from_json(entry.value, file, depth + 1)?)));
            Tree::table(entries.collect::<Result<Vec<_>>>()?, span)
        }
    })
}

fn from_toml(node: Node, depth: usize) -> Result<Tree> {
    let span = node.place.span.clone();
    Ok(match node.kind {
        _ if depth > MOST_DEPTH => return Err(too_deep(&node.place)),
        Kind::Flag(flag) => Tree::scalar(Value::Flag(flag), span),
        Kind::Whole(whole) => Tree::scalar(Value::Whole(whole), span),
        Kind::Real(real) if real.is_finite() => Tree::scalar(Value::Real(real), span),
        Kind::Real(_) => Tree::scalar(Value::Text(node.place.text().into()), span),
        Kind::Text(text) => Tree::scalar(Value::Text(text), span),
        Kind::List(items) => {
            Tree::list(items.into_iter().map(|item| from_toml(item, depth + 1)).collect::<Result<_>>()?, span)
        }
        Kind::Table(entries) => {
            let entries = entries.into_iter().map(|entry| Ok((entry.key, from_toml(entry.node, depth + 1)?)));
            Tree::table(entries.collect::<Result<Vec<_>>>()?, span)
        }
    })
}

/// The part of a document that `at` names. Without it, that is the whole, unless the whole only wraps one array of maps.
fn select(mut tree: Tree, at: Option<&Name>) -> Result<Tree> {
    let wrapped = match tree.value.entries() {
        [(key, Value::List(items))] if matches!(items.last(), Some(Value::Table(_))) => vec![key.clone()],
        _ => Vec::new(),
    };
    let is_one_key = |at: &Name| tree.value.child(at).is_some();
    for key in at.map_or(wrapped, |at| if is_one_key(at) { vec![at.clone()] } else { path::split(at) }) {
        let mut children = tree.into_children();
        let Some(found) = children.iter().position(|(name, _)| *name == key) else {
            let help = suggest(&key, children.iter().map(|(name, _)| name));
            return Err(Diagnostic::new(format!("`at`: the file has no `{key}` there")).help(help).into());
        };
        tree = children.swap_remove(found).1;
    }
    Ok(tree)
}

pub(super) fn read(file: &Arc<Source>, format: DocumentFormat, selection: Selection) -> Result<Contents> {
    let tree = match format {
        DocumentFormat::Json => parse_json(file),
        DocumentFormat::Yaml => yaml::parse(file),
        DocumentFormat::Toml => from_toml(Node::parse(file)?, 0),
    }?;
    let tree = select(tree, selection.at.as_ref())?;
    let is_map = matches!(tree.value, Value::Table(_));
    let place = tree.origin.place(file);
    let rows: Vec<(Name, Tree)> = tree.into_children().into_iter().filter(|(_, row)| !row.is_null()).collect();
    table::check_size(rows.len(), 0, &place)?;

    let mut columns = IndexMap::new();
    for (_, row) in &rows {
        for (at, (name, _)) in row.value.entries().iter().enumerate() {
            if !columns.contains_key(name) {
                let place = row.origin.parts.get(at).unwrap_or(&row.origin).place(file);
                columns.insert(name.clone(), ColumnInfo { place, is_repeated: false, mistake: None });
            }
        }
    }
    let key = if is_map && selection.key.is_none() { None } else { key_column(selection.key.as_ref(), &columns)? };
    // A row is named by its key field. Without one, it keeps its key in the map, or gets `row_N` in an array.
    let name_of = |(own_name, row): &(Name, Tree)| match key.as_ref().map(|key| row.value.child(key)) {
        Some(Some(name @ (Value::Text(_) | Value::Whole(_) | Value::Real(_)))) if !name.to_string().is_empty() => {
            name.to_string().into()
        }
        Some(_) if !is_map => format!("row_{own_name}").into(),
        _ => own_name.clone(),
    };
    let mut names: Vec<Name> = rows.iter().map(name_of).collect();
    let notes = Vec::from_iter(number_repeats(&mut names, "rows"));
    let (mut values, origins): (Vec<_>, _) = rows.into_iter().map(|(_, row)| (row.value, row.origin)).unzip();
    unify_numbers(&mut values);
    Ok(Contents {
        file: file.clone(),
        selection,
        rows: Value::Table(names.into_iter().zip(values).collect()),
        columns,
        key,
        number_format: NumberFormat::POINT,
        cells: Cells::Document(DocumentCells { format, rows: origins }),
        notes,
        index: KeyIndex::default(),
    })
}

/// Where a document's values are.
pub(super) struct DocumentCells {
    format: DocumentFormat,
    /// In the order of the contents' rows.
    rows: Vec<Origin>,
}

impl DocumentCells {
    /// The origin of the deepest value on the way to what `keys` lead to, and whether it is that very one.
    fn find(&self, contents: &Contents, keys: &[Name]) -> (&Origin, bool) {
        let Some(row) = contents.row_index(keys) else { return (&self.rows[0], false) };
        let mut origin = &self.rows[row];
        for depth in 1..keys.len() {
            let at = contents.value(&keys[..depth]).and_then(|value| contents.index.position(value, &keys[depth]));
            match at.and_then(|at| origin.parts.get(at)) {
                Some(part) => origin = part,
                None => return (origin, false),
            }
        }
        (origin, true)
    }

    pub fn locate(&self, contents: &Contents, keys: &[Name]) -> Location {
        let place = self.find(contents, keys).0.place(&contents.file);
        Location { position: format!("line {}", place.line()), place }
    }

    pub fn edit(&self, contents: &Contents, keys: &[Name], value: &Value) -> Result<Edit, &'static str> {
        let place = match self.find(contents, keys) {
            (Origin { is_alias: true, .. }, _) => {
                return Err("it comes through an alias, from a value that others share");
            }
            (_, false) => return Err("its row does not have that field"),
            _ if matches!(contents.value(keys), Some(Value::Table(_) | Value::List(_))) => {
                return Err("it is not a single value");
            }
            (origin, true) => origin.place(&contents.file),
        };
        Ok(Edit { text: respell(place.text(), value, self.format), span: place.span })
    }
}

/// A single value in the style of the `old` text that it replaces.
pub(in crate::scenario) fn respell(old: &str, value: &Value, format: DocumentFormat) -> String {
    let quote = old.chars().next().filter(|first| matches!(first, '"' | '\''));
    let inner = &old.trim_matches(['"', '\'']).replace('_', "");
    let text = match value {
        Value::Flag(flag) => table::respell_boolean(inner, *flag),
        Value::Text(text) => {
            let is_word = text.starts_with(char::is_alphabetic)
                && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            let needs_no_quotes =
                format == DocumentFormat::Yaml && matches!(yaml::plain_scalar(text), Some(Value::Text(_)));
            if !is_word || quote.is_none() && !needs_no_quotes {
                return value.to_json().to_string();
            }
            text.to_string()
        }
        // A number that was written as a real one stays one, for a game whose loader tells them apart.
        Value::Whole(whole) if !matches!(number(inner), Value::Real(_)) => whole.to_string(),
        _ => {
            // `1e3` has no decimal point to copy, so `0.0` stands in as the style of a real number.
            let old = if inner.contains('.') {
                inner
            } else if matches!(number(inner), Value::Real(_)) {
                "0.0"
            } else {
                ""
            };
            NumberFormat::POINT.respell(old, value.number().unwrap_or_default(), table::Spelling::AsBefore)
        }
    };
    quote.map_or(text.clone(), |quote| format!("{quote}{text}{quote}"))
}
