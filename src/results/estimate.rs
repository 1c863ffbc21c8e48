//! What a sweep would cost, for `--dry-run`.

use std::time::Instant;

use super::Sweep;
use super::partial_tally::PartialTally;
use super::tables::Rows;
use crate::error::Result;
use crate::runner::{self, Blocks, Job, Played, Runner};

/// The seconds that a sweep would take and the bytes that it would write, from a small sample of it.
pub(crate) fn estimate(runner: &Runner, sweep: &Sweep) -> Result<(f64, f64)> {
    /// Copying into the page cache, on a modest machine.
    const BYTES_A_SECOND: f64 = 1e9;
    let plan = runner.plan;
    let (playing_s, all_matches) =
        (runner::estimate::playing_s(plan)?, plan.points.len() as f64 * f64::from(sweep.seeds));
    let affordable = (0.02 * all_matches / playing_s).clamp(1.0, 8000.0) as usize;
    let points: Vec<u32> = runner::estimate::scattered_points(plan).take(affordable).collect();
    let seeds = plan.seeds.end - u64::from(sweep.seeds).min((affordable / points.len()) as u64)..plan.seeds.end;
    let jobs = points.iter().map(|point| Job::new(*point, seeds.clone()));

    // Seconds and bytes: of the rows for matches, then of those for points.
    let (mut costs, mut pieces) = ([[0.0; 2]; 2], 0.0);
    let digest = |costs: &mut Vec<[[f64; 2]; 2]>, played: Played| {
        let (mut piece, mut rows, started) = (PartialTally::default(), Rows::default(), Instant::now());
        piece.refill(&plan.scenario, sweep.metrics.len(), &played);
        sweep.write_matches(&mut piece, &played, &mut rows);
        let matches_s = started.elapsed().as_secs_f64();
        sweep.write_point(&mut piece, &mut rows);
        let point_bytes = rows.iter().map(Vec::len).sum::<usize>() as u64 - piece.row_bytes;
        costs.push([
            [matches_s, piece.row_bytes as f64],
            [started.elapsed().as_secs_f64() - matches_s, point_bytes as f64],
        ]);
    };
    runner.stream(jobs, Blocks::Packed, digest, |sampled| {
        pieces += sampled.len() as f64;
        let sampled = sampled.as_flattened().as_flattened().iter().zip((0..4).cycle());
        sampled.for_each(|(cost, index)| costs.as_flattened_mut()[index] += cost);
        Ok(())
    })?;
    let matches = sweep.matches_in(sweep.points) as f64;
    let [match_scale, point_scale] =
        [matches / (points.len() as u64 * (seeds.end - seeds.start)) as f64, matches.min(sweep.points.into()) / pieces];
    let [writing_s, bytes] = [0, 1].map(|kind| costs[0][kind] * match_scale + costs[1][kind] * point_scale);
    let cores = runner.context.threads().min(std::thread::available_parallelism().map_or(1, usize::from)) as f64;
    Ok(((playing_s * matches / all_matches + writing_s) / cores + bytes / BYTES_A_SECOND, bytes))
}
