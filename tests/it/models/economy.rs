//! The economy model's rules.

mod maps;
mod reference;
mod rivals;
mod sharing;
mod stepping;
mod terrain;

use std::fmt::Display;

use balance_sim::model::picture::{Mark, Picture};
use balance_sim::model::{Metrics, Nobody};
use balance_sim::models::economy::{Economy, Event, Outcome, Params, Scratch, Water};
use balance_sim::{Model, prepare};

const METRICS: [&str; 13] = [
    "credits_per_minute",
    "credits_harvested",
    "final_credits",
    "deliveries",
    "first_delivery_s",
    "cycle_s",
    "payback_s",
    "wasted_trips",
    "overflow",
    "cargo_held",
    "ore_left",
    "depleted_s",
    "ignored_orders",
];

fn row(outcome: &Outcome) -> [f64; METRICS.len()] {
    let mut row = [0.0; METRICS.len()];
    outcome.write(&mut row);
    row
}

fn assert_rows_match(found: &[f64], expected: &[f64], context: impl Display) {
    for ((name, found), expected) in METRICS.iter().zip(found).zip(expected) {
        let same = (found - expected).abs() < 1e-9 || found.is_nan() && expected.is_nan();
        assert!(same, "{name} is {found}, not {expected}, in {context}");
    }
}

fn assert_same(found: &Outcome, expected: &Outcome, context: impl Display) {
    assert_rows_match(&row(found), &row(expected), &context);
    assert_eq!(found.extra, expected.extra, "in {context}");
}

fn economy(settings: &str) -> Economy {
    prepare(&format!("[economy]\n{settings}")).unwrap()
}

fn play(settings: &str) -> Outcome {
    economy(settings).play(1, &mut Scratch::default(), &mut Nobody)
}

fn refusal(settings: &str) -> String {
    prepare::<Economy>(&format!("[economy]\n{settings}")).unwrap_err().to_string()
}

/// Settings for a drawn map, its rows split by spaces, with the HQ in its first tile.
fn drawn(rows: &str, settings: &str) -> String {
    format!("hq = {{ x = 0.5, y = 0.5 }}\nmap.rows = \"{}\"\n{settings}", rows.replace(' ', "\\n"))
}

fn watch(economy: &Economy, seed: u64) -> (Outcome, Vec<(f64, Event)>) {
    let mut events = Vec::new();
    (economy.play(seed, &mut Scratch::default(), &mut |time_s, event| events.push((time_s, event))), events)
}

fn marks<'a>(picture: &'a Picture, label: &'a str) -> impl Iterator<Item = &'a Mark> {
    picture.layers.iter().filter(move |layer| layer.label == label).flat_map(|layer| &layer.marks)
}

/// The generated map as rows of letters, read from its picture. Ignoring water shows the cut-off ore too.
fn generated_rows(params: &Params, seed: u64) -> Vec<Vec<u8>> {
    let economy = Economy::prepare(&Params { water: Water::Ignore, ..params.clone() }, &mut Scratch::default());
    let picture = economy.unwrap().draw(seed, &[]).unwrap();
    let mut rows = vec![vec![b'.'; params.map.width as usize]; params.map.height as usize];
    for (label, letter) in [("water", b'~'), ("ore", b'o'), ("gems", b'g')] {
        for mark in marks(&picture, label) {
            let &Mark::Area([left, top], [right, bottom]) = mark else { panic!("{label} is drawn as {mark:?}") };
            rows[top as usize..bottom as usize]
                .iter_mut()
                .for_each(|row| row[left as usize..right as usize].fill(letter));
        }
    }
    rows
}

#[test]
fn every_known_case_gives_its_metrics() {
    let cases = include_str!("../../cases/economy.jsonl").lines();
    for (line, number) in cases.zip(1..) {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let economy: Economy = prepare(case["scenario"].as_str().unwrap()).unwrap();
        let expected = METRICS.map(|name| case["expected"].get(name).unwrap().as_f64().unwrap_or(f64::NAN));
        let outcome = economy.play(number, &mut Scratch::default(), &mut Nobody);
        assert_rows_match(&row(&outcome), &expected, format_args!("case {number}"));
        assert!(!economy.is_random());
    }
}

