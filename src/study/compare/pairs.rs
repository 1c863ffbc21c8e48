//! Which points and metrics are set side by side, and which have nothing to be compared with.

use std::collections::BTreeMap;
use std::ops::Range;

use super::result::ComparisonNote;
use crate::error::{Diagnostic, Error, Result, suggest};
use crate::results::read::Row;
use crate::results::{Results, Table};
use crate::study::pairing::{self, Key, Labels, Namer, UnpairedPoints};
use crate::study::{depends_on_seed, naming};

/// How many of the points, or the metrics, that only one run has are named.
const MOST_POINTS_NAMED: usize = 5;
const MOST_METRICS_NAMED: usize = 20;
/// How many of an axis's levels an error lists.
const MOST_LEVELS_NAMED: usize = 20;

/// A point of A, and the point of B that it is compared with.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair(pub [PlayedPoint; 2]);

#[derive(Debug, Clone, Copy)]
pub(super) struct PlayedPoint {
    pub point: u32,
    /// How many rows it has in `matches.csv`.
    pub matches: u32,
    pub failed: u32,
}

/// What two sides have in common.
pub(crate) struct Shared<'a> {
    /// A and B, which are the same run when its levels are compared.
    pub(super) runs: [&'a Results; 2],
    /// In B's order.
    pub(super) pairs: Vec<Pair>,
    /// Each shared metric's column in both runs.
    pub(super) metrics: Vec<[usize; 2]>,
    pub notes: Vec<ComparisonNote>,
}

impl<'a> Shared<'a> {
    /// Pairs each point of one run with the same point of another.
    pub fn between(runs: [&'a Results; 2]) -> Result<Self> {
        let mut notes = Vec::new();
        let metrics = pair_metrics(runs, &mut notes);
        let pairs = pair_points(runs, &mut notes)?;
        Ok(Self { runs, pairs, metrics, notes }.with_notes_on_seeds())
    }

    /// Pairs each point of a run with the one that differs from it only in having `level` in the column `axis`.
    pub fn versus(run: &'a Results, axis: &str, level: &str) -> Result<Self> {
        let (axis, level) = find_level(run, axis, level)?;
        let grid = run.sweep.layout().axis(axis);
        let points: Vec<PlayedPoint> = list_points(run, |_| ())?.into_iter().map(|(point, ())| point).collect();
        let (mut pairs, mut alone) = (Vec::new(), 0);
        for &played in points.iter().filter(|played| grid.level(played.point) != level) {
            match points.binary_search_by_key(&grid.with_level(played.point, level), |other| other.point) {
                Ok(found) => pairs.push(Pair([points[found], played])),
                Err(_) => alone += 1,
            }
        }
        let notes = Vec::from_iter((alone > 0).then_some(ComparisonNote::NoCounterpart { points: alone }));
        let metrics = (0..run.sweep.metrics.len()).map(|metric| [metric; 2]).collect();
        Ok(Self { runs: [run; 2], pairs, metrics, notes }.with_notes_on_seeds())
    }

    /// If there is nothing to compare, the kind of thing that the sides do not share: `metric` or `point`.
    pub fn lacks(&self) -> Option<&'static str> {
        if self.metrics.is_empty() { Some("metric") } else { self.pairs.is_empty().then_some("point") }
    }

    /// The side that is the same on every seed, if the other is not. Its one match is paired with each of the other's.
    pub(super) fn constant_side(&self) -> Option<usize> {
        let [a, b] = self.runs.map(|run| !depends_on_seed(&run.sweep));
        (a != b).then_some(usize::from(b))
    }

    /// The sides whose matches are read one by one.
    fn varying_sides(&self) -> impl Iterator<Item = usize> {
        [0, 1].into_iter().filter(|&side| Some(side) != self.constant_side())
    }

    /// The seeds on which a pair's matches can be set side by side. If there are none, its means are compared.
    pub(super) fn seeds(&self, pair: &Pair) -> Range<u64> {
        let mut common = 0..u64::MAX;
        for side in self.varying_sides() {
            let (sweep, played) = (&self.runs[side].sweep, pair.0[side]);
            if sweep.summary_only || sweep.unrepeatable {
                return 0..0;
            }
            let end = sweep.first_seed + u64::from(played.matches + played.failed);
            common = common.start.max(sweep.first_seed)..common.end.min(end);
        }
        common.start.min(common.end)..common.end
    }

