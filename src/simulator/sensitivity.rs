//! `sensitivity`: joins the study to its folder and its reports.

use super::Experiment;
use super::vary_study::{Reuse, StudyEstimate, VaryStudy, write_answer};
use crate::error::{Result, gather};
use crate::report;
use crate::results::{Claim, REPORT};
use crate::runner::Runner;
use crate::study::band::Band;
use crate::study::sensitivity::{Design, Ranking};

pub(crate) const SENSITIVITY_CSV: &str = "sensitivity.csv";

/// The options of [`Experiment::rank_with`]. Each is the command line's option of the same name.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct RankOptions {
    samples: Option<u32>,
    metrics: Vec<String>,
}

impl RankOptions {
    /// Draws this many samples of the ranges, from 128 to 1,048,576.
    pub fn samples(self, samples: impl Into<Option<u32>>) -> Self {
        Self { samples: samples.into(), ..self }
    }

    /// Shows this metric in the summary, in place of those of `[[tune.targets]]` or the main ones.
    pub fn metric(mut self, name: impl Into<String>) -> Self {
        self.metrics.push(name.into());
        self
    }
}

impl Experiment {
    /// Ranks the parameters of `[tune.vary]` by their effect on each metric, as the `sensitivity` command does.
    pub fn rank(&self) -> Result<Ranking> {
        self.rank_with(&RankOptions::default())
    }

    /// [`Self::rank`], with options.
    pub fn rank_with(&self, options: &RankOptions) -> Result<Ranking> {
        Ok(self.run_sensitivity(options)?.0)
    }

    /// The ranking, and how much of it was already in its folder.
    pub(crate) fn run_sensitivity(&self, options: &RankOptions) -> Result<(Ranking, Reuse)> {
        let study = VaryStudy::read(self)?;
        let plan = &study.plan;
        let mut chosen = gather(options.metrics.iter().map(|name| plan.metric(name)))?;
        if chosen.is_empty() {
            chosen.extend(Band::resolve_all(&plan.scenario.tuning.targets, plan)?.iter().map(|band| band.metric));
        }
        let design = self.design(&study, options)?;
        let inputs = format!("{} {} {chosen:?}", design.samples, design.seeds);
        let mut claimed = study.claim(self, "sensitivity", &inputs, &[SENSITIVITY_CSV, REPORT])?;
        let folder = &mut claimed.folder;
        if claimed.claim == Claim::Finished {
            return Ok((Ranking::read(&folder.dir)?, Reuse::Answer));
        }

        let runner = Runner::new(plan, &study.context);
        let mut ranking = design.rank(&runner, &chosen)?;
        runner.close()?;
        ranking.dir = folder.dir.clone();
        let scenario_name = self.path.file_name().unwrap_or_default().to_string_lossy();
        folder.write(SENSITIVITY_CSV, &report::sensitivity::csv(&ranking))?;
        folder.write(REPORT, report::html::sensitivity::page(&ranking, &scenario_name).as_bytes())?;
        write_answer(folder, &ranking, &report::sensitivity::text(&ranking))?;
        folder.finish()?;
        claimed.warn_of_edits(&study.context);
        Ok((ranking, Reuse::Matches(plan.reused_matches())))
    }

    /// What [`Self::rank_with`] would cost. It plays a few matches, and writes nothing.
    pub(crate) fn estimate_ranking(&self, options: &RankOptions) -> Result<StudyEstimate> {
        let study = VaryStudy::read(self)?;
        gather(options.metrics.iter().map(|name| study.plan.metric(name)))?;
        study.estimate(self.design(&study, options)?.matches())
    }

    fn design<'a>(&self, study: &'a VaryStudy, options: &RankOptions) -> Result<Design<'a>> {
        // The file's `run.seeds` is meant for a few points, and would be far too many for each of thousands of settings.
        let seeds = self.seeds.and(study.plan.scenario.run.seeds);
        Design::new(&study.plan, &study.ranges, options.samples, seeds, &study.context)
    }
}
