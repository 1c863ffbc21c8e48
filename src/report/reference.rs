//! A model's parameters and metrics in words, from their one description: for `params`, `init` and the manual.

use crate::model::Metric;
use crate::model::engine::{About, Engine};
use crate::params::{Field, Shape, Value};
use crate::scenario::Described;
use crate::scenario::check::expectation;
use crate::scenario::node::join;

const BUILT_IN: &str = "Built in.";

/// One parameter, or one built-in entry of a named table.
struct Line {
    /// Within its section. `NAME` stands for a user's name, and `N` for a place in an array.
    path: String,
    default: Option<String>,
    unit: &'static str,
    limits: String,
    meaning: String,
    assumed: bool,
    /// It can be written as it stands, and is no table of other parameters.
    is_settable: bool,
}

/// A table of parameters, and for a model its metrics.
pub(crate) struct Reference {
    name: &'static str,
    summary: &'static str,
    starter_sweep: &'static str,
    lines: Vec<Line>,
    metrics: Vec<Metric>,
}

impl Reference {
    pub fn of_model(engine: &dyn Engine) -> Self {
        let About { starter_sweep, metrics, .. } = engine.about();
        Self { starter_sweep, metrics, ..Self::of_table(Described::model(engine)) }
    }

    pub fn of_table(Described { name, summary, shape, defaults }: Described) -> Self {
        let mut lines = Vec::new();
        list_inside("", &shape, defaults.as_ref(), true, &mut lines);
        Self { name, summary, starter_sweep: "", lines, metrics: Vec::new() }
    }

    pub fn plain(&self) -> String {
        let mut text = format!("[{}]  {}\n\n", self.name, self.summary);
        for line in &self.lines {
            let default = line.default.as_ref().map_or(String::new(), |default| format!(" = {default}"));
            text += &format!("{}.{}{default}\n    {}{}\n", self.name, line.path, line.meaning, line.facts());
        }
        text += if self.metrics.is_empty() { "" } else { "\nMetrics\n\n" };
        for metric in &self.metrics {
            text += &format!("{}\n    {}{}\n", metric.name, metric.meaning, in_brackets(&[&kind(metric)]));
        }
        text
    }

    pub fn markdown(&self) -> String {
        let row = |cells: &[&str]| {
            format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
        };
        let mut text = format!("## `[{}]`\n\n{}\n", self.name, self.summary);
        if !self.lines.is_empty() {
            text += &format!("\n{}{}", row(&["key", "default", "unit", "limits", "meaning"]), row(&["---"; 5]));
        }
        for line in &self.lines {
            let default = line.default.as_ref().map_or(String::new(), |default| format!("`{default}`"));
            let default = default + if line.assumed { " †" } else { "" };
            text += &row(&[&format!("`{}`", line.path), default.trim(), line.unit, &line.limits, &line.meaning]);
        }
        if !self.metrics.is_empty() {
            text += &format!("\n{}{}", row(&["metric", "unit", "meaning"]), row(&["---"; 3]));
        }
        self.metrics
            .iter()
            .fold(text, |text, metric| text + &row(&[&format!("`{}`", metric.name), &kind(metric), &metric.meaning]))
    }

