//! One dimension of a scenario's grid: what each of its levels sets, and how that reads in a cell.

use std::ops::Range;
use std::sync::Arc;

use super::Scenario;
use super::address::{Address, AddressMap, AddressSet};
use super::domain::Domain;
use super::node::Entry;
use super::selector::{ParamSelector, Setting};
use crate::error::Result;
use crate::params::{Name, Value};
use crate::source::Place;

pub(crate) struct Axis {
    pub name: String,
    pub kind: AxisKind,
    pub place: Place,
    /// How many levels it has.
    pub len: u32,
    /// Its columns in the results. A sweep has one, and a table of points or a sample has one for each parameter. Cases
    /// have a column of labels, and then one for each path that a case sweeps.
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

/// Gives a level's checked value on demand. `None` leaves the parameter at its own value.
pub(crate) type Levels = Box<dyn Fn(u32) -> Option<Value> + Send + Sync>;

/// What each level of an axis of cases sets.
pub(super) type CaseSettings = Vec<Arc<[Setting]>>;

/// One column of an axis: the value that it shows at each level, and the parameters that it sets to that value.
pub(crate) struct Column {
    pub name: String,
    pub unit: &'static str,
    pub place: Place,
    levels: Levels,
    effect: Effect,
    /// Every parameter that some level replaces.
    reach: AddressSet,
    /// Where in the source of `place` each level's value is written. It is empty for a range or a sample.
    spans: Vec<Range<usize>>,
    /// For a column of tables, the entries that are pinned, each by its path inside the table. Its cells show these.
    pinned_parts: Vec<(Vec<Name>, Value)>,
}

/// What a column does to the parameters.
enum Effect {
    Nothing,
    /// It sets these to the level's value, or scales them by it.
    Sets(ParamSelector),
    Cases(CaseSettings),
}

impl Column {
    /// A column that only shows a value for each level, and sets nothing.
    pub fn labels(name: &str, place: &Place, levels: Levels) -> Self {
        Self {
            name: name.into(),
            unit: "",
            place: place.clone(),
            levels,
            effect: Effect::Nothing,
            reach: AddressSet::default(),
            spans: Vec::new(),
            pinned_parts: Vec::new(),
        }
    }

    /// A column that gives a selector's parameters the value of each of `len` levels.
    pub fn setting(selector: ParamSelector, len: u32, levels: Levels, spans: Vec<Range<usize>>) -> Self {
        let mut reach = AddressSet::default();
        for target in &selector.targets {
            // Only a table that merges by key can reach different parameters at different levels.
            let differs = target.shape.merges() && matches!(levels(0), Some(Value::Table(_)));
            for level in 0..if differs { len } else { 1 } {
                // A level with no value counts as setting the whole parameter, as any value but a table does.
                reach.extend(target.reach(&levels(level).unwrap_or(Value::Flag(true))));
            }
        }
        let column = Self::labels(&selector.name, &selector.place, levels);
        Self { unit: selector.unit(), reach, spans, effect: Effect::Sets(selector), ..column }
    }

    /// Makes a column of labels set what the cases do.
    pub(super) fn with_cases(self, settings: CaseSettings, reach: AddressSet) -> Self {
        Self { effect: Effect::Cases(settings), reach, ..self }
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
            Effect::Sets(selector) => selector.own(),
            Effect::Cases(cases) => (self.levels)(cases.iter().position(|settings| settings.is_empty())? as u32),
        }
    }

    /// Whether it sets nothing, being a column of labels or one that is pinned.
    pub(super) fn sets_nothing(&self) -> bool {
        matches!(self.effect, Effect::Nothing)
    }

    /// Whether some level replaces a parameter, or a part of it.
    pub fn reaches(&self, address: &Address) -> bool {
        self.reach.overlaps(address)
    }

    /// Each parameter that some level writes, with the place that says so.
    pub(super) fn writes(&self) -> Vec<(&Address, &Place)> {
        match &self.effect {
            Effect::Cases(cases) => {
                let settings = cases.iter().flat_map(|settings| settings.iter());
                settings.map(|setting| (&setting.address, &setting.place)).collect()
            }
            _ => self.reach.iter().map(|address| (address, &self.place)).collect(),
        }
    }

