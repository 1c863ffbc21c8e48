//! Formulas on a scenario's parameters and metrics: what their names stand for, and their values at a point.

use std::collections::HashMap;

use super::Scenario;
use super::address::Address;
use super::computed::ComputedValues;
use super::data::DATA;
use super::expression::{Expression, Scope, Syntax, Type};
use super::node::Node;
use super::path::spell;
use super::selector::Setting;
use super::target::Target;
use crate::error::{Diagnostic, Result, gather, suggest};
use crate::model::Metric;
use crate::params::{Name, Shape, Value};
use crate::source::Place;
use crate::text;

pub(crate) struct Formula {
    expression: Expression,
    is_yes_no: bool,
    /// What its names stand for, in the order in which the expression numbers them.
    inputs: Vec<Input>,
    /// For each input, whether it is compared as text.
    as_text: Vec<bool>,
}

/// What a name in a formula stands for.
#[derive(Clone)]
pub(crate) enum Input {
    /// The column of an earlier metric.
    Metric(usize),
    /// A parameter or a cell, and what it counts as where it has no value.
    Parameter(Address, f64),
    /// The index of a rule of `[computed]`.
    Computed(usize),
}

impl Input {
    /// What one name stands for in the formula at `path`, which cannot name metrics.
    pub(super) fn read(scenario: &Scenario, path: &str, place: &Place, name: &[Name]) -> Result<(Self, Type)> {
        NameResolver { scenario, path, place, metrics: &[] }.resolve(name)
    }

    /// Its value at a point, given the `computed` values there. A metric has none.
    pub(super) fn value(
        &self,
        scenario: &Scenario,
        point: u32,
        overrides: &[Setting],
        computed: &ComputedValues,
    ) -> Option<Value> {
        match self {
            Self::Metric(_) => None,
            Self::Parameter(address, _) => scenario.value_before_computing(address, point, overrides),
            Self::Computed(index) => computed[*index].clone().ok(),
        }
    }
}

impl Formula {
    /// Reads the formula at `path`, which may name the scenario's parameters and these metrics.
    pub fn read(scenario: &Scenario, path: &str, node: &Node, metrics: &[Metric]) -> Result<Self> {
        let resolver = NameResolver { scenario, path, place: &node.place, metrics };
        let syntax = Syntax::parse(node.text(path)?).map_err(|why| resolver.refuse(&why))?;
        let known = gather(syntax.names().into_iter().map(|name| Ok((name.to_vec(), resolver.resolve(name)?))))?;
        let mut scope =
            FormulaScope { resolver, known: known.into_iter().collect(), inputs: Vec::new(), as_text: Vec::new() };
        let expression = syntax.compile(&mut scope).map_err(|why| resolver.refuse(&why))?;
        Ok(Self { expression, is_yes_no: syntax.is_yes_no(), inputs: scope.inputs, as_text: scope.as_text })
    }

    /// Whether its value is always yes or no.
    pub fn is_yes_no(&self) -> bool {
        self.is_yes_no
    }

    /// The values of its inputs at a point with `overrides` on it. A metric is NaN until [`Self::value_in_row`] fills it in.
    pub fn parameters(&self, scenario: &Scenario, point: u32, overrides: &[Setting]) -> Vec<f64> {
        let reads_computed = self.inputs.iter().any(|input| matches!(input, Input::Computed(_)));
        let computed = if reads_computed { scenario.computed_values(point, overrides) } else { Vec::new() };
        self.parameters_given(scenario, point, overrides, &computed)
    }

    /// [`Self::parameters`], where the `computed` values that it reads are already known.
    pub(super) fn parameters_given(
        &self,
        scenario: &Scenario,
        point: u32,
        overrides: &[Setting],
        computed: &ComputedValues,
    ) -> Vec<f64> {
        let inputs = self.inputs.iter().zip(&self.as_text).map(|(input, &as_text)| {
            match (input.value(scenario, point, overrides, computed), input) {
                (Some(text @ (Value::Text(_) | Value::File(_))), _) if as_text => text::code(&text.to_string()),
                (Some(Value::Flag(flag)), _) => flag.into(),
                (None, Input::Parameter(_, absent)) => *absent,
                (value, _) => value.and_then(|value| value.number()).unwrap_or(f64::NAN),
            }
        });
        inputs.collect()
    }

    pub(super) fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// Its value for one match, given the [`Self::parameters`] of the match's point and its `row` of metrics.
    pub fn value_in_row(&self, parameters: &mut [f64], row: &[f64]) -> f64 {
        for (value, input) in parameters.iter_mut().zip(&self.inputs) {
            if let Input::Metric(column) = *input {
                *value = row[column];
            }
        }
        self.value(parameters)
    }

    /// Whether a formula on parameters alone is true at a point with `overrides` on it.
    pub fn holds(&self, scenario: &Scenario, point: u32, overrides: &[Setting]) -> bool {
        // Unlike `!= 0.0`, this is false for NaN.
        self.value(&self.parameters(scenario, point, overrides)).abs() > 0.0
    }

    /// Its value for these inputs; NaN, the empty cell, if one of them is empty.
    pub(super) fn value(&self, inputs: &[f64]) -> f64 {
        self.expression.value(inputs)
    }
}

