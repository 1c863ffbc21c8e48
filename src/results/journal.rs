//! The growing files of an unfinished sweep, and the log from which it resumes.
//!
//! Tables grow under `.partial` names. Each line of the log records how far the sweep had got, and each
//! file's length and checksum then. Resuming goes back to the last line that the files bear out and cuts
//! off the rest. Nothing is trusted to have reached the disk, so a torn write, a full disk and a power cut
//! all cost only the work after that line, and none needs a sync.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::manifest::buffered;
use super::partial_tally::PartialTally;
use super::spot_check::SpotCheck;
use super::tables::Rows;
use super::{Checksum, Folder, Sweep, Table};
use crate::error::{Error, Result};
use crate::files::partial;

const LOG: &str = "checkpoints.partial";
/// The pieces of the one point that is part played.
const OPEN_POINT: &str = "open-point.partial";
pub(super) const WORK_FILES: [&str; 2] = [LOG, OPEN_POINT];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    /// How many of the plan's points are behind.
    pub points: u32,
    tables: [Checksum; Table::ALL.len()],
    open_point: Checksum,
    pub witnesses: Vec<SpotCheck>,
}

pub(super) struct Journal {
    tables: [Option<Growing>; Table::ALL.len()],
    open_point: Growing,
    log: Growing,
    /// How things stood when the last point ended.
    pub boundary: Checkpoint,
    logged_points: Option<u32>,
}

struct Growing {
    path: PathBuf,
    file: File,
    checksum: Checksum,
}

impl Growing {
    /// Opens a file to carry on from `checksum`.
    fn open(path: PathBuf, checksum: Checksum) -> Result<Self> {
        let file = File::options().append(true).create(true).open(&path).map_err(Error::writing(&path))?;
        let mut growing = Self { path, file, checksum };
        growing.cut(checksum)?;
        Ok(growing)
    }

    fn cut(&mut self, checksum: Checksum) -> Result<()> {
        self.checksum = checksum;
        // Truncating, even an empty file, makes ext4 flush it on closing, and the user would wait for that.
        let length = self.file.metadata().map_err(Error::writing(&self.path))?.len();
        if length == checksum.bytes {
            Ok(())
        } else {
            self.file.set_len(checksum.bytes).map_err(Error::writing(&self.path))
        }
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(Error::writing(&self.path))?;
        self.checksum = self.checksum.extended(bytes);
        Ok(())
    }
}

/// What an earlier process left that can be trusted. Finding it changes nothing.
#[derive(Default)]
pub(super) struct Recovered {
    pub checkpoint: Checkpoint,
    pub open_point: Option<PartialTally>,
    log: Checksum,
}

impl Recovered {
    pub fn find(folder: &Folder, sweep: &Sweep) -> Self {
        let [log, open_point] = WORK_FILES.map(|name| fs::read(folder.dir.join(name)).unwrap_or_default());
        let lines = log.split_inclusive(|byte| *byte == b'\n').take_while(|line| line.ends_with(b"\n"));
        let mut checkpoints: Vec<(Checkpoint, usize)> =
            lines.map_while(|line| Some((serde_json::from_slice(line).ok()?, line.len()))).collect();
        for table in sweep.tables() {
            let checksums = checkpoints.iter().map(|(checkpoint, _)| checkpoint.tables[table as usize]);
            // A process that died while finishing may have given a table its final name.
            let file = File::open(folder.dir.join(partial(table.file())))
                .or_else(|_| File::open(folder.dir.join(table.file())));
            checkpoints.truncate(file.map_or(0, |file| marks_borne_out(file, checksums)));
        }
        while let Some((checkpoint, _)) = checkpoints.last() {
            let pieces = open_point.get(..checkpoint.open_point.bytes as usize);
            if let Some(mut pieces) = pieces.filter(|pieces| Checksum::of(pieces) == checkpoint.open_point) {
                let length: usize = checkpoints.iter().map(|(_, length)| length).sum();
                let mut recovered =
                    Self { checkpoint: checkpoint.clone(), open_point: None, log: Checksum::of(&log[..length]) };
                while let Ok(Some(piece)) = PartialTally::load(&mut pieces) {
                    PartialTally::join(&mut recovered.open_point, piece);
                }
                return recovered;
            }
            checkpoints.pop();
        }
        Self::default()
    }
}

