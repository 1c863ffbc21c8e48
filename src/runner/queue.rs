//! Deals matches out to threads in blocks, and puts what comes back in order.
//!
//! A match's position is how many come before it in all the jobs. There is no writer thread. The thread that
//! hands in the block which the sink needs next feeds the sink, while the others play on.

use std::collections::{BTreeMap, VecDeque};
use std::iter::{Enumerate, Fuse};
use std::sync::{Condvar, Mutex, PoisonError};

use super::{Blocks, Job};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::lock;

/// The most that a thread takes at once of the matches that another gave back for being slow.
const MOST_SLOW_MATCHES: u64 = 4;

/// Consecutive matches, from position `start`. Each job has its place among those given.
#[derive(Default)]
pub(super) struct Block {
    pub start: u64,
    pub jobs: VecDeque<(usize, Job)>,
    /// Whether these are the rest of a block that ran out of time.
    pub is_slow: bool,
}

impl Block {
    /// Takes up to `size` matches off the front, asking `more` for jobs when it has none.
    fn split_off_front(&mut self, size: u64, blocks: Blocks, mut more: impl FnMut() -> Option<(usize, Job)>) -> Self {
        let mut front = Self { start: self.start, ..Self::default() };
        while let room @ 1.. = front.start + size - self.start
            && (blocks == Blocks::Packed || front.jobs.is_empty())
            && let Some((index, mut job)) = self.jobs.pop_front().or_else(&mut more)
        {
            let end = job.seeds.end.min(job.seeds.start + room);
            if end < job.seeds.end {
                self.jobs.push_front((index, Job { seeds: end..job.seeds.end, ..job.clone() }));
            }
            job.seeds.end = end;
            self.start += end - job.seeds.start;
            front.jobs.extend((!job.seeds.is_empty()).then_some((index, job)));
        }
        front
    }
}

pub(super) struct Queue<J, D, S> {
    state: Mutex<State<J, D>>,
    changed: Condvar,
    sink: Mutex<S>,
    context: Context,
    blocks: Blocks,
    most_waiting: usize,
}

struct State<J, D> {
    jobs: Fuse<Enumerate<J>>,
    /// The position of the next new match, and what is left of a job that was split.
    fresh: Block,
    /// The unplayed ends of blocks that were stopped early, by their positions.
    given_back: BTreeMap<u64, Block>,
    playing: usize,
    /// Digests waiting their turn: by the position where each starts, the position where it ends.
    waiting: BTreeMap<u64, (u64, D)>,
    /// The position that the sink needs next. It moves once the sink is done, so only one thread feeds it.
    due: u64,
    /// The earliest failure, with its position.
    failure: Option<(u64, Error)>,
}

