//! Reads a sweep's tables, a row at a time.

mod record;

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use self::record::Record;
use super::journal::{self, Recovered};
use super::partial_tally::PartialTally;
use super::table_file::{TableFile, TableSource};
use super::tables::Rows;
use super::{Folder, Manifest, Sweep, Table};
use crate::cell;
use crate::error::{Diagnostic, Error, Result};
use crate::scenario::save::Saved;
use crate::source::Source;
use crate::stats::Stats;

/// Reading more at a time is hardly quicker for a whole table, and is slower for a few rows of it.
const BUFFER_BYTES: usize = 1 << 14;
/// Bisection reads this much at each step.
const PROBE_BYTES: usize = 1024;

/// A sweep's folder, open for reading.
pub(crate) struct Results {
    pub dir: PathBuf,
    pub manifest: Manifest,
    pub sweep: Sweep,
    /// If the run is unfinished, how many of its points the tables have; the last may lack some matches. Whatever shows
    /// them must say so.
    pub partial: Option<u32>,
    /// In the order of [`Table::ALL`].
    sources: [TableSource; Table::ALL.len()],
}

impl Results {
    /// Opens a finished folder that the user named, and checks that the `needed` tables are as they were written.
    pub fn open(dir: &Path, needed: &[Table]) -> Result<Self> {
        let manifest = read_manifest(dir)?;
        if !manifest.finished {
            return Err(Error::input(format!(
                "{} is unfinished: to finish it, give the command that started it again",
                dir.display()
            )));
        }
        let results = Self::new(dir, manifest)?;
        results.verify(needed.iter().copied())?;
        Ok(results)
    }

    /// Opens a folder that the user named, with as much as it has if it is unfinished.
    pub fn open_even_unfinished(dir: &Path) -> Result<Self> {
        Self::new(dir, read_manifest(dir)?)
    }

    /// Checks that those of some tables that the sweep has are as they were written.
    pub fn verify(&self, tables: impl Iterator<Item = Table>) -> Result<()> {
        // An unfinished run's tables were checked as it was opened.
        for table in tables.filter(|table| self.sweep.has(*table) && self.partial.is_none()) {
            let (path, checksum) =
                (self.dir.join(table.file()), self.manifest.files.get(table.file()).copied().flatten());
            if !checksum.is_some_and(|checksum| checksum.matches(&path)) {
                let help = format!("running {} again restores it", self.dir.join(super::SCENARIO).display());
                let message = format!("{} is missing, or has changed since it was written", path.display());
                return Err(Diagnostic::new(message).help(help).into());
            }
        }
        Ok(())
    }

    /// Does without `matches.csv` if it is gone, as people delete it to save room.
    pub fn allowing_deleted_matches(mut self) -> Self {
        self.sweep.summary_only |= !self.sources[Table::Matches as usize].path.exists();
        self
    }

    /// The results in a folder that this process has just written or checked.
    pub fn of(folder: &Folder) -> Result<Self> {
        Self::new(&folder.dir, folder.manifest.clone())
    }

    fn new(dir: &Path, manifest: Manifest) -> Result<Self> {
        let refuse = |why: &str| Err(Error::input(format!("{} {why}", dir.display())));
        let sweep = match manifest.sweep.clone() {
            None => return refuse(&format!("holds the output of `{}`, not a sweep", manifest.command)),
            Some(Sweep { shard: Some(shard), .. }) => {
                return refuse(&format!("is only shard {shard}: `merge` the shards first"));
            }
            Some(sweep) => sweep,
        };
        let mut results = Self::unchecked(dir, manifest, sweep);
        if !results.manifest.finished && !results.recover()? {
            return refuse("is unfinished, and has no matches yet: give the command that started it again");
        }
        Ok(results)
    }

    fn unchecked(dir: &Path, manifest: Manifest, sweep: Sweep) -> Self {
        let sources =
            Table::ALL.map(|table| TableSource { path: dir.join(table.file()), length: None, tail: [].into() });
        Self { dir: dir.into(), manifest, sweep, partial: None, sources }
    }

