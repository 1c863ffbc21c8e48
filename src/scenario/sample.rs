//! The `[sample]` table: an axis of points spread evenly through a space too large for a grid.
//!
//! Each coordinate is worked out from the point's index when it is needed, so a sample takes no memory.

use sobol_burley::parts::{hash, owen_scramble_rev};

use super::axis::{Axis, AxisKind, Column};
use super::check::{ReadSeparately, read_plain_keys};
use super::node::Node;
use super::vary::ParamRange;
use super::{MOST_POINTS, Scenario};
use crate::error::{Result, both};

crate::params! {
    /// An axis of points spread evenly through a space.
    pub(crate) struct Sample {
        /// How many points to draw. Sobol points are most even at a power of two.
        points: u32 = 256, unit("points"), range(1, MOST_POINTS);
        /// How they are spread: a scrambled Sobol sequence, or a Latin hypercube.
        method: Method;
        /// The parameters, by path: each a list, `{ from, to }` or `{ from, to, step }`.
        vary: ReadSeparately;
    }
}

crate::choice! {
    /// How a sample is spread.
    pub(crate) enum Method {
        /// Even in every parameter, and in their combinations.
        Sobol = "sobol",
        /// One point in each equal slice of every parameter, paired at random.
        Lhs = "lhs",
    }
}

impl Axis {
    /// The axis for `[sample]`.
    pub(super) fn sample(scenario: &Scenario, table: &Node) -> Result<Self> {
        let (Sample { points, method, .. }, ranges) =
            both(read_plain_keys(table, "sample"), ParamRange::read_all(scenario, "sample"))?;
        let columns = ranges.into_iter().zip(0..).map(|(range, dimension)| {
            let selector = range.selector.clone();
            // Values are rounded to a quarter of a slice or finer, so that rounding moves no point out of its slice.
            let distinct = (4 * points.next_power_of_two()).max(100);
            let levels = move |point| Some(range.at_share(method.share(point, points, dimension), distinct));
            Column::setting(selector, points, Box::new(levels), Vec::new())
        });
        let (name, place) = ("sample".into(), table.place.clone());
        Ok(Self { name, kind: AxisKind::Sample, place, len: points, columns: columns.collect() })
    }
}

impl Method {
    /// How far along one dimension a point lies, from 0 to 1. The dimension is cut into equal slices, and the point is
    /// in the middle of one.
    fn share(self, point: u32, points: u32, dimension: u32) -> f64 {
        let slices = if self == Self::Sobol { points.next_power_of_two() } else { points };
        let slice = match self {
            Self::Sobol => (sobol(point, dimension, 0) * f64::from(slices)).floor(),
            Self::Lhs => shuffled(point, points, dimension).into(),
        };
        (slice + 0.5) / f64::from(slices)
    }
}

/// A coordinate, from 0 up to 1, of a point of a Sobol sequence. Each `scramble` is an independent sequence.
pub(crate) fn sobol(point: u32, dimension: u32, scramble: u16) -> f64 {
    // The library's sequences end at 2^16 points, so each further stretch has a scramble of its own.
    sobol_burley::sample(point & 0xffff, dimension, point & !0xffff | u32::from(scramble)).into()
}

/// Where `index` goes in the shuffle of `0..len` that `key` names.
fn shuffled(mut index: u32, len: u32, key: u32) -> u32 {
    let bits = len.next_power_of_two().ilog2().max(1);
    // An Owen scramble changes each bit by those below it, so it permutes the low `bits`, and reversing them
    // between rounds mixes both ways. Repeating until the result is below `len` keeps it a permutation.
    loop {
        for round in 0..4 {
            index = owen_scramble_rev(index, hash(4 * key + round)).reverse_bits() >> (32 - bits);
        }
        if index < len {
            return index;
        }
    }
}
