//! Turns a finished search into its result.

use indexmap::IndexMap;

use super::confirmation::Confirmation;
use super::problem::Problem;
use super::result::{TargetStatus, TuneBasis, TuneVerdict, Tuned, TunedParameter, TunedTarget};
use super::search::Search;
use super::space::Dimension;
use super::statistic::Kind;
use super::trials::{ORIGINAL, Trials};
use crate::error::Error;
use crate::scenario::band::Stat;
use crate::scenario::selector::Setting;
use crate::study::candidates::{self, to_json};
use crate::study::matchups::find_cycle;
use crate::{cell, number};

pub(crate) struct Answer {
    pub tuned: Tuned,
    /// What the chosen values change.
    pub settings: Vec<Setting>,
    pub trials_csv: Vec<u8>,
    /// What cut the search short. `tuned` then holds its best values so far.
    pub interruption: Option<Error>,
    /// How many matches were played at a time, round by round.
    pub rounds: Vec<u64>,
}

impl Answer {
    pub(super) fn of(search: &Search, best: usize) -> Self {
        let (trials, problem) = (&search.trials, search.trials.problem);
        let values = || problem.dimensions.iter().zip(trials.all[best].candidate.iter().copied());
        let parameters: Vec<_> = values().map(|(dimension, number)| parameter(dimension, number)).collect();
        let changed = values().zip(&parameters).filter(|(_, parameter)| parameter.changed);
        let settings = candidates::settings(changed.map(|((it, number), _)| (&it.range, it.value(number)))).to_vec();
        let refusals = || trials.all.iter().flat_map(|trial| &trial.refusal);
        let mut tuned = Tuned {
            verdict: TuneVerdict::Interrupted,
            parameters,
            targets: Vec::new(),
            basis: TuneBasis::Unconfirmed,
            earlier_confirmations: 0,
            matches: problem.matches_in(trials.spent_seeds),
            failed_matches: trials.failed_matches,
            candidates: trials.all.len() as u32,
            passed_over: refusals().count() as u32,
            passed_over_example: refusals().next().cloned(),
            budget_spent: search.budget_spent,
            budget_to_settle: None,
            seeds_to_settle: None,
            seeds_asked: problem.seeds_asked.filter(|_| problem.is_random),
            cycle: Vec::new(),
            dir: Default::default(),
        };
        if let Some(confirmation) = search.confirmation() {
            add_confirmation(&mut tuned, trials, confirmation);
        }
        Self { tuned, settings, trials_csv: trials_csv(trials, best), interruption: None, rounds: Vec::new() }
    }
}

fn parameter(dimension: &Dimension, number: f64) -> TunedParameter {
    let (selector, value) = (&dimension.range.selector, dimension.value(number));
    let is_own =
        selector.own().is_some_and(|own| own == value || own.number().is_some_and(|own| Some(own) == value.number()));
    TunedParameter {
        name: selector.name.clone(),
        was: selector.own().as_ref().map(to_json),
        tuned: to_json(&value),
        changed: !is_own,
        is_factor: selector.scales,
        range: value.number().map(|_| [dimension.low, dimension.high]),
    }
}

fn add_confirmation(tuned: &mut Tuned, trials: &Trials, confirmation: &Confirmation) {
    let (problem, seeds) = (trials.problem, confirmation.matches.seeds);
    tuned.earlier_confirmations = trials.failed_confirmations;
    tuned.basis = match problem.is_random {
        false => TuneBasis::Exact,
        true if problem.plan.ignores_seed() => TuneBasis::SeedIgnored,
        true => TuneBasis::FreshSeeds { first: confirmation.first_seed, count: seeds },
    };
    tuned.targets = targets(trials, confirmation, tuned.basis);
    let has = |verdict: &TuneVerdict| tuned.targets.iter().any(|target| target.status.verdict() == *verdict);
    tuned.verdict = [TuneVerdict::NotMet, TuneVerdict::Inconclusive].into_iter().find(has).unwrap_or(TuneVerdict::Met);
    if tuned.verdict == TuneVerdict::NotMet {
        tuned.cycle = cycle(problem, &tuned.targets).unwrap_or_default();
    } else if tuned.verdict == TuneVerdict::Inconclusive && tuned.basis != TuneBasis::SeedIgnored {
        let needed = confirmation.seeds_to_settle(trials);
        // The search needs about as many matches again to aim as precisely, and may take more than one confirmation.
        tuned.budget_to_settle = Some(round_up((6 * problem.matches_in(needed)).max(2 * tuned.matches)));
        tuned.seeds_to_settle = Some(round_up(needed.into()));
    }
}

/// Rounds up to two significant digits.
fn round_up(count: u64) -> u64 {
    count.next_multiple_of(10u64.pow(count.max(10).ilog10() - 1))
}

