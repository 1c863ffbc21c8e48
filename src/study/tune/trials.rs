//! The candidates tried so far, and the matches that they have played.
//!
//! Every candidate starts on the same seeds, so that luck does not hide what its values change. Its later seeds may be
//! its own, so that the luck of many candidates averages out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::Problem;
use super::confirm::{FRESH_SEEDS_APART, MOST_CONFIRMATIONS};
use super::gauge::{Gauge, Reading};
use super::space::{self, Change, Spot};
use crate::context::Progress;
use crate::error::Error;
use crate::runner::{Blocks, Job, Played, Runner};
use crate::scenario::selector::Setting;
use crate::stats::Tally;

/// The trial of the scenario's own values.
pub(super) const HOME: usize = 0;

/// Why a search ended early.
pub(super) enum Stop {
    Spent,
    Error(Error),
}

pub(super) type Step<T> = Result<T, Stop>;

#[derive(Default)]
pub(super) struct Trial {
    pub spot: Spot,
    pub shares: Vec<f64>,
    pub change: Change,
    pub settings: Arc<[Setting]>,
    /// Why it cannot be played.
    pub refusal: Option<String>,
    /// Every gauge's reading of its `record`; empty until it has played.
    pub readings: Vec<Reading>,
    /// The matches that the search has learnt from, those of a failed confirmation included.
    record: Record,
    /// How many of those are on the first seeds, which all trials draw on.
    pub common_seeds: u32,
    /// How many seeds it has played in the search, and how many to be confirmed.
    pub search_seeds: u32,
    pub fresh_seeds: u32,
}

impl Trial {
    pub fn seeds(&self) -> u32 {
        self.record.seeds
    }
}

/// The matches of one candidate on some seeds.
#[derive(Default)]
pub(super) struct Record {
    pub seeds: u32,
    /// By point, and then by metric, of those that the problem watches.
    tallies: Vec<Tally>,
}

impl Record {
    pub fn tally(&mut self, problem: &Problem, gauge: &Gauge) -> &mut Tally {
        let point = problem.points.partition_point(|&point| point < gauge.point);
        let metric = problem.metrics.partition_point(|&metric| metric < gauge.metric);
        &mut self.tallies[point * problem.metrics.len() + metric]
    }

    fn read(&mut self, problem: &Problem) -> Vec<Reading> {
        let read = |gauge: &Gauge| gauge.read(self.tally(problem, gauge), &problem.plan.metrics[gauge.metric]);
        problem.gauges.iter().map(read).collect()
    }

    pub fn absorb(&mut self, later: &Self) {
        self.tallies.resize_with(later.tallies.len(), Tally::default);
        self.tallies.iter_mut().zip(&later.tallies).for_each(|(kept, later)| kept.absorb(later));
        self.seeds += later.seeds;
    }
}

pub(super) struct Trials<'a> {
    pub problem: &'a Problem<'a>,
    pub all: Vec<Trial>,
    pub matches: u64,
    /// The next seed that no trial has played, beyond those of the confirmations.
    next_own_seed: u64,
    /// The metrics that some match of the search has lacked.
    lacked: HashSet<usize>,
    pub runner: Runner<'a>,
    by_spot: HashMap<Vec<u64>, usize>,
    progress: Progress<'a>,
}

