//! The names and types of everything that the replies have had so far, and the columns that follow from them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound::{Included, Unbounded};
use std::sync::Arc;

use super::reply::{FieldValue, Reply, check_name, quoted};
use super::transport::Stop;
use crate::error::Error;
use crate::model::{Declaration, MOST_METRICS, Metric};
use crate::text;

/// The most different texts that one category may have.
const MOST_CATEGORY_VALUES: usize = 1000;
/// How many metrics the end of a run shows, unless the scenario chooses.
const HEADLINES: usize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum FieldType {
    /// It has only been null.
    #[default]
    Unknown,
    YesNo,
    Number,
    Text,
    Curve,
}

impl FieldType {
    pub fn of(value: &FieldValue) -> Self {
        match value {
            FieldValue::Null => Self::Unknown,
            FieldValue::YesNo(_) => Self::YesNo,
            FieldValue::Number(_) => Self::Number,
            FieldValue::Text(_) => Self::Text,
            FieldValue::Curve(_) => Self::Curve,
        }
    }

    fn name(self) -> &'static str {
        ["null", "true or false", "a number", "text", "a curve"][self as usize]
    }
}

#[derive(Default)]
pub(super) struct Schema {
    /// Sorted by name. Many languages write a table's keys in an order that changes from one process to the next.
    types: BTreeMap<String, FieldType>,
    /// The codes of each category's texts.
    values: HashMap<String, HashSet<u64>>,
    texts: HashMap<u64, Arc<str>>,
}

/// What an outside program adds to the tables, each kind in order of name.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Columns {
    pub metrics: Vec<Metric>,
    pub categories: Vec<Metric>,
    pub curves: Vec<Metric>,
}

impl Columns {
    /// Sorts metrics into their kinds. One that comes several times, as from several shards, gets the type that it was
    /// seen to have. The error is the name of one that was seen to have two.
    pub fn union<'a>(all: impl Iterator<Item = &'a Metric>) -> Result<Self, String> {
        let mut by_name = BTreeMap::<&str, &Metric>::new();
        for metric in all {
            let known = by_name.entry(&metric.name).or_insert(metric);
            let kind = |it: &Metric| (it.yes_no, it.is_text, it.every_s);
            if known.untyped {
                *known = metric;
            } else if !metric.untyped && kind(known) != kind(metric) {
                return Err(metric.name.to_string());
            }
        }
        // A null under a name that is an object or an array in other replies only stood for that.
        let has_parts = |name: &str| {
            let prefix = format!("{name}.");
            by_name
                .range::<str, _>((Included(&*prefix), Unbounded))
                .next()
                .is_some_and(|(next, _)| next.starts_with(&prefix))
        };
        let mut columns = Self::default();
        for &metric in by_name.values().filter(|metric| !metric.untyped || !has_parts(&metric.name)) {
            let list = match metric {
                Metric { every_s: Some(_), .. } => &mut columns.curves,
                Metric { is_text: true, .. } => &mut columns.categories,
                _ => &mut columns.metrics,
            };
            list.push(metric.clone());
        }
        Ok(columns)
    }

    /// How many values a match has, for its metrics and its categories.
    pub fn width(&self) -> usize {
        self.metrics.len() + self.categories.len()
    }
}

impl Schema {
    /// Learns a reply's names, types and texts. A reply that contradicts earlier ones is nonsense, and teaches nothing.
    pub fn admit(&mut self, reply: &Reply) -> Result<(), Stop> {
        let mut names = HashSet::new();
        for field in &reply.fields {
            let (name, found) = (reply.name(field), FieldType::of(&field.value));
            check_name(name)?;
            let known = self.type_of(name);
            if !names.insert(name) {
                return Err(format!("the reply has {} twice", quoted(name)).into());
            } else if found != known && ![found, known].contains(&FieldType::Unknown) {
                let (value, known) = (reply.show(field), known.name());
                return Err(format!("the reply has {value} for `{name}`, which was {known} in earlier replies").into());
            }
        }
        for field in &reply.fields {
            let name = reply.name(field);
            if self.type_of(name) == FieldType::Unknown {
                self.types.insert(name.into(), FieldType::of(&field.value));
            }
            if self.types.len() > MOST_METRICS {
                return Err(Stop::Error(Error::Failed(format!(
                    "with `{name}`, the replies are over the limit of {MOST_METRICS} different metrics; a key must name what \
                     is measured, and not change from match to match"
                ))));
            }
            if let FieldValue::Text(range) = &field.value {
                self.add_value(name, reply.text(range))?;
            }
        }
        Ok(())
    }

    fn add_value(&mut self, category: &str, text: &str) -> Result<(), Error> {
        let (code, values) = (text::code(text) as u64, self.values.entry(category.into()).or_default());
        values.insert(code);
        if values.len() > MOST_CATEGORY_VALUES {
            return Err(Error::Failed(format!(
                "`{category}` is over the limit of {MOST_CATEGORY_VALUES} different texts; text in a reply is a category, such \
                 as how a match ended, so print anything that is new in every match to the log instead"
            )));
        }
        self.texts.entry(code).or_insert_with(|| text.into());
        Ok(())
    }

    pub fn type_of(&self, name: &str) -> FieldType {
        self.types.get(name).copied().unwrap_or_default()
    }

    pub fn has_value_for(&self, name: &str) -> bool {
        self.type_of(name) != FieldType::Unknown
    }

    pub fn text_of(&self, code: f64) -> Arc<str> {
        self.texts.get(&(code as u64)).cloned().unwrap_or_default()
    }

    /// The columns for what has been seen, for what `[metrics]` gives a pattern or a default, and for `wanted`.
    pub fn columns(&self, declarations: &[Declaration], wanted: &[String]) -> Columns {
        let promised =
            declarations.iter().filter(|it| !it.is_wildcard() && (it.pattern.is_some() || it.default.is_some()));
        let unseen = promised
            .map(|it| &*it.name)
            .chain(wanted.iter().map(|name| &**name))
            .map(|name| (name, FieldType::Unknown));
        let seen = self.types.iter().map(|(name, kind)| (&**name, *kind));
        let metrics: Vec<Metric> = unseen.chain(seen).map(|(name, kind)| describe(name, kind, declarations)).collect();
        let mut columns = Columns::union(metrics.iter()).expect("a name has one type in a schema");
        if declarations.iter().all(|it| it.headline != Some(true)) {
            let undecided =
                |metric: &&mut Metric| Declaration::lookup(declarations, &metric.name, |it| it.headline).is_none();
            columns.metrics.iter_mut().filter(undecided).take(HEADLINES).for_each(|metric| metric.headline = true);
            columns.categories.iter_mut().filter(undecided).take(HEADLINES).for_each(|metric| metric.headline = true);
        }
        columns
    }
}

fn describe(name: &str, kind: FieldType, declarations: &[Declaration]) -> Metric {
    let mut metric = Metric::new("", "", "").named(name.into());
    metric.unit = if metric.is_time() { "seconds" } else { "" }.into();
    metric.yes_no = kind == FieldType::YesNo;
    metric.untyped = kind == FieldType::Unknown;
    metric.is_text = kind == FieldType::Text;
    // Any reply may leave a key out.
    metric.optional = !metric.is_text;
    metric.default = Declaration::lookup(declarations, name, |it| it.default).filter(|_| !metric.is_text);
    let may_be_curve = matches!(kind, FieldType::Curve | FieldType::Unknown);
    metric.every_s = Declaration::lookup(declarations, name, |it| it.every_s).filter(|_| may_be_curve);
    Declaration::apply(declarations, &mut metric);
    metric
}
