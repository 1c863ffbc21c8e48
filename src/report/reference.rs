//! Describes a table's parameters and a model's metrics in words, for `params`, `init` and the manual.
//!
//! Everything here comes from the declarations that also validate a scenario, so the two cannot disagree.

use std::path::Path;

use crate::model::Metric;
use crate::model::engine::{About, Engine};
use crate::params::{Field, Name, Shape, Value};
use crate::scenario::Described;
use crate::scenario::check::expectation;
use crate::scenario::node::join;
use crate::text::{one_line, quote};

/// One parameter, or one built-in entry of a named table, such as the weapon `shotgun`.
struct Entry {
    /// Its path inside the table. `NAME` stands for a name that the user chooses, and `N` for a place in an array.
    path: String,
    default: Option<String>,
    unit: &'static str,
    limits: String,
    meaning: String,
    /// The default is an assumption, not a value from the game.
    assumed: bool,
    /// It is a built-in entry of a named table, and not a parameter.
    is_built_in: bool,
    /// `path = default` is a valid line of a scenario.
    is_settable: bool,
}

/// The description of one top-level table of a scenario.
pub(crate) struct Reference {
    name: &'static str,
    summary: &'static str,
    /// The axes that `init` writes under `[sweep]`.
    starter_sweep: &'static str,
    entries: Vec<Entry>,
    /// Empty unless the table is a Rust model's.
    metrics: Vec<Metric>,
}

impl Reference {
    pub fn of_model(engine: &dyn Engine) -> Self {
        let About { starter_sweep, mut metrics, possible_extra_metrics, .. } = engine.about();
        metrics.extend(possible_extra_metrics);
        Self { starter_sweep, metrics, ..Self::of_table(Described::model(engine)) }
    }

    pub fn of_table(Described { name, summary, shape, defaults }: Described) -> Self {
        let mut entries = Vec::new();
        list_children("", &shape, defaults.as_ref(), true, &mut entries);
        Self { name, summary, starter_sweep: "", entries, metrics: Vec::new() }
    }

    /// The description as text for a terminal.
    pub fn plain(&self) -> String {
        let mut text = format!("[{}]  {}\n\n", self.name, self.summary);
        for entry in &self.entries {
            let default = entry.default.as_ref().map_or(String::new(), |default| format!(" = {default}"));
            text += &format!("{}.{}{default}\n    {}\n", self.name, entry.path, entry.explanation());
        }
        if !self.metrics.is_empty() {
            text += "\nMetrics\n\n";
        }
        for metric in &self.metrics {
            text += &format!("{}\n    {}{}\n", metric.name, metric.meaning, in_brackets(&[&unit_and_kind(metric)]));
        }
        text
    }

    /// The description as a section of the manual.
    pub fn markdown(&self) -> String {
        let mut text = format!("## `[{}]`\n\n{}\n", self.name, self.summary);
        if !self.entries.is_empty() {
            text += &markdown_header(&["key", "default", "unit", "limits", "meaning"]);
        }
        for entry in &self.entries {
            let mut default = entry.default.as_ref().map_or(String::new(), |default| format!("`{default}`"));
            if entry.assumed {
                default += " †";
            }
            let key = format!("`{}`", entry.path);
            text += &markdown_row(&[&key, default.trim(), entry.unit, &entry.limits, &entry.meaning]);
        }
        if !self.metrics.is_empty() {
            text += &markdown_header(&["metric", "unit", "meaning"]);
        }
        for metric in &self.metrics {
            text += &markdown_row(&[&format!("`{}`", metric.name), &unit_and_kind(metric), &metric.meaning]);
        }
        text
    }

    /// A scenario that runs as it is, with the parameters in comments. `file` is where it is being saved, if known.
    pub fn starter(&self, program: &str, file: Option<&Path>) -> String {
        let Self { name, summary, starter_sweep, .. } = self;
        let (first_step, file) = match file {
            Some(file) => ("Play it".into(), quote(&*one_line(&file.to_string_lossy()))),
            None => (format!("Save this as {name}.toml, and play it"), format!("{name}.toml")),
        };
        // Only an outside program leaves its metrics undeclared.
        let is_outside_program = self.metrics.is_empty();
        let (instructions, parameters) = if is_outside_program {
            let instructions = format!(
                "# {first_step} with `{program} run {file} -- PROGRAM`.\n\
                 # `{program} init {name} --lang python` prints a program to start from."
            );
            (instructions, "# Write your program's parameters here.\narmour = 0\n".into())
        } else {
            let instructions = format!(
                "# {first_step} with `{program} run {file}`.\n\
                 # `{program} params {name}` lists every parameter and metric."
            );
            (instructions, self.defaults_as_comments())
        };
        format!(
            "# {summary}\n#\n{instructions}\n\n\
             [run]\n# Matches to play at each point. Every point plays the same seeds.\nseeds = 1000\n\n\
             [{name}]\n{parameters}\n\
             [sweep]\n# Each key is a parameter's path, with a list of values or {{ from, to, step }}.\n{}\n",
            starter_sweep.trim()
        )
    }

