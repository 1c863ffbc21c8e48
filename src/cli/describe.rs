//! The commands in which the tool describes itself: `params`, `init`, `schema` and `completions`.

use clap::{Args, CommandFactory};

use super::terminal;
use super::{Arguments, Cli, Outcome};
use crate::error::Result;
use crate::report::reference::Reference;
use crate::report::schema::schema;
use crate::scenario;

const MANUAL_HEAD: &str = "# Parameters and metrics\n\n\
    Written by `balance-sim params --markdown`. In a key, `NAME` is a name of your choice and `N` a place in an\n\
    array, from 1. A default marked † is an assumption; the others are the game's own values.\n";

/// List every parameter, with its default, unit, limits and meaning, and every metric
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim params economy")]
pub(super) struct Params {
    /// Only this model's
    model: Option<String>,
    /// Write the tables of the manual
    #[arg(long)]
    markdown: bool,
}

impl Params {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let references: Vec<Reference> = match &self.model {
            Some(model) => vec![Reference::of_model(&*cli.engine(model)?)],
            None => {
                let tables = scenario::described_tables().into_iter().map(Reference::of_table);
                cli.engines().iter().map(|engine| Reference::of_model(&**engine)).chain(tables).collect()
            }
        };
        let pages = references.iter().map(if self.markdown { Reference::markdown } else { Reference::plain });
        let head = self.markdown.then(|| MANUAL_HEAD.into());
        terminal::print(head.into_iter().chain(pages).collect::<Vec<_>>().join("\n"))?;
        Ok(Outcome::Done)
    }
}

/// Print a commented starter scenario that runs as it is
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim init economy > economy.toml")]
pub(super) struct Init {
    /// The model to start from
    model: String,
}

impl Init {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        terminal::print(Reference::of_model(&*cli.engine(&self.model)?).starter(&program_name()))?;
        Ok(Outcome::Done)
    }
}

/// Print a JSON Schema of scenario files, for an editor to complete and check them
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim schema > scenario.schema.json")]
pub(super) struct Schema {}

impl Schema {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        terminal::print(format!("{:#}\n", schema(&cli.engines())))?;
        Ok(Outcome::Done)
    }
}

/// Print a script that completes commands and options in a shell
#[derive(Args)]
#[command(
    after_help = "Example:\n  balance-sim completions bash > ~/.local/share/bash-completion/completions/balance-sim"
)]
pub(super) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), program_name(), &mut script);
        terminal::print(script)?;
        Ok(Outcome::Done)
    }
}

/// This program's name without its folder, for text that outlives the command.
fn program_name() -> String {
    let called = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    called.file_stem().unwrap_or_default().to_string_lossy().into()
}
