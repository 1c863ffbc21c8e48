//! A scenario as a flat list of paths and values, to say how it differs from another.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::external;
use crate::results::SCENARIO;
use crate::scenario::Scenario;
use crate::scenario::node::{Kind, Node, join};
use crate::scenario::save::Saved;
use crate::source::Source;
use crate::text::one_line;

/// A longer value, such as a drawn map, is listed as its hash.
const LONGEST_VALUE: usize = 120;
/// An array of up to this many tables is listed key by key, as in `expect.2.min`. A longer one is one value.
const MOST_TABLES_LISTED: usize = 100;

/// Values as TOML writes them, by path. A file that the scenario reads is listed by a hash of its text.
#[derive(Default)]
pub(crate) struct Parameters(pub BTreeMap<String, String>);

impl Parameters {
    pub fn of(saved: &Saved) -> Result<Self> {
        let mut parameters = Self::default();
        parameters.add("", &Node::parse(&Source::new(SCENARIO, &*saved.toml))?);
        for (path, bytes) in &saved.inputs {
            // By its text, so that a checkout with other line endings lists the same.
            parameters.0.insert(one_line(path).into(), hash(Source::new(path, &**bytes).text()));
        }
        Ok(parameters)
    }

    fn add(&mut self, path: &str, node: &Node) {
        match &node.kind {
            Kind::Table(entries) => entries.iter().for_each(|entry| self.add(&join(path, &entry.key), &entry.node)),
            Kind::List(items)
                if items.len() <= MOST_TABLES_LISTED && items.iter().any(|item| !item.entries().is_empty()) =>
            {
                items.iter().zip(1..).for_each(|(item, nth)| self.add(&format!("{path}.{nth}"), item));
            }
            _ => {
                let text = node.place.text();
                let is_short = text.len() <= LONGEST_VALUE && !text.contains(char::is_control);
                self.0.insert(one_line(path).into(), if is_short { text.into() } else { hash(text) });
            }
        }
    }

    /// Every parameter whose value is not what it was, in order of path.
    pub fn changes_from(&self, earlier: &Self) -> Vec<ParameterChange> {
        let paths: BTreeSet<&String> = self.0.keys().chain(earlier.0.keys()).collect();
        let change = |path: &String| {
            let [was, now] = [earlier, self].map(|list| list.0.get(path));
            (was != now).then(|| ParameterChange { path: path.clone(), was: was.cloned(), now: now.cloned() })
        };
        paths.into_iter().filter_map(change).collect()
    }
}

/// A parameter that differs between two runs. Values are as TOML writes them; a long one, or a file, is a hash.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ParameterChange {
    /// Its path in the scenario.
    pub path: String,
    /// Its earlier value, if it had one.
    pub was: Option<String>,
    /// Its later value, if it has one.
    pub now: Option<String>,
}

impl ParameterChange {
    /// Whether it is a parameter of a model that the earlier run did not know, and that `scenario` leaves at its
    /// default. That is how a newer version of a model differs from an older one, and it is no change of the user's.
    pub(crate) fn is_new_default(&self, scenario: &Scenario) -> bool {
        let mut keys = self.path.split('.').peekable();
        let is_of_model = |model: &&str| {
            *model != external::NAME && scenario.sections.iter().any(|section| section.about.name == *model)
        };
        if self.was.is_some() || !keys.peek().is_some_and(is_of_model) {
            return false;
        }
        // An array is written whole, so the walk stops at one.
        let written = keys.try_fold(&scenario.root, |node, key| match node.kind {
            Kind::Table(_) => node.get(key),
            _ => Some(node),
        });
        let is_within =
            |path: String| self.path.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        written.is_none() && !scenario.assigned.iter().any(|setting| is_within(scenario.name_of(&setting.address)))
    }
}

fn hash(text: &str) -> String {
    format!("hash {:016x}", xxh3_64(text.as_bytes()))
}
