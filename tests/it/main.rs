//! The one integration-test binary.

// Tests check results against their own arithmetic, whose last bits do not matter.
#![allow(clippy::disallowed_methods)]

mod apply;
mod bad_input;
mod check;
mod compare;
mod data;
mod describe;
mod examples;
mod export;
mod external;
mod folders;
mod layers;
mod library;
mod manual;
mod matchups;
mod models;
mod overview;
mod points;
mod report;
mod results;
mod resume;
mod sample;
mod sandbox;
mod scenarios;
mod sensitivity;
mod shards;
mod stored;
mod trace;
mod tune;
