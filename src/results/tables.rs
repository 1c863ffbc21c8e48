//! The tables of a sweep: their columns and their rows.

use super::piece::Piece;
use super::{Sweep, cell};
use crate::number;
use crate::runner::Played;

const STATS_COLUMNS: [&str; 14] = [
    "metric", "n", "missing", "mean", "sd", "ci_low", "ci_high", "min", "p05", "p50", "p95", "max", "min_seed",
    "max_seed",
];
const TIMELINE_COLUMNS: [&str; 6] = ["metric", "time_s", "mean", "sd", "min", "max"];

/// Whether a table other than `matches.csv` and `summary.csv` has a column that an axis would clash with.
pub(crate) fn is_reserved(name: &str) -> bool {
    STATS_COLUMNS.contains(&name) || TIMELINE_COLUMNS.contains(&name)
}

/// The files that grow as a sweep runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Table {
    Matches,
    Summary,
    Stats,
    Timeline,
    /// A shard's pieces, from which `merge` makes the three tables above.
    Values,
}

/// Bytes on their way to each table, in the order of [`Table::ALL`].
pub(super) type Rows = [Vec<u8>; Table::ALL.len()];

impl Table {
    pub const ALL: [Self; 5] = [Self::Matches, Self::Summary, Self::Stats, Self::Timeline, Self::Values];

    pub fn file(self) -> &'static str {
        ["matches.csv", "summary.csv", "stats.csv", "timeline.csv", "values.bin"][self as usize]
    }
}

impl Sweep {
    pub fn has(&self, table: Table) -> bool {
        match table {
            Table::Matches => !self.summary_only,
            Table::Summary | Table::Stats => self.shard.is_none(),
            Table::Timeline => self.shard.is_none() && !self.timelines.is_empty(),
            Table::Values => self.shard.is_some(),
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
            Table::Stats => STATS_COLUMNS.map(Into::into).into(),
            Table::Timeline => TIMELINE_COLUMNS.map(Into::into).into(),
            Table::Values => return Vec::new(),
        };
        cell::row(["point"].into_iter().chain(self.columns()).chain(own.iter().map(String::as_str)))
    }

    /// Appends a row of `matches.csv` for each of a piece's matches.
    pub(super) fn write_matches(&self, piece: &mut Piece, played: &Played, rows: &mut Rows) {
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
    pub(super) fn write_point(&self, piece: &mut Piece, rows: &mut Rows) {
        let [_, summary, out, timeline, values] = rows;
        if self.shard.is_some() {
            return piece.store(values);
        }
        summary.extend_from_slice(&piece.prefix);
        number::write_whole(summary, piece.matches());
        let mut shares = Vec::new();
        for (tally, metric) in piece.tallies.iter_mut().zip(&self.metrics) {
            let stats = tally.stats(metric);
            write_numbers(summary, &[stats.mean]);
            shares.extend(metric.optional.then(|| stats.missing_share()));
            out.extend_from_slice(&piece.prefix);
            cell::write_text(out, &metric.name);
            let [min_seed, max_seed] =
                [stats.min_seed, stats.max_seed].map(|seed| seed.map_or(f64::NAN, |seed| seed as f64));
            write_numbers(
                out,
                &[stats.n as f64, stats.missing as f64, stats.mean, stats.sd, stats.ci_low, stats.ci_high],
            );
            write_rising(out, [stats.min, stats.p05, stats.p50, stats.p95, stats.max]);
            write_numbers(out, &[min_seed, max_seed]);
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

/// With few matches a point, most of these repeat the one before, and copying beats formatting.
fn write_rising(out: &mut Vec<u8>, values: [f64; 5]) {
    for repeats in values.chunk_by(|a, b| a == b) {
        let start = out.len();
        write_numbers(out, &repeats[..1]);
        let cell = start..out.len();
        repeats[1..].iter().for_each(|_| out.extend_from_within(cell.clone()));
    }
}
