//! Holds each point's means and missing shares to the baseline's.

use std::collections::{BTreeMap, BTreeSet};

use super::baseline::{Baseline, Entry, Rows};
use super::profile::{Profile, Survey, zip_lists};
use super::{Check, Example, Kind, MOST_EXAMPLES, Replay, Worst, at_points, noise, side_by_side};
use crate::error::{Diagnostic, Result, gather, suggest};
use crate::number::{self, brief, percent};
use crate::params::Margin;
use crate::results::read::Row;
use crate::results::{Results, Table};
use crate::runner::plan::Plan;
use crate::scenario::gate::Drift;
use crate::stats::difference::{Confidence, Difference, Paired, Sample};
use crate::study::change::Change;
use crate::study::pairing::{self, Namer, Waiting};
use crate::text::{one_line, shorten};

/// How far one metric's mean, or its missing share, may move.
pub(crate) struct Tolerance {
    /// The column of `summary.csv`.
    name: String,
    metric: usize,
    of_missing: bool,
    is_share: bool,
    margin: Margin,
}

impl Tolerance {
    /// One for each mean and missing share of the plan.
    pub fn all(plan: &Plan, drift: &Drift) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (metric, about) in plan.metrics.iter().enumerate() {
            let (name, own) = (about.name.to_string(), drift.tolerances.get(&*about.name).copied());
            let margin = own.unwrap_or(drift.tolerance);
            all.push(Self { name, metric, of_missing: false, is_share: about.yes_no, margin });
            if let Some(name) = about.missing_share_column() {
                // A margin in the metric's own units says nothing about a share, unless it is 0.
                let fits = |margin: &Margin| matches!(margin, Margin::Percent(_) | Margin::Absolute(0.0));
                let inherited = [margin, drift.tolerance].into_iter().find(fits).unwrap_or(Drift::default().tolerance);
                let margin = drift.tolerances.get(&*name).copied().unwrap_or(inherited);
                all.push(Self { name, metric, of_missing: true, is_share: true, margin });
            }
        }
        let names = || all.iter().map(|tolerance| &*tolerance.name);
        gather::<()>(drift.tolerances.keys().filter(|name| !names().any(|known| known == &***name)).map(|name| {
            let place = &plan.scenario.root.nearest(&["check".into(), "tolerances".into(), name.clone()]).place;
            let message = format!("`check.tolerances`: unknown metric `{name}`");
            Err(Diagnostic::at(place, message).help(suggest(name, names())).into())
        }))?;
        Ok(all)
    }

    /// From the baseline's entry to today's row of the summary.
    fn change(&self, was: &Entry, now: &Row) -> Change {
        let (from, to) = if self.of_missing {
            (was.missing_share(), now.missing_share(self.metric))
        } else {
            (was.mean(), now.metric(self.metric))
        };
        Change { from, to, is_share: self.is_share }
    }

    /// A percentage of 0 is 0, so a mean that was 0 must stay so unless its margin is absolute.
    fn allows(&self, Change { from, to, .. }: Change) -> bool {
        let (gap, most) = ((to - from).abs(), self.margin.of(if self.is_share { 1.0 } else { from }));
        // 0.51 - 0.5 is a hair over 0.01 in binary, and a move of exactly the margin passes.
        gap <= most * (1.0 + 1e-9) || from.is_nan() && to.is_nan()
    }

    fn margin(&self) -> String {
        match self.margin {
            Margin::Percent(points) if self.is_share => {
                format!("{points} percentage point{}", if points == 1.0 { "" } else { "s" })
            }
            margin => margin.to_string(),
        }
    }
}

/// A number that went past its tolerance at a point.
struct Move {
    point: u32,
    change: Change,
    missing_share: f64,
    was: Entry,
}

