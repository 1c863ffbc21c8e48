//! Quick look-ups and changes in large values.
//!
//! A [`Value`] stores a table as an immutable list of entries. Looking up each of its keys, or changing each of its
//! entries, would therefore take quadratic time. [`KeyIndex`] speeds up the look-ups, and [`Editor`] the changes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;

use super::{Name, Value, position};

/// A table with up to this many keys is quicker to search than to index.
const SMALL_TABLE: usize = 32;

/// Finds keys in tables. It builds a hash map for each large table when that table is first searched.
#[derive(Default)]
pub(crate) struct KeyIndex {
    /// The indexed tables, keyed by their addresses in memory.
    tables: Mutex<HashMap<usize, IndexedTable>>,
}

struct IndexedTable {
    /// Keeps the table alive, so that no other table can be allocated at its address.
    _entries: Arc<[(Name, Value)]>,
    positions: HashMap<Name, usize>,
}

impl KeyIndex {
    /// As [`Value::child`].
    pub fn child<'a>(&self, value: &'a Value, key: &str) -> Option<&'a Value> {
        let at = self.position(value, key)?;
        value.entries().get(at).map(|(_, child)| child).or(value.items().get(at))
    }

    /// As [`Value::at`].
    pub fn at<'a>(&self, value: &'a Value, path: &[Name]) -> Option<&'a Value> {
        path.iter().try_fold(value, |value, key| self.child(value, key))
    }

    /// The index of the table entry or array item that `key` names.
    pub fn position(&self, value: &Value, key: &str) -> Option<usize> {
        match value {
            Value::List(items) => position(key).filter(|at| *at < items.len()),
            Value::Table(entries) if entries.len() > SMALL_TABLE => {
                let mut tables = crate::lock(&self.tables);
                let table = tables.entry(entries.as_ptr().addr()).or_insert_with(|| IndexedTable {
                    _entries: entries.clone(),
                    positions: entries.iter().map(|(name, _)| name.clone()).zip(0..).collect(),
                });
                table.positions.get(key).copied()
            }
            _ => value.entries().iter().position(|(name, _)| &**name == key),
        }
    }
}

/// A mutable form of a [`Value`], for making many changes. Only the tables and arrays on the path to a change are
/// unpacked into mutable collections.
pub(crate) enum Editor {
    /// A value that has not been unpacked.
    Packed(Value),
    Table(IndexMap<Name, Self>),
    List(Vec<Self>),
}

impl Editor {
    pub fn new(value: Value) -> Self {
        Self::Packed(value)
    }

    /// Writes `value` at `path`, and creates any missing tables on the way. If the old and the new value are both
    /// tables, they merge by key. Otherwise the new value replaces the old.
    pub fn set(&mut self, path: &[Name], value: &Value) {
        match (path, value) {
            // These two cases save unpacking every row of a large data file.
            ([], _) if matches!(self, Self::Packed(old) if covers(value, old)) => *self = Self::Packed(value.clone()),
            ([_], _)
                if let Self::Packed(old) = self
                    && is_small_table(old)
                    && !matches!(value, Value::Table(_)) =>
            {
                *old = old.with(path, value);
            }
            ([key, rest @ ..], _) => self.child(key).into_iter().for_each(|child| child.set(rest, value)),
            ([], Value::Table(entries)) if self.has_entries() => {
                entries.iter().for_each(|(key, value)| self.set(std::slice::from_ref(key), value));
            }
            ([], _) => *self = Self::Packed(value.clone()),
        }
    }

    /// Puts `value` at `path` in place of what is there, even if both are tables.
    pub fn replace(&mut self, path: &[Name], value: Value) {
        self.at(path).into_iter().for_each(|old| *old = Self::Packed(value.clone()));
    }

    /// Removes from the table at `path` each key for which `keep` is false.
    pub fn retain(&mut self, path: &[Name], keep: impl Fn(&Name) -> bool) {
        let Some(table) = self.at(path) else { return };
        let whole = std::mem::replace(table, Self::List(Vec::new())).finish();
        *table = Self::Packed(Value::Table(whole.entries().iter().filter(|(key, _)| keep(key)).cloned().collect()));
    }

    fn at(&mut self, path: &[Name]) -> Option<&mut Self> {
        path.iter().try_fold(self, |value, key| value.child(key))
    }

    fn has_entries(&self) -> bool {
        match self {
            Self::Table(entries) => !entries.is_empty(),
            Self::Packed(value) => !value.entries().is_empty(),
            Self::List(_) => false,
        }
    }

    /// The value under `key`, after unpacking this one if need be. A table that lacks the key gains an empty table
    /// under it. An array never grows, so an index past its end gives `None`.
    fn child(&mut self, key: &Name) -> Option<&mut Self> {
        match self {
            Self::Table(entries) => return Some(entries.entry(key.clone()).or_insert(Self::Table(IndexMap::new()))),
            Self::List(items) => return items.get_mut(position(key)?),
            Self::Packed(Value::List(items)) => *self = Self::List(items.iter().cloned().map(Self::Packed).collect()),
            Self::Packed(other) => {
                let entries = other.entries().iter().map(|(key, value)| (key.clone(), Self::Packed(value.clone())));
                *self = Self::Table(entries.collect());
            }
        }
        self.child(key)
    }

    /// The edited value.
    pub fn finish(self) -> Value {
        match self {
            Self::Packed(value) => value,
            Self::Table(entries) => {
                Value::Table(entries.into_iter().map(|(key, value)| (key, value.finish())).collect())
            }
            Self::List(items) => Value::List(items.into_iter().map(Self::finish).collect()),
        }
    }
}

fn is_small_table(value: &Value) -> bool {
    matches!(value, Value::Table(entries) if entries.len() <= SMALL_TABLE)
}

/// Whether merging `new` into `old` gives just `new`, since at every depth its keys start with those of `old`.
fn covers(new: &Value, old: &Value) -> bool {
    let (Value::Table(new), Value::Table(old)) = (new, old) else { return true };
    let covers_entry =
        |((new_key, new), (old_key, old)): (&(Name, Value), &(Name, Value))| new_key == old_key && covers(new, old);
    Arc::ptr_eq(new, old) || new.len() >= old.len() && new.iter().zip(old.iter()).all(covers_entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table<const N: usize>(entries: [(&str, Value); N]) -> Value {
        Value::Table(entries.map(|(key, value)| (key.into(), value)).into())
    }

    #[test]
    fn tables_merge_by_key_in_the_old_order() {
        let row = |keys: &str, number| {
            Value::Table(keys.chars().map(|key| (key.to_string().into(), Value::Whole(number))).collect())
        };
        let cases =
            [("ab", "a=2 b=2"), ("abc", "a=2 b=2 c=2"), ("ba", "a=2 b=2"), ("a", "a=2 b=1"), ("ac", "a=2 b=1 c=2")];
        for (new_keys, merged) in cases {
            let mut editor = Editor::new(table([("row", row("ab", 1))]));
            editor.set(&[], &table([("row", row(new_keys, 2))]));
            assert_eq!(editor.finish().to_string(), format!("row=({merged})"));
        }
    }
}