    fn defaults_as_comments(&self) -> String {
        let mut text = String::from("# Each value below is the default. Take off its `#` to change it.\n");
        for entry in &self.entries {
            if entry.is_settable {
                if !entry.is_built_in {
                    text += &format!("\n# {}\n", entry.explanation());
                }
                text += &format!("# {} = {}\n", entry.path, entry.default.as_deref().unwrap_or_default());
            } else if self.entries.iter().any(|child| child.is_settable && child.is_built_in_of(entry)) {
                // A named table's meaning heads the list of its built-in entries.
                text += &format!("\n# {}\n", entry.meaning);
            }
        }
        text
    }
}

impl Entry {
    /// The meaning, followed by the unit and limits.
    fn explanation(&self) -> String {
        let assumed = if self.assumed { "the default is assumed" } else { "" };
        format!("{}{}", self.meaning, in_brackets(&[self.unit, &self.limits, assumed]))
    }

    fn is_built_in_of(&self, table: &Self) -> bool {
        self.is_built_in && self.path.rsplit_once('.').is_some_and(|(parent, _)| parent == table.path)
    }
}

fn markdown_row(cells: &[&str]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn markdown_header(titles: &[&str]) -> String {
    format!("\n{}{}", markdown_row(titles), markdown_row(&vec!["---"; titles.len()]))
}

fn join_nonempty(parts: &[&str], separator: &str) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

fn in_brackets(notes: &[&str]) -> String {
    let notes = join_nonempty(notes, "; ");
    if notes.is_empty() { notes } else { format!(" ({notes})") }
}

fn unit_and_kind(metric: &Metric) -> String {
    let yes_no = if metric.yes_no { "1 or 0" } else { "" };
    let optional = if metric.optional { "may be empty" } else { "" };
    join_nonempty(&[&metric.unit, yes_no, optional], ", ")
}

fn as_toml(value: &Value) -> String {
    value.to_toml(&mut |file| file.file_name().into()).to_string()
}

/// Adds an entry for everything under `path`. `settable` is false under a `NAME` or an `N`, which are not real keys.
fn list_children(path: &str, shape: &Shape, value: Option<&Value>, settable: bool, entries: &mut Vec<Entry>) {
    match shape.interior() {
        Shape::Record(fields) => {
            for field in fields {
                let default = value.and_then(|value| value.child(field.key));
                list_field(&join(path, field.key), field, default, settable, entries);
            }
        }
        Shape::List { item, blank, .. } => list_children(&join(path, "N"), item, blank.as_ref(), false, entries),
        Shape::Named { entry, blank } => {
            list_children(&join(path, "NAME"), entry, blank.as_ref(), false, entries);
            if let Some(table) = value.filter(|_| shape.merges() && entry.merges()) {
                for (name, built_in) in table.entries() {
                    entries.push(built_in_entry(join(path, name), built_in, blank.as_ref(), settable));
                }
            }
        }
        _ => {}
    }
}

/// Shows only the keys in which `value` differs from `blank`, the value that a new entry starts with.
fn built_in_entry(path: String, value: &Value, blank: Option<&Value>, is_settable: bool) -> Entry {
    let differs = |(key, value): &&(Name, Value)| blank.and_then(|blank| blank.child(key)) != Some(value);
    let differences = Value::Table(value.entries().iter().filter(differs).cloned().collect());
    Entry {
        path,
        default: Some(as_toml(&differences)),
        unit: "",
        limits: String::new(),
        meaning: "Built in.".into(),
        assumed: false,
        is_built_in: true,
        is_settable,
    }
}

fn list_field(path: &str, field: &Field, value: Option<&Value>, settable: bool, entries: &mut Vec<Entry>) {
    let Field { shape, unit, assumed, .. } = field;
    // A group is a table whose keys are set one by one. Each key shows its own default, so the group shows none.
    let is_group = match shape {
        Shape::Record(_) => true,
        Shape::Named { entry, .. } => entry.merges() || matches!(**entry, Shape::OneValue(_)),
        _ => false,
    };
    let required = if matches!(shape, Shape::Required(_)) { "; required" } else { "" };
    entries.push(Entry {
        path: path.into(),
        default: value.filter(|_| !is_group).map(as_toml),
        unit,
        // What takes any value has no limits worth listing.
        limits: if matches!(shape, Shape::Free) { String::new() } else { expectation(shape, field.limits) } + required,
        meaning: field.meaning.into(),
        assumed: *assumed,
        is_built_in: false,
        is_settable: settable && !is_group && value.is_some(),
    });
    list_children(path, shape, value, settable && is_group, entries);
}
