//! One running copy of the program, as lines in and lines out.
//!
//! Each of its pipes has a thread, so the thread that plays never blocks on one: whatever the program does
//! or fails to do, the wait ends at the time limit or at Ctrl-C.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::process::Process;
use crate::context::Context;
use crate::lock;
use crate::text::one_line;

const MOST_LINE_BYTES: usize = 1 << 20;
const STDERR_BYTES: usize = 2000;
const STDERR_LINES: usize = 20;
/// How often a wait looks for Ctrl-C, and for a program that has died with its pipes held open by a child.
const TICK: Duration = Duration::from_millis(20);
/// How long a thread stays awake for a message. Waking one can take longer than a quick program's reply.
const VIGIL: Duration = Duration::from_micros(50);
/// How long a program may take to leave once its input has ended.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Worker {
    process: Process,
    context: Context,
    time_limit: Duration,
    /// Dropping it ends the program's input.
    stdin: Option<Sender<String>>,
    stdout: Receiver<Vec<u8>>,
    /// Output so far, of which the first `taken` bytes have been handed out.
    output: Vec<u8>,
    taken: usize,
    /// The longest wait for a line so far.
    slowest: Duration,
    stderr_tail: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when stderr has ended.
    stderr_end: Receiver<()>,
}

/// Why no more output came.
enum Silence {
    Ended,
    TimedOut,
    Interrupted,
}

impl Worker {
    pub fn spawn(command: &[OsString], time_limit: Duration, context: &Context) -> Result<Self, String> {
        let program = command.first().map(|program| program.to_string_lossy()).unwrap_or_default();
        Self::try_spawn(command, time_limit, context)
            .map_err(|cause| format!("the program `{program}` cannot start: {cause}"))
    }

    fn try_spawn(command: &[OsString], time_limit: Duration, context: &Context) -> io::Result<Self> {
        let (process, mut input, output, errors) = Process::spawn(command)?;
        let (stdin, requests) = mpsc::channel::<String>();
        let mut requests = std::iter::from_fn(move || watch(&requests).or_else(|| requests.recv().ok()));
        thread::Builder::new().spawn(move || requests.try_for_each(|lines| input.write_all(lines.as_bytes())))?;
        // The bound holds back a program that writes without end.
        let (chunks, stdout) = mpsc::sync_channel(16);
        pump(output, move |chunk| chunks.send(chunk.to_vec()).is_ok())?;
        let (stderr_tail, (open, stderr_end)) = (Arc::new(Mutex::new(VecDeque::new())), mpsc::channel());
        let tail = stderr_tail.clone();
        pump(errors, move |chunk| {
            let (_open, mut tail) = (&open, lock(&tail));
            tail.extend(chunk);
            let excess = tail.len().saturating_sub(STDERR_BYTES);
            tail.drain(..excess);
            true
        })?;
        let (stdin, output, slowest) = (Some(stdin), Vec::new(), Duration::ZERO);
        Ok(Self {
            process,
            context: context.clone(),
            time_limit,
            stdin,
            stdout,
            output,
            taken: 0,
            slowest,
            stderr_tail,
            stderr_end,
        })
    }

    /// Sends lines. If the program has gone, the wait for its reply says so.
    pub fn send(&self, lines: String) {
        let _ = self.stdin.as_ref().map(|stdin| stdin.send(lines));
    }

    /// The next line that is not blank.
    pub fn next_line(&mut self) -> Result<&[u8], String> {
        let (mut patience, mut searched) = (self.time_limit, 0);
        loop {
            let unread = &self.output[self.taken..];
            if let Some(end) = unread[searched..].iter().position(|byte| *byte == b'\n') {
                let line = self.taken..self.taken + searched + end;
                (self.taken, searched) = (line.end + 1, 0);
                if !self.output[line.clone()].trim_ascii().is_empty() {
                    self.slowest = self.slowest.max(self.time_limit - patience);
                    return Ok(&self.output[line]);
                }
            } else if unread.len() > MOST_LINE_BYTES {
                return Err(format!("the reply passed the limit of {} MB with no end of line", MOST_LINE_BYTES >> 20));
            } else {
                searched = unread.len();
                self.receive(&mut patience).map_err(|silence| self.explain(&silence))?;
            }
        }
    }

