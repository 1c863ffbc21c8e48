//! Maximises the acquisition function over the search space. No match is played here.
//!
//! The values that meet narrow bands lie along thin seams, which random steps would miss. So each step of a hill climb
//! moves one parameter, and the others then make up for it by the Gauss-Newton method. Last, the numbers are rounded.

use super::acquisition::{Acquisition, Prediction};
use super::problem::Problem;
use super::space::{self, Candidate, Change, Dimension};
use super::statistic::excess;
use super::surrogate::Surrogate;
use crate::model::Stream;
use crate::stats::algebra::{Cholesky, dot};

/// The random places that are considered as starts, besides those given.
const RANDOM_STARTS: usize = 8;
/// The steps of a climb, for each dimension.
const STEPS_A_DIMENSION: usize = 12;
/// The most steps of a climb.
const MOST_STEPS: usize = 96;

pub(super) struct AcquisitionOptimizer<'a> {
    pub problem: &'a Problem<'a>,
    pub surrogate: &'a Surrogate<'a, 'a>,
    pub acquisition: Acquisition,
    /// Whether to take only a few steps, and round without making up for it.
    pub is_hasty: bool,
    pub rng: &'a mut Stream,
    /// Whether to ask the models about every step. That is slow, so it waits until they have refused a candidate.
    pub vets_each_step: bool,
}

struct Scored<'a> {
    coordinates: Vec<f64>,
    prediction: Prediction<'a>,
    score: f64,
}

impl<'a> AcquisitionOptimizer<'a> {
    /// The best candidate that can be played, climbing from the best of these coordinates.
    pub fn maximise(&mut self, starts: &[Vec<f64>]) -> Option<Candidate> {
        let (near, free) = (self.surrogate.predict(&starts[0]), vec![true; starts[0].len()]);
        let mut best = Scored { coordinates: Vec::new(), prediction: near.clone(), score: f64::NEG_INFINITY };
        for start in starts {
            self.offer(&mut best, start.to_vec(), 0.0);
            self.offer(&mut best, self.project(start.to_vec(), &free, &near), 0.0);
        }
        for _ in 0..if self.is_hasty { 0 } else { RANDOM_STARTS } {
            let anywhere = self.problem.dimensions.iter().map(|dimension| dimension.draw(self.rng.unit())).collect();
            self.offer(&mut best, self.project(anywhere, &free, &near), 0.0);
        }
        let climbed = (best.score > f64::NEG_INFINITY).then(|| self.climb(best))?;
        let candidate = if self.is_hasty {
            let dimensions = self.problem.dimensions.iter().zip(climbed.coordinates);
            dimensions
                .map(|(it, at)| if at == it.original_coordinate { it.original } else { it.roundest_near(at, 0.002) })
                .collect()
        } else {
            self.round(climbed)?
        };
        if self.problem.refusal(&candidate).is_none() {
            return Some(candidate);
        }
        if std::mem::replace(&mut self.vets_each_step, true) { None } else { self.maximise(starts) }
    }

