//! Which gauges get a surface at a step, and on what scale.

use std::collections::HashMap;

use super::scale::Scale;
use crate::analysis::tune::gauge::Gauge;
use crate::analysis::tune::trials::{Trial, Trials};
use crate::scenario::band::Goal;

/// At most this many gauges are watched, and one more for each knob. The rest are further from failing.
const MOST_WATCHED: usize = 12;

pub(super) struct Watch {
    /// Its place among the gauges.
    pub index: usize,
    pub scale: Scale,
    /// The levels that matter: those of its band, or for a goal those at and beyond the best so far.
    pub ends: [f64; 2],
}

impl Watch {
    /// Family by family. If there are too many, the most urgent by the `recent` trials.
    pub fn all(trials: &Trials, recent: &[usize]) -> Vec<Self> {
        let (problem, played) = (trials.problem, || trials.played().map(|(_, trial)| trial));
        let gauges = &problem.gauges;
        let misses = |trial: &&Trial| gauges.iter().zip(&trial.readings).filter(|(it, at)| !it.holds(at.raw)).count();
        let fewest_misses = played().map(|trial| misses(&trial)).min();
        let front: Vec<&Trial> = played().filter(|trial| Some(misses(trial)) == fewest_misses).collect();
        let best_known = played().max_by_key(|trial| trial.seeds()).expect("some trial has been played");
        let watch = |index: usize| {
            let opening = played().take(problem.sliders.len() + 1).map(|trial| trial.readings[index]);
            let scale = Scale::of(&gauges[index], opening, best_known.readings[index].spread);
            let levels = front.iter().map(|trial| scale.level(trial.readings[index].raw));
            let ends = match gauges[index].goal {
                Some(Goal::Max) => [levels.fold(f64::NEG_INFINITY, f64::max), f64::INFINITY],
                Some(Goal::Min) => [f64::NEG_INFINITY, levels.fold(f64::INFINITY, f64::min)],
                None => scale.ends(&gauges[index]),
            };
            Self { index, scale, ends }
        };
        let watches = (0..gauges.len()).filter(|&index| !trials.is_moot(&gauges[index])).map(watch);

        // The targets, and the two ends of each, take turns to put forward the point that is nearest to failing.
        let recent: Vec<&Trial> = recent.iter().map(|&trial| &trials.all[trial]).collect();
        let mut rooms: Vec<_> = watches.map(|watch| (watch.room(&gauges[watch.index], &recent), watch)).collect();
        let mut turns = HashMap::new();
        rooms.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        let mut turn = |end| *turns.entry(end).and_modify(|turn| *turn += 1).or_insert(0);
        let mut watches: Vec<_> =
            rooms.into_iter().map(|((_, end), it)| (turn((gauges[it.index].family(), end)), it)).collect();
        watches.sort_by_key(|(turn, _)| *turn);
        watches.truncate(MOST_WATCHED + problem.sliders.len());
        watches.sort_by_key(|(_, watch)| (gauges[watch.index].family(), watch.index));
        watches.into_iter().map(|(_, watch)| watch).collect()
    }

    /// How far inside its band the gauge has been in some trials, and whether that is from the lower end.
    fn room(&self, gauge: &Gauge, trials: &[&Trial]) -> (f64, bool) {
        let readings = trials.iter().filter_map(|trial| trial.readings.get(self.index)).filter(|it| !it.raw.is_nan());
        let (sum, count) = readings.fold((0.0, 1e-9), |(sum, count), it| (sum + it.raw * it.count, count + it.count));
        let level = self.scale.level(sum / count);
        let [above, below] = [level - self.ends[0], self.ends[1] - level].map(|room| room / self.scale.steepness());
        match gauge.goal {
            // A goal's worst point comes before any band.
            Some(goal) => (if goal == Goal::Max { sum } else { -sum } / count - 1e12, false),
            None => (above.min(below), above < below),
        }
    }
}