impl Scenario {
    /// The names in `[derived]` that can only be a model's metrics, each once, whether or not a model has them.
    pub(crate) fn metrics_named_in_derived(&self) -> Vec<String> {
        let derived = self.root.entries_at(&["derived"]);
        let is_metric = |name: &Vec<Name>| {
            let is_derived = derived.iter().any(|entry| name[..] == [entry.key.clone()]);
            !is_derived && self.computed.helper(name).is_none() && self.targets_at(name, &self.root.place).is_err()
        };
        let names = derived.iter().flat_map(|entry| names_in(&entry.node)).filter(is_metric);
        names.map(|name| name.join(".")).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Every name in `[derived]` and `run.only`, and in `[computed]` too if `with_computed`.
    pub(super) fn names_in_formulas(&self, with_computed: bool) -> Vec<Vec<Name>> {
        let tables = self.root.get("derived").into_iter().chain(self.root.get("computed").filter(|_| with_computed));
        let formulas = tables.flat_map(Node::entries).map(|entry| &entry.node);
        formulas.chain(self.root.get_path(&["run", "only"])).flat_map(names_in).collect()
    }

    /// The type of a parameter, if a formula can use it.
    pub(super) fn type_of(&self, target: &Target) -> Option<Type> {
        match target.shape.plain() {
            Shape::Free if matches!(target.own, Some(Value::Table(_) | Value::List(_))) => None,
            Shape::Flag | Shape::Whole { .. } | Shape::Real => Some(Type::Number),
            Shape::Text | Shape::Choice(_) | Shape::File => Some(Type::Text),
            Shape::Free => Some(self.free_form_type(target)),
            _ => None,
        }
    }
}

/// The names in a formula. One that cannot be read has none, and is refused when it is compiled.
fn names_in(formula: &Node) -> Vec<Vec<Name>> {
    let syntax = formula.text("").ok().and_then(|text| Syntax::parse(text).ok());
    syntax.iter().flat_map(Syntax::names).map(<[Name]>::to_vec).collect()
}

/// Finds what the names of one formula stand for.
#[derive(Clone, Copy)]
struct NameResolver<'a> {
    scenario: &'a Scenario,
    /// The formula's own key, and its place.
    path: &'a str,
    place: &'a Place,
    metrics: &'a [Metric],
}

impl NameResolver<'_> {
    fn refuse(&self, why: &str) -> Diagnostic {
        Diagnostic::at(self.place, format!("`{}`: {why}", self.path))
    }

    /// A name is tried as a metric, then as a helper of `[computed]`, and then as the path of a parameter or a cell.
    fn resolve(&self, keys: &[Name]) -> Result<(Input, Type)> {
        let Self { scenario, metrics, .. } = self;
        let flat_name = keys.join(".");
        if let Some(column) = metrics.iter().position(|metric| metric.name == flat_name) {
            let kind = match metrics[column] {
                Metric { is_text: true, .. } => Type::Text,
                Metric { untyped: true, .. } => Type::Either,
                _ => Type::Number,
            };
            return Ok((Input::Metric(column), kind));
        }
        let computed = |index| (Input::Computed(index), scenario.computed.type_of(index));
        if let Some(index) = scenario.computed.helper(keys) {
            return Ok(computed(index));
        }
        let is_like_a_metric = |metric: &Metric| metric.name.split('.').next() == Some(&keys[0]);
        let is_path = &*keys[0] == DATA || scenario.section_named(&keys[0]).is_some();
        if !metrics.is_empty() && (keys.len() == 1 || !is_path && metrics.iter().any(is_like_a_metric)) {
            let known = metrics.iter().map(|metric| &*metric.name).chain(scenario.computed.helper_names());
            return Err(self.refuse(&format!("unknown metric `{flat_name}`")).help(suggest(&flat_name, known)).into());
        }
        let target = scenario.targets_at(keys, self.place)?.swap_remove(0);
        if let Some(index) = scenario.computed.index_of(&target.address) {
            return Ok(computed(index));
        }
        let Some(kind) = scenario.type_of(&target) else {
            return Err(self.refuse(&format!("`{}` is not a number or text", spell(keys))).into());
        };
        if target.own.is_none() && !scenario.is_swept(&target.address) && !scenario.may_be_absent(&target) {
            return Err(self.refuse(&format!("`{}` has no value in this scenario", spell(keys))).into());
        }
        Ok((Input::Parameter(target.address, if target.absent_is_zero { 0.0 } else { f64::NAN }), kind))
    }
}

/// The names of one formula, and its inputs as they are compiled.
struct FormulaScope<'a> {
    resolver: NameResolver<'a>,
    known: HashMap<Vec<Name>, (Input, Type)>,
    inputs: Vec<Input>,
    as_text: Vec<bool>,
}

impl FormulaScope<'_> {
    /// `known` has the unquoted names. Quoted words are resolved here, where failing is no error, as they may be text.
    fn find(&self, name: &[Name]) -> Option<(Input, Type)> {
        self.known.get(name).cloned().or_else(|| self.resolver.resolve(name).ok())
    }
}

impl Scope for FormulaScope<'_> {
    fn type_of(&self, name: &[Name]) -> Option<Type> {
        self.find(name).map(|(_, kind)| kind)
    }

    fn input(&mut self, name: &[Name], as_text: bool) -> usize {
        self.inputs.push(self.find(name).expect("only known names are compiled").0);
        self.as_text.push(as_text);
        self.inputs.len() - 1
    }
}
