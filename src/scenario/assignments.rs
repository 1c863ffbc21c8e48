//! `[set]` and `--set`: values that are pinned, so that they are the same at every point whatever the axes say.
//!
//! An assignment overrides only its own layer and those below. A file's values and axes override an inherited `[set]`.

use super::address::{Address, AddressMap, AddressSet};
use super::axis::Axis;
use super::data::DATA;
use super::layers::Layer;
use super::node::Entry;
use super::selector::{ParamSelector, Setting};
use super::target::Target;
use super::{Scenario, path};
use crate::error::Result;
use crate::params::{Editor, KeyIndex, Name, Shape, Value};

/// Settings that the sections do not have yet. Giving a section new values takes time in proportion to its size, so
/// they are saved up until an entry needs to see them.
#[derive(Default)]
struct Pending {
    settings: Vec<Setting>,
    addresses: AddressSet,
}

impl Scenario {
    /// Lays entries of `[set]` over the scenario's own values, in order.
    pub(super) fn apply_assignments(&mut self, entries: &[Entry]) -> Result<()> {
        let mut pending = Pending::default();
        for entry in entries {
            if self.may_overlap(&pending.addresses, &path::split(&entry.key)) {
                self.set_own_values(&std::mem::take(&mut pending).settings);
            }
            // A path may be unknown only because a pending setting makes it, so a failure is tried again with those applied.
            let settings = self.read_assignment(entry).or_else(|_| {
                self.set_own_values(&std::mem::take(&mut pending).settings);
                self.read_assignment(entry)
            })?;
            pending.addresses.extend(settings.iter().map(|setting| setting.address.clone()));
            pending.settings.extend(settings.iter().cloned());
            self.assigned.extend(settings);
        }
        self.set_own_values(&pending.settings);
        self.drop_replaced_assignments();
        Ok(())
    }

    /// Forgets each assignment that a later one replaces. A later table replaces none, as tables may merge by key.
    fn drop_replaced_assignments(&mut self) {
        let mut later = AddressSet::default();
        self.assigned.reverse();
        self.assigned.retain(|setting| {
            let is_replaced = later.holds(&setting.address);
            if !matches!(setting.value, Value::Table(_)) {
                later.insert(setting.address.clone(), ());
            }
            !is_replaced
        });
        self.assigned.reverse();
    }

    /// Whether the parameters that a path names may overlap any of `addresses`.
    fn may_overlap(&self, addresses: &AddressSet, keys: &[Name]) -> bool {
        let before_star = keys[1..].iter().take_while(|key| &***key != "*").cloned().collect();
        match self.section_named(&keys[0]).or((&*keys[0] == DATA).then_some(Address::DATA)) {
            Some(section) => addresses.overlaps(&Address { section, path: before_star }),
            None => true,
        }
    }

    /// Pins every parameter that an entry names, and returns its settings, except for what a higher layer writes.
    fn read_assignment(&mut self, entry: &Entry) -> Result<Vec<Setting>> {
        let (selector, node) = ParamSelector::read(self, &entry.key, &entry.place, &entry.node)?;
        let value = selector.check(node)?;
        let layer = self.layers.of(&entry.node.place);
        let mut settings = Vec::new();
        for (target, setting) in selector.targets.iter().zip(selector.settings(&value, &node.place)) {
            let parts = target.parts(&setting.value);
            parts.iter().for_each(|(address, _)| self.pinned.insert(address.clone(), layer));
            self.set_in_own_file.extend((layer == self.layers.own_file()).then(|| setting.address.clone()));
            let is_overridden = |address: &Address| self.is_written_above(layer, address);
            if !parts.iter().any(|(address, _)| is_overridden(address)) {
                settings.push(setting);
                continue;
            }
            let kept = parts.into_iter().filter(|(address, _)| !is_overridden(address));
            settings.extend(kept.map(|(address, value)| Setting {
                address,
                value: value.clone(),
                place: node.place.clone(),
            }));
        }
        Ok(settings)
    }

    /// Whether a section's table writes a parameter, or a part of it, in a layer above this one.
    pub(super) fn is_written_above(&self, layer: Layer, address: &Address) -> bool {
        self.written.overlapping(address).any(|(_, place)| self.layers.of(place) > layer)
    }

    /// Changes the values that the scenario has where no axis sets them.
    pub(super) fn set_own_values(&mut self, settings: &[Setting]) {
        let in_section = |section| settings.iter().filter(move |setting| setting.address.section == section);
        let changed = |values: &Value, section| {
            let mut values = Editor::new(values.clone());
            in_section(section).for_each(|setting| values.set(&setting.address.path, &setting.value));
            values.finish()
        };
        self.data.values = self.data.values.as_ref().map(|cells| changed(cells, Address::DATA));
        for (index, model) in
            self.sections.iter_mut().enumerate().filter(|(index, _)| in_section(*index).next().is_some())
        {
            match (&model.about.shape, &model.values) {
                (Shape::Free, Some(values)) => model.section.set(&[], &changed(values, index)),
                _ => in_section(index).for_each(|setting| model.section.set(&setting.address.path, &setting.value)),
            }
            model.read_values();
        }
        self.index = KeyIndex::default();
    }

    /// Whether an assignment pins a parameter against an axis that is written in this layer.
    pub(super) fn is_pinned_against(&self, layer: Layer, address: &Address) -> bool {
        self.pinned.holding(address).any(|(_, pinned_in)| *pinned_in >= layer)
    }

    /// Makes the assignments override the axes. A parameter that a higher layer sweeps or tunes is unpinned first.
    pub(super) fn pin_axes(&mut self) {
        let mut varied_in: AddressMap<Layer> = AddressMap::default();
        let mut varied: Vec<(Layer, Address)> = self.axes.iter().flat_map(|axis| self.reach_by_layer(axis)).collect();
        for (entry, targets) in self.tune_vary_entries() {
            varied.extend(targets.into_iter().map(|target| (self.layers.of(&entry.node.place), target.address)));
        }
        // Lowest layer first, so that each address ends with the highest layer that varies it.
        varied.sort();
        varied.into_iter().for_each(|(layer, address)| varied_in.insert(address, layer));
        self.pinned.retain(|address, pinned_in| varied_in.overlapping(address).all(|(_, layer)| layer <= pinned_in));

        self.axes.iter_mut().for_each(|axis| axis.pin(&self.pinned));
        let undone = self.pinned.iter().filter(|address| self.is_swept(address));
        let pins = undone.filter_map(|address| {
            let value = self.own_value(address)?.clone();
            Some(Setting { address: address.clone(), value, place: self.root.place.clone() })
        });
        self.pins = pins.collect();
    }

    /// Each parameter that an axis sets, with its layer. A table of points is in the layer that names its file.
    fn reach_by_layer(&self, axis: &Axis) -> Vec<(Layer, Address)> {
        let table = self.root.get_path(&["run", "points"]).filter(|_| axis.is_table());
        let writes = axis.columns.iter().flat_map(|column| column.writes());
        let layer_of = |place| self.layers.of(table.map_or(place, |table| &table.place));
        writes.map(|(address, place)| (layer_of(place), address.clone())).collect()
    }

    /// Each entry of `[tune.vary]`, with the parameters that it names. A mistake in one is reported when that is read.
    pub(super) fn tune_vary_entries(&self) -> impl Iterator<Item = (&Entry, Vec<Target>)> {
        self.root.entries_at(&["tune", "vary"]).iter().map(|entry| {
            let read = ParamSelector::read(self, &entry.key, &entry.place, &entry.node);
            (entry, read.map(|(selector, _)| selector.targets).unwrap_or_default())
        })
    }
}
