//! `tuned.toml`: the user's own file with new values in it, ready to run from another folder.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use toml_edit::{DocumentMut, InlineTable, Item};

use super::address::Address;
use super::node::Node;
use super::selector::Setting;
use super::{Scenario, layers};
use crate::error::{Error, Result};
use crate::params::{Name, Value};

impl Scenario {
    /// The scenario's file, for the folder `dir`, under the `--set` `assignments` and then `settings`.
    pub(crate) fn tuned(&self, assignments: &[String], settings: &[Setting], dir: &Path) -> Result<String> {
        let mut text = self.source.text().to_owned();
        for (span, file) in self.source.named_files().into_iter().rev() {
            text.replace_range(span, &path_from(dir, &file.path).to_string());
        }
        if let Some(schema) = schema_path(&text) {
            let moved = relative_path(dir, &self.source.beside(&text[schema.clone()]));
            text.replace_range(schema, &moved);
        }
        let mut document: DocumentMut =
            text.parse().map_err(|why| Error::Failed(format!("cannot rewrite {}: {why}", self.source.name())))?;
        let baseline = document.get("check").and_then(|check| check.get("baseline")?.as_str());
        if let Some(baseline) = baseline.map(|written| self.source.beside(written)) {
            put(document.as_item_mut(), &["check", "baseline"], path_from(dir, &baseline));
        }
        for (path, _) in assignments.iter().filter_map(|assignment| assignment.split_once('=')) {
            self.put_option(&mut document, path.trim(), dir);
        }

        let from_options =
            self.assigned.iter().filter(|setting| self.layers.of(&setting.place) == self.layers.command_line());
        let settings: Vec<&Setting> = from_options.chain(settings).collect();
        for setting in &settings {
            let (keys, value) = self.where_to_write(setting, &settings);
            let keys: Vec<&str> = keys.iter().map(|key| &**key).collect();
            put(document.as_item_mut(), &keys, value.to_toml(&mut |file| path_from(dir, &file.0.path)));
        }
        Ok(document.to_string())
    }

    /// Puts in a `--set` of something other than a parameter: a key of a table such as `[run]`, or a case.
    fn put_option(&self, document: &mut DocumentMut, path: &str, dir: &Path) {
        if let Some(kept) = self.root.get_path(&["cases", path]) {
            let written = document.get_mut("cases").and_then(|cases| cases.as_table_like_mut()?.get_mut(path));
            if let Some(cases) = written.and_then(Item::as_table_like_mut) {
                let labels: Vec<String> = cases.iter().map(|(label, _)| label.into()).collect();
                labels.iter().filter(|label| kept.get(label).is_none()).for_each(|label| drop(cases.remove(label)));
            }
        } else if let Some(keys) = layers::table_keys(path).filter(|keys| keys[0] != "set")
            && let Some(node) = self.root.get_path(&keys)
        {
            self.put_from_command_line(document, &keys, node, dir);
        }
    }

    /// Puts in `node`, which is at `keys`, if the command line gave it. Of a table that the command line was merged
    /// into, it puts in only the entries that came from there.
    fn put_from_command_line(&self, document: &mut DocumentMut, keys: &[&str], node: &Node, dir: &Path) {
        if self.layers.of(&node.place) != self.layers.command_line() {
            for entry in node.entries() {
                self.put_from_command_line(document, &[keys, &[&entry.key]].concat(), &entry.node, dir);
            }
            return;
        }
        let file = node.place.named_file().map(|file| path_from(dir, &file.path));
        if let Some(value) = file.or_else(|| node.place.text().parse().ok()) {
            let path = keys.join(".");
            let written = keys_as_written(document.as_item(), &path);
            put(document.as_item_mut(), written.as_deref().unwrap_or(keys), value);
        }
    }

