//! Checks what was written against the shape that it must have.

use super::node::{Entry, Kind, Node, join};
use crate::error::{Diagnostic, Result, gather, suggest};
use crate::params::{InputFile, Limits, Margin, Name, Param, Shape, Value};
use crate::source::Source;

/// Reads a table declared with `params!`, or any other parameter, over its defaults.
pub(crate) fn read<T: Param>(node: &Node, path: &str) -> Result<T> {
    let mut param = T::default();
    param.set(&[], &check(node, path, &T::shape(), Limits::NONE)?);
    let Some(mut unset) = param.first_unset() else { return Ok(param) };
    unset.reverse();
    let message = format!("`{}` is missing, and has no default", join(path, &unset.join(".")));
    Err(Diagnostic::at(&node.nearest(&unset).place, message).into())
}

/// The type, in a `params!` table, of a key that other code reads, such as `[tune.vary]`, whose own keys are paths.
/// It puts the key in the reference and the schema, and holds no value.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ReadSeparately;

impl Param for ReadSeparately {
    fn shape() -> Shape {
        Shape::Free
    }

    fn set(&mut self, _: &[Name], _: &Value) {}

    fn get(&self, _: &[Name]) -> Option<Value> {
        None
    }
}

/// Reads a table, passing over its keys that are [`ReadSeparately`].
pub(super) fn read_plain_keys<T: Param>(table: &Node, path: &str) -> Result<T> {
    read(&plain_keys(table, &T::shape()), path)
}

/// A table less its keys that are [`ReadSeparately`].
pub(super) fn plain_keys(table: &Node, shape: &Shape) -> Node {
    let mut plain = table.clone();
    if let Some(entries) = plain.entries_mut() {
        entries.retain(|entry| !matches!(shape.child(&entry.key), Some(Shape::Free)));
    }
    plain
}

/// The value written for `path`, with its files read, or all that is wrong with it.
pub(crate) fn check(node: &Node, path: &str, shape: &Shape, limits: Limits) -> Result<Value> {
    let wrong = || node.expected(path, &expectation(shape, limits));
    match (shape, &node.kind) {
        (Shape::Required(inner), _) | (Shape::OneValue(inner) | Shape::Either(_, inner), Kind::Table(_)) => {
            check(node, path, inner, limits)
        }
        (Shape::Either(plain, _), _) => check(node, path, plain, limits).map_err(|_| wrong()),
        (Shape::Flag | Shape::Free, &Kind::Flag(flag)) => Ok(Value::Flag(flag)),
        (Shape::Free, &Kind::Whole(whole)) => Ok(Value::Whole(whole)),
        (_, &Kind::Whole(whole)) => number(whole as f64, shape, limits).ok_or_else(wrong),
        (_, &Kind::Real(real)) => number(real, shape, limits).ok_or_else(wrong),
        (Shape::Text | Shape::Free, Kind::Text(text)) => Ok(Value::Text(text.clone())),
        (Shape::Margin, Kind::Text(text)) if Margin::parse_percent(text).is_some_and(|size| limits.allow(size)) => {
            Ok(Value::Text(text.clone()))
        }
        (Shape::Choice(words), Kind::Text(text)) => match words.iter().find(|word| word.eq_ignore_ascii_case(text)) {
            Some(&word) => Ok(Value::Text(word.into())),
            None => {
                let message = format!("`{path}`: expected {}, found \"{text}\"", expectation(shape, limits));
                Err(Diagnostic::at(&node.place, message).help(suggest(text, *words)).into())
            }
        },
        (Shape::File, Kind::Text(name)) => Ok(Value::File(InputFile(Source::read_named(&node.place, path, name)?))),
        (Shape::List { length: Some(length), .. }, Kind::List(items)) if items.len() != *length => Err(wrong()),
        (Shape::List { item, .. }, Kind::List(items)) => list(node, items, path, item, limits),
        (Shape::Free, Kind::List(items)) => list(node, items, path, shape, limits),
        (Shape::Named { entry, .. }, Kind::Table(entries)) => named(node, entries, path, entry, limits),
        (Shape::Free, Kind::Table(entries)) => named(node, entries, path, shape, limits),
        (Shape::Record(fields), Kind::Table(entries)) => table(entries, |entry| {
            let field = fields
                .iter()
                .find(|field| field.key == &*entry.key)
                .ok_or_else(|| entry.unknown(path, &fields.iter().map(|field| field.key).collect::<Vec<_>>()))?;
            check(&entry.node, &join(path, field.key), &field.shape, field.limits)
        }),
        _ => Err(wrong()),
    }
}

