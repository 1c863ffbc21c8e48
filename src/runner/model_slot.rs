//! One thread's instance of a Rust model, prepared for one point at a time.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::memo::{Memo, Memos};
use super::plan::Plan;
use super::selection::Selection;
use super::slow_matches::SlowMatches;
use super::{Failure, Job};
use crate::error::Error;
use crate::model::engine::{ModelInstance, Playable, Prepared, RustModel};
use crate::number;
use crate::stats::{Curve, Sampling};

/// Why a slot stopped before its last seed.
pub(super) enum Halt {
    /// The model panicked on this seed.
    Failed(u64, Failure),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub(super) struct ModelSlot<'a> {
    pub section: usize,
    memos: Arc<Memos>,
    selection: Option<Selection>,
    memo: Option<Arc<Memo>>,
    slow_matches: SlowMatches,
    model: LazyModel<'a>,
}

/// A model that is prepared only when a match has to be played, since most may be remembered.
struct LazyModel<'a> {
    plan: &'a Plan,
    section: usize,
    instance: Box<dyn ModelInstance>,
    prepared: Option<Prepared>,
    /// The column of each metric that the model has at this point, unless those are just the section's columns.
    columns: Option<Vec<Option<usize>>>,
    own_row: Vec<f64>,
    /// The only match there is, where nothing is random.
    fixed_row: Vec<f64>,
    /// How much the last match's timeline changed up to each of its samples.
    changes: Vec<f64>,
}

impl<'a> ModelSlot<'a> {
    pub fn new(plan: &'a Plan, section: usize, memos: Arc<Memos>) -> Self {
        let model = LazyModel::new(plan, section);
        Self { section, memos, selection: None, memo: None, slow_matches: SlowMatches::default(), model }
    }

    /// The first of the job's seeds that is not stored.
    pub fn first_missing(&mut self, job: &Job) -> u64 {
        self.select(job);
        self.slow_matches.first_missing(self.model.plan, self.section, job)
    }

    /// Fills this section's columns in `rows`, which has a whole row for each seed, and adds to its timeline.
    pub fn play(
        &mut self,
        job: &Job,
        seeds: Range<u64>,
        rows: &mut [f64],
        curves: &mut Vec<Curve>,
    ) -> Result<(), Halt> {
        self.select(job);
        let (plan, section) = (self.model.plan, self.section);
        let (width, columns) = (plan.metrics.len(), &plan.columns[section]);
        if let Some(nth) = plan.timelines().position(|(followed, _)| followed == section) {
            // Only rows are remembered or stored, so a timeline needs every match to be played.
            let duration_s = self.model.prepare(job)?.duration_s;
            let sampling = Sampling { every_s: plan.scenario.run.timeline_s.unwrap_or(duration_s), duration_s };
            curves.resize_with(curves.len().max(nth + 1), || Curve::new(sampling));
            return seeds.zip(rows.chunks_exact_mut(width)).try_for_each(|(seed, row)| {
                self.model.play(job, seed, &mut row[columns.clone()], Some(sampling))?;
                curves[nth].add_match(&self.model.changes);
                Ok(())
            });
        }

        let stored = self.slow_matches.recall(plan, section, job, seeds.clone(), rows)?;
        let own_rows = seeds.clone().zip(rows.chunks_exact_mut(width).map(|row| &mut row[columns.clone()]));
        let mut unplayed = own_rows.filter(|(seed, _)| stored.binary_search(seed).is_err());
        let (started, times_each, mut quickest) = (Instant::now(), self.slow_matches.is_suspected(), None::<Duration>);
        let mut play = |seed, row: &mut [f64]| {
            let started = times_each.then(Instant::now);
            self.model.play(job, seed, row, None)?;
            quickest = started.map(|started| started.elapsed().min(quickest.unwrap_or(Duration::MAX)));
            Ok::<_, Halt>(())
        };
        match &self.memo {
            Some(memo) => memo.fill(unplayed, play)?,
            None => unplayed.try_for_each(|(seed, row)| play(seed, row))?,
        }
        let played = (seeds.end - seeds.start) as u32 - stored.len() as u32;
        if played > 0 && self.slow_matches.are_slow(played, started.elapsed(), quickest) {
            self.slow_matches.keep(plan, section, job, seeds, rows)?;
        }
        Ok(())
    }

