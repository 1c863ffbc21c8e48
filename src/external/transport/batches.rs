//! One process for many matches: it reads a file of requests, writes a file of replies, and exits.

use std::fs::{self, File};
use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{
    Accept, Launcher, MOST_REPLY_BYTES, Stop, Transport, UNASKED_REPLY, check_length, crashed, is_reply, trim,
};
use crate::external::Match;
use crate::external::log::Log;
use crate::external::placeholders::Values;
use crate::lock;

/// Batches grow until playing takes this many times as long as starting the program.
const PLAYING_OVER_STARTING: f64 = 20.0;
/// A batch is at most this many times the largest that has been timed.
const MOST_GROWTH: u64 = 16;
/// These bound the memory that one batch takes.
const MOST_MATCHES: u64 = 50_000;
const MOST_FILE_BYTES: u64 = 256 << 20;

/// Learns how long the program takes to start and to play a match, from the batches of all threads.
#[derive(Default)]
pub(in crate::external) struct BatchSizer {
    /// The quickest batch, and the latest of the largest: how many matches each had, and its seconds.
    quickest: Option<(u64, f64)>,
    largest: (u64, f64),
}

impl BatchSizer {
    fn record(&mut self, matches: u64, seconds: f64) {
        self.quickest = self.quickest.filter(|(_, quickest)| *quickest < seconds).or(Some((matches, seconds)));
        if 2 * matches > self.largest.0 {
            self.largest = (matches, seconds);
        }
    }

    /// The seconds to start, and those of each match: the straight line through the two batches.
    fn costs(&self) -> Option<(f64, f64)> {
        let ((few, quick_s), (many, long_s)) = (self.quickest?, self.largest);
        let match_s = (long_s - quick_s) / many.checked_sub(few).filter(|more| *more > 0)? as f64;
        Some(((quick_s - few as f64 * match_s).max(0.0), match_s))
    }

    /// How many matches the next batch should have.
    pub fn size(&self) -> u64 {
        let size = match self.costs() {
            Some((start_s, match_s)) => {
                ((PLAYING_OVER_STARTING * start_s / match_s) as u64).min(MOST_GROWTH * self.largest.0)
            }
            None => 4 * self.largest.0,
        };
        // Shrinking by less than half means that the next batch is timed, so one slow moment cannot keep them small.
        size.clamp(self.largest.0 / 2 + 1, MOST_MATCHES)
    }

    /// A generous guess at the time that all but one of a batch's matches take.
    fn allowance(&self, matches: usize) -> Duration {
        let match_s = self.costs().map_or(self.largest.1, |(_, match_s)| match_s);
        Duration::from_secs_f64(4.0 * match_s.max(0.0) * (matches - 1) as f64)
    }
}

pub(super) struct Batches {
    pub launcher: Launcher,
    pub sizer: Arc<Mutex<BatchSizer>>,
}

impl Transport for Batches {
    fn attempt(&mut self, matches: &[Match], accept: Accept) -> Result<(), Stop> {
        let (setup, started, mut requests) = (self.launcher.setup.clone(), Instant::now(), String::new());
        matches.iter().for_each(|game| game.write_line(setup.is_trace, &mut requests));
        let process =
            self.launcher.start(None, |values| fs::write(values.dir.join(Values::REQUESTS_FILE), requests))?;

        // A program may hold its replies back until it exits, so it gets time for the whole batch. It gets as much
        // again whenever its file has grown, but not for ever.
        let path = self.launcher.dir().join(Values::REPLIES_FILE);
        let patience = setup.time_limit + lock(&self.sizer).allowance(matches.len());
        let (mut length, mut renewals) = (0, 1..matches.len());
        let renew = || {
            let before = std::mem::replace(&mut length, path.metadata().map_or(0, |file| file.len()));
            if length > before && renewals.next().is_some() { patience } else { Duration::ZERO }
        };
        let ended = self.launcher.run_to_end(process, matches.len(), patience, renew, |_, _| {});

        let (mut bytes, limit) = (Vec::new(), MOST_FILE_BYTES.min(2 * (matches.len() * MOST_REPLY_BYTES) as u64));
        let read = File::open(&path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
        let has_succeeded = matches!(ended, Ok(Some(status)) if status.success());
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let replies: Vec<&[u8]> =
            lines.filter(|line| is_reply(line) && (has_succeeded || line.ends_with(b"\n"))).collect();
        if replies.len() > matches.len() {
            return Err(UNASKED_REPLY.to_owned().into());
        } else if has_succeeded && replies.len() < matches.len() {
            // There is no telling which request it passed over, so none of the replies can be placed.
            let lacking = if read.is_ok() { "a reply for each request" } else { "the file {{replies}}" };
            return Err(format!("the program exited without writing {lacking}").into());
        }
        replies
            .iter()
            .try_for_each(|reply| check_length(reply).map_err(Stop::from).and_then(|()| accept(trim(reply))))?;
        match ended? {
            _ if replies.len() == matches.len() => {
                lock(&self.sizer).record(matches.len() as u64, started.elapsed().as_secs_f64());
                Ok(())
            }
            Some(status) => Err(crashed(status)),
            None => Err(self.launcher.timed_out("it must exit once it has written its replies, and ")),
        }
    }

    fn log(&self) -> &Log {
        &self.launcher.log
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size that batches settle at, for a program with these costs.
    fn settled_size(start_s: f64, match_s: f64) -> u64 {
        let mut sizer = BatchSizer::default();
        for _ in 0..8 {
            sizer.record(sizer.size(), start_s + match_s * sizer.size() as f64);
        }
        sizer.size()
    }

    #[test]
    fn one_slow_batch_does_not_keep_the_rest_small() {
        let mut sizer = BatchSizer::default();
        sizer.record(1, 0.1);
        sizer.record(4, 3.0);
        for _ in 0..6 {
            sizer.record(sizer.size(), 0.1 + 0.001 * sizer.size() as f64);
        }
        assert!(sizer.size() > 1000, "{}", sizer.size());
    }

    #[test]
    fn batches_grow_until_starting_is_a_small_share_and_no_further() {
        assert!((1990..=2000).contains(&settled_size(0.1, 0.001)));
        assert!(settled_size(0.1, 10.0) <= 4);
        assert_eq!(settled_size(5.0, 1e-6), MOST_MATCHES);
    }
}
