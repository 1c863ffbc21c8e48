//! Lays a file, the files that it extends and `--set` over one another, as one document.

use std::collections::HashMap;
use std::sync::Arc;

use super::address::{Address, AddressMap};
use super::conflicts::BUILT_INS;
use super::node::{Entry, Kind, Node, first_repeated, join};
use super::target::MOST_KEYS;
use super::{data, path};
use crate::error::{Diagnostic, Error, Result};
use crate::model::engine::About;
use crate::params::Shape;
use crate::source::{Place, Source};

const MOST_EXTENDED: usize = 32;

pub(super) struct Layers {
    /// From the file that all the others extend to the scenario's own.
    files: Vec<Arc<Source>>,
    /// The assignments of the command line.
    options: Vec<Arc<Source>>,
}

/// A layer's position among them. A higher one overrides a lower one, and the command line is the highest.
pub(super) type Layer = usize;

impl Layers {
    /// The document in `source`, over everything that it extends and under `assignments`: each a command-line option
    /// and its `PATH=VALUE`.
    pub fn read(source: &Arc<Source>, assignments: &[(&str, String)], models: &[About]) -> Result<(Self, Node)> {
        let mut files = vec![Node::parse(source)?];
        while let Some(base) = files.last().and_then(|file| file.get("extends")) {
            if files.len() > MOST_EXTENDED {
                let message = format!("`extends` goes round in a circle, or through over {MOST_EXTENDED} files");
                return Err(Diagnostic::at(&base.place, message).into());
            }
            files.push(Node::parse(&Source::read_named(&base.place, "extends", base.text("extends")?)?)?);
        }
        let mut layers =
            Self { files: files.iter().rev().map(|file| file.place.source.clone()).collect(), options: Vec::new() };
        let mut root = Node { kind: Kind::Table(Vec::new()), place: files[0].place.clone() };
        for mut file in files.into_iter().rev() {
            flatten_path_keys(&mut file)?;
            inherit_bands(&root, &mut file);
            merge(&mut root, file, MergeRule::Top(models));
        }
        for (option, assignment) in assignments {
            layers.options.push(apply_option(&mut root, option, assignment, models)?);
        }
        layers.drop_unwanted_bands(&mut root);
        // The last assignment wins, so a layer's entries must follow all those of the layers below it.
        if let Some(entries) = root.get_mut("set").and_then(Node::entries_mut) {
            entries.sort_by_key(|entry| layers.of(&entry.node.place));
        }
        layers.add_implied_values(&mut root, models);
        Ok((layers, root))
    }

    /// Adds to the document what other tables imply:
    ///
    /// - an empty section for each model that `[data]` feeds, in case the scenario has none;
    /// - each `built_ins` that `[set]` assigns, in its section, as a model must see it before it makes its defaults.
    fn add_implied_values(&self, root: &mut Node, models: &[About]) {
        let model = |name: &str| models.iter().find(|model| model.name == name);
        let mut implied = Vec::new();
        for into in root.entries_at(&["data"]).iter().filter_map(|table| table.node.get("into")) {
            let keys = path::split(into.text("").unwrap_or_default());
            let empty = Node { kind: Kind::Table(Vec::new()), place: into.place.clone() };
            implied.extend(model(&keys[0]).map(|model| nested(&[model.name], empty, &into.place)));
        }
        for entry in root.entries_at(&["set"]).iter().filter(|entry| entry.key.ends_with(BUILT_INS)) {
            let keys = path::split(&entry.key);
            let is_built_in =
                model(&keys[0]).is_some_and(|model| model.program.is_none()) && root.get(&keys[0]).is_some();
            let written = root.nearest(&keys);
            let is_overridden =
                matches!(written.kind, Kind::Flag(_)) && self.of(&written.place) > self.of(&entry.node.place);
            implied.extend((is_built_in && !is_overridden).then(|| nested(&keys, entry.node.clone(), &entry.place)));
        }
        implied.into_iter().for_each(|layer| merge(root, layer, MergeRule::Top(models)));
    }

    /// The layer in which something is written.
    pub fn of(&self, place: &Place) -> Layer {
        self.files.iter().position(|file| Arc::ptr_eq(file, &place.source)).unwrap_or(self.command_line())
    }

    pub fn sources(&self) -> &[Arc<Source>] {
        &self.files
    }

    pub fn options(&self) -> &[Arc<Source>] {
        &self.options
    }

    pub fn own_file(&self) -> Layer {
        self.files.len() - 1
    }

    pub fn command_line(&self) -> Layer {
        self.files.len()
    }

