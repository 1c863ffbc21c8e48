//! The command line: a file a command, each with its arguments and what it does with them.

mod check;
mod compare;
mod describe;
mod export;
mod merge;
mod options;
mod report;
mod run;
mod sensitivity;
mod trace;
mod tune;
mod varied;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use annotate_snippets::Renderer;
use clap::{Parser, Subcommand};

use crate::error::{Diagnostic, Result, suggest};
use crate::model::Model;
use crate::model::engine::{Engine, engine};
use crate::models::external::Program;
use crate::terminal;

/// Sweeps a game's parameters over thousands of seeded matches, and tells you what they did.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 110,
    after_help = "Start with:\n  balance-sim init economy > economy.toml\n  balance-sim run economy.toml"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Trace(trace::Trace),
    Params(describe::Params),
    Init(describe::Init),
    Merge(merge::Merge),
    Check(check::Check),
    Compare(compare::Compare),
    Report(report::Report),
    Export(export::Export),
    Tune(tune::Tune),
    Sensitivity(sensitivity::Sensitivity),
    Schema(describe::Schema),
    Completions(describe::Completions),
}

/// How a command that ran to its end came out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Done = 0,
    /// A check failed, or a target was not met.
    Unmet = 1,
}

/// The whole command line, for a set of models.
///
/// ```no_run
/// use balance_sim::Cli;
/// use balance_sim::models::economy::Economy;
///
/// fn main() -> std::process::ExitCode {
///     Cli::default().model::<Economy>().main()
/// }
/// ```
pub struct Cli {
    /// The last is always the outside program.
    pub(crate) engines: Vec<Box<dyn Engine>>,
}

/// With no model but `[external]`.
impl Default for Cli {
    fn default() -> Self {
        Self { engines: vec![Box::new(Arc::new(Program::default()))] }
    }
}

impl Cli {
    /// Adds a model. A row of results has its models' metrics in the order in which they were added.
    pub fn model<M: Model>(mut self) -> Self {
        self.engines.insert(self.engines.len() - 1, engine::<M>());
        self
    }

    /// Does what the process's arguments ask, and returns the status to exit with.
    pub fn main(self) -> ExitCode {
        let outcome = match Arguments::parse().command {
            Command::Run(command) => command.run(self),
            Command::Trace(command) => command.run(self),
            Command::Params(command) => command.run(self),
            Command::Init(command) => command.run(self),
            Command::Merge(command) => command.run(),
            Command::Check(command) => command.run(self),
            Command::Compare(command) => command.run(),
            Command::Report(command) => command.run(),
            Command::Export(command) => command.run(),
            Command::Tune(command) => command.run(self),
            Command::Sensitivity(command) => command.run(self),
            Command::Schema(command) => command.run(self),
            Command::Completions(command) => command.run(),
        };
        outcome.map_or_else(
            |error| {
                terminal::say(error.render(&Renderer::styled()));
                error.exit_code().into()
            },
            |outcome| (outcome as u8).into(),
        )
    }

    fn engine(&self, name: &str) -> Result<&dyn Engine> {
        let names = || self.engines.iter().map(|engine| engine.about().name);
        let unknown = || Diagnostic::new(format!("unknown model `{name}`")).help(suggest(name, names()));
        Ok(&*self.engines[names().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(unknown)?])
    }
}

/// Says why nothing is played.
fn say_finished(dir: &Path) {
    terminal::say(format!("{} already holds this run, finished. Give --overwrite to play it again.", dir.display()));
}
