//! The types of parameters that nothing declares: an outside program's, and the cells of data files.
//!
//! Such a parameter has the type of its own value, however it is set. Text stays text, even `1.10`. A number is whole
//! if its own value and everything written for it have no decimal point.

use super::Scenario;
use super::address::{Address, AddressSet};
use super::axis::AxisKind;
use super::expression::Type;
use super::node::{Entry, Kind, Node, join};
use super::selector::Setting;
use super::target::Target;
use crate::error::{Result, gather};
use crate::params::{KeyIndex, Shape, Value};

/// A range or a sample has one type, and may have millions of levels, so only this many are looked at.
const LEVELS_FOR_TYPE: u32 = 1000;

/// Converts `node` to the type of a parameter's `own` value, or refuses it if it cannot have that type.
pub(super) fn typed_like(own: &Value, node: &Node, path: &str) -> Result<Node> {
    let kind = match (own, &node.kind) {
        (Value::Text(_), Kind::Whole(_) | Kind::Real(_) | Kind::Flag(_)) => Kind::Text(node.place.text().into()),
        (Value::Real(_), &Kind::Whole(whole)) => Kind::Real(whole as f64),
        (Value::Whole(_) | Value::Real(_), Kind::Text(_) | Kind::Flag(_)) => {
            return Err(node.expected(path, "a number, as the scenario has"));
        }
        (Value::Flag(_), Kind::Text(_) | Kind::Whole(_) | Kind::Real(_)) => {
            return Err(node.expected(path, "true or false, as the scenario has"));
        }
        (Value::Table(_), Kind::Table(entries)) => {
            let index = KeyIndex::default();
            Kind::Table(gather(entries.iter().map(|entry| match index.child(own, &entry.key) {
                Some(own) => {
                    Ok(Entry { node: typed_like(own, &entry.node, &join(path, &entry.key))?, ..entry.clone() })
                }
                None => Ok(entry.clone()),
            }))?)
        }
        (Value::List(own), Kind::List(items)) if has_one_type(own) => {
            Kind::List(gather(items.iter().map(|item| typed_like(&own[0], item, path)))?)
        }
        (_, kind) => kind.clone(),
    };
    Ok(Node { kind, place: node.place.clone() })
}

fn has_one_type(items: &[Value]) -> bool {
    let type_of = std::mem::discriminant;
    items.first().is_some_and(|first| items.iter().all(|item| type_of(item) == type_of(first)))
}

/// `value` with a whole number made real.
pub(super) fn as_real(value: &Value) -> Value {
    value.number().map_or_else(|| value.clone(), Value::Real)
}

impl Scenario {
    /// The type of a free-form parameter in a formula, going by its own value and what the axes write.
    pub(super) fn free_form_type(&self, target: &Target) -> Type {
        let (mut has_text, mut has_other) = (false, false);
        let mut note = |value: &Value| match value {
            Value::Text(_) => has_text = true,
            _ => has_other = true,
        };
        match &target.own {
            Some(own) => note(own),
            None => self.for_each_swept_value(target.address.section, |address, value| {
                address.path_to(&target.address).and_then(|path| value.at(path)).into_iter().for_each(&mut note);
            }),
        }
        match (has_text, has_other) {
            (false, _) => Type::Number,
            (true, false) => Type::Text,
            (true, true) => Type::Either,
        }
    }

    /// Makes each free-form parameter to which an axis gives a real number real at every other point too.
    pub(super) fn unify_number_types(&mut self) {
        let mut reals = AddressSet::default();
        for section in
            self.section_targets().chain(self.data.as_target()).filter(|section| matches!(section.shape, Shape::Free))
        {
            self.for_each_swept_value(section.address.section, |address, value| {
                if matches!(value, Value::Real(_)) && reals.get(address).is_none() {
                    reals.insert(address.clone(), ());
                }
            });
        }
        let own_values = reals.iter().filter_map(|address| {
            let value = as_real(self.own_value(address)?);
            Some(Setting { address: address.clone(), value, place: self.root.place.clone() })
        });
        self.set_own_values(&own_values.collect::<Vec<_>>());
        self.reals = reals;
    }

    fn for_each_swept_value(&self, section: usize, mut visit: impl FnMut(&Address, &Value)) {
        for axis in &self.axes {
            let levels = if axis.kind == AxisKind::Points { axis.len } else { axis.len.min(LEVELS_FOR_TYPE) };
            for column in &axis.columns {
                (0..levels).for_each(|level| column.apply(level, section, &mut visit));
            }
        }
    }
}