/// How many of the checksums, from the first, describe the start of the file.
fn marks_borne_out(file: File, checksums: impl Iterator<Item = Checksum>) -> usize {
    let (mut reader, mut found) = (buffered(file), Checksum::default());
    let mut bears_out = |checksum: &Checksum| {
        let more = reader.by_ref().take(checksum.bytes.saturating_sub(found.bytes));
        found = found.extended_by(more).unwrap_or_default();
        found == *checksum
    };
    checksums.take_while(|checksum| bears_out(checksum)).count()
}

impl Journal {
    /// Carries on from what was recovered, which may be nothing.
    pub fn open(folder: &Folder, sweep: &Sweep, recovered: &Recovered) -> Result<Self> {
        let Recovered { checkpoint, log, open_point } = recovered;
        let log = Growing::open(folder.dir.join(LOG), *log)?;
        let mut tables = [const { None }; Table::ALL.len()];
        for table in sweep.tables() {
            let path = folder.dir.join(partial(table.file()));
            match fs::rename(folder.dir.join(table.file()), &path) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(Error::writing(&path)(cause)),
                _ => {}
            }
            let growing = tables[table as usize].insert(Growing::open(path, checkpoint.tables[table as usize])?);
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
        self.tables[table as usize].iter_mut().try_for_each(|table| table.append(bytes))
    }

    pub fn append_all(&mut self, rows: &Rows) -> Result<()> {
        Table::ALL.into_iter().zip(rows).try_for_each(|(table, bytes)| self.append(table, bytes))
    }

    /// Notes that the tables now hold exactly the first `points` of the plan.
    pub fn end_points(&mut self, points: u32) {
        (self.boundary.points, self.boundary.tables, self.boundary.open_point) =
            (points, self.checksums(), Checksum::default());
    }

    fn checksums(&self) -> [Checksum; Table::ALL.len()] {
        self.tables.each_ref().map(|table| table.as_ref().map(|table| table.checksum).unwrap_or_default())
    }

    /// Logs how far things have got. `unsaved` is what the open point has gained since the last time.
    pub fn checkpoint(&mut self, unsaved: Option<&mut PartialTally>) -> Result<()> {
        // The boundary gets a line of its own, to fall back on if the open point's file is damaged.
        if self.logged_points.replace(self.boundary.points) != Some(self.boundary.points) {
            self.log.append(&line(&self.boundary))?;
            self.open_point.cut(Checksum::default())?;
        }
        let (Some(piece), mut bytes) = (unsaved, Vec::new()) else { return Ok(()) };
        piece.store(&mut bytes);
        self.open_point.append(&bytes)?;
        self.log.append(&line(&Checkpoint {
            tables: self.checksums(),
            open_point: self.open_point.checksum,
            ..self.boundary.clone()
        }))
    }

    /// Empties the log, so that the next process starts again from the first match.
    pub fn disown(mut self) -> Result<()> {
        self.log.cut(Checksum::default())
    }

    /// Gives the tables their final names, and declares the folder whole.
    pub fn finish(mut self, folder: &mut Folder) -> Result<()> {
        self.checkpoint(None)?;
        for (table, growing) in Table::ALL.into_iter().zip(self.tables) {
            let Some(Growing { path, file, checksum }) = growing else { continue };
            drop(file);
            fs::rename(&path, folder.dir.join(table.file())).map_err(Error::writing(&path))?;
            folder.manifest.files.insert(table.file().into(), Some(checksum));
        }
        drop((self.log, self.open_point));
        folder.finish()
    }
}

fn line(checkpoint: &Checkpoint) -> Vec<u8> {
    (serde_json::to_string(checkpoint).expect("numbers and vectors always serialise") + "\n").into()
}
