//! Joins shards into the folder that a single run would have written.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::journal::{Journal, Recovered};
use super::partial_tally::PartialTally;
use super::tables::Rows;
use super::{Claim, Folder, Manifest, REPORT, SCENARIO, Shard, Sweep, Table};
use crate::context::Context;
use crate::error::{Error, Result, gather};

/// Points are formatted in parallel once this many, or this many matches, have been joined.
const BATCH_POINTS: usize = 2048;
const BATCH_MATCHES: u64 = 200_000;

/// Returns the merged folder finished, with how it was found.
pub(crate) fn merge(dirs: &[PathBuf], out: &Path, overwrite: bool, context: &Context) -> Result<(Folder, Claim)> {
    let shards = gather(dirs.par_iter().map(|dir| open_shard(dir)).collect::<Vec<_>>())?;
    check_set(&shards)?;
    if let Some(shard) = dirs
        .iter()
        .find(|dir| out.canonicalize().is_ok_and(|out| dir.canonicalize().is_ok_and(|dir| dir.starts_with(out))))
    {
        return Err(Error::input(format!("--out {} holds the shard {}", out.display(), shard.display())));
    }
    let ShardFolder { dir, manifest, sweep, .. } = &shards[0];
    let is_input = |name: &&String| *name == SCENARIO || name.starts_with("inputs/");
    let inputs: Vec<&String> = manifest.files.keys().filter(is_input).collect();
    let names = sweep.tables().map(|table| table.file()).chain([REPORT]).chain(inputs.iter().map(|name| name.as_str()));
    let files = names.map(|name| (name.into(), None)).collect();
    let wanted =
        Manifest { finished: false, sweep: Some(sweep.clone()), files, probes: Vec::new(), ..manifest.clone() };

    let (mut folder, claim) = Folder::claim(out, wanted, overwrite, !sweep.outside_program, context)?;
    if claim != Claim::Finished {
        for name in inputs {
            folder.write(name, &fs::read(dir.join(name)).map_err(Error::reading(&dir.join(name)))?)?;
        }
        let mut journal = Journal::open(&folder, sweep, &Recovered::default())?;
        join(&shards, sweep, &mut journal, context)?;
        journal.end_points(sweep.points);
        journal.finish(&mut folder)?;
    }
    Ok((folder, claim))
}

struct ShardFolder<'a> {
    dir: &'a Path,
    manifest: Manifest,
    shard: Shard,
    /// The whole of which it is a part.
    sweep: Sweep,
}

fn open_shard(dir: &Path) -> Result<ShardFolder<'_>> {
    let refuse = |why: &str| Error::input(format!("{} {why}", dir.display()));
    let manifest = Manifest::read(dir)?.ok_or_else(|| refuse("holds no run"))?;
    let mut sweep = manifest.sweep.clone().ok_or_else(|| refuse("is not a shard"))?;
    let shard = sweep.shard.take().ok_or_else(|| refuse("is a whole run, not a shard"))?;
    if !manifest.finished {
        return Err(refuse(&format!("is unfinished: run shard {shard} again to finish it")));
    } else if let Some(name) = manifest.first_changed(dir) {
        return Err(refuse(&format!("is damaged: its {name} is missing or has changed; run shard {shard} again")));
    }
    Ok(ShardFolder { dir, manifest, shard, sweep })
}

/// Refuses anything but each shard of one run, once.
fn check_set(shards: &[ShardFolder]) -> Result<()> {
    let kind = |one: &ShardFolder| {
        (
            one.manifest.inputs.clone(),
            one.manifest.build.clone(),
            one.shard.count,
            one.sweep.summary_only,
            one.manifest.probes.clone(),
        )
    };
    // The odd one out is the foreign one, wherever it stands in the list.
    let kinds: Vec<_> = shards.iter().map(kind).collect();
    let kin = |nth: &usize| kinds.iter().filter(|kind| **kind == kinds[*nth]).count();
    let usual = &shards[(0..shards.len().min(16)).rev().max_by_key(kin).unwrap_or_default()];
    let mut found: Vec<Option<&Path>> = vec![None; usual.shard.count as usize];
    gather(shards.iter().map(|ShardFolder { dir, manifest, shard, sweep }| {
        let difference = match () {
            () if manifest.inputs != usual.manifest.inputs => "another scenario, or other files or options",
            () if manifest.build != usual.manifest.build => "another build of the tool",
            () if shard.count != usual.shard.count => "another number of shards",
            () if sweep.summary_only != usual.sweep.summary_only => "another choice of --summary-only",
            () if *sweep != usual.sweep => "a program with other metrics",
            () if manifest.probes != usual.manifest.probes => "a program that gives other results",
            () => {
                let Some(first) = found[shard.index as usize - 1].replace(dir) else { return Ok(()) };
                return Err(Error::input(format!(
                    "shard {shard} is repeated: {} and {}",
                    first.display(),
                    dir.display()
                )));
            }
        };
        let (dir, usual) = (dir.display(), usual.dir.display());
        Err(Error::input(format!("{dir} (shard {shard}) is foreign: it comes from {difference} than {usual}")))
    }))?;
    let missing = found.iter().zip(1..).filter(|(dir, _)| dir.is_none());
    gather::<()>(
        missing.map(|(_, index)| Err(Error::input(format!("shard {} is missing", Shard { index, ..usual.shard })))),
    )?;
    Ok(())
}

