//! How far a mean moves from one run to another by seed noise alone, when the earlier run is only a summary.
//!
//! A baseline cannot hold every match, so the seeds are cut into batches. Batches pair up between two runs as their
//! matches would, and the spread of the pairs' differences gives the standard error (the method of batch means).

use super::difference::{Confidence, Difference, Sample};

/// With this many batches, the smallest significant change is about a tenth larger than it would be with every match
/// stored.
const MOST_BATCHES: u32 = 50;
/// A change that is this many standard errors past the threshold is caught 19 times in 20.
const POWER_Z: f64 = 1.645;

/// Sums one value for each match, in batches of consecutive seeds.
#[derive(Debug, Clone, Default)]
pub(crate) struct Batches {
    /// Each batch's sum and count.
    sums: Vec<(f64, u32)>,
}

impl Batches {
    /// The batch that the `nth` of `seeds` seeds belongs to. Both count from 0.
    pub fn batch_of(nth: u64, seeds: u32) -> usize {
        (nth * u64::from(seeds.min(MOST_BATCHES)) / u64::from(seeds)) as usize
    }

    /// Empties the batches, for a point with this many seeds.
    pub fn reset(&mut self, seeds: u32) {
        self.sums.clear();
        self.sums.resize(seeds.min(MOST_BATCHES) as usize, (0.0, 0));
    }

    #[inline]
    pub fn add(&mut self, batch: usize, value: f64) {
        let (sum, count) = &mut self.sums[batch];
        *sum += value;
        *count += 1;
    }

    /// How far each batch's mean is from the mean of all, weighted by the batch's share of the values.
    pub fn deviations(&self) -> Vec<f64> {
        let (total, values) = self.sums.iter().fold((0.0, 0), |(total, all), (sum, count)| (total + sum, all + count));
        let (mean, per_batch) = (total / f64::from(values), f64::from(values) / self.sums.len() as f64);
        self.sums.iter().map(|&(sum, count)| (sum - f64::from(count) * mean) / per_batch).collect()
    }
}

/// The seed noise in the difference between two means.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Noise {
    standard_error: f64,
    /// The degrees of freedom of the standard error.
    freedom: u64,
    /// How many values each mean has.
    sizes: [u64; 2],
    is_share: bool,
}

impl Noise {
    /// The noise between two runs whose matches are independent.
    pub fn unpaired([was, now]: [Sample; 2], is_share: bool) -> Self {
        let standard_error = Difference::unpaired(was, now, is_share).standard_error;
        Self { standard_error, freedom: was.n.min(now.n).saturating_sub(1), sizes: [was.n, now.n], is_share }
    }

    /// The noise between two runs on the same seeds, from each one's [`Batches::deviations`]. An empty list counts as
    /// all zeros, and if both are empty the runs are treated as unpaired.
    pub fn paired([was, now]: [Sample; 2], deviations: [&[f64]; 2], is_share: bool) -> Self {
        let unpaired = Self::unpaired([was, now], is_share);
        let batches = deviations[0].len().max(deviations[1].len());
        if batches == 0 {
            return unpaired;
        }
        let at = |side: usize, batch: usize| deviations[side].get(batch).copied().unwrap_or(0.0);
        let squares: f64 = (0..batches).map(|batch| at(1, batch) - at(0, batch)).map(|gap| gap * gap).sum();
        let standard_error = (squares / (batches * (batches - 1)) as f64).sqrt();
        Self { standard_error, freedom: unpaired.freedom.min(batches as u64 - 1), ..unpaired }
    }

    /// This noise with a standard error of zero, for two runs in which every match came out the same.
    pub fn cancelled(self) -> Self {
        Self { standard_error: 0.0, ..self }
    }