impl<J: Iterator<Item = Job>, D, S: FnMut(D) -> Result<()>> Queue<J, D, S> {
    /// No new block is dealt while `most_waiting` digests wait for an earlier one.
    pub fn new(jobs: J, blocks: Blocks, most_waiting: usize, sink: S, context: &Context) -> Self {
        let context = context.clone();
        let (fresh, given_back, waiting) = Default::default();
        let state =
            State { jobs: jobs.enumerate().fuse(), fresh, given_back, playing: 0, waiting, due: 0, failure: None };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            sink: Mutex::new(sink),
            context,
            blocks,
            most_waiting,
        }
    }

    /// The next block of up to `size` matches, or none when there will be no more.
    pub fn take(&self, size: u64) -> Option<Block> {
        let mut guard = lock(&self.state);
        loop {
            let state = &mut *guard;
            if state.failure.is_some() || self.context.check_cancelled().is_err() {
                return None;
            }
            let is_ahead = state.waiting.len() >= self.most_waiting;
            let block = match state.given_back.first_entry() {
                Some(entry) if !is_ahead || *entry.key() == state.due => {
                    let mut rest = entry.remove();
                    let size = if rest.is_slow { size.min(MOST_SLOW_MATCHES) } else { size };
                    let block = rest.split_off_front(size, self.blocks, || None);
                    state.give_back(rest);
                    block
                }
                _ if is_ahead => Block::default(),
                _ => state.fresh.split_off_front(size, self.blocks, || state.jobs.next()),
            };
            if !block.jobs.is_empty() {
                state.playing += 1;
                return Some(block);
            } else if state.playing == 0 {
                return None;
            }
            guard = self.changed.wait(guard).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Takes back the digest of the matches from `start` up to `rest`, which were not played.
    pub fn hand_in(&self, start: u64, digest: D, rest: Block, failure: Option<Error>) {
        let mut state = lock(&self.state);
        if rest.start > start {
            state.waiting.insert(start, (rest.start, digest));
        }
        if let Some(error) = failure {
            state.fail(rest.start, error);
        }
        state.give_back(rest);
        while let due = state.due
            && let Some((end, digest)) = state.waiting.remove(&due)
        {
            drop(state);
            self.changed.notify_all();
            let sunk = lock(&self.sink)(digest);
            state = lock(&self.state);
            match sunk {
                Ok(()) => state.due = end,
                Err(error) => state.fail(due, error),
            }
        }
        state.playing -= 1;
        self.changed.notify_all();
    }

    /// Keeps the other threads from waiting for ever on one that panics.
    pub fn halt_on_panic(&self) -> impl Drop {
        struct Guard<F: Fn()>(F);
        impl<F: Fn()> Drop for Guard<F> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    self.0();
                }
            }
        }
        Guard(|| {
            lock(&self.state).fail(0, Error::Failed("a thread panicked".into()));
            self.changed.notify_all();
        })
    }

    /// Cancellation comes first, as a signal may also reach outside programs and make them fail.
    pub fn outcome(self) -> Result<()> {
        self.context.check_cancelled()?;
        lock(&self.state).failure.take().map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl<J, D> State<J, D> {
    fn give_back(&mut self, block: Block) {
        if !block.jobs.is_empty() {
            self.given_back.insert(block.start, block);
        }
    }

    fn fail(&mut self, position: u64, error: Error) {
        if self.failure.as_ref().is_none_or(|(earliest, _)| position < *earliest) {
            self.failure = Some((position, error));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::CancelToken;

    type Matches = Vec<(usize, u64)>;

    fn queue(sunk: &Mutex<Matches>) -> Queue<impl Iterator<Item = Job>, Matches, impl FnMut(Matches) -> Result<()>> {
        let jobs = [Job::new(0, 0..5), Job::new(1, 7..7), Job::new(2, 10..14)].into_iter();
        let sink = |digest| {
            lock(sunk).extend(digest);
            Ok(())
        };
        Queue::new(jobs, Blocks::Packed, 8, sink, &Context::new(Some(1), CancelToken::default(), None).unwrap())
    }

    /// Splits a block into where it starts, its first `played` matches, and the rest.
    fn play(mut block: Block, played: u64) -> (u64, Matches, Block) {
        let front = block.split_off_front(played, Blocks::Packed, || None);
        let matches = front.jobs.iter().flat_map(|(index, job)| job.seeds.clone().map(|seed| (*index, seed)));
        (front.start, matches.collect(), block)
    }

    #[test]
    fn blocks_handed_in_late_or_in_part_reach_the_sink_in_order() {
        let sunk = Mutex::default();
        let queue = queue(&sunk);
        let [first, second, third] = [3, 4, 9].map(|size| queue.take(size).unwrap());
        for (block, played) in [(third, 9), (second, 1), (first, 3)] {
            assert!(lock(&sunk).is_empty());
            let (start, digest, rest) = play(block, played);
            queue.hand_in(start, digest, rest, None);
        }
        assert_eq!(lock(&sunk).len(), 4);
        while let Some(block) = queue.take(2) {
            let (start, digest, rest) = play(block, 2);
            queue.hand_in(start, digest, rest, None);
        }
        assert!(queue.outcome().is_ok());
        assert_eq!(*lock(&sunk), [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (2, 10), (2, 11), (2, 12), (2, 13)]);
    }

    #[test]
    fn the_earliest_error_ends_the_work_and_nothing_after_it_is_sunk() {
        let sunk = Mutex::default();
        let queue = queue(&sunk);
        let [first, second] = [3, 3].map(|size| queue.take(size).unwrap());
        for (block, name) in [(second, "later"), (first, "earlier")] {
            let (start, digest, rest) = play(block, 2);
            queue.hand_in(start, digest, rest, Some(Error::Failed(name.into())));
        }
        assert!(queue.take(1).is_none());
        assert!(matches!(queue.outcome(), Err(Error::Failed(name)) if name == "earlier"));
        assert_eq!(*lock(&sunk), [(0, 0), (0, 1)]);
    }
}
