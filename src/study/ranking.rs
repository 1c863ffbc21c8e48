//! The points at which a metric is lowest and highest, and those that cannot be told apart from them.

use std::collections::BTreeMap;

use super::findings::PointSet;
use super::ties::{PointComparer, PointStats};
use crate::error::Result;
use crate::model::{Better, Metric};
use crate::results::Results;
use crate::results::read::Row;
use crate::stats::difference::Confidence;
use crate::stats::evidence::MOST_MISSING;

/// How many of the lowest values, and of the highest, are shown.
const ENDS_SHOWN: usize = 5;
/// How many of the points nearest to each end are compared with it.
const MOST_COMPARED: usize = 40;

/// A metric's rank as integers, which sort as its floats do.
type Key = [i64; 2];

pub(crate) struct PointRanking {
    pub metric: usize,
    /// The points that have each of the [`MOST_COMPARED`] lowest and highest values.
    ends: BTreeMap<Key, PointSet>,
    /// Once values have been dropped from between the ends: the greatest key of the low end, and the least of the high.
    middle: Option<[Key; 2]>,
    /// The ties of the end that is good, or of both ends if the metric does not say which way is better.
    pub lowest: Option<Ties>,
    pub highest: Option<Ties>,
}

/// The point at one end of a ranking, and the others that cannot be told apart from it.
pub(crate) struct Ties {
    pub leader: u32,
    /// How many points have exactly the leader's value, counting itself.
    pub equal: u64,
    /// Of the points nearest to the leader, those that are equal to it or within noise of it, nearest first.
    pub tied: Vec<u32>,
    /// How many of `tied` are not equal to it.
    pub within_noise: u64,
    /// Whether the furthest point that was compared is tied, so that more beyond it may be.
    pub may_have_more: bool,
}

impl PointRanking {
    pub(super) fn new(metric: usize) -> Self {
        Self { metric, ends: BTreeMap::new(), middle: None, lowest: None, highest: None }
    }

    /// The points that share each of the few lowest and highest values, from the lowest.
    pub fn places(&self) -> impl DoubleEndedIterator<Item = &PointSet> {
        let hidden = ENDS_SHOWN..self.ends.len().saturating_sub(ENDS_SHOWN);
        self.ends.values().enumerate().filter(move |(place, _)| !hidden.contains(place)).map(|(_, points)| points)
    }

    /// The first point of each of [`Self::places`].
    pub fn points(&self) -> Vec<u32> {
        self.places().map(|place| place.first[0]).collect()
    }

    /// Whether there are values between the two halves of [`Self::places`].
    pub fn has_middle(&self) -> bool {
        self.ends.len() > 2 * ENDS_SHOWN
    }

    /// The ties of the end that is good, if the metric says which that is.
    pub fn best(&self, metric: &Metric) -> Option<&Ties> {
        match metric.better? {
            Better::Low => self.lowest.as_ref(),
            Better::High => self.highest.as_ref(),
        }
    }

    pub(super) fn add(&mut self, metric: &Metric, row: &Row) {
        let (mean, missing) = (row.metric(self.metric), row.missing_share(self.metric));
        // A time that is missing in every match ranks as the longest. Any other point with no mean is not ranked.
        if row.count() == 0 || (mean.is_nan() && !metric.is_time()) {
            return;
        }
        let key = rank(metric, mean, missing).map(sortable);
        if self.middle.is_some_and(|[low_end, high_end]| low_end < key && key < high_end) {
            return;
        }
        self.ends.entry(key).or_default().add(row.point());
        if self.ends.len() > 2 * MOST_COMPARED {
            // Drop the middle value, and remember its neighbours so that later values between them are skipped.
            let keys: Vec<Key> = self.ends.keys().skip(MOST_COMPARED - 1).take(3).copied().collect();
            self.ends.remove(&keys[1]);
            self.middle = Some([keys[0], keys[2]]);
        }
    }

    /// Call it once every point has been added.
    pub(super) fn find_ties(&mut self, results: &Results, comparer: &mut PointComparer) -> Result<()> {
        let better = results.sweep.metrics[self.metric].better;
        if better != Some(Better::High) {
            self.lowest = self.ties_at(Better::Low, results, comparer)?;
        }
        if better != Some(Better::Low) {
            self.highest = self.ties_at(Better::High, results, comparer)?;
        }
        Ok(())
    }

    fn ties_at(&self, end: Better, results: &Results, comparer: &mut PointComparer) -> Result<Option<Ties>> {
        let mut places: Vec<&PointSet> = self.ends.values().collect();
        if end == Better::High {
            places.reverse();
        }
        let Some((equal, others)) = places.split_first() else { return Ok(None) };
        let mut ties = Ties {
            leader: equal.first[0],
            equal: equal.count,
            tied: equal.first[1..].to_vec(),
            within_noise: 0,
            may_have_more: false,
        };
        let leader = PointStats::at(results, ties.leader, self.metric)?;
        // These same matches chose the leader, so allow for every point that it might have been compared with.
        let confidence = Confidence::among(u64::from(results.sweep.points) - 1);
        let nearest = others.iter().flat_map(|place| &place.first).take(MOST_COMPARED);
        for &point in nearest {
            let is_tied =
                !comparer.is_ahead(&leader, &PointStats::at(results, point, self.metric)?, end, &confidence)?;
            ties.tied.extend(is_tied.then_some(point));
            ties.within_noise += u64::from(is_tied);
            ties.may_have_more = is_tied;
        }
        ties.may_have_more &= others.iter().map(|place| place.count).sum::<u64>() > MOST_COMPARED as u64;
        Ok(Some(ties))
    }
}

/// The key by which a metric's means are sorted.
///
/// A time that is often missing, such as `ttk_s` where fights are lost, sorts by its missing share first. So it counts
/// as longer than any time that is not, and a point that wins only its quickest fights cannot look quick.
pub(crate) fn rank(metric: &Metric, mean: f64, missing: f64) -> [f64; 2] {
    [if metric.is_time() && missing > MOST_MISSING { missing } else { 0.0 }, mean]
}

/// An integer that sorts as `f64::total_cmp` sorts the number: its bits, flipped if it is negative.
fn sortable(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}
