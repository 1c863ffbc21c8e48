//! Finds the same point in two grids, by what its axes say and not by its number.
//!
//! A row of a table of points is known by its label, so that an edited row is still itself. A row whose label is
//! blank or repeated is known by its values, as a level of any other axis is.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_128;

use super::naming;
use crate::error::Result;
use crate::results::read::Row;
use crate::results::{Results, Sweep, Table};
use crate::text::one_line;

/// The labels in a run's table of points.
#[derive(Default, Clone)]
pub(crate) struct Labels {
    /// For each label, the row that has it, or `None` if several do.
    rows: HashMap<Key, Option<u32>>,
}

impl Labels {
    pub fn of(results: &Results) -> Result<Self> {
        let mut labels = Self::default();
        let Some(table) = LabelledTable::of(&results.sweep) else { return Ok(labels) };
        let (axis, mut rows) = (results.sweep.layout().axis(table.axis), results.rows(Table::Summary)?);
        while let Some(row) = rows.next()? {
            let (label, level) = (row.cell(table.label), axis.level(row.point()));
            if !label.trim().is_empty() {
                labels.rows.entry(key(label)).or_insert(Some(level)).take_if(|first| *first != level);
            }
        }
        Ok(labels)
    }

    /// The labels of two runs together. One that is repeated in either run counts as repeated in both.
    pub fn and(mut self, other: &Self) -> Self {
        for (&label, &row) in &other.rows {
            self.rows.entry(label).or_insert(row).take_if(|_| row.is_none());
        }
        self
    }

    fn is_unique(&self, label: &str) -> bool {
        self.rows.get(&key(label)).is_some_and(Option::is_some)
    }
}

/// The axis that is a table with labels.
struct LabelledTable {
    axis: usize,
    /// The places of its cells in a row, and that of the label among them.
    cells: Range<usize>,
    label: usize,
}

impl LabelledTable {
    fn of(sweep: &Sweep) -> Option<Self> {
        let axis = sweep.axes.iter().position(naming::has_labels)?;
        let label = sweep.columns().position(|column| column == naming::LABEL)?;
        Some(Self { axis, cells: naming::columns_of(sweep, axis), label })
    }
}

/// Names a sweep's points so that the order of its axes does not matter.
pub(crate) struct Namer {
    /// Each column's name and place, in name order.
    columns: Vec<(String, usize)>,
    table: Option<LabelledTable>,
    labels: Labels,
}

impl Namer {
    /// Names points by the columns for which `is_included` is true. A table's row whose label is unique among `labels`
    /// is named by that label in place of its other cells.
    pub fn new(sweep: &Sweep, is_included: impl Fn(&str) -> bool, labels: Labels) -> Self {
        let columns = sweep.columns().zip(0..).filter(|(name, _)| is_included(name));
        let mut columns: Vec<_> = columns.map(|(name, place)| (one_line(name).into_owned(), place)).collect();
        columns.sort();
        Self { columns, table: LabelledTable::of(sweep).filter(|_| is_included(naming::LABEL)), labels }
    }

    /// As in `depot = forward, economy.capacity = 200`; empty if there is no axis.
    pub fn name(&self, row: &Row) -> String {
        let table = self.table.as_ref().filter(|table| self.labels.is_unique(row.cell(table.label)));
        let is_left_out =
            |place: usize| table.is_some_and(|table| table.cells.contains(&place) && place != table.label);
        let mut name = String::with_capacity(64);
        for (column, place) in self.columns.iter().filter(|(_, place)| !is_left_out(*place)) {
            name.extend([if name.is_empty() { "" } else { ", " }, column, " = ", row.cell(*place)]);
        }
        name
    }
}

/// One grid's points that are not yet paired, by name. Each has a number of the caller's, such as an offset in a file.
#[derive(Default)]
pub(crate) struct UnpairedPoints(BTreeSet<(Key, u64)>);

/// The hash of a point's name, which is kept in place of the name.
pub(crate) type Key = [u64; 2];

pub(crate) fn key(name: &str) -> Key {
    let hash = xxh3_128(name.as_bytes());
    [(hash >> 64) as u64, hash as u64]
}

impl UnpairedPoints {
    pub fn new(points: Vec<(Key, u64)>) -> Self {
        Self(points.into_iter().collect())
    }

    /// Takes the point of this name. Points of one name within a grid pair off in order.
    pub fn take(&mut self, key: Key) -> Option<u64> {
        self.0.extract_if((key, 0)..=(key, u64::MAX), |_| true).next().map(|(_, number)| number)
    }

    /// The numbers of the points that were never taken, in order.
    pub fn into_remaining(self) -> Vec<u64> {
        let mut left: Vec<u64> = self.0.into_iter().map(|(_, number)| number).collect();
        left.sort_unstable();
        left
    }
}
