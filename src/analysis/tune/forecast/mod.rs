//! Forecasts the results of any candidate, from the matches of all that have been played.
//!
//! Each gauge gets a `surface` on its own `scale`. A `view` holds that against the band, and an `outlook` joins
//! the views. The work of one step is bounded, as a surface goes through only so many trials.

pub(super) mod algebra;
mod outlook;
mod scale;
mod surface;
mod terrain;
mod view;

use std::collections::HashMap;

use rayon::prelude::*;

use self::outlook::MOST_STEERING;
pub(super) use self::outlook::{Forecast, Outlook, Wish};
use self::scale::Scale;
use self::surface::Survey;
use self::terrain::Traits;
use self::view::View;
use super::gauge::past;
use super::trials::{Trial, Trials};
use crate::scenario::band::Goal;

/// A surface goes through at most this many trials, and three more for each knob.
const MOST_KNOWN: usize = 50;
/// The traits that a step learns are this over the square of the count of trials, and at least two.
const LESSON_WORK: usize = 4000;

/// Keeps what has been learnt of each gauge from one step to the next.
pub(super) struct Forecaster {
    traits: Vec<Traits>,
    /// How many trials the search opened with.
    opening: usize,
    lessons: usize,
    /// The gauges that steered the last step. Only their traits are worth learning.
    steering: Vec<usize>,
}

/// A gauge that is to have a surface.
struct Watch {
    index: usize,
    scale: Scale,
    /// The ends of its band, or for a goal the levels at and beyond the best so far.
    ends: [f64; 2],
}

impl Forecaster {
    pub fn new(trials: &Trials) -> Self {
        let traits = vec![Traits::usual(trials.problem.sliders.len()); trials.problem.gauges.len()];
        Self { traits, opening: trials.played().count(), lessons: 0, steering: (0..MOST_STEERING).collect() }
    }

    /// Fits the surfaces, through the `kept` trials and those nearest the targets. The last kept is the one in hand.
    pub fn outlook<'a>(&mut self, trials: &'a Trials, kept: &[usize]) -> Outlook<'a> {
        let (problem, watches) = (trials.problem, self.watches(trials));
        let known = nearest_trials(trials, &watches, kept);
        let traits = self.traits[0].0.len();
        let lessons = self.lessons..self.lessons + (LESSON_WORK / (known.len() * known.len())).clamp(2, traits);
        self.lessons = lessons.end;

        let view = |&Watch { index, scale, ends }: &Watch| {
            let readings = known.iter().map(|&trial| (&trials.all[trial], trials.all[trial].readings[index]));
            let readings = readings.filter(|(_, reading)| !reading.raw.is_nan()).collect();
            let survey = Survey { sliders: &problem.sliders, scale, ends, random: problem.random, readings };
            let lessons = lessons.clone().filter(|_| self.steering.contains(&index)).map(|lesson| lesson % traits);
            let (noise, mut learnt) = (survey.noise(), self.traits[index].clone());
            let surface = survey.fit(noise, &mut learnt, lessons);
            (View::new(index, &problem.gauges[index], scale, noise, surface), learnt)
        };
        let (mut views, learnt): (Vec<_>, Vec<_>) = problem.threads.install(|| watches.par_iter().map(view).unzip());
        views.iter().zip(learnt).for_each(|(view, learnt)| self.traits[view.index] = learnt);
        if views.len() > MOST_STEERING {
            views = by_urgency(views, &trials.all[*kept.last().unwrap_or(&known[0])].shares);
        }
        self.steering = views.iter().take(MOST_STEERING).map(|view| view.index).collect();
        Outlook { problem, views, known }
    }

    fn watches(&self, trials: &Trials) -> Vec<Watch> {
        let (gauges, played) = (&trials.problem.gauges, || trials.played().map(|(_, trial)| trial));
        let misses = |trial: &&Trial| gauges.iter().zip(&trial.readings).filter(|(it, at)| !it.holds(at.raw)).count();
        let fewest_misses = played().map(|trial| misses(&trial)).min();
        let front: Vec<&Trial> = played().filter(|trial| Some(misses(trial)) == fewest_misses).collect();
        let best_known = played().max_by_key(|trial| trial.seeds()).expect("some trial has been played");
        let watch = |index: usize| {
            let opening = played().take(self.opening).map(|trial| trial.readings[index]);
            let scale = Scale::of(&gauges[index], opening, best_known.readings[index].spread);
            let levels = front.iter().map(|trial| scale.level(trial.readings[index].raw));
            let ends = match gauges[index].goal {
                Some(Goal::Max) => [levels.fold(f64::NEG_INFINITY, f64::max), f64::INFINITY],
                Some(Goal::Min) => [f64::NEG_INFINITY, levels.fold(f64::INFINITY, f64::min)],
                None => scale.ends(&gauges[index]),
            };
            Watch { index, scale, ends }
        };
        (0..gauges.len()).filter(|&index| !trials.is_moot(&gauges[index])).map(watch).collect()
    }
}

/// The `kept` trials, and as many as there is room for of those nearest the targets, in the order played.
fn nearest_trials(trials: &Trials, watches: &[Watch], kept: &[usize]) -> Vec<usize> {
    let distance = |(index, trial): (usize, &Trial)| {
        let misses = watches.iter().map(|watch| match trial.readings[watch.index].raw {
            raw if raw.is_nan() => 10.0,
            raw => past(watch.ends, watch.scale.level(raw)) / watch.scale.steepness(),
        });
        // A trial of few matches may be near only by luck.
        let luck = if trials.problem.random { 0.04 / f64::from(trial.seeds()) } else { 0.0 };
        (if kept.contains(&index) { -1.0 } else { luck + misses.map(|miss| miss * miss).sum::<f64>() }, index)
    };
    let mut nearest: Vec<(f64, usize)> = trials.played().map(distance).collect();
    nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
    nearest.truncate(MOST_KNOWN + 3 * trials.problem.sliders.len());
    nearest.sort_by_key(|&(_, trial)| trial);
    nearest.into_iter().map(|(_, trial)| trial).collect()
}

/// Orders views by how near they are to failing at a place, taking turns among the targets and their two ends.
fn by_urgency<'a>(views: Vec<View<'a>>, shares: &[f64]) -> Vec<View<'a>> {
    let room = |view: View<'a>| {
        let estimate = view.surface.estimate(shares);
        let [above, below] = [estimate.level - view.safe[0], view.safe[1] - estimate.level];
        let room = (above.min(below) - estimate.error) / view.scale.steepness();
        // A goal's worst point comes before any band.
        (view.hope(estimate, 0.0).map_or(room, |hope| hope - 1e6), above < below, view)
    };
    let (mut views, mut turns) = (views.into_iter().map(room).collect::<Vec<_>>(), HashMap::new());
    views.sort_by(|a, b| a.0.total_cmp(&b.0));
    views.sort_by_cached_key(|(_, end, view)| {
        *turns.entry((view.gauge.target, view.gauge.is_implied, *end)).and_modify(|turn| *turn += 1).or_insert(0)
    });
    views.into_iter().map(|(.., view)| view).collect()
}
