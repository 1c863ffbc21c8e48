//! Parameters checked against each other, and turned from seconds and degrees into frames and radians.

use super::dice::Dice;
use super::geometry::Capsule;
use super::gun::{Gun, check_dice, chosen_weapon, unmatched_armour};
use super::params::{self, MOST_FRAMES, Params, Weapon};
use super::ranking::is_mixed;
use super::walls::Walls;
use super::{Frame, MOST_ALIENS, Supplies};
use crate::params::{Either, Mistake, Mistakes, Name};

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
    pub(super) longest_step: f64,
    pub(super) spawn_distance: [f64; 2],
    pub(super) half_arc_rad: f64,
    pub(super) arena_radius: f64,
    pub(super) walls: Walls,
    pub(super) flinch_frames: Frame,
    pub(super) fade_frames: Frame,
    pub(super) aliens_attack: bool,
    pub(super) gun: Gun,
    pub(super) supplies: Supplies,
    pub(super) reaction_frames: Frame,
    pub(super) switch_frames: Frame,
    pub(super) aim_error_rad: f64,
    /// Whether the weapon has a `splash_damage` that does nothing, because `splash` is off.
    pub(super) ignores_splash_damage: bool,
    /// The classes in any weapon's `against` that no alien has.
    pub(super) unmatched_armour: Vec<Mistake>,
    /// Turns the shortcuts off, so that tests can compare the two ways of playing.
    #[cfg(test)]
    pub(super) is_exhaustive: bool,
}

/// A type of alien.
#[derive(Debug, Clone)]
pub(super) struct Species {
    pub name: Name,
    pub stats: params::Alien,
    /// What shots are tested against, for an alien that stands at the origin.
    pub capsule: Capsule,
    /// In units a frame, as is `charge_step`.
    pub patrol_step: f64,
    pub charge_step: f64,
    pub flinch_chance: f64,
    /// The factor on a bullet's damage, from the weapon's `against` and this species' `armour`.
    pub damage_factor: f64,
    /// The factor on splash damage: `damage_factor` times its `splash_taken`.
    pub splash_factor: f64,
}

impl Combat {
    pub(super) fn new(params: &Params) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let are_dice_valid = mistakes.take(check_dice(params)).is_some();
        let chosen = mistakes.take(chosen_weapon(params)).filter(|_| are_dice_valid);
        let frame_limit = mistakes.take(frame_limit(params));
        let gun =
            chosen.and_then(|(name, weapon)| mistakes.take(Gun::new(name, weapon, params, frame_limit.unwrap_or(0))));
        let species = mistakes.take(Species::in_fight(params, chosen.map(|(_, weapon)| weapon)));
        let spawn_distance = mistakes.take(spawn_distance(params));
        let walls = mistakes.take(Walls::new(&params.walls));
        let (Some(frame_limit), Some(gun), Some(species), Some(spawn_distance), Some(walls)) =
            (frame_limit, gun, species, spawn_distance, walls)
        else {
            return Err(mistakes);
        };
        let frame_rate = f64::from(params.frame_rate);
        let player = &params.player;
        Ok(Self {
            frame_rate,
            frame_limit,
            longest_step: species
                .iter()
                .map(|species| species.patrol_step.max(species.charge_step))
                .fold(0.0, f64::max),
            species,
            counts: params.enemies.values().copied().collect(),
            spawn_distance,
            half_arc_rad: params.arc_deg.to_radians() / 2.0,
            arena_radius: params.arena_radius,
            walls,
            flinch_frames: params.flinch_frames,
            fade_frames: params.fade_frames,
            aliens_attack: params.aliens_attack,
            gun,
            supplies: Supplies { shots: player.ammo.map_or(u64::MAX, u64::from), health: player.health },
            reaction_frames: frames(player.reaction_s, frame_rate),
            switch_frames: frames(player.switch_s, frame_rate),
            aim_error_rad: player.aim_error_deg.to_radians(),
            unmatched_armour: unmatched_armour(params),
            ignores_splash_damage: !params.splash && chosen.is_some_and(|(_, weapon)| weapon.splash_damage > Some(0.0)),
            #[cfg(test)]
            is_exhaustive: false,
        })
    }

    /// Whether to skip the frames in which nothing can happen, and the aliens that a shot cannot reach.
    pub(super) fn takes_shortcuts(&self) -> bool {
        cfg_select! {
            test => { !self.is_exhaustive }
            _ => { true }
        }
    }

    /// Whether the seed can change a match.
    pub(super) fn uses_randomness(&self) -> bool {
        let uncertain = |chance| 0.0 < chance && chance < 1.0;
        let mut present = self.species.iter().zip(&self.counts).filter(|(_, count)| **count > 0);
        is_mixed(&self.counts)
            || self.spawn_distance[0] < self.spawn_distance[1]
            || self.half_arc_rad > 0.0
            || self.aim_error_rad > 0.0
            || self.gun.jitters
            || self.gun.dice.is_some_and(Dice::can_vary)
            || present.any(|(species, _)| {
                species.patrol_step > 0.0
                    || uncertain(species.flinch_chance)
                    || self.aliens_attack && uncertain(species.stats.attack_accuracy)
            })
    }
}

