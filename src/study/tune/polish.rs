//! How long to look for better, once some candidate meets the targets.

use super::Problem;
use super::prospects::Prospect;

/// This many seeds may go to making a change smaller, for each so much of a range that they may save.
const SEEDS: f64 = 200.0;
const SAVING: f64 = 0.1;
/// A rise in worth of less than this is no progress.
const LEAST_PROGRESS: f64 = 0.005;
/// A goal is hoped to be this many errors better than it seems: more each time that no better is found.
const BOLDNESS: [f64; 3] = [1.5, 3.0, 6.0];

pub(super) struct Polish<'a> {
    problem: &'a Problem<'a>,
    /// The most worth so far, and the steps since that last rose.
    record: f64,
    idle_steps: usize,
    seeds_left: f64,
    /// The present boldness, and those still to come.
    boldness: &'static [f64],
}

impl<'a> Polish<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let seeds_left = match () {
            () if problem.has_goal() => f64::INFINITY,
            // Its confirmation takes ten times the seeds too.
            () if problem.is_brittle() => 10.0 * SEEDS,
            () => SEEDS,
        };
        Self { problem, record: f64::NEG_INFINITY, idle_steps: 0, seeds_left, boldness: &BOLDNESS }
    }

    pub fn bold(&self) -> f64 {
        self.boldness[0]
    }

    /// Whether `next` is worth these `seeds` when another is `ready`. If so, they count as spent.
    pub fn accepts(&mut self, ready: &Prospect, next: &Prospect, seeds: u32) -> bool {
        let (problem, ranges) = (self.problem, self.problem.sliders.len());
        if ready.worth > self.record + LEAST_PROGRESS {
            (self.record, self.idle_steps) = (ready.worth, 0);
        }
        self.idle_steps += 1;
        let is_patient = self.idle_steps <= if problem.has_goal() { 20 + 6 * ranges } else { 8 + 2 * ranges };
        let is_promising = next.score > ready.score + if problem.random { 0.1 } else { 0.03 };
        let cost = f64::from(seeds) / ((next.worth - ready.worth) / SAVING).max(1.0);
        let accepts = is_patient && is_promising && cost <= self.seeds_left;
        if accepts {
            self.seeds_left -= cost;
        }
        accepts
    }

    /// Starts again with higher hopes of a goal, and returns whether there are any higher.
    pub fn grow_bolder(&mut self) -> bool {
        let can_grow = self.problem.has_goal() && self.boldness.len() > 1;
        if can_grow {
            (self.boldness, self.idle_steps) = (&self.boldness[1..], 0);
        }
        can_grow
    }
}
