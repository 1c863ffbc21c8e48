//! What `[matchups]` found, as typed values.

use indexmap::IndexMap;
use serde::Serialize;

use crate::results::Sweep;
use crate::study::matchups::{Estimate, MatchupTable, Verdict as MatchupVerdict};

/// Every contestant against every other, at one combination of the other axes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MatchupResults {
    /// The value of each of the other axes, as the tables have it.
    pub axes: IndexMap<String, String>,
    /// By name, in the scenario's order.
    pub contestants: IndexMap<String, ContestantResults>,
    /// The first seat's mean score, where 0.5 is fair.
    pub first_seat: Option<MatchupFigure>,
    /// Contestants of which each clearly beats the next, and the last the first. It is empty if there are none.
    pub cycle: Vec<String>,
}

/// One contestant, as in `ratings.csv` and `matchups.csv`. `None` is a figure that the matches do not give.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ContestantResults {
    /// The mean of its scores against each of the others.
    pub field: Option<MatchupFigure>,
    /// Its Elo rating. The ratings have a mean of 0.
    pub elo: Option<MatchupFigure>,
    /// How often well-informed players would pick it.
    pub equilibrium: Option<MatchupFigure>,
    /// What is clear about it beyond noise, if anything is.
    pub verdict: Option<MatchupVerdict>,
    /// Its mean score over both seats, by opponent.
    pub scores: IndexMap<String, MatchupFigure>,
}

/// A figure of the matchups.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MatchupFigure {
    /// The estimate.
    pub value: f64,
    /// The ends of its 95% interval. There is none with one seed, or for a game that ignores its seed.
    pub interval: Option<[f64; 2]>,
}

impl MatchupFigure {
    fn of(Estimate { value, low, high }: Estimate) -> Option<Self> {
        (!value.is_nan()).then(|| Self { value, interval: (!low.is_nan()).then_some([low, high]) })
    }
}

impl MatchupResults {
    pub(super) fn of(sweep: &Sweep, table: &MatchupTable) -> Self {
        let MatchupTable { contestants: names, standings, .. } = table;
        let contestants = standings.ratings.iter().zip(&standings.matchups).map(|(rating, matchups)| {
            let scores = names.iter().zip(matchups);
            ContestantResults {
                field: MatchupFigure::of(rating.field),
                elo: MatchupFigure::of(rating.elo),
                equilibrium: MatchupFigure::of(rating.equilibrium),
                verdict: rating.verdict,
                scores: scores
                    .filter_map(|(name, matchup)| Some((name.clone(), MatchupFigure::of(matchup.score)?)))
                    .collect(),
            }
        });
        Self {
            axes: sweep.columns().map(Into::into).zip(table.cells.iter().cloned()).collect(),
            contestants: names.iter().cloned().zip(contestants).collect(),
            first_seat: MatchupFigure::of(standings.first_seat),
            cycle: standings.cycle.iter().flatten().map(|contestant| names[*contestant].clone()).collect(),
        }
    }
}
