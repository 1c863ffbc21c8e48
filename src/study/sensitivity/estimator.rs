//! Estimates one metric's Sobol indices, as the rows of the design go by.
//!
//! A row is two independent settings of all the parameters, A and B, and for each parameter a blend C: A, with that
//! parameter taken from B. If m is the mean result over all seeds, then over the rows
//!
//! ```text
//! variance = E[(m(A) - m(B))²] / 2
//! total    = E[(m(A) - m(C))²] / 2 / variance                  (Jansen)
//! first    = E[(m(B) - centre) (m(C) - m(A))] / variance       (Saltelli)
//! ```
//!
//! A few seeds give m plus noise, and squaring that would add the noise's variance to every index. So each row has
//! two independent halves of seeds, and each product takes one factor from each: their noises multiply to zero on
//! average. Within a half all settings share the seeds, so a parameter that changes nothing gets exactly 0.
//!
//! The rows come from several independent scrambles of a Sobol sequence, whose spread gives the intervals.

use super::result::{EffectDirection, SobolIndex};
use crate::number;
use crate::stats::interval::student;

/// The independent scrambles of the Sobol sequence. Row `n` belongs to scramble `n % SCRAMBLES`.
pub(super) const SCRAMBLES: u32 = 16;
/// The slices of a parameter's range in which the metric is averaged, to find the direction of its effect.
pub(super) const SLICES: usize = 5;
/// An effect has one direction if at least this share of its movement from slice to slice goes that way.
const ONE_WAY_SHARE: f64 = 0.9;

/// A metric's mean over each half of one setting's seeds. NaN where a half has no value.
pub(super) type Halves = [f64; 2];

/// Sums over the rows of one scramble, of the three products above.
#[derive(Clone, Copy, Default)]
struct Products {
    variance: f64,
    first: f64,
    total: f64,
}

/// Where a parameter's value lies in its range.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub slice: usize,
    pub value: f64,
}

/// Sums over the settings whose parameter lies in one slice of its range.
#[derive(Clone, Copy, Default)]
struct Slice {
    count: f64,
    /// The sum of the parameter's values.
    parameter: f64,
    /// The sum of the metric's differences from the paired setting, which differs only in this parameter.
    excess: f64,
}

#[derive(Clone, Default)]
struct ParameterSums {
    by_scramble: [Products; SCRAMBLES as usize],
    by_slice: [Slice; SLICES],
    /// The sum of the metric over all the slices.
    metric: f64,
}

pub(super) struct Estimator {
    /// Any constant would do as the centre, and one near the mean keeps the products small.
    centre: Option<f64>,
    parameters: Vec<ParameterSums>,
}

impl Estimator {
    pub fn new(parameters: usize) -> Self {
        Self { centre: None, parameters: vec![ParameterSums::default(); parameters] }
    }

    /// Takes the centre from the first settings that have values.
    pub fn centre_on(&mut self, settings: &[Halves]) {
        let centre = mean(settings.iter().flatten().copied());
        self.centre = self.centre.or(centre.is_finite().then_some(centre));
    }

    /// Adds a row: A, B and then each blend. `positions` has, for each parameter with an order, its position in A
    /// and in B. A blend counts only if it, A and B all have values.
    pub fn add(&mut self, row: u32, settings: &[Halves], positions: &[Option<[Position; 2]>]) {
        let (a, b, centre) = (settings[0], settings[1], self.centre.unwrap_or_default());
        for ((sums, c), positions) in self.parameters.iter_mut().zip(&settings[2..]).zip(positions) {
            let variance = (a[0] - b[0]) * (a[1] - b[1]);
            let first = (b[0] - centre) * (c[1] - a[1]) + (b[1] - centre) * (c[0] - a[0]);
            let total = (a[0] - c[0]) * (a[1] - c[1]);
            if !(variance + first + total).is_finite() {
                continue;
            }
            let products = &mut sums.by_scramble[(row % SCRAMBLES) as usize];
            products.variance += variance;
            products.first += first;
            products.total += total;
            // A and C differ only in this parameter, so their difference is free of the others' effects.
            let rise = (c[0] + c[1] - a[0] - a[1]) / 2.0;
            for (position, excess) in positions.iter().flatten().zip([-rise, rise]) {
                let slice = &mut sums.by_slice[position.slice];
                slice.count += 1.0;
                slice.parameter += position.value;
                slice.excess += excess;
            }
            sums.metric += (a[0] + a[1] + c[0] + c[1]) / 2.0;
        }
    }

