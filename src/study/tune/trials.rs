//! The candidates tried so far, and what their matches have shown.

use std::collections::{BTreeSet, HashMap};

use super::matches::Matches;
use super::problem::Problem;
use super::space::{self, Candidate};
use super::statistic::{Kind, Observation, TargetStatistic};

/// The trial of the scenario's own values.
pub(super) const ORIGINAL: usize = 0;

#[derive(Default)]
pub(super) struct Trial {
    pub candidate: Candidate,
    pub coordinates: Vec<f64>,
    /// Why it is passed over: it cannot be played, or too many of its matches failed.
    pub refusal: Option<String>,
    /// The matches that the search has learnt from, those of a confirmation that did not pass included.
    pub matches: Matches,
    /// Each statistic on those matches. Empty until it has played.
    pub observations: Vec<Observation>,
    pub failed_confirmation: bool,
    /// That of the matches by which the search tells whether a change does anything, if it has played them.
    pub checksum: Option<u64>,
    /// How many seeds it has played in the search, and how many to be confirmed.
    pub search_seeds: u32,
    pub fresh_seeds: u32,
}

pub(super) struct Trials<'a> {
    pub problem: &'a Problem<'a>,
    pub all: Vec<Trial>,
    /// The seeds that all trials together have played, and how many of their matches failed.
    pub spent_seeds: u32,
    pub failed_matches: u64,
    pub failed_confirmations: u32,
    /// The families of statistics that have ever been other than 0.
    nonzero: BTreeSet<(usize, Kind)>,
    by_candidate: HashMap<Vec<u64>, usize>,
}

impl<'a> Trials<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let (all, spent_seeds, failed_matches, failed_confirmations, nonzero, by_candidate) = Default::default();
        let mut trials =
            Self { problem, all, spent_seeds, failed_matches, failed_confirmations, nonzero, by_candidate };
        trials.at(problem.dimensions.iter().map(|dimension| dimension.original).collect());
        trials
    }

    /// The trial of a candidate, which is added if there is none.
    pub fn at(&mut self, candidate: Candidate) -> usize {
        let (problem, all) = (self.problem, &mut self.all);
        *self.by_candidate.entry(bits(&candidate)).or_insert_with(|| {
            all.push(Trial {
                coordinates: space::coordinates(&problem.dimensions, &candidate),
                refusal: problem.refusal(&candidate),
                candidate,
                ..Trial::default()
            });
            all.len() - 1
        })
    }

    /// The trial of a candidate, if it has been played.
    pub fn played_at(&self, candidate: &[f64]) -> Option<usize> {
        self.by_candidate.get(&bits(candidate)).copied().filter(|&trial| self.all[trial].matches.seeds > 0)
    }

    pub fn played(&self) -> impl Iterator<Item = (usize, &Trial)> {
        self.all.iter().enumerate().filter(|(_, trial)| trial.matches.seeds > 0)
    }

    /// Whether a statistic is worth modelling. Missing values and failures are not, until some match has shown them.
    pub fn is_relevant(&self, statistic: &TargetStatistic) -> bool {
        statistic.kind == Kind::Target || self.nonzero.contains(&statistic.family())
    }

    /// Whether any match of the search has lacked the metric of a case's target.
    pub fn has_lacked_values(&self, case: usize) -> bool {
        self.nonzero.contains(&(self.problem.cases[case].band, Kind::MissingShare))
    }

    /// The least and greatest values that any candidate gave at a case's one point, if seeds have ever changed them.
    pub fn range_seen(&self, case: usize) -> Option<[f64; 2]> {
        let target = &self.problem.cases[case];
        let (point, metric) = (target.case.single_point()?, self.problem.bands[target.band].metric);
        let widen = |[least, greatest]: [f64; 2], &value: &f64| [least.min(value), greatest.max(value)];
        let range_of =
            |trial: &Trial| trial.matches.values(self.problem, point, metric).by_seed.iter().fold([f64::NAN; 2], widen);
        let ranges: Vec<[f64; 2]> = self.played().map(|(_, trial)| range_of(trial)).collect();
        ranges
            .iter()
            .any(|[least, greatest]| least < greatest)
            .then(|| ranges.iter().flatten().fold([f64::NAN; 2], widen))
    }

    /// The seeds that the search can still afford, leaving those reserved for confirmation.
    pub fn search_seeds_left(&self) -> u32 {
        (self.problem.budget_seeds - self.problem.reserved_seeds).saturating_sub(self.spent_seeds)
    }

    /// Adds matches to what the search knows of a trial.
    pub fn learn(&mut self, trial: usize, matches: &Matches) {
        let (problem, trial) = (self.problem, &mut self.all[trial]);
        trial.matches.append(matches);
        let measured = trial.matches.measure(problem, problem.is_random);
        trial.observations =
            problem.statistics.iter().map(|it| it.observe(problem, &trial.matches, &measured)).collect();
        let nonzero = problem.statistics.iter().zip(&trial.observations).filter(|(_, seen)| seen.value > 0.0);
        self.nonzero.extend(nonzero.map(|(statistic, _)| statistic.family()));
        // One failure in a few seeds does not show that an allowance of 5% is passed, so count at least 100.
        let seeds = if problem.is_random { trial.matches.seeds.max(problem.most_seeds.min(100)) } else { 1 };
        if !problem.plan.scenario.run.allows_failures(trial.matches.most_failures(), seeds.into()) {
            trial.refusal = trial.matches.failure.clone();
        }
    }
}

pub(super) fn bits(candidate: &[f64]) -> Vec<u64> {
    candidate.iter().map(|number| number.to_bits()).collect()
}
