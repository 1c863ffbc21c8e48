//! Elo ratings, as a Bradley-Terry model with a term for the seat.
//!
//! The log odds of the first seat's score are its strength, less the second seat's, plus the seat's own advantage.
//! Newton's method finds the greatest likelihood. The standard errors are the sandwich estimate with the seed as the
//! cluster, so they hold although the pairings share seeds, and although a game with cycles does not fit the model.

use std::f64::consts::LN_10;

use super::scores::{Score, ScoreTable};
use crate::stats::algebra::{Cholesky, dot};

/// 400 points are odds of ten to one.
const POINTS_PER_LOG_ODDS: f64 = 400.0 / LN_10;
const MOST_STEPS: usize = 100;
/// The fit ends once a step changes no log odds by this much.
const SMALLEST_STEP: f64 = 1e-10;
/// A variance of a strength below this is rounding error, and means that the scores never varied.
const LEAST_VARIANCE: f64 = 1e-20;

/// A rating. The ratings of a table have a mean of 0.
pub(super) struct Elo {
    pub points: f64,
    pub standard_error: f64,
}

/// The matches with one contestant in the first seat and one in the second.
struct Pairing<'a> {
    seats: [usize; 2],
    score: &'a Score,
    /// The matches and the first seat's total score, counting any imaginary draws.
    matches: f64,
    wins: f64,
}

/// The parameters of the model are a strength for each contestant, and then the first seat's advantage.
struct BradleyTerry<'a> {
    contestants: usize,
    pairings: Vec<Pairing<'a>>,
}

/// Rates the contestants from the first seat's scores. `None` unless a chain of opponents links every two of them.
pub(super) fn rate(first_seat: &ScoreTable) -> Option<Vec<Elo>> {
    let pairings = first_seat.played_both_ways().map(|(seats, score)| {
        let matches = score.matches as f64;
        Pairing { seats, score, matches, wins: score.mean * matches }
    });
    let mut model = BradleyTerry { contestants: first_seat.contestants, pairings: pairings.collect() };
    if model.contestants < 2 || !model.reaches_all(model.pairings.iter().map(|pairing| pairing.seats)) {
        return None;
    }
    let needs_draws = !model.has_finite_fit();
    if needs_draws {
        model.add_one_draw_each();
    }
    let parameters = model.fit();
    let variances = model.variances(&parameters, needs_draws);
    let mean = parameters[..model.contestants].iter().sum::<f64>() / model.contestants as f64;
    let ratings = parameters.iter().zip(variances).map(|(strength, variance)| Elo {
        points: (strength - mean) * POINTS_PER_LOG_ODDS,
        standard_error: variance.sqrt() * POINTS_PER_LOG_ODDS,
    });
    Some(ratings.collect())
}

