//! One quantity over match time, across some matches.

use serde::{Deserialize, Serialize};

/// Quantities are summed as whole millionths, so that the order of the sum cannot matter.
const PARTS: f64 = 1e6;

/// The times at which a timeline has a row: 0, each multiple of `every_s`, and the end.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Sampling {
    pub every_s: f64,
    pub duration_s: f64,
}

impl Sampling {
    pub fn samples(self) -> usize {
        self.first_at_or_after(self.duration_s).saturating_add(1)
    }

    /// The first sample that sees something which happened at `time_s`.
    pub fn first_at_or_after(self, time_s: f64) -> usize {
        (time_s.min(self.duration_s) / self.every_s - 1e-9).ceil() as usize
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Curve {
    sampling: Sampling,
    matches: u32,
    samples: Vec<Sums>,
}

/// One sample's sums over the matches, in millionths.
///
/// `squares` may overflow. That does no harm: the variance is a difference of two wrapping sums, and is small enough
/// to come out exact.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Sums {
    total: i128,
    squares: i128,
    min: i64,
    max: i64,
}

impl Sums {
    const NONE: Self = Self { total: 0, squares: 0, min: i64::MAX, max: i64::MIN };

    fn of(quantity: f64) -> Self {
        let parts = (quantity * PARTS + 0.5f64.copysign(quantity)) as i64;
        Self { total: parts.into(), squares: i128::from(parts).pow(2), min: parts, max: parts }
    }

    /// A row of `timeline.csv` for so many `matches`.
    fn row(self, time_s: f64, matches: u32) -> [f64; 5] {
        // With total = n q + r:  Σ(x - mean)² = Σx² - q (total + r) - r² / n.
        let n = i128::from(matches);
        let (q, r) = (self.total / n, self.total % n);
        let spread = self.squares.wrapping_sub(q.wrapping_mul(self.total + r)) as f64 - (r * r) as f64 / n as f64;
        let parts = [self.total as f64 / n as f64, (spread / (n - 1) as f64).sqrt(), self.min as f64, self.max as f64];
        let [mean, sd, min, max] = parts.map(|parts| parts / PARTS);
        [time_s, mean, sd, min, max]
    }

    fn add(&mut self, other: Self) {
        self.total += other.total;
        self.squares = self.squares.wrapping_add(other.squares);
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
    }
}

impl Curve {
    /// The columns of `timeline.csv` that [`Self::rows`] fills.
    pub const COLUMNS: [&str; 5] = ["time_s", "mean", "sd", "min", "max"];

    pub fn new(sampling: Sampling) -> Self {
        Self { sampling, matches: 0, samples: vec![Sums::NONE; sampling.samples()] }
    }

    /// Adds a match, given how much the quantity changed up to each sample from the one before.
    pub fn add_match(&mut self, changes: &[f64]) {
        let mut quantity = 0.0;
        for (sums, change) in self.samples.iter_mut().zip(changes) {
            quantity += change;
            sums.add(Sums::of(quantity));
        }
        self.matches += 1;
    }

    pub fn absorb(&mut self, other: &Self) {
        if self.matches == 0 {
            return self.clone_from(other);
        }
        self.samples.iter_mut().zip(&other.samples).for_each(|(sums, other)| sums.add(*other));
        self.matches += other.matches;
    }

    /// For each sample: its time, and the quantity's mean, standard deviation, least and greatest.
    pub fn rows(&self) -> impl Iterator<Item = [f64; 5]> {
        let Sampling { every_s, duration_s } = self.sampling;
        let samples = self.samples.iter().enumerate();
        samples.map(move |(index, sums)| sums.row((index as f64 * every_s).min(duration_s), self.matches))
    }
}

/// A curve whose matches differ in length. Each step has the matches that lasted that long, and their count.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Series(Vec<(u32, Sums)>);

impl Series {
    /// Adds a match, given the quantity at each of its steps, or NaN where it had none.
    pub fn add_match(&mut self, steps: &[f64]) {
        self.add(steps.iter().map(|&step| if step.is_nan() { (0, Sums::NONE) } else { (1, Sums::of(step)) }));
    }

    pub fn absorb(&mut self, other: &Self) {
        self.add(other.0.iter().copied());
    }

    fn add(&mut self, steps: impl ExactSizeIterator<Item = (u32, Sums)>) {
        self.0.resize(self.0.len().max(steps.len()), (0, Sums::NONE));
        for ((matches, sums), (more, other)) in self.0.iter_mut().zip(steps) {
            *matches += more;
            sums.add(other);
        }
    }

    /// Whether all of so many `matches` had the same curve.
    pub fn is_constant(&self, matches: u64) -> bool {
        self.0.iter().all(|(count, sums)| *count == 0 || u64::from(*count) == matches && sums.min == sums.max)
    }

    /// For each step that some match has: a row as of [`Curve::rows`], and how many matches it covers.
    pub fn rows(&self, every_s: f64) -> impl Iterator<Item = ([f64; 5], u64)> {
        let steps = self.0.iter().enumerate().filter(|(_, (matches, _))| *matches > 0);
        steps.map(move |(index, &(matches, sums))| (sums.row(index as f64 * every_s, matches), matches.into()))
    }
}
