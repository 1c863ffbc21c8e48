//! The page of Sobol indices.

pub(crate) use super::html::sensitivity::page as html;
