//! The three ways to get requests to the program and replies back. Each makes one attempt, and never retries.

mod batches;
mod per_match;
mod worker;

use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

pub(super) use self::batches::BatchSizer;
use super::command::Way;
use super::log::{Log, Stream};
use super::placeholders::Values;
use super::process::{Output, Process};
use super::process_tree::Watchdog;
use super::scratch::Scratch;
use super::{Match, Program, Setup};
use crate::error::{Error, Result};

const MOST_REPLY_BYTES: usize = 1 << 20;
const UNASKED_REPLY: &str = "the program wrote more replies than it had requests, so some may stand against the wrong \
                             match; it must write exactly one line that starts with `{` for each request";

/// Takes the reply to the next match, or says why it is nonsense.
pub(super) type Accept<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Stop>;

/// Why an attempt ended before its last match.
pub(crate) enum Stop {
    /// The next match has no reply, for this reason.
    Failed(String),
    /// The study cannot go on.
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<String> for Stop {
    fn from(cause: String) -> Self {
        Self::Failed(cause)
    }
}

pub(super) trait Transport: Send {
    /// Plays the matches in order, up to the first that fails. After a failure, the next attempt gets a fresh process.
    fn attempt(&mut self, matches: &[Match], accept: Accept) -> Result<(), Stop>;

    /// The log of the last process.
    fn log(&self) -> &Log;

    /// Lets any process leave. It fails if that shows that earlier replies cannot be trusted.
    fn close(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A transport that has started no process yet.
pub(super) fn new(program: &Program) -> Box<dyn Transport> {
    let launcher =
        Launcher { setup: program.setup.clone(), log: Log::default(), watchdog: Watchdog::default(), scratch: None };
    match program.setup.command.way {
        Way::Worker => Box::new(worker::Worker::new(launcher)),
        Way::Batches => Box::new(batches::Batches { launcher, sizer: program.batch_sizer.clone() }),
        Way::PerMatch => Box::new(per_match::PerMatch { launcher }),
    }
}

/// Starts a transport's processes, one at a time, and holds the scratch folder and the log that they use.
struct Launcher {
    setup: Arc<Setup>,
    log: Log,
    watchdog: Watchdog,
    scratch: Option<Scratch>,
}

impl Launcher {
    /// Starts a process, after `furnish` has put its files in the scratch folder, which is empty.
    fn start(&mut self, game: Option<Match>, furnish: impl FnOnce(Values) -> std::io::Result<()>) -> Result<Process> {
        let (command, failed) =
            (&self.setup.command, |cause| Error::Failed(format!("cannot fill a scratch folder: {cause}")));
        match &self.scratch {
            Some(scratch) => scratch.clear().map_err(failed)?,
            None if command.needs_scratch() => self.scratch = Some(Scratch::new().map_err(failed)?),
            None => {}
        }
        let values = Values { dir: self.dir(), game: game.map(|game| (game.seed, &game.request.input.params)) };
        furnish(values).map_err(failed)?;
        let process =
            Process::spawn(&command.fill(values), command.way == Way::Worker, &self.watchdog, &self.setup.context);
        self.log = Log::new(self.setup.is_trace);
        process
    }

    fn dir(&self) -> &Path {
        self.scratch.as_ref().map_or(Path::new(""), Scratch::dir)
    }

    /// Waits for a process that plays so many `matches` to end, logging its output and showing it to `watch`.
    /// When `patience` has run out, `renew` may grant more. Returns None if the process had to be killed for time.
    fn run_to_end(
        &mut self,
        mut process: Process,
        matches: usize,
        mut patience: Duration,
        mut renew: impl FnMut() -> Duration,
        mut watch: impl FnMut(Stream, &[u8]),
    ) -> Result<Option<ExitStatus>, Stop> {
        loop {
            match process.receive(&mut patience)? {
                Output::Bytes(stream, bytes) => {
                    watch(stream, &bytes);
                    self.log.append(stream, &bytes);
                    self.log.check_size(matches)?;
                }
                Output::Ended | Output::TimedOut => {
                    if let Some(status) = process.wait(patience) {
                        return Ok(Some(status));
                    }
                    self.setup.context.check_cancelled()?;
                    patience = renew();
                    if patience.is_zero() {
                        return Ok(None);
                    }
                }
            }
        }
    }

    fn timed_out(&self, advice: &str) -> Stop {
        let limit = self.setup.time_limit.as_secs_f64();
        format!(
            "the program gave no reply within the time limit of {limit} s; {advice}--time-limit allows a longer match"
        )
        .into()
    }
}

fn crashed(status: ExitStatus) -> Stop {
    format!("the program crashed ({status})").into()
}

/// A line without the spaces round it, or the byte-order mark with which .NET may start its output.
fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// Whether a line is meant as a reply. Any other is part of the log.
fn is_reply(line: &[u8]) -> bool {
    trim(line).starts_with(b"{")
}

fn check_length(reply: &[u8]) -> Result<(), String> {
    if reply.len() > MOST_REPLY_BYTES {
        return Err(format!("the reply is over the limit of {} MB", MOST_REPLY_BYTES >> 20));
    }
    Ok(())
}
