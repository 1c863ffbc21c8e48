//! One match, played again to show what happened in it.
//!
//! Its metrics come from the runner, as a sweep's do. Its events and pictures come from playing the same seed again
//! on each section's model.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::engine::ModelInstance;
use crate::model::{Picture, Replay, TraceRow};
use crate::runner::plan::Plan;
use crate::runner::{Job, JobResult, Runner};
use crate::scenario::Scenario;

/// What stands in place of a model's name for a metric of `[derived]`.
const DERIVED: &str = "derived";

/// One match that has been played, and can be asked for its events and pictures.
pub(crate) struct TracedMatch {
    /// The plan of its one point.
    pub plan: Plan,
    /// Counted from 0.
    pub point: u32,
    pub seed: u64,
    result: JobResult,
    /// A prepared model for each section.
    instances: Vec<Box<dyn ModelInstance>>,
}

/// An event, with its time and the section in which it happened.
pub(crate) struct TimedRow {
    pub model: &'static str,
    pub time_s: f64,
    pub row: TraceRow,
}

impl TracedMatch {
    /// Plays `seed` at a point that is numbered from 1, or by default at the first point that a sweep would play.
    pub fn play(scenario: Scenario, point: Option<u32>, seed: u64, context: &Context) -> Result<Self> {
        let count = scenario.points();
        let points = match point {
            None => 0..count,
            Some(point) if (1..=count).contains(&point) => point - 1..point,
            Some(point) => return Err(Error::input(format!("--point {point}: the scenario has points 1 to {count}"))),
        };
        let plan = Plan::for_trace(scenario, points, seed, context)?;
        let point = plan.points[0];
        let sections = 0..plan.scenario.sections.len();
        let instances = sections.map(|section| plan.instance(section, point, &[])).collect::<Result<_>>()?;

        let runner = Runner::new(&plan, context);
        let result = runner.collect(&[Job::new(point, seed..seed + 1)])?.remove(0);
        drop(runner);
        if let Some((_, failure)) = result.failures.first() {
            return Err(plan.failure_error(point, seed, failure));
        }
        Ok(Self { plan, point, seed, result, instances })
    }

    /// The events of each section in turn, in the order in which they happened.
    pub fn events(&mut self) -> Result<Vec<TimedRow>> {
        let mut events = Vec::new();
        for (part, instance) in self.plan.scenario.sections.iter().zip(&mut self.instances) {
            let model = part.about.name;
            events.extend(instance.trace(self.seed)?.into_iter().map(|(time_s, row)| TimedRow { model, time_s, row }));
        }
        Ok(events)
    }

    /// Each metric's model, name and value. The value is NaN if the match has none.
    pub fn metrics(&self) -> impl Iterator<Item = (&'static str, &str, f64)> {
        let plan = &self.plan;
        plan.metrics.iter().zip(&self.result.values).enumerate().map(|(column, (metric, &value))| {
            let section = plan.columns.iter().position(|columns| columns.contains(&column));
            let model = section.map_or(DERIVED, |section| plan.scenario.sections[section].about.name);
            (model, &*metric.name, value)
        })
    }

    /// The name of each of an outside program's text metrics, and its value if the match has one.
    pub fn texts(&self) -> impl Iterator<Item = (&str, Option<String>)> {
        let text = |code: f64| (!code.is_nan()).then(|| self.plan.text_of(code).to_string());
        self.plan
            .categories()
            .iter()
            .zip(&self.result.categories)
            .map(move |(category, &code)| (&*category.name, text(code)))
    }

    /// The pictures of the sections that draw one.
    pub fn pictures(&mut self) -> Result<Vec<Picture>> {
        let mut pictures = Vec::new();
        for instance in &mut self.instances {
            pictures.extend(instance.draw_all(self.seed)?);
        }
        Ok(pictures)
    }
}

/// The replays of one match, from those sections that make one. The point is counted from 0, and has been checked.
pub(crate) fn replays(scenario: &Scenario, point: u32, seed: u64) -> Result<Vec<Replay>> {
    let mut replays = Vec::new();
    // An outside program has no replay, and is not to be started for nothing.
    for (section, part) in scenario.sections.iter().enumerate().filter(|(_, part)| part.about.program.is_none()) {
        let mut instance = part.section.instance();
        scenario.configure(&mut *instance, section, point, &[]);
        instance.prepare().map_err(|mistakes| scenario.refuse(point, section, &mistakes.0, &*instance))?;
        replays.extend(instance.replay(seed)?);
    }
    Ok(replays)
}