#[test]
fn the_defaults_earn_about_300_credits_a_minute() {
    let (economy, mut scratch) = (economy("water = 'ignore'"), Scratch::default());
    let total: f64 = (1..=4000).map(|seed| economy.play(seed, &mut scratch, &mut Nobody).credits_per_minute).sum();
    assert!((297.0..309.0).contains(&(total / 4000.0)), "{}", total / 4000.0);
}

#[test]
fn a_cycle_takes_10_to_30_seconds_with_ore_near_a_depot() {
    let outcome = play(&drawn(&["....ooooo"; 5].join(" "), "harvesters = 1\nminutes = 2"));
    assert!((10.0..30.0).contains(&outcome.cycle_s.unwrap()), "{outcome:?}");
    assert_eq!(outcome.payback_s, outcome.first_delivery_s);
}

#[test]
fn a_leftover_target_does_not_keep_an_idle_harvester_from_searching() {
    // The first tile is taken in tick 22, 19 pixels short, and the target is kept. Searching in tick 23
    // reaches the second in tick 62.
    let outcome = play(&drawn("..... ..... ...oo", "harvesters = 1\nbuild_s = 0"));
    assert_eq!(outcome.depleted_s, Some(62.0 / 20.0));
}

#[test]
fn a_manual_order_is_not_overridden_by_ore_on_the_way() {
    let order = "orders = [{ at_s = 0.05, move = { harvester = 1, x = 12.5, y = 2.5 } }]";
    let rows = "............. ............. ....o........";
    let outcome = play(&drawn(rows, &format!("harvesters = 1\nbuild_s = 0\n{order}")));
    // It drives over the ore, stops 5 pixels short after tick 395, is idle in 396, and comes 296 pixels back.
    assert_eq!(outcome.depleted_s, Some((397.0 + 296.0) / 20.0));
}

#[test]
fn an_order_is_refused_up_to_the_tick_in_which_its_harvester_appears() {
    let refused = |at_s| play(&format!("orders = [{{ at_s = {at_s}, move = {{ harvester = 1, x = 9, y = 9 }} }}]"));
    assert_eq!([5.0, 5.02, 5.025].map(|at_s| refused(at_s).ignored_orders), [1, 1, 0]);
}

#[test]
fn no_route_slips_between_diagonal_water_or_along_the_edge() {
    let rows = ".....~o ....~.. ...~... ..~.... .~....o ~......";
    let outcome = play(&drawn(rows, ""));
    assert_eq!((outcome.cargo_held, outcome.ore_left, outcome.depleted_s), (0, 0, None));
    assert_eq!(play(&drawn(rows, "water = 'ignore'")).cargo_held, 100);
}

#[test]
fn a_long_maze_is_driven_by_its_shortest_way() {
    // A hundred walls with gaps at alternate ends, below three open rows, and then one tile of ore.
    let walls = ["~~~~. .....", ".~~~~ ....."].repeat(50).join(" ");
    let rows = format!("..... ..... ..... {walls} ~~~~o");
    let outcome = play(&drawn(&rows, "harvesters = 1\nbuild_s = 0\nspeed = 4"));
    // To the first gap, down 100 gaps, across 100 corridors, and into the last tile: 10 ticks a tile.
    let tiles = 2.5f64.sqrt() + 100.0 + 100.0 * 10f64.sqrt() + 0.5f64.sqrt();
    assert_eq!(outcome.depleted_s, Some((((tiles - 0.5) * 10.0).ceil() + 1.0) / 20.0));
}

#[test]
fn a_picture_shows_the_way_round_a_lake() {
    let economy = economy(&drawn("....~~.. ....~~.. ....~~.o ....~~.. ........", "harvesters = 1"));
    let picture = economy.draw(1, &watch(&economy, 1).1).unwrap();
    let Some(Mark::Line(path)) = marks(&picture, "harvester 1").next() else { panic!("no path in {picture:?}") };
    assert!(path.windows(2).any(|leg| leg == [[4.0, 4.0], [6.0, 4.0]]), "{path:?}");
    assert!(marks(&picture, "depot").any(|mark| *mark == Mark::Square([0.5, 0.5])));
}

