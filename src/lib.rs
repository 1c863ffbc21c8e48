//! A headless batch simulator and balance-tuning tool for games.
//!
//! Implement [`Model`] for your game, with [`params!`] and [`metrics!`], and [`Cli`] gives it the whole
//! command line: sweeps, the CI gate, the tuner and the reports. [`prepare`] plays matches of a model,
//! such as one of the built-in [`models`], from a program of your own.

mod cell;
mod cli;
mod context;
mod error;
mod executable;
mod external;
mod files;
mod grid;
pub mod model;
pub mod models;
mod number;
pub mod params;
mod report;
mod results;
mod runner;
mod scenario;
mod simulator;
mod source;
mod stats;
mod study;
mod text;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cli::Cli;
pub use context::{CancelToken, Event, NotReused};
pub use error::{Diagnostic, Error};
pub use model::Model;
pub use scenario::prepare;
pub use simulator::*;

/// Locks a mutex even if a thread panicked while holding it: that panic is already ending the run.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
