//! The economy model's rules.
