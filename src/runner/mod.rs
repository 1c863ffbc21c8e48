//! Turns (parameters, seed) into a row or a failure. Every study gets its matches here.
//!
//! A [`Plan`] is a scenario with every point checked. The [`Runner`] plays [`Job`]s of it on every thread. Threads take
//! blocks of a few milliseconds' work from the [`queue`], play them, and digest them (format rows, tally values) in
//! parallel. The digests reach one sink in the order of the jobs. Where blocks begin and end depends on the clock, so
//! nothing made from them may.
//!
//! A match is not played if it can be found: in a [`memo`] of a section that an axis leaves alone, or in the
//! [`MatchStore`].
//!
//! A match that fails is handed over as such, and the rest go on. After an error or a cancellation, the sink has had an
//! unbroken run of matches from the start, and later ones are dropped.

pub(crate) mod estimate;
mod memo;
mod model_slot;
pub(crate) mod outside;
pub(crate) mod plan;
mod queue;
mod selection;
mod slow_matches;
mod store;
mod worker;

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use self::memo::Memos;
use self::outside::ProgramSlot;
use self::plan::Plan;
use self::queue::{Block, Queue};
pub(crate) use self::store::{MatchStore, Stored};
use self::worker::WorkerState;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::lock;
pub(crate) use crate::model::engine::Failure;
use crate::scenario::selector::Setting;
use crate::stats::{Curve, Series};

/// Long enough to make a block's overhead vanish, short enough that threads finish together.
const BLOCK_TIME: Duration = Duration::from_millis(4);
/// A block that has run this long met slower matches than expected, and gives the rest back.
const OVERTIME: Duration = Duration::from_millis(50);
/// Bounds a block's memory.
const MOST_BLOCK_VALUES: usize = 1 << 17;
/// How many blocks a thread may play ahead of a slow block or a slow disk.
const LEAD: usize = 8;
/// The same with an outside program, where one match may hang for a minute.
const OUTSIDE_LEAD: usize = 256;

/// Some matches of one point.
#[derive(Debug, Clone)]
pub(crate) struct Job {
    pub point: u32,
    /// Values over those of the point, as for a candidate of the tuner.
    pub overrides: Option<Arc<[Setting]>>,
    pub seeds: Range<u64>,
}

impl Job {
    pub fn new(point: u32, seeds: Range<u64>) -> Self {
        Self { point, overrides: None, seeds }
    }

    fn overrides(&self) -> &[Setting] {
        self.overrides.as_deref().unwrap_or_default()
    }
}

/// All or part of a job, played.
#[derive(Default)]
pub(crate) struct Played<'a> {
    /// The job's place among those given, from 0.
    pub index: usize,
    pub point: u32,
    pub seeds: Range<u64>,
    /// A row a seed and a column a metric of the plan, rounded, with NaN for what never happened.
    pub values: &'a [f64],
    /// The same for the plan's categories, with the code of each text.
    pub categories: &'a [f64],
    /// One for each of the plan's timelines.
    pub curves: &'a [Curve],
    /// One for each of the outside program's curves.
    pub series: &'a [Series],
    /// A failed match comes alone: `seeds` is its one seed, and there are no `values`.
    pub failure: Option<&'a Failure>,
}

/// The matches of one job.
#[derive(Debug, Clone, Default)]
pub(crate) struct JobResult {
    /// A row for each seed that did not fail, laid out as in [`Played`].
    pub values: Vec<f64>,
    pub categories: Vec<f64>,
    /// Each seed that failed, in order.
    pub failures: Vec<(u64, Failure)>,
}

/// Whether a block may hold several jobs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blocks {
    Packed,
    /// For jobs that are decided by the results of earlier ones, and so must not be taken early.
    OneJob,
}

/// Keeps each thread's models, and any outside programs, alive from one call to the next.
pub(crate) struct Runner<'a> {
    pub plan: &'a Plan,
    pub context: &'a Context,
    workers: Vec<Mutex<WorkerState<'a>>>,
}

impl<'a> Runner<'a> {
    pub fn new(plan: &'a Plan, context: &'a Context) -> Self {
        let memos = Arc::new(Memos::new(plan));
        let workers = (0..context.threads()).map(|_| Mutex::new(WorkerState::new(plan, &memos))).collect();
        Self { plan, context, workers }
    }

    /// Plays the jobs. Each block starts a fresh digest, which then goes to `sink`.
    pub fn stream<D: Default + Send>(
        &self,
        jobs: impl Iterator<Item = Job> + Send,
        blocks: Blocks,
        digest: impl Fn(&mut D, Played) + Sync,
        sink: impl FnMut(D) -> Result<()> + Send,
    ) -> Result<()> {
        let lead = match blocks {
            Blocks::OneJob => 1,
            Blocks::Packed if self.plan.outside.is_some() => OUTSIDE_LEAD,
            Blocks::Packed => LEAD,
        };
        let queue = Queue::new(jobs, blocks, lead * self.workers.len(), sink, self.context);
        let most_matches = (MOST_BLOCK_VALUES / self.plan.metrics.len().max(1)) as u64;
        self.context.broadcast(|thread| {
            let _guard = queue.halt_on_panic();
            let (mut worker, mut size) = (lock(&self.workers[thread]), 1);
            while let Some(mut block) = queue.take(self.plan.batch_size().unwrap_or(size).clamp(1, most_matches)) {
                let (started, start, mut digested) = (Instant::now(), block.start, D::default());
                let outcome = self.play_block(&mut worker, &mut block, started, |played| digest(&mut digested, played));
                let pace = BLOCK_TIME.as_secs_f64() / started.elapsed().as_secs_f64();
                size = if block.jobs.is_empty() { ((block.start - start) as f64 * pace.min(8.0)) as u64 } else { 1 };
                queue.hand_in(start, digested, block, outcome.err());
            }
        });
        queue.outcome()
    }

