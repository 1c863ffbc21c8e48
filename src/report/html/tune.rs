//! The page of `tune`: the verdict, the values, and each target before and after.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::study::{Chart, Measure, Row, Tone, figure, study_page, table};
use super::title;
use crate::number::{self, brief, count, percent};
use crate::report::tune::{notes, parameter_cells, status, verdict};
use crate::study::tune::{TuneVerdict, Tuned, TunedParameter, TunedTarget};

/// How many targets are drawn, and at how many places each. Those that are not met come first.
const MOST_TARGETS: usize = 100;
const MOST_PLACES: usize = 40;

/// `scenario` is the text of the scenario that was tuned.
pub(crate) fn page(tuned: &Tuned, scenario: &str) -> String {
    let mut targets: IndexMap<&str, Vec<&TunedTarget>> = IndexMap::new();
    let mut places: Vec<&TunedTarget> = tuned.targets.iter().collect();
    places.sort_by_key(|place| place.status.verdict() == TuneVerdict::Met);
    for place in places {
        targets.entry(&place.target).or_default().push(place);
    }
    let mut notes = notes(tuned);
    notes.push("`tuned.toml`, beside this page, is the scenario with the tuned values.".into());
    notes.push("A result from before the tuning rests on the search's matches, which may be few.".into());
    if targets.len() > MOST_TARGETS {
        notes.push(format!("Only {MOST_TARGETS} of {} are drawn.", count(targets.len() as u64, "target")));
    }
    let body = html! {
        p.big.good[tuned.is_met()].lost[!tuned.is_met()] { b { (verdict(tuned)) } }
        section {
            h2 { "Values" }
            (table(&["parameter", "was", "tuned", "allowed range"], tuned.parameters.iter().map(parameter_row)))
        }
        @if !targets.is_empty() {
            section {
                h2 { "Targets" }
                div.figures { @for (name, places) in targets.iter().take(MOST_TARGETS) { (target_figure(name, places)) } }
            }
        }
    };
    let subtitle = format!("The answer of `tune`, from {}.", count(tuned.matches, "match"));
    study_page(&title(scenario, "Tuned values"), &subtitle, body, &notes)
}

fn parameter_row(parameter: &TunedParameter) -> Vec<String> {
    let range = parameter.range.map(|[low, high]| format!("{} to {}", number::text(low), number::text(high)));
    parameter_cells(parameter).into_iter().chain([range.unwrap_or_default()]).collect()
}

/// One target, with a row for each place where it must hold.
fn target_figure(name: &str, places: &[&TunedTarget]) -> Markup {
    let rows = places.iter().take(MOST_PLACES).flat_map(|place| {
        let label = |when: &str| if place.at.is_empty() { when.to_owned() } else { format!("{}: {when}", place.at) };
        let before = place.was.map(|was| Row {
            label: label("before"),
            value: Some(was),
            interval: place.was_interval,
            text: None,
            tone: Tone::Muted,
        });
        let tone = if place.status.verdict() == TuneVerdict::Met { Tone::Good } else { Tone::Warning };
        let after = Row {
            label: label("tuned"),
            value: place.value,
            interval: place.interval,
            text: Some(outcome(place)),
            tone,
        };
        before.into_iter().chain([after])
    });
    let first = places[0];
    let band = (first.min.is_some() || first.max.is_some()).then_some([first.min, first.max]);
    let chart =
        Chart::Rows { measure: Measure::number(&first.metric, ""), rows: rows.collect(), band, reference: None };
    let mut note = if band.is_some() { "The shaded range is the target.".to_owned() } else { String::new() };
    if places.len() > MOST_PLACES {
        note += &format!(" Only {MOST_PLACES} of {} are drawn.", count(places.len() as u64, "place"));
    }
    figure(name, &[chart], &note)
}

/// As in `20.1, met, 2 failed`.
fn outcome(place: &TunedTarget) -> String {
    let parts = [
        place.value.map(brief),
        Some(status(place.status).to_lowercase()),
        place.missing_share.filter(|share| *share > 0.0).map(|share| format!("{} with no value", percent(share))),
        (place.failed_matches > 0).then(|| format!("{} failed", place.failed_matches)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
