//! Sets of values for the ranges of `[tune.vary]`, as `tune` and `sensitivity` play them.

use std::sync::Arc;

use crate::context::Context;
use crate::error::{Diagnostic, Result};
use crate::params::Value;
use crate::runner::plan::Plan;
use crate::scenario::sample::sobol;
use crate::scenario::selector::Setting;
use crate::scenario::vary::ParamRange;

/// How many candidates the models may refuse before the ranges are taken to hold none that can be played.
const MOST_TRIED: u32 = 1024;
/// How many candidates the models check at a time.
const TRIED_AT_ONCE: u32 = 32;
/// In those candidates, a real parameter is rounded so that it takes about this many values.
const DISTINCT_VALUES: u32 = 1000;

/// The settings that give each range its value.
pub(super) fn settings<'a>(values: impl Iterator<Item = (&'a ParamRange, Value)>) -> Arc<[Setting]> {
    let mut settings = Vec::new();
    for (ParamRange { selector, .. }, value) in values {
        settings.extend(selector.settings(&value, &selector.place));
    }
    settings.into()
}

/// A parameter's value for a typed result: a number, a boolean, or else text as it reads in a CSV cell.
pub(super) fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Flag(_) | Value::Whole(_) | Value::Real(_) => value.to_json(),
        _ => value.to_string().into(),
    }
}

/// Whether the scenario, or any of a sample of candidates from the ranges, draws random numbers. A candidate may do so
/// although the scenario's own values do not. It is an error if no candidate can be played.
pub(super) fn any_is_random(plan: &Plan, ranges: &[ParamRange], points: &[u32], context: &Context) -> Result<bool> {
    let mut refusal = None;
    for first in (0..MOST_TRIED).step_by(TRIED_AT_ONCE as usize) {
        let drawn = (first..first + TRIED_AT_ONCE).map(|nth| {
            let values = ranges
                .iter()
                .zip(0..)
                .map(|(range, axis)| (range, range.at_share(sobol(nth, axis, 0), DISTINCT_VALUES)));
            (points[nth as usize % points.len()], settings(values))
        });
        let drawn: Vec<_> = drawn.collect();
        let verdicts = context.install(|| plan.vet(&drawn));
        if verdicts.iter().any(Result::is_ok) {
            return Ok(plan.random || verdicts.contains(&Ok(true)));
        }
        refusal = refusal.or(verdicts.into_iter().find_map(Result::err));
    }
    let message = format!("`tune.vary`: none of {MOST_TRIED} candidates from these ranges can be played");
    Err(Diagnostic::at(&ranges[0].selector.place, message).help(refusal).into())
}
