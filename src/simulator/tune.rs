//! `tune`: joins the search to its folder and its reports.

use super::Experiment;
use super::varied::{Varied, write_answer};
use crate::error::{Error, Result};
use crate::report;
use crate::results::{Claim, Claimed, Folder};
use crate::scenario::Scenario;
use crate::study::tune::{Answer, Problem, Tuned};

pub(crate) const TUNED_TOML: &str = "tuned.toml";
const TRIALS_CSV: &str = "trials.csv";

/// A [`Tuned`], with what only the command line needs to know.
pub(crate) struct TuneRun {
    pub tuned: Tuned,
    /// Whether the folder already held this answer, so that nothing was played.
    pub was_finished: bool,
    /// What cut the search short. `tuned` then holds its best values so far.
    pub interruption: Option<Error>,
}

impl Experiment {
    /// Finds values for `[tune.vary]` that meet `[[tune.targets]]`, and confirms them on fresh seeds.
    ///
    /// A target that is not met is no error: see [`Tuned::verdict`]. To limit the matches, set `tune.budget`. If the
    /// search is cancelled, its best values so far are written to the folder before the error is returned.
    pub fn tune(&self) -> Result<Tuned> {
        let run = self.run_tune()?;
        run.interruption.map_or(Ok(run.tuned), Err)
    }

    pub(crate) fn run_tune(&self) -> Result<TuneRun> {
        let varied = Varied::read(self)?;
        let scenario = &varied.plan.scenario;
        let problem = Problem::new(&varied.plan, varied.ranges.clone(), &varied.context)?;
        // `tuned.toml` is made of the user's own text, so even a new comment makes this another run.
        let own_text = scenario.tuned(&self.kept_assignments(), &[], &self.dir(".tune"))?;
        let options = format!("{:?}{own_text}", scenario.run.seeds);
        let Claimed { mut folder, claim, .. } = varied.claim(self, "tune", &options, &[TUNED_TOML, TRIALS_CSV])?;
        if claim == Claim::Finished {
            return Ok(TuneRun { tuned: Tuned::read(&folder.dir)?, was_finished: true, interruption: None });
        }

        let (answer, interruption) = problem.solve();
        let Some(mut answer) = answer else {
            return Err(interruption.unwrap_or(Error::Failed("no candidate could be played at every point".into())));
        };
        answer.tuned.dir = folder.dir.clone();
        self.write_tuned(&mut folder, scenario, &answer)?;
        if interruption.is_none() {
            folder.finish()?;
        }
        Ok(TuneRun { tuned: answer.tuned, was_finished: false, interruption })
    }

    fn write_tuned(&self, folder: &mut Folder, scenario: &Scenario, answer: &Answer) -> Result<()> {
        let toml = scenario.tuned(&self.kept_assignments(), &answer.settings, &folder.dir)?;
        folder.write(TUNED_TOML, (toml + &report::tune::postscript(&answer.tuned)).as_bytes())?;
        folder.write(TRIALS_CSV, &answer.trials_csv)?;
        write_answer(folder, &answer.tuned, &report::tune::text(&answer.tuned))
    }

    /// The assignments that `tuned.toml` keeps. A budget is for one search only.
    fn kept_assignments(&self) -> Vec<String> {
        self.assignments.iter().filter(|assignment| !assignment.starts_with("tune.budget=")).cloned().collect()
    }
}
