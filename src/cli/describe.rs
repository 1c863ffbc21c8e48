//! The commands in which the tool describes itself: `params`, `init`, `schema` and `completions`.

use std::path::PathBuf;

use clap::{Args, CommandFactory, ValueEnum};

use super::terminal;
use super::{Arguments, Cli, Outcome};
use crate::error::{Diagnostic, Result};
use crate::report::reference::Reference;
use crate::report::schema::schema;
use crate::{external, files, scenario};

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

/// Write a commented starter scenario that runs as it is, or an adapter for your own game
#[derive(Args)]
#[command(after_help = "Examples:\n  balance-sim init economy --out economy.toml\n  \
                        balance-sim init external --lang python --out adapter.py")]
pub(super) struct Init {
    /// The model to start from, or `external` for your own game
    model: String,
    /// With `external`: write the code that connects a game in this language, in place of the scenario
    #[arg(long, value_name = "NAME", ignore_case = true)]
    lang: Option<Language>,
    #[command(flatten)]
    output: Output,
}

impl Init {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let engine = cli.engine(&self.model)?;
        let Some(language) = self.lang else {
            let starter = Reference::of_model(&*engine).starter(&program_name(), self.output.out.as_deref());
            return self.output.write(&starter);
        };
        if engine.about().name != external::NAME {
            let message = format!("--lang is for your own game, and `{}` is built in", self.model);
            return Err(Diagnostic::new(message).help("use `init external --lang NAME`".to_owned()).into());
        }
        self.output.write(language.adapter())
    }
}

/// A language that has an adapter.
#[derive(Clone, Copy, ValueEnum)]
enum Language {
    #[value(alias = "py")]
    Python,
    #[value(aliases = ["javascript", "js"])]
    Node,
    #[value(alias = "love")]
    Lua,
    #[value(aliases = ["godot", "gd"])]
    Gdscript,
    #[value(aliases = ["c#", "cs"])]
    Csharp,
}

impl Language {
    fn adapter(self) -> &'static str {
        match self {
            Self::Python => include_str!("../../examples/adapters/adapter.py"),
            Self::Node => include_str!("../../examples/adapters/adapter.mjs"),
            Self::Lua => include_str!("../../examples/adapters/adapter.lua"),
            Self::Gdscript => include_str!("../../examples/adapters/adapter.gd"),
            Self::Csharp => include_str!("../../examples/adapters/Adapter.cs"),
        }
    }
}

/// Write a JSON Schema of scenario files, for an editor to complete and check them
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim schema --out scenario.schema.json")]
pub(super) struct Schema {
    #[command(flatten)]
    output: Output,
}

impl Schema {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        self.output.write(&format!("{:#}\n", schema(&cli.engines())))
    }
}

/// Where `init` and `schema` write. They take a file's name because `>` in Windows PowerShell 5 writes UTF-16.
#[derive(Args)]
struct Output {
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    overwrite: bool,
}

impl Output {
    fn write(&self, text: &str) -> Result<Outcome> {
        let Some(path) = &self.out else { return terminal::print(text).map(|()| Outcome::Done) };
        files::refuse_output_over("--out", path, &[])?;
        if path.exists() && !(self.overwrite && path.is_file()) {
            let help = path.is_file().then(|| "give another name, or --overwrite to replace it".to_owned());
            return Err(Diagnostic::new(format!("{} already exists", path.display())).help(help).into());
        }
        files::replace(path, text.as_bytes())?;
        terminal::say(format!("Wrote {}", path.display()));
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

/// This program's name without its folder, for files that may be read on another machine.
fn program_name() -> String {
    let called = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    called.file_stem().unwrap_or_default().to_string_lossy().into()
}