    /// Forgets what was worked out, unless the job gives this section the same values as the last one did.
    fn select(&mut self, job: &Job) {
        let (scenario, selection) = (&self.model.plan.scenario, Selection::of(self.model.plan, self.section, job));
        if self.selection.as_ref() != Some(&selection) {
            let recurs = scenario.variants(self.section) < scenario.points() || job.overrides.is_some();
            let is_worth_remembering = recurs && selection.overrides.is_none();
            self.memo = is_worth_remembering.then(|| self.memos.memo(self.section, selection.variant)).flatten();
            self.selection = Some(selection);
            self.slow_matches.forget_key();
            self.model.prepared = None;
            self.model.fixed_row.clear();
        }
    }
}

impl<'a> LazyModel<'a> {
    fn new(plan: &'a Plan, section: usize) -> Self {
        let instance = plan.scenario.sections[section].section.instance();
        let (prepared, columns, own_row, fixed_row, changes) = Default::default();
        Self { plan, section, instance, prepared, columns, own_row, fixed_row, changes }
    }

    fn rules(instance: &mut dyn ModelInstance) -> &mut dyn RustModel {
        let Playable::Rust(model) = instance.playable() else {
            unreachable!("an outside program has a slot of its own")
        };
        model
    }

    #[inline]
    fn prepare(&mut self, job: &Job) -> Result<Prepared, Error> {
        self.prepared.map_or_else(|| self.prepare_anew(job), Ok)
    }

    fn prepare_anew(&mut self, job: &Job) -> Result<Prepared, Error> {
        let Self { plan, section, .. } = *self;
        let prepared = plan.prepare(&mut *self.instance, section, job.point, job.overrides())?;
        let (fixed, columns) =
            (plan.scenario.sections[section].about.metrics.len(), &plan.metrics[plan.columns[section].clone()]);
        let extras = self.instance.extra_metrics();
        let is_plain = extras.iter().map(|it| &it.name).eq(columns[fixed..].iter().map(|it| &it.name));
        let extra_columns = extras.iter().map(|extra| columns.iter().position(|column| column.name == extra.name));
        self.columns = (!is_plain).then(|| (0..fixed).map(Some).chain(extra_columns).collect());
        self.own_row.resize(fixed + extras.len(), 0.0);
        Ok(*self.prepared.insert(prepared))
    }

    /// Plays one match. This is where a metric leaves its model, and so where it is rounded.
    #[inline]
    fn play(&mut self, job: &Job, seed: u64, row: &mut [f64], sampling: Option<Sampling>) -> Result<(), Halt> {
        if !self.fixed_row.is_empty() {
            row.copy_from_slice(&self.fixed_row);
            return Ok(());
        }
        let is_random = self.prepare(job)?.random;
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.play_unguarded(seed, row, sampling))) {
            // The panic may have left the model's scratch memory in any state.
            *self = Self::new(self.plan, self.section);
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            let cause = format!("the model panicked: {}", crate::text::one_line(message.unwrap_or("no message")));
            return Err(Halt::Failed(seed, Failure { cause, ..Failure::default() }));
        }
        row.iter_mut().for_each(|value| *value = number::round(*value));
        if !is_random {
            self.fixed_row.extend_from_slice(row);
        }
        Ok(())
    }

    #[inline]
    fn play_unguarded(&mut self, seed: u64, row: &mut [f64], sampling: Option<Sampling>) {
        let (model, own_row) =
            (Self::rules(&mut *self.instance), if self.columns.is_some() { &mut self.own_row[..] } else { &mut *row });
        if let Some(sampling) = sampling {
            self.changes.clear();
            self.changes.resize(sampling.samples(), 0.0);
            model.play(
                seed,
                own_row,
                Some(&mut |time_s, change| self.changes[sampling.first_at_or_after(time_s)] += change),
            );
        } else {
            model.play(seed, own_row, None);
        }
        if let Some(columns) = &self.columns {
            row.fill(f64::NAN);
            let placed = columns.iter().zip(&self.own_row).filter_map(|(column, value)| Some(((*column)?, *value)));
            placed.for_each(|(column, value)| row[column] = value);
        }
    }
}
