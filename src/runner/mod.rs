//! Plays matches on every core and hands them over in order. Every command gets its matches here.
//!
//! Threads take blocks of a few milliseconds' work, play them, and digest them (format rows, tally
//! values) in parallel. The digests reach one sink in the order of the jobs. Where blocks begin and end
//! depends on the clock, so nothing made from them may.
//!
//! When a model fails, the sink fails or a signal arrives, the sink has had an unbroken run of matches from
//! the start, and the rest are dropped.

mod desk;
pub(crate) mod estimate;
pub(crate) mod interrupt;
mod queue;
mod reuse;

use std::num::NonZero;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use self::desk::Desk;
use self::queue::{Block, Queue};
use self::reuse::Reuse;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::scenario::dial::Setting;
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
}

/// Whether a block may hold several jobs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blocks {
    Packed,
    /// For jobs that are decided by the results of earlier ones, and so must not be taken early.
    OneJob,
}

/// The threads that play.
pub(crate) struct Threads(rayon::ThreadPool);

impl Threads {
    /// One for each core, unless told otherwise.
    pub fn new(count: Option<usize>) -> Result<Self> {
        let count = count.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        pool.map(Self).map_err(|cause| Error::Failed(format!("cannot start {count} threads: {cause}")))
    }

    pub fn count(&self) -> usize {
        self.0.current_num_threads()
    }

    /// Runs `work` so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.0.install(work)
    }
}

/// Keeps each thread's players, and so any outside programs, alive from one call to the next.
pub(crate) struct Runner<'a> {
    pub plan: &'a Plan,
    pub threads: &'a Threads,
    desks: Vec<Mutex<Desk<'a>>>,
}

impl<'a> Runner<'a> {
    pub fn new(plan: &'a Plan, threads: &'a Threads) -> Self {
        let reuse = Arc::new(Reuse::new(plan));
        let desks = (0..threads.count()).map(|_| Mutex::new(Desk::new(plan, reuse.clone()))).collect();
        Self { plan, threads, desks }
    }

    /// Plays the jobs. Each block starts a fresh digest, which then goes to `sink`.
    pub fn stream<D: Default + Send>(
        &self,
        jobs: impl Iterator<Item = Job> + Send,
        blocks: Blocks,
        digest: impl Fn(&mut D, Played) + Sync,
        sink: impl FnMut(D) -> Result<()> + Send,
    ) -> Result<()> {
        let queue = Queue::new(jobs, blocks, sink, self.desks.len());
        let most_matches = (MOST_BLOCK_VALUES / self.plan.metrics.len().max(1)) as u64;
        self.threads.0.broadcast(|thread| {
            let _guard = queue.halt_on_panic();
            let mut desk = crate::lock(&self.desks[thread.index()]);
            let mut size = 1;
            while let Some(block) = queue.take(size) {
                let (started, start) = (Instant::now(), block.start);
                let (digested, rest, failure) = play_block(&mut desk, block, started, &digest);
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
        let closed = self.threads.0.broadcast(|thread| crate::lock(&self.desks[thread.index()]).close());
        closed.into_iter().collect::<Result<(), String>>().map_err(Error::Failed)
    }

    /// Plays the jobs and returns the values of each, laid out as in [`Played`].
    pub fn collect(&self, jobs: &[Job]) -> Result<Vec<Vec<f64>>> {
        let mut values = vec![Vec::new(); jobs.len()];
        let digest = |parts: &mut Vec<_>, played: Played| parts.push((played.index, played.values.to_vec()));
        self.stream(jobs.iter().cloned(), Blocks::Packed, digest, |parts| {
            parts.into_iter().for_each(|(job, part): (usize, Vec<f64>)| values[job].extend(part));
            Ok(())
        })?;
        Ok(values)
    }
}

/// The digest of as much of a block as there was time for, the rest of it, and what went wrong.
fn play_block<D: Default>(
    desk: &mut Desk,
    mut block: Block,
    started: Instant,
    digest: impl Fn(&mut D, Played),
) -> (D, Block, Option<Error>) {
    let (mut digested, mut failure, mut must_stop) = (D::default(), None, false);
    while !must_stop && let Some((index, job)) = block.jobs.front_mut() {
        let (first_seed, mut slice) = (job.seeds.start, 1);
        desk.clear();
        // Slices grow, so that the clock is read seldom, yet soon if these matches prove slow.
        while !job.seeds.is_empty() && !must_stop {
            let end = job.seeds.end.min(job.seeds.start + slice);
            match desk.play(job, job.seeds.start..end) {
                Ok(()) => (job.seeds.start, slice) = (end, slice * 4),
                Err(error) => failure = Some(error),
            }
            must_stop = failure.is_some() || interrupt::check().is_err() || started.elapsed() > OVERTIME;
        }
        let seeds = first_seed..job.seeds.start;
        block.start += seeds.end - seeds.start;
        if !seeds.is_empty() {
            let (values, curves) = desk.results(seeds.end - seeds.start);
            digest(&mut digested, Played { index: *index, point: job.point, seeds, values, curves });
        }
        if job.seeds.is_empty() {
            block.jobs.pop_front();
        }
    }
    (digested, block, failure)
}
