//! Sets of values for the knobs of `[tune.vary]`, as `tune` and `sensitivity` play them.

use std::sync::Arc;

use crate::error::{Diagnostic, Result};
use crate::params::Value;
use crate::plan::Plan;
use crate::runner::Threads;
use crate::scenario::dial::Setting;
use crate::scenario::sample::sobol;
use crate::scenario::vary::Knob;

/// How many candidates are put to the models before any is played, and how many at a time.
const MOST_SURVEYED: u32 = 1024;
const SURVEYED_AT_ONCE: u32 = 32;

/// What turning each knob to its value sets.
pub(super) fn settings<'a>(values: impl Iterator<Item = (&'a Knob, Value)>) -> Arc<[Setting]> {
    values.flat_map(|(Knob { dial, .. }, value)| dial.settings(&value, &dial.place).collect::<Vec<_>>()).collect()
}

/// Whether seeds matter anywhere in the knobs' ranges, as they may even if the scenario's own values draw no random
/// number. It is a mistake if nothing there can be played.
pub(super) fn any_is_random(plan: &Plan, knobs: &[Knob], points: &[u32], threads: &Threads) -> Result<bool> {
    let mut refusal = None;
    for first in (0..MOST_SURVEYED).step_by(SURVEYED_AT_ONCE as usize) {
        let drawn = (first..first + SURVEYED_AT_ONCE).map(|nth| {
            let values = knobs.iter().zip(0..).map(|(knob, axis)| (knob, knob.at_share(sobol(nth, axis, 0), 1000)));
            (points[nth as usize % points.len()], settings(values))
        });
        let drawn: Vec<_> = drawn.collect();
        let verdicts = threads.install(|| plan.vet(&drawn));
        if verdicts.iter().any(Result::is_ok) {
            return Ok(plan.random || verdicts.contains(&Ok(true)));
        }
        refusal = refusal.or(verdicts.into_iter().find_map(Result::err));
    }
    let message = format!("`tune.vary`: none of {MOST_SURVEYED} candidates from these ranges can be played");
    Err(Diagnostic::at(&knobs[0].dial.place, message).help(refusal).into())
}
