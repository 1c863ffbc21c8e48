//! One gauge over all the ranges' ranges, as the matches so far show it: a Gaussian process through the trials.
//!
//! A trial weighs as much as its matches, so many candidates of a few matches each add up to one precise answer.
//! Seeds that two trials share make their errors alike, which is allowed for.

use super::algebra::{Cholesky, dot};
use super::scale::Scale;
use super::terrain::{Place, Terrain, Traits};
use crate::study::tune::gauge::{Reading, past};
use crate::study::tune::space::Slider;
use crate::study::tune::trials::Trial;

/// The deviation of one match's level that is assumed before any is seen, and how many matches that is worth.
const USUAL_NOISE: (f64, f64) = (0.2, 0.5);
/// A gauge that has not varied in this many repeated matches is taken to have no noise, as a price has none.
const STEADY_MATCHES: f64 = 3.0;
/// In judging one trial's noise, that of all the trials is worth this many of its own matches.
const POOLED_MATCHES: f64 = 20.0;
/// The surface may miss a trial by this share of the trial's distance from the levels that matter.
const FAR_SLACK: f64 = 0.05;
/// A trait is learnt in up to three steps at a time, each of this many standard deviations.
const LESSON: f64 = 0.5;

/// What a surface is fitted to.
pub(super) struct Survey<'a> {
    pub sliders: &'a [Slider],
    pub scale: Scale,
    /// The levels that matter.
    pub ends: [f64; 2],
    pub random: bool,
    /// Only those with a value.
    pub readings: Vec<(&'a Trial, Reading)>,
}

/// A level, and its standard error.
#[derive(Clone, Copy)]
pub(in crate::study::tune) struct Estimate {
    pub level: f64,
    pub error: f64,
}

pub(super) struct Surface<'a> {
    terrain: Terrain,
    places: Vec<Place<'a>>,
    /// The level that is expected before any match.
    base: f64,
    covariances: Cholesky,
    weights: Vec<f64>,
    /// Minus twice the logarithm of the likelihood of the trials and the traits.
    surprise: f64,
}

/// A reading on the scale.
#[derive(Clone, Copy)]
struct Mark {
    level: f64,
    error: f64,
    /// A variance that is no seed's luck.
    slack: f64,
}

