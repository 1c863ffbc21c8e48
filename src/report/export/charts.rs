//! Native charts of the headline metrics, which draw on the summary sheet's cells.

use std::io;

use rust_xlsxwriter::{
    Chart, ChartFont, ChartLine, ChartMarker, ChartMarkerType, ChartRange, ChartSolidFill, ChartType, Worksheet,
    XlsxError,
};

use super::workbook::{SUMMARY, columns_of};
use super::{Cell, read};
use crate::report::chart::{COLOURS, Measure, colour};
use crate::results::{Results, Table};
use crate::scenario::axis::AxisKind;
use crate::text::shorten;

const MOST_METRICS: usize = 8;
const MOST_SERIES: usize = COLOURS.len();
const MOST_CATEGORIES: u32 = 60;
const SIZE_PX: [u32; 2] = [720, 400];

/// How the summary's rows are drawn: against the last axis that varies, as its levels are consecutive rows.
struct Layout {
    kind: ChartType,
    /// The column along the bottom, and what it holds.
    column: u16,
    across: Measure,
    /// Each one's first and last row.
    series: Vec<[u32; 2]>,
    /// The names of the columns before that one, if they tell several series apart.
    naming: Option<String>,
    /// Whether each metric is ever missing.
    has_gaps: Vec<bool>,
}

pub(super) fn draw(results: &Results, sheet: &mut Worksheet) -> Result<(), XlsxError> {
    let (sweep, layout) = (&results.sweep, Layout::of(results)?);
    sheet.set_screen_gridlines(false);
    for (nth, index) in (0..).zip(sweep.headlines().into_iter().take(MOST_METRICS)) {
        let (metric, (mean, missing)) = (&sweep.metrics[index], columns_of(sweep, index));
        let (missing, top) = (missing.filter(|_| layout.has_gaps[index]), nth * (SIZE_PX[1] + 20));
        let title = Measure::new(&metric.name, &metric.unit).title;
        let over = if missing.is_some() { " of the matches that have one" } else { "" };
        sheet.insert_chart_with_offset(0, 0, &layout.chart(&format!("Mean {title}{over}"), mean), 0, top)?;
        if let Some(missing) = missing {
            let mut chart = layout.chart(&format!("Share of matches with no {}", metric.name), missing);
            chart.y_axis().set_min(0).set_max(1).set_num_format("0%");
            sheet.insert_chart_with_offset(0, 0, &chart, SIZE_PX[0] + 20, top)?;
        }
    }
    Ok(())
}

impl Layout {
    fn of(results: &Results) -> io::Result<Self> {
        let sweep = &results.sweep;
        let last = sweep.axes.iter().rposition(|axis| axis.levels > 1);
        let column = last.map_or(0, |last| 1 + sweep.axes[..last].iter().map(|axis| axis.columns.len()).sum::<usize>());
        let (axis, mut has_gaps) = (last.map(|last| &sweep.axes[last]), vec![false; sweep.metrics.len()]);
        let shares: Vec<Option<u16>> = (0..sweep.metrics.len()).map(|metric| columns_of(sweep, metric).1).collect();
        let (mut series, mut is_numeric, mut block) = (Vec::<[u32; 2]>::new(), axis.is_some(), None);
        let (mut is_rising, mut previous) = (true, f64::NAN);
        read(results, Table::Summary, |line| {
            let Ok(point) = line.record[0].parse::<u32>() else { return Ok(()) };
            let (row, this) = (line.number as u32, Some((point - 1) / axis.map_or(1, |axis| axis.levels)));
            match series.last_mut().filter(|_| block == this) {
                Some([_, end]) => *end = row,
                None => series.push([row; 2]),
            }
            let level = line.record[column].parse().unwrap_or(f64::NAN);
            // A line through levels that are out of order would double back.
            is_rising &= block != this || level > previous;
            (block, previous) = (this, level);
            is_numeric &= matches!(line.cells().nth(column), Some(Cell::Number(_)));
            for (has_gaps, share) in has_gaps.iter_mut().zip(&shares) {
                *has_gaps |= share.is_some_and(|share| &line.record[share.into()] != "0");
            }
            Ok(())
        })?;
        let is_few = series.len() <= MOST_SERIES;
        let is_whole = series.len() == 1 || u64::from(sweep.points) == sweep.grid();
        let kind = match axis {
            Some(axis) if is_rising && is_few && axis.kind == AxisKind::Sweep => ChartType::ScatterStraightWithMarkers,
            _ if !is_numeric && is_few && is_whole && sweep.points <= MOST_CATEGORIES => ChartType::Column,
            _ => ChartType::Scatter,
        };
        let named = axis.and_then(|axis| axis.columns.first()).filter(|_| is_numeric || kind == ChartType::Column);
        Ok(Self {
            kind,
            column: named.map_or(0, |_| column as u16),
            across: named.map_or(Measure::new("point", ""), |(name, unit)| Measure::new(name, unit)),
            naming: (is_few && series.len() > 1)
                .then(|| sweep.columns().take(column - 1).collect::<Vec<_>>().join(", ")),
            series: if is_few { series } else { vec![[1, sweep.points]] },
            has_gaps,
        })
    }

    fn chart(&self, title: &str, values: u16) -> Chart {
        // The library reads a name as a range if it holds `!` or starts with `=`. These start with words of ours.
        let words = |name: &str| shorten(name, 200).replace('!', "\u{ff01}");
        let mut chart = Chart::new(self.kind);
        chart.set_width(SIZE_PX[0]).set_height(SIZE_PX[1]);
        let each = self.naming.as_ref().map_or(String::new(), |names| format!(", for each {names}"));
        chart.title().set_name(&words(&format!("{title}{each}"))).set_font(ChartFont::new().set_size(12));
        chart.x_axis().set_name(&words(&format!("by {}", self.across.title)));
        for (nth, &[first, last]) in self.series.iter().enumerate() {
            let series = chart.add_series().set_categories((SUMMARY, first, self.column, last, self.column));
            series.set_values((SUMMARY, first, values, last, values));
            if self.naming.is_some() {
                series.set_name(&ChartRange::new_from_range(SUMMARY, first, 1, first, self.column - 1));
            }
            let (mut fill, mut marker) = (ChartSolidFill::new(), ChartMarker::new());
            fill.set_color(colour(nth));
            marker.set_type(ChartMarkerType::Circle).set_size(6).set_format(&mut fill);
            match self.kind {
                ChartType::Column => series.set_format(&mut fill),
                ChartType::Scatter => series.set_marker(&marker),
                _ => series.set_marker(&marker).set_format(ChartLine::new().set_color(colour(nth))),
            };
        }
        if self.naming.is_none() {
            chart.legend().set_hidden();
        }
        chart
    }
}
