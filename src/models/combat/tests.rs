//! Tests that need private items: that the shortcuts change nothing, and that events obey the geometry.

use super::event::Kind;
use super::geometry::Vec2;
use super::*;
use crate::model::{Nobody, Stream};

/// For each key, the values that it may be given, separated by spaces. A repeated value is more likely.
type Choices = &'static [(&'static str, &'static str)];

const SMALL_FIGHTS: Choices =
    &[("enemies.red", "1 1 3 14 60"), ("aliens.red.reaction_frames", "0 5 200"), ("time_limit_s", "3 20")];
/// Large enough for a neighbour list, and mostly patrolling.
const LARGE_FIGHTS: Choices =
    &[("enemies.red", "200 500"), ("aliens.red.reaction_frames", "100 9999 9999"), ("time_limit_s", "6")];

/// A fight with every switch, and the sizes that matter to the shortcuts, drawn at random.
fn random_scenario(seed: u64, crowd: Choices) -> String {
    let mut random = Stream::new(seed, "scenario");
    let mut pick = |options: &str| {
        let options: Vec<&str> = options.split(' ').collect();
        options[random.below(options.len() as u32) as usize].to_owned()
    };
    let weapon = pick("plasma blaster lazer rocket grenade mine shotgun machine_gun mindzap");
    let choices = [
        ("enemies.guard", "0 0 2 30"),
        ("enemies.crab", "0 0 1"),
        ("distance", "10 {min=0,max=8} {min=10,max=20} {min=5,max=60}"),
        ("arc_deg", "0 90 360"),
        ("arena_radius", "12 45"),
        ("frame_rate", "10 50 50"),
        ("hit_test", "'point' 'swept'"),
        ("flinch_chance", "0.25 0.9"),
        ("flinch_frames", "0 8"),
        ("lobbed_hits", "true true false"),
        ("auto_aim_y", "0 1"),
        ("splash", "true false"),
        ("radius_from_girth", "true false"),
        ("aliens_attack", "true false false"),
        ("player.health", "200 5000"),
        ("player.aim_error_deg", "0 1 8 90"),
        ("player.shot_jitter", "true false"),
        ("player.lead", "true false"),
        ("player.ammo", "5 1000 1000"),
        ("aliens.red.patrol_speed", "0 15.625 100"),
        ("aliens.red.charge_speed", "0 18.75 200"),
        ("aliens.red.attack_range", "0 2.5"),
        ("aliens.red.radius", "0.1 0.5 3"),
        ("aliens.guard.altitude", "0 0 4"),
        ("aliens.guard.followup_frames", "0 100"),
        ("aliens.guard.armour", "'heavy'"),
        ("aliens.guard.splash_taken", "0 1 2"),
        ("aliens.red.flinch_chance", "0 0.5"),
        (&format!("weapons.{weapon}.against.heavy"), "0 0.5 1 1"),
        (&format!("weapons.{weapon}.dice"), "'' '1d3' '2d4-3'"),
        (&format!("weapons.{weapon}.magazine"), "1 4 9999"),
        (&format!("weapons.{weapon}.reload_frames"), "0 30"),
        (&format!("weapons.{weapon}.pellets"), "1 3"),
        (&format!("weapons.{weapon}.spread_deg"), "0 10"),
        (&format!("weapons.{weapon}.splash_radius"), "0 8"),
        (&format!("weapons.{weapon}.range"), "12 50"),
    ];
    let mut text = format!("[combat]\nweapon = '{weapon}'\n");
    text.extend(crowd.iter().chain(&choices).map(|(key, options)| format!("{key} = {}\n", pick(options))));
    if pick("own shared") == "own" {
        text += &format!("weapons.{weapon}.splash_damage = 1.5\n");
    }
    for wall in 0..pick("0 1 4 12").parse().unwrap() {
        let [x, to_x] = [(); 2].map(|()| pick("-21.3 -9.1 -4.7 0.9 3.3 6.1 11.9 23.3"));
        let [z, to_z] = [(); 2].map(|()| pick("-19.7 -8.3 -2.9 1.3 4.1 7.9 13.7"));
        text += &format!("walls.w{wall} = {{ from = [{x}, {z}], to = [{to_x}, {to_z}] }}\n");
    }
    text
}

fn events(combat: &Combat, seed: u64, scratch: &mut Scratch) -> (Outcome, Vec<(f64, Event)>) {
    let mut events = Vec::new();
    (combat.play(seed, scratch, &mut |time_s, event| events.push((time_s, event))), events)
}

