//! Results in forms that people look at.

pub(crate) mod apply;
pub(crate) mod comparison;
pub(crate) mod export;
pub(crate) mod failures;
pub(crate) mod gate;
pub(crate) mod html;
pub(crate) mod matchups;
pub(crate) mod matrix;
pub(crate) mod notes;
pub(crate) mod overview;
pub(crate) mod page;
pub(crate) mod picture;
pub(crate) mod reference;
pub(crate) mod replay;
pub(crate) mod schema;
pub(crate) mod sensitivity;
pub(crate) mod table;
pub(crate) mod tune;
