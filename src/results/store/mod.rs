//! `stored-matches.bin`: every slow match that has been played into a folder, by its parameters and seed.
//!
//! The file starts with a line of JSON, the [`Header`], which says what game played them. Records follow, each with the
//! matches of one key on consecutive seeds. It is only ever appended to, and is read up to the first record that fails
//! its checksum, so a torn write costs only that record. Memory holds an [`Index`], and none of the matches.

mod index;
mod record;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use self::index::{Extent, Index};
use self::record::Record;
use super::disk;
use super::game_version::{EditWatch, StoredVersion};
use crate::error::{Error, Result};
use crate::files::buffered;
use crate::lock;
use crate::runner::{Failure, MatchStore, Stored};

pub(super) const STORE: &str = "stored-matches.bin";

/// Quick matches wait in memory until there are this many bytes of them, or until this long after the last write.
const BUFFER_BYTES: usize = 1 << 16;
const BUFFER_TIME: Duration = Duration::from_millis(250);
/// The game's files are looked at for edits so seldom that this many times as long is left for playing.
const PLAYING_OVER_LOOKING: u32 = 100;
/// Checking one match of each key would add over a tenth to keys with fewer matches than this. So of those keys, only
/// one in this many is checked.
const SPOT_CHECK_SHARE: u64 = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Header {
    pub version: StoredVersion,
    /// What the test of repeating found, unless it was skipped.
    pub repeats: Option<bool>,
    /// The fingerprints of that test's first replies.
    pub probes: Vec<Option<u64>>,
}

pub(super) struct Store {
    path: PathBuf,
    pub header: Header,
    /// Where the records of earlier commands end; 0 if there is no file to carry on.
    earlier_bytes: u64,
    pub earlier_matches: u64,
    is_empty: AtomicBool,
    reused: AtomicU64,
    state: Mutex<State>,
}

struct State {
    index: Index,
    /// Opened when it is first needed, so that until then the folder can be moved or left as it is.
    file: Option<File>,
    /// How much of the file is valid, and the bytes that are to follow.
    written: u64,
    buffer: Vec<u8>,
    last_write: Instant,
    checked_keys: HashSet<u64>,
    small_keys_seen: u64,
    edits: EditWatch,
    /// When the game's files are next looked at, and how long the store was when they were last found unchanged.
    next_look: Instant,
    length_before_edits: u64,
}

impl Store {
    /// A store with no matches. Its file is made when the first is written.
    pub fn new(dir: &Path, header: Header) -> Self {
        let (index, file, written, buffer, checked_keys, small_keys_seen, edits, length_before_edits) =
            Default::default();
        let state = State {
            index,
            file,
            written,
            buffer,
            last_write: Instant::now(),
            checked_keys,
            small_keys_seen,
            edits,
            next_look: Instant::now(),
            length_before_edits,
        };
        let (path, is_empty, reused) = (dir.join(STORE), true.into(), 0.into());
        Self { path, header, earlier_bytes: 0, earlier_matches: 0, is_empty, reused, state: state.into() }
    }

    /// The store in `dir`, if there is one that has any match. Loading it changes nothing, and leaves no file open.
    pub fn load(dir: &Path) -> Option<Self> {
        let path = Some(dir.join(STORE)).filter(|path| !path.is_symlink())?;
        let (mut reader, mut bytes) = (buffered(File::open(path).ok()?), Vec::new());
        let mut offset = reader.read_until(b'\n', &mut bytes).ok()? as u64;
        let mut store = Self::new(dir, serde_json::from_slice(&bytes).ok()?);
        let state = store.state.get_mut().ok()?;
        while let Some(record) = Record::read_next(&mut reader, &mut bytes) {
            // A failed match is tried again.
            if !record.is_failure() {
                state.add_to_index(&record, offset);
                store.earlier_matches += record.seeds().end - record.seeds().start;
            }
            offset += record.0.len() as u64;
        }
        (state.written, store.earlier_bytes, store.is_empty) = (offset, offset, false.into());
        Some(store).filter(|store| store.earlier_matches > 0)
    }

    /// From now on, an edit to one of these files is an error, and the matches that may have seen it are forgotten.
    pub fn stop_at_edits(&mut self, edits: EditWatch) {
        let state = &mut *lock(&self.state);
        (state.edits, state.length_before_edits) = (edits, self.earlier_bytes);
    }

