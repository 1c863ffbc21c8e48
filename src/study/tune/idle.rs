//! Sends home the ranges that do nothing, which a search for a goal, or for the nearest miss, moves as freely as any.

use super::space::{self, Spot};
use super::trials::{Step, Trials};

/// `spot`, with each range at home that changes no result there. Most that do show it on the first two seeds.
pub(super) fn send_home(trials: &mut Trials, mut spot: Spot) -> Step<Spot> {
    let problem = trials.problem;
    let has_share = problem.gauges.iter().any(|gauge| gauge.is_share && !gauge.is_implied);
    let (start, mut known) = (trials.at(spot.clone()), Vec::new());
    'ranges: for (range, slider) in problem.sliders.iter().enumerate() {
        let nearer = space::with(&spot, range, slider.home);
        let other = trials.at(nearer.clone());
        if nearer == spot || trials.all[other].refusal.is_some() {
            continue;
        }
        for (stage, seeds) in [2, if has_share { 128 } else { 32 }].into_iter().enumerate() {
            if known.len() == stage {
                known.push(trials.first_results(start, seeds)?);
            }
            let results = trials.first_results(other, seeds)?;
            if results.iter().zip(&known[stage]).any(|(one, other)| one.total_cmp(other).is_ne()) {
                continue 'ranges;
            }
        }
        spot = nearer;
    }
    Ok(spot)
}
