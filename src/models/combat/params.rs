//! What a scenario can say about a fight, and the game's own weapons and aliens.

use crate::params::{Either, Name, Named, OneValue, Required, Value};
use crate::{choice, params};

/// The most aliens in one fight.
pub(crate) const MOST_ALIENS: u32 = 10_000;
/// The longest that a fight, or any wait within it, can last.
pub(super) const MOST_FRAMES: u32 = 10_000_000;
const MOST_SECONDS: u32 = 86_400;
/// The largest distance, and the largest speed in units a second.
const MOST_UNITS: i32 = 100_000;
const MOST_HP: u32 = 1_000_000_000;
const MOST_FACTOR: u32 = 1_000_000;

choice! {
    /// How a projectile is tested against the aliens after each move.
    pub enum HitTest {
        /// Only at its new position, as in the game.
        Point = "point",
        /// Along the whole step.
        Swept = "swept",
    }
}

params! {
    /// The `[combat]` section.
    pub struct Params {
        /// The player's weapon: a name from `weapons`.
        weapon: Name = "plasma".into();
        /// How many of each type from `aliens`. A written table replaces this one.
        enemies: OneValue<Named<u32>> = OneValue([("red", 1)].into()), unit("aliens"), range(0, MOST_ALIENS), most(1000);
        /// How far from the player aliens spawn: uniform from `min` to `max`, or one fixed number.
        distance: Either<f64, Spawn> = Either::Table(Spawn::default()), unit("units"), range(0, MOST_UNITS), assumed();
        /// Aliens spawn at bearings uniform over this arc about +x; 0 puts all on the x axis.
        arc_deg: f64 = 90.0, unit("degrees"), range(0, 360), assumed();
        /// A fight that is not won by then is lost.
        time_limit_s: f64 = 300.0, unit("seconds"), above(0, MOST_SECONDS), assumed();
        /// Aliens do not patrol farther than this from the player.
        arena_radius: f64 = 45.0, unit("units"), above(0, MOST_UNITS), assumed();
        /// The pace of the game. Times in seconds round to the nearest frame, halves up.
        frame_rate: u32 = 50, unit("frames a second"), range(1, 10_000);
        /// Whether a projectile is tested at its new position only, as in the game, or along its whole step.
        hit_test: HitTest;
        /// Chance that an alien which survives damage flinches; otherwise it responds at once.
        flinch_chance: f64 = 0.25, range(0, 1);
        /// How long a flinching alien stands still.
        flinch_frames: u32 = 8, unit("frames"), range(0, MOST_FRAMES);
        /// How long a dead alien takes to fade. Only a trace shows it.
        fade_frames: u32 = 25, unit("frames"), range(0, MOST_FRAMES);
        /// Whether projectiles under gravity touch aliens. In the game as it stands they do not.
        lobbed_hits: bool = true;
        /// A hit may be this far above or below a capsule.
        auto_aim_y: f64 = 0.0, unit("units"), range(0, MOST_UNITS);
        /// Whether explosions hurt the aliens within the weapon's `splash_radius`. Writing a `splash_damage` turns it on.
        splash: bool = false;
        /// Whether a capsule's radius doubles with each step of the alien's `girth`.
        radius_from_girth: bool = false, assumed();
        /// Whether aliens hurt the player.
        aliens_attack: bool = false;
        /// The player, who stands at the origin.
        player: Player;
        /// Full-height walls, which stop shots, sight and aliens.
        walls: Named<Wall>, most(1000);
        /// Whether `weapons` and `aliens` start with the game's own; true if left out.
        built_ins: Option<bool>;
        /// The weapons that `weapon` can name. Change the game's or add your own.
        weapons: Named<Weapon> = weapons(), most(1000);
        /// The types that `enemies` can name. Change the game's or add your own.
        aliens: Named<Alien> = aliens(), most(1000);
    }

    /// A range of spawn distances.
    pub struct Spawn {
        /// The nearest that an alien spawns.
        min: f64 = 10.0, unit("units"), range(0, MOST_UNITS), assumed();
        /// The farthest that an alien spawns.
        max: f64 = 20.0, unit("units"), range(0, MOST_UNITS), assumed();
    }

    /// The player.
    pub struct Player {
        /// Damage that kills the player.
        health: f64 = 200.0, unit("HP"), above(0, MOST_HP);
        /// Wait from first seeing an alien to the first shot.
        reaction_s: f64 = 0.25, unit("seconds"), range(0, MOST_SECONDS), assumed();
        /// Wait on changing target. It overlaps the weapon's cooldown.
        switch_s: f64 = 0.2, unit("seconds"), range(0, MOST_SECONDS), assumed();
        /// Standard deviation of yaw and of pitch, drawn once a shot.
        aim_error_deg: f64 = 1.0, unit("degrees"), range(0, 180), assumed();
        /// Whether a projectile's first move covers a random share of a step, as uneven frames make it.
        shot_jitter: bool = true, assumed();
        /// Whether projectiles are aimed where the target will be.
        lead: bool = false, assumed();
        /// How many times the player can fire; endless if left out.
        ammo: Option<u32>, unit("shots");
    }

    /// A wall, seen from above.
    pub struct Wall {
        /// One end, as `[x, z]`.
        from: Required<[f64; 2]>, unit("units"), range(-MOST_UNITS, MOST_UNITS);
        /// The other end, as `[x, z]`.
        to: Required<[f64; 2]>, unit("units"), range(-MOST_UNITS, MOST_UNITS);
    }

    /// A weapon. What a scenario's own leaves out is the plasma gun's.
    pub struct Weapon {
        /// What each bullet that hits takes from an alien.
        damage: f64 = 1.0, unit("HP"), range(0, MOST_HP);
        /// Dice such as "1d8" or "2d6+3". Each bullet does `damage` times a roll.
        dice: Option<Name>;
        /// A factor on its damage and splash for each class of `armour`; 1 for a class left out.
        against: Option<OneValue<Named<f64>>>, unit("factor"), range(0, MOST_FACTOR), most(1000);
        /// Time from one shot to the next.
        cooldown_frames: u32 = 10, unit("frames"), range(1, MOST_FRAMES);
        /// Shots between reloads; it never reloads if left out.
        magazine: Option<u32>, unit("shots"), range(1, u32::MAX);
        /// Time from a magazine's last shot to the next shot, if that is longer than the cooldown.
        reload_frames: Option<u32>, unit("frames"), range(0, MOST_FRAMES);
        /// Whether bullets arrive at once, instead of flying as projectiles.
        hitscan: bool = false;
        /// How fast a projectile leaves the muzzle. The mine's is assumed.
        speed: f64 = 80.0, unit("units a second"), range(0.001, MOST_UNITS);
        /// How far a bullet goes before it vanishes.
        range: f64 = 50.0, unit("units"), above(0, MOST_UNITS);
        /// Bullets in each shot.
        pellets: u32 = 1, unit("bullets"), range(1, 1000);
        /// Yaw between one pellet and the next. The fan is centred on the aim.
        spread_deg: f64 = 0.0, unit("degrees"), range(0, 360), assumed();
        /// Pull on a projectile. Above 0 it is lobbed, and comes to rest on the floor.
        gravity: f64 = 0.0, unit("units a second squared"), range(0, MOST_UNITS), assumed();
        /// Time from firing until a projectile explodes by itself; never if left out.
        fuse_frames: Option<u32>, unit("frames"), range(0, MOST_FRAMES);
        /// With `splash` on, an explosion's damage falls to none at this distance.
        splash_radius: f64 = 0.0, unit("units"), range(0, MOST_UNITS), assumed();
        /// An explosion's own damage, which the alien that was hit takes too. If left out, only the others take the bullet's.
        splash_damage: Option<f64>, unit("HP"), range(0, MOST_HP);
    }

    /// A type of alien. What a scenario's own leaves out is the red alien's.
    pub struct Alien {
        /// Damage that kills it.
        hp: u32 = 2, unit("HP"), range(1, MOST_HP);
        /// A class such as "heavy", for the weapons' `against`.
        armour: Option<Name>;
        /// A factor on the splash that it takes, with 0 for immune; 1 if left out.
        splash_taken: Option<f64>, unit("factor"), range(0, MOST_FACTOR);
        /// Its own chance of a flinch; the general `flinch_chance` if left out.
        flinch_chance: Option<f64>, range(0, 1);
        /// How long it must see the player before it responds.
        reaction_frames: u32 = 5, unit("frames"), range(0, MOST_FRAMES);
        /// Its speed until it responds.
        patrol_speed: f64 = 15.625, unit("units a second"), range(0, MOST_UNITS);
        /// Its speed towards the player.
        charge_speed: f64 = 18.75, unit("units a second"), range(0, MOST_UNITS);
        /// Its size class, which counts only with `radius_from_girth`.
        girth: u32 = 0, range(0, 10);
        /// The radius of its capsule.
        radius: f64 = 0.5, unit("units"), above(0, 1000);
        /// Half the height of its capsule.
        half_height: f64 = 0.9, unit("units"), above(0, 1000);
        /// The height of its capsule's centre above the player's eye.
        altitude: f64 = 0.0, unit("units"), range(-1000, 1000);
        /// Time in range from one attack to the next.
        attack_frames: u32 = 9, unit("frames"), range(1, MOST_FRAMES);
        /// How long it keeps charging a player whom it cannot see.
        followup_frames: u32 = 100, unit("frames"), range(0, MOST_FRAMES), assumed();
        /// What each attack that lands takes from the player.
        attack_damage: f64 = 2.0, unit("HP"), range(0, MOST_HP);
        /// It stops charging and attacks within this distance. A gun's is assumed.
        attack_range: f64 = 2.5, unit("units"), range(0, MOST_UNITS);
        /// Chance that an attack lands.
        attack_accuracy: f64 = 1.0, range(0, 1);
    }
}