/// Takes the shards' pieces in order of point and seed, copying each one's rows of matches as it goes.
fn join(shards: &[ShardFolder], sweep: &Sweep, journal: &mut Journal, context: &Context) -> Result<()> {
    let mut readers = shards.iter().map(|shard| ShardReader::new(shard.dir, sweep)).collect::<Result<Vec<_>>>()?;
    let entry = |nth: usize, reader: &ShardReader| {
        reader.next.as_ref().map(|piece| Reverse((piece.point, piece.seeds.start, nth)))
    };
    let mut order: BinaryHeap<_> = readers.iter().enumerate().filter_map(|(nth, reader)| entry(nth, reader)).collect();
    let (mut open, mut batch, mut batch_matches, mut matches) = (None, Vec::new(), 0, Vec::new());
    while let Some(Reverse((point, _, nth))) = order.pop() {
        let reader = &mut readers[nth];
        let Some(piece) = reader.advance()? else { continue };
        order.extend(entry(nth, reader));
        let mut rows = reader.matches.by_ref().take(piece.row_bytes);
        while rows.by_ref().take(1 << 18).read_to_end(&mut matches).map_err(Error::reading(&reader.dir))? > 0 {
            if matches.len() >= 1 << 18 {
                journal.append(Table::Matches, &matches)?;
                matches.clear();
            }
        }
        batch_matches += piece.matches();
        PartialTally::join(&mut open, piece);
        if order.peek().is_none_or(|Reverse(next)| next.0 != point) {
            batch.extend(open.take());
        }
        if batch.len() >= BATCH_POINTS
            || batch_matches >= BATCH_MATCHES
            || !sweep.timelines.is_empty()
            || order.is_empty()
        {
            context.check_cancelled()?;
            write_points(std::mem::take(&mut batch), sweep, journal)?;
            batch_matches = 0;
        }
    }
    journal.append(Table::Matches, &matches)
}

fn write_points(mut points: Vec<PartialTally>, sweep: &Sweep, journal: &mut Journal) -> Result<()> {
    let formatted = points.par_chunks_mut(128).map(|points| {
        let mut rows = Rows::default();
        points.iter_mut().for_each(|point| sweep.write_point(point, &mut rows));
        rows
    });
    formatted.collect::<Vec<_>>().iter().try_for_each(|rows| journal.append_all(rows))
}

struct ShardReader {
    dir: PathBuf,
    matches: BufReader<Reopening>,
    values: BufReader<Reopening>,
    next: Option<PartialTally>,
}

impl ShardReader {
    fn new(dir: &Path, sweep: &Sweep) -> Result<Self> {
        let [matches, values] = [Table::Matches, Table::Values]
            .map(|table| BufReader::with_capacity(1 << 15, Reopening { path: dir.join(table.file()), offset: 0 }));
        let mut reader = Self { dir: dir.into(), matches, values, next: None };
        if sweep.has(Table::Matches) {
            reader.matches.skip_until(b'\n').map_err(Error::reading(dir))?;
        }
        reader.advance()?;
        Ok(reader)
    }

    /// Takes the next piece, and reads the one after.
    fn advance(&mut self) -> Result<Option<PartialTally>> {
        let after = PartialTally::load(&mut self.values).map_err(Error::reading(&self.dir))?;
        Ok(std::mem::replace(&mut self.next, after))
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
