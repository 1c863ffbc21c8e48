//! The combat model's rules.

mod aliens;
mod roster;
mod shots;

use balance_sim::model::Nobody;
use balance_sim::models::combat::{Combat, Event, Outcome, Params, Scratch};
use balance_sim::{Model, prepare};

/// Perfect aim at one red alien that stands 10 units away. No draw can change it.
const GALLERY: &str = "distance = 10; arc_deg = 0; flinch_chance = 0; player.aim_error_deg = 0; \
    player.shot_jitter = false; aliens.red.patrol_speed = 0; aliens.red.charge_speed = 0";

/// A scenario of `key = value` settings, split by semicolons. A later one replaces an earlier.
fn scenario(settings: &str) -> String {
    let pairs = settings.split(';').filter_map(|setting| setting.split_once('='));
    let pairs: std::collections::BTreeMap<_, _> = pairs.map(|(key, value)| (key.trim(), value)).collect();
    pairs.iter().fold("[combat]\n".into(), |text, (key, value)| format!("{text}{key} ={value}\n"))
}

fn combat(settings: &str) -> Combat {
    prepare(&scenario(settings)).unwrap_or_else(|error| panic!("{error}"))
}

fn matches(settings: &str, seeds: u64) -> impl Iterator<Item = Outcome> + use<> {
    let (combat, mut scratch) = (combat(settings), Scratch::default());
    (1..=seeds).map(move |seed| combat.play(seed, &mut scratch, &mut Nobody))
}

fn mean(settings: &str, seeds: u64, metric: impl Fn(Outcome) -> f64) -> f64 {
    matches(settings, seeds).map(metric).sum::<f64>() / seeds as f64
}

fn gallery(changes: &str) -> Outcome {
    matches(&format!("{GALLERY}; {changes}"), 1).next().unwrap()
}

fn events(combat: &Combat, seed: u64) -> Vec<(f64, Event)> {
    let mut events = Vec::new();
    combat.play(seed, &mut Scratch::default(), &mut |time_s, event| events.push((time_s, event)));
    events
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} ± {tolerance}");
}

#[test]
fn the_worked_figures_hold() {
    let plasma = gallery("");
    assert_eq!((plasma.ttk_s, plasma.shots, plasma.hits, plasma.accuracy), (Some(0.32), 2, 2, Some(1.0)));
    let shotgun = gallery("weapon = 'shotgun'");
    assert_eq!((shotgun.ttk_s, shotgun.shots, shotgun.hits, shotgun.accuracy), (Some(0.02), 1, 2, Some(1.0)));
    let mantis = gallery("enemies = { mantis = 1 }; aliens.mantis.patrol_speed = 0; flinch_chance = 0.25");
    assert_eq!((mantis.ttk_s, mantis.hits, mantis.flinches + mantis.aggros), (Some(24.92), 125, 124));
}

#[test]
fn every_weapon_beats_every_alien() {
    let defaults = Params::default();
    for weapon in defaults.weapons.keys() {
        for alien in defaults.aliens.keys() {
            let wins = mean(&format!("weapon = '{weapon}'; enemies.{alien} = 1"), 300, |outcome| outcome.win.into());
            assert!(wins > if &**weapon == "plasma" { 0.99 } else { 0.9 }, "{weapon} beats {alien} in {wins}");
        }
    }
}

#[test]
fn a_fight_that_is_not_won_has_no_time_to_kill() {
    let two = "enemies.red = 2; weapon = 'shotgun'";
    for cause in ["time_limit_s = 1", "player.ammo = 1", "aliens_attack = true; distance = 2; player.health = 10"] {
        let outcome = gallery(&format!("{two}; {cause}"));
        assert_eq!((outcome.win, outcome.kills, outcome.ttk_s, outcome.first_kill_s), (false, 1, None, Some(0.02)));
    }
    let unarmed = gallery("player.ammo = 0");
    assert_eq!((unarmed.shots, unarmed.accuracy, unarmed.first_kill_s), (0, None, None));
}

#[test]
fn the_last_shot_still_flies_and_kills() {
    assert_eq!(gallery("player.ammo = 2").ttk_s, Some(0.32));
}

