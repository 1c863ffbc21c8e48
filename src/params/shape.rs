//! What may be written for a parameter, and what it means.

use std::fmt::{self, Display};

use super::Value;

/// The form of a value.
#[derive(Debug, Clone)]
pub enum Shape {
    /// True or false.
    Flag,
    /// A whole number that its Rust type can hold.
    Whole {
        /// The type's smallest value.
        min: i64,
        /// The type's largest value.
        max: i64,
    },
    /// A finite number.
    Real,
    /// A percentage such as `"1%"`, or an absolute number.
    Margin,
    /// Any text.
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// The path of a text file, relative to the file that names it.
    File,
    /// An array, which a later layer replaces whole.
    List {
        /// The form of each item.
        item: Box<Shape>,
        /// How many items it must have, if that is fixed.
        length: Option<usize>,
        /// An item with nothing written in it.
        blank: Option<Value>,
    },
    /// A table with these keys.
    Record(Vec<Field>),
    /// A table whose keys are the user's names for things.
    Named {
        /// The form of each entry.
        entry: Box<Shape>,
        /// An entry with nothing written in it.
        blank: Option<Value>,
    },
    /// A table that a later layer replaces whole.
    OneValue(Box<Shape>),
    /// A plain value, or else a table.
    Either(Box<Shape>, Box<Shape>),
    /// A value with no default.
    Required(Box<Shape>),
    /// Anything at all.
    Free,
}

impl Shape {
    /// The shape that a path steps into: the table inside any wrappers.
    pub(crate) fn interior(&self) -> &Shape {
        match self {
            Self::OneValue(inner) | Self::Required(inner) | Self::Either(_, inner) => inner.interior(),
            _ => self,
        }
    }

    /// The field called `key`, if this is a table with fixed keys.
    pub(crate) fn field(&self, key: &str) -> Option<&Field> {
        let Self::Record(fields) = self.interior() else { return None };
        fields.iter().find(|field| field.key == key)
    }

    /// The shape of what stands, or could stand, under `key`.
    pub(crate) fn child(&self, key: &str) -> Option<&Shape> {
        match self.interior() {
            Self::List { item: child, .. } | Self::Named { entry: child, .. } => Some(child),
            Self::Free => Some(&Self::Free),
            _ => self.field(key).map(|field| &field.shape),
        }
    }

    /// `value` less the keys that [`Field::without`] took out of this shape.
    pub(crate) fn keep_of(&self, value: &Value) -> Value {
        let Self::Record(_) = self else { return value.clone() };
        let kept =
            value.entries().iter().filter_map(|(key, value)| Some((key.clone(), self.child(key)?.keep_of(value))));
        Value::Table(kept.collect())
    }

    /// The shape that a plain value is checked against.
    pub(crate) fn plain(&self) -> &Shape {
        match self {
            Self::Required(inner) | Self::Either(inner, _) => inner.plain(),
            _ => self,
        }
    }

    /// Whether a value of this shape can name a file.
    pub(crate) fn has_file(&self) -> bool {
        match self {
            Self::File => true,
            Self::Record(fields) => fields.iter().any(|field| field.shape.has_file()),
            Self::List { item: inner, .. } | Self::Named { entry: inner, .. } => inner.has_file(),
            Self::OneValue(inner) | Self::Required(inner) => inner.has_file(),
            Self::Either(plain, table) => plain.has_file() || table.has_file(),
            _ => false,
        }
    }

    /// Whether a later layer's table merges with this one, key by key.
    pub(crate) fn merges(&self) -> bool {
        match self {
            Self::Record(_) | Self::Named { .. } | Self::Free => true,
            Self::Required(inner) | Self::Either(_, inner) => inner.merges(),
            _ => false,
        }
    }
}

/// The bounds on the numbers under a key, and on the size of its arrays and named tables.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    pub(crate) min: f64,
    pub(crate) min_excluded: bool,
    pub(crate) max: f64,
    pub(crate) most_entries: usize,
    /// A named table may have names that no path can spell.
    pub(crate) any_names: bool,
}

impl Limits {
    pub(crate) const NONE: Self = Self {
        min: f64::NEG_INFINITY,
        min_excluded: false,
        max: f64::INFINITY,
        most_entries: 100_000,
        any_names: false,
    };

    pub(crate) fn allow(&self, number: f64) -> bool {
        number.is_finite() && number <= self.max && (number > self.min || number == self.min && !self.min_excluded)
    }

    /// These limits, narrowed to what a value of `shape` can hold.
    pub(crate) fn on(self, shape: &Shape) -> Self {
        let &Shape::Whole { min, max } = shape else { return self };
        let min_excluded = self.min_excluded && self.min >= min as f64;
        Self { min: self.min.max(min as f64), min_excluded, max: self.max.min(max as f64), ..self }
    }
}

/// In words that follow "a number", or nothing for no bounds.
impl Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { min, max, .. } = self;
        match (min.is_finite(), self.min_excluded, max.is_finite()) {
            (true, true, true) => write!(f, "above {min} and up to {max}"),
            (true, true, false) => write!(f, "above {min}"),
            (true, false, true) => write!(f, "from {min} to {max}"),
            (true, false, false) => write!(f, "from {min} up"),
            (false, _, true) => write!(f, "up to {max}"),
            (false, _, false) => Ok(()),
        }
    }
}

/// One key of a table. Its methods are the rules that follow a default in [`params!`](crate::params!).
#[derive(Debug, Clone)]
pub struct Field {
    pub(crate) key: &'static str,
    pub(crate) meaning: &'static str,
    pub(crate) shape: Shape,
    pub(crate) unit: &'static str,
    pub(crate) limits: Limits,
    pub(crate) assumed: bool,
}

impl Field {
    #[doc(hidden)]
    pub fn new(key: &'static str, meaning: &'static str, shape: Shape) -> Self {
        Self { key, meaning: meaning.trim(), shape, unit: "", limits: Limits::NONE, assumed: false }
    }

    /// What the number counts or measures.
    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    /// Allows `min` to `max`, both included.
    pub fn range(self, min: impl Into<f64>, max: impl Into<f64>) -> Self {
        Self { limits: Limits { min: min.into(), max: max.into(), ..self.limits }, ..self }
    }

    /// Allows more than `min`, up to and including `max`.
    pub fn above(self, min: impl Into<f64>, max: impl Into<f64>) -> Self {
        Self { limits: Limits { min_excluded: true, ..self.limits }, ..self }.range(min, max)
    }

    /// Allows this many items in an array, or names in a table.
    pub fn most(self, most_entries: usize) -> Self {
        Self { limits: Limits { most_entries, ..self.limits }, ..self }
    }

    /// Allows a table's names to be any text, such as `.` or `*`, although a path cannot then reach them.
    pub fn any_names(self) -> Self {
        Self { limits: Limits { any_names: true, ..self.limits }, ..self }
    }

    /// Marks the default as our assumption, not the game's own value.
    pub fn assumed(self) -> Self {
        Self { assumed: true, ..self }
    }

    /// Removes a key, such as `"player.ammo"`, from a table borrowed from another model.
    pub fn without(mut self, path: &str) -> Self {
        if let Shape::Record(fields) = &mut self.shape {
            match path.split_once('.') {
                None => fields.retain(|field| field.key != path),
                Some((key, rest)) => {
                    let parents = fields.iter_mut().filter(|field| field.key == key);
                    parents.for_each(|field| *field = field.clone().without(rest));
                }
            }
        }
        self
    }
}
