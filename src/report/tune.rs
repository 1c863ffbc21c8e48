//! The answer of `tune`, in words.

use super::matchups::cycle_in_words;
use super::table::table;
use crate::number::{self, brief, count, percent};
use crate::study::tune::{TargetStatus, TuneBasis, TuneVerdict, Tuned, TunedParameter, TunedTarget};
use crate::text::{one_line, shorten};

/// The most rows in the table of targets. If there are more targets, those that are not met come first.
const MOST_ROWS: usize = 40;

/// The verdict, the values, their results and the notes, for the terminal.
pub(crate) fn text(tuned: &Tuned) -> String {
    let header = ["parameter", "was", "tuned", ""].map(String::from);
    let values = table(&header, &tuned.parameters.iter().map(parameter_row).collect::<Vec<_>>());
    if tuned.verdict == TuneVerdict::Interrupted {
        return format!("{}\n\n{values}", verdict(tuned));
    }
    format!("{}\n\n{values}\n{}\n{}\n", verdict(tuned), targets_table(&tuned.targets), notes(tuned).join("\n"))
}

/// The comment that ends `tuned.toml`. It goes last so that a `#:schema` line can stay first.
pub(crate) fn postscript(tuned: &Tuned) -> String {
    let changes = tuned.parameters.iter().filter(|parameter| parameter.changed).map(|parameter| {
        let [name, was, now] = parameter_cells(parameter);
        format!("#   {name}: {was} -> {now}\n")
    });
    format!("\n# Written by `tune`. {}\n{}", verdict(tuned), changes.collect::<String>())
}

/// The verdict, in one line.
pub(crate) fn verdict(tuned: &Tuned) -> String {
    let with_this_verdict = tuned.targets.iter().filter(|target| target.status.verdict() == tuned.verdict).count();
    let how_many = format!("{with_this_verdict} of {}", count(tuned.targets.len() as u64, "target"));
    let is_changed = tuned.parameters.iter().any(|parameter| parameter.changed);
    let caveat = if tuned.basis == TuneBasis::SeedIgnored { ", in one match: the game ignores its seed" } else { "" };
    match tuned.verdict {
        TuneVerdict::Met if is_changed => format!("Every target is met{caveat}."),
        TuneVerdict::Met => format!("Every target is met by the scenario's own values{caveat}."),
        TuneVerdict::NotMet => format!("Not met: {how_many}{caveat}. These are the nearest values found."),
        TuneVerdict::Inconclusive => {
            format!("Inconclusive: {how_many} may or may not be met{caveat}. These are the likeliest values found.")
        }
        TuneVerdict::Interrupted => "The search was cut short. These are its best values so far, unconfirmed.".into(),
    }
}

/// What the results rest on, and what might improve them. Each is a sentence or two.
pub(crate) fn notes(tuned: &Tuned) -> Vec<String> {
    let mut notes = vec![basis(tuned.basis)];
    notes.push(format!(
        "Played {} over {}.",
        count(tuned.matches, "match"),
        count(tuned.candidates.into(), "candidate")
    ));
    if tuned.failed_matches > 0 {
        notes.push(format!("{} failed, and no statistic counts a failed match.", count(tuned.failed_matches, "match")));
    }
    if let Some(example) = &tuned.passed_over_example {
        let candidates = count(tuned.passed_over.into(), "candidate");
        notes.push(format!("{candidates} could not be played, and had to be passed over, such as for this: {example}"));
    }
    if tuned.earlier_confirmations > 0 {
        let earlier = count(tuned.earlier_confirmations.into(), "confirmation");
        notes.push(format!("{earlier} came first, on other seeds, and did not pass."));
    }
    if let (Some(asked), TuneBasis::FreshSeeds { count: played, .. }) = (tuned.seeds_asked, tuned.basis)
        && played < asked
    {
        notes.push(format!("The budget did not stretch to the {} asked for.", count(asked.into(), "seed")));
    }
    if tuned.budget_spent {
        notes.push("The search ran out of matches. A larger --budget, or fewer parameters, may do better.".into());
    }
    notes.extend(how_to_settle(tuned));
    if !tuned.cycle.is_empty() {
        notes.push(format!(
            "A cycle keeps the matchups from being even: {}. Vary something that changes one of those pairs alone, or \
             aim for an even `field`.",
            cycle_in_words(&tuned.cycle)
        ));
    } else if tuned.verdict == TuneVerdict::NotMet {
        let hint = |parameter: &TunedParameter| {
            Some(format!("`{}` is at {}: a wider range may help.", parameter.name, limit(parameter)?))
        };
        notes.extend(tuned.parameters.iter().filter_map(hint));
    }
    notes
}

