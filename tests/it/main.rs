//! The one integration-test binary.

mod models;
mod sandbox;
