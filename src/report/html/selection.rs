//! Chooses the points that a page holds, and visits their rows in the larger tables.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::grid::Grid;
use crate::results::read::Row;
use crate::results::{Results, Sweep, Table};
use crate::scenario::axis::AxisKind;

/// Bisecting a table takes about as long as skipping this many of its rows.
const ROWS_PER_SEEK: usize = 250;

/// Which points to keep of a sweep that has too many.
///
/// It keeps some levels of each axis, crossed. Every line and mean on the page then still compares like with like,
/// which a sample of single points would not allow.
pub(super) struct Selection {
    layout: Grid,
    /// For each axis that is thinned: its index, and its kept levels in order.
    pub thinned: Vec<(usize, Vec<u32>)>,
    /// The share of points to sample, in place of thinning the axes. That is for a grid that was mostly left out, where
    /// the kept levels might hold no point.
    sampled_share: Option<f64>,
    /// The best and worst points, which are always kept.
    notable: BTreeSet<u32>,
}

impl Selection {
    /// Keeps about `most` of the `points` that the tables have.
    pub fn new(sweep: &Sweep, points: usize, most: usize, notable: BTreeSet<u32>) -> Self {
        let mut selection = Self { layout: sweep.layout(), thinned: Vec::new(), sampled_share: None, notable };
        let share = most as f64 / points as f64;
        if points <= most {
            return selection;
        } else if (points as u64) < sweep.grid() / 4 {
            selection.sampled_share = Some(share);
            return selection;
        }
        let mut kept: Vec<u32> = sweep.axes.iter().map(|axis| axis.levels).collect();
        let most_cells = (sweep.grid() as f64 * share).max(1.0);
        while kept.iter().map(|levels| f64::from(*levels)).product::<f64>() > most_cells {
            let longest = kept.iter_mut().max().expect("a grid of several cells has an axis");
            *longest -= (*longest / 50).max(1);
        }
        let axes = sweep.axes.iter().zip(kept).enumerate().filter(|(_, (axis, kept))| *kept < axis.levels);
        selection.thinned =
            axes.map(|(index, (axis, kept))| (index, spread_levels(axis.kind, axis.levels, kept))).collect();
        selection
    }

    pub fn keeps_all(&self) -> bool {
        self.thinned.is_empty() && self.sampled_share.is_none()
    }

    /// Whether thinning or sampling keeps a point, as opposed to its being notable.
    pub fn is_on_grid(&self, point: u32) -> bool {
        let has_level =
            |(axis, levels): &(usize, Vec<u32>)| levels.binary_search(&self.layout.axis(*axis).level(point)).is_ok();
        let is_drawn = |share: f64| (xxh3_64(&point.to_le_bytes()) as f64) < share * u64::MAX as f64;
        self.thinned.iter().all(has_level) && self.sampled_share.is_none_or(is_drawn)
    }

    pub fn contains(&self, point: u32) -> bool {
        self.is_on_grid(point) || self.notable.contains(&point)
    }
}

/// Chooses `kept` of an axis's `levels`, spread over its whole length, in rising order.
fn spread_levels(kind: AxisKind, levels: u32, kept: u32) -> Vec<u32> {
    let (levels, kept) = (u64::from(levels), u64::from(kept));
    let level = |index: u64| match kind {
        // Every nth row of a sample or a table can fall in step with a pattern, so this is a stratified sample.
        AxisKind::Sample | AxisKind::Points => {
            let [start, end] = [index, index + 1].map(|stratum| stratum * levels / kept);
            start + xxh3_64(&index.to_le_bytes()) % (end - start)
        }
        _ => index * (levels - 1) / (kept - 1).max(1),
    };
    (0..kept).map(|index| level(index) as u32).collect()
}

/// A point that the page holds.
#[derive(Clone, Copy)]
pub(super) struct KeptPoint {
    /// Its number, from 0.
    pub point: u32,
    /// How many rows of the summary come before its own.
    pub position: usize,
}

/// Calls `visit` with the first `most_rows` rows of each of some rising points, and the point's index among them.
///
/// It skips through short gaps and bisects over long ones, for which it needs to know about how many `rows_per_point`
/// the table has.
pub(super) fn visit_rows(
    results: &Results,
    table: Table,
    points: &[KeptPoint],
    [most_rows, rows_per_point]: [usize; 2],
    mut visit: impl FnMut(usize, &Row),
) -> Result<()> {
    let mut reader = results.rows(table)?;
    let mut current = reader.next()?.map(Row::point);
    let mut rows_behind = 0;
    for (index, kept) in points.iter().enumerate() {
        let start = kept.position * rows_per_point;
        if current.is_some_and(|point| point < kept.point) {
            let is_far = start.saturating_sub(rows_behind) > ROWS_PER_SEEK;
            if is_far { reader.move_to(kept.point) } else { reader.skip_to(kept.point) }?;
            current = reader.next()?.map(Row::point);
        }
        let mut visited = 0;
        while current == Some(kept.point) && visited < most_rows {
            visit(index, reader.last());
            visited += 1;
            current = reader.next()?.map(Row::point);
        }
        rows_behind = start + visited;
    }
    Ok(())
}
