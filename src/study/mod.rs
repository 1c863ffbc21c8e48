//! What can be concluded from matches. A study returns facts, and `report` puts them into words.
//!
//! - [`findings`] says what stands out in a sweep, with [`ranking`], [`matrix`], [`matchups`] and [`ties`].
//! - [`check`] holds a sweep to design bands and to a baseline, and [`compare`] sets it against another.
//! - [`tune`] and [`sensitivity`] choose their own parameter values to play, and [`trace`] plays one match again.
//!
//! The other modules are parts that several of these share.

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

/// Whether a sweep's results could have come out otherwise on other seeds.
fn depends_on_seed(sweep: &crate::results::Sweep) -> bool {
    sweep.random && !sweep.ignores_seed
}
