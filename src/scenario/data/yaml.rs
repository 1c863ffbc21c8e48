//! Reads YAML 1.2, with its anchors, aliases and `<<` merges. A file of several documents is an array of them.
//!
//! A few lines of aliases can stand for billions of values, so the size of each copy is added up as it is made.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::document::{MOST_DEPTH, Tree, number, too_deep, too_many_values};
use crate::error::{Diagnostic, Result};
use crate::params::{Name, Value};
use crate::scenario::table::MOST_CELLS;
use crate::source::{Place, Source};

/// Towards the limit on values, long text counts as one more value for each this many bytes.
const BYTES_A_VALUE: usize = 32;

/// How large a value is once its aliases are expanded.
#[derive(Clone, Copy)]
struct Size {
    values: usize,
    depth: usize,
}

/// A map or an array whose end has not been reached.
struct OpenCollection {
    is_map: bool,
    /// The parser's id of its anchor, or 0 if it has none.
    anchor: usize,
    start: usize,
    /// An array's items, or a map's keys and values by turns.
    children: Vec<Tree>,
    size: Size,
}

impl OpenCollection {
    fn new(is_map: bool, anchor: usize, start: usize) -> Self {
        Self { is_map, anchor, start, children: Vec::new(), size: Size { values: 1, depth: 1 } }
    }

    fn expects_key(&self) -> bool {
        self.is_map && self.children.len().is_multiple_of(2)
    }

    fn close(self, end: usize) -> Tree {
        let span = self.start..end.max(self.start);
        if !self.is_map {
            return Tree::list(self.children, span);
        }
        let (mut merged, mut own) = (Vec::new(), Vec::new());
        let mut children = self.children.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            match (key.value, &value.value) {
                (Value::Text(key), Value::Table(_)) if &*key == "<<" => merged.extend(value.into_children()),
                // Of several merged maps the first wins, so it goes last.
                (Value::Text(key), Value::List(_)) if &*key == "<<" => {
                    merged.extend(value.into_children().into_iter().rev().flat_map(|(_, map)| map.into_children()));
                }
                (Value::Text(key), _) => own.push((key, value)),
                (key, _) => own.push((Name::from(key.to_string()), value)),
            }
        }
        // A key keeps the position of its first entry and the value of its last. The map's own keys are listed first, as
        // a row's first field is its name, and again last, so that they override the merged ones.
        let order: Vec<_> =
            own.iter().filter(|_| !merged.is_empty()).map(|(key, _)| (key.clone(), Tree::null(0..0))).collect();
        Tree::table(order.into_iter().chain(merged).chain(own), span)
    }
}

