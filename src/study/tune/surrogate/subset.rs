//! Which statistics are modelled at a step, and from which trials. Limits on both bound the work of a step.

use std::collections::HashMap;

use super::transform::Transform;
use crate::study::tune::statistic::{TargetStatistic, excess};
use crate::study::tune::trials::{Trial, Trials};

/// The most statistics that are modelled at once, beyond one for each dimension.
const MOST_MODELLED: usize = 12;
/// The most trials that a process is fitted to, beyond one for each dimension.
const MOST_TRAINING_TRIALS: usize = 40;

/// A statistic that may be modelled.
pub(super) struct Subject<'a> {
    /// Its place among the statistics.
    pub index: usize,
    pub statistic: &'a TargetStatistic,
    pub transform: Transform,
    /// The levels that matter: those of its band, or for a goal those at least as good as the incumbent's.
    pub bounds: [f64; 2],
}

/// The statistics to model. If there are too many, the most urgent by the `recent` trials, of which the latest is last.
pub(super) fn subjects<'a>(trials: &Trials<'a>, incumbent: &Trial, recent: &[usize]) -> Vec<Subject<'a>> {
    let (statistics, dimensions) = (&trials.problem.statistics, trials.problem.dimensions.len());
    // The scenario's own values and a step along each dimension. Scales rest on these, so that they seldom change.
    let opening: Vec<&Trial> = trials.played().map(|(_, trial)| trial).take(dimensions + 1).collect();
    let seen = |index: usize| opening.iter().map(move |trial| trial.observations[index].value);
    // A goal's cases are compared with each other, so they share one scale.
    let goals = (0..statistics.len()).filter(|&index| statistics[index].goal_sign.is_some());
    let seen_of_goal: Vec<f64> = goals.flat_map(seen).collect();
    let subject = |(index, statistic): (usize, &'a TargetStatistic)| {
        let best = incumbent.observations[index];
        let (transform, bounds) = match statistic.goal_sign {
            None => (Transform::of(statistic, &seen(index).collect::<Vec<_>>(), best.sd), statistic.bounds),
            Some(1.0) => (Transform::of(statistic, &seen_of_goal, 0.0), [best.value, f64::INFINITY]),
            Some(_) => (Transform::of(statistic, &seen_of_goal, 0.0), [f64::NEG_INFINITY, best.value]),
        };
        Subject { index, statistic, transform, bounds: bounds.map(|end| transform.level_of_end(end)) }
    };
    let relevant = statistics.iter().enumerate().filter(|(_, statistic)| trials.is_relevant(statistic));
    let mut subjects: Vec<_> = relevant.map(subject).map(|subject| (subject.slack(trials, recent), subject)).collect();
    subjects.sort_by(|(one, _), (other, _)| one.0.total_cmp(&other.0));

    // Cases of one target stand in for each other if they are near the same end, and the same dimension moves them
    // most. Each such group takes its turn to put forward its most urgent.
    let (mut turns_taken, mut by_turn) = (HashMap::new(), Vec::new());
    for ((_, is_near_lower_end), subject) in subjects {
        let level = |nth: usize| subject.transform.level(opening[nth].observations[subject.index].value);
        let strongest =
            (1..opening.len()).max_by(|&a, &b| (level(a) - level(0)).abs().total_cmp(&(level(b) - level(0)).abs()));
        let turns: &mut usize =
            turns_taken.entry((subject.statistic.family(), is_near_lower_end, strongest)).or_default();
        *turns += 1;
        by_turn.push((*turns, subject));
    }
    by_turn.sort_by_key(|(turn, _)| *turn);
    by_turn.into_iter().take(MOST_MODELLED + dimensions).map(|(_, subject)| subject).collect()
}

impl Subject<'_> {
    /// The less, the more urgent: a goal's worst case comes first, then what has lately missed its band, then what is
    /// nearest to missing it. Also whether the nearer end is the lower.
    fn slack(&self, trials: &Trials, recent: &[usize]) -> (f64, bool) {
        let (mut sum, mut seeds, mut misses) = (0.0, 1e-9, 0.0);
        for &observation in recent.iter().filter_map(|&trial| trials.all[trial].observations.get(self.index)) {
            misses = misses / 2.0 + f64::from(self.statistic.clearly_misses(observation, trials.problem.is_random));
            if !observation.value.is_nan() {
                sum += observation.value * observation.seeds;
                seeds += observation.seeds;
            }
        }
        let level = self.transform.level(sum / seeds);
        let (above, below) = (level - self.bounds[0], self.bounds[1] - level);
        let slack = match self.statistic.goal_sign {
            Some(sign) => sign * level - 1e6,
            None => above.min(below) / self.transform.steepness() - 1e3 * misses,
        };
        (slack, above < below)
    }
}

/// The `kept` trials, and as many as there is room for of those nearest the targets, in the order played.
pub(super) fn training_trials(trials: &Trials, subjects: &[Subject], kept: &[usize]) -> Vec<usize> {
    let miss = |trial: &Trial, subject: &Subject| match trial.observations[subject.index].value {
        value if value.is_nan() => 10.0,
        value => excess(subject.bounds, subject.transform.level(value)).abs() / subject.transform.steepness(),
    };
    let remoteness = |(index, trial): (usize, &Trial)| {
        let squares: f64 = subjects.iter().map(|subject| miss(trial, subject)).map(|miss| miss * miss).sum();
        (if kept.contains(&index) { -1.0 } else { squares }, index)
    };
    let mut nearest: Vec<(f64, usize)> = trials.played().map(remoteness).collect();
    nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
    nearest.truncate(MOST_TRAINING_TRIALS + trials.problem.dimensions.len());
    nearest.sort_by_key(|&(_, trial)| trial);
    nearest.into_iter().map(|(_, trial)| trial).collect()
}
