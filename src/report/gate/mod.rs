//! The gate's verdict in words: for a terminal here, and the parts that the CI reports share.

mod finding;
pub(crate) mod junit;
pub(crate) mod markdown;

use std::fmt::{self, Display};

use crate::number::{brief, count};
use crate::study::check::verdict::{Check, CheckKind, Detectable, DriftRule, Findings, Verdict};
use crate::study::parameters::ParameterChange;
use crate::text::{one_line, shorten};

/// One cause often moves every metric. After this many failed checks, the rest show one point each.
const MOST_IN_FULL: usize = 3;
/// After this many failed checks, the rest are only named.
const MOST_FAILURES: usize = 15;
/// After this many checks that pass with doubts, the rest are only named.
const MOST_UNSURE: usize = 10;
/// How many changed parameters are listed.
const MOST_PARAMETERS: usize = 20;
/// How many metrics have their smallest detectable change listed.
const MOST_DETECTABLE: usize = 10;

const NO_VERDICT: &str = "The check could not be made, or did not finish. The log of the command says why.";
const TO_BLESS: &str = "If the change is meant, write a new baseline and commit it:";

/// A paragraph of a verdict, which each format lays out in its own way.
enum Part<'a> {
    /// A sentence, and the lines that it introduces.
    Text(String, Vec<String>),
    Findings(Section<'a>),
}

/// Some of a check's findings, under a headline.
struct Section<'a> {
    pub headline: String,
    pub check: &'a Check,
    pub findings: &'a Findings,
    /// How many of the worst are shown.
    pub shown: usize,
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}: {}.", if self.passed() { "PASS" } else { "FAIL" }, summary(self))?;
        for part in parts(self) {
            write!(f, "\n{}", part.plain())?;
        }
        if differs_from_baseline(self) {
            writeln!(f, "\n{TO_BLESS}\n  {}", self.bless_command)?;
        }
        Ok(())
    }
}

/// As in `economy.toml failed 3 of 18 checks, at 9 points on 1,000 seeds`.
fn summary(verdict: &Verdict) -> String {
    let all = count(verdict.checks.len() as u64, "check");
    let tally = match verdict.failures().count() {
        0 => format!("passed {all}"),
        failed => format!("failed {failed} of {all}"),
    };
    let (points, seeds) = (count(verdict.points.into(), "point"), count(verdict.seeds.into(), "seed"));
    let mut summary = format!("{} {tally}, at {points} on {seeds}", verdict.scenario);
    if verdict.failed_matches > 0 {
        summary += &format!("; {} failed", count(verdict.failed_matches, "match"));
    }
    if verdict.rests_on_one_match {
        summary += "; the game ignores its seed, so this rests on one match a point";
    }
    summary
}

/// Whether any check failed that a new baseline (`--bless`) would make pass.
fn differs_from_baseline(verdict: &Verdict) -> bool {
    verdict.failures().any(|check| matches!(check.kind, CheckKind::Points | CheckKind::Metrics | CheckKind::Drift))
}

/// All that a person is shown between the summary and the command to bless.
fn parts(verdict: &Verdict) -> Vec<Part<'_>> {
    let mut parts = Vec::from_iter(cause(verdict));
    for (nth, check) in verdict.failures().take(MOST_FAILURES).enumerate() {
        let section = Section::of_failures(check);
        parts.push(Part::Findings(Section { shown: if nth < MOST_IN_FULL { section.shown } else { 1 }, ..section }));
    }
    parts.extend(name_the_rest(verdict.failures().skip(MOST_FAILURES), "failed too"));
    let unsure = || verdict.checks.iter().filter(|check| check.passed && check.unsure.count > 0);
    for section in unsure().take(MOST_UNSURE).map(Section::of_unsure) {
        let shown = if section.check.kind == CheckKind::Drift { 1 } else { section.shown };
        parts.push(Part::Findings(Section { shown, ..section }));
    }
    parts.extend(name_the_rest(unsure().skip(MOST_UNSURE), "passed unsurely too"));
    parts.extend(rule(verdict).map(|sentence| Part::Text(sentence.into(), Vec::new())));
    if !verdict.detectable.is_empty() {
        let lines = verdict.detectable.iter().take(MOST_DETECTABLE).map(|it| detectable(it, verdict.repeats)).collect();
        parts
            .push(Part::Text("The smallest change that this check could have caught, at any one point:".into(), lines));
    }
    parts
}