#[test]
fn waits_round_halves_up_and_overlap_the_cooldown() {
    // The first shot is in frame 13, and the death in frame 14, the fifteenth.
    assert!(gallery("weapon = 'shotgun'; time_limit_s = 0.3").win);
    assert!(!gallery("weapon = 'shotgun'; time_limit_s = 0.28").win);
    let two = "weapon = 'shotgun'; enemies.red = 2";
    assert_eq!(gallery(&format!("{two}; player.switch_s = 0.9")).ttk_s, Some(1.02));
    assert_eq!(gallery(&format!("{two}; player.switch_s = 1.13")).ttk_s, Some(1.18));
}

#[test]
fn a_scenarios_own_weapon_and_alien_start_as_plasma_and_red() {
    let own = "weapon = 'zap'; weapons.zap.damage = 0.1; enemies.blob = 1; aliens.blob.hp = 1";
    let renamed = "weapons.plasma.damage = 0.1; aliens.red.hp = 1";
    assert!(matches(own, 50).eq(matches(renamed, 50)));
    assert_eq!(gallery(renamed).hits, 10);
}

#[test]
fn a_change_to_aim_or_attacks_leaves_the_aliens_draws_alone() {
    let fight = "weapon = 'machine_gun'; enemies.mantis = 1; player.health = 1e6";
    let flinches = |change| matches(&format!("{fight}; {change}"), 50).map(|outcome| outcome.flinches);
    assert!(flinches("").eq(flinches("player.aim_error_deg = 2; aliens_attack = true")));
}

#[test]
fn only_a_fight_that_no_draw_can_change_is_not_random() {
    let fixed = format!("{GALLERY}; aliens.red.hp = 20; aliens_attack = true; aliens.red.attack_range = 20");
    assert!(!combat(&fixed).is_random());
    assert!(matches(&fixed, 50).all(|outcome| outcome == gallery(&fixed)));
    for draw in [
        "distance = { min = 9, max = 10 }",
        "arc_deg = 1",
        "flinch_chance = 0.5",
        "player.aim_error_deg = 1",
        "player.shot_jitter = true",
        "aliens.red.patrol_speed = 1",
        "aliens.red.attack_accuracy = 0.5",
    ] {
        assert!(combat(&format!("{fixed}; {draw}")).is_random(), "{draw}");
    }
}

#[test]
fn the_timeline_rises_to_the_aliens_hp_and_falls_to_none() {
    let events = events(&combat("weapon = 'rocket'; splash = true; enemies = { red = 3, guard = 2 }"), 1);
    let hp_at = |time_s| events.iter().filter(|e| e.0 <= time_s).map(|e| Combat::timeline_change(&e.1)).sum::<f64>();
    assert_eq!(hp_at(0.0), 14.0);
    assert_near(hp_at(300.0), 0.0, 1e-9);
    assert!(events.is_sorted_by_key(|(time_s, _)| *time_s));
}

#[test]
fn the_picture_marks_every_hit_and_tunnelled_shot() {
    let combat = combat("aliens.red.hp = 20");
    let outcome = combat.play(1, &mut Scratch::default(), &mut Nobody);
    let picture = combat.draw(1, &events(&combat, 1)).unwrap();
    let marks = |label| picture.layers.iter().find(|layer| layer.label == label).unwrap().marks.len() as u64;
    assert!(outcome.tunnelled > 0);
    assert_eq!([marks("hit"), marks("tunnelled"), marks("alien died")], [outcome.hits, outcome.tunnelled, 1]);
}

#[test]
fn mistakes_are_refused_by_name() {
    for (settings, expected) in [
        ("weapon = 'plazma'", "`plasma`"),
        ("enemies.mantiss = 1", "`mantis`"),
        ("enemies = {}", "no enemies"),
        ("enemies.red = 0", "no enemies"),
        ("enemies = { red = 6000, guard = 6000 }", "limit of 10000"),
        ("aliens.red.radius = -1", "combat.aliens.red.radius"),
        ("aliens.red.hp = 1.5", "whole number"),
        ("distance = { min = 30 }", "more than `max`"),
        ("walls.back = { from = [0, -5], to = [0, 5] }", "through the player"),
        ("walls.half.from = [1, 1]", "combat.walls.half.to"),
        ("time_limit_s = 86400; frame_rate = 1000", "86400000 frames"),
        ("weapons.plasma = { gravity = 1, pellets = 1000 }", "could exist at once"),
    ] {
        let message = prepare::<Combat>(&scenario(settings)).unwrap_err().to_string();
        assert!(message.contains(expected), "{settings}: {message}");
    }
}
