//! Each model against its rules.

mod combat;
mod convoy;
mod economy;
mod siege;
