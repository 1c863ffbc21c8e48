//! Holds each point's means and missing shares to the baseline's.
//!
//! Today's `stats.csv` is read beside the baseline, a round of points at a time. `matches.csv` is read only at the
//! points where something moved, to measure the seed noise and to find a match that shows the move.

use rayon::prelude::*;

use super::Gate;
use super::baseline::{Baseline, BaselineRow};
use super::coverage::{LoneMetrics, Turnover};
use super::profile::{self, Profile};
use super::tolerance::Tolerance;
use super::verdict::{
    Check, CheckKind, Detectable, DriftFinding, DriftRule, Finding, FindingDetail, Findings, Replay, ReplayReason,
};
use super::worst::Worst;
use crate::error::Result;
use crate::number::{self, present};
use crate::results::Table;
use crate::results::read::{Index, Reader};
use crate::stats::Stats;
use crate::stats::difference::Confidence;
use crate::stats::noise::Noise;
use crate::study::change::Change;
use crate::study::naming;
use crate::study::quantity::Quantity;
use crate::text::one_line;

/// The chance that seed noise alone fails a check of a whole scenario.
const FALSE_ALARM_CHANCE: f64 = 0.01;
/// With fewer seeds than this, nearly any change would be within noise, so the tolerance alone decides.
const FEWEST_SEEDS: u32 = 16;
/// About how many rows of the baseline are held at once.
const ROWS_PER_ROUND: usize = 1 << 13;
/// Where a metric is missing in more matches than this, its mean has no part in the detectable change.
const MOSTLY_MISSING: f64 = 0.5;

/// The parts of a verdict that come from the baseline.
#[derive(Default)]
pub(super) struct DriftVerdict {
    pub checks: Vec<Check>,
    pub rule: Option<DriftRule>,
    pub detectable: Vec<Detectable>,
}

/// What is fixed while the points are judged.
struct Judge<'a> {
    gate: &'a Gate<'a>,
    /// Each mean and missing share that both runs have.
    tracked: Vec<TrackedQuantity<'a>>,
    rule: DriftRule,
    /// Whether the baseline holds enough, and the game is random enough, to speak of noise at all.
    knows_noise: bool,
    confidence: Confidence,
}

/// A mean or a missing share that both runs have.
struct TrackedQuantity<'a> {
    tolerance: &'a Tolerance,
    /// Its metric's place among the baseline's.
    place: usize,
    /// Whether the verdict says how small a change in it could have been caught.
    is_headline: bool,
}

/// One point, as the baseline has it and as it is today.
struct SharedPoint {
    point: u32,
    was: Vec<BaselineRow>,
    now: Vec<Stats>,
}

/// What was found of one quantity at one point.
#[derive(Default)]
struct Observation {
    over_tolerance: Option<Move>,
    /// [`Detectable::in_this_run`] and [`Detectable::if_reshuffled`].
    detectable: Option<[f64; 2]>,
}

/// A quantity that moved by more than its tolerance at one point.
struct Move {
    point: u32,
    fails: bool,
    severity: f64,
    detail: FindingDetail,
    replay: Option<Replay>,
}

/// What was found of one quantity over all the points so far.
#[derive(Default)]
struct Summary {
    failures: Worst<Move>,
    within_noise: Worst<Move>,
    detectable: Option<[f64; 2]>,
}

