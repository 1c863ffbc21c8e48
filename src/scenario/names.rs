//! A scenario's names as people type them in a table: in any letter case, and with spaces for underscores.

use std::collections::HashMap;

use super::Scenario;
use super::path;
use super::table::fold;
use crate::params::{Name, Shape, Value};

/// Enough paths to show that a name is ambiguous.
const MOST_PATHS: usize = 3;

/// The first few paths that end in each key of the scenario's sections, by the key's folded form.
#[derive(Default)]
pub(super) struct Names(HashMap<String, Vec<Vec<Name>>>);

impl Names {
    pub fn of(scenario: &Scenario) -> Self {
        let mut names = Self::default();
        for model in &scenario.sections {
            model.values.iter().for_each(|values| names.add(&mut vec![model.about.name.into()], values));
        }
        names
    }

    fn add(&mut self, path: &mut Vec<Name>, table: &Value) {
        for (key, value) in table.entries() {
            path.push(key.clone());
            let paths = self.0.entry(fold(key)).or_default();
            paths.extend((paths.len() < MOST_PATHS).then(|| path.clone()));
            self.add(path, value);
            path.pop();
        }
    }

    /// The first few paths that end in a key.
    pub fn ending_in(&self, typed: &str) -> &[Vec<Name>] {
        self.0.get(&fold(typed)).map_or(&[], Vec::as_slice)
    }

    /// A key of a table as the scenario spells it. `own` is the scenario's value for that table.
    pub fn key(&self, typed: &str, shape: &Shape, own: Option<&Value>) -> Name {
        let folded = fold(typed);
        let known = match shape.interior() {
            _ if own.is_some_and(|own| own.child(typed).is_some()) => None,
            Shape::Record(fields) => {
                fields.iter().find(|field| fold(field.key) == folded).map(|field| field.key.into())
            }
            shape => {
                let here = own.iter().flat_map(|own| own.entries()).find(|(key, _)| fold(key) == folded);
                // A name that is new here, as in a mix, is usually defined elsewhere.
                let elsewhere = || self.only_spelling(typed).filter(|_| !matches!(shape, Shape::Free));
                here.map(|(key, _)| key).or_else(elsewhere).cloned()
            }
        };
        known.unwrap_or_else(|| typed.into())
    }

    /// The key that `typed` matches, if the scenario spells it the same way everywhere.
    fn only_spelling(&self, typed: &str) -> Option<&Name> {
        let mut spellings = self.ending_in(typed).iter().filter_map(|path| path.last());
        spellings.next().filter(|first| spellings.all(|other| other == *first))
    }

    /// The keys of a path inside a table, as the scenario spells them, so far as they are known.
    pub fn keys(&self, typed: &[Name], mut shape: &Shape, mut own: Option<&Value>) -> Vec<Name> {
        let keys = typed.iter().map(|typed| {
            let key = self.key(typed, shape, own);
            shape = shape.child(&key).unwrap_or(&Shape::Free);
            own = own.and_then(|own| own.child(&key));
            key
        });
        keys.collect()
    }

    /// The whole path of what `typed` names inside one section.
    pub fn path_in(&self, model: &super::ModelSection, typed: &[Name]) -> String {
        format!("{}.{}", model.about.name, path::spell(&self.keys(typed, &model.about.shape, model.values.as_ref())))
    }
}
