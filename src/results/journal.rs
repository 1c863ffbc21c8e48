//! The growing files of an unfinished sweep, and the log of checkpoints from which it resumes.
//!
//! Tables grow under `.partial` names. Each line of the log records how far the sweep had got, and each file's length
//! and checksum then. Resuming goes back to the last checkpoint that all the files agree with, and cuts off the rest.
//! Nothing is trusted to have reached the disk, so a torn write, a full disk and a power cut all cost only the work after
//! that checkpoint.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};

use super::partial_tally::PartialTally;
use super::tables::Rows;
use super::{Checksum, Folder, Sweep, Table, disk};
use crate::error::{Error, Result};
use crate::files::{buffered, for_each_chunk, partial};

const LOG: &str = "checkpoints.partial";
/// The partial tallies of the one point that is part played.
const OPEN_POINT: &str = "open-point.partial";
/// What a finished folder has no more use for. The table of failures is still here if it has no row.
pub(super) const WORK_FILES: [&str; 3] = [LOG, OPEN_POINT, "failures.csv.partial"];
/// A table is synced in the background whenever it has grown this much, so that little is left to wait for at the end.
const SYNC_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    /// How many of the plan's points are behind.
    pub points: u32,
    /// In the order of [`Table::ALL`]. Format 1 has only the first five.
    tables: Vec<Checksum>,
    open_point: Checksum,
}

impl Checkpoint {
    pub fn table(&self, table: Table) -> Checksum {
        self.tables.get(table as usize).copied().unwrap_or_default()
    }
}

pub(super) struct Journal {
    tables: [Option<Growing>; Table::ALL.len()],
    open_point: Growing,
    log: Growing,
    /// How things stood when the last point ended.
    boundary: Checkpoint,
    logged_points: Option<u32>,
}

struct Growing {
    path: PathBuf,
    file: File,
    checksum: Checksum,
    /// The last sync in the background, and the file's length when it began.
    sync: Option<JoinHandle<()>>,
    synced_bytes: u64,
}

impl Growing {
    /// Opens a file to carry on from `checksum`.
    fn open(path: PathBuf, checksum: Checksum) -> Result<Self> {
        let file = disk::open_at(&path, checksum.bytes).map_err(Error::writing(&path))?;
        Ok(Self { path, file, checksum, sync: None, synced_bytes: checksum.bytes })
    }

    fn clear(&mut self) -> Result<()> {
        self.checksum = Checksum::default();
        disk::cut(&mut self.file, 0).map_err(Error::writing(&self.path))
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(Error::writing(&self.path))?;
        self.checksum = self.checksum.extended(bytes);
        Ok(())
    }

    fn sync_in_background(&mut self) {
        if self.checksum.bytes > self.synced_bytes + SYNC_BYTES
            && self.sync.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.synced_bytes = self.checksum.bytes;
            // A handle of its own leaves any error for the last sync to report.
            let opened = File::options().write(true).open(&self.path);
            self.sync = opened.and_then(|file| std::thread::Builder::new().spawn(move || drop(file.sync_data()))).ok();
        }
    }

    /// Closes the file, and every other handle to it.
    fn close(self) -> (PathBuf, Checksum) {
        self.sync.into_iter().for_each(|sync| drop(sync.join()));
        (self.path, self.checksum)
    }
}

/// Where an unfinished folder's table is. A process that died while finishing may have given it its final name.
pub(super) fn unfinished_path(dir: &Path, table: Table) -> PathBuf {
    Some(dir.join(partial(table.file()))).filter(|path| path.exists()).unwrap_or_else(|| dir.join(table.file()))
}

/// What an earlier process left that can be trusted. Finding it changes nothing.
#[derive(Default)]
pub(super) struct Recovered {
    pub checkpoint: Checkpoint,
    pub open_point: Option<PartialTally>,
    log: Checksum,
}

impl Recovered {
    pub fn find(dir: &Path, sweep: &Sweep) -> Self {
        let [log, open_point] = [LOG, OPEN_POINT].map(|name| fs::read(dir.join(name)).unwrap_or_default());
        let lines = log.split_inclusive(|byte| *byte == b'\n').take_while(|line| line.ends_with(b"\n"));
        let mut checkpoints: Vec<(Checkpoint, usize)> =
            lines.map_while(|line| Some((serde_json::from_slice(line).ok()?, line.len()))).collect();
        for table in sweep.growing_tables() {
            let checksums = checkpoints.iter().map(|(checkpoint, _)| checkpoint.table(table));
            let file: Box<dyn Read> =
                File::open(unfinished_path(dir, table)).map_or(Box::new(io::empty()), |file| Box::new(file));
            checkpoints.truncate(count_matching(file, checksums));
        }
        while let Some((checkpoint, _)) = checkpoints.last() {
            let stored = open_point.get(..checkpoint.open_point.bytes as usize);
            if let Some(mut stored) = stored.filter(|stored| Checksum::of(stored) == checkpoint.open_point) {
                let length: usize = checkpoints.iter().map(|(_, length)| length).sum();
                let mut recovered =
                    Self { checkpoint: checkpoint.clone(), open_point: None, log: Checksum::of(&log[..length]) };
                while let Ok(Some(tally)) = PartialTally::load(&mut stored) {
                    PartialTally::join(&mut recovered.open_point, tally);
                }
                return recovered;
            }
            checkpoints.pop();
        }
        Self::default()
    }
}