    /// How many matches a pair's verdicts can rest on.
    pub(super) fn matches(&self, pair: &Pair) -> u64 {
        let fewest = self.varying_sides().map(|side| u64::from(pair.0[side].matches)).min().unwrap_or(0);
        let seeds = self.seeds(pair);
        if seeds.is_empty() { fewest } else { fewest.min(seeds.end - seeds.start) }
    }

    fn with_notes_on_seeds(mut self) -> Self {
        let distinct_runs = if std::ptr::eq(self.runs[0], self.runs[1]) { &self.runs[..1] } else { &self.runs[..] };
        let seedless = distinct_runs.iter().filter(|run| run.sweep.ignores_seed);
        self.notes.extend(seedless.map(|run| ComparisonNote::RestsOnOneMatch { run: run.dir.clone() }));
        let notes = self.why_unpaired().map_or_else(|| self.notes_on_common_seeds(), |note| vec![note]);
        self.notes.extend(notes);
        self
    }

    /// Why no point at all is paired by seed, if none is.
    fn why_unpaired(&self) -> Option<ComparisonNote> {
        self.varying_sides().map(|side| self.runs[side]).find_map(|Results { dir, sweep, .. }| {
            let unrepeatable = sweep.unrepeatable.then(|| ComparisonNote::Unrepeatable { run: dir.clone() });
            unrepeatable.or_else(|| sweep.summary_only.then(|| ComparisonNote::SummaryOnly { run: dir.clone() }))
        })
    }

    fn notes_on_common_seeds(&self) -> Vec<ComparisonNote> {
        let (paired, apart): (Vec<&Pair>, Vec<_>) = self.pairs.iter().partition(|pair| !self.seeds(pair).is_empty());
        let mut notes = Vec::new();
        notes.extend((!apart.is_empty()).then_some(ComparisonNote::NoCommonSeeds { points: apart.len() as u64 }));
        for side in self.varying_sides() {
            let unpaired_matches = |pair: &&Pair| {
                let (played, seeds) = (pair.0[side], self.seeds(pair));
                u64::from(played.matches + played.failed) - (seeds.end - seeds.start)
            };
            let (run, matches) = (self.runs[side].dir.clone(), paired.iter().map(unpaired_matches).sum());
            notes.extend((matches > 0).then_some(ComparisonNote::UnpairedMatches { run, matches }));
        }
        notes
    }
}

fn pair_metrics(runs: [&Results; 2], notes: &mut Vec<ComparisonNote>) -> Vec<[usize; 2]> {
    let names = runs.map(|run| run.sweep.metrics.iter().map(|metric| metric.name.to_string()).collect::<Vec<_>>());
    for side in [0, 1] {
        let mut lone: Vec<String> =
            names[side].iter().filter(|name| !names[1 - side].contains(name)).cloned().collect();
        let (run, count) = (runs[side].dir.clone(), lone.len() as u64);
        lone.truncate(MOST_METRICS_NAMED);
        notes.extend((count > 0).then_some(ComparisonNote::LoneMetrics { run, count, names: lone }));
    }
    let in_a = |name: &String| names[0].iter().position(|other| other == name);
    names[1].iter().enumerate().filter_map(|(in_b, name)| Some([in_a(name)?, in_b])).collect()
}

