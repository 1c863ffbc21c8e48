//! Forecasts the results of any candidate, from the matches of all that have been played.
//!
//! Each gauge gets a `surface` on its own `scale`. A `view` holds that against the band, and an `outlook` joins
//! the views. The work of one step is bounded, as only so many gauges get a surface (`watch`), and that goes
//! through only so many trials.

mod outlook;
mod scale;
mod surface;
mod terrain;
mod view;
mod watch;

pub(super) use crate::stats::algebra;
use rayon::prelude::*;

pub(super) use self::outlook::{Forecast, Outlook, Wish};
use self::surface::Survey;
use self::terrain::Traits;
use self::view::View;
use self::watch::Watch;
use super::Problem;
use super::gauge::past;
use super::trials::{Trial, Trials};

/// A surface goes through at most this many trials, and three more for each range.
const MOST_KNOWN: usize = 50;
/// The traits that a step learns are this over the square of the count of trials, and at least two.
const LESSON_WORK: usize = 4000;

/// Keeps what has been learnt of each gauge from one step to the next.
pub(super) struct Forecaster {
    traits: Vec<Traits>,
    lessons: usize,
}

impl Forecaster {
    pub fn new(problem: &Problem) -> Self {
        let traits = vec![Traits::usual(problem.sliders.len()); problem.gauges.len()];
        Self { traits, lessons: 0 }
    }

    /// Fits the surfaces, through the `kept` trials and those nearest the targets.
    pub fn outlook<'a>(&mut self, trials: &'a Trials, kept: &[usize]) -> Outlook<'a> {
        let (problem, watches) = (trials.problem, Watch::all(trials, kept));
        let known = nearest_trials(trials, &watches, kept);
        let traits = self.traits[0].0.len();
        let lessons = self.lessons..self.lessons + (LESSON_WORK / (known.len() * known.len())).clamp(2, traits);
        self.lessons = lessons.end;

        let view = |&Watch { index, scale, ends }: &Watch| {
            let readings = known.iter().map(|&trial| (&trials.all[trial], trials.all[trial].readings[index]));
            let readings = readings.filter(|(_, reading)| !reading.raw.is_nan()).collect();
            let survey = Survey { sliders: &problem.sliders, scale, ends, random: problem.random, readings };
            let lessons = lessons.clone().map(|lesson| lesson % traits);
            let (noise, mut learnt) = (survey.noise(), self.traits[index].clone());
            let surface = survey.fit(noise, &mut learnt, lessons);
            (View::new(index, &problem.gauges[index], scale, noise, surface), learnt)
        };
        let (views, learnt): (Vec<_>, Vec<_>) = problem.context.install(|| watches.par_iter().map(view).unzip());
        views.iter().zip(learnt).for_each(|(view, learnt)| self.traits[view.index] = learnt);
        Outlook { random: problem.random, views, known }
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
