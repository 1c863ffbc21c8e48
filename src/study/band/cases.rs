//! Lists a band's cases, each as a weighted sum of points.
//!
//! A matchup statistic is a kind of average. The contestant is the first seat's axis and the opponent the second's.
//! `matchup` takes a point together with the one that has the seats swapped, `field` averages that over the
//! opponents, and `first_seat` averages over both axes.

use std::collections::HashSet;

use super::selection::{AxisLevels, AxisNames, Selection};
use crate::error::{Diagnostic, Result, both, gather};
use crate::grid::GridAxis;
use crate::number::count;
use crate::results::Sweep;
use crate::runner::plan::Plan;
use crate::scenario::band::{Stat, WrittenBand};
use crate::scenario::node::{Entry, Kind, join};
use crate::study::naming;

/// The most pairs of points that one `versus` may ask for.
const MOST_PAIRS: u64 = 1_000_000;

/// One number that is held to a band.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub(super) subject: Average,
    /// What `versus` sets it against.
    pub(super) reference: Option<Average>,
}

/// `offset` plus the sum of some points' statistics, each times a weight.
#[derive(Debug, Clone)]
pub(super) struct Average {
    /// The point that names the average: it has the levels that the terms share, and level 0 of each averaged axis.
    anchor: u32,
    pub terms: Vec<(u32, f64)>,
    pub offset: f64,
}

impl Case {
    /// The points that it rests on, the subject's first. One may come twice.
    pub fn points(&self) -> impl Iterator<Item = u32> {
        let averages = [&self.subject].into_iter().chain(&self.reference);
        averages.flat_map(|average| &average.terms).map(|&(point, _)| point)
    }

    /// The case of one point on its own.
    pub fn of_point(point: u32) -> Self {
        Self { subject: Average { anchor: point, terms: vec![(point, 1.0)], offset: 0.0 }, reference: None }
    }

    /// Its point, if it is one point on its own.
    pub fn single_point(&self) -> Option<u32> {
        match (&self.subject.terms[..], &self.reference) {
            (&[(point, 1.0)], None) => Some(point),
            _ => None,
        }
    }
}

/// How a band's points are grouped into cases.
#[derive(Debug, Clone)]
pub(super) struct Grouping {
    pub selection: Selection,
    /// The axes that are averaged over.
    over: Vec<usize>,
    /// The levels that each case is set against.
    versus: Vec<AxisLevels>,
    stat: Stat,
}

impl Grouping {
    pub fn new(band: &WrittenBand, plan: &Plan) -> Result<Self> {
        let (scenario, stat) = (&plan.scenario, band.keys.stat);
        refuse_unless_score(band, plan)?;
        let names = AxisNames::new(scenario, stat.is_of_matchups());
        let path = |key| join(&band.path, key);
        let read_versus = |entry: &Entry| match &entry.node.kind {
            Kind::Text(text) if &**text == "*" => {
                Ok(names.all_levels(names.find(&entry.key, &path("versus"), &entry.place)?.0))
            }
            _ => names.levels(&path("versus"), entry),
        };
        let conditions = gather(band.conditions.iter().map(|entry| names.levels(&path("where"), entry)));
        let versus = gather(band.versus.iter().map(read_versus));
        let over = band.keys.over.iter().map(|name| Ok(names.find(name, &path("over"), band.place_of("over"))?.0));
        let ((conditions, versus), mut over) = both(both(conditions, versus), gather(over))?;
        let axes = scenario.axes.len();
        match stat {
            Stat::Field => over.push(axes - 1),
            Stat::FirstSeat => over.extend([axes - 2, axes - 1]),
            _ => {}
        }
        over.sort_unstable();
        over.dedup();
        let grouping = Self { selection: Selection(conditions), over, versus, stat };
        grouping.refuse_if_unusable(band, plan)?;
        Ok(grouping)
    }

