//! The notes on a sweep, in words. Names of keys, files and metrics stand in backticks.

use indicatif::HumanCount;

use crate::number::{count, percent};
use crate::results::{Sweep, Table};
use crate::study::findings::{Findings, Gaps, Note, PointSet};
use crate::study::ranking::Ties;

/// How many points of a set are given by number.
const POINTS_NAMED: usize = 10;

/// A sentence for each note, and then for each aside.
pub(crate) fn all(sweep: &Sweep, findings: &Findings) -> Vec<String> {
    findings.notes.iter().chain(&findings.asides).map(|note| sentence(sweep, note)).collect()
}

pub(crate) fn sentence(sweep: &Sweep, note: &Note) -> String {
    let grid = || count(sweep.grid(), "point");
    match note {
        Note::Partial { points } => partial(sweep, *points),
        Note::Failures(points) => format!(
            "{} failed, at {}. Failed matches are in no statistic. `{}` lists them, with commands that replay them.",
            count(sweep.failed_matches, "match"),
            list(points),
            Table::Failures.file(),
        ),
        Note::Unrepeatable => "The game does not repeat: the same parameters and seed gave different results. \
            Points are compared unpaired, and `trace` cannot replay a stored match."
            .into(),
        Note::IgnoresSeed => "No seed changed any reply, so each point rests on one match and has no interval. \
            If the game has luck in it, seed its random numbers from the request's `seed`."
            .into(),
        Note::LeftOutByFormula => {
            format!("{} of {} left out by `run.only`.", HumanCount(sweep.left_out.by_formula.into()), grid())
        }
        Note::LeftOutAsUnplayable => format!(
            "{} of {} left out as unplayable. The first is {}.",
            HumanCount(sweep.left_out.unplayable.into()),
            grid(),
            sweep.left_out.example.as_deref().unwrap_or_default(),
        ),
        Note::IdleAxis { axis } => format!("The axis `{}` changed no metric.", sweep.axes[*axis].name),
        Note::ReachedSeedCap(points) => {
            let goal = sweep.precision.map(|(metric, within)| {
                format!(" before `{}` was known to within {within}", sweep.metrics[metric].name)
            });
            format!(
                "{} hit the cap of {}{}.",
                list(points),
                count(sweep.seeds.into(), "seed"),
                goal.unwrap_or_default()
            )
        }
        Note::Alarm { metric, points } => {
            let metric = &sweep.metrics[*metric];
            let meaning = metric.meaning.trim_end_matches('.');
            format!("`{}` is above 0 at {}: {meaning}. `trace` shows why.", metric.name, list(points))
        }
        Note::Missing { metric, gaps } => missing(sweep, &sweep.metrics[*metric].name, gaps),
    }
}

/// The warning on the results of an unfinished run, whose tables have only `points` points.
pub(crate) fn partial(sweep: &Sweep, points: u32) -> String {
    format!(
        "These results are partial: the run is unfinished, and has {} of its {}.",
        HumanCount(points.into()),
        count(sweep.points.into(), "point"),
    )
}

/// As in `12 points (1, 2, 5, ...)`.
pub(crate) fn list(points: &PointSet) -> String {
    let mut numbers: Vec<String> =
        points.first.iter().take(POINTS_NAMED).map(|point| (point + 1).to_string()).collect();
    if points.count > numbers.len() as u64 {
        numbers.push("...".into());
    }
    format!("{} ({})", count(points.count, "point"), numbers.join(", "))
}

fn missing(sweep: &Sweep, name: &str, gaps: &Gaps) -> String {
    if gaps.always.count == u64::from(sweep.points) {
        return format!("`{name}` is missing in every match.");
    }
    let always = format!("every match at {}", places(&gaps.always));
    let Some([least, greatest]) = gaps.shares.map(|shares| shares.map(percent)) else {
        return format!("`{name}` is missing in {always}.");
    };
    let shares = if least == greatest { least } else { format!("{least} to {greatest}") };
    let place = if sweep.points == 1 { String::new() } else { format!(" at {}", places(&gaps.often)) };
    let often = format!("{shares} of matches{place}");
    let extent = if gaps.always.count == 0 { often } else { format!("{always}, and in {often}") };
    format!("`{name}` is missing in {extent}. Its mean leaves those matches out.")
}

/// The points that are tied with a leader, as in `point 4` or `3,296 points (2, 3, ...), 12 of them within noise`.
pub(crate) fn tied_points(ties: &Ties) -> Option<String> {
    let points = PointSet { count: ties.equal - 1 + ties.within_noise, first: ties.tied.clone() };
    let bound = if ties.may_have_more { "at least " } else { "" };
    let how = match ties.within_noise {
        0 => String::new(),
        all if all == points.count => ", within noise".into(),
        some => format!(", {some} of them within noise"),
    };
    (points.count > 0).then(|| format!("{bound}{}{how}", places(&points)))
}

/// As [`list`], but a single point is `point 7`.
fn places(points: &PointSet) -> String {
    if points.count == 1 { format!("point {}", points.first[0] + 1) } else { list(points) }
}

/// The end of a title, as in `, at map = lakes`. It is empty if `setting` is.
pub(super) fn at_setting(setting: &str) -> String {
    if setting.is_empty() { String::new() } else { format!(", at {setting}") }
}

/// As in `a, b and c`.
pub(super) fn joined(mut parts: Vec<String>) -> String {
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}
