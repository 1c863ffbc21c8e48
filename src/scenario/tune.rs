//! The `[tune]` table, which `tune` and `sensitivity` read.

use super::band::{BandKeys, Goals, WrittenBand};
use super::check::{ReadSeparately, read_plain_keys};
use super::target::Target;
use super::vary::ParamRange;
use super::{Described, Scenario};
use crate::error::{Diagnostic, Result, both};
use crate::params::{Param, Shape};

crate::params! {
    /// What `tune` may change, and what it aims for.
    pub(crate) struct TuneKeys {
        /// The most matches that `tune` plays, confirmation included.
        budget: u32 = 1_000_000, unit("matches"), range(1, 100_000_000);
        /// About how many matches `tune` plays at a time. Set it to the number of workers, for a slow game.
        batch: u32 = 1, unit("matches"), range(1, 100_000);
        /// The parameters, by path: each a list, `{ from, to }` or `{ from, to, step }`.
        vary: ReadSeparately;
        /// The bands to meet, and at most one goal.
        targets: ReadSeparately;
    }
}

/// The table, checked as far as it can be without a plan.
#[derive(Default)]
pub(crate) struct Tuning {
    pub budget: u32,
    pub batch: u32,
    ranges: Vec<ParamRange>,
    pub targets: Vec<WrittenBand>,
}

impl Tuning {
    pub(super) fn read(scenario: &Scenario) -> Result<Self> {
        let Some(table) = scenario.root.get("tune") else { return Ok(Self::default()) };
        let ranges = table.get("vary").map_or(Ok(Vec::new()), |_| ParamRange::read_all(scenario, "tune"));
        let targets = WrittenBand::read_all(table.get("targets"), "tune.targets", Goals::Allowed);
        let (TuneKeys { budget, batch, .. }, (ranges, targets)) =
            both(read_plain_keys(table, "tune"), both(ranges, targets))?;
        Ok(Self { budget, batch, ranges, targets })
    }

    pub(super) fn described() -> Described {
        let mut table =
            Described::new::<TuneKeys>("tune", "What `tune` and `sensitivity` vary, and what `tune` aims for.");
        let Shape::Record(fields) = &mut table.shape else { return table };
        for field in fields.iter_mut().filter(|field| field.key == "targets") {
            let (item, blank) = (Goals::Allowed.shape().into(), BandKeys::default().get(&[]));
            field.shape = Shape::List { item, length: None, blank };
        }
        table
    }
}

impl Scenario {
    /// The ranges of `[tune.vary]`, without the parameters that are pinned. It is an error if none is left, or if an axis
    /// or another range sets one of the same parameters.
    pub(crate) fn free_ranges(&self) -> Result<Vec<ParamRange>> {
        if self.tuning.ranges.is_empty() {
            // This gives the error for a `vary` that is missing.
            return ParamRange::read_all(self, "tune");
        }
        let mut ranges = self.tuning.ranges.clone();
        for range in &mut ranges {
            range.selector.targets.retain(|target| !self.pinned.holds(&target.address));
        }
        ranges.retain(|range| !range.selector.targets.is_empty());
        for (nth, ParamRange { selector, .. }) in ranges.iter().enumerate() {
            for Target { address, name, .. } in &selector.targets {
                let axis = self.axes.iter().flat_map(|axis| axis.reach()).find(|(set, _)| set.overlaps(address));
                let mut earlier = ranges[..nth].iter().map(|range| &range.selector);
                let other_range =
                    earlier.find(|selector| selector.targets.iter().any(|other| other.address.overlaps(address)));
                let other_setter = axis.map(|(_, column)| format!("the axis `{}`", column.name));
                if let Some(other_setter) = other_setter.or(other_range.map(|selector| format!("`{}`", selector.name)))
                {
                    let message = format!("`tune.vary` varies `{name}`, which {other_setter} sets too");
                    return Err(Diagnostic::at(&selector.place, message).into());
                }
            }
        }
        if ranges.is_empty() {
            let message = "`tune.vary` has nothing left to vary, as --set or [set] holds every parameter in it";
            return Err(Diagnostic::at(&self.tuning.ranges[0].selector.place, message).into());
        }
        Ok(ranges)
    }
}
