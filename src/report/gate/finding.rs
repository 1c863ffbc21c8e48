//! The gate's sentences: a headline for each check, and a line for each of its findings.

use crate::number::{self, brief, count, percent};
use crate::params::Margin;
use crate::stats::evidence::MOST_MISSING;
use crate::study::change::Change;
use crate::study::check::verdict::{
    BandFinding, Check, CheckKind, DriftFinding, Finding, FindingDetail, Findings, Replay, ReplayReason,
};

/// What is wrong in the cases that fail a check.
pub(super) fn failure_headline(check: &Check) -> String {
    let place = at_cases(check, &check.failures);
    match check.kind {
        CheckKind::FailedMatches => format!("More matches failed than run.allow_failures allows{place}"),
        CheckKind::Points => came_and_went(&check.failures, "point"),
        CheckKind::Metrics => came_and_went(&check.failures, "metric"),
        CheckKind::Band => format!("{} is not met{place}", check.name),
        CheckKind::Drift => format!("{} moved by more than {}{place}", check.name, tolerance(check)),
    }
}

/// What is worth knowing of the cases that pass a check, but not clearly.
pub(super) fn unsure_headline(check: &Check) -> String {
    let place = at_cases(check, &check.unsure);
    match check.kind {
        CheckKind::FailedMatches => format!("Matches failed{place}, within run.allow_failures"),
        CheckKind::Points | CheckKind::Metrics => {
            format!("{}, but so rarely given that luck explains it", came_and_went(&check.unsure, "metric"))
        }
        CheckKind::Band => format!("{} is met, but unsure{place}", check.name),
        CheckKind::Drift => format!("{} is over its tolerance of {}{place}, and passes", check.name, tolerance(check)),
    }
}

/// As in ` at 3 of 9 points`, or nothing if the check has one case.
fn at_cases(check: &Check, findings: &Findings) -> String {
    let found = indicatif::HumanCount(findings.count);
    match findings.worst.first() {
        _ if check.cases == 1 => String::new(),
        Some(Finding { point: None, .. }) => format!(" in {found} of {}", count(check.cases, "case")),
        _ => format!(" at {found} of {}", count(check.cases, "point")),
    }
}

/// As in `2 points came and 1 point went`: how many are new since the baseline, and how many only it has.
fn came_and_went(findings: &Findings, noun: &str) -> String {
    let counts = [(findings.came, "came"), (findings.count - findings.came, "went")];
    let parts =
        counts.iter().filter(|(found, _)| *found > 0).map(|(found, verb)| format!("{} {verb}", count(*found, noun)));
    parts.collect::<Vec<_>>().join(" and ")
}

fn tolerance(check: &Check) -> String {
    match check.tolerance.unwrap_or_default() {
        Margin::Percent(1.0) if check.is_share => "1 percentage point".into(),
        Margin::Percent(points) if check.is_share => format!("{points} percentage points"),
        margin => margin.to_string(),
    }
}

/// What was found in one case.
pub(super) fn sentence(check: &Check, finding: &Finding) -> String {
    let failed = format!("{} failed", count(finding.failed_matches, "match"));
    let mut clauses = match finding.detail {
        FindingDetail::FailedMatches => return failed,
        FindingDetail::Came => return "not in the baseline".into(),
        FindingDetail::Went => return "only in the baseline".into(),
        FindingDetail::Band(ref band) => band_clauses(band, check.is_share),
        FindingDetail::Drift(ref drift) => drift_clauses(drift, check.is_share),
    };
    clauses.extend((finding.failed_matches > 0).then_some(failed));
    clauses.join("; ")
}

fn band_clauses(band: &BandFinding, is_share: bool) -> Vec<String> {
    let show = |value: f64| if is_share { percent(value) } else { brief(value) };
    let missing = format!("missing in {} of matches", percent(band.missing_share));
    let Some(value) = band.value else {
        let why = if band.missing_share > 0.0 {
            format!("being {missing}")
        } else {
            "for lack of matches, or as a ratio to 0".into()
        };
        return vec![format!("it has no {}, {why}", band.stat)];
    };
    let uncertainty = match band.interval {
        Some([low, high]) => format!("its 95% interval is {} to {}", show(low), show(high)),
        None => "there are too few matches to give it an interval".into(),
    };
    let mut clauses = vec![match band.crossed {
        Some(bound) => {
            let side = if value < bound { "below" } else { "above" };
            let change = Change { from: bound, to: value, is_share };
            let [bound, value] = side_by_side([bound, value], is_share);
            let confidence = match (band.sure, band.interval) {
                (true, Some(_)) => ", beyond seed noise".into(),
                (true, None) => String::new(),
                (false, _) => format!(", but unsure: {uncertainty}"),
            };
            format!("{value} is {side} {bound} ({change}){confidence}")
        }
        None if band.often_missing => {
            let remedy = format!("over {} needs a band with a max on its missing_share", percent(MOST_MISSING));
            return vec![format!("{} is in the band, but it is {missing}", show(value)), remedy];
        }
        None => format!("{} is in the band, but {uncertainty}", show(value)),
    }];
    clauses.extend((band.missing_share > 0.0 && band.stat != "missing_share").then_some(missing));
    clauses
}

fn drift_clauses(drift: &DriftFinding, is_share: bool) -> Vec<String> {
    let noise = match drift.beyond_noise {
        Some(true) => ", beyond seed noise",
        Some(false) => ", within seed noise",
        None => "",
    };
    let (Some(from), Some(to)) = (drift.was, drift.now) else {
        let [was, now] = [drift.was, drift.now].map(|mean| mean.map_or("missing in every match".into(), brief));
        return vec![format!("was {was}, now {now}{noise}")];
    };
    let [was, now] = side_by_side([from, to], is_share);
    let moved = format!("was {was}, now {now} ({}){noise}", Change { from, to, is_share });
    let missing = drift.missing_shares.map(|shares| {
        let [was, now] = shares.map(percent);
        format!("missing in {was} of matches, now {now}")
    });
    [moved].into_iter().chain(missing).collect()
}

/// As in `At point 3, seed 685 gave 212.8 and now gives 219.2:`.
pub(super) fn introduce(replay: &Replay) -> String {
    let value = replay.value.unwrap_or(f64::NAN);
    let reason = match replay.reason {
        ReplayReason::Highest => format!("gives the highest, {}", brief(value)),
        ReplayReason::Lowest => format!("gives the lowest, {}", brief(value)),
        ReplayReason::Missing => "has no value".into(),
        ReplayReason::ChangedFrom(was) => {
            let values = side_by_side([was.unwrap_or(f64::NAN), value], false);
            let [was, now] = values.map(|text| if text == "-" { "no value".into() } else { text });
            format!("gave {was} and now gives {now}")
        }
    };
    format!("At point {}, seed {} {reason}:", replay.point, replay.seed)
}

/// Two numbers rounded to a few digits, or in full if they would then look the same.
fn side_by_side(numbers: [f64; 2], is_share: bool) -> [String; 2] {
    let short = numbers.map(if is_share { percent } else { brief });
    let in_full = |value| if is_share { number::text(value * 100.0) + "%" } else { number::text(value) };
    if short[0] == short[1] { numbers.map(in_full) } else { short }
}
