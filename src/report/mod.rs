//! Results in forms that people look at.

pub(crate) mod picture;