    /// Output that has come and that no line has been asked of.
    pub fn unread(&mut self) -> &[u8] {
        self.output.extend(self.stdout.try_recv().unwrap_or_default());
        &self.output[self.taken..]
    }

    /// Ends the program's input, lets it leave, and returns all that it wrote after its last line.
    pub fn finish(&mut self) -> &[u8] {
        // A program that is a reply behind still has a match to play.
        let mut patience = GRACE + self.slowest;
        if self.stdin.take().is_some() {
            while self.unread().len() <= MOST_LINE_BYTES && self.receive(&mut patience).is_ok() {}
            self.process.wait(patience);
        }
        self.unread()
    }

    /// Kills the program, and adds the end of its stderr to `why`.
    pub fn last_words(&mut self, why: String) -> String {
        self.stdin = None;
        // A moment for what it was writing to stderr as it failed.
        self.process.wait(TICK);
        self.process.kill();
        let _ = self.stderr_end.recv_timeout(10 * TICK);
        let tail = String::from_utf8_lossy(lock(&self.stderr_tail).make_contiguous()).into_owned();
        let lines: Vec<&str> = tail.trim_end().lines().collect();
        let lines = lines[lines.len().saturating_sub(STDERR_LINES)..].iter();
        let tail: String = lines.map(|line| format!("\n  {}", one_line(line))).collect();
        if tail.is_empty() { why } else { format!("{why}\nThe end of its stderr:{tail}") }
    }

    /// Waits for more output, and takes the time spent from `patience`.
    fn receive(&mut self, patience: &mut Duration) -> Result<(), Silence> {
        self.output.drain(..std::mem::take(&mut self.taken));
        while !patience.is_zero() {
            self.context.check_cancelled().map_err(|_| Silence::Interrupted)?;
            let (started, received) =
                (Instant::now(), watch(&self.stdout).map_or_else(|| self.stdout.recv_timeout(TICK), Ok));
            // Time spent suspended, by Ctrl-Z or a closed lid, is not the program's.
            *patience = patience.saturating_sub(started.elapsed().min(2 * TICK));
            match received {
                Ok(chunk) => {
                    self.output.extend(chunk);
                    return Ok(());
                }
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Ended),
                // Killing what it left behind closes the pipe.
                Err(RecvTimeoutError::Timeout) if self.process.wait(Duration::ZERO).is_some() => self.process.kill(),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(Silence::TimedOut)
    }

    fn explain(&mut self, silence: &Silence) -> String {
        let status = self.process.wait(if matches!(silence, Silence::Ended) { GRACE } else { Duration::ZERO });
        match (silence, status) {
            (Silence::Interrupted, _) => "the run was interrupted".into(),
            (_, Some(status)) => format!("the program ended without a whole line of reply ({status})"),
            (Silence::Ended, None) => "the program closed its stdout without a reply".into(),
            (Silence::TimedOut, None) => format!(
                "the program gave no reply within the time limit of {} s; it must end each reply with a newline and \
                 flush it, and --time-limit allows a longer match",
                self.time_limit.as_secs_f64()
            ),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.finish();
    }
}

/// A message that comes within a moment, taken without going to sleep.
fn watch<T>(channel: &Receiver<T>) -> Option<T> {
    let started = Instant::now();
    while started.elapsed() < VIGIL {
        match channel.try_recv() {
            Ok(message) => return Some(message),
            Err(_) => thread::yield_now(),
        }
    }
    None
}

/// Hands all that a pipe gives to `take`, on a thread of its own, for as long as that returns true.
fn pump(mut pipe: impl Read + Send + 'static, mut take: impl FnMut(&[u8]) -> bool + Send + 'static) -> io::Result<()> {
    let pump = move || {
        let mut buffer = vec![0; 1 << 16];
        loop {
            match pipe.read(&mut buffer) {
                Ok(length @ 1..) if take(&buffer[..length]) => {}
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    };
    thread::Builder::new().spawn(pump).map(drop)
}
