//! The `[matchups]` table: every contestant against every other, as the last two axes of the grid.

use std::collections::HashSet;

use super::axis::Axis;
use super::check::{ReadSeparately, read_plain_keys};
use super::node::{Entry, Node};
use super::{Described, Scenario};
use crate::error::{Diagnostic, Result};
use crate::params::{Name, Required};
use crate::source::Place;

/// The table has a point for each ordered pair, and fitting ratings to it takes longer still.
pub(crate) const MOST_CONTESTANTS: u32 = 256;

crate::params! {
    /// Plays every contestant against every other, in both seats.
    pub(crate) struct MatchupKeys {
        /// The paths of the two parameters that take a contestant.
        seats: Vec<Name>;
        /// From 2 to 256 values for the seats: a list, or `{ names = "PATH" }` for the names in a table.
        contestants: ReadSeparately;
        /// The metric that is the first seat's result: yes or no, or from 0 to 1 with 0.5 a draw.
        score: Required<Name>;
        /// Whether each contestant also plays against itself.
        mirrors: bool = true;
    }
}

/// A scenario's `[matchups]`. Its seats are the last two axes, and both have the contestants as their levels.
#[derive(Debug, Clone)]
pub(crate) struct Matchups {
    /// Each as it reads in a cell, in the order of the axes' levels.
    pub contestants: Vec<String>,
    /// The name of a metric, which is checked once the metrics are known.
    pub score: Name,
    pub score_place: Place,
    pub mirrors: bool,
}

impl Matchups {
    pub(super) fn described() -> Described {
        Described::new::<MatchupKeys>("matchups", "Every contestant against every other, in both seats.")
    }

    /// Reads the table, and the axes of its two seats.
    pub(super) fn read(scenario: &Scenario, table: &Node) -> Result<(Self, [Axis; 2])> {
        let keys: MatchupKeys = read_plain_keys(table, "matchups")?;
        let place_of = |key: &str| &table.nearest(&[key.into()]).place;
        let refuse = |key: &str, why: &str| Diagnostic::at(place_of(key), format!("`matchups.{key}`: {why}"));
        let [first, second] = &keys.seats[..] else {
            return Err(refuse("seats", "expected the paths of two parameters, the first seat and the second").into());
        };
        let contestants = table.get("contestants").ok_or_else(|| refuse("contestants", "it is missing"))?;
        let seat = |path: &Name| {
            let place = place_of("seats").clone();
            Axis::sweep(scenario, &Entry { key: path.clone(), place, dotted: false, node: contestants.clone() })
        };
        let axes = [seat(first)?, seat(second)?];

        let count = axes[0].len;
        if !(2..=MOST_CONTESTANTS).contains(&count) {
            return Err(refuse("contestants", &format!("expected 2 to {MOST_CONTESTANTS}, found {count}")).into());
        }
        let cells = (0..count).filter_map(|level| axes[0].columns[0].cell(level));
        let contestants: Vec<String> = cells.map(|cell| cell.to_string()).collect();
        let mut seen = HashSet::new();
        if let Some(twice) = contestants.iter().find(|name| !seen.insert(*name)) {
            return Err(refuse("contestants", &format!("`{twice}` is listed twice")).into());
        }
        let matchups = Self {
            contestants,
            score: Name::clone(&keys.score),
            score_place: place_of("score").clone(),
            mirrors: keys.mirrors,
        };
        Ok((matchups, axes))
    }

    /// The contestants in the first and the second seat at a point, as indices into `contestants`.
    pub fn pair_at(&self, point: u32) -> [usize; 2] {
        let count = self.contestants.len();
        [point as usize / count % count, point as usize % count]
    }

    /// Whether `mirrors = false` leaves a point out.
    pub fn leaves_out(&self, point: u32) -> bool {
        let [first, second] = self.pair_at(point);
        !self.mirrors && first == second
    }
}