/// Checks that the points and the metrics are those of the baseline, and that no quantity has drifted.
pub(super) fn judge(gate: &Gate, mut baseline: Baseline, tolerances: &[Tolerance]) -> Result<DriftVerdict> {
    let (results, sweep) = (gate.results, &gate.results.sweep);
    let judge = Judge::new(gate, &baseline, tolerances);
    let allows_noise = judge.rule == DriftRule::BeyondNoise && !tolerances.iter().all(Tolerance::is_zero);
    let mut lone_metrics = LoneMetrics::new(gate, &baseline.metrics, allows_noise);
    let mut summaries: Vec<Summary> = judge.tracked.iter().map(|_| Summary::default()).collect();
    let (mut lone_points, mut shared_points) = (Turnover::default(), 0);

    let (namer, mut rows) = (baseline.namer(results)?, results.rows(Table::Stats)?);
    let (mut round, mut index) = (Vec::new(), None);
    while let Some(now) = rows.next_stats()? {
        let row = rows.last();
        if let Some(was) = baseline.take_point(&namer.name(row))? {
            lone_metrics.judge_at(&was, &now, &judge.confidence);
            round.push(SharedPoint { point: row.point(), was, now });
            shared_points += 1;
        } else {
            let describe = || naming::describe_point(sweep, row.point(), &row.cells().collect::<Vec<_>>());
            lone_points.came.add(lone_points.came.has_room().then(describe));
        }
        if round.len() * sweep.metrics.len() >= ROWS_PER_ROUND {
            judge.judge_round(&std::mem::take(&mut round), &mut index, &mut summaries)?;
        }
    }
    judge.judge_round(&round, &mut index, &mut summaries)?;
    baseline.list_untaken(&mut lone_points)?;

    let name = "the same points as the baseline".into();
    let points =
        Check::new(CheckKind::Points, name, sweep.points.into(), [lone_points.into_findings(), Findings::default()]);
    let checks = vec![points, lone_metrics.into_check(sweep.metrics.len() as u64)];
    let mut verdict = DriftVerdict { checks, rule: Some(judge.rule), detectable: Vec::new() };
    for (tracked, summary) in judge.tracked.iter().zip(summaries) {
        verdict.detectable.extend(summary.detectable(tracked.tolerance));
        verdict.checks.push(summary.into_check(gate, tracked.tolerance, shared_points)?);
    }
    Ok(verdict)
}

