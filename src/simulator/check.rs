//! `check`: plays a scenario, and tests its results against its bands and its baseline.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Experiment;
use crate::error::{Diagnostic, Error, Result};
use crate::files;
use crate::report::gate::{junit, markdown};
use crate::results::{self, Manifest, Recording, Results};
use crate::runner::plan::Plan;
use crate::scenario::Scenario;
use crate::study::check::baseline::Baseline;
use crate::study::check::verdict::Verdict;
use crate::study::check::{self, Gate};
use crate::study::parameters::Parameters;

/// What [`Experiment::check_with`] writes besides its results folder.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct CheckOptions {
    bless: bool,
    junit: Option<PathBuf>,
    markdown: Option<PathBuf>,
}

impl CheckOptions {
    /// Writes the results as the baseline, in place of judging them by it. The bands must still hold.
    pub fn bless(self, bless: bool) -> Self {
        Self { bless, ..self }
    }

    /// Also writes the verdict to this file as JUnit XML.
    pub fn junit(self, path: impl Into<PathBuf>) -> Self {
        Self { junit: Some(path.into()), ..self }
    }

    /// Also writes the verdict to this file as Markdown.
    pub fn markdown(self, path: impl Into<PathBuf>) -> Self {
        Self { markdown: Some(path.into()), ..self }
    }

    /// Rewrites the reports of an earlier check to say that there is no verdict. If this check then ends in an error, a
    /// CI service does not show the old verdict as the new one.
    fn withdraw_earlier_reports(&self) -> Result<()> {
        if let Some(path) = self.junit.as_ref().filter(|path| junit::is_own(&head_of(path))) {
            write_report(path, &junit::of_no_verdict()?)?;
        }
        if let Some(path) = self.markdown.as_ref().filter(|path| markdown::is_own(&head_of(path))) {
            write_report(path, &markdown::of_no_verdict())?;
        }
        Ok(())
    }

    /// Refuses any file that would be written over one of the `inputs`, over the `baseline`, or twice.
    fn refuse_outputs_over(&self, mut inputs: Vec<PathBuf>, baseline: Option<&PathBuf>) -> Result<()> {
        if let Some(baseline) = baseline {
            if self.bless {
                Baseline::refuse_other_file(baseline)?;
                files::refuse_output_over("check.baseline", baseline, &inputs)?;
            }
            inputs.push(baseline.clone());
        }
        super::refuse_outputs_over(&[("--junit", self.junit.as_ref()), ("--markdown", self.markdown.as_ref())], inputs)
    }

    fn write_reports(&self, verdict: &Verdict) -> Result<()> {
        self.junit.iter().try_for_each(|path| write_report(path, &junit::of_verdict(verdict)?))?;
        self.markdown.iter().try_for_each(|path| write_report(path, &markdown::of_verdict(verdict)))
    }
}

impl Experiment {
    /// Plays the scenario, and holds it to its `[[expect]]` bands and to the baseline that `[check]` names.
    ///
    /// An error means that the check could not be made. One that was made and failed is a [`Verdict`] too:
    ///
    /// ```no_run
    /// let verdict = balance_sim::Simulator::built_in().scenario("economy.toml").check()?;
    /// assert!(verdict.passed(), "{verdict}");
    /// # Ok::<(), balance_sim::Error>(())
    /// ```
    pub fn check(&self) -> Result<Verdict> {
        self.check_with(&CheckOptions::default())
    }

    /// As [`Self::check`], and can also write the baseline or reports.
    pub fn check_with(&self, options: &CheckOptions) -> Result<Verdict> {
        options.withdraw_earlier_reports()?;
        let (mut scenario, context) = self.read()?;
        // A point that stopped early would not play the baseline's seeds.
        scenario.run.precision = None;
        let path = baseline_path(&scenario, options.bless)?;
        options.refuse_outputs_over(self.inputs(&scenario)?, path.as_ref())?;
        let mut plan = Plan::whole(scenario, &context)?;
        check::refuse_mistakes(&plan)?;
        let parameters = Parameters::of(&plan.scenario.save(plan.seeds_a_point()))?;
        let seeds = self.seeds.map(|seeds| format!(" --seeds {seeds}")).unwrap_or_default();
        let bless_command = self.command("check", &format!("{seeds} --bless"));
        let to_judge_by = path.as_ref().filter(|_| !options.bless);
        let baseline = to_judge_by.map(|path| open_baseline(path, &parameters, &bless_command)).transpose()?;

        let (dir, replay) = (&self.dir(".check"), &|point, seed| self.replay_command(point, seed));
        let recording =
            Recording { command: "check", dir, overwrite: self.overwrite, summary_only: false, shard: None, replay };
        let recorded = results::record(&mut plan, &context, &recording)?;
        let results = Results::of(&recorded.folder)?;

        let gate = Gate::new(&plan, &results, &context)?;
        let mut verdict = context.install(|| gate.judge(baseline, &parameters))?;
        context.check_cancelled()?;
        if let Some(path) = path.filter(|_| options.bless && gate.allows_failures()) {
            Baseline::write(&path, &results, &parameters, &context)?;
            verdict.blessed = Some(path);
        }
        verdict.reused_matches = recorded.reused_matches;
        verdict.bless_command = bless_command;
        self.add_replay_commands(&mut verdict);
        options.write_reports(&verdict)?;
        Ok(verdict)
    }

