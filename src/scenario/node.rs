//! TOML as it was written: untyped, with the place of every key and value.

use std::collections::HashSet;
use std::sync::Arc;

use toml_edit::{Document, Item, TableLike};

use crate::error::{Diagnostic, Error, Result, gather, suggest};
use crate::params::{Name, Value, position};
use crate::source::{Place, Source};

/// Parsing takes hundreds of bytes a value, so a scenario has tighter limits than other files.
const MOST_MEGABYTES: usize = 16;
/// Commas, `=`, `[` and line breaks, which bound the number of values without parsing.
const MOST_DELIMITERS: usize = 2_000_000;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub kind: Kind,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Flag(bool),
    Whole(i64),
    Real(f64),
    Text(Name),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub key: Name,
    pub place: Place,
    /// The key is the start of a dotted key, as `a` is in `a.b = 1`.
    pub dotted: bool,
    pub node: Node,
}

impl Node {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let delimiters = source.text().bytes().filter(|byte| b",=[\n".contains(byte));
        if source.text().len() > MOST_MEGABYTES << 20 || delimiters.count() > MOST_DELIMITERS {
            let limit = format!("{MOST_MEGABYTES} MB, or {MOST_DELIMITERS} keys, values and lines");
            let help = "put a long list in a `run.points` table, and a large map in a file of its own".to_owned();
            return Err(Diagnostic::new(format!("{} is over the limit of {limit}", source.name())).help(help).into());
        }
        let document = Document::parse(source.text()).map_err(|error| {
            let place = Place::new(source, error.span().unwrap_or(0..0));
            Diagnostic::at(&place, format!("not valid TOML: {}", error.message())).help(syntax_hint(&place))
        })?;
        from_item(document.as_item(), &Place::new(source, 0..0))
    }

    /// A value as if it were written at `place`.
    pub fn of(value: &Value, place: &Place) -> Self {
        let entry = |(key, value): &(Name, Value)| Entry {
            key: key.clone(),
            place: place.clone(),
            dotted: false,
            node: Self::of(value, place),
        };
        let kind = match value {
            Value::Flag(flag) => Kind::Flag(*flag),
            Value::Whole(whole) => Kind::Whole(*whole),
            Value::Real(real) => Kind::Real(*real),
            Value::Text(_) | Value::File(_) => Kind::Text(value.to_string().into()),
            Value::List(items) => Kind::List(items.iter().map(|item| Self::of(item, place)).collect()),
            Value::Table(entries) => Kind::Table(entries.iter().map(entry).collect()),
        };
        Self { kind, place: place.clone() }
    }

    /// The entries of a table, or none.
    pub fn entries(&self) -> &[Entry] {
        if let Kind::Table(entries) = &self.kind { entries } else { &[] }
    }

    /// The items of an array, or none.
    pub fn items(&self) -> &[Node] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| &*entry.key == key).map(|entry| &entry.node)
    }

    /// The node that `keys` lead to, through tables only.
    pub fn get_path(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The entries of the table that `keys` lead to, or none if there is no such table.
    pub fn entries_at(&self, keys: &[&str]) -> &[Entry] {
        self.get_path(keys).map_or(&[], Node::entries)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.entries_mut()?.iter_mut().find(|entry| &*entry.key == key).map(|entry| &mut entry.node)
    }

    pub fn entries_mut(&mut self) -> Option<&mut Vec<Entry>> {
        if let Kind::Table(entries) = &mut self.kind { Some(entries) } else { None }
    }

    /// The number, whole or real.
    pub fn number(&self) -> Option<f64> {
        match self.kind {
            Kind::Whole(whole) => Some(whole as f64),
            Kind::Real(real) => Some(real),
            _ => None,
        }
    }

    /// Its text, or else an error that names `path`.
    pub fn text(&self, path: &str) -> Result<&str> {
        if let Kind::Text(text) = &self.kind { Ok(text) } else { Err(self.expected(path, "text")) }
    }

    /// The node under a key of a table, or at a position of an array, counted from 1.
    fn child(&self, key: &str) -> Option<&Node> {
        match &self.kind {
            Kind::List(items) => items.get(position(key)?),
            _ => self.get(key),
        }
    }

    pub fn at(&self, path: &[Name]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| node.child(key))
    }

    /// The node at a path, or the deepest one on the way to it.
    pub fn nearest(&self, path: &[Name]) -> &Node {
        path.first().and_then(|key| self.child(key)).map_or(self, |child| child.nearest(&path[1..]))
    }

    /// Whether it is a number, a boolean or text.
    pub fn is_single(&self) -> bool {
        !matches!(self.kind, Kind::List(_) | Kind::Table(_))
    }

    /// Its entries, or if it is not a table, an error that names `path`.
    pub fn table(&self, path: &str) -> Result<&[Entry]> {
        if let Kind::Table(entries) = &self.kind { Ok(entries) } else { Err(self.expected(path, "a table")) }
    }

    /// Refuses anything but a table with only these keys.
    pub fn allow_keys(&self, path: &str, known: &[&str]) -> Result<()> {
        let unknown = self.table(path)?.iter().filter(|entry| !known.contains(&&*entry.key));
        gather::<()>(unknown.map(|entry| Err(entry.unknown(path, known)))).map(drop)
    }

    /// The error for a node that is not what `path` takes.
    pub fn expected(&self, path: &str, expected: &str) -> Error {
        let found = match &self.kind {
            Kind::Flag(flag) => flag.to_string(),
            Kind::Whole(whole) => whole.to_string(),
            Kind::Real(real) => format!("{real:?}"),
            Kind::Text(text) => format!("the text {:?}", text.chars().take(40).collect::<String>()),
            Kind::List(items) => format!("an array of {}", items.len()),
            Kind::Table(_) => "a table".into(),
        };
        Diagnostic::at(&self.place, format!("`{path}`: expected {expected}, found {found}")).into()
    }
}

