//! The economy model.
