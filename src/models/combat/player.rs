//! The second part of a frame: the player picks a target, aims and fires.

use super::alien::Walk;
use super::event::{Event, Kind};
use super::fight::{Fight, StreamId};
use super::geometry::Vec2;
use super::gun::Gun;
use super::projectile::FLOOR;
use super::{Frame, NEVER};
use crate::model::Observer;

/// The direction of a bullet as it leaves the muzzle.
#[derive(Debug, Clone, Copy)]
pub(super) struct Aim {
    /// Seen from above; of length 1.
    pub heading: Vec2,
    /// Never negative.
    pub cos_pitch: f64,
    pub sin_pitch: f64,
}

#[derive(Debug, Default)]
pub(super) struct PlayerState {
    target: Option<usize>,
    /// Whether the player has had a target yet. The first costs the reaction time, and later ones the switch time.
    has_reacted: bool,
    /// The first frame in which both the weapon and the player are ready.
    ready_at: Frame,
    shots_since_reload: u64,
}

impl<O: Observer<Event>> Fight<'_, O> {
    /// Plays the player's step, and gives the next frame in which the player would act if no alien did.
    pub fn player_acts(&mut self) -> Frame {
        if self.supplies.shots == 0 {
            return NEVER;
        }
        // The dead are never in sight.
        if self.player.target.is_none_or(|target| !self.crowd.aliens[target].in_sight) {
            self.player.target = self.pick_target();
        }
        let Some(target) = self.player.target else { return NEVER };
        if self.frame >= self.player.ready_at {
            self.fire(target);
        }
        self.player.ready_at
    }

    /// Chooses the nearest alien in sight, and starts the wait before firing at it.
    fn pick_target(&mut self) -> Option<usize> {
        if self.visible == 0 {
            return None;
        }
        let frame = self.frame;
        let (_, target) = self.crowd.min_by_score(
            frame,
            |bounds| Some(bounds.nearest_visible_squared),
            |_, alien| alien.in_sight.then(|| alien.position(frame).length_squared()),
        )?;
        let player = &mut self.player;
        let wait = if player.has_reacted { self.rules.switch_frames } else { self.rules.reaction_frames };
        player.ready_at = player.ready_at.max(frame + wait);
        player.has_reacted = true;
        self.report(Kind::Target, Some(target), self.crowd.aliens[target].centre(frame), None);
        Some(target)
    }

    fn fire(&mut self, target: usize) {
        let gun = &self.rules.gun;
        self.player.ready_at = self.frame + gun.cooldown_frames;
        self.supplies.shots -= 1;
        self.outcome.shots += 1;
        self.first_shot = self.first_shot.min(self.frame);
        let first_share = if gun.jitters { 1.0 - self.random(StreamId::Jitter).unit() } else { 1.0 };
        let aim = self.aim_at(target, first_share);
        for &yaw in &gun.pellets {
            let aim = Aim { heading: aim.heading.rotated(yaw), ..aim };
            if gun.hitscan { self.cast_ray(aim) } else { self.launch(aim, first_share) }
        }
        self.player.shots_since_reload += 1;
        if self.player.shots_since_reload == gun.magazine && self.supplies.shots > 0 {
            self.reload();
        }
    }

    /// Starts to reload, straight after a magazine's last shot. The wait overlaps the cooldown.
    fn reload(&mut self) {
        let frames = self.rules.gun.reload_frames;
        self.player.shots_since_reload = 0;
        self.player.ready_at = self.player.ready_at.max(self.frame + frames);
        self.report(Kind::Reload, None, [0.0; 3], Some(f64::from(frames) / self.rules.frame_rate));
    }

    /// The direction of a shot at `target`, with the player's error.
    fn aim_at(&mut self, target: usize, first_share: f64) -> Aim {
        let rules = self.rules;
        let [yaw_error, pitch_error] =
            if rules.aim_error_rad > 0.0 { self.random(StreamId::Aim).normal_pair() } else { [0.0; 2] };
        let gun = &rules.gun;
        let alien = &self.crowd.aliens[target];
        let height = if gun.touches_aliens { alien.capsule.centre[1] } else { FLOOR };
        let point = aim_point(gun, &alien.walk, height, self.frame, first_share);
        self.report(Kind::Shot, Some(target), point.at_height(height), None);
        let heading = point.unit().rotated(Vec2::from_angle(yaw_error * rules.aim_error_rad));
        let pitch = pitch(gun, point.length(), height).rotated(Vec2::from_angle(pitch_error * rules.aim_error_rad));
        // A pitch past the vertical points backwards.
        Aim { heading: heading * 1f64.copysign(pitch.x), cos_pitch: pitch.x.abs(), sin_pitch: pitch.z }
    }

    /// Fires one hitscan bullet.
    fn cast_ray(&mut self, Aim { heading, cos_pitch, sin_pitch }: Aim) {
        let frame = self.frame;
        let range = self.rules.gun.range;
        let direction = (heading * cos_pitch).at_height(sin_pitch);
        let to_wall = self.rules.walls.steps_ahead(Vec2::ORIGIN, heading * cos_pitch);
        let hit = self.crowd.min_by_score(
            frame,
            |bounds| bounds.first_touch(heading, [0.0, range.min(to_wall) * cos_pitch]),
            |_, alien| alien.capsule_in(frame).ray([0.0; 3], direction, range).filter(|&distance| distance <= to_wall),
        );
        let at = |distance: f64| direction.map(|part| part * distance);
        match hit {
            Some((distance, alien)) => self.hit(alien, at(distance), frame),
            None if to_wall < range => self.hit_wall(at(to_wall), frame),
            None => self.report(Kind::Miss, None, at(range), None),
        }
    }
}

