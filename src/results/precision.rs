//! `run.precision`: when a point has had enough matches.
//!
//! A point is looked at only after fixed numbers of matches, so where it stops depends on its values alone.

use crate::params::Margin;
use crate::stats::Stats;
use crate::stats::evidence::{ENOUGH_ALIKE, Evidence};

/// No point stops before this many matches, as its spread is too poorly known until then.
const FIRST_LOOK: u64 = 100;

/// The first number of matches, above `matches`, at which a point is looked at. Each is a quarter more
/// than the last: frequent looks would stop on a lucky dip in the spread, and rare ones waste matches.
pub(super) fn next_look(matches: u64) -> u64 {
    std::iter::successors(Some(FIRST_LOOK), |look| Some(look + look / 4))
        .find(|look| *look > matches)
        .unwrap_or(u64::MAX)
}

pub(super) fn is_look(matches: u64) -> bool {
    matches > 0 && next_look(matches - 1) == matches
}

/// Whether the matches are enough evidence, and each end of their interval is within the margin of its middle.
pub(crate) fn is_enough(stats: &Stats, within: Margin) -> bool {
    let half_width = (stats.ci_high - stats.ci_low) / 2.0;
    if half_width.is_nan() {
        // The matches all agree.
        return stats.n >= ENOUGH_ALIKE;
    }
    stats.n >= FIRST_LOOK
        && half_width <= within.of(stats.mean)
        && Evidence::of_mean(stats, stats.is_share()).is_enough()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Metric, Stream};
    use crate::stats::Tally;

    /// The share of 1,000 stopped points whose interval holds the true mean.
    fn coverage(yes_no: bool, truth: f64, within: Margin, draw: impl Fn(&mut Stream) -> f64) -> f64 {
        let metric = Metric { yes_no, ..Metric::new("x", "", "") };
        let covers = |trial: &u64| {
            let (mut stream, mut tally, mut matches) = (Stream::new(*trial, "coverage"), Tally::default(), 0);
            loop {
                let values: Vec<f64> = (matches..next_look(matches)).map(|_| draw(&mut stream)).collect();
                tally.absorb(&Tally::of(matches, values.into_iter()));
                matches = next_look(matches);
                let stats = tally.stats(metric.kind());
                if is_enough(&stats, within) {
                    return (stats.ci_low..=stats.ci_high).contains(&truth);
                }
            }
        };
        (0..1000).filter(covers).count() as f64 / 1000.0
    }

    #[test]
    fn stopping_early_keeps_the_intervals_honest() {
        let rare = |chance: f64| move |stream: &mut Stream| f64::from(stream.chance(chance));
        let coverages = [
            ("even", coverage(false, 5.0, Margin::Percent(5.0), |stream| stream.between(0.0, 10.0))),
            ("skewed", coverage(false, 1.0, Margin::Percent(10.0), |stream| -libm::log(1.0 - stream.unit()))),
            ("rare, relative", coverage(true, 0.01, Margin::Percent(30.0), rare(0.01))),
            ("rare, absolute", coverage(true, 0.01, Margin::Absolute(0.005), rare(0.01))),
            ("rare, loose", coverage(true, 0.02, Margin::Absolute(0.02), rare(0.02))),
        ];
        println!("{coverages:?}");
        assert!(coverages.iter().all(|(_, coverage)| (0.925..=0.99).contains(coverage)), "{coverages:?}");
    }
}
