//! Candidates that are played for what they show, and not because they promise anything.

use super::problem::Problem;
use super::space::{self, Candidate, Change};
use crate::scenario::sample::sobol;

/// The first step along each dimension, as a share of its range.
const FIRST_STRIDE: f64 = 0.4;
/// The step to a neighbour, as a share of the range. On a coarse dimension, a neighbour is the next level.
const NEIGHBOUR_STRIDE: f64 = 0.05;
/// The most candidates in a sample. It is a power of two, so that each sample is evenly spread.
const LARGEST_SAMPLE: u32 = 128;

/// A step from the scenario's own values along each dimension, towards the middle if that can be played.
pub(super) fn one_at_a_time(problem: &Problem, original: &[f64]) -> Vec<Candidate> {
    let steps = problem.dimensions.iter().enumerate().filter_map(|(nth, dimension)| {
        let inward = if dimension.original_coordinate > 0.5 { -FIRST_STRIDE } else { FIRST_STRIDE };
        let coordinates = [inward, -inward].map(|stride| dimension.step(dimension.original_coordinate, stride));
        let steps = coordinates.map(|at| space::with(original, nth, dimension.roundest_near(at, NEIGHBOUR_STRIDE)));
        steps.into_iter().find(|step| step != original && problem.refusal(step).is_none())
    });
    steps.collect()
}

/// The neighbours that might be better, and each parameter put back to its original value. They are a check on the
/// surrogate, which may have smoothed over a step. Only a goal can gain from a larger change.
pub(super) fn rivals(problem: &Problem, candidate: &[f64]) -> Vec<Candidate> {
    let mut rivals = Vec::new();
    for (nth, dimension) in problem.dimensions.iter().enumerate() {
        let stride = if dimension.is_fine { NEIGHBOUR_STRIDE } else { f64::EPSILON };
        for stride in [stride, -stride].into_iter().filter(|_| dimension.is_ordered) {
            let coordinate = dimension.step(dimension.coordinate(candidate[nth]), stride);
            rivals.push(space::with(candidate, nth, dimension.roundest_near(coordinate, NEIGHBOUR_STRIDE / 2.0)));
        }
        rivals.push(space::with(candidate, nth, dimension.original));
    }
    let distance = |candidate: &[f64]| Change::of(&problem.dimensions, candidate).distance;
    rivals.retain(|rival| problem.has_goal() || distance(rival) < distance(candidate));
    rivals
}

/// The `nth` sample of the whole space. Each is its own stretch of a Sobol sequence.
pub(super) fn space_filling(problem: &Problem, nth: u32, size: u32) -> Vec<Candidate> {
    let candidate = |point: u32| {
        let dimensions = problem.dimensions.iter().zip(0..);
        dimensions.map(|(it, axis)| it.roundest_near(it.draw(sobol(point, axis, 0)), 0.01)).collect()
    };
    (nth * LARGEST_SAMPLE..).take(size.min(LARGEST_SAMPLE) as usize).map(candidate).collect()
}
