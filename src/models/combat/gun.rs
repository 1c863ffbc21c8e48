//! The player's weapon, checked and turned from seconds and degrees into frames and radians.

use std::collections::BTreeSet;

use super::dice::Dice;
use super::geometry::Vec2;
use super::params::{HitTest, Params, Weapon};
use super::{Frame, NEVER};
use crate::error::suggest;
use crate::params::{Mistake, Mistakes, Name};

/// The most projectiles that can be in the air or on the floor together.
const MOST_PROJECTILES: f64 = 100_000.0;
/// The most moves that projectiles could make in a fight that lasts to its time limit.
const MOST_MOVES: f64 = 1e10;

/// The player's weapon, together with the fight's settings that affect how it fires.
#[derive(Debug, Clone)]
pub(super) struct Gun {
    pub name: Name,
    pub damage: f64,
    pub dice: Option<Dice>,
    pub cooldown_frames: Frame,
    /// Shots between reloads; `u64::MAX` if it never reloads.
    pub magazine: u64,
    pub reload_frames: Frame,
    pub hitscan: bool,
    pub range: f64,
    /// Each pellet's yaw from the aim, as a cosine and a sine.
    pub pellets: Vec<Vec2>,
    /// A projectile's speed, in units a frame.
    pub step: f64,
    /// In units a frame squared.
    pub gravity: f64,
    /// [`NEVER`] if it has no fuse.
    pub fuse_frames: Frame,
    /// None unless its bullets explode.
    pub splash: Option<Splash>,
    /// Whether it fires projectiles that hit by the swept test.
    pub uses_swept_test: bool,
    /// False for a lobbed projectile when `lobbed_hits` is off.
    pub touches_aliens: bool,
    /// Whether `player.shot_jitter` applies to it.
    pub jitters: bool,
    /// Whether `player.lead` applies to it.
    pub leads: bool,
}

/// A bullet's explosion.
#[derive(Debug, Clone, Copy)]
pub(super) struct Splash {
    pub radius: f64,
    /// The weapon's `splash_damage`. Without one it deals the bullet's damage, and spares the alien that was hit.
    pub own_damage: Option<f64>,
}

/// The weapon that `weapon` names.
pub(super) fn chosen_weapon(params: &Params) -> Result<(&Name, &Weapon), Mistake> {
    let weapons = &params.weapons;
    if let Some(chosen) = weapons.get_key_value(&params.weapon) {
        return Ok(chosen);
    }
    match weapons.first_key_value() {
        None => Err(Mistake::new("weapons", "there are no weapons; with `built_ins = false`, define at least one")),
        Some(only) if params.weapon.is_empty() && weapons.len() == 1 => Ok(only),
        Some((first, _)) if params.weapon.is_empty() => {
            Err(Mistake::new("weapon", format!("no weapon is chosen; name one, as in `weapon = \"{first}\"`")))
        }
        Some(_) => Err(Mistake::unknown("weapon", "weapon", &params.weapon, weapons.keys())),
    }
}

/// Checks the dice of every weapon, chosen or not.
pub(super) fn check_dice(params: &Params) -> Result<(), Mistakes> {
    let mut mistakes = Mistakes::default();
    for (name, weapon) in params.weapons.iter() {
        mistakes.take(dice(name, weapon));
    }
    mistakes.into_result()
}

/// The armour classes that some weapon has a factor for, and that no alien has.
pub(super) fn unmatched_armour(params: &Params) -> Vec<Mistake> {
    let mut unmatched = Vec::new();
    let mut known_classes: Option<BTreeSet<&Name>> = None;
    for (name, weapon) in params.weapons.iter() {
        for class in weapon.against.iter().flat_map(|factors| factors.keys()) {
            let known = known_classes.get_or_insert_with(|| armour_classes(params));
            if known.contains(class) {
                continue;
            }
            let hint = if known.is_empty() { String::new() } else { format!("; {}", suggest(class, known.iter())) };
            let message = format!("no alien has `armour = \"{class}\"`, in the fight or out of it{hint}");
            unmatched.push(Mistake::new(format!("weapons.{name}.against.{class}"), message));
        }
    }
    unmatched
}