    /// A shard that this process has just finished. It has no table with a row for each point.
    pub fn of_shard(folder: &Folder) -> Result<Self> {
        let sweep = folder
            .manifest
            .sweep
            .clone()
            .ok_or_else(|| Error::input(format!("{} is not a shard", folder.dir.display())))?;
        Ok(Self::unchecked(&folder.dir, folder.manifest.clone(), sweep))
    }

    /// How many of a shard's matches have a result.
    pub fn matches_in_shard(&self) -> Result<u64> {
        if self.sweep.precision.is_none() {
            return Ok(self.sweep.matches_in(self.sweep.points) - self.sweep.failed_matches);
        }
        let (mut values, mut matches) = (crate::files::buffered(self.open_table(Table::Values)?), 0);
        while let Some(tally) = PartialTally::load(&mut values).map_err(Error::reading(&self.dir))? {
            matches += tally.matches();
        }
        Ok(matches)
    }

    /// Goes by the last checkpoint of an unfinished run. Returns whether that has any match.
    fn recover(&mut self) -> Result<bool> {
        let (Recovered { checkpoint, mut open_point, .. }, mut tails) =
            (Recovered::find(&self.dir, &self.sweep), Rows::default());
        open_point.iter_mut().for_each(|tally| self.sweep.write_point(tally, &mut tails));
        self.sources = Table::ALL.map(|table| TableSource {
            path: journal::unfinished_path(&self.dir, table),
            length: Some(checkpoint.table(table).bytes),
            tail: tails[table as usize][..].into(),
        });
        let failures = &self.sources[Table::Failures as usize].path;
        self.sweep.failed_matches = journal::count_rows(failures, checkpoint.table(Table::Failures).bytes)?;
        self.partial = Some(checkpoint.points + u32::from(open_point.is_some()));
        Ok(self.partial > Some(0))
    }

    /// A table's bytes, header included. Only this knows where an unfinished run has them.
    pub fn open_table(&self, table: Table) -> Result<TableFile> {
        let source = &self.sources[table as usize];
        source.open().map_err(Error::reading(&source.path))
    }

    /// How many matches failed at each point that has any failure.
    pub fn failures_by_point(&self) -> Result<BTreeMap<u32, u64>> {
        let mut counts = BTreeMap::new();
        if self.sweep.has(Table::Failures) {
            let mut rows = self.rows(Table::Failures)?;
            while let Some(row) = rows.next()? {
                *counts.entry(row.point()).or_default() += 1;
            }
        }
        Ok(counts)
    }

    /// The text of the scenario as run.
    pub fn scenario(&self) -> Result<String> {
        let path = self.dir.join(super::SCENARIO);
        std::fs::read_to_string(&path).map_err(Error::reading(&path))
    }

