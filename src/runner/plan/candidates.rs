//! Points with other values laid over them, which are put to the models one by one as a search comes to them.

use rayon::prelude::*;

use super::Plan;
use super::validation::{instances, read_only};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::engine::ModelInstance;
use crate::runner::Job;
use crate::scenario::Scenario;
use crate::scenario::selector::Setting;

impl Plan {
    /// A plan for playing candidates. With no axis, `run.only` can be meant only for them, so the scenario's
    /// own values need not pass it.
    pub fn for_candidates(mut scenario: Scenario, context: &Context) -> Result<Self> {
        (scenario.run.precision, scenario.run.timeline_s) = (None, None);
        let (only, root, points) = (read_only(&scenario)?, scenario.root.clone(), 0..scenario.points());
        let run = scenario.root.get_mut("run").and_then(|run| run.entries_mut());
        run.into_iter().filter(|_| scenario.axes.is_empty()).for_each(|run| run.retain(|entry| &*entry.key != "only"));
        let mut plan = Self::validate(scenario, points, context)?;
        (plan.only_candidates, plan.scenario.root) = (only, root);
        let samples = context.install(|| plan.sample_candidates())?;
        let plan = plan.discover_columns(samples, context)?;
        if plan.metrics.is_empty() {
            return Err(Error::input(
                "the program's replies have only text; make a yes/no metric of it under [derived]",
            ));
        }
        Ok(plan)
    }

    /// A few candidates from across the ranges, to try an outside program on in case it fails on the scenario's own values.
    fn sample_candidates(&self) -> Result<Vec<Job>> {
        let ranges = self.scenario.free_ranges()?;
        let at_share = |share| -> Vec<Setting> {
            let values = ranges.iter().map(|range| (&range.selector, range.at_share(share, 1000)));
            values
                .flat_map(|(selector, value)| selector.settings(&value, &selector.place).collect::<Vec<_>>())
                .collect()
        };
        let shares = [0.5, 0.9, 0.1, 0.7, 0.3].into_iter().filter(|_| self.scenario.program().is_some());
        let candidates: Vec<_> = shares.map(|share| (self.points[0], at_share(share))).collect();
        let playable = self.vet(&candidates).into_iter().zip(candidates).filter(|(verdict, _)| verdict.is_ok());
        let seeds = self.seeds.start..self.seeds.start + 1;
        Ok(playable
            .map(|(_, (point, settings))| Job { point, overrides: Some(settings.into()), seeds: seeds.clone() })
            .collect())
    }

    /// For each point with its overrides, whether it draws random numbers, or else why it cannot be played.
    /// They are checked in parallel on the current thread pool.
    pub fn vet(&self, candidates: &[(u32, impl AsRef<[Setting]> + Sync)]) -> Vec<Result<bool, String>> {
        // Few large shares, as a fresh instance may have a large map to read.
        let shares = candidates.par_chunks(candidates.len().div_ceil(rayon::current_num_threads()).max(1));
        let verdicts = shares.flat_map_iter(|share| {
            let mut instances = instances(&self.scenario);
            share.iter().map(move |(point, overrides)| self.vet_one(&mut instances, *point, overrides.as_ref()))
        });
        verdicts.collect()
    }

    fn vet_one(
        &self,
        instances: &mut [Box<dyn ModelInstance>],
        point: u32,
        overrides: &[Setting],
    ) -> Result<bool, String> {
        if self.only_candidates.as_ref().is_some_and(|only| !only.holds(&self.scenario, point, overrides)) {
            return Err("`run.only` is false".into());
        }
        instances.iter_mut().enumerate().try_fold(false, |random, (section, instance)| {
            let configured = self.scenario.configure(&mut **instance, section, point, overrides).into_result();
            let prepared = configured.and_then(|()| instance.prepare()).map_err(|mistakes| {
                let first = mistakes.0.first();
                first.map(|it| format!("`{}`: {}", self.scenario.name_of(&it.address(section)), it.message))
            });
            Ok(prepared.map_err(Option::unwrap_or_default)?.random || random)
        })
    }
}
