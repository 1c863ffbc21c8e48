//! The scores of one table of matchups, kept so that any figure made from them has a standard error.
//!
//! All pairings play the same seeds, so their errors are correlated, and the seed is the unit of sampling. Each figure
//! keeps what each seed adds to its error: its residuals. The residuals of a weighted sum of figures are the weighted
//! sum of their residuals, and a figure's variance is the sum of their squares. This is the cluster-robust variance.
//! It stays right when pairings have different seeds, as with failed matches and `run.precision`, and when the game
//! does not repeat.
//!
//! To bound memory, a run of many seeds groups them into a fixed number of blocks, and keeps a residual for each block.

use crate::stats::algebra::dot;
use crate::stats::interval::wilson_of_effective;

/// A standard error below this is rounding error, and means that every match gave the same score.
const LEAST_STANDARD_ERROR: f64 = 1e-12;

/// A mean score, from 0 to 1.
#[derive(Debug, Clone, Default)]
pub(super) struct Score {
    pub mean: f64,
    /// How many matches it rests on.
    pub matches: u64,
    /// The fewest seeds that any of its parts rests on.
    pub seeds: u64,
    /// The fewest blocks of seeds that any of its parts rests on.
    pub blocks: u64,
    /// What each block adds to the error of the mean.
    pub residuals: Vec<f64>,
}

impl Score {
    /// The mean of one point's scores, given in seed order with NaN for a seed that has none. `None` if none has.
    pub fn of_matches(scores: &[f64], blocks: usize) -> Option<Self> {
        let mut sums = vec![0.0; blocks];
        let mut counts = vec![0u64; blocks];
        for (block, score) in (0..blocks).cycle().zip(scores).filter(|(_, score)| !score.is_nan()) {
            sums[block] += score;
            counts[block] += 1;
        }
        let matches = Some(counts.iter().sum::<u64>()).filter(|matches| *matches > 0)?;
        let mean = sums.iter().sum::<f64>() / matches as f64;
        let used_blocks = counts.iter().filter(|count| **count > 0).count() as f64;
        // Bessel's correction, as the mean was fitted to these same blocks.
        let scale = (used_blocks / (used_blocks - 1.0).max(1.0)).sqrt() / matches as f64;
        let residuals = sums.iter().zip(&counts).map(|(sum, count)| (sum - mean * *count as f64) * scale).collect();
        Some(Self { mean, matches, seeds: matches, blocks: used_blocks as u64, residuals })
    }

    /// The mean of some scores, each with the same weight. `None` if there is none, or if any is `None`.
    pub fn mean_of<'a>(parts: impl IntoIterator<Item = Option<&'a Self>>) -> Option<Self> {
        let mut parts = parts.into_iter();
        let mut total = parts.next()??.clone();
        let mut count = 1.0;
        for part in parts {
            let part = part?;
            count += 1.0;
            total.mean += part.mean;
            total.matches += part.matches;
            total.seeds = total.seeds.min(part.seeds);
            total.blocks = total.blocks.min(part.blocks);
            total.residuals.iter_mut().zip(&part.residuals).for_each(|(sum, residual)| *sum += residual);
        }
        total.mean /= count;
        total.residuals.iter_mut().for_each(|residual| *residual /= count);
        Some(total)
    }

    /// The same matches, as the other side scores them.
    pub fn opposite(&self) -> Self {
        let residuals = self.residuals.iter().map(|residual| -residual).collect();
        Self { mean: 1.0 - self.mean, residuals, ..*self }
    }

    /// The interval of the true mean, given Student's t for some degrees of freedom. NaN if one seed is all there is.
    pub fn interval(&self, t_for: impl Fn(u64) -> f64) -> [f64; 2] {
        if self.blocks < 2 {
            return [f64::NAN; 2];
        }
        let t = t_for(self.blocks - 1);
        let variance = dot(&self.residuals, &self.residuals);
        if variance.sqrt() < LEAST_STANDARD_ERROR {
            // Every seed gave the same score. Wilson's upper bound for 0 in `seeds` trials is the share of other seeds
            // that might yet differ, and those may score anything from 0 to 1.
            let [_, unseen_share] = wilson_of_effective(0.0, self.seeds as f64, t);
            return [self.mean * (1.0 - unseen_share), self.mean + (1.0 - self.mean) * unseen_share];
        }
        // Wilson's interval, for as many coin tosses as would have this variance, stays within 0 and 1.
        wilson_of_effective(self.mean, self.mean * (1.0 - self.mean) / variance, t)
    }
}

/// A figure for each ordered pair of some contestants, where there is one.
pub(super) struct ScoreTable {
    pub contestants: usize,
    scores: Vec<Option<Score>>,
}

impl ScoreTable {
    pub fn new(contestants: usize, mut score: impl FnMut(usize, usize) -> Option<Score>) -> Self {
        let scores = (0..contestants * contestants).map(|at| score(at / contestants, at % contestants)).collect();
        Self { contestants, scores }
    }

    pub fn get(&self, row: usize, column: usize) -> Option<&Score> {
        self.scores[row * self.contestants + column].as_ref()
    }

    /// Every score that there is, with its row and column.
    pub fn iter(&self) -> impl Iterator<Item = ([usize; 2], &Score)> {
        let scores = self.scores.iter().enumerate();
        scores.filter_map(|(at, score)| Some(([at / self.contestants, at % self.contestants], score.as_ref()?)))
    }

    /// Those of [`Self::iter`] whose pair also has a score with the seats swapped. A pair that played only one way
    /// round cannot tell a contestant's strength from the seat's advantage.
    pub fn played_both_ways(&self) -> impl Iterator<Item = ([usize; 2], &Score)> {
        self.iter().filter(|([first, second], _)| self.get(*second, *first).is_some())
    }

    /// Turns the first seat's scores into each contestant's score against each other, as the mean over both seats.
    pub fn over_both_seats(&self) -> Self {
        Self::new(self.contestants, |contestant, opponent| {
            let seated_second = self.get(opponent, contestant).filter(|_| contestant != opponent)?.opposite();
            Score::mean_of([self.get(contestant, opponent), Some(&seated_second)])
        })
    }
}