    /// A change is beyond noise if it is larger than this, which is infinite if there are too few values to tell.
    pub fn threshold(&self, confidence: &Confidence) -> f64 {
        // With so few values, chance alone can put all of one run's above all of the other's.
        if self.freedom == 0 || self.sizes[0] + self.sizes[1] < confidence.fewest_pairs + 2 {
            return f64::INFINITY;
        }
        let continuity = if self.is_share { 1.0 / self.smaller_size() } else { 0.0 };
        confidence.t(self.freedom) * self.standard_error + continuity
    }

    /// The smallest true change that would be beyond this noise 19 times in 20.
    pub fn detectable(&self, confidence: &Confidence) -> f64 {
        let threshold = self.threshold(confidence);
        if threshold.is_infinite() {
            return threshold;
        }
        // A change in a share adds noise of its own: k more wins have a standard error of √k wins. To be `reach`
        // standard errors large, it needs k = reach².
        let reach = confidence.t(self.freedom) + POWER_Z;
        let own_noise = if self.is_share { reach * reach / self.smaller_size() } else { 0.0 };
        own_noise.max(threshold + POWER_Z * self.standard_error)
    }

    fn smaller_size(&self) -> f64 {
        self.sizes[0].min(self.sizes[1]) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Stream;
    use crate::stats::{Tally, ValueKind};

    fn summarise(values: &[f64]) -> (Sample, Vec<f64>) {
        let (seeds, mut batches) = (values.len() as u32, Batches::default());
        batches.reset(seeds);
        for (nth, &value) in (0..).zip(values).filter(|(_, value)| !value.is_nan()) {
            batches.add(Batches::batch_of(nth, seeds), value);
        }
        let stats = Tally::of(0, values.iter().copied()).stats(ValueKind::default());
        (Sample { n: stats.n, mean: stats.mean, sd: stats.sd }, batches.deviations())
    }

    /// The change from one run to another, and the noise in it.
    fn compare(was: &[f64], now: &[f64], is_share: bool) -> (f64, Noise) {
        let [(was, before), (now, after)] = [was, now].map(summarise);
        (now.mean - was.mean, Noise::paired([was, now], [&before, &after], is_share))
    }

    #[test]
    fn a_reshuffle_is_seldom_beyond_noise() {
        type Draw = fn(&mut Stream) -> f64;
        let metrics: [(&str, Draw); 5] = [
            ("skewed", |stream| -libm::log(1.0 - stream.unit())),
            ("share", |stream| stream.chance(0.5).into()),
            ("rare share", |stream| stream.chance(0.03).into()),
            ("rare jackpot", |stream| if stream.chance(0.05) { stream.between(1.0, 1000.0) } else { 0.0 }),
            ("mostly missing", |stream| if stream.chance(0.05) { stream.below(3).into() } else { f64::NAN }),
        ];
        let (confidence, mut stream) = (Confidence::at(0.01, 1), Stream::new(1, "noise"));
        for (name, draw) in metrics {
            for seeds in [20, 130] {
                let alarms = (0..2000).filter(|_| {
                    let [was, now] = [(); 2].map(|()| (0..seeds).map(|_| draw(&mut stream)).collect::<Vec<_>>());
                    let (change, noise) = compare(&was, &now, name.ends_with("share"));
                    change.abs() > noise.threshold(&confidence)
                });
                let alarms = alarms.count();
                assert!(alarms <= 32, "{name} on {seeds} seeds: {alarms} in 2,000, where 20 are allowed for");
            }
        }
    }

    #[test]
    fn a_change_that_is_called_detectable_is_caught() {
        let (confidence, mut stream) = (Confidence::at(0.01, 100), Stream::new(1, "power"));
        let mut run = |shift: f64| (0..200).map(|_| shift + stream.unit()).collect::<Vec<_>>();
        let shift = (0..20).map(|_| compare(&run(0.0), &run(0.0), false).1.detectable(&confidence)).sum::<f64>() / 20.0;
        let caught = (0..500).filter(|_| {
            let (change, noise) = compare(&run(0.0), &run(shift), false);
            change > noise.threshold(&confidence)
        });
        let caught = caught.count();
        assert!((450..=490).contains(&caught), "{caught} in 500");
    }
}
