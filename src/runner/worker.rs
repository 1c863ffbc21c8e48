//! What one thread needs to play matches: a slot for each section, and the rows that they fill.

use std::ops::Range;
use std::sync::Arc;

use super::memo::Memos;
use super::model_slot::{Halt, ModelSlot};
use super::outside::ProgramSlot;
use super::plan::Plan;
use super::{Failure, Job, Played};
use crate::error::Result;
use crate::number;
use crate::stats::{Curve, Series};

pub(super) struct WorkerState<'a> {
    plan: &'a Plan,
    pub models: Vec<ModelSlot<'a>>,
    pub program: Option<ProgramSlot<'a>>,
    rows: Rows,
    /// How many sections had their last matches in the store.
    stored_sections: usize,
}

/// The matches of one job that have been played since [`WorkerState::clear`]. [`Played`] gives the layout.
#[derive(Default)]
pub(super) struct Rows {
    pub matches: usize,
    pub values: Vec<f64>,
    pub categories: Vec<f64>,
    pub curves: Vec<Curve>,
    pub series: Vec<Series>,
}

impl<'a> WorkerState<'a> {
    pub fn new(plan: &'a Plan, memos: &Arc<Memos>) -> Self {
        let sections = (0..plan.columns.len()).filter(|section| plan.outside_section() != Some(*section));
        let models = sections.map(|section| ModelSlot::new(plan, section, memos.clone())).collect();
        Self {
            plan,
            models,
            program: plan.outside.as_ref().map(|game| ProgramSlot::new(plan, game)),
            rows: Rows::default(),
            stored_sections: 0,
        }
    }

    pub fn clear(&mut self) {
        self.rows.matches = 0;
        self.rows.values.clear();
        self.rows.categories.clear();
        self.rows.curves.clear();
        self.rows.series.clear();
    }

    /// The rows since [`Self::clear`], which start at `first_seed` of the job with this `index`.
    pub fn played(&self, index: usize, point: u32, first_seed: u64) -> Played<'_> {
        let Rows { matches, values, categories, curves, series } = &self.rows;
        Played {
            index,
            point,
            seeds: first_seed..first_seed + *matches as u64,
            values,
            categories,
            curves,
            series,
            failure: None,
        }
    }

    /// The job's next seeds, up to `most` of them, such that no section goes from stored matches to unplayed ones among
    /// them. None, just once, if a section does so at the first.
    pub fn next_slice(&mut self, index: usize, job: &Job, most: u64) -> Result<Option<Range<u64>>> {
        let mut slice = job.seeds.start..job.seeds.end.min(job.seeds.start + most);
        if self.plan.store().is_none_or(|store| store.is_empty()) || self.has_fetched(index, job) {
            return Ok(Some(slice));
        }
        let of_program = self.program.as_mut().map(|program| program.first_missing(job)).transpose()?;
        let first_missing = self.models.iter_mut().map(|model| model.first_missing(job)).chain(of_program);
        let stored_before = std::mem::take(&mut self.stored_sections);
        for seed in first_missing.filter(|&seed| seed > job.seeds.start) {
            slice.end = slice.end.min(seed);
            self.stored_sections += 1;
        }
        Ok((self.stored_sections >= stored_before).then_some(slice))
    }

    /// Whether the outside program has already been asked for the job's next match, or for a later one of the block.
    pub fn has_fetched(&self, index: usize, job: &Job) -> bool {
        self.program.as_ref().is_some_and(|program| program.has_fetched(index, job.seeds.start))
    }

    /// Adds rows for some of `seeds`, from the first. Returns the seed after them, and its failure if that is why it
    /// stopped there. After an error the rows are as they were.
    pub fn play(&mut self, index: usize, job: &Job, mut seeds: Range<u64>) -> Result<(u64, Option<Failure>)> {
        let mut failure = None;
        if let Some(program) = &mut self.program {
            (seeds.end, failure) = program.fetch(index, job, seeds.clone())?;
        }
        // A panic ends the rows at its seed. Playing those before it again keeps its match out of the timelines.
        while let Err(halt) = self.play_models(job, seeds.clone()) {
            match halt {
                Halt::Failed(seed, panic) => (seeds.end, failure) = (seed, Some(panic)),
                Halt::Error(error) => return Err(error),
            }
        }
        if let Some(program) = &self.program {
            program.copy_rows(seeds.clone(), &mut self.rows);
        }
        let end = self.rows.matches + (seeds.end - seeds.start) as usize;
        self.derive(job, self.rows.matches..end);
        self.rows.matches = end;
        Ok((seeds.end, failure))
    }

    /// Plays a job on the Rust models alone, and returns the first panic.
    pub fn play_models_only(&mut self, job: &Job) -> Result<Option<Failure>> {
        self.clear();
        match self.play_models(job, job.seeds.clone()) {
            Ok(()) => Ok(None),
            Err(Halt::Failed(_, failure)) => Ok(Some(failure)),
            Err(Halt::Error(error)) => Err(error),
        }
    }

    /// Adds a row for each seed, with the columns of the Rust models filled in; or else adds nothing.
    fn play_models(&mut self, job: &Job, seeds: Range<u64>) -> Result<(), Halt> {
        let Rows { values, curves, .. } = &mut self.rows;
        let (start, curves_before) = (values.len(), curves.clone());
        values.resize(start + (seeds.end - seeds.start) as usize * self.plan.metrics.len(), 0.0);
        let mut models = self.models.iter_mut().filter(|_| !seeds.is_empty());
        models.try_for_each(|model| model.play(job, seeds.clone(), &mut values[start..], curves)).inspect_err(|_| {
            values.truncate(start);
            *curves = curves_before;
        })
    }

    /// Fills the derived columns of these rows.
    fn derive(&mut self, job: &Job, rows: Range<usize>) {
        let (plan, width, texts) = (self.plan, self.plan.metrics.len(), self.plan.categories().len());
        let mut joined = Vec::new();
        for (formula, column) in plan.derived.iter().zip(width - plan.derived.len()..) {
            let mut inputs = formula.parameters(&plan.scenario, job.point, job.overrides());
            for nth in rows.clone() {
                let row = &mut self.rows.values[nth * width..][..width];
                // A formula counts its columns from the categories, which come before the metrics.
                if texts > 0 {
                    joined.clear();
                    joined.extend(self.rows.categories[nth * texts..][..texts].iter().chain(&*row));
                }
                row[column] = number::round(formula.value_in_row(&mut inputs, if texts > 0 { &joined } else { row }));
            }
        }
    }
}
