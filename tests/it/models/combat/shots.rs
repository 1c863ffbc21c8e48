//! Hit tests, flight, walls and the switches that bear on shots.

use balance_sim::models::combat::{Capsule, Point};
use serde::Deserialize;

use super::{GALLERY, assert_near, gallery, matches, mean};

#[derive(Debug, Deserialize)]
struct Query {
    kind: String,
    aliens: String,
    x: f64,
    y: f64,
    z: f64,
    toward_x: Option<f64>,
    toward_y: Option<f64>,
    toward_z: Option<f64>,
    range: Option<f64>,
    hit: Option<usize>,
    distance: Option<f64>,
}

#[test]
fn hit_tests_answer_as_the_games_detector_does() {
    let mut table = csv::Reader::from_reader(&include_bytes!("../../../cases/hit_tests.csv")[..]);
    let queries: Vec<Query> = table.deserialize().map(Result::unwrap).collect();
    assert_eq!(queries.len(), 400);
    for query in queries {
        let mut capsules = query.aliens.split('|').map(|centre| {
            let centre: Vec<f64> = centre.split(' ').map(|part| part.parse().unwrap()).collect();
            Capsule { centre: centre.try_into().unwrap(), radius: 0.5, half_height: 0.9 }
        });
        let origin = [query.x, query.y, query.z];
        if query.kind == "point" {
            assert_eq!(capsules.position(|capsule| capsule.contains(origin)), query.hit, "{query:?}");
            continue;
        }
        let toward = [query.toward_x, query.toward_y, query.toward_z].map(Option::unwrap);
        let direction: Point = toward.map(|part| part / toward.iter().map(|part| part * part).sum::<f64>().sqrt());
        let hits = capsules.zip(0..).filter_map(|(c, nth)| Some((c.ray(origin, direction, query.range?)?, nth)));
        let (distance, hit) = hits.min_by(|a, b| a.0.total_cmp(&b.0)).unzip();
        assert_eq!(hit, query.hit, "{query:?}");
        assert_near(distance.unwrap_or(0.0), query.distance.unwrap_or(0.0), 0.002);
    }
}

/// Of single shots at a standing alien. Its standard error is at most 0.0016.
fn hit_rate(changes: &str) -> f64 {
    mean(&format!("{GALLERY}; player.ammo = 1; {changes}"), 100_000, |outcome| outcome.hits as f64)
}

#[test]
fn hit_rates_are_the_games() {
    assert_near(hit_rate("weapon = 'machine_gun'; distance = 15; player.aim_error_deg = 2"), 0.609, 0.005);
    assert_near(hit_rate("distance = { min = 10, max = 20 }"), 0.610, 0.005);
}

#[test]
fn a_bolt_jumps_an_alien_between_two_steps_unless_swept() {
    // Steps end at 9.6 and 11.2, and the capsule spans 9.9 to 10.9.
    let point = gallery("distance = 10.4; player.ammo = 5");
    assert_eq!((point.hits, point.tunnelled), (0, 5));
    let swept = gallery("distance = 10.4; hit_test = 'swept'");
    assert_eq!((swept.hits, swept.tunnelled, swept.ttk_s), (2, 0, Some(0.34)));
}

#[test]
fn a_bullet_at_one_alien_is_never_both_a_hit_and_tunnelled() {
    // A slow bolt can graze an alien that is walking about, and meet it again later.
    let graze =
        "weapons.plasma.speed = 10; aliens.red = { reaction_frames = 1000, radius = 2 }; distance = 3; player.ammo = 1";
    assert!(matches(graze, 20_000).all(|outcome| outcome.hits + outcome.tunnelled <= 1));
}

#[test]
fn jitter_hits_in_the_ratio_of_the_capsule_to_the_step() {
    assert_near(hit_rate("distance = 10.4; player.shot_jitter = true"), 1.0 / 1.6, 0.005);
}

