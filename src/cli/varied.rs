//! What `tune` and `sensitivity` share: a plan with its ranges, and a folder that remembers the answer.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::results::{Claim, Folder, Manifest};
use crate::runner::plan::Plan;
use crate::scenario::vary::ParamRange;
use crate::simulator::Experiment;

/// What the command printed, for when it is asked again.
pub(super) const ANSWER: &str = "answer.txt";

/// The plan of a scenario whose `[tune.vary]` is to be played, and the ranges.
pub(super) fn plan_varied(experiment: &Experiment) -> Result<(Plan, Context, Vec<ParamRange>)> {
    let (scenario, context) = experiment.read()?;
    let ranges = scenario.free_ranges()?;
    Ok((context.install(|| Plan::for_candidates(scenario))?, context, ranges))
}

/// Takes the folder of a `command` that writes `files` and an answer, which is returned if it is already there.
/// `more` is what decides them, besides the scenario and its `[tune]`.
pub(super) fn claim(
    experiment: &Experiment,
    context: &Context,
    plan: &Plan,
    command: &str,
    more: &str,
    files: &[&str],
) -> Result<(Folder, Option<String>)> {
    let (saved, more) = (plan.scenario.save(plan.seeds_a_point()), plan.scenario.tuning_as_text() + more);
    let manifest = Manifest::new(command, plan, &saved, &more, &[files, &[ANSWER]].concat())?;
    let dir = experiment.dir(&format!(".{command}"));
    let (mut folder, claim) =
        Folder::claim(&dir, manifest, experiment.overwrite, plan.scenario.program().is_none(), context)?;
    if claim != Claim::Finished {
        folder.write_scenario(&saved)?;
        return Ok((folder, None));
    }
    super::say_finished(&dir);
    let path = dir.join(ANSWER);
    Ok((folder, Some(std::fs::read_to_string(&path).map_err(Error::reading(&path))?)))
}