/// Where to aim at a target on this `walk`, with a shot whose first move covers `first_share` of a step.
#[inline]
fn aim_point(gun: &Gun, walk: &Walk, height: f64, frame: Frame, first_share: f64) -> Vec2 {
    let frame_end = f64::from(frame + 1);
    // The other tests see aliens only at the ends of frames. The swept test follows them from the moment of firing.
    let earliest = if gun.uses_swept_test { -first_share } else { 0.0 };
    let mut point = walk.position_at(frame_end + earliest);
    if !gun.leads {
        return point;
    }
    // How long the shot has flown by the end of this frame. Against the point test, the player allows for the mean.
    let head_start = if gun.jitters && !gun.uses_swept_test { 0.5 } else { first_share };
    // Fixed-point iteration. Each round shrinks the error by about the ratio of the two speeds.
    for _ in 0..20 {
        let distance = point.length();
        let flight_frames = distance / (gun.step * pitch(gun, distance, height).x);
        let last = point;
        point = walk.position_at(frame_end + (flight_frames - head_start).max(earliest));
        if (point - last).length_squared() < 1e-6 {
            break;
        }
    }
    point
}

/// The pitch that reaches a target, as a cosine and a sine. Without gravity it points straight at the target. With
/// gravity it is that of the lower of the two arcs, or 45° if the target is out of reach.
///
/// The low arc has tan θ = (v² − √D) / (g·x), where D = v⁴ − g·(g·x² + 2·y·v²). Multiplied through by
/// v² + √D that is (g·x² + 2·y·v²) / (x·(v² + √D)), which loses no digits when gravity is slight.
#[inline]
pub(super) fn pitch(gun: &Gun, distance: f64, height: f64) -> Vec2 {
    let gravity = gun.gravity;
    let speed_squared = gun.step * gun.step;
    if gravity == 0.0 {
        return if height == 0.0 { Vec2::new([1.0, 0.0]) } else { Vec2::new([distance, height]).unit() };
    }
    let rise = gravity * distance * distance + 2.0 * height * speed_squared;
    let discriminant = speed_squared * speed_squared - gravity * rise;
    Vec2::new(if discriminant < 0.0 { [1.0, 1.0] } else { [distance * (speed_squared + discriminant.sqrt()), rise] })
        .unit()
}