    fn refuse_if_unusable(&self, band: &WrittenBand, plan: &Plan) -> Result<()> {
        let refuse =
            |key, why: &str| Err(Diagnostic::at(band.place_of(key), format!("`{}.{key}` {why}", band.path)).into());
        if self.selected(plan).next().is_none() {
            return refuse("where", "selects no point that is played");
        } else if self.versus.is_empty() {
            return Ok(());
        } else if self.versus.iter().any(|levels| self.over.contains(&levels.axis)) {
            return refuse("versus", "names an axis that the band averages over");
        }
        let alternatives = self.versus.iter().map(|levels| levels.wanted().count() as u64);
        let pairs = alternatives.fold(self.selected(plan).count() as u64, u64::saturating_mul);
        if pairs > MOST_PAIRS {
            let limit = count(MOST_PAIRS, "pair");
            return refuse("versus", &format!("is over the limit of {limit} of points: narrow it, or add a `where`"));
        } else if self.cases(plan).next().is_none() {
            return refuse("versus", "finds no other point that is played to compare with");
        }
        Ok(())
    }

    pub fn is_plain(&self) -> bool {
        self.over.is_empty() && self.versus.is_empty() && !self.stat.is_of_matchups()
    }

    /// The points that `where` selects, and that have a part in the statistic.
    fn selected<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = u32> + 'a {
        plan.points.iter().copied().filter(move |&point| self.selection.has(point) && self.counts(plan, point))
    }

    /// Whether a point has a part in the statistic.
    fn counts(&self, plan: &Plan, point: u32) -> bool {
        let needs_both_seats = matches!(self.stat, Stat::Field | Stat::Matchup);
        let lacks_a_seat = needs_both_seats && !is_played(plan, swap_seats(plan, point));
        is_played(plan, point) && !lacks_a_seat && !self.is_mirror(plan, point)
    }

    /// Whether the statistic is of different contestants, and the point sets one against itself.
    fn is_mirror(&self, plan: &Plan, point: u32) -> bool {
        matches!(self.stat, Stat::Field | Stat::Matchup) && swap_seats(plan, point) == point
    }

    pub fn cases<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = Case> + 'a {
        let grid = &plan.scenario.grid;
        let mut seen = HashSet::new();
        let anchors = self.selected(plan).filter_map(move |point| {
            let anchor = self.over.iter().fold(point, |point, &axis| grid.axis(axis).with_level(point, 0));
            (self.over.is_empty() || seen.insert(anchor)).then_some(anchor)
        });
        let over = self.over.iter().map(|&axis| (grid.axis(axis), (0..grid.axis(axis).levels).collect()));
        let over: Vec<_> = over.collect();
        let versus: Vec<_> = self.versus.iter().map(|levels| (levels.grid, levels.wanted().collect())).collect();
        anchors.flat_map(move |anchor| {
            let mut points = with_each_level(anchor, &over);
            points.retain(|&point| self.selection.has(point));
            if versus.is_empty() {
                points.retain(|&point| self.counts(plan, point));
                return vec![Case { subject: self.average(plan, anchor, &points), reference: None }];
            }
            let others = with_each_level(anchor, &versus).into_iter().filter(|&other| other != anchor);
            others.filter_map(|other| self.compare(plan, [anchor, other], &points)).collect()
        })
    }

    /// The case that sets the average of `points` against the same average at the `other` anchor.
    fn compare(&self, plan: &Plan, [anchor, other]: [u32; 2], points: &[u32]) -> Option<Case> {
        let counterpart = |point: u32| other + (point - anchor);
        // Both averages are over the same levels, except that each contestant's field leaves out itself.
        let is_kept = |point: u32| self.is_mirror(plan, point) || self.counts(plan, point);
        let pairs = points.iter().map(|&point| (point, counterpart(point)));
        let (mut ours, mut theirs): (Vec<u32>, Vec<u32>) =
            pairs.filter(|&(ours, theirs)| is_kept(ours) && is_kept(theirs)).unzip();
        ours.retain(|&point| self.counts(plan, point));
        theirs.retain(|&point| self.counts(plan, point));
        (!ours.is_empty() && !theirs.is_empty()).then(|| Case {
            subject: self.average(plan, anchor, &ours),
            reference: Some(self.average(plan, other, &theirs)),
        })
    }

    fn average(&self, plan: &Plan, anchor: u32, points: &[u32]) -> Average {
        let mut average = Average { anchor, terms: Vec::new(), offset: 0.0 };
        let weight = 1.0 / points.len() as f64;
        for &point in points {
            let swapped = self.stat.is_of_matchups().then(|| swap_seats(plan, point));
            match swapped.filter(|&swapped| swapped != point && is_played(plan, swapped)) {
                None => average.terms.push((point, weight)),
                Some(swapped) if self.stat == Stat::FirstSeat => {
                    average.terms.extend([(point, weight / 2.0), (swapped, weight / 2.0)]);
                }
                // From the second seat, a contestant scores 1 less what the first seat does.
                Some(swapped) => {
                    average.terms.extend([(point, weight / 2.0), (swapped, -weight / 2.0)]);
                    average.offset += weight / 2.0;
                }
            }
        }
        average
    }

    pub fn describe(&self, case: &Case, plan: &Plan) -> String {
        let (sweep, anchor) = (Sweep::of(plan, false, None), case.subject.anchor);
        let kept: Vec<usize> = (0..sweep.axes.len()).filter(|axis| !self.over.contains(axis)).collect();
        let mut name = if self.over.is_empty() && !self.stat.is_of_matchups() {
            naming::describe_point(&sweep, anchor, &cells(plan, anchor))
        } else {
            self.name_on_axes(plan, &sweep, anchor, &kept)
        };
        if name.is_empty() {
            name = "all points together".into();
        }
        if let Some(reference) = &case.reference {
            let axes: Vec<usize> = self.versus.iter().map(|levels| levels.axis).collect();
            name += &format!(" versus {}", self.name_on_axes(plan, &sweep, reference.anchor, &axes));
        }
        name
    }

    /// A point's levels on some axes, as in `map = lakes, orcs against elves`.
    fn name_on_axes(&self, plan: &Plan, sweep: &Sweep, point: u32, axes: &[usize]) -> String {
        let cells = cells(plan, point);
        let first_seat = sweep.axes.len() - if self.stat.is_of_matchups() { 2 } else { 0 };
        let (seats, others): (Vec<usize>, Vec<usize>) = axes.iter().partition(|&&axis| axis >= first_seat);
        let players: Vec<_> = seats.iter().map(|&seat| naming::level_name(sweep, seat, point, &cells)).collect();
        let parts = [naming::name_on_axes(sweep, point, &cells, others), players.join(" against ")];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}

