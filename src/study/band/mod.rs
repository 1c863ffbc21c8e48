//! Design bands in a plan, for the gate and the tuner alike.
//!
//! A band holds one statistic between bounds in each of its *cases*. A case is usually one point. With `over` it is
//! an average of several points, with `versus` it is set against another point or average, and with a matchup
//! statistic it is a contestant, a pair or a whole table. [`cases`] lists them, and [`measure`] estimates each from
//! its points' values, seed by seed.

mod cases;
mod measure;
mod selection;
#[cfg(test)]
mod tests;

pub(crate) use self::cases::Case;
use self::cases::Grouping;
pub(crate) use self::measure::Measured;
use self::selection::Selection;
use crate::error::{Diagnostic, Error, Result, both, gather};
use crate::runner::plan::Plan;
use crate::scenario::band::{Goal, Relation, Stat, WrittenBand};
use crate::scenario::node::join;
use crate::stats::ValueKind;
use crate::stats::evidence::MOST_MISSING;

/// A band whose metric and points have been found in a plan.
#[derive(Debug, Clone)]
pub(crate) struct Band {
    /// As in `expect.2`.
    pub path: String,
    /// The metric's column.
    pub metric: usize,
    pub stat: Stat,
    /// The bounds, both included; infinite where none is written, as with a goal.
    pub min: f64,
    pub max: f64,
    pub goal: Option<Goal>,
    /// How a case is set against another, if the band has a `versus`.
    pub relation: Option<Relation>,
    /// Whether the statistic of one point, or of an average, runs from 0 to 1.
    is_of_shares: bool,
    kind: ValueKind,
    /// Whether the metric can be missing at all.
    is_optional: bool,
    grouping: Grouping,
    /// The points at which some band sets a `max` on this metric's missing share, so that missing values are allowed.
    excused: Vec<Selection>,
}

/// How a band fares in a case, going by the value alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Met,
    Below,
    Above,
    /// Over [`MOST_MISSING`] of a point's matches have no value, and no band allows for that.
    OftenMissing,
    /// The statistic falls among the missing matches, or is a ratio to zero.
    NoValue,
}

/// Refuses an `[[expect]]` band whose metric the plan does not have.
pub(crate) fn check_names(plan: &Plan) -> Result<()> {
    gather(plan.scenario.gate.bands.iter().map(|band| find_metric(band, plan))).map(drop)
}

fn find_metric(band: &WrittenBand, plan: &Plan) -> Result<usize> {
    let locate = |error: Error| error.located(band.place_of("metric"), &join(&band.path, "metric"));
    plan.metric(&band.keys.metric).map_err(locate)
}

impl Band {
    /// Finds each band's metric and points. Where one of the bands sets a `max` on a metric's missing share, the other
    /// bands on that metric no longer fail for missing values.
    pub fn resolve_all<'a>(written: impl IntoIterator<Item = &'a WrittenBand>, plan: &Plan) -> Result<Vec<Self>> {
        let mut bands = gather(written.into_iter().map(|band| Self::resolve(band, plan)))?;
        let is_cap = |band: &&Self| band.stat == Stat::MissingShare && band.max.is_finite() && band.relation.is_none();
        let caps: Vec<_> =
            bands.iter().filter(is_cap).map(|cap| (cap.metric, cap.grouping.selection.clone())).collect();
        for band in &mut bands {
            let own_caps = caps.iter().filter(|(metric, _)| *metric == band.metric);
            band.excused = own_caps.map(|(_, selection)| selection.clone()).collect();
        }
        Ok(bands)
    }

    fn resolve(written: &WrittenBand, plan: &Plan) -> Result<Self> {
        let keys = &written.keys;
        let (metric, grouping) = both(find_metric(written, plan), Grouping::new(written, plan))?;
        let band = Self {
            path: written.path.clone(),
            metric,
            stat: keys.stat,
            min: keys.min.unwrap_or(f64::NEG_INFINITY),
            max: keys.max.unwrap_or(f64::INFINITY),
            goal: keys.goal,
            relation: (!written.versus.is_empty()).then(|| keys.r#as.unwrap_or_default()),
            is_of_shares: keys.stat.is_share_of(&plan.metrics[metric]),
            kind: plan.metrics[metric].kind(),
            is_optional: plan.metrics[metric].optional,
            grouping,
            excused: Vec::new(),
        };
        // `max = 5`, meant as 5%, would pass whatever happened.
        if band.is_in_points() && keys.max.is_some_and(|max| max > 1.0) {
            let message = format!("`{}.max`: a share runs from 0 to 1, so 5% is 0.05", band.path);
            return Err(Diagnostic::at(written.place_of("max"), message).into());
        }
        Ok(band)
    }

    pub fn bounds(&self) -> [f64; 2] {
        [self.min, self.max]
    }

    /// Whether its values run from 0 to 1.
    pub fn is_share(&self) -> bool {
        self.is_of_shares && self.relation.is_none()
    }

    /// Whether its values are shares or differences of shares, which read as percentage points.
    pub fn is_in_points(&self) -> bool {
        self.is_of_shares && self.relation != Some(Relation::Ratio)
    }

    /// Whether each case is one point on its own.
    pub fn is_plain(&self) -> bool {
        self.grouping.is_plain()
    }

    /// Whether the band's `where` selects a point.
    pub fn selects(&self, point: u32) -> bool {
        self.grouping.selection.has(point)
    }

    /// Whether the band fails if over [`MOST_MISSING`] of the matches at `point` have no value.
    pub fn minds_missing(&self, point: u32) -> bool {
        let is_excused = || self.excused.iter().any(|selection| selection.has(point));
        self.is_optional && self.stat != Stat::MissingShare && !is_excused()
    }

    /// Every number that is held to the band, in the order of the points.
    pub fn cases<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = Case> + 'a {
        self.grouping.cases(plan)
    }

    /// As in `point 3 (weapon = axe) versus weapon = bow`, or `orcs against elves`.
    pub fn describe_case(&self, case: &Case, plan: &Plan) -> String {
        self.grouping.describe(case, plan)
    }

    pub fn judge(&self, measured: &Measured) -> Outcome {
        match measured.evidence.value {
            value if value.is_nan() => Outcome::NoValue,
            value if value < self.min => Outcome::Below,
            value if value > self.max => Outcome::Above,
            _ if measured.missing.is_some_and(|missing| missing.value > MOST_MISSING) => Outcome::OftenMissing,
            _ => Outcome::Met,
        }
    }

    /// As in `mean credits from 250 to 350`, or `ratio of mean ttk_s at most 0.9`.
    pub fn describe(&self, plan: &Plan) -> String {
        let (min, max) = (self.min, self.max);
        let aim = match (self.goal, min.is_finite(), max.is_finite()) {
            (Some(Goal::Max), ..) => "as high as it goes".into(),
            (Some(Goal::Min), ..) => "as low as it goes".into(),
            (None, true, true) => format!("from {min} to {max}"),
            (None, true, false) => format!("at least {min}"),
            (None, false, _) => format!("at most {max}"),
        };
        let relation = match self.relation {
            None => "",
            Some(Relation::Difference) => "difference in ",
            Some(Relation::Ratio) => "ratio of ",
        };
        format!("{relation}{} {} {aim}", self.stat, plan.metrics[self.metric].name)
    }
}