/// `number` as a value of `shape`, if it can be one.
pub(crate) fn number(number: f64, shape: &Shape, limits: Limits) -> Option<Value> {
    match shape.plain() {
        shape if !limits.on(shape).allow(number) => None,
        Shape::Whole { .. } if number.fract() == 0.0 => Some(Value::Whole(number as i64)),
        Shape::Real | Shape::Margin | Shape::Free => Some(Value::Real(number)),
        _ => None,
    }
}

/// The result of a formula as a value of `shape`, or why it cannot be one. It is rounded for a whole-number parameter.
pub(super) fn formula_result(result: f64, is_yes_no: bool, shape: &Shape, limits: Limits) -> Result<Value, String> {
    if !result.is_finite() {
        return Err("the result is empty, as after a division by zero".into());
    }
    // Rounding to twelve digits first makes 0.1 × 3 be 0.3, and 45 × 0.7 round up from 31.5.
    let result = crate::number::tidy(result);
    let value = match shape.plain() {
        Shape::Flag => Some(Value::Flag(result != 0.0)),
        Shape::Free if is_yes_no => Some(Value::Flag(result != 0.0)),
        Shape::Free if result.fract() == 0.0 && result.abs() < 1e15 => Some(Value::Whole(result as i64)),
        Shape::Whole { .. } => number(result.round(), shape, limits),
        _ => number(result, shape, limits),
    };
    value.ok_or_else(|| format!("expected {}, found {}", expectation(shape, limits), Value::Real(result)))
}

/// What `shape` takes, in words that follow "expected".
pub(crate) fn expectation(shape: &Shape, limits: Limits) -> String {
    match shape {
        Shape::Flag => "true or false".into(),
        Shape::Whole { .. } => format!("a whole number {}", limits.on(shape)),
        Shape::Real => format!("a number {limits}").trim_end().into(),
        Shape::Margin => format!("a percentage such as \"1%\" or a number, {limits}"),
        Shape::Text => "text".into(),
        Shape::Choice(words) => words.iter().map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" or "),
        Shape::File => "a file's path".into(),
        Shape::List { item, length: Some(length), .. } => {
            format!("an array of {length}, each {}", expectation(item, limits))
        }
        Shape::List { item, .. } => {
            format!("an array of up to {}, each {}", limits.most_entries, expectation(item, limits))
        }
        Shape::Record(_) => "a table".into(),
        Shape::Named { entry, .. } => {
            format!("a table of up to {} names, each {}", limits.most_entries, expectation(entry, limits))
        }
        Shape::OneValue(inner) | Shape::Required(inner) => expectation(inner, limits),
        Shape::Either(plain, table) => format!("{}, or {}", expectation(plain, limits), expectation(table, limits)),
        Shape::Free => "text, true, false, a finite number, an array or a table".into(),
    }
}

fn list(node: &Node, items: &[Node], path: &str, shape: &Shape, limits: Limits) -> Result<Value> {
    check_size(node, path, items.len(), limits)?;
    let items = items.iter().zip(1..).map(|(item, nth)| check(item, &format!("{path}.{nth}"), shape, limits));
    Ok(Value::List(gather(items)?.into()))
}

fn named(node: &Node, entries: &[Entry], path: &str, shape: &Shape, limits: Limits) -> Result<Value> {
    check_size(node, path, entries.len(), limits)?;
    table(entries, |entry| {
        if !limits.any_names && !is_valid_name(&entry.key) {
            let message = format!("`{path}`: a name cannot be empty or contain `.` or `*`, which paths use");
            return Err(Diagnostic::at(&entry.place, message).into());
        }
        check(&entry.node, &join(path, &entry.key), shape, limits)
    })
}

/// Whether a key may name a thing in a table of named things.
pub(super) fn is_valid_name(key: &str) -> bool {
    !key.is_empty() && !key.contains(['.', '*'])
}

fn table(entries: &[Entry], check_entry: impl Fn(&Entry) -> Result<Value>) -> Result<Value> {
    let entries = entries.iter().map(|entry| Ok((entry.key.clone(), check_entry(entry)?)));
    Ok(Value::Table(gather(entries)?.into()))
}

fn check_size(node: &Node, path: &str, size: usize, limits: Limits) -> Result<()> {
    if size > limits.most_entries {
        let message = format!("`{path}` has {size} entries, over the limit of {}", limits.most_entries);
        return Err(Diagnostic::at(&node.place, message).into());
    }
    Ok(())
}