fn armour_classes(params: &Params) -> BTreeSet<&Name> {
    params.aliens.values().filter_map(|alien| alien.armour.as_ref()).filter(|class| !class.is_empty()).collect()
}

/// A weapon's dice. Blank text, as an empty cell of a table gives, is no dice.
fn dice(name: &str, weapon: &Weapon) -> Result<Option<Dice>, Mistake> {
    let text = weapon.dice.as_deref().filter(|text| !text.trim().is_empty());
    text.map(str::parse).transpose().map_err(|why: String| Mistake::new(format!("weapons.{name}.dice"), why))
}

impl Gun {
    pub fn new(name: &Name, weapon: &Weapon, params: &Params, frame_limit: Frame) -> Result<Self, Mistake> {
        let frame_rate = f64::from(params.frame_rate);
        let has_projectiles = !weapon.hitscan;
        let is_lobbed = has_projectiles && weapon.gravity > 0.0;
        let touches_aliens = params.lobbed_hits || !is_lobbed;
        let explodes = params.splash && (weapon.splash_radius > 0.0 || weapon.splash_damage > Some(0.0));
        let yaw_deg = |pellet| (f64::from(pellet) - f64::from(weapon.pellets - 1) / 2.0) * weapon.spread_deg;
        let gun = Self {
            name: name.clone(),
            damage: weapon.damage,
            dice: dice(name, weapon)?,
            cooldown_frames: weapon.cooldown_frames,
            magazine: weapon.magazine.map_or(u64::MAX, u64::from),
            reload_frames: weapon.reload_frames.unwrap_or(0),
            hitscan: weapon.hitscan,
            range: weapon.range,
            pellets: (0..weapon.pellets).map(|pellet| Vec2::from_angle(yaw_deg(pellet).to_radians())).collect(),
            step: weapon.speed / frame_rate,
            gravity: if is_lobbed { weapon.gravity / (frame_rate * frame_rate) } else { 0.0 },
            fuse_frames: weapon.fuse_frames.unwrap_or(NEVER),
            splash: explodes.then_some(Splash { radius: weapon.splash_radius, own_damage: weapon.splash_damage }),
            uses_swept_test: has_projectiles && touches_aliens && params.hit_test == HitTest::Swept,
            touches_aliens,
            jitters: has_projectiles && params.player.shot_jitter,
            leads: has_projectiles && params.player.lead,
        };
        if has_projectiles {
            gun.check_projectile_limits(frame_limit).map_err(|why| Mistake::new(format!("weapons.{name}"), why))?;
        }
        Ok(gun)
    }

    /// Refuses a weapon whose projectiles would take too much memory or time.
    fn check_projectile_limits(&self, frame_limit: Frame) -> Result<(), String> {
        let flight_frames = if self.gravity > 0.0 { f64::INFINITY } else { self.range / self.step };
        let life_frames = flight_frames.min(self.fuse_frames.min(frame_limit).into());
        let at_once = (life_frames / f64::from(self.cooldown_frames)).ceil() * self.pellets.len() as f64;
        if at_once > MOST_PROJECTILES {
            Err(format!(
                "{at_once} of its projectiles could exist at once, over the limit of {MOST_PROJECTILES}; \
                 shorten `fuse_frames` or lengthen `cooldown_frames`"
            ))
        } else if at_once * f64::from(frame_limit) > MOST_MOVES {
            Err(format!(
                "{at_once} of its projectiles could move in each of {frame_limit} frames, over the limit of \
                 {MOST_MOVES} moves; shorten `time_limit_s` or lengthen `cooldown_frames`"
            ))
        } else {
            Ok(())
        }
    }
}
