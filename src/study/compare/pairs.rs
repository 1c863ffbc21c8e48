//! Which points and metrics two runs share, and which they do not.

use std::ops::Range;

use crate::error::{Diagnostic, Result};
use crate::number::count;
use crate::results::{Results, Table};
use crate::study::pairing::{self, Key, Namer, Waiting};
use crate::text::shorten;

const MOST_NAMED: usize = 5;

/// The same point in both runs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub points: [u32; 2],
    pub matches: [u32; 2],
}

pub(crate) struct Shared {
    /// In the second run's order.
    pub pairs: Vec<Pair>,
    /// Each shared metric's column in both runs.
    pub metrics: Vec<[usize; 2]>,
    /// What could not be paired, a sentence each.
    pub notes: Vec<String>,
}

impl Pair {
    /// The seeds on which its matches can be set side by side.
    pub fn seeds(&self, runs: &[Results; 2]) -> Range<u64> {
        let [a, b] = [0, 1].map(|side| runs[side].sweep.first_seed);
        let end = (a + u64::from(self.matches[0])).min(b + u64::from(self.matches[1]));
        if runs.iter().any(|run| run.sweep.summary_only) { 0..0 } else { a.max(b).min(end)..end }
    }
}

impl Shared {
    pub fn of(runs: &[Results; 2]) -> Result<Self> {
        let mut notes = Vec::new();
        let (metrics, pairs) = (pair_metrics(runs, &mut notes), pair_points(runs, &mut notes)?);
        if metrics.is_empty() || pairs.is_empty() {
            let ([a, b], what) =
                (runs.each_ref().map(|run| run.dir.display()), if metrics.is_empty() { "metric" } else { "point" });
            let refusal = Diagnostic::new(format!("{a} and {b} have no {what} in common"));
            return Err(notes.into_iter().fold(refusal, Diagnostic::help).into());
        }
        note_seeds(runs, &pairs, &mut notes);
        Ok(Self { pairs, metrics, notes })
    }
}

/// As in `2 points are only in results/a: x; y`.
fn only_in(run: &Results, noun: &str, all: usize, named: &[String]) -> Option<String> {
    let (verb, more) = (if all == 1 { "is" } else { "are" }, if all > named.len() { "; ..." } else { "" });
    let named = named.iter().map(|name| shorten(name, 100)).collect::<Vec<_>>().join("; ");
    (all > 0).then(|| {
        format!("{} {verb} only in {}, and not paired: {named}{more}", count(all as u64, noun), run.dir.display())
    })
}

fn pair_metrics(runs: &[Results; 2], notes: &mut Vec<String>) -> Vec<[usize; 2]> {
    let names =
        runs.each_ref().map(|run| run.sweep.metrics.iter().map(|metric| metric.name.to_string()).collect::<Vec<_>>());
    for side in [0, 1] {
        let only: Vec<String> = names[side].iter().filter(|name| !names[1 - side].contains(name)).cloned().collect();
        notes.extend(only_in(&runs[side], "metric", only.len(), &only[..only.len().min(4 * MOST_NAMED)]));
    }
    let shared =
        names[1].iter().enumerate().filter_map(|(b, name)| Some([names[0].iter().position(|other| other == name)?, b]));
    shared.collect()
}

fn pair_points(runs: &[Results; 2], notes: &mut Vec<String>) -> Result<Vec<Pair>> {
    // A column that never varies, and that the other run lacks, is as any other parameter that differs.
    let counts = |name: &str| {
        let mut varied = runs.iter().flat_map(|run| &run.sweep.axes).filter(|axis| axis.levels > 1);
        varied.any(|axis| axis.columns.iter().any(|(column, _)| column == name))
            || runs.iter().all(|run| run.sweep.columns().any(|column| column == name))
    };
    let namers = runs.each_ref().map(|run| Namer::new(&run.sweep, counts));
    let (a, b) = rayon::join(|| list_points(&runs[0], &namers[0]), || list_points(&runs[1], &namers[1]));
    let (a, b) = (a?, b?);
    // Most often the grids are one, and need no search.
    let alike = a.iter().zip(&b).take_while(|(a, b)| a.key == b.key).count();
    let pair = |a: &Listed, b: &Listed| Pair { points: [a.point, b.point], matches: [a.matches, b.matches] };
    let mut pairs: Vec<Pair> = a.iter().zip(&b).take(alike).map(|(a, b)| pair(a, b)).collect();
    let mut waiting = Waiting::new(a.iter().map(|listed| listed.key).zip(0..).skip(alike).collect());
    let mut only_b = Vec::new();
    for listed in &b[alike..] {
        match waiting.take(listed.key) {
            Some(nth) => pairs.push(pair(&a[nth as usize], listed)),
            None => only_b.push(listed.point),
        }
    }
    let only_a = waiting.left().into_iter().map(|nth| a[nth as usize].point).collect();
    for (run, only) in runs.iter().zip([only_a, only_b]) {
        let named = only.iter().take(MOST_NAMED).map(|&point| describe(run, point)).collect::<Result<Vec<_>>>()?;
        notes.extend(only_in(run, "point", only.len(), &named));
    }
    Ok(pairs)
}

struct Listed {
    key: Key,
    point: u32,
    matches: u32,
}

fn list_points(run: &Results, namer: &Namer) -> Result<Vec<Listed>> {
    let (mut rows, mut points) = (run.rows(Table::Summary)?, Vec::new());
    while let Some(row) = rows.next()? {
        points.push(Listed { key: pairing::key(&namer.name(row)), point: row.point(), matches: row.count() as u32 });
    }
    Ok(points)
}

fn describe(run: &Results, point: u32) -> Result<String> {
    let name = run.rows_from(Table::Summary, point)?.next()?.map(|row| Namer::new(&run.sweep, |_| true).name(row));
    Ok(name.filter(|name| !name.is_empty()).unwrap_or_else(|| "its one point, as it has no axis".into()))
}

fn note_seeds(runs: &[Results; 2], pairs: &[Pair], notes: &mut Vec<String>) {
    const UNPAIRED: &str = "so the means are compared unpaired, which gives wider intervals";
    if let Some(run) = runs.iter().find(|run| run.sweep.summary_only) {
        return notes.push(format!("{} has no matches.csv (--summary-only), {UNPAIRED}", run.dir.display()));
    }
    let (paired, apart): (Vec<&Pair>, Vec<_>) = pairs.iter().partition(|pair| !pair.seeds(runs).is_empty());
    if !apart.is_empty() {
        notes.push(format!("at {} the runs have no seed in common, {UNPAIRED}", count(apart.len() as u64, "point")));
    }
    for (side, run) in runs.iter().enumerate() {
        let spare: u64 =
            paired.iter().map(|pair| u64::from(pair.matches[side]) - pair.seeds(runs).count() as u64).sum();
        if spare > 0 {
            let (spare, dir) = (count(spare, "match"), run.dir.display());
            notes.push(format!("only the seeds in common are paired, which leaves out {spare} of {dir}"));
        }
    }
}
