//! The axes crossed. A point is an index into them, with the last axis varying fastest, so no point
//! exists until it is asked for. Users number points from 1; here they count from 0.

use super::axis::{Axis, Column};
use super::selector::Setting;
use super::target::Address;
use super::{MOST_POINTS, Scenario, free_form};
use crate::error::{Diagnostic, Result};
use crate::grid::Grid;
use crate::model::engine::ModelInstance;
use crate::number;
use crate::params::Value;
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

    /// How many sets of values the axes give to a section.
    pub(crate) fn variants(&self, section: usize) -> u32 {
        self.sections[section].axes.iter().map(|&axis| self.axes[axis].len).product()
    }

    /// Which of them a point has. Points with the same variant get the same results from that section.
    pub(crate) fn variant(&self, section: usize, point: u32) -> u32 {
        self.section_levels(section, point).fold(0, |variant, (axis, level)| variant * axis.len + level)
    }

    fn section_levels(&self, section: usize, point: u32) -> impl Iterator<Item = (&Axis, u32)> {
        let axes = self.sections[section].axes.iter();
        axes.map(move |&axis| (&self.axes[axis], self.grid.axis(axis).level(point)))
    }

    /// Gives a section's instance the values of a point, with `overrides` in an axis's layer.
    pub(crate) fn configure(
        &self,
        instance: &mut dyn ModelInstance,
        section: usize,
        point: u32,
        overrides: &[Setting],
    ) {
        instance.reset();
        self.for_each_setting(section, point, overrides, |address, value| instance.set(&address.path, value));
    }

    /// A plain parameter's value at a point with `overrides` on it.
    pub(crate) fn value_at(&self, address: &Address, point: u32, overrides: &[Setting]) -> Option<Value> {
        let part = &self.sections[address.section];
        let mut found = self.own_value(address).cloned();
        self.for_each_setting(address.section, point, overrides, |set, value| {
            if set.overlaps(address) {
                found = set.path_to(address).and_then(|path| value.at(path)).cloned();
            }
        });
        // Only the model knows what a table that leaves the parameter out does to it.
        found.or_else(|| {
            let mut instance = part.section.instance();
            self.configure(&mut *instance, address.section, point, overrides);
            instance.get(&address.path)
        })
    }

    /// A parameter's value where no axis sets it.
    pub(crate) fn own_value(&self, address: &Address) -> Option<&Value> {
        self.index.at(self.sections[address.section].values.as_ref()?, &address.path)
    }

    /// Whether changing a parameter can change the matches of a section.
    pub(crate) fn affects(&self, address: &Address, section: usize) -> bool {
        address.section == section
    }

    /// Calls `set` with each value that a point and `overrides` lay over a section's own, lowest layer first.
    fn for_each_setting(
        &self,
        section: usize,
        point: u32,
        overrides: &[Setting],
        mut set: impl FnMut(&Address, &Value),
    ) {
        let mut set = |address: &Address, value: &Value| match self.reals.get(address) {
            Some(()) => set(address, &free_form::as_real(value)),
            None => set(address, value),
        };
        for (axis, level) in self.section_levels(section, point) {
            axis.columns.iter().for_each(|column| column.apply(level, section, &mut set));
        }
        for setting in overrides.iter().chain(&self.pins).filter(|setting| setting.address.section == section) {
            set(&setting.address, &setting.value);
        }
    }

    pub(crate) fn is_swept(&self, address: &Address) -> bool {
        self.columns().any(|column| column.reaches(address))
    }

    /// As in `point 3 (economy.capacity = 200, depot = forward)`.
    pub(crate) fn describe_point(&self, point: u32) -> String {
        let cells = self.columns_at(point).filter_map(|(column, level)| {
            let cell = column.cell(level)?.to_string();
            Some(format!("{} = {}", column.name, shorten(&one_line(&cell), 60)))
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
        for (index, section) in self.sections.iter_mut().enumerate() {
            let touches = |axis: &usize| self.axes[*axis].reach().any(|(address, _)| address.section == index);
            section.axes = (0..self.axes.len()).filter(touches).collect();
        }
        Ok(())
    }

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
