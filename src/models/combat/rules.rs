//! Parameters checked against each other, and turned from seconds and degrees into frames and radians.

use super::geometry::{Capsule, Flat};
use super::params::{self, HitTest, MOST_FRAMES, Params};
use super::ranking::is_mixed;
use super::walls::Walls;
use super::{Frame, MOST_ALIENS, NEVER, Supplies};
use crate::params::{Either, Mistake, Mistakes, Name};

/// The most projectiles that can be in the air or on the floor together.
const MOST_PROJECTILES: f64 = 100_000.0;
/// The most moves that projectiles could make in a fight that lasts to its time limit.
const MOST_MOVES: f64 = 1e10;

/// A first-person fight, ready to be played: one player, standing still, against a group of aliens.
#[derive(Debug, Clone)]
pub struct Combat {
    pub(super) frame_rate: f64,
    /// Frames count from 0, so this is the first that is not played.
    pub(super) frame_limit: Frame,
    /// The types in `enemies`, in name order, and how many there are of each.
    pub(super) species: Vec<Species>,
    pub(super) counts: Vec<u32>,
    /// The longest step that any of them takes.
    pub(super) longest_stride: f64,
    pub(super) spawn_distance: [f64; 2],
    pub(super) half_arc_rad: f64,
    pub(super) arena_radius: f64,
    pub(super) walls: Walls,
    pub(super) flinch_chance: f64,
    pub(super) flinch_frames: Frame,
    pub(super) fade_frames: Frame,
    pub(super) aliens_attack: bool,
    pub(super) gun: Gun,
    pub(super) supplies: Supplies,
    pub(super) reaction_frames: Frame,
    pub(super) switch_frames: Frame,
    pub(super) aim_error_rad: f64,
    /// Has everything looked at in every frame, for tests to compare the shortcuts with.
    #[cfg(test)]
    pub(super) plodding: bool,
}

/// A type of alien.
#[derive(Debug, Clone)]
pub(super) struct Species {
    pub name: Name,
    pub traits: params::Alien,
    /// What shots are tested against, for an alien that stands at the origin.
    pub capsule: Capsule,
    pub patrol_step: f64,
    pub charge_step: f64,
}

/// The player's weapon, with the switches that bear on it. Its speeds are units a frame.
#[derive(Debug, Clone)]
pub(super) struct Gun {
    pub name: Name,
    pub damage: f64,
    pub cooldown_frames: Frame,
    pub hitscan: bool,
    pub range: f64,
    /// Each pellet's yaw from the aim.
    pub pellets: Vec<Flat>,
    pub step: f64,
    pub gravity: f64,
    pub fuse_frames: Frame,
    /// 0 unless `splash` is on.
    pub splash_radius: f64,
    /// Whether it fires projectiles that hit by the swept test.
    pub sweeps: bool,
    pub touches_aliens: bool,
    pub jitters: bool,
    pub leads: bool,
}

impl Combat {
    pub(super) fn new(params: &Params) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let frame_limit = mistakes.take(frame_limit(params));
        let gun = mistakes.take(Gun::new(params, frame_limit.unwrap_or(0)));
        let species = mistakes.take(Species::in_fight(params));
        let spawn_distance = mistakes.take(spawn_distance(params));
        let walls = mistakes.take(Walls::new(&params.walls));
        let (Some(frame_limit), Some(gun), Some(species), Some(spawn_distance), Some(walls)) =
            (frame_limit, gun, species, spawn_distance, walls)
        else {
            return Err(mistakes);
        };
        let (frame_rate, player) = (f64::from(params.frame_rate), &params.player);
        Ok(Self {
            frame_rate,
            frame_limit,
            longest_stride: species.iter().map(|kind| kind.patrol_step.max(kind.charge_step)).fold(0.0, f64::max),
            species,
            counts: params.enemies.values().copied().collect(),
            spawn_distance,
            half_arc_rad: params.arc_deg.to_radians() / 2.0,
            arena_radius: params.arena_radius,
            walls,
            flinch_chance: params.flinch_chance,
            flinch_frames: params.flinch_frames,
            fade_frames: params.fade_frames,
            aliens_attack: params.aliens_attack,
            gun,
            supplies: Supplies { shots: player.ammo.map_or(u64::MAX, u64::from), health: player.health },
            reaction_frames: frames(player.reaction_s, frame_rate),
            switch_frames: frames(player.switch_s, frame_rate),
            aim_error_rad: player.aim_error_deg.to_radians(),
            #[cfg(test)]
            plodding: false,
        })
    }

    /// Whether to skip the frames in which nothing can happen, and the aliens that a shot cannot reach.
    pub(super) fn takes_shortcuts(&self) -> bool {
        cfg_select! {
            test => { !self.plodding }
            _ => { true }
        }
    }

    /// Whether any draw can change a match.
    pub(super) fn draws_matter(&self) -> bool {
        let uncertain = |chance| 0.0 < chance && chance < 1.0;
        let mut present = self.species.iter().zip(&self.counts).filter(|(_, count)| **count > 0);
        is_mixed(&self.counts)
            || self.spawn_distance[0] < self.spawn_distance[1]
            || self.half_arc_rad > 0.0
            || self.aim_error_rad > 0.0
            || self.gun.jitters
            || uncertain(self.flinch_chance)
            || present
                .any(|(kind, _)| kind.patrol_step > 0.0 || self.aliens_attack && uncertain(kind.traits.attack_accuracy))
    }
}

