//! Finds the best of the living aliens for some purpose without looking at them all.
//!
//! A crowd is kept in a tree of boxes, each around all that remains of its aliens' walks. A box is true
//! until one of them changes course, so frames in which they only walk cost nothing.

use std::ops::Range;

use super::Frame;
use super::alien::Alien;
use super::geometry::{Flat, SLACK};
use crate::models::float::{larger, smaller};

/// This many are quicker to look through than to divide.
const FEW: usize = 12;

/// What is true of a group of living aliens, now and until one of them changes course.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    /// The corners of a box around their axes.
    low: Flat,
    high: Flat,
    /// The largest radius.
    radius: f64,
    /// No axis comes nearer to the player than the square root of this.
    nearest_squared: f64,
    /// The same, of those in sight.
    pub nearest_seen_squared: f64,
    /// The one that would win a tie.
    first: TieKey,
}

impl Bounds {
    const EMPTY: Self = Self {
        low: Flat { x: f64::INFINITY, z: f64::INFINITY },
        high: Flat { x: f64::NEG_INFINITY, z: f64::NEG_INFINITY },
        radius: 0.0,
        nearest_squared: f64::INFINITY,
        nearest_seen_squared: f64::INFINITY,
        first: TieKey::NOBODY,
    };

    fn around(index: usize, alien: &Alien, frame: Frame) -> Self {
        let (here, there) = (alien.leg.before(frame.into()), alien.leg.end());
        let (low, high) = (here.min(there), here.max(there));
        let nearest_squared = Flat::ORIGIN.max(low).min(high).length_squared();
        let nearest_seen_squared = if alien.in_sight { nearest_squared } else { f64::INFINITY };
        Self {
            low,
            high,
            radius: alien.capsule.radius,
            nearest_squared,
            nearest_seen_squared,
            first: TieKey::of(index, alien),
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            radius: larger(self.radius, other.radius),
            nearest_squared: smaller(self.nearest_squared, other.nearest_squared),
            nearest_seen_squared: smaller(self.nearest_seen_squared, other.nearest_seen_squared),
            first: self.first.min(other.first),
        }
    }

    /// Whether one of them could come within `reach` of `place`.
    #[inline]
    pub fn may_reach(&self, place: Flat, reach: f64) -> bool {
        let most = reach + self.radius + SLACK;
        (place.max(self.low).min(self.high) - place).length_squared() <= most * most
    }

    /// How far out a shot on this heading could first touch one of them, within the stretch given.
    #[inline]
    pub fn first_touch(&self, heading: Flat, [from, to]: [f64; 2]) -> Option<f64> {
        let Outline { near, far, aside, radius } = self.outline(heading);
        if aside > radius {
            return None;
        }
        let half_chord = (radius * radius - aside * aside).sqrt();
        // An axis at distance d, and a to the side, is met at √(d² − a²) − √(r² − a²), which for d > r grows
        // with a. That is much the better bound for a crowd that has gathered in a ring about the player.
        let clear_of_player = self.nearest_squared > radius * radius;
        let near = if clear_of_player { larger(near, (self.nearest_squared - aside * aside).sqrt()) } else { near };
        let first = larger(near - half_chord, from);
        (first <= smaller(to, far + half_chord)).then_some(first)
    }

    #[inline]
    fn outline(&self, heading: Flat) -> Outline {
        let (middle, half) = ((self.low + self.high) * 0.5, (self.high - self.low) * 0.5);
        let (x, z) = (heading.x.abs(), heading.z.abs());
        Outline::new(heading, middle, [half.x * x + half.z * z, half.x * z + half.z * x], self.radius)
    }
}

/// Where some aliens' axes lie in relation to the line of a shot, seen from above.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outline {
    /// The least and the most distance along the line.
    pub near: f64,
    pub far: f64,
    /// The least distance from the line.
    pub aside: f64,
    /// The largest radius, with a margin for rounding.
    pub radius: f64,
}

impl Outline {
    #[inline]
    fn new(heading: Flat, middle: Flat, [half_depth, half_width]: [f64; 2], radius: f64) -> Self {
        let (along, aside) = (middle.dot(heading), larger(middle.cross(heading).abs() - half_width, 0.0));
        Self { near: along - half_depth, far: along + half_depth, aside, radius: radius + SLACK }
    }
}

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

/// The best alien so far, with its score. The lowest score wins, and then the lowest rank.
type Best = (f64, TieKey);
const NOBODY: Best = (f64::INFINITY, TieKey::NOBODY);

#[inline]
fn beats(a: Best, b: Best) -> bool {
    (a.0 < b.0) | ((a.0 == b.0) & (a.1 < b.1))
}

/// The aliens of a fight, dead and alive, in the order of spawning.
#[derive(Debug, Default)]
pub(super) struct Crowd {
    pub aliens: Vec<Alien>,
    has_tree: bool,
    /// Aliens' indices, arranged so that each half of any node's range is one of its two children.
    members: Vec<usize>,
    /// Node 1 is the root, and node `n` has children `2n` and `2n + 1`. `None` is out of date.
    nodes: Vec<Option<Bounds>>,
    /// Each alien's node; 0, which is always `None`, until it has one.
    leaves: Vec<usize>,
    changes_since_sorting: usize,
}

