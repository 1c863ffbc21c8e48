//! Matches kept to show that an outside program, which can change unseen, is still the same one.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Diagnostic, Result};
use crate::runner::plan::Plan;
use crate::runner::{Job, Runner};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SpotCheck {
    pub point: u32,
    pub seed: u64,
    pub values: Vec<Option<f64>>,
}

impl SpotCheck {
    pub fn of(point: u32, seed: u64, row: &[f64]) -> Self {
        Self { point, seed, values: row.iter().map(|value| (!value.is_nan()).then_some(*value)).collect() }
    }
}

/// Plays one match at each point and seed.
fn play(runner: &Runner, matches: impl Iterator<Item = (u32, u64)>) -> Result<Vec<SpotCheck>> {
    let jobs: Vec<Job> = matches.map(|(point, seed)| Job::new(point, seed..seed + 1)).collect();
    let rows = runner.collect(&jobs)?;
    Ok(jobs.iter().zip(rows).map(|(job, row)| SpotCheck::of(job.point, job.seeds.start, &row.values)).collect())
}

/// The plan's first and last matches, and one between.
pub(super) fn probe(runner: &Runner) -> Result<Vec<SpotCheck>> {
    let Plan { points, seeds, .. } = runner.plan;
    let at = |halves: u64| {
        (points[(points.len() - 1) * halves as usize / 2], seeds.start + (seeds.end - 1 - seeds.start) * halves / 2)
    };
    play(runner, (0..=2).map(at))
}

/// Refuses to resume `dir` unless the matches come out as they were stored.
pub(super) fn replay(runner: &Runner, witnesses: &[SpotCheck], dir: &Path) -> Result<()> {
    let replayed = play(runner, witnesses.iter().map(|stored| (stored.point, stored.seed)))?;
    for (stored, now) in witnesses.iter().zip(&replayed) {
        if now != stored {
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