impl Entry {
    /// The error for a key that the table at `path` does not have.
    pub fn unknown(&self, path: &str, known: &[&str]) -> Error {
        let message = format!("unknown key `{}`", join(path, &self.key));
        Diagnostic::at(&self.place, message).help(suggest(&self.key, known)).into()
    }
}

/// The first entry that has the key of an earlier one.
pub(super) fn first_repeated(entries: &[Entry]) -> Option<&Entry> {
    let mut seen = HashSet::new();
    entries.iter().find(|entry| !seen.insert(&entry.key))
}

/// The likely cause of a syntax error, if it is a common one.
fn syntax_hint(error: &Place) -> Option<String> {
    let (before, after) = error.source.text().split_at(error.first_line_of_span().start);
    let is_digit = |letter: char| letter.is_ascii_digit();
    let line_before = before.rsplit('\n').next().unwrap_or_default();
    let in_string = line_before.rsplit_once('"').map(|(_, inside)| inside);
    if after.trim_start_matches(is_digit).strip_prefix(',').is_some_and(|rest| rest.starts_with(is_digit)) {
        Some("write numbers with a decimal point and no separators, as in 1200.5".into())
    } else if in_string.is_some_and(|inside| inside.contains('\\') || after.starts_with('\\'))
        || line_before.contains("\\\"")
    {
        Some(crate::source::BACKSLASH_HINT.into())
    } else {
        None
    }
}

/// The path of `key` in the table at `path`, which is empty for the top of a file.
pub(crate) fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

/// Refuses text in which decoding left a replacement character.
pub(crate) fn readable(text: &str, place: &Place) -> Result<Name> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        let help = "save the file as UTF-8".to_owned();
        return Err(Diagnostic::at(place, "this text is in an unknown encoding").help(help).into());
    }
    Ok(text.into())
}

/// The place of `span`, or for something implied rather than written, the place that implies it.
fn place_of(span: Option<std::ops::Range<usize>>, around: &Place) -> Place {
    span.map_or_else(|| around.clone(), |span| Place::new(&around.source, span))
}

fn from_item(item: &Item, around: &Place) -> Result<Node> {
    let place = place_of(item.span(), around);
    match item {
        Item::Value(value) => from_value(value, around),
        Item::Table(table) => from_table(table, place),
        Item::ArrayOfTables(tables) => {
            let items = tables.iter().map(|table| from_table(table, place_of(table.span(), &place)));
            Ok(Node { kind: Kind::List(items.collect::<Result<_>>()?), place })
        }
        Item::None => Ok(Node { kind: Kind::Table(Vec::new()), place }),
    }
}

fn from_table(table: &dyn TableLike, place: Place) -> Result<Node> {
    let entries = table.iter().map(|(key, item)| {
        let place = place_of(table.key(key).and_then(toml_edit::Key::span), &place);
        let dotted = item.as_table_like().is_some_and(TableLike::is_dotted);
        Ok(Entry { key: readable(key, &place)?, node: from_item(item, &place)?, dotted, place })
    });
    Ok(Node { kind: Kind::Table(entries.collect::<Result<_>>()?), place })
}

pub(super) fn from_value(value: &toml_edit::Value, around: &Place) -> Result<Node> {
    use toml_edit::Value;
    let place = place_of(value.span(), around);
    let kind = match value {
        Value::Boolean(flag) => Kind::Flag(*flag.value()),
        Value::Integer(whole) => Kind::Whole(*whole.value()),
        Value::Float(real) => Kind::Real(*real.value()),
        Value::String(text) => Kind::Text(readable(text.value(), &place)?),
        Value::Datetime(moment) => Kind::Text(moment.value().to_string().into()),
        Value::Array(items) => Kind::List(items.iter().map(|item| from_value(item, &place)).collect::<Result<_>>()?),
        Value::InlineTable(table) => return from_table(table, place),
    };
    Ok(Node { kind, place })
}