    /// A table's rows, from the first.
    pub fn rows(&self, table: Table) -> Result<Reader<'_>> {
        self.rows_from(table, 0)
    }

    /// A table's rows, from the first of `point` or of the next point that has any.
    pub fn rows_from(&self, table: Table, point: u32) -> Result<Reader<'_>> {
        let mut reader = self.reader(table)?;
        reader.move_to(point)?;
        Ok(reader)
    }

    /// A reader that is at the header, and so has to be moved before it is read.
    fn reader(&self, table: Table) -> Result<Reader<'_>> {
        Ok(Reader {
            path: self.dir.join(table.file()),
            file: BufReader::with_capacity(BUFFER_BYTES, self.open_table(table)?),
            offset: 0,
            line: Vec::new(),
            most_cells: usize::MAX,
            row: Row { sweep: &self.sweep, record: Record::default(), point: 0, columns: self.sweep.columns().count() },
        })
    }

    /// Finds where each point's rows start in a table, for reading many points in any order.
    pub fn index(&self, table: Table) -> Result<Index<'_>> {
        let path = self.dir.join(table.file());
        let starts = find_starts(self.open_table(table)?).map_err(Error::reading(&path))?;
        Ok(Index { results: self, table, path, starts })
    }

    /// The scenario as it was run, with the files that it read.
    pub fn saved(&self) -> Result<Saved> {
        let read = |name: &str| Source::read(&self.dir.join(name));
        let inputs = self.manifest.files.keys().filter(|name| name.starts_with("inputs/"));
        let inputs = inputs.map(|name| Ok((name.clone(), read(name)?.bytes.clone()))).collect::<Result<_>>()?;
        Ok(Saved { heading: String::new(), toml: read(super::SCENARIO)?.text().into(), inputs })
    }

    /// The axes' cells at a point that was played.
    pub fn cells_at(&self, point: u32) -> Result<Vec<String>> {
        let mut rows = self.rows_from(Table::Summary, point)?;
        Ok(rows.next()?.into_iter().flat_map(Row::cells).map(Into::into).collect())
    }

    /// Each metric's statistics at a point that was played.
    pub fn stats_at(&self, point: u32) -> Result<Vec<Stats>> {
        let mut rows = self.rows_from(Table::Stats, point)?;
        self.sweep.metrics.iter().map(|_| Ok(rows.next_of(point)?.stats())).collect()
    }

    /// One of [`Self::stats_at`], without parsing the others.
    pub fn metric_stats_at(&self, point: u32, metric: usize) -> Result<Stats> {
        let mut rows = self.rows_from(Table::Stats, point)?;
        (0..metric).try_for_each(|_| rows.next_of(point).map(drop))?;
        Ok(rows.next_of(point)?.stats())
    }
}

fn lacks_point(path: &Path, point: u32) -> Error {
    Error::input(format!("{} lacks point {}", path.display(), point + 1))
}

fn read_manifest(dir: &Path) -> Result<Manifest> {
    Manifest::read(dir)?.ok_or_else(|| Error::input(format!("{} holds no results", dir.display())))
}

/// An offset in the header or in a row of a point before `point`, at most about a buffer before the last such row.
///
/// Rows are in order of point and no cell holds a line break, so this bisects the file.
fn offset_before(file: &mut TableFile, point: u32) -> io::Result<u64> {
    let (mut low, mut high) = (0, if point == 0 { 0 } else { file.length() });
    let mut reader = BufReader::with_capacity(PROBE_BYTES, file);
    while high.saturating_sub(low) > BUFFER_BYTES as u64 {
        let middle = reader.seek(SeekFrom::Start(low.midpoint(high)))?;
        let (next_row, mut first_cell) = (middle + reader.skip_until(b'\n')? as u64, Vec::new());
        reader.read_until(b',', &mut first_cell)?;
        if is_before(&first_cell, point) { low = next_row } else { high = middle }
    }
    Ok(low)
}

/// The point, from 0, of a row or of the start of one.
fn point_of(row: &[u8]) -> Option<u32> {
    let mut digits = row.iter().take_while(|byte| byte.is_ascii_digit());
    digits.try_fold(0u32, |number, digit| number.checked_mul(10)?.checked_add(u32::from(digit - b'0')))?.checked_sub(1)
}

fn is_before(row: &[u8], point: u32) -> bool {
    point_of(row).is_some_and(|found| found < point)
}

/// Each point of a table, with the offset of its first row.
fn find_starts(file: TableFile) -> io::Result<Vec<(u32, u64)>> {
    let (mut reader, mut starts, mut number) = (crate::files::buffered(file), Vec::new(), Vec::new());
    let mut offset = reader.skip_until(b'\n')? as u64;
    while reader.read_until(b',', &mut number)? > 0 {
        let point = point_of(&number).unwrap_or_default();
        if starts.last().is_none_or(|&(last, _)| last != point) {
            starts.push((point, offset));
        }
        offset += (number.len() + reader.skip_until(b'\n')?) as u64;
        number.clear();
    }
    Ok(starts)
}

