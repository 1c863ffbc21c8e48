//! What a search found, in words and as a table.

use super::Problem;
use super::gauge::Gauge;
use super::search::Found;
use super::space::Slider;
use super::trials::{Record, Trial};
use crate::cell;
use crate::number::{self, brief, count, percent};
use crate::report::table::table;
use crate::scenario::band::{Stat, Verdict};
use crate::scenario::selector::Setting;
use crate::text::{one_line, shorten};

/// How an answer starts if, and only if, every target is met.
const MET: &str = "Every target is met";
/// A longer table shows only the targets that fail.
const MOST_ROWS: usize = 40;

pub(crate) struct Answer {
    /// What the winner changes.
    pub settings: Vec<Setting>,
    /// A line for each range that the winner changes.
    pub changes: Vec<String>,
    /// The verdict on its first line, then the values and their results.
    pub text: String,
    pub trials_csv: Vec<u8>,
}

/// One target at one point.
struct Row {
    cells: Vec<String>,
    verdict: Verdict,
    /// Its interval crosses an end of its band.
    is_close: bool,
}

impl Answer {
    pub(super) fn of(found: &mut Found) -> Option<Self> {
        let (problem, best) = (found.trials.problem, found.best?);
        let trials_csv = trials_csv(problem, &found.trials.all, best);
        let winner = &found.trials.all[best];
        let ranges = || problem.sliders.iter().zip(winner.spot.clone());
        let changed = || ranges().filter(|(slider, at)| !is_own(slider, *at));
        let settings = changed().map(|(slider, at)| (&slider.range, slider.value(at)));
        let settings = crate::study::candidates::settings(settings).to_vec();
        let changes = changed().map(|(slider, at)| {
            let [name, was, now] = knob_cells(slider, at);
            format!("{name}: {was} -> {now}")
        });
        let changes: Vec<String> = changes.collect();
        let values: Vec<Vec<String>> = ranges().map(|(slider, at)| knob_row(slider, at)).collect();
        let at_limit: Vec<String> = ranges()
            .filter_map(|(slider, at)| Some(format!("`{}` is at {}", slider.range.selector.name, limit(slider, at)?)))
            .collect();
        let values = table(&["parameter", "was", "tuned", ""].map(Into::into), &values);
        if found.error.is_some() {
            let text = format!("The search was cut short. These are its best values so far, unconfirmed.\n\n{values}");
            return Some(Self { settings, changes, text, trials_csv });
        }

        let gauges = problem.gauges.iter().filter(|gauge| !gauge.is_implied);
        let rows: Vec<Row> = gauges.map(|gauge| Row::of(problem, gauge, &mut found.confirmation.record)).collect();
        let failed = rows.iter().filter(|row| row.verdict != Verdict::Met).count();
        let verdict = match failed {
            0 if changes.is_empty() => format!("{MET} by the scenario's own values."),
            0 => format!("{MET}."),
            _ => format!(
                "Not met: {failed} of {}. These are the nearest values found.",
                count(rows.len() as u64, "target")
            ),
        };
        let mut notes = notes(found, &rows);
        if failed > 0 {
            notes.extend(at_limit.iter().map(|limit| format!("{limit}: a wider range may help.")));
        }
        let text = format!("{verdict}\n\n{values}\n{}\n{}\n", results_table(rows), notes.join("\n"));
        Some(Self { settings, changes, text, trials_csv })
    }

    /// Whether the `text` of an answer says that every target is met.
    pub fn is_met(text: &str) -> bool {
        text.starts_with(MET)
    }
}

/// What the results rest on, and what might better them.
fn notes(found: &Found, rows: &[Row]) -> Vec<String> {
    let (problem, candidates) = (found.trials.problem, found.trials.all.len() as u64);
    let refusals: Vec<&String> = found.trials.all.iter().flat_map(|trial| &trial.refusal).collect();
    let mut notes = vec![match (found.confirmation.first_seed, u64::from(found.confirmation.record.seeds)) {
        _ if !problem.random => "Nothing here is random, so these results are exact.".to_owned(),
        (first, seeds) => format!(
            "The results are from {} that the search never saw, {first} to {}.",
            count(seeds, "seed"),
            first + seeds - 1
        ),
    }];
    notes.push(format!("Played {} over {}.", count(found.trials.matches, "match"), count(candidates, "candidate")));
    if let Some(first) = refusals.first() {
        notes.push(format!(
            "{} could not be played, such as for this: {first}",
            count(refusals.len() as u64, "candidate")
        ));
    }
    let (seeds, failures) = (found.confirmation.record.seeds, found.confirmation.nth.saturating_sub(1));
    if failures > 0 {
        notes.push(format!("{} came first, on other seeds, and did not pass.", count(failures, "confirmation")));
    }
    if problem.has_fixed_seeds && seeds < problem.most_seeds {
        notes
            .push(format!("The budget did not stretch to the {} asked for.", count(problem.most_seeds.into(), "seed")));
    }
    if found.ran_out {
        notes.push("The search ran out of matches. A larger --budget, or fewer parameters, may do better.".into());
    }
    if rows.iter().all(|row| row.is_close || row.verdict == Verdict::Met) && rows.iter().any(|row| row.is_close) {
        notes.push("An interval crosses the end of its band. More --seeds would show on which side it lies.".into());
    }
    notes
}

