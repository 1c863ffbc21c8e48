//! The last part of a frame: projectiles move and are tested.
//!
//! A projectile's position is a function of its time of flight, and the frame in which a wall, its range or its fuse
//! would end it is known at launch. So it needs a turn only in that frame, and in those in which an alien could be near.
//!
//! Each frame that has a turn scans the list of projectiles. To keep that short, those that have long to wait, such as
//! mines, are *parked* in a map until they are due.

use std::collections::BTreeMap;

use super::crowd::{Bounds, Projection};
use super::event::{Event, Kind};
use super::fight::Fight;
use super::geometry::{Point, Vec2};
use super::player::Aim;
use super::{Frame, NEVER};
use crate::model::Observer;
use crate::models::float::{larger, smaller};

/// The height at which a projectile under gravity comes to rest.
pub(super) const FLOOR: f64 = -0.9;
/// Projectiles are parked only when there are more than this.
const PARK_ABOVE_COUNT: usize = 32;
/// A projectile is parked only if its next turn is more than this many frames away.
const PARK_BEYOND_FRAMES: Frame = 64;

/// Parked projectiles, by their next turn and then their `serial`.
pub(super) type ParkedProjectiles = BTreeMap<(Frame, u64), Projectile>;

/// A projectile in flight or at rest. Its *times* are frames since its launch, and need not be whole. Its
/// speeds are in units a frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct Projectile {
    /// How many were launched before it.
    serial: u64,
    heading: Vec2,
    ground_speed: f64,
    /// Upwards, at launch.
    vertical_speed: f64,
    gravity: f64,
    fired: Frame,
    /// The share of a step that its first move covers.
    first_share: f64,
    /// When it reaches the floor, a wall and its range; each infinite if it never does.
    landing_time: f64,
    wall_time: f64,
    range_time: f64,
    /// The frame whose move takes it to a wall or its range.
    stop_frame: Frame,
    /// `stop_frame`, or the frame in which its fuse ends if that is sooner.
    last_frame: Frame,
    next_turn: Frame,
    /// The first alien whose capsule it passed through between two point tests, and where.
    passed_through: Option<(usize, Point)>,
}

/// How the swept test treats the aliens during a projectile's move.
#[derive(Clone, Copy)]
enum Targets {
    /// They walk on meanwhile.
    Moving,
    /// They stand where the frame leaves them, which is where the point test looks for them.
    Still,
}

impl Projectile {
    /// The times at which its move in this frame starts and ends.
    fn move_times(&self, frame: Frame) -> [f64; 2] {
        let end = f64::from(frame - self.fired) + self.first_share;
        [larger(end - 1.0, 0.0), end]
    }

    /// How far it is from the player, seen from above.
    #[inline]
    fn ground_distance(&self, time: f64) -> f64 {
        self.ground_speed * smaller(time, self.landing_time)
    }

    #[inline]
    fn position(&self, time: f64) -> Point {
        let height =
            if time < self.landing_time { time * (self.vertical_speed - 0.5 * self.gravity * time) } else { FLOOR };
        (self.heading * self.ground_distance(time)).at_height(height)
    }

    /// For how many more frames it cannot touch these aliens, if none moves more than `alien_step` a frame.
    #[inline]
    fn frames_clear_of(&self, aliens: Projection, time: f64, alien_step: f64) -> f64 {
        let distance = self.ground_distance(time);
        let speed = if time < self.landing_time { self.ground_speed } else { 0.0 };
        let ahead = aliens.near - aliens.radius - distance;
        let behind = distance - aliens.far - aliens.radius;
        // It has passed them all, and none can catch up.
        if behind > alien_step && speed >= alien_step && self.gravity == 0.0 {
            return f64::INFINITY;
        }
        larger(ahead / (speed + alien_step), larger(behind, aliens.aside - aliens.radius) / alien_step)
    }
}

