//! A bounding volume hierarchy over the aliens, which is brought up to date only when it is searched.
//!
//! *Refitting* recomputes the bounds of the nodes above the aliens that have changed. *Rebuilding* also divides the
//! aliens among the leaves afresh, and is much rarer.

use std::ops::Range;

use super::{Bounds, Scored, TieKey};
use crate::models::combat::Frame;
use crate::models::combat::alien::AlienState;

/// The most aliens in a leaf. This many are quicker to scan than to divide.
pub(super) const LEAF_SIZE: usize = 12;
const ROOT: usize = 1;

/// An alien in the tree.
#[derive(Debug, Clone, Copy)]
struct Member {
    index: u32,
    /// Where its walk ended when the tree was last rebuilt. It only guides the partitioning, so it need not be exact.
    destination: [i16; 2],
}

#[derive(Debug, Default)]
pub(super) struct Tree {
    /// Arranged so that the two halves of any node's range are its two children.
    members: Vec<Member>,
    /// Node `n` has children `2n` and `2n + 1`. `None` is out of date.
    nodes: Vec<Option<Bounds>>,
    /// Each alien's leaf. Until it has one that is node 0, which is always `None`.
    leaves: Vec<u32>,
    changes_since_rebuild: usize,
    changes_since_refit: usize,
}

impl Tree {
    /// Starts afresh, with this many aliens.
    pub fn reset(&mut self, count: usize) {
        self.members.clear();
        self.members.extend((0..count as u32).map(|index| Member { index, destination: [0; 2] }));
        self.leaves.clear();
        self.leaves.resize(count, 0);
        self.nodes.clear();
        self.nodes.resize(2 * count.div_ceil(LEAF_SIZE).next_power_of_two(), None);
        self.changes_since_rebuild = count + 1;
        self.changes_since_refit = 0;
    }

    /// Marks the nodes above an alien as out of date.
    #[inline]
    pub fn note_change(&mut self, index: usize) {
        self.changes_since_rebuild += 1;
        self.changes_since_refit += 1;
        if self.is_due_for_rebuild() {
            // The rebuild will redo every node.
            return;
        }
        let mut node = self.leaves[index] as usize;
        while self.nodes[node].take().is_some() {
            node /= 2;
        }
    }

    pub fn changes_since_refit(&self) -> usize {
        self.changes_since_refit
    }

    /// A rebuild waits for about one change for each alien, so its cost for each change stays small.
    #[inline]
    fn is_due_for_rebuild(&self) -> bool {
        self.changes_since_rebuild > self.members.len()
    }

    /// Brings every node up to date, and gives the bounds of the whole crowd.
    pub fn refit(&mut self, aliens: &[AlienState], frame: Frame) -> Bounds {
        if self.is_due_for_rebuild() {
            self.members.retain(|member| aliens[member.index as usize].is_alive());
            set_destinations(&mut self.members, aliens);
            partition(&mut self.members);
            self.nodes.fill(None);
            self.changes_since_rebuild = 0;
        }
        self.changes_since_refit = 0;
        self.fit(ROOT, 0..self.members.len(), aliens, frame)
    }

    /// The bounds of a node that covers this range of `members`, recomputed if they are out of date.
    fn fit(&mut self, node: usize, range: Range<usize>, aliens: &[AlienState], frame: Frame) -> Bounds {
        if let Some(bounds) = self.nodes[node] {
            return bounds;
        }
        let mut bounds = Bounds::EMPTY;
        if range.len() <= LEAF_SIZE {
            for index in indices(&self.members[range]).filter(|&index| aliens[index].is_alive()) {
                self.leaves[index] = node as u32;
                bounds = bounds.join(Bounds::around(index, &aliens[index], frame));
            }
        } else {
            let middle = range.start + range.len() / 2;
            let left = self.fit(2 * node, range.start..middle, aliens, frame);
            bounds = left.join(self.fit(2 * node + 1, middle..range.end, aliens, frame));
        }
        *self.nodes[node].insert(bounds)
    }

    /// Improves `best` by branch and bound. The tree has been refitted.
    pub fn search(
        &self,
        aliens: &[AlienState],
        lower_bound: &impl Fn(&Bounds) -> Option<f64>,
        score: &mut impl FnMut(usize, &AlienState) -> Option<f64>,
        best: &mut Scored,
    ) {
        self.search_under(ROOT, &self.members, aliens, lower_bound, score, best);
    }

    fn search_under(
        &self,
        node: usize,
        members: &[Member],
        aliens: &[AlienState],
        lower_bound: &impl Fn(&Bounds) -> Option<f64>,
        score: &mut impl FnMut(usize, &AlienState) -> Option<f64>,
        best: &mut Scored,
    ) {
        if members.len() <= LEAF_SIZE {
            return best.improve(aliens, indices(members), score);
        }
        let best_possible = |child: usize| match &self.nodes[child] {
            Some(bounds) if bounds.lowest_rank != TieKey::NOBODY => {
                lower_bound(bounds).map_or(Scored::NOBODY, |score| Scored { score, alien: bounds.lowest_rank })
            }
            _ => Scored::NOBODY,
        };
        let (left, right) = members.split_at(members.len() / 2);
        let left = (best_possible(2 * node), 2 * node, left);
        let right = (best_possible(2 * node + 1), 2 * node + 1, right);
        // The more promising child goes first, since what it finds may rule out the other.
        for (possible, child, members) in if right.0.beats(left.0) { [right, left] } else { [left, right] } {
            if possible.beats(*best) {
                self.search_under(child, members, aliens, lower_bound, score, best);
            }
        }
    }
}

#[inline]
fn indices(members: &[Member]) -> impl Iterator<Item = usize> {
    members.iter().map(|member| member.index as usize)
}

/// Sets each member's `destination`, scaled to fill the range of an `i16`.
fn set_destinations(members: &mut [Member], aliens: &[AlienState]) {
    let destinations = indices(members).map(|index| aliens[index].walk.end());
    let farthest = destinations
        .fold(f64::MIN_POSITIVE, |most, destination| most.max(destination.x.abs()).max(destination.z.abs()));
    let scale = f64::from(i16::MAX) / farthest;
    for member in members {
        let destination = aliens[member.index as usize].walk.end() * scale;
        member.destination = [destination.x as i16, destination.z as i16];
    }
}

/// Arranges the members as a k-d tree does. It splits them at their median destination, on the axis along which a sample
/// of them spreads more, and then splits each half likewise.
fn partition(members: &mut [Member]) {
    const SAMPLE_SIZE: usize = 6;
    if members.len() <= LEAF_SIZE {
        return;
    }
    let spread = |axis: usize| {
        let sample = members.iter().step_by(members.len() / SAMPLE_SIZE).map(|member| member.destination[axis]);
        let (low, high) =
            sample.fold((i16::MAX, i16::MIN), |(low, high), destination| (low.min(destination), high.max(destination)));
        high.abs_diff(low)
    };
    let axis = usize::from(spread(1) >= spread(0));
    let middle = members.len() / 2;
    members.select_nth_unstable_by_key(middle, |member| member.destination[axis]);
    let (left, right) = members.split_at_mut(middle);
    partition(left);
    partition(right);
}
