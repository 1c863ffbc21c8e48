//! The one integration-test binary.

mod bad_input;
mod describe;
mod folders;
mod models;
mod results;
mod resume;
mod sample;
mod sandbox;
mod scenarios;
mod shards;
