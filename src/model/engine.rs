//! A model with its types erased, which is how everything outside `models` sees one.
//!
//! An [`Engine`] is a kind of model. With a scenario's values it gives a [`Section`], and each thread makes its own
//! [`ModelInstance`] of that to set a point's values on and to play.

use std::any::Any;
use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Metric, Metrics, Model, Nobody, Picture, Replay, TraceRow};
use crate::error::{Diagnostic, Error};
use crate::params::{Mistake, Mistakes, Name, Param, Shape, Value};

/// A model that a scenario may have a section for.
pub(crate) trait Engine: Send + Sync {
    fn about(&self) -> About;

    /// Its defaults, with the checked table that a scenario writes laid over them.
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
    pub timeline: Option<Metric>,
    /// The command line of an outside program, whose rules may change without this build changing.
    pub program: Option<Vec<String>>,
}

/// A model with a scenario's own values.
pub(crate) trait Section: Any + Send + Sync {
    fn set(&mut self, path: &[Name], value: &Value);
    fn get(&self, path: &[Name]) -> Option<Value>;
    fn instance(&self) -> Box<dyn ModelInstance>;

    /// Whether [`ModelInstance::set_files`] reaches a program.
    fn takes_files(&self) -> bool {
        false
    }

    /// Whether a scenario that writes a table under `key` gets other defaults for it.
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

    /// See [`Model::extra_metrics`].
    fn extra_metrics(&self) -> Vec<Metric> {
        Vec::new()
    }

    /// See [`Model::unmatched_names`].
    fn unmatched_names(&self) -> Vec<Mistake> {
        Vec::new()
    }

    /// See [`Model::warnings`].
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// The match's events with their times.
    fn trace(&mut self, _seed: u64) -> Result<Vec<(f64, TraceRow)>, Error> {
        Ok(Vec::new())
    }

    fn draw(&mut self, _seed: u64) -> Result<Option<Picture>, Error> {
        Ok(None)
    }

    fn draw_all(&mut self, _seed: u64) -> Result<Vec<Picture>, Error> {
        Ok(Vec::new())
    }

    fn replay(&mut self, _seed: u64) -> Result<Option<Replay>, Error> {
        Ok(None)
    }
}