fn pair_points(runs: [&Results; 2], notes: &mut Vec<ComparisonNote>) -> Result<Vec<Pair>> {
    // A column helps to identify a point if it varies in either run, or is in both. One that has a single value, and is
    // in only one run, is treated as a parameter that differs between the runs.
    let identifies_point = |name: &str| {
        let mut varied = runs.iter().flat_map(|run| &run.sweep.axes).filter(|axis| axis.levels > 1);
        varied.any(|axis| axis.columns.iter().any(|(column, _)| column == name))
            || runs.iter().all(|run| run.sweep.columns().any(|column| column == name))
    };
    let labels = Labels::of(runs[0])?.and(&Labels::of(runs[1])?);
    let list = |run: &Results| -> Result<Vec<(PlayedPoint, Key)>> {
        let namer = Namer::new(&run.sweep, identifies_point, labels.clone());
        list_points(run, |row| pairing::key(&namer.name(row)))
    };
    let (a, b) = rayon::join(|| list(runs[0]), || list(runs[1]));
    let (a, b) = (a?, b?);

    // Most often the grids are the same, and need no search.
    let alike = a.iter().zip(&b).take_while(|(a, b)| a.1 == b.1);
    let mut pairs: Vec<Pair> = alike.map(|(a, b)| Pair([a.0, b.0])).collect();
    let mut unpaired = UnpairedPoints::new(a.iter().map(|&(_, key)| key).zip(0..).skip(pairs.len()).collect());
    let mut only_in_b = Vec::new();
    for &(played, key) in &b[pairs.len()..] {
        match unpaired.take(key) {
            Some(nth) => pairs.push(Pair([a[nth as usize].0, played])),
            None => only_in_b.push(played.point),
        }
    }
    let only_in_a = unpaired.into_remaining().into_iter().map(|nth| a[nth as usize].0.point).collect();
    for (run, lone) in runs.into_iter().zip([only_in_a, only_in_b]).filter(|(_, lone)| !lone.is_empty()) {
        let describe = |&point: &u32| Ok(naming::describe_point(&run.sweep, point, &run.cells_at(point)?));
        let names = lone.iter().take(MOST_POINTS_NAMED).map(describe).collect::<Result<_>>()?;
        notes.push(ComparisonNote::LonePoints { run: run.dir.clone(), count: lone.len() as u64, names });
    }
    Ok(pairs)
}

/// Every point of a run, in order, with whatever `more` takes from its row of `summary.csv`.
fn list_points<T>(run: &Results, more: impl Fn(&Row) -> T) -> Result<Vec<(PlayedPoint, T)>> {
    let (failures, mut rows, mut points) = (run.failures_by_point()?, run.rows(Table::Summary)?, Vec::new());
    while let Some(row) = rows.next()? {
        let failed = failures.get(&row.point()).copied().unwrap_or(0) as u32;
        points.push((PlayedPoint { point: row.point(), matches: row.count() as u32, failed }, more(row)));
    }
    Ok(points)
}

/// The axis that has the column `name`, and the level at which that column reads as `wanted`.
fn find_level(run: &Results, name: &str, wanted: &str) -> Result<(usize, u32)> {
    let sweep = &run.sweep;
    let refuse = |why: String, help: String| Error::from(Diagnostic::new(format!("--versus: {why}")).help(help));
    let Some(column) = sweep.columns().position(|column| column == name) else {
        return Err(refuse(
            format!("`{name}` is not an axis of {}", run.dir.display()),
            suggest(name, sweep.columns()),
        ));
    };
    let axis = (0..sweep.axes.len()).find(|&axis| naming::columns_of(sweep, axis).contains(&column)).unwrap_or(0);
    let (grid, mut rows, mut cells) = (sweep.layout().axis(axis), run.rows(Table::Summary)?, BTreeMap::new());
    while let Some(row) = rows.next()? {
        cells.entry(grid.level(row.point())).or_insert_with(|| row.cell(column).to_owned());
    }
    let levels_where = |is_match: &dyn Fn(&str) -> bool| -> Vec<u32> {
        cells.iter().filter(|(_, cell)| is_match(cell)).map(|(&level, _)| level).collect()
    };
    let mut levels = levels_where(&|cell| cell == wanted);
    if let (true, Ok(number)) = (levels.is_empty(), wanted.parse::<f64>()) {
        levels = levels_where(&|cell| cell.parse() == Ok(number));
    }
    match levels[..] {
        [level] if cells.len() > 1 => Ok((axis, level)),
        [_] => Err(refuse(format!("`{name}` has no other level"), "name an axis that has several".into())),
        [] => {
            let some: Vec<_> = cells.values().take(MOST_LEVELS_NAMED).map(|cell| naming::show_cell("", cell)).collect();
            let more = if cells.len() > some.len() { ", ..." } else { "" };
            Err(refuse(format!("`{name}` is never `{wanted}`"), format!("it takes {}{more}", some.join(", "))))
        }
        _ => Err(refuse(
            format!("`{name}` is `{wanted}` at {} levels", levels.len()),
            "name a value that only one level has, such as a row's label".into(),
        )),
    }
}
