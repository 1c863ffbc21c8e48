//! Parameters, each described once.
//!
//! [`params!`](crate::params!) turns one declaration into a plain struct for the model to read and a
//! [`Shape`] for everything else: validation, sweeping by path, `params`, `init`, the JSON Schema and the
//! reference page. A value is checked against its shape when the scenario is read, so writing it into
//! the struct later, once for each of a million points, is quick and cannot fail.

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
    /// What a scenario may write for it.
    fn shape() -> Shape;

    /// Lays `value` over what stands at `path`. The value has been checked against the shape there.
    fn set(&mut self, path: &[Name], value: &Value);

    /// What stands at `path`, if anything.
    fn get(&self, path: &[Name]) -> Option<Value>;

    /// The path of the first [`Required`] value that was never set, last key first.
    fn first_unset(&self) -> Option<Vec<Name>> {
        None
    }
}

/// Calls `set` with each key that a write to a table reaches, the rest of the path, and the value.
#[doc(hidden)]
pub fn set_by_key(path: &[Name], value: &Value, mut set: impl FnMut(&Name, &[Name], &Value)) {
    match path.split_first() {
        Some((key, rest)) => set(key, rest, value),
        None => value.entries().iter().for_each(|(key, value)| set(key, &[], value)),
    }
}

/// [`Param::first_unset`] of the value under `key`, as seen from its table.
#[doc(hidden)]
pub fn first_unset_under(key: &str, param: &impl Param) -> Option<Vec<Name>> {
    let mut path = param.first_unset()?;
    path.push(key.into());
    Some(path)
}

/// The key for a field, which may be a raw identifier such as `r#move`.
#[doc(hidden)]
#[inline(always)]
pub fn key_of(identifier: &'static str) -> &'static str {
    identifier.strip_prefix("r#").unwrap_or(identifier)
}
