//! `[computed]`: parameters, and helpers for other formulas, that are worked out at every point.

use std::collections::HashMap;

use super::address::{Address, AddressMap, AddressSet};
use super::expression::{Syntax, Type};
use super::formula::{Formula, Input};
use super::node::{Entry, Kind, Node, join};
use super::selector::Setting;
use super::target::Target;
use super::{Scenario, check, free_form, path};
use crate::error::{Diagnostic, Error, Result, gather};
use crate::params::{Limits, Name, Shape, Value};

const MOST_COMPUTED: usize = 10_000;

#[derive(Default)]
pub(super) struct Computed {
    /// In dependency order: each comes after every rule that it reads.
    rules: Vec<Rule>,
    /// The index in `rules` of each computed parameter.
    by_address: AddressMap<usize>,
    /// The index in `rules` of each helper: a key that is not a parameter, and that only other formulas read.
    helpers: HashMap<Name, usize>,
    /// For each section, the parameters and cells that its computed values depend on.
    inputs_by_section: Vec<AddressSet>,
}

/// One key of `[computed]`, or one of the parameters that a key with a `*` names.
#[derive(Clone)]
pub(super) struct Definition {
    /// A parameter's whole path, or a helper's name.
    pub name: String,
    /// None for a helper.
    target: Option<Target>,
    pub node: Node,
}

/// A definition, compiled.
struct Rule {
    definition: Definition,
    operation: Operation,
    kind: Type,
}

/// What gives a rule its value.
enum Operation {
    Constant(Value),
    /// The formula is a single name whose value may be text, so it is copied and not worked out as a number.
    Copy(Input),
    Formula(Formula),
}

/// The value of each rule at one point, or why it has none.
pub(super) type ComputedValues = [Result<Value, String>];

impl Computed {
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.rules.iter().map(|rule| &rule.definition)
    }

    /// The index of the rule that computes a parameter.
    pub fn index_of(&self, address: &Address) -> Option<usize> {
        self.by_address.get(address).copied()
    }

    pub fn definition_of(&self, address: &Address) -> Option<&Definition> {
        self.by_address.overlapping(address).next().map(|(_, index)| &self.rules[*index].definition)
    }

    /// The index of the helper's rule, if a name in a formula is a helper.
    pub fn helper(&self, name: &[Name]) -> Option<usize> {
        self.helpers.get(name.first().filter(|_| name.len() == 1)?).copied()
    }

    pub fn helper_names(&self) -> impl Iterator<Item = &str> {
        self.definitions().filter(|definition| definition.target.is_none()).map(|definition| &*definition.name)
    }

    pub fn type_of(&self, index: usize) -> Type {
        self.rules[index].kind
    }

    /// Whether a computed value of a section depends on a parameter or a cell.
    pub fn section_depends_on(&self, address: &Address, section: usize) -> bool {
        self.inputs_by_section.get(section).is_some_and(|inputs| inputs.overlaps(address))
    }

    /// The parameters and cells that some rules read, directly or through other rules.
    pub fn inputs_of(&self, rules: impl Iterator<Item = usize>) -> AddressSet {
        let mut is_read = vec![false; self.rules.len()];
        rules.for_each(|index| is_read[index] = true);
        let mut addresses = AddressSet::default();
        for (index, rule) in self.rules.iter().enumerate().rev() {
            let inputs = match &rule.operation {
                Operation::Copy(input) if is_read[index] => std::slice::from_ref(input),
                Operation::Formula(formula) if is_read[index] => formula.inputs(),
                _ => &[],
            };
            for input in inputs {
                match input {
                    Input::Computed(earlier) => is_read[*earlier] = true,
                    Input::Parameter(address, _) => addresses.insert(address.clone(), ()),
                    Input::Metric(_) => {}
                }
            }
        }
        addresses
    }

    /// The rules that set a parameter of one section.
    fn rules_of(&self, section: usize) -> impl Iterator<Item = (&Address, usize)> {
        let addresses = self.definitions().map(|definition| definition.target.as_ref().map(|target| &target.address));
        addresses
            .zip(0..)
            .filter_map(move |(address, index)| Some((address.filter(|address| address.section == section)?, index)))
    }
}

impl Definition {
    fn refuse(&self, why: &str) -> Diagnostic {
        Diagnostic::at(&self.node.place, format!("`computed.{}`: {why}", self.name))
    }

