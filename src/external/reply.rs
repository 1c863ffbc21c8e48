//! One reply, flattened: `{"damage": {"fire": 3}, "scores": [5, 7]}` has `damage.fire`, `scores.1` and `scores.2`.
//!
//! It is parsed straight into buffers that serve reply after reply, as a quick game's match takes under a microsecond.

use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::{Declaration, MOST_METRICS};
use crate::number;
use crate::text::{self, one_line, shorten};

const MOST_NAME_BYTES: usize = 100;
const MOST_TEXT_BYTES: usize = 1000;
const MOST_CURVE_STEPS: usize = 100_000;

#[derive(Default)]
pub(super) struct Reply {
    /// In the order written.
    pub fields: Vec<Field>,
    /// The fields' names and texts, end to end.
    strings: String,
    /// The curves' entries, end to end, with NaN for a null.
    steps: Vec<f64>,
    /// The name of the value being parsed.
    path: String,
    /// What it gives for `seed`, which is no metric.
    seed: Option<Field>,
}

#[derive(Clone)]
pub(super) struct Field {
    name: Range<usize>,
    pub value: FieldValue,
}

#[derive(Clone)]
pub(super) enum FieldValue {
    Null,
    YesNo(bool),
    Number(f64),
    Text(Range<usize>),
    Curve(Range<usize>),
}

impl Reply {
    /// Becomes the reply on `line`, or says why that is nonsense.
    pub fn parse(&mut self, line: &[u8], declarations: &[Declaration]) -> Result<(), String> {
        self.fields.clear();
        self.strings.clear();
        self.steps.clear();
        self.path.clear();
        self.seed = None;
        let text = str::from_utf8(line).map_err(|_| format!("the reply {} is not UTF-8", quoted_bytes(line)))?;
        let mut parser = serde_json::Deserializer::from_str(text);
        let parsed =
            parser.deserialize_map(Flatten { reply: self, declarations, depth: 0 }).and_then(|()| parser.end());
        parsed.map_err(|cause| match cause.classify() {
            serde_json::error::Category::Data => {
                let cause = cause.to_string();
                cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause).to_owned()
            }
            _ if text.contains("NaN") || text.contains("Infinity") => {
                format!(
                    "the reply {} is not JSON, which has no NaN or Infinity: write null for what never happened",
                    quoted(text)
                )
            }
            _ => format!("the reply {} is not a JSON object on one line: {cause}", quoted(text)),
        })
    }

    /// Fails if it says that it is the reply to another seed.
    pub fn check_seed(&self, seed: u64) -> Result<(), String> {
        match &self.seed {
            Some(echo) if !matches!(echo.value, FieldValue::Number(number) if number == seed as f64) => Err(format!(
                "the reply has {} for `seed`, which is no metric and may only repeat the request's",
                self.show(echo)
            )),
            _ => Ok(()),
        }
    }

    pub fn name(&self, field: &Field) -> &str {
        &self.strings[field.name.clone()]
    }

    pub fn text(&self, text: &Range<usize>) -> &str {
        &self.strings[text.clone()]
    }

    pub fn steps(&self, curve: &Range<usize>) -> &[f64] {
        &self.steps[curve.clone()]
    }

    /// A field's value in a row. A curve has none.
    #[inline]
    pub fn number(&self, field: &Field) -> f64 {
        match &field.value {
            FieldValue::Null | FieldValue::Curve(_) => f64::NAN,
            FieldValue::YesNo(yes) => f64::from(*yes),
            FieldValue::Number(number) => number::round(*number),
            FieldValue::Text(range) => text::code(self.text(range)),
        }
    }

    /// A field's value, for a message.
    pub fn show(&self, field: &Field) -> String {
        match &field.value {
            FieldValue::Null => "null".into(),
            FieldValue::YesNo(yes) => yes.to_string(),
            FieldValue::Number(number) => number.to_string(),
            FieldValue::Text(range) => format!("{:?}", shorten(self.text(range), 60)),
            FieldValue::Curve(_) => "an array".into(),
        }
    }

    /// A hash of its values, in which their order does not count, and a null is as good as left out.
    pub fn fingerprint(&self) -> u64 {
        let add = |hash: u64, number: f64| xxh3_64_with_seed(&number.to_le_bytes(), hash);
        let hashes = self.fields.iter().map(|field| match &field.value {
            FieldValue::Null => 0,
            FieldValue::Curve(range) => {
                self.steps(range).iter().fold(xxh3_64(self.name(field).as_bytes()), |hash, step| add(hash, *step))
            }
            _ => add(xxh3_64(self.name(field).as_bytes()), self.number(field)),
        });
        hashes.fold(0, u64::wrapping_add)
    }

    /// Whether two lines are both replies, and have a metric in common or none at all.
    pub fn are_alike(first: &[u8], second: &[u8]) -> bool {
        let parse = |line| Some(Self::default()).map(|mut reply| reply.parse(line, &[]).map(|()| reply))?.ok();
        parse(first).zip(parse(second)).is_some_and(|(first, second)| {
            let is_shared = |field| second.fields.iter().any(|other| second.name(other) == first.name(field));
            first.fields.is_empty() || second.fields.is_empty() || first.fields.iter().any(is_shared)
        })
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", one_line(&shorten(text, 120)))
}

fn quoted_bytes(bytes: &[u8]) -> String {
    quoted(&String::from_utf8_lossy(bytes))
}