pub(super) fn judge(
    plan: &Plan,
    results: &Results,
    baseline: Baseline,
    tolerances: &[Tolerance],
) -> Result<Vec<Check>> {
    let Baseline { metrics, mut points, mut rows, .. } = baseline;
    let place_of =
        |tolerance: &Tolerance| metrics.iter().position(|name| *name == one_line(&plan.metrics[tolerance.metric].name));
    let mut tracked: Vec<(&Tolerance, usize, Worst<Move>)> =
        tolerances.iter().filter_map(|tolerance| Some((tolerance, place_of(tolerance)?, Worst::new()))).collect();
    let (namer, mut summary) = (Namer::new(&results.sweep, |_| true), results.rows(Table::Summary)?);
    let (mut entries, mut came) = (vec![Entry::default(); metrics.len()], Worst::new());
    while let Some(row) = summary.next()? {
        let Some(offset) = points.take(pairing::key(&namer.name(row))) else {
            came.add(0.0, || plan.scenario.describe_point(row.point()));
            continue;
        };
        rows.read_at(offset, &mut entries)?;
        for (tolerance, place, moves) in &mut tracked {
            let (was, missing_share) = (&entries[*place], row.missing_share(tolerance.metric));
            let change = tolerance.change(was, row);
            if !tolerance.allows(change) {
                // The mean of a few survivors swings widely, and should not hide what most matches felt.
                let weight = if tolerance.of_missing { 1.0 } else { 1.0 - missing_share.min(was.missing_share()) };
                moves.add(change.size() * weight, || Move {
                    point: row.point(),
                    change,
                    missing_share,
                    was: was.clone(),
                });
            }
        }
    }
    let went = unplayed(points, &mut rows, &mut entries)?;

    let mut watched: BTreeMap<u32, BTreeSet<u64>> = BTreeMap::new();
    for moved in tracked.iter().flat_map(|(.., moves)| moves.examples()) {
        watched.entry(moved.point).or_default().extend(moved.was.extremes().map(|(_, seed)| seed));
    }
    let (surveys, shared) = (Survey::of(results, watched)?, u64::from(results.sweep.points) - came.count);
    let drifts = tracked.iter().map(|(tolerance, _, moves)| {
        let headline =
            format!("{} moved by more than {}{}", tolerance.name, tolerance.margin(), at_points(moves.count, shared));
        let failure = moves.failure(headline, |moved| {
            let survey = &surveys[&moved.point];
            let finding = moved.finding(plan, tolerance, &survey.profiles[tolerance.metric]);
            (
                Example { subject: plan.scenario.describe_point(moved.point), finding },
                moved.replay(plan, tolerance, survey),
            )
        });
        Check { kind: Kind::Drift, name: tolerance.name.clone(), failure }
    });
    let coverage = [coverage("point", came, went), metric_coverage(plan, &metrics)];
    Ok(coverage.into_iter().chain(drifts).collect())
}

/// The baseline's points that no point of today took.
fn unplayed(points: Waiting, rows: &mut Rows, entries: &mut [Entry]) -> Result<Worst<String>> {
    let mut went = Worst::new();
    for (nth, offset) in points.left().into_iter().enumerate() {
        if nth < MOST_EXAMPLES {
            rows.read_at(offset, entries)?;
        }
        let name = entries[0].point();
        went.add(0.0, || {
            if name.is_empty() {
                "the one point of a scenario with no axis".into()
            } else {
                shorten(&one_line(name), 200)
            }
        });
    }
    Ok(went)
}

fn metric_coverage(plan: &Plan, recorded: &[String]) -> Check {
    let now: Vec<String> = plan.metrics.iter().map(|metric| one_line(&metric.name).into()).collect();
    let [came, went] = [(&now[..], recorded), (recorded, &now[..])].map(|(these, those)| {
        let mut only = Worst::new();
        these.iter().filter(|name| !those.contains(name)).for_each(|name| only.add(0.0, || one_line(name).into()));
        only
    });
    coverage("metric", came, went)
}

