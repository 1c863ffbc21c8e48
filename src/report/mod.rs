//! Results in forms that people look at. The facts come from `study`, and nothing here prints.
//!
//! - [`overview`], [`comparison`], [`gate`], [`tune`], [`sensitivity`] and [`apply`] make what those commands print.
//! - [`html`] gathers the data of a [`page`], and [`replay`] and [`picture`] draw one match.
//! - [`export`] writes a folder's tables for spreadsheets.
//! - [`mod@reference`] and [`schema`] describe the parameters of a scenario.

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