impl BradleyTerry<'_> {
    /// Whether a chain of `links`, each from one contestant to another, leads from the first contestant to every one.
    fn reaches_all(&self, links: impl Iterator<Item = [usize; 2]>) -> bool {
        let mut linked = vec![Vec::new(); self.contestants];
        links.for_each(|[from, to]| linked[from].push(to));
        let mut is_reached = vec![false; self.contestants];
        let mut waiting = vec![0];
        while let Some(contestant) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[contestant], true) {
                waiting.append(&mut linked[contestant]);
            }
        }
        !is_reached.contains(&false)
    }

    /// Whether the likelihood has a maximum. It has none if the parameters can run off to infinity in a direction
    /// that makes no result less likely, as when a contestant or a seat wins everything.
    fn has_finite_fit(&self) -> bool {
        // Who took any score from whom, with 1 if it was in the first seat and -1 if in the second.
        let mut results = Vec::new();
        for Pairing { seats: [first, second], score, .. } in &self.pairings {
            results.extend((score.mean > 0.0).then_some(([*first, *second], 1)));
            results.extend((score.mean < 1.0).then_some(([*second, *first], -1)));
        }
        // Strengths alone cannot run off if each contestant took from every other, at least through third parties.
        let strengths_are_held = self.reaches_all(results.iter().map(|(pair, _)| *pair))
            && self.reaches_all(results.iter().map(|([winner, loser], _)| [*loser, *winner]));
        // The seat's advantage can run off if some strengths satisfy `loser <= winner + seat * direction` for every
        // result. These are difference constraints, which have a solution if the Bellman-Ford iteration settles.
        let seat_runs_off = |direction: i64| {
            let mut strengths = vec![0; self.contestants];
            (0..=self.contestants).any(|_| {
                let before = strengths.clone();
                for &([winner, loser], seat) in &results {
                    strengths[loser] = strengths[loser].min(strengths[winner] + seat * direction);
                }
                strengths == before
            })
        };
        strengths_are_held && !seat_runs_off(1) && !seat_runs_off(-1)
    }

    /// Gives every contestant one imaginary draw, spread over its pairings, which keeps every rating finite.
    fn add_one_draw_each(&mut self) {
        let share = 0.5 / (self.contestants - 1) as f64;
        for pairing in &mut self.pairings {
            pairing.matches += share;
            pairing.wins += share / 2.0;
        }
    }

    fn log_odds(&self, parameters: &[f64], [first, second]: [usize; 2]) -> f64 {
        parameters[first] - parameters[second] + parameters[self.contestants]
    }

    /// The parameters that a pairing's log odds depend on, each with its sign.
    fn terms(&self, [first, second]: [usize; 2]) -> [(usize, f64); 3] {
        [(first, 1.0), (second, -1.0), (self.contestants, 1.0)]
    }

    fn fit(&self) -> Vec<f64> {
        let mut parameters = vec![0.0; self.contestants + 1];
        for _ in 0..MOST_STEPS {
            let gradient = self.gradient(&parameters);
            let mut step = self.information(&parameters).solve(gradient.clone());
            let moved = |step: &[f64]| -> Vec<f64> { parameters.iter().zip(step).map(|(at, by)| at + by).collect() };
            let is_tiny = |step: &[f64]| step.iter().all(|change| change.abs() < SMALLEST_STEP);
            // Backtrack: halve a step that overshoots the maximum, so that the likelihood is falling steeply at its
            // end.
            while !is_tiny(&step) && dot(&self.gradient(&moved(&step)), &step) < -0.5 * dot(&gradient, &step) {
                step.iter_mut().for_each(|change| *change /= 2.0);
            }
            parameters = moved(&step);
            if is_tiny(&step) {
                break;
            }
        }
        parameters
    }

    /// The gradient of the log likelihood.
    fn gradient(&self, parameters: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; parameters.len()];
        for pairing in &self.pairings {
            let surplus = pairing.wins - pairing.matches * logistic(self.log_odds(parameters, pairing.seats));
            self.terms(pairing.seats).into_iter().for_each(|(at, sign)| gradient[at] += sign * surplus);
        }
        gradient
    }

    /// Fisher's information, which is the Hessian of the log likelihood with its sign changed.
    fn information(&self, parameters: &[f64]) -> Cholesky {
        let mut cells = vec![vec![0.0; parameters.len()]; parameters.len()];
        for pairing in &self.pairings {
            let log_odds = self.log_odds(parameters, pairing.seats);
            let weight = pairing.matches * logistic(log_odds) * logistic(-log_odds);
            for (row, row_sign) in self.terms(pairing.seats) {
                for (column, column_sign) in self.terms(pairing.seats) {
                    cells[row][column] += weight * row_sign * column_sign;
                }
            }
        }
        // Raising all the strengths together changes nothing. This term holds their sum where it is.
        let anchor = |row: usize| f64::from(row < self.contestants);
        Cholesky::new(parameters.len(), |row, column| cells[row][column] + anchor(row) * anchor(column))
    }

    /// The variance of each strength about the mean of them all.
    fn variances(&self, parameters: &[f64], has_imaginary_draws: bool) -> Vec<f64> {
        // What each block of seeds adds to the gradient, for each parameter.
        let blocks = self.pairings[0].score.residuals.len();
        let mut residuals = vec![vec![0.0; blocks]; parameters.len()];
        for Pairing { seats, score, .. } in &self.pairings {
            for (at, sign) in self.terms(*seats) {
                let weight = sign * score.matches as f64;
                residuals[at].iter_mut().zip(&score.residuals).for_each(|(sum, residual)| *sum += weight * residual);
            }
        }
        let information = self.information(parameters);
        let variance_of = |contestant: usize| {
            let mut contrast = vec![-1.0 / self.contestants as f64; self.contestants];
            contrast[contestant] += 1.0;
            contrast.push(0.0);
            let influence = information.solve(contrast.clone());
            let mut errors = vec![0.0; blocks];
            for (weight, residuals) in influence.iter().zip(&residuals) {
                errors.iter_mut().zip(residuals).for_each(|(error, residual)| *error += weight * residual);
            }
            let sandwich = dot(&errors, &errors);
            // Scores that never vary leave no residual, and the sandwich estimate would claim certainty. The variance
            // from Fisher's information is then its floor.
            let may_understate = has_imaginary_draws || sandwich < LEAST_VARIANCE;
            if may_understate { sandwich.max(dot(&contrast, &influence)) } else { sandwich }
        };
        (0..self.contestants).map(variance_of).collect()
    }
}

fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ratings for the first seat's scores over 100 matches each.
    fn ratings<const N: usize>(scores: [[f64; N]; N]) -> Vec<f64> {
        let table = ScoreTable::new(N, |first, second| Score::of_matches(&[scores[first][second]; 100], 100));
        rate(&table).unwrap().iter().map(|elo| (elo.points * 10.0).round() / 10.0).collect()
    }

    #[test]
    fn a_cycle_with_a_clone_has_its_published_ratings() {
        let scores = [[0.5, 0.9, 0.1, 0.1], [0.1, 0.5, 0.9, 0.9], [0.9, 0.1, 0.5, 0.5], [0.9, 0.1, 0.5, 0.5]];
        assert_eq!(ratings(scores), [-71.9, 71.9, 0.0, 0.0]);
    }

    #[test]
    fn the_seat_is_told_from_strength() {
        // Odds of 10 to 1 between the two, and of 2 to 1 for the first seat.
        assert_eq!(ratings([[2.0 / 3.0, 20.0 / 21.0], [2.0 / 12.0, 2.0 / 3.0]]), [200.0, -200.0]);
    }

    #[test]
    fn ratings_stay_finite_when_a_contestant_or_a_seat_wins_everything() {
        let ratings_with_winner = ratings([[0.5, 1.0, 1.0], [0.0, 0.5, 0.6], [0.0, 0.4, 0.5]]);
        assert!((600.0..1000.0).contains(&ratings_with_winner[0]), "{ratings_with_winner:?}");
        assert!((ratings_with_winner[1] - ratings_with_winner[2] - 70.4).abs() < 1.0);
        assert_eq!(ratings([[1.0; 3]; 3]), [0.0; 3]);
        // Neither wins everything, yet strength and seat can grow together without end.
        assert!(ratings([[1.0, 1.0], [0.5, 1.0]])[0] < 1000.0);
    }
}