impl<O: Observer<Event>> Fight<'_, O> {
    /// Fires one projectile, whose first move covers `first_share` of a step.
    pub fn launch(&mut self, Aim { heading, cos_pitch, sin_pitch }: Aim, first_share: f64) {
        let gun = &self.rules.gun;
        let ground_speed = gun.step * cos_pitch;
        let vertical_speed = gun.step * sin_pitch;
        let gravity = gun.gravity;
        // A lobbed projectile's range is measured along the floor.
        let (landing_time, range_speed) = if gravity > 0.0 {
            (time_to_floor(vertical_speed, gravity), ground_speed)
        } else {
            (f64::INFINITY, gun.step)
        };
        let in_flight = |time: f64| if time <= landing_time { time } else { f64::INFINITY };
        let wall_time = in_flight(self.rules.walls.steps_ahead(Vec2::ORIGIN, heading * ground_speed));
        let range_time = in_flight(gun.range / range_speed);
        let fired = self.frame;
        let stop_frame = fired.saturating_add((wall_time.min(range_time) - first_share).ceil() as Frame);
        let mut projectile = Projectile {
            serial: self.launches,
            heading,
            ground_speed,
            vertical_speed,
            gravity,
            fired,
            first_share,
            landing_time,
            wall_time,
            range_time,
            stop_frame,
            last_frame: stop_frame.min(fired.saturating_add(gun.fuse_frames)),
            next_turn: fired,
            passed_through: None,
        };
        projectile.next_turn = self.next_turn(&projectile, 0.0, fired);
        self.projectiles_due = self.projectiles_due.min(projectile.next_turn);
        self.projectiles.push(projectile);
        self.launches += 1;
    }

    /// Moves each projectile that needs a turn in this frame, oldest first.
    pub fn projectiles_move(&mut self) {
        if self.frame < self.projectiles_due {
            return;
        }
        if !self.parked.is_empty() {
            self.unpark(self.frame);
        }
        let mut projectiles = std::mem::take(self.projectiles);
        let mut due = NEVER;
        let parks_after = if projectiles.len() > PARK_ABOVE_COUNT { self.frame + PARK_BEYOND_FRAMES } else { NEVER };
        projectiles.retain_mut(|projectile| {
            let flies_on = self.frame < projectile.next_turn || self.advance(projectile);
            if flies_on && projectile.next_turn > parks_after {
                self.parked.insert((projectile.next_turn, projectile.serial), *projectile);
                return false;
            } else if flies_on {
                due = due.min(projectile.next_turn);
            }
            flies_on
        });
        self.projectiles_due = self.parked.first_key_value().map_or(due, |((turn, _), _)| due.min(*turn));
        *self.projectiles = projectiles;
    }

    /// Returns the parked projectiles whose turn comes by `frame` to the list, which stays in order of launch.
    #[inline]
    fn unpark(&mut self, frame: Frame) {
        let before = self.projectiles.len();
        while let Some(entry) = self.parked.first_entry().filter(|entry| entry.key().0 <= frame) {
            self.projectiles.push(entry.remove());
        }
        if self.projectiles.len() > before {
            // The stable sort merges runs, and the list is one run and a short tail.
            self.projectiles.sort_by_key(|projectile| projectile.serial);
        }
    }

    /// Counts and reports the projectiles that outlast the fight. They last moved in the frame before this one.
    pub fn abandon_projectiles(&mut self) {
        if !self.parked.is_empty() {
            self.unpark(NEVER);
        }
        for index in 0..self.projectiles.len() {
            let projectile = self.projectiles[index];
            self.count_tunnelling(&projectile, None);
            if O::LISTENING {
                let [_, time] = projectile.move_times(self.frame - 1);
                self.report_bullet(projectile.fired, Kind::Unspent, None, projectile.position(time), None);
            }
        }
    }

    /// Plays a projectile's move in this frame, and returns whether it still exists.
    #[inline]
    fn advance(&mut self, projectile: &mut Projectile) -> bool {
        let frame = self.frame;
        let rules = self.rules;
        let times @ [_, now] = projectile.move_times(frame);
        if rules.gun.touches_aliens
            && let Some((alien, at)) = self.find_hit(projectile, times)
        {
            self.count_tunnelling(projectile, Some(alien));
            self.hit(alien, at, projectile.fired);
            return false;
        }
        if frame == projectile.last_frame {
            self.expire(projectile, now);
            return false;
        }
        projectile.next_turn = self.next_turn(projectile, now, frame + 1);
        true
    }

    /// The first frame, no earlier than `soonest`, in which the projectile could end its flight or touch an alien.
    #[inline]
    fn next_turn(&mut self, projectile: &Projectile, time: f64, soonest: Frame) -> Frame {
        let rules = self.rules;
        let idle_frames = if !rules.takes_shortcuts() {
            0
        } else if rules.gun.touches_aliens {
            let frames_clear = |aliens| projectile.frames_clear_of(aliens, time, rules.longest_step);
            self.crowd.min_over_projections(
                self.frame,
                projectile.heading,
                projectile.ground_distance(time),
                frames_clear,
            ) as Frame
        } else {
            NEVER
        };
        projectile.last_frame.min(soonest.saturating_add(idle_frames))
    }

    /// The alien that this move hits, and where.
    #[inline]
    fn find_hit(&mut self, projectile: &mut Projectile, times @ [_, now]: [f64; 2]) -> Option<(usize, Point)> {
        if self.rules.gun.uses_swept_test {
            return self.sweep(projectile, times, Targets::Moving);
        }
        // As in the game, aliens come before walls: a bolt that has just passed a wall can still hit.
        let frame = self.frame;
        let at = projectile.position(now);
        if now <= projectile.range_time
            && let Some((_, alien)) = self.crowd.min_by_score(
                frame,
                |bounds| bounds.may_reach(Vec2::from_above(at), 0.0).then_some(0.0),
                |_, alien| alien.capsule_in(frame).contains(at).then_some(0.0),
            )
        {
            return Some((alien, at));
        }
        // The point test found nothing. If the swept test does, the projectile may have tunnelled.
        if projectile.passed_through.is_none()
            && let Some(touch) = self.sweep(projectile, times, Targets::Still)
        {
            projectile.passed_through = Some(touch);
        }
        None
    }

    /// The swept test: the first alien that this move touches before any wall and within the weapon's range, and where.
    #[inline(always)]
    fn sweep(&mut self, projectile: &Projectile, [start, now]: [f64; 2], targets: Targets) -> Option<(usize, Point)> {
        let end = smaller(now, smaller(projectile.wall_time, projectile.range_time));
        let from = projectile.position(start);
        let to = projectile.position(end);
        let stretch @ [near, far] = [projectile.ground_distance(start), projectile.ground_distance(end)];
        let frame = self.frame;
        let lower_bound = |bounds: &Bounds| {
            Some(larger((bounds.first_touch(projectile.heading, stretch)? - near) / (far - near), 0.0))
        };
        let (share, alien) = match targets {
            Targets::Still => {
                self.crowd.min_by_score(frame, lower_bound, |_, alien| alien.capsule_in(frame).sweep(from, to))
            }
            Targets::Moving => self.crowd.min_by_score(frame, lower_bound, |_, alien| {
                // The move ends with the frame, so this turns a time of flight into a time of the fight.
                let fight_time = |time: f64| f64::from(frame + 1) - (now - time);
                // Seen from the alien, the projectile's step is its own less the alien's.
                let capsule = alien.capsule_at(fight_time(start));
                let walked = alien.walk.position_at(fight_time(end)) - Vec2::from_above(capsule.centre);
                capsule.sweep(from, (Vec2::from_above(to) - walked).at_height(to[1]))
            }),
        }?;
        Some((alien, [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * share)))
    }

    /// Ends a flight that hit no alien. A wall or the range comes before a fuse in the same frame.
    fn expire(&mut self, projectile: &Projectile, now: f64) {
        self.count_tunnelling(projectile, None);
        if self.frame < projectile.stop_frame {
            self.report_bullet(projectile.fired, Kind::Fuse, None, projectile.position(now), None);
            self.explode(projectile.position(now));
        } else if projectile.wall_time < projectile.range_time {
            self.hit_wall(projectile.position(projectile.wall_time), projectile.fired);
        } else {
            self.report_bullet(projectile.fired, Kind::Miss, None, projectile.position(projectile.range_time), None);
        }
    }

    /// Counts a projectile as tunnelled if it passed through an alien and never hit that one. That is known only at its
    /// end, since a later point test could still find the alien.
    #[inline]
    fn count_tunnelling(&mut self, projectile: &Projectile, hit: Option<usize>) {
        if let Some((alien, at)) = projectile.passed_through
            && hit != Some(alien)
        {
            self.outcome.tunnelled += 1;
            self.report(Kind::Tunnelled, Some(alien), at, None);
        }
    }
}

/// The later root of v·t − g·t²/2 = floor, in whichever form does not subtract nearly equal numbers.
fn time_to_floor(vertical_speed: f64, gravity: f64) -> f64 {
    let landing_speed = (vertical_speed * vertical_speed - 2.0 * gravity * FLOOR).sqrt();
    if vertical_speed > 0.0 {
        (vertical_speed + landing_speed) / gravity
    } else {
        -2.0 * FLOOR / (landing_speed - vertical_speed)
    }
}
