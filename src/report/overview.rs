//! What a run prints when it ends: its points or the ends of their ranking, then its matrices or matchups.

use std::collections::BTreeMap;

use indicatif::HumanCount;

use super::table::{GAP, table, wrapped};
use super::{matchups, matrix, notes};
use crate::cell;
use crate::error::Result;
use crate::model::Metric;
use crate::number::{brief, count, percent};
use crate::results::{Results, Sweep, Table};
use crate::scenario::axis::AxisKind;
use crate::stats::Stats;
use crate::study::findings::Findings;
use crate::study::matrix::can_change;
use crate::study::naming::{columns_of, describe_point, has_labels, level_name, show_cell};
use crate::study::ranking::{PointRanking, Ties};
use crate::text::{one_line, shorten};

/// A larger grid shows only its highest and lowest points.
const MOST_LISTED: u32 = 40;
/// A table of points whose columns are wider than this is shown as one column, which names its rows.
const WIDEST_POINTS_TABLE: usize = 80;
/// Metrics that would make a table wider than this go into a further table.
pub(super) const WIDEST_LINE: usize = 120;
/// How many categories are shown, and how many of the commonest values of each.
const MOST_CATEGORIES: usize = 3;
const MOST_VALUES: usize = 5;

pub(crate) fn overview(results: &Results, findings: &Findings) -> Result<String> {
    let sweep = &results.sweep;
    let mut parts = Vec::new();
    parts.extend(results.partial.map(|points| notes::partial(sweep, points) + "\n"));
    if sweep.ignores_seed {
        parts.push("The game ignored its seed, so each figure rests on one match and has no interval.\n".into());
    }
    let overview = Overview { results, findings };
    match findings.matchups {
        // A point is then one pairing in one order of seats, which is not worth listing or ranking.
        Some(_) => {}
        None if sweep.points <= MOST_LISTED => parts.extend(overview.every_point()?),
        None => {
            for ranking in overview.rankings() {
                parts.push(overview.ends(ranking)?);
            }
        }
    }
    parts.extend(matrix::text(sweep, findings));
    for category in shown_categories(sweep) {
        parts.push(overview.shares(category)?);
    }
    parts.extend(findings.matchups.iter().map(|rated| matchups::text(sweep, rated)));
    Ok(parts.join("\n"))
}

/// A mean for a terminal: a share as a percentage, and a dash if there is none.
pub(super) fn show_mean(mean: f64, is_share: bool) -> String {
    if is_share && !mean.is_nan() { percent(mean) } else { brief(mean) }
}

/// As in `4.1 to 4.4`, or a dash if there is no interval.
pub(super) fn show_interval(low: f64, high: f64, is_share: bool) -> String {
    if low.is_nan() { "-".into() } else { format!("{} to {}", show_mean(low, is_share), show_mean(high, is_share)) }
}

/// The headlines among the categories, or else the first few.
fn shown_categories(sweep: &Sweep) -> impl Iterator<Item = &Metric> {
    let has_headline = sweep.categories.iter().any(|category| category.headline);
    // Beside the tables of `[matchups]`, only a category that is marked as a headline is shown.
    let shows_all = !has_headline && sweep.matchups.is_none();
    sweep.categories.iter().filter(move |category| category.headline || shows_all).take(MOST_CATEGORIES)
}

/// A column of a table, with a cell for each point.
#[derive(Clone)]
struct Column {
    heading: String,
    cells: Vec<String>,
}

impl Column {
    fn new(heading: &str, cells: impl Iterator<Item = String>) -> Self {
        Self { heading: shorten(&one_line(heading), 60), cells: cells.collect() }
    }

    /// `None` if every cell is empty.
    fn unless_blank(self) -> Option<Self> {
        self.cells.iter().any(|cell| !cell.is_empty()).then_some(self)
    }
}

/// A table of some columns, with a row of dots before the row `gap`.
fn lay_out(columns: &[Column], gap: Option<usize>) -> String {
    let header: Vec<String> = columns.iter().map(|column| column.heading.clone()).collect();
    let row = |row: usize| columns.iter().map(|column| column.cells[row].clone()).collect();
    let mut rows: Vec<Vec<String>> = (0..columns[0].cells.len()).map(row).collect();
    gap.into_iter().for_each(|gap| rows.insert(gap, vec!["...".into()]));
    table(&header, &rows)
}

fn width(columns: &[Column]) -> usize {
    let width = |column: &Column| column.cells.iter().chain([&column.heading]).map(|cell| cell.chars().count()).max();
    columns.iter().filter_map(width).map(|width| width + usize::from(GAP)).sum()
}

