//! Results folders: claiming one, filling it so that any interruption can be resumed, and reading it back.
//!
//! - [`claim`] locks a [`Folder`], decides what of its earlier work still counts, and opens its [`store`] of matches.
//! - [`record`] plays a sweep into it. The [`recorder`] turns matches into the rows of [`tables`], which grow in the
//!   [`journal`] until the [`manifest`] declares them finished.
//! - [`merge`] writes the same tables from shards.
//! - [`Results`] reads them.

mod checksum;
mod claim;
mod disk;
mod estimate;
mod folder;
mod game_version;
mod journal;
mod manifest;
mod merge;
mod partial_tally;
pub(crate) mod precision;
pub(crate) mod read;
mod record;
mod recorder;
mod shard;
mod store;
mod stored_form;
mod sweep;
mod table_file;
mod tables;

pub(crate) use checksum::Checksum;
pub(crate) use claim::{ClaimRequest, Claimed, claim};
pub(crate) use estimate::estimate;
pub(crate) use folder::{Claim, Folder};
pub(crate) use game_version::was_found_unrepeatable;
pub(crate) use manifest::Manifest;
pub(crate) use merge::merge;
pub(crate) use read::Results;
pub(crate) use record::{Recorded, Recording, record};
pub(crate) use shard::Shard;
pub(crate) use sweep::{AxisInfo, Sweep};
pub(crate) use tables::Table;

/// The scenario as run.
pub(crate) const SCENARIO: &str = "scenario.toml";
pub(crate) const REPORT: &str = "report.html";
/// The tables that a sweep with `[matchups]` adds.
pub(crate) const MATCHUP_TABLES: [&str; 3] = ["matchups.csv", "ratings.csv", "seats.csv"];
