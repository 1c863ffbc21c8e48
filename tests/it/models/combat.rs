//! The combat model's rules.
