//! The schema of a model's parameters: the type, limits, unit and description of each.

use std::fmt::{self, Display};

use super::Value;

/// The type of a parameter's value.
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
        /// The shape of each item.
        item: Box<Shape>,
        /// How many items it must have, if that is fixed.
        length: Option<usize>,
        /// The default item, which supplies the keys that a written item leaves out.
        blank: Option<Value>,
    },
    /// A table with a fixed set of keys.
    Record(Vec<Field>),
    /// A table whose keys are the user's names for things.
    Named {
        /// The shape of each entry.
        entry: Box<Shape>,
        /// The default entry, which supplies the keys that a new entry leaves out.
        blank: Option<Value>,
    },
    /// A table that a later layer replaces whole.
    OneValue(Box<Shape>),
    /// Either a plain value of the first shape, or a table of the second.
    Either(Box<Shape>, Box<Shape>),
    /// A value with no default.
    Required(Box<Shape>),
    /// Any value, unchecked, such as the parameters of an outside program.
    Free,
}

impl Shape {
    /// The shape in which a path's next key is looked up. It unwraps `OneValue` and `Required`, and takes the table of
    /// an `Either`.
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

    /// The shape of the value under `key`. An array or a named table gives its items' shape, whether or not it has that
    /// item.
    pub(crate) fn child(&self, key: &str) -> Option<&Shape> {
        match self.interior() {
            Self::List { item: child, .. } | Self::Named { entry: child, .. } => Some(child),
            Self::Free => Some(&Self::Free),
            _ => self.field(key).map(|field| &field.shape),
        }
    }

    /// A copy of `value` with only the keys that this shape has. The two differ after [`Field::without`], which removes
    /// a key from the shape but not from the Rust struct.
    pub(crate) fn keep_of(&self, value: &Value) -> Value {
        let Self::Record(_) = self else { return value.clone() };
        let kept =
            value.entries().iter().filter_map(|(key, value)| Some((key.clone(), self.child(key)?.keep_of(value))));
        Value::Table(kept.collect())
    }

    /// The shape that a value other than a table is checked against. It unwraps `Required`, and takes the plain side of
    /// an `Either`.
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

    /// Whether a table written in a later layer merges with this one key by key, rather than replacing it.
    pub(crate) fn merges(&self) -> bool {
        match self {
            Self::Record(_) | Self::Named { .. } | Self::Free => true,
            Self::Required(inner) | Self::Either(_, inner) => inner.merges(),
            _ => false,
        }
    }
}

/// The limits of a field. They apply to every number, array and named table in its value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    pub(crate) min: f64,
    /// Whether a number must be strictly greater than `min`.
    pub(crate) min_excluded: bool,
    pub(crate) max: f64,
    /// The most items in an array, or names in a table.
    pub(crate) most_entries: usize,
    /// Whether a table's names may be empty or contain `.` or `*`, which a path cannot express.
    pub(crate) any_names: bool,
}

impl Limits {
    /// The limits of a field that declares none.
    pub(crate) const NONE: Self = Self {
        min: f64::NEG_INFINITY,
        min_excluded: false,
        max: f64::INFINITY,
        most_entries: 100_000,
        any_names: false,
    };

    /// Whether `number` is finite and within the limits.
    pub(crate) fn allow(&self, number: f64) -> bool {
        number.is_finite() && number <= self.max && (number > self.min || number == self.min && !self.min_excluded)
    }

    /// These limits, narrowed to the range of the integer type if `shape` is a whole number.
    pub(crate) fn on(self, shape: &Shape) -> Self {
        let &Shape::Whole { min, max } = shape else { return self };
        let min_excluded = self.min_excluded && self.min >= min as f64;
        Self { min: self.min.max(min as f64), min_excluded, max: self.max.min(max as f64), ..self }
    }
}

/// The range in words that can follow "a number", such as "from 0 to 1". Empty if there are no bounds.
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

/// One key of a table, with its description and limits. Its methods are the rules that can follow a default in
/// [`params!`](crate::params!).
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

    /// Allows at most this many items in an array, or names in a table.
    pub fn most(self, most_entries: usize) -> Self {
        Self { limits: Limits { most_entries, ..self.limits }, ..self }
    }

    /// Allows a table's names to be any text, such as `.` or `*`, although a path cannot then reach them.
    pub fn any_names(self) -> Self {
        Self { limits: Limits { any_names: true, ..self.limits }, ..self }
    }

    /// Marks the default as an assumption, rather than a value taken from the real game.
    pub fn assumed(self) -> Self {
        Self { assumed: true, ..self }
    }

    /// Hides a key, such as `"player.ammo"`, of a table that is reused from another model. A scenario cannot then write
    /// it.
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
