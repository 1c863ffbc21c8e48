//! One dimension of a scenario's grid: what each of its levels sets, and how that reads in a cell.

use std::ops::Range;

use super::Scenario;
use super::domain::Domain;
use super::node::{Entry, Kind, join};
use super::selector::{ParamSelector, Setting};
use super::target::Address;
use crate::error::{Diagnostic, Result, gather};
use crate::params::{Name, Value};
use crate::source::Place;

pub(crate) struct Axis {
    pub name: String,
    pub kind: AxisKind,
    pub place: Place,
    pub len: u32,
    /// One for a sweep or cases; one a parameter for a table of points or a sample.
    pub columns: Vec<Column>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum AxisKind {
    Points,
    Sample,
    Cases,
    Sweep,
}

/// A checked value for each level, made when it is needed. `None` keeps the scenario's own.
pub(crate) type Levels = Box<dyn Fn(u32) -> Option<Value> + Send + Sync>;

pub(crate) struct Column {
    pub name: String,
    pub unit: &'static str,
    pub place: Place,
    levels: Levels,
    effect: Effect,
    /// Every parameter that some level replaces.
    reach: Vec<Address>,
    /// Where in the source of `place` each level is written, if each is.
    spans: Vec<Range<usize>>,
    /// What `--set` puts inside its values, by the path within them.
    pinned_parts: Vec<(Vec<Name>, Value)>,
}

enum Effect {
    Nothing,
    Turn(ParamSelector),
    Cases(Vec<Vec<Setting>>),
}

impl Column {
    /// A column that only names the levels.
    pub fn labels(name: &str, place: &Place, levels: Levels) -> Self {
        let (name, place) = (name.into(), place.clone());
        let (reach, spans, pinned_parts) = Default::default();
        Self { name, unit: "", place, levels, effect: Effect::Nothing, reach, spans, pinned_parts }
    }

    /// A column that turns a selector to the value of each of `len` levels.
    pub fn turning(selector: ParamSelector, len: u32, levels: Levels, spans: Vec<Range<usize>>) -> Self {
        let mut reach = Vec::new();
        for target in &selector.targets {
            // Only a table that merges by key reaches other parameters at other levels.
            let telling = if target.shape.merges() && matches!(levels(0), Some(Value::Table(_))) { len } else { 1 };
            reach.extend((0..telling).flat_map(|level| target.reach(&levels(level).unwrap_or(Value::Flag(true)))));
        }
        let column = Self::labels(&selector.name, &selector.place, levels);
        Self { unit: selector.unit(), reach: distinct(reach), spans, effect: Effect::Turn(selector), ..column }
    }

    /// The value that its cell shows.
    pub fn cell(&self, level: u32) -> Option<Value> {
        let value = (self.levels)(level).or_else(|| self.own())?;
        Some(self.pinned_parts.iter().fold(value, |value, (path, part)| value.with(path, part)))
    }

    /// The value that its cell would show at a level that changes nothing, if there can be one.
    pub fn own(&self) -> Option<Value> {
        match &self.effect {
            Effect::Nothing => None,
            Effect::Turn(selector) => selector.own(),
            Effect::Cases(cases) => (self.levels)(cases.iter().position(Vec::is_empty)? as u32),
        }
    }

    /// Whether some level replaces a parameter, or a part of it.
    pub fn reaches(&self, address: &Address) -> bool {
        self.reach.iter().any(|reached| reached.overlaps(address))
    }

    /// Calls `set` with each value that a level gives to a parameter of one section.
    pub fn apply(&self, level: u32, section: usize, mut set: impl FnMut(&Address, &Value)) {
        match &self.effect {
            Effect::Nothing => {}
            Effect::Turn(selector) => {
                let Some(value) = (self.levels)(level) else { return };
                let targets = selector.targets.iter().filter(|target| target.address.section == section);
                targets.for_each(|target| set(&target.address, &selector.value_for(target, &value)));
            }
            Effect::Cases(cases) => {
                let settings = cases[level as usize].iter().filter(|setting| setting.address.section == section);
                settings.for_each(|setting| set(&setting.address, &setting.value));
            }
        }
    }

    /// Where a level's value for `address` is written, if it gives one.
    pub fn place_of(&self, level: u32, address: &Address) -> Option<Place> {
        self.reach.iter().find(|reached| reached.overlaps(address))?;
        if let Effect::Cases(cases) = &self.effect {
            let setting = cases[level as usize].iter().rfind(|setting| setting.address.overlaps(address))?;
            return Some(setting.place.clone());
        }
        (self.levels)(level)?;
        let span = self.spans.get(level as usize).unwrap_or(&self.place.span);
        Some(Place::new(&self.place.source, span.clone()))
    }

