//! The page's points, from the summary: each one's settings, and each metric's mean.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::Serialize;

use super::packed::{ByteBudget, Packed};
use super::selection::{KeptPoint, Selection};
use super::ties::{Dominance, dominance, leaders, ties};
use crate::error::Result;
use crate::model::{Better, Metric};
use crate::results::{Results, Sweep, Table};
use crate::scenario::Scenario;
use crate::scenario::axis::AxisKind;
use crate::study::findings::Findings;
use crate::text::shorten;

const LONGEST_CELL: usize = 500;
const LONGEST_MEANING: usize = 300;
/// To make a page fit, points are left out before any of this many leading metrics is.
const METRICS_BEFORE_POINTS: usize = 24;
/// How many rows are measured to estimate the size of all.
const ROWS_MEASURED: usize = 32;

/// These structures are `ReportData` and its parts in `page/explorer/data.js`.
#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub(super) struct Points {
    #[serde(skip)]
    pub kept: Vec<KeptPoint>,
    rows: usize,
    points: Packed,
    matches: Packed,
    failed: Packed,
    extra_rows: Vec<usize>,
    axes: Vec<AxisData>,
    pub metrics: Vec<MetricData>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AxisData {
    name: String,
    is_table: bool,
    levels: u32,
    stride: u32,
    columns: Vec<ColumnData>,
}

#[derive(Serialize)]
struct ColumnData {
    name: String,
    unit: String,
    /// The scenario's own value, as a cell.
    own: Option<String>,
    /// Its distinct cells, and each row's place among them.
    #[serde(serialize_with = "shortened")]
    cells: IndexSet<String>,
    codes: Packed,
}