    /// Looks for edits, and then writes out what is waiting in memory.
    fn write_out(&self, state: &mut State, must_look: bool) -> Result<()> {
        let started = Instant::now();
        if must_look || started >= state.next_look {
            if let Some(file) = state.edits.edited_file().map(Path::to_owned) {
                state.truncate(state.length_before_edits).map_err(Error::writing(&self.path))?;
                return Err(Error::Failed(format!(
                    "{} changed during the run, which stopped so as not to mix two versions of the game. Undo the change to \
                     resume, or give --overwrite to start again. If the game writes this file, leave it out of `run.watch`",
                    file.display()
                )));
            }
            state.length_before_edits = state.written + state.buffer.len() as u64;
            state.next_look = started + PLAYING_OVER_LOOKING * started.elapsed();
        }
        state.flush(&self.path).map_err(Error::writing(&self.path))
    }

    fn append(&self, key: u128, first_seed: u64, matches: u32, body: &[u8], is_urgent: bool) -> Result<()> {
        let state = &mut *lock(&self.state);
        if state.written == 0 && state.buffer.is_empty() {
            state.buffer = serde_json::to_vec(&self.header).expect("numbers and strings always serialise");
            state.buffer.push(b'\n');
            self.is_empty.store(false, Relaxed);
        }
        let (mut buffer, offset) = (std::mem::take(&mut state.buffer), state.written);
        let start = buffer.len();
        Record::append(&mut buffer, key, first_seed, matches, body);
        state.add_to_index(&Record(&buffer[start..]), offset + start as u64);
        state.buffer = buffer;
        if is_urgent || state.buffer.len() > BUFFER_BYTES || state.last_write.elapsed() > BUFFER_TIME {
            self.write_out(state, false)?;
        }
        Ok(())
    }

    /// Hands `take` the records of `key` that have some of an extent's seeds. They come in order of their first
    /// seeds, each with whether an earlier command wrote it.
    fn for_each_record(
        &self,
        key: u128,
        extent: &Extent,
        mut take: impl FnMut(Record, bool) -> Result<()>,
    ) -> Result<()> {
        let bytes = lock(&self.state)
            .read(&self.path, &extent.bytes)
            .map_err(|cause| Error::Failed(format!("cannot read {}: {cause}", self.path.display())))?;
        let changed = || Error::Failed(format!("{} changed while it was in use", self.path.display()));
        let (mut records, mut rest, seeds) = (Vec::new(), &bytes[..], &extent.seeds);
        while !rest.is_empty() {
            let is_earlier = extent.bytes.end - (rest.len() as u64) < self.earlier_bytes;
            let record = Record::split_off(&mut rest).ok_or_else(changed)?;
            let is_wanted = record.key() == key && record.seeds().start < seeds.end && record.seeds().end > seeds.start;
            // A match that failed in an earlier command is tried again.
            if is_wanted && !(is_earlier && record.is_failure()) {
                records.push((record, is_earlier));
            }
        }
        records.sort_by_key(|(record, _)| record.seeds().start);
        records.into_iter().try_for_each(
            |(record, is_earlier)| if record.is_intact() { take(record, is_earlier) } else { Err(changed()) },
        )
    }
}

impl State {
    fn add_to_index(&mut self, record: &Record, offset: u64) {
        self.index.add(record.key(), Extent { seeds: record.seeds(), bytes: offset..offset + record.0.len() as u64 });
    }

    /// The last extent that earlier commands wrote for a key, unless the key has had its spot check or is spared one.
    fn extent_to_check(&mut self, key: u128, earlier_bytes: u64) -> Option<Extent> {
        if self.checked_keys.contains(&(key as u64)) {
            return None;
        }
        let earlier = || self.index.find(key, 0..u64::MAX).filter(|extent| extent.bytes.start < earlier_bytes);
        let last = earlier().last()?.clone();
        let is_small = earlier().map(|extent| extent.seeds.end - extent.seeds.start).sum::<u64>() < SPOT_CHECK_SHARE;
        self.checked_keys.insert(key as u64);
        self.small_keys_seen += u64::from(is_small);
        (!is_small || self.small_keys_seen % SPOT_CHECK_SHARE == 1).then_some(last)
    }

