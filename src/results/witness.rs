//! Matches kept to show that an outside program, which can change unseen, is still the same one.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Diagnostic, Result};
use crate::plan::Plan;
use crate::runner::{Job, Runner};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Witness {
    pub point: u32,
    pub seed: u64,
    pub values: Vec<Option<f64>>,
}

impl Witness {
    pub fn of(point: u32, seed: u64, row: &[f64]) -> Self {
        Self { point, seed, values: row.iter().map(|value| (!value.is_nan()).then_some(*value)).collect() }
    }
}

/// The plan's first and last matches, and one between.
pub(super) fn probe(runner: &Runner) -> Result<Vec<Witness>> {
    let Plan { points, seeds, .. } = runner.plan;
    let jobs = [0, 1, 2].map(|halves| {
        let seed = seeds.start + (seeds.end - 1 - seeds.start) * halves / 2;
        Job::new(points[(points.len() - 1) * halves as usize / 2], seed..seed + 1)
    });
    Ok(jobs
        .iter()
        .zip(runner.collect(&jobs)?)
        .map(|(job, row)| Witness::of(job.point, job.seeds.start, &row))
        .collect())
}

/// Refuses to resume `dir` unless the matches come out as they were stored.
pub(super) fn replay(runner: &Runner, witnesses: &[Witness], dir: &Path) -> Result<()> {
    let jobs: Vec<Job> = witnesses.iter().map(|stored| Job::new(stored.point, stored.seed..stored.seed + 1)).collect();
    for (stored, row) in witnesses.iter().zip(runner.collect(&jobs)?) {
        if Witness::of(stored.point, stored.seed, &row) != *stored {
            let (point, seed) = (runner.plan.scenario.describe_point(stored.point), stored.seed);
            let message =
                format!("cannot resume {}: the program now gives other results at {point}, seed {seed}", dir.display());
            let help = "it has changed, or it does not depend on the seed and parameters alone; give --out DIR to keep \
                        the unfinished run, or --overwrite to discard it";
            return Err(Diagnostic::new(message).help(help.to_owned()).into());
        }
    }
    Ok(())
}
