//! Single matches: how they spread about a mean, and which are worth replaying.

use maud::{Markup, html};

use super::axes::Axis;
use super::digest::{Digest, Point};
use super::effects::Effects;
use crate::error::Result;
use crate::number::{count, percent};
use crate::report::chart::{self, Spread};
use crate::report::page::figure;
use crate::results::read::Row;
use crate::results::{SCENARIO, Table};

/// The most that is read of any point's rows in `matches.csv`.
const MOST_MATCHES: usize = 5000;
const MOST_BOXES: usize = 16;

/// Calls `take` with a point's first matches until it returns false.
fn read(digest: &Digest, point: u32, mut take: impl FnMut(&Row) -> bool) -> Result<()> {
    if digest.results.sweep.has(Table::Matches) {
        let mut rows = digest.results.rows_from(Table::Matches, point)?;
        for _ in 0..MOST_MATCHES {
            if !rows.next()?.is_some_and(|row| row.point() == point && take(row)) {
                break;
            }
        }
    }
    Ok(())
}

/// Each metric's values in the first matches of a point.
pub(super) fn values(digest: &Digest, point: &Point) -> Result<Vec<Vec<f64>>> {
    let mut values = vec![Vec::new(); digest.metrics.len()];
    read(digest, point.number, |row| {
        values.iter_mut().zip(&digest.metrics).for_each(|(values, metric)| values.push(row.metric(metric.index)));
        true
    })?;
    Ok(values)
}

/// A histogram of a metric's `values` at a point, if they differ.
pub(super) fn histogram(digest: &Digest, nth: usize, point: &Point, values: &[f64]) -> Option<Markup> {
    let (metric, stats) = (&digest.metrics[nth], &point.stats[nth]);
    chart::extent(values.iter().copied()).filter(|[low, high]| low < high && !metric.metric.yes_no)?;
    let mut note = String::new();
    if stats.missing > 0 {
        note += &format!("Missing in {} of matches, which have no bar. ", percent(stats.missing_share()));
    }
    if (values.len() as u64) < stats.n + stats.missing {
        note += &format!("From the first {}.", count(values.len() as u64, "match"));
    }
    Some(figure(&format!("{} in single matches", metric.name), chart::histogram(&metric.measure, values), &note))
}

/// The percentiles of a metric at each point that differs in it, or at a headline's highest and lowest.
pub(super) fn boxes(effects: &Effects) -> Option<Markup> {
    let (digest, nth) = (effects.digest, effects.nth);
    let levels = |point: &Point| effects.causes.iter().map(|axis| digest.axes[*axis].level(point.number)).collect();
    let (mut seen, mut points) = (indexmap::IndexSet::<Vec<u32>>::new(), Vec::new());
    points.extend(digest.sample.iter().filter(|point| seen.insert(levels(point))).take(MOST_BOXES + 1));
    let is_all = points.len() <= MOST_BOXES;
    if !is_all {
        points = digest.ranked(nth).into_iter().rev().collect();
    }
    let metric = &digest.metrics[nth];
    if metric.metric.yes_no || !points.iter().any(|point| point.stats[nth].sd > 0.0) {
        return None;
    }
    let spread = |point: &&Point| {
        let stats = &point.stats[nth];
        let ranks = [stats.min, stats.p05, stats.p50, stats.p95, stats.max];
        Spread { label: label(digest, point, &effects.causes), ranks, missing: stats.missing_share() }
    };
    let chart =
        chart::spreads(&metric.measure, &key(digest, &effects.causes), &points.iter().map(spread).collect::<Vec<_>>());
    let which = if is_all { "" } else { " Only the highest and lowest points are drawn." };
    let note = format!("A box holds nine matches in ten and marks the median; its whiskers reach the extremes.{which}");
    Some(figure(&format!("{} in single matches", metric.name), chart, &note))
}

/// A point's number and its levels on some axes. [`key`] says which.
pub(super) fn label(digest: &Digest, point: &Point, axes: &[usize]) -> String {
    let levels = named(digest, axes).map(|axis| &*axis.bins[axis.bin(axis.level(point.number))].label);
    listed(&format!("#{}", point.number + 1), levels)
}

pub(super) fn key(digest: &Digest, axes: &[usize]) -> String {
    listed("point", named(digest, axes).map(|axis| &*axis.name))
}

/// Those of some axes whose every level has a name.
fn named<'a>(digest: &'a Digest, axes: &'a [usize]) -> impl Iterator<Item = &'a Axis> {
    axes.iter().map(|axis| &digest.axes[*axis]).filter(|axis| axis.bins.len() == axis.levels as usize)
}

fn listed<'a>(head: &str, items: impl Iterator<Item = &'a str>) -> String {
    items.enumerate().fold(head.into(), |text, (nth, item)| text + if nth == 0 { ": " } else { ", " } + item)
}

/// The commands that replay a metric's lowest and highest match, and one in which a headline is missing.
pub(super) fn replays(digest: &Digest, nth: usize) -> Result<Markup> {
    let (metric, mut replays) = (&digest.metrics[nth], Vec::new());
    let named = |which: &str, value: f64| match metric.metric.yes_no {
        true => if value > 0.0 { "Yes" } else { "No" }.into(),
        false => format!("{which}, {}", metric.measure.show(value)),
    };
    // Of points that tie, the first.
    let top = |key: &dyn Fn(&Point) -> f64| {
        let known = digest.sample.iter().filter(|point| !key(point).is_nan());
        known.reduce(|best, point| if key(point) > key(best) { point } else { best })
    };
    if let Some(point) = top(&|point| -point.stats[nth].min) {
        replays.push((named("Lowest", point.stats[nth].min), point, point.stats[nth].min_seed));
    }
    if let Some(point) = top(&|point| point.stats[nth].max) {
        let stats = &point.stats[nth];
        let is_censored = digest.sample.iter().any(|point| point.stats[nth].n > 0 && point.stats[nth].max.is_nan());
        let which = if is_censored { "Highest where none is missing" } else { "Highest" };
        replays.push((named(which, stats.max), point, stats.max_seed));
    }
    if let Some(point) = top(&|point| point.stats[nth].missing_share()).filter(|point| point.stats[nth].missing > 0) {
        let mut seed = (point.stats[nth].n == 0).then_some(digest.results.sweep.first_seed);
        read(digest, point.number, |row| {
            seed = row.metric(metric.index).is_nan().then(|| row.count());
            seed.is_none()
        })?;
        replays.push(("Missing".into(), point, seed));
    }
    let program = if digest.results.sweep.outside_program { " -- YOUR_PROGRAM" } else { "" };
    Ok(html! {
        div.scroll { table {
            @for (which, point, seed) in replays {
                @if let Some(seed) = seed {
                    tr {
                        td.text { (which) }
                        td.text { code.command { "balance-sim trace " (SCENARIO) " --point " (point.number + 1) " --seed " (seed) (program) } }
                    }
                }
            }
        } }
    })
}
