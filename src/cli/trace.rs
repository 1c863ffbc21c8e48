//! `trace`

use std::path::PathBuf;

use clap::Args;

use super::options::Play;
use super::terminal;
use super::{Cli, Outcome};
use crate::cell;
use crate::error::{Error, Result};
use crate::files;
use crate::model::TraceRow;
use crate::model::engine::ModelInstance;
use crate::number;
use crate::report::picture;
use crate::runner::plan::Plan;
use crate::runner::{Job, Runner};

const COLUMNS: [&str; 9] = ["model", "time_s", "event", "subject", "x", "y", "z", "value", "detail"];

/// Replay one match: its events and then its metrics, as CSV
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim trace configs/capacity_ore.toml --point 3 --seed 7 --svg match.svg")]
pub(super) struct Trace {
    #[command(flatten)]
    play: Play,
    /// The match's seed
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..1_000_000_000_000_000))]
    seed: u64,
    /// The match's point, as numbered in the results [default: the first]
    #[arg(long, value_name = "P")]
    point: Option<u32>,
    /// Also draw the match, into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Trace {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let (scenario, context) = self.play.experiment(cli).read()?;
        let all = scenario.points();
        let points = match self.point {
            None => 0..all,
            Some(point) if (1..=all).contains(&point) => point - 1..point,
            Some(point) => return Err(Error::input(format!("--point {point}: the scenario has points 1 to {all}"))),
        };
        let plan = context.install(|| Plan::new(scenario, points))?;
        let (point, seed) = (plan.points[0], self.seed);
        let mut instances =
            (0..plan.columns.len()).map(|section| plan.instance(section, point, &[])).collect::<Result<Vec<_>>>()?;
        // The metrics come by the way that a sweep's do.
        let runner = Runner::new(&plan, &context);
        let values = runner.collect(&[Job::new(point, seed..seed + 1)])?.remove(0).values;
        runner.close()?;
        self.draw(&mut instances)?;

        let mut out = cell::row(COLUMNS);
        for (part, instance) in plan.scenario.sections.iter().zip(&mut instances) {
            instance.trace(seed)?.iter().for_each(|(time_s, row)| write_row(&mut out, part.about.name, *time_s, row));
        }
        for (column, (metric, value)) in plan.metrics.iter().zip(values).enumerate() {
            let section = plan.columns.iter().position(|columns| columns.contains(&column));
            let model = section.map_or("derived", |section| plan.scenario.sections[section].about.name);
            write_row(&mut out, model, f64::NAN, &TraceRow::new("metric").subject(&metric.name).value(value));
        }
        terminal::print(out)?;
        if !self.play.quiet {
            terminal::say(format!("Replayed seed {seed} at {}.", plan.scenario.describe_point(point)));
        }
        Ok(Outcome::Done)
    }

    fn draw(&self, instances: &mut [Box<dyn ModelInstance>]) -> Result<()> {
        let Some(path) = &self.svg else { return Ok(()) };
        let pictures: Vec<_> =
            instances.iter_mut().filter_map(|instance| instance.draw(self.seed).transpose()).collect::<Result<_>>()?;
        if pictures.is_empty() {
            return Err(Error::input("--svg: no model in this scenario draws a picture"));
        }
        files::replace(path, picture::svg(&pictures).as_bytes())
    }
}

fn write_row(out: &mut Vec<u8>, model: &str, time_s: f64, row: &TraceRow) {
    let [x, y, z] = row.position;
    let [time_s, x, y, z, value] =
        [Some(time_s), x, y, z, row.value].map(|cell| cell.map(number::text).unwrap_or_default());
    out.extend(cell::row([model, &time_s, row.event, &row.subject, &x, &y, &z, &value, &row.detail]));
}