/// Adds the fields of one JSON value, which `reply.path` names.
struct Flatten<'a> {
    reply: &'a mut Reply,
    declarations: &'a [Declaration],
    depth: usize,
}

impl Flatten<'_> {
    fn inner(&mut self) -> Flatten<'_> {
        Flatten { reply: self.reply, declarations: self.declarations, depth: self.depth + 1 }
    }

    fn add<E: de::Error>(self, value: FieldValue) -> Result<(), E> {
        let Reply { fields, strings, path, seed, .. } = self.reply;
        let name = strings.len()..strings.len() + path.len();
        strings.push_str(path);
        if self.depth == 1 && path == "seed" {
            *seed = Some(Field { name, value });
        } else if fields.len() < MOST_METRICS {
            fields.push(Field { name, value });
        } else {
            return Err(E::custom(format!(
                "the reply is over the limit of {MOST_METRICS} metrics, at {}; `every_s` under [metrics.NAME] makes a long \
                 array one curve",
                quoted(path)
            )));
        }
        Ok(())
    }

    fn add_curve<'de, A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let start = self.reply.steps.len();
        let not_numbers = |_| {
            de::Error::custom(format!("{} has `every_s`, so it must be an array of numbers", quoted(&self.reply.path)))
        };
        let mut steps = std::mem::take(&mut self.reply.steps);
        while let Some(step) = items.next_element::<Option<f64>>().map_err(not_numbers)? {
            steps.push(step.map_or(f64::NAN, number::round));
        }
        self.reply.steps = steps;
        let curve = start..self.reply.steps.len();
        if curve.len() > MOST_CURVE_STEPS {
            let name = quoted(&self.reply.path);
            return Err(de::Error::custom(format!("the curve {name} is over the limit of {MOST_CURVE_STEPS} steps")));
        }
        self.add(FieldValue::Curve(curve))
    }
}

/// Fails unless a metric may be called `name`.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    if name.trim().is_empty() || name.len() > MOST_NAME_BYTES || name.contains(char::is_control) {
        let rule = format!("a name is one line of 1 to {MOST_NAME_BYTES} bytes");
        return Err(format!("the reply has a metric called {}, but {rule}", quoted(name)));
    }
    Ok(())
}

impl<'de> DeserializeSeed<'de> for Flatten<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Flatten<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object as the reply")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.add(FieldValue::Null)
    }

    fn visit_bool<E: de::Error>(self, yes: bool) -> Result<(), E> {
        self.add(FieldValue::YesNo(yes))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.add(FieldValue::Number(number as f64))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.add(FieldValue::Number(number as f64))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.add(FieldValue::Number(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        if text.len() > MOST_TEXT_BYTES {
            let name = quoted(&self.reply.path);
            return Err(E::custom(format!("the text of {name} is over the limit of {MOST_TEXT_BYTES} bytes")));
        } else if text.is_empty() {
            // An empty cell means that it never happened, so empty text can mean nothing else.
            return self.add(FieldValue::Null);
        }
        let start = self.reply.strings.len();
        self.reply.strings.push_str(text);
        self.add(FieldValue::Text(start..start + text.len()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        if Declaration::lookup(self.declarations, &self.reply.path, |it| it.every_s).is_some() {
            return self.add_curve(items);
        }
        let outer = self.reply.path.len();
        for position in 1u32.. {
            self.reply.path.truncate(outer);
            self.reply.path.extend([".", itoa::Buffer::new().format(position)]);
            if items.next_element_seed(self.inner())?.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        if self.depth > 0 {
            self.reply.path.push('.');
        }
        let outer = self.reply.path.len();
        while entries.next_key_seed(Append(&mut self.reply.path))?.is_some() {
            // Checking here keeps a long key from being copied into every field below it.
            if self.reply.path.len() > MOST_NAME_BYTES {
                check_name(&self.reply.path).map_err(de::Error::custom)?;
            }
            entries.next_value_seed(self.inner())?;
            self.reply.path.truncate(outer);
        }
        Ok(())
    }
}

/// Appends an object's key to a path.
struct Append<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for Append<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Append<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<(), E> {
        self.0.push_str(key);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Reply {
        let mut reply = Reply::default();
        reply.parse(line.as_bytes(), &[]).unwrap();
        reply
    }

    #[test]
    fn nested_values_get_flat_names() {
        let reply =
            parse(r#"{"damage":{"fire":3,"seed":1},"players":[{"score":5},{"score":null}],"none":[],"seed":7}"#);
        let fields: Vec<_> = reply.fields.iter().map(|it| format!("{}={}", reply.name(it), reply.show(it))).collect();
        assert_eq!(fields, ["damage.fire=3", "damage.seed=1", "players.1.score=5", "players.2.score=null"]);
        assert!(reply.check_seed(7).is_ok() && reply.check_seed(8).is_err());
    }

    #[test]
    fn a_fingerprint_goes_by_values_and_not_by_their_spelling() {
        let fingerprint = |line| parse(line).fingerprint();
        assert_eq!(fingerprint(r#"{"a":1,"b":"x","c":null}"#), fingerprint(r#"{"b": "x", "a": 1.0, "seed": 3}"#));
        assert_ne!(fingerprint(r#"{"a":1,"b":2}"#), fingerprint(r#"{"a":2,"b":1}"#));
    }
}