/// Refuses a matchup statistic of anything but the score of `[matchups]`.
fn refuse_unless_score(band: &WrittenBand, plan: &Plan) -> Result<()> {
    let (stat, path) = (band.keys.stat, &band.path);
    let (key, message) = match &plan.scenario.matchups {
        _ if !stat.is_of_matchups() => return Ok(()),
        Some(matchups) if matchups.score == *band.keys.metric => return Ok(()),
        Some(matchups) => ("metric", format!("\"{stat}\" is a statistic of the score, `{}`", matchups.score)),
        None => ("stat", format!("\"{stat}\" needs [matchups], with every contestant in both seats")),
    };
    Err(Diagnostic::at(band.place_of(key), format!("`{path}.{key}`: {message}")).into())
}

/// The points that differ from `point` only in having any of the listed levels on some axes.
fn with_each_level(point: u32, axes: &[(GridAxis, Vec<u32>)]) -> Vec<u32> {
    axes.iter().fold(vec![point], |points, (axis, levels)| {
        points.iter().flat_map(|&point| levels.iter().map(move |&level| axis.with_level(point, level))).collect()
    })
}

fn is_played(plan: &Plan, point: u32) -> bool {
    plan.points.binary_search(&point).is_ok()
}

/// The axes of the first and second seats.
fn seats(plan: &Plan) -> [GridAxis; 2] {
    [2, 1].map(|from_end| plan.scenario.grid.axis(plan.scenario.axes.len() - from_end))
}

fn swap_seats(plan: &Plan, point: u32) -> u32 {
    let [first, second] = seats(plan);
    second.with_level(first.with_level(point, second.level(point)), first.level(point))
}

/// A point's cells, as the tables have them.
fn cells(plan: &Plan, point: u32) -> Vec<String> {
    let cells = plan.scenario.columns_at(point).map(|(column, level)| column.cell(level));
    cells.map(|cell| cell.map(|value| value.to_string()).unwrap_or_default()).collect()
}
