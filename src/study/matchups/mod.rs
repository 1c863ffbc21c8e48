//! `[matchups]`: what the matches of every contestant against every other say about them.
//!
//! The two seats are a sweep's last two axes, so each combination of the other axes is a run of consecutive points,
//! and has a table of its own. `scores` holds a table's matches, and `standings` draws the figures and verdicts from
//! them, with `elo`, `equilibrium` and `cycle`. `files` writes those as CSV.
//!
//! Everything is worked out from a finished folder, in a fixed order and with fixed random streams. So it is the same
//! whatever the threads, shards or interruptions of the run.

mod cycle;
mod elo;
mod equilibrium;
mod files;
mod scores;
mod simplex;
#[cfg(test)]
mod simulations;
mod standings;

use rayon::prelude::*;

pub(crate) use self::cycle::find_cycle;
use self::scores::{Score, ScoreTable};
use self::standings::Randomness;
pub use self::standings::Verdict;
pub(crate) use self::standings::{Estimate, Standings};
use super::naming::{describe_point, name_on_axes};
use super::seed_values::{SeedIndex, SeedReader};
use crate::context::Context;
use crate::error::{Diagnostic, Result};
use crate::number;
use crate::results::{Results, Sweep, Table};

/// The most residuals that a table keeps in memory: one for each point and block of seeds. See [`scores`].
const MOST_RESIDUALS: usize = 1 << 22;
/// The most blocks that a point's seeds are grouped into.
const MOST_BLOCKS: usize = 2000;
/// The equilibrium is a mean over this many resamples, in a sweep of up to [`MOST_POINTS_OF_SMALL_SWEEP`] points.
const RESAMPLES_IF_SMALL: u64 = 1000;
/// The number of resamples in a larger sweep.
const RESAMPLES_IF_LARGE: u64 = 200;
const MOST_POINTS_OF_SMALL_SWEEP: u32 = 2500;

pub(crate) struct Matchups {
    /// The metric that is the first seat's result.
    pub score: usize,
    /// One for each combination of the other axes at which anything was played, in order.
    pub tables: Vec<MatchupTable>,
}

pub(crate) struct MatchupTable {
    /// The cells of the other axes.
    pub cells: Vec<String>,
    /// The same for people, as in `map = lakes`. It is empty if there is no other axis.
    pub setting: String,
    /// Those that were played, as the scenario lists them. `standings` numbers them in this order.
    pub contestants: Vec<String>,
    /// How many of each contestant's matches failed.
    pub failures: Vec<u64>,
    pub standings: Standings,
}

/// One table's first point and contestants, as `summary.csv` gives them.
struct Entrants {
    first_point: u32,
    /// The cells of the first of its points that was played.
    cells: Vec<String>,
    /// The name of each level of the seats, if that contestant was played.
    names: Vec<Option<String>>,
    failures: Vec<u64>,
}

impl Matchups {
    /// Rates a finished sweep. `None` if it has no `[matchups]`, or no longer has all its matches.
    pub fn of(results: &Results, context: &Context) -> Result<Option<Self>> {
        let sweep = &results.sweep;
        let Some(name) = sweep.matchups.as_ref().filter(|_| sweep.has(Table::Matches) && results.partial.is_none())
        else {
            return Ok(None);
        };
        let score = sweep.metrics.iter().position(|metric| metric.name == **name).filter(|_| sweep.axes.len() >= 2);
        let score =
            score.ok_or_else(|| Diagnostic::new(format!("`matchups.score`: `{name}` is not a numeric metric")))?;
        let index = SeedIndex::new(results)?;
        let rate = |entrants| MatchupTable::of(results, &index, score, entrants, context);
        let entrants = read_entrants(results)?;
        // Collected whole first, so that of several errors the first is always the one reported.
        let tables: Vec<Result<_>> = context.install(|| entrants.into_par_iter().map(rate).collect());
        Ok(Some(Self { score, tables: tables.into_iter().collect::<Result<_>>()? }))
    }
}

fn contestant_count(sweep: &Sweep) -> u32 {
    sweep.axes.last().map_or(1, |seat| seat.levels)
}

