//! A comparison in words: the table with which `compare` ends, and its notes.

use std::fmt::{self, Display};

use super::gate::{indented, parameter_lines};
use super::overview::show_mean;
use super::table::table;
use crate::number::{brief, count};
use crate::study::change::Change;
use crate::study::compare::MOST_KEPT;
use crate::study::compare::result::{ComparedMetric, ComparedPoint, Comparison, ComparisonNote};
use crate::text::{one_line, shorten};

/// The most characters of a metric's or an axis's name in the table.
const LONGEST_NAME: usize = 60;

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", introduction(self))?;
        if !self.parameter_changes.is_empty() {
            write!(f, "\nParameters that differ:\n{}", indented(parameter_lines(&self.parameter_changes)))?;
        }
        if self.count() <= MOST_KEPT as u64 {
            write!(f, "\n{}", every_line(self))?;
        } else {
            write!(
                f,
                "\nHow many points went up and down, and each metric's largest change:\n\n{}",
                largest_lines(self)
            )?;
        }
        writeln!(f, "\n{}", conclusion(self))
    }
}

/// What A and B are.
pub(super) fn introduction(comparison: &Comparison) -> String {
    let [a, b] = [&comparison.before, &comparison.after].map(|dir| dir.display());
    match &comparison.versus {
        Some((axis, level)) => format!("In {b}, from A, {axis} = {level}, to B, each other level."),
        None => format!("From A, {a}, to B, {b}."),
    }
}

fn every_line(comparison: &Comparison) -> String {
    let lines = comparison.metrics.iter().flat_map(|metric| metric.largest.iter().map(move |point| (metric, point)));
    let mut lines: Vec<_> = lines.filter(|(metric, point)| says_something(metric, point)).collect();
    // The sort is stable, so each point's metrics stay in order.
    lines.sort_by_key(|(_, point)| point.point);
    let columns = Columns::new(comparison, lines.iter().map(|(_, point)| *point));
    let header = [columns.place_header(), vec!["metric".into()], columns.numbers_header()].concat();
    let row = |&(metric, point)| [place(point), vec![name(metric)], columns.numbers(metric, point)].concat();
    table(&header, &lines.iter().map(row).collect::<Vec<_>>())
}

fn largest_lines(comparison: &Comparison) -> String {
    let lines = comparison.metrics.iter().filter_map(|metric| Some((metric, metric.largest.first()?)));
    let lines: Vec<_> = lines.filter(|(metric, point)| says_something(metric, point)).collect();
    let columns = Columns::new(comparison, lines.iter().map(|(_, point)| *point));
    let header = [["metric", "up", "down"].map(Into::into).into(), columns.place_header(), columns.numbers_header()];
    let row = |&(metric, point): &(&ComparedMetric, _)| {
        let lead = vec![name(metric), metric.up.to_string(), metric.down.to_string()];
        [lead, place(point), columns.numbers(metric, point)].concat()
    };
    table(&header.concat(), &lines.iter().map(row).collect::<Vec<_>>())
}

/// Whether a line is worth showing. That of a missing share is not, if nothing was missing on either side.
pub(super) fn says_something(metric: &ComparedMetric, point: &ComparedPoint) -> bool {
    !metric.of_missing || [point.mean_a, point.mean_b].into_iter().flatten().any(|share| share > 0.0)
}

fn name(metric: &ComparedMetric) -> String {
    shorten(&one_line(&metric.name), LONGEST_NAME)
}

fn place(point: &ComparedPoint) -> Vec<String> {
    [point.point.to_string()].into_iter().chain(point.levels.iter().cloned()).collect()
}

/// The columns of a table of some lines.
struct Columns<'a> {
    axes: &'a [String],
    has_failures: bool,
}