fn is_own(slider: &Slider, at: f64) -> bool {
    let (own, value) = (slider.range.selector.own(), slider.value(at));
    own.is_some_and(|own| own == value || own.number().is_some_and(|own| Some(own) == value.number()))
}

/// A range's name, own value and tuned value.
fn knob_cells(slider: &Slider, at: f64) -> [String; 3] {
    let (selector, times) = (&slider.range.selector, if slider.range.selector.scales { "times " } else { "" });
    let [was, now] = [selector.own(), Some(slider.value(at))]
        .map(|value| value.map_or("-".into(), |value| format!("{times}{value}")));
    [selector.name.clone(), was, now].map(|cell| shorten(&one_line(&cell), 100))
}

fn knob_row(slider: &Slider, at: f64) -> Vec<String> {
    let note =
        if is_own(slider, at) { Some("unchanged".into()) } else { limit(slider, at).map(|end| format!("at {end}")) };
    knob_cells(slider, at).into_iter().chain([note.unwrap_or_default()]).collect()
}

/// The end of its range at which a number stands, if it does.
fn limit(slider: &Slider, at: f64) -> Option<String> {
    slider.value(at).number()?;
    if slider.low == slider.high {
        return Some("the only value of its range".into());
    }
    let end = [(slider.low, "lower"), (slider.high, "upper")].into_iter().find(|(end, _)| *end == at)?;
    Some(format!("the {} limit of its range, {} to {}", end.1, slider.low, slider.high))
}

impl Row {
    fn of(problem: &Problem, gauge: &Gauge, fresh: &mut Record) -> Self {
        let (band, metric) = (&problem.bands[gauge.target], &problem.plan.metrics[gauge.metric]);
        let tally = fresh.tally(problem, gauge);
        let (stats, [low, high]) = (tally.stats(metric.kind()), gauge.interval(tally, metric));
        let (verdict, value) = (band.judge(gauge.point, &stats), band.value(&stats));
        let has_interval = problem.random && low <= high;
        let is_close =
            has_interval && !gauge.is_brittle && [band.min, band.max].iter().any(|end| low < *end && *end < high);
        let words = match verdict {
            Verdict::Met if gauge.goal.is_some() => "the best found",
            Verdict::Met if is_close => "met, narrowly",
            Verdict::Met => "met",
            Verdict::Below => "NOT MET: too low",
            Verdict::Above => "NOT MET: too high",
            Verdict::OftenMissing => "NOT MET: often missing",
            Verdict::NoValue => "NOT MET: no value",
        };
        // Four digits could put a value on the wrong side of its band.
        let is_inside = |value: f64| (band.min..=band.max).contains(&value);
        let is_clear = brief(value).parse().map_or(true, |shown| is_inside(shown) == is_inside(value));
        let cells = [
            band.describe(problem.plan),
            if problem.plan.scenario.axes.is_empty() {
                String::new()
            } else {
                problem.plan.scenario.describe_point(gauge.point)
            },
            if is_clear { brief(value) } else { number::text(value) },
            if has_interval { format!("{} to {}", brief(low), brief(high)) } else { String::new() },
            if metric.optional { percent(stats.missing_share()) } else { String::new() },
            words.into(),
        ];
        Self { cells: cells.into(), verdict, is_close }
    }
}

/// The rows, less the columns that none of them fills.
fn results_table(mut rows: Vec<Row>) -> String {
    let left_off = rows.len().saturating_sub(MOST_ROWS);
    if left_off > 0 {
        rows.sort_by_key(|row| row.verdict == Verdict::Met);
        rows.truncate(MOST_ROWS);
    }
    let header = ["target", "at", "result", "95% interval", "missing", ""].map(String::from);
    let filled = |cells: &[String]| -> Vec<String> {
        let is_filled = |column: &usize| rows.iter().any(|row| !row.cells[*column].is_empty());
        (0..header.len()).filter(is_filled).map(|column| cells[column].clone()).collect()
    };
    let more = if left_off > 0 { format!("and {left_off} more\n") } else { String::new() };
    table(&filled(&header), &rows.iter().map(|row| filled(&row.cells)).collect::<Vec<_>>()) + &more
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