struct Overview<'a> {
    results: &'a Results,
    findings: &'a Findings,
}

impl Overview<'_> {
    /// The headlines' rankings, except those of metrics whose matrices mark the best of each row. A weapon's time
    /// against an imp and another's against a boss are not worth ranking together.
    fn rankings(&self) -> impl Iterator<Item = &PointRanking> {
        let marked = matrix::shown(self.findings).iter().map(|matrix| matrix.metric);
        let marked: Vec<usize> = marked.filter(|metric| self.results.sweep.metrics[*metric].better.is_some()).collect();
        self.findings.headlines.iter().filter(move |ranking| !marked.contains(&ranking.metric))
    }

    /// Every headline metric at every point, in as few tables as fit the terminal.
    fn every_point(&self) -> Result<Vec<String>> {
        let points = self.first_points()?;
        let stats = points.iter().map(|point| self.results.stats_at(*point)).collect::<Result<Vec<_>>>()?;
        let naming = self.naming_columns(&points, |_| true)?;
        let mut tables: Vec<Vec<Column>> = Vec::new();
        for ranking in &self.findings.headlines {
            let columns = self.metric_columns(ranking.metric, &stats);
            match tables.last_mut() {
                Some(table) if width(table) + width(&columns) <= WIDEST_LINE => table.extend(columns),
                _ => tables.push([naming.clone(), columns].concat()),
            }
        }
        let mut parts: Vec<String> = tables.iter().map(|columns| lay_out(columns, None)).collect();
        let mut bests = String::new();
        for ranking in self.rankings().filter(|ranking| ranking.places().count() > 1) {
            let metric = &self.results.sweep.metrics[ranking.metric];
            if let Some(ties) = ranking.best(metric) {
                bests += &self.leader("Best", metric, ties)?;
            }
        }
        parts.extend(Some(bests).filter(|bests| !bests.is_empty()));
        Ok(parts)
    }

    /// The first [`MOST_LISTED`] points that were played.
    fn first_points(&self) -> Result<Vec<u32>> {
        let mut points = Vec::new();
        let mut rows = self.results.rows(Table::Summary)?;
        while let Some(row) = rows.next()?.filter(|_| points.len() < MOST_LISTED as usize) {
            points.push(row.point());
        }
        Ok(points)
    }

    /// The few highest and lowest values of a metric, each at the first point that has it.
    fn ends(&self, ranking: &PointRanking) -> Result<String> {
        let sweep = &self.results.sweep;
        let metric = &sweep.metrics[ranking.metric];
        let places: Vec<_> = ranking.places().rev().collect();
        if places.is_empty() {
            return Ok(format!("No point has a value for {}.\n", metric.name));
        }
        let points: Vec<u32> = places.iter().map(|place| place.first[0]).collect();
        let stats = points.iter().map(|point| self.results.stats_at(*point)).collect::<Result<Vec<_>>>()?;
        let mut columns = self.naming_columns(&points, |axis| can_change(&sweep.axes[axis], ranking.metric))?;
        columns.extend(self.metric_columns(ranking.metric, &stats));
        let equal = places
            .iter()
            .map(|place| if place.count > 1 { count(place.count - 1, "other point") } else { String::new() });
        columns.extend(Column::new("same at", equal).unless_blank());

        let gap = ranking.has_middle().then_some(points.len() / 2);
        let mut text = format!("Highest and lowest {}\n{}", metric.name, lay_out(&columns, gap));
        for (end, ties) in [("Highest", &ranking.highest), ("Lowest", &ranking.lowest)] {
            if let Some(ties) = ties.as_ref().filter(|ties| !ties.tied.is_empty() && places.len() > 1) {
                text += &self.leader(end, metric, ties)?;
            }
        }
        Ok(text)
    }

    /// As in `Best ttk_s: point 3 (rocket), tied with point 5, within noise.`
    fn leader(&self, end: &str, metric: &Metric, ties: &Ties) -> Result<String> {
        let leader = describe_point(&self.results.sweep, ties.leader, &self.results.cells_at(ties.leader)?);
        let others = notes::tied_points(ties).map_or(String::new(), |points| format!(", tied with {points}"));
        Ok(wrapped(&format!("{end} {}: {leader}{others}.", metric.name), WIDEST_LINE))
    }

    /// The columns that say which point a row is, from the axes that are shown, and how many of its matches failed.
    fn naming_columns(&self, points: &[u32], is_shown: impl Fn(usize) -> bool) -> Result<Vec<Column>> {
        let sweep = &self.results.sweep;
        let cells = points.iter().map(|point| self.results.cells_at(*point)).collect::<Result<Vec<_>>>()?;
        let mut columns = vec![Column::new("point", points.iter().map(|point| (point + 1).to_string()))];
        for (axis, info) in sweep.axes.iter().enumerate().filter(|(axis, _)| is_shown(*axis)) {
            let own_columns = info.columns.iter().zip(columns_of(sweep, axis));
            let own_columns = own_columns
                .map(|((name, unit), at)| Column::new(name, cells.iter().map(|cells| show_cell(unit, &cells[at]))));
            let own_columns: Vec<Column> = own_columns.collect();
            if has_labels(info) || (info.kind == AxisKind::Points && width(&own_columns) > WIDEST_POINTS_TABLE) {
                let names = points.iter().zip(&cells).map(|(point, cells)| level_name(sweep, axis, *point, cells));
                columns.push(Column::new(if has_labels(info) { "label" } else { &info.name }, names));
            } else {
                columns.extend(own_columns);
            }
        }
        let failures =
            points.iter().map(|point| self.findings.failures.get(point).map_or(String::new(), u64::to_string));
        columns.extend(Column::new("failed", failures).unless_blank());
        Ok(columns)
    }

    /// A metric's mean and interval at some points, and its missing share if it is ever missing there.
    fn metric_columns(&self, metric: usize, stats: &[Vec<Stats>]) -> Vec<Column> {
        let sweep = &self.results.sweep;
        let stats = || stats.iter().map(|stats| &stats[metric]);
        let is_share = is_share(&sweep.metrics[metric], stats());
        let mut columns =
            vec![Column::new(&sweep.metrics[metric].name, stats().map(|stats| show_mean(stats.mean, is_share)))];
        if !sweep.ignores_seed {
            columns.push(Column::new(
                "95% interval",
                stats().map(|stats| show_interval(stats.ci_low, stats.ci_high, is_share)),
            ));
        }
        if stats().any(|stats| stats.missing > 0) {
            columns.push(Column::new("missing", stats().map(|stats| show_mean(stats.missing_share(), true))));
        }
        columns
    }

    /// How often a category took each of its commonest values, at each of the first points.
    fn shares(&self, category: &Metric) -> Result<String> {
        let points = self.first_points()?;
        let mut shares: BTreeMap<String, BTreeMap<u32, f64>> = BTreeMap::new();
        let mut rows = self.results.rows(Table::Shares)?;
        while let Some(row) = rows.next()?.filter(|row| points.contains(&row.point())) {
            // After the axes, the columns are the category, its value, the count and the share.
            if cell::original(row.text(0)) == category.name {
                let value = Some(cell::original(row.text(1))).filter(|value| !value.is_empty()).unwrap_or("(none)");
                shares.entry(value.into()).or_default().insert(row.point(), row.number(3));
            }
        }
        let mut shares: Vec<_> = shares.into_iter().collect();
        shares.sort_by(|(_, a), (_, b)| b.values().sum::<f64>().total_cmp(&a.values().sum()));
        let column = |heading: &str, values: &[(String, BTreeMap<u32, f64>)]| {
            let cell = |point: &u32| {
                let has_any = shares.iter().any(|(_, by_point)| by_point.contains_key(point));
                let share = values.iter().filter_map(|(_, by_point)| by_point.get(point)).sum();
                show_mean(if has_any { share } else { f64::NAN }, true)
            };
            Column::new(&shorten(heading, 20), points.iter().map(cell))
        };
        let mut columns = self.naming_columns(&points, |_| true)?;
        let (common, rare) = shares.split_at(shares.len().min(MOST_VALUES));
        columns.extend(common.chunks(1).map(|value| column(&value[0].0, value)));
        columns.extend((!rare.is_empty()).then(|| column(&count(rare.len() as u64, "other"), rare)));

        let all_points = self.results.sweep.points;
        let extent = match all_points {
            0..=MOST_LISTED => String::new(),
            _ => format!(
                ", at the first {MOST_LISTED} of {} points (`shares.csv` has all)",
                HumanCount(all_points.into())
            ),
        };
        Ok(format!("Shares of {}{extent}\n{}", one_line(&category.name), lay_out(&columns, None)))
    }
}

/// Whether to show a metric's means as percentages.
pub(super) fn is_share<'a>(metric: &Metric, mut stats: impl Iterator<Item = &'a Stats>) -> bool {
    metric.yes_no || (metric.untyped && stats.all(|stats| stats.n == 0 || stats.is_share()))
}