/// What differs from the baseline's scenario.
fn cause(verdict: &Verdict) -> Option<Part<'static>> {
    let sentence = match verdict.parameter_changes.as_deref()? {
        [] if !differs_from_baseline(verdict) => return None,
        [] if verdict.outside_program => "No parameter differs from the baseline's, so the program has changed.",
        [] => "No parameter differs from the baseline's, so the code of the rules has changed.",
        changes => {
            return Some(Part::Text("Parameters that differ from the baseline's:".into(), parameter_lines(changes)));
        }
    };
    Some(Part::Text(sentence.into(), Vec::new()))
}

/// A line for each of the first changes, as in `economy.speed: was 1.0, now 0.97`.
pub(super) fn parameter_lines(changes: &[ParameterChange]) -> Vec<String> {
    let line = |change: &ParameterChange| {
        let [was, now] = [&change.was, &change.now].map(|value| value.as_deref().unwrap_or("unset"));
        format!("{}: was {was}, now {now}", change.path)
    };
    let more = changes.len().saturating_sub(MOST_PARAMETERS);
    changes.iter().take(MOST_PARAMETERS).map(line).chain((more > 0).then(|| format!("and {more} more"))).collect()
}

fn name_the_rest<'a>(checks: impl Iterator<Item = &'a Check>, what: &str) -> Option<Part<'static>> {
    let names: Vec<_> = checks.map(|check| one_line(&check.name)).collect();
    let sentence = format!("{} {what}: {}", count(names.len() as u64, "more check"), shorten(&names.join("; "), 400));
    (!names.is_empty()).then(|| Part::Text(sentence, Vec::new()))
}

/// How drift was judged, where that is not what the scenario leads one to expect.
fn rule(verdict: &Verdict) -> Option<&'static str> {
    match verdict.drift_rule? {
        DriftRule::OldBaseline => Some(
            "The baseline holds too little to judge seed noise, so the tolerance alone decides until it is blessed again.",
        ),
        DriftRule::TooFewSeeds => Some("There are too few seeds to judge seed noise, so the tolerance alone decides."),
        DriftRule::BeyondNoise if !verdict.repeats => Some("The game does not repeat, so drift was judged unpaired."),
        _ => None,
    }
}

/// The line on one metric's smallest detectable change, which is rounded up to a tenth of a percent.
fn detectable(detectable: &Detectable, is_paired: bool) -> String {
    let size = |size: Option<f64>| match size.map(|size| brief((size * 1000.0).ceil() / 10.0)) {
        None => "none, with so few values".into(),
        Some(points) if detectable.is_share => format!("{points} point{}", if points == "1" { "" } else { "s" }),
        Some(percent) => format!("{percent}%"),
    };
    let (metric, [paired, reshuffled]) =
        (one_line(&detectable.metric), [detectable.in_this_run, detectable.if_reshuffled].map(size));
    if is_paired && detectable.in_this_run < detectable.if_reshuffled && paired != reshuffled {
        format!("{metric}: {paired} in this run, or {reshuffled} if a change reshuffles the random numbers")
    } else {
        format!("{metric}: {paired}")
    }
}

impl Part<'_> {
    pub fn plain(&self) -> String {
        match self {
            Self::Text(sentence, lines) => format!("{sentence}\n{}", indented(lines)),
            Self::Findings(section) => section.plain(),
        }
    }
}

impl<'a> Section<'a> {
    pub fn of_failures(check: &'a Check) -> Self {
        let findings = &check.failures;
        Self { headline: finding::failure_headline(check), check, findings, shown: findings.worst.len() }
    }

    pub fn of_unsure(check: &'a Check) -> Self {
        let findings = &check.unsure;
        Self { headline: finding::unsure_headline(check), check, findings, shown: findings.worst.len() }
    }

    /// The subject of each finding that is shown, and what was found there.
    pub fn rows(&self) -> impl Iterator<Item = (&str, String)> {
        self.findings.worst.iter().take(self.shown).map(|found| (&*found.subject, finding::sentence(self.check, found)))
    }

    /// What follows the rows, if there are more findings.
    pub fn rest(&self) -> Option<String> {
        let rest = self.findings.count - self.shown as u64;
        (rest > 0).then(|| format!("and {} more", indicatif::HumanCount(rest)))
    }

    /// A sentence on a match that shows the worst finding, and the command that replays it.
    pub fn replay(&self) -> Option<(String, &str)> {
        let replay = self.findings.worst.first()?.replay.as_ref()?;
        Some((finding::introduce(replay), &replay.command))
    }

    pub fn plain(&self) -> String {
        let rows = self.rows().map(|(subject, found)| format!("{subject}: {found}"));
        let replay = self.replay().into_iter().flat_map(|(sentence, command)| [sentence, format!("  {command}")]);
        format!("{}\n{}", self.headline, indented(rows.chain(self.rest()).chain(replay)))
    }
}

pub(super) fn indented(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| format!("  {}\n", line.as_ref())).collect()
}
