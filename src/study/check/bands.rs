//! Holds each `[[expect]]` band in every one of its cases.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Gate;
use super::profile::Profile;
use super::verdict::{BandFinding, Check, CheckKind, Finding, FindingDetail, Replay};
use super::worst::Worst;
use crate::error::Result;
use crate::number::{self, present};
use crate::results::Table;
use crate::scenario::band::Stat;
use crate::stats::evidence::MOST_MISSING;
use crate::stats::interval::Z_95;
use crate::study::band::{Band, Case, Measured, Outcome};
use crate::study::change::Change;
use crate::study::seed_values::SeedIndex;

/// How many cases of a band are measured in parallel at a time, which bounds memory.
const CASES_PER_ROUND: usize = 4096;

/// The cases of one band that have been judged so far.
struct Judged<'a> {
    band: &'a Band,
    cases: u64,
    failures: Worst<(Case, Measured)>,
    unsure: Worst<(Case, Measured)>,
}

pub(super) fn judge(gate: &Gate, bands: &[Band]) -> Result<Vec<Check>> {
    let mut judged: Vec<_> = bands.iter().map(Judged::new).collect();
    // `stats.csv` has all that most bands need, and is far shorter than `matches.csv`.
    let needs_matches = |band: &Band| !band.is_plain() || band.stat.percentile().is_some();
    let (from_matches, from_stats): (Vec<_>, Vec<_>) = judged.iter_mut().partition(|judged| needs_matches(judged.band));
    judge_from_stats(gate, from_stats)?;
    judge_from_matches(gate, from_matches)?;
    judged.into_iter().map(|judged| judged.into_check(gate)).collect()
}

fn judge_from_stats(gate: &Gate, bands: Vec<&mut Judged>) -> Result<()> {
    if bands.is_empty() {
        return Ok(());
    }
    let mut by_metric: Vec<Vec<&mut Judged>> = gate.plan.metrics.iter().map(|_| Vec::new()).collect();
    bands.into_iter().for_each(|judged| by_metric[judged.band.metric].push(judged));
    let mut rows = gate.results.rows(Table::Stats)?;
    // Each point has a row for each metric, in order.
    for metric in (0..by_metric.len()).cycle() {
        let Some(row) = rows.next()? else { break };
        for judged in by_metric[metric].iter_mut().filter(|judged| judged.band.selects(row.point())) {
            let measured = judged.band.measure_stats(row.point(), gate.is_random(), &row.stats());
            judged.add(|| Case::of_point(row.point()), measured);
        }
    }
    Ok(())
}

fn judge_from_matches(gate: &Gate, bands: Vec<&mut Judged>) -> Result<()> {
    if bands.is_empty() {
        return Ok(());
    }
    let index = SeedIndex::new(gate.results)?;
    for judged in bands {
        let band = judged.band;
        let measure_all = |cases: &[Case]| -> Result<Vec<Measured>> {
            let mut reader = index.reader()?;
            let mut values_at = |point| gate.context.check_cancelled().and_then(|()| reader.read(point, band.metric));
            cases.iter().map(|case| band.measure(case, gate.is_random(), &mut values_at)).collect()
        };
        let mut cases = band.cases(gate.plan);
        while let round @ [_, ..] = &cases.by_ref().take(CASES_PER_ROUND).collect::<Vec<_>>()[..] {
            let chunk_size = round.len().div_ceil(gate.context.threads());
            let measured: Vec<_> = round.par_chunks(chunk_size).map(measure_all).collect::<Result<_>>()?;
            for (case, measured) in round.iter().zip(measured.into_iter().flatten()) {
                judged.add(|| case.clone(), measured);
            }
        }
    }
    Ok(())
}

impl<'a> Judged<'a> {
    fn new(band: &'a Band) -> Self {
        Self { band, cases: 0, failures: Worst::default(), unsure: Worst::default() }
    }

    fn add(&mut self, case: impl FnOnce() -> Case, measured: Measured) {
        self.cases += 1;
        let (band, value) = (self.band, measured.evidence.value);
        let distance_from = |bound| Change { from: bound, to: value, is_share: band.is_in_points() }.size();
        if band.judge(&measured) != Outcome::Met {
            let severity = crossed_bound(band, &measured).map_or(measured.missing_share, distance_from);
            self.failures.add(severity, (case(), measured));
        } else if !is_sure(band, &measured) {
            let nearest = band.bounds().into_iter().filter(|bound| bound.is_finite()).map(distance_from);
            self.unsure.add(-nearest.fold(f64::INFINITY, f64::min), (case(), measured));
        }
    }

    fn into_check(self, gate: &Gate) -> Result<Check> {
        let band = self.band;
        let failures = self.failures.into_findings(|(case, measured)| {
            Ok(Finding { replay: replay(gate, band, &case, &measured)?, ..finding(gate, band, &case, &measured) })
        })?;
        let unsure = self.unsure.into_findings(|(case, measured)| Ok(finding(gate, band, &case, &measured)))?;
        let name = format!("{}: {}", band.path, band.describe(gate.plan));
        Ok(Check { is_share: band.is_in_points(), ..Check::new(CheckKind::Band, name, self.cases, [failures, unsure]) })
    }
}

fn crossed_bound(band: &Band, measured: &Measured) -> Option<f64> {
    match band.judge(measured) {
        Outcome::Below => Some(band.min),
        Outcome::Above => Some(band.max),
        _ => None,
    }
}

/// A band on the least or greatest value is about these very seeds, so it is never unsure.
fn is_sure(band: &Band, measured: &Measured) -> bool {
    matches!(band.stat, Stat::Min | Stat::Max) || measured.evidence.standing(band.bounds(), Z_95).is_sure()
}

fn finding(gate: &Gate, band: &Band, case: &Case, measured: &Measured) -> Finding {
    let points: BTreeSet<u32> = case.points().collect();
    let detail = FindingDetail::Band(BandFinding {
        stat: band.stat.to_string(),
        value: present(measured.evidence.value),
        interval: present(measured.interval[0]).map(|_| measured.interval.map(number::round)),
        crossed: crossed_bound(band, measured),
        sure: is_sure(band, measured),
        missing_share: measured.missing_share,
        often_missing: measured.missing.is_some_and(|missing| missing.value > MOST_MISSING),
    });
    Finding {
        subject: band.describe_case(case, gate.plan),
        point: case.single_point().map(|point| point + 1),
        failed_matches: points.iter().filter_map(|point| gate.failures.get(point)).sum(),
        detail,
        replay: None,
    }
}

/// A match that shows why a band fails at a single point.
fn replay(gate: &Gate, band: &Band, case: &Case, measured: &Measured) -> Result<Option<Replay>> {
    let sweep = &gate.results.sweep;
    let Some(point) = case.single_point().filter(|_| !sweep.unrepeatable) else { return Ok(None) };
    let matches = u64::from(sweep.seeds) - gate.failures.get(&point).unwrap_or(&0);
    let mut profiles = vec![Profile::default(); band.metric + 1];
    Profile::read(&mut gate.results.rows_from(Table::Matches, point)?, sweep, matches, &mut profiles)?;
    let profile = &profiles[band.metric];
    Ok(match (band.judge(measured), band.stat) {
        (Outcome::Above, Stat::MissingShare) | (Outcome::OftenMissing | Outcome::NoValue, _) => {
            profile.first_missing(point)
        }
        (outcome, _) => profile.extreme(point, outcome == Outcome::Above),
    })
}
