//! Finds the parameters that a path names.

use super::axis::{Axis, AxisKind};
use super::node::Node;
use super::typos::is_slip;
use super::{Scenario, check, path};
use crate::error::{Diagnostic, Result, suggest};
use crate::params::{Limits, Name, Shape, Value};
use crate::source::Place;

/// In one path. Only an outside program's parameters can nest this deep.
pub(super) const MOST_KEYS: usize = 32;

/// One parameter of one section.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Address {
    pub section: usize,
    pub path: Vec<Name>,
}

impl Address {
    /// Whether `other` is this parameter, or a part of it.
    pub fn holds(&self, other: &Self) -> bool {
        self.section == other.section && other.path.starts_with(&self.path)
    }

    /// The keys that lead from this parameter to `inner`, if it holds it.
    pub fn path_to<'a>(&self, inner: &'a Self) -> Option<&'a [Name]> {
        self.holds(inner).then(|| &inner.path[self.path.len()..])
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.holds(other) || other.holds(self)
    }
}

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
    /// It is a key of a table that is one value, such as a mix, where absent means zero.
    pub is_part: bool,
}

impl Target {
    pub fn check(&self, node: &Node) -> Result<Value> {
        check::check(node, &self.name, &self.shape, self.limits)
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.shape.plain(), Shape::Whole { .. })
    }

    /// What writing `value` here replaces, given that tables merge by key.
    pub fn reach(&self, value: &Value) -> Vec<Address> {
        fn collect(address: Address, shape: &Shape, value: &Value, reached: &mut Vec<Address>) {
            let Some(entries) = matches!(value, Value::Table(_)).then(|| value.entries()).filter(|_| shape.merges())
            else {
                return reached.push(address);
            };
            for (key, value) in entries {
                let path = [&address.path[..], std::slice::from_ref(key)].concat();
                collect(Address { path, ..address }, shape.child(key).unwrap_or(&Shape::Free), value, reached);
            }
        }
        let mut reached = Vec::new();
        collect(self.address.clone(), &self.shape, value, &mut reached);
        reached
    }

    /// Itself if its own value is a number, or else each number inside it.
    pub fn numbers(self) -> Vec<Self> {
        match self.own.as_ref().map(Value::number) {
            None => Vec::new(),
            Some(Some(_)) => vec![self],
            Some(None) => self.keys().iter().filter_map(|key| self.child(key)).flat_map(Self::numbers).collect(),
        }
    }

    fn child(&self, key: &str) -> Option<Self> {
        let mut child = Self {
            name: format!("{}.{}", self.name, path::spell_key(key)),
            shape: self.shape.child(key)?.clone(),
            own: self.own.as_ref().and_then(|own| own.child(key)).cloned(),
            is_part: matches!((self.shape.plain(), self.shape.interior()), (Shape::OneValue(_), Shape::Named { .. })),
            address: self.address.clone(),
            ..*self
        };
        child.address.path.push(key.into());
        if let Some(field) = self.shape.field(key) {
            (child.limits, child.unit) = (field.limits, field.unit);
        }
        Some(child)
    }

    /// The keys that stand here in the scenario, or could.
    fn keys(&self) -> Vec<String> {
        match (self.shape.interior(), &self.own) {
            (Shape::Record(fields), _) => fields.iter().map(|field| field.key.into()).collect(),
            (_, Some(Value::List(items))) => (1..=items.len()).map(|nth| nth.to_string()).collect(),
            (_, own) => own.iter().flat_map(Value::entries).map(|(key, _)| key.to_string()).collect(),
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
        let path = path::spell(keys);
        let refuse = |help: String| Diagnostic::at(place, format!("unknown parameter `{path}`")).help(help);
        let keys: Vec<&str> = keys.iter().map(|key| &**key).collect();
        if keys.len() > MOST_KEYS {
            return Err(Diagnostic::at(place, format!("this path is over the limit of {MOST_KEYS} keys")).into());
        }
        let sections = (0..self.sections.len()).map(|section| self.root_target(section));
        let mut found: Vec<Target> = sections.filter(|root| keys[0] == "*" || keys[0] == root.name).collect();
        if found.is_empty() {
            return Err(refuse(self.help_with_section(&keys)).into());
        }
        for (depth, &key) in keys.iter().enumerate().skip(1) {
            let (is_last, after_star) = (depth + 1 == keys.len(), keys[..depth].contains(&"*"));
            if let Some(name) = found.iter().filter(|_| key == "*").find_map(|parent| self.added_by_a_case(parent)) {
                let message = format!("`{path}`: `*` would pass over `{name}`, which only a case adds");
                let help = format!("give it a table of its own, as [{name}], so that every point has it");
                return Err(Diagnostic::at(place, message).help(help).into());
            }
            let step = |parent: &Target| -> Vec<Target> {
                let named = if key == "*" { parent.keys() } else { vec![key.into()] };
                let children = named.iter().filter_map(|key| parent.child(key));
                children.filter(|child| self.can_reach(parent, child, is_last, after_star)).collect()
            };
            let children: Vec<Target> = found.iter().flat_map(step).collect();
            if children.is_empty() {
                return Err(refuse(help_with_key(&found[0], key)).into());
            }
            found = children;
        }
        Ok(found)
    }

    /// The path of something that a case puts in a table of names, and that the section lacks.
    fn added_by_a_case(&self, parent: &Target) -> Option<String> {
        let cases = self.axes.iter().filter(|axis| axis.kind == AxisKind::Cases);
        let made = cases.flat_map(Axis::reach).filter(|(made, _)| parent.address.holds(made));
        let mut added = made.filter_map(|(made, _)| parent.child(made.path.get(parent.address.path.len())?));
        let is_named = matches!(parent.shape.interior(), Shape::Named { .. });
        added.find(|child| is_named && child.own.is_none()).map(|child| child.name)
    }

    fn root_target(&self, section: usize) -> Target {
        let part = &self.sections[section];
        Target {
            address: Address { section, path: Vec::new() },
            name: part.about.name.into(),
            shape: part.about.shape.clone(),
            limits: Limits::NONE,
            unit: "",
            own: part.values.clone(),
            is_part: false,
        }
    }

    /// A path may add a name only where a misspelling could not pass unnoticed as a new thing.
    fn can_reach(&self, parent: &Target, child: &Target, is_last: bool, after_star: bool) -> bool {
        let key = child.address.path.last().map_or("", |key| key);
        let made_by_a_case = || self.axes.iter().any(|axis| axis.reach().any(|(made, _)| child.address.holds(made)));
        match parent.shape.interior() {
            Shape::Record(_) => true,
            _ if child.own.is_some() => true,
            Shape::Named { entry, .. } if !after_star && !key.is_empty() => {
                is_last || !entry.merges() || made_by_a_case()
            }
            Shape::Free if !after_star && !key.is_empty() && !matches!(parent.own, Some(Value::List(_))) => {
                !parent.keys().iter().any(|known| is_slip(known, key))
            }
            _ => false,
        }
    }

    fn help_with_section(&self, keys: &[&str]) -> String {
        let names = || self.sections.iter().map(|section| section.about.name);
        let roots = (0..self.sections.len()).map(|section| self.root_target(section));
        match roots.into_iter().find(|root| root.keys().iter().any(|key| key == keys[0])) {
            Some(root) => format!("did you mean `{}.{}`?", root.name, keys.join(".")),
            None if super::TABLES.contains(&keys[0]) => {
                format!("only a model's parameters can go here; [{}] holds for the whole run", keys[0])
            }
            None => format!("the scenario has no [{}] section; {}", keys[0], suggest(keys[0], names())),
        }
    }
}

fn help_with_key(parent: &Target, key: &str) -> String {
    let (name, keys) = (&parent.name, parent.keys());
    match parent.shape.interior() {
        Shape::Named { .. } if key != "*" => {
            format!("`{name}` has no `{key}`, and a new one needs a table of its own; {}", suggest(key, keys))
        }
        _ if keys.is_empty() => format!("there is nothing under `{name}`"),
        _ => format!("`{name}` has no `{key}`; {}", suggest(key, keys)),
    }
}
