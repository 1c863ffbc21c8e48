//! Results folders: claiming one, filling it so that any interruption can be resumed, and reading it back.

mod estimate;
mod folder;
mod journal;
mod manifest;
mod merge;
mod partial_tally;
pub(crate) mod precision;
pub(crate) mod read;
mod record;
mod shard;
mod spot_check;
mod tables;

pub(crate) use estimate::estimate;
pub(crate) use folder::{Claim, Folder};
pub(crate) use manifest::{AxisInfo, Checksum, Manifest, Sweep};
pub(crate) use merge::merge;
pub(crate) use read::Results;
pub(crate) use record::{Recording, record};
pub(crate) use shard::Shard;
pub(crate) use tables::Table;

/// The scenario as run.
pub(crate) const SCENARIO: &str = "scenario.toml";
pub(crate) const REPORT: &str = "report.html";