    /// Gives each finding that names a match the `trace` command for it.
    fn add_replay_commands(&self, verdict: &mut Verdict) {
        let findings = verdict.checks.iter_mut().flat_map(|check| &mut check.failures.worst);
        for replay in findings.filter_map(|finding| finding.replay.as_mut()) {
            replay.command = self.replay_command(replay.point - 1, replay.seed);
        }
    }
}

/// Where the scenario's baseline is, if it has one. A scenario with nothing to check is refused.
fn baseline_path(scenario: &Scenario, bless: bool) -> Result<Option<PathBuf>> {
    let place = &scenario.root.nearest(&["check".into(), "baseline".into()]).place;
    let drift = scenario.gate.drift.as_ref();
    let named = drift.and_then(|drift| drift.baseline.as_deref()).filter(|path| !path.is_empty());
    let message = match named.map(|path| place.source.beside(path)) {
        Some(path) if !bless || !path.exists() => return Ok(Some(path)),
        Some(_) if scenario.inherits(place) => "--bless would replace the baseline of a scenario that this one extends",
        Some(path) if is_baseline_of_original(&place.source.path, &path) => {
            "--bless would replace the baseline of the scenario that this one was tuned from"
        }
        Some(path) => return Ok(Some(path)),
        None if drift.is_some() => "[check] names no baseline",
        None if bless => "--bless has nowhere to write: the scenario names no baseline",
        None if scenario.gate.bands.is_empty() => {
            "nothing to check: the scenario has no [[expect]] band and no baseline"
        }
        None => return Ok(None),
    };
    let help = "under [check], write `baseline = \"baseline.csv\"`; then `check --bless` makes that file".to_owned();
    Err(Diagnostic::at(place, message).help(help).into())
}

/// Whether `scenario` is the copy that `tune` wrote, and still names the `baseline` of the scenario that was tuned. Any
/// baseline outside the copy's folder is taken to be that one.
fn is_baseline_of_original(scenario: &Path, baseline: &Path) -> bool {
    let (Ok(scenario), Ok(baseline)) = (scenario.canonicalize(), baseline.canonicalize()) else { return false };
    let dir = scenario.parent().unwrap_or(&scenario);
    let is_in_tune_folder =
        || Manifest::read(dir).is_ok_and(|manifest| manifest.is_some_and(|it| it.command == "tune"));
    !baseline.starts_with(dir) && (scenario.ends_with("tuned.toml") || is_in_tune_folder())
}

/// Opens the baseline, and refuses it if it was played on other seeds than those in this check's `parameters`.
fn open_baseline(path: &Path, parameters: &Parameters, bless_command: &str) -> Result<Baseline> {
    let remedy = format!("to write it from today's results: {bless_command}");
    let baseline = Baseline::open(path, &remedy)?;
    let [then, now] = [&baseline.parameters, parameters].map(|parameters| {
        let [seeds, first] =
            ["run.seeds", "run.first_seed"].map(|path| parameters.0.get(path).map_or("?", String::as_str));
        format!("{seeds} seeds from {first}")
    });
    if then == now {
        return Ok(baseline);
    }
    let message = format!("the baseline {} was played on {then}, and this check would play {now}", path.display());
    Err(Diagnostic::new(message).help("play the baseline's seeds".to_owned()).help(format!("or, {remedy}")).into())
}

/// The start of a file, or nothing if it is no ordinary file that can be read.
fn head_of(path: &Path) -> String {
    const HEAD_BYTES: u64 = 4096;
    let mut head = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    }
    String::from_utf8_lossy(&head).into()
}

/// Writes in place, as the file may be one that a CI service holds open, or a device.
fn write_report(path: &Path, text: &str) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text)).map_err(Error::writing(path))
}
