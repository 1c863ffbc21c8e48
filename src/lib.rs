//! A headless batch simulator and balance-tuning tool for games.
//!
//! Implement [`Model`] for your game, with [`params!`] and [`metrics!`], and [`Cli`] gives it the whole
//! command line: sweeps, the CI gate, the tuner and the reports. [`prepare`] plays matches of a model,
//! such as one of the built-in [`models`], from a program of your own.

mod analysis;
mod commands;
mod error;
pub mod model;
pub mod models;
mod number;
pub mod params;
mod plan;
mod report;
mod results;
mod runner;
mod scenario;
mod source;
mod stats;
mod terminal;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use commands::Cli;
pub use error::{Diagnostic, Error};
pub use model::Model;
pub use scenario::prepare;

/// Locks a mutex even if a thread panicked while holding it: that panic is already ending the run.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
