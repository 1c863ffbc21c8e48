//! Scenario files: TOML in, checked parameters and axes out.

mod check;
mod node;

use crate::error::{Diagnostic, Error, Result};
use crate::model::Model;
use crate::params::{Limits, Param};
use crate::source::Source;

/// Prepares a model from its section of a scenario's text, to play matches of it in a program.
pub fn prepare<M: Model>(scenario: &str) -> Result<M> {
    let root = node::Node::parse(&Source::new("scenario", scenario))?;
    let section = root.get(M::NAME).ok_or_else(|| Error::input(format!("there is no [{}] section", M::NAME)))?;
    let written = check::check(section, M::NAME, &M::Params::shape(), Limits::NONE)?;
    let mut params = M::defaults(&written);
    params.set(&[], &written);
    if let Some(mut path) = params.first_unset() {
        path.reverse();
        return Err(Error::input(format!("`{}.{}` is missing, and has no default", M::NAME, path.join("."))));
    }
    M::prepare(&params, &mut M::Scratch::default()).map_err(|mistakes| {
        let describe = |m: crate::params::Mistake| Diagnostic::new(format!("`{}`: {}", m.path, m.message));
        Error::Input(mistakes.under(M::NAME).0.into_iter().map(describe).collect())
    })
}