    /// Drops the bands of the files below the one that says `check.inherit_bands = false`.
    fn drop_unwanted_bands(&self, root: &mut Node) {
        let Some(flag) = inherit_bands_set_false(root) else { return };
        let lowest_kept = self.of(&flag.place).min(self.own_file());
        if let Some(Node { kind: Kind::List(bands), .. }) = root.get_mut("expect") {
            bands.retain(|band| self.of(&band.place) >= lowest_kept);
        }
    }
}

fn inherit_bands_set_false(document: &Node) -> Option<&Node> {
    document.get("check")?.get("inherit_bands").filter(|flag| matches!(flag.kind, Kind::Flag(false)))
}

/// Puts the bands of the layers `below` before a file's own. Any other array replaces the one that it inherits.
fn inherit_bands(below: &Node, file: &mut Node) {
    let mut inherited = match below.get("expect") {
        Some(Node { kind: Kind::List(bands), .. }) => bands.clone(),
        _ => return,
    };
    if let Some(Node { kind: Kind::List(bands), .. }) = file.get_mut("expect") {
        inherited.append(bands);
        *bands = inherited;
    }
}

/// Adds the place of each value that the table of a section writes. A table that merges by key is not itself a value.
pub(super) fn list_written(node: &Node, shape: &Shape, address: Address, written: &mut AddressMap<Place>) {
    if !(matches!(node.kind, Kind::Table(_)) && shape.merges()) {
        return written.insert(address, node.place.clone());
    }
    for entry in node.entries() {
        let shape = shape.child(&entry.key).unwrap_or(&Shape::Free);
        list_written(&entry.node, shape, address.join(std::slice::from_ref(&entry.key)), written);
    }
}

/// Lays one `PATH=VALUE` from the command line over the document, and returns it as a line of TOML.
fn apply_option(root: &mut Node, option: &str, assignment: &str, models: &[About]) -> Result<Arc<Source>> {
    let (path, value) = assignment.split_once('=').ok_or_else(|| {
        Error::input(format!("{option} {assignment}: expected PATH=VALUE, as in `--set model.parameter=5`"))
    })?;
    let (path, value) = (path.trim(), value.trim());
    // A word needs no quotes, which the shell would take off anyway.
    let needs_quotes = value.parse::<toml_edit::Value>().is_err() && !value.starts_with(['{', '[']);
    let value = if needs_quotes { toml_edit::Value::from(value).to_string() } else { value.into() };
    let line = format!("{} = {value}", toml_edit::Value::from(path));
    let source = Source::new(option, line);
    let entry = Node::parse(&source)?.entries()[0].clone();

    if let Some(cases) = root.get_mut("cases").and_then(|cases| cases.get_mut(path)) {
        return keep_one_case(cases, &entry).map(|()| source);
    }
    let keys = table_keys(path).unwrap_or_else(|| vec!["set", path]);
    let layer = nested(&keys, entry.node, &entry.place);
    // The last assignment wins, so one that repeats an earlier path must move to the end.
    if let Some(earlier) = root.get_mut("set").and_then(Node::entries_mut) {
        earlier.retain(|earlier| &*earlier.key != path);
    }
    merge(root, layer, MergeRule::Top(models));
    Ok(source)
}

/// The keys of the document that the path of a `--set` names, or none if it names a parameter or a cell.
///
/// In a table whose keys are paths, the rest of the path is one key, quoted or not: `sweep.economy.speed` gives `sweep`
/// and `economy.speed`.
pub(super) fn table_keys(path: &str) -> Option<Vec<&str>> {
    let most_keys = match path.split('.').collect::<Vec<_>>()[..] {
        ["sweep" | "set" | "computed", _, ..] => 2,
        ["data", _, "columns", ..] => 4,
        ["data", ..] if !data::is_own_key(&path::split(path)) => return None,
        ["sample" | "tune", "vary", _, ..] => 3,
        ["cases", _, ..] => 4,
        [table, _, ..] if super::TABLES.contains(&table) => MOST_KEYS,
        _ => return None,
    };
    Some(path.splitn(most_keys, '.').map(unquoted).collect())
}

/// A document with `node` at these keys, as if they were written at `place`.
fn nested(keys: &[impl AsRef<str>], node: Node, place: &Place) -> Node {
    keys.iter().rev().fold(node, |node, key| Node {
        kind: Kind::Table(vec![Entry { key: key.as_ref().into(), dotted: false, place: place.clone(), node }]),
        place: place.clone(),
    })
}

fn unquoted(key: &str) -> &str {
    key.strip_prefix('"').and_then(|key| key.strip_suffix('"')).unwrap_or(key)
}

