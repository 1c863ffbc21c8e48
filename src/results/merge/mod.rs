//! Joins shards into the folder that a single run would have written.

mod columns;
mod shards;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::columns::ColumnMap;
use self::shards::ShardFolder;
use super::journal::{Journal, Recovered};
use super::partial_tally::PartialTally;
use super::tables::Rows;
use super::{Claim, Folder, Manifest, SCENARIO, Sweep, Table};
use crate::context::Context;
use crate::error::{Error, Result};

/// Points are formatted in parallel once this many, or this many matches, have been joined.
const BATCH_POINTS: usize = 2048;
const BATCH_MATCHES: u64 = 200_000;
/// Copied rows are written once there are this many bytes of them.
const COPY_BYTES: usize = 1 << 18;

/// Returns the merged folder finished, with how it was found.
pub(crate) fn merge(dirs: &[PathBuf], out: &Path, overwrite: bool, context: &Context) -> Result<(Folder, Claim)> {
    let shards = shards::open_all(dirs)?;
    let is_inside_out =
        |dir: &&PathBuf| out.canonicalize().is_ok_and(|out| dir.canonicalize().is_ok_and(|dir| dir.starts_with(out)));
    if let Some(shard) = dirs.iter().find(is_inside_out) {
        return Err(Error::input(format!("--out {} holds the shard {}", out.display(), shard.display())));
    }
    let (ShardFolder { dir, manifest, .. }, mut sweep) =
        (&shards[0], columns::union(shards.iter().map(|shard| &shard.sweep))?);
    let inputs =
        manifest.files.keys().map(String::as_str).filter(|name| *name == SCENARIO || name.starts_with("inputs/"));
    let files = inputs.clone().chain(sweep.files()).map(|name| (name.into(), None)).collect();
    let wanted =
        Manifest { finished: false, sweep: Some(sweep.clone()), files, probes: Vec::new(), ..manifest.clone() };

    let (mut folder, claim) = Folder::claim(out, wanted, overwrite, !sweep.outside_program, context)?;
    if claim == Claim::Finished {
        return Ok((folder, claim));
    }
    for name in inputs {
        folder.write(name, &fs::read(dir.join(name)).map_err(Error::reading(&dir.join(name)))?)?;
    }
    let mut merged = Merger::run(&shards, &sweep, &mut folder, context)?;
    if sweep.outside_metrics.is_some() && !sweep.unrepeatable && merged.seeds_agreed && !merged.seed_mattered {
        merged.journal.discard()?;
        sweep.ignores_seed = true;
        merged = Merger::run(&shards, &sweep, &mut folder, context)?;
    }
    merged.journal.finish(&mut folder)?;
    Ok((folder, claim))
}

/// Writes the merged tables.
struct Merger {
    journal: Journal,
    /// Whole points that wait to be formatted, and how many matches they have.
    points: Vec<PartialTally>,
    matches: u64,
    /// Rows of `matches.csv` and `failures.csv` that wait to be written.
    copied: Rows,
    /// Whether some point's matches were all alike, and whether some point's were not.
    seeds_agreed: bool,
    seed_mattered: bool,
}

impl Merger {
    /// Takes the shards' partial tallies in order of point and seed, copying each one's rows as it goes.
    fn run(shards: &[ShardFolder], sweep: &Sweep, folder: &mut Folder, context: &Context) -> Result<Self> {
        let journal = Journal::open(folder, sweep, &Recovered::default())?;
        let (points, matches, copied, seeds_agreed, seed_mattered) = Default::default();
        let mut merger = Self { journal, points, matches, copied, seeds_agreed, seed_mattered };
        let mut readers = shards.iter().map(|shard| ShardReader::new(shard, sweep)).collect::<Result<Vec<_>>>()?;
        let entry = |nth: usize, reader: &ShardReader| {
            reader.next.as_ref().map(|next| Reverse((next.point, next.seeds.start, nth)))
        };
        let mut order: BinaryHeap<_> =
            readers.iter().enumerate().filter_map(|(nth, reader)| entry(nth, reader)).collect();
        let mut open_point = None;
        while let Some(Reverse((point, _, nth))) = order.pop() {
            let reader = &mut readers[nth];
            let Some(tally) = reader.advance()? else { continue };
            order.extend(entry(nth, reader));
            reader.copy_rows(&tally, &mut merger)?;
            merger.matches += tally.seeds_played();
            PartialTally::join(&mut open_point, tally);
            if order.peek().is_none_or(|Reverse(next)| next.0 != point) {
                merger.points.extend(open_point.take());
            }
            let is_full =
                merger.points.len() >= BATCH_POINTS || merger.matches >= BATCH_MATCHES || sweep.has(Table::Timeline);
            if is_full || order.is_empty() {
                context.check_cancelled()?;
                merger.write_points(sweep)?;
            }
        }
        merger.journal.append_all(&merger.copied)?;
        merger.journal.end_points(sweep.points);
        Ok(merger)
    }

