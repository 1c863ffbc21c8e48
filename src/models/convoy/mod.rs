//! The convoy model.
