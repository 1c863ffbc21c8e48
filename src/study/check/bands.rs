//! Holds each `[[expect]]` band at every point that it selects.

use super::profile::{Profile, Survey};
use super::{Check, Example, Kind, Replay, Worst, at_points, noise, side_by_side};
use crate::error::Result;
use crate::number::{brief, percent};
use crate::results::{Results, Table};
use crate::runner::plan::Plan;
use crate::scenario::band::{Band, MOST_MISSING, Stat, Verdict};
use crate::stats::Stats;
use crate::study::change::Change;

/// A point at which a band fails.
struct Miss {
    point: u32,
    verdict: Verdict,
    stats: Stats,
}

pub(super) fn judge(plan: &Plan, results: &Results, bands: &[Band]) -> Result<Vec<Check>> {
    let mut misses: Vec<Worst<Miss>> = bands.iter().map(|_| Worst::new()).collect();
    let mut selected = vec![0; bands.len()];
    let on_metric = |metric| (0..bands.len()).filter(|&nth| bands[nth].metric == metric).collect();
    let by_metric: Vec<Vec<usize>> = (0..plan.metrics.len()).map(on_metric).collect();
    let (mut rows, mut by_row) = (results.rows(Table::Stats)?, by_metric.iter().cycle());
    while !bands.is_empty()
        && let Some((row, on_row)) = rows.next()?.zip(by_row.next())
    {
        for &nth in on_row.iter().filter(|&&nth| bands[nth].selects(row.point())) {
            let (point, stats) = (row.point(), row.stats());
            let miss = Miss { point, verdict: bands[nth].judge(point, &stats), stats };
            selected[nth] += 1;
            if miss.verdict != Verdict::Met {
                misses[nth].add(miss.severity(plan, &bands[nth]), || miss);
            }
        }
    }
    let shown = misses.iter().flat_map(Worst::examples).map(|miss| (miss.point, Default::default()));
    let surveys = Survey::of(results, shown.collect())?;
    let checks = bands.iter().zip(misses).zip(selected).map(|((band, misses), selected)| {
        let name = format!("{}: {}", band.path, band.describe(plan));
        let headline = format!("{name} is not met{}", at_points(misses.count, selected));
        let failure = misses.failure(headline, |miss| {
            let example =
                Example { subject: plan.scenario.describe_point(miss.point), finding: miss.finding(plan, band) };
            (example, miss.replay(band, &surveys[&miss.point].profiles[band.metric]))
        });
        Check { kind: Kind::Band, name, failure }
    });
    Ok(checks.collect())
}

impl Miss {
    /// From the bound that was crossed to the value, if one was.
    fn overshoot(&self, plan: &Plan, band: &Band) -> Option<Change> {
        let bound = match self.verdict {
            Verdict::Below => band.min,
            Verdict::Above => band.max,
            _ => return None,
        };
        Some(Change {
            from: bound,
            to: band.value(&self.stats),
            is_share: band.stat.is_share_of(&plan.metrics[band.metric]),
        })
    }

    fn severity(&self, plan: &Plan, band: &Band) -> f64 {
        self.overshoot(plan, band).map_or(self.stats.missing_share(), Change::size)
    }

    fn finding(&self, plan: &Plan, band: &Band) -> String {
        let (stats, missing) = (&self.stats, format!("missing in {} of matches", percent(self.stats.missing_share())));
        let Some(overshoot) = self.overshoot(plan, band) else {
            return if self.verdict == Verdict::NoValue {
                format!("it has no {}, being {missing}", band.stat)
            } else {
                let (value, most) = (brief(band.value(stats)), percent(MOST_MISSING));
                format!(
                    "{value} is in the band, but it is {missing}; over {most} needs a band with a max on its missing_share"
                )
            };
        };
        let [bound, value] = side_by_side([overshoot.from, overshoot.to], overshoot.is_share);
        let side = if self.verdict == Verdict::Below { "below" } else { "above" };
        let [low, high] = band.stat.interval(stats);
        let noise = if plan.random && !low.is_nan() { noise(!(low..=high).contains(&overshoot.from)) } else { "" };
        let gaps =
            if stats.missing > 0 && band.stat != Stat::MissingShare { format!("; {missing}") } else { String::new() };
        format!("{value} is {side} {bound} ({overshoot}){noise}{gaps}")
    }

    fn replay(&self, band: &Band, profile: &Profile) -> Option<Replay> {
        match (self.verdict, band.stat) {
            (Verdict::Above, Stat::MissingShare) | (Verdict::OftenMissing | Verdict::NoValue, _) => {
                profile.gap(self.point)
            }
            (verdict, _) => profile.extreme(self.point, verdict == Verdict::Above),
        }
    }
}