pub(crate) struct Index<'a> {
    results: &'a Results,
    table: Table,
    path: PathBuf,
    starts: Vec<(u32, u64)>,
}

impl<'a> Index<'a> {
    /// A reader for [`Self::seek`] to place.
    pub fn reader(&self) -> Result<Reader<'a>> {
        self.results.reader(self.table)
    }

    /// Whether the table has a row of `point`. `matches.csv` has none if all its matches failed.
    pub fn has(&self, point: u32) -> bool {
        self.starts.binary_search_by_key(&point, |&(point, _)| point).is_ok()
    }

    /// Moves to the first row of `point`, which costs nothing if that row is next.
    pub fn seek(&self, reader: &mut Reader, point: u32) -> Result<()> {
        let found = self.starts.binary_search_by_key(&point, |&(point, _)| point);
        let found = found.map_err(|_| lacks_point(&self.path, point))?;
        reader.seek(self.starts[found].1).map_err(Error::reading(&self.path))
    }
}

pub(crate) struct Reader<'a> {
    path: PathBuf,
    file: BufReader<TableFile>,
    /// Where the next row starts.
    offset: u64,
    /// Holds a row that is not wholly in the file's buffer.
    line: Vec<u8>,
    most_cells: usize,
    row: Row<'a>,
}

impl<'a> Reader<'a> {
    /// The next row, which lasts until the one after is read.
    pub fn next(&mut self) -> Result<Option<&Row<'a>>> {
        let has_row = self.read_row().map_err(Error::reading(&self.path))?;
        Ok(has_row.then_some(&self.row))
    }

    /// The next row, which must be of `point`.
    fn next_of(&mut self, point: u32) -> Result<&Row<'a>> {
        let is_of_point = self.next()?.is_some_and(|row| row.point == point);
        if is_of_point { Ok(&self.row) } else { Err(lacks_point(&self.path, point)) }
    }

    fn read_row(&mut self) -> io::Result<bool> {
        self.line.clear();
        let buffered = self.file.buffer();
        let line = match memchr::memchr(b'\n', buffered) {
            Some(end) => &buffered[..=end],
            None => self.file.read_until(b'\n', &mut self.line).map(|_| &self.line)?,
        };
        let (length, Row { record, point, .. }) = (line.len(), &mut self.row);
        if length == 0 {
            return Ok(false);
        }
        let cells_before = record.len();
        record.parse(line.strip_suffix(b"\n").unwrap_or(line), self.most_cells).map_err(io::Error::other)?;
        if cells_before > 0 && record.len() != cells_before {
            return Err(io::Error::other(format!("a row has {} cells, and not {cells_before}", record.len())));
        }
        *point = point_of(line).unwrap_or_default();
        if self.line.is_empty() {
            self.file.consume(length);
        }
        self.offset += length as u64;
        Ok(true)
    }

    /// From now on, reads only as far as a metric's cell in each row of `matches.csv`, which is quicker.
    pub fn stop_at_metric(&mut self, metric: usize) {
        // The point, the axes and the seed come before the metrics.
        self.most_cells = 1 + self.row.columns + 1 + metric + 1;
        self.row.record.clear();
    }

    /// Moves to the first row of `point`, or of the next point that has any.
    pub fn move_to(&mut self, point: u32) -> Result<()> {
        self.move_near(point).map_err(Error::reading(&self.path))?;
        self.skip_to(point)
    }

    fn move_near(&mut self, point: u32) -> io::Result<()> {
        let offset = offset_before(self.file.get_mut(), point)?;
        // An absolute seek drops the buffer, which no longer matches the file's position.
        self.file.seek(SeekFrom::Start(offset))?;
        self.offset = offset + self.file.skip_until(b'\n')? as u64;
        Ok(())
    }

    /// As [`Self::move_to`], but only forwards, and quicker if the point is a few hundred rows ahead or less.
    pub fn skip_to(&mut self, point: u32) -> Result<()> {
        self.skip_rows_before(point).map_err(Error::reading(&self.path))
    }

    fn skip_rows_before(&mut self, point: u32) -> io::Result<()> {
        loop {
            let (buffered, mut skipped) = (self.file.fill_buf()?, 0);
            for end in memchr::memchr_iter(b'\n', buffered) {
                if !is_before(&buffered[skipped..end], point) {
                    break;
                }
                skipped = end + 1;
            }
            // The next row is the one wanted, or else is not wholly in the buffer. Reading it tells which.
            let start = self.offset + skipped as u64;
            self.seek(start)?;
            if !self.read_row()? || self.row.point >= point {
                return self.seek(start);
            }
        }
    }

    /// Moves to the row that starts at `offset`. That costs nothing if the row is already in the buffer.
    fn seek(&mut self, offset: u64) -> io::Result<()> {
        self.file.seek_relative(offset as i64 - self.offset as i64)?;
        self.offset = offset;
        Ok(())
    }

    /// Each metric's statistics at the next point of `stats.csv`. [`Self::last`] is then a row of that point.
    pub fn next_stats(&mut self) -> Result<Option<Vec<Stats>>> {
        let mut stats = Vec::with_capacity(self.row.sweep.metrics.len());
        for _ in 0..self.row.sweep.metrics.len() {
            let Some(row) = self.next()? else { return Ok(None) };
            stats.push(row.stats());
        }
        Ok((!stats.is_empty()).then_some(stats))
    }

    /// The row last read.
    pub fn last(&self) -> &Row<'a> {
        &self.row
    }
}

