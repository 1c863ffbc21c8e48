//! Plays matches on every core and hands them over in order. Every command gets its matches here.
//!
//! Threads take blocks of a few milliseconds' work, play them, and digest them (format rows, tally
//! values) in parallel. The digests reach one sink in the order of the jobs. Where blocks begin and end
//! depends on the clock, so nothing made from them may.
//!
//! When a model fails, the sink fails or a signal arrives, the sink has had an unbroken run of matches from
//! the start, and the rest are dropped.

pub(crate) mod estimate;
pub(crate) mod plan;
mod queue;
mod reuse;
mod worker;

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use self::queue::{Block, Queue};
use self::reuse::Reuse;
use self::worker::WorkerState;
use crate::context::Context;
use crate::error::{Error, Result};
pub(crate) use crate::model::engine::Failure;
use crate::runner::plan::Plan;
use crate::scenario::selector::Setting;
use crate::stats::Curve;

/// Long enough to make a block's overhead vanish, short enough that threads finish together.
const BLOCK_TIME: Duration = Duration::from_millis(4);
/// A block that has run this long met slower matches than expected, and gives the rest back.
const OVERTIME: Duration = Duration::from_millis(50);
/// Bounds a block's memory.
const MOST_BLOCK_VALUES: usize = 1 << 17;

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
}

/// All or part of a job, played.
pub(crate) struct Played<'a> {
    /// The job's place among those given, from 0.
    pub index: usize,
    pub point: u32,
    pub seeds: Range<u64>,
    /// A row a seed and a column a metric of the plan, rounded, with NaN for what never happened.
    pub values: &'a [f64],
    /// One for each of the plan's timelines.
    pub curves: &'a [Curve],
    /// A failed match comes alone: `seeds` is its one seed, and there are no `values`.
    pub failure: Option<&'a Failure>,
}

/// The matches of one job.
#[derive(Debug, Clone, Default)]
pub(crate) struct JobResult {
    /// A row for each seed that did not fail, laid out as in [`Played`].
    pub values: Vec<f64>,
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

/// Keeps each thread's instances, and so any outside programs, alive from one call to the next.
pub(crate) struct Runner<'a> {
    pub plan: &'a Plan,
    pub context: &'a Context,
    workers: Vec<Mutex<WorkerState<'a>>>,
}

impl<'a> Runner<'a> {
    pub fn new(plan: &'a Plan, context: &'a Context) -> Self {
        let reuse = Arc::new(Reuse::new(plan));
        let workers = (0..context.threads()).map(|_| Mutex::new(WorkerState::new(plan, reuse.clone()))).collect();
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
        let queue = Queue::new(jobs, blocks, sink, self.context);
        let most_matches = (MOST_BLOCK_VALUES / self.plan.metrics.len().max(1)) as u64;
        self.context.broadcast(|thread| {
            let _guard = queue.halt_on_panic();
            let mut worker = crate::lock(&self.workers[thread]);
            let mut size = 1;
            while let Some(block) = queue.take(size) {
                let (started, start) = (Instant::now(), block.start);
                let (digested, rest, failure) = play_block(&mut worker, block, started, self.context, &digest);
                let pace = BLOCK_TIME.as_secs_f64() / started.elapsed().as_secs_f64();
                size = (((rest.start - start) as f64 * pace.min(8.0)) as u64).clamp(1, most_matches);
                queue.hand_in(start, digested, rest, failure);
            }
        });
        queue.outcome()
    }

    /// Ends any outside programs, which is the only sure way to learn that their replies kept in step.
    /// If this fails, no match that the runner has played can be trusted.
    pub fn close(&self) -> Result<()> {
        let closed = self.context.broadcast(|thread| crate::lock(&self.workers[thread]).close());
        closed.into_iter().collect::<Result<(), String>>().map_err(Error::Failed)
    }

    /// Plays the jobs and returns the matches of each.
    pub fn collect(&self, jobs: &[Job]) -> Result<Vec<JobResult>> {
        let mut results = vec![JobResult::default(); jobs.len()];
        let digest = |parts: &mut Vec<_>, played: Played| {
            parts.push((
                played.index,
                played.values.to_vec(),
                played.failure.map(|it| (played.seeds.start, it.clone())),
            ));
        };
        self.stream(jobs.iter().cloned(), Blocks::Packed, digest, |parts| {
            for (job, values, failure) in parts {
                results[job].values.extend(values);
                results[job].failures.extend(failure);
            }
            Ok(())
        })?;
        Ok(results)
    }
}

/// The digest of as much of a block as there was time for, the rest of it, and what went wrong.
fn play_block<D: Default>(
    worker: &mut WorkerState,
    mut block: Block,
    started: Instant,
    context: &Context,
    digest: impl Fn(&mut D, Played),
) -> (D, Block, Option<Error>) {
    let (mut digested, mut failure, mut must_stop) = (D::default(), None, false);
    while !must_stop && let Some((index, job)) = block.jobs.front_mut() {
        let (first_seed, mut slice) = (job.seeds.start, 1);
        worker.clear();
        // Slices grow, so that the clock is read seldom, yet soon if these matches prove slow.
        while !job.seeds.is_empty() && !must_stop {
            let end = job.seeds.end.min(job.seeds.start + slice);
            match worker.play(job, job.seeds.start..end) {
                Ok(()) => (job.seeds.start, slice) = (end, slice * 4),
                Err(error) => failure = Some(error),
            }
            must_stop = failure.is_some() || context.check_cancelled().is_err() || started.elapsed() > OVERTIME;
        }
        let seeds = first_seed..job.seeds.start;
        block.start += seeds.end - seeds.start;
        if !seeds.is_empty() {
            let (values, curves) = worker.results(seeds.end - seeds.start);
            digest(&mut digested, Played { index: *index, point: job.point, seeds, values, curves, failure: None });
        }
        if job.seeds.is_empty() {
            block.jobs.pop_front();
        }
    }
    (digested, block, failure)
}
