//! `sensitivity`

use clap::Args;

use super::options::PlayMany;
use super::terminal;
use super::varied::{ANSWER, claim, plan_varied};
use super::{Cli, Outcome};
use crate::error::{Result, gather};
use crate::report::sensitivity::Ranking;
use crate::results::REPORT;
use crate::runner::Runner;
use crate::scenario::band::Band;
use crate::study::sensitivity::{Design, LEAST_SAMPLES, MOST_SAMPLES};

const TABLE: &str = "sensitivity.csv";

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
    options: PlayMany,
    /// Samples of the ranges. Each plays a setting for each parameter, and two more [default: 4096]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(i64::from(LEAST_SAMPLES)..=MOST_SAMPLES.into()))]
    samples: Option<u32>,
    /// A metric to print; repeatable [default: those of [[tune.targets]], or else the main ones]
    #[arg(long, value_name = "NAME")]
    metric: Vec<String>,
}

impl Sensitivity {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let options = &self.options;
        let experiment = options.experiment(cli);
        let (plan, context, ranges) = plan_varied(&experiment)?;
        let mut chosen = gather(self.metric.iter().map(|name| plan.metric(name)))?;
        if chosen.is_empty() {
            chosen.extend(Band::resolve_all(&plan.scenario.tuning.targets, &plan)?.iter().map(|band| band.metric));
        }
        let chosen = chosen.into_iter().map(|metric| &plan.metrics[metric]);
        let chosen =
            chosen.flat_map(|metric| [metric.name.to_string()].into_iter().chain(metric.missing_share_column()));
        // The seeds that a scenario gives each of a few points would be far too many for each of thousands.
        let design = Design::new(&plan, ranges, self.samples, options.seeds.and(plan.scenario.run.seeds), &context)?;
        let more = format!("{} {} {:?}", design.samples, design.seeds, self.metric);
        let (mut folder, finished) = claim(&experiment, &context, &plan, "sensitivity", &more, &[TABLE, REPORT])?;
        let text = match finished {
            Some(text) => text,
            None => {
                let runner = Runner::new(&plan, &context);
                let study = design.study(&runner)?;
                runner.close()?;
                let ranking = Ranking { design: &design, study: &study, chosen: chosen.collect() };
                let (text, scenario) = (ranking.text(), options.play.scenario.file_name().unwrap_or_default());
                folder.write(TABLE, &ranking.csv())?;
                folder.write(REPORT, ranking.html(&scenario.to_string_lossy()).as_bytes())?;
                folder.write(ANSWER, text.as_bytes())?;
                folder.finish()?;
                text
            }
        };
        terminal::print(text)?;
        if !options.play.quiet {
            terminal::say(format!("Every metric is in {TABLE} and {REPORT}, in {}.", folder.dir.display()));
        }
        Ok(Outcome::Done)
    }
}