impl<'a> Survey<'a> {
    /// The surface, after moving towards a likelier value each of the traits that `lessons` lists.
    pub fn fit(&self, noise: f64, traits: &mut Traits, lessons: impl Iterator<Item = usize>) -> Surface<'a> {
        let mut levels: Vec<f64> = self.readings.iter().map(|&(_, reading)| self.first_level(reading)).collect();
        let marks = self.readings.iter().zip(&levels);
        let mut marks: Vec<Mark> =
            marks.map(|(&(_, it), &level)| Mark { level, ..self.mark(it, level, noise) }).collect();
        let mut surface = self.through(&marks, traits);
        // The logarithm of a mean of a few matches is too low, and a few wins in a row have no odds. So each reading
        // is put on the scale along its tangent at the surface, and the surface is fitted again (Fisher's scoring).
        let (rounds, stride) = if self.scale == Scale::Odds { (4, 3.0) } else { (1, 0.7) };
        for _ in 0..if noise > 0.0 { rounds } else { 0 } {
            let fitted = self.without_luck(&marks, &surface);
            for (nth, level) in levels.iter_mut().enumerate() {
                *level += (fitted[nth] - *level).clamp(-stride, stride);
                marks[nth] = self.mark(self.readings[nth].1, *level, noise);
            }
            surface = self.through(&marks, traits);
        }
        for lesson in lessons {
            let mut step = |step: f64| {
                let mut tried = traits.clone();
                tried.0[lesson] += step;
                let other = self.through(&marks, &tried);
                (other.surprise < surface.surprise).then(|| (surface, *traits) = (other, tried)).is_some()
            };
            if let Some(way) = [LESSON, -LESSON].into_iter().find(|&way| step(way)) {
                (0..2).all(|_| step(way));
            }
        }
        surface
    }

    /// The standard deviation of the level of one match, near the levels that matter.
    pub fn noise(&self) -> f64 {
        if !self.random {
            return 0.0;
        } else if self.scale == Scale::Odds {
            // It follows from the share, which is taken as near to a half as matters.
            return 1.0 / self.scale.tangent(-past(self.ends, 0.0)).1.sqrt();
        } else if self.is_steady() {
            return 0.0;
        }
        let (usual, mut worth) = USUAL_NOISE;
        let mut sum = worth * usual * usual;
        for &(_, reading) in &self.readings {
            let (variance, matches) = self.own_variance(reading);
            let miss = past(self.ends, self.scale.level(reading.raw));
            let weight = matches / (1.0 + 4.0 * miss * miss);
            (sum, worth) = (sum + weight * variance, worth + weight);
        }
        (sum / worth).sqrt()
    }

    fn is_steady(&self) -> bool {
        let repeats: f64 = self.readings.iter().map(|(_, reading)| reading.count - 1.0).sum();
        repeats >= STEADY_MATCHES && !self.readings.iter().any(|(_, reading)| reading.spread > 0.0)
    }

    fn first_level(&self, Reading { raw, count, .. }: Reading) -> f64 {
        let is_sample = self.scale == Scale::Odds && self.random;
        self.scale.level(if is_sample { (raw * count + 0.5) / (count + 1.0) } else { raw })
    }

    /// A trial's own view of the variance of one match's level, and how many matches that view is worth.
    fn own_variance(&self, reading: Reading) -> (f64, f64) {
        let spread = reading.spread / self.scale.tangent(self.scale.level(reading.raw)).1;
        if (spread * spread).is_finite() { (spread * spread, reading.count - 1.0) } else { (0.0, 0.0) }
    }

    /// A reading on the scale, if the true level is about `level`.
    fn mark(&self, reading: Reading, level: f64, noise: f64) -> Mark {
        let (expected, rise) = self.scale.tangent(level);
        let variance = match self.scale {
            _ if !self.random => 0.0,
            Scale::Odds => 1.0 / rise,
            Scale::Ratio(_) => {
                let (own, matches) = self.own_variance(reading);
                (own * matches + POOLED_MATCHES * noise * noise) / (matches + POOLED_MATCHES)
            }
        };
        let slack = FAR_SLACK * past(self.ends, level);
        Mark {
            level: level + (reading.raw - expected) / rise,
            error: (variance / reading.count).sqrt(),
            slack: slack * slack + 1e-12,
        }
    }

    /// The covariance of the errors of two marks, by their places among the readings.
    fn luck(&self, marks: &[Mark], shared_luck: f64) -> impl Fn(usize, usize) -> f64 {
        let each_seed =
            self.readings.iter().zip(marks).map(|((trial, _), mark)| mark.error / f64::from(trial.seeds()).sqrt());
        let each_seed: Vec<f64> = each_seed.collect();
        move |row, column| match row == column {
            true => marks[row].error * marks[row].error + marks[row].slack,
            false => {
                let common = self.readings[row].0.common_seeds.min(self.readings[column].0.common_seeds);
                shared_luck * f64::from(common) * each_seed[row] * each_seed[column]
            }
        }
    }

    /// The levels at the trials of the surface that goes through these marks.
    fn without_luck(&self, marks: &[Mark], surface: &Surface) -> Vec<f64> {
        let (luck, weights) = (self.luck(marks, surface.terrain.shared_luck), &surface.weights);
        let luck_of =
            |row: usize| weights.iter().enumerate().map(|(column, weight)| weight * luck(row, column)).sum::<f64>();
        (0..marks.len()).map(|row| marks[row].level - luck_of(row)).collect()
    }

    fn through(&self, marks: &[Mark], traits: &Traits) -> Surface<'a> {
        let terrain = Terrain::new(self.sliders, self.scale.steepness(), traits);
        let places: Vec<Place> = self.readings.iter().map(|(trial, _)| terrain.place(&trial.shares)).collect();
        let luck = self.luck(marks, terrain.shared_luck);
        let cell = |row: usize, column: usize| terrain.covariance(places[row], places[column]) + luck(row, column);
        let covariances = Cholesky::new(marks.len(), cell);
        let base = marks.first().filter(|_| self.scale != Scale::Odds).map_or(0.0, |mark| mark.level);
        let rises: Vec<f64> = marks.iter().map(|mark| mark.level - base).collect();
        let weights = covariances.solve(rises.clone());
        let surprise = dot(&rises, &weights) + covariances.log_determinant() + traits.surprise();
        Surface { terrain, places, base, covariances, weights, surprise }
    }
}

impl Surface<'_> {
    pub fn estimate(&self, shares: &[f64]) -> Estimate {
        let here = self.terrain.place(shares);
        let mut links: Vec<f64> = self.places.iter().map(|&there| self.terrain.covariance(here, there)).collect();
        let level = self.base + dot(&links, &self.weights);
        self.covariances.whiten(&mut links);
        Estimate { level, error: (self.terrain.covariance(here, here) - dot(&links, &links)).max(1e-14).sqrt() }
    }

    /// The level at some shares of the ranges' ranges, and its rise over each whole range.
    pub fn level_and_slopes(&self, shares: &[f64]) -> (f64, Vec<f64>) {
        let terms = self.places.iter().copied().zip(self.weights.iter().copied());
        let (rise, slopes) = self.terrain.sum_and_slopes(self.terrain.place(shares), terms);
        (self.base + rise, slopes)
    }
}
