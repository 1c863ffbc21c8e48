//! What `tune` and `sensitivity` share: a plan with its knobs, and a folder that remembers the answer.

use super::Cli;
use super::options::PlayMany;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::results::{Claim, Folder, Manifest};
use crate::runner::{Threads, interrupt};
use crate::scenario::vary::Knob;

/// What the command printed, for when it is asked again.
pub(super) const ANSWER: &str = "answer.txt";

/// The plan of a scenario whose `[tune.vary]` is to be played, and the knobs.
pub(super) fn plan_varied(options: &PlayMany, cli: Cli) -> Result<(Plan, Threads, Vec<Knob>)> {
    let (scenario, threads) = (options.read(cli)?, Threads::new(options.play.threads)?);
    let knobs = scenario.free_knobs()?;
    Ok((threads.install(|| Plan::for_candidates(scenario))?, threads, knobs))
}

/// Takes the folder of a `command` that writes `files` and an answer, which is returned if it is already there.
/// `more` is what decides them, besides the scenario and its `[tune]`.
pub(super) fn claim(
    options: &PlayMany,
    plan: &Plan,
    command: &str,
    more: &str,
    files: &[&str],
) -> Result<(Folder, Option<String>)> {
    let (saved, more) = (plan.scenario.save(plan.seeds_a_point()), plan.scenario.tuning_as_text() + more);
    let manifest = Manifest::new(command, plan, &saved, &more, &[files, &[ANSWER]].concat())?;
    interrupt::listen();
    let dir = options.dir(&format!(".{command}"));
    let (mut folder, claim) = Folder::claim(&dir, manifest, options.overwrite, plan.scenario.program().is_none())?;
    if claim != Claim::Finished {
        folder.write_scenario(&saved)?;
        return Ok((folder, None));
    }
    super::say_finished(&dir);
    let path = dir.join(ANSWER);
    Ok((folder, Some(std::fs::read_to_string(&path).map_err(Error::reading(&path))?)))
}
