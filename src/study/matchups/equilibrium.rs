//! The Nash equilibrium of greatest entropy, for a game in which both players pick from the same contestants.
//!
//! Let A be the matrix of advantages: each score less 0.5, so that A is antisymmetric. A mix p of contestants is an
//! equilibrium if no contestant has an advantage against it, that is A p <= 0. These mixes form a polytope.
//!
//! 1. The simplex method finds that polytope, as the optimal face of a linear program. Mostly it is a single point.
//! 2. If it is not, as where two contestants are clones, more pivots find a point inside it.
//! 3. From there a primal-dual interior-point method climbs to the greatest entropy.

use super::simplex::{TOLERANCE, Tableau};
use crate::stats::algebra::{Cholesky, dot};

/// Added to advantages that are scaled to lie from -1 to 1, this makes every payoff positive.
const SHIFT: f64 = 2.0;
/// If some contestant has a greater scaled advantage than this against the answer, rounding has spoilt the answer.
const MOST_ADVANTAGE_LEFT: f64 = 1e-6;
/// The interior-point method ends at this weight of the barrier. The error in a share is then at most its square root.
const LEAST_BARRIER: f64 = 1e-14;
/// The centring parameter: each step's barrier weight, as a share of the duality gap.
const BARRIER_DECAY: f64 = 0.1;
/// The share of the way to the polytope's edge that one step may go.
const LONGEST_STEP: f64 = 0.95;
const MOST_STEPS: usize = 200;

/// How often each contestant is picked, given the advantage of each row over each column.
///
/// A contestant that is in no equilibrium gets exactly 0. `None` if rounding errors keep it from being found.
pub(super) fn equilibrium(advantages: &[Vec<f64>]) -> Option<Vec<f64>> {
    let count = advantages.len();
    // No mix has more entropy than the even one.
    if advantages.iter().all(|row| row.iter().sum::<f64>() <= TOLERANCE / 1000.0) {
        return Some(vec![1.0 / count as f64; count]);
    }
    let scale = advantages.iter().flatten().fold(0.0, |largest, cell| if *cell > largest { *cell } else { largest });
    // With (A + SHIFT) p <= SHIFT, the sum of p is at most 1, and it is 1 exactly at the equilibria.
    let payoffs = advantages.iter().map(|row| row.iter().map(|advantage| advantage / scale + SHIFT).collect());
    let mut tableau = Tableau::new(payoffs, SHIFT);
    let is_share = |variable| variable < count;
    tableau.maximise_sum(is_share)?;
    tableau.keep_optimal_face();

    let mut values = interior_point(&mut tableau)?;
    if !tableau.columns.is_empty() {
        maximise_entropy(&tableau, &mut values, is_share);
    }
    let total: f64 = values[..count].iter().sum();
    let shares: Vec<f64> = values[..count].iter().map(|value| value / total).collect();
    advantages.iter().all(|row| dot(row, &shares) <= MOST_ADVANTAGE_LEFT * scale).then_some(shares)
}

/// A point in the polytope's relative interior, where only the variables that are 0 all over the polytope are 0. Those
/// are removed from the tableau.
///
/// It is the mean of some vertices, each chosen to raise the variables that were 0 at all the earlier ones.
fn interior_point(tableau: &mut Tableau) -> Option<Vec<f64>> {
    let mut sums = tableau.vertex();
    let mut vertices = 1.0;
    while !tableau.columns.is_empty() {
        tableau.maximise_sum(|variable| sums[variable] == 0.0)?;
        let vertex = tableau.vertex();
        if !sums.iter().zip(&vertex).any(|(sum, value)| *sum == 0.0 && *value > 0.0) {
            tableau.remove_zero_variables(|variable| sums[variable] == 0.0);
            break;
        }
        sums.iter_mut().zip(vertex).for_each(|(sum, value)| *sum += value);
        vertices += 1.0;
    }
    Some(sums.into_iter().map(|sum| sum / vertices).collect())
}

/// Moves `values` from inside the polytope to where the entropy of the shares is greatest.
///
/// Each step is Newton's for the entropy plus `barrier` times the sum of the logarithms of all the variables.
fn maximise_entropy(tableau: &Tableau, values: &mut [f64], is_share: impl Fn(usize) -> bool) {
    let rows = tableau.rows.iter().map(|row| row.variable);
    let variables: Vec<usize> = tableau.columns.iter().map(|column| column.variable).chain(rows).collect();
    // The Lagrange multiplier of each variable's bound at 0.
    let mut multipliers = vec![1.0; values.len()];
    let mut slopes = vec![0.0; values.len()];
    let mut curvatures = vec![0.0; values.len()];
    for _ in 0..MOST_STEPS {
        let gap = variables.iter().map(|&at| multipliers[at] * values[at]).sum::<f64>() / variables.len() as f64;
        let barrier = LEAST_BARRIER.max(BARRIER_DECAY * gap);
        for &at in &variables {
            let entropy_weight = f64::from(is_share(at));
            slopes[at] = barrier / values[at] - entropy_weight * (libm::log(values[at]) + 1.0);
            curvatures[at] = (multipliers[at] + entropy_weight) / values[at];
        }
        let changes = newton_step(tableau, &slopes, &curvatures);
        let multiplier_change =
            |(&at, change): (&usize, &f64)| (barrier - multipliers[at] * change) / values[at] - multipliers[at];
        let multiplier_changes: Vec<f64> = variables.iter().zip(&changes).map(multiplier_change).collect();
        advance(values, &variables, &changes);
        advance(&mut multipliers, &variables, &multiplier_changes);
        if barrier == LEAST_BARRIER && changes.iter().all(|change| change.abs() < TOLERANCE) {
            break;
        }
    }
}

