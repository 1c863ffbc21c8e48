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
    }

    /// When a point has had enough matches.
    pub(crate) struct Precision {
        /// The metric to watch.
        metric: Required<Name>;
        /// How far each end of the 95% interval may be from its middle.
        within: Required<Margin>, above(0, 1e15);
    }
}