#[test]
fn the_swept_hit_rate_does_not_depend_on_the_frame_rate() {
    let shot =
        "hit_test = 'swept'; distance = { min = 10, max = 20 }; player.aim_error_deg = 2; player.shot_jitter = true";
    let [slow, usual, fast] = [25, 50, 100].map(|rate| hit_rate(&format!("{shot}; frame_rate = {rate}")));
    assert!(slow == usual && usual == fast && (0.5..0.7).contains(&usual), "{slow}, {usual}, {fast}");
}

#[test]
fn the_swept_test_follows_a_walking_alien_at_any_frame_rate() {
    let walker = "hit_test = 'swept'; player.ammo = 1; player.aim_error_deg = 0; aliens.red.reaction_frames = 100000";
    let hit_rates = |changes: &str| {
        [10, 20, 60].map(|rate| mean(&format!("{walker}; {changes}; frame_rate = {rate}"), 4000, |o| o.hits as f64))
    };
    assert_eq!(hit_rates("player.lead = true"), [1.0; 3]);
    assert_eq!(hit_rates("player.lead = true; player.shot_jitter = false"), [1.0; 3]);
    let [slow, _, fast] = hit_rates("aliens.red.patrol_speed = 4");
    assert!((0.2..0.8).contains(&slow));
    assert_near(slow, fast, 0.02);
}

#[test]
fn nothing_is_hit_beyond_the_weapons_range() {
    for weapon in ["weapon = 'mindzap'", "hit_test = 'swept'", "hit_test = 'point'"] {
        let hits =
            |range| gallery(&format!("{weapon}; weapons.plasma.range = {range}; weapons.mindzap.range = {range}"));
        assert_eq!([9.49, 9.61].map(|range| hits(range).win), [false, true], "{weapon}");
    }
}

#[test]
fn pellets_fan_out_about_the_aim_and_all_count() {
    // At 10 units a capsule is 2.87° to either side.
    let fan =
        |spread| gallery(&format!("weapon = 'shotgun'; weapons.shotgun = {{ pellets = 5, spread_deg = {spread} }}"));
    assert_eq!([1.4, 2.8].map(|spread| (fan(spread).hits, fan(spread).overkill)), [(5, 3.0), (3, 1.0)]);
    assert_eq!(fan(2.8).accuracy, Some(0.6));
}

#[test]
fn walls_stop_sight_and_bullets() {
    assert_eq!(gallery("walls.screen = { from = [5, -1], to = [5, 1] }").shots, 0);
    // The wall leaves the alien's centre in sight, and takes one pellet of each pair.
    let half_cover =
        "walls.cover = { from = [5, 0.01], to = [5, 1] }; weapons.plasma = { pellets = 2, spread_deg = 2 }";
    for weapon in ["shotgun", "plasma"] {
        let outcome = gallery(&format!("{half_cover}; weapon = '{weapon}'"));
        assert_eq!((outcome.shots, outcome.hits, outcome.wall_hits), (2, 2, 2), "{weapon}");
    }
}

#[test]
fn the_point_test_tries_aliens_before_walls_and_the_swept_test_the_nearer() {
    // One pellet's step from 8 to 9.6 passes the wall, and ends in the capsule.
    let cover = "walls.cover = { from = [9, 0.01], to = [9, 1] }; weapons.plasma = { pellets = 2, spread_deg = 1 }";
    let wall_hits = |test| gallery(&format!("{cover}; player.ammo = 1; hit_test = '{test}'")).wall_hits;
    assert_eq!(["point", "swept"].map(wall_hits), [0, 1]);
}

#[test]
fn a_lobbed_shot_takes_the_low_arc_or_falls_short() {
    // sin 2θ = 20 × 10 / 25², so it goes out at 0.493 units a frame, and is past 9.5 after 20 moves.
    assert_eq!(gallery("weapon = 'mine'").ttk_s, Some(0.4));
    // At 45° it comes back to eye level at 31.25 units, and to the floor at 32.1.
    let wins = |distance| gallery(&format!("weapon = 'mine'; distance = {distance}")).win;
    assert_eq!([32.5, 32.7].map(wins), [true, false]);
}

