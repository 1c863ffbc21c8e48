//! The short table with which a run ends.

use crate::error::Result;
use crate::model::Metric;
use crate::number::{brief, percent};
use crate::results::{AxisInfo, Results, Table};
use crate::stats::Stats;
use crate::study::findings::{Findings, Ranking};
use crate::text;

/// A larger grid shows only its highest and lowest points.
const MOST_LISTED: u32 = 40;

pub(crate) fn overview(results: &Results, findings: &Findings) -> Result<String> {
    if results.sweep.points > MOST_LISTED {
        let tables = findings.headlines.iter().map(|ranking| ends(results, ranking));
        return Ok(tables.collect::<Result<Vec<_>>>()?.join("\n"));
    }
    let (mut rows, mut points) = (results.rows(Table::Summary)?, Vec::new());
    while let Some(row) = rows.next()? {
        points.push(Some(row.point()));
    }
    table(results, &points, &results.sweep.headlines())
}

fn ends(results: &Results, ranking: &Ranking) -> Result<String> {
    let mut points: Vec<Option<u32>> = ranking.points().into_iter().rev().map(Some).collect();
    if ranking.has_middle {
        points.insert(points.len() / 2, None);
    }
    let name = &results.sweep.metrics[ranking.metric].name;
    Ok(format!("Highest and lowest {name}\n{}", table(results, &points, &[ranking.metric])?))
}

/// A row for each point, and dots for `None`.
fn table(results: &Results, points: &[Option<u32>], metrics: &[usize]) -> Result<String> {
    let stats = points.iter().map(|point| point.map(|point| results.stats_at(point)).transpose());
    let stats = stats.collect::<Result<Vec<_>>>()?;
    let has_gaps = |metric: usize| stats.iter().flatten().any(|stats| stats[metric].missing > 0);
    // Highest and lowest points stand for all that differ only on axes that cannot change the metric.
    let is_shown = |axis: &AxisInfo| {
        results.sweep.points <= MOST_LISTED || !axis.spares.iter().any(|spared| spared.contains(&metrics[0]))
    };
    let shown = || results.sweep.axes.iter().flat_map(|axis| axis.columns.iter().map(|_| is_shown(axis)));
    let mut header = vec!["point".to_owned()];
    header.extend(results.sweep.columns().zip(shown()).filter(|(_, shown)| *shown).map(|(name, _)| name.into()));
    for &metric in metrics {
        header.extend([results.sweep.metrics[metric].name.to_string(), "95% interval".into()]);
        header.extend(has_gaps(metric).then(|| "missing".into()));
    }
    let mut rows = Vec::new();
    for (point, stats) in points.iter().zip(&stats) {
        let (Some(point), Some(stats)) = (point, stats) else {
            rows.push(vec!["...".into()]);
            continue;
        };
        let mut row = vec![(point + 1).to_string()];
        let cells = results.cells_at(*point)?.into_iter().zip(shown());
        row.extend(cells.filter(|(_, shown)| *shown).map(|(cell, _)| text::shorten(&cell, 40)));
        for &metric in metrics {
            row.extend(mean_and_interval(&results.sweep.metrics[metric], &stats[metric]));
            row.extend(has_gaps(metric).then(|| percent(stats[metric].missing_share())));
        }
        rows.push(row);
    }
    Ok(super::table::table(&header, &rows))
}

/// A mean for a terminal: a share as a percentage, and a dash if there is none.
pub(super) fn show_mean(mean: f64, is_share: bool) -> String {
    if is_share && !mean.is_nan() { percent(mean) } else { brief(mean) }
}

fn mean_and_interval(metric: &Metric, stats: &Stats) -> [String; 2] {
    let show = |value| show_mean(value, metric.yes_no);
    let interval = format!("{} to {}", show(stats.ci_low), show(stats.ci_high));
    [show(stats.mean), if stats.ci_low.is_nan() { "-".into() } else { interval }]
}
