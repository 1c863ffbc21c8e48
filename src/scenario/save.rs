//! The scenario as run: one self-contained file, with every default spelt out and its inputs beside it.

use std::sync::Arc;

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table};

use super::Scenario;
use super::node::{Kind, Node};
use super::selector::Setting;
use crate::params::Value;
use crate::source::Source;

/// A scenario's files, by their paths in a results folder.
pub(crate) struct Saved {
    /// The comment at the head of the scenario, which has no bearing on results.
    pub heading: String,
    pub toml: String,
    pub inputs: Vec<(String, Vec<u8>)>,
}

impl Scenario {
    /// The files that play the same matches again. `[[expect]]`, `[check]`, `[tune]` and `run.watch` change no match, and
    /// are left out.
    pub(crate) fn save(&self, seeds: u32) -> Saved {
        let (mut document, mut writer) = (DocumentMut::new(), Writer::new(self));
        let mut run = Table::new();
        run["seeds"] = i64::from(seeds).into();
        run["first_seed"] = self.run.first_seed.into();
        for key in ["only", "points", "timeline_s", "precision", "allow_failures", "repeatable"] {
            let is_dropped = key == "precision" && self.run.precision.is_none();
            if let Some(node) = self.root.get_path(&["run", key]).filter(|_| !is_dropped) {
                run[key] = writer.node(node).into();
            }
        }
        document["run"] = run.into();
        for (index, section) in self.sections.iter().enumerate() {
            let values = section.values.as_ref().map(|values| writer.value(&self.without_fed_rows(index, values)));
            document[section.about.name] = unfold(values.unwrap_or(InlineTable::new().into()), 2);
        }
        for (key, depth) in [("sample", 2), ("cases", 2), ("sweep", 1), ("matchups", 1), ("derived", 1), ("metrics", 2)]
        {
            if let Some(node) = self.root.get(key) {
                document[key] = unfold(writer.node(node), depth);
            }
        }
        for table in self.table("data").unwrap_or_default() {
            document.entry("data").or_insert_with(implicit_table)[&*table.key] = unfold(writer.node(&table.node), 1);
        }
        for computed in self.computed.definitions() {
            document.entry("computed").or_insert_with(implicit_table)[&computed.name] =
                writer.node(&computed.node).into();
        }
        self.save_assignments(&mut document, &mut writer);
        let lines = self.source.text().lines().take_while(|line| line.starts_with('#'));
        let heading: String = lines.filter(|line| !line.starts_with("#:")).flat_map(|line| [line, "\n"]).collect();
        Saved { heading, toml: document.to_string(), inputs: writer.into_files() }
    }

    /// Writes the assignments that the sections' values do not already show: those that an axis would undo, and those to
    /// cells and to what cells feed. One that an axis overrides goes in a file of its own, which the scenario extends.
    fn save_assignments(&self, document: &mut DocumentMut, writer: &mut Writer) {
        let in_data = self.assigned.iter().filter(|setting| self.is_in_data(&setting.address));
        let mut inherited = DocumentMut::new();
        for Setting { address, value, .. } in in_data.chain(&self.pins) {
            let file = if self.pinned.overlaps(address) { &mut *document } else { &mut inherited };
            file.entry("set").or_insert_with(implicit_table)[&self.name_of(address)] = writer.value(value).into();
        }
        if !inherited.is_empty() {
            document["extends"] = writer.reference(&Source::new("inherited.toml", inherited.to_string())).into();
        }
    }

    /// What decides a tuning and is not saved: `[tune]`, the files that it names, and the pinned paths.
    pub(crate) fn tuning_as_text(&self) -> String {
        let mut writer = Writer::new(self);
        let table = self.root.get("tune").map(|table| writer.node(table).to_string());
        let pinned = self.assigned.iter().map(|setting| self.name_of(&setting.address));
        table.into_iter().chain(pinned).chain(writer.files.iter().map(|(_, file)| file.text().into())).collect()
    }
}

