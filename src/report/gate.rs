//! The gate's verdict in words: for a terminal here, and the parts that the CI reports share.

use crate::number::count;
use crate::results::Sweep;
use crate::study::check::{Failure, Judgement, Kind, Replay};
use crate::text::shorten;

/// One cause often moves every metric. After the worst failures, the rest show one point each, and then
/// only their names.
const MOST_IN_FULL: usize = 3;
const MOST_SHOWN: usize = 15;

/// A judgement, with what it takes to act on it.
pub(crate) struct GateReport<'a> {
    /// The scenario, as the user named it.
    pub scenario: String,
    pub sweep: &'a Sweep,
    pub judgement: Judgement,
    /// The command that replays a match.
    pub trace: &'a dyn Fn(&Replay) -> String,
    /// The command that writes the baseline.
    pub bless: &'a str,
}

impl GateReport<'_> {
    pub fn has_failed(&self) -> bool {
        self.judgement.failures().next().is_some()
    }

    /// As in `economy.toml failed 3 of 18 checks, at 9 points on 1,000 seeds`.
    pub fn summary(&self) -> String {
        let all = count(self.judgement.checks.len() as u64, "check");
        let tally = match self.judgement.failures().count() {
            0 => format!("passed {all}"),
            failed => format!("failed {failed} of {all}"),
        };
        let (points, seeds) = (count(self.sweep.points.into(), "point"), count(self.sweep.seeds.into(), "seed"));
        format!("{} {tally}, at {points} on {seeds}", self.scenario)
    }

    /// Whether blessing would mend any failure.
    pub fn has_left_baseline(&self) -> bool {
        self.judgement.failures().any(|(check, _)| check.kind != Kind::Band)
    }

    /// A sentence on what differs from the baseline's scenario, and the lines under it.
    pub fn cause(&self) -> Option<(&'static str, &[String])> {
        match self.judgement.changes.as_deref()? {
            [] if !self.has_left_baseline() => None,
            [] if self.sweep.outside_program => {
                Some(("No parameter differs from the baseline's, so the program has changed.", &[]))
            }
            [] => Some(("No parameter differs from the baseline's, so the code of the rules has changed.", &[])),
            changes => Some(("Parameters that differ from the baseline's:", changes)),
        }
    }

    /// The failures that a person is shown, each with how many of its examples.
    pub fn shown(&self) -> impl Iterator<Item = (&Failure, usize)> {
        let failures = self.judgement.failures().take(MOST_SHOWN).enumerate();
        failures.map(|(nth, (_, failure))| (failure, if nth < MOST_IN_FULL { failure.examples.len() } else { 1 }))
    }

    /// A sentence on the failures that are not shown.
    pub fn unshown(&self) -> Option<String> {
        let rest: Vec<&str> = self.judgement.failures().skip(MOST_SHOWN).map(|(check, _)| &*check.name).collect();
        (!rest.is_empty()).then(|| {
            format!("{} failed too: {}", count(rest.len() as u64, "more check"), shorten(&rest.join("; "), 400))
        })
    }

    /// A failure's first `examples` and its replay, as indented lines.
    pub fn details(&self, failure: &Failure, examples: usize) -> String {
        let shown =
            failure.examples[..examples].iter().map(|example| format!("{}: {}", example.subject, example.finding));
        let replay =
            failure.replay.iter().flat_map(|replay| [introduce(replay), format!("  {}", (self.trace)(replay))]);
        indented(shown.chain(rest(failure, examples)).chain(replay))
    }

    pub fn plain(&self) -> String {
        let mut parts = vec![format!("{}: {}.\n", if self.has_failed() { "FAIL" } else { "PASS" }, self.summary())];
        parts.extend(self.cause().map(|(sentence, changes)| format!("{sentence}\n{}", indented(changes))));
        parts.extend(
            self.shown()
                .map(|(failure, examples)| format!("{}\n{}", failure.headline, self.details(failure, examples))),
        );
        parts.extend(self.unshown().map(|sentence| sentence + "\n"));
        parts.extend(self.has_left_baseline().then(|| format!("{TO_BLESS}\n  {}\n", self.bless)));
        parts.join("\n")
    }
}

pub(super) const TO_BLESS: &str = "If the change is meant, write a new baseline and commit it:";

/// What follows a failure's first `examples`, if it has more.
pub(super) fn rest(failure: &Failure, examples: usize) -> Option<String> {
    let rest = failure.more + (failure.examples.len() - examples) as u64;
    (rest > 0).then(|| format!("and {} more", indicatif::HumanCount(rest)))
}

pub(super) fn introduce(replay: &Replay) -> String {
    format!("At point {}, seed {} {}:", replay.point + 1, replay.seed, replay.reason)
}

pub(super) fn indented(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| format!("  {}\n", line.as_ref())).collect()
}
