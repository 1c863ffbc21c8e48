//! Candidates that are played for what they show, and not because they promise anything. All play the same seeds.

use super::space::{self, Spot};
use super::trials::{HOME, Step, Trials};
use crate::scenario::sample::sobol;

/// The first step along a range, and the step to a neighbour, as shares of its range.
const FIRST_STRIDE: f64 = 0.4;
const NEAR_STRIDE: f64 = 0.05;

/// Plays the scenario's own values, which show the noise, and a step along each range, which shows the slopes.
pub(super) fn around_home(trials: &mut Trials) -> Step<()> {
    let (problem, mut probes) = (trials.problem, Vec::new());
    if trials.all[HOME].refusal.is_some() {
        return Ok(());
    }
    trials.extend(&[HOME], problem.least_seeds.max(2), u32::MAX)?;
    for (range, slider) in problem.sliders.iter().enumerate() {
        let inward = if slider.home_share > 0.5 { -FIRST_STRIDE } else { FIRST_STRIDE };
        let probe = [inward, -inward].into_iter().find_map(|stride| {
            let at = slider.near(slider.step(slider.home_share, stride), 0.05);
            let spot = space::with(&trials.all[HOME].spot, range, at);
            Some(trials.at(spot)).filter(|&probe| probe != HOME && trials.all[probe].refusal.is_none())
        });
        probes.extend(probe);
    }
    trials.extend(&probes, problem.least_seeds, u32::MAX)
}

/// Plays those neighbours of a spot that might be better and have not been played, and returns whether there were any.
/// They are a check on the surfaces, which may have smoothed over a step. Only a goal can gain further from home.
pub(super) fn around(trials: &mut Trials, spot: &[f64]) -> Step<bool> {
    let (problem, mut neighbours) = (trials.problem, Vec::new());
    for (range, slider) in problem.sliders.iter().enumerate() {
        let (share, homeward) = (slider.share(spot[range]), slider.home_share - slider.share(spot[range]));
        let is_useful = |stride: &f64| slider.is_ordered && (problem.has_goal() || homeward / stride > 1.0);
        let strides = [NEAR_STRIDE, -NEAR_STRIDE].into_iter().filter(is_useful);
        let places = strides.map(|stride| slider.near(slider.step(share, stride), NEAR_STRIDE / 2.0));
        neighbours.extend(places.chain([slider.home]).map(|at| space::with(spot, range, at)));
    }
    play_new(trials, neighbours, problem.least_seeds)
}

/// Plays those of these spots that can be played and have not been, and returns whether there were any.
fn play_new(trials: &mut Trials, spots: Vec<Spot>, seeds: u32) -> Step<bool> {
    let mut batch: Vec<usize> = spots.into_iter().map(|spot| trials.at(spot)).collect();
    batch.retain(|&trial| trials.all[trial].seeds() == 0 && trials.all[trial].refusal.is_none());
    batch.sort_unstable();
    batch.dedup();
    trials.extend(&batch, seeds, u32::MAX)?;
    Ok(!batch.is_empty())
}

/// A Sobol sequence over the whole space, played in rounds of more points and more seeds, as one seed may mislead.
#[derive(Default)]
pub(super) struct Sample {
    pub rounds: u32,
    drawn: u32,
}

impl Sample {
    pub fn play_more(&mut self, trials: &mut Trials) -> Step<()> {
        let sliders = &trials.problem.sliders;
        self.rounds += 1;
        let points = self.drawn..self.drawn + ((sliders.len() as u32 + 1) << self.rounds.min(5));
        self.drawn = points.end;
        let spot = |point: u32| {
            sliders
                .iter()
                .zip(0..)
                .map(|(slider, range)| slider.near(slider.draw(sobol(point, range, 0)), 0.01))
                .collect()
        };
        let seeds = trials.problem.least_seeds.max(1 << (self.rounds / 2).min(4));
        play_new(trials, points.map(spot).collect(), seeds).map(drop)
    }
}
