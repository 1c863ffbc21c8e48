//! Turns replies into rows. Each thread has a reader, which asks the shared schema only about what is new to it.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::reply::{FieldValue, Reply};
use super::schema::FieldType;
use super::transport::Stop;
use super::{Columns, Program};
use crate::lock;

/// Where a reply goes.
pub(crate) struct ReplyRow<'a> {
    /// A value for each of [`Columns::metrics`], and then a code for each of [`Columns::categories`].
    pub values: &'a mut [f64],
    /// The entries of each of [`Columns::curves`].
    pub curves: &'a mut [Vec<f64>],
}

pub(crate) struct ReplyReader<'a> {
    program: &'a Program,
    columns: &'a Columns,
    /// A row for a reply that leaves everything out.
    defaults: Vec<f64>,
    reply: Reply,
    /// The fields that this reader has met, in the order in which it met them. Replies mostly keep that order.
    known: IndexMap<String, KnownField>,
    replies_read: u64,
}

#[derive(Default)]
struct KnownField {
    kind: FieldType,
    /// Its place among the row's values or curves. None if the columns were fixed before it had its present type.
    column: Option<usize>,
    texts: HashSet<u64>,
    /// The last reply that had it, which shows a name that one reply has twice.
    last_reply: u64,
}

impl<'a> ReplyReader<'a> {
    pub fn new(program: &'a Program, columns: &'a Columns) -> Self {
        let defaults =
            columns.metrics.iter().chain(&columns.categories).map(|it| it.default.unwrap_or(f64::NAN)).collect();
        Self { program, columns, defaults, reply: Reply::default(), known: IndexMap::new(), replies_read: 0 }
    }

    /// Fills `row` from the reply to `seed`, or says why that is nonsense.
    pub fn read(&mut self, line: &[u8], seed: u64, mut row: ReplyRow) -> Result<(), Stop> {
        self.reply.parse(line, &self.program.setup.declarations)?;
        self.reply.check_seed(seed)?;
        if self.fill(&mut row).is_none() {
            self.learn()?;
            self.fill(&mut row).expect("every field of the reply has just been learnt");
        }
        Ok(())
    }

    /// The fingerprint of the last reply read.
    pub fn fingerprint(&self) -> u64 {
        self.reply.fingerprint()
    }

    /// Fills the row, unless the reply has a name, a type or a text that this reader has not met.
    fn fill(&mut self, row: &mut ReplyRow) -> Option<()> {
        row.values.copy_from_slice(&self.defaults);
        row.curves.iter_mut().for_each(Vec::clear);
        self.replies_read += 1;
        let mut expected = 0;
        for field in &self.reply.fields {
            let name = self.reply.name(field);
            let is_expected = self.known.get_index(expected).is_some_and(|(known, _)| known == name);
            let index = if is_expected { expected } else { self.known.get_index_of(name)? };
            let (known, kind, value) = (&mut self.known[index], FieldType::of(&field.value), self.reply.number(field));
            let is_repeated = std::mem::replace(&mut known.last_reply, self.replies_read) == self.replies_read;
            let is_new_text = kind == FieldType::Text && !known.texts.contains(&(value as u64));
            if is_repeated || is_new_text || kind != known.kind && kind != FieldType::Unknown {
                return None;
            }
            match (known.column, &field.value) {
                (Some(column), FieldValue::Curve(range)) => row.curves[column].extend(self.reply.steps(range)),
                (Some(column), _) if known.kind != FieldType::Curve => row.values[column] = value,
                _ => {}
            }
            expected = index + 1;
        }
        Some(())
    }

    fn learn(&mut self) -> Result<(), Stop> {
        let mut schema = lock(&self.program.schema);
        schema.admit(&self.reply)?;
        let Columns { metrics, categories, curves } = self.columns;
        for field in &self.reply.fields {
            let name = self.reply.name(field);
            let known = self.known.entry(name.into()).or_default();
            known.kind = schema.type_of(name);
            known.column = match known.kind {
                FieldType::Curve => curves.binary_search_by(|curve| (*curve.name).cmp(name)).ok(),
                FieldType::Text => {
                    categories.binary_search_by(|it| (*it.name).cmp(name)).ok().map(|nth| metrics.len() + nth)
                }
                _ => metrics.binary_search_by(|metric| (*metric.name).cmp(name)).ok(),
            };
            if matches!(field.value, FieldValue::Text(_)) {
                known.texts.insert(self.reply.number(field) as u64);
            }
        }
        Ok(())
    }
}