impl<'a> Trials<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut trials = Self {
            problem,
            all: Vec::new(),
            matches: 0,
            next_own_seed: problem.plan.seeds.start + (MOST_CONFIRMATIONS + 1) * FRESH_SEEDS_APART,
            lacked: HashSet::new(),
            runner: Runner::new(problem.plan, problem.context),
            by_spot: HashMap::new(),
            progress: problem.context.progress(0, problem.budget),
        };
        trials.at(problem.sliders.iter().map(|slider| slider.home).collect());
        trials
    }

    /// The trial at a spot, new if there is none.
    pub fn at(&mut self, spot: Spot) -> usize {
        let (problem, all) = (self.problem, &mut self.all);
        *self.by_spot.entry(key(&spot)).or_insert_with(|| {
            let (shares, change) = (space::shares(&problem.sliders, &spot), space::change(&problem.sliders, &spot));
            let settings = problem.settings(&spot);
            let refusal = problem.vet(&settings).err();
            all.push(Trial { spot, shares, change, settings, refusal, ..Trial::default() });
            all.len() - 1
        })
    }

    pub fn has_played(&self, spot: &[f64]) -> bool {
        self.by_spot.get(&key(spot)).is_some_and(|&trial| self.all[trial].seeds() > 0)
    }

    pub fn played(&self) -> impl Iterator<Item = (usize, &Trial)> {
        self.all.iter().enumerate().filter(|(_, trial)| trial.seeds() > 0)
    }

    /// Whether a gauge is about missing values of a metric that no match has lacked.
    pub fn is_moot(&self, gauge: &Gauge) -> bool {
        gauge.is_implied && !self.lacked.contains(&gauge.metric)
    }

    /// How many more seeds would keep all the matches within a `budget`.
    pub fn seeds_within(&self, budget: u64) -> u64 {
        budget.saturating_sub(self.matches) / self.problem.points.len() as u64
    }

    /// The seeds that the search can still afford.
    fn seeds_left(&self) -> u64 {
        self.seeds_within(self.problem.budget - self.problem.reserve)
    }

    /// Whether all that is left of the budget is kept for the last confirmation, or less.
    pub fn is_spent(&self) -> bool {
        self.seeds_left() == 0
    }

    /// Gives `more` seeds to each of these trials that can be played. It takes them from the first ones until it has
    /// `common` of those.
    pub fn extend(&mut self, trials: &[usize], more: u32, common: u32) -> Step<()> {
        self.problem.context.check_cancelled().map_err(Stop::Error)?;
        let (problem, mut left, mut batches, mut outcome) = (self.problem, self.seeds_left(), Vec::new(), Ok(()));
        for &index in trials {
            let trial = &mut self.all[index];
            let room = if trial.refusal.is_some() { 0 } else { problem.most_seeds.saturating_sub(trial.seeds()) };
            let wanted = u64::from(more.min(room));
            if wanted > left {
                outcome = Err(Stop::Spent);
            }
            let more = wanted.min(left);
            let common = more.min(common.saturating_sub(trial.common_seeds).into());
            let (first, own) = (problem.plan.seeds.start + u64::from(trial.common_seeds), self.next_own_seed);
            batches.extend([(index, first..first + common), (index, own..own + more - common)]);
            trial.common_seeds += common as u32;
            self.next_own_seed += more - common;
            left -= more;
        }
        batches.retain(|(_, seeds)| !seeds.is_empty());
        for (record, &(trial, _)) in self.play(&batches)?.iter().zip(&batches) {
            self.all[trial].search_seeds += record.seeds;
            self.learn(trial, record);
        }
        outcome
    }

    /// Every gauge's value for a trial on only the first so many seeds, which it plays again if it has gone further.
    pub fn first_results(&mut self, trial: usize, seeds: u32) -> Step<Vec<f64>> {
        let (problem, played) = (self.problem, self.all[trial].seeds());
        let (first, seeds) = (problem.plan.seeds.start, seeds.min(problem.most_seeds));
        let readings = if played <= seeds && played == self.all[trial].common_seeds {
            self.extend(&[trial], seeds - played, u32::MAX)?;
            self.all[trial].readings.clone()
        } else if u64::from(seeds) <= self.seeds_left() {
            let mut record = self.play(&[(trial, first..first + u64::from(seeds))])?.remove(0);
            self.all[trial].search_seeds += seeds;
            record.read(problem)
        } else {
            return Err(Stop::Spent);
        };
        Ok(readings.iter().map(|reading| reading.raw).collect())
    }

    /// Plays trials on seeds. Returns a record of each batch.
    pub fn play(&mut self, batches: &[(usize, Range<u64>)]) -> Step<Vec<Record>> {
        let Problem { points, metrics, plan, .. } = self.problem;
        let (mut jobs, mut records) = (Vec::new(), Vec::new());
        for (trial, seeds) in batches {
            let overrides = Some(self.all[*trial].settings.clone());
            jobs.extend(points.iter().map(|&point| Job { point, overrides: overrides.clone(), seeds: seeds.clone() }));
            let tallies = std::iter::repeat_with(Tally::default).take(points.len() * metrics.len()).collect();
            records.push(Record { seeds: (seeds.end - seeds.start) as u32, tallies });
        }
        let digest = |parts: &mut Vec<(usize, u64, Vec<Tally>)>, played: Played| {
            let rows = played.values.chunks_exact(plan.metrics.len());
            let tallies =
                metrics.iter().map(|&metric| Tally::of(played.seeds.start, rows.clone().map(|row| row[metric])));
            parts.push((played.index, played.seeds.end - played.seeds.start, tallies.collect()));
        };
        let (matches, progress) = (&mut self.matches, &self.progress);
        let outcome = self.runner.stream(jobs.into_iter(), Blocks::Packed, digest, |parts| {
            for (job, played, tallies) in parts {
                let kept = &mut records[job / points.len()].tallies[job % points.len() * metrics.len()..];
                kept.iter_mut().zip(&tallies).for_each(|(kept, later)| kept.absorb(later));
                *matches += played;
            }
            progress.set(*matches);
            Ok(())
        });
        outcome.map_err(Stop::Error)?;
        Ok(records)
    }

    /// Adds matches to what the search knows of a trial.
    pub fn learn(&mut self, trial: usize, matches: &Record) {
        let (problem, Trial { record, readings, .. }) = (self.problem, &mut self.all[trial]);
        record.absorb(matches);
        *readings = record.read(problem);
        let lacking = problem.gauges.iter().zip(readings).filter(|(gauge, it)| gauge.is_implied && it.raw > 0.0);
        self.lacked.extend(lacking.map(|(gauge, _)| gauge.metric));
    }
}

fn key(spot: &[f64]) -> Vec<u64> {
    spot.iter().map(|at| at.to_bits()).collect()
}