/// The check that no point, or no metric, came or went.
fn coverage(noun: &str, came: Worst<String>, went: Worst<String>) -> Check {
    let counts = [(came.count, "came"), (went.count, "went")].into_iter().filter(|(count, _)| *count > 0);
    let counts: Vec<String> = counts.map(|(count, verb)| format!("{} {verb}", number::count(count, noun))).collect();
    let sides = [(&came, "not in the baseline"), (&went, "only in the baseline")];
    let kept = sides.iter().flat_map(|&(side, finding)| side.examples().map(move |subject| (0.0, (subject, finding))));
    let both = Worst { count: came.count + went.count, kept: kept.collect() };
    let failure = both.failure(counts.join(" and "), |&(subject, finding)| {
        (Example { subject: subject.clone(), finding: finding.into() }, None)
    });
    Check { kind: Kind::Coverage, name: format!("the same {noun}s as the baseline"), failure }
}

impl Move {
    fn finding(&self, plan: &Plan, tolerance: &Tolerance, profile: &Profile) -> String {
        let change @ Change { from, to, is_share } = self.change;
        if from.is_nan() || to.is_nan() {
            let [was, now] =
                [from, to].map(|mean| if mean.is_nan() { "missing in every match".into() } else { brief(mean) });
            return format!("was {was}, now {now}");
        }
        let [was, now] = side_by_side([from, to], is_share);
        let (difference, confidence) = (self.difference(plan, tolerance, profile), Confidence::among(1));
        let noise = match plan.random {
            false => ", with no chance in it",
            true if difference.n < confidence.fewest_pairs => ", with too few values to tell it from seed noise",
            true => noise(difference.is_clear(&confidence)),
        };
        let mut finding = format!("was {was}, now {now} ({change}){noise}");
        if !tolerance.of_missing && self.missing_share + self.was.missing_share() > 0.0 {
            let [was, now] = [self.was.missing_share(), self.missing_share].map(percent);
            finding += &format!("; missing in {was} of matches, now {now}");
        }
        finding
    }

    fn difference(&self, plan: &Plan, tolerance: &Tolerance, profile: &Profile) -> Difference {
        let seeds = plan.seeds_a_point();
        if tolerance.of_missing {
            let [was, now] = [self.change.from, self.change.to].map(|share| Sample::of_share(share, seeds.into()));
            return Difference::unpaired(was, now, true);
        }
        let mut paired = Paired::default();
        zip_lists(self.was.batch_means(), &profile.batch_means(seeds)).for_each(|[was, now]| paired.add(was, now));
        paired.difference()
    }

    /// Of the matches that the baseline holds, the one that went furthest the way of the whole; or else the
    /// match that now lies furthest that way.
    fn replay(&self, plan: &Plan, tolerance: &Tolerance, survey: &Survey) -> Option<Replay> {
        let (point, profile, rose) =
            (self.point, &survey.profiles[tolerance.metric], self.change.to > self.change.from);
        let first_values = profile.first_values(plan.seeds_a_point());
        let extremes = self
            .was
            .extremes()
            .filter_map(|(was, seed)| Some((seed, [was, survey.matches.get(&seed)?[tolerance.metric]])));
        let known = extremes.chain(plan.seeds.clone().zip(zip_lists(self.was.first_values(), &first_values)));
        let is_lost = self.change.to.is_nan() || tolerance.of_missing && rose;
        let lead = |&(_, [was, now]): &(u64, [f64; 2])| match (is_lost, tolerance.of_missing, rose) {
            (true, ..) => (now.is_nan() && !was.is_nan()).into(),
            (_, true, _) => (was.is_nan() && !now.is_nan()).into(),
            (.., true) => now - was,
            (.., false) => was - now,
        };
        // A tie keeps the first.
        let leader = known.filter(|known| lead(known) > 0.0).min_by(|a, b| lead(b).total_cmp(&lead(a)));
        let Some((seed, values)) = leader else {
            return if is_lost { profile.gap(point) } else { profile.extreme(point, rose || tolerance.of_missing) };
        };
        let [was, now] = side_by_side(values, false).map(|text| if text == "-" { "no value".into() } else { text });
        Some(Replay { point, seed, reason: format!("gave {was} and now gives {now}") })
    }
}
