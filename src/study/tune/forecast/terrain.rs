//! What is assumed of the way that a gauge depends on the ranges, before any match: a plane, a smooth bend, and the
//! roughness that whole numbers leave. It is the covariance of a Gaussian process, and its sizes are learnt.

use crate::study::tune::space::Slider;

/// The variance of the level at home, which is as good as unknown.
const HEIGHT: f64 = 9.0;

/// A size that is learnt: its usual value, and the standard deviation of its logarithm.
type Trait = (f64, f64);

/// A factor on all the rest.
const SIZE: Trait = (1.0, 0.6);
const BEND: Trait = (0.22, 1.0);
/// The distance over which the bend changes.
const REACH: Trait = (1.0, 0.7);
const ROUGHNESS: Trait = (0.025, 1.3);
/// The luck of a seed that is a candidate's own, over that which it brings to all.
const OWN_LUCK: Trait = (0.4, 1.3);
/// The power of one range to which a result is in proportion.
const POWER: Trait = (0.5, 1.0);
const GENERAL: [Trait; 5] = [SIZE, BEND, REACH, ROUGHNESS, OWN_LUCK];

/// How far each general trait, and then each range's, is from its usual value, in standard deviations.
#[derive(Clone)]
pub(super) struct Traits(pub Vec<f64>);

impl Traits {
    pub fn usual(ranges: usize) -> Self {
        Self(vec![0.0; GENERAL.len() + ranges])
    }

    /// Minus twice the logarithm of how likely they were thought.
    pub fn surprise(&self) -> f64 {
        self.0.iter().map(|deviations| deviations * deviations).sum()
    }
}

/// Distances are measured in how much they are expected to move the gauge.
pub(super) struct Terrain {
    home: Vec<f64>,
    /// For each range, the squared distance across its whole range.
    weights: Vec<f64>,
    /// The variance that a unit of distance stands for.
    variance: f64,
    bend: f64,
    reach: f64,
    roughness: f64,
    /// How alike the luck of one seed is for two candidates, from 0 to 1.
    pub shared_luck: f64,
}

/// Shares of the ranges' ranges, with their squared distance from home.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    shares: &'a [f64],
    from_home: f64,
}

impl Terrain {
    pub fn new(sliders: &[Slider], steepness: f64, traits: &Traits) -> Self {
        let learnt = |(usual, doubt): Trait, deviations: f64| usual * libm::exp(doubt * deviations);
        let [size, bend, reach, roughness, own_luck] = std::array::from_fn(|nth| learnt(GENERAL[nth], traits.0[nth]));
        let rises = sliders.iter().zip(&traits.0[GENERAL.len()..]).map(|(slider, &it)| slider.sway * learnt(POWER, it));
        Self {
            home: sliders.iter().map(|slider| slider.home_share).collect(),
            weights: rises.map(|rise| rise * rise).collect(),
            variance: (size * steepness) * (size * steepness),
            bend: bend * bend,
            reach,
            roughness: roughness * roughness,
            shared_luck: 1.0 / (1.0 + own_luck),
        }
    }

    /// The squared distance between two sets of shares. Values with no order stand at whole numbers, and are all a
    /// whole range apart.
    fn apart(&self, one: &[f64], other: &[f64]) -> f64 {
        let gaps = one.iter().zip(other).map(|(one, other)| (one - other) * (one - other));
        gaps.zip(&self.weights).map(|(gap, weight)| if gap < 1.0 { gap * weight } else { *weight }).sum()
    }

    pub fn place<'a>(&self, shares: &'a [f64]) -> Place<'a> {
        Place { shares, from_home: self.apart(shares, &self.home) }
    }

    /// The covariance of the gauge at two places, and how strongly its bend draws them together.
    fn link(&self, one: Place, other: Place) -> (f64, f64) {
        let apart = self.apart(one.shares, other.shares);
        let reaches = apart.sqrt() / self.reach;
        // The law of cosines gives the plane's part. The bend and the roughness are Matérn's (1 + r) exp(-r) and
        // exp(-r), averaged over a gamma distribution of reaches, which leaves powers in place of the slow exponential.
        let plane = (one.from_home + other.from_home - apart) / 2.0;
        let near = 1.0 / (1.0 + reaches / 4.0);
        let fading = (near * near) * (near * near);
        let curves = (self.bend * (1.0 + reaches * near) + self.roughness) * fading;
        (self.variance * (HEIGHT + plane + curves), self.bend * 1.25 * fading * near * near / (self.reach * self.reach))
    }

    pub fn covariance(&self, one: Place, other: Place) -> f64 {
        self.link(one, other).0
    }

    /// A weighted sum of covariances with `here`, and its rise over each range's whole range, roughness aside.
    pub fn sum_and_slopes<'a>(&self, here: Place, terms: impl Iterator<Item = (Place<'a>, f64)>) -> (f64, Vec<f64>) {
        let (mut sum, mut total, mut draws, mut pulls) = (0.0, 0.0, 0.0, vec![0.0; self.weights.len()]);
        for (there, weight) in terms {
            let (covariance, draw) = self.link(here, there);
            (sum, total, draws) = (sum + weight * covariance, total + weight, draws + weight * draw);
            pulls.iter_mut().zip(there.shares).for_each(|(pull, share)| *pull += weight * (1.0 + draw) * share);
        }
        for (range, pull) in pulls.iter_mut().enumerate() {
            let rise = *pull - total * self.home[range] - draws * here.shares[range];
            *pull = self.variance * self.weights[range] * rise;
        }
        (sum, pulls)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slopes_are_those_of_the_sum() {
        let terrain = Terrain {
            weights: vec![0.8, 2.5],
            home: vec![0.3, 0.6],
            variance: 1.7,
            bend: 0.4,
            reach: 0.9,
            roughness: 0.0,
            shared_luck: 0.0,
        };
        let terms = [([0.1, 0.9], 2.0), ([0.7, 0.2], -3.0), ([0.4, 0.5], 0.5)];
        let at = |here: &[f64]| {
            let terms = terms.iter().map(|(there, weight)| (terrain.place(there), *weight));
            terrain.sum_and_slopes(terrain.place(here), terms)
        };
        let (sum, slopes) = at(&[0.5, 0.4]);
        let rises = [[0.5 + 1e-7, 0.4], [0.5, 0.4 + 1e-7]].map(|moved| (at(&moved).0 - sum) / 1e-7);
        assert!(slopes.iter().zip(rises).all(|(slope, rise)| (slope - rise).abs() < 1e-5), "{slopes:?} {rises:?}");
    }
}
