//! A results folder's tables in the forms that spreadsheets open.
//!
//! A table is any CSV that the folder's `run.json` lists, whichever command wrote it. `tables` finds and reads them,
//! and `semicolon` and `workbook` write them. A sweep's workbook also gets `shading`, `charts` and `matrices`.

mod charts;
mod matrices;
pub(crate) mod semicolon;
mod shading;
mod tables;
pub(crate) mod workbook;

pub(crate) use tables::Tables;
