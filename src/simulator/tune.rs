//! `tune`: joins the search to its folder and its reports.

use super::Experiment;
use super::apply::{CHANGES_CSV, CHANGES_JSON, write_changes};
use super::vary_study::{Reuse, StudyEstimate, VaryStudy, write_answer};
use crate::error::{Error, Result};
use crate::report;
use crate::results::{Claim, Folder, REPORT};
use crate::scenario::Scenario;
use crate::study::tune::{Answer, Problem, Tuned};

pub(crate) const TUNED_TOML: &str = "tuned.toml";
const TRIALS_CSV: &str = "trials.csv";

/// A [`Tuned`], with what only the command line needs to know.
pub(crate) struct TuneRun {
    pub tuned: Tuned,
    pub reuse: Reuse,
    /// What cut the search short. `tuned` then holds its best values so far.
    pub interruption: Option<Error>,
    /// The number of workers, if a larger `tune.batch` would have kept them much busier.
    pub idle_workers: Option<usize>,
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
        let study = VaryStudy::read(self)?;
        let scenario = &study.plan.scenario;
        let problem = Problem::new(&study.plan, &study.ranges, &study.context)?;
        // `tuned.toml` copies the scenario's text, so a finished folder is out of date even if only a comment changed.
        let own_text = scenario.tuned(&self.kept_assignments(), &[], &self.dir(".tune"))?;
        let options = format!("{:?}{own_text}", scenario.run.seeds);
        let files = [TUNED_TOML, TRIALS_CSV, CHANGES_CSV, CHANGES_JSON, REPORT];
        let mut claimed = study.claim(self, "tune", &options, &files)?;
        if claimed.claim == Claim::Finished {
            let tuned = Tuned::read(&claimed.folder.dir)?;
            return Ok(TuneRun { tuned, reuse: Reuse::Answer, interruption: None, idle_workers: None });
        }

        let mut answer = problem.solve()?;
        answer.tuned.dir = claimed.folder.dir.clone();
        self.write_tuned(&mut claimed.folder, scenario, &answer)?;
        if answer.interruption.is_none() {
            claimed.folder.finish()?;
        }
        claimed.warn_of_edits(&study.context);
        let reuse = Reuse::Matches(study.plan.reused_matches());
        let idle_workers = idle_workers(&study, &answer.rounds);
        Ok(TuneRun { tuned: answer.tuned, reuse, interruption: answer.interruption, idle_workers })
    }

    /// What [`Self::tune`] would cost. It plays a few matches, and writes nothing.
    pub(crate) fn estimate_tune(&self) -> Result<StudyEstimate> {
        let study = VaryStudy::read(self)?;
        let problem = Problem::new(&study.plan, &study.ranges, &study.context)?;
        let [usual, most] = problem.expected_matches();
        Ok(StudyEstimate { usual_matches: Some(usual), ..study.estimate(most)? })
    }

    fn write_tuned(&self, folder: &mut Folder, scenario: &Scenario, answer: &Answer) -> Result<()> {
        let toml = scenario.tuned(&self.kept_assignments(), &answer.settings, &folder.dir)?;
        folder.write(TUNED_TOML, (toml + &report::tune::postscript(&answer.tuned)).as_bytes())?;
        folder.write(TRIALS_CSV, &answer.trials_csv)?;
        write_changes(folder, scenario, self.kept_assignments(), &answer.settings)?;
        folder.write(REPORT, report::html::tune::page(&answer.tuned, scenario.source.text()).as_bytes())?;
        write_answer(folder, &answer.tuned, &report::tune::text(&answer.tuned))
    }

    /// The assignments that `tuned.toml` keeps. A budget is for one search only.
    fn kept_assignments(&self) -> Vec<String> {
        self.assignments.iter().filter(|assignment| !assignment.starts_with("tune.budget=")).cloned().collect()
    }
}

/// The number of an outside program's workers, if they stood idle for over a third of the search.
///
/// `rounds` has the number of matches in each round. A round of 5 matches on 4 workers takes as long as one of 8.
fn idle_workers(study: &VaryStudy, rounds: &[u64]) -> Option<usize> {
    let (scenario, workers) = (&study.plan.scenario, study.context.threads());
    let capacity: u64 = rounds.iter().map(|matches| matches.next_multiple_of(workers as u64)).sum();
    let were_idle = 3 * rounds.iter().sum::<u64>() < 2 * capacity;
    (were_idle && scenario.program().is_some() && (scenario.tuning.batch as usize) < workers).then_some(workers)
}