    fn syntax(&self) -> Result<Option<Syntax>> {
        let Kind::Text(text) = &self.node.kind else { return Ok(None) };
        Ok(Some(Syntax::parse(text).map_err(|why| self.refuse(&why))?))
    }

    /// A result as its parameter takes it. A free-form parameter keeps the type of its own value.
    fn convert(&self, result: Value, is_yes_no: bool) -> Result<Value, String> {
        let (shape, limits, own) = match &self.target {
            Some(target) => (&target.shape, target.limits, target.own.as_ref()),
            None => return Ok(result),
        };
        let wrong = |_| format!("expected {}, found `{result}`", check::expectation(shape, limits));
        match (result.number(), shape, own) {
            (Some(number), Shape::Free, Some(Value::Flag(_))) => check::formula_result(number, true, shape, limits),
            (Some(number), Shape::Free, Some(Value::Real(_))) => {
                check::formula_result(number, false, shape, limits).map(|value| free_form::as_real(&value))
            }
            (Some(number), ..) => check::formula_result(number, is_yes_no && own.is_none(), shape, limits),
            (None, ..) => check::check(&Node::of(&result, &self.node.place), "", shape, limits).map_err(wrong),
        }
    }
}

impl Scenario {
    /// Reads `[computed]`, once the axes are known.
    pub(super) fn read_computed(&mut self) -> Result<()> {
        let definitions = gather(self.table("computed")?.iter().map(|entry| self.definitions(entry)))?.concat();
        if let Some(one_too_many) = definitions.get(MOST_COMPUTED) {
            return Err(one_too_many.refuse(&format!("over the limit of {MOST_COMPUTED} computed values")).into());
        }
        for definition in self.sort_by_dependency(definitions)? {
            let (operation, kind) = self.read_operation(&definition)?;
            let index = self.computed.rules.len();
            match &definition.target {
                Some(target) => self.computed.by_address.insert(target.address.clone(), index),
                None => drop(self.computed.helpers.insert(definition.name.as_str().into(), index)),
            }
            self.computed.rules.push(Rule { definition, operation, kind });
        }
        let inputs = |section| self.computed.inputs_of(self.computed.rules_of(section).map(|(_, index)| index));
        self.computed.inputs_by_section = (0..self.sections.len()).map(inputs).collect();
        Ok(())
    }

    /// What one key defines. A parameter that a later file gives a value of its own is no longer computed.
    fn definitions(&self, entry: &Entry) -> Result<Vec<Definition>> {
        let refuse = |why: &str| Diagnostic::at(&entry.place, format!("`computed.{}`: {why}", entry.key));
        let keys = path::split(&entry.key);
        if let [name] = &keys[..] {
            let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            if !is_word || !name.starts_with(char::is_alphabetic) {
                return Err(refuse("a helper's name is a letter, then letters, digits or `_`").into());
            }
            // An unused helper with a parameter's name, such as `speed`, was probably meant as `economy.speed`.
            let mut namesakes = self.section_targets().filter_map(|section| self.child(&section, name));
            let meant = namesakes.find(|parameter| parameter.own.is_some());
            if let Some(meant) = meant.filter(|_| !self.names_in_formulas(true).contains(&keys)) {
                let help = format!("did you mean `{}`?", meant.name);
                return Err(refuse("no formula uses this helper").help(help).into());
            }
            return Ok(vec![Definition { name: name.to_string(), target: None, node: entry.node.clone() }]);
        }
        let layer = self.layers.of(&entry.node.place);
        let targets = self.targets_at(&keys, &entry.place)?.into_iter();
        let definitions = targets.filter(|target| !self.is_written_above(layer, &target.address)).map(|target| {
            if target.address.is_data() || target.shape.has_file() || self.type_of(&target).is_none() {
                return Err(refuse("only a model's numbers, booleans and words can be computed").into());
            } else if self.pinned.get(&target.address).is_some_and(|pinned_in| *pinned_in >= layer) {
                let help = format!(
                    "set what it is computed from, or replace its formula with --set computed.{}=VALUE",
                    target.name
                );
                return Err(refuse(&format!("`{}` is computed, so it cannot also be set", target.name))
                    .help(help)
                    .into());
            }
            Ok(Definition { name: target.name.clone(), target: Some(target), node: entry.node.clone() })
        });
        gather(definitions)
    }

