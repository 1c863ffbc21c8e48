//! Replays of the matches that a reader is most likely to want.

use serde::Serialize;

use super::packed::ByteBudget;
use super::points::{MetricData, Points};
use super::prepared_instance;
use crate::model::Better;
use crate::model::engine::Playable;
use crate::number;
use crate::report::replay::ReplayData;
use crate::scenario::Scenario;
use crate::study::findings::Findings;

const MOST_REPLAYS: usize = 6;
/// Recording a match costs about as much as playing this many, so a short run gets fewer replays.
const MATCHES_PER_REPLAY: u64 = 30;
/// A match with more events than this is not recorded. An event usually adds 20 to 45 bytes to the page, so its replay
/// would be too large, and finding that out would take about 200 bytes of memory for each event.
const MOST_EVENTS: usize = 500_000;

#[derive(Serialize)]
pub(super) struct EmbeddedReplay {
    /// Numbered from 1.
    point: u32,
    seed: u64,
    /// Why it was chosen, as in `A typical match where ttk_s is best`.
    role: String,
    /// The metrics of the model that it shows.
    metrics: Vec<String>,
    replay: ReplayData,
}

/// A match that is worth watching for the sake of one metric.
struct NotableMatch<'a> {
    metric: &'a MetricData,
    row: usize,
    role: String,
    /// The statistics that hold its seed and its value.
    statistics: [&'static str; 2],
}

enum Recording {
    Made { metrics: Vec<String>, replay: ReplayData },
    TooManyEvents,
}

/// As many notable matches as fit.
pub(super) fn replays(
    scenario: &Scenario,
    findings: &Findings,
    points: &Points,
    budget: &mut ByteBudget,
) -> Vec<EmbeddedReplay> {
    let most = MOST_REPLAYS.min(1 + (findings.matches / MATCHES_PER_REPLAY) as usize);
    let mut embedded: Vec<EmbeddedReplay> = Vec::new();
    for NotableMatch { metric, row, role, statistics } in notable_matches(findings, points) {
        let [seed, value] = statistics.map(|name| metric.statistics.get(name).map_or(f64::NAN, |it| it.number(row)));
        let point = points.kept[row].point;
        let is_same =
            |it: &EmbeddedReplay| (it.point, it.seed) == (point + 1, seed as u64) && it.metrics.contains(&metric.name);
        if seed.is_nan() || embedded.iter().any(is_same) {
            continue;
        }
        let (metrics, replay) = match record(scenario, point, seed as u64, &metric.name, value) {
            Some(Recording::Made { metrics, replay }) => (metrics, replay),
            Some(Recording::TooManyEvents) => break,
            None => continue,
        };
        let next = EmbeddedReplay { point: point + 1, seed: seed as u64, role, metrics, replay };
        // Stop at the first that does not fit: the others are likely to be as large, and so slow to record.
        if !budget.spend_on(&next) {
            break;
        }
        embedded.push(next);
        if embedded.len() == most {
            break;
        }
    }
    embedded
}

/// For each headline, a typical match at each end of its ranking; and after all those, its extreme matches.
fn notable_matches<'a>(findings: &Findings, points: &'a Points) -> Vec<NotableMatch<'a>> {
    let (mut typical, mut extreme) = (Vec::new(), Vec::new());
    for metric in &points.metrics {
        let Some(ranking) = findings.headlines.iter().find(|it| Some(it.metric) == metric.index) else { continue };
        let ranked = ranking.points();
        let [low, high] = match metric.better {
            Some(Better::Low) => ["best", "worst"],
            Some(Better::High) => ["worst", "best"],
            None => ["lowest", "highest"],
        };
        let mut ends = [(ranked.last(), high, ["max_seed", "max"]), (ranked.first(), low, ["min_seed", "min"])];
        if metric.better == Some(Better::Low) {
            ends.reverse();
        }
        for (point, end, statistics) in ends {
            let Some(row) = point.and_then(|point| points.row_of(*point)) else { continue };
            let role = match ranked.len() {
                1 => format!("A typical match for {}", metric.name),
                _ => format!("A typical match where {} is {end}", metric.name),
            };
            typical.push(NotableMatch { metric, row, role, statistics: ["typical_seed", "typical"] });
            let role = format!("The {end} match for {}", metric.name);
            extreme.extend((!metric.is_share).then_some(NotableMatch { metric, row, role, statistics }));
        }
    }
    typical.into_iter().chain(extreme).collect()
}

/// The metrics and the replay of the model that measures `metric`. There is none if the match no longer gives the
/// `stored` value, as when the folder is from a version with other rules.
fn record(scenario: &Scenario, point: u32, seed: u64, metric: &str, stored: f64) -> Option<Recording> {
    scenario.sections.iter().enumerate().find_map(|(section, part)| {
        let mut instance = prepared_instance(scenario, section, point)?;
        let metrics = part.about.metrics.iter().cloned().chain(instance.extra_metrics());
        let names: Vec<String> = metrics.map(|metric| metric.name.into_owned()).collect();
        let column = names.iter().position(|name| name == metric)?;
        let Playable::Rust(model) = instance.playable() else { return None };
        let mut row = vec![0.0; names.len()];
        let mut events = 0;
        model.play(seed, &mut row, Some(&mut |_, _| events += 1));
        if number::round(row[column]) != stored {
            return None;
        }
        if events > MOST_EVENTS {
            return Some(Recording::TooManyEvents);
        }
        Some(Recording::Made { metrics: names, replay: ReplayData::new(&instance.replay(seed).ok()??) })
    })
}
