//! What can be concluded from matches.

#![deny(clippy::disallowed_methods)]

pub(crate) mod findings;
