//! Harvest times, docks, regrowth, search radii and refineries, against answers that are known.

use balance_sim::Model;
use balance_sim::model::Nobody;
use balance_sim::models::economy::Outcome;

use super::{drawn, economy, marks, play, refusal, watch};
use crate::sandbox::{Sandbox, column, number, repo};

/// One tile that never runs out, 8 tiles from where harvesters appear and unload. A load of 200 takes 4 s to harvest.
fn endless_tile(settings: &str) -> String {
    let rules = "spawn_offset = { x = 0, y = 0 }\nore_value = 1000000000\nspeed = 4\nbuild_s = 0\nminutes = 600
                 return_at = 1\nharvest_amount = 10\nharvest_s = 0.2";
    drawn("........o", &format!("{rules}\n{settings}"))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= expected * share, "{found} is not within {share} of {expected}");
}

#[test]
fn income_is_the_least_of_what_harvesters_carry_and_what_docks_unload() {
    let play =
        |harvesters, docks| play(&endless_tile(&format!("unload_s = 5\ndocks = {docks}\nharvesters = {harvesters}")));
    // It drives 5.5 tiles each way at 2 tiles a second, harvests and unloads. A few ticks go on decisions.
    let round_trip_s = play(1, 1).cycle_s.unwrap();
    assert_near(round_trip_s, 5.5 + 4.0 + 5.0, 0.025);
    for (harvesters, docks) in [(1, 1), (2, 1), (3, 1), (9, 1), (5, 2), (6, 2), (20, 3)] {
        let (carried, unloaded) = (f64::from(harvesters) * 200.0 / round_trip_s, f64::from(docks) * 200.0 / 5.0);
        let outcome = play(harvesters, docks);
        assert_near(outcome.credits_per_minute, 60.0 * carried.min(unloaded), 0.001);
        let waiting_share = 1.0 - (unloaded / carried).min(1.0);
        assert!((outcome.extra.queue_s / 36_000.0 - waiting_share).abs() < 0.002, "{outcome:?}");
    }
}

#[test]
fn starcraft_workers_earn_the_published_rates_from_one_patch() {
    let rules = "tick_rate = 500\nspeed = 0.1123\nharvest_range = 0.375\ndeposit_range = 1\ncapacity = 5\nbuild_s = 0
                 harvest_amount = 5\nharvest_s = 2.786\nharvesters_per_tile = 1\nore_value = 100000\nminutes = 120
                 spawn_offset = { x = 0, y = 0 }";
    for (row, rates) in [("....o", [46.0, 92.0, 107.7]), ("......o", [32.0, 64.0, 96.0])] {
        for (rate, workers) in rates.into_iter().zip(1..) {
            assert_near(play(&drawn(row, &format!("{rules}\nharvesters = {workers}"))).credits_per_minute, rate, 0.004);
        }
    }
}

#[test]
fn a_red_alert_mine_sustains_500_credits_a_minute_and_no_more() {
    let rules = "tick_rate = 25\nspeed = 2.816\ncapacity = 500\nreturn_at = 1\nore_value = 300\nharvest_amount = 25
                 harvest_s = 0.16\nunload_s = 1.84\ndocks = 1\nsearch_radius = 15\nminutes = 1000
                 regrowth = { amount = 25, every_s = 3 }\nmap.legend.m = 'mine'";
    for (rows, mines) in [("......ooo ......omo ......ooo", 1.0), ("......ooo ......mom ......ooo", 2.0)] {
        for harvesters in [2, 6] {
            let outcome = play(&drawn(rows, &format!("{rules}\nharvesters = {harvesters}")));
            assert!(outcome.extra.regrown as f64 <= mines * 500.0 * 1000.0);
            assert_near(outcome.credits_per_minute, mines * 500.0, 0.006);
        }
    }
}