#[test]
fn a_mine_lies_in_wait_until_its_fuse_ends() {
    let ambush = "weapon = 'mine'; player.ammo = 1; distance = 40; aliens.red.charge_speed = 1";
    let wins = |fuse| gallery(&format!("{ambush}; weapons.mine.fuse_frames = {fuse}")).win;
    assert_eq!([300, 500].map(wins), [false, true]);
}

#[test]
fn without_lobbed_hits_only_the_splash_at_the_fuse_hurts() {
    let harmless = gallery("weapon = 'grenade'; lobbed_hits = false");
    assert_eq!((harmless.hits, harmless.tunnelled, harmless.win), (0, 0, false));
    let splashed = gallery("weapon = 'grenade'; lobbed_hits = false; splash = true");
    assert_eq!((splashed.hits, splashed.ttk_s), (0, Some(3.02)));
    assert_near(splashed.overkill, 3.0, 1e-6);
    assert_eq!(gallery("lobbed_hits = false"), gallery(""));
}

#[test]
fn splash_hurts_the_others_less_with_distance() {
    // The rocket bursts at 9.5 on the first alien; the second, in the same place, is a thinner one.
    let pair = "weapon = 'rocket'; hit_test = 'swept'; player.ammo = 1; enemies = { red = 1, thin = 1 }; \
        aliens.thin = { radius = 0.1, patrol_speed = 0, charge_speed = 0 }";
    assert_eq!(gallery(pair).kills, 1);
    let outcome = gallery(&format!("{pair}; splash = true"));
    assert_eq!((outcome.kills, outcome.hits), (2, 1));
    assert_near(outcome.overkill, (5.0 - 2.0) + (5.0 * (1.0 - 0.4 / 5.0) - 2.0), 1e-9);
}

#[test]
fn splash_from_a_wall_reaches_only_its_own_side() {
    // Both pellets pass the alien by. The wall is behind it, or screens it from where they burst.
    let wide = "weapon = 'rocket'; splash = true; player.ammo = 1; weapons.rocket = { pellets = 2, spread_deg = 20 }";
    let behind = gallery(&format!("{wide}; walls.back = {{ from = [11, 0], to = [11, 5] }}"));
    assert_eq!((behind.wall_hits, behind.kills), (1, 1));
    let screened = gallery(&format!("{wide}; walls.side = {{ from = [9, 0.1], to = [9, 5] }}"));
    assert_eq!((screened.wall_hits, screened.kills + screened.aggros as u32), (1, 0));
}

#[test]
fn auto_aim_forgives_pitch_but_not_yaw() {
    let shot = "weapon = 'machine_gun'; distance = 15; player.aim_error_deg = 2";
    // Yaw alone: within asin(0.5 / 15) = 0.955 standard deviations.
    assert_near(hit_rate(&format!("{shot}; auto_aim_y = 5")), 0.6605, 0.005);
}

#[test]
fn girth_widens_a_capsule_only_when_switched_on() {
    let thin = "aliens.red.girth = 2; aliens.red.radius = 0.125";
    assert_eq!(gallery(&format!("{thin}; radius_from_girth = true")), gallery(""));
    assert!(!gallery(thin).win);
}

#[test]
fn leading_hits_an_alien_that_is_walking_across() {
    let walker = "aliens.red.patrol_speed = 15; aliens.red.reaction_frames = 1000; hit_test = 'swept'";
    for weapon in ["plasma", "grenade"] {
        let rate = |lead| hit_rate(&format!("{walker}; weapon = '{weapon}'; player.lead = {lead}"));
        assert!(rate(false) < 0.3 && rate(true) > 0.99, "{weapon}");
    }
}
