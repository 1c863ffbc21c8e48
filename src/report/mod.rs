//! Results in forms that people look at.

pub(crate) mod chart;
pub(crate) mod overview;
pub(crate) mod page;
pub(crate) mod picture;
pub(crate) mod reference;
pub(crate) mod schema;