impl<'a> Judge<'a> {
    fn new(gate: &'a Gate, baseline: &Baseline, tolerances: &'a [Tolerance]) -> Self {
        let sweep = &gate.results.sweep;
        let confidence = Confidence::at(FALSE_ALARM_CHANCE, u64::from(sweep.points) * tolerances.len() as u64);
        let rule = if gate.plan.scenario.gate.drift.as_ref().is_some_and(|drift| !drift.allow_noise) {
            DriftRule::NoiseNotAllowed
        } else if !gate.is_random() {
            DriftRule::NothingRandom
        } else if !baseline.holds_noise() {
            DriftRule::OldBaseline
        } else if sweep.seeds < FEWEST_SEEDS && !sweep.unrepeatable {
            DriftRule::TooFewSeeds
        } else {
            DriftRule::BeyondNoise
        };
        let headlines = if rule == DriftRule::BeyondNoise { sweep.headlines() } else { Vec::new() };
        let track = |tolerance: &'a Tolerance| {
            let quantity = tolerance.quantity;
            let name = one_line(&sweep.metrics[quantity.metric].name);
            let place = baseline.metrics.iter().position(|recorded| *recorded == name)?;
            let is_headline = !quantity.of_missing && !tolerance.is_zero() && headlines.contains(&quantity.metric);
            Some(TrackedQuantity { tolerance, place, is_headline })
        };
        let tracked = tolerances.iter().filter_map(track).collect();
        Self { gate, tracked, rule, knows_noise: gate.is_random() && baseline.holds_noise(), confidence }
    }

    /// Judges some points in parallel. `index` is that of `matches.csv`, which is made when it is first needed.
    fn judge_round(
        &self,
        round: &[SharedPoint],
        index: &mut Option<Index<'a>>,
        summaries: &mut [Summary],
    ) -> Result<()> {
        if index.is_none() && round.iter().any(|point| self.needs_matches(point)) {
            *index = Some(self.gate.results.index(Table::Matches)?);
        }
        let index = index.as_ref();
        let observe_all = |points: &[SharedPoint]| -> Result<Vec<Vec<Observation>>> {
            let mut matches = index.map(|index| index.reader().map(|rows| (index, rows))).transpose()?;
            points.iter().map(|point| self.observe_point(point, matches.as_mut())).collect()
        };
        let chunk_size = round.len().div_ceil(self.gate.context.threads()).max(1);
        let observed: Vec<_> = round.par_chunks(chunk_size).map(observe_all).collect::<Result<_>>()?;
        for observations in observed.into_iter().flatten() {
            summaries.iter_mut().zip(observations).for_each(|(summary, observation)| summary.add(observation));
        }
        Ok(())
    }

    /// Whether a point's matches must be read: to pair a move by seed, or to find a headline's detectable change.
    fn needs_matches(&self, point: &SharedPoint) -> bool {
        let has_moved = |tracked: &TrackedQuantity| {
            let change = tracked.change(point);
            !tracked.tolerance.allows(change) || tracked.is_headline && (change.to - change.from).abs() > 0.0
        };
        !self.gate.results.sweep.unrepeatable && point.matches() > 0 && self.tracked.iter().any(has_moved)
    }

    fn observe_point(&self, point: &SharedPoint, matches: Option<&mut (&Index, Reader)>) -> Result<Vec<Observation>> {
        self.gate.context.check_cancelled()?;
        let mut profiles = Vec::new();
        if let Some((index, rows)) = matches.filter(|_| self.needs_matches(point)) {
            profiles.resize(point.now.len(), Profile::default());
            for tracked in &self.tracked {
                let watched = point.was[tracked.place].extremes().map(|(_, seed)| (seed, None));
                profiles[tracked.tolerance.quantity.metric].watched = watched.collect();
            }
            index.seek(rows, point.point)?;
            Profile::read(rows, &self.gate.results.sweep, point.matches(), &mut profiles)?;
        }
        let observe = |tracked: &TrackedQuantity| {
            let profile = profiles.get(tracked.tolerance.quantity.metric);
            Observation {
                over_tolerance: self.observe_move(tracked, point, profile),
                detectable: tracked.is_headline.then(|| self.detectable(tracked, point, profile)).flatten(),
            }
        };
        Ok(self.tracked.iter().map(observe).collect())
    }

    /// `None` if the quantity is within its tolerance.
    fn observe_move(&self, tracked: &TrackedQuantity, point: &SharedPoint, profile: Option<&Profile>) -> Option<Move> {
        let (tolerance, change) = (tracked.tolerance, tracked.change(point));
        if tolerance.allows(change) {
            return None;
        }
        let (was, now) = tracked.sides(point);
        let missing_shares = [was.missing_share(), number::round(now.missing_share())];
        // If one side has no mean, as no match had a value, the noise is judged on the missing share instead.
        let has_both_values = !change.from.is_nan() && !change.to.is_nan();
        let of_missing = tolerance.quantity.of_missing || !has_both_values;
        let gap = if of_missing { missing_shares[1] - missing_shares[0] } else { change.to - change.from };
        let threshold = tracked.noise(point, of_missing, profile).threshold(&self.confidence);
        let beyond_noise = (self.knows_noise && threshold.is_finite()).then_some(gap.abs() > threshold);
        let fails = self.rule != DriftRule::BeyondNoise || tolerance.is_zero() || beyond_noise == Some(true);

        let is_sometimes_missing = !tolerance.quantity.of_missing && missing_shares[0] + missing_shares[1] > 0.0;
        // The mean of a metric that is mostly missing swings widely, so it ranks below a move that most matches show.
        let weight = if is_sometimes_missing { 1.0 - missing_shares[0].min(missing_shares[1]) } else { 1.0 };
        let detail = FindingDetail::Drift(DriftFinding {
            was: present(change.from),
            now: present(change.to),
            beyond_noise,
            missing_shares: is_sometimes_missing.then_some(missing_shares),
        });
        let first_seed = self.gate.results.sweep.first_seed;
        let replay = profile.filter(|_| fails).and_then(|profile| tracked.replay(point, profile, first_seed));
        Some(Move { point: point.point, fails, severity: change.size() * weight, detail, replay })
    }

    /// The smallest change in a mean that would fail at this point, as in [`Observation::detectable`].
    fn detectable(
        &self,
        tracked: &TrackedQuantity,
        point: &SharedPoint,
        profile: Option<&Profile>,
    ) -> Option<[f64; 2]> {
        let (tolerance, (was, now)) = (tracked.tolerance, tracked.sides(point));
        let scale = if tolerance.is_share { 1.0 } else { was.mean().abs() };
        let is_meaningful = scale > 0.0 && was.missing_share().max(now.missing_share()) <= MOSTLY_MISSING;
        let reshuffled = tracked.noise(point, false, None);
        let in_this_run = match profile {
            // The matches were not read, as the mean is the very same.
            None if !self.gate.results.sweep.unrepeatable => reshuffled.cancelled(),
            _ => tracked.noise(point, false, profile),
        };
        let size = |noise: Noise| noise.detectable(&self.confidence).max(tolerance.size(was.mean())) / scale;
        is_meaningful.then(|| [in_this_run, reshuffled].map(size))
    }
}

impl SharedPoint {
    /// How many of today's matches did not fail.
    fn matches(&self) -> u64 {
        self.now[0].n + self.now[0].missing
    }
}

