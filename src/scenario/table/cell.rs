//! Reads a cell as the value that its parameter takes.
//!
//! A cell becomes the node that a scenario would have written, and is then checked like any other.

use super::numeral::NumberFormat;
use super::words::{BooleanWords, boolean, is_error};
use crate::error::{Diagnostic, Error, Result};
use crate::params::{Shape, Value};
use crate::scenario::names::Names;
use crate::scenario::node::{self, Entry, Kind, Node, readable};
use crate::source::Place;

const MOST_BRACKETS: usize = 32;

/// Whether a parameter takes text. For a free-form one, the scenario's `own` value says.
pub(in crate::scenario) fn is_text(shape: &Shape, own: Option<&Value>) -> bool {
    matches!(
        (shape.plain(), own),
        (Shape::Text | Shape::Choice(_) | Shape::File, _) | (Shape::Free, Some(Value::Text(_)))
    )
}

/// Reads one cell.
pub(in crate::scenario) struct CellReader<'a> {
    pub names: &'a Names,
    pub number_format: NumberFormat,
    /// The parameter's path, for messages.
    pub path: &'a str,
    pub place: &'a Place,
}

impl CellReader<'_> {
    fn refuse(&self, why: &str) -> Diagnostic {
        Diagnostic::at(self.place, format!("`{}`: {why}", self.path))
    }

    /// `text`, which is all of the cell or one part of it, for a parameter of this shape and `own` value.
    pub fn node(&self, text: &str, shape: &Shape, own: Option<&Value>) -> Result<Node> {
        let kind = match (shape.interior(), own) {
            _ if is_text(shape, own) => Kind::Text(readable(text, self.place)?),
            _ if text.starts_with(['{', '[']) => {
                match text.parse::<toml_edit::Value>() {
                    Ok(value) => return node::from_value(&value, self.place),
                    // A game may have a syntax of its own for such cells.
                    Err(_) if matches!(shape, Shape::Free) && own.is_none() => Kind::Text(readable(text, self.place)?),
                    Err(cause) => return Err(self.refuse(&format!("not valid TOML: {}", cause.message())).into()),
                }
            }
            (Shape::List { .. }, _) | (Shape::Free, Some(Value::List(_))) => self.list(text, shape, own)?,
            (Shape::Record(_) | Shape::Named { .. }, _) | (Shape::Free, Some(Value::Table(_)))
                if text.contains('=') || text == "none" =>
            {
                self.table(text, shape, own)?
            }
            _ => self.scalar(text, shape.plain(), own)?,
        };
        Ok(Node { kind, place: self.place.clone() })
    }

    /// An array as results show one: `T1 T2`.
    fn list(&self, text: &str, shape: &Shape, own: Option<&Value>) -> Result<Kind> {
        let (shape, own) = (shape.child("1").unwrap_or(&Shape::Free), own.and_then(|own| own.child("1")));
        let items = self.parts(text)?.into_iter().map(|item| self.node(unbracketed(item), shape, own));
        Ok(Kind::List(items.collect::<Result<_>>()?))
    }

    /// A table as results show one: `ant=2 beetle=1`.
    fn table(&self, text: &str, shape: &Shape, own: Option<&Value>) -> Result<Kind> {
        let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let entries = self.parts(&text)?.into_iter().map(|part| {
            let (key, text) = part.split_once('=').ok_or_else(|| self.refuse("expected pairs such as `a=2 b=1`"))?;
            let key = self.names.key(&readable(key, self.place)?, shape, own);
            let (shape, own) = (shape.child(&key).unwrap_or(&Shape::Free), own.and_then(|own| own.child(&key)));
            Ok(Entry { key, place: self.place.clone(), dotted: false, node: self.node(unbracketed(text), shape, own)? })
        });
        let entries = entries.collect::<Result<Vec<_>>>()?;
        match node::first_repeated(&entries) {
            Some(twice) => Err(self.refuse(&format!("`{}` is written twice", twice.key)).into()),
            None => Ok(Kind::Table(entries)),
        }
    }

    /// What stands between spaces, semicolons and commas, apart from those in brackets and decimal commas.
    fn parts<'t>(&self, text: &'t str) -> Result<Vec<&'t str>> {
        let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0usize);
        for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
            let is_digit = |letter: char| letter.is_ascii_digit();
            match letter {
                '(' | '[' | '{' if depth == MOST_BRACKETS => break,
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                ',' if text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit) => {}
                ' ' | '\n' | ';' | ',' if depth == 0 => {
                    parts.extend((start < at && text != "none").then(|| &text[start..at]));
                    start = at + 1;
                }
                _ => {}
            }
        }
        if depth > 0 {
            return Err(self.refuse(&format!("its brackets are not closed, or are over {MOST_BRACKETS} deep")).into());
        }
        Ok(parts)
    }

    fn scalar(&self, text: &str, shape: &Shape, own: Option<&Value>) -> Result<Kind> {
        let is_free = matches!(shape, Shape::Free);
        let is_flag = matches!((shape, own), (Shape::Flag, _) | (Shape::Free, Some(Value::Flag(_))));
        if !is_flag && let Some(plain) = self.number_format.plain(text).map_err(|why| self.ambiguous(&why))? {
            return self.number(text, &plain, shape, own);
        }
        let kind = match boolean(text, if is_flag { BooleanWords::Lenient } else { BooleanWords::Strict }) {
            Some(flag) => Kind::Flag(flag),
            None => Kind::Text(readable(text, self.place)?),
        };
        // A free-form parameter would take a spreadsheet's error as text.
        if is_free && is_error(text) {
            return Err(Node { kind, place: self.place.clone() }.expected(self.path, "a value"));
        }
        Ok(kind)
    }

    fn number(&self, text: &str, plain: &str, shape: &Shape, own: Option<&Value>) -> Result<Kind> {
        if text.ends_with('%') && matches!(shape, Shape::Whole { .. }) {
            return Err(self.refuse(&format!("expected a whole number, found the percentage {text}")).into());
        }
        // Spreadsheets add and drop `.0` at will, so it says nothing of the type.
        let real: f64 = plain.parse().unwrap_or(f64::NAN);
        let whole = plain.parse().ok().or((real.fract() == 0.0 && real.abs() < 1e15).then_some(real as i64));
        Ok(whole.filter(|_| !matches!(own, Some(Value::Real(_)))).map_or(Kind::Real(real), Kind::Whole))
    }

    fn ambiguous(&self, why: &str) -> Error {
        self.refuse(why).help(super::AMBIGUITY_HELP.to_owned()).into()
    }
}

fn unbracketed(text: &str) -> &str {
    text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text)
}
