//! The [`Engine`] of a model that is written in Rust.

use std::marker::PhantomData;

use super::engine::{About, Engine, ModelInstance, Playable, Prepared, RustModel, Section};
use super::{Metric, Metrics, Model, Nobody, Picture, Replay, TraceRow};
use crate::error::{Diagnostic, Error};
use crate::params::{Mistake, Mistakes, Name, Param, Value};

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
            possible_extra_metrics: M::possible_extra_metrics(),
            timeline: M::TIMELINE,
            plays_for_report: M::PLAYS_FOR_REPORT,
            program: None,
        }
    }

    fn section(&self, written: &Value) -> Box<dyn Section> {
        Box::new(NativeSection::<M>(params_of::<M>(written)))
    }
}

/// A model's defaults, overridden by the checked table that a scenario writes.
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
        // Make a deep copy. Plain clones share reference counts, which the threads would contend for at every point.
        let section_params =
            self.0.get(&[]).map_or_else(|| self.0.clone(), |values| params_of::<M>(&values.unshared()));
        let params = section_params.clone();
        Box::new(NativeInstance::<M> {
            section_params,
            params,
            model: None,
            scratch: M::Scratch::default(),
            fixed_metric_count: M::Metrics::describe().len(),
        })
    }
}

struct NativeInstance<M: Model> {
    /// The scenario's values, which `reset` goes back to.
    section_params: M::Params,
    /// Those values, overridden by the current point's.
    params: M::Params,
    /// `None` unless the last `prepare` succeeded.
    model: Option<M>,
    scratch: M::Scratch,
    fixed_metric_count: usize,
}

/// Checks that every required parameter is set, and then calls [`Model::prepare`].
pub(crate) fn prepare<M: Model>(params: &M::Params, scratch: &mut M::Scratch) -> Result<M, Mistakes> {
    let Some(mut unset) = params.first_unset() else { return M::prepare(params, scratch) };
    unset.reverse();
    Err(Mistake::new(unset.join("."), "it is missing, and has no default").into())
}

const PREPARED: &str = "an instance is prepared before it plays";

impl<M: Model> ModelInstance for NativeInstance<M> {
    fn reset(&mut self) {
        self.params.clone_from(&self.section_params);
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
            Some(timeline) => play_observed(model, seed, &mut self.scratch, &mut |time_s, event| {
                timeline(time_s, M::timeline_change(&event))
            }),
        };
        let (fixed, extra) = row.split_at_mut(self.fixed_metric_count);
        outcome.write(fixed);
        if !extra.is_empty() {
            model.write_extra_metrics(&outcome, extra);
        }
    }
}

/// Plays a match and collects its events. It fails if there are too many to hold in memory.
fn events<M: Model>(model: &M, seed: u64, scratch: &mut M::Scratch) -> Result<Vec<(f64, M::Event)>, Error> {
    const MOST_EVENTS: usize = 2_000_000;
    let (mut events, mut count) = (Vec::new(), 0);
    play_observed(model, seed, scratch, &mut |time_s, event| {
        count += 1;
        events.extend((count <= MOST_EVENTS).then_some((time_s, event)));
    });
    if count > MOST_EVENTS {
        let message = format!("this match has {count} events, over the limit of {MOST_EVENTS} for a trace");
        return Err(Diagnostic::new(message).help("shorten the match with --set".to_owned()).into());
    }
    Ok(events)
}

/// Plays a match and passes its events to `listener`. That is `dyn`, so that the model is compiled once for all
/// listeners.
fn play_observed<M: Model>(
    model: &M,
    seed: u64,
    scratch: &mut M::Scratch,
    mut listener: &mut dyn FnMut(f64, M::Event),
) -> M::Metrics {
    model.play(seed, scratch, &mut listener)
}
