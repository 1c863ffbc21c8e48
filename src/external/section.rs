//! `[external]` as a section of a scenario: parameters of any shape, which only the program understands.

use std::sync::Arc;
use std::time::Duration;

use super::command::Command;
use super::{Launch, NAME};
use crate::error::Result;
use crate::model::engine::{About, Engine, Files, ModelInstance, Playable, Prepared, ProgramInput, Section};
use crate::params::{Editor, Mistake, Mistakes, Name, Shape, Value};

/// The outside program among the models. The default has no command line, and can only be described.
#[derive(Clone, Default)]
pub(crate) struct ExternalEngine {
    pub(super) command: Option<Arc<Command>>,
    pub(super) time_limit: Duration,
}

impl ExternalEngine {
    pub fn new(launch: &Launch) -> Result<Self> {
        let command = (!launch.words.is_empty()).then(|| Command::parse(launch)).transpose()?;
        Ok(Self { command: command.map(Arc::new), time_limit: launch.time_limit })
    }

    /// The files that the command line names, and those of the template.
    pub fn named_files(&self) -> Vec<std::path::PathBuf> {
        self.command.iter().flat_map(|command| command.named_files()).collect()
    }
}

impl Engine for ExternalEngine {
    fn about(&self) -> About {
        About {
            name: NAME,
            summary: "Your own game, with any parameters. End the command with its program, as in `-- python3 game.py`.",
            starter_sweep: "\"external.armour\" = [0, 2, 4]",
            shape: Shape::Free,
            metrics: Vec::new(),
            possible_extra_metrics: Vec::new(),
            timeline: None,
            plays_for_report: false,
            program: Some(self.command.iter().flat_map(|command| command.words()).collect()),
        }
    }

    fn section(&self, written: &Value) -> Box<dyn Section> {
        Box::new(ExternalSection { engine: self.clone(), params: written.clone() })
    }
}

#[derive(Clone)]
pub(super) struct ExternalSection {
    pub engine: ExternalEngine,
    params: Value,
}

impl Section for ExternalSection {
    fn set(&mut self, path: &[Name], value: &Value) {
        set(&mut self.params, path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.params.at(path).cloned()
    }

    fn instance(&self) -> Box<dyn ModelInstance> {
        let input = ProgramInput { params: self.params.clone(), files: Files::default() };
        Box::new(ExternalInstance { section: self.clone(), input })
    }

    fn takes_files(&self) -> bool {
        self.engine.command.as_ref().is_some_and(|command| command.is_per_match() && command.has_dir)
    }
}

struct ExternalInstance {
    section: ExternalSection,
    input: ProgramInput,
}

impl ModelInstance for ExternalInstance {
    fn reset(&mut self) {
        self.input.params = self.section.params.clone();
    }

    fn set(&mut self, path: &[Name], value: &Value) {
        set(&mut self.input.params, path, value);
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.input.params.at(path).cloned()
    }

    fn set_files(&mut self, files: Files) {
        self.input.files = files;
    }

    fn prepare(&mut self) -> Result<Prepared, Mistakes> {
        if !matches!(self.input.params, Value::Table(_)) {
            return Err(Mistake::new("", "expected a table of parameters").into());
        }
        match self.section.engine.command.as_ref().map(|command| command.mistakes(&self.input.params)) {
            Some(mistakes) if !mistakes.is_empty() => Err(Mistakes(mistakes)),
            _ => Ok(Prepared { random: true, duration_s: 0.0 }),
        }
    }

    fn playable(&mut self) -> Playable<'_> {
        Playable::Program(&self.input)
    }
}

/// Writes `value` at `path`. Tables merge by key, and anything else is replaced.
fn set(params: &mut Value, path: &[Name], value: &Value) {
    let mut merged = Editor::new(params.at(path).unwrap_or(value).clone());
    merged.set(&[], value);
    *params = params.with(path, &merged.finish());
}