fn random_fights(crowd: Choices, count: u64) -> impl Iterator<Item = (u64, String, Combat)> {
    (0..count).map(move |seed| {
        let scenario = random_scenario(seed, crowd);
        let combat = crate::prepare(&scenario).unwrap();
        (seed, scenario, combat)
    })
}

#[test]
fn shortcuts_give_the_frame_by_frame_result() {
    let mut scratch = Scratch::default();
    for (seed, scenario, combat) in random_fights(SMALL_FIGHTS, 1200).chain(random_fights(LARGE_FIGHTS, 150)) {
        let (expected, expected_events) =
            events(&Combat { is_exhaustive: true, ..combat.clone() }, seed, &mut Scratch::default());
        let (outcome, found_events) = events(&combat, seed, &mut scratch);
        for (found, expected) in found_events.iter().zip(&expected_events) {
            assert_eq!(found, expected, "seed {seed} of\n{scenario}");
        }
        assert_eq!(outcome, expected, "seed {seed} of\n{scenario}");
        assert_eq!(combat.play(seed, &mut scratch, &mut Nobody), expected, "unobserved, seed {seed} of\n{scenario}");
    }
}

#[test]
fn parked_projectiles_give_the_frame_by_frame_result() {
    for (weapon, ammo) in [("plasma", 9999), ("plasma", 60), ("mine", 9999), ("grenade", 200)] {
        let scenario = format!(
            "[combat]\nweapon = '{weapon}'\nenemies = {{ guard = 3, crab = 1 }}\nframe_rate = 1000\ntime_limit_s = 2\n\
             splash = true\nplayer = {{ aim_error_deg = 20, ammo = {ammo} }}\nweapons.{weapon}.cooldown_frames = 2"
        );
        let combat: Combat = crate::prepare(&scenario).unwrap();
        let exhaustive = Combat { is_exhaustive: true, ..combat.clone() };
        let scratch = &mut Scratch::default();
        (0..5).for_each(|seed| {
            assert_eq!(events(&combat, seed, scratch), events(&exhaustive, seed, scratch), "{scenario}")
        });
    }
}

#[test]
fn no_alien_crosses_a_wall_or_patrols_out_of_the_arena() {
    use Kind::{Death, Flinch, Followup, Patrol, Response, Spawn, Survivor};
    let mut slides = 0;
    for (seed, scenario, combat) in random_fights(SMALL_FIGHTS, 1500) {
        let mut places = Vec::new();
        for (_, event) in events(&combat, seed, &mut Scratch::default()).1 {
            assert!(event.at.iter().all(|part| part.is_finite()), "{event:?} on seed {seed} of\n{scenario}");
            let here = Vec2::from_above(event.at);
            match (event.kind, event.alien) {
                (Spawn, _) => places.push(here),
                (Patrol | Response | Followup | Flinch | Death | Survivor, Some((index, _))) => {
                    let last = std::mem::replace(&mut places[index as usize], here);
                    assert!(combat.walls.in_sight(last, here), "{event:?} on seed {seed} of\n{scenario}");
                    if event.kind == Patrol {
                        assert!(here.length() <= last.length().max(combat.arena_radius) + 1e-6, "seed {seed}");
                    }
                    slides += u32::from(event.kind == Followup && last.cross(here).abs() > 0.01);
                }
                _ => {}
            }
        }
    }
    assert!(slides > 100);
}

#[test]
fn a_fight_takes_its_cost_from_the_supplies_given() {
    let scenario = "[combat]\nweapon = 'mindzap'\nenemies = { red = 1, guard = 1 }\naliens_attack = true\n\
                    player.aim_error_deg = 0\naliens.guard.attack_accuracy = 1";
    let combat: Combat = crate::prepare(scenario).unwrap();
    let fight = |enemies: &[u32], shots, health| {
        let mut supplies = Supplies { shots, health };
        (combat.fight(enemies, &mut supplies, 1, &mut Scratch::default(), &mut Nobody), supplies)
    };
    let (outcome, left) = fight(&[3, 0], 10, 100.0);
    assert!(outcome.win && outcome.kills == 3 && outcome.damage_taken > 0.0);
    assert_eq!(left, Supplies { shots: 7, health: 100.0 - outcome.damage_taken });
    let (outcome, left) = fight(&[3, 0], 2, 99.0);
    assert_eq!((outcome.win, outcome.kills, left), (false, 2, Supplies { shots: 0, health: 0.0 }));
    let (outcome, left) = fight(&[0, 0], 2, 5.0);
    assert_eq!((outcome.win, outcome.ttk_s, left), (true, None, Supplies { shots: 2, health: 5.0 }));
}
