//! One metric's values over some matches: each distinct value with its count.
//!
//! Most metrics take few distinct values, so millions of matches fit in kilobytes with their percentiles exact.

use serde::{Deserialize, Serialize};

use super::{Extremes, interval};

/// What kind of quantity a tally's values are.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ValueKind {
    /// The values are 0 and 1, so their mean is a share.
    pub yes_no: bool,
    /// The type is unknown, so the mean is a share wherever the values are all 0 or 1.
    pub untyped: bool,
    /// Each value is a share, such as hits over shots, so the interval of their mean stops at 0 and 1.
    pub is_fraction: bool,
    /// A missing value means "never", which ranks after every time.
    pub is_time: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// Values and their counts, as in run-length encoding. The first `sorted` are distinct and in rising order. The
    /// rest have been absorbed since, and wait for [`Self::settle`].
    runs: Vec<(f64, u32)>,
    sorted: usize,
    /// How many matches had no value.
    missing: u32,
    extremes: Extremes,
}

/// What `stats.csv` says of a metric at a point. NaN is an empty cell.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stats {
    pub n: u64,
    pub missing: u64,
    pub mean: f64,
    pub sd: f64,
    pub ci_low: f64,
    pub ci_high: f64,
    pub min: f64,
    pub p05: f64,
    pub p50: f64,
    pub p95: f64,
    pub max: f64,
    pub min_seed: Option<u64>,
    pub max_seed: Option<u64>,
}

impl Stats {
    /// The columns of `stats.csv` that follow `metric`. The two methods below keep this order.
    pub const COLUMNS: [&str; 13] =
        ["n", "missing", "mean", "sd", "ci_low", "ci_high", "min", "p05", "p50", "p95", "max", "min_seed", "max_seed"];

    pub fn to_cells(self) -> [f64; Self::COLUMNS.len()] {
        let Self { n, missing, mean, sd, ci_low, ci_high, min, p05, p50, p95, max, min_seed, max_seed } = self;
        let [min_seed, max_seed] = [min_seed, max_seed].map(|seed| seed.map_or(f64::NAN, |seed| seed as f64));
        [n as f64, missing as f64, mean, sd, ci_low, ci_high, min, p05, p50, p95, max, min_seed, max_seed]
    }

    pub fn from_cells(cells: [f64; Self::COLUMNS.len()]) -> Self {
        let [n, missing, mean, sd, ci_low, ci_high, min, p05, p50, p95, max, min_seed, max_seed] = cells;
        let [min_seed, max_seed] = [min_seed, max_seed].map(|seed| (!seed.is_nan()).then_some(seed as u64));
        Self {
            n: n as u64,
            missing: missing as u64,
            mean,
            sd,
            ci_low,
            ci_high,
            min,
            p05,
            p50,
            p95,
            max,
            min_seed,
            max_seed,
        }
    }

    /// These statistics for a model that draws no random number. Its matches are bound to agree, so both ends of the
    /// interval are the mean.
    pub fn exact(self) -> Self {
        if self.sd == 0.0 && self.ci_low.is_nan() {
            Self { ci_low: self.mean, ci_high: self.mean, ..self }
        } else {
            self
        }
    }

    /// Whether the values were treated as yes/no, which is recognised by the interval being Wilson's. So it works for a
    /// metric of unknown type too.
    pub fn is_share(&self) -> bool {
        let [low, high] = interval::wilson(self.mean, self.n);
        // The cells of `stats.csv` are rounded.
        (self.ci_low - low).abs() + (self.ci_high - high).abs() < 1e-8
    }

    pub fn missing_share(&self) -> f64 {
        self.missing as f64 / (self.n + self.missing) as f64
    }
}

impl Tally {
    /// The tally of values from consecutive seeds, with NaN for a missing one.
    pub fn of(first_seed: u64, values: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let mut tally = Self::default();
        tally.refill(first_seed, values);
        tally
    }

    /// [`Self::of`], reusing this one's memory.
    pub fn refill(&mut self, first_seed: u64, values: impl ExactSizeIterator<Item = f64> + Clone) {
        self.runs.clear();
        if values.len() < 32 {
            self.runs.extend(values.clone().map(|value| (value, 1)));
        } else {
            count_repeats(values.clone(), &mut self.runs);
        }
        self.missing = self.runs.extract_if(.., |(value, _)| value.is_nan()).map(|(_, count)| count).sum();
        self.runs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.join_equal_runs();
        let first_with = |&(extreme, _): &(f64, u32)| {
            (extreme, first_seed + values.clone().position(|value| value == extreme).unwrap_or_default() as u64)
        };
        self.extremes = Extremes::default();
        for (value, seed) in [self.runs.first(), self.runs.last()].into_iter().flatten().map(first_with) {
            self.extremes.add(value, seed);
        }
    }

