//! The rules for other games' rosters: dice, armour, separate splash, magazines and `built_ins = false`.

use balance_sim::model::{Nobody, TraceRow};
use balance_sim::models::combat::Combat;
use balance_sim::models::siege::Siege;
use balance_sim::{Model, prepare};

use super::{GALLERY, assert_near, combat, events, gallery, matches, mean, scenario};

/// Perfect aim at a monster that stands at point-blank range, at Doom's 35 frames a second.
const DOOM: &str = "built_ins = false; frame_rate = 35; distance = 2; arc_deg = 0; player.aim_error_deg = 0; \
    hit_test = 'swept'; \
    weapons.super_shotgun = { hitscan = true, pellets = 20, damage = 5, dice = '1d3', cooldown_frames = 57 }; \
    weapons.rocket = { damage = 20, dice = '1d8', cooldown_frames = 20, splash_damage = 128, splash_radius = 4 }; \
    aliens.cacodemon = { hp = 400, patrol_speed = 0, charge_speed = 0 }; \
    aliens.cyberdemon = { hp = 4000, patrol_speed = 0, charge_speed = 0, splash_taken = 0 }";

#[test]
fn a_super_shotgun_kills_a_cacodemon_in_2_462_shots() {
    let fight = format!("{DOOM}; weapon = 'super_shotgun'; enemies.cacodemon = 1");
    // Each tolerance is about four standard errors.
    assert_near(mean(&fight, 40_000, |outcome| outcome.shots as f64), 2.462, 0.01);
}

#[test]
fn rockets_kill_a_cyberdemon_in_44_96_shots() {
    let fight = format!("{DOOM}; weapon = 'rocket'; enemies.cyberdemon = 1");
    assert_near(mean(&fight, 10_000, |outcome| outcome.shots as f64), 44.96, 0.14);
}

#[test]
fn each_bullet_does_its_damage_times_a_roll() {
    let shot = format!("{GALLERY}; weapons.plasma = {{ damage = 10, dice = '2d6+3' }}");
    assert!(combat(&shot).is_random());
    let damages: Vec<f64> = matches(&shot, 5000).map(|outcome| outcome.overkill + 2.0).collect();
    assert!(damages.iter().all(|damage| (50.0..=150.0).contains(damage) && damage % 10.0 == 0.0));
    assert!(damages.contains(&50.0) && damages.contains(&150.0));
    assert_near(damages.iter().sum::<f64>() / 5000.0, 100.0, 1.5);
}

#[test]
fn a_weapon_does_its_factor_against_a_class_of_armour() {
    let roster = "aliens.red.hp = 12; aliens.crab.armour = 'heavy'; weapons.plasma.against.heavy = 0.5";
    let hits = |armour| gallery(&format!("{roster}; aliens.red.armour = '{armour}'")).hits;
    assert_eq!(["heavy", "light", ""].map(hits), [24, 12, 12]);
}

#[test]
fn separate_splash_is_dealt_to_the_alien_that_was_hit_as_well() {
    let rocket = "weapon = 'rocket'; hit_test = 'swept'; player.ammo = 1; weapons.rocket.splash_damage = 8";
    let damage = |changes| gallery(&format!("{rocket}; {changes}")).overkill + 2.0;
    assert_eq!(damage(""), 5.0 + 8.0);
    assert_eq!(damage("aliens.red.splash_taken = 0.25"), 5.0 + 2.0);
    assert_eq!(damage("aliens.red.splash_taken = 0"), 5.0);
    assert_eq!(damage("aliens.red.armour = 'heavy'; weapons.rocket.against.heavy = 0.5"), 2.5 + 4.0);
    assert_eq!(damage("splash = false"), 5.0);
    assert_eq!(combat(&format!("{rocket}; splash = false")).warnings().len(), 1);
    // The rocket bursts 0.4 from a thinner alien in the same place.
    let pair = "enemies = { red = 1, thin = 1 }; aliens.thin = { radius = 0.1, patrol_speed = 0, charge_speed = 0 }";
    assert_near(damage(pair) + 2.0, 13.0 + 8.0 * (1.0 - 0.4 / 5.0), 1e-9);
}

