//! The axes as charts see them: levels gathered into bins, each with a label learnt from the summary.

use std::ops::Range;

use crate::report::chart::Measure;
use crate::results::Sweep;
use crate::results::read::Row;
use crate::scenario::axis::AxisKind;
use crate::text::shorten;

/// A numeric axis with more levels than this has its neighbours averaged.
const MOST_NUMERIC_BINS: u32 = 128;
/// Named levels cannot be averaged, so an axis with more of them than this has no bins.
const MOST_NAMED_BINS: u32 = 1000;
pub(super) const LONGEST_CELL: usize = 80;

/// An axis that has more than one level.
pub(super) struct Axis {
    pub name: String,
    pub measure: Measure,
    pub kind: AxisKind,
    pub levels: u32,
    pub stride: u32,
    /// Which of a row's cells are its own, and which of those name a level.
    pub columns: Range<usize>,
    naming: Range<usize>,
    pub levels_a_bin: u32,
    pub bins: Vec<Bin>,
}

#[derive(Clone, Default)]
pub(super) struct Bin {
    /// That of its first level; empty if all its points were left out.
    pub label: String,
    /// The first and last of its levels that were played, each with its value or NaN.
    ends: Option<[(u32, f64); 2]>,
}

impl Bin {
    /// Where it stands on a numeric axis.
    pub fn value(&self) -> f64 {
        self.ends.map_or(f64::NAN, |[(_, first), (_, last)]| first.midpoint(last))
    }
}

impl Axis {
    /// The axes that vary. The `first` row tells which are numeric.
    pub fn all(sweep: &Sweep, first: &Row) -> Vec<Self> {
        let (cells, mut axes, mut start) = (first.cells().collect::<Vec<_>>(), Vec::new(), 0);
        for (index, info) in sweep.axes.iter().enumerate() {
            let columns = start..start + info.columns.len();
            start = columns.end;
            if info.levels < 2 {
                continue;
            }
            let is_numeric =
                info.kind == AxisKind::Sweep && cells.get(columns.start).is_some_and(|cell| parse(cell).is_finite());
            let levels_a_bin = if is_numeric { info.levels.div_ceil(MOST_NUMERIC_BINS) } else { 1 };
            let has_bins = is_numeric || (info.kind != AxisKind::Sample && info.levels <= MOST_NAMED_BINS);
            let label = info.columns.iter().position(|(name, _)| name == "label").map(|nth| columns.start + nth);
            let name = shorten(&info.name, LONGEST_CELL);
            axes.push(Self {
                measure: Measure::new(&name, if let [(_, unit)] = &info.columns[..] { unit } else { "" }),
                name,
                kind: info.kind,
                levels: info.levels,
                stride: sweep.layout().axis(index).stride,
                naming: label.map_or(columns.clone(), |label| label..label + 1),
                columns,
                levels_a_bin,
                bins: vec![Bin::default(); if has_bins { info.levels.div_ceil(levels_a_bin) as usize } else { 0 }],
            });
        }
        axes
    }

    pub fn level(&self, point: u32) -> u32 {
        point / self.stride % self.levels
    }

    pub fn bin(&self, level: u32) -> usize {
        (level / self.levels_a_bin) as usize
    }

    /// Learns what a level is called from a row that has it.
    pub fn meet(&mut self, level: u32, row: &Row) {
        let index = self.bin(level);
        let is_new = |bin: &&mut Bin| bin.ends.is_none_or(|[(first, _), (last, _)]| level < first || level > last);
        let Some(bin) = self.bins.get_mut(index).filter(is_new) else { return };
        let label = row.cells().take(self.naming.end).skip(self.naming.start).collect::<Vec<_>>().join(", ");
        let end = (level, parse(&label));
        let ends = bin.ends.get_or_insert([end; 2]);
        if level <= ends[0].0 {
            let label = if label.is_empty() { format!("row {}", level + 1) } else { label };
            (ends[0], bin.label) = (end, shorten(&label, LONGEST_CELL));
        } else {
            ends[1] = end;
        }
    }

    pub fn is_numeric(&self) -> bool {
        self.kind == AxisKind::Sweep && self.bins.iter().all(|bin| bin.ends.is_none() || bin.value().is_finite())
    }

    /// Whether its points are drawn one by one, against each of its columns.
    pub fn is_scattered(&self) -> bool {
        matches!(self.kind, AxisKind::Sample | AxisKind::Points)
    }

    /// The bins in the order in which to draw them: numbers rising, and names as written. A bin that was
    /// left out keeps its place if the numbers rise as written, and has no place otherwise.
    pub fn order(&self) -> Vec<usize> {
        let value = |bin: &usize| self.bins[*bin].value();
        let mut played: Vec<usize> = (0..self.bins.len()).filter(|bin| self.bins[*bin].ends.is_some()).collect();
        if self.is_numeric() {
            if played.is_sorted_by_key(value) {
                return (0..self.bins.len()).collect();
            }
            played.sort_by(|a, b| value(a).total_cmp(&value(b)));
        }
        played
    }
}

/// A cell's number, or NaN.
pub(super) fn parse(cell: &str) -> f64 {
    cell.parse().unwrap_or(f64::NAN)
}