fn targets(trials: &Trials, confirmation: &Confirmation, basis: TuneBasis) -> Vec<TunedTarget> {
    let (problem, plan, fresh) = (trials.problem, trials.problem.plan, &confirmation.matches);
    let is_random = matches!(basis, TuneBasis::FreshSeeds { .. });
    let original = Some(&trials.all[ORIGINAL].matches).filter(|matches| matches.seeds > 0);
    let before =
        if confirmation.trial == ORIGINAL { Some(fresh) } else { original }.map(|it| it.measure(problem, is_random));
    let finite = |value: f64| value.is_finite().then_some(value);
    let interval = |[low, high]: [f64; 2]| Some([finite(low)?, finite(high)?].map(number::round));
    let mut targets = Vec::new();
    for (index, (target, measured)) in problem.cases.iter().zip(fresh.measure(problem, is_random)).enumerate() {
        let (band, was) = (&problem.bands[target.band], before.as_ref().map(|before| before[index]));
        let failures =
            || target.case.points().map(|point| fresh.values(problem, point, band.metric).failed.len() as u64);
        let status = match confirmation.status(trials, index, &measured) {
            _ if failures().any(|failed| !plan.scenario.run.allows_failures(failed, fresh.seeds.into())) => {
                TargetStatus::MatchesFailed
            }
            // One match gives no win rate, unless the user has said that one seed is all that the game needs.
            TargetStatus::Met if basis == TuneBasis::SeedIgnored && band.is_in_points() && fresh.seeds > 1 => {
                TargetStatus::Inconclusive
            }
            status => status,
        };
        targets.push(TunedTarget {
            target: band.describe(plan),
            metric: plan.metrics[band.metric].name.to_string(),
            point: target.case.single_point().map(|point| point + 1),
            at: if plan.scenario.axes.is_empty() { String::new() } else { band.describe_case(&target.case, plan) },
            min: finite(band.min),
            max: finite(band.max),
            value: finite(measured.evidence.value),
            interval: interval(measured.interval),
            was: was.and_then(|was| finite(was.evidence.value)),
            was_interval: was.and_then(|was| interval(was.interval)),
            missing_share: plan.metrics[band.metric].optional.then_some(measured.missing_share),
            failed_matches: failures().sum::<u64>() as u32,
            status,
        });
    }
    targets
}

/// Contestants that each clearly beat the next, and the last the first, in a table where some matchup is not met.
fn cycle(problem: &Problem, targets: &[TunedTarget]) -> Option<Vec<String>> {
    let contestants = &problem.plan.scenario.matchups.as_ref()?.contestants;
    let count = contestants.len();
    // The seats are the last two axes, so each table is a run of count² points, with the contestant's row first.
    let matchups = problem.cases.iter().zip(targets).filter(|(target, _)| {
        problem.bands[target.band].stat == Stat::Matchup && problem.bands[target.band].relation.is_none()
    });
    let by_point: IndexMap<usize, &TunedTarget> =
        matchups.filter_map(|(target, result)| Some((target.case.points().next()? as usize, result))).collect();
    let is_unmet = |point: &usize| by_point.get(point).is_some_and(|it| it.status.verdict() == TuneVerdict::NotMet);
    by_point.keys().filter(|point| is_unmet(point)).find_map(|point| {
        let point_of = |winner: usize, loser: usize| point - point % (count * count) + winner * count + loser;
        let cycle = find_cycle(count, |winner, loser| {
            let result = by_point.get(&point_of(winner, loser))?;
            let least = result.interval.map_or(result.value?, |[low, _]| low);
            (least > 0.5).then_some(least - 0.5)
        })?;
        let mut wins = cycle.iter().zip(cycle.iter().cycle().skip(1)).map(|(&winner, &loser)| point_of(winner, loser));
        wins.any(|point| is_unmet(&point)).then(|| cycle.iter().map(|&it| contestants[it].clone()).collect())
    })
}

/// A row for each candidate, with its results on the seeds of the search.
fn trials_csv(trials: &Trials, best: usize) -> Vec<u8> {
    let (problem, mut columns) = (trials.problem, IndexMap::new());
    for (index, statistic) in problem.statistics.iter().enumerate().filter(|(_, it)| it.kind != Kind::FailureShare) {
        let (band, case) = (&problem.bands[statistic.band], &problem.cases[statistic.case].case);
        let stat = if statistic.kind == Kind::Target { band.stat } else { Stat::MissingShare };
        let stat = if stat == Stat::Mean { String::new() } else { format!("_{stat}") };
        let place = match case.single_point() {
            Some(_) if problem.points.len() == 1 => String::new(),
            Some(point) => format!("_at_point_{}", point + 1),
            None => format!("_of_target_{} ({})", statistic.band + 1, band.describe_case(case, problem.plan)),
        };
        columns.insert(format!("{}{stat}{place}", problem.plan.metrics[band.metric].name), index);
    }
    let parameters = problem.dimensions.iter().map(|dimension| &*dimension.range.selector.name);
    let header = ["trial"].into_iter().chain(parameters).chain(["matches"]).chain(columns.keys().map(String::as_str));
    let mut csv = cell::row(header.chain(["fresh_matches", "note"]));
    for (index, trial) in trials.all.iter().enumerate() {
        let mut cells = vec![(index + 1).to_string()];
        cells.extend(problem.dimensions.iter().zip(&trial.candidate).map(|(it, &number)| it.value(number).to_string()));
        cells.push(problem.matches_in(trial.search_seeds).to_string());
        let observations = columns.values().map(|&statistic| trial.observations.get(statistic));
        cells.extend(observations.map(|seen| seen.map_or(String::new(), |seen| number::text(seen.value))));
        cells.push(problem.matches_in(trial.fresh_seeds).to_string());
        cells.push(if index == best { "chosen".into() } else { trial.refusal.clone().unwrap_or_default() });
        csv.extend(cell::row(cells));
    }
    csv
}
