//! The command line: one file for each command, with its arguments and what it does with them.

mod apply;
mod check;
mod compare;
mod describe;
mod export;
mod merge;
mod options;
mod progress;
mod report;
mod run;
mod sensitivity;
mod signals;
mod terminal;
mod trace;
mod tune;
mod vary_study;

use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::Renderer;
use clap::{Parser, Subcommand};

use crate::error::{Diagnostic, Result, suggest};
use crate::model::Model;
use crate::model::engine::Engine;
use crate::simulator::Simulator;

/// Sweeps a game's parameters over thousands of seeded matches, and tells you what they did.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 110,
    after_help = "Start with:\n  balance-sim init economy --out economy.toml\n  balance-sim run economy.toml"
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
    Apply(apply::Apply),
    Sensitivity(sensitivity::Sensitivity),
    Schema(describe::Schema),
    Completions(describe::Completions),
}

/// How a command that ran to its end came out. The number is its exit status.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Done = 0,
    /// A check failed, or a target was not met.
    Unmet = 1,
    /// More matches failed than `run.allow_failures` allows.
    MatchesFailed = 3,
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
///
/// The default has no model but `[external]`.
#[derive(Default)]
pub struct Cli {
    simulator: Simulator,
}

impl From<Simulator> for Cli {
    fn from(simulator: Simulator) -> Self {
        Self { simulator }
    }
}

impl Cli {
    /// Adds a model. A row of results has its models' metrics in the order in which they were added.
    pub fn model<M: Model>(self) -> Self {
        self.simulator.model::<M>().into()
    }

    /// Does what the process's arguments ask, and returns the status to exit with.
    pub fn main(self) -> ExitCode {
        terminal::print_only_the_first_panic();
        crate::external::scratch::remove_abandoned();
        let outcome = match Arguments::parse().command {
            Command::Run(command) => command.run(self),
            Command::Trace(command) => command.run(self),
            Command::Params(command) => command.run(self),
            Command::Init(command) => command.run(self),
            Command::Merge(command) => command.run(self),
            Command::Check(command) => command.run(self),
            Command::Compare(command) => command.run(self),
            Command::Report(command) => command.run(self),
            Command::Export(command) => command.run(self),
            Command::Tune(command) => command.run(self),
            Command::Apply(command) => command.run(self),
            Command::Sensitivity(command) => command.run(self),
            Command::Schema(command) => command.run(self),
            Command::Completions(command) => command.run(),
        };
        match outcome {
            Ok(outcome) => ExitCode::from(outcome as u8),
            Err(error) => {
                terminal::say(error.render(&Renderer::styled()));
                ExitCode::from(error.exit_code())
            }
        }
    }

    /// The simulator, set to report to the terminal and to stop at Ctrl-C.
    fn simulator(self, threads: Option<usize>, quiet: bool) -> Simulator {
        progress::attach(self.simulator.threads(threads).called_as(terminal::program()), quiet)
    }

    fn engines(&self) -> Vec<Box<dyn Engine>> {
        self.simulator.engines(Default::default())
    }

    fn engine(&self, name: &str) -> Result<Box<dyn Engine>> {
        let names = self.engines().into_iter().map(|engine| engine.about().name);
        let unknown = || Diagnostic::new(format!("unknown model `{name}`")).help(suggest(name, names)).into();
        self.engines().into_iter().find(|engine| engine.about().name.eq_ignore_ascii_case(name)).ok_or_else(unknown)
    }
}

/// The sentence that counts the matches taken from an earlier command.
fn reused(matches: u64) -> String {
    format!("Reused {} from the folder.", crate::number::count(matches, "stored match"))
}

/// Says why nothing is played.
fn say_finished(dir: &Path) {
    terminal::say(format!("{} already holds this run, finished. Give --overwrite to play it again.", dir.display()));
}
