//! The built-in models.

#![deny(clippy::disallowed_methods)]

pub mod combat;
pub mod convoy;
pub mod economy;
