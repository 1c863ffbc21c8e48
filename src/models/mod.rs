//! The built-in models.

#![deny(clippy::disallowed_methods)]

mod agenda;
pub mod combat;
pub mod convoy;
pub mod economy;
pub(crate) mod external;
mod float;
pub mod siege;

use crate::Cli;

/// The command line with every built-in model. This is the one list of them.
pub fn built_in() -> Cli {
    Cli::default()
        .model::<economy::Economy>()
        .model::<convoy::Convoy>()
        .model::<combat::Combat>()
        .model::<siege::Siege>()
}
