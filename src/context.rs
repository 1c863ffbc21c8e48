//! What a study needs from its caller: threads to work on, a way to cancel, and a listener for progress.
//!
//! The library never prints, exits or handles a signal. It reports [`Event`]s, and stops when its [`CancelToken`] says so.

use std::fmt::{self, Display};
use std::num::NonZero;
use std::path::{Path, PathBuf};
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
    /// The study is about to write files or start a program. From now on, stop it with its [`CancelToken`] rather than
    /// by killing the process, so that it can clean up.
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
    /// A line of the log of an outside program whose match is being traced.
    GameLog {
        /// The line, with no control characters.
        line: &'a str,
    },
    /// A model can play the scenario, but something in it is probably not meant.
    Warning {
        /// What the model says.
        text: &'a str,
    },
    /// An outside program failed on a match twice. The study goes on without it. Only the first is reported.
    MatchFailed {
        /// The match's seed.
        seed: u64,
        /// Why the second attempt failed.
        cause: &'a str,
    },
    /// The folder's stored matches will be reused, although the scenario has no `run.watch` that lists the game's
    /// files. The program's command line is unchanged, and so is everything that was checked.
    Checked {
        /// How many files, named on the program's command line, were found unchanged.
        files: usize,
        /// How many stored matches were played again as a spot check. `None` if the checks will be made later, as a
        /// search reaches each candidate.
        matches: Option<u64>,
    },
    /// The folder has stored matches, which will not be reused.
    NotReused(&'a NotReused),
    /// A file on an outside program's command line was edited during the run. The running copies of the program had
    /// most likely read it already.
    ChangedWhilePlaying {
        /// The file.
        file: &'a Path,
    },
    /// An outside program failed on a match, and then played it at the second attempt. Only the first is reported.
    Retried {
        /// The match's seed.
        seed: u64,
        /// Why the first attempt failed.
        cause: &'a str,
    },
}

/// Why stored matches cannot be reused. It displays as a clause that can follow "because".
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum NotReused {
    /// They belong to a finished run, and the scenario has no `run.watch` to show that the game is unchanged.
    Unwatched,
    /// The program's command line, or a metric's pattern, is different.
    CommandLine,
    /// This file of the game has changed, or is new.
    File(PathBuf),
    /// A file that the game was made of is gone, or is no longer named.
    FileGone,
    /// A stored match came out differently when it was played again.
    Reply {
        /// The match's point, in words.
        point: String,
        /// The match's seed.
        seed: u64,
    },
    /// They were played by another build of this executable, whose Rust models may have other rules.
    Build,
}

impl Display for NotReused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unwatched => f.write_str("no `run.watch` says what the game is made of, and it may have changed"),
            Self::CommandLine => f.write_str("the program's command line, or a metric's `pattern`, has changed"),
            Self::File(file) => write!(f, "{} has changed, or is new", file.display()),
            Self::FileGone => f.write_str("a file that the game was made of is gone, or is no longer named"),
            Self::Reply { point, seed } => write!(f, "the program now gives other results at {point}, seed {seed}"),
            Self::Build => f.write_str("they come from another build of the tool"),
        }
    }
}

pub(crate) type Listener = Arc<dyn Fn(Event) + Send + Sync>;

/// The thread pool, cancel token and listener that are handed to every study.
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
