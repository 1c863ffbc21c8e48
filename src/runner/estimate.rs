//! How long a plan's matches would take, from a moment's play at points spread over its grid.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Job;
use super::memo::Memos;
use super::model_slot::Halt;
use super::plan::Plan;
use super::worker::WorkerState;
use crate::error::Result;

/// About how long each section is played for. No further point is started after four times as long.
const TIME_A_SECTION: Duration = Duration::from_millis(40);
/// A match that takes this long is not played a second time, to tell it from the time that it took to prepare.
const SLOW_MATCH: Duration = Duration::from_millis(500);
/// The same for a program that plays batches, which has to get to a batch of some size.
const TIME_FOR_BATCHES: Duration = Duration::from_secs(2);

/// Plays some seeds of one job, in one section.
type Play<'a> = &'a mut dyn FnMut(&Job, Range<u64>) -> Result<()>;

/// The seconds that one thread would spend in the models, over all the plan's points and seeds.
pub(crate) fn playing_s(plan: &Plan) -> Result<f64> {
    let memos = Arc::new(Memos::new(plan));
    let (mut worker, mut total_s) = (WorkerState::new(plan, &memos), 0.0);
    let distinct_points = |section| f64::from(plan.scenario.variants(section).min(plan.points.len() as u32));
    for model in &mut worker.models {
        let section = model.section;
        let point_s = time_points(plan, section, &mut |job, seeds| {
            let mut rows = vec![0.0; (seeds.end - seeds.start) as usize * plan.metrics.len()];
            match model.play(job, seeds, &mut rows, &mut Vec::new()) {
                Err(Halt::Error(error)) => Err(error),
                Ok(()) | Err(Halt::Failed(..)) => Ok(()),
            }
        })?;
        total_s += point_s * if memos.holds(section) { distinct_points(section) } else { plan.points.len() as f64 };
    }
    if let Some((program, section)) = worker.program.as_mut().zip(plan.outside_section()) {
        let play = &mut |job: &Job, seeds| {
            program.start_block();
            program.fetch(0, job, seeds).map(drop)
        };
        let point_s =
            if plan.batch_size().is_some() { time_batches(plan, play)? } else { time_points(plan, section, play)? };
        total_s += point_s * distinct_points(section);
    }
    Ok(total_s)
}

/// The mean seconds of one match on one thread.
pub(crate) fn match_s(plan: &Plan) -> Result<f64> {
    Ok(playing_s(plan)? / plan.points.len() as f64 / f64::from(plan.seeds_a_point()))
}

/// The mean seconds that a section takes for all the seeds of a point.
fn time_points(plan: &Plan, section: usize, play: Play) -> Result<f64> {
    let (started, mut point_s, mut seen) = (Instant::now(), Vec::new(), Vec::new());
    for job in plan.scattered_matches() {
        let variant = plan.scenario.variant(section, job.point);
        if started.elapsed() < 4 * TIME_A_SECTION && !seen.contains(&variant) {
            seen.push(variant);
            point_s.push(time_point(plan, &job, play)?);
        }
    }
    Ok(point_s.iter().sum::<f64>() / point_s.len() as f64)
}

/// The first match also pays for preparing, so it is counted once and the rest are scaled up. The seeds are those after
/// the plan's, as some of its own have been played already.
fn time_point(plan: &Plan, job: &Job, play: Play) -> Result<f64> {
    let (seeds, allowance) = (u64::from(plan.seeds_a_point()), TIME_A_SECTION / plan.points.len().min(32) as u32);
    let first = timed(play, job, plan.seeds.end..plan.seeds.end + 1)?;
    if first > SLOW_MATCH {
        return Ok(first.as_secs_f64() * seeds as f64);
    }
    let (mut played, mut rest) = (1, Duration::ZERO);
    while played < seeds && (played == 1 || first + rest < allowance) {
        let until = seeds.min(2 * played + 1);
        rest += timed(play, job, plan.seeds.end + played..plan.seeds.end + until)?;
        played = until;
    }
    Ok(first.as_secs_f64() + rest.as_secs_f64() * (seeds - 1) as f64 / (played - 1).max(1) as f64)
}

/// The seconds for all the seeds of a point, at the rate of the largest batch that there is time for.
fn time_batches(plan: &Plan, play: Play) -> Result<f64> {
    let (job, started) = (Job::new(plan.points[0], plan.seeds.clone()), Instant::now());
    let (mut size, mut match_s) = (0, 0.0);
    let all_matches = plan.points.len() as u64 * u64::from(plan.seeds_a_point());
    while let Some(next) = plan.batch_size().map(|next| next.min(all_matches)).filter(|next| *next > size)
        && started.elapsed() < TIME_FOR_BATCHES
    {
        size = next;
        match_s = timed(play, &job, plan.seeds.end..plan.seeds.end + size)?.as_secs_f64() / size as f64;
    }
    Ok(match_s * f64::from(plan.seeds_a_point()))
}

fn timed(play: Play, job: &Job, seeds: Range<u64>) -> Result<Duration> {
    let started = Instant::now();
    play(job, seeds).map(|()| started.elapsed())
}