#[test]
fn a_reload_follows_each_magazine_and_overlaps_the_cooldown() {
    let gun = "weapon = 'machine_gun'; aliens.red.hp = 7; weapons.machine_gun.magazine = 3";
    let ttk_s = |frames| gallery(&format!("{gun}; weapons.machine_gun.reload_frames = {frames}")).ttk_s;
    // Four cooldowns of 2 frames, two reloads, and a frame for the last hit to count.
    assert_eq!([50, 1].map(ttk_s), [Some(109.0 / 50.0), Some(13.0 / 50.0)]);

    let model = combat(&format!("{GALLERY}; {gun}; weapons.machine_gun.reload_frames = 50"));
    let reload = TraceRow::new("reload").subject("player").at_3d(0.0, 0.0, 0.0).value(1).detail("seconds");
    let events = events(&model, 1);
    assert_eq!(events.iter().filter(|(_, event)| model.describe(event) == reload).count(), 2);
    assert!(model.draw(1, &events).unwrap().title.contains("reloads 2"));
}

#[test]
fn an_aliens_own_flinch_chance_replaces_the_general_one() {
    let flinches = |changes| gallery(&format!("aliens.red.hp = 10; {changes}")).flinches;
    assert_eq!(flinches("aliens.red.flinch_chance = 1"), 9);
    assert_eq!(flinches("aliens.red.flinch_chance = 0; flinch_chance = 1"), 0);
    assert!(combat(&format!("{GALLERY}; aliens.red.flinch_chance = 0.5")).is_random());
}

#[test]
fn without_built_ins_a_name_inherits_nothing() {
    let own = |name| format!("built_ins = false; weapons.{name}.damage = 3; enemies.{name} = 1; aliens.{name}.hp = 9");
    assert!(matches(&own("shotgun"), 50).eq(matches(&own("mantis"), 50)));
    assert!(matches(&own("shotgun"), 50).eq(matches("weapons.plasma.damage = 3; aliens.red.hp = 9", 50)));
}

#[test]
fn a_siege_takes_a_roster_of_its_own() {
    let siege: Siege = prepare(
        "[siege]\nwaves = 2\nwave_growth = 0\nstarting_shots = 10\neconomy.harvesters = 0
         [siege.combat]\nbuilt_ins = false\nenemies.imp = 1\nplayer.aim_error_deg = 0
         weapons.shotgun = { hitscan = true, dice = '2d1', against.light = 2, magazine = 1 }
         aliens.imp = { hp = 12, armour = 'light' }",
    )
    .unwrap();
    assert_eq!(siege.play(1, &mut Default::default(), &mut Nobody).shots_left, 10 - 2 * 3);
}

#[test]
fn mistakes_in_a_roster_are_refused_by_name() {
    for (settings, expected) in [
        ("weapons.rocket.dice = '1d'", "`combat.weapons.rocket.dice`: `1d` is not dice"),
        ("weapons.rocket.against.heavy = 2", "`combat.weapons.rocket.against.heavy`: no alien has"),
        ("aliens.crab.armour = 'heavy'; weapons.plasma.against.hevy = 2", "did you mean `heavy`?"),
        ("weapons.plasma.magazine = 0", "combat.weapons.plasma.magazine"),
        ("built_ins = false", "there are no weapons"),
        ("built_ins = false; weapons = { a = {}, b = {} }", "no weapon is chosen"),
        ("built_ins = false; weapons.a = {}; aliens.imp = {}", "`enemies = { imp = 1 }`"),
        ("built_ins = false; weapons.a = {}; enemies.red = 1", "unknown alien `red`"),
    ] {
        let message = prepare::<Combat>(&scenario(settings)).unwrap_err().to_string();
        assert!(message.contains(expected), "{settings}: {message}");
    }
}

#[test]
fn an_armour_class_is_a_mistake_only_if_no_point_has_it() {
    let scenario = "[run]\nseeds = 20\n[combat]\nweapons.plasma.against.heavy = 0.25\n\
                    [sweep]\n'combat.aliens.red.armour' = ['light', 'heavy']";
    let sandbox = crate::sandbox::Sandbox::with(scenario);
    sandbox.ok("run s.toml --out o");
    let [light, heavy] = [0, 1].map(|point| crate::sandbox::number(&sandbox.csv("o/summary.csv")[point], "ttk_s"));
    assert!(heavy > light, "{heavy} against {light}");
    sandbox.ok("trace s.toml --point 1 --seed 1");
    sandbox.run("run s.toml --set combat.weapons.plasma.against.hevy=2").exits(2).says("against.hevy`: no alien has");
}
