//! The `[run]` table.

use crate::params::{InputFile, Margin, Name, Required};

/// Seeds a point, unless the scenario says otherwise or draws no random number.
pub(crate) const DEFAULT_SEEDS: u32 = 1000;

crate::params! {
    /// How many matches to play, and at which points.
    pub(crate) struct Run {
        /// Matches a point. Without it, 1,000, or 1 if no model draws a random number.
        seeds: Option<u32>, unit("matches"), range(1, 10_000_000);
        /// The first seed. Every point plays the same seeds.
        first_seed: i64 = 1, range(0, 1e14);
        /// A formula on parameters. Points where it is false are left out.
        only: Option<Name>;
        /// A table of candidates: a row a point, a column a parameter path, and an optional `label`.
        points: Option<InputFile>;
        /// Writes `timeline.csv`, with a row this often in match time.
        timeline_s: Option<f64>, unit("seconds"), range(0.001, 1e9);
        /// Stops each point once its mean is known this well, with `seeds` as the cap.
        precision: Option<Precision>;
        /// The share of a point's matches that may fail without failing the command, such as `"1%"`.
        allow_failures: Option<Margin>, range(0, 100);
        /// Whether an outside program gives the same reply to the same request. Without it, a test finds out.
        repeatable: Option<bool>;
        /// The files that an outside program is made of, such as `"data/**"`. Its stored matches are reused while
        /// they stay the same.
        watch: Vec<Name>, most(1000);
    }

    /// When a point has had enough matches.
    pub(crate) struct Precision {
        /// The metric to watch.
        metric: Required<Name>;
        /// How far each end of the 95% interval may be from its middle.
        within: Required<Margin>, above(0, 1e15);
    }
}

/// `run.allow_failures`: the share of a point's matches that may fail.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Allowance {
    pub percent: f64,
}

impl Allowance {
    /// Whether it allows so many `failed` matches among `all` those of a point.
    pub fn allows(self, failed: u64, all: u64) -> bool {
        // The epsilon keeps rounding from refusing a share that is exactly at the limit.
        failed as f64 * 100.0 <= self.percent * all as f64 * (1.0 + f64::EPSILON)
    }
}

impl Run {
    pub(crate) fn allowance(&self) -> Allowance {
        // A bare number is a percentage too.
        let (Margin::Percent(percent) | Margin::Absolute(percent)) = self.allow_failures.unwrap_or_default();
        Allowance { percent }
    }

    pub(crate) fn allows_failures(&self, failed: u64, all: u64) -> bool {
        self.allowance().allows(failed, all)
    }
}
