//! One running copy of the program, whose output is waited for with a time limit.
//!
//! Each of its pipes has a thread, so the thread that plays never blocks on one: whatever the program does or fails
//! to do, a wait ends at the time limit or when the study is cancelled.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::log::Stream;
use super::process_tree::{ProcessTree, Watchdog};
use crate::context::Context;
use crate::error::{Error, Result};

/// How often a wait looks for cancellation, and for a program that has died while a child holds its pipes open.
const POLL: Duration = Duration::from_millis(20);
/// How long a thread spins for a message before it sleeps. Waking it can take longer than a quick program's reply.
const SPIN: Duration = Duration::from_micros(50);

pub(super) struct Process {
    tree: ProcessTree,
    context: Context,
    /// Dropping it ends the program's input.
    stdin: Option<Sender<String>>,
    output: Receiver<Output>,
}

/// What a wait for the program ended with.
pub(super) enum Output {
    Bytes(Stream, Vec<u8>),
    /// Both pipes have closed.
    Ended,
    TimedOut,
}

impl Process {
    /// Starts the program. Without `takes_input`, its stdin is empty.
    pub fn spawn(words: &[OsString], takes_input: bool, watchdog: &Watchdog, context: &Context) -> Result<Self> {
        Self::try_spawn(words, takes_input, watchdog, context).map_err(|cause| {
            let message = format!("the program `{}` cannot start: {cause}", words[0].display());
            let is_mistake = matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied);
            if is_mistake { Error::input(message) } else { Error::Failed(message) }
        })
    }

    fn try_spawn(words: &[OsString], takes_input: bool, watchdog: &Watchdog, context: &Context) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.stdin(if takes_input { Stdio::piped() } else { Stdio::null() });
        let (tree, pipes) = ProcessTree::spawn(command, watchdog)?;
        // The bound holds back a program that writes without end.
        let (sender, output) = mpsc::sync_channel(16);
        pipes.stdout.into_iter().try_for_each(|pipe| forward(pipe, Stream::Stdout, sender.clone()))?;
        pipes.stderr.into_iter().try_for_each(|pipe| forward(pipe, Stream::Stderr, sender.clone()))?;
        Ok(Self { tree, context: context.clone(), stdin: pipes.stdin.map(feed).transpose()?, output })
    }

    /// Writes to its stdin. If the program has gone, the wait for its reply says so.
    pub fn send(&self, lines: String) {
        let _ = self.stdin.as_ref().map(|stdin| stdin.send(lines));
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Output that has already come, if any has.
    pub fn try_receive(&self) -> Option<Output> {
        self.output.try_recv().ok()
    }

    /// Waits for more output, and takes the time spent from `patience`.
    pub fn receive(&mut self, patience: &mut Duration) -> Result<Output> {
        while !patience.is_zero() {
            self.context.check_cancelled()?;
            let started = Instant::now();
            let spun = self.stdin.as_ref().and_then(|_| spin(&self.output));
            let received = spun.map_or_else(|| self.output.recv_timeout(POLL), Ok);
            // Time spent suspended, by Ctrl-Z or a closed lid, is not the program's.
            *patience = patience.saturating_sub(started.elapsed().min(2 * POLL));
            match received {
                Ok(output) => return Ok(output),
                Err(RecvTimeoutError::Disconnected) => return Ok(Output::Ended),
                // Killing what it left behind closes the pipes.
                Err(RecvTimeoutError::Timeout) if self.tree.status().is_some() => self.tree.kill(),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Ok(Output::TimedOut)
    }

    /// How the program ended, if it does within `patience`.
    pub fn wait(&mut self, patience: Duration) -> Option<ExitStatus> {
        let (started, mut pause) = (Instant::now(), Duration::from_micros(20));
        while self.tree.status().is_none() && started.elapsed() < patience && self.context.check_cancelled().is_ok() {
            thread::sleep(pause);
            pause = (2 * pause).min(POLL);
        }
        self.tree.status()
    }

    /// Kills the program and its children, and hands `take` what they had still written.
    pub fn kill(&mut self, mut take: impl FnMut(Output)) {
        self.close_input();
        self.tree.kill();
        // A child that escaped may keep the pipes open, and even keep writing.
        let started = Instant::now();
        while let Ok(output) = self.output.recv_timeout((10 * POLL).saturating_sub(started.elapsed())) {
            take(output);
            if started.elapsed() > 10 * POLL {
                break;
            }
        }
    }
}

/// A message that comes within a moment, taken without going to sleep.
fn spin<T>(channel: &Receiver<T>) -> Option<T> {
    let started = Instant::now();
    while started.elapsed() < SPIN {
        match channel.try_recv() {
            Ok(message) => return Some(message),
            Err(_) => thread::yield_now(),
        }
    }
    None
}

/// Writes all that is sent to a pipe, on a thread of its own.
fn feed(mut pipe: impl Write + Send + 'static) -> io::Result<Sender<String>> {
    let (sender, receiver) = mpsc::channel::<String>();
    let mut messages = std::iter::from_fn(move || spin(&receiver).or_else(|| receiver.recv().ok()));
    thread::Builder::new().spawn(move || messages.try_for_each(|lines| pipe.write_all(lines.as_bytes())))?;
    Ok(sender)
}

/// Sends on all that a pipe gives, on a thread of its own.
fn forward(mut pipe: impl Read + Send + 'static, stream: Stream, sender: SyncSender<Output>) -> io::Result<()> {
    let forward = move || {
        let mut buffer = vec![0; 1 << 16];
        loop {
            match pipe.read(&mut buffer) {
                Ok(length @ 1..) if sender.send(Output::Bytes(stream, buffer[..length].to_vec())).is_ok() => {}
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    };
    thread::Builder::new().spawn(forward).map(drop)
}