    /// Adds the matches of later seeds.
    pub fn absorb(&mut self, later: &Self) {
        self.runs.extend(&later.runs);
        self.missing += later.missing;
        self.extremes.absorb(later.extremes);
        if self.runs.len() > 2 * self.sorted + 64 {
            self.settle();
        }
    }

    /// About how many different values it holds, which is what its memory grows with.
    pub fn distinct_values(&self) -> usize {
        self.sorted
    }

    /// Whether every match had the same value, or none had any.
    pub fn is_constant(&self) -> bool {
        self.runs
            .first()
            .is_none_or(|(first, _)| self.missing == 0 && self.runs.iter().all(|(value, _)| value == first))
    }

    /// Puts the absorbed values in order, and joins their repeats. A stable sort is quick on parts that are in order.
    pub fn settle(&mut self) {
        if self.sorted < self.runs.len() {
            self.runs.sort_by(|a, b| a.0.total_cmp(&b.0));
            self.join_equal_runs();
        }
    }

    fn join_equal_runs(&mut self) {
        self.runs.dedup_by(|next, kept| {
            let is_repeat = next.0 == kept.0;
            kept.1 += if is_repeat { next.1 } else { 0 };
            is_repeat
        });
        self.sorted = self.runs.len();
    }

    pub fn stats(&mut self, kind: ValueKind) -> Stats {
        self.settle();
        let n: u64 = self.runs.iter().map(|&(_, count)| u64::from(count)).sum();
        let missing = u64::from(self.missing);
        let total =
            |of: &dyn Fn(f64) -> f64| self.runs.iter().map(|&(value, count)| of(value) * f64::from(count)).sum::<f64>();
        let (mean, sd) = match self.runs[..] {
            [] => (f64::NAN, f64::NAN),
            [(only, _)] => (only, if n > 1 { 0.0 } else { f64::NAN }),
            _ => {
                let mean = total(&|value| value) / n as f64;
                (mean, (total(&|value| (value - mean) * (value - mean)) / (n - 1) as f64).sqrt())
            }
        };
        let [ci_low, ci_high] = self.interval_of_mean(mean, sd, n, kind);
        // A time that never came is later than any that did.
        let ranked = if kind.is_time { n + missing } else { n };
        let [p05, p50, p95] = [5, 50, 95].map(|percent| self.percentile(percent, ranked));
        let least = self.extremes.least();
        let greatest = self.extremes.greatest().filter(|_| ranked == n);
        let [min, max] = [least, greatest].map(|extreme| extreme.map_or(f64::NAN, |(value, _)| value));
        let [min_seed, max_seed] = [least, greatest].map(|extreme| extreme.map(|(_, seed)| seed));
        Stats { n, missing, mean, sd, ci_low, ci_high, min, p05, p50, p95, max, min_seed, max_seed }
    }

    fn interval_of_mean(&self, mean: f64, sd: f64, n: u64, kind: ValueKind) -> [f64; 2] {
        let all_values = |test: fn(f64) -> bool| self.runs.iter().all(|&(value, _)| test(value));
        if kind.yes_no || kind.untyped && all_values(|value| value == 0.0 || value == 1.0) {
            interval::wilson(mean, n)
        } else if sd == 0.0 {
            // Matches that all agree say nothing of how far a rare one may be.
            [f64::NAN; 2]
        } else if kind.is_fraction && all_values(|value| (0.0..=1.0).contains(&value)) {
            interval::student(mean, sd, n).map(|end| end.clamp(0.0, 1.0))
        } else {
            interval::student(mean, sd, n)
        }
    }

    /// A distribution-free 95% interval of a percentile. Its ends are the values at the ranks that the normal
    /// approximation to the binomial gives. An end that falls among the missing matches, or past the first or last
    /// match, is NaN.
    pub fn percentile_interval(&mut self, percent: u64, kind: ValueKind) -> [f64; 2] {
        let Stats { n, missing, .. } = self.stats(kind);
        let ranked = if kind.is_time { n + missing } else { n } as f64;
        let share = percent as f64 / 100.0;
        let half_width = interval::Z_95 * (ranked * share * (1.0 - share)).sqrt();
        let ranks = [((ranked - 1.0) * share - half_width).floor(), ((ranked - 1.0) * share + half_width).ceil()];
        ranks.map(|rank| if rank < 0.0 { f64::NAN } else { self.at_rank(rank as u64, 0) })
    }

