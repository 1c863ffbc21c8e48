//! What a bullet does where it ends, whether it was hitscan or a projectile.

use super::event::{Event, Kind};
use super::fight::Fight;
use super::geometry::{Capsule, Flat, Point, SLACK};
use crate::model::Observer;

impl<O: Observer<Event>> Fight<'_, O> {
    #[inline]
    pub fn hit(&mut self, alien: usize, at: Point) {
        let damage = self.rules.gun.damage;
        self.outcome.hits += 1;
        self.report(Kind::Hit, Some(alien), at, Some(damage));
        self.hurt(alien, damage);
        self.explode(at, Some(alien));
    }

    pub fn hit_wall(&mut self, at: Point) {
        self.outcome.wall_hits += 1;
        self.report(Kind::WallHit, None, at, None);
        // Drawn back a little, so that the explosion is on the player's side.
        self.explode(at.map(|part| part * (1.0 - SLACK)), None);
    }

    /// Splashes the aliens around an explosion, but for one that the bullet hit.
    #[inline]
    pub fn explode(&mut self, at: Point, spared: Option<usize>) {
        if self.rules.gun.splash_radius > 0.0 {
            self.splash(at, spared);
        }
    }

    fn splash(&mut self, at: Point, spared: Option<usize>) {
        let (frame, rules, place) = (self.frame, self.rules, Flat::under(at));
        let reach = rules.gun.splash_radius;
        self.report(Kind::Explosion, None, at, Some(reach));
        self.splashed.clear();
        // Nobody scores, so the search passes every alien that might be within reach.
        self.crowd.least(
            frame,
            |bounds| bounds.may_reach(place, reach).then_some(0.0),
            |index, alien| {
                // `auto_aim_y` stretches a capsule for bullets only.
                let half_height = rules.species[alien.species].traits.half_height;
                let gap = Capsule { half_height, ..alien.capsule_in(frame) }.gap_to(at);
                if gap < reach && spared != Some(index) && rules.walls.in_sight(place, alien.position(frame)) {
                    self.splashed.push((index, rules.gun.damage * (1.0 - gap / reach)));
                }
                None
            },
        );
        if O::LISTENING {
            self.splashed.sort_unstable_by_key(|&(alien, _)| alien);
        }
        for nth in 0..self.splashed.len() {
            let (alien, damage) = self.splashed[nth];
            self.report(Kind::Splash, Some(alien), self.crowd.aliens[alien].centre(frame), Some(damage));
            self.hurt(alien, damage);
        }
    }

    #[inline]
    fn hurt(&mut self, alien: usize, damage: f64) {
        self.crowd.aliens[alien].damage += damage;
        self.agenda.set(alien, self.frame + 1);
    }
}
