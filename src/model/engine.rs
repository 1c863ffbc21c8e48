//! A model with its types erased, which is how everything outside `models` sees one.
//!
//! An [`Engine`] is a kind of model. Given a scenario's values, it makes a [`Section`]. Each thread makes its own
//! [`ModelInstance`] of the section, writes a point's values into it, prepares it and plays it.

use std::any::Any;
use std::fmt::{self, Display};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

pub(crate) use super::native::{engine, params_of, prepare};
use super::{Metric, Picture, Replay, TraceRow};
use crate::error::Error;
use crate::params::{Mistake, Mistakes, Name, Shape, Value};

/// A model that a scenario may have a section for.
pub(crate) trait Engine: Send + Sync {
    fn about(&self) -> About;

    /// The model's defaults, overridden by the checked table that a scenario writes.
    fn section(&self, written: &Value) -> Box<dyn Section>;
}

/// A model's description, which needs no parameters.
pub(crate) struct About {
    pub name: &'static str,
    pub summary: &'static str,
    pub starter_sweep: &'static str,
    pub shape: Shape,
    /// Empty for an outside program, which names its metrics in its first reply.
    pub metrics: Vec<Metric>,
    /// See [`Model::possible_extra_metrics`](super::Model::possible_extra_metrics).
    pub possible_extra_metrics: Vec<Metric>,
    pub timeline: Option<Metric>,
    pub plays_for_report: bool,
    /// The command line of an outside program, whose rules may change without this build changing.
    pub program: Option<Vec<String>>,
}

/// A model with the values that a scenario's section gives it, before any point's values are applied.
pub(crate) trait Section: Any + Send + Sync {
    fn set(&mut self, path: &[Name], value: &Value);
    fn get(&self, path: &[Name]) -> Option<Value>;
    fn instance(&self) -> Box<dyn ModelInstance>;

    /// Whether this is an outside program that uses the files given to [`ModelInstance::set_files`].
    fn takes_files(&self) -> bool {
        false
    }

    /// Whether merely writing a table under `key` changes the defaults, as `territories` discards the default convoy
    /// board.
    fn starts_afresh_with(&self, _key: &Name) -> bool {
        false
    }
}

/// One thread's copy of a section: given a point's values, prepared, then played on any number of seeds.
pub(crate) trait ModelInstance: Send {
    /// Goes back to the section's own values.
    fn reset(&mut self);
    fn set(&mut self, path: &[Name], value: &Value);
    fn get(&self, path: &[Name]) -> Option<Value>;
    fn prepare(&mut self) -> Result<Prepared, Mistakes>;

    /// Gives an outside program's section the files that its program finds in its scratch folder.
    fn set_files(&mut self, _files: Files) {}

    /// The prepared instance, ready for the runner.
    fn playable(&mut self) -> Playable<'_>;

    /// See [`Model::extra_metrics`](super::Model::extra_metrics).
    fn extra_metrics(&self) -> Vec<Metric> {
        Vec::new()
    }

    /// See [`Model::unmatched_names`](super::Model::unmatched_names).
    fn unmatched_names(&self) -> Vec<Mistake> {
        Vec::new()
    }

    /// See [`Model::warnings`](super::Model::warnings).
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// The match's events with their times.
    fn trace(&mut self, _seed: u64) -> Result<Vec<(f64, TraceRow)>, Error> {
        Ok(Vec::new())
    }

    fn draw_all(&mut self, _seed: u64) -> Result<Vec<Picture>, Error> {
        Ok(Vec::new())
    }

    fn replay(&mut self, _seed: u64) -> Result<Option<Replay>, Error> {
        Ok(None)
    }
}

/// How the runner gets a prepared instance's matches played.
pub(crate) enum Playable<'a> {
    Rust(&'a mut dyn RustModel),
    /// An outside program, with the input that the runner must send to it.
    Program(&'a ProgramInput),
}

/// A prepared model that plays in this process.
pub(crate) trait RustModel {
    /// Plays one match and writes its metrics into `row`: the model's fixed metrics, and then its extra ones.
    /// `timeline` is called with the time and size of each change in the model's timeline quantity.
    fn play(&mut self, seed: u64, row: &mut [f64], timeline: Option<&mut dyn FnMut(f64, f64)>);
}

/// Files by their names, with their contents.
pub(crate) type Files = Arc<[(String, Vec<u8>)]>;

/// What an outside program gets for a match, besides its seed.
#[derive(Clone)]
pub(crate) struct ProgramInput {
    pub params: Value,
    pub files: Files,
}

/// Adds parameters to the hash under which their matches are stored. The order of a table's keys does not count.
pub(crate) fn hash_parameters(value: &Value, hash: &mut Xxh3Default) {
    let mut add = |tag: u8, bytes: &[u8]| {
        hash.update(&[tag]);
        hash.update(&(bytes.len() as u64).to_le_bytes());
        hash.update(bytes);
    };
    match value {
        Value::Flag(flag) => add(b'b', &[(*flag).into()]),
        Value::Whole(whole) => add(b'w', &whole.to_le_bytes()),
        Value::Real(real) => add(b'r', &real.to_le_bytes()),
        Value::Text(text) => add(b't', text.as_bytes()),
        Value::File(file) => add(b'f', &file.0.bytes),
        Value::List(items) => {
            add(b'[', &(items.len() as u64).to_le_bytes());
            items.iter().for_each(|item| hash_parameters(item, hash));
        }
        Value::Table(entries) => {
            add(b'{', &(entries.len() as u64).to_le_bytes());
            let mut sorted: Vec<_> = entries.iter().collect();
            sorted.sort_unstable_by_key(|(key, _)| key);
            for (key, value) in sorted {
                hash_parameters(&Value::Text(key.clone()), hash);
                hash_parameters(value, hash);
            }
        }
    }
}

/// Why a match has no result: its program crashed, hung or replied with nonsense twice, or its model panicked.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Failure {
    /// One line.
    pub cause: String,
    /// The last lines of the game's log.
    pub log: String,
    /// The request line that an outside program was sent.
    pub request: String,
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.cause)?;
        if !self.request.is_empty() {
            write!(f, "\nThe request: {}", crate::text::shorten(&self.request, 500))?;
        }
        if !self.log.is_empty() {
            write!(f, "\nThe end of the game's log:\n  {}", self.log.replace('\n', "\n  "))?;
        }
        Ok(())
    }
}

/// What the runner needs to know of a prepared model.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Prepared {
    /// See [`Model::is_random`](super::Model::is_random).
    pub random: bool,
    /// See [`Model::duration_s`](super::Model::duration_s).
    pub duration_s: f64,
}
