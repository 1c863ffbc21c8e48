//! A headless batch simulator and balance-tuning tool for games.
//!
//! Start from [`Simulator`] to sweep, check, compare, tune or rank a scenario, or to read a results folder. Each returns
//! typed values, and none prints anything.
//!
//! ```no_run
//! let results = balance_sim::Simulator::built_in().scenario("economy.toml").set("economy.harvesters=5").sweep()?;
//! assert!(results.point(1)?.metrics["credits_per_minute"].mean > Some(400.0));
//! # Ok::<(), balance_sim::Error>(())
//! ```
//!
//! For a game of your own, implement [`Model`] with [`params!`] and [`metrics!`]. Add it to a [`Simulator`], or to a [`Cli`]
//! to give it the whole command line. [`prepare`] plays single matches of a model, such as one of the built-in [`models`].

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
