//! Statistics of matches.
//!
//! Tallies and curves are accumulated without rounding error. So the order in which matches arrive, and how they were
//! split between threads, shards or interrupted runs, cannot change a bit of the outcome.

pub(crate) mod algebra;
mod curve;
pub(crate) mod difference;
pub(crate) mod evidence;
mod extremes;
pub(crate) mod interval;
pub(crate) mod noise;
mod tally;

pub(crate) use curve::{Curve, Sampling, Series};
pub(crate) use extremes::Extremes;
pub(crate) use tally::{Stats, Tally, ValueKind};