impl Crowd {
    /// Call once the aliens have spawned.
    pub fn gather(&mut self, takes_shortcuts: bool) {
        self.has_tree = takes_shortcuts && self.aliens.len() > FEW;
        if self.has_tree {
            self.members.clear();
            self.members.extend(0..self.aliens.len());
            self.leaves.clear();
            self.leaves.resize(self.aliens.len(), 0);
            self.nodes.clear();
            self.nodes.resize(2 * self.aliens.len().div_ceil(FEW).next_power_of_two(), None);
            self.changes_since_sorting = self.aliens.len() + 1;
        }
    }

    /// Call when an alien changes course, stops, passes into or out of sight, or dies.
    #[inline]
    pub fn note_change(&mut self, alien: usize) {
        if self.has_tree {
            self.changes_since_sorting += 1;
            let mut node = self.leaves[alien];
            while self.nodes[node].take().is_some() {
                node /= 2;
            }
        }
    }

    /// The lowest `score` of any living alien, and the index of the first in rank to have it.
    ///
    /// `floor` gives what no alien within some bounds can score under, or `None` if none can score.
    #[inline]
    pub fn least(
        &mut self,
        frame: Frame,
        floor: impl Fn(&Bounds) -> Option<f64>,
        mut score: impl FnMut(usize, &Alien) -> Option<f64>,
    ) -> Option<(f64, usize)> {
        let mut best = NOBODY;
        if self.has_tree {
            self.refresh(frame);
            self.search(1, &self.members, &floor, &mut score, &mut best);
        } else {
            self.scan(0..self.aliens.len(), &mut score, &mut best);
        }
        (best.1 != NOBODY.1).then_some((best.0, best.1.index()))
    }

    /// The least `measure` of some outlines that between them hold every living alien.
    #[inline]
    pub fn least_of_outlines(&mut self, frame: Frame, heading: Flat, measure: impl Fn(Outline) -> Frame) -> Frame {
        if self.has_tree {
            return measure(self.refresh(frame).outline(heading));
        }
        let living = self.aliens.iter().filter(|alien| alien.lives());
        let outlines = living.map(|alien| Outline::new(heading, alien.position(frame), [0.0; 2], alien.capsule.radius));
        outlines.map(measure).min().unwrap_or(0)
    }

    #[inline]
    fn scan(
        &self,
        indices: impl Iterator<Item = usize>,
        score: &mut impl FnMut(usize, &Alien) -> Option<f64>,
        best: &mut Best,
    ) {
        for index in indices {
            let alien = &self.aliens[index];
            if alien.lives()
                && let Some(score) = score(index, alien)
                && beats((score, TieKey::of(index, alien)), *best)
            {
                *best = (score, TieKey::of(index, alien));
            }
        }
    }

    fn search(
        &self,
        node: usize,
        members: &[usize],
        floor: &impl Fn(&Bounds) -> Option<f64>,
        score: &mut impl FnMut(usize, &Alien) -> Option<f64>,
        best: &mut Best,
    ) {
        if members.len() <= FEW {
            return self.scan(members.iter().copied(), score, best);
        }
        let hope = |child: usize| match &self.nodes[child] {
            Some(bounds) if bounds.first != Bounds::EMPTY.first => {
                floor(bounds).map_or(NOBODY, |at| (at, bounds.first))
            }
            _ => NOBODY,
        };
        let (left, right) = members.split_at(members.len() / 2);
        let (left, right) = ((hope(2 * node), 2 * node, left), (hope(2 * node + 1), 2 * node + 1, right));
        // The more promising child goes first, in the hope that the other need not go at all.
        for (hope, child, members) in if beats(right.0, left.0) { [right, left] } else { [left, right] } {
            if beats(hope, *best) {
                self.search(child, members, floor, score, best);
            }
        }
    }

    /// Brings the tree up to date, and gives its root. Sorting waits for changes enough to pay for it.
    fn refresh(&mut self, frame: Frame) -> Bounds {
        let sorts = self.changes_since_sorting > self.members.len();
        if sorts {
            self.members.retain(|&index| self.aliens[index].lives());
            self.nodes.fill(None);
            self.changes_since_sorting = 0;
        }
        self.fit(1, 0..self.members.len(), frame, sorts)
    }

    fn fit(&mut self, node: usize, range: Range<usize>, frame: Frame, sorts: bool) -> Bounds {
        if let Some(bounds) = self.nodes[node] {
            return bounds;
        }
        let mut bounds = Bounds::EMPTY;
        if range.len() <= FEW {
            for &index in self.members[range].iter().filter(|&&index| self.aliens[index].lives()) {
                self.leaves[index] = node;
                bounds = bounds.join(Bounds::around(index, &self.aliens[index], frame));
            }
        } else {
            if sorts {
                self.divide(range.clone());
            }
            let middle = range.start + range.len() / 2;
            let left = self.fit(2 * node, range.start..middle, frame, sorts);
            bounds = left.join(self.fit(2 * node + 1, middle..range.end, frame, sorts));
        }
        *self.nodes[node].insert(bounds)
    }

    /// Parts these members by where they are going, across the longer side of a sample of them.
    fn divide(&mut self, range: Range<usize>) {
        let (members, goal) = (&mut self.members[range], |index: usize| self.aliens[index].leg.end());
        let sample = members.iter().step_by(members.len() / 6).map(|&index| (goal(index), goal(index)));
        let (low, high) = sample.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let wide = high.x - low.x > high.z - low.z;
        let key = |index| if wide { goal(index).x } else { goal(index).z };
        members.select_nth_unstable_by(members.len() / 2, |&a, &b| key(a).total_cmp(&key(b)));
    }
}