/// A table that gets a header only if it has values of its own.
pub(super) fn implicit_table() -> Item {
    let mut table = Table::new();
    table.set_implicit(true);
    table.into()
}

/// Writes the outer `depth` levels of tables under headers, and deeper ones inline.
fn unfold(value: toml_edit::Value, depth: u8) -> Item {
    let toml_edit::Value::InlineTable(inline) = value else { return value.into() };
    let is_nested = inline.iter().any(|(_, value)| value.is_inline_table());
    let entries = inline.into_iter().map(|(key, value)| {
        let is_large =
            value.as_inline_table().is_some_and(|table| table.iter().any(|(_, inner)| inner.is_inline_table()));
        (key, if depth > 1 && is_large { unfold(value, depth - 1) } else { value.into() })
    });
    let mut table: Table = entries.collect();
    table.set_implicit(is_nested);
    table.into()
}

/// Turns values back into TOML, and collects the files that they name.
struct Writer {
    /// Each with its path under `inputs/`.
    files: Vec<(String, Arc<Source>)>,
    /// Numbers are written as they were spelt, since a free-form parameter may take `1.10` as text.
    keeps_spelling: bool,
}

impl Writer {
    fn new(scenario: &Scenario) -> Self {
        Self { files: Vec::new(), keeps_spelling: scenario.program().is_some() || scenario.root.get("data").is_some() }
    }

    /// The path under `inputs/` of the copy of a file, which is added to `files` if it is new.
    fn path_for(&mut self, file: &Arc<Source>) -> String {
        let name = file.path.file_name().unwrap_or_default();
        let mut namesakes = self.files.iter().filter(|(_, other)| other.path.file_name() == Some(name));
        if let Some((path, _)) = namesakes.clone().find(|(_, other)| other == file) {
            return path.clone();
        }
        // A file keeps its name, which a cell may show, so namesakes go in folders of their own.
        let folder = namesakes.next().map_or(String::new(), |_| format!("{}/", namesakes.count() + 2));
        let path = format!("{folder}{}", name.to_string_lossy());
        self.files.push((path.clone(), file.clone()));
        path
    }

    fn reference(&mut self, file: &Arc<Source>) -> toml_edit::Value {
        format!("inputs/{}", self.path_for(file)).into()
    }

    fn value(&mut self, value: &Value) -> toml_edit::Value {
        value.to_toml(&mut |file| self.reference(&file.0))
    }

    fn node(&mut self, node: &Node) -> toml_edit::Value {
        match &node.kind {
            Kind::Flag(flag) => (*flag).into(),
            Kind::Whole(_) | Kind::Real(_)
                if self.keeps_spelling
                    && let Ok(number) = node.place.text().parse() =>
            {
                number
            }
            Kind::Whole(whole) => (*whole).into(),
            Kind::Real(real) => (*real).into(),
            Kind::Text(text) => node.place.named_file().map_or_else(|| (&**text).into(), |file| self.reference(&file)),
            Kind::List(items) => items.iter().map(|item| self.node(item)).collect::<Array>().into(),
            Kind::Table(entries) => {
                entries.iter().map(|entry| (&*entry.key, self.node(&entry.node))).collect::<InlineTable>().into()
            }
        }
    }

    /// The path and bytes of each copy. A file that names others, as a table of points may name maps, is rewritten to
    /// name their copies, which are added in turn.
    fn into_files(mut self) -> Vec<(String, Vec<u8>)> {
        let mut files = Vec::new();
        while let Some((path, file)) = self.files.get(files.len()).cloned() {
            let (mut text, mut copied) = (String::new(), 0);
            let up = if path.contains('/') { "../" } else { "" };
            for (span, named) in file.named_files() {
                text += &format!("{}{up}{}", &file.text()[copied..span.start], self.path_for(&named));
                copied = span.end;
            }
            let bytes = if copied == 0 { file.bytes.clone() } else { (text + &file.text()[copied..]).into() };
            files.push((format!("inputs/{path}"), bytes));
        }
        files
    }
}