    /// Calls `set` with each value that a level gives to a parameter of one section.
    pub fn apply(&self, level: u32, section: usize, mut set: impl FnMut(&Address, &Value)) {
        match &self.effect {
            Effect::Nothing => {}
            Effect::Sets(selector) => {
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

    /// What one level of a sweep sets.
    pub(super) fn settings(&self, level: u32) -> Vec<Setting> {
        let (Effect::Sets(selector), Some(value)) = (&self.effect, (self.levels)(level)) else { return Vec::new() };
        selector.settings(&value, &self.place_of_level(level)).collect()
    }

    fn place_of_level(&self, level: u32) -> Place {
        Place::new(&self.place.source, self.spans.get(level as usize).unwrap_or(&self.place.span).clone())
    }

    /// Where a level's value for `address` is written, if it gives one.
    pub fn place_of(&self, level: u32, address: &Address) -> Option<Place> {
        if !self.reaches(address) {
            return None;
        }
        if let Effect::Cases(cases) = &self.effect {
            let setting = cases[level as usize].iter().rfind(|setting| setting.address.overlaps(address))?;
            return Some(setting.place.clone());
        }
        (self.levels)(level).map(|_| self.place_of_level(level))
    }

    /// Makes the cells show the pinned values. Returns true if everything that the column sets is pinned, in which case
    /// it now shows one value and sets nothing.
    fn pin<T>(&mut self, pinned: &AddressMap<T>) -> bool {
        let Effect::Sets(selector) = &self.effect else { return false };
        if self.reach.iter().all(|reached| pinned.holds(reached)) {
            let unscaled = ParamSelector { scales: false, ..selector.clone() };
            let each = || Value::List(selector.targets.iter().filter_map(|target| target.own.clone()).collect());
            let value = unscaled.own().unwrap_or_else(each);
            self.unit = unscaled.unit();
            self.levels = Box::new(move |_| Some(value.clone()));
            self.effect = Effect::Nothing;
            return true;
        }
        if let ([target], false) = (&selector.targets[..], selector.scales) {
            let parts = pinned.overlapping(&target.address).filter(|(part, _)| self.reach.overlaps(part));
            let parts = parts.filter_map(|(part, _)| {
                let path = target.address.path_to(part)?;
                Some((path.to_vec(), target.own.as_ref()?.at(path)?.clone()))
            });
            self.pinned_parts = parts.collect();
        }
        false
    }
}

impl Axis {
    /// The axis for one key of `[sweep]`.
    pub(super) fn sweep(scenario: &Scenario, entry: &Entry) -> Result<Self> {
        let (selector, node) = ParamSelector::read(scenario, &entry.key, &entry.place, &entry.node)?;
        let domain = Domain::read(scenario, &selector, node)?;
        let len = domain.len_as_axis(&selector, node)?;
        let spans = node.items().iter().map(|item| item.place.span.clone()).collect();
        // The key may come from a file that this one extends, and the values from this one.
        let selector = ParamSelector { place: node.place.clone(), ..selector };
        let column = Column::setting(selector, len, Box::new(move |level| Some(domain.at(level.into()))), spans);
        Ok(Self {
            name: column.name.clone(),
            kind: AxisKind::Sweep,
            place: column.place.clone(),
            len,
            columns: vec![column],
        })
    }

    /// Whether it is the table of `run.points`.
    pub(super) fn is_table(&self) -> bool {
        self.kind == AxisKind::Points
    }

    /// Every parameter that some level replaces, with the column that does it.
    pub fn reach(&self) -> impl Iterator<Item = (&Address, &Column)> {
        self.columns.iter().flat_map(|column| column.reach.iter().map(move |address| (address, column)))
    }

    /// Makes the axis show the pinned values. If everything that it sets is pinned, it is left with one level.
    pub(super) fn pin<T>(&mut self, pinned: &AddressMap<T>) {
        let pinned_columns = self.columns.iter_mut().map(|column| column.pin(pinned)).filter(|pinned| *pinned).count();
        if pinned_columns == self.columns.len() {
            self.len = 1;
        }
    }
}
