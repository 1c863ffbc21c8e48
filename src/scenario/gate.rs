//! The tables that `check` reads: `[[expect]]` and `[check]`.

use super::Described;
use super::band::{BandKeys, Goals, WrittenBand};
use super::node::Node;
use crate::error::{Result, both};
use crate::params::{Margin, Name, Named, Param, Shape};

crate::params! {
    /// How far the results may drift from a committed baseline.
    pub(crate) struct Drift {
        /// The baseline's path. `check --bless` writes it.
        baseline: Option<Name>;
        /// How far a mean may move: a percentage of it or of a share's whole range, or an absolute number.
        tolerance: Margin = Margin::Percent(1.0), range(0, 1e15);
        /// Other tolerances, by metric.
        tolerances: Named<Margin>, range(0, 1e15), most(1000);
        /// Whether a drift that is over its tolerance passes if seed noise can explain it.
        allow_noise: bool = true;
        /// Whether the bands of the files that this one extends are held too.
        inherit_bands: bool = true;
    }
}

/// What a scenario asks `check` to hold it to.
pub(crate) struct GateTables {
    pub bands: Vec<WrittenBand>,
    pub drift: Option<Drift>,
}

impl GateTables {
    pub(super) fn read(root: &Node) -> Result<Self> {
        let bands = WrittenBand::read_all(root.get("expect"), "expect", Goals::Refused);
        let table = root.get("check");
        let (bands, drift) = both(bands, table.map(|node| super::check::read(node, "check")).transpose())?;
        // A `[check]` that says only `inherit_bands` asks for no baseline.
        let is_about_bands =
            table.is_some_and(|table| matches!(table.entries(), [only] if &*only.key == "inherit_bands"));
        Ok(Self { bands, drift: drift.filter(|_| !is_about_bands) })
    }

    pub(super) fn described() -> [Described; 2] {
        let shape =
            Shape::List { item: Goals::Refused.shape().into(), length: None, blank: BandKeys::default().get(&[]) };
        [
            Described {
                name: "expect",
                summary: "Design bands that `check` holds. Each is written as an `[[expect]]` of its own.",
                shape,
                defaults: None,
            },
            Described::new::<Drift>("check", "The baseline from which `check` measures drift."),
        ]
    }
}
