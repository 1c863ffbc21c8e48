//! Finds the best of the living aliens for some purpose, such as the first that a bullet meets, without testing them all.
//!
//! A handful of aliens are simply scanned. A larger crowd has two indexes, which give the same answers as a scan:
//!
//! - `tree` is a bounding volume hierarchy. Its boxes hold all that remains of their aliens' walks, so frames in which
//!   they only walk cost nothing. It answers any query, but must be refitted after aliens change course.
//! - `neighbours` lists those whose walks pass near the player. It is cheap to keep, and in a dense crowd it answers
//!   nearly every query, so the tree is spared the thousands of turns that patrolling aliens make between two shots.

mod bounds;
mod neighbours;
mod tree;

pub(super) use self::bounds::{Bounds, Projection};
use self::neighbours::Neighbours;
use self::tree::Tree;
use super::Frame;
use super::alien::Alien;
use super::geometry::Vec2;
use crate::models::float::smaller;

/// An alien's rank and its index in one number, which sorts by rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TieKey(u64);

impl TieKey {
    const NOBODY: Self = Self(u64::MAX);

    #[inline]
    fn of(index: usize, alien: &Alien) -> Self {
        Self(u64::from(alien.rank) << 32 | index as u64)
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// An alien with its score. The lowest score wins, and then the lowest rank.
#[derive(Debug, Clone, Copy)]
struct Scored {
    score: f64,
    alien: TieKey,
}

impl Scored {
    const NOBODY: Self = Self { score: f64::INFINITY, alien: TieKey::NOBODY };

    #[inline]
    fn beats(self, other: Self) -> bool {
        (self.score < other.score) | ((self.score == other.score) & (self.alien < other.alien))
    }

    /// Becomes the best of itself and the living aliens at these indices.
    #[inline]
    fn improve(
        &mut self,
        aliens: &[Alien],
        indices: impl Iterator<Item = usize>,
        score: &mut impl FnMut(usize, &Alien) -> Option<f64>,
    ) {
        for index in indices {
            let alien = &aliens[index];
            if alien.lives()
                && let Some(score) = score(index, alien)
                && let scored = (Self { score, alien: TieKey::of(index, alien) })
                && scored.beats(*self)
            {
                *self = scored;
            }
        }
    }
}

/// The aliens of a fight, dead and alive, in the order of spawning.
#[derive(Debug, Default)]
pub(super) struct Crowd {
    pub aliens: Vec<Alien>,
    is_indexed: bool,
    tree: Tree,
    neighbours: Neighbours,
}

impl Crowd {
    /// Call once the aliens have spawned.
    pub fn start(&mut self, takes_shortcuts: bool) {
        self.is_indexed = takes_shortcuts && self.aliens.len() > tree::LEAF_SIZE;
        if self.is_indexed {
            self.tree.reset(self.aliens.len());
            self.neighbours.reset();
        }
    }

    /// Call when an alien changes course, stops, passes into or out of sight, or dies.
    #[inline(always)]
    pub fn note_change(&mut self, index: usize, frame: Frame) {
        if self.is_indexed {
            self.update_indexes(index, frame);
        }
    }

    #[inline(never)] // which keeps the code for a small crowd compact
    fn update_indexes(&mut self, index: usize, frame: Frame) {
        self.tree.note_change(index);
        self.neighbours.note_change(index, &self.aliens[index], frame);
    }

    /// The lowest `score` of any living alien, and the index of the first in rank to have it. No score is negative.
    ///
    /// `lower_bound` gives a score that no alien within some bounds can beat, or `None` if none of them can score.
    /// If it gives only 0 or `None`, no alien is scored twice.
    #[inline(always)]
    pub fn min_by_score(
        &mut self,
        frame: Frame,
        lower_bound: impl Fn(&Bounds) -> Option<f64>,
        mut score: impl FnMut(usize, &Alien) -> Option<f64>,
    ) -> Option<(f64, usize)> {
        let mut best = Scored::NOBODY;
        if !self.is_indexed {
            best.improve(&self.aliens, 0..self.aliens.len(), &mut score);
        } else {
            best = self.search_indexes(frame, lower_bound, score);
        }
        (best.alien != TieKey::NOBODY).then_some((best.score, best.alien.index()))
    }

    /// The least `measure` of some projections onto `heading` that between them hold every living alien.
    ///
    /// It may instead give 0 to a caller whose `distance` from the player is among the neighbours, since asking again
    /// in each frame is then cheaper than refitting the tree.
    #[inline]
    pub fn min_over_projections(
        &mut self,
        frame: Frame,
        heading: Vec2,
        distance: f64,
        measure: impl Fn(Projection) -> f64,
    ) -> f64 {
        if !self.is_indexed {
            let living = self.aliens.iter().filter(|alien| alien.lives());
            let measures = living.map(|alien| measure(Projection::of_alien(alien, frame, heading)));
            return measures.fold(f64::INFINITY, |least, measure| smaller(measure, least));
        }
        if self.prefers_neighbours(frame) && distance < self.neighbours.radius() {
            return 0.0;
        }
        measure(self.tree.refit(&self.aliens, frame).project(heading))
    }

    /// Whether the neighbours are quicker to scan than the tree is to refit. If so, they are ready to be scanned.
    fn prefers_neighbours(&mut self, frame: Frame) -> bool {
        self.tree.changes_since_refit() * tree::LEAF_SIZE > neighbours::TARGET_COUNT
            && self.neighbours.prepare(&self.aliens, frame)
    }

    /// Tries the neighbours first, and then the tree if some other alien could change the answer.
    #[inline(never)] // which keeps the scan of a small crowd compact
    fn search_indexes(
        &mut self,
        frame: Frame,
        lower_bound: impl Fn(&Bounds) -> Option<f64>,
        mut score: impl FnMut(usize, &Alien) -> Option<f64>,
    ) -> Scored {
        let mut best = Scored::NOBODY;
        if self.prefers_neighbours(frame) {
            let best_of_others = lower_bound(&self.neighbours.bounds_of_others());
            // No neighbour can beat a score of 0.
            if best_of_others != Some(0.0) {
                best.improve(&self.aliens, self.neighbours.indices(), &mut score);
            }
            if best_of_others.is_none_or(|others| best.score < others) {
                return best;
            }
        }
        self.tree.refit(&self.aliens, frame);
        self.tree.search(&self.aliens, &lower_bound, &mut score, &mut best);
        best
    }
}
