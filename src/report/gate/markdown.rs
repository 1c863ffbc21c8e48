//! The gate's verdict as Markdown, for a pull request's comment or a job's summary.

use super::{NO_VERDICT, Part, Section, TO_BLESS, differs_from_baseline, parts, summary};
use crate::study::check::verdict::Verdict;
use crate::text::shorten;

/// GitHub refuses a comment of over 65,536 characters.
const MOST_BYTES: usize = 60_000;
const HEADING: &str = "## Balance check";

pub(crate) fn of_verdict(verdict: &Verdict) -> String {
    let outcome = if verdict.passed() { "passed" } else { "failed" };
    let mut report = format!("{HEADING} {outcome}\n\n{}.\n", escape(&summary(verdict)));
    let bless = differs_from_baseline(verdict).then(|| format!("{TO_BLESS}\n\n{}", code_block(&verdict.bless_command)));
    for paragraph in parts(verdict).iter().map(paragraph).chain(bless) {
        if report.len() + paragraph.len() > MOST_BYTES {
            return report + "\nThe rest is in the job's log.\n";
        }
        report += &format!("\n{paragraph}");
    }
    report
}

/// The report of a check that has no verdict.
pub(crate) fn of_no_verdict() -> String {
    format!("{HEADING} has no verdict\n\n{NO_VERDICT}\n")
}

/// Whether a file that starts with this text is one of these reports, with a verdict.
pub(crate) fn is_own(head: &str) -> bool {
    let mut lines = head.lines();
    let has_heading = lines
        .next()
        .and_then(|line| line.strip_prefix(HEADING))
        .is_some_and(|rest| [" passed", " failed"].contains(&rest));
    has_heading && lines.nth(1).is_some_and(|summary| summary.contains(" check") && summary.contains(" seed"))
}

fn paragraph(part: &Part) -> String {
    match part {
        Part::Text(sentence, lines) if lines.is_empty() => escape(sentence) + "\n",
        Part::Text(sentence, lines) => {
            format!("{sentence}\n\n{}", lines.iter().map(|line| format!("- {}\n", escape(line))).collect::<String>())
        }
        Part::Findings(section) => findings(section),
    }
}

fn findings(section: &Section) -> String {
    let mut table = format!("### {}\n\n| Where | What |\n| --- | --- |\n", escape(&section.headline));
    table.extend(section.rows().map(|(subject, found)| format!("| {} | {} |\n", escape(subject), escape(&found))));
    table.extend(section.rest().map(|rest| format!("| {rest} | |\n")));
    table.extend(section.replay().map(|(sentence, replay)| format!("\n{sentence}\n\n{}", code_block(replay))));
    table
}

/// Escapes text that may hold a user's labels, so that GitHub reads none of it as markup, a link or a mention.
fn escape(words: &str) -> String {
    let (characters, mut out) = (shorten(words, 500).chars().collect::<Vec<_>>(), String::new());
    for (at, &character) in characters.iter().enumerate() {
        let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| characters.get(at).copied().unwrap_or(' '));
        match character {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // GitHub finds `@user` and `#123` after it has removed backslashes, so an invisible word joiner breaks
            // them.
            '@' | '#' => out.extend(['\\', character, '\u{2060}']),
            // Inside a word an underscore is only itself, and metrics' names stay easy to search for.
            '_' if before.is_alphanumeric() && after.is_alphanumeric() => out.push('_'),
            // A colon is escaped only where it may start an emoji's name or be part of a URL.
            ':' if after == ' ' => out.push(':'),
            // `www.` would start a link.
            '.' if before == 'w' => out += "\\.",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | ':' => out.extend(['\\', character]),
            _ => out.push(if character.is_control() { ' ' } else { character }),
        }
    }
    out
}

/// A block of code, in a fence longer than any run of backticks inside it.
fn code_block(command: &str) -> String {
    let longest = command.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}sh\n{command}\n{fence}\n")
}