#[test]
fn a_match_of_billions_of_goes_and_pulses_costs_only_its_trips() {
    let rules = "tick_rate = 1000\nminutes = 30000\nharvesters = 1\ncapacity = 100000000\nore_value = 1000000000
                 harvest_amount = 1\nharvest_s = 0.001\nregrowth = { amount = 1, every_s = 0.001 }\nreturn_at = 1";
    let outcome = play(&drawn("..... ..... ....o", rules));
    assert_eq!((outcome.deliveries, outcome.credits_harvested), (17, 1_700_000_000));
}

#[test]
fn a_go_takes_no_more_than_fits_and_leaves_the_rest() {
    let outcome = play(&drawn("..... ..... ....o", "harvesters = 1\nore_value = 450\nharvest_amount = 130"));
    let Outcome { credits_harvested, cargo_held, overflow, .. } = outcome;
    assert_eq!((credits_harvested, cargo_held, overflow), (400, 50, 0));
}

#[test]
fn a_search_prefers_a_tile_with_room() {
    let rules =
        "harvesters = 2\nbuild_s = 0\nore_value = 100000\nharvest_amount = 10\nharvest_s = 1\nharvesters_per_tile = 1";
    assert_eq!(play(&drawn("..... ..... ...oo", rules)).extra.queue_s, 0.0);
    assert!(play(&drawn("..... ..... ...o.", rules)).extra.queue_s > 200.0);
}

#[test]
fn a_harvester_that_finds_nothing_in_its_radius_delivers_and_waits_until_a_refinery_opens_more() {
    let rows = ["...o................o"; 3].join(" ");
    let outcome = play(&drawn(&rows, "harvesters = 1\nsearch_radius = 5"));
    assert_eq!((outcome.credits_harvested, outcome.ore_left), (150, 150));
    assert!(outcome.extra.idle_s > 550.0);
    let outcome = play(&drawn(
        &rows,
        "harvesters = 1\nsearch_radius = 5
                                      refineries.a = { x = 17, y = 1, at_s = 300, harvesters = 1 }",
    ));
    assert_eq!((outcome.credits_harvested, outcome.ore_left), (300, 0));
}

#[test]
fn a_refinery_waits_for_its_credits_and_brings_its_harvester() {
    let economy = economy(&endless_tile(
        "harvesters = 1\nstarting_credits = 200
                                         refineries.a = { x = 6, y = 0.5, at_s = 1, harvesters = 1 }",
    ));
    let events = watch(&economy, 1).1;
    let times = |start: &str| -> Vec<f64> {
        let is_wanted = |event| format!("{:?}", economy.describe(event)).contains(start);
        events.iter().filter(|(_, event)| is_wanted(event)).map(|(time_s, _)| *time_s).collect()
    };
    let (built_s, third_deposit_s) = (times("\"built\"")[0], times("\"deposit\"")[2]);
    assert_near(built_s, third_deposit_s + 0.05, 1e-9);
    assert_eq!(times("\"spawn\""), [0.05, built_s]);
}

#[test]
fn a_picture_shows_mines_regrowth_queues_and_ore_out_of_reach() {
    let rules =
        "map.legend.m = 'mine'\nregrowth = { amount = 50, every_s = 5 }\ndocks = 1\nunload_s = 60\ncapacity = 50";
    let economy = economy(&drawn("....om~o ....oo~. ......~.", rules));
    let picture = economy.draw(1, &watch(&economy, 1).1).unwrap();
    let counts = ["mine", "ore out of reach", "regrew"].map(|label| marks(&picture, label).count());
    assert!(counts[..2] == [1, 1] && counts[2] > 0 && marks(&picture, "queued").count() > 0, "{picture:?}");
}