/// The nearest whole number of frames, halves up. The 1e-8 is for products such as 0.29 × 50, which
/// falls just short of 14.5 in binary.
pub(super) fn frames(seconds: f64, frame_rate: f64) -> Frame {
    (seconds * frame_rate + (0.5 + 1e-8)) as Frame
}

fn frame_limit(params: &Params) -> Result<Frame, Mistake> {
    let seconds = params.time_limit_s;
    let rate = params.frame_rate;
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
    /// The species that `enemies` names. `weapon` is `None` if choosing it was a mistake.
    fn in_fight(params: &Params, weapon: Option<&Weapon>) -> Result<Vec<Self>, Mistakes> {
        let mut species = Vec::with_capacity(params.enemies.len());
        let mut mistakes = Mistakes::default();
        for name in params.enemies.keys() {
            match params.aliens.get(name) {
                Some(stats) => species.push(Self::new(name, stats, params, weapon)),
                None => mistakes.push(Mistake::unknown(format!("enemies.{name}"), "alien", name, params.aliens.keys())),
            }
        }
        let total: u32 = params.enemies.values().sum();
        if total == 0 {
            let example = params.enemies.keys().chain(params.aliens.keys()).next().map_or("red", |name| name);
            let message = format!("there are no enemies; expected at least one, as in `enemies = {{ {example} = 1 }}`");
            mistakes.push(Mistake::new("enemies", message));
        } else if total > MOST_ALIENS {
            mistakes.push(Mistake::new("enemies", format!("{total} aliens is over the limit of {MOST_ALIENS}")));
        }
        mistakes.into_result().map(|()| species)
    }

    fn new(name: &Name, stats: &params::Alien, params: &Params, weapon: Option<&Weapon>) -> Self {
        let against = || weapon?.against.as_ref()?.get(stats.armour.as_ref()?).copied();
        let damage_factor = against().unwrap_or(1.0);
        let widening = if params.radius_from_girth { 1 << stats.girth } else { 1 };
        Self {
            name: name.clone(),
            stats: stats.clone(),
            capsule: Capsule {
                centre: [0.0, stats.altitude, 0.0],
                radius: stats.radius * f64::from(widening),
                half_height: stats.half_height + params.auto_aim_y,
            },
            patrol_step: stats.patrol_speed / f64::from(params.frame_rate),
            charge_step: stats.charge_speed / f64::from(params.frame_rate),
            flinch_chance: stats.flinch_chance.unwrap_or(params.flinch_chance),
            damage_factor,
            splash_factor: damage_factor * stats.splash_taken.unwrap_or(1.0),
        }
    }
}