fn shortened<S: serde::Serializer>(cells: &IndexSet<String>, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    // A shortened cell gets its number, or two that start alike would look the same.
    let text = |(index, cell): (usize, &String)| match shorten(cell, LONGEST_CELL) {
        short if short == *cell => short,
        short => format!("{short} ({})", index + 1),
    };
    serializer.collect_seq(cells.iter().enumerate().map(text))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MetricData {
    /// Its place among the sweep's metrics, unless it is the share of a category's value.
    #[serde(skip)]
    pub index: Option<usize>,
    pub name: String,
    unit: String,
    meaning: String,
    pub is_share: bool,
    is_time: bool,
    pub is_headline: bool,
    /// Whether the scenario itself marks it as a headline.
    is_asked_about: bool,
    pub better: Option<Better>,
    category: Option<[String; 2]>,
    /// Each statistic's column, by the name that it has in the CSVs.
    pub statistics: BTreeMap<&'static str, Packed>,
    ties: Vec<Vec<u32>>,
    /// Whether the search for ties with the best point stopped before it ran out of them.
    may_have_more_ties: bool,
    dominance: Vec<Dominance>,
    pub matches: Option<Packed>,
}

impl MetricData {
    fn new(metric: &Metric) -> Self {
        Self {
            index: None,
            name: metric.name.to_string(),
            unit: metric.unit.to_string(),
            meaning: shorten(&metric.meaning, LONGEST_MEANING),
            is_share: metric.yes_no,
            is_time: metric.is_time(),
            is_headline: false,
            is_asked_about: false,
            better: metric.better,
            category: None,
            statistics: BTreeMap::new(),
            ties: Vec::new(),
            may_have_more_ties: false,
            dominance: Vec::new(),
            matches: None,
        }
    }

    /// The share of matches in which a category has one value.
    pub fn share_of(category: &Metric, value: String) -> Self {
        Self {
            name: format!("{} = {value}", category.name),
            unit: String::new(),
            is_share: true,
            is_time: false,
            better: None,
            category: Some([category.name.to_string(), value]),
            ..Self::new(category)
        }
    }

    /// About how many bytes it takes in the page.
    pub fn bytes(&self) -> usize {
        let columns: usize = self.statistics.values().map(|column| column.as_str().len()).sum();
        400 + self.name.len() + self.meaning.len() + columns
    }
}

/// The sweep's metrics in the order in which the page shows them: those that the scenario itself makes headlines, as
/// its question is about them, then the other headlines, then the rest.
pub(super) fn metric_order(sweep: &Sweep, scenario: Option<&Scenario>) -> Vec<usize> {
    let headlines = sweep.headlines();
    let is_asked_about = |metric: usize| scenario.is_some_and(|it| asks_about(it, &sweep.metrics[metric].name));
    let mut order: Vec<usize> = (0..sweep.metrics.len()).collect();
    order.sort_by_cached_key(|metric| (!headlines.contains(metric), !is_asked_about(*metric)));
    order
}

/// Whether the scenario marks a metric with `headline = true`.
fn asks_about(scenario: &Scenario, metric: &str) -> bool {
    scenario.metrics.iter().any(|declared| declared.headline == Some(true) && declared.covers(metric))
}

/// About how many bytes a point takes in the page.
pub(super) struct RowSize {
    /// Its settings, the first metrics' means, and the first metric's interval.
    pub essential: usize,
    pub per_metric: usize,
}

impl RowSize {
    pub fn estimate(results: &Results, order: &[usize]) -> Result<Self> {
        let mut reader = results.rows(Table::Summary)?;
        let (mut rows, mut settings, mut means) = (0, 0, 0);
        while rows < ROWS_MEASURED
            && let Some(row) = reader.next()?
        {
            let kinds = results.sweep.axes.iter().flat_map(|axis| axis.columns.iter().map(|_| axis.kind));
            let size = |(cell, kind): (&str, _)| if is_table(kind) { cell.len().min(LONGEST_CELL) + 8 } else { 4 };
            settings += row.cells().zip(kinds).map(size).sum::<usize>();
            means += row.own_cells().map(|cell| cell.len() + 1).sum::<usize>();
            rows += 1;
        }
        let per_metric = means.div_ceil(rows.max(1) * order.len().max(1)).max(2);
        let essential = 30 + settings / rows.max(1) + per_metric * order.len().min(METRICS_BEFORE_POINTS);
        Ok(Self { essential: essential + 60 * results.sweep.categories.len().min(2), per_metric })
    }
}

fn is_table(kind: AxisKind) -> bool {
    matches!(kind, AxisKind::Sample | AxisKind::Points)
}

impl Points {
    /// Reads the selected points, with the means of `metrics`.
    pub fn read(results: &Results, findings: &Findings, selection: &Selection, metrics: &[usize]) -> Result<Self> {
        let sweep = &results.sweep;
        let mut points = Self { axes: axes(sweep), ..Self::default() };
        // Each column to copy: the metric's place in `metrics`, the statistic, and its place among a row's own cells.
        let mut copied: Vec<(usize, &'static str, usize, Packed)> = Vec::new();
        for (place, &metric) in metrics.iter().enumerate() {
            copied.push((place, "mean", 1 + metric, Packed::default()));
            if sweep.metrics[metric].optional {
                let earlier = sweep.metrics[..metric].iter().filter(|earlier| earlier.optional).count();
                copied.push((place, "missing_share", 1 + sweep.metrics.len() + earlier, Packed::default()));
            }
        }

        let mut reader = results.rows(Table::Summary)?;
        for position in 0.. {
            let Some(row) = reader.next()? else { break };
            let point = row.point();
            if !selection.contains(point) {
                continue;
            } else if !selection.is_on_grid(point) {
                points.extra_rows.push(points.rows);
            }
            points.rows += 1;
            points.kept.push(KeptPoint { point, position });
            points.points.push_whole(u64::from(point) + 1);
            points.matches.push(row.text(0));
            points.failed.push_whole(findings.failures.get(&point).copied().unwrap_or_default());
            for (column, cell) in points.axes.iter_mut().flat_map(|axis| &mut axis.columns).zip(row.cells()) {
                let code = column.cells.get_index_of(cell).unwrap_or_else(|| column.cells.insert_full(cell.into()).0);
                column.codes.push_whole(code as u64);
            }
            copied.iter_mut().for_each(|(_, _, cell, column)| column.push(row.text(*cell)));
        }

        let headlines = sweep.headlines();
        let describe = |&index: &usize| MetricData {
            index: Some(index),
            is_headline: headlines.contains(&index),
            ties: ties(findings, index),
            may_have_more_ties: leaders(findings, index).any(|ties| ties.may_have_more),
            dominance: dominance(findings, index),
            ..MetricData::new(&sweep.metrics[index])
        };
        points.metrics = metrics.iter().map(describe).collect();
        for (place, statistic, _, column) in copied {
            points.metrics[place].statistics.insert(statistic, column);
        }
        Ok(points)
    }

    /// Spends the budget on the points and their metrics, and drops the metrics that do not fit. The first is always kept.
    pub fn fit(&mut self, budget: &mut ByteBudget) {
        if !budget.spend_on(&(&self.points, &self.matches, &self.failed, &self.axes)) {
            budget.0 = 0;
        }
        let fitting = self.metrics.iter().take_while(|metric| budget.spend(metric.bytes())).count();
        self.metrics.truncate(fitting.max(1));
    }

    /// Marks the scenario's own value on each axis, and the metrics that it asks about.
    pub fn mark_from(&mut self, scenario: &Scenario) {
        self.metrics.iter_mut().for_each(|metric| metric.is_asked_about = asks_about(scenario, &metric.name));
        for (column, read) in self.axes.iter_mut().flat_map(|axis| &mut axis.columns).zip(scenario.columns()) {
            column.own = read.own().map(|value| shorten(&value.to_string(), LONGEST_CELL));
        }
    }

    /// The row that holds a point.
    pub fn row_of(&self, point: u32) -> Option<usize> {
        self.kept.binary_search_by_key(&point, |kept| kept.point).ok()
    }
}

fn axes(sweep: &Sweep) -> Vec<AxisData> {
    let layout = sweep.layout();
    let column = |(name, unit): &(String, String)| ColumnData {
        name: name.clone(),
        unit: unit.clone(),
        own: None,
        cells: IndexSet::new(),
        codes: Packed::default(),
    };
    let axes = sweep.axes.iter().enumerate().map(|(index, axis)| AxisData {
        name: axis.name.clone(),
        is_table: is_table(axis.kind),
        levels: axis.levels,
        stride: layout.axis(index).stride,
        columns: axis.columns.iter().map(column).collect(),
    });
    axes.collect()
}
