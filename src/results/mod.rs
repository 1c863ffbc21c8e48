//! Results folders: claiming one, filling it so that any interruption can be resumed, and reading it back.

pub(crate) mod cell;
mod estimate;
mod folder;
mod journal;
mod manifest;
mod merge;
mod piece;
pub(crate) mod precision;
pub(crate) mod read;
mod record;
mod shard;
mod tables;
mod witness;

pub(crate) use estimate::estimate;
pub(crate) use folder::{Claim, Folder, replace, replace_by};
pub(crate) use manifest::{AxisInfo, Manifest, Mark, Sweep};
pub(crate) use merge::merge;
pub(crate) use read::Results;
pub(crate) use record::{Recording, record};
pub(crate) use shard::Shard;
pub(crate) use tables::{Table, is_reserved};

/// The scenario as run.
pub(crate) const SCENARIO: &str = "scenario.toml";
pub(crate) const REPORT: &str = "report.html";
