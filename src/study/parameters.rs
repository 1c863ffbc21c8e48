//! A scenario as a flat list of paths and values, to say how it differs from another.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::results::SCENARIO;
use crate::scenario::node::{Kind, Node, join};
use crate::scenario::save::Saved;
use crate::source::Source;
use crate::text::one_line;

/// A longer value, such as a drawn map, is listed as its hash.
const LONGEST_VALUE: usize = 120;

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
            Kind::List(items) if items.len() <= 100 && items.iter().any(|item| !item.entries().is_empty()) => {
                items.iter().zip(1..).for_each(|(item, nth)| self.add(&format!("{path}.{nth}"), item));
            }
            _ => {
                let text = node.place.text();
                let is_short = text.len() <= LONGEST_VALUE && !text.contains(char::is_control);
                self.0.insert(one_line(path).into(), if is_short { text.into() } else { hash(text) });
            }
        }
    }

    /// A line for each of the first differences, as in `economy.speed: was 1.0, now 0.97`.
    pub fn changes_from(&self, earlier: &Self) -> Vec<String> {
        const MOST_LISTED: usize = 20;
        let paths: BTreeSet<&String> = self.0.keys().chain(earlier.0.keys()).collect();
        let mut changes = paths.into_iter().filter_map(|path| {
            let [was, now] = [earlier, self].map(|list| list.0.get(path).map_or("unset", String::as_str));
            (was != now).then(|| format!("{path}: was {was}, now {now}"))
        });
        let mut lines: Vec<String> = changes.by_ref().take(MOST_LISTED).collect();
        lines.extend(Some(changes.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
        lines
    }
}

fn hash(text: &str) -> String {
    format!("hash {:016x}", xxh3_64(text.as_bytes()))
}
