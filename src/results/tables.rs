//! The tables of a sweep: their columns and their rows.

use std::collections::HashMap;

use super::Sweep;
use super::partial_tally::PartialTally;
use crate::runner::plan::Plan;
use crate::runner::{Failure, Played};
use crate::stats::{Curve, Stats, interval};
use crate::text::shorten;
use crate::{cell, number};

const MOST_REQUEST_CHARACTERS: usize = 2000;

/// The files that grow as a sweep runs. Every row of a CSV starts with `point` and the axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Table {
    Matches,
    Summary,
    Stats,
    Timeline,
    /// A shard's partial tallies, from which `merge` makes the tables that have rows for points.
    Values,
    /// A row for each value of each category at each point: `metric`, `value`, `n`, `share`, `ci_low`, `ci_high`. A share
    /// is of all the point's matches, and those that have no value get a row with an empty one.
    Shares,
    /// A row for each failed match: `seed`, `cause`, `log`, `replay`, `request`.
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
            Table::Timeline => self.shard.is_none() && self.timelines.len() + self.curves.len() > 0,
            Table::Values => self.shard.is_some(),
            Table::Shares => self.shard.is_none() && !self.categories.is_empty(),
            Table::Failures => self.failed_matches > 0,
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = Table> {
        Table::ALL.into_iter().filter(|table| self.has(*table))
    }

    /// The tables that are written while it is played. That of failures is dropped at the end if it has no row.
    pub(super) fn growing_tables(&self) -> impl Iterator<Item = Table> {
        Table::ALL.into_iter().filter(|table| self.has(*table) || *table == Table::Failures)
    }

    pub(super) fn header(&self, table: Table) -> Vec<u8> {
        let names = || self.metrics.iter().map(|metric| &*metric.name);
        let missing_shares: Vec<String> =
            self.metrics.iter().filter_map(|metric| metric.missing_share_column()).collect();
        let own: Vec<&str> = match table {
            Table::Matches => {
                ["seed"].into_iter().chain(names()).chain(self.categories.iter().map(|it| &*it.name)).collect()
            }
            Table::Summary => {
                let last = missing_shares
                    .iter()
                    .map(String::as_str)
                    .chain(self.outside_metrics.as_ref().map(|_| "failed_matches"));
                ["matches"].into_iter().chain(names()).chain(last).collect()
            }
            Table::Stats => ["metric"].into_iter().chain(Stats::COLUMNS).collect(),
            Table::Timeline => {
                ["metric"].into_iter().chain(Curve::COLUMNS).chain(self.curves.first().map(|_| "n")).collect()
            }
            Table::Shares => vec!["metric", "value", "n", "share", "ci_low", "ci_high"],
            Table::Failures => vec!["seed", "cause", "log", "replay", "request"],
            Table::Values => return Vec::new(),
        };
        cell::row(["point"].into_iter().chain(self.columns()).chain(own))
    }

    /// Appends a row of `matches.csv` for each match played. `tally` is theirs.
    pub(super) fn write_matches(&self, plan: &Plan, tally: &mut PartialTally, played: &Played, rows: &mut Rows) {
        if self.summary_only || played.failure.is_some() {
            return;
        }
        let (out, width, categories) = (&mut rows[Table::Matches as usize], self.metrics.len(), self.categories.len());
        let (start, mut texts) = (out.len(), HashMap::new());
        out.reserve(tally.matches() as usize * (tally.prefix.len() + 8) + 6 * played.values.len());
        for (nth, seed) in played.seeds.clone().enumerate() {
            out.extend_from_slice(&tally.prefix);
            number::write_whole(out, seed);
            write_numbers(out, &played.values[nth * width..][..width]);
            for &code in &played.categories[nth * categories..][..categories] {
                out.push(b',');
                if !code.is_nan() {
                    cell::write_text(out, texts.entry(code.to_bits()).or_insert_with(|| plan.text_of(code)));
                }
            }
            out.push(b'\n');
        }
        tally.row_bytes = (out.len() - start) as u64;
    }

    /// Appends the row of `failures.csv` for a failed match. `tally` is that match's.
    pub(super) fn write_failure(tally: &mut PartialTally, failure: &Failure, replay: &str, rows: &mut Rows) {
        let (log, request) = (failure.log.replace('\n', " | "), shorten(&failure.request, MOST_REQUEST_CHARACTERS));
        let own = cell::row([&tally.seeds.start.to_string(), &failure.cause, &log, replay, &request]);
        tally.failure_bytes = (tally.prefix.len() + own.len()) as u64;
        rows[Table::Failures as usize].extend(tally.prefix.iter().chain(&own));
    }

    /// Appends what the other tables hold of a point, given all the matches that this folder has of it.
    pub(super) fn write_point(&self, tally: &mut PartialTally, rows: &mut Rows) {
        let [_, summary, stats, timeline, values, shares, _] = rows;
        if self.shard.is_some() {
            return tally.store(values);
        }
        self.write_statistics(tally, summary, stats);
        self.write_timelines(tally, timeline);
        self.write_shares(tally, shares);
    }

    fn write_statistics(&self, tally: &mut PartialTally, summary: &mut Vec<u8>, out: &mut Vec<u8>) {
        summary.extend_from_slice(&tally.prefix);
        number::write_whole(summary, tally.matches());
        let mut last_cells = Vec::new();
        for ((values, &is_exact), metric) in tally.tallies.iter_mut().zip(&tally.exact).zip(&self.metrics) {
            let stats = match values.stats(metric.kind()) {
                stats if self.ignores_seed => Stats { ci_low: f64::NAN, ci_high: f64::NAN, ..stats },
                stats if is_exact => stats.exact(),
                stats => stats,
            };
            write_numbers(summary, &[stats.mean]);
            last_cells.extend(metric.optional.then(|| stats.missing_share()));
            out.extend_from_slice(&tally.prefix);
            cell::write_text(out, &metric.name);
            write_repeating(out, &stats.to_cells());
            out.push(b'\n');
        }
        last_cells.extend(self.outside_metrics.as_ref().map(|_| tally.failed as f64));
        write_numbers(summary, &last_cells);
        summary.push(b'\n');
    }

    fn write_timelines(&self, tally: &PartialTally, out: &mut Vec<u8>) {
        let mut write = |name: &str, row: [f64; 5], matches: u64| {
            out.extend_from_slice(&tally.prefix);
            cell::write_text(out, name);
            write_numbers(out, &row);
            write_numbers(out, self.curves.first().map(|_| matches as f64).as_slice());
            out.push(b'\n');
        };
        for (curve, quantity) in tally.curves.iter().zip(&self.timelines) {
            curve.rows().for_each(|row| write(&quantity.name, row, tally.matches()));
        }
        for (series, curve) in tally.series.iter().zip(&self.curves) {
            series.rows(curve.every_s.unwrap_or(1.0)).for_each(|(row, matches)| write(&curve.name, row, matches));
        }
    }

    fn write_shares(&self, tally: &PartialTally, out: &mut Vec<u8>) {
        for (counts, category) in tally.shares.iter().zip(&self.categories) {
            let missing = Some(("", tally.matches() - counts.values().sum::<u64>())).filter(|(_, count)| *count > 0);
            for (text, count) in counts.iter().map(|(text, count)| (&**text, *count)).chain(missing) {
                let share = count as f64 / tally.matches() as f64;
                let [low, high] =
                    if self.ignores_seed { [f64::NAN; 2] } else { interval::wilson(share, tally.matches()) };
                out.extend(tally.prefix.iter().chain(&cell::opening([&category.name])));
                cell::write_text(out, text);
                write_numbers(out, &[count as f64, share, low, high]);
                out.push(b'\n');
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
