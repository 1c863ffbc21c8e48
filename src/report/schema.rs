//! A JSON Schema for scenario files, from the descriptions that validate them. It is draft-07, the
//! newest that TOML editors read.

use serde_json::{Map, Value as Json, json};

use crate::model::engine::Engine;
use crate::params::{Limits, Shape, Value};
use crate::scenario;

pub(crate) fn schema(engines: &[Box<dyn Engine>]) -> Json {
    let paths =
        |about: &str, values: Json| json!({ "description": about, "type": "object", "additionalProperties": values });
    let mut tables: Map<String, Json> = scenario::TABLES.iter().map(|name| (name.to_string(), json!({}))).collect();
    tables["extends"] = json!({ "description": "Another scenario to start from.", "type": "string" });
    tables["sweep"] = paths(
        "Each key is an axis: a parameter's path, with an array of values, { from, to, step } or { times }.",
        json!({ "type": ["array", "object"] }),
    );
    tables["cases"] = paths(
        "Each table is an axis of labelled cases.",
        paths("Each key is a case, which sets parameters by their paths.", json!({ "type": "object" })),
    );
    tables["derived"] = paths("More metrics, each a formula on metrics and parameters.", json!({ "type": "string" }));
    tables["set"] = paths("Values, by path, that hold at every point, as with --set.", json!(true));
    let models = engines.iter().map(|engine| scenario::Described::model(&**engine));
    for table in models.chain(scenario::described_tables()) {
        let mut schema = of(&table.shape, Limits::NONE, table.defaults.as_ref());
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

/// No key is `required`, since another layer may give it.
fn of(shape: &Shape, limits: Limits, default: Option<&Value>) -> Json {
    match shape {
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Whole { .. } => number("integer", limits.on(shape)),
        Shape::Real => number("number", limits),
        Shape::Margin => json!({ "anyOf": [number("number", limits), { "type": "string", "pattern": "%\\s*$" }] }),
        Shape::Text | Shape::File => json!({ "type": "string" }),
        Shape::Choice(words) => json!({ "enum": words }),
        Shape::List { item, length, blank } => json!({
            "type": "array",
            "items": of(item, limits, blank.as_ref()),
            "minItems": length.unwrap_or(0),
            "maxItems": length.unwrap_or(limits.most_entries),
        }),
        Shape::Record(fields) => {
            let properties = fields.iter().map(|field| {
                let default = default.and_then(|table| table.child(field.key));
                let mut schema = of(&field.shape, field.limits, default);
                let unit = if field.unit.is_empty() { String::new() } else { format!(" ({})", field.unit) };
                schema["description"] = format!("{}{unit}", field.meaning).into();
                if let Some(default) =
                    default.filter(|_| !field.shape.merges() || matches!(field.shape, Shape::Either(..)))
                {
                    schema["default"] = default.to_json();
                }
                (field.key.to_owned(), schema)
            });
            json!({ "type": "object", "properties": properties.collect::<Map<_, _>>(), "additionalProperties": false })
        }
        Shape::Named { entry, blank } => json!({
            "type": "object",
            "additionalProperties": of(entry, limits, blank.as_ref()),
            "maxProperties": limits.most_entries,
        }),
        Shape::OneValue(inner) | Shape::Required(inner) => of(inner, limits, default),
        Shape::Either(plain, table) => json!({ "anyOf": [of(plain, limits, default), of(table, limits, default)] }),
        Shape::Free => json!({}),
    }
}

fn number(kind: &str, limits: Limits) -> Json {
    let mut schema = json!({ "type": kind });
    let bounds =
        [(if limits.min_excluded { "exclusiveMinimum" } else { "minimum" }, limits.min), ("maximum", limits.max)];
    bounds.into_iter().filter(|(_, bound)| bound.is_finite()).for_each(|(key, bound)| schema[key] = bound.into());
    schema
}
