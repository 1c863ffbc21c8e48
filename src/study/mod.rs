//! What can be concluded from matches.

pub(crate) mod band;
mod candidates;
pub(crate) mod change;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod findings;
pub(crate) mod matchups;
pub(crate) mod matrix;
pub(crate) mod naming;
mod pairing;
pub(crate) mod parameters;
pub(crate) mod quantity;
pub(crate) mod ranking;
pub(crate) mod seed_values;
pub(crate) mod sensitivity;
pub(crate) mod ties;
pub(crate) mod trace;
pub(crate) mod tune;