/// How many of the checksums, from the first, describe the start of the file.
fn count_matching(file: impl Read, checksums: impl Iterator<Item = Checksum>) -> usize {
    let (mut reader, mut found) = (buffered(file), Checksum::default());
    let mut is_match = |checksum: &Checksum| {
        let more = reader.by_ref().take(checksum.bytes.saturating_sub(found.bytes));
        found = found.extended_by(more).unwrap_or_default();
        found == *checksum
    };
    checksums.take_while(|checksum| is_match(checksum)).count()
}

/// How many rows the first `bytes` of a table have.
pub(super) fn count_rows(path: &Path, bytes: u64) -> Result<u64> {
    let mut lines = 0;
    if bytes > 0 {
        let count = |chunk: &[u8]| lines += memchr::memchr_iter(b'\n', chunk).count() as u64;
        File::open(path)
            .and_then(|file| for_each_chunk(buffered(file).take(bytes), count))
            .map_err(Error::reading(path))?;
    }
    Ok(lines.saturating_sub(1))
}

impl Journal {
    /// Carries on from what was recovered, which may be nothing. The manifest first gets `sweep`, and lists its tables.
    pub fn open(folder: &mut Folder, sweep: &Sweep, recovered: &Recovered) -> Result<Self> {
        let Recovered { checkpoint, log, open_point } = recovered;
        let log = Growing::open(folder.dir.join(LOG), *log)?;
        folder.manifest.sweep = Some(sweep.clone());
        folder.manifest.files.extend(sweep.growing_tables().map(|table| (table.file().into(), None)));
        folder.save()?;
        let mut tables = [const { None }; Table::ALL.len()];
        for table in sweep.growing_tables() {
            let (found, path) = (unfinished_path(&folder.dir, table), folder.dir.join(partial(table.file())));
            if found != path && found.exists() {
                fs::rename(found, &path).map_err(Error::writing(&path))?;
            }
            let growing = tables[table as usize].insert(Growing::open(path, checkpoint.table(table))?);
            if growing.checksum.bytes == 0 {
                growing.append(&sweep.header(table))?;
            }
        }
        // Inside a point, the boundary before it is already in the log, and its checksums are not needed again.
        let logged_points = open_point.as_ref().map(|_| checkpoint.points);
        let open_point = Growing::open(folder.dir.join(OPEN_POINT), checkpoint.open_point)?;
        let mut journal = Self { tables, open_point, log, boundary: checkpoint.clone(), logged_points };
        journal.end_points(checkpoint.points);
        Ok(journal)
    }

    pub fn append(&mut self, table: Table, bytes: &[u8]) -> Result<()> {
        let Some(table) = self.tables[table as usize].as_mut().filter(|_| !bytes.is_empty()) else { return Ok(()) };
        table.append(bytes)?;
        table.sync_in_background();
        Ok(())
    }

    pub fn append_all(&mut self, rows: &Rows) -> Result<()> {
        Table::ALL.into_iter().zip(rows).try_for_each(|(table, bytes)| self.append(table, bytes))
    }

    /// Notes that the tables now hold exactly the first `points` of the plan.
    pub fn end_points(&mut self, points: u32) {
        self.boundary = Checkpoint { points, tables: self.checksums(), open_point: Checksum::default() };
    }

    fn checksums(&self) -> Vec<Checksum> {
        self.tables.iter().map(|table| table.as_ref().map(|table| table.checksum).unwrap_or_default()).collect()
    }

    /// Logs how far things have got. `unsaved` is what the open point has gained since the last time.
    pub fn checkpoint(&mut self, unsaved: Option<&mut PartialTally>) -> Result<()> {
        // The boundary gets a line of its own, to fall back on if the open point's file is damaged.
        if self.logged_points.replace(self.boundary.points) != Some(self.boundary.points) {
            self.log.append(&line(&self.boundary))?;
            self.open_point.clear()?;
        }
        let (Some(tally), mut bytes) = (unsaved, Vec::new()) else { return Ok(()) };
        tally.store(&mut bytes);
        self.open_point.append(&bytes)?;
        let checkpoint =
            Checkpoint { points: self.boundary.points, tables: self.checksums(), open_point: self.open_point.checksum };
        self.log.append(&line(&checkpoint))
    }

    /// Deletes the log and the tables, so that the sweep is written again from its first match.
    pub fn discard(mut self) -> Result<()> {
        self.log.clear()?;
        let mut paths = self.tables.into_iter().flatten().map(|table| table.close().0);
        paths.try_for_each(|path| fs::remove_file(&path).map_err(Error::writing(&path)))
    }

    /// Gives the tables their final names, and declares the folder whole.
    pub fn finish(mut self, folder: &mut Folder) -> Result<()> {
        self.checkpoint(None)?;
        let closed = self.tables.map(|table| table.map(Growing::close));
        let failures = closed[Table::Failures as usize].iter().map(|(path, checksum)| count_rows(path, checksum.bytes));
        let failed_matches = failures.sum::<Result<u64>>()?;
        for (table, closed) in Table::ALL.into_iter().zip(closed) {
            folder.manifest.files.remove(table.file());
            let Some((path, checksum)) = closed.filter(|_| table != Table::Failures || failed_matches > 0) else {
                continue;
            };
            fs::rename(&path, folder.dir.join(table.file())).map_err(Error::writing(&path))?;
            folder.manifest.files.insert(table.file().into(), Some(checksum));
        }
        folder.manifest.sweep.iter_mut().for_each(|sweep| sweep.failed_matches = failed_matches);
        drop((self.log, self.open_point));
        folder.finish()
    }
}

fn line(checkpoint: &Checkpoint) -> Vec<u8> {
    (serde_json::to_string(checkpoint).expect("numbers and vectors always serialise") + "\n").into()
}
