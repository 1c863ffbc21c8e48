//! The tables of a sweep: their columns and their rows.

use super::Sweep;
use super::partial_tally::PartialTally;
use crate::cell;
use crate::number;
use crate::runner::Played;
use crate::stats::{Curve, Stats};

/// The files that grow as a sweep runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Table {
    Matches,
    Summary,
    Stats,
    Timeline,
    /// A shard's pieces, from which `merge` makes the three tables above.
    Values,
    /// A row for each value of each category at each point: `metric`, `value`, `n`, `share`, `ci_low`, `ci_high`.
    Shares,
    /// A row for each failed match: `seed`, `cause`, `log`, `replay`.
    Failures,
}

/// Bytes on their way to each table, in the order of [`Table::ALL`].
pub(super) type Rows = [Vec<u8>; Table::ALL.len()];

impl Table {
    pub const ALL: [Self; 7] =
        [Self::Matches, Self::Summary, Self::Stats, Self::Timeline, Self::Values, Self::Shares, Self::Failures];

    pub fn file(self) -> &'static str {
        ["matches.csv", "summary.csv", "stats.csv", "timeline.csv", "values.bin", "shares.csv", "failures.csv"]
            [self as usize]
    }
}

impl Sweep {
    pub fn has(&self, table: Table) -> bool {
        match table {
            Table::Matches => !self.summary_only,
            Table::Summary | Table::Stats => self.shard.is_none(),
            Table::Timeline => self.shard.is_none() && !self.timelines.is_empty(),
            Table::Values => self.shard.is_some(),
            Table::Shares => self.shard.is_none() && !self.categories.is_empty(),
            Table::Failures => self.failed_matches > 0,
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = Table> {
        Table::ALL.into_iter().filter(|table| self.has(*table))
    }

    pub(super) fn header(&self, table: Table) -> Vec<u8> {
        let names = self.metrics.iter().map(|metric| metric.name.to_string());
        let shares = self.metrics.iter().filter_map(|metric| metric.missing_share_column());
        let own: Vec<String> = match table {
            Table::Matches => ["seed".into()].into_iter().chain(names).collect(),
            Table::Summary => ["matches".into()].into_iter().chain(names).chain(shares).collect(),
            Table::Stats => ["metric"].into_iter().chain(Stats::COLUMNS).map(Into::into).collect(),
            Table::Timeline => ["metric"].into_iter().chain(Curve::COLUMNS).map(Into::into).collect(),
            Table::Shares => ["metric", "value", "n", "share", "ci_low", "ci_high"].map(Into::into).into(),
            Table::Failures => ["seed", "cause", "log", "replay"].map(Into::into).into(),
            Table::Values => return Vec::new(),
        };
        cell::row(["point"].into_iter().chain(self.columns()).chain(own.iter().map(String::as_str)))
    }

    /// Appends a row of `matches.csv` for each of a piece's matches.
    pub(super) fn write_matches(&self, piece: &mut PartialTally, played: &Played, rows: &mut Rows) {
        if self.summary_only {
            return;
        }
        let out = &mut rows[Table::Matches as usize];
        let start = out.len();
        out.reserve(piece.matches() as usize * (piece.prefix.len() + 8) + 6 * played.values.len());
        for (seed, values) in played.seeds.clone().zip(played.values.chunks_exact(self.metrics.len())) {
            out.extend_from_slice(&piece.prefix);
            number::write_whole(out, seed);
            write_numbers(out, values);
            out.push(b'\n');
        }
        piece.row_bytes = (out.len() - start) as u64;
    }

    /// Appends what the other tables hold of a point, given all the matches that this folder has of it.
    pub(super) fn write_point(&self, piece: &mut PartialTally, rows: &mut Rows) {
        let [_, summary, out, timeline, values, ..] = rows;
        if self.shard.is_some() {
            return piece.store(values);
        }
        summary.extend_from_slice(&piece.prefix);
        number::write_whole(summary, piece.matches());
        let mut shares = Vec::new();
        for (tally, metric) in piece.tallies.iter_mut().zip(&self.metrics) {
            let stats = tally.stats(metric.kind());
            write_numbers(summary, &[stats.mean]);
            shares.extend(metric.optional.then(|| stats.missing_share()));
            out.extend_from_slice(&piece.prefix);
            cell::write_text(out, &metric.name);
            write_repeating(out, &stats.to_cells());
            out.push(b'\n');
        }
        write_numbers(summary, &shares);
        summary.push(b'\n');
        for (curve, quantity) in piece.curves.iter().zip(&self.timelines) {
            for row in curve.rows() {
                timeline.extend_from_slice(&piece.prefix);
                cell::write_text(timeline, &quantity.name);
                write_numbers(timeline, &row);
                timeline.push(b'\n');
            }
        }
    }
}

#[inline]
fn write_numbers(out: &mut Vec<u8>, values: &[f64]) {
    for &value in values {
        out.push(b',');
        number::write(out, value);
    }
}

/// With few matches a point, most of its statistics repeat the one before, and copying beats formatting.
fn write_repeating(out: &mut Vec<u8>, values: &[f64]) {
    for repeats in values.chunk_by(|a, b| a == b) {
        let start = out.len();
        write_numbers(out, &repeats[..1]);
        let cell = start..out.len();
        repeats[1..].iter().for_each(|_| out.extend_from_within(cell.clone()));
    }
}
