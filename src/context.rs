//! What a caller lends to a study: threads to work on, a way to cancel, and a listener for progress.
//!
//! The library never prints, exits or handles a signal. It reports [`Event`]s, and stops when its [`CancelToken`] says so.

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, Result};

/// Stops a study from another thread. Clones share one state.
///
/// The study finishes the matches that it is playing, keeps its work, and returns [`Error::Interrupted`].
#[derive(Debug, Clone, Default)]
pub struct CancelToken(
    /// 0, or the number of the signal that asked to stop.
    pub(crate) Arc<AtomicUsize>,
);

impl CancelToken {
    /// Asks every study that holds this token to stop, as Ctrl-C does on the command line.
    pub fn cancel(&self) {
        const SIGINT: usize = 2;
        self.0.store(SIGINT, Relaxed);
    }
}

/// Something that happened during a study, which a caller may want to show.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The study is about to write files. From now on, cancelling keeps more work than killing the process does.
    Writing,
    /// Matches have been played. The first of these events gives the number that an earlier process had played.
    Progress {
        /// Matches played so far.
        done: u64,
        /// The most that will be played.
        total: u64,
    },
    /// No more matches will be played.
    Played,
    /// The folder holds the start of the same run, which now carries on.
    Resuming {
        /// The results folder.
        dir: &'a Path,
        /// How much of the run was already done, from 0 to 1.
        share: f64,
    },
    /// The folder held another finished run, which was moved out of the way.
    MovedAside {
        /// Where the earlier results are now.
        to: &'a Path,
    },
    /// An outside program failed on a match, and then played it at the second attempt. Only the first is reported.
    Retried {
        /// The match's seed.
        seed: u64,
        /// Why the first attempt failed.
        cause: &'a str,
    },
}

pub(crate) type Listener = Arc<dyn Fn(Event) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Context {
    pool: Arc<rayon::ThreadPool>,
    cancel: CancelToken,
    listener: Option<Listener>,
}

impl Context {
    /// Starts `threads` threads, or one for each core.
    pub fn new(threads: Option<usize>, cancel: CancelToken, listener: Option<Listener>) -> Result<Self> {
        let count = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        let pool = pool.map_err(|cause| Error::Failed(format!("cannot start {count} threads: {cause}")))?;
        Ok(Self { pool: pool.into(), cancel, listener })
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Runs `work` so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Runs `work` once on every thread, passing it the thread's index.
    pub fn broadcast<T: Send>(&self, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
        self.pool.broadcast(|thread| work(thread.index()))
    }

    /// Fails once the caller has cancelled.
    #[inline]
    pub fn check_cancelled(&self) -> Result<()> {
        match self.cancel.0.load(Relaxed) {
            0 => Ok(()),
            signal => Err(Error::Interrupted(signal as u8)),
        }
    }

    pub fn notify(&self, event: Event) {
        self.listener.iter().for_each(|listener| listener(event));
    }

    /// Starts to report progress through `total` matches, of which an earlier process played `done`.
    pub fn progress(&self, done: u64, total: u64) -> Progress<'_> {
        let progress = Progress { context: self, total };
        progress.set(done);
        progress
    }
}

/// Reports [`Event::Progress`], and [`Event::Played`] when it is dropped.
pub(crate) struct Progress<'a> {
    context: &'a Context,
    total: u64,
}

impl Progress<'_> {
    pub fn set(&self, done: u64) {
        self.context.notify(Event::Progress { done, total: self.total });
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.context.notify(Event::Played);
    }
}
