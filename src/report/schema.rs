//! Makes a JSON Schema for scenario files from the declarations that validate them.
//!
//! It uses draft-07, the newest version that TOML editors read.

use serde_json::{Map, Value as Json, json};

use crate::model::engine::Engine;
use crate::params::{Field, Limits, Shape, Value};
use crate::scenario;

pub(crate) fn schema(engines: &[Box<dyn Engine>]) -> Json {
    let mut tables: Map<String, Json> =
        scenario::TABLES.iter().map(|name| (name.to_string(), undeclared(name))).collect();
    let models = engines.iter().map(|engine| scenario::Described::model(&**engine));
    for table in models.chain(scenario::described_tables()) {
        let mut schema = of_shape(&table.shape, Limits::NONE, table.defaults.as_ref());
        schema["description"] = table.summary.into();
        tables.insert(table.name.into(), schema);
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "balance-sim scenario",
        "type": "object",
        "properties": tables,
        "additionalProperties": false,
    })
}

/// The schema of a top-level key that has no declaration, because the user chooses the names inside it.
fn undeclared(name: &str) -> Json {
    let table_of =
        |about: &str, values: Json| json!({ "description": about, "type": "object", "additionalProperties": values });
    match name {
        "extends" => json!({ "description": "Another scenario to start from.", "type": "string" }),
        "sweep" => table_of(
            "Each key is an axis: a parameter's path, with an array of values, { from, to, step }, { times } or { names }.",
            json!({ "type": ["array", "object"] }),
        ),
        "cases" => table_of(
            "Each table is an axis of labelled cases.",
            table_of(
                "Each key is a case, which sets parameters by their paths. Its own axes go under `sweep`.",
                json!({ "type": "object" }),
            ),
        ),
        // A path written without quotes makes nested tables.
        "computed" => table_of(
            "Parameters, by path, that a formula works out at every point. A name with no section is a helper.",
            json!({ "type": ["string", "object"] }),
        ),
        "derived" => table_of("More metrics, each a formula on metrics and parameters.", json!({ "type": "string" })),
        "set" => table_of("Values, by path, that hold at every point, as with --set.", json!(true)),
        _ => json!({}),
    }
}

/// The schema of a declared value. No key is `required`, since a file that this one extends may give it.
fn of_shape(shape: &Shape, limits: Limits, default: Option<&Value>) -> Json {
    match shape {
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Whole { .. } => number("integer", limits.on(shape)),
        Shape::Real => number("number", limits),
        Shape::Margin => json!({ "anyOf": [number("number", limits), { "type": "string", "pattern": "%\\s*$" }] }),
        Shape::Text | Shape::File => json!({ "type": "string" }),
        Shape::Choice(words) => json!({ "enum": words }),
        Shape::List { item, length, blank } => json!({
            "type": "array",
            "items": of_shape(item, limits, blank.as_ref()),
            "minItems": length.unwrap_or(0),
            "maxItems": length.unwrap_or(limits.most_entries),
        }),
        Shape::Record(fields) => {
            let property = |field: &Field| {
                (field.key.to_owned(), of_field(field, default.and_then(|table| table.child(field.key))))
            };
            let properties: Map<String, Json> = fields.iter().map(property).collect();
            json!({ "type": "object", "properties": properties, "additionalProperties": false })
        }
        Shape::Named { entry, blank } => json!({
            "type": "object",
            "additionalProperties": of_shape(entry, limits, blank.as_ref()),
            "maxProperties": limits.most_entries,
        }),
        Shape::OneValue(inner) | Shape::Required(inner) => of_shape(inner, limits, default),
        Shape::Either(plain, table) => {
            json!({ "anyOf": [of_shape(plain, limits, default), of_shape(table, limits, default)] })
        }
        Shape::Free => json!({}),
    }
}

fn of_field(field: &Field, default: Option<&Value>) -> Json {
    let mut schema = of_shape(&field.shape, field.limits, default);
    let unit = if field.unit.is_empty() { String::new() } else { format!(" ({})", field.unit) };
    schema["description"] = format!("{}{unit}", field.meaning).into();
    // A table's defaults are given on its own keys.
    let is_table = field.shape.merges() && !matches!(field.shape, Shape::Either(..));
    if let Some(default) = default.filter(|_| !is_table) {
        schema["default"] = default.to_json();
    }
    schema
}

fn number(kind: &str, limits: Limits) -> Json {
    let mut schema = json!({ "type": kind });
    if limits.min.is_finite() {
        schema[if limits.min_excluded { "exclusiveMinimum" } else { "minimum" }] = limits.min.into();
    }
    if limits.max.is_finite() {
        schema["maximum"] = limits.max.into();
    }
    schema
}
