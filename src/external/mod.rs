//! An outside program as the model. `[external]` holds its parameters, and the command line names it.
//!
//! The parts, in the order in which a match meets them:
//!
//! - [`section`] holds the parameters at a point, and makes a [`Request`] of them.
//! - [`command`] reads the command line's placeholders, which choose one of the three ways in [`transport`].
//! - [`Client`] sends requests that way, and gives a match that fails a second attempt in a fresh [`process`].
//! - [`reply`] flattens the JSON that comes back, and [`ReplyReader`] turns it into a row.
//! - [`schema`] gathers the names and types of all replies so far, from which the tables get their [`Columns`].
//!
//! A match that fails twice is a [`Failure`](crate::model::engine::Failure), and the run goes on. Only what puts other
//! matches in doubt, such as a reply that nobody asked for, is an error.

mod client;
mod command;
mod log;
mod placeholders;
mod process;
mod process_tree;
mod reader;
mod reply;
mod request;
mod schema;
pub(crate) mod scratch;
mod section;
mod template;
mod transport;

use std::any::Any;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) use self::client::{Client, Receiver};
use self::command::{Command, Way};
pub(crate) use self::reader::{ReplyReader, ReplyRow};
pub(crate) use self::request::{Match, Request};
pub(crate) use self::schema::Columns;
use self::schema::Schema;
pub(crate) use self::section::ExternalEngine;
use self::section::ExternalSection;
pub(crate) use self::transport::Stop;
use self::transport::{BatchSizer, Transport};
use crate::context::{Context, Event};
use crate::error::{Diagnostic, Error, Result};
use crate::lock;
use crate::model::Declaration;
use crate::model::engine::Section;

pub(crate) const NAME: &str = "external";
pub(crate) const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30);

/// How the command line says to start the program.
#[derive(Debug, Clone)]
pub(crate) struct Launch {
    /// The program and its arguments, with their placeholders. Empty if there is no program.
    pub words: Vec<OsString>,
    pub template: Option<PathBuf>,
    pub time_limit: Duration,
}

impl Default for Launch {
    fn default() -> Self {
        Self { words: Vec::new(), template: None, time_limit: DEFAULT_TIME_LIMIT }
    }
}

/// What every process of the program needs. It does not change during a study.
struct Setup {
    command: Arc<Command>,
    time_limit: Duration,
    declarations: Vec<Declaration>,
    context: Context,
    /// Whether this is a `trace`, which asks the game for its log and keeps all of it.
    is_trace: bool,
}

/// The outside program of one study, and what its threads share.
pub(crate) struct Program {
    setup: Arc<Setup>,
    schema: Mutex<Schema>,
    /// Transports that no client holds, so that a worker which one step has started serves the next.
    idle: Mutex<Vec<Box<dyn Transport>>>,
    batch_sizer: Arc<Mutex<BatchSizer>>,
    /// A match has failed and then succeeded alone. The program may be unable to take several requests at once.
    has_retried: AtomicBool,
    has_failed: AtomicBool,
}

impl Program {
    /// The program that plays `section`, if that is `[external]`. Nothing is started until a match is asked for.
    pub fn of(
        section: &dyn Section,
        declarations: &[Declaration],
        context: &Context,
        is_trace: bool,
    ) -> Option<Result<Self>> {
        let engine = &(section as &dyn Any).downcast_ref::<ExternalSection>()?.engine;
        Some(Self::new(engine, declarations, context, is_trace))
    }

    fn new(engine: &ExternalEngine, declarations: &[Declaration], context: &Context, is_trace: bool) -> Result<Self> {
        let command = engine.command.clone().ok_or_else(|| Error::input("[external] needs a program to play it"))?;
        if let Some(declaration) =
            declarations.iter().find(|it| it.pattern.is_some()).filter(|_| !command.is_per_match())
        {
            let message =
                format!("`metrics.{}.pattern` needs a program that is started for each match", declaration.name);
            let help = "put {{seed}} in the program's arguments, or have it write the metric in its reply".to_owned();
            return Err(Diagnostic::at(&declaration.place, message).help(help).into());
        }
        // From here on there are processes and scratch folders to tidy away.
        context.notify(Event::Writing);
        scratch::remove_abandoned();
        let (declarations, context) = (declarations.to_vec(), context.clone());
        let setup = Arc::new(Setup { command, time_limit: engine.time_limit, declarations, context, is_trace });
        let (schema, idle, batch_sizer, has_retried, has_failed) = Default::default();
        Ok(Self { setup, schema, idle, batch_sizer, has_retried, has_failed })
    }

    pub fn time_limit(&self) -> Duration {
        self.setup.time_limit
    }

    /// The columns for all that has been read of the replies so far, and for the metrics named in `wanted`.
    pub fn columns(&self, wanted: &[String]) -> Columns {
        lock(&self.schema).columns(&self.setup.declarations, wanted)
    }

    /// Whether some reply has had a value for this metric.
    pub fn has_seen(&self, name: &str) -> bool {
        lock(&self.schema).has_value_for(name)
    }

    /// The text that a category's code stands for.
    pub fn text_of(&self, code: f64) -> Arc<str> {
        lock(&self.schema).text_of(code)
    }

    /// How many matches to ask for at once, if starting the program is paid for once a batch.
    pub fn batch_size(&self) -> Option<u64> {
        self.setup.command.is_batched().then(|| lock(&self.batch_sizer).size())
    }

    /// The files that the command line names, and those of the template.
    pub fn named_files(&self) -> Vec<PathBuf> {
        self.setup.command.named_files()
    }

    /// Whether one of the [`Self::named_files`] is read again by processes that start later in the run.
    pub fn rereads(&self, file: &Path) -> bool {
        let command = &self.setup.command;
        command.way != Way::Worker && !command.template.as_ref().is_some_and(|template| template.holds(file))
    }

    /// The executable that the `PATH` gives for the program's name, if that is a bare name.
    pub fn executable_on_path(&self) -> Option<PathBuf> {
        self.setup.command.executable_on_path()
    }

    /// All but the files' contents that decides the replies: the command line's words, and the metrics' patterns.
    pub fn description(&self) -> Vec<String> {
        let patterns =
            self.setup.declarations.iter().filter_map(|it| Some(format!("{}={}", it.name, it.pattern.as_ref()?)));
        self.setup.command.words().chain(patterns).collect()
    }

    /// Fails unless `line` could be the reply to `seed`. It is not held against other replies, and adds no column.
    pub fn check_reply(&self, line: &[u8], seed: u64) -> Result<(), Stop> {
        let mut reply = reply::Reply::default();
        reply.parse(line, &self.setup.declarations)?;
        Ok(reply.check_seed(seed)?)
    }

    /// A hash of a reply's values, whatever their order and spelling. None if it is not a reply.
    pub fn fingerprint(&self, line: &[u8]) -> Option<u64> {
        let mut reply = reply::Reply::default();
        reply.parse(line, &self.setup.declarations).ok().map(|()| reply.fingerprint())
    }

    /// Ends the workers that no client holds. It fails if one had written a reply that nobody asked for.
    pub fn close(&self) -> Result<()> {
        let idle = std::mem::take(&mut *lock(&self.idle));
        idle.into_iter().try_for_each(|mut transport| transport.close())
    }
}