#[test]
fn a_watched_match_is_the_same_match_and_its_deposits_add_up() {
    let economy = economy("refineries.a = { toward_ore = 0.8 }\norders = [{ at_s = 200, destroy = 'a' }]");
    for seed in 1..=20 {
        let (outcome, events) = watch(&economy, seed);
        assert_eq!(outcome, economy.play(seed, &mut Scratch::default(), &mut Nobody));
        assert!(events.is_sorted_by(|a, b| a.0 <= b.0));
        let deposited: f64 = events.iter().map(|(_, event)| Economy::timeline_change(event)).sum();
        assert_eq!(deposited, outcome.credits_harvested as f64);
    }
}

#[test]
fn a_length_in_seconds_is_exact() {
    for seconds in (1..5000).map(f64::from) {
        let economy =
            Economy::prepare(&Params { minutes: seconds / 60.0, ..Params::default() }, &mut Scratch::default());
        assert_eq!(economy.unwrap().duration_s(), seconds);
    }
}

#[test]
fn squares_are_filled_at_their_density_and_a_denser_map_only_gains_tiles() {
    let mut params = Params::default();
    (params.map.width, params.map.height, params.map.gems.patches, params.map.lakes.patches) = (150, 150, 0, 0);
    (params.map.ore.patches, params.map.ore.size) = (1, 100);
    let mut sparser = vec![b'.'; 150 * 150];
    for density in [0.0, 0.03, 0.5, 0.7, 1.0] {
        params.map.ore.density = density;
        let tiles = generated_rows(&params, 7).concat();
        let filled = tiles.iter().filter(|&&tile| tile == b'o').count() as f64;
        assert!((filled - density * 1e4).abs() <= 4.0 * (density * (1.0 - density) * 1e4).sqrt(), "{filled}");
        assert!(tiles.iter().zip(&sparser).all(|(&now, &before)| now == b'o' || before == b'.'));
        sparser = tiles;
    }
}

#[test]
fn no_lake_covers_the_hq_or_the_spawn_point() {
    let mut params = Params::default();
    (params.map.width, params.map.height, params.map.lakes.patches) = (20, 20, 50);
    for seed in 1..=20 {
        let rows = generated_rows(&params, seed);
        assert!(rows[5][5] != b'~' && rows[7][7] != b'~' && rows[12][12] == b'~');
    }
}

#[test]
fn a_drawn_map_may_be_indented_and_in_capitals() {
    assert_eq!(
        play("hq = { x = 0, y = 0 }\nharvesters = 0\nmap.rows = '''\n\n  ..O\n  .~G\n  ...\n\n'''").ore_left,
        150
    );
}

#[test]
fn parameters_that_do_not_fit_together_are_refused_with_their_cause() {
    let pond = |settings| drawn("....~. ....~. ....~.", settings);
    for (settings, cause) in [
        (drawn("... .. ...", ""), "row 2 has 2 tiles, but the first row has 3"),
        (drawn("... .x. ...", ""), "row 2, column 2 is 'x'"),
        (drawn("", ""), "no rows"),
        (drawn(&".".repeat(2049), ""), "over the limit of 2048"),
        (drawn("... ... ..~", ""), "harvesters would appear at (2.5, 2.5), which is in the water"),
        (drawn("~.. ... ...", ""), "(0.5, 0.5) cannot be driven to"),
        (pond("refineries.a = { x = 5.5, y = 1 }"), "(5.5, 1) cannot be driven to"),
        (pond("orders = [{ at_s = 1, move = { harvester = 1, x = 6, y = 1 } }]"), "off the map of 6 by 3"),
        ("hq.x = 94".into(), "off the map of 96 by 72"),
        ("refineries.a = { x = 3 }".into(), "either `x` and `y`, or `toward_ore`"),
        ("refineries.hq = { x = 3, y = 3 }".into(), "the HQ's name"),
        ("refineries.a = { x = 3, y = 3 }\nstarting_credits = 599".into(), "cannot pay for the refineries"),
        ("orders = [{ at_s = 1, destroy = 'base' }]".into(), "unknown depot `base`"),
        ("orders = [{ at_s = 1 }]".into(), "exactly one of `move` and `destroy`"),
        ("map.lakes.size = 73".into(), "does not fit"),
        ("map.ore = { patches = 100000, size = 70 }".into(), "over the limit"),
        ("harvest_range = 0.125".into(), "above 0.125"),
    ] {
        assert!(refusal(&settings).contains(cause), "{settings} gave {}", refusal(&settings));
    }
}
