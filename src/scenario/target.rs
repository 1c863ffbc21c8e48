//! Finds the parameters that a path names, and checks values for them.

use std::borrow::Cow;

use super::address::Address;
use super::axis::{Axis, AxisKind};
use super::data::DATA;
use super::node::Node;
use super::typos::is_typo;
use super::{Scenario, check, free_form, path};
use crate::error::{Diagnostic, Result, suggest};
use crate::params::{Limits, Name, Shape, Value};
use crate::source::Place;

/// The most keys in one path. Only an outside program's parameters can nest this deep.
pub(super) const MOST_KEYS: usize = 32;

/// In a larger table, many names differ by one letter, so a new one is not taken for a typo.
const MOST_KEYS_CHECKED_FOR_TYPOS: usize = 1000;

/// A parameter, with what may be written for it.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    pub address: Address,
    /// Its whole path, with no `*`.
    pub name: String,
    pub shape: Shape,
    pub limits: Limits,
    pub unit: &'static str,
    /// The scenario's own value.
    pub own: Option<Value>,
    /// It is a count in a table such as `mix = { ant = 3 }`, where a name that is left out counts as 0.
    pub absent_is_zero: bool,
}

impl Target {
    /// The value that `node` gives it, or what is wrong with that.
    pub fn check(&self, node: &Node) -> Result<Value> {
        match (&self.shape, &self.own) {
            (Shape::Free, Some(own)) => {
                check::check(&free_form::typed_like(own, node, &self.name)?, &self.name, &self.shape, self.limits)
            }
            _ => check::check(node, &self.name, &self.shape, self.limits),
        }
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.shape.plain(), Shape::Whole { .. })
    }

    /// What writing `value` here replaces, given that tables merge by key.
    pub fn reach(&self, value: &Value) -> Vec<Address> {
        self.parts(value).into_iter().map(|(address, _)| address).collect()
    }

    /// Each address that writing `value` here replaces, with its new value.
    pub(super) fn parts<'a>(&self, value: &'a Value) -> Vec<(Address, &'a Value)> {
        fn collect<'a>(address: Address, shape: &Shape, value: &'a Value, parts: &mut Vec<(Address, &'a Value)>) {
            if !(matches!(value, Value::Table(_)) && shape.merges()) {
                return parts.push((address, value));
            }
            for (key, value) in value.entries() {
                let shape = shape.child(key).unwrap_or(&Shape::Free);
                collect(address.join(std::slice::from_ref(key)), shape, value, parts);
            }
        }
        let mut parts = Vec::new();
        collect(self.address.clone(), &self.shape, value, &mut parts);
        parts
    }

    /// Itself if its own value is a number, or else each number inside it.
    pub fn numbers(self) -> Vec<Self> {
        match self.own.as_ref().map(Value::number) {
            None => Vec::new(),
            Some(Some(_)) => vec![self],
            Some(None) => self.children().into_iter().flat_map(Self::numbers).collect(),
        }
    }

    /// The parameter under `key`, whose own value is `own`.
    pub(super) fn child(&self, key: &Name, own: Option<&Value>) -> Option<Self> {
        let field = self.shape.field(key);
        Some(Self {
            address: self.address.join(std::slice::from_ref(key)),
            name: format!("{}.{}", self.name, path::spell_key(key)),
            shape: self.shape.child(key)?.clone(),
            limits: field.map_or(self.limits, |field| field.limits),
            unit: field.map_or(self.unit, |field| field.unit),
            own: own.cloned(),
            absent_is_zero: matches!(
                (self.shape.plain(), self.shape.interior()),
                (Shape::OneValue(_), Shape::Named { .. })
            ),
        })
    }

    /// The parameters directly inside it.
    pub(super) fn children(&self) -> Vec<Self> {
        self.entries().into_iter().filter_map(|(key, own)| self.child(&key, own)).collect()
    }

    fn keys(&self) -> Vec<Name> {
        self.entries().into_iter().map(|(key, _)| key).collect()
    }

    /// The keys directly inside it, with their own values. A record has all its fields, even those with no value.
    fn entries(&self) -> Vec<(Name, Option<&Value>)> {
        match (self.shape.interior(), &self.own) {
            (Shape::Record(fields), own) => fields
                .iter()
                .map(|field| (field.key.into(), own.as_ref().and_then(|own| own.child(field.key))))
                .collect(),
            (_, Some(Value::List(items))) => {
                (1..).zip(&**items).map(|(nth, item)| (nth.to_string().into(), Some(item))).collect()
            }
            (_, own) => own.iter().flat_map(Value::entries).map(|(key, value)| (key.clone(), Some(value))).collect(),
        }
    }
}

impl Scenario {
    /// The parameters that `path` names: one, or with `*` every one that the scenario has.
    pub(crate) fn targets(&self, path: &str, place: &Place) -> Result<Vec<Target>> {
        self.targets_at(&path::split(path), place)
    }

