//! Sobol indices: how much of the variance of each metric's mean is due to each range.
//!
//! A row of the design is two independent settings of all the ranges, A and B, and for each range a blend C: A with
//! that range from B. If m is the mean result over all seeds, then over the rows
//!
//! ```text
//! variance = E[(m(A) - m(B))²] / 2
//! total    = E[(m(A) - m(C))²] / 2 / variance                  (Jansen)
//! first    = E[(m(B) - level) (m(C) - m(A))] / variance        (Saltelli)
//! ```
//!
//! A few seeds give m plus noise, and squaring that would add the noise's variance to every index. So each row has
//! two independent halves of seeds, and each product takes one factor from each: their noises multiply to zero on
//! average. Within a half all settings share the seeds, so a range that changes nothing gets exactly 0.
//!
//! The rows come from several independent scrambles of a Sobol sequence, whose spread gives the intervals.

use super::candidates;
use crate::context::Context;
use crate::error::{Diagnostic, Result};
use crate::runner::plan::Plan;
use crate::runner::{Job, Runner};
use crate::scenario::sample::sobol;
use crate::scenario::vary::ParamRange;
use crate::stats::interval::student;

const SCRAMBLES: u32 = 16;
pub(crate) const LEAST_SAMPLES: u32 = 8 * SCRAMBLES;
pub(crate) const MOST_SAMPLES: u32 = SCRAMBLES << 16;
/// The default, which is halved while it would take more matches than this.
const SAMPLES: u32 = 256 * SCRAMBLES;
const DEFAULT_MATCHES: u64 = 1_000_000;
const SEEDS: u32 = 4;
/// Bounds the memory of the rows that are played at once.
const MOST_VALUES: usize = 1 << 22;
/// Real ranges take about this many values.
const DISTINCT: u32 = 100_000;

/// What to play.
pub(crate) struct Design<'a> {
    pub plan: &'a Plan,
    pub ranges: Vec<ParamRange>,
    pub samples: u32,
    /// Seeds for each setting; 1 if nothing is random.
    pub seeds: u32,
}

/// A share of the variance, with its 95% interval; NaN if too few settings had a value.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Index {
    pub value: f64,
    pub interval: [f64; 2],
}

/// What the ranges do to one metric.
pub(crate) struct Effects {
    pub name: String,
    pub is_headline: bool,
    /// The share of matches with no value, which the indices leave out.
    pub missing_share: f64,
    /// Whether the ranges move it by more than the noise.
    pub is_moved: bool,
    /// Each range's index among the ranges, first-order index and total index, from the largest total down.
    pub ranked: Vec<(usize, Index, Index)>,
}

pub(crate) struct Study {
    pub effects: Vec<Effects>,
    pub matches: u64,
    /// How many settings could not be played, and why the first could not.
    pub refused: Option<(u64, String)>,
}

/// A metric, or whether it is missing, as the rows go by.
struct Series {
    metric: usize,
    of_missing: bool,
    /// Any constant will do, and one near the mean keeps the products small.
    level: Option<f64>,
    /// For each scramble and range, the sums of the products for the variance, first and total.
    sums: Vec<Vec<[f64; 3]>>,
    missing: u64,
}

impl<'a> Design<'a> {
    pub fn new(
        plan: &'a Plan,
        ranges: Vec<ParamRange>,
        samples: Option<u32>,
        seeds: Option<u32>,
        context: &Context,
    ) -> Result<Self> {
        let is_random = candidates::any_is_random(plan, &ranges, &plan.points, context)?;
        let seeds = if is_random { seeds.unwrap_or(SEEDS).max(2) } else { 1 };
        let mut design = Self { plan, ranges, samples: samples.unwrap_or(SAMPLES).next_multiple_of(SCRAMBLES), seeds };
        if design.values_a_row() > 8 * MOST_VALUES {
            let most = 8 * MOST_VALUES / (design.values_a_row() / seeds as usize);
            return Err(
                Diagnostic::new(format!("--seeds {seeds} is over the limit of {most} for this scenario")).into()
            );
        }
        while samples.is_none() && design.matches() > DEFAULT_MATCHES && design.samples > 4 * LEAST_SAMPLES {
            design.samples /= 2;
        }
        Ok(design)
    }

