//! `sensitivity`

use clap::Args;

use super::options::StudyArgs;
use super::terminal;
use super::vary_study::{print_estimate, say_reuse};
use super::{Cli, Outcome};
use crate::error::Result;
use crate::report;
use crate::results::REPORT;
use crate::simulator::RankOptions;
use crate::simulator::sensitivity::SENSITIVITY_CSV;

/// Rank the parameters of [tune.vary] by their effect on each metric
///
/// Each gets its first-order and total Sobol index: the share of the variance that it explains alone, and together
/// with others. What varies only from seed to seed is not counted.
#[derive(Args)]
#[command(
    after_help = "Example:\n  balance-sim sensitivity configs/tune_economy.toml",
    mut_arg("seeds", |arg| arg.help("Matches for each setting of the parameters; at least 2 are played [default: 4]"))
)]
pub(super) struct Sensitivity {
    #[command(flatten)]
    options: StudyArgs,
    /// Samples of the ranges. Each plays a setting for each parameter, and two more [default: 4096]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
    /// A metric to print; repeatable [default: those of [[tune.targets]], or else the main ones]
    #[arg(long, value_name = "NAME")]
    metric: Vec<String>,
    /// Check the scenario and estimate the matches and time that it needs, writing nothing
    #[arg(long)]
    dry_run: bool,
}

impl Sensitivity {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let options = self.metric.iter().fold(RankOptions::default().samples(self.samples), RankOptions::metric);
        let experiment = self.options.experiment(cli);
        if self.dry_run {
            return print_estimate(&experiment.estimate_ranking(&options)?);
        }
        let (ranking, reuse) = experiment.run_sensitivity(&options)?;
        say_reuse(reuse, &ranking.dir);
        terminal::print(report::sensitivity::text(&ranking))?;
        if !self.options.play.quiet {
            terminal::say(format!("Every metric is in {SENSITIVITY_CSV} and {REPORT}, in {}.", ranking.dir.display()));
        }
        Ok(if ranking.too_many_failed { Outcome::MatchesFailed } else { Outcome::Done })
    }
}
