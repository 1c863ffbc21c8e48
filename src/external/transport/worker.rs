//! A long-lived process that reads a request a line from stdin, and writes a reply a line to stdout.

use std::time::{Duration, Instant};

use super::{Accept, Launcher, Stop, Transport, UNASKED_REPLY, check_length, crashed, is_reply, trim};
use crate::error::{Error, Result};
use crate::external::Match;
use crate::external::log::{Log, Stream};
use crate::external::process::{Output, Process};
use crate::external::reply::Reply;

/// The most that is asked for at once. Waking a process costs far more than a quick match does.
const MOST_BYTES_AT_ONCE: usize = 32 << 10;
/// How long a program may take to leave once its input has ended.
const GRACE: Duration = Duration::from_secs(1);
const LEFT_EARLY: &str = "the program ended its output before it replied; a worker reads requests from stdin and ends each \
                          reply with a newline, and a program that cannot needs {{requests}} and {{replies}}, or {{seed}}";

pub(super) struct Worker {
    process: Option<Process>,
    launcher: Launcher,
    /// Its stdout so far, of which the first `taken` bytes have been dealt with.
    stdout: Vec<u8>,
    taken: usize,
    /// The start of the current line of stdout has gone to the log, so the rest of it goes there too.
    is_in_log_line: bool,
    /// The longest wait for a reply so far.
    slowest: Duration,
    /// The last reply, by which a reply that nobody asked for is told from a parting message.
    last_reply: Vec<u8>,
    /// The program has written such a reply.
    is_out_of_step: bool,
}

impl Worker {
    pub fn new(launcher: Launcher) -> Self {
        let (process, stdout, taken, is_in_log_line, slowest, last_reply, is_out_of_step) = Default::default();
        Self { process, launcher, stdout, taken, is_in_log_line, slowest, last_reply, is_out_of_step }
    }

    fn exchange(&mut self, process: &mut Process, matches: &[Match], accept: Accept) -> Result<(), Stop> {
        let at_once = matches.first().map_or(1, |first| MOST_BYTES_AT_ONCE / first.request.line_bytes()).max(1);
        for chunk in matches.chunks(at_once) {
            let mut lines = String::new();
            chunk.iter().for_each(|game| game.write_line(self.launcher.setup.is_trace, &mut lines));
            process.send(lines);
            let mut reply = 0..0;
            for _ in chunk {
                reply = self.await_reply(process)?;
                accept(trim(&self.stdout[reply.clone()]))?;
            }
            trim(&self.stdout[reply]).clone_into(&mut self.last_reply);
            process.try_receive().into_iter().for_each(|output| self.take_in(output));
            self.refuse_unasked_replies()?;
        }
        Ok(())
    }

    /// Where the next reply is in `stdout`.
    fn await_reply(&mut self, process: &mut Process) -> Result<std::ops::Range<usize>, Stop> {
        let time_limit = self.launcher.setup.time_limit;
        let mut patience = time_limit;
        self.launcher.log.start_match();
        loop {
            if let Some(reply) = self.next_reply() {
                self.slowest = self.slowest.max(time_limit - patience);
                check_length(&self.stdout[reply.clone()])?;
                return Ok(reply);
            }
            check_length(&self.stdout[self.taken..])?;
            self.launcher.log.check_size(1)?;
            match process.receive(&mut patience)? {
                Output::Ended => {
                    return Err(process
                        .wait(GRACE)
                        .filter(|status| !status.success())
                        .map_or(LEFT_EARLY.to_owned().into(), crashed));
                }
                Output::TimedOut => {
                    return Err(self.launcher.timed_out("it must end each reply with a newline and flush it, and "));
                }
                output => self.take_in(output),
            }
        }
    }

    fn take_in(&mut self, output: Output) {
        match output {
            Output::Bytes(Stream::Stdout, bytes) => {
                self.stdout.drain(..std::mem::take(&mut self.taken));
                self.stdout.extend(bytes);
            }
            Output::Bytes(stream, bytes) => self.launcher.log.append(stream, &bytes),
            Output::Ended | Output::TimedOut => {}
        }
    }

    /// Where the next whole line of reply is in `stdout`, if one has come. The lines before it go to the log.
    fn next_reply(&mut self) -> Option<std::ops::Range<usize>> {
        loop {
            let unread = &self.stdout[self.taken..];
            let end = memchr::memchr(b'\n', unread).map(|end| end + 1);
            let line = &unread[..end.unwrap_or(unread.len())];
            // A few bytes with no end of line may be the spaces or the byte-order mark before a reply.
            if end.is_none() && !self.is_in_log_line && (is_reply(line) || line.len() < 4 || trim(line).is_empty()) {
                return None;
            }
            let start = self.taken;
            self.taken += line.len();
            if !self.is_in_log_line && is_reply(line) {
                return Some(start..self.taken);
            }
            self.launcher.log.append(Stream::Stdout, line);
            self.is_in_log_line = end.is_none();
            end?;
        }
    }

    /// Fails if output that nobody asked for would pass for a reply.
    fn refuse_unasked_replies(&mut self) -> Result<()> {
        while let Some(line) = self.next_reply() {
            self.is_out_of_step |= Reply::are_alike(trim(&self.stdout[line]), &self.last_reply);
        }
        if self.is_out_of_step { Err(Error::Failed(UNASKED_REPLY.into())) } else { Ok(()) }
    }
}

impl Transport for Worker {
    fn attempt(&mut self, matches: &[Match], accept: Accept) -> Result<(), Stop> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => {
                (self.stdout, self.taken, self.is_in_log_line) = Default::default();
                self.launcher.start(None, |_| Ok(()))?
            }
        };
        let outcome = self.exchange(&mut process, matches, accept);
        if outcome.is_ok() {
            self.process = Some(process);
        } else {
            // A moment for what it was writing to stderr as it failed.
            process.close_input();
            process.wait(Duration::from_millis(20));
            process.kill(|output| self.take_in(output));
            while self.next_reply().is_some() {}
        }
        outcome
    }

    fn log(&self) -> &Log {
        &self.launcher.log
    }

    fn close(&mut self) -> Result<()> {
        if let Some(mut process) = self.process.take() {
            // A program that is a reply behind still has a match to play.
            let (mut patience, started) = (GRACE + self.slowest, Instant::now());
            process.close_input();
            while let Ok(output @ Output::Bytes(..)) = process.receive(&mut patience) {
                self.take_in(output);
                if self.refuse_unasked_replies().is_err() || check_length(&self.stdout[self.taken..]).is_err() {
                    break;
                }
            }
            process.wait((GRACE + self.slowest).saturating_sub(started.elapsed()));
            self.stdout.push(b'\n');
        }
        self.refuse_unasked_replies()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.close();
    }
}