/// A row of any table. Cells are parsed when asked for, and NaN is an empty one.
#[derive(Clone)]
pub(crate) struct Row<'a> {
    sweep: &'a Sweep,
    record: Record,
    point: u32,
    /// How many columns the axes have.
    columns: usize,
}

impl Row<'_> {
    /// The point, from 0.
    pub fn point(&self) -> u32 {
        self.point
    }

    /// The axes' cells, as the user wrote them.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.columns).map(|nth| self.cell(nth))
    }

    /// The `nth` of [`Self::cells`].
    pub fn cell(&self, nth: usize) -> &str {
        cell::original(self.record.cell(1 + nth))
    }

    /// The cells after the axes'.
    pub fn own_cells(&self) -> impl Iterator<Item = &str> {
        (1 + self.columns..self.record.len()).map(|nth| self.record.cell(nth))
    }

    /// The `nth` cell after the axes', from 0.
    pub fn text(&self, nth: usize) -> &str {
        self.record.cell(1 + self.columns + nth)
    }

    pub fn number(&self, nth: usize) -> f64 {
        let text = self.text(nth);
        // Most cells are small counts, which are read several times as fast this way.
        text.parse::<u32>().map_or_else(|_| text.parse().unwrap_or(f64::NAN), f64::from)
    }

    /// A metric's value in `matches.csv`, or its mean in `summary.csv`.
    pub fn metric(&self, metric: usize) -> f64 {
        self.number(1 + metric)
    }

    /// The seed in `matches.csv`, or the number of matches in `summary.csv`.
    pub fn count(&self) -> u64 {
        self.text(0).parse().unwrap_or_default()
    }

    /// A metric's missing share in `summary.csv`.
    pub fn missing_share(&self, metric: usize) -> f64 {
        let metrics = &self.sweep.metrics;
        let earlier = || metrics[..metric].iter().filter(|earlier| earlier.optional).count();
        if metrics[metric].optional { self.number(1 + metrics.len() + earlier()) } else { 0.0 }
    }

    /// A row of `stats.csv`. Each point has one for each metric, in order.
    pub fn stats(&self) -> Stats {
        Stats::from_cells(std::array::from_fn(|nth| self.number(1 + nth)))
    }
}
