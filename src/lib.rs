//! A headless batch simulator and balance-tuning tool for games.

mod error;
pub mod model;
pub mod models;
pub mod params;
mod report;
mod scenario;
mod source;

pub use error::{Diagnostic, Error};
pub use model::Model;
pub use scenario::prepare;
