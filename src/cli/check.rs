//! `check`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::PlayMany;
use super::terminal;
use super::{Cli, Outcome};
use crate::error::{Diagnostic, Error, Result, both};
use crate::number::count;
use crate::report::gate::GateReport;
use crate::report::junit::junit;
use crate::report::markdown::markdown;
use crate::results::{self, Recording, Results};
use crate::runner::plan::Plan;
use crate::scenario::Scenario;
use crate::scenario::band::Band;
use crate::study::check::baseline::Baseline;
use crate::study::check::{Judgement, Replay, Tolerance};
use crate::study::parameters::Parameters;
use crate::text::quote;

/// Fail if the results leave their design bands, or drift from a committed baseline
///
/// The scenario gives the bands as [[expect]] tables, and the baseline under [check]. The status is 0 for a
/// pass, 1 for a failure, and 2 if the check could not be made.
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim check configs/economy.toml --junit balance.xml --markdown balance.md")]
pub(super) struct Check {
    #[command(flatten)]
    options: PlayMany,
    /// Write these results as the baseline; the bands must still hold
    #[arg(long)]
    bless: bool,
    /// Also write the verdict as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the verdict as Markdown, for a pull request or a job summary
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl Check {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let (options, experiment) = (&self.options, self.options.experiment(cli));
        let (mut scenario, context) = experiment.read()?;
        // A point that stopped early would not play the baseline's seeds.
        scenario.run.precision = None;
        let path = self.baseline_path(&scenario)?;
        self.refuse_reports_over(&[Some(&options.play.scenario), path.as_ref()])?;
        let mut plan = Plan::whole(scenario, &context)?;
        let gate = &plan.scenario.gate;
        let tolerances = gate.drift.as_ref().map_or(Ok(Vec::new()), |drift| Tolerance::all(&plan, drift));
        let (bands, tolerances) = both(Band::resolve_all(&gate.bands, &plan), tolerances)?;
        let parameters = Parameters::of(&plan.scenario.save(plan.seeds_a_point()))?;
        let seeds = options.seeds.map(|seeds| format!(" --seeds {seeds}")).unwrap_or_default();
        let bless = self.command("check", &format!("{seeds} --bless"));
        let baseline = path.as_ref().map_or(Ok(None), |path| self.read_baseline(path, &parameters, &bless))?;

        let (dir, replay) = (&experiment.dir(".check"), &|point, seed| experiment.replay_command(point, seed));
        let recording =
            Recording { command: "check", dir, overwrite: options.overwrite, summary_only: false, shard: None, replay };
        let folder = results::record(&mut plan, &context, &recording)?.folder;
        let results = Results::of(&folder)?;
        if let Some(path) = path.filter(|_| self.bless) {
            Baseline::write(&path, &results, &parameters, &context)?;
            let (metrics, points) =
                (count(plan.metrics.len() as u64, "metric"), count(plan.points.len() as u64, "point"));
            terminal::say(format!("Wrote the baseline of {metrics} at {points} to {}.", path.display()));
        }
        let baseline = baseline.map(|baseline| (baseline, &tolerances[..]));
        let judgement = context.install(|| Judgement::new(&plan, &results, &bands, baseline, &parameters))?;
        context.check_cancelled()?;
        let trace =
            |replay: &Replay| self.command("trace", &format!(" --point {} --seed {}", replay.point + 1, replay.seed));
        let scenario = plan.scenario.source.name();
        self.tell(&GateReport { scenario, sweep: &results.sweep, judgement, trace: &trace, bless: &bless })
    }

    /// Where the scenario's baseline is, if it has one. A scenario with nothing to check is refused.
    fn baseline_path(&self, scenario: &Scenario) -> Result<Option<PathBuf>> {
        let place = &scenario.root.nearest(&["check".into(), "baseline".into()]).place;
        let message = match &scenario.gate.drift {
            Some(drift) => match drift.baseline.as_deref().filter(|path| !path.is_empty()) {
                Some(path) if self.bless && scenario.inherits(place) && place.source.beside(path).exists() => {
                    "--bless would replace the baseline of a scenario that this one extends"
                }
                Some(path) => return Ok(Some(place.source.beside(path))),
                None => "[check] names no baseline",
            },
            None if self.bless => "--bless has nowhere to write: the scenario names no baseline",
            None if scenario.gate.bands.is_empty() => {
                "nothing to check: the scenario has no [[expect]] band and no baseline"
            }
            None => return Ok(None),
        };
        let help =
            "under [check], write `baseline = \"baseline.csv\"`; then `check --bless` makes that file".to_owned();
        Err(Diagnostic::at(place, message).help(help).into())
    }

    fn refuse_reports_over(&self, inputs: &[Option<&PathBuf>]) -> Result<()> {
        let whole = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut taken: Vec<_> = inputs.iter().flatten().map(|path| whole(path)).collect();
        for (option, path) in [("--junit", &self.junit), ("--markdown", &self.markdown)] {
            let Some(path) = path else { continue };
            if path.is_dir() || taken.contains(&whole(path)) {
                let message = format!("{option} {}: that is a folder, or another file of this check", path.display());
                return Err(Error::input(message));
            }
            taken.push(whole(path));
        }
        Ok(())
    }

    /// The baseline to judge by; none if it is about to be written.
    fn read_baseline(&self, path: &Path, parameters: &Parameters, bless: &str) -> Result<Option<Baseline>> {
        let (exists, remedy) = (Baseline::exists(path)?, format!("to write it from today's results: {bless}"));
        if self.bless {
            return Ok(None);
        } else if !exists {
            return Err(Diagnostic::new(format!("there is no baseline at {}", path.display())).help(remedy).into());
        }
        let baseline = Baseline::open(path, &remedy)?;
        let [then, now] = [&baseline.parameters, parameters].map(|parameters| {
            let [seeds, first] =
                ["run.seeds", "run.first_seed"].map(|path| parameters.0.get(path).map_or("?", String::as_str));
            format!("{seeds} seeds from {first}")
        });
        if then != now {
            let message =
                format!("the baseline {} was played on {then}, and this check would play {now}", path.display());
            return Err(Diagnostic::new(message)
                .help("play the baseline's seeds".to_owned())
                .help(format!("or, {remedy}"))
                .into());
        }
        Ok(Some(baseline))
    }

    /// A command on the same scenario, with the same settings and outside program, to paste into a shell.
    fn command(&self, name: &str, options: &str) -> String {
        let play = &self.options.play;
        let sets: String = play.set.iter().map(|set| format!(" --set {}", quote(set))).collect();
        format!("{} {name} {}{sets}{options}{}", terminal::program(), quote(&play.scenario), play.program_words())
    }

    fn tell(&self, report: &GateReport) -> Result<Outcome> {
        if !report.judgement.checks.is_empty() {
            terminal::print(report.plain())?;
        }
        self.junit.iter().try_for_each(|path| write_report(path, &junit(report)?))?;
        self.markdown.iter().try_for_each(|path| write_report(path, &markdown(report)))?;
        Ok(if report.has_failed() { Outcome::Unmet } else { Outcome::Done })
    }
}

/// Writes in place, as the file may be one that a CI service holds open, or a device.
fn write_report(path: &Path, text: &str) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text)).map_err(Error::writing(path))
}