    fn settings_a_row(&self) -> usize {
        self.ranges.len() + 2
    }

    fn values_a_row(&self) -> usize {
        self.settings_a_row() * self.seeds as usize * self.plan.metrics.len()
    }

    fn matches(&self) -> u64 {
        u64::from(self.samples) * self.settings_a_row() as u64 * u64::from(self.seeds)
    }

    /// A, B and the blends of one row. With axes, the row is at one of their points, so that what is explained
    /// is the variance within points.
    fn jobs(&self, row: u32) -> impl Iterator<Item = Job> {
        let (ranges, points) = (self.ranges.len(), &self.plan.points);
        let share = |dimension: usize| sobol(row / SCRAMBLES, dimension as u32, (row % SCRAMBLES) as u16);
        let value = |side: usize, range: usize| self.ranges[range].at_share(share(side * ranges + range), DISTINCT);
        let sides = [0, 1].map(|side| (0..ranges).map(|range| value(side, range)).collect::<Vec<_>>());
        let point = points[(share(2 * ranges) * points.len() as f64) as usize];
        let first_seed = self.plan.seeds.start + u64::from(row) * u64::from(self.seeds);
        (0..self.settings_a_row()).map(move |setting| {
            let values = self.ranges.iter().enumerate().map(|(nth, range)| {
                let is_from_b = setting == 1 || setting == nth + 2;
                (range, sides[usize::from(is_from_b)][nth].clone())
            });
            let seeds = first_seed..first_seed + u64::from(self.seeds);
            Job { point, overrides: Some(candidates::settings(values)), seeds }
        })
    }

    pub fn study(&self, runner: &Runner) -> Result<Study> {
        let metrics = &self.plan.metrics;
        let kinds = (0..metrics.len()).flat_map(|metric| [(metric, false), (metric, true)]);
        let sums = vec![vec![[0.0; 3]; self.ranges.len()]; SCRAMBLES as usize];
        let mut all: Vec<Series> = (kinds.filter(|&(metric, of_missing)| !of_missing || metrics[metric].optional))
            .map(|(metric, of_missing)| Series { metric, of_missing, level: None, sums: sums.clone(), missing: 0 })
            .collect();
        let (progress, mut matches, mut refused) = (runner.context.progress(0, self.matches()), 0, None);
        let at_once = (MOST_VALUES / self.values_a_row()).clamp(1, 256);
        for first in (0..self.samples).step_by(at_once) {
            runner.context.check_cancelled()?;
            let rows = first..self.samples.min(first + at_once as u32);
            let played = self.play(runner, rows.clone().flat_map(|row| self.jobs(row)).collect(), &mut refused)?;
            matches += played.iter().map(|values| (values.len() / metrics.len()) as u64).sum::<u64>();
            for series in &mut all {
                let halves: Vec<[f64; 2]> = played.iter().map(|values| series.halves(values, metrics.len())).collect();
                series.level =
                    series.level.or(Some(mean(halves.iter().flatten().copied())).filter(|it| it.is_finite()));
                rows.clone()
                    .zip(halves.chunks(self.settings_a_row()))
                    .for_each(|(row, halves)| series.add(row, halves));
            }
            progress.set(self.matches() / u64::from(self.samples) * u64::from(rows.end));
        }
        let shown = all.iter().filter(|series| !series.of_missing || series.missing > 0);
        Ok(Study { effects: shown.map(|series| series.effects(self.plan, matches)).collect(), matches, refused })
    }

    /// Each job's values, or none for one that cannot be played.
    fn play(&self, runner: &Runner, mut jobs: Vec<Job>, refused: &mut Option<(u64, String)>) -> Result<Vec<Vec<f64>>> {
        let candidates: Vec<_> =
            jobs.iter().map(|job| (job.point, job.overrides.as_deref().unwrap_or_default())).collect();
        let verdicts = runner.context.install(|| self.plan.vet(&candidates));
        let mut is_playable = verdicts.iter().map(Result::is_ok);
        jobs.retain(|_| is_playable.next() == Some(true));
        let mut played = runner.collect(&jobs)?.into_iter();
        let values = verdicts.into_iter().map(|verdict| match verdict {
            Ok(_) => played.next().unwrap_or_default().values,
            Err(why) => {
                refused.get_or_insert((0, why)).0 += 1;
                Vec::new()
            }
        });
        Ok(values.collect())
    }
}