#[test]
fn new_rules_that_do_not_fit_together_are_refused_with_their_cause() {
    for (settings, cause) in [
        ("regrowth = { amount = 5, every_s = 0.01 }", "rounds to no time"),
        ("regrowth.amount = 5", "every_s"),
        ("spawn_offset.x = -6", "(-1, 7), which is off the map"),
        ("start = 'north'", "no start positions"),
        ("rivals.red.speed = 2", "needs its own `start`, or `hq`"),
        ("rivals.red.hq = { x = 95, y = 3 }", "rivals.red.hq"),
        ("refineries.a = { toward_ore = 1, harvesters = 10000 }", "over the limit"),
    ] {
        assert!(refusal(settings).contains(cause), "{settings} gave {}", refusal(settings));
    }
}

#[test]
fn rules_at_their_defaults_change_nothing_and_a_metric_appears_with_its_rule() {
    let sandbox = Sandbox::with("[economy]\nrefineries.a = { toward_ore = 0.5 }");
    sandbox.write(
        "defaults.toml",
        "[economy]\nrefineries.a = { toward_ore = 0.5, at_s = 0, harvesters = 0 }\nharvest_s = 0\nunload_s = 0
         spawn_offset = { x = 2, y = 2 }\nhq.depot = true\nrivals = {}",
    );
    sandbox.write("cases.toml", "[economy]\n[cases.rules.plain]\n[cases.rules.docked]\n'economy.docks' = 1");
    for name in ["s", "defaults", "cases"] {
        sandbox.ok(&format!("run {name}.toml --seeds 20"));
    }
    assert_eq!(sandbox.read("results/s/matches.csv"), sandbox.read("results/defaults/matches.csv"));
    let summary = sandbox.csv("results/cases/summary.csv");
    assert_eq!(column(&summary, "queue_s"), ["", "0"]);
    assert!(!summary[0].contains_key("regrown") && !summary[0].contains_key("income_share"));
}

/// The engine is compiled for several sets of rules. A limit at each tile needs the largest, even if it is never reached.
#[test]
fn a_match_is_the_same_with_every_rule_compiled_in() {
    let docks_and_regrowth =
        "docks = 1\nunload_s = 2\nharvest_amount = 10\nharvest_s = 0.2\nregrowth = { amount = 25, every_s = 3 }";
    for rules in ["", docks_and_regrowth] {
        let models = [economy(rules), economy(&format!("{rules}\nharvesters_per_tile = 100"))];
        let mut scratch = Default::default();
        for seed in 0..500 {
            let [few_rules, all] = models.each_ref().map(|model| model.play(seed, &mut scratch, &mut Nobody));
            assert_eq!(few_rules, all, "seed {seed}");
        }
    }
}

#[test]
fn the_starcraft_scenario_saturates_at_the_rate_of_its_eight_patches() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run '{}' --out out", repo("configs/starcraft.toml").display()));
    let incomes: Vec<f64> =
        sandbox.csv("out/summary.csv").iter().map(|row| number(row, "credits_per_minute")).collect();
    assert!(incomes[7] < 0.85 * 8.0 * 107.7, "16 workers earn {}", incomes[7]);
    assert_near(incomes[15], 8.0 * 107.7, 0.02);
}

#[test]
fn a_siege_earns_only_the_players_deposits_and_they_buy_no_refinery() {
    let rules =
        "map.rows = '........o'\nhq = { x = 0.5, y = 0.5 }\nspawn_offset = { x = 0, y = 0 }\nore_value = 1000000
                 harvest_amount = 10\nharvest_s = 0.2\ndocks = 1\nunload_s = 3\nharvesters = 1\nstarting_credits = 200
                 speed = 4\nrivals.red.hq = { x = 6.5, y = 0.5 }";
    let siege = "[siege]\nwaves = 1\n[siege.economy]\nrefineries.a = { x = 7, y = 0.5, at_s = 1 }";
    let sandbox = Sandbox::with(&format!("{siege}\n{rules}\n[economy]\nminutes = 2\n{rules}"));
    sandbox.ok("run s.toml --seeds 2");
    for row in sandbox.csv("results/s/matches.csv") {
        assert!(number(&row, "credits_earned") >= 800.0);
        assert_eq!(row["credits_earned"], row["credits_harvested"]);
    }
}
