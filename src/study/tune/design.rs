//! Candidates that are played for what they show, and not because they promise anything.

use super::problem::Problem;
use super::space::{self, Candidate};
use super::trials::{ORIGINAL, Trials};
use crate::scenario::sample::sobol;

/// The first step along each dimension, as a share of its range.
const FIRST_STRIDE: f64 = 0.4;
/// The step to a neighbour, as a share of the range.
const NEIGHBOUR_STRIDE: f64 = 0.05;

/// A step from the scenario's own values along each dimension, towards the middle if that can be played.
pub(super) fn one_at_a_time(trials: &mut Trials) -> Vec<Candidate> {
    let (problem, original) = (trials.problem, trials.all[ORIGINAL].candidate.clone());
    let steps = problem.dimensions.iter().enumerate().filter_map(|(nth, dimension)| {
        let inward = if dimension.original_coordinate > 0.5 { -FIRST_STRIDE } else { FIRST_STRIDE };
        let coordinates = [inward, -inward].map(|stride| dimension.step(dimension.original_coordinate, stride));
        let steps = coordinates.map(|at| space::with(&original, nth, dimension.roundest_near(at, NEIGHBOUR_STRIDE)));
        steps.into_iter().find(|step| *step != original && problem.refusal(step).is_none())
    });
    steps.collect()
}

/// A small step each way along each ordered dimension.
pub(super) fn neighbours(problem: &Problem, candidate: &[f64]) -> Vec<Candidate> {
    let mut neighbours = Vec::new();
    for (nth, dimension) in problem.dimensions.iter().enumerate().filter(|(_, dimension)| dimension.is_ordered) {
        for stride in [NEIGHBOUR_STRIDE, -NEIGHBOUR_STRIDE] {
            let coordinate = dimension.step(dimension.coordinate(candidate[nth]), stride);
            neighbours.push(space::with(candidate, nth, dimension.roundest_near(coordinate, NEIGHBOUR_STRIDE / 2.0)));
        }
    }
    neighbours
}

/// The neighbours that might be better, and each parameter put back to its original value. They are a check on the
/// surrogate, which may have smoothed over a step. Only a goal can gain from a larger change.
pub(super) fn rivals(problem: &Problem, candidate: &[f64]) -> Vec<Candidate> {
    let distance = |candidate: &[f64]| space::Change::of(&problem.dimensions, candidate).distance;
    let mut rivals = neighbours(problem, candidate);
    rivals.retain(|rival| problem.has_goal() || distance(rival) < distance(candidate));
    rivals.extend(problem.dimensions.iter().enumerate().map(|(nth, it)| space::with(candidate, nth, it.original)));
    rivals
}

/// A Sobol sequence over the whole space, drawn in rounds of more and more points.
#[derive(Default)]
pub(super) struct SpaceFilling {
    pub rounds: u32,
    drawn: u32,
}

impl SpaceFilling {
    pub fn draw(&mut self, problem: &Problem, count: u32) -> Vec<Candidate> {
        self.drawn += count;
        let candidate = |point: u32| {
            let dimensions = problem.dimensions.iter().zip(0..);
            dimensions
                .map(|(dimension, nth)| dimension.roundest_near(dimension.draw(sobol(point, nth, 0)), 0.01))
                .collect()
        };
        (self.drawn - count..self.drawn).map(candidate).collect()
    }

    /// The next round's candidates, and the seeds for each. Both grow, as one seed may mislead.
    pub fn next_round(&mut self, problem: &Problem) -> (Vec<Candidate>, u32) {
        self.rounds += 1;
        let candidates = self.draw(problem, (problem.dimensions.len() as u32 + 1) << self.rounds.min(5));
        (candidates, problem.least_seeds.max(1 << (self.rounds / 2).min(4)))
    }
}
