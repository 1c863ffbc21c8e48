//! `report.html`, for a sweep and for each study.
//!
//! The page of a sweep is its data, as JSON, and a script that explores it. [`Data`] gathers that from the folder's
//! tables within a budget of bytes. Nothing else decides the page, so the same folder always gives the same bytes.

mod categories;
pub(crate) mod compare;
mod curves;
mod data;
mod failures;
mod map;
mod matchups;
mod packed;
mod points;
mod replays;
mod selection;
pub(crate) mod sensitivity;
mod statistics;
mod study;
mod ties;
pub(crate) mod tune;

use std::io::Write;
use std::path::PathBuf;

use maud::{Markup, PreEscaped, html};

use self::data::Data;
use super::page::{EXPLORER_MODULES, json, page, prose, script};
use super::{notes, replay};
use crate::error::{Error, Result};
use crate::model::engine::ModelInstance;
use crate::number::count;
use crate::results::{REPORT, Results, SCENARIO};
use crate::scenario::Scenario;
use crate::study::findings::{Findings, Note};
use crate::text::shorten;

/// The limit on a page's size.
const MOST_PAGE_BYTES: usize = 5_000_000;
/// What the data may take, which leaves room for the script, the style and the notes.
const DATA_BYTES: usize = 4_600_000;
const LONGEST_TITLE: usize = 200;
const LONGEST_SCENARIO: usize = 30_000;
const LONGEST_NOTE: usize = 1000;
const MOST_NOTES: usize = 30;
/// The tag that the data follows. No user's text can look like it, as that is escaped.
const DATA_TAG: &str = r#"<script type="application/json" id="data">"#;

const HOW_TO_READ: [&str; 3] = [
    "A point is one setting of every axis. Its figure is the mean over its matches, and a whisker or band is the 95% \
     interval of that mean.",
    "A mean covers only the matches that have a value: a lost fight has no time to kill. The share that it leaves out \
     is shown beside it.",
    "Every point plays the same seeds. So two points can differ for certain although their intervals overlap, and the \
     interval of a mean of points is the mean of their intervals, which errs on the wide side.",
];

/// Writes the report into the results' folder, and returns its path.
///
/// Without the `scenario`, the page has no map, no replays and no marks on the scenario's own values.
pub(crate) fn write(results: &Results, findings: &Findings, scenario: Option<&Scenario>) -> Result<PathBuf> {
    let text = results.scenario()?;
    let mut data_bytes = DATA_BYTES;
    // Sizes are estimated from a few rows and before escaping, so a page can come out too large.
    let (page, data) = loop {
        let data = Data::gather(results, findings, scenario, data_bytes)?;
        let body = body(results, findings, &data, &text);
        let page = page(&title(&text, "Balance report"), &subtitle(results, findings), body);
        let data = json(&data);
        if page.len() + data.len() < MOST_PAGE_BYTES || data_bytes < DATA_BYTES / 1000 {
            break (page, data);
        }
        data_bytes /= 2;
    };
    let path = results.dir.join(REPORT);
    // A folder may come from anyone, and a link in it must not lead the page over a file outside.
    if path.is_symlink() {
        std::fs::remove_file(&path).map_err(Error::writing(&path))?;
    }
    // The data is most of the page, so it goes straight to the file, and is never copied into the markup.
    let (before, after) = page.split_once(DATA_TAG).expect("the body has the data's element");
    crate::files::replace_by(&path, |file| {
        let parts = [before, DATA_TAG, &data, after];
        parts.iter().try_for_each(|part| file.write_all(part.as_bytes())).map_err(Error::writing(&path))
    })?;
    Ok(path)
}

/// A section's model, ready to play a point. It is `None` for an outside program, and for any other model that does
/// not let a report play it.
fn prepared_instance(scenario: &Scenario, section: usize, point: u32) -> Option<Box<dyn ModelInstance>> {
    let part = scenario.sections.get(section).filter(|part| part.about.plays_for_report)?;
    let mut instance = part.section.instance();
    scenario.configure(&mut *instance, section, point, &[]);
    instance.prepare().ok().map(|_| instance)
}

/// A scenario's first line if that is a comment, or else `fallback`.
fn title(scenario: &str, fallback: &str) -> String {
    let comment = scenario.lines().find(|line| !line.starts_with("#:")).and_then(|line| line.strip_prefix('#'));
    let title = comment.map(|line| line.trim_matches(['#', ' '])).filter(|title| !title.is_empty());
    shorten(title.unwrap_or(fallback), LONGEST_TITLE)
}

fn subtitle(results: &Results, findings: &Findings) -> String {
    let sweep = &results.sweep;
    let matches = count(findings.matches, "match");
    let points = count(results.partial.unwrap_or(sweep.points).into(), "point");
    let (first, last) = (sweep.first_seed, sweep.first_seed + u64::from(sweep.seeds) - 1);
    let seeds = if first == last { format!("seed {first}") } else { format!("seeds {first} to {last}") };
    let cap = if sweep.precision.is_some() { " at most" } else { "" };
    format!("{matches}: {points}, on {seeds}{cap}.")
}

/// The page's body, with an empty element for its data.
fn body(results: &Results, findings: &Findings, data: &Data, scenario: &str) -> Markup {
    let (mut warnings, mut remarks) = (Vec::new(), Vec::new());
    for note in &findings.notes {
        let sentence = notes::sentence(&results.sweep, note);
        match note {
            // Each mean on the page says what it leaves out.
            Note::Missing { .. } => {}
            Note::LeftOutByFormula | Note::LeftOutAsUnplayable => remarks.push(sentence),
            _ => warnings.push(sentence),
        }
    }
    warnings.splice(0..0, data.thinning.clone());
    remarks.extend(data.omissions.iter().cloned());
    let sentences = |notes: &[String]| -> Vec<Markup> {
        notes.iter().take(MOST_NOTES).map(|note| prose(&shorten(note, LONGEST_NOTE))).collect()
    };
    html! {
        @if !warnings.is_empty() { div.warnings { @for warning in sentences(&warnings) { p { (warning) } } } }
        div.explorer { aside #filters aria-label="Filters" {} div #results {} }
        section #notes {
            h2 { "How to read this" }
            ul {
                @for remark in sentences(&remarks) { li { (remark) } }
                @for sentence in HOW_TO_READ { li { (sentence) } }
            }
            details { summary { (SCENARIO) } pre { (shorten(scenario, LONGEST_SCENARIO)) } }
        }
        (PreEscaped(DATA_TAG)) (PreEscaped("</script>"))
        @if !data.replays.is_empty() {
            style { (PreEscaped(replay::STYLE)) }
            script type="module" { (PreEscaped(replay::SCRIPT)) "globalThis.mountReplay = mountReplay;" }
        }
        (script(EXPLORER_MODULES))
    }
}
