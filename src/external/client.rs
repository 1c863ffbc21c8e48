//! One thread's end of the conversation: it asks for matches in batches, and tries a failed one again.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::External;
use super::protocol::{Columns, Reply, Request};
use super::worker::Worker;
use crate::model::Metric;
use crate::model::engine::{ModelInstance, Prepared, Section};
use crate::params::{Mistake, Mistakes, Name, Value};
use crate::{Event, lock};

/// The most that is asked for at once. Waking a process costs far more than a quick match does.
const BATCH_BYTES: usize = 32 << 10;
const OUT_OF_STEP: &str = "the program wrote more replies than it had requests, so some may stand against the \
                           wrong match; it must write exactly one line for each line that it reads";

pub(super) struct Client {
    section: External,
    own: Value,
    request: Request,
    worker: Option<Worker>,
    /// The seeds that the runner is about to ask for.
    expected: Range<u64>,
    /// The seeds of the last batch that have a reply, and a row for each.
    answered: Range<u64>,
    rows: Vec<f64>,
    /// What went wrong with the seed after those, to be dealt with when it is asked for.
    failure: Option<String>,
    is_out_of_step: bool,
}

impl Client {
    pub fn new(section: External) -> Self {
        let (request, worker, expected, answered, rows, failure, is_out_of_step) = Default::default();
        Self {
            own: section.params.clone(),
            section,
            request,
            worker,
            expected,
            answered,
            rows,
            failure,
            is_out_of_step,
        }
    }

    /// The metrics of one match: from the last batch, or else from a new one that starts with it.
    fn row(&mut self, seed: u64) -> Result<&[f64], String> {
        if !self.answered.contains(&seed) {
            match self.failure.take() {
                Some(why) if seed == self.answered.end => self.retry(&why)?,
                _ => self.start_batch(seed)?,
            }
        }
        let width = self.rows.len() / (self.answered.end - self.answered.start) as usize;
        Ok(&self.rows[(seed - self.answered.start) as usize * width..][..width])
    }

    fn start_batch(&mut self, seed: u64) -> Result<(), String> {
        let program = &self.section.program;
        let is_batch = self.expected.contains(&seed) && !program.has_failed.load(Relaxed);
        let end = if is_batch { self.expected.end.min(seed + (BATCH_BYTES / self.request.bytes()) as u64) } else { 0 };
        let worker = self.worker.take().or_else(|| lock(&program.idle).pop());
        self.answered = seed..seed;
        self.rows.clear();
        match self.exchange(worker, end.max(seed + 1)) {
            Err(why) if self.is_out_of_step => return Err(why),
            Err(why) if self.answered.is_empty() => return self.retry(&why),
            outcome => self.failure = outcome.err(),
        }
        Ok(())
    }

    /// Plays the match after the last one answered, which failed for the reason `why`, in a fresh worker.
    fn retry(&mut self, why: &str) -> Result<(), String> {
        self.section.program.context().check_cancelled().map_err(|_| why)?;
        let (seed, is_first) = (self.answered.end, !self.section.program.has_failed.swap(true, Relaxed));
        self.exchange(None, seed + 1).map_err(|why| format!("on a second try, in a fresh worker, {why}"))?;
        if is_first {
            self.section.program.context().notify(Event::Retried { seed, cause: why });
        }
        Ok(())
    }

    /// Extends `answered` to `end`, with this worker or a fresh one, which is kept only if it does well.
    fn exchange(&mut self, worker: Option<Worker>, end: u64) -> Result<(), String> {
        let program = &self.section.program;
        let mut worker = worker.map_or_else(|| program.spawn(), Ok)?;
        worker.send(self.request.lines(self.answered.end..end));
        for seed in self.answered.end..end {
            let read = worker.next_line().and_then(|line| {
                let reply = Reply::parse(line)?.answering(seed)?;
                program.columns.get_or_init(|| Columns::of(&reply)).append(&reply, &mut self.rows)
            });
            read.map_err(|why| worker.last_words(why))?;
            self.answered.end += 1;
        }
        self.is_out_of_step |= self.has_reply(worker.unread());
        if self.is_out_of_step {
            return Err(worker.last_words(OUT_OF_STEP.into()));
        }
        self.worker = Some(worker);
        Ok(())
    }

    /// Whether output that nobody asked for would pass for a reply. Anything else cannot be mistaken for one.
    fn has_reply(&self, unasked: &[u8]) -> bool {
        let Some(columns) = self.section.program.columns.get() else { return false };
        unasked.split_inclusive(|byte| *byte == b'\n').any(|line| columns.fit(line))
    }
}

impl ModelInstance for Client {
    fn reset(&mut self) {
        self.section.params = self.own.clone();
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        self.section.set(path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.section.get(path)
    }

    fn prepare(&mut self) -> Result<Prepared, Mistakes> {
        if !matches!(self.section.params, Value::Table(_)) {
            return Err(Mistake::new("", "expected a table of parameters").into());
        }
        (self.request, self.answered, self.failure) = (Request::new(&self.section.params), 0..0, None);
        Ok(Prepared { random: true, duration_s: 0.0 })
    }

    fn metrics(&mut self, seed: u64) -> Result<Vec<Metric>, String> {
        self.row(seed)?;
        Ok(self.section.program.columns.get().map(Columns::metrics).unwrap_or_default())
    }

    fn expect(&mut self, seeds: Range<u64>) {
        self.expected = seeds;
    }

    fn play(&mut self, seed: u64, row: &mut [f64], _: Option<&mut dyn FnMut(f64, f64)>) -> Result<(), String> {
        row.copy_from_slice(self.row(seed)?);
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        if let Some(mut worker) = self.worker.take() {
            self.is_out_of_step |= self.has_reply(worker.finish());
        }
        if self.is_out_of_step { Err(OUT_OF_STEP.into()) } else { Ok(()) }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        lock(&self.section.program.idle).extend(self.worker.take());
    }
}
