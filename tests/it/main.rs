//! The one integration-test binary.

mod bad_input;
mod check;
mod compare;
mod describe;
mod examples;
mod external;
mod folders;
mod models;
mod points;
mod results;
mod resume;
mod sample;
mod sandbox;
mod scenarios;
mod shards;
