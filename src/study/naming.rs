//! Names points and levels for people, from a sweep and the cells of a point's row.
//!
//! Names are for reading only. They are shortened, and labels may repeat, so never find a point by its name.

use std::ops::Range;

use crate::results::{AxisInfo, Sweep};
use crate::scenario::axis::AxisKind;
use crate::text::{one_line, shorten};

/// The column of a table of points that names its rows.
pub(crate) const LABEL: &str = "label";
/// The unit of an axis whose values scale the scenario's own.
const FACTOR_UNIT: &str = "times";
/// The most characters of one cell in a name.
const LONGEST_CELL: usize = 40;
/// A row of a table, or of a sample, whose cells take more characters than this is named by its number.
const LONGEST_ROW: usize = 70;
/// The most characters of a point's whole name.
pub(super) const LONGEST_NAME: usize = 100;

/// A point's name, as in `scout, depot = forward, economy.capacity = x0.5`. It is empty if there is no axis.
///
/// `point` counts from 0, and `cells` are those of every axis, as `Row::cells` and `Results::cells_at` give them.
pub(crate) fn point_name(sweep: &Sweep, point: u32, cells: &[impl AsRef<str>]) -> String {
    name_on_axes(sweep, point, cells, 0..sweep.axes.len())
}

/// A point's number and name, as in `point 3 (depot = forward)`.
pub(crate) fn describe_point(sweep: &Sweep, point: u32, cells: &[impl AsRef<str>]) -> String {
    match point_name(sweep, point, cells) {
        name if name.is_empty() => format!("point {}", point + 1),
        name => format!("point {} ({name})", point + 1),
    }
}

/// As [`point_name`], from some of the axes only.
pub(crate) fn name_on_axes(
    sweep: &Sweep,
    point: u32,
    cells: &[impl AsRef<str>],
    axes: impl IntoIterator<Item = usize>,
) -> String {
    let parts = axes.into_iter().map(|axis| {
        let level = level_name(sweep, axis, point, cells);
        match &sweep.axes[axis].columns[..] {
            [(column, _)] if column != LABEL => format!("{} = {level}", one_line(column)),
            _ => level,
        }
    });
    shorten(&parts.collect::<Vec<_>>().join(", "), LONGEST_NAME)
}

/// What a point's level on one axis is called, as in `forward`, `x0.5`, a row's label, or `row 3`.
pub(crate) fn level_name(sweep: &Sweep, axis: usize, point: u32, cells: &[impl AsRef<str>]) -> String {
    let info = &sweep.axes[axis];
    let own_cells = cells.iter().skip(columns_of(sweep, axis).start).map(AsRef::as_ref);
    let mut settings = Vec::new();
    for ((column, unit), cell) in info.columns.iter().zip(own_cells).filter(|(_, cell)| !cell.trim().is_empty()) {
        if column == LABEL || info.columns.len() == 1 {
            return show_cell(unit, cell);
        }
        settings.push((one_line(column), show_cell(unit, cell)));
    }
    let in_full = settings.iter().map(|(column, cell)| format!("{column} = {cell}")).collect::<Vec<_>>().join(", ");
    if (1..=LONGEST_ROW).contains(&in_full.chars().count()) {
        return in_full;
    }
    if let (AxisKind::Cases, [(_, case), swept @ ..]) = (info.kind, &settings[..]) {
        let swept = swept.iter().map(|(path, cell)| format!(", {} = {cell}", end_of_path(path)));
        return shorten(&swept.fold(case.clone(), |name, setting| name + &setting), LONGEST_ROW);
    }
    let noun = match info.kind {
        AxisKind::Points => "row",
        AxisKind::Sample => "sample",
        _ => "level",
    };
    format!("{noun} {}", sweep.layout().axis(axis).level(point) + 1)
}

/// The last two keys of a path, as in `plasma.damage`.
fn end_of_path(path: &str) -> &str {
    path.rmatch_indices('.').nth(1).map_or(path, |(dot, _)| &path[dot + 1..])
}

/// One cell of an axis whose column has this unit. A factor reads as `x0.5`.
pub(crate) fn show_cell(unit: &str, cell: &str) -> String {
    let is_factor = unit == FACTOR_UNIT && cell.parse::<f64>().is_ok();
    shorten(&format!("{}{}", if is_factor { "x" } else { "" }, one_line(cell)), LONGEST_CELL)
}

/// Which of a row's cells belong to an axis.
pub(crate) fn columns_of(sweep: &Sweep, axis: usize) -> Range<usize> {
    let start = sweep.axes[..axis].iter().map(|earlier| earlier.columns.len()).sum();
    start..start + sweep.axes[axis].columns.len()
}

/// Whether an axis is a table with a column of labels.
pub(crate) fn has_labels(axis: &AxisInfo) -> bool {
    axis.columns.iter().any(|(column, _)| column == LABEL)
}
