//! Turns a finished search into its result.

use super::Problem;
use super::gauge::Gauge;
use super::result::{TargetStatus, TuneBasis, TuneVerdict, Tuned, TunedParameter, TunedTarget};
use super::search::Found;
use super::space::Slider;
use super::trials::{Record, Trial};
use crate::cell;
use crate::number;
use crate::scenario::band::{Stat, Verdict};
use crate::scenario::selector::Setting;
use crate::study::candidates::{self, to_json};

pub(crate) struct Answer {
    pub tuned: Tuned,
    /// What the chosen values change.
    pub settings: Vec<Setting>,
    pub trials_csv: Vec<u8>,
}

impl Answer {
    pub(super) fn of(found: &mut Found) -> Option<Self> {
        let (problem, best) = (found.trials.problem, found.best?);
        let trials_csv = trials_csv(problem, &found.trials.all, best);
        let ranges = || problem.sliders.iter().zip(found.trials.all[best].spot.clone());
        let changed = ranges().filter(|(slider, at)| !is_own(slider, *at));
        let settings = candidates::settings(changed.map(|(slider, at)| (&slider.range, slider.value(at)))).to_vec();
        let gauges = problem.gauges.iter().filter(|gauge| !gauge.is_implied && found.error.is_none());
        let targets: Vec<_> = gauges.map(|gauge| target(problem, gauge, &mut found.confirmation.record)).collect();
        let verdict = if found.error.is_some() {
            TuneVerdict::Interrupted
        } else if targets.iter().all(|target| target.status.verdict() == TuneVerdict::Met) {
            TuneVerdict::Met
        } else {
            TuneVerdict::NotMet
        };
        let fresh =
            TuneBasis::FreshSeeds { first: found.confirmation.first_seed, count: found.confirmation.record.seeds };
        let refusals = || found.trials.all.iter().flat_map(|trial| &trial.refusal);
        let tuned = Tuned {
            verdict,
            parameters: ranges().map(|(slider, at)| parameter(slider, at)).collect(),
            targets,
            basis: if problem.random { fresh } else { TuneBasis::Exact },
            earlier_confirmations: found.confirmation.nth.saturating_sub(1) as u32,
            matches: found.trials.matches,
            failed_matches: 0,
            candidates: found.trials.all.len() as u32,
            passed_over: refusals().count() as u32,
            passed_over_example: refusals().next().cloned(),
            budget_spent: found.ran_out,
            budget_to_settle: None,
            seeds_to_settle: None,
            seeds_asked: problem.has_fixed_seeds.then_some(problem.most_seeds),
            cycle: Vec::new(),
            dir: Default::default(),
        };
        Some(Self { tuned, settings, trials_csv })
    }
}

fn is_own(slider: &Slider, at: f64) -> bool {
    let (own, value) = (slider.range.selector.own(), slider.value(at));
    own.is_some_and(|own| own == value || own.number().is_some_and(|own| Some(own) == value.number()))
}

fn parameter(slider: &Slider, at: f64) -> TunedParameter {
    let (selector, value) = (&slider.range.selector, slider.value(at));
    TunedParameter {
        name: selector.name.clone(),
        was: selector.own().as_ref().map(to_json),
        tuned: to_json(&value),
        changed: !is_own(slider, at),
        is_factor: selector.scales,
        range: value.number().map(|_| [slider.low, slider.high]),
    }
}

fn target(problem: &Problem, gauge: &Gauge, fresh: &mut Record) -> TunedTarget {
    let (band, metric) = (&problem.bands[gauge.target], &problem.plan.metrics[gauge.metric]);
    let tally = fresh.tally(problem, gauge);
    let (stats, [low, high]) = (tally.stats(metric.kind()), gauge.interval(tally, metric));
    let finite = |value: f64| value.is_finite().then_some(value);
    let scenario = &problem.plan.scenario;
    TunedTarget {
        target: band.describe(problem.plan),
        metric: metric.name.to_string(),
        point: Some(gauge.point + 1),
        at: if scenario.axes.is_empty() { String::new() } else { scenario.describe_point(gauge.point) },
        min: finite(band.min),
        max: finite(band.max),
        value: finite(band.value(&stats)),
        interval: (problem.random && low <= high).then_some([low, high]),
        was: None,
        was_interval: None,
        missing_share: metric.optional.then(|| stats.missing_share()),
        failed_matches: 0,
        status: match band.judge(gauge.point, &stats) {
            Verdict::Met if gauge.goal.is_some() => TargetStatus::BestFound,
            Verdict::Met => TargetStatus::Met,
            Verdict::Below => TargetStatus::TooLow,
            Verdict::Above => TargetStatus::TooHigh,
            Verdict::OftenMissing => TargetStatus::OftenMissing,
            Verdict::NoValue => TargetStatus::NoValue,
        },
    }
}

/// A row a candidate, with its results on the seeds of the search.
fn trials_csv(problem: &Problem, trials: &[Trial], best: usize) -> Vec<u8> {
    let mut columns = indexmap::IndexMap::new();
    for (index, gauge) in problem.gauges.iter().enumerate() {
        let stat = if gauge.stat == Stat::Mean { String::new() } else { format!("_{}", gauge.stat) };
        let point = if problem.points.len() > 1 { format!("_at_point_{}", gauge.point + 1) } else { String::new() };
        columns.insert(format!("{}{stat}{point}", problem.plan.metrics[gauge.metric].name), index);
    }
    let ranges = problem.sliders.iter().map(|slider| &*slider.range.selector.name);
    let results = columns.keys().map(String::as_str);
    let mut csv = cell::row(
        ["trial"].into_iter().chain(ranges).chain(["matches"]).chain(results).chain(["fresh_matches", "note"]),
    );
    for (index, trial) in trials.iter().enumerate() {
        let matches = |seeds: u32| (u64::from(seeds) * problem.points.len() as u64).to_string();
        let values = problem.sliders.iter().zip(&trial.spot).map(|(slider, &at)| slider.value(at).to_string());
        let results =
            columns.values().map(|&gauge| trial.readings.get(gauge).map_or(String::new(), |it| number::text(it.raw)));
        let note = if index == best { "chosen".into() } else { trial.refusal.clone().unwrap_or_default() };
        let cells = [(index + 1).to_string()].into_iter().chain(values).chain([matches(trial.search_seeds)]);
        csv.extend(cell::row(cells.chain(results).chain([matches(trial.fresh_seeds), note])));
    }
    csv
}