/// Who plays a section's matches.
pub(crate) enum Playable<'a> {
    Rust(&'a mut dyn RustModel),
    /// An outside program, which has to be sent this.
    Program(&'a ProgramInput),
}

pub(crate) trait RustModel {
    /// Plays one match into `row`, which has the model's fixed metrics and then its extra ones. `timeline` hears the time
    /// and size of each change in the model's timeline quantity.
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

#[derive(Debug, Clone, Copy)]
pub(crate) struct Prepared {
    pub random: bool,
    pub duration_s: f64,
}

/// The engine of a model written in Rust.
pub(crate) fn engine<M: Model>() -> Box<dyn Engine> {
    Box::new(Native::<M>(PhantomData))
}

struct Native<M>(PhantomData<fn() -> M>);

impl<M: Model> Engine for Native<M> {
    fn about(&self) -> About {
        About {
            name: M::NAME,
            summary: M::ABOUT,
            starter_sweep: M::STARTER_SWEEP,
            shape: M::Params::shape(),
            metrics: M::Metrics::describe(),
            timeline: M::TIMELINE,
            program: None,
        }
    }

    fn section(&self, written: &Value) -> Box<dyn Section> {
        Box::new(NativeSection::<M>(params_of::<M>(written)))
    }
}

/// A model's defaults with a checked table laid over them.
pub(crate) fn params_of<M: Model>(written: &Value) -> M::Params {
    let mut params = M::defaults(written);
    params.set(&[], written);
    params
}

struct NativeSection<M: Model>(M::Params);

impl<M: Model> Section for NativeSection<M> {
    fn set(&mut self, path: &[Name], value: &Value) {
        self.0.set(path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.0.get(path)
    }

    fn starts_afresh_with(&self, key: &Name) -> bool {
        let nothing = Value::Table([].into());
        M::defaults(&Value::Table([(key.clone(), nothing.clone())].into())).get(&[]) != M::defaults(&nothing).get(&[])
    }

    fn instance(&self) -> Box<dyn ModelInstance> {
        // Clones share reference counts, over which threads would fight at every point.
        let own = self.0.get(&[]).map_or_else(|| self.0.clone(), |values| params_of::<M>(&values.unshared()));
        let params = own.clone();
        Box::new(NativeInstance::<M> {
            own,
            params,
            model: None,
            scratch: M::Scratch::default(),
            fixed_metrics: M::Metrics::describe().len(),
        })
    }
}

struct NativeInstance<M: Model> {
    own: M::Params,
    params: M::Params,
    model: Option<M>,
    scratch: M::Scratch,
    fixed_metrics: usize,
}

/// [`Model::prepare`], once every required parameter is known to be there.
pub(crate) fn prepare<M: Model>(params: &M::Params, scratch: &mut M::Scratch) -> Result<M, Mistakes> {
    let Some(mut unset) = params.first_unset() else { return M::prepare(params, scratch) };
    unset.reverse();
    Err(Mistake::new(unset.join("."), "it is missing, and has no default").into())
}

const PREPARED: &str = "an instance is prepared before it plays";

impl<M: Model> ModelInstance for NativeInstance<M> {
    fn reset(&mut self) {
        self.params.clone_from(&self.own);
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        self.params.set(path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.params.get(path)
    }

    fn prepare(&mut self) -> Result<Prepared, Mistakes> {
        self.model = None;
        let model = self.model.insert(prepare(&self.params, &mut self.scratch)?);
        Ok(Prepared { random: model.is_random(), duration_s: model.duration_s() })
    }

    fn playable(&mut self) -> Playable<'_> {
        Playable::Rust(self)
    }

    fn extra_metrics(&self) -> Vec<Metric> {
        self.model.as_ref().expect(PREPARED).extra_metrics()
    }

    fn unmatched_names(&self) -> Vec<Mistake> {
        self.model.as_ref().expect(PREPARED).unmatched_names()
    }

    fn warnings(&self) -> Vec<String> {
        self.model.as_ref().expect(PREPARED).warnings()
    }

    fn trace(&mut self, seed: u64) -> Result<Vec<(f64, TraceRow)>, Error> {
        let model = self.model.as_ref().expect(PREPARED);
        let events = events(model, seed, &mut self.scratch)?;
        Ok(events.iter().map(|(time_s, event)| (*time_s, model.describe(event))).collect())
    }

    fn draw(&mut self, seed: u64) -> Result<Option<Picture>, Error> {
        let model = self.model.as_ref().expect(PREPARED);
        Ok(model.draw(seed, &events(model, seed, &mut self.scratch)?))
    }

    fn draw_all(&mut self, seed: u64) -> Result<Vec<Picture>, Error> {
        let model = self.model.as_ref().expect(PREPARED);
        Ok(model.draw_all(seed, &events(model, seed, &mut self.scratch)?))
    }

    fn replay(&mut self, seed: u64) -> Result<Option<Replay>, Error> {
        let model = self.model.as_ref().expect(PREPARED);
        Ok(model.replay(seed, &events(model, seed, &mut self.scratch)?))
    }
}

impl<M: Model> RustModel for NativeInstance<M> {
    fn play(&mut self, seed: u64, row: &mut [f64], timeline: Option<&mut dyn FnMut(f64, f64)>) {
        let model = self.model.as_ref().expect(PREPARED);
        let outcome = match timeline {
            None => model.play(seed, &mut self.scratch, &mut Nobody),
            Some(timeline) => listen(model, seed, &mut self.scratch, &mut |time_s, event| {
                timeline(time_s, M::timeline_change(&event))
            }),
        };
        let (fixed, extra) = row.split_at_mut(self.fixed_metrics);
        outcome.write(fixed);
        if !extra.is_empty() {
            model.write_extra_metrics(&outcome, extra);
        }
    }
}

/// All of a match's events, unless they are too many to hold.
fn events<M: Model>(model: &M, seed: u64, scratch: &mut M::Scratch) -> Result<Vec<(f64, M::Event)>, Error> {
    const MOST_EVENTS: usize = 2_000_000;
    let (mut events, mut count) = (Vec::new(), 0);
    listen(model, seed, scratch, &mut |time_s, event| {
        count += 1;
        events.extend((count <= MOST_EVENTS).then_some((time_s, event)));
    });
    if count > MOST_EVENTS {
        let message = format!("this match has {count} events, over the limit of {MOST_EVENTS} for a trace");
        return Err(Diagnostic::new(message).help("shorten the match with --set".to_owned()).into());
    }
    Ok(events)
}

/// Plays to a listener. Going through `dyn` compiles the model once for all listeners.
fn listen<M: Model>(
    model: &M,
    seed: u64,
    scratch: &mut M::Scratch,
    mut listener: &mut dyn FnMut(f64, M::Event),
) -> M::Metrics {
    model.play(seed, scratch, &mut listener)
}
