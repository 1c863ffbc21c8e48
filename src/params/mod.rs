//! Parameters, each described once.
//!
//! [`params!`](crate::params!) turns one declaration into a plain struct for the model to read, and a [`Shape`] that
//! describes it. The shape drives validation, sweeping by path, the `params` and `init` commands, the JSON Schema and
//! the reference page.
//!
//! A scenario's text is checked against the shape once, when it is read, and becomes a [`Value`]. Writing that value
//! into the struct with [`Param::set`], once for each of a million points, is then quick and cannot fail.
//!
//! Two terms recur in this module:
//!
//! - A *path* is the list of keys that leads to a value, such as `aliens`, `red`, `hp`. The empty path is the value
//!   itself. In an array, a key is an item's number, counted from 1.
//! - A *layer* is one source of values: the defaults, a scenario that is extended, the scenario itself, `--set` or an
//!   axis of the sweep. Later layers override earlier ones. Most tables merge key by key, and any other value is
//!   replaced whole.

mod containers;
mod edit;
mod macros;
mod margin;
mod mistake;
mod scalars;
mod shape;
mod value;

pub use containers::{Either, Named, OneValue, Required};
pub(crate) use edit::{Editor, KeyIndex};
pub(crate) use margin::Margin;
pub use mistake::{Mistake, Mistakes};
pub use scalars::InputFile;
pub use shape::{Field, Limits, Shape};
pub(crate) use value::position;
pub use value::{Name, Value};

/// A type that a parameter can have. Declare tables with [`params!`](crate::params!) and choices with
/// [`choice!`](crate::choice!) rather than implementing it.
pub trait Param: Clone + Default + Send + Sync + 'static {
    /// The type of value that a scenario may write for it.
    fn shape() -> Shape;

    /// Writes `value` at `path`, as a later layer: a table merges with the one that is there, and most other values
    /// replace it. The caller has checked the value against the shape at that path.
    fn set(&mut self, path: &[Name], value: &Value);

    /// The value at `path`, or `None` if there is no such path or its value is not set.
    fn get(&self, path: &[Name]) -> Option<Value>;

    /// The path of the first [`Required`] value that was never set. The path is reversed: its innermost key comes
    /// first.
    fn first_unset(&self) -> Option<Vec<Name>> {
        None
    }
}

/// Splits a write to a table into writes to its entries, and calls `set(key, rest of the path, value)` for each.
///
/// A path names one entry. With an empty path, `value` is itself a table, and each of its entries is written.
#[doc(hidden)]
pub fn set_by_key(path: &[Name], value: &Value, mut set: impl FnMut(&Name, &[Name], &Value)) {
    match path.split_first() {
        Some((key, rest)) => set(key, rest, value),
        None => value.entries().iter().for_each(|(key, value)| set(key, &[], value)),
    }
}

/// [`Param::first_unset`] of a table's entry, with the entry's `key` added to the path.
#[doc(hidden)]
pub fn first_unset_under(key: &str, param: &impl Param) -> Option<Vec<Name>> {
    let mut path = param.first_unset()?;
    path.push(key.into());
    Some(path)
}

/// The scenario's key for a struct's field. It drops the prefix of a raw identifier, so `r#move` gives `move`.
#[doc(hidden)]
#[inline(always)]
pub fn key_of(identifier: &'static str) -> &'static str {
    identifier.strip_prefix("r#").unwrap_or(identifier)
}