/// The nearest whole number of frames, halves up. The nudge is for products such as 0.29 × 50, which
/// falls just short of 14.5 in binary.
pub(super) fn frames(seconds: f64, frame_rate: f64) -> Frame {
    (seconds * frame_rate + (0.5 + 1e-8)) as Frame
}

fn frame_limit(params: &Params) -> Result<Frame, Mistake> {
    let (seconds, rate) = (params.time_limit_s, params.frame_rate);
    match frames(seconds, rate.into()) {
        limit @ 1..=MOST_FRAMES => Ok(limit),
        limit => Err(Mistake::new(
            "time_limit_s",
            format!("{seconds} seconds at a `frame_rate` of {rate} is {limit} frames; expected 1 to {MOST_FRAMES}"),
        )),
    }
}

fn spawn_distance(params: &Params) -> Result<[f64; 2], Mistake> {
    match params.distance {
        Either::Plain(distance) => Ok([distance; 2]),
        Either::Table(params::Spawn { min, max }) if min <= max => Ok([min, max]),
        Either::Table(params::Spawn { min, max }) => {
            Err(Mistake::new("distance", format!("`min` is {min}, which is more than `max`, {max}")))
        }
    }
}

impl Species {
    fn in_fight(params: &Params) -> Result<Vec<Self>, Mistakes> {
        let (mut species, mut mistakes) = (Vec::with_capacity(params.enemies.len()), Mistakes::default());
        for name in params.enemies.keys() {
            match params.aliens.get(name) {
                Some(traits) => species.push(Self::new(name, traits, params)),
                None => mistakes.push(Mistake::unknown(format!("enemies.{name}"), "alien", name, params.aliens.keys())),
            }
        }
        let total: u32 = params.enemies.values().sum();
        if total == 0 {
            mistakes.push(Mistake::new("enemies", "there are no enemies; expected at least one, as in `{ red = 1 }`"));
        } else if total > MOST_ALIENS {
            mistakes.push(Mistake::new("enemies", format!("{total} aliens is over the limit of {MOST_ALIENS}")));
        }
        mistakes.into_result().map(|()| species)
    }

    fn new(name: &Name, traits: &params::Alien, params: &Params) -> Self {
        let widening = if params.radius_from_girth { 1 << traits.girth } else { 1 };
        Self {
            name: name.clone(),
            traits: traits.clone(),
            capsule: Capsule {
                centre: [0.0, traits.altitude, 0.0],
                radius: traits.radius * f64::from(widening),
                half_height: traits.half_height + params.auto_aim_y,
            },
            patrol_step: traits.patrol_speed / f64::from(params.frame_rate),
            charge_step: traits.charge_speed / f64::from(params.frame_rate),
        }
    }
}

impl Gun {
    fn new(params: &Params, frame_limit: Frame) -> Result<Self, Mistake> {
        let (name, frame_rate) = (&params.weapon, f64::from(params.frame_rate));
        let weapon = params
            .weapons
            .get(name)
            .ok_or_else(|| Mistake::unknown("weapon", "weapon", name, params.weapons.keys()))?;
        let flies = !weapon.hitscan;
        let lobbed = flies && weapon.gravity > 0.0;
        let touches_aliens = params.lobbed_hits || !lobbed;
        let yaw_deg = |pellet| (f64::from(pellet) - f64::from(weapon.pellets - 1) / 2.0) * weapon.spread_deg;
        let gun = Self {
            name: name.clone(),
            damage: weapon.damage,
            cooldown_frames: weapon.cooldown_frames,
            hitscan: weapon.hitscan,
            range: weapon.range,
            pellets: (0..weapon.pellets).map(|pellet| Flat::angle(yaw_deg(pellet).to_radians())).collect(),
            step: weapon.speed / frame_rate,
            gravity: if lobbed { weapon.gravity / (frame_rate * frame_rate) } else { 0.0 },
            fuse_frames: weapon.fuse_frames.unwrap_or(NEVER),
            splash_radius: if params.splash { weapon.splash_radius } else { 0.0 },
            sweeps: touches_aliens && flies && params.hit_test == HitTest::Swept,
            touches_aliens,
            jitters: flies && params.player.shot_jitter,
            leads: flies && params.player.lead,
        };
        let flight_frames = if lobbed { f64::INFINITY } else { gun.range / gun.step };
        let life_frames = flight_frames.min(gun.fuse_frames.min(frame_limit).into());
        let at_once = (life_frames / f64::from(gun.cooldown_frames)).ceil() * f64::from(weapon.pellets);
        if flies && at_once > MOST_PROJECTILES {
            let message = format!(
                "{at_once} of its projectiles could exist at once, over the limit of {MOST_PROJECTILES}; \
                 shorten `fuse_frames` or lengthen `cooldown_frames`"
            );
            return Err(Mistake::new(format!("weapons.{name}"), message));
        } else if flies && at_once * f64::from(frame_limit) > MOST_MOVES {
            let message = format!(
                "{at_once} of its projectiles could move in each of {frame_limit} frames, over the limit of \
                 {MOST_MOVES} moves; shorten `time_limit_s` or lengthen `cooldown_frames`"
            );
            return Err(Mistake::new(format!("weapons.{name}"), message));
        }
        Ok(gun)
    }
}