/// The entrants of each table at which anything was played, in order.
fn read_entrants(results: &Results) -> Result<Vec<Entrants>> {
    let count = contestant_count(&results.sweep);
    let first_seat_column = results.sweep.columns().count() - 2;
    let failures = results.failures_by_point()?;
    let mut tables: Vec<Entrants> = Vec::new();
    let mut rows = results.rows(Table::Summary)?;
    while let Some(row) = rows.next()? {
        let point = row.point();
        let first_point = point - point % (count * count);
        if tables.last().is_none_or(|table| table.first_point != first_point) {
            let cells = row.cells().map(Into::into).collect();
            tables.push(Entrants {
                first_point,
                cells,
                names: vec![None; count as usize],
                failures: vec![0; count as usize],
            });
        }
        let Some(table) = tables.last_mut() else { continue };
        let mut levels = vec![(point / count % count) as usize, (point % count) as usize];
        // A contestant that plays itself has its failures counted once.
        levels.dedup();
        for (seat, level) in levels.into_iter().enumerate() {
            table.names[level].get_or_insert_with(|| row.cell(first_seat_column + seat).into());
            table.failures[level] += failures.get(&point).unwrap_or(&0);
        }
    }
    Ok(tables)
}

impl MatchupTable {
    fn of(results: &Results, index: &SeedIndex, score: usize, entrants: Entrants, context: &Context) -> Result<Self> {
        let sweep = &results.sweep;
        let Entrants { first_point, mut cells, names, failures } = entrants;
        let count = contestant_count(sweep);
        let levels: Vec<u32> = (0..count).filter(|level| names[*level as usize].is_some()).collect();
        let blocks = (MOST_RESIDUALS / (count * count) as usize).min(MOST_BLOCKS).min(sweep.seeds as usize).max(1);
        let read_row = |first: &u32| -> Result<Vec<Option<Score>>> {
            context.check_cancelled()?;
            let mut reader = index.reader()?;
            let points = levels.iter().map(|second| first_point + first * count + second);
            points.map(|point| read_score(results, &mut reader, point, score, blocks)).collect()
        };
        let rows: Vec<Result<_>> = levels.par_iter().map(read_row).collect();
        let mut rows = rows.into_iter().collect::<Result<Vec<_>>>()?;
        let first_seat = ScoreTable::new(levels.len(), |first, second| rows[first][second].take());

        let setting = name_on_axes(sweep, first_point, &cells, 0..sweep.axes.len() - 2);
        cells.truncate(cells.len() - 2);
        Ok(Self {
            cells,
            setting,
            contestants: names.into_iter().flatten().collect(),
            failures: levels.iter().map(|level| failures[*level as usize]).collect(),
            standings: Standings::of(&first_seat, randomness(sweep), context)?,
        })
    }
}

fn randomness(sweep: &Sweep) -> Randomness {
    if sweep.ignores_seed {
        Randomness::SeedIgnored
    } else if !sweep.random {
        Randomness::Deterministic
    } else if sweep.points <= MOST_POINTS_OF_SMALL_SWEEP {
        Randomness::Sampled { resamples: RESAMPLES_IF_SMALL }
    } else {
        Randomness::Sampled { resamples: RESAMPLES_IF_LARGE }
    }
}

/// The first seat's score at a point. A value outside 0 to 1 is the scenario's mistake.
fn read_score(
    results: &Results,
    reader: &mut SeedReader,
    point: u32,
    metric: usize,
    blocks: usize,
) -> Result<Option<Score>> {
    let values = reader.read(point, metric)?.by_seed;
    let Some(place) = values.iter().position(|value| *value < 0.0 || *value > 1.0) else {
        return Ok(Score::of_matches(&values, blocks));
    };
    let sweep = &results.sweep;
    let message = format!(
        "`matchups.score`: `{}` must be from 0 to 1, but is {} on seed {} of {}",
        sweep.metrics[metric].name,
        number::text(values[place]),
        sweep.first_seed + place as u64,
        describe_point(sweep, point, &results.cells_at(point)?),
    );
    let help = format!(
        "make a score in [derived], such as `won = \"{} > 0\"`; the matches played are in {}",
        sweep.metrics[metric].name,
        results.dir.display(),
    );
    Err(Diagnostic::new(message).help(help).into())
}
