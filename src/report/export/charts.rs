//! Native charts of the headline metrics, which draw on the summary sheet's cells.

use std::io;

use rust_xlsxwriter::{
    Chart, ChartFont, ChartLine, ChartMarker, ChartMarkerType, ChartRange, ChartSolidFill, ChartType, Worksheet,
    XlsxError,
};

use super::shading::summary_columns;
use super::tables::{ListedTable, Tables, TypedCell};
use crate::results::Sweep;
use crate::scenario::axis::AxisKind;
use crate::study::naming;
use crate::text::shorten;

/// The sheet that the charts draw on.
const SUMMARY: &str = "summary";
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#333333"];
const MOST_METRICS: usize = 8;
const MOST_SERIES: usize = COLOURS.len();
const MOST_CATEGORIES: u32 = 60;
const SIZE_PX: [u32; 2] = [720, 400];
const GAP_PX: u32 = 20;

/// How the summary's rows are drawn: against the last axis that varies, as its levels are consecutive rows.
struct ChartLayout {
    kind: ChartType,
    /// The summary's column that is drawn along the x axis.
    x_column: u16,
    /// The title of the x axis.
    x_title: String,
    /// The first and last row of each series.
    series: Vec<[u32; 2]>,
    /// The names of the columns before that one, if they tell several series apart.
    series_columns: Option<String>,
    /// The last of those columns.
    last_series_column: u16,
    /// Whether each metric is ever missing.
    has_gaps: Vec<bool>,
}

/// As in `speed (tiles/s)`: a name with its unit, unless that is empty or the name ends with it.
fn with_unit(name: &str, unit: &str) -> String {
    if name.ends_with(unit) { name.into() } else { format!("{name} ({unit})") }
}

pub(super) fn draw(
    tables: &Tables,
    summary: &ListedTable,
    sweep: &Sweep,
    sheet: &mut Worksheet,
) -> Result<(), XlsxError> {
    let layout = ChartLayout::of(tables, summary, sweep)?;
    sheet.set_screen_gridlines(false);
    for (nth, index) in (0..).zip(sweep.headlines().into_iter().take(MOST_METRICS)) {
        let metric = &sweep.metrics[index];
        let (mean, missing) = summary_columns(sweep, index);
        let missing = missing.filter(|_| layout.has_gaps[index]);
        let top = nth * (SIZE_PX[1] + GAP_PX);
        let title = with_unit(&metric.name, &metric.unit);
        let over = if missing.is_some() { " of the matches that have one" } else { "" };
        sheet.insert_chart_with_offset(0, 0, &layout.chart(&format!("Mean {title}{over}"), mean), 0, top)?;
        if let Some(missing) = missing {
            let mut chart = layout.chart(&format!("Share of matches with no {}", metric.name), missing);
            chart.y_axis().set_min(0).set_max(1).set_num_format("0%");
            sheet.insert_chart_with_offset(0, 0, &chart, SIZE_PX[0] + GAP_PX, top)?;
        }
    }
    Ok(())
}

/// What one pass over the summary finds out about the column of the axis that is drawn along the bottom.
struct SummaryScan {
    /// The first and last row of each run of points that differ only on that axis.
    series: Vec<[u32; 2]>,
    is_numeric: bool,
    /// Whether its numbers rise within each series. A line through levels that are out of order would double back.
    is_rising: bool,
    /// Whether each metric is ever missing.
    has_gaps: Vec<bool>,
}

impl SummaryScan {
    fn of(tables: &Tables, summary: &ListedTable, sweep: &Sweep, column: usize, levels: u32) -> io::Result<Self> {
        let missing_columns: Vec<Option<u16>> =
            (0..sweep.metrics.len()).map(|metric| summary_columns(sweep, metric).1).collect();
        let mut scan = Self {
            series: Vec::new(),
            is_numeric: levels > 1,
            is_rising: true,
            has_gaps: vec![false; sweep.metrics.len()],
        };
        let mut previous_series = None;
        let mut previous_level = f64::NAN;
        tables.read(summary, |line| {
            let Ok(point) = line.record[0].parse::<u32>() else { return Ok(()) };
            let row = line.number as u32;
            let series = Some((point - 1) / levels);
            let level = line.record[column].parse().unwrap_or(f64::NAN);
            match scan.series.last_mut().filter(|_| series == previous_series) {
                Some([_, last]) => {
                    *last = row;
                    scan.is_rising &= level > previous_level;
                }
                None => scan.series.push([row; 2]),
            }
            previous_series = series;
            previous_level = level;
            scan.is_numeric &= matches!(line.cells().nth(column), Some(TypedCell::Number(_)));
            for (has_gaps, missing) in scan.has_gaps.iter_mut().zip(&missing_columns) {
                *has_gaps |= missing.is_some_and(|missing| !["0", ""].contains(&&line.record[missing.into()]));
            }
            Ok(())
        })?;
        Ok(scan)
    }
}

