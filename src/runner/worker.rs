//! One thread's instances, and the rows that they fill.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Job;
use super::reuse::{Memo, Reuse};
use crate::error::Result;
use crate::model::engine::{ModelInstance, Prepared};
use crate::number;
use crate::runner::plan::Plan;
use crate::scenario::selector::Setting;
use crate::stats::{Curve, Sampling};

pub(super) struct WorkerState<'a> {
    plan: &'a Plan,
    reuse: Arc<Reuse>,
    slots: Vec<ModelSlot>,
    values: Vec<f64>,
    curves: Vec<Curve>,
}

/// A section's instance, with as much as has been worked out for its current values.
struct ModelSlot {
    instance: Box<dyn ModelInstance>,
    /// The variant and overrides that it is for.
    key: Option<(u32, Option<Arc<[Setting]>>)>,
    is_configured: bool,
    prepared: Option<Prepared>,
    memo: Option<Arc<Memo>>,
    /// The only match there is, where nothing is random.
    fixed_row: Vec<f64>,
    /// The last match's timeline.
    changes: Vec<f64>,
}

impl<'a> WorkerState<'a> {
    pub fn new(plan: &'a Plan, reuse: Arc<Reuse>) -> Self {
        let slots = plan.scenario.sections.iter().map(|part| ModelSlot {
            instance: part.section.instance(),
            key: None,
            is_configured: false,
            prepared: None,
            memo: None,
            fixed_row: Vec::new(),
            changes: Vec::new(),
        });
        Self { plan, reuse, slots: slots.collect(), values: Vec::new(), curves: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.values.clear();
        self.curves.clear();
    }

    pub fn close(&mut self) -> Result<(), String> {
        self.slots.iter_mut().try_for_each(|slot| slot.instance.close())
    }

    /// The first `matches` rows played since `clear`, and their timelines.
    pub fn results(&self, matches: u64) -> (&[f64], &[Curve]) {
        (&self.values[..matches as usize * self.plan.metrics.len()], &self.curves)
    }

    /// Adds a row for each seed.
    pub fn play(&mut self, job: &Job, seeds: Range<u64>) -> Result<()> {
        let start = self.add_rows(&seeds);
        // A failure must not leave part of these matches in the timelines.
        let curves = self.curves.clone();
        let played =
            (0..self.slots.len()).try_for_each(|section| self.play_section(section, job, seeds.clone(), start));
        played.inspect_err(|_| self.curves = curves)?;
        self.derive(job, start);
        Ok(())
    }

    /// Makes room for the seeds' rows, and returns where they start.
    pub fn add_rows(&mut self, seeds: &Range<u64>) -> usize {
        let start = self.values.len();
        self.values.resize(start + (seeds.end - seeds.start) as usize * self.plan.metrics.len(), 0.0);
        start
    }

    /// Fills one section's columns, in the rows from `start`.
    pub fn play_section(&mut self, section: usize, job: &Job, seeds: Range<u64>, start: usize) -> Result<()> {
        let (plan, slot) = (self.plan, &mut self.slots[section]);
        slot.turn_to(plan, &self.reuse, section, job);
        let mut curve = None;
        if let Some(nth) = plan.timelines().position(|(followed, _)| followed == section) {
            let duration_s = slot.prepare(plan, section, job)?.duration_s;
            let sampling = Sampling { every_s: plan.scenario.run.timeline_s.unwrap_or(duration_s), duration_s };
            self.curves.resize_with(self.curves.len().max(nth + 1), || Curve::new(sampling));
            curve = Some((&mut self.curves[nth], sampling));
        }
        let (memo, columns) = (slot.memo.clone(), &plan.columns[section]);
        if memo.is_none() {
            slot.instance.expect(seeds.clone());
        }
        let mut play = |seed: u64, row: &mut [f64]| {
            let random = slot.prepare(plan, section, job)?.random;
            let played =
                catch_unwind(AssertUnwindSafe(|| slot.play(seed, random, row, curve.as_ref().map(|curve| curve.1))));
            let played = played.unwrap_or_else(|_| Err("the model panicked".into()));
            played.map_err(|why| plan.scenario.failure(job.point, section, seed, &why))?;
            curve.iter_mut().for_each(|(curve, _)| curve.add_match(&slot.changes));
            Ok(())
        };
        let rows = self.values[start..].chunks_exact_mut(plan.metrics.len()).map(|row| &mut row[columns.clone()]);
        match memo {
            Some(memo) => memo.fill(seeds.zip(rows), play),
            None => seeds.zip(rows).try_for_each(|(seed, row)| play(seed, row)),
        }
    }

    /// Fills the derived columns, in the rows from `start`.
    fn derive(&mut self, job: &Job, start: usize) {
        let (plan, width) = (self.plan, self.plan.metrics.len());
        for (formula, column) in plan.derived.iter().zip(width - plan.derived.len()..) {
            let mut inputs =
                formula.parameters(&plan.scenario, job.point, job.overrides.as_deref().unwrap_or_default());
            for row in self.values[start..].chunks_exact_mut(width) {
                row[column] = number::round(formula.value_in_row(&mut inputs, row));
            }
        }
    }
}

impl ModelSlot {
    /// Forgets what was worked out, unless the job gives this section the same values as the last.
    fn turn_to(&mut self, plan: &Plan, reuse: &Reuse, section: usize, job: &Job) {
        let variant = plan.scenario.variant(section, job.point);
        let overrides = job.overrides.as_ref().filter(|all| all.iter().any(|one| one.address.section == section));
        let is_current = |(current, laid): &(u32, Option<Arc<[Setting]>>)| {
            *current == variant && laid.as_ref().map(Arc::as_ptr) == overrides.map(Arc::as_ptr)
        };
        if !self.key.as_ref().is_some_and(is_current) {
            let recurs = plan.scenario.variants(section) < plan.scenario.points() || job.overrides.is_some();
            self.memo = (recurs && overrides.is_none()).then(|| reuse.memo(section, variant)).flatten();
            (self.key, self.is_configured, self.prepared) = (Some((variant, overrides.cloned())), false, None);
            self.fixed_row.clear();
        }
    }