impl TrackedQuantity<'_> {
    fn sides<'p>(&self, point: &'p SharedPoint) -> (&'p BaselineRow, &'p Stats) {
        (&point.was[self.place], &point.now[self.tolerance.quantity.metric])
    }

    fn change(&self, point: &SharedPoint) -> Change {
        let (was, now) = self.sides(point);
        let (from, to) = if self.tolerance.quantity.of_missing {
            (was.missing_share(), number::round(now.missing_share()))
        } else {
            (was.mean(), now.mean)
        };
        Change { from, to, is_share: self.tolerance.is_share }
    }

    /// The noise in its metric's mean or missing share: paired by seed if there is a `profile` of today's matches.
    fn noise(&self, point: &SharedPoint, of_missing: bool, profile: Option<&Profile>) -> Noise {
        let (was, now) = self.sides(point);
        let quantity = Quantity { of_missing, ..self.tolerance.quantity };
        let (samples, is_share) =
            ([was.sample(of_missing), quantity.sample(now)], of_missing || self.tolerance.is_share);
        match profile {
            Some(profile) => {
                Noise::paired(samples, [&was.deviations(of_missing), &profile.deviations(of_missing)], is_share)
            }
            None => Noise::unpaired(samples, is_share),
        }
    }

    /// A match that shows a move. The baseline holds the values of a few matches: its first ones, and its extremes.
    ///
    /// 1. Of those, the one that moved furthest in the same direction as the quantity.
    /// 2. If none did, and values went missing, today's first match with no value.
    /// 3. Otherwise today's highest match, or its lowest if a mean fell.
    fn replay(&self, point: &SharedPoint, profile: &Profile, first_seed: u64) -> Option<Replay> {
        let (change, row) = (self.change(point), self.sides(point).0);
        let extremes =
            row.extremes().zip(&profile.watched).filter_map(|((was, seed), (_, now))| Some((seed, was, (*now)?)));
        // The baseline has the first values to four digits, so today's are rounded alike.
        let today = profile.first_values.iter().map(|&value| number::brief(value).parse().unwrap_or(f64::NAN));
        let first = (first_seed..).zip(row.first_values().zip(today)).map(|(seed, (was, now))| (seed, was, now));

        let (of_missing, rose) = (self.tolerance.quantity.of_missing, change.to > change.from);
        let lost_values = change.to.is_nan() || of_missing && rose;
        let movement = |&(_, was, now): &(u64, f64, f64)| match () {
            () if lost_values => f64::from(now.is_nan() && !was.is_nan()),
            () if of_missing => f64::from(was.is_nan() && !now.is_nan()),
            () if rose => now - was,
            () => was - now,
        };
        // A tie keeps the first.
        let moved = extremes.chain(first).filter(|known| movement(known) > 0.0);
        match moved.min_by(|a, b| movement(b).total_cmp(&movement(a))) {
            Some((seed, was, now)) => {
                Some(profile::replay(point.point, seed, ReplayReason::ChangedFrom(present(was)), now))
            }
            None if lost_values => profile.first_missing(point.point),
            None => profile.extreme(point.point, rose || of_missing),
        }
    }
}

impl Summary {
    fn add(&mut self, observation: Observation) {
        if let Some(moved) = observation.over_tolerance {
            let list = if moved.fails { &mut self.failures } else { &mut self.within_noise };
            list.add(moved.severity, moved);
        }
        if let Some(sizes) = observation.detectable {
            let largest = self.detectable.unwrap_or(sizes);
            self.detectable = Some([largest[0].max(sizes[0]), largest[1].max(sizes[1])]);
        }
    }

    fn detectable(&self, tolerance: &Tolerance) -> Option<Detectable> {
        let [in_this_run, if_reshuffled] = self.detectable?.map(|size| present(number::round(size)));
        Some(Detectable { metric: tolerance.name.clone(), is_share: tolerance.is_share, in_this_run, if_reshuffled })
    }

    fn into_check(self, gate: &Gate, tolerance: &Tolerance, points: u64) -> Result<Check> {
        let describe =
            |moved: Move| Ok(Finding { replay: moved.replay, ..gate.finding_at(moved.point, moved.detail)? });
        let findings = [self.failures.into_findings(describe)?, self.within_noise.into_findings(describe)?];
        let check = Check::new(CheckKind::Drift, tolerance.name.clone(), points, findings);
        Ok(Check { is_share: tolerance.is_share, tolerance: Some(tolerance.margin), ..check })
    }
}