pub(super) fn parse(file: &Arc<Source>) -> Result<Tree> {
    let mut offsets = ByteOffsets { text: file.text(), chars: 0, bytes: 0 };
    let mut anchors: HashMap<usize, (Value, Size)> = HashMap::new();
    // The outermost is the array of documents.
    let mut stack = vec![OpenCollection::new(false, 0, 0)];
    let mut total_values = 0;
    for event in Parser::new_from_str(file.text()) {
        let (event, span) = event.map_err(|error| {
            let at = offsets.of(*error.marker());
            Diagnostic::at(&Place::new(file, at..at), format!("not valid YAML: {}", error.info()))
        })?;
        let span = offsets.of(span.start)..offsets.of(span.end);
        let place = || Place::new(file, span.clone());
        let (tree, size, anchor) = match event {
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) if stack.len() <= MOST_DEPTH => {
                stack.push(OpenCollection::new(matches!(event, Event::MappingStart(..)), anchor, span.start));
                total_values += 1;
                continue;
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => return Err(too_deep(&place())),
            Event::MappingEnd | Event::SequenceEnd => {
                let open = stack.pop().expect("the parser closes only what it opened");
                let (size, anchor) = (open.size, open.anchor);
                (open.close(span.end), size, anchor)
            }
            Event::Scalar(text, style, anchor, tag) => {
                let is_key = stack.last().is_some_and(OpenCollection::expects_key);
                let is_text = is_key || style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let value = if is_text { Some(Value::Text(text.as_ref().into())) } else { plain_scalar(&text) };
                let span = without_trailer(file.text(), span.clone(), style);
                let size = Size { values: usize::from(!is_key) + text.len() / BYTES_A_VALUE, depth: 0 };
                total_values += size.values;
                let tree = value.map_or_else(|| Tree::null(span.clone()), |value| Tree::scalar(value, span.clone()));
                (tree, size, anchor)
            }
            Event::Alias(anchor) => {
                let inside_itself = || Diagnostic::at(&place(), "this alias is inside the value that it stands for");
                let (value, size) = anchors.get(&anchor).ok_or_else(inside_itself)?;
                total_values += size.values.max(1);
                (Tree::alias(value.clone(), span.clone()), *size, 0)
            }
            _ => continue,
        };
        if total_values > MOST_CELLS {
            return Err(too_many_values(file));
        } else if stack.len() + size.depth > MOST_DEPTH + 1 {
            return Err(too_deep(&place()));
        } else if anchor != 0 {
            anchors.insert(anchor, (tree.value.clone(), size));
        }
        let parent = stack.last_mut().expect("the array of documents is never closed");
        parent.size = Size { values: parent.size.values + size.values, depth: parent.size.depth.max(size.depth + 1) };
        parent.children.push(tree);
    }
    let mut documents = stack.swap_remove(0).children;
    documents.retain(|document| matches!(document.value, Value::Table(_) | Value::List(_)));
    Ok(if documents.len() == 1 { documents.remove(0) } else { Tree::list(documents, 0..0) })
}

/// What text with no quotes stands for; none for null. Digits after a leading zero stay text, as YAML's versions disagree
/// on whether they are octal.
pub(super) fn plain_scalar(text: &str) -> Option<Value> {
    let digits = text.trim_start_matches(['-', '+']);
    let is_numeric = digits.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    let has_leading_zero =
        digits.len() > 1 && digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => return None,
        "true" | "True" | "TRUE" => Value::Flag(true),
        "false" | "False" | "FALSE" => Value::Flag(false),
        _ if is_numeric && !has_leading_zero => number(text),
        _ => Value::Text(text.into()),
    })
}

/// The span of a scalar up to its closing quote. The parser's may go on over the spaces and the comment after it.
fn without_trailer(text: &str, span: Range<usize>, style: ScalarStyle) -> Range<usize> {
    let (quote, escape) = match style {
        ScalarStyle::SingleQuoted => (b'\'', b'\''),
        ScalarStyle::DoubleQuoted => (b'"', b'\\'),
        _ => return span.start..span.start + text[span].trim_end().len(),
    };
    let written = &text.as_bytes()[span.clone()];
    let mut at = 1;
    while let Some(&byte) = written.get(at) {
        let is_escape = byte == escape && (escape != quote || written.get(at + 1) == Some(&quote));
        if byte == quote && !is_escape {
            return span.start..span.start + at + 1;
        }
        at += 1 + usize::from(is_escape);
    }
    span
}

/// Turns the parser's positions, which count characters, into byte offsets. Each is near the one before.
struct ByteOffsets<'a> {
    text: &'a str,
    chars: usize,
    bytes: usize,
}

impl ByteOffsets<'_> {
    fn of(&mut self, marker: Marker) -> usize {
        let wanted = marker.index();
        for letter in self.text[self.bytes..].chars().take(wanted.saturating_sub(self.chars)) {
            self.chars += 1;
            self.bytes += letter.len_utf8();
        }
        for letter in self.text[..self.bytes].chars().rev().take(self.chars.saturating_sub(wanted)) {
            self.chars -= 1;
            self.bytes -= letter.len_utf8();
        }
        self.bytes
    }
}
