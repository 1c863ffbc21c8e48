//! What the runner asks of the place where matches are stored. `results` keeps them in the command's folder.

use std::ops::Range;

use super::Failure;
use crate::error::Result;

/// Matches by the hash of their parameters, the `key`, and by seed. Each is one line: an outside program's reply, or a
/// Rust model's row.
pub(crate) trait MatchStore: Send + Sync {
    /// Whether reading could find nothing. It takes no lock.
    fn is_empty(&self) -> bool;

    /// The first of these seeds that is not stored, or else the end of them.
    fn first_missing(&self, key: u128, seeds: Range<u64>) -> u64;

    /// Hands over each of these matches that is stored.
    fn read(&self, key: u128, seeds: Range<u64>, take: &mut dyn FnMut(u64, Stored) -> Result<()>) -> Result<()>;

    /// Stores the matches of consecutive seeds, each line with its line break. Unless they `were_slow`, they may wait in
    /// memory for others.
    fn write(&self, key: u128, seeds: Range<u64>, lines: &[u8], were_slow: bool) -> Result<()>;

    /// Remembers a failure until the command ends. The next command tries the match again.
    fn write_failure(&self, key: u128, seed: u64, failure: &Failure) -> Result<()>;

    /// A match that an earlier command stored under `key`, with its reply, if it must be played again before that
    /// key's matches are trusted. Each key is offered once at most.
    fn take_spot_check(&self, key: u128) -> Result<Option<(u64, Vec<u8>)>>;

    /// How many of the matches read so far were stored by an earlier command.
    fn reused(&self) -> u64;

    /// Writes out what is waiting in memory. Like a write, it fails if a file of the game has been edited meanwhile.
    fn flush(&self) -> Result<()>;

    /// Forgets all that this command has stored, as it cannot be trusted.
    fn roll_back(&self) -> Result<()>;
}

pub(crate) enum Stored<'a> {
    Line(&'a [u8]),
    Failed(Failure),
}
