//! Catches `[combat.aliens.gaurd]`: a change to a built-in thing that a misspelling turned into a new one.

use super::conflicts::BUILT_INS;
use super::node::{Kind, Node, join};
use super::{Described, Scenario};
use crate::error::{Diagnostic, Result, gather};
use crate::params::{Shape, Value};

/// Whether `typed` differs from `known` only in letter case, or by one edit. Digits are ignored, so `zone2` is no typo of
/// `zone1`, and neither is any name shorter than four bytes.
pub(super) fn is_typo(known: &str, typed: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "").to_lowercase();
    typed.len() >= 4
        && (known.eq_ignore_ascii_case(typed) || strsim::damerau_levenshtein(&letters(known), &letters(typed)) == 1)
}

impl Scenario {
    /// Refuses a new entry of a table of built-in things, if its name is nearly one of theirs and nothing uses it.
    pub(super) fn refuse_typos(&self, model: &Described) -> Result<()> {
        let (Some(node), Some(defaults)) = (self.root.get(model.name), &model.defaults) else { return Ok(()) };
        if drops_built_ins(node) {
            return Ok(());
        }
        self.refuse_typos_in(node, model.name, &model.shape, defaults)
    }

    fn refuse_typos_in(&self, node: &Node, path: &str, shape: &Shape, defaults: &Value) -> Result<()> {
        let entries = node.entries().iter().map(|entry| match (shape, defaults.child(&entry.key)) {
            (Shape::Record(_), Some(defaults)) => {
                let shape = shape.child(&entry.key).unwrap_or(&Shape::Free);
                self.refuse_typos_in(&entry.node, &join(path, &entry.key), shape, defaults)
            }
            // A thing that is written out in full, as in a saved scenario, is meant to be new.
            (Shape::Named { blank: Some(blank), .. }, None)
                if blank.entries().iter().any(|(key, _)| entry.node.get(key).is_none()) && !needs_keys(shape) =>
            {
                let meant = defaults.entries().iter().find(|(known, _)| is_typo(known, &entry.key));
                let Some((known, _)) = meant.filter(|_| !self.uses(&entry.key)) else { return Ok(()) };
                let message = format!("`{}` is new, and nothing uses it", join(path, &entry.key));
                Err(Diagnostic::at(&entry.place, message).help(format!("did you mean `{known}`?")).into())
            }
            _ => Ok(()),
        });
        gather(entries).map(drop)
    }

    /// Whether a name stands anywhere but in its own definition.
    fn uses(&self, name: &str) -> bool {
        mentions(&self.root, name) > 1
            || self.data.has_row(name)
            || self.run.points.as_ref().is_some_and(|table| table.text().contains(name))
    }
}

/// Whether a section starts with none of the built-in things, so that a name near one of theirs is no typo.
fn drops_built_ins(table: &Node) -> bool {
    table.entries().iter().any(|entry| match entry.node.kind {
        Kind::Flag(kept) => !kept && &*entry.key == BUILT_INS,
        _ => drops_built_ins(&entry.node),
    })
}

/// Whether an entry has keys with no default, so that a misspelt one would be refused for lacking them.
fn needs_keys(table: &Shape) -> bool {
    let Some(Shape::Record(fields)) = table.child("") else { return true };
    fields.iter().any(|field| matches!(field.shape, Shape::Required(_)))
}

/// How often a name appears in a document, as a key, as text or as part of a path.
fn mentions(node: &Node, name: &str) -> usize {
    let within = |path: &str| path.split('.').filter(|key| *key == name).count();
    match &node.kind {
        Kind::Text(text) => within(text),
        Kind::List(items) => items.iter().map(|item| mentions(item, name)).sum(),
        _ => node.entries().iter().map(|entry| within(&entry.key) + mentions(&entry.node, name)).sum(),
    }
}
