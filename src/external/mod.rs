//! A program as the model: `[external]` holds its parameters, and it plays matches over JSON lines.
//!
//! A match that fails is tried once more in a fresh worker. If it fails again the run ends, so no failure
//! is averaged in or skipped.

mod client;
mod process;
mod protocol;
mod worker;

use std::ffi::OsString;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use indexmap::IndexMap;

use self::client::Client;
use self::protocol::Columns;
use self::worker::Worker;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::lock;
use crate::model::engine::{About, Engine, ModelInstance, Section};
use crate::params::{Name, Shape, Value};

pub(crate) const NAME: &str = "external";
pub(crate) const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30);

/// The program named on the command line, if one is, and what its instances share.
#[derive(Default)]
pub(crate) struct Program {
    command: Vec<OsString>,
    time_limit: Duration,
    context: Option<Context>,
    /// Workers that no instance holds. The one that names the metrics waits here to play on.
    idle: Mutex<Vec<Worker>>,
    columns: OnceLock<Columns>,
    /// A worker has failed. Requests then go one at a time, in case it could not take several.
    has_failed: AtomicBool,
}

impl Program {
    pub fn new(command: &[OsString], time_limit: Duration, context: &Context) -> Arc<Self> {
        Arc::new(Self { command: command.into(), time_limit, context: Some(context.clone()), ..Self::default() })
    }

    /// Checks that the program starts, if there is one.
    pub fn start(&self) -> Result<()> {
        if self.command.is_empty() {
            return Ok(());
        }
        self.spawn().map(|worker| lock(&self.idle).push(worker)).map_err(Error::input)
    }

    fn context(&self) -> &Context {
        self.context.as_ref().expect("a program that is only described plays nothing")
    }

    fn spawn(&self) -> Result<Worker, String> {
        Worker::spawn(&self.command, self.time_limit, self.context())
    }
}

impl Engine for Arc<Program> {
    fn about(&self) -> About {
        About {
            name: NAME,
            summary: "Your own game, with any parameters. End the command with its program, as in `-- python3 game.py`.",
            starter_sweep: "\"external.armour\" = [0, 2, 4]",
            shape: Shape::Free,
            metrics: Vec::new(),
            timeline: None,
            program: Some(self.command.iter().map(|word| word.to_string_lossy().into()).collect()),
        }
    }

    fn section(&self, written: &Value) -> Box<dyn Section> {
        Box::new(External { program: self.clone(), params: written.clone() })
    }
}

#[derive(Clone)]
struct External {
    program: Arc<Program>,
    params: Value,
}

impl Section for External {
    fn set(&mut self, path: &[Name], value: &Value) {
        self.params = self.params.with(path, &laid_over(self.params.at(path), value));
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        self.params.at(path).cloned()
    }

    fn instance(&self) -> Box<dyn ModelInstance> {
        Box::new(Client::new(self.clone()))
    }
}

/// `value` over what is `below` it. Tables merge by key, and anything else is replaced.
fn laid_over(below: Option<&Value>, value: &Value) -> Value {
    let (Some(Value::Table(below)), Value::Table(changes)) = (below, value) else { return value.clone() };
    let mut table: IndexMap<Name, Value> = below.iter().cloned().collect();
    for (key, value) in changes.iter() {
        table.insert(key.clone(), laid_over(table.get(key), value));
    }
    Value::Table(table.into_iter().collect())
}
