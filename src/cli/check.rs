//! `check`

use std::path::PathBuf;

use clap::Args;

use super::options::StudyArgs;
use super::terminal;
use super::{Cli, Outcome};
use crate::error::Result;
use crate::number::count;
use crate::results::Table;
use crate::simulator::{CheckKind, CheckOptions};

/// Fail if the results leave their design bands, or drift from a committed baseline
///
/// The scenario gives the bands as [[expect]] tables, and the baseline under [check]. The status is 0 for a
/// pass, 1 for a failure, 2 if the check could not be made, and 3 if more matches failed than are allowed.
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim check configs/economy.toml --junit balance.xml --markdown balance.md")]
pub(super) struct Check {
    #[command(flatten)]
    options: StudyArgs,
    /// Write these results as the baseline; the bands must still hold
    #[arg(long)]
    bless: bool,
    /// Also write the verdict as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the verdict as Markdown, for a pull request or a job summary
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let options = CheckOptions::default().bless(self.bless);
        let options = self.junit.iter().fold(options, CheckOptions::junit);
        let options = self.markdown.iter().fold(options, CheckOptions::markdown);
        let verdict = self.options.experiment(cli).check_with(&options)?;

        if verdict.reused_matches > 0 && !self.options.play.quiet {
            terminal::say(super::reused(verdict.reused_matches));
        }
        if let Some(path) = &verdict.blessed {
            terminal::say(format!(
                "Wrote the baseline of {} to {}.",
                count(verdict.points.into(), "point"),
                path.display()
            ));
        }
        if self.json {
            terminal::print_json(&verdict)?;
        } else if !verdict.checks.is_empty() {
            terminal::print(verdict.to_string())?;
        }
        if verdict.failures().any(|check| check.kind == CheckKind::FailedMatches) {
            let unwritten = if self.bless { ", so the baseline was not written" } else { "" };
            let failures = verdict.dir.join(Table::Failures.file());
            let message = format!("Too many matches failed{unwritten}. They are listed in {}.", failures.display());
            terminal::say(message);
            return Ok(Outcome::MatchesFailed);
        }
        Ok(if verdict.passed() { Outcome::Done } else { Outcome::Unmet })
    }
}