    /// If `--set` decides all that this column would, it only shows the pinned value. If it decides a part of
    /// each value, the cells show that part as it is played.
    fn pin(&mut self, pinned: &[Address]) -> bool {
        let Effect::Turn(selector) = &self.effect else { return false };
        if !self.reach.iter().all(|reached| pinned.iter().any(|pinned| pinned.holds(reached))) {
            if let ([target], false) = (&selector.targets[..], selector.scales) {
                let is_reached = |part: &&Address| self.reach.iter().any(|reached| reached.overlaps(part));
                let parts =
                    pinned.iter().filter(|part| target.address.holds(part)).filter(is_reached).filter_map(|part| {
                        let path = &part.path[target.address.path.len()..];
                        let value = target.own.as_ref()?.at(path)?;
                        Some((path.to_vec(), value.clone()))
                    });
                self.pinned_parts = parts.collect();
            }
            return false;
        }
        let unscaled = ParamSelector { scales: false, ..selector.clone() };
        let each = || Value::List(selector.targets.iter().filter_map(|target| target.own.clone()).collect());
        let value = unscaled.own().unwrap_or_else(each);
        (self.unit, self.levels) = (unscaled.unit(), Box::new(move |_| Some(value.clone())));
        self.effect = Effect::Nothing;
        true
    }
}

impl Axis {
    /// The axis for one key of `[sweep]`.
    pub(super) fn sweep(scenario: &Scenario, entry: &Entry) -> Result<Self> {
        let (selector, node) = ParamSelector::read(scenario, &entry.key, &entry.place, &entry.node)?;
        let domain = Domain::read(scenario, &selector, node)?;
        let len = domain.len_as_axis(&selector, node)?;
        let items = if let Kind::List(items) = &node.kind { &items[..] } else { &[] };
        let spans = items.iter().map(|item| item.place.span.clone()).collect();
        // The key may come from a file that this one extends, and the values from this one.
        let selector = ParamSelector { place: node.place.clone(), ..selector };
        let column = Column::turning(selector, len, Box::new(move |level| Some(domain.at(level.into()))), spans);
        Ok(Self::of_one(AxisKind::Sweep, len, column))
    }

    /// The axis for one table of `[cases]`.
    pub(super) fn cases(scenario: &Scenario, axis: &Entry) -> Result<Self> {
        let path = join("cases", &axis.key);
        let cases = axis.node.table(&path)?;
        if cases.is_empty() {
            return Err(Diagnostic::at(&axis.place, format!("`{path}`: the axis is empty")).into());
        }
        let assigned = gather(cases.iter().map(|case| {
            let entries = case.node.table(&join(&path, &case.key))?;
            Ok(gather(entries.iter().map(|entry| scenario.assign(&entry.key, &entry.place, &entry.node)))?.concat())
        }))?;
        let reach = distinct(assigned.iter().flatten().flat_map(|(_, reach)| reach.clone()).collect());
        let settings = assigned.into_iter().map(|case| case.into_iter().map(|(setting, _)| setting).collect());
        let labels: Vec<Value> = cases.iter().map(|case| Value::Text(case.key.clone())).collect();
        let labels = Column::labels(&axis.key, &axis.place, Box::new(move |level| labels.get(level as usize).cloned()));
        let column = Column { effect: Effect::Cases(settings.collect()), reach, ..labels };
        Ok(Self::of_one(AxisKind::Cases, cases.len() as u32, column))
    }

    fn of_one(kind: AxisKind, len: u32, column: Column) -> Self {
        Self { name: column.name.clone(), kind, place: column.place.clone(), len, columns: vec![column] }
    }

    /// Every parameter that some level replaces, with the column that does it.
    pub fn reach(&self) -> impl Iterator<Item = (&Address, &Column)> {
        self.columns.iter().flat_map(|column| column.reach.iter().map(move |address| (address, column)))
    }

    pub(super) fn pin(&mut self, pinned: &[Address]) {
        let pinned_columns = self.columns.iter_mut().map(|column| column.pin(pinned)).filter(|pinned| *pinned).count();
        if pinned_columns == self.columns.len() {
            self.len = 1;
        }
    }
}

fn distinct(mut addresses: Vec<Address>) -> Vec<Address> {
    addresses.sort();
    addresses.dedup();
    addresses
}
