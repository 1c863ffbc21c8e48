//! One thread's connection to the program. It gives a match that fails a second attempt, in a fresh process.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::transport::{self, Stop, Transport};
use super::{Match, Program};
use crate::context::Event;
use crate::error::Result;
use crate::lock;
use crate::model::engine::Failure;

/// Takes the outcome of each match that a [`Client`] plays. Matches are told by their place among those asked for.
pub(crate) trait Receiver {
    /// Takes a reply, or says why it is nonsense.
    fn reply(&mut self, index: usize, line: &[u8]) -> Result<(), Stop>;

    fn failure(&mut self, index: usize, failure: Failure) -> Result<()>;
}

pub(crate) struct Client<'a> {
    program: &'a Program,
    /// None until it is needed.
    transport: Option<Box<dyn Transport>>,
}

impl<'a> Client<'a> {
    /// A client that takes over an idle worker, if there is one.
    pub fn new(program: &'a Program) -> Self {
        Self { program, transport: None }
    }

    /// A client whose processes have played nothing before.
    pub fn fresh(program: &'a Program) -> Self {
        Self { program, transport: Some(transport::new(program)) }
    }

    /// Plays the matches, and hands each one's reply or failure to `receiver`, in order.
    pub fn play(&mut self, matches: &[Match], receiver: &mut dyn Receiver) -> Result<()> {
        let is_batched = self.program.setup.command.is_batched();
        // The stretches still to play, the next one last.
        let mut pending = Vec::new();
        pending.push(0..matches.len());
        while let Some(mut range) = pending.pop() {
            if range.len() > 1 && !is_batched && self.program.has_retried.load(Relaxed) {
                pending.push(range.start + 1..range.end);
                range.end = range.start + 1;
            }
            let Some((suspect, cause)) = self.attempt(matches, range.clone(), receiver)? else { continue };
            // A batch may lose replies that it had not flushed, so the match that killed it can be a later one.
            let is_to_blame = !is_batched || range.len() == 1;
            let has_failed = self.play_alone(matches, suspect, is_to_blame.then_some(cause), receiver)?;
            let rest = suspect + 1..range.end;
            let middle = if is_to_blame || has_failed { rest.end } else { rest.start.midpoint(rest.end) };
            pending.extend([middle..rest.end, rest.start..middle]);
        }
        Ok(())
    }

    /// Gives one match what is left of its two attempts. Returns whether any attempt at it failed.
    fn play_alone(
        &mut self,
        matches: &[Match],
        index: usize,
        first_failure: Option<String>,
        receiver: &mut dyn Receiver,
    ) -> Result<bool> {
        let (alone, setup) = (index..index + 1, &self.program.setup);
        let first_failure = match first_failure {
            Some(cause) => Some(cause),
            None => self.attempt(matches, alone.clone(), receiver)?.map(|(_, cause)| cause),
        };
        let Some(first_failure) = first_failure else { return Ok(false) };
        if let Some((_, cause)) = self.attempt(matches, alone, receiver)? {
            let mut request = String::new();
            matches[index].write_line(setup.is_trace, &mut request);
            request.pop();
            if !setup.is_trace && !self.program.has_failed.swap(true, Relaxed) {
                setup.context.notify(Event::MatchFailed { seed: matches[index].seed, cause: &cause });
            }
            receiver.failure(index, Failure { cause, log: self.transport().log().tail(), request })?;
        } else if !self.program.has_retried.swap(true, Relaxed) {
            setup.context.notify(Event::Retried { seed: matches[index].seed, cause: &first_failure });
        }
        Ok(true)
    }

    /// Returns the first match in `range` that got no reply, and why.
    fn attempt(
        &mut self,
        matches: &[Match],
        range: Range<usize>,
        receiver: &mut dyn Receiver,
    ) -> Result<Option<(usize, String)>> {
        if range.is_empty() {
            return Ok(None);
        }
        self.program.setup.context.check_cancelled()?;
        let mut next = range.start;
        let mut accept = |line: &[u8]| receiver.reply(next, line).map(|()| next += 1);
        match self.transport().attempt(&matches[range], &mut accept) {
            Ok(()) => Ok(None),
            // A signal that was sent to a whole job also reaches the program, and is no fault of the match.
            Err(Stop::Failed(cause)) => self.program.setup.context.check_cancelled().map(|()| Some((next, cause))),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    fn transport(&mut self) -> &mut dyn Transport {
        let idle = || lock(&self.program.idle).pop();
        &mut **self.transport.get_or_insert_with(|| idle().unwrap_or_else(|| transport::new(self.program)))
    }

    /// Lets the worker leave, which is the only sure way to learn that its replies kept in step with the requests.
    /// Returns the log of the last process. Outside a trace, only its end has been kept.
    pub fn close(&mut self) -> Result<Vec<String>> {
        self.transport
            .take()
            .map_or(Ok(Vec::new()), |mut transport| transport.close().map(|()| transport.log().lines()))
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        lock(&self.program.idle).extend(self.transport.take());
    }
}