    /// Sorts definitions topologically, by depth-first search. Of two for one parameter, the later is kept.
    fn sort_by_dependency(&self, definitions: Vec<Definition>) -> Result<Vec<Definition>> {
        let by_name: HashMap<&str, usize> = definitions.iter().map(|definition| &*definition.name).zip(0..).collect();
        let mut needs = gather(definitions.iter().map(|definition| {
            let syntax = definition.syntax()?;
            let names = syntax.iter().flat_map(Syntax::names);
            Ok(names.filter_map(|name| by_name.get(&*path::spell(name)).copied()).collect::<Vec<_>>())
        }))?;
        let mut is_placed = vec![false; definitions.len()];
        let mut sorted = Vec::new();
        for start in definitions.iter().map(|definition| by_name[&*definition.name]) {
            let mut chain = vec![start];
            while let Some(&last) = chain.last().filter(|_| !is_placed[start]) {
                match needs[last].pop() {
                    Some(needed) if is_placed[needed] => {}
                    Some(needed) if let Some(at) = chain.iter().position(|index| *index == needed) => {
                        return Err(cycle(chain[at..].iter().map(|index| &definitions[*index]).collect()));
                    }
                    Some(needed) => chain.push(needed),
                    None => {
                        is_placed[last] = true;
                        sorted.push(definitions[last].clone());
                        chain.pop();
                    }
                }
            }
        }
        Ok(sorted)
    }

    fn read_operation(&self, definition: &Definition) -> Result<(Operation, Type)> {
        let path = join("computed", &definition.name);
        let node = &definition.node;
        let (operation, kind) = match definition.syntax()? {
            None if node.number().is_some() || matches!(node.kind, Kind::Flag(_)) => {
                (Operation::Constant(check::check(node, &path, &Shape::Free, Limits::NONE)?), Type::Number)
            }
            Some(Syntax::Quoted(text)) => (Operation::Constant(Value::Text(text)), Type::Text),
            Some(Syntax::Name(name))
                if let (input, kind @ (Type::Text | Type::Either)) = Input::read(self, &path, &node.place, &name)? =>
            {
                (Operation::Copy(input), kind)
            }
            _ => (Operation::Formula(Formula::read(self, &path, node, &[])?), Type::Number),
        };
        // A free-form parameter with no value of its own takes either type.
        let typed =
            definition.target.as_ref().filter(|target| target.own.is_some() || !matches!(target.shape, Shape::Free));
        match (kind, typed.and_then(|target| self.type_of(target))) {
            (Type::Number, Some(Type::Text)) => {
                Err(definition.refuse("the parameter is text, and the formula gives a number").into())
            }
            (Type::Text, Some(Type::Number)) => {
                Err(definition.refuse("the parameter is a number, and the formula gives text").into())
            }
            _ => Ok((operation, kind)),
        }
    }

    /// Works out every rule at a point with `overrides` on it.
    pub(super) fn computed_values(&self, point: u32, overrides: &[Setting]) -> Vec<Result<Value, String>> {
        let mut values = Vec::with_capacity(self.computed.rules.len());
        for Rule { definition, operation, .. } in &self.computed.rules {
            let (result, is_yes_no) = match operation {
                Operation::Constant(value) => (Some(value.clone()), false),
                Operation::Copy(input) => (input.value(self, point, overrides, &values), false),
                Operation::Formula(formula) => {
                    let inputs = formula.parameters_given(self, point, overrides, &values);
                    (Some(Value::Real(formula.value(&inputs))), formula.is_yes_no())
                }
            };
            let result = result.ok_or_else(|| "what it is computed from has no value".into());
            values.push(result.and_then(|result| definition.convert(result, is_yes_no)));
        }
        values
    }

    /// The computed parameters of one section at a point, each with its value or why it has none.
    pub(super) fn computed_in(
        &self,
        section: usize,
        point: u32,
        overrides: &[Setting],
    ) -> Vec<(&Address, Result<Value, String>)> {
        let mut rules = self.computed.rules_of(section).peekable();
        let values = if rules.peek().is_some() { self.computed_values(point, overrides) } else { Vec::new() };
        rules.map(|(address, index)| (address, values[index].clone())).collect()
    }
}

/// The error for definitions of which each needs the next, and the last the first.
fn cycle(members: Vec<&Definition>) -> Error {
    let names: Vec<String> = members.iter().chain(members.first()).map(|member| format!("`{}`", member.name)).collect();
    members[0]
        .refuse(&format!("the formulas form a cycle: {}", crate::text::shorten(&names.join(" needs "), 500)))
        .into()
}
