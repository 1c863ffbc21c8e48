//! The values of the parameters at one point.
//!
//! Each of these overrides those before it:
//!
//! 1. the section's own values;
//! 2. the rows of `[data]` in which the point changes a cell;
//! 3. the axes;
//! 4. the overrides of `tune` or `sensitivity`;
//! 5. the pinned values;
//! 6. `[computed]`.

use super::address::Address;
use super::selector::Setting;
use super::{Scenario, free_form, path};
use crate::model::engine::ModelInstance;
use crate::params::{Editor, Mistake, Mistakes, Shape, Value};

/// Each change copies a free-form section's table, so after this many the rest are made together.
const MOST_SINGLE_CHANGES: usize = 8;

impl Scenario {
    /// Gives a section's instance the values of a point, with `overrides` on top of them. Returns what is wrong with
    /// the values that data cells and `[computed]` give there, which cannot be checked sooner.
    pub(crate) fn configure(
        &self,
        instance: &mut dyn ModelInstance,
        section: usize,
        point: u32,
        overrides: &[Setting],
    ) -> Mistakes {
        let mut mistakes = self.configure_before_computing(instance, section, point, overrides);
        for (address, value) in self.computed_in(section, point, overrides) {
            match value {
                Ok(value) => instance.set(&address.path, &value),
                Err(why) => mistakes.push(Mistake::new(path::spell(&address.path), why)),
            }
        }
        if self.data.values.is_some() && self.sections[section].section.takes_files() {
            match self.files_at(point, overrides) {
                Ok(files) => instance.set_files(files.into()),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        Mistakes(mistakes)
    }

    fn configure_before_computing(
        &self,
        instance: &mut dyn ModelInstance,
        section: usize,
        point: u32,
        overrides: &[Setting],
    ) -> Vec<Mistake> {
        instance.reset();
        let is_free_form = matches!(self.sections[section].about.shape, Shape::Free);
        let mut changes = 0;
        let mut batch: Option<Editor> = None;
        let mistakes = self.for_each_setting(section, point, overrides, &mut |address, value| {
            changes += 1;
            if is_free_form && changes == MOST_SINGLE_CHANGES {
                batch = instance.get(&[]).map(Editor::new);
            }
            match &mut batch {
                Some(batch) => batch.set(&address.path, value),
                None => instance.set(&address.path, value),
            }
        });
        batch.into_iter().for_each(|batch| instance.set(&[], &batch.finish()));
        mistakes
    }

    /// The value of a parameter or a cell at a point with `overrides` on it, before `[computed]` is applied.
    pub(super) fn value_before_computing(&self, address: &Address, point: u32, overrides: &[Setting]) -> Option<Value> {
        let mut found = self.own_value(address).cloned();
        // Free-form tables merge by key, so one that is set without this key leaves its value as it was.
        let built_in = self.sections.get(address.section).filter(|model| !matches!(model.about.shape, Shape::Free));
        self.for_each_setting(address.section, point, overrides, &mut |set, value| {
            if set.overlaps(address) {
                let given = set.path_to(address).and_then(|path| value.at(path)).cloned();
                let is_kept = built_in.is_none() && matches!(value, Value::Table(_));
                found = given.or(found.take().filter(|_| is_kept));
            }
        });
        // For a built-in model, only the model knows what such a key becomes, so an instance of it is asked.
        found.or_else(|| {
            let mut instance = built_in?.section.instance();
            self.configure_before_computing(&mut *instance, address.section, point, overrides);
            instance.get(&address.path)
        })
    }

    /// The value of a parameter or a cell where no axis sets it, and nothing computes it.
    pub(crate) fn own_value(&self, address: &Address) -> Option<&Value> {
        let values = if address.is_data() { &self.data.values } else { &self.sections.get(address.section)?.values };
        self.index.at(values.as_ref()?, &address.path)
    }

    /// Whether changing a parameter or a cell can change the matches of a section.
    pub(crate) fn affects(&self, address: &Address, section: usize) -> bool {
        let reaches =
            |address: &Address| address.section == section || self.computed.section_depends_on(address, section);
        reaches(address)
            || address.is_data() && (self.is_handed_to(section, address) || self.fed_by(address).iter().any(reaches))
    }

    /// Calls `set` with each value that a point and `overrides` lay over a section's own, lowest first, short of
    /// `[computed]`. Returns what is wrong with the rows of `[data]` that they change.
    pub(super) fn for_each_setting(
        &self,
        section: usize,
        point: u32,
        overrides: &[Setting],
        set: &mut dyn FnMut(&Address, &Value),
    ) -> Vec<Mistake> {
        let mut set = |address: &Address, value: &Value| match self.reals.get(address) {
            Some(()) => set(address, &free_form::as_real(value)),
            None => set(address, value),
        };
        let mistakes = self.feed_changed_rows(section, point, overrides, &mut set);
        for (axis, level) in self.section_levels(section, point) {
            axis.columns.iter().for_each(|column| column.apply(level, section, &mut set));
        }
        for setting in overrides.iter().chain(&self.pins).filter(|setting| setting.address.section == section) {
            set(&setting.address, &setting.value);
        }
        mistakes
    }
}
