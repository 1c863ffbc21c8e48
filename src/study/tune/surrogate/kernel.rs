//! The kernel: what is assumed, before any match, of the way that a statistic depends on the parameters.
//!
//! It is the sum of a constant, a plane, a smooth bend, and the roughness that whole numbers leave. Each dimension has
//! its own weight in the distance (automatic relevance determination), so one that does nothing drops out.

use crate::study::tune::space::Dimension;

/// The variance of the constant, which is so large that the level is as good as unknown.
const CONSTANT_VARIANCE: f64 = 9.0;

/// A log-normal prior: the median, and the standard deviation of the logarithm.
type Prior = (f64, f64);

/// The priors of the hyperparameters that all dimensions share.
const SHARED_PRIORS: [Prior; 4] = [
    (1.0, 0.6),   // a factor on the whole kernel's standard deviation
    (0.22, 1.0),  // the standard deviation of the bend
    (1.0, 0.7),   // the length scale of the bend and the roughness
    (0.025, 1.3), // the standard deviation of the roughness
];
/// The prior of each dimension's elasticity: the power of the parameter to which a result is in proportion.
const ELASTICITY_PRIOR: Prior = (0.5, 1.0);

/// The shared hyperparameters and then each dimension's, as standard deviations from the medians of their priors.
#[derive(Clone)]
pub(super) struct Hyperparameters(pub Vec<f64>);

impl Hyperparameters {
    pub fn median(dimensions: usize) -> Self {
        Self(vec![0.0; SHARED_PRIORS.len() + dimensions])
    }

    /// Minus twice the logarithm of their prior density, up to a constant.
    pub fn deviance(&self) -> f64 {
        self.0.iter().map(|deviations| deviations * deviations).sum()
    }
}

pub(super) struct Kernel {
    /// The coordinates of the scenario's own values, on which the plane pivots.
    origin: Vec<f64>,
    /// For each dimension, the squared distance across its whole range.
    weights: Vec<f64>,
    variance: f64,
    bend_variance: f64,
    length_scale: f64,
    roughness_variance: f64,
}

/// Coordinates, with their squared distance from the origin.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    coordinates: &'a [f64],
    from_origin: f64,
}

impl Kernel {
    /// `steepness` is how far a parameter is expected to move the statistic, compared with a logarithm.
    pub fn new(dimensions: &[Dimension], steepness: f64, hyperparameters: &Hyperparameters) -> Self {
        let value = |(median, spread): Prior, deviations: f64| median * libm::exp(spread * deviations);
        let (shared, elasticities) = hyperparameters.0.split_at(SHARED_PRIORS.len());
        let [factor, bend, length_scale, roughness] = std::array::from_fn(|nth| value(SHARED_PRIORS[nth], shared[nth]));
        let rises = dimensions.iter().zip(elasticities).map(|(it, &own)| it.log_span() * value(ELASTICITY_PRIOR, own));
        Self {
            origin: dimensions.iter().map(|dimension| dimension.original_coordinate).collect(),
            weights: rises.map(|rise| rise * rise).collect(),
            variance: (factor * steepness) * (factor * steepness),
            bend_variance: bend * bend,
            length_scale,
            roughness_variance: roughness * roughness,
        }
    }

    /// Values with no order stand at whole numbers, and any two count as one whole range apart.
    fn squared_distance(&self, one: &[f64], other: &[f64]) -> f64 {
        let term = |weight: f64, gap: f64| weight * if gap * gap < 1.0 { gap * gap } else { 1.0 };
        // Four sums at once let the CPU overlap the additions, in an order that is the same on every machine.
        let ((weights, last_weights), (one, last_one), (other, last_other)) =
            (self.weights.as_chunks::<4>(), one.as_chunks::<4>(), other.as_chunks::<4>());
        let mut sums = [0.0; 4];
        for ((weights, one), other) in weights.iter().zip(one).zip(other) {
            for lane in 0..4 {
                sums[lane] += term(weights[lane], one[lane] - other[lane]);
            }
        }
        let last =
            last_weights.iter().zip(last_one).zip(last_other).map(|((&weight, one), other)| term(weight, one - other));
        (sums[0] + sums[2]) + (sums[1] + sums[3]) + last.sum::<f64>()
    }

    pub fn input<'a>(&self, coordinates: &'a [f64]) -> Input<'a> {
        Input { coordinates, from_origin: self.squared_distance(coordinates, &self.origin) }
    }

    /// The covariance of two inputs, and minus twice the bend's derivative by their squared distance.
    fn covariance_and_pull(&self, one: Input, other: Input) -> (f64, f64) {
        let squared_distance = self.squared_distance(one.coordinates, other.coordinates);
        // The law of cosines gives the dot product of the two offsets from the origin.
        let plane = (one.from_origin + other.from_origin - squared_distance) / 2.0;
        // The bend and the roughness are Matérn's (1 + r) exp(-r) and exp(-r), averaged over a gamma distribution of
        // length scales. That leaves powers in place of the slow exponential.
        let r = squared_distance.sqrt() / self.length_scale;
        let base = 1.0 / (1.0 + r / 4.0);
        let decay = (base * base) * (base * base);
        let curved = (self.bend_variance * (1.0 + r * base) + self.roughness_variance) * decay;
        let pull = self.bend_variance * 1.25 * decay * base * base / (self.length_scale * self.length_scale);
        (self.variance * (CONSTANT_VARIANCE + plane + curved), pull)
    }

    pub fn covariance(&self, one: Input, other: Input) -> f64 {
        self.covariance_and_pull(one, other).0
    }

    /// A weighted sum of covariances with `here`, and its gradient. The gradient leaves out the roughness.
    pub fn sum_and_gradient(&self, here: Input, inputs: &[Input], weights: &[f64]) -> (f64, Vec<f64>) {
        let (mut sum, mut total_weight, mut total_pull) = (0.0, 0.0, 0.0);
        let mut gradient = vec![0.0; self.weights.len()];
        for (&there, weight) in inputs.iter().zip(weights) {
            let (covariance, pull) = self.covariance_and_pull(here, there);
            sum += weight * covariance;
            total_weight += weight;
            total_pull += weight * pull;
            gradient.iter_mut().zip(there.coordinates).for_each(|(slope, at)| *slope += weight * (1.0 + pull) * at);
        }
        for (nth, slope) in gradient.iter_mut().enumerate() {
            *slope -= total_weight * self.origin[nth] + total_pull * here.coordinates[nth];
            *slope *= self.variance * self.weights[nth];
        }
        (sum, gradient)
    }
}
