//! Sobol indices: how much of the variance of each metric's mean is due to each parameter of `[tune.vary]`.
//!
//! A [`Design`] says which settings to play, a row at a time. Each metric has an [`Estimator`] that the rows are added
//! to, and whose module has the formulas.

mod estimator;
mod result;

use std::ops::Range;

use self::estimator::{Estimator, Halves, Position, SCRAMBLES, SLICES, mean};
pub use self::result::{EffectDirection, ParameterEffect, RankedMetric, Ranking, SobolIndex, VariedParameter};
use super::candidates;
use super::quantity::Quantity;
use crate::context::Context;
use crate::error::{Diagnostic, Result};
use crate::params::Value;
use crate::runner::plan::Plan;
use crate::runner::{Job, JobResult, Runner};
use crate::scenario::domain::Domain;
use crate::scenario::sample::sobol;
use crate::scenario::vary::ParamRange;

const LEAST_SAMPLES: u32 = 8 * SCRAMBLES;
const MOST_SAMPLES: u32 = SCRAMBLES << 16;
/// The default number of samples, which is halved while it would take over `DEFAULT_MATCHES`.
const DEFAULT_SAMPLES: u32 = 256 * SCRAMBLES;
/// The default is halved no further than this.
const LEAST_DEFAULT_SAMPLES: u32 = 4 * LEAST_SAMPLES;
const DEFAULT_MATCHES: u64 = 1_000_000;
const DEFAULT_SEEDS: u32 = 4;
/// The most metric values in the rows that are played at once. It bounds their results' memory.
const MOST_VALUES_AT_ONCE: usize = 1 << 22;
/// The most metric values in one row, which is always played whole. It limits `--seeds`.
const MOST_VALUES_PER_ROW: usize = 8 * MOST_VALUES_AT_ONCE;
const MOST_ROWS_AT_ONCE: usize = 256;
/// The most parameter settings in the rows that are played at once. It bounds their jobs' memory.
const MOST_SETTINGS_AT_ONCE: usize = 1 << 16;
/// A real parameter is rounded so that it takes about this many values.
const DISTINCT_VALUES: u32 = 100_000;
/// With no metric asked for, a model with at most this many has them all featured.
const FEW_METRICS: usize = 8;

/// Saltelli's sampling design: which settings of the parameters to play, and on which seeds.
pub(crate) struct Design<'a> {
    plan: &'a Plan,
    ranges: &'a [ParamRange],
    /// The number of rows.
    pub samples: u32,
    /// Seeds for each setting; 1 if nothing is random.
    pub seeds: u32,
}

/// Two independent settings of all the parameters, at one point of the scenario.
struct DesignRow {
    /// For each parameter, its value in A and in B.
    values: Vec<[Value; 2]>,
    point: u32,
    seeds: Range<u64>,
}

type RowPositions = Vec<Option<[Position; 2]>>;

/// What has been gathered of one metric, or of its missing share.
struct Series {
    quantity: Quantity,
    missing: u64,
    estimator: Estimator,
}

impl<'a> Design<'a> {
    pub fn new(
        plan: &'a Plan,
        ranges: &'a [ParamRange],
        samples: Option<u32>,
        seeds: Option<u32>,
        context: &Context,
    ) -> Result<Self> {
        if let Some(samples) = samples.filter(|samples| !(LEAST_SAMPLES..=MOST_SAMPLES).contains(samples)) {
            return Err(
                Diagnostic::new(format!("--samples {samples} is not in {LEAST_SAMPLES}..={MOST_SAMPLES}")).into()
            );
        }
        let is_random = candidates::any_is_random(plan, ranges, &plan.points, context)?;
        let seeds = if is_random { seeds.unwrap_or(DEFAULT_SEEDS).max(2) } else { 1 };
        let mut design =
            Self { plan, ranges, samples: samples.unwrap_or(DEFAULT_SAMPLES).next_multiple_of(SCRAMBLES), seeds };
        let most_seeds = MOST_VALUES_PER_ROW / design.values_per_seed();
        if seeds as usize > most_seeds {
            let message = format!("--seeds {seeds} is over the limit of {most_seeds} for this scenario");
            return Err(Diagnostic::new(message).into());
        }
        while samples.is_none() && design.matches() > DEFAULT_MATCHES && design.samples > LEAST_DEFAULT_SAMPLES {
            design.samples /= 2;
        }
        Ok(design)
    }

    pub fn matches(&self) -> u64 {
        u64::from(self.samples) * self.settings_per_row() as u64 * u64::from(self.seeds)
    }

    /// A, B, and a blend for each parameter.
    fn settings_per_row(&self) -> usize {
        self.ranges.len() + 2
    }

    /// The metric values that each seed adds to a row.
    fn values_per_seed(&self) -> usize {
        self.settings_per_row() * self.plan.metrics.len().max(1)
    }

