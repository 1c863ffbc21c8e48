//! `trace`: replays one match.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Experiment;
use crate::error::{Error, Result};
use crate::report::{picture, replay};
use crate::study::trace::{TimedRow, TracedMatch, replays};
use crate::{cell, external, files, number, results};

const COLUMNS: [&str; 9] = ["model", "time_s", "event", "subject", "x", "y", "z", "value", "detail"];

/// Which match [`Experiment::trace`] plays, and which files it writes.
#[derive(Debug, Clone)]
#[must_use]
pub struct TraceOptions {
    seed: u64,
    point: Option<u32>,
    svg: Option<PathBuf>,
    html: Option<PathBuf>,
}

impl TraceOptions {
    /// The match on this seed, at the scenario's first point.
    pub fn seed(seed: u64) -> Self {
        Self { seed, point: None, svg: None, html: None }
    }

    /// Plays it at this point, numbered from 1 as in the results.
    pub fn point(self, point: impl Into<Option<u32>>) -> Self {
        Self { point: point.into(), ..self }
    }

    /// Also draws the match into this SVG file.
    pub fn svg(self, path: impl Into<PathBuf>) -> Self {
        Self { svg: Some(path.into()), ..self }
    }

    /// Also writes a replay into this HTML file, which needs nothing else to play.
    pub fn html(self, path: impl Into<PathBuf>) -> Self {
        Self { html: Some(path.into()), ..self }
    }
}

/// All that happened in one match.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The match's point, numbered from 1.
    pub point: u32,
    /// That point in words, with its value on each axis.
    pub point_description: String,
    /// The match's seed.
    pub seed: u64,
    /// The events of each model in turn, in the order in which they happened.
    pub events: Vec<TraceEvent>,
    /// The match's metrics, as in its row of `matches.csv`.
    pub metrics: Vec<TraceMetric>,
    /// False for an outside program that is known not to repeat. This is then not the match that a sweep stored.
    pub repeatable: bool,
}

/// Something that happened in a match. Each model's page of the manual lists its events.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TraceEvent {
    /// The scenario's section in which it happened.
    pub model: &'static str,
    /// When, if it has a time.
    pub time_s: Option<f64>,
    /// Its kind, such as `deposit`.
    pub event: &'static str,
    /// Who or what it happened to.
    pub subject: String,
    /// Where, as x, y and z, for as many of those as apply.
    pub position: [Option<f64>; 3],
    /// The amount involved.
    pub value: Option<f64>,
    /// Anything else, in words.
    pub detail: String,
}

/// One metric of a match.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TraceMetric {
    /// The scenario's section that measured it, or `derived`.
    pub model: &'static str,
    /// Its name.
    pub name: String,
    /// Its value, if it is a number and the match has one.
    pub value: Option<f64>,
    /// Its value, if it is text and the match has one.
    pub text: Option<String>,
}

impl Experiment {
    /// Plays one match again, and returns its events and metrics. An outside program's log goes to the listener, as
    /// [`Event::GameLog`](crate::Event::GameLog).
    pub fn trace(&self, options: &TraceOptions) -> Result<Trace> {
        let (scenario, context) = self.read()?;
        let outputs = [("--svg", options.svg.as_ref()), ("--html", options.html.as_ref())];
        super::refuse_outputs_over(&outputs, self.inputs(&scenario)?)?;
        let mut traced = TracedMatch::play(scenario, options.point, options.seed, &context)?;
        let events = traced.events()?.into_iter().map(TraceEvent::new).collect();
        if let Some(path) = &options.svg {
            write_svg(&mut traced, path)?;
        }
        if let Some(path) = &options.html {
            write_html(&traced, path)?;
        }
        let metrics = traced.metrics().map(|(model, name, value)| TraceMetric {
            model,
            name: name.into(),
            value: number::present(value),
            text: None,
        });
        let texts = traced.texts().map(|(name, text)| TraceMetric {
            model: external::NAME,
            name: name.into(),
            value: None,
            text,
        });
        let is_unrepeatable =
            traced.plan.scenario.run.repeatable == Some(false) || results::was_found_unrepeatable(&traced.plan);
        Ok(Trace {
            point: traced.point + 1,
            point_description: traced.plan.scenario.describe_point(traced.point),
            seed: traced.seed,
            events,
            metrics: metrics.chain(texts).collect(),
            repeatable: traced.plan.outside.is_none() || !is_unrepeatable,
        })
    }
}

fn write_svg(traced: &mut TracedMatch, path: &Path) -> Result<()> {
    let pictures = traced.pictures()?;
    if pictures.is_empty() {
        return Err(Error::input("--svg: no model in this scenario draws a picture"));
    }
    files::replace(path, picture::svg(&pictures).as_bytes())
}

fn write_html(traced: &TracedMatch, path: &Path) -> Result<()> {
    let scenario = &traced.plan.scenario;
    let replays = replays(scenario, traced.point, traced.seed)?;
    if replays.is_empty() {
        return Err(Error::input("--html: no model in this scenario makes a replay"));
    }
    let name = scenario.source.path.file_name().unwrap_or_default().display();
    let subtitle = format!("Seed {} at {}.", traced.seed, scenario.describe_point(traced.point));
    files::replace(path, replay::html(&format!("A match of {name}"), &subtitle, &replays).as_bytes())
}

impl TraceEvent {
    fn new(TimedRow { model, time_s, row }: TimedRow) -> Self {
        Self {
            model,
            time_s: number::present(time_s),
            event: row.event,
            subject: row.subject,
            position: row.position,
            value: row.value,
            detail: row.detail,
        }
    }
}

impl Trace {
    /// The CSV that the `trace` command prints: a row for each event, and then one for each metric.
    pub fn to_csv(&self) -> Vec<u8> {
        let text = |value: Option<f64>| value.map(number::text).unwrap_or_default();
        let mut csv = cell::row(COLUMNS);
        for TraceEvent { model, time_s, event, subject, position, value, detail } in &self.events {
            let [x, y, z] = position.map(text);
            csv.extend(cell::row([*model, &text(*time_s), event, subject, &x, &y, &z, &text(*value), detail]));
        }
        for TraceMetric { model, name, value, text: detail } in &self.metrics {
            let detail = detail.as_deref().unwrap_or_default();
            csv.extend(cell::row([model, "", "metric", name, "", "", "", &text(*value), detail]));
        }
        csv
    }
}
