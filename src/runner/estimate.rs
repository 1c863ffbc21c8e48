//! How long a plan's matches would take, from a moment's play at points spread over its grid.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Job;
use super::reuse::Reuse;
use super::worker::WorkerState;
use crate::error::Result;
use crate::runner::plan::Plan;

const TIME_A_SECTION: Duration = Duration::from_millis(40);

/// Up to 32 of the plan's points, in an order whose every start is spread over all its axes.
pub(crate) fn scattered_points(plan: &Plan) -> impl Iterator<Item = u32> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let count = plan.points.len();
    (0..count.min(32)).map(move |nth| match count {
        ..=32 => plan.points[nth],
        _ => plan.points[((nth as f64 * GOLDEN + 0.5).fract() * count as f64) as usize],
    })
}

/// The seconds that one thread would spend in the models.
pub(crate) fn playing_s(plan: &Plan) -> Result<f64> {
    let reuse = Arc::new(Reuse::new(plan));
    let mut worker = WorkerState::new(plan, reuse.clone());
    let mut total_s = 0.0;
    for section in 0..plan.columns.len() {
        let (started, mut point_s, mut seen) = (Instant::now(), Vec::new(), Vec::new());
        for point in scattered_points(plan) {
            let variant = plan.scenario.variant(section, point);
            if started.elapsed() < 4 * TIME_A_SECTION && !seen.contains(&variant) {
                seen.push(variant);
                point_s.push(time_point(&mut worker, plan, section, point)?);
            }
        }
        let variants = if reuse.holds(section) { plan.scenario.variants(section) as usize } else { usize::MAX };
        total_s += point_s.iter().sum::<f64>() / point_s.len() as f64 * variants.min(plan.points.len()) as f64;
    }
    Ok(total_s)
}

/// The first match also pays for preparing, so it is counted once and the rest are scaled up.
fn time_point(worker: &mut WorkerState, plan: &Plan, section: usize, point: u32) -> Result<f64> {
    let job = Job::new(point, plan.seeds.clone());
    let (mut next, mut slice, mut elapsed) = (plan.seeds.start, 1, Vec::new());
    let allowance = TIME_A_SECTION / plan.points.len().min(32) as u32;
    while next < plan.seeds.end && (elapsed.len() < 2 || elapsed.iter().sum::<Duration>() < allowance) {
        let seeds = next..plan.seeds.end.min(next + slice);
        (next, slice) = (seeds.end, slice * 2);
        worker.clear();
        let (start, started) = (worker.add_rows(&seeds), Instant::now());
        worker.play_section(section, &job, seeds, start)?;
        elapsed.push(started.elapsed());
    }
    let scale = f64::from(plan.seeds_a_point() - 1) / (next - plan.seeds.start - 1).max(1) as f64;
    Ok(elapsed[0].as_secs_f64() + elapsed[1..].iter().sum::<Duration>().as_secs_f64() * scale)
}
