//! The surrogate: it predicts the results of any candidate, from the matches of all that have been played.
//!
//! Each statistic is put on its own scale ([`transform`]) and gets a Gaussian process ([`process`], [`kernel`]).
//! Only so many statistics and trials take part in one step ([`subset`]).

mod kernel;
mod process;
mod subset;
#[cfg(test)]
mod tests;
mod transform;

use rayon::prelude::*;

use self::kernel::Hyperparameters;
pub(super) use self::process::Estimate;
use self::process::{GaussianProcess, TrainingData};
use self::subset::Subject;
use self::transform::Transform;
use super::acquisition::{Criterion, Prediction};
use super::problem::Problem;
use super::statistic::Observation;
use super::trials::{Trial, Trials};

/// The hyperparameters that a fit learns are this many over the square of its trials, and at least one.
const LEARNING_WORK: usize = 4000;
/// A trial's result that is the same on this many seeds, or missing on all, is taken to be so on any.
const STEADY_SEEDS: u32 = 32;

/// Keeps each statistic's hyperparameters from one step to the next, and improves a few of them at each.
pub(super) struct Learner {
    hyperparameters: Vec<Hyperparameters>,
    /// How many have had their turn.
    turns: usize,
}

/// It borrows from the problem for `'p`, and from the trials for `'t`.
pub(super) struct Surrogate<'p, 't> {
    pub outputs: Vec<Output<'p, 't>>,
    /// The trials that it was fitted to.
    pub trials: Vec<usize>,
}

/// The model of one statistic.
pub(super) struct Output<'p, 't> {
    criterion: Criterion<'p>,
    /// Its place among the statistics.
    index: usize,
    transform: Transform,
    process: GaussianProcess<'t>,
}

impl Learner {
    pub fn new(problem: &Problem) -> Self {
        let median = Hyperparameters::median(problem.dimensions.len());
        Self { hyperparameters: vec![median; problem.statistics.len()], turns: 0 }
    }

    /// Fits the surrogate to the `incumbent`, the `recent` trials, and those nearest the targets.
    pub fn fit<'p, 't>(&mut self, trials: &'t Trials<'p>, incumbent: usize, recent: &[usize]) -> Surrogate<'p, 't> {
        let problem = trials.problem;
        let subjects = subset::subjects(trials, &trials.all[incumbent], recent);
        let training = subset::training_trials(trials, &subjects, &[recent, &[incumbent]].concat());
        let count = self.hyperparameters[0].0.len();
        let turns = (LEARNING_WORK / (training.len() * training.len())).clamp(1, count);
        let to_learn: Vec<usize> = (self.turns..self.turns + turns).map(|turn| turn % count).collect();
        self.turns += turns;

        let fit = |&Subject { index, statistic, transform, bounds }: &Subject<'p>| {
            let trials = training.iter().map(|&trial| &trials.all[trial]);
            let observations = trials.map(|trial| (&*trial.coordinates, trial.observations[index]));
            let data = TrainingData {
                dimensions: &problem.dimensions,
                transform,
                is_random: problem.is_random,
                matches_a_seed: statistic.share_of.unwrap_or(1.0),
                observations: observations.filter(|(_, observation)| !observation.value.is_nan()).collect(),
            };
            // A share is noisiest at a half, which is level 0.
            let noise = data.noise(0f64.max(bounds[0]).min(bounds[1]));
            let mut learnt = self.hyperparameters[index].clone();
            let process = data.fit(noise, &mut learnt, &to_learn);
            let criterion =
                Criterion::new(statistic, bounds, noise, transform.steepness(), problem.confirming_seeds(statistic));
            (Output { criterion, index, transform, process }, learnt)
        };
        let (outputs, learnt): (Vec<_>, Vec<_>) = problem.context.install(|| subjects.par_iter().map(fit).unzip());
        outputs.iter().zip(learnt).for_each(|(output, learnt)| self.hyperparameters[output.index] = learnt);
        Surrogate { outputs, trials: training }
    }
}

impl<'p> Surrogate<'p, '_> {
    /// Whether its predictions are so slow that a search which has stalled should ask for few.
    pub fn is_large(&self) -> bool {
        self.outputs.len() * self.trials.len() > 1500
    }

    /// The prediction for coordinates that have not been played.
    pub fn predict(&self, coordinates: &[f64]) -> Prediction<'p> {
        Prediction(self.outputs.iter().map(|output| (output.criterion, output.process.predict(coordinates))).collect())
    }

    /// The prediction for a trial that has been played.
    pub fn review(&self, trial: &Trial, is_random: bool) -> Prediction<'p> {
        Prediction(self.outputs.iter().map(|output| (output.criterion, output.review(trial, is_random))).collect())
    }
}

impl Output<'_, '_> {
    pub fn level_and_gradient(&self, coordinates: &[f64]) -> (f64, Vec<f64>) {
        self.process.level_and_gradient(coordinates)
    }

    /// A trial's own value stands wherever more matches would not change it.
    fn review(&self, trial: &Trial, is_random: bool) -> Estimate {
        let Observation { value, sd, .. } = trial.observations[self.index];
        let never_varied = value.is_nan() || sd == 0.0 && self.transform != Transform::Logit;
        let is_steady = never_varied && trial.matches.seeds >= STEADY_SEEDS;
        if !is_random || is_steady || self.criterion.noise == 0.0 && !value.is_nan() {
            Estimate { level: self.transform.level(value), error: 0.0 }
        } else {
            self.process.predict(&trial.coordinates)
        }
    }
}
