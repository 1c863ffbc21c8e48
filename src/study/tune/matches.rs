//! Plays what the search asks for, and keeps the values that its targets need.

use std::ops::Range;

use super::problem::Problem;
use super::trials::Trials;
use crate::error::Result;
use crate::runner::{Blocks, Job, Played, Runner};
use crate::study::band::Measured;
use crate::study::seed_values::Values;

/// Some seeds for one trial to play, at every point of the problem.
#[derive(Debug, Clone)]
pub(super) struct Request {
    pub trial: usize,
    pub seeds: Range<u64>,
}

/// The matches of one candidate. Every point has played the same seeds, in the same order.
#[derive(Clone, Default)]
pub(super) struct Matches {
    pub seeds: u32,
    /// For each of the problem's points. Empty until something is played.
    points: Vec<PointMatches>,
    /// Why the first match that failed did so.
    pub failure: Option<String>,
}

#[derive(Clone, Default)]
struct PointMatches {
    /// For each of the problem's metrics, a value a seed. NaN where it is missing, or the match failed.
    columns: Vec<Vec<f64>>,
    /// The places among the seeds of the matches that failed.
    failed: Vec<usize>,
}

impl PointMatches {
    fn of(problem: &Problem, played: &Played) -> Self {
        if played.failure.is_some() {
            return Self { columns: vec![vec![f64::NAN]; problem.metrics.len()], failed: vec![0] };
        }
        let rows = played.values.chunks_exact(problem.plan.metrics.len());
        let columns = problem.metrics.iter().map(|&metric| rows.clone().map(|row| row[metric]).collect());
        Self { columns: columns.collect(), failed: Vec::new() }
    }

    fn append(&mut self, later: &Self) {
        self.columns.resize(later.columns.len(), Vec::new());
        self.failed.extend(later.failed.iter().map(|place| place + self.columns[0].len()));
        self.columns.iter_mut().zip(&later.columns).for_each(|(column, later)| column.extend(later));
    }
}

impl Matches {
    /// Plays all the requests at once, and returns the matches of each.
    pub fn play(runner: &Runner, trials: &Trials, requests: &[Request]) -> Result<Vec<Self>> {
        let (problem, points) = (trials.problem, trials.problem.points.len());
        let (mut jobs, mut all) = (Vec::new(), Vec::new());
        for Request { trial, seeds } in requests {
            let overrides = Some(problem.settings(&trials.all[*trial].candidate));
            jobs.extend(problem.points.iter().map(|&point| Job {
                point,
                overrides: overrides.clone(),
                seeds: seeds.clone(),
            }));
            let seeds = (seeds.end - seeds.start) as u32;
            all.push(Self { seeds, points: vec![PointMatches::default(); points], failure: None });
        }
        let digest = |parts: &mut Vec<_>, played: Played| {
            let failure =
                played.failure.map(|failure| format!("seed {} failed: {}", played.seeds.start, failure.cause));
            parts.push((played.index, PointMatches::of(problem, &played), failure));
        };
        runner.stream(jobs.into_iter(), Blocks::Packed, digest, |parts| {
            for (job, part, failure) in parts {
                let matches = &mut all[job / points];
                matches.points[job % points].append(&part);
                matches.failure = matches.failure.take().or(failure);
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// Matches at one point, of one metric.
    #[cfg(test)]
    pub fn of_values(values: Vec<f64>) -> Self {
        let seeds = values.len() as u32;
        Self { seeds, points: vec![PointMatches { columns: vec![values], failed: Vec::new() }], failure: None }
    }

    pub fn append(&mut self, later: &Self) {
        self.points.resize(later.points.len(), PointMatches::default());
        self.points.iter_mut().zip(&later.points).for_each(|(point, later)| point.append(later));
        self.seeds += later.seeds;
        self.failure = self.failure.take().or(later.failure.clone());
    }

    pub fn values(&self, problem: &Problem, point: u32, metric: usize) -> Values<'_> {
        let point = &self.points[problem.points.partition_point(|&other| other < point)];
        let column = &point.columns[problem.metrics.partition_point(|&other| other < metric)];
        Values { by_seed: column.into(), failed: point.failed.clone() }
    }

    /// Each of the problem's cases, measured on these matches.
    pub fn measure(&self, problem: &Problem, is_random: bool) -> Vec<Measured> {
        let measured = problem.cases.iter().map(|target| {
            let band = &problem.bands[target.band];
            band.measure(&target.case, is_random, |point| Ok(self.values(problem, point, band.metric)))
        });
        measured.collect::<Result<_>>().expect("values in memory can always be read")
    }

    pub fn failures(&self) -> u64 {
        self.points.iter().map(|point| point.failed.len() as u64).sum()
    }

    /// The failures at the point that has most.
    pub fn most_failures(&self) -> u64 {
        self.points.iter().map(|point| point.failed.len() as u64).max().unwrap_or(0)
    }

    /// A hash of every targeted value.
    pub fn checksum(&self) -> u64 {
        hash(self.points.iter().flat_map(|point| point.columns.iter().flatten()).map(|value| value.to_bits()))
    }
}

pub(super) fn hash(words: impl Iterator<Item = u64>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&words.flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
}
