//! Players who share the ore.

use balance_sim::Model;
use balance_sim::model::{Nobody, Stream};
use balance_sim::models::economy::{Params, Rival, Scratch, Toss};
use balance_sim::params::Param;

use super::{economy, play};
use crate::sandbox::{Sandbox, number, repo};

const SIDE: usize = 14;
const LEGEND: &str = "map.legend = { A = { start = 'a' }, B = { start = 'b' } }";

/// A random map that `image` carries onto itself, with start `a` at the image of start `b`.
fn symmetric_map(seed: u64, image: fn(usize, usize) -> (usize, usize)) -> String {
    let (mut stream, mut rows) = (Stream::new(seed, "map"), [[b'.'; SIDE]; SIDE]);
    let mut paint = |x: usize, y: usize, letters: [u8; 2]| {
        let (other_x, other_y) = image(x, y);
        rows[y][x] = letters[0];
        rows[other_y][other_x] = letters[1];
    };
    for index in 0..SIDE * SIDE {
        paint(index % SIDE, index / SIDE, [b".......~oog"[stream.below(11) as usize]; 2]);
    }
    paint(2, 5, *b"AB");
    String::from_utf8(rows.map(Vec::from).join(&b'\n')).unwrap()
}

#[test]
fn equal_players_split_a_mirrored_or_rotated_map_exactly_whatever_their_names() {
    type Image = fn(usize, usize) -> (usize, usize);
    let images: [Image; 4] =
        [|x, y| (SIDE - 1 - x, y), |x, y| (x, SIDE - 1 - y), |x, y| (y, x), |x, y| (SIDE - 1 - x, SIDE - 1 - y)];
    let rules =
        ["", "harvest_amount = 20\nharvest_s = 0.5\nharvesters_per_tile = 1\nregrowth = { amount = 9, every_s = 2 }"];
    let (mut scratch, mut uneven_matches) = (Scratch::default(), 0);
    for map in 0..24 {
        let (rows, name) = (symmetric_map(map as u64, images[map % 4]), ["aaa", "zzz"][map / 4 % 2]);
        let players = format!("start = 'a'\nrivals.{name}.start = 'b'\nminutes = 2\nspeed = 4");
        let economy = economy(&format!("map.rows = '''{rows}'''\n{LEGEND}\n{players}\n{}", rules[map / 8 % 2]));
        let leads = (1..=16).map(|seed| {
            let outcome = economy.play(seed, &mut scratch, &mut Nobody);
            outcome.credits_harvested as i64 - outcome.extra.rivals[0].credits_harvested as i64
        });
        let leads: Vec<i64> = leads.collect();
        assert_eq!(leads.iter().sum::<i64>(), 0, "{leads:?} on\n{rows}");
        uneven_matches += leads.iter().filter(|&&lead| lead != 0).count();
    }
    assert!(uneven_matches > 100, "ties mattered in only {uneven_matches} matches");
}

#[test]
fn every_order_of_three_players_is_equally_likely_in_every_orientation() {
    let mut counts = std::collections::BTreeMap::new();
    for toss in (1..=24_000).map(|seed| Toss::new(seed, 3)) {
        *counts.entry((toss.orientation, toss.order)).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 8 * 6);
    assert!(counts.values().all(|count| (440..560).contains(count)), "{counts:?}");
}

#[test]
fn players_on_separate_islands_take_only_their_own_ore() {
    let outcome =
        play(&format!("map.rows = 'o...A~o..oB'\n{LEGEND}\nstart = 'a'\nrivals.red.start = 'b'\ncapacity = 50"));
    assert_eq!((outcome.credits_harvested, outcome.extra.rivals[0].credits_harvested), (50, 100));
}

#[test]
fn a_rival_can_change_every_key_but_those_of_the_world_within_the_same_limits() {
    let fields = |shape| match shape {
        balance_sim::params::Shape::Record(fields) => fields.iter().map(|it| format!("{it:?}")).collect::<Vec<_>>(),
        _ => unreachable!(),
    };
    let key = |field: &str| field.split('"').nth(1).unwrap().to_owned();
    let limits = |field: &str| field.rsplit("limits").next().unwrap().split("assumed").next().unwrap().to_owned();
    let (own, rivals) = (fields(Params::shape()), fields(Rival::shape()));
    let (shared, unshared): (Vec<_>, Vec<_>) =
        own.iter().partition(|field| rivals.iter().any(|it| key(it) == key(field)));
    let world = ["minutes", "tick_rate", "ore_value", "gem_value", "water", "map", "regrowth", "rivals"];
    assert_eq!(unshared.iter().map(|field| key(field)).collect::<Vec<_>>(), world);
    for field in shared {
        assert!(rivals.iter().any(|it| key(it) == key(field) && limits(it) == limits(field)), "{field}");
    }
}

#[test]
fn the_shipped_map_is_fair_until_a_ridge_is_added() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run '{}' --seeds 16 --out out", repo("configs/fair_map.toml").display()));
    let rows = sandbox.csv("out/matchups.csv");
    let north: Vec<_> =
        rows.iter().filter(|row| row["contestant"] == "north").map(|row| number(row, "score")).collect();
    assert!((north[0] - 0.5).abs() < 1e-9 && north[1] > 0.505, "{north:?}");
    assert!(number(&sandbox.csv("out/summary.csv")[0], "rival.credits_per_minute") > 0.0);
}