    fn climb(&mut self, mut best: Scored<'a>) -> Scored<'a> {
        let dimensions = &self.problem.dimensions;
        let steps = if self.is_hasty { 4 } else { MOST_STEPS.min(STEPS_A_DIMENSION * dimensions.len()) };
        for moved in (0..dimensions.len()).cycle().take(steps) {
            let mut coordinates = best.coordinates.clone();
            coordinates[moved] = self.perturb(&dimensions[moved], coordinates[moved]);
            // A goal, or ground that is less known, may lie off the seam.
            if self.rng.chance(0.75) {
                let free: Vec<bool> = (0..dimensions.len()).map(|other| other != moved).collect();
                coordinates = self.project(coordinates, &free, &best.prediction);
            }
            self.offer(&mut best, coordinates, 0.0);
        }
        best
    }

    /// Moves a coordinate by anything from a 150th of its range to all of it.
    fn perturb(&mut self, dimension: &Dimension, coordinate: f64) -> f64 {
        if !dimension.is_ordered {
            return dimension.draw(self.rng.unit());
        }
        let stride = libm::exp(self.rng.between(-5.0, 0.0));
        dimension.step(coordinate, if self.rng.chance(0.5) { stride } else { -stride })
    }

    fn score(&self, prediction: &Prediction, coordinates: &[f64], digits: f64) -> f64 {
        let distance = space::distance(&self.problem.dimensions, coordinates);
        prediction.score(self.acquisition, Change { distance, digits })
    }

    fn candidate(&self, coordinates: &[f64]) -> Candidate {
        self.problem.dimensions.iter().zip(coordinates).map(|(dimension, &at)| dimension.number(at)).collect()
    }

    /// Makes these coordinates the `best` if they are better, and returns whether they were.
    fn offer(&self, best: &mut Scored<'a>, coordinates: Vec<f64>, digits: f64) -> bool {
        if coordinates == best.coordinates {
            return false;
        }
        let prediction = self.surrogate.predict(&coordinates);
        let score = self.score(&prediction, &coordinates, digits);
        let is_refused = || self.vets_each_step && self.problem.refusal(&self.candidate(&coordinates)).is_some();
        let is_better = score > best.score && !is_refused();
        if is_better {
            *best = Scored { coordinates, prediction, score };
        }
        is_better
    }

    /// Moves the `free` dimensions as little as brings every statistic well inside its band. The errors to allow for
    /// are those of a candidate that is `near`.
    fn project(&self, mut coordinates: Vec<f64>, free: &[bool], near: &Prediction) -> Vec<f64> {
        let dimensions = &self.problem.dimensions;
        // A parameter that has moved already goes on more readily, so that few are touched.
        let mobility = |(nth, dimension): (usize, &Dimension)| {
            let moved = (coordinates[nth] - dimension.original_coordinate).abs();
            if free[nth] && dimension.is_ordered { (moved + 0.02).sqrt() } else { 0.0 }
        };
        let mobilities: Vec<f64> = dimensions.iter().enumerate().map(mobility).collect();
        for _ in 0..3 {
            let Some(steps) = self.gauss_newton_step(&coordinates, &mobilities, near) else { break };
            for (nth, step) in steps.into_iter().enumerate().filter(|(_, step)| step.is_normal()) {
                coordinates[nth] = dimensions[nth].allowed(coordinates[nth] + step);
            }
        }
        coordinates
    }

    /// The least step, measured against the `mobilities`, that the gradients expect to bring every statistic well
    /// inside its band. `None` if they are there already, or if nothing can move.
    fn gauss_newton_step(&self, coordinates: &[f64], mobilities: &[f64], near: &Prediction) -> Option<Vec<f64>> {
        mobilities.iter().find(|&&mobility| mobility > 0.0)?;
        let (mut jacobian, mut residuals) = (Vec::<Vec<f64>>::new(), Vec::new());
        for (output, (criterion, estimate)) in
            self.surrogate.outputs.iter().zip(&near.0).filter(|(_, (it, _))| it.is_band())
        {
            let ((level, gradient), [low, high]) = (output.level_and_gradient(coordinates), criterion.aim);
            let inset = (2.0 * estimate.error + 1e-4).min((high - low) / 2.0);
            let (miss, tolerance) = (excess([low + inset, high - inset], level), estimate.error + inset + 1e-6);
            if miss != 0.0 {
                jacobian.push(
                    gradient.iter().zip(mobilities).map(|(slope, mobility)| slope * mobility / tolerance).collect(),
                );
                residuals.push(-miss / tolerance);
            }
        }
        residuals.iter().find(|residual| residual.abs() >= 0.05)?;
        // The ridge shortens a step that the gradients can only just account for.
        let gram =
            |row: usize, column: usize| dot(&jacobian[row], &jacobian[column]) + if row == column { 0.3 } else { 0.0 };
        let multipliers = Cholesky::new(jacobian.len(), gram).solve(residuals);
        let pull_on =
            |nth: usize| jacobian.iter().zip(&multipliers).map(|(row, multiplier)| row[nth] * multiplier).sum::<f64>();
        Some(mobilities.iter().enumerate().map(|(nth, mobility)| mobility * pull_on(nth)).collect())
    }

    /// Fixes the dimensions that have moved one at a time, the coarse ones first. Each goes back to its original value,
    /// or to the round number that does best once the rest have made up for it.
    fn round(&self, mut current: Scored<'a>) -> Option<Candidate> {
        let dimensions = &self.problem.dimensions;
        let (mut candidate, mut digits_so_far) = (self.candidate(&current.coordinates), 0.0);
        let moved = |nth: usize| (current.coordinates[nth] - dimensions[nth].original_coordinate).abs();
        let mut free: Vec<bool> =
            (0..dimensions.len()).map(|nth| dimensions[nth].is_fine && moved(nth) > 0.0).collect();
        let mut order: Vec<usize> = (0..dimensions.len()).filter(|&nth| moved(nth) > 0.0).collect();
        order.sort_by_key(|&nth| free[nth]);
        for nth in order {
            let dimension = &dimensions[nth];
            let mut best =
                Scored { coordinates: Vec::new(), prediction: current.prediction.clone(), score: f64::NEG_INFINITY };
            let roundings =
                if dimension.is_fine { dimension.roundings(current.coordinates[nth]) } else { vec![candidate[nth]] };
            free[nth] = false;
            for number in [dimension.original].into_iter().chain(roundings) {
                let digits = digits_so_far + dimension.digits(number);
                // A longer number is tried only if it would win by losing nothing else.
                if self.score(&current.prediction, &current.coordinates, digits) > best.score {
                    let rounded = space::with(&current.coordinates, nth, dimension.coordinate(number));
                    let projected = self.project(rounded.clone(), &free, &current.prediction);
                    if self.offer(&mut best, projected, digits) | self.offer(&mut best, rounded, digits) {
                        candidate[nth] = number;
                    }
                }
            }
            current = (best.score > f64::NEG_INFINITY).then_some(best)?;
            digits_so_far += dimension.digits(candidate[nth]);
        }
        Some(candidate)
    }
}
