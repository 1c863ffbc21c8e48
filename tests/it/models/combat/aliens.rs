//! The aliens' modes, reactions and attacks.

use balance_sim::Model;

use super::{GALLERY, assert_near, combat, gallery, matches, mean};

/// The number of the frame in which the player first takes damage.
fn first_attack(changes: &str) -> Option<u32> {
    let hurt_within = |frames: u32| {
        let limit_s = f64::from(frames + 1) / 50.0;
        gallery(&format!("aliens_attack = true; time_limit_s = {limit_s}; {changes}")).damage_taken > 0.0
    };
    (0..200).find(|&frames| hurt_within(frames))
}

#[test]
fn an_alien_reacts_then_charges_then_attacks() {
    // Frames 0 to 4 in sight, 20 steps of 0.375 to come within 2.5, and 9 frames in range.
    let charger = "player.ammo = 0; aliens.red.charge_speed = 18.75";
    assert_eq!(first_attack(charger), Some(5 + 20 + 9 - 1));
    assert_eq!(first_attack(&format!("{charger}; aliens.red.reaction_frames = 0")), Some(20 + 9 - 1));
    assert_eq!(first_attack(&format!("{charger}; walls.screen = {{ from = [5, -1], to = [5, 1] }}")), None);
}

#[test]
fn aliens_hurt_the_player_only_when_switched_on() {
    let melee = "distance = 2; player.reaction_s = 100; time_limit_s = 2";
    assert_eq!(gallery(melee).damage_taken, 0.0);
    // In frames 13, 22, and so on to 94.
    assert_eq!(gallery(&format!("{melee}; aliens_attack = true")).damage_taken, 20.0);
    let dead = gallery(&format!("{melee}; aliens_attack = true; time_limit_s = 300; enemies.red = 3"));
    assert_eq!((dead.damage_taken, dead.shots), (200.0, 0));
    let gun = format!("{GALLERY}; {melee}; aliens_attack = true; aliens.red.attack_accuracy = 0.3");
    assert_near(mean(&gun, 5000, |outcome| outcome.damage_taken), 6.0, 0.15);
}

#[test]
fn damage_wakes_an_alien_at_once_or_after_a_flinch_and_a_new_reaction() {
    // Shot in frame 13, it consumes the damage in frame 14.
    let dozing = "weapon = 'machine_gun'; player.ammo = 1; distance = 2; aliens.red.reaction_frames = 50";
    assert_eq!(first_attack(dozing), Some(14 + 9 - 1));
    assert_eq!(first_attack(&format!("{dozing}; flinch_chance = 1")), Some(14 + 8 + 50 + 9 - 1));
}

#[test]
fn damage_does_not_reset_the_attack_timer() {
    // It is in range from frame 5, and has counted 9 of its 20 frames by frame 14.
    let winding_up = "weapon = 'machine_gun'; player.ammo = 1; distance = 2; aliens.red.attack_frames = 20";
    assert_eq!(first_attack(winding_up), Some(5 + 20 - 1));
    assert_eq!(first_attack(&format!("{winding_up}; flinch_chance = 1")), Some(14 + 8 + 5 + 11 - 1));
}

#[test]
fn time_out_of_range_does_not_count_towards_an_attack() {
    // It cannot charge, and is hurt just out of range. After its flinch it may patrol into range.
    let drifter = format!(
        "{GALLERY}; weapon = 'machine_gun'; player.ammo = 1; aliens_attack = true; flinch_chance = 1; distance = 3; \
         aliens.red.patrol_speed = 10; aliens.red.attack_frames = 100"
    );
    let damage = |limit_s| mean(&format!("{drifter}; time_limit_s = {limit_s}"), 200, |outcome| outcome.damage_taken);
    assert!(damage(2) == 0.0 && damage(3) > 0.0);
}

#[test]
fn an_aliens_name_does_not_decide_the_fight() {
    let win_rate = |name| {
        let fight = format!("enemies = {{ red = 3, {name} = 2 }}; aliens.{name} = {{ hp = 20, attack_damage = 1 }}");
        mean(&format!("aliens_attack = true; {fight}"), 5000, |outcome| outcome.win.into())
    };
    assert_near(win_rate("brute"), win_rate("tank"), 0.03);
}

#[test]
fn aliens_in_one_place_are_equally_likely_to_be_shot_first_and_to_strike_first() {
    for name in ["brute", "tank"] {
        let pair = format!(
            "{GALLERY}; distance = 2; enemies = {{ red = 1, {name} = 1 }}; aliens.{name}.patrol_speed = 0; \
             aliens.{name}.hp = 20; aliens.{name}.attack_damage = 10"
        );
        assert!(combat(&pair).is_random());
        let two_shots = format!("{pair}; player.ammo = 2; weapon = 'machine_gun'");
        assert_near(mean(&two_shots, 2000, |outcome| outcome.kills.into()), 0.5, 0.04);
        // Both attack in one frame, and either blow kills.
        let last_blow = format!("{pair}; player.ammo = 0; player.health = 1; aliens_attack = true");
        assert_near(mean(&last_blow, 2000, |outcome| outcome.damage_taken), (2.0 + 10.0) / 2.0, 0.3);
    }
}

#[test]
fn a_quarter_of_survivors_flinch() {
    let flinches = mean("weapon = 'machine_gun'; enemies.mantis = 1", 1000, |outcome| outcome.flinches as f64);
    assert_near(flinches, 124.0 * 0.25, 0.5);
}

#[test]
fn damage_in_one_frame_gets_one_draw() {
    let outcome = gallery("weapon = 'shotgun'; aliens.red.hp = 5");
    assert_eq!((outcome.hits, outcome.aggros, outcome.overkill), (6, 2, 1.0));
}

#[test]
fn an_alien_hurt_out_of_sight_follows_up_round_the_wall_or_gives_up() {
    // Half the aliens spawn behind a wall that slants towards the player. The rocket's splash wakes them.
    let lurkers = format!(
        "{GALLERY}; weapon = 'rocket'; hit_test = 'swept'; splash = true; weapons.rocket.damage = 2; \
         enemies.red = 6; arc_deg = 10; aliens.red.hp = 3; aliens.red.charge_speed = 5; aliens.red.reaction_frames = 1000; \
         walls.slant = {{ from = [8, 0], to = [9.5, 1.5] }}"
    );
    let wins = |frames| matches(&format!("{lurkers}; aliens.red.followup_frames = {frames}"), 200).filter(|o| o.win);
    assert!(wins(100).count() > 190 && wins(0).count() < 100, "{} {}", wins(100).count(), wins(0).count());
}

#[test]
fn aliens_patrol_out_from_behind_a_wall_but_not_out_of_a_pen() {
    let screen = "arc_deg = 0; walls.front = { from = [5, -30], to = [5, 30] }";
    assert!(mean(screen, 200, |outcome| outcome.win.into()) > 0.5);
    assert_eq!(mean(&format!("{screen}; arena_radius = 25"), 200, |outcome| outcome.shots as f64), 0.0);
}
