//! The options that several commands share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::Cli;
use crate::external::DEFAULT_TIME_LIMIT;
use crate::simulator::Experiment;

/// For every command that plays matches.
#[derive(Args)]
pub(crate) struct PlayArgs {
    /// The scenario, a TOML file
    pub scenario: PathBuf,
    /// Set a parameter over the scenario and its axes; repeatable
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
    /// The project's folder, inside which data files must lie [default: the git work tree, or else the current folder]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Threads to play on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    pub threads: Option<usize>,
    /// Show no progress
    #[arg(long, short)]
    pub quiet: bool,
    /// The longest that the program may take over one match, its start-up included
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "program")]
    #[arg(default_value = DEFAULT_TIME_LIMIT.as_secs().to_string())]
    pub time_limit: Duration,
    /// A folder to copy into the program's {{dir}} before each match, with the placeholders in its files filled in
    #[arg(long, value_name = "FOLDER", requires = "program")]
    pub template: Option<PathBuf>,
    /// The program that plays the scenario's `external` section, with its arguments. These may hold {{seed}} and
    /// {{external.PATH}}, or {{requests}} and {{replies}}; and {{dir}}
    #[arg(last = true)]
    pub program: Vec<OsString>,
}

/// For every command that plays many.
#[derive(Args)]
pub(crate) struct StudyArgs {
    #[command(flatten)]
    pub play: PlayArgs,
    /// Matches a point, in place of run.seeds
    #[arg(long, value_name = "N")]
    pub seeds: Option<u64>,
    /// The folder to write [default: under results/, named after the scenario]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Start afresh, deleting what this tool wrote in the folder
    #[arg(long)]
    pub overwrite: bool,
}

impl PlayArgs {
    pub fn experiment(&self, cli: Cli) -> Experiment {
        let experiment = cli.simulator(self.threads, self.quiet).scenario(&self.scenario);
        let experiment = self.root.iter().fold(experiment, Experiment::root);
        let experiment = self.template.iter().fold(experiment, Experiment::template);
        self.set.iter().fold(experiment, Experiment::set).program(&self.program).time_limit(self.time_limit)
    }
}

impl StudyArgs {
    pub fn experiment(&self, cli: Cli) -> Experiment {
        let experiment = self.play.experiment(cli).seeds(self.seeds).overwrite(self.overwrite);
        self.out.iter().fold(experiment, Experiment::out)
    }
}

pub(super) fn thread_count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1024)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.001 to 1000000")
}
