//! Each table of matchups: its conclusions, ratings and scores, with the strongest contestant first.

use serde::Serialize;

use super::packed::ByteBudget;
use crate::number;
use crate::report::matchups::{conclusions, ranked};
use crate::results::Sweep;
use crate::study::matchups::{Estimate, MatchupTable, Matchups, Verdict};

/// A table of more contestants than this has its ratings in the page, and not its scores.
const MOST_CONTESTANTS_SCORED: usize = 60;

/// `MatchupsData` in `page/explorer/matchups.js`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MatchupsData {
    score: String,
    tables: Vec<TableData>,
    tables_left_out: usize,
}

#[derive(Serialize)]
struct TableData {
    /// The cells of the axes other than the seats.
    cells: Vec<String>,
    setting: String,
    conclusions: Vec<String>,
    contestants: Vec<Contestant>,
}

/// An estimate is its value and the ends of its interval. JSON has null for one that is unknown.
#[derive(Serialize)]
struct Contestant {
    name: String,
    field: [f64; 3],
    elo: [f64; 3],
    equilibrium: [f64; 3],
    verdict: Option<&'static str>,
    failed: u64,
    /// Against each contestant of the table, in order.
    scores: Vec<[f64; 3]>,
}

pub(super) fn matchups(sweep: &Sweep, matchups: &Matchups, budget: &mut ByteBudget) -> MatchupsData {
    let tables: Vec<_> = matchups.tables.iter().map(table).take_while(|table| budget.spend_on(table)).collect();
    MatchupsData {
        score: sweep.metrics[matchups.score].name.to_string(),
        tables_left_out: matchups.tables.len() - tables.len(),
        tables,
    }
}

fn table(table: &MatchupTable) -> TableData {
    let order = ranked(table);
    let opponents = if order.len() <= MOST_CONTESTANTS_SCORED { &order[..] } else { &[] };
    let numbers = |Estimate { value, low, high }| [value, low, high].map(number::round);
    let contestant = |&one: &usize| {
        let rating = &table.standings.ratings[one];
        Contestant {
            name: table.contestants[one].clone(),
            field: numbers(rating.field),
            elo: numbers(rating.elo),
            equilibrium: numbers(rating.equilibrium),
            verdict: rating.verdict.map(Verdict::name),
            failed: table.failures[one],
            scores: opponents.iter().map(|other| numbers(table.standings.matchups[one][*other].score)).collect(),
        }
    };
    TableData {
        cells: table.cells.clone(),
        setting: table.setting.clone(),
        conclusions: conclusions(table),
        contestants: order.iter().map(contestant).collect(),
    }
}