impl Params {
    /// The defaults for a section, which depend on what is `written` in it: a `splash_damage` turns `splash` on, and
    /// `built_ins = false` removes the game's weapons and aliens.
    pub(crate) fn defaults_for(written: &Value) -> Self {
        let entries = |table| written.child(table).map_or(&[][..], Value::entries);
        let defines = |table, name: &Name| entries(table).iter().any(|(defined, _)| defined == name);
        let splash = entries("weapons").iter().any(|(_, weapon)| weapon.child("splash_damage").is_some());
        let defaults = Self { splash, ..Self::default() };
        if written.child("built_ins") != Some(&Value::Flag(false)) {
            return defaults;
        }
        // The default weapon and enemies stay only if the scenario has its own of those names.
        let keeps_enemies = defaults.enemies.keys().all(|name| defines("aliens", name));
        Self {
            weapon: if defines("weapons", &defaults.weapon) { defaults.weapon } else { Name::default() },
            enemies: if keeps_enemies { defaults.enemies } else { OneValue::default() },
            weapons: Named::default(),
            aliens: Named::default(),
            ..defaults
        }
    }
}

/// The game's own weapons.
fn weapons() -> Named<Weapon> {
    let bolt = |damage, cooldown_frames, speed| Weapon { damage, cooldown_frames, speed, ..Weapon::default() };
    let hitscan = |damage, cooldown_frames| Weapon { damage, cooldown_frames, hitscan: true, ..Weapon::default() };
    let lobbed = |fuse, splash_radius, bolt| Weapon { gravity: 20.0, fuse_frames: Some(fuse), splash_radius, ..bolt };
    Named::from([
        ("plasma", Weapon::default()),
        ("blaster", bolt(2.0, 10, 40.0)),
        ("lazer", bolt(4.0, 20, 160.0)),
        ("rocket", Weapon { splash_radius: 5.0, ..bolt(5.0, 100, 160.0) }),
        ("grenade", lobbed(150, 4.0, bolt(5.0, 75, 40.0))),
        ("mine", lobbed(500, 6.0, bolt(8.0, 50, 25.0))),
        ("shotgun", Weapon { pellets: 2, spread_deg: 2.0, ..hitscan(1.0, 50) }),
        ("machine_gun", hitscan(1.0, 2)),
        ("mindzap", hitscan(10.0, 50)),
    ])
}

/// The game's own aliens.
fn aliens() -> Named<Alien> {
    let gunner = |hp, reaction_frames, patrol_speed, charge_speed, girth, attack_damage| Alien {
        hp,
        reaction_frames,
        patrol_speed,
        charge_speed,
        girth,
        attack_damage,
        attack_range: 25.0,
        attack_accuracy: 0.5,
        ..Alien::default()
    };
    Named::from([
        ("red", Alien::default()),
        ("guard", gunner(4, 20, 9.375, 9.375, 0, 2.0)),
        ("mantis", gunner(125, 5, 15.625, 12.5, 2, 5.0)),
        ("wasp", gunner(125, 20, 15.625, 12.5, 2, 1.0)),
        ("crab", gunner(125, 30, 7.8125, 15.625, 2, 3.0)),
        ("snake", gunner(125, 50, 12.5, 12.5, 0, 2.0)),
    ])
}