/// The sentence that says which matches the results come from.
fn basis(basis: TuneBasis) -> String {
    match basis {
        TuneBasis::Exact => "Nothing here is random, so these results are exact.".into(),
        TuneBasis::SeedIgnored => {
            "No seed ever changed the game's reply, so each result rests on one match and has no \
            interval. If the game has any luck in it, seed its random numbers from the request's `seed`. If it has \
            none, give --seeds 1."
                .into()
        }
        TuneBasis::Unconfirmed => "No fresh seeds have been played with these values.".into(),
        TuneBasis::FreshSeeds { first, count: seeds } => {
            let last = first + u64::from(seeds) - 1;
            format!(
                "The results are from {} that the search never saw, {first} to {last}.",
                count(seeds.into(), "seed")
            )
        }
    }
}

/// The options that would most likely turn an inconclusive verdict into a clear one.
fn how_to_settle(tuned: &Tuned) -> Option<String> {
    let (budget, seeds) = (tuned.budget_to_settle?, tuned.seeds_to_settle?);
    let more_seeds = if tuned.seeds_asked.is_some() { format!(" --seeds {seeds}") } else { String::new() };
    Some(format!("About {} would settle it: give --budget {budget}{more_seeds}.", count(seeds, "fresh seed")))
}

/// A parameter's name, its value in the scenario, and its tuned value.
pub(crate) fn parameter_cells(parameter: &TunedParameter) -> [String; 3] {
    let times = if parameter.is_factor { "times " } else { "" };
    let show = |value: &serde_json::Value| match value {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Number(real) if real.is_f64() => format!("{times}{}", real.as_f64().unwrap_or_default()),
        other => format!("{times}{other}"),
    };
    let was = parameter.was.as_ref().map_or("-".into(), show);
    [parameter.name.clone(), was, show(&parameter.tuned)].map(|cell| shorten(&one_line(&cell), 100))
}

fn parameter_row(parameter: &TunedParameter) -> Vec<String> {
    let note = match limit(parameter) {
        _ if !parameter.changed => "unchanged".into(),
        Some(limit) => format!("at {limit}"),
        None => String::new(),
    };
    parameter_cells(parameter).into_iter().chain([note]).collect()
}

/// As in `the upper limit of its range, 1 to 6`, if the tuned value is at an end of its range.
fn limit(parameter: &TunedParameter) -> Option<String> {
    let ([low, high], value) = (parameter.range?, parameter.tuned.as_f64()?);
    if low == high {
        return Some("the only value of its range".into());
    }
    let (_, end) = [(low, "lower"), (high, "upper")].into_iter().find(|(end, _)| *end == value)?;
    Some(format!("the {end} limit of its range, {low} to {high}"))
}

pub(crate) fn status(status: TargetStatus) -> &'static str {
    match status {
        TargetStatus::Met => "met",
        TargetStatus::BestFound => "the best found",
        TargetStatus::Inconclusive => "inconclusive",
        TargetStatus::MaybeOftenMissing => "inconclusive: may often be missing",
        TargetStatus::TooLow => "NOT MET: too low",
        TargetStatus::TooHigh => "NOT MET: too high",
        TargetStatus::OftenMissing => "NOT MET: often missing",
        TargetStatus::NoValue => "NOT MET: no value",
        TargetStatus::MatchesFailed => "NOT MET: matches failed",
    }
}

/// A target's value to four digits, or in full where those would put it on the wrong side of its band.
fn result(target: &TunedTarget) -> String {
    let value = target.value.unwrap_or(f64::NAN);
    let is_inside = |value: f64| target.min.is_none_or(|min| min <= value) && target.max.is_none_or(|max| value <= max);
    let misleads = brief(value).parse().is_ok_and(|shown| is_inside(shown) != is_inside(value));
    if misleads { number::text(value) } else { brief(value) }
}

/// A row for each target, without the columns that no row fills.
fn targets_table(targets: &[TunedTarget]) -> String {
    let mut shown: Vec<&TunedTarget> = targets.iter().collect();
    if shown.len() > MOST_ROWS {
        shown.sort_by_key(|target| target.status.verdict() == TuneVerdict::Met);
        shown.truncate(MOST_ROWS);
    }
    let header = ["target", "at", "result", "95% interval", "missing", "failed", ""].map(String::from);
    let row = |target: &&TunedTarget| {
        [
            target.target.clone(),
            target.at.clone(),
            result(target),
            target.interval.map_or(String::new(), |[low, high]| format!("{} to {}", brief(low), brief(high))),
            target.missing_share.map_or(String::new(), percent),
            if target.failed_matches > 0 { target.failed_matches.to_string() } else { String::new() },
            status(target.status).into(),
        ]
    };
    let rows: Vec<_> = shown.iter().map(row).collect();
    let filled: Vec<usize> =
        (0..header.len()).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
    let keep_filled = |cells: &[String; 7]| filled.iter().map(|&column| cells[column].clone()).collect::<Vec<_>>();
    let left_off = targets.len() - shown.len();
    let more = if left_off > 0 { format!("and {left_off} more\n") } else { String::new() };
    table(&keep_filled(&header), &rows.iter().map(keep_filled).collect::<Vec<_>>()) + &more
}
