//! The convoy model's rules.