    /// A percentile as a spreadsheet's `PERCENTILE.INC` gives it. Of the `ranked` matches, the missing ones come last.
    fn percentile(&self, percent: u64, ranked: u64) -> f64 {
        let hundredths = percent * ranked.saturating_sub(1);
        self.at_rank(hundredths / 100, hundredths % 100)
    }

    /// The value of the match at `rank`, counted from 0, interpolated `part` hundredths of the way to the next match's.
    fn at_rank(&self, rank: u64, part: u64) -> f64 {
        let mut passed = 0;
        for (index, &(value, count)) in self.runs.iter().enumerate() {
            passed += u64::from(count);
            if passed > rank + u64::from(part > 0) {
                return value;
            } else if passed > rank {
                let next = self.runs.get(index + 1).map_or(f64::NAN, |run| run.0);
                return value + (next - value) * part as f64 / 100.0;
            }
        }
        f64::NAN
    }
}

/// Appends `values` to `runs` with most repeats already counted, which leaves less to sort.
///
/// The counts are kept in a direct-mapped cache. A value that is evicted is appended with its count so far, so it may
/// be appended more than once.
fn count_repeats(values: impl Iterator<Item = f64>, runs: &mut Vec<(f64, u32)>) {
    const SLOT_BITS: u32 = 8;
    let mut slots = [(0u64, 0u32); 1 << SLOT_BITS];
    for bits in values.map(f64::to_bits) {
        let hash = (bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = &mut slots[(hash >> (64 - SLOT_BITS)) as usize];
        if slot.0 != bits {
            runs.extend((slot.1 > 0).then_some((f64::from_bits(slot.0), slot.1)));
            *slot = (bits, 0);
        }
        slot.1 += 1;
    }
    runs.extend(slots.iter().filter(|slot| slot.1 > 0).map(|&(bits, count)| (f64::from_bits(bits), count)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Stream;

    const NEVER: f64 = f64::NAN;

    fn stats(name: &'static str, values: &[f64]) -> Stats {
        Tally::of(1, values.iter().copied()).stats(ValueKind { is_time: name.ends_with("_s"), ..ValueKind::default() })
    }

    #[test]
    fn percentiles_interpolate_as_a_spreadsheet_does() {
        let stats = stats("credits", &[40.0, 10.0, NEVER, 20.0, 10.0, 40.0]);
        assert_eq!((stats.n, stats.missing, stats.mean), (5, 1, 24.0));
        assert_eq!([stats.min, stats.p05, stats.p50, stats.p95, stats.max], [10.0, 10.0, 20.0, 40.0, 40.0]);
        assert_eq!((stats.min_seed, stats.max_seed), (Some(2), Some(1)));
        assert!((stats.sd - 230f64.sqrt()).abs() < 1e-12);
    }

    #[test]
    fn matches_that_all_agree_have_an_interval_only_if_they_are_exact() {
        let stats = stats("lost", &[3.0; 100]);
        assert!(stats.ci_low.is_nan() && stats.ci_high.is_nan());
        assert_eq!([stats.exact().ci_low, stats.exact().ci_high], [3.0, 3.0]);
    }

    #[test]
    fn the_interval_of_a_fraction_stops_at_its_ends() {
        let mut tally = Tally::of(1, [1.0, 1.0, 0.7].into_iter());
        assert!(tally.stats(ValueKind::default()).ci_high > 1.0);
        assert_eq!(tally.stats(ValueKind { is_fraction: true, ..ValueKind::default() }).ci_high, 1.0);
    }

    #[test]
    fn a_time_that_never_came_ranks_last() {
        let stats = stats("ttk_s", &[3.0, NEVER, 1.0, 2.0]);
        assert_eq!([stats.p05, stats.p50], [1.15, 2.5]);
        assert!(stats.p95.is_nan() && stats.max.is_nan() && stats.max_seed.is_none());
    }

    #[test]
    fn how_the_matches_were_split_changes_nothing() {
        let mut stream = Stream::new(1, "tally");
        let draw = |_| if stream.chance(0.1) { NEVER } else { f64::from(stream.below(900)) / 7.0 };
        let values: Vec<f64> = (0..5000).map(draw).collect();
        for size in [1, 31, 700] {
            let mut joined = Tally::default();
            for (chunk, first_seed) in values.chunks(size).zip((1..).step_by(size)) {
                joined.absorb(&Tally::of(first_seed, chunk.iter().copied()));
            }
            let joined = joined.stats(ValueKind::default());
            assert_eq!(format!("{joined:?}"), format!("{:?}", stats("x", &values)));
        }
    }
}