/// The mean of the values that are not missing.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let mut present = values.filter(|value| !value.is_nan()).peekable();
    // Summed as offsets from the first, equal values have exactly that mean however many they are.
    let first = present.peek().copied().unwrap_or(f64::NAN);
    let (sum, count) = present.fold((0.0, 0.0), |(sum, count), value| (sum + (value - first), count + 1.0));
    first + sum / count
}

impl Series {
    /// The means of each half of one setting's seeds. A lone match is both halves, as it has no noise.
    fn halves(&mut self, values: &[f64], width: usize) -> [f64; 2] {
        let column = || values.chunks_exact(width).map(|row| row[self.metric]);
        self.missing += column().filter(|value| value.is_nan()).count() as u64;
        let column = || column().map(|value| if self.of_missing { value.is_nan().into() } else { value });
        let half = values.len() / width / 2;
        [mean(column().take(half.max(1))), mean(column().skip(half))]
    }

    /// Adds a row, for each range whose blend has values, if A and B do too.
    fn add(&mut self, row: u32, halves: &[[f64; 2]]) {
        let ([a, b], level) = ([halves[0], halves[1]], self.level.unwrap_or_default());
        for (sums, c) in self.sums[(row % SCRAMBLES) as usize].iter_mut().zip(&halves[2..]) {
            let products = [
                (a[0] - b[0]) * (a[1] - b[1]),
                (b[0] - level) * (c[1] - a[1]) + (b[1] - level) * (c[0] - a[0]),
                (a[0] - c[0]) * (a[1] - c[1]),
            ];
            if products.iter().all(|product| product.is_finite()) {
                sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
            }
        }
    }

    fn effects(&self, plan: &Plan, matches: u64) -> Effects {
        let (metric, mut is_moved) = (&plan.metrics[self.metric], false);
        let missing_share = if self.of_missing { 0.0 } else { self.missing as f64 / matches as f64 };
        let indices = (0..self.sums[0].len()).map(|range| {
            let sums = |product: usize| self.sums.iter().map(move |sums| sums[range][product]);
            let (variance, [least, _]) = mean_and_interval(sums(0));
            is_moved |= least > 0.0;
            let [first, total] = [1, 2].map(|product| match () {
                () if missing_share == 1.0 => Index { value: f64::NAN, interval: [f64::NAN; 2] },
                () if sums(0).chain(sums(2)).all(|sum| sum == 0.0) => Index { value: 0.0, interval: [0.0; 2] },
                // There is no variance to share out, as far as these seeds can tell.
                () if least <= 0.0 => Index { value: 0.0, interval: [0.0, 1.0] },
                () => {
                    // A ratio's error is that of its numerator less the ratio times its denominator.
                    let value = mean(sums(product)) / variance;
                    let errors = sums(product).zip(sums(0)).map(|(above, below)| (above - value * below) / variance);
                    let interval = mean_and_interval(errors).1.map(|error| value + error);
                    Index { value: value.clamp(0.0, 1.0), interval: interval.map(|end| end.clamp(0.0, 1.0)) }
                }
            });
            (range, first, total)
        });
        let mut ranked: Vec<_> = indices.collect();
        // A tie keeps the order written.
        ranked.sort_by(|a, b| b.2.value.total_cmp(&a.2.value));
        let name = metric.missing_share_column().filter(|_| self.of_missing).unwrap_or(metric.name.to_string());
        Effects { name, is_headline: metric.headline, missing_share, is_moved, ranked }
    }
}

fn mean_and_interval(values: impl Iterator<Item = f64> + Clone) -> (f64, [f64; 2]) {
    let centre = mean(values.clone());
    let squares: f64 = values.map(|value| (value - centre) * (value - centre)).sum();
    (centre, student(centre, (squares / f64::from(SCRAMBLES - 1)).sqrt(), SCRAMBLES.into()))
}