impl ChartLayout {
    fn of(tables: &Tables, summary: &ListedTable, sweep: &Sweep) -> io::Result<Self> {
        let last_varying = sweep.axes.iter().rposition(|axis| axis.levels > 1);
        let column = last_varying.map_or(0, |axis| 1 + naming::columns_of(sweep, axis).start);
        let axis = last_varying.map(|axis| &sweep.axes[axis]);
        let SummaryScan { series, is_numeric, is_rising, has_gaps } =
            SummaryScan::of(tables, summary, sweep, column, axis.map_or(1, |axis| axis.levels))?;
        let rows = series.last().map_or(1, |[_, last]| *last);
        let has_few_series = series.len() <= MOST_SERIES;
        let has_equal_series = series.len() == 1 || u64::from(rows) == sweep.grid();
        // Lines for a few rising series of numbers, bars for a few series of names, and otherwise bare markers.
        let kind = match axis {
            Some(axis) if is_rising && has_few_series && axis.kind == AxisKind::Sweep => {
                ChartType::ScatterStraightWithMarkers
            }
            _ if !is_numeric && has_few_series && has_equal_series && rows <= MOST_CATEGORIES => ChartType::Column,
            _ => ChartType::Scatter,
        };
        // Markers cannot be placed along an axis of names, so those are drawn against the point's number.
        let named = axis.and_then(|axis| axis.columns.first()).filter(|_| is_numeric || kind == ChartType::Column);
        Ok(Self {
            kind,
            x_column: named.map_or(0, |_| column as u16),
            x_title: named.map_or("point".into(), |(name, unit)| with_unit(name, unit)),
            series_columns: (has_few_series && series.len() > 1 && column > 1)
                .then(|| sweep.columns().take(column - 1).collect::<Vec<_>>().join(", ")),
            last_series_column: column.saturating_sub(1) as u16,
            series: if has_few_series && last_varying.is_some() { series } else { vec![[1, rows]] },
            has_gaps,
        })
    }

    fn chart(&self, title: &str, values: u16) -> Chart {
        // The library reads a title as a cell range if it holds `!` or starts with `=`. So `!` becomes its full-width
        // form, and each title starts with a fixed word.
        let as_text = |name: &str| shorten(name, 200).replace('!', "\u{ff01}");
        let mut chart = Chart::new(self.kind);
        chart.set_width(SIZE_PX[0]).set_height(SIZE_PX[1]);
        let each = self.series_columns.as_ref().map_or(String::new(), |names| format!(", for each {names}"));
        chart.title().set_name(&as_text(&format!("{title}{each}"))).set_font(ChartFont::new().set_size(12));
        chart.x_axis().set_name(&as_text(&format!("by {}", self.x_title)));
        for (nth, &[first, last]) in self.series.iter().enumerate() {
            let series = chart.add_series().set_categories((SUMMARY, first, self.x_column, last, self.x_column));
            series.set_values((SUMMARY, first, values, last, values));
            if self.series_columns.is_some() {
                series.set_name(&ChartRange::new_from_range(SUMMARY, first, 1, first, self.last_series_column));
            }
            let (mut fill, mut marker) = (ChartSolidFill::new(), ChartMarker::new());
            fill.set_color(COLOURS[nth % COLOURS.len()]);
            marker.set_type(ChartMarkerType::Circle).set_size(6).set_format(&mut fill);
            match self.kind {
                ChartType::Column => series.set_format(&mut fill),
                ChartType::Scatter => series.set_marker(&marker),
                _ => series.set_marker(&marker).set_format(ChartLine::new().set_color(COLOURS[nth % COLOURS.len()])),
            };
        }
        if self.series_columns.is_none() {
            chart.legend().set_hidden();
        }
        chart
    }
}
