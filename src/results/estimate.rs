//! What a sweep would cost, from a small sample of it: for `--dry-run`, and to refuse a point that is too large.

use std::collections::HashMap;
use std::time::Instant;

use super::Sweep;
use super::partial_tally::PartialTally;
use super::tables::Rows;
use crate::context::Context;
use crate::error::{Diagnostic, Result};
use crate::number::count;
use crate::runner::plan::Plan;
use crate::runner::{self, Blocks, Job, Played, Runner};

/// Exact percentiles need each different value of each metric at the point being played.
pub(super) const MOST_DISTINCT_VALUES: usize = 64_000_000;
/// What one such value takes in memory, with room to grow and to sort; and in the file from which the point resumes.
const MEMORY_A_VALUE: f64 = 36.0;
const SCRATCH_A_VALUE: f64 = 10.0;
/// The memory of the process itself, and what each point adds.
const BASE_MEMORY: f64 = 10e6;
const MEMORY_A_POINT: f64 = 12.0;
/// Copying into the page cache, on a modest machine.
const BYTES_A_SECOND: f64 = 1e9;
/// How many matches of a point show how often its values repeat.
const SEEDS_FOR_REPEATS: u64 = 2048;

/// What a sweep would take.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost {
    pub seconds: f64,
    pub disk_bytes: f64,
    /// Disk that is given back when the sweep finishes.
    pub scratch_bytes: f64,
    pub memory_bytes: f64,
}

/// What writing some rows took.
#[derive(Clone, Copy, Default)]
struct Writing {
    seconds: f64,
    bytes: f64,
}

pub(crate) fn estimate(plan: &Plan, context: &Context, sweep: &Sweep) -> Result<Cost> {
    refuse_point_over_limit(plan, context)?;
    let (playing_s, all_matches) =
        (runner::estimate::playing_s(plan)?, plan.points.len() as f64 * f64::from(sweep.seeds));
    let affordable = (0.02 * all_matches / playing_s).clamp(1.0, 8000.0) as usize;
    let runner = Runner::new(plan, context);
    let [a_match, a_point] = sample_writing(&runner, sweep, affordable)?;
    let values = distinct_values(&runner, (affordable as u64).min(SEEDS_FOR_REPEATS))?;

    let matches = sweep.matches_in(sweep.points) as f64;
    let points = matches.min(sweep.points.into());
    let cores = context.threads().min(std::thread::available_parallelism().map_or(1, usize::from)) as f64;
    // An outside program may wait more than it computes, so that all the threads are of use.
    let playing_s =
        playing_s * matches / all_matches / if sweep.outside_program { context.threads() as f64 } else { cores };
    let stored_bytes = plan.outside.as_ref().map_or(0.0, |game| game.reply_bytes() as f64 * matches);
    let disk_bytes = a_match.bytes * matches + a_point.bytes * points + stored_bytes;
    let seconds =
        playing_s + (a_match.seconds * matches + a_point.seconds * points) / cores + disk_bytes / BYTES_A_SECOND;
    let memory_bytes = BASE_MEMORY + MEMORY_A_POINT * points + MEMORY_A_VALUE * values;
    Ok(Cost { seconds, disk_bytes, scratch_bytes: SCRATCH_A_VALUE * values, memory_bytes })
}

/// What the rows of one match take to write, and those of one point, from about so many `matches`.
fn sample_writing(runner: &Runner, sweep: &Sweep, matches: usize) -> Result<[Writing; 2]> {
    let plan = runner.plan;
    let mut jobs: Vec<Job> = plan.scattered_matches().take(matches.min(plan.points.len())).collect();
    let seeds = u64::from(sweep.seeds).min((matches / jobs.len()) as u64);
    // The last seeds have the most digits.
    jobs.iter_mut().filter(|_| seeds > 1).for_each(|job| job.seeds = plan.seeds.end - seeds..plan.seeds.end);
    let digest = |samples: &mut Vec<(f64, [Writing; 2])>, played: Played| {
        let (mut tally, mut rows, started) = (PartialTally::default(), Rows::default(), Instant::now());
        tally.refill(plan, &played);
        sweep.write_matches(plan, &mut tally, &played, &mut rows);
        let matches = Writing { seconds: started.elapsed().as_secs_f64(), bytes: tally.row_bytes as f64 };
        sweep.write_point(&mut tally, &mut rows);
        let bytes = rows.iter().map(Vec::len).sum::<usize>() as f64 - matches.bytes;
        let point = Writing { seconds: started.elapsed().as_secs_f64() - matches.seconds, bytes };
        samples.push((tally.seeds_played() as f64, [matches, point]));
    };
    let mut samples = Vec::new();
    runner.stream(jobs.into_iter(), Blocks::Packed, digest, |more| {
        samples.extend(more);
        Ok(())
    })?;
    let counts = [samples.iter().map(|(matches, _)| matches).sum(), samples.len() as f64];
    Ok([0, 1].map(|kind| {
        let mean =
            |of: fn(&Writing) -> f64| samples.iter().map(|(_, both)| of(&both[kind])).sum::<f64>() / counts[kind];
        Writing { seconds: mean(|it| it.seconds), bytes: mean(|it| it.bytes) }
    }))
}

/// About how many different values all the metrics have at the first point, from its first so many `seeds`.
///
/// This is the Chao1 estimate of how many there are to find. It is capped by supposing that every further match is as
/// likely to give a new value as one of the sample was to be the only one with its value.
fn distinct_values(runner: &Runner, seeds: u64) -> Result<f64> {
    let (plan, width) = (runner.plan, runner.plan.metrics.len());
    let job = Job::new(plan.points[0], plan.seeds.start..plan.seeds.end.min(plan.seeds.start + seeds));
    let (sampled, values) = ((job.seeds.end - job.seeds.start) as f64, runner.collect(&[job])?.remove(0).values);
    let estimates = (0..width).map(|metric| {
        let mut counts = HashMap::<u64, u32>::new();
        values.iter().skip(metric).step_by(width).for_each(|value| *counts.entry(value.to_bits()).or_default() += 1);
        let [once, twice] = [1, 2].map(|times| counts.values().filter(|count| **count == times).count() as f64);
        let unseen = (once * once / (2.0 * twice)).min((f64::from(plan.seeds_a_point()) - sampled) * once / sampled);
        counts.len() as f64 + unseen
    });
    Ok(estimates.sum())
}

/// Refuses a sweep whose first point would have too many different values to hold. It plays nothing unless it could.
pub(super) fn refuse_point_over_limit(plan: &Plan, context: &Context) -> Result<()> {
    // A point that stops at its precision may never come near its cap of seeds.
    let could_be_over =
        plan.precision.is_none() && plan.seeds_a_point() as usize * plan.metrics.len() > MOST_DISTINCT_VALUES;
    if could_be_over && distinct_values(&Runner::new(plan, context), SEEDS_FOR_REPEATS)? > MOST_DISTINCT_VALUES as f64 {
        let place = &plan.scenario.root.nearest(&["run".into(), "seeds".into()]).place;
        return Err(Diagnostic::at(place, too_many_values("would have")).into());
    }
    Ok(())
}

pub(super) fn too_many_values(verb: &str) -> String {
    let (limit, gigabytes) =
        (count(MOST_DISTINCT_VALUES as u64, "different value"), MOST_DISTINCT_VALUES as f64 * MEMORY_A_VALUE / 1e9);
    format!(
        "one point {verb} over the limit of {limit} among its metrics, and exact percentiles would need over \
         {gigabytes:.1} GB of memory; play fewer seeds, or have the metrics rounded"
    )
}
