//! Confidence intervals of a mean.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The standard normal's 97.5th percentile.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

/// Student's 95% interval, or NaN at both ends for fewer than two values.
pub(crate) fn student(mean: f64, sd: f64, n: u64) -> [f64; 2] {
    if n < 2 {
        return [f64::NAN; 2];
    }
    let half = t_95(n - 1) * sd / (n as f64).sqrt();
    [mean - half, mean + half]
}

/// Wilson's 95% interval of a share, which has width even at 0 and 1.
pub(crate) fn wilson(share: f64, n: u64) -> [f64; 2] {
    wilson_at(share, n, Z_95)
}

/// Wilson's interval at the confidence level that the normal quantile `z` gives, such as [`Z_95`].
pub(super) fn wilson_at(share: f64, n: u64, z: f64) -> [f64; 2] {
    wilson_of_effective(share, n as f64, z)
}

/// The 95% interval of a share that is estimated from `seeds` seeds but is not a plain count of matches, such as an
/// average over several points. It is Wilson's interval for the number of yes/no matches that would have the same
/// standard error (Korn and Graubard). A share that never varied has an interval only if it is 0 or 1.
pub(crate) fn of_estimated_share(share: f64, standard_error: f64, seeds: u64) -> [f64; 2] {
    if seeds > 0 && (share == 0.0 || share == 1.0) {
        wilson(share, seeds)
    } else if seeds > 1 && standard_error > 0.0 {
        wilson_of_effective(share, share * (1.0 - share) / (standard_error * standard_error), t_95(seeds - 1))
    } else {
        [f64::NAN; 2]
    }
}

/// Wilson's interval for an effective number of matches, which need not be whole.
pub(crate) fn wilson_of_effective(share: f64, n: f64, z: f64) -> [f64; 2] {
    let zz = z * z;
    let centre = (share * n + zz / 2.0) / (n + zz);
    let half = z * (share * (1.0 - share) * n + zz / 4.0).sqrt() / (n + zz);
    // A share of 0 or 1 is exactly an end of its interval, which rounding error would otherwise miss.
    [if share == 0.0 { 0.0 } else { centre - half }, if share == 1.0 { 1.0 } else { centre + half }]
}

/// From this many degrees of freedom up, [`t_series`] is used in place of the slower [`t_exact`].
pub(super) const SERIES_FROM: usize = 100;

/// The 97.5th percentile of Student's t with `freedom` degrees of freedom.
pub(crate) fn t_95(freedom: u64) -> f64 {
    static SMALL: [OnceLock<f64>; SERIES_FROM] = [const { OnceLock::new() }; _];
    SMALL.get(freedom as usize).map_or_else(|| t_series(Z_95, freedom), |t| *t.get_or_init(|| t_exact(0.025, freedom)))
}

/// The value that Student's t exceeds with chance `tail`.
pub(super) fn t_exact(tail: f64, freedom: u64) -> f64 {
    portable(StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::NAN, |t| -t.inverse_cdf(tail)))
}

/// Rounds a quantile from `statrs`, whose last bits depend on the platform's logarithm.
pub(super) fn portable(quantile: f64) -> f64 {
    (quantile * 1e10).round() / 1e10
}

/// The quantile of Student's t that corresponds to the normal quantile `z`, by the Cornish-Fisher series in 1 /
/// freedom. At 95%, and from [`SERIES_FROM`] up, its error is about 1e-10 at most.
pub(super) fn t_series(z: f64, freedom: u64) -> f64 {
    let (zz, r) = (z * z, 1.0 / freedom as f64);
    let g1 = (zz + 1.0) / 4.0;
    let g2 = ((5.0 * zz + 16.0) * zz + 3.0) / 96.0;
    let g3 = (((3.0 * zz + 19.0) * zz + 17.0) * zz - 15.0) / 384.0;
    let g4 = ((((79.0 * zz + 776.0) * zz + 1482.0) * zz - 1920.0) * zz - 945.0) / 92160.0;
    z * (1.0 + r * (g1 + r * (g2 + r * (g3 + r * g4))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_matches_published_tables() {
        let table =
            [(1, 12.706_204_736), (9, 2.262_157_163), (99, 1.984_216_952), (100, 1.983_971_519), (999, 1.962_341_461)];
        for (freedom, t) in table {
            assert!((t_95(freedom) - t).abs() < 2e-9, "{freedom}: {}", t_95(freedom));
        }
    }

    #[test]
    fn no_wins_in_a_hundred_has_an_upper_bound() {
        let [low, high] = wilson(0.0, 100);
        assert_eq!(low, 0.0);
        assert!((high - 0.036_993_5).abs() < 1e-6);
    }
}
