//! Spatial queries over the living aliens, such as which is nearest or which a bullet meets first.
//!
//! A handful of aliens are simply scanned. A larger crowd has two indexes, which give the same answers as a scan:
//!
//! - `tree` is a bounding volume hierarchy. Each box encloses the rest of its aliens' current walks, so it stays
//!   valid while they only walk. It answers any query, but must be refitted after aliens change course.
//! - `neighbours` lists those whose walks pass near the player. It is cheap to keep, and in a dense crowd it answers
//!   nearly every query, so the tree need not be refitted for the thousands of changes of course that patrolling
//!   aliens make between two shots.

mod bounds;
mod neighbours;
mod tree;

pub(super) use self::bounds::{Bounds, Projection};
use self::neighbours::Neighbours;
use self::tree::Tree;
use super::Frame;
use super::alien::AlienState;
use super::geometry::Vec2;
use crate::models::float::smaller;

/// An alien's rank and its index in one number, which sorts by rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TieKey(u64);

impl TieKey {
    const NOBODY: Self = Self(u64::MAX);

    #[inline]
    fn of(index: usize, alien: &AlienState) -> Self {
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

    /// Scores the living aliens at these indices, and replaces `self` with any that beats it.
    #[inline]
    fn improve(
        &mut self,
        aliens: &[AlienState],
        indices: impl Iterator<Item = usize>,
        score: &mut impl FnMut(usize, &AlienState) -> Option<f64>,
    ) {
        for index in indices {
            let alien = &aliens[index];
            if alien.is_alive()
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
    pub aliens: Vec<AlienState>,
    is_indexed: bool,
    tree: Tree,
    neighbours: Neighbours,
}

impl Crowd {
    /// Call once the aliens have spawned.
    pub fn reset_indexes(&mut self, takes_shortcuts: bool) {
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

    #[inline(never)] // Keeps the code for a small crowd small.
    fn update_indexes(&mut self, index: usize, frame: Frame) {
        self.tree.note_change(index);
        self.neighbours.note_change(index, &self.aliens[index], frame);
    }

    /// The lowest `score` of any living alien, and that alien's index. Ties go to the lowest rank. `score` gives `None`
    /// for an alien that does not qualify, and must never be negative.
    ///
    /// `lower_bound` gives a score that no alien within some bounds can beat, or `None` if none of them can score.
    /// If it gives only 0 or `None`, no alien is scored twice.
    #[inline(always)]
    pub fn min_by_score(
        &mut self,
        frame: Frame,
        lower_bound: impl Fn(&Bounds) -> Option<f64>,
        mut score: impl FnMut(usize, &AlienState) -> Option<f64>,
    ) -> Option<(f64, usize)> {
        let mut best = Scored::NOBODY;
        if !self.is_indexed {
            best.improve(&self.aliens, 0..self.aliens.len(), &mut score);
        } else {
            best = self.search_indexes(frame, lower_bound, score);
        }
        (best.alien != TieKey::NOBODY).then_some((best.score, best.alien.index()))
    }

    /// A lower bound on `measure` over the living aliens, as projected onto the line of a shot on `heading`. A small
    /// crowd is measured alien by alien, and a large one as a single box.
    ///
    /// `distance` is how far the shot is from the player. Within the neighbour list's radius the answer may simply be
    /// 0, because testing the shot in every frame is then cheaper than refitting the tree.
    #[inline]
    pub fn min_over_projections(
        &mut self,
        frame: Frame,
        heading: Vec2,
        distance: f64,
        measure: impl Fn(Projection) -> f64,
    ) -> f64 {
        if !self.is_indexed {
            let living = self.aliens.iter().filter(|alien| alien.is_alive());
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
    #[inline(never)] // Keeps the code for a small crowd small.
    fn search_indexes(
        &mut self,
        frame: Frame,
        lower_bound: impl Fn(&Bounds) -> Option<f64>,
        mut score: impl FnMut(usize, &AlienState) -> Option<f64>,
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