    /// Plays the jobs and returns the matches of each.
    pub fn collect(&self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        let mut results = vec![JobResult::default(); jobs.len()];
        let digest = |parts: &mut Vec<_>, played: Played| {
            let failures = played.failure.map(|failure| (played.seeds.start, failure.clone())).into_iter().collect();
            parts.push((
                played.index,
                JobResult { values: played.values.into(), categories: played.categories.into(), failures },
            ));
        };
        self.stream(jobs.iter().cloned(), Blocks::Packed, digest, |parts| {
            for (job, part) in parts {
                results[job].values.extend(part.values);
                results[job].categories.extend(part.categories);
                results[job].failures.extend(part.failures);
            }
            Ok(())
        })?;
        Ok(results)
    }

    /// Ends any outside programs, which is the only sure way to learn that their replies kept in step with the requests.
    /// If this fails, no match that the runner has played can be trusted, and the store has forgotten them.
    pub fn close(&self) -> Result<()> {
        let Some(game) = &self.plan.outside else { return Ok(()) };
        let close = |thread: usize| lock(&self.workers[thread]).program.iter_mut().try_for_each(|slot| slot.close());
        let closed =
            self.context.broadcast(close).into_iter().collect::<Result<()>>().and_then(|()| game.program.close());
        match (closed, self.plan.store()) {
            (Ok(()), Some(store)) => store.flush(),
            (Err(error), Some(store)) => store.roll_back().and(Err(error)),
            (closed, None) => closed,
        }
    }

    /// Plays as much of a block as there is time for, and leaves the rest in it.
    ///
    /// It also stops where stored matches end. A block that was sized by the speed of reading may hold hours of playing,
    /// which all threads should share.
    fn play_block(
        &self,
        worker: &mut WorkerState,
        block: &mut Block,
        started: Instant,
        mut digest: impl FnMut(Played),
    ) -> Result<()> {
        worker.program.iter_mut().for_each(ProgramSlot::start_block);
        let mut has_stopped = false;
        while !has_stopped && !block.jobs.is_empty() {
            worker.program.iter_mut().try_for_each(|program| program.fetch_ahead(&block.jobs))?;
            let (index, job) = &mut block.jobs[0];
            let (first_seed, mut slice_size, mut outcome) = (job.seeds.start, 1, Ok(None));
            worker.clear();
            // Slices grow, so that the clock is read seldom, yet soon if these matches prove slow.
            while !job.seeds.is_empty() && !has_stopped && matches!(outcome, Ok(None)) {
                let Some(seeds) = worker.next_slice(*index, job, slice_size).transpose() else {
                    has_stopped = true;
                    break;
                };
                outcome = seeds.and_then(|seeds| worker.play(*index, job, seeds)).map(|(next_seed, failure)| {
                    job.seeds.start = next_seed;
                    failure
                });
                slice_size = (4 * slice_size).min(MOST_BLOCK_VALUES as u64);
                block.is_slow = started.elapsed() > OVERTIME && !worker.has_fetched(*index, job);
                has_stopped = block.is_slow || self.context.check_cancelled().is_err();
            }
            if job.seeds.start > first_seed {
                digest(worker.played(*index, job.point, first_seed));
            }
            if let Ok(Some(failure)) = &outcome {
                let seeds = job.seeds.start..job.seeds.start + 1;
                job.seeds.start = seeds.end;
                digest(Played { index: *index, point: job.point, seeds, failure: Some(failure), ..Played::default() });
            }
            block.start += job.seeds.start - first_seed;
            if job.seeds.is_empty() {
                block.jobs.pop_front();
            }
            outcome?;
        }
        Ok(())
    }
}

impl Plan {
    /// Fails if the Rust models panic on every one of a few matches from all over the plan. An outside program has had
    /// the same test by the time that its plan exists.
    pub fn refuse_models_that_always_panic(&self) -> Result<()> {
        let (mut worker, mut failures) = (WorkerState::new(self, &Arc::new(Memos::new(self))), Vec::new());
        for job in self.scattered_matches().take(plan::SAMPLES_BEFORE_GIVING_UP) {
            let Some(failure) = worker.play_models_only(&job)? else { return Ok(()) };
            failures.push((job, failure));
        }
        failures.first().map_or(Ok(()), |(job, failure)| Err(self.nothing_plays(failures.len(), job, failure)))
    }

    /// The error for a match whose failure ends the command.
    pub fn failure_error(&self, point: u32, seed: u64, failure: &Failure) -> Error {
        Error::Failed(format!("the match at {}, seed {seed}, failed: {failure}", self.scenario.describe_point(point)))
    }
}
