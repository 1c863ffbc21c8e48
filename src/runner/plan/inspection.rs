//! Finds out, before any match is played, which points can be.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::model::engine::ModelInstance;
use crate::number;
use crate::params::Mistake;
use crate::scenario::Scenario;
use crate::scenario::formula::Formula;
use crate::stats::Sampling;

const MOST_TIMELINE_ROWS: usize = 100_000;

/// A point's verdict is the last, in this order, of its sections'.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Fixed = 1,
    Random,
    Unplayable,
    Excluded,
    UnwantedMirror,
    Mistaken,
}

/// Asks the models about every point, and about each of a section's variants only once.
pub(super) struct Inspection<'a> {
    scenario: &'a Scenario,
    only: Option<Formula>,
    /// For each section and variant, its verdict, or 0 until it is known.
    known: Vec<Vec<AtomicU8>>,
}

impl<'a> Inspection<'a> {
    pub fn new(scenario: &'a Scenario) -> Result<Self> {
        let only = read_only(scenario)?;
        let unknown = |section| (0..scenario.variants(section)).map(|_| AtomicU8::new(0)).collect();
        Ok(Self { scenario, only, known: (0..scenario.sections.len()).map(unknown).collect() })
    }

    pub fn judge_all(&self, points: Range<u32>) -> Result<Vec<Verdict>> {
        let mut verdicts = vec![Verdict::Fixed; points.len()];
        // Few large shares, as a fresh instance may have a large map to read.
        let share = points.len().div_ceil(4 * rayon::current_num_threads());
        let first_mistaken = verdicts.par_chunks_mut(share).enumerate().find_map_first(|(nth, verdicts)| {
            let mut instances = instances(self.scenario);
            (points.start + (nth * share) as u32..).zip(verdicts).find_map(|(point, verdict)| {
                *verdict = self.judge(&mut instances, point);
                (*verdict == Verdict::Mistaken).then_some(point)
            })
        });
        first_mistaken.map_or(Ok(verdicts), |point| Err(self.explain(point)))
    }

    fn judge(&self, instances: &mut [Box<dyn ModelInstance>], point: u32) -> Verdict {
        if self.scenario.matchups.as_ref().is_some_and(|matchups| matchups.leaves_out(point)) {
            return Verdict::UnwantedMirror;
        } else if self.only.as_ref().is_some_and(|only| !only.holds(self.scenario, point, &[])) {
            return Verdict::Excluded;
        }
        let verdicts = instances.iter_mut().enumerate().map(|(section, instance)| {
            let known = &self.known[section][self.scenario.variant(section, point) as usize];
            let verdict = match known.load(Relaxed) {
                1 => return Verdict::Fixed,
                2 => return Verdict::Random,
                _ => match self.try_section(&mut **instance, section, point) {
                    Ok(random) => [Verdict::Fixed, Verdict::Random][usize::from(random)],
                    Err(mistakes) if self.scenario.spares(point, section, &mistakes) => Verdict::Unplayable,
                    Err(_) => Verdict::Mistaken,
                },
            };
            known.store(verdict as u8, Relaxed);
            verdict
        });
        verdicts.max().unwrap_or(Verdict::Fixed)
    }

    /// Whether a section draws random numbers at a point, or else what is wrong with it there.
    fn try_section(&self, instance: &mut dyn ModelInstance, section: usize, point: u32) -> Result<bool, Vec<Mistake>> {
        self.scenario.configure(instance, section, point, &[]);
        let prepared = instance.prepare().map_err(|mistakes| mistakes.0)?;
        let sampling =
            self.scenario.run.timeline_s.map(|every_s| Sampling { every_s, duration_s: prepared.duration_s });
        if sampling.is_some_and(|sampling| sampling.samples() > MOST_TIMELINE_ROWS) {
            let limit = number::count(MOST_TIMELINE_ROWS as u64, "row");
            return Err(vec![Mistake::new(
                "",
                format!("at this `run.timeline_s` a match is over the limit of {limit}"),
            )]);
        }
        Ok(prepared.random)
    }

    pub fn explain(&self, point: u32) -> Error {
        let sections = instances(self.scenario).into_iter().enumerate().map(|(section, mut instance)| {
            let outcome = self.try_section(&mut *instance, section, point);
            outcome.map_err(|mistakes| self.scenario.refuse(point, section, &mistakes, &*instance))
        });
        crate::error::gather(sections)
            .err()
            .unwrap_or_else(|| Error::input("a model refused a point, then accepted it"))
    }

    pub fn why_unplayable(&self, point: u32) -> Option<String> {
        let mut instances = instances(self.scenario).into_iter().enumerate();
        let mistakes =
            instances.find_map(|(section, mut instance)| self.try_section(&mut *instance, section, point).err())?;
        Some(format!("{}: {}", self.scenario.describe_point(point), mistakes.first()?.message))
    }
}

pub(super) fn instances(scenario: &Scenario) -> Vec<Box<dyn ModelInstance>> {
    scenario.sections.iter().map(|part| part.section.instance()).collect()
}

pub(super) fn read_only(scenario: &Scenario) -> Result<Option<Formula>> {
    let only = scenario.root.get("run").and_then(|run| run.get("only"));
    only.map(|node| Formula::read(scenario, "run.only", node, &[])).transpose()
}
