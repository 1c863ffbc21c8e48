//! Statistics of one quantity over match time, across many matches: the rows of `timeline.csv`.

use serde::{Deserialize, Serialize};

/// Quantities are summed as whole millionths, so that the order of the sum cannot matter.
const MILLION: f64 = 1e6;

/// The times at which a timeline has a row: 0, each multiple of `every_s`, and the end.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Sampling {
    pub every_s: f64,
    pub duration_s: f64,
}

impl Sampling {
    /// How many rows the timeline has.
    pub fn samples(self) -> usize {
        self.first_at_or_after(self.duration_s).saturating_add(1)
    }

    /// The index of the first sample that includes an event at `time_s`. The 1e-9 keeps an event at exactly a sample's
    /// time in that sample, despite rounding.
    pub fn first_at_or_after(self, time_s: f64) -> usize {
        (time_s.min(self.duration_s) / self.every_s - 1e-9).ceil() as usize
    }
}

/// A timeline in which every match has a value at every sample.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Curve {
    sampling: Sampling,
    matches: u32,
    samples: Vec<Sums>,
}

/// One sample's sums over the matches, in millionths.
///
/// `squares` may overflow and wrap around. That does no harm: the variance comes from a wrapping difference whose true
/// value fits in an `i128`, and so is exact.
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
        let millionths = (quantity * MILLION + 0.5f64.copysign(quantity)) as i64;
        Self { total: millionths.into(), squares: i128::from(millionths).pow(2), min: millionths, max: millionths }
    }

    /// A row of `timeline.csv`, given how many `matches` were summed.
    fn row(self, time_s: f64, matches: u32) -> [f64; 5] {
        // With total = n q + r:  Σ(x - mean)² = Σx² - q (total + r) - r² / n.
        let n = i128::from(matches);
        let (q, r) = (self.total / n, self.total % n);
        let spread = self.squares.wrapping_sub(q.wrapping_mul(self.total + r)) as f64 - (r * r) as f64 / n as f64;
        let millionths =
            [self.total as f64 / n as f64, (spread / (n - 1) as f64).sqrt(), self.min as f64, self.max as f64];
        let [mean, sd, min, max] = millionths.map(|millionths| millionths / MILLION);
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

    /// Adds a match. `changes[i]` is how much the quantity changed between samples `i - 1` and `i`.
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

/// A timeline whose matches may differ in length, as an outside program's do. Each step has the number of matches with
/// a value there, and their sums.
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

    /// Whether every match had the same curve, given how many `matches` were added.
    pub fn is_constant(&self, matches: u64) -> bool {
        self.0.iter().all(|(count, sums)| *count == 0 || u64::from(*count) == matches && sums.min == sums.max)
    }

    /// For each step at which some match has a value: a row like those of [`Curve::rows`], and how many matches it
    /// covers.
    pub fn rows(&self, every_s: f64) -> impl Iterator<Item = ([f64; 5], u64)> {
        let steps = self.0.iter().enumerate().filter(|(_, (matches, _))| *matches > 0);
        steps.map(move |(index, &(matches, sums))| (sums.row(index as f64 * every_s, matches), matches.into()))
    }
}
