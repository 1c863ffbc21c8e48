//! Gathers all that the page of a sweep holds, within a number of bytes.

use std::collections::BTreeSet;

use serde::Serialize;

use super::curves::{Quantity, curves};
use super::failures::{Failure, failures};
use super::map::{Placement, placement};
use super::matchups::{MatchupsData, matchups};
use super::packed::ByteBudget;
use super::points::{Points, RowSize, metric_order};
use super::replays::{EmbeddedReplay, replays};
use super::selection::Selection;
use super::{categories, statistics};
use crate::error::Result;
use crate::number::count;
use crate::results::{Results, SCENARIO, Table};
use crate::scenario::Scenario;
use crate::study::findings::Findings;

/// With more points than this, the page would be slow to filter.
const MOST_POINTS: usize = 20_000;
/// How many points are kept of a sweep that does not fit. It is fewer than would fit, as finding their rows takes time.
const MOST_THINNED_POINTS: usize = 5000;

/// `ReportData` in `page/explorer/data.js`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    #[serde(flatten)]
    points: Points,
    curves: Vec<Quantity>,
    failures: Vec<Failure>,
    map: Option<Placement>,
    matchups: Option<MatchupsData>,
    pub replays: Vec<EmbeddedReplay>,
    trace_command: String,
    /// Says that points were left out, if any were.
    #[serde(skip)]
    pub thinning: Option<String>,
    /// What else the page lacks, a sentence each.
    #[serde(skip)]
    pub omissions: Vec<String>,
}

impl Data {
    pub fn gather(results: &Results, findings: &Findings, scenario: Option<&Scenario>, bytes: usize) -> Result<Self> {
        let sweep = &results.sweep;
        let notable: BTreeSet<u32> = findings.headlines.iter().take(8).flat_map(|ranking| ranking.points()).collect();
        let order = metric_order(sweep, scenario);
        let size = RowSize::estimate(results, &order)?;
        let available = results.partial.unwrap_or(sweep.points) as usize;
        let fitting = (bytes * 4 / 5 / size.essential).clamp(1, MOST_POINTS);
        let wanted = if available <= fitting { available } else { fitting.min(MOST_THINNED_POINTS) };
        let selection = Selection::new(sweep, available, wanted, notable.clone());
        let metrics = &order[..order.len().min(1 + bytes / (wanted.max(1) * size.per_metric))];
        let mut points = Points::read(results, findings, &selection, metrics)?;
        scenario.inspect(|scenario| points.mark_from(scenario));

        // Each of these may take a tenth of the bytes, and leaves what it does not need to the points.
        let mut shares = [(); 4].map(|()| ByteBudget(bytes / 10));
        let [for_matchups, for_map, for_curves, for_failures] = &mut shares;
        let matchups = findings.matchups.as_ref().map(|tables| matchups(sweep, tables, for_matchups));
        let map = placement(results, scenario, &points.kept, for_map)?;
        let curves =
            if sweep.has(Table::Timeline) { curves(results, &points.kept, &notable, for_curves)? } else { Vec::new() };
        let failures =
            if sweep.has(Table::Failures) { failures(results, &points.kept, for_failures)? } else { Vec::new() };
        let mut budget = ByteBudget(bytes - shares.iter().map(|share| bytes / 10 - share.0).sum::<usize>());

        let omissions = fill_points(results, &mut points, &notable, &mut budget)?;
        let replays = scenario.map_or(Vec::new(), |scenario| replays(scenario, findings, &points, &mut budget));
        let ending = if sweep.outside_program { "-- YOUR_PROGRAM" } else { "--html match.html" };
        Ok(Self {
            thinning: thinning_note(results, &selection, points.kept.len(), available),
            points,
            curves,
            failures,
            map,
            matchups,
            replays,
            trace_command: format!("balance-sim trace {SCENARIO} --point POINT --seed SEED {ending}"),
            omissions,
        })
    }
}

/// Adds categories and statistics to the points' means, as far as the budget goes. Returns what it left out.
fn fill_points(
    results: &Results,
    points: &mut Points,
    notable: &BTreeSet<u32>,
    budget: &mut ByteBudget,
) -> Result<Vec<String>> {
    let (sweep, mut omissions) = (&results.sweep, Vec::new());
    let mut all_metrics = sweep.metrics.len();
    if sweep.has(Table::Shares) {
        let (shares, has_rare_values) = categories::shares(results, points)?;
        omissions.extend(
            has_rare_values.then(|| "Only a category's commonest values are shown. `shares.csv` has all.".into()),
        );
        all_metrics += shares.len();
        let after_headlines = points.metrics.iter().take_while(|metric| metric.is_headline).count();
        points.metrics.splice(after_headlines..after_headlines, shares);
    }
    points.fit(budget);
    if points.metrics.len() < all_metrics {
        let all = count(all_metrics as u64, "metric");
        omissions.push(format!("Only {} of {all} fit in the page. `summary.csv` has all.", points.metrics.len()));
    }

    statistics::add_statistics(results, points, budget)?;
    let lacking = points.metrics.iter().filter(|it| it.index.is_some() && !it.statistics.contains_key("p50")).count();
    if lacking > 0 {
        let metrics = count(lacking as u64, "metric");
        omissions
            .push(format!("The spread or the intervals of {metrics} did not fit in the page. `stats.csv` has them."));
    }
    if !sweep.has(Table::Matches) {
        omissions.push("There is no `matches.csv` in which to find each point's typical match.".into());
        return Ok(omissions);
    }
    if !statistics::add_typical_seeds(results, points, notable, budget)? {
        omissions.push("With this many points, only the best and worst have a typical match picked out.".into());
    }
    if points.kept.len() == 1 {
        statistics::add_single_matches(results, points, budget)?;
    }
    Ok(omissions)
}

fn thinning_note(results: &Results, selection: &Selection, kept: usize, available: usize) -> Option<String> {
    if selection.keeps_all() {
        return None;
    }
    let thinned = selection.thinned.iter().map(|(axis, levels)| {
        let axis = &results.sweep.axes[*axis];
        format!(
            "{} of the {} of `{}`",
            indicatif::HumanCount(levels.len() as u64),
            count(axis.levels.into(), "level"),
            axis.name
        )
    });
    let how =
        if selection.thinned.is_empty() { "an even sample".into() } else { thinned.collect::<Vec<_>>().join(", ") };
    Some(format!(
        "This page holds {} of {}: the highest and lowest of each headline, and {how}. `summary.csv` has all.",
        indicatif::HumanCount(kept as u64),
        count(available as u64, "point"),
    ))
}
