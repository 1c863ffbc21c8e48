//! What a bullet does where it ends, whether it was hitscan or a projectile.

use super::Frame;
use super::event::{Event, Kind};
use super::fight::{Fight, StreamId};
use super::geometry::{Capsule, Point, TOLERANCE, Vec2};
use super::gun::Splash;
use crate::model::Observer;

impl<O: Observer<Event>> Fight<'_, O> {
    /// A bullet that was fired in the frame `fired` hits an alien.
    #[inline(always)]
    pub fn hit(&mut self, alien: usize, at: Point, fired: Frame) {
        let bullet_damage = self.roll_damage();
        let damage = bullet_damage * self.species_of(alien).damage_factor;
        self.outcome.hits += 1;
        self.report_bullet(fired, Kind::Hit, Some(alien), at, Some(damage));
        self.hurt(alien, damage);
        if let Some(splash) = self.rules.gun.splash {
            self.splash(at, splash, splash.own_damage.unwrap_or(bullet_damage), Some(alien));
        }
    }

    pub fn hit_wall(&mut self, at: Point, fired: Frame) {
        self.outcome.wall_hits += 1;
        self.report_bullet(fired, Kind::WallHit, None, at, None);
        // Moved back a little, so that the explosion is on the player's side.
        self.explode(at.map(|part| part * (1.0 - TOLERANCE)));
    }

    /// Explodes a bullet that hit no alien, if the weapon's bullets explode.
    #[inline]
    pub fn explode(&mut self, at: Point) {
        if let Some(splash) = self.rules.gun.splash {
            let damage = splash.own_damage.unwrap_or_else(|| self.roll_damage());
            self.splash(at, splash, damage, None);
        }
    }

    /// One bullet's damage, before armour.
    #[inline]
    fn roll_damage(&mut self) -> f64 {
        let gun = &self.rules.gun;
        match gun.dice {
            Some(dice) => gun.damage * dice.roll(self.random(StreamId::Damage)),
            None => gun.damage,
        }
    }

    /// Hurts the aliens around an explosion that deals `damage` at its centre. `struck` is one that the bullet hit.
    #[inline(never)] // Keeps the code for a hit with no splash small.
    fn splash(&mut self, at: Point, splash: Splash, damage: f64, struck: Option<usize>) {
        self.report(Kind::Explosion, None, at, Some(splash.radius));
        self.find_splashed(at, splash.radius, struck);
        if let (Some(alien), Some(_)) = (struck, splash.own_damage) {
            self.splashed.push((alien, 1.0));
        }
        // The search's order depends on the shortcuts. It cannot change the result, but a trace would show it.
        if O::LISTENING {
            self.splashed.sort_unstable_by_key(|&(alien, _)| alien);
        }
        for nth in 0..self.splashed.len() {
            let (alien, share) = self.splashed[nth];
            let damage = damage * share * self.species_of(alien).splash_factor;
            self.report(Kind::Splash, Some(alien), self.crowd.aliens[alien].centre(self.frame), Some(damage));
            self.hurt(alien, damage);
        }
    }

    /// Lists the aliens in reach and in sight of an explosion, other than `struck`, each with its share of the damage.
    fn find_splashed(&mut self, at: Point, radius: f64, struck: Option<usize>) {
        let frame = self.frame;
        let rules = self.rules;
        let place = Vec2::from_above(at);
        self.splashed.clear();
        // No alien is given a score, so the search visits every one that might be in reach.
        self.crowd.min_by_score(
            frame,
            |bounds| bounds.may_reach(place, radius).then_some(0.0),
            |index, alien| {
                // `auto_aim_y` stretches a capsule for bullets only.
                let half_height = rules.species[alien.species].stats.half_height;
                let gap = Capsule { half_height, ..alien.capsule_in(frame) }.gap_to(at);
                if gap < radius && struck != Some(index) && rules.walls.in_sight(place, alien.position(frame)) {
                    self.splashed.push((index, 1.0 - gap / radius));
                }
                None
            },
        );
    }

    /// Records damage, and gives the alien a turn in the next frame to apply it.
    #[inline]
    fn hurt(&mut self, alien: usize, damage: f64) {
        self.crowd.aliens[alien].damage += damage;
        self.agenda.set(alien, self.frame + 1);
    }
}