    fn configure(&mut self, plan: &Plan, section: usize, job: &Job) {
        if !std::mem::replace(&mut self.is_configured, true) {
            plan.scenario.configure(
                &mut *self.instance,
                section,
                job.point,
                job.overrides.as_deref().unwrap_or_default(),
            );
        }
    }

    #[inline]
    fn prepare(&mut self, plan: &Plan, section: usize, job: &Job) -> Result<Prepared> {
        if let Some(prepared) = self.prepared {
            return Ok(prepared);
        }
        self.configure(plan, section, job);
        match self.instance.prepare() {
            Ok(prepared) => Ok(*self.prepared.insert(prepared)),
            Err(mistakes) => Err(plan.scenario.refuse(job.point, section, &mistakes.0, &*self.instance)),
        }
    }

    /// Plays one match. This is where a metric leaves its model, and so where it is rounded.
    #[inline]
    fn play(&mut self, seed: u64, random: bool, row: &mut [f64], sampling: Option<Sampling>) -> Result<(), String> {
        if !self.fixed_row.is_empty() {
            row.copy_from_slice(&self.fixed_row);
            return Ok(());
        }
        if let Some(sampling) = sampling {
            self.changes.clear();
            self.changes.resize(sampling.samples(), 0.0);
            let mut record = |time_s, change| self.changes[sampling.first_at_or_after(time_s)] += change;
            self.instance.play(seed, row, Some(&mut record))?;
        } else {
            self.instance.play(seed, row, None)?;
        }
        row.iter_mut().for_each(|value| *value = number::round(*value));
        if !random {
            self.fixed_row.extend_from_slice(row);
        }
        Ok(())
    }
}