    fn rows_at_once(&self) -> usize {
        let targets: usize = self.ranges.iter().map(|range| range.selector.targets.len()).sum();
        let by_jobs = MOST_SETTINGS_AT_ONCE / (self.settings_per_row() * targets);
        let by_results = MOST_VALUES_AT_ONCE / (self.values_per_seed() * self.seeds as usize);
        by_jobs.min(by_results).clamp(1, MOST_ROWS_AT_ONCE)
    }

    /// A row by its number. If the scenario has axes, all of a row's settings are played at one of its points, so the
    /// indices explain the variance within a point and not that between points.
    fn row(&self, row: u32) -> DesignRow {
        let (parameters, points) = (self.ranges.len(), &self.plan.points);
        let share = |dimension: usize| sobol(row / SCRAMBLES, dimension as u32, (row % SCRAMBLES) as u16);
        let values = self.ranges.iter().enumerate().map(|(nth, range)| {
            [nth, parameters + nth].map(|dimension| range.at_share(share(dimension), DISTINCT_VALUES))
        });
        let first_seed = self.plan.seeds.start + u64::from(row) * u64::from(self.seeds);
        DesignRow {
            values: values.collect(),
            point: points[(share(2 * parameters) * points.len() as f64) as usize],
            seeds: first_seed..first_seed + u64::from(self.seeds),
        }
    }

    /// A, B, and then each parameter's blend.
    fn jobs(&self, row: &DesignRow) -> impl Iterator<Item = Job> {
        (0..self.settings_per_row()).map(move |setting| {
            let values = self.ranges.iter().zip(&row.values).enumerate().map(|(nth, (range, [a, b]))| {
                let is_from_b = setting == 1 || setting == nth + 2;
                (range, if is_from_b { b.clone() } else { a.clone() })
            });
            Job { point: row.point, overrides: Some(candidates::settings(values)), seeds: row.seeds.clone() }
        })
    }

    /// Plays the design. The metrics in the `chosen` columns are featured, or with none the main ones.
    pub fn rank(&self, runner: &Runner, chosen: &[usize]) -> Result<Ranking> {
        let mut ranking = Ranking {
            parameters: self.ranges.iter().map(describe).collect(),
            metrics: Vec::new(),
            samples: self.samples,
            seeds: self.seeds,
            points: self.plan.points.len() as u32,
            matches: 0,
            failed_matches: 0,
            too_many_failed: false,
            refused_settings: 0,
            refused_example: None,
            dir: Default::default(),
        };
        let mut all_series = self.series();
        let slicers: Vec<Slicer> = self.ranges.iter().map(Slicer::new).collect();
        let progress = runner.context.progress(0, self.matches());
        for first in (0..self.samples).step_by(self.rows_at_once()) {
            runner.context.check_cancelled()?;
            let numbers = first..self.samples.min(first + self.rows_at_once() as u32);
            let rows: Vec<DesignRow> = numbers.clone().map(|number| self.row(number)).collect();
            let played = self.play(runner, &rows, &mut ranking)?;
            let positions: Vec<_> = rows.iter().map(|row| row.positions(&slicers)).collect();
            for series in &mut all_series {
                series.add_rows(self, first, &played, &positions);
            }
            progress.set(self.matches() / u64::from(self.samples) * u64::from(numbers.end));
        }
        all_series.retain(|series| !series.quantity.of_missing || series.missing > 0);
        let is_featured = |metric: usize| match chosen {
            [] if all_series.len() <= FEW_METRICS || !self.plan.metrics.iter().any(|metric| metric.headline) => true,
            [] => self.plan.metrics[metric].headline,
            _ => chosen.contains(&metric),
        };
        let ranked =
            all_series.iter().map(|series| series.ranked(self, ranking.matches, is_featured(series.quantity.metric)));
        ranking.metrics = ranked.collect();
        let attempted = ranking.matches + ranking.failed_matches;
        ranking.too_many_failed = !self.plan.scenario.run.allows_failures(ranking.failed_matches, attempted);
        Ok(ranking)
    }

    fn series(&self) -> Vec<Series> {
        let metrics = &self.plan.metrics;
        let numeric = Quantity::all(metrics).filter(|quantity| !metrics[quantity.metric].is_text);
        numeric.map(|quantity| Series { quantity, missing: 0, estimator: Estimator::new(self.ranges.len()) }).collect()
    }

    /// The matches of each setting of these rows, or none for one that cannot be played. It counts them in `ranking`.
    fn play(&self, runner: &Runner, rows: &[DesignRow], ranking: &mut Ranking) -> Result<Vec<JobResult>> {
        let jobs: Vec<Job> = rows.iter().flat_map(|row| self.jobs(row)).collect();
        let candidates: Vec<_> =
            jobs.iter().map(|job| (job.point, job.overrides.as_deref().unwrap_or_default())).collect();
        let verdicts = runner.context.install(|| self.plan.vet(&candidates));
        let playable = jobs.into_iter().zip(&verdicts).filter_map(|(job, verdict)| verdict.is_ok().then_some(job));
        let mut played = runner.collect(&playable.collect::<Vec<_>>())?.into_iter();
        let mut results = Vec::new();
        for verdict in verdicts {
            if let Err(why) = verdict {
                ranking.refused_settings += 1;
                ranking.refused_example.get_or_insert(why);
                results.push(JobResult::default());
            } else if let Some(mut result) = played.next() {
                let failed = result.failures.len() as u64;
                ranking.failed_matches += failed;
                ranking.matches += u64::from(self.seeds) - failed;
                // The settings of a row must share their seeds, so one that lacks a seed is left out.
                if failed > 0 {
                    result.values.clear();
                }
                results.push(result);
            }
        }
        Ok(results)
    }
}