impl<'a> Columns<'a> {
    fn new<'p>(comparison: &'a Comparison, mut points: impl Iterator<Item = &'p ComparedPoint>) -> Self {
        Self { axes: &comparison.axes, has_failures: points.any(|point| point.failed_matches != [0, 0]) }
    }

    fn place_header(&self) -> Vec<String> {
        ["point".into()]
            .into_iter()
            .chain(self.axes.iter().map(|axis| shorten(&one_line(axis), LONGEST_NAME)))
            .collect()
    }

    fn numbers_header(&self) -> Vec<String> {
        let failures = self.has_failures.then_some("failed in A, B");
        ["A", "B", "change", "interval of B - A", "verdict"].into_iter().chain(failures).map(Into::into).collect()
    }

    fn numbers(&self, metric: &ComparedMetric, point: &ComparedPoint) -> Vec<String> {
        let [in_a, in_b] = point.failed_matches;
        numbers(metric, point).into_iter().chain(self.has_failures.then(|| format!("{in_a}, {in_b}"))).collect()
    }
}

/// A line's means, change, interval and verdict, as a person reads them.
pub(super) fn numbers(metric: &ComparedMetric, point: &ComparedPoint) -> [String; 5] {
    let (is_share, [from, to]) = (metric.is_share, [point.mean_a, point.mean_b].map(|mean| mean.unwrap_or(f64::NAN)));
    let interval = match point.interval {
        Some([low, high]) if is_share => format!("{} to {} points", brief(low * 100.0), brief(high * 100.0)),
        Some([low, high]) => format!("{} to {}", brief(low), brief(high)),
        None => "-".into(),
    };
    let change = Change { from, to, is_share }.to_string();
    [show_mean(from, is_share), show_mean(to, is_share), change, interval, point.verdict.words().into()]
}

/// How many went up and down, and how sure that is, on two lines.
pub(super) fn conclusion(comparison: &Comparison) -> String {
    let total = |of: fn(&ComparedMetric) -> u64| indicatif::HumanCount(comparison.metrics.iter().map(of).sum());
    let (all, points) = (count(comparison.count(), "comparison"), count(comparison.points, "point"));
    let ignores_seed = comparison.notes.iter().any(|note| matches!(note, ComparisonNote::RestsOnOneMatch { .. }));
    let sureness = match (comparison.exact, ignores_seed) {
        (true, true) => "The game ignores its seed, so each verdict rests on one match.",
        (true, false) => "Neither run draws a random number, so every difference is real.",
        (false, _) => "The intervals allow for that number: the chance of any false verdict is at most 5%.",
    };
    format!("Of {all} at {points}, {} went up and {} down.\n{sureness}", total(|it| it.up), total(|it| it.down))
}

impl Display for ComparisonNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const UNPAIRED: &str = "so the means are compared unpaired, which gives wider intervals";
        match self {
            Self::LoneMetrics { run, count: all, names } | Self::LonePoints { run, count: all, names } => {
                let noun = if matches!(self, Self::LoneMetrics { .. }) { "metric" } else { "point" };
                let verb = if *all == 1 { "is" } else { "are" };
                let more = if *all > names.len() as u64 { "; ..." } else { "" };
                let names = names.iter().map(|name| shorten(&one_line(name), 120)).collect::<Vec<_>>().join("; ");
                write!(f, "{} {verb} only in {}, and not paired: {names}{more}", count(*all, noun), run.display())
            }
            Self::NoCounterpart { points } => {
                write!(f, "at {} nothing is compared, as that level was not played there", count(*points, "point"))
            }
            Self::SummaryOnly { run } => write!(f, "{} has no matches.csv (--summary-only), {UNPAIRED}", run.display()),
            Self::Unrepeatable { run } => write!(f, "the game of {} does not repeat, {UNPAIRED}", run.display()),
            Self::RestsOnOneMatch { run } => {
                write!(f, "the game of {} ignores its seed, so its figures rest on one match", run.display())
            }
            Self::NoCommonSeeds { points } => {
                write!(f, "at {} the runs have no seed in common, {UNPAIRED}", count(*points, "point"))
            }
            Self::UnpairedMatches { run, matches } => {
                let matches = count(*matches, "match");
                write!(f, "only the seeds in common are paired, which leaves out {matches} of {}", run.display())
            }
            Self::TooFewSeeds { points, needed } => {
                let points = count(*points, "point");
                write!(
                    f,
                    "at {points} there are too few seeds for any verdict: among so many comparisons, one takes at least {needed}"
                )
            }
        }
    }
}
