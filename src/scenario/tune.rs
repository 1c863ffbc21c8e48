//! The `[tune]` table, which `tune` and `sensitivity` read.

use super::band::{BandKeys, Goals, WrittenBand};
use super::check::{ReadApart, read_plain_keys};
use super::target::Target;
use super::vary::Knob;
use super::{Described, Scenario};
use crate::error::{Diagnostic, Result, both};
use crate::params::{Param, Shape};

crate::params! {
    /// What `tune` may change, and what it aims for.
    pub(crate) struct TuneKeys {
        /// The most matches that `tune` plays, confirmation included.
        budget: u32 = 1_000_000, unit("matches"), range(1, 100_000_000);
        /// The parameters, by path: each a list, `{ from, to }` or `{ from, to, step }`.
        vary: ReadApart;
        /// The bands to meet, and at most one goal.
        targets: ReadApart;
    }
}

/// The table, checked as far as it can be without a plan.
#[derive(Default)]
pub(crate) struct Tuning {
    pub budget: u32,
    knobs: Vec<Knob>,
    pub targets: Vec<WrittenBand>,
}

impl Tuning {
    pub(super) fn read(scenario: &Scenario) -> Result<Self> {
        let Some(table) = scenario.root.get("tune") else { return Ok(Self::default()) };
        let knobs = table.get("vary").map_or(Ok(Vec::new()), |_| Knob::read_all(scenario, "tune"));
        let targets = WrittenBand::read_all(table.get("targets"), "tune.targets", Goals::Allowed);
        let (TuneKeys { budget, .. }, (knobs, targets)) = both(read_plain_keys(table, "tune"), both(knobs, targets))?;
        Ok(Self { budget, knobs, targets })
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
    /// The knobs of `[tune.vary]`, less what `--set` holds still. There is at least one, and nothing else
    /// sets what it does.
    pub(crate) fn free_knobs(&self) -> Result<Vec<Knob>> {
        if self.tuning.knobs.is_empty() {
            return Knob::read_all(self, "tune");
        }
        let is_held = |target: &Target| self.pinned.iter().any(|pinned| pinned.holds(&target.address));
        let mut knobs = self.tuning.knobs.clone();
        for knob in &mut knobs {
            knob.dial.targets.retain(|target| !is_held(target));
        }
        knobs.retain(|knob| !knob.dial.targets.is_empty());
        for (nth, Knob { dial, .. }) in knobs.iter().enumerate() {
            for Target { address, name, .. } in &dial.targets {
                let axis = self.axes.iter().flat_map(|axis| axis.reach()).find(|(set, _)| set.overlaps(address));
                let mut earlier = knobs[..nth].iter().map(|knob| &knob.dial);
                let twin = earlier.find(|dial| dial.targets.iter().any(|other| other.address.overlaps(address)));
                let rival = axis.map(|(_, column)| format!("the axis `{}`", column.name));
                if let Some(rival) = rival.or(twin.map(|dial| format!("`{}`", dial.name))) {
                    let message = format!("`tune.vary` varies `{name}`, which {rival} sets too");
                    return Err(Diagnostic::at(&dial.place, message).into());
                }
            }
        }
        if knobs.is_empty() {
            let message = "`tune.vary` has nothing left to vary, as --set or [set] holds every parameter in it";
            return Err(Diagnostic::at(&self.tuning.knobs[0].dial.place, message).into());
        }
        Ok(knobs)
    }
}