    /// A scenario that runs as it is, with the parameters in comments.
    pub fn starter(&self, program: &str) -> String {
        let Self { name, summary, starter_sweep, .. } = self;
        // Only an outside program leaves its metrics undeclared.
        let (outside, advice) = match self.metrics[..] {
            [] => (" -- PROGRAM", "Write your program's parameters here."),
            _ => ("", "Each value below is the default. Take off its `#` to change it."),
        };
        let mut text = format!(
            "# {summary}\n#\n# Save this as {name}.toml, and play it with `{program} run {name}.toml{outside}`.\n\
             # `{program} params {name}` lists every parameter and metric.\n\n\
             [run]\n# Matches a point. Every point plays the same seeds.\nseeds = 1000\n\n\
             [{name}]\n# {advice}\n"
        );
        for line in &self.lines {
            if !line.is_settable {
                let has_built_in = |entry: &Line| {
                    entry.is_settable
                        && entry.meaning == BUILT_IN
                        && entry.path.rsplit_once('.').is_some_and(|(table, _)| table == line.path)
                };
                if self.lines.iter().any(has_built_in) {
                    text += &format!("\n# {}\n", line.meaning);
                }
                continue;
            }
            let default = line.default.as_deref().unwrap_or_default();
            text += &match &*line.meaning {
                BUILT_IN => format!("# {} = {default}\n", line.path),
                meaning => format!("\n# {meaning}{}\n# {} = {default}\n", line.facts(), line.path),
            };
        }
        let sweep = "[sweep]\n# Each key is a parameter's path, with a list of values or { from, to, step }.";
        format!("{text}\n{sweep}\n{}\n", starter_sweep.trim())
    }
}

impl Line {
    fn facts(&self) -> String {
        in_brackets(&[self.unit, &self.limits, if self.assumed { "the default is assumed" } else { "" }])
    }
}

fn in_brackets(facts: &[&str]) -> String {
    let facts: Vec<&str> = facts.iter().copied().filter(|fact| !fact.is_empty()).collect();
    if facts.is_empty() { String::new() } else { format!(" ({})", facts.join("; ")) }
}

fn kind(metric: &Metric) -> String {
    let facts =
        [&*metric.unit, if metric.yes_no { "1 or 0" } else { "" }, if metric.optional { "may be empty" } else { "" }];
    facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(", ")
}

fn toml(value: &Value) -> String {
    value.to_toml(&mut |file| file.file_name().into()).to_string()
}

/// Lists what lies under `path`. Those parameters are `settable` if no placeholder stands above them.
fn list_inside(path: &str, shape: &Shape, value: Option<&Value>, settable: bool, lines: &mut Vec<Line>) {
    match shape.interior() {
        Shape::Record(fields) => {
            for field in fields {
                list_field(
                    &join(path, field.key),
                    field,
                    value.and_then(|value| value.child(field.key)),
                    settable,
                    lines,
                );
            }
        }
        Shape::List { item, blank, .. } => list_inside(&join(path, "N"), item, blank.as_ref(), false, lines),
        Shape::Named { entry, blank } => {
            list_inside(&join(path, "NAME"), entry, blank.as_ref(), false, lines);
            for (name, built_in) in value.filter(|_| shape.merges() && entry.merges()).map_or(&[][..], Value::entries) {
                let is_own = |(key, value): &&(_, Value)| {
                    blank.as_ref().and_then(|blank| blank.child(key as &crate::params::Name)) != Some(value)
                };
                let default = Some(toml(&Value::Table(built_in.entries().iter().filter(is_own).cloned().collect())));
                let (path, limits, meaning) = (join(path, name), String::new(), BUILT_IN.into());
                lines.push(Line { path, default, unit: "", limits, meaning, assumed: false, is_settable: settable });
            }
        }
        _ => {}
    }
}

fn list_field(path: &str, field: &Field, value: Option<&Value>, settable: bool, lines: &mut Vec<Line>) {
    let Field { shape, unit, assumed, .. } = field;
    let is_group = match shape {
        Shape::Record(_) => true,
        Shape::Named { entry, .. } => entry.merges() || matches!(**entry, Shape::OneValue(_)),
        _ => false,
    };
    let required = if matches!(shape, Shape::Required(_)) { "; required" } else { "" };
    lines.push(Line {
        path: path.into(),
        default: value.filter(|_| !is_group).map(toml),
        unit,
        limits: expectation(shape, field.limits) + required,
        meaning: field.meaning.into(),
        assumed: *assumed,
        is_settable: settable && !is_group && value.is_some(),
    });
    list_inside(path, shape, value, settable && is_group, lines);
}
