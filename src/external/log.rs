//! The game's log: its stderr, and whatever it writes to stdout that is no reply.

use crate::text::{one_line, shorten};

/// A match that writes more than this has failed. It is most likely in a loop.
pub(super) const MOST_MEGABYTES: usize = 64;
/// How much of the end of each stream goes into the record of a failure.
const TAIL_BYTES: usize = 2000;
const TAIL_LINES: usize = 12;
const TAIL_LINE_CHARACTERS: usize = 300;

/// The two streams are kept apart, since the order in which their lines reach us is a matter of chance.
#[derive(Default)]
pub(super) struct Log {
    streams: [Vec<u8>; 2],
    keeps_all: bool,
    /// How much has been written since [`Self::start_match`].
    written: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Stdout,
    Stderr,
}

impl Log {
    /// A log that keeps only its end, unless it `keeps_all`.
    pub fn new(keeps_all: bool) -> Self {
        Self { keeps_all, ..Self::default() }
    }

    pub fn start_match(&mut self) {
        self.written = 0;
    }

    pub fn append(&mut self, stream: Stream, bytes: &[u8]) {
        let kept = &mut self.streams[stream as usize];
        self.written += bytes.len();
        kept.extend_from_slice(bytes);
        if !self.keeps_all && kept.len() > 4 * TAIL_BYTES {
            kept.drain(..kept.len() - TAIL_BYTES);
        }
    }

    /// Fails once so many `matches` have written more than they may.
    pub fn check_size(&self, matches: usize) -> Result<(), String> {
        if self.written / matches > MOST_MEGABYTES << 20 {
            return Err(format!("the program wrote over the limit of {MOST_MEGABYTES} MB of log in one match"));
        }
        Ok(())
    }

    /// The last few lines of stdout, and then those of stderr.
    pub fn tail(&self) -> String {
        let tails = self.streams.iter().flat_map(|bytes| {
            let mut lines = lines(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
            lines
                .split_off(lines.len().saturating_sub(TAIL_LINES))
                .into_iter()
                .map(|line| shorten(&line, TAIL_LINE_CHARACTERS))
        });
        tails.collect::<Vec<_>>().join("\n")
    }

    /// All that it has kept of stdout, and then of stderr.
    pub fn lines(&self) -> Vec<String> {
        self.streams.iter().flat_map(|bytes| lines(bytes)).collect()
    }
}

/// The lines that are not blank, with no control character that a terminal would obey.
fn lines(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    text.lines().filter(|line| !line.trim().is_empty()).map(|line| one_line(line.trim_end()).into_owned()).collect()
}
