//! One scenario file, with the options that every study of it takes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Simulator;
use crate::context::{Context, Event};
use crate::error::{Diagnostic, Result};
use crate::external::{self, ExternalEngine, Launch};
use crate::runner::plan::Plan;
use crate::scenario::Scenario;
use crate::source::Source;
use crate::text::quote;

/// A scenario file and the options to study it with. [`Simulator::scenario`] makes one.
///
/// Each option is the command line's option of the same name.
#[derive(Clone)]
#[must_use]
pub struct Experiment {
    simulator: Simulator,
    pub(crate) path: PathBuf,
    pub(crate) assignments: Vec<String>,
    pub(crate) seeds: Option<u64>,
    launch: Launch,
    root: Option<PathBuf>,
    out: Option<PathBuf>,
    pub(crate) overwrite: bool,
}

impl Experiment {
    pub(super) fn new(simulator: Simulator, path: PathBuf) -> Self {
        let (assignments, seeds, launch, root, out, overwrite) = Default::default();
        Self { simulator, path, assignments, seeds, launch, root, out, overwrite }
    }

    /// Sets a value over the scenario and its axes, as in `"economy.capacity=400"`.
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.assignments.push(assignment.into());
        self
    }

    /// Plays this many matches a point, in place of `run.seeds`.
    pub fn seeds(self, seeds: impl Into<Option<u64>>) -> Self {
        Self { seeds: seeds.into(), ..self }
    }

    /// Names the program that plays the `[external]` section, and its arguments.
    pub fn program(mut self, words: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.launch.words = words.into_iter().map(Into::into).collect();
        self
    }

    /// Copies this folder into the program's `{{dir}}` before each match, with its placeholders filled in.
    pub fn template(mut self, dir: impl Into<PathBuf>) -> Self {
        self.launch.template = Some(dir.into());
        self
    }

    /// The longest that the program may take over one match; 30 seconds by default.
    pub fn time_limit(mut self, time_limit: Duration) -> Self {
        self.launch.time_limit = time_limit;
        self
    }

    /// Lets `[data]` read files in this folder, in place of the enclosing git work tree or the current folder.
    pub fn root(self, dir: impl Into<PathBuf>) -> Self {
        Self { root: Some(dir.into()), ..self }
    }

    /// Writes to this folder, in place of one under `results/` that is named after the scenario.
    pub fn out(self, dir: impl Into<PathBuf>) -> Self {
        Self { out: Some(dir.into()), ..self }
    }

    /// Starts afresh, deleting what this tool wrote in the folder.
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Reads the scenario under its options, and starts the threads.
    pub(crate) fn read(&self) -> Result<(Scenario, Context)> {
        let sets = self.assignments.iter().map(|assignment| ("--set", assignment.clone()));
        let assignments: Vec<_> =
            sets.chain(self.seeds.map(|seeds| ("--seeds", format!("run.seeds={seeds}")))).collect();
        let context = self.simulator.context()?;
        let engines = self.simulator.engines(ExternalEngine::new(&self.launch)?);
        let scenario =
            Scenario::read_in_project(Source::read(&self.path)?, &assignments, &engines, self.root.as_deref())?;
        self.refuse_lone_program_or_section(&scenario)?;
        scenario.notes.iter().for_each(|text| context.notify(Event::Warning { text }));
        Ok((scenario, context))
    }

    /// Reads the scenario, and checks every point of it.
    pub(crate) fn plan(&self) -> Result<(Plan, Context)> {
        let (scenario, context) = self.read()?;
        Ok((Plan::whole(scenario, &context)?, context))
    }

    /// The folder given to [`Self::out`], or else `results/<scenario's stem><suffix>`.
    pub(crate) fn dir(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(suffix);
        self.out.clone().unwrap_or_else(|| Path::new("results").join(name))
    }

    /// The files that no output may replace: the scenario's, and those that the program's command line names.
    pub(crate) fn inputs(&self, scenario: &Scenario) -> Result<Vec<PathBuf>> {
        Ok([scenario.files(), ExternalEngine::new(&self.launch)?.named_files()].concat())
    }

    /// A command on the same scenario, with the same settings and program, to paste into a shell. `options` are further
    /// words, each quoted and after a space.
    pub(crate) fn command(&self, name: &str, options: &str) -> String {
        let sets: String = self.assignments.iter().map(|set| format!(" --set {}", quote(set))).collect();
        self.command_on(name, &self.path, &(sets + options))
    }

    /// A command on another scenario, with the same program.
    pub(crate) fn command_on(&self, name: &str, scenario: &Path, options: &str) -> String {
        let Launch { words, template, time_limit } = &self.launch;
        let tool = self.simulator.command_name.as_deref().unwrap_or("balance-sim");
        let mut command = format!("{tool} {name} {}{options}", quote(scenario));
        command.extend(self.root.iter().map(|dir| format!(" --root {}", quote(dir))));
        command.extend(template.iter().map(|dir| format!(" --template {}", quote(dir))));
        if *time_limit != external::DEFAULT_TIME_LIMIT {
            command += &format!(" --time-limit {}", time_limit.as_secs_f64());
        }
        if !words.is_empty() {
            command += " --";
            command.extend(words.iter().map(|word| format!(" {}", quote(word))));
        }
        command
    }

    /// The command that replays a match. `point` counts from 0.
    pub(crate) fn replay_command(&self, point: u32, seed: u64) -> String {
        self.command("trace", &format!(" --point {} --seed {seed}", point + 1))
    }

    /// Refuses an `[external]` section with no program to play it, and a program with no such section.
    fn refuse_lone_program_or_section(&self, scenario: &Scenario) -> Result<()> {
        let refusal = match (scenario.root.get(external::NAME), self.launch.words.first()) {
            (None, None) | (Some(_), Some(_)) => return Ok(()),
            (Some(section), None) => Diagnostic::at(&section.place, "[external] needs a program to play it")
                .help("name it at the end of the command, as in `-- python3 game.py`".to_owned()),
            (None, Some(program)) => {
                let (program, file) = (program.display(), scenario.source.name());
                Diagnostic::new(format!("the program `{program}` is given, but {file} has no [external] section"))
                    .help("add [external], even empty, or take off `--` and all that follows it".to_owned())
            }
        };
        Err(refusal.into())
    }
}
