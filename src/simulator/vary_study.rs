//! What `tune` and `sensitivity` share: a plan with its ranges, and a folder that keeps the answer.

use serde::Serialize;

use super::Experiment;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::results::{self, ClaimRequest, Claimed, Folder, Manifest};
use crate::runner::estimate;
use crate::runner::plan::Plan;
use crate::scenario::vary::ParamRange;
use crate::study::tune::ANSWER_JSON;

/// The answer as the command line prints it.
const ANSWER_TEXT: &str = "answer.txt";

/// A study of the ranges in `[tune.vary]`, read and checked but not yet played.
pub(super) struct VaryStudy {
    pub plan: Plan,
    pub context: Context,
    pub ranges: Vec<ParamRange>,
}

/// How much of a study was already in its folder.
#[derive(Clone, Copy)]
pub(crate) enum Reuse {
    /// The whole answer, so that nothing was played.
    Answer,
    /// This many stored matches.
    Matches(u64),
}

/// What a study would cost, for `--dry-run`.
pub(crate) struct StudyEstimate {
    pub parameters: usize,
    /// The most matches that it would play.
    pub matches: u64,
    /// The matches after which it usually ends, if it may end sooner.
    pub usual_matches: Option<u64>,
    /// The time of one match on one thread.
    pub match_s: f64,
    /// How many matches can be played at once.
    pub threads: usize,
}

impl VaryStudy {
    pub fn read(experiment: &Experiment) -> Result<Self> {
        let (scenario, context) = experiment.read()?;
        let ranges = scenario.free_ranges()?;
        let plan = Plan::for_candidates(scenario, &context)?;
        Ok(Self { plan, context, ranges })
    }

    /// The cost of so many matches, estimated from a few with the scenario's own values.
    pub fn estimate(&self, matches: u64) -> Result<StudyEstimate> {
        let match_s = estimate::match_s(&self.plan)?;
        let (parameters, threads) = (self.ranges.len(), self.context.threads());
        Ok(StudyEstimate { parameters, matches, usual_matches: None, match_s, threads })
    }

    /// Takes the folder of a `command` that writes `files` besides its answer. `options` is whatever else decides the
    /// answer, apart from the scenario and its `[tune]`. From here on, every runner of the plan stores its matches
    /// in the folder, and reuses those that are there.
    pub fn claim(&self, experiment: &Experiment, command: &str, options: &str, files: &[&str]) -> Result<Claimed> {
        let scenario = &self.plan.scenario;
        let saved = scenario.save(self.plan.seeds_a_point());
        let files = [files, &[ANSWER_TEXT, ANSWER_JSON]].concat();
        let wanted = Manifest::new(command, &self.plan, &saved, &(scenario.tuning_as_text() + options), &files)?;
        let dir = experiment.dir(&format!(".{command}"));
        results::claim(
            &self.plan,
            &self.context,
            ClaimRequest { dir: &dir, wanted, saved: &saved, overwrite: experiment.overwrite },
        )
    }
}

/// Writes an answer twice: as JSON, and as the `text` that the command line prints.
pub(super) fn write_answer(folder: &mut Folder, answer: &impl Serialize, text: &str) -> Result<()> {
    let json = serde_json::to_string_pretty(answer).map_err(|cause| Error::writing(&folder.dir)(cause.into()))?;
    folder.write(ANSWER_JSON, (json + "\n").as_bytes())?;
    folder.write(ANSWER_TEXT, text.as_bytes())
}
