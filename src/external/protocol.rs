//! The lines themselves: `{"seed": 7, "params": {...}}` out, and an object of metrics back.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;

use crate::model::MOST_METRICS;
use crate::model::Metric;
use crate::params::Value;
use crate::text::{one_line, shorten};

const MOST_NAME_BYTES: usize = 100;
/// How many metrics the end of a run shows.
const HEADLINES: usize = 4;

/// All of a request that follows its seed.
#[derive(Default)]
pub(super) struct Request(String);

impl Request {
    const HEAD: &str = "{\"seed\":";

    pub fn new(params: &Value) -> Self {
        Self(format!(",\"params\":{}}}\n", params.to_json()))
    }

    /// About how long a line is.
    pub fn bytes(&self) -> usize {
        Self::HEAD.len() + self.0.len()
    }

    pub fn lines(&self, seeds: Range<u64>) -> String {
        let mut lines = String::new();
        seeds.for_each(|seed| lines.extend([Self::HEAD, itoa::Buffer::new().format(seed), &self.0]));
        lines
    }
}

/// A reply's metrics, each a number, a boolean or null.
///
/// They are sorted by name, as many languages write a table's keys in an order that changes from one process
/// to the next, and the columns of a resumed run or of two shards must agree.
pub(super) struct Reply {
    metrics: Vec<(String, Json)>,
    /// The seed that it says it answers, if it says.
    seed: Option<Json>,
}

impl Reply {
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        // .NET may start its output with a byte-order mark.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        let Entries(mut metrics) = serde_json::from_slice(line).map_err(|cause| not_an_object(line, &cause))?;
        metrics.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some([(name, _), _]) = metrics.array_windows().find(|[first, second]| first.0 == second.0) {
            return Err(format!("the reply has {} twice", quoted(name)));
        }
        let seed = metrics.iter().position(|(name, _)| name == "seed").map(|at| metrics.remove(at).1);
        if !(1..=MOST_METRICS).contains(&metrics.len()) {
            return Err(format!("the reply has {} metrics, and must have from 1 to {MOST_METRICS}", metrics.len()));
        }
        for (name, value) in &metrics {
            if name.trim().is_empty() || name.len() > MOST_NAME_BYTES || name.contains(char::is_control) {
                let rule = format!("a name is one line of 1 to {MOST_NAME_BYTES} bytes");
                return Err(format!("the reply has a metric called {}, but {rule}", quoted(name)));
            } else if !matches!(value, Json::Null | Json::Bool(_) | Json::Number(_)) {
                let (name, value) = (quoted(name), shorten(&value.to_string(), 60));
                return Err(format!("the reply has {value} for {name}, but a metric is a number, true, false or null"));
            }
        }
        Ok(Self { metrics, seed })
    }

    /// Itself, unless it says that it is the reply to another seed.
    pub fn answering(self, seed: u64) -> Result<Self, String> {
        match &self.seed {
            Some(echo) if echo.as_f64() != Some(seed as f64) => Err(format!(
                "the reply has {} for `seed`, which is no metric and may only repeat the request's",
                shorten(&echo.to_string(), 60)
            )),
            _ => Ok(self),
        }
    }
}

fn not_an_object(line: &[u8], cause: &serde_json::Error) -> String {
    let line = String::from_utf8_lossy(line);
    let advice = match () {
        () if !line.starts_with('{') => "stdout is for replies alone, so print anything else to stderr".into(),
        () if line.contains("NaN") || line.contains("Infinity") => {
            "JSON has no NaN or Infinity, so write null for what never happened".into()
        }
        () => cause.to_string(),
    };
    format!("the reply {} is not a JSON object on one line: {advice}", quoted(&line))
}

fn quoted(text: &str) -> String {
    format!("`{}`", one_line(&shorten(text, 120)))
}

/// An object's entries, with any repeated key that a map would hide.
struct Entries(Vec<(String, Json)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// The metrics of the first reply, which every other must have.
pub(super) struct Columns(Vec<Metric>);

impl Columns {
    pub fn of(first: &Reply) -> Self {
        let metrics = first.metrics.iter().enumerate().map(|(nth, (name, value))| {
            let mut metric = Metric { name: name.clone().into(), optional: true, ..Metric::new("", "", "") };
            metric.unit = if metric.is_time() { "seconds" } else { "" }.into();
            Metric { yes_no: value.is_boolean(), untyped: value.is_null(), headline: nth < HEADLINES, ..metric }
        });
        Self(metrics.collect())
    }

    pub fn metrics(&self) -> Vec<Metric> {
        self.0.clone()
    }

    /// Whether a line would pass for a reply.
    pub fn fit(&self, line: &[u8]) -> bool {
        Reply::parse(line).is_ok_and(|reply| self.check(&reply).is_ok())
    }

    /// Adds the reply's row to `rows`.
    pub fn append(&self, reply: &Reply, rows: &mut Vec<f64>) -> Result<(), String> {
        self.check(reply)?;
        let number = |value: &Json| value.as_f64().or(value.as_bool().map(f64::from)).unwrap_or(f64::NAN);
        rows.extend(reply.metrics.iter().map(|(_, value)| number(value)));
        Ok(())
    }

    fn check(&self, reply: &Reply) -> Result<(), String> {
        let (known, found) = (self.0.iter().map(|metric| &*metric.name), reply.metrics.iter().map(|entry| &*entry.0));
        if !known.clone().eq(found.clone()) {
            let lacking = known.clone().find(|name| found.clone().all(|found| found != *name));
            let added = found.clone().find(|name| known.clone().all(|known| known != *name));
            let differences = [("lacks", lacking), ("adds", added)].into_iter();
            let differences: Vec<_> =
                differences.filter_map(|(verb, name)| Some(format!("{verb} `{}`", name?))).collect();
            return Err(format!(
                "the reply has other metrics than the first: it {}; write every metric each time, with null for what \
                 never happened",
                differences.join(" and ")
            ));
        }
        for (metric, (name, value)) in self.0.iter().zip(&reply.metrics) {
            if !metric.untyped && !value.is_null() && metric.yes_no != value.is_boolean() {
                let kind = if metric.yes_no { "true or false" } else { "a number" };
                return Err(format!("the reply has {value} for `{name}`, which was {kind} in the first"));
            }
        }
        Ok(())
    }
}
