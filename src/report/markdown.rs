//! The gate's verdict as Markdown, for a pull request's comment or a job's summary.

use super::gate::{GateReport, TO_BLESS, introduce, rest};
use crate::study::check::Failure;
use crate::text::shorten;

/// GitHub refuses a comment of over 65,536 characters.
const MOST_BYTES: usize = 60_000;

pub(crate) fn markdown(report: &GateReport) -> String {
    let outcome = if report.has_failed() { "failed" } else { "passed" };
    let mut parts = vec![format!("## Balance check {outcome}\n\n{}.\n", text(&report.summary()))];
    if let Some((sentence, changes)) = report.cause() {
        parts.push(format!("{sentence}\n"));
        parts.extend(
            (!changes.is_empty()).then(|| changes.iter().map(|change| format!("- {}\n", text(change))).collect()),
        );
    }
    parts.extend(report.shown().map(|(failure, examples)| section(report, failure, examples)));
    parts.extend(report.unshown().map(|sentence| text(&sentence) + "\n"));
    parts.extend(report.has_left_baseline().then(|| format!("{TO_BLESS}\n\n{}", command(report.bless))));
    let mut bytes = 0;
    let fitting = parts.iter().take_while(|part| {
        bytes += part.len();
        bytes <= MOST_BYTES
    });
    let fitting = fitting.count();
    parts[..fitting].join("\n") + if fitting < parts.len() { "\nThe rest is in the job's log.\n" } else { "" }
}

fn section(report: &GateReport, failure: &Failure, examples: usize) -> String {
    let mut section = format!("### {}\n\n| Where | What |\n| --- | --- |\n", text(&failure.headline));
    for example in &failure.examples[..examples] {
        section += &format!("| {} | {} |\n", text(&example.subject), text(&example.finding));
    }
    section.extend(rest(failure, examples).map(|rest| format!("| {rest} | |\n")));
    let replay = failure.replay.as_ref();
    section.extend(replay.map(|replay| format!("\n{}\n\n{}", introduce(replay), command(&(report.trace)(replay)))));
    section
}

/// Words that hold a user's labels, so that none of them is read as markup, a link or a mention.
fn text(words: &str) -> String {
    let (characters, mut out) = (shorten(words, 500).chars().collect::<Vec<_>>(), String::new());
    for (at, &character) in characters.iter().enumerate() {
        let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| characters.get(at).copied().unwrap_or(' '));
        match character {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // These are found after the escapes are gone, so an invisible joiner has to break them.
            '@' | '#' => out.extend(['\\', character, '\u{2060}']),
            // Inside a word an underscore is only itself, and metrics' names stay easy to search for.
            '_' if before.is_alphanumeric() && after.is_alphanumeric() => out.push('_'),
            ':' if after == ' ' => out.push(':'),
            '.' if before == 'w' => out += "\\.",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | ':' => out.extend(['\\', character]),
            _ => out.push(if character.is_control() { ' ' } else { character }),
        }
    }
    out
}

/// A block of code, in a fence longer than any run of backticks inside it.
fn command(command: &str) -> String {
    let longest = command.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}sh\n{command}\n{fence}\n")
}
