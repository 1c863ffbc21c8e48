//! The candidates tried so far, and the matches that they have played.
//!
//! All play the same seeds, in rungs that double, so any two can be compared at the lower one's rung.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Problem;
use super::gauge::{Gauge, Reading};
use super::space::Spot;
use crate::error::Error;
use crate::runner::{Blocks, Job, Played, Runner, interrupt};
use crate::scenario::dial::Setting;
use crate::stats::Tally;
use crate::terminal::Progress;

/// Ends a search whose candidates cost little or nothing of the budget.
const MOST_TRIALS: usize = 5000;

/// Why a search ended early.
pub(super) enum Stop {
    Spent,
    Error(Error),
}

pub(super) type Step<T> = Result<T, Stop>;

pub(super) struct Trial {
    pub spot: Spot,
    pub settings: Arc<[Setting]>,
    /// Why it cannot be played.
    pub refusal: Option<String>,
    /// Every gauge's reading, at each rung that it has played.
    pub readings: Vec<Vec<Reading>>,
    pub searched: Record,
    /// Its matches on seeds that no search has seen.
    pub fresh: Record,
}

/// Matches on consecutive seeds.
#[derive(Default)]
pub(super) struct Record {
    pub first_seed: u64,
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

    pub fn read(&mut self, problem: &Problem) -> Vec<Reading> {
        let read =
            |gauge: &Gauge| gauge.read(self.tally(problem, gauge), &problem.plan.metrics[gauge.metric], problem.random);
        problem.gauges.iter().map(read).collect()
    }
}

pub(super) struct Trials<'a> {
    pub problem: &'a Problem<'a>,
    pub all: Vec<Trial>,
    pub matches: u64,
    /// The metrics that some match of the search has lacked.
    lacked: HashSet<usize>,
    pub runner: Runner<'a>,
    by_spot: HashMap<Vec<u64>, usize>,
    progress: Progress,
}

impl<'a> Trials<'a> {
    pub fn new(problem: &'a Problem, quiet: bool) -> Self {
        let (runner, progress) = (Runner::new(problem.plan, problem.threads), Progress::new(0, problem.budget, quiet));
        Self { problem, all: Vec::new(), matches: 0, lacked: HashSet::new(), runner, by_spot: HashMap::new(), progress }
    }

    /// The trial at a spot, new if there is none.
    pub fn at(&mut self, spot: Spot) -> Step<usize> {
        interrupt::check().map_err(Stop::Error)?;
        let key = spot.iter().map(|at| at.to_bits()).collect();
        if let Some(&known) = self.by_spot.get(&key) {
            return Ok(known);
        } else if self.all.len() == MOST_TRIALS {
            return Err(Stop::Spent);
        }
        let settings = self.problem.settings(&spot);
        let refusal = self.problem.vet(&settings).err();
        let searched = Record { first_seed: self.problem.plan.seeds.start, ..Record::default() };
        self.by_spot.insert(key, self.all.len());
        self.all.push(Trial { spot, settings, refusal, readings: Vec::new(), searched, fresh: Record::default() });
        Ok(self.all.len() - 1)
    }

    /// Whether any trial has had a missing value, by a gauge of the missing share.
    pub fn has_lacked(&self, gauge: &Gauge) -> bool {
        self.lacked.contains(&gauge.metric)
    }

    /// Brings those of these trials that can be played up to a rung.
    pub fn raise(&mut self, trials: &[usize], to_rung: usize) -> Step<()> {
        let problem = self.problem;
        for (rung, &seeds) in problem.rungs[..=to_rung].iter().enumerate() {
            let mut due = trials.to_vec();
            due.retain(|&trial| self.all[trial].refusal.is_none() && self.all[trial].readings.len() == rung);
            due.sort_unstable();
            due.dedup();
            let Some(&first) = due.first() else { continue };
            let each = u64::from(seeds - self.all[first].searched.seeds) * problem.points.len() as u64;
            let affordable = ((problem.budget - problem.reserve).saturating_sub(self.matches) / each) as usize;
            let played = &due[..affordable.min(due.len())];
            self.play(played, |trial| &mut trial.searched, seeds)?;
            for &trial in played {
                let Trial { readings, searched, .. } = &mut self.all[trial];
                readings.push(searched.read(problem));
                let lacking =
                    problem.gauges.iter().zip(&readings[rung]).filter(|(gauge, it)| gauge.is_implied && it.raw > 0.0);
                self.lacked.extend(lacking.map(|(gauge, _)| gauge.metric));
            }
            if played.len() < due.len() {
                return Err(Stop::Spent);
            }
        }
        Ok(())
    }

    /// Brings one `record` of each of these trials up to this many seeds.
    pub fn play(&mut self, trials: &[usize], record: fn(&mut Trial) -> &mut Record, seeds: u32) -> Step<()> {
        let Problem { points, metrics, plan, .. } = self.problem;
        let mut jobs = Vec::new();
        for &trial in trials {
            let (overrides, record) = (Some(self.all[trial].settings.clone()), record(&mut self.all[trial]));
            record.tallies.resize_with(points.len() * metrics.len(), Tally::default);
            let seeds = record.first_seed + u64::from(record.seeds)..record.first_seed + u64::from(seeds);
            jobs.extend(points.iter().map(|&point| Job { point, overrides: overrides.clone(), seeds: seeds.clone() }));
        }
        let digest = |parts: &mut Vec<(usize, u64, Vec<Tally>)>, played: Played| {
            let rows = played.values.chunks_exact(plan.metrics.len());
            let tallies =
                metrics.iter().map(|&metric| Tally::of(played.seeds.start, rows.clone().map(|row| row[metric])));
            parts.push((played.index, played.seeds.end - played.seeds.start, tallies.collect()));
        };
        let (all, matches, progress) = (&mut self.all, &mut self.matches, &mut self.progress);
        let outcome = self.runner.stream(jobs.into_iter(), Blocks::Packed, digest, |parts| {
            for (job, played, tallies) in parts {
                let kept =
                    &mut record(&mut all[trials[job / points.len()]]).tallies[job % points.len() * metrics.len()..];
                kept.iter_mut().zip(&tallies).for_each(|(kept, later)| kept.absorb(later));
                *matches += played;
            }
            progress.set(*matches);
            Ok(())
        });
        outcome.map_err(Stop::Error)?;
        trials.iter().for_each(|&trial| record(&mut self.all[trial]).seeds = seeds);
        Ok(())
    }
}
