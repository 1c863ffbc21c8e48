//! How far each mean and missing share may move from the baseline's.

use crate::error::{Diagnostic, Result, gather, suggest};
use crate::params::Margin;
use crate::runner::plan::Plan;
use crate::scenario::gate::Drift;
use crate::study::change::Change;
use crate::study::quantity::Quantity;

pub(super) struct Tolerance {
    pub quantity: Quantity,
    /// The column of `summary.csv`.
    pub name: String,
    pub is_share: bool,
    pub margin: Margin,
}

impl Tolerance {
    /// One for each mean and missing share of the plan; none if the scenario has no baseline.
    ///
    /// Its margin is the first that applies of:
    ///
    /// 1. its own entry in `check.tolerances`;
    /// 2. for a missing share, its metric's entry there;
    /// 3. `check.tolerance`;
    /// 4. the default.
    pub fn all(plan: &Plan) -> Vec<Self> {
        let Some(drift) = &plan.scenario.gate.drift else { return Vec::new() };
        let tolerance = |quantity: Quantity| {
            let name = quantity.name(&plan.metrics);
            let of_metric = drift.tolerances.get(&*plan.metrics[quantity.metric].name).copied();
            // A margin in the metric's own units says nothing about its missing share, unless it is 0.
            let fits =
                |margin: &Margin| !quantity.of_missing || matches!(margin, Margin::Percent(_) | Margin::Absolute(0.0));
            let inherited = of_metric.into_iter().chain([drift.tolerance]).find(fits);
            let margin = drift.tolerances.get(&*name).copied().or(inherited).unwrap_or(Drift::default().tolerance);
            Self { quantity, name, is_share: quantity.is_share(&plan.metrics), margin }
        };
        Quantity::all(&plan.metrics).map(tolerance).collect()
    }

    /// How far it may move from `was`. A percentage of 0 is 0, so only an absolute margin lets a mean leave 0.
    pub fn size(&self, was: f64) -> f64 {
        self.margin.of(if self.is_share { 1.0 } else { was })
    }

    /// Whether it allows no change at all. Such a check fails on any change, even one within seed noise.
    pub fn is_zero(&self) -> bool {
        self.margin.of(1.0) == 0.0
    }

    pub fn allows(&self, Change { from, to, .. }: Change) -> bool {
        // 0.51 - 0.5 is a hair over 0.01 in binary, and a move of exactly the margin passes.
        (to - from).abs() <= self.size(from) * (1.0 + 1e-9) || from.is_nan() && to.is_nan()
    }
}

/// Refuses an entry of `check.tolerances` that names neither a number of the plan nor one of the `recorded` metrics.
pub(super) fn refuse_unknown_names(plan: &Plan, recorded: &[String]) -> Result<()> {
    let Some(drift) = &plan.scenario.gate.drift else { return Ok(()) };
    let known: Vec<String> = Quantity::all(&plan.metrics).map(|quantity| quantity.name(&plan.metrics)).collect();
    let is_known = |name: &str| {
        let metric = name.strip_suffix("_missing_share").unwrap_or(name);
        known.iter().any(|known| known == name) || recorded.iter().any(|recorded| recorded == metric)
    };
    let unknown = drift.tolerances.keys().filter(|name| !is_known(name)).map(|name| {
        let place = &plan.scenario.root.nearest(&["check".into(), "tolerances".into(), name.clone()]).place;
        let message = format!("`check.tolerances`: unknown metric `{name}`");
        Err(Diagnostic::at(place, message).help(suggest(name, &known)).into())
    });
    gather::<()>(unknown).map(drop)
}