    /// A part of the store, of which the end may still be waiting in memory.
    fn read(&mut self, path: &Path, part: &Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; part.end.min(self.written).saturating_sub(part.start) as usize];
        if !bytes.is_empty() {
            // Until something has been written, the file is only read.
            let file = match &mut self.file {
                Some(file) => file,
                None => &mut File::open(path)?,
            };
            file.seek(SeekFrom::Start(part.start))?;
            file.read_exact(&mut bytes)?;
        }
        let in_buffer = |offset: u64| offset.saturating_sub(self.written) as usize;
        bytes.extend(self.buffer.get(in_buffer(part.start)..in_buffer(part.end)).unwrap_or_default());
        Ok(bytes)
    }

    /// Forgets all that comes after the first `length` bytes, which end with a whole record.
    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.index.truncate(length);
        self.buffer.truncate(length.saturating_sub(self.written) as usize);
        self.written = self.written.min(length);
        self.length_before_edits = self.length_before_edits.min(length);
        self.file.iter_mut().try_for_each(|file| disk::cut(file, self.written))
    }

    fn flush(&mut self, path: &Path) -> io::Result<()> {
        if !self.buffer.is_empty() {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(disk::open_at(path, self.written)?),
            };
            file.seek(SeekFrom::Start(self.written))?;
            file.write_all(&self.buffer)?;
            self.written += self.buffer.len() as u64;
            self.buffer.clear();
        }
        self.last_write = Instant::now();
        Ok(())
    }
}

impl MatchStore for Store {
    fn is_empty(&self) -> bool {
        self.is_empty.load(Relaxed)
    }

    fn first_missing(&self, key: u128, seeds: Range<u64>) -> u64 {
        lock(&self.state).index.first_missing(key, seeds)
    }

    fn read(&self, key: u128, seeds: Range<u64>, take: &mut dyn FnMut(u64, Stored) -> Result<()>) -> Result<()> {
        let extents: Vec<Extent> = lock(&self.state).index.find(key, seeds.clone()).cloned().collect();
        let mut reused = 0;
        for extent in extents {
            let wanted = extent.seeds.start.max(seeds.start)..extent.seeds.end.min(seeds.end);
            let mut next_seed = wanted.start;
            self.for_each_record(key, &Extent { seeds: wanted.clone(), ..extent }, |record, is_earlier| {
                for (seed, stored) in record.matches().take_while(|(seed, _)| *seed < wanted.end) {
                    if seed >= next_seed {
                        take(seed, stored)?;
                        next_seed = seed + 1;
                        reused += u64::from(is_earlier);
                    }
                }
                Ok(())
            })?;
        }
        self.reused.fetch_add(reused, Relaxed);
        Ok(())
    }

    fn write(&self, key: u128, seeds: Range<u64>, lines: &[u8], were_slow: bool) -> Result<()> {
        self.append(key, seeds.start, (seeds.end - seeds.start) as u32, lines, were_slow)
    }

    fn write_failure(&self, key: u128, seed: u64, Failure { cause, log, request }: &Failure) -> Result<()> {
        self.append(key, seed, 0, serde_json::json!([cause, log, request]).to_string().as_bytes(), false)
    }

    fn take_spot_check(&self, key: u128) -> Result<Option<(u64, Vec<u8>)>> {
        if self.earlier_matches == 0 {
            return Ok(None);
        }
        let Some(extent) = lock(&self.state).extent_to_check(key, self.earlier_bytes) else { return Ok(None) };
        let mut last = None;
        self.for_each_record(key, &extent, |record, is_earlier| {
            if is_earlier {
                last = record.lines().last().map(|(seed, line)| (seed, line.to_vec()));
            }
            Ok(())
        })?;
        Ok(last)
    }

    fn reused(&self) -> u64 {
        self.reused.load(Relaxed)
    }

    fn flush(&self) -> Result<()> {
        self.write_out(&mut lock(&self.state), true)
    }

    fn roll_back(&self) -> Result<()> {
        lock(&self.state).truncate(self.earlier_bytes).map_err(Error::writing(&self.path))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