    fn copy(&mut self, table: Table, bytes: &[u8]) -> Result<()> {
        let copied = &mut self.copied[table as usize];
        copied.extend_from_slice(bytes);
        if copied.len() >= COPY_BYTES {
            self.journal.append(table, copied)?;
            copied.clear();
        }
        Ok(())
    }

    fn write_points(&mut self, sweep: &Sweep) -> Result<()> {
        let formatted = self.points.par_chunks_mut(128).map(|points| {
            let mut rows = Rows::default();
            points.iter_mut().for_each(|point| sweep.write_point(point, &mut rows));
            rows
        });
        formatted.collect::<Vec<_>>().iter().try_for_each(|rows| self.journal.append_all(rows))?;
        for point in self.points.drain(..).filter(|point| point.matches() > 1) {
            *if point.is_constant() { &mut self.seeds_agreed } else { &mut self.seed_mattered } = true;
        }
        self.matches = 0;
        Ok(())
    }
}

struct ShardReader<'a> {
    dir: &'a Path,
    matches: BufReader<Reopening>,
    failures: BufReader<Reopening>,
    values: BufReader<Reopening>,
    columns: Option<ColumnMap<'a>>,
    next: Option<PartialTally>,
}

impl<'a> ShardReader<'a> {
    fn new(shard: &'a ShardFolder, merged: &'a Sweep) -> Result<Self> {
        let open = |table: Table| {
            let mut reader =
                BufReader::with_capacity(1 << 15, Reopening { path: shard.dir.join(table.file()), offset: 0 });
            if table != Table::Values && shard.sweep.has(table) {
                reader.skip_until(b'\n').map_err(Error::reading(shard.dir))?;
            }
            Ok::<_, Error>(reader)
        };
        let (matches, failures, values) = (open(Table::Matches)?, open(Table::Failures)?, open(Table::Values)?);
        let mut reader = Self {
            dir: shard.dir,
            matches,
            failures,
            values,
            columns: ColumnMap::new(&shard.sweep, merged),
            next: None,
        };
        reader.advance()?;
        Ok(reader)
    }

    /// Takes the next partial tally, and reads the one after.
    fn advance(&mut self) -> Result<Option<PartialTally>> {
        let mut after = PartialTally::load(&mut self.values).map_err(Error::reading(self.dir))?;
        after.as_mut().zip(self.columns.as_ref()).into_iter().for_each(|(tally, columns)| columns.rearrange(tally));
        Ok(std::mem::replace(&mut self.next, after))
    }

    /// Copies the rows of the matches in `tally`, which are the next in this shard.
    fn copy_rows(&mut self, tally: &PartialTally, merger: &mut Merger) -> Result<()> {
        let tables = [
            (Table::Matches, &mut self.matches, tally.row_bytes),
            (Table::Failures, &mut self.failures, tally.failure_bytes),
        ];
        for (table, reader, bytes) in tables {
            let mut rows = reader.take(bytes);
            if let Some(columns) = self.columns.as_ref().filter(|_| table == Table::Matches) {
                columns
                    .rewrite(&mut rows, &tally.prefix, |row| merger.copy(table, row))
                    .map_err(Error::reading(self.dir))??;
            }
            while let chunk @ [_, ..] = rows.fill_buf().map_err(Error::reading(self.dir))? {
                let length = chunk.len();
                merger.copy(table, chunk)?;
                rows.consume(length);
            }
        }
        Ok(())
    }
}

/// A file that is open only while it is read, as there may be more shards than a process may open files.
struct Reopening {
    path: PathBuf,
    offset: u64,
}

impl Read for Reopening {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;
        file.read(buffer).inspect(|read| self.offset += *read as u64)
    }
}
