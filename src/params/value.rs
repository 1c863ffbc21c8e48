//! A parameter's value in a dynamically typed form, for code that does not know the model's Rust types.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::InputFile;

/// A key, or a name that the user gave to something. Cheap to clone.
pub type Name = Arc<str>;

/// A value that has been checked against its parameter's [`Shape`](super::Shape). Cheap to clone.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// True or false.
    Flag(bool),
    /// A whole number.
    Whole(i64),
    /// A finite number.
    Real(f64),
    /// Text, or one of a choice of words.
    Text(Name),
    /// A file, already read.
    File(InputFile),
    /// An array.
    List(Arc<[Value]>),
    /// A table, in the order written.
    Table(Arc<[(Name, Value)]>),
}

impl Value {
    /// The value as an `f64`, if it is a whole or a real number.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Whole(whole) => Some(whole as f64),
            Self::Real(real) => Some(real),
            _ => None,
        }
    }

    /// The entries of a table. Empty for any other value.
    pub fn entries(&self) -> &[(Name, Value)] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    /// The items of an array. Empty for any other value.
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// A deep copy, with new allocations for its keys and text. A thread that works on one does not contend with other
    /// threads for reference counts. Files are still shared.
    pub(crate) fn unshared(&self) -> Self {
        match self {
            Self::Text(text) => Self::Text(Name::from(&**text)),
            Self::List(items) => Self::List(items.iter().map(Self::unshared).collect()),
            Self::Table(entries) => {
                Self::Table(entries.iter().map(|(key, value)| (Name::from(&**key), value.unshared())).collect())
            }
            other => other.clone(),
        }
    }

    /// The value at a path inside this one.
    pub(crate) fn at(&self, path: &[Name]) -> Option<&Self> {
        path.iter().try_fold(self, |value, key| value.child(key))
    }

    /// A copy in which `value` replaces what is at `path`. Missing tables on the way are created, but an array does not
    /// grow.
    pub(crate) fn with(&self, path: &[Name], value: &Self) -> Self {
        let [key, rest @ ..] = path else { return value.clone() };
        let inner = self.child(key).unwrap_or(&Self::Table([].into())).with(rest, value);
        if let Self::List(items) = self {
            let items = items.iter().enumerate();
            return Self::List(
                items.map(|(at, item)| if position(key) == Some(at) { &inner } else { item }.clone()).collect(),
            );
        }
        let mut entries = self.entries().to_vec();
        match entries.iter_mut().find(|(name, _)| name == key) {
            Some(entry) => entry.1 = inner,
            None => entries.push((key.clone(), inner)),
        }
        Self::Table(entries.into())
    }

    /// Whether `key` is a key of this table or of a table nested in it. Arrays are not searched.
    pub(crate) fn mentions(&self, key: &str) -> bool {
        self.entries().iter().any(|(name, value)| &**name == key || value.mentions(key))
    }

    /// The value as a scenario would write it. `path_of` gives the path to write for each file.
    pub(crate) fn to_toml(&self, path_of: &mut dyn FnMut(&InputFile) -> toml_edit::Value) -> toml_edit::Value {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Whole(whole) => (*whole).into(),
            Self::Real(real) => (*real).into(),
            Self::Text(text) => (&**text).into(),
            Self::File(file) => path_of(file),
            Self::List(items) => items.iter().map(|item| item.to_toml(path_of)).collect(),
            Self::Table(entries) => entries.iter().map(|(key, value)| (&**key, value.to_toml(path_of))).collect(),
        }
    }

    /// The value as JSON. A file becomes its file name.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).expect("a value has only text keys")
    }

    /// Appends the value as a CSV cell. Unlike a metric, a parameter is never rounded.
    pub(crate) fn write_cell(&self, out: &mut Vec<u8>) {
        match self {
            Self::Whole(whole) => out.extend_from_slice(itoa::Buffer::new().format(*whole).as_bytes()),
            Self::Real(real) if crate::number::round(*real) == *real => crate::number::write(out, *real),
            other => crate::cell::write_text(out, &other.to_string()),
        }
    }

    /// The value under a key of a table, or at a position of an array, counted from 1.
    pub fn child(&self, key: &str) -> Option<&Value> {
        match self {
            Self::List(items) => items.get(position(key)?),
            _ => self.entries().iter().find(|(name, _)| &**name == key).map(|(_, value)| value),
        }
    }
}

/// The array index that a key of a path stands for: `"1"` gives 0. Keys such as `"01"` and `"+1"` are refused, because
/// paths are compared as text and so each item must have only one spelling.
pub(crate) fn position(key: &str) -> Option<usize> {
    key.parse::<usize>().ok().filter(|_| !key.starts_with(['0', '+']))?.checked_sub(1)
}

/// A table is a map, and a file is its name.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Flag(flag) => serializer.serialize_bool(*flag),
            Self::Whole(whole) => serializer.serialize_i64(*whole),
            Self::Real(real) => serializer.serialize_f64(*real),
            Self::Text(text) => serializer.serialize_str(text),
            Self::File(_) => serializer.collect_str(self),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Table(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
        }
    }
}

/// The form used in CSV cells and labels: `0.8`, `plasma`, `ant=2 beetle=1`.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let nested = |value: &Value| match value {
            Self::List(_) | Self::Table(_) => format!("({value})"),
            _ => value.to_string(),
        };
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Whole(whole) => whole.fmt(f),
            // Adding zero turns -0 into 0.
            Self::Real(real) => (real + 0.0).fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::File(file) => file.file_name().fmt(f),
            Self::List(items) if items.is_empty() => f.write_str("none"),
            Self::Table(entries) if entries.is_empty() => f.write_str("none"),
            Self::List(items) => items.iter().map(nested).collect::<Vec<_>>().join(" ").fmt(f),
            Self::Table(entries) => {
                let pairs = entries.iter().map(|(key, value)| format!("{key}={}", nested(value)));
                pairs.collect::<Vec<_>>().join(" ").fmt(f)
            }
        }
    }
}
