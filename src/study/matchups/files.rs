//! `matchups.csv`, `ratings.csv` and `seats.csv`. Each row starts with the cells of the other axes.

use super::{Estimate, MatchupTable, Matchups};
use crate::error::Result;
use crate::results::{Folder, MATCHUP_TABLES, Sweep};
use crate::{cell, number};

const MATCHUP_COLUMNS: &[&str] = &["contestant", "opponent", "n", "score", "ci_low", "ci_high"];
const RATING_COLUMNS: &[&str] = &[
    "contestant",
    "field",
    "field_low",
    "field_high",
    "elo",
    "elo_low",
    "elo_high",
    "equilibrium",
    "equilibrium_low",
    "equilibrium_high",
    "verdict",
];
const SEAT_COLUMNS: &[&str] = &["first_seat", "ci_low", "ci_high"];

/// Figures are rounded to nine decimal places, so that a rating of 0 does not come out as 0.00000000000001.
const PLACES_SCALE: f64 = 1e9;

impl Matchups {
    /// Writes [`MATCHUP_TABLES`] into the sweep's folder.
    pub fn write(&self, sweep: &Sweep, folder: &mut Folder) -> Result<()> {
        let other_axes = sweep.columns().take(sweep.columns().count() - 2).collect::<Vec<_>>();
        let header = |columns: &[&str]| cell::row(other_axes.iter().chain(columns));
        let mut files = [MATCHUP_COLUMNS, RATING_COLUMNS, SEAT_COLUMNS].map(header);
        for table in &self.tables {
            let [matchups, ratings, seats] = &mut files;
            table.write_matchups(matchups);
            table.write_ratings(ratings);
            seats.extend(cell::opening(&table.cells));
            write_estimate(seats, table.standings.first_seat);
            seats.push(b'\n');
        }
        MATCHUP_TABLES.into_iter().zip(files).try_for_each(|(name, bytes)| folder.write(name, &bytes))?;
        folder.save()
    }
}

impl MatchupTable {
    fn write_matchups(&self, out: &mut Vec<u8>) {
        for (one, (contestant, matchups)) in self.contestants.iter().zip(&self.standings.matchups).enumerate() {
            let opponents = self.contestants.iter().zip(matchups).enumerate();
            for (_, (opponent, matchup)) in opponents.filter(|(other, _)| *other != one) {
                out.extend(cell::opening(self.cells.iter().chain([contestant, opponent])));
                number::write_whole(out, matchup.matches);
                out.push(b',');
                write_estimate(out, matchup.score);
                out.push(b'\n');
            }
        }
    }

    fn write_ratings(&self, out: &mut Vec<u8>) {
        for (contestant, rating) in self.contestants.iter().zip(&self.standings.ratings) {
            out.extend(cell::opening(self.cells.iter().chain([contestant])));
            for estimate in [rating.field, rating.elo, rating.equilibrium] {
                write_estimate(out, estimate);
                out.push(b',');
            }
            out.extend(rating.verdict.map_or("", |verdict| verdict.name()).bytes());
            out.push(b'\n');
        }
    }
}

/// Three cells, with no comma before or after them.
fn write_estimate(out: &mut Vec<u8>, Estimate { value, low, high }: Estimate) {
    for figure in [value, low, high] {
        number::write(out, (figure * PLACES_SCALE).round() / PLACES_SCALE);
        out.push(b',');
    }
    out.pop();
}
