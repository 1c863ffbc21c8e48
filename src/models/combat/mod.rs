//! The combat model.
