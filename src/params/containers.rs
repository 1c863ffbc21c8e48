//! Parameters that hold other parameters. Each type decides whether a later layer merges with its value or replaces it.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use super::value::position;
use super::{Name, Param, Shape, Value, first_unset_under, set_by_key};

/// A value that may be left out.
impl<T: Param> Param for Option<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        self.get_or_insert_default().set(path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.as_ref()?.get(path)
    }

    fn first_unset(&self) -> Option<Vec<Name>> {
        self.as_ref()?.first_unset()
    }
}

/// A value with no default. A scenario that leaves it out is refused before the model sees it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Required<T>(Option<T>);

impl<T> From<T> for Required<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for Required<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("required parameters are checked before a model is prepared")
    }
}

impl<T: Param> Param for Required<T> {
    fn shape() -> Shape {
        Shape::Required(T::shape().into())
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        self.0.set(path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.0.get(path)
    }

    fn first_unset(&self) -> Option<Vec<Name>> {
        self.0.as_ref().map_or(Some(Vec::new()), T::first_unset)
    }
}

/// A table whose keys the user chooses, such as the types of alien. It is sorted by name, and layers merge by name.
/// Cheap to clone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Named<T>(Arc<BTreeMap<Name, T>>);

impl<T, const N: usize> From<[(&str, T); N]> for Named<T> {
    fn from(entries: [(&str, T); N]) -> Self {
        Self(Arc::new(entries.into_iter().map(|(name, entry)| (name.into(), entry)).collect()))
    }
}

impl<T> Deref for Named<T> {
    type Target = BTreeMap<Name, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Param> Param for Named<T> {
    fn shape() -> Shape {
        Shape::Named { entry: T::shape().into(), blank: T::default().get(&[]) }
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        let entries = Arc::make_mut(&mut self.0);
        set_by_key(path, value, |name, rest, value| match entries.get_mut(name) {
            Some(entry) => entry.set(rest, value),
            None => drop(entries.insert(Name::from(&**name), default_with(rest, value))),
        });
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        let Some((name, rest)) = path.split_first() else {
            let entries = self.iter().filter_map(|(name, entry)| Some((name.clone(), entry.get(&[])?)));
            return Some(Value::Table(entries.collect()));
        };
        self.0.get(name)?.get(rest)
    }

    fn first_unset(&self) -> Option<Vec<Name>> {
        self.iter().find_map(|(name, entry)| first_unset_under(name, entry))
    }
}

/// A table that is treated as a single value. A layer that writes the table replaces it whole, while a path into it,
/// such as `mix.ant`, changes only that key.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OneValue<T>(pub T);

impl<T> Deref for OneValue<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Param> Param for OneValue<T> {
    fn shape() -> Shape {
        Shape::OneValue(T::shape().into())
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        if path.is_empty() {
            self.0 = T::default();
        }
        self.0.set(path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.0.get(path)
    }

    fn first_unset(&self) -> Option<Vec<Name>> {
        self.0.first_unset()
    }
}

/// A parameter that is written either as one plain value or as a table.
#[derive(Debug, Clone, PartialEq)]
pub enum Either<P, T> {
    /// As in `distance = 10`.
    Plain(P),
    /// As in `distance = { min = 10, max = 20 }`.
    Table(T),
}

impl<P: Default, T> Default for Either<P, T> {
    fn default() -> Self {
        Self::Plain(P::default())
    }
}

impl<P: Param, T: Param> Param for Either<P, T> {
    fn shape() -> Shape {
        Shape::Either(P::shape().into(), T::shape().into())
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        let is_table = !path.is_empty() || matches!(value, Value::Table(_));
        match self {
            Self::Table(table) if is_table => table.set(path, value),
            _ if is_table => *self = Self::Table(default_with(path, value)),
            _ => *self = Self::Plain(default_with(path, value)),
        }
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        match self {
            Self::Plain(plain) => plain.get(path),
            Self::Table(table) => table.get(path),
        }
    }

    fn first_unset(&self) -> Option<Vec<Name>> {
        if let Self::Table(table) = self { table.first_unset() } else { None }
    }
}

/// An array. A layer replaces it whole, and a path counts its items from 1.
impl<T: Param> Param for Vec<T> {
    fn shape() -> Shape {
        Shape::List { item: T::shape().into(), length: None, blank: T::default().get(&[]) }
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        if path.is_empty() {
            *self = value.items().iter().map(|item| default_with(&[], item)).collect();
        }
        set_item(self, path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        get_item(self, path)
    }

    fn first_unset(&self) -> Option<Vec<Name>> {
        let (index, item) = self.iter().enumerate().find(|(_, item)| item.first_unset().is_some())?;
        first_unset_under(&(index + 1).to_string(), item)
    }
}

/// An array of exactly two plain values.
impl<T: Param> Param for [T; 2] {
    fn shape() -> Shape {
        Shape::List { item: T::shape().into(), length: Some(2), blank: None }
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        if let ([], [first, second]) = (path, value.items()) {
            *self = [default_with(&[], first), default_with(&[], second)];
        }
        set_item(self, path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        get_item(self, path)
    }
}

/// The type's default, with `value` written at `path`.
fn default_with<T: Param>(path: &[Name], value: &Value) -> T {
    let mut param = T::default();
    param.set(path, value);
    param
}

/// [`Param::set`] for a path that starts with an item's number. It does nothing for any other path.
fn set_item<T: Param>(items: &mut [T], path: &[Name], value: &Value) {
    if let Some((key, rest)) = path.split_first()
        && let Some(item) = position(key).and_then(|index| items.get_mut(index))
    {
        item.set(rest, value);
    }
}

/// [`Param::get`] for an array.
fn get_item<T: Param>(items: &[T], path: &[Name]) -> Option<Value> {
    match path.split_first() {
        None => Some(Value::List(items.iter().filter_map(|item| item.get(&[])).collect())),
        Some((key, rest)) => items.get(position(key)?)?.get(rest),
    }
}