fn describe(range: &ParamRange) -> VariedParameter {
    let listed = if let Domain::Listed(values) = &range.domain { &values[..] } else { &[] };
    let ends = [0.0, 1.0].map(|share| range.at_share(share, u32::MAX));
    let numbers: Option<Vec<f64>> = listed.iter().chain(&ends).map(Value::number).collect();
    let extremes = |[low, high]: [f64; 2], number: f64| [low.min(number), high.max(number)];
    VariedParameter {
        name: range.selector.name.clone(),
        unit: range.selector.unit().into(),
        range: numbers.map(|numbers| numbers.into_iter().fold([f64::NAN; 2], extremes)),
        values: listed.iter().map(Value::to_string).collect(),
    }
}

/// Cuts a parameter's values into slices that are drawn about equally often, from the least to the greatest.
struct Slicer {
    /// The least value of each slice but the first.
    edges: Vec<f64>,
}

impl Slicer {
    fn new(range: &ParamRange) -> Self {
        let shares = (0..64).map(|nth| (f64::from(nth) + 0.5) / 64.0);
        let mut values: Vec<f64> =
            shares.filter_map(|share| Self::sort_key(&range.at_share(share, DISTINCT_VALUES))).collect();
        values.sort_by(f64::total_cmp);
        Self { edges: (1..SLICES).filter_map(|slice| values.get(slice * values.len() / SLICES).copied()).collect() }
    }

    /// A number that puts a value in order, if it has an order.
    fn sort_key(value: &Value) -> Option<f64> {
        if let Value::Flag(flag) = value { Some(f64::from(*flag)) } else { value.number() }
    }

    fn positions(&self, [a, b]: &[Value; 2]) -> Option<[Position; 2]> {
        let position = |value| Position { slice: self.edges.partition_point(|&edge| edge <= value), value };
        Some([Self::sort_key(a)?, Self::sort_key(b)?].map(position))
    }
}

impl DesignRow {
    /// For each parameter that has an order, where its values in A and in B lie in its range.
    fn positions(&self, slicers: &[Slicer]) -> RowPositions {
        slicers.iter().zip(&self.values).map(|(slicer, values)| slicer.positions(values)).collect()
    }
}

impl Series {
    /// Adds consecutive rows from number `first_row`. `played` has the matches of each of their settings in turn.
    fn add_rows(&mut self, design: &Design, first_row: u32, played: &[JobResult], positions: &[RowPositions]) {
        let halves: Vec<Halves> = played.iter().map(|job| self.halves(job, design.plan.metrics.len())).collect();
        self.estimator.centre_on(&halves);
        for ((row, settings), positions) in (first_row..).zip(halves.chunks(design.settings_per_row())).zip(positions) {
            self.estimator.add(row, settings, positions);
        }
    }

    /// The means over each half of one setting's seeds. A lone match is both halves, as it has no noise.
    fn halves(&mut self, job: &JobResult, width: usize) -> Halves {
        let column = || job.values.chunks_exact(width).map(|row| row[self.quantity.metric]);
        self.missing += column().filter(|value| value.is_nan()).count() as u64;
        let values = || column().map(|value| self.quantity.of_match(value));
        let half = job.values.len() / width / 2;
        [mean(values().take(half.max(1))), mean(values().skip(half))]
    }

    fn ranked(&self, design: &Design, matches: u64, featured: bool) -> RankedMetric {
        let missing_share = if self.quantity.of_missing { 0.0 } else { self.missing as f64 / matches.max(1) as f64 };
        let effects = design.ranges.iter().enumerate().map(|(nth, range)| {
            let [first_order, total] = self.estimator.indices(nth).map(|index| (missing_share < 1.0).then_some(index));
            let (direction, curve) = (self.estimator.direction(nth), self.estimator.curve(nth));
            ParameterEffect { parameter: range.selector.name.clone(), first_order, total, direction, curve }
        });
        let mut effects: Vec<_> = effects.collect();
        let total = |effect: &ParameterEffect| effect.total.map_or(0.0, |index| index.value);
        // A tie keeps the order written.
        effects.sort_by(|a, b| total(b).total_cmp(&total(a)));
        let name = self.quantity.name(&design.plan.metrics);
        RankedMetric { name, featured, missing_share, moved: self.estimator.is_moved(), effects }
    }
}