/// Newton's step for an objective with these first derivatives, and these second derivatives with their sign changed.
///
/// It lists the change in the variable of each column, and then in that of each row.
fn newton_step(tableau: &Tableau, slopes: &[f64], curvatures: &[f64]) -> Vec<f64> {
    let mut gradient = Vec::new();
    // Only the lower triangle is kept.
    let mut hessian = Vec::new();
    for (index, column) in tableau.columns.iter().enumerate() {
        gradient.push(slopes[column.variable]);
        hessian.push(vec![0.0; index + 1]);
        hessian[index][index] = curvatures[column.variable];
    }
    for row in &tableau.rows {
        for (index, &cell) in row.coefficients.iter().enumerate().filter(|(_, cell)| cell.abs() > TOLERANCE / 1000.0) {
            gradient[index] -= slopes[row.variable] * cell;
            let weight = curvatures[row.variable] * cell;
            hessian[index].iter_mut().zip(&row.coefficients).for_each(|(sum, other)| *sum += weight * other);
        }
    }
    let of_columns = Cholesky::new(gradient.len(), |row, column| hessian[row][column]).solve(gradient);
    let of_rows = tableau.rows.iter().map(|row| -dot(&row.coefficients, &of_columns));
    of_columns.iter().copied().chain(of_rows).collect()
}

/// Adds `changes` to the values of `variables`. The step is shortened if need be, to keep every value above 0.
fn advance(values: &mut [f64], variables: &[usize], changes: &[f64]) {
    let falling = variables.iter().zip(changes).filter(|(_, change)| **change < 0.0);
    let length = falling.map(|(&at, change)| -LONGEST_STEP * values[at] / change).fold(1.0, f64::min);
    variables.iter().zip(changes).for_each(|(&at, change)| values[at] += length * change);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Stream;

    #[track_caller]
    fn assert_picks<const N: usize>(scores: [[f64; N]; N], expected: [f64; N]) {
        let shares = equilibrium(&scores.map(|row| row.map(|score| score - 0.5).to_vec())).unwrap();
        assert!(shares.iter().zip(expected).all(|(share, expected)| (share - expected).abs() < 1e-6), "{shares:?}");
    }

    #[test]
    fn the_best_average_is_not_the_most_picked() {
        assert_picks([[0.5, 0.3, 0.9], [0.7, 0.5, 0.4], [0.1, 0.6, 0.5]], [1.0 / 7.0, 4.0 / 7.0, 2.0 / 7.0]);
    }

    #[test]
    fn clones_split_their_share() {
        let scores = [[0.5, 0.9, 0.1, 0.1], [0.1, 0.5, 0.9, 0.9], [0.9, 0.1, 0.5, 0.5], [0.9, 0.1, 0.5, 0.5]];
        assert_picks(scores, [1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0, 1.0 / 6.0]);
    }

    #[test]
    fn a_contestant_that_is_never_picked_still_limits_the_mix() {
        // The first two draw. The third would profit if the second had over a quarter of the picks.
        assert_picks([[0.5, 0.5, 0.6], [0.5, 0.5, 0.2], [0.4, 0.8, 0.5]], [0.75, 0.25, 0.0]);
    }

    #[test]
    fn tables_full_of_ties_have_one_answer_in_any_order() {
        let mut stream = Stream::new(1, "tables");
        for count in (2..14).cycle().take(1200).chain([40; 10]) {
            let draw_chance = stream.unit();
            let mut advantages = vec![vec![0.0; count]; count];
            for (row, column) in (0..count).flat_map(|row| (0..row).map(move |column| (row, column))) {
                let advantage = if stream.chance(draw_chance) { 0.0 } else { f64::from(stream.below(5)) / 4.0 - 0.5 };
                (advantages[row][column], advantages[column][row]) = (advantage, -advantage);
            }
            let reversed: Vec<Vec<f64>> =
                advantages.iter().rev().map(|row| row.iter().rev().copied().collect()).collect();
            let [shares, reversed_shares] = [&advantages, &reversed].map(|table| equilibrium(table).unwrap());
            let agree = shares.iter().zip(reversed_shares.iter().rev()).all(|(a, b)| (a - b).abs() < 1e-6);
            assert!(agree, "{advantages:?}: {shares:?} and {reversed_shares:?}");
        }
    }
}