    /// [`Self::targets`], for a path that is already split.
    pub(super) fn targets_at(&self, keys: &[Name], place: &Place) -> Result<Vec<Target>> {
        let path = || path::spell(keys);
        let refuse = |help: String| Diagnostic::at(place, format!("unknown parameter `{}`", path())).help(help);
        if keys.len() > MOST_KEYS {
            return Err(Diagnostic::at(place, format!("this path is over the limit of {MOST_KEYS} keys")).into());
        }
        let is_star = |key: &Name| &**key == "*";
        let mut found: Vec<Target> =
            self.section_targets().filter(|root| is_star(&keys[0]) || *keys[0] == root.name).collect();
        let mut keys = Cow::Borrowed(keys);
        if let Some(data) = self.data.as_target().filter(|_| &*keys[0] == DATA) {
            found = vec![data];
            keys = self.data.spell_as_in_file(&keys, |rows, name| self.index.child(rows, name).is_some()).into();
        } else if found.is_empty() {
            return Err(refuse(self.help_with_section(&keys)).into());
        }
        for (depth, key) in keys.iter().enumerate().skip(1) {
            if let Some(name) = found.iter().filter(|_| is_star(key)).find_map(|parent| self.added_by_a_case(parent)) {
                let message = format!("`{}`: `*` would pass over `{name}`, which only a case adds", path());
                let help = format!("give it a table of its own, as [{name}], so that every point has it");
                return Err(Diagnostic::at(place, message).help(help).into());
            }
            let is_last = depth + 1 == keys.len();
            let after_star = keys[..depth].iter().any(is_star);
            let step = |parent: &Target| {
                let mut children =
                    if is_star(key) { parent.children() } else { Vec::from_iter(self.child(parent, key)) };
                children.retain(|child| self.can_reach(parent, child, is_last, after_star));
                children
            };
            let children: Vec<Target> = found.iter().flat_map(step).collect();
            if children.is_empty() {
                return Err(refuse(help_with_key(&found[0], key)).into());
            }
            found = children;
        }
        found.iter().try_for_each(|target| self.data.check_readable(&target.address))?;
        Ok(found)
    }

    pub(super) fn child(&self, parent: &Target, key: &Name) -> Option<Target> {
        parent.child(key, parent.own.as_ref().and_then(|own| self.index.child(own, key)))
    }

    /// The path of something that a case puts in a table of names, and that the section lacks.
    fn added_by_a_case(&self, parent: &Target) -> Option<String> {
        if !matches!(parent.shape.interior(), Shape::Named { .. }) {
            return None;
        }
        let cases = self.axes.iter().filter(|axis| axis.kind == AxisKind::Cases);
        let keys = cases.flat_map(Axis::reach).filter_map(|(made, _)| parent.address.path_to(made)?.first());
        keys.filter_map(|key| self.child(parent, key)).find(|child| child.own.is_none()).map(|child| child.name)
    }

    /// Each section as a whole.
    pub(super) fn section_targets(&self) -> impl Iterator<Item = Target> {
        self.sections.iter().enumerate().map(|(section, model)| Target {
            address: Address { section, path: Vec::new() },
            name: model.about.name.into(),
            shape: model.about.shape.clone(),
            limits: Limits::NONE,
            unit: "",
            own: model.values.clone(),
            absent_is_zero: false,
        })
    }

    /// Whether a path may step from `parent` to `child`. `combat.aliens.brute.hp` is an error unless `brute` is defined,
    /// so that a typo cannot create an alien. `is_last` says that `child` ends the path, and `after_star` that a `*`
    /// came before it.
    fn can_reach(&self, parent: &Target, child: &Target, is_last: bool, after_star: bool) -> bool {
        let key = child.address.path.last().map_or("", |key| key);
        let made_by_a_case = || self.axes.iter().any(|axis| axis.reach().any(|(made, _)| child.address.holds(made)));
        match parent.shape.interior() {
            Shape::Record(_) => true,
            _ if child.own.is_some() => true,
            // From here on, the step would add a name.
            _ if after_star || key.is_empty() => false,
            _ if child.address.is_data() => self.data.is_empty_cell(&child.address),
            Shape::Named { entry, .. } => is_last || !entry.merges() || made_by_a_case(),
            Shape::Free if !matches!(parent.own, Some(Value::List(_))) => {
                let known = parent.own.as_ref().map_or(&[][..], Value::entries);
                known.len() > MOST_KEYS_CHECKED_FOR_TYPOS || !known.iter().any(|(known, _)| is_typo(known, key))
            }
            _ => false,
        }
    }

    /// The hint for a path whose first key is not a section.
    fn help_with_section(&self, keys: &[Name]) -> String {
        let first = &*keys[0];
        match self.section_targets().find(|section| section.keys().contains(&keys[0])) {
            Some(section) => format!("did you mean `{}.{}`?", section.name, path::spell(keys)),
            None if first == DATA => "the scenario has no [data] table".into(),
            None if super::TABLES.contains(&first) => {
                format!("only a model's parameters can go here; [{first}] holds for the whole run")
            }
            None => {
                let names = self.sections.iter().map(|section| section.about.name);
                format!("the scenario has no [{first}] section; {}", suggest(first, names))
            }
        }
    }
}

/// The hint for a key that `parent` does not have.
fn help_with_key(parent: &Target, key: &str) -> String {
    let name = &parent.name;
    let keys: Vec<String> = parent.keys().iter().map(|key| path::spell_key(key).into()).collect();
    match parent.shape.interior() {
        Shape::Named { .. } if key != "*" => {
            format!("`{name}` has no `{key}`, and a new one needs a table of its own; {}", suggest(key, keys))
        }
        _ if keys.is_empty() => format!("there is nothing under `{name}`"),
        _ => format!("`{name}` has no `{key}`; {}", suggest(key, keys)),
    }
}