/// Applies `--set AXIS=LABEL`, which drops the other cases of that axis.
fn keep_one_case(cases: &mut Node, choice: &Entry) -> Result<()> {
    let label = choice.node.text(&choice.key).unwrap_or(choice.node.place.text());
    if cases.get(label).is_none() {
        let known: Vec<&str> = cases.entries().iter().map(|case| &*case.key).collect();
        let chosen = Entry { key: label.into(), place: choice.node.place.clone(), ..choice.clone() };
        return Err(chosen.unknown(&join("cases", &choice.key), &known));
    }
    cases.entries_mut().into_iter().for_each(|cases| cases.retain(|case| &*case.key == label));
    Ok(())
}

/// How the tables at one place in the document combine.
#[derive(Clone, Copy)]
enum MergeRule<'a> {
    /// The top of the document, where each key has a rule of its own.
    Top(&'a [About]),
    /// Inside a section, where the parameter's shape says whether tables merge.
    Shaped(&'a Shape),
    /// By key, for this many levels; below them a table is one value.
    Levels(u8),
}

impl<'a> MergeRule<'a> {
    fn merges(self) -> bool {
        match self {
            Self::Top(_) => true,
            Self::Shaped(shape) => shape.merges(),
            Self::Levels(levels) => levels > 0,
        }
    }

    /// The rule for the value of `key`.
    fn under(self, key: &str) -> Self {
        match (self, key) {
            (Self::Top(_), "sweep" | "set" | "computed") => Self::Levels(1),
            (Self::Top(_), "cases" | "data") => Self::Levels(3),
            (Self::Top(models), _) => {
                let model = models.iter().find(|model| model.name == key);
                model.map_or(Self::Levels(2), |model| Self::Shaped(&model.shape))
            }
            // A case's own sweep merges by path, as the scenario's does.
            (Self::Levels(1), "sweep") => Self::Levels(1),
            (Self::Shaped(shape), _) => shape.child(key).map_or(Self::Levels(0), Self::Shaped),
            (Self::Levels(levels), _) => Self::Levels(levels - 1),
        }
    }
}

/// Lays `above` over `below`. Tables merge by key where the rule allows, and anything else is replaced.
fn merge(below: &mut Node, above: Node, rule: MergeRule) {
    match (&mut below.kind, above.kind) {
        (Kind::Table(entries), Kind::Table(above)) if rule.merges() => {
            let index: HashMap<_, _> = entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
            for entry in above {
                match index.get(&entry.key) {
                    Some(&at) => merge(&mut entries[at].node, entry.node, rule.under(&entry.key)),
                    None => entries.push(entry),
                }
            }
        }
        (_, kind) => *below = Node { kind, place: above.place },
    }
}

/// TOML reads `a.b = 1` as nested tables and `"a.b" = 1` as one key. In the tables whose keys are paths, this turns
/// the nested form into the single key.
fn flatten_path_keys(root: &mut Node) -> Result<()> {
    let leads_to_axes = |entry: &Entry| !entry.node.entries().is_empty() && !super::domain::is_domain(&entry.node);
    for table in root.entries_mut().into_iter().flatten() {
        match &*table.key {
            "sweep" => flatten(&mut table.node, leads_to_axes)?,
            "computed" => flatten(&mut table.node, |entry| !entry.node.entries().is_empty())?,
            "set" => flatten(&mut table.node, |entry| entry.dotted)?,
            "sample" | "tune" => table.node.get_mut("vary").map_or(Ok(()), |vary| flatten(vary, leads_to_axes))?,
            "cases" => {
                for axis in table.node.entries_mut().into_iter().flatten() {
                    for case in axis.node.entries_mut().into_iter().flatten() {
                        flatten(&mut case.node, |entry| entry.dotted && &*entry.key != "sweep")?;
                        case.node.get_mut("sweep").map_or(Ok(()), |sweep| flatten(sweep, leads_to_axes))?;
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Replaces each entry that `is_nested` with its own entries, under their joined keys.
pub(crate) fn flatten(table: &mut Node, is_nested: impl Fn(&Entry) -> bool) -> Result<()> {
    let Some(entries) = table.entries_mut() else { return Ok(()) };
    let mut pending = std::mem::take(entries);
    while let Some(entry) = pending.pop() {
        if !is_nested(&entry) {
            entries.push(entry);
            continue;
        }
        let children = entry.node.entries().iter().cloned();
        pending.extend(children.map(|child| Entry { key: join(&entry.key, &child.key).into(), ..child }));
    }
    entries.sort_by_key(|entry| entry.place.span.start);
    match first_repeated(entries) {
        Some(twice) => Err(Diagnostic::at(&twice.place, format!("`{}` is written twice", twice.key)).into()),
        None => Ok(()),
    }
}
