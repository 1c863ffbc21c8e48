//! A neighbour list: the aliens whose present walks come within some radius of the player.
//!
//! An alien joins the list as soon as it turns onto such a walk. It leaves only when the list is rebuilt, which also
//! chooses the radius afresh.

use super::Bounds;
use crate::models::combat::Frame;
use crate::models::combat::alien::AlienState;
use crate::models::combat::geometry::TOLERANCE;

/// How many aliens the list holds when it has just been built.
pub(super) const TARGET_COUNT: usize = 96;
/// A list that has grown past this is not worth scanning.
const MOST_SCANNED: usize = 4 * TARGET_COUNT;

#[derive(Debug, Default)]
pub(super) struct Neighbours {
    indices: Vec<u32>,
    /// By alien. Empty until the list is first built.
    is_listed: Vec<bool>,
    radius_squared: f64,
    /// The largest radius of any alien's capsule.
    capsule_radius: f64,
    changes_since_build: usize,
    /// Working memory for building: each alien's least squared distance from the player, and its index.
    closest_approaches: Vec<(f64, u32)>,
}

impl Neighbours {
    pub fn reset(&mut self) {
        self.indices.clear();
        self.is_listed.clear();
        self.changes_since_build = 0;
    }

    /// Adds an alien to the list if its new walk comes within the radius.
    #[inline]
    pub fn note_change(&mut self, index: usize, alien: &AlienState, frame: Frame) {
        self.changes_since_build += 1;
        if self.is_listed.get(index) == Some(&false)
            && self.indices.len() <= MOST_SCANNED
            && alien.walk.closest_approach_squared(frame) < self.radius_squared
        {
            self.is_listed[index] = true;
            self.indices.push(index as u32);
        }
    }

    /// Rebuilds the list if there have been enough changes to pay for it, and says whether it can be used.
    pub fn prepare(&mut self, aliens: &[AlienState], frame: Frame) -> bool {
        if aliens.len() <= 2 * TARGET_COUNT {
            return false;
        }
        if self.changes_since_build > aliens.len() {
            self.build(aliens, frame);
        }
        // Past its limit the list takes no more aliens, and so is incomplete.
        !self.is_listed.is_empty() && self.indices.len() <= MOST_SCANNED
    }

    fn build(&mut self, aliens: &[AlienState], frame: Frame) {
        /// The radius of a list that holds every living alien.
        const EVERYWHERE: f64 = 1e12;
        self.closest_approaches.clear();
        self.capsule_radius = 0.0;
        for (alien, index) in aliens.iter().zip(0..).filter(|(alien, _)| alien.is_alive()) {
            self.closest_approaches.push((alien.walk.closest_approach_squared(frame), index));
            self.capsule_radius = self.capsule_radius.max(alien.capsule.radius);
        }
        self.radius_squared = EVERYWHERE * EVERYWHERE;
        if self.closest_approaches.len() > TARGET_COUNT {
            // The squares are never negative, so their bits sort as they do.
            let (_, first_left_out, _) =
                self.closest_approaches.select_nth_unstable_by_key(TARGET_COUNT, |it| it.0.to_bits());
            self.radius_squared = first_left_out.0;
            self.closest_approaches.truncate(TARGET_COUNT);
        }
        self.indices.clear();
        self.indices.extend(self.closest_approaches.iter().map(|&(_, index)| index));
        self.is_listed.clear();
        self.is_listed.resize(aliens.len(), false);
        for &index in &self.indices {
            self.is_listed[index as usize] = true;
        }
        self.changes_since_build = 0;
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().map(|&index| index as usize)
    }

    /// No alien that is not listed comes nearer to the player than this.
    pub fn radius(&self) -> f64 {
        (self.radius_squared.sqrt() - TOLERANCE).max(0.0)
    }

    /// The bounds of all the aliens that are not listed.
    pub fn bounds_of_others(&self) -> Bounds {
        Bounds::beyond(self.radius(), self.capsule_radius)
    }
}