    /// Whether the parameters move the metric by more than the seeds do.
    pub fn is_moved(&self) -> bool {
        self.parameters.iter().any(ParameterSums::shows_variance)
    }

    /// A parameter's first-order and total indices.
    pub fn indices(&self, parameter: usize) -> [SobolIndex; 2] {
        let sums = &self.parameters[parameter];
        if sums.by_scramble.iter().all(|products| products.variance == 0.0 && products.total == 0.0) {
            [SobolIndex { value: 0.0, interval: [0.0, 0.0] }; 2]
        } else if !sums.shows_variance() {
            [SobolIndex { value: 0.0, interval: [0.0, 1.0] }; 2]
        } else {
            [sums.share_of_variance(|products| products.first), sums.share_of_variance(|products| products.total)]
        }
    }

    /// For each slice of a parameter's range, the means of the parameter and of the metric.
    pub fn curve(&self, parameter: usize) -> Vec<[f64; 2]> {
        let sums = &self.parameters[parameter];
        let overall = sums.metric / sums.by_slice.iter().map(|slice| slice.count).sum::<f64>();
        let filled = sums.by_slice.iter().filter(|slice| slice.count > 0.0);
        filled
            .map(|slice| [slice.parameter / slice.count, overall + slice.excess / slice.count].map(number::round))
            .collect()
    }

    /// Which way the metric goes as a parameter rises, if the parameter has a clear effect alone.
    pub fn direction(&self, parameter: usize) -> Option<EffectDirection> {
        let curve = self.curve(parameter);
        let steps = || curve.windows(2).map(|pair| pair[1][1] - pair[0][1]);
        let movement: f64 = steps().map(f64::abs).sum();
        let [first_order, _] = self.indices(parameter);
        if movement == 0.0 || first_order.interval[0] <= 0.0 {
            return None;
        }
        Some(match steps().map(|step| step.max(0.0)).sum::<f64>() / movement {
            rising if rising >= ONE_WAY_SHARE => EffectDirection::Rises,
            rising if rising <= 1.0 - ONE_WAY_SHARE => EffectDirection::Falls,
            _ => EffectDirection::Both,
        })
    }
}

impl ParameterSums {
    /// Whether there is any variance to share out, as far as these seeds can tell.
    fn shows_variance(&self) -> bool {
        interval_of_mean(self.by_scramble.map(|products| products.variance))[0] > 0.0
    }

    fn share_of_variance(&self, part: fn(Products) -> f64) -> SobolIndex {
        let variance = mean(self.by_scramble.iter().map(|products| products.variance));
        let value = mean(self.by_scramble.map(part).into_iter()) / variance;
        // The delta method: a ratio's error is that of its numerator less the ratio times its denominator.
        let errors = self.by_scramble.map(|products| (part(products) - value * products.variance) / variance);
        let interval = interval_of_mean(errors).map(|error| (value + error).clamp(0.0, 1.0));
        SobolIndex { value: value.clamp(0.0, 1.0), interval }
    }
}

/// The mean of the values that are not missing.
pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let mut present = values.filter(|value| !value.is_nan()).peekable();
    // Summed as offsets from the first, equal values have exactly that mean however many they are.
    let first = present.peek().copied().unwrap_or(f64::NAN);
    let (sum, count) = present.fold((0.0, 0.0), |(sum, count), value| (sum + (value - first), count + 1.0));
    first + sum / count
}

fn interval_of_mean(values: [f64; SCRAMBLES as usize]) -> [f64; 2] {
    let centre = mean(values.into_iter());
    let squares: f64 = values.iter().map(|value| (value - centre) * (value - centre)).sum();
    student(centre, (squares / f64::from(SCRAMBLES - 1)).sqrt(), SCRAMBLES.into())
}
