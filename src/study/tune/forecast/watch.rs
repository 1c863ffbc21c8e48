//! Which gauges get a surface at a step, and on what scale.

use std::collections::HashMap;

use super::scale::Scale;
use crate::study::tune::gauge::Gauge;
use crate::study::tune::trials::{Trial, Trials};

/// At most this many gauges are watched, and two more for each range.
const MOST_WATCHED: usize = 24;

pub(super) struct Watch {
    /// Its place among the gauges.
    pub index: usize,
    pub scale: Scale,
    /// The levels that matter: those of its band, or for a goal those at and beyond the best so far.
    pub ends: [f64; 2],
}

/// A gauge's claim to be watched.
struct Claim {
    watch: Watch,
    /// The less, the more urgent.
    room: f64,
    /// Gauges of a family stand in for each other if they are near the same end, and the same range moves them most.
    is_near_lower_end: bool,
    range: Option<usize>,
}

impl Watch {
    /// Family by family. If there are too many, the most urgent by the `recent` trials, of which the latest is last.
    pub fn all(trials: &Trials, recent: &[usize]) -> Vec<Self> {
        let (gauges, ranges) = (&trials.problem.gauges, trials.problem.sliders.len());
        let opening: Vec<&Trial> = trials.played().map(|(_, trial)| trial).take(ranges + 1).collect();
        let (_, best_known) = trials.played().max_by_key(|(_, it)| it.seeds()).expect("some trial has been played");
        let goal = goal(trials, &opening);
        let watch = |index: usize| {
            let (scale, ends) = goal.filter(|_| gauges[index].goal.is_some()).unwrap_or_else(|| {
                let seen = opening.iter().map(|trial| trial.readings[index]);
                let scale = Scale::of(&gauges[index], seen, best_known.readings[index].spread);
                (scale, scale.ends(&gauges[index]))
            });
            Self { index, scale, ends }
        };
        let watches = (0..gauges.len()).filter(|&index| !trials.is_moot(&gauges[index])).map(watch);
        let mut watches = in_turns(watches.map(|watch| watch.claim(trials, &opening, recent)).collect(), gauges);
        watches.truncate(MOST_WATCHED + 2 * ranges);
        watches.sort_by_key(|watch| (gauges[watch.index].family(), watch.index));
        watches
    }

    /// A goal's worst point comes first, then gauges that have lately failed, then those nearest to failing.
    fn claim(self, trials: &Trials, opening: &[&Trial], recent: &[usize]) -> Claim {
        let (gauge, random) = (&trials.problem.gauges[self.index], trials.problem.random);
        let (mut sum, mut count, mut failures) = (0.0, 1e-9, 0.0);
        for &reading in recent.iter().filter_map(|&trial| trials.all[trial].readings.get(self.index)) {
            failures = failures / 2.0 + f64::from(gauge.clearly_misses(reading, random));
            if !reading.raw.is_nan() {
                (sum, count) = (sum + reading.raw * reading.count, count + reading.count);
            }
        }
        let level = self.scale.level(sum / count);
        let [above, below] = [level - self.ends[0], self.ends[1] - level].map(|room| room / self.scale.steepness());
        let room = match gauge.sign() {
            Some(sign) => sign * level - 1e6,
            None => above.min(below) - 1e3 * failures,
        };
        // The opening is home, and then a step along each range.
        let level = |nth: usize| self.scale.level(opening[nth].readings[self.index].raw);
        let rise = |nth: &usize| (level(*nth) - level(0)).abs();
        let range = (1..opening.len()).max_by(|one, other| rise(one).total_cmp(&rise(other)));
        Claim { watch: self, room, is_near_lower_end: above < below, range }
    }
}

/// The scale of the goal, and the levels that matter. Its points share them, as they are compared with each other.
fn goal(trials: &Trials, opening: &[&Trial]) -> Option<(Scale, [f64; 2])> {
    let gauges = &trials.problem.gauges;
    let points: Vec<usize> = (0..gauges.len()).filter(|&index| gauges[index].goal.is_some()).collect();
    let gauge = &gauges[*points.first()?];
    let scale = Scale::of(gauge, opening.iter().flat_map(|trial| points.iter().map(|&at| trial.readings[at])), 0.0);
    let sign = gauge.sign()?;
    // The best worst point, among the trials that meet the most bands.
    let standing = |(_, trial): (usize, &Trial)| {
        let met = gauges.iter().zip(&trial.readings).filter(|(gauge, reading)| gauge.holds(reading.raw)).count();
        (met, points.iter().map(|&at| sign * scale.level(trial.readings[at].raw)).fold(f64::NAN, f64::min))
    };
    let standings = trials.played().map(standing).filter(|(_, level)| !level.is_nan());
    let (_, best) = standings.fold((0, f64::NEG_INFINITY), |best, next| if next > best { next } else { best });
    Some((scale, if sign > 0.0 { [best, f64::INFINITY] } else { [f64::NEG_INFINITY, -best] }))
}

/// Each set of gauges that stand in for each other takes its turn to put forward its most urgent.
fn in_turns(mut claims: Vec<Claim>, gauges: &[Gauge]) -> Vec<Watch> {
    claims.sort_by(|one, other| one.room.total_cmp(&other.room));
    let (mut taken, mut turns) = (HashMap::new(), Vec::new());
    for Claim { watch, is_near_lower_end, range, .. } in claims {
        let turn: &mut usize = taken.entry((gauges[watch.index].family(), is_near_lower_end, range)).or_default();
        turns.push((*turn, watch));
        *turn += 1;
    }
    turns.sort_by_key(|(turn, _)| *turn);
    turns.into_iter().map(|(_, watch)| watch).collect()
}
