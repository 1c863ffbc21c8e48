//! The built-in models.

mod agenda;
pub mod combat;
pub mod convoy;
pub mod economy;
mod float;
pub mod siege;
