//! The axes crossed. A point is an index into them, with the last axis varying fastest, so no point
//! exists until it is asked for. Users number points from 1; here they count from 0.

use super::address::Address;
use super::axis::{Axis, Column};
use super::points_table::LABEL;
use super::{MOST_POINTS, Scenario};
use crate::error::{Diagnostic, Result};
use crate::grid::Grid;
use crate::number;
use crate::text::{one_line, shorten};

const MOST_COLUMNS: usize = 200;

impl Scenario {
    /// How many points the grid has, counting any that are left out.
    pub(crate) fn points(&self) -> u32 {
        self.axes.iter().map(|axis| axis.len).product()
    }

    /// Each axis with its level at a point.
    pub(crate) fn levels(&self, point: u32) -> impl Iterator<Item = (&Axis, u32)> {
        self.axes.iter().zip(self.grid.levels(point))
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &Column> {
        self.axes.iter().flat_map(|axis| &axis.columns)
    }

    pub(crate) fn columns_at(&self, point: u32) -> impl Iterator<Item = (&Column, u32)> {
        self.levels(point).flat_map(|(axis, level)| axis.columns.iter().map(move |column| (column, level)))
    }

    /// How many variants a section has: the combinations of levels of the axes that can change it.
    pub(crate) fn variants(&self, section: usize) -> u32 {
        self.sections[section].axes.iter().map(|&axis| self.axes[axis].len).product()
    }

    /// Which variant of a section a point has. Points with the same variant get the same results from that section.
    pub(crate) fn variant(&self, section: usize, point: u32) -> u32 {
        self.section_levels(section, point).fold(0, |variant, (axis, level)| variant * axis.len + level)
    }

    /// Each axis that can change a section, or the cells of `[data]`, with its level at a point.
    pub(super) fn section_levels(&self, section: usize, point: u32) -> impl Iterator<Item = (&Axis, u32)> {
        let axes = if section == Address::DATA { &self.data.axes } else { &self.sections[section].axes };
        axes.iter().map(move |&axis| (&self.axes[axis], self.grid.axis(axis).level(point)))
    }

    pub(crate) fn is_swept(&self, address: &Address) -> bool {
        self.columns().any(|column| column.reaches(address))
    }

    /// As in `point 3 (economy.capacity = 200, depot = forward)`.
    pub(crate) fn describe_point(&self, point: u32) -> String {
        let cells = self.levels(point).flat_map(|(axis, level)| {
            // A row of a table that has a label is known by it.
            let is_label = |column: &&Column| axis.is_table() && column.name == LABEL && column.cell(level).is_some();
            let columns = axis.columns.iter().find(is_label).map_or(&axis.columns[..], std::slice::from_ref);
            columns.iter().filter_map(move |column| {
                Some(format!("{} = {}", column.name, shorten(&one_line(&column.cell(level)?.to_string()), 60)))
            })
        });
        let cells = cells.collect::<Vec<_>>().join(", ");
        format!("point {}{}", point + 1, if cells.is_empty() { cells } else { format!(" ({cells})") })
    }

    /// Checks that the axes can be crossed, and works out how.
    pub(super) fn cross_axes(&mut self) -> Result<()> {
        if let Some(column) = self.columns().nth(MOST_COLUMNS) {
            return Err(Diagnostic::at(&column.place, format!("over the limit of {MOST_COLUMNS} swept paths")).into());
        }
        self.refuse_shared_paths()?;
        let mut points = 1u64;
        for axis in &self.axes {
            points *= u64::from(axis.len);
            if points > MOST_POINTS.into() {
                let (points, limit) = (number::count(points, "point"), number::count(MOST_POINTS.into(), "point"));
                let message = format!("with `{}` the grid has {points}, over the limit of {limit}", axis.name);
                let help = "use coarser steps, or [sample] to explore a large space".to_owned();
                return Err(Diagnostic::at(&axis.place, message).help(help).into());
            }
        }
        self.grid = Grid::new(self.axes.iter().map(|axis| axis.len));
        for section in 0..self.sections.len() {
            self.sections[section].axes = self.axes_that(|address| self.affects(address, section));
        }
        self.data.axes = self.axes_that(Address::is_data);
        Ok(())
    }

    /// The indices of the axes that set some address which passes a test.
    fn axes_that(&self, test: impl Fn(&Address) -> bool) -> Vec<usize> {
        (0..self.axes.len()).filter(|axis| self.axes[*axis].reach().any(|(address, _)| test(address))).collect()
    }

    /// Refuses two columns that set the same parameter, or of which one sets a part of what the other does.
    fn refuse_shared_paths(&self) -> Result<()> {
        let mut reach: Vec<_> = self.axes.iter().flat_map(Axis::reach).collect();
        // Sorted, everything that a path holds follows it directly.
        reach.sort_by_key(|(address, _)| *address);
        for (index, (outer, first)) in reach.iter().enumerate() {
            let mut held = reach[index + 1..].iter().take_while(|(inner, _)| outer.holds(inner));
            if let Some((inner, second)) = held.find(|(_, second)| !std::ptr::eq(*first, *second)) {
                let (path, axes) = (self.name_of(inner), format!("`{}` and `{}`", first.name, second.name));
                return Err(Diagnostic::at(&second.place, format!("`{path}` is set by two axes: {axes}")).into());
            }
        }
        Ok(())
    }
}
