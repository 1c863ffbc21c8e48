//! Gaussian-process regression of one statistic on the parameters.
//!
//! Each trial's noise is that of its own number of seeds, so many candidates of a few matches each add up to one
//! precise answer.

use super::kernel::{Hyperparameters, Input, Kernel};
use super::transform::Transform;
use crate::stats::algebra::{Cholesky, dot};
use crate::study::tune::space::Dimension;
use crate::study::tune::statistic::Observation;

/// The standard deviation of one seed's level that is assumed before any is seen. It counts as half a seed.
const PRIOR_NOISE: f64 = 0.2;
/// In judging one trial's noise, the noise of all the trials counts as this many of its own seeds.
const POOLED_SEEDS: f64 = 20.0;
/// The step by which a hyperparameter is moved, in standard deviations of its prior.
const HYPERPARAMETER_STEP: f64 = 0.5;

/// A level, and its standard error.
#[derive(Debug, Clone, Copy)]
pub(in crate::study::tune) struct Estimate {
    pub level: f64,
    pub error: f64,
}

/// What a process is fitted to.
pub(super) struct TrainingData<'a> {
    pub dimensions: &'a [Dimension],
    pub transform: Transform,
    pub is_random: bool,
    /// How many matches each seed adds to a share.
    pub matches_a_seed: f64,
    /// The coordinates of each trial that has a value, with that value.
    pub observations: Vec<(&'a [f64], Observation)>,
}

pub(super) struct GaussianProcess<'a> {
    kernel: Kernel,
    inputs: Vec<Input<'a>>,
    prior_mean: f64,
    covariances: Cholesky,
    weights: Vec<f64>,
    /// Minus twice the logarithm of the posterior density of the hyperparameters, up to a constant.
    deviance: f64,
}

impl<'a> TrainingData<'a> {
    /// The standard deviation of one seed's level. For a share, it is that at the level `near`.
    pub fn noise(&self, near: f64) -> f64 {
        if !self.is_random {
            return 0.0;
        } else if self.transform == Transform::Logit {
            return 1.0 / (self.transform.tangent(near).1 * self.matches_a_seed).sqrt();
        }
        let variances = self.observations.iter().map(|&(_, observation)| self.own_variance(observation));
        let (squares, freedom) =
            variances.fold((0.0, 0.0), |(sum, all), (own, freedom)| (sum + own * freedom, all + freedom));
        // What has not varied in three repeats is taken to have no noise, as a price has none.
        if squares == 0.0 && freedom >= 3.0 {
            return 0.0;
        }
        ((squares + 0.5 * PRIOR_NOISE * PRIOR_NOISE) / (freedom + 0.5)).sqrt()
    }

    /// The variance of one seed's level by a trial's own matches, and its degrees of freedom.
    fn own_variance(&self, observation: Observation) -> (f64, f64) {
        let sd = observation.sd / self.transform.tangent(self.transform.level(observation.value)).1;
        if (sd * sd).is_finite() { (sd * sd, observation.seeds - 1.0) } else { (0.0, 0.0) }
    }

    /// Fits the process, and on the way moves each hyperparameter that `to_learn` lists towards a likelier value.
    pub fn fit(&self, noise: f64, hyperparameters: &mut Hyperparameters, to_learn: &[usize]) -> GaussianProcess<'a> {
        let levels = if self.is_random && self.transform == Transform::Logit {
            self.levels_of_shares(hyperparameters)
        } else {
            self.observations.iter().map(|&(_, observation)| self.level(observation, noise)).collect()
        };
        let mut process = self.condition(&levels, hyperparameters);
        for &nth in to_learn {
            for step in [HYPERPARAMETER_STEP, -HYPERPARAMETER_STEP] {
                let mut moved = hyperparameters.clone();
                moved.0[nth] += step;
                let other = self.condition(&levels, &moved);
                if other.deviance < process.deviance {
                    (process, *hyperparameters) = (other, moved);
                    break;
                }
            }
        }
        process
    }

    fn level(&self, observation: Observation, noise: f64) -> Estimate {
        let (own, freedom) = self.own_variance(observation);
        let variance = (own * freedom + POOLED_SEEDS * noise * noise) / (freedom + POOLED_SEEDS);
        Estimate { level: self.transform.level(observation.value), error: (variance / observation.seeds).sqrt() }
    }

    /// A few wins in a row have no finite odds. So each share is put on the scale along the tangent at its fitted
    /// level, and the process is fitted again (the Laplace approximation, by Fisher scoring).
    fn levels_of_shares(&self, hyperparameters: &Hyperparameters) -> Vec<Estimate> {
        let (mut fitted, mut levels) = (Vec::new(), Vec::new());
        for (_, Observation { value, seeds, .. }) in &self.observations {
            let matches = seeds * self.matches_a_seed;
            let level = self.transform.level((value * matches + 0.5) / (matches + 1.0));
            fitted.push(level);
            levels.push(Estimate { level, error: 1.0 / (self.transform.tangent(level).1 * matches).sqrt() });
        }
        for _ in 0..4 {
            let weights = self.condition(&levels, hyperparameters).weights;
            for (nth, (_, Observation { value, seeds, .. })) in self.observations.iter().enumerate() {
                let mean = levels[nth].level - weights[nth] * levels[nth].error * levels[nth].error;
                // A limit on the step keeps Newton's method from overshooting.
                fitted[nth] += (mean - fitted[nth]).clamp(-3.0, 3.0);
                let (expected, slope) = self.transform.tangent(fitted[nth]);
                let error = 1.0 / (slope * seeds * self.matches_a_seed).sqrt();
                levels[nth] = Estimate { level: fitted[nth] + (value - expected) / slope, error };
            }
        }
        levels
    }

    fn condition(&self, levels: &[Estimate], hyperparameters: &Hyperparameters) -> GaussianProcess<'a> {
        let kernel = Kernel::new(self.dimensions, self.transform.steepness(), hyperparameters);
        let inputs: Vec<Input> = self.observations.iter().map(|(coordinates, _)| kernel.input(coordinates)).collect();
        let covariances = Cholesky::new(levels.len(), |row, column| {
            let noise = if row == column { levels[row].error * levels[row].error + 1e-12 } else { 0.0 };
            kernel.covariance(inputs[row], inputs[column]) + noise
        });
        let prior_mean = levels.first().filter(|_| self.transform != Transform::Logit).map_or(0.0, |first| first.level);
        let residuals: Vec<f64> = levels.iter().map(|estimate| estimate.level - prior_mean).collect();
        let weights = covariances.solve(residuals.clone());
        let deviance = dot(&residuals, &weights) + covariances.log_determinant() + hyperparameters.deviance();
        GaussianProcess { kernel, inputs, prior_mean, covariances, weights, deviance }
    }
}

impl GaussianProcess<'_> {
    pub fn predict(&self, coordinates: &[f64]) -> Estimate {
        let here = self.kernel.input(coordinates);
        let mut covariances: Vec<f64> = self.inputs.iter().map(|&there| self.kernel.covariance(here, there)).collect();
        let level = self.prior_mean + dot(&covariances, &self.weights);
        self.covariances.whiten(&mut covariances);
        let variance = self.kernel.covariance(here, here) - dot(&covariances, &covariances);
        Estimate { level, error: variance.max(1e-14).sqrt() }
    }

    pub fn level_and_gradient(&self, coordinates: &[f64]) -> (f64, Vec<f64>) {
        let (sum, gradient) = self.kernel.sum_and_gradient(self.kernel.input(coordinates), &self.inputs, &self.weights);
        (self.prior_mean + sum, gradient)
    }
}