    /// The keys and the value to write in the scenario's file, so that `setting` takes effect and nothing else changes.
    ///
    /// It goes in its section if it can, and otherwise under `[set]`. Where a whole array or table must be written for
    /// it, that has `all` the settings in it.
    pub(super) fn where_to_write(&self, setting: &Setting, all: &[&Setting]) -> (Vec<Name>, Value) {
        let as_assignment = || (vec!["set".into(), self.name_of(&setting.address).into()], setting.value.clone());
        let Address { section, path } = &setting.address;
        // A section's table has no place for a cell, or for a row whose name has a dot.
        let Some(model) = self.sections.get(*section).filter(|_| !path.iter().any(|key| key.contains(['.', '*'])))
        else {
            return as_assignment();
        };
        let in_set_table = self.set_in_own_file.overlaps(&setting.address);
        let is_written = |key: &Name| self.root.get_path(&[model.about.name, key]).is_some();
        // Some models choose other defaults once the scenario writes a table at all.
        let drops_defaults = path.first().is_some_and(|key| !is_written(key) && model.section.starts_afresh_with(key));
        if self.is_swept(&setting.address) || in_set_table || drops_defaults {
            return as_assignment();
        }
        // An array, or a table that is one value, replaces what is under it, so it must be written whole.
        let shapes =
            path.iter().scan(&model.about.shape, |shape, key| Some(std::mem::replace(shape, shape.child(key)?)));
        let in_array = |depth: usize| matches!(model.section.get(&path[..depth]), Some(Value::List(_)));
        let depth = shapes.enumerate().take_while(|(depth, shape)| shape.merges() && !in_array(*depth)).count();
        let mut keys = [&[model.about.name.into()], &path[..]].concat();
        let written = self.root.nearest(&keys);
        // Whether the scenario's own file already writes this very key, which can then be replaced alone.
        let is_here = !std::ptr::eq(written, self.root.nearest(&keys[..path.len()]))
            && std::sync::Arc::ptr_eq(&written.place.source, &self.source);
        if depth == path.len() || is_here {
            return (keys, setting.value.clone());
        }
        let mut instance = model.section.instance();
        let in_section = all.iter().filter(|other| other.address.section == *section);
        in_section.for_each(|other| instance.set(&other.address.path, &other.value));
        keys.truncate(depth + 1);
        (keys, instance.get(&path[..depth]).unwrap_or_else(|| setting.value.clone()))
    }
}

/// The keys under which a table already has `path`, if it does. `a.b` may be one quoted key, or two dotted ones.
fn keys_as_written<'a>(table: &Item, path: &'a str) -> Option<Vec<&'a str>> {
    if table.get(path).is_some() {
        return Some(vec![path]);
    }
    path.match_indices('.').find_map(|(dot, _)| {
        let (key, rest) = (&path[..dot], &path[dot + 1..]);
        Some([vec![key], keys_as_written(table.get(key)?, rest)?].concat())
    })
}

/// Writes `value` at `keys`, making tables on the way and keeping the comments round what it replaces.
fn put(item: &mut Item, keys: &[&str], mut value: toml_edit::Value) {
    let Some((&key, rest)) = keys.split_first() else {
        if let (true, Some(entries)) = (item.is_table_like(), value.as_inline_table()) {
            // A table replaces a table key by key, which keeps the comments on the keys that stay.
            let table = item.as_table_like_mut().expect("it is a table");
            let stale: Vec<String> = table.iter().map(|(key, _)| key.into()).collect();
            stale.iter().filter(|key| !entries.contains_key(key)).for_each(|key| drop(table.remove(key)));
            return entries.iter().for_each(|(key, value)| put(item, &[key], value.clone()));
        }
        if let Some(old) = item.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        return *item = value.into();
    };
    if let Some(index) = crate::params::position(key).filter(|&index| item.get(index).is_some()) {
        return put(&mut item[index], rest, value);
    }
    if !item.is_table_like() {
        *item = InlineTable::new().into();
    }
    if item.get(key).is_none() && !rest.is_empty() && item.as_table().is_some_and(|table| !table.is_dotted()) {
        item[key] = super::save::implicit_table();
    }
    put(&mut item[key], rest, value);
}

/// The span of the path on a `#:schema` line among a file's opening comments, if that path is relative.
fn schema_path(text: &str) -> Option<Range<usize>> {
    let mut opening = text.lines().take_while(|line| line.starts_with('#') || line.trim().is_empty());
    let path = opening.find_map(|line| line.strip_prefix("#:schema "))?.trim();
    let start = path.as_ptr().addr() - text.as_ptr().addr();
    let is_relative = !path.is_empty() && !path.contains(':') && !Path::new(path).has_root();
    is_relative.then_some(start..start + path.len())
}

fn path_from(dir: &Path, file: &Path) -> toml_edit::Value {
    relative_path(dir, file).into()
}

/// The path that leads from the folder `dir` to `file`, which need not exist.
pub(crate) fn relative_path(dir: &Path, file: &Path) -> String {
    // `..` leaves the folder that a link leads to, so links are followed, as far as the folders exist.
    let real = |path: &Path| -> PathBuf {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let found =
            path.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
        found.unwrap_or(path)
    };
    let (dir, file) = (real(dir), real(&file.with_file_name(".")).join(file.file_name().unwrap_or_default()));
    let shared = dir.components().zip(file.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let up = dir.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(file.components().skip(shared)).collect::<PathBuf>().to_string_lossy().replace('\\', "/")
}
