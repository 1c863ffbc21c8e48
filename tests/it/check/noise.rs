//! When a drift that is over its tolerance fails, and when seed noise excuses it.

use super::{GATE, blessed};
use crate::sandbox::{Sandbox, repo};

/// A line's name keys its random numbers, so renaming it changes every match and no expectation.
const CONVOY: &str = "[run]\nseeds = 300\n[convoy]\ntravel_jitter = 0.2\nyield_jitter = 0.2\n\
                      territories = { A = { zones = ['Z'] }, B = {} }\nzones.Z.mine = { resource = 'gold' }\n\
                      routes.north = { between = ['A', 'B'], distance = 9, ambush_chance = 0.05 }\n\
                      crews.c = { at = 'A', deposit = 'mine', mix = { ant = 4 } }\n\
                      lines.main = { from = 'A', to = 'B', mix = { ant = 5 } }\n";

fn reshuffled(scenario: &str) -> Sandbox {
    let sandbox = blessed(scenario);
    sandbox.write("s.toml", scenario.replace("main", "haul") + GATE);
    sandbox
}

#[test]
fn a_reshuffle_passes_and_lists_what_is_over_its_tolerance() {
    let ran = reshuffled(CONVOY).ok("check s.toml").prints(" is over its tolerance of 1%, and passes");
    ran.prints("within seed noise").prints("could have caught").prints("delivered_per_minute: ");
}

#[test]
fn a_real_change_fails_through_a_reshuffle() {
    let ran = reshuffled(CONVOY).run("check s.toml --set convoy.routes.north.distance=12").exits(1);
    ran.prints("delivered_per_minute moved by more than 1%").prints("beyond seed noise");
}

#[test]
fn the_tolerance_alone_decides_when_asked_or_when_noise_cannot_be_judged() {
    let sandbox = reshuffled(CONVOY);
    sandbox.run("check s.toml --set check.allow_noise=false").exits(1).prints("within seed noise");
    sandbox.run("check s.toml --set check.tolerances.lost=0").exits(1).prints("failed 1 of");
    reshuffled(&CONVOY.replace("300", "10")).run("check s.toml").exits(1).prints("too few seeds to judge");
}

#[test]
fn a_first_format_baseline_keeps_its_rule_until_it_is_blessed_again() {
    let sandbox = Sandbox::new();
    for name in ["s.toml", "baseline.csv"] {
        sandbox.write(name, std::fs::read(repo("tests/stored/format-1").join(name)).unwrap());
    }
    let ran = sandbox.ok("check s.toml").prints("until it is blessed again");
    assert!(!ran.stdout.contains("differ"), "{}", ran.stdout);
    sandbox.run("check s.toml --set convoy.travel_jitter=0.5").exits(1);
    sandbox.ok("check s.toml --bless");
    assert!(!sandbox.ok("check s.toml").stdout.contains("blessed again"));
}

#[test]
fn a_parameter_that_the_baseline_never_knew_is_listed_only_if_it_is_set() {
    let sandbox = blessed(CONVOY);
    let baseline = sandbox.read("base.csv");
    sandbox.write(
        "base.csv",
        String::from_iter(baseline.split_inclusive('\n').filter(|row| !row.contains("convoy.minutes"))),
    );
    assert!(!sandbox.ok("check s.toml").stdout.contains("convoy.minutes"));
    sandbox.run("check s.toml --set convoy.minutes=500").exits(1).prints("convoy.minutes: was unset");
}

#[test]
fn more_seeds_catch_a_smaller_change() {
    let detectable = |seeds: &str| {
        let ran = blessed(&CONVOY.replace("300", seeds)).ok("check s.toml --json");
        let verdict: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!(verdict["passed"], true);
        assert_eq!(verdict["detectable"][0]["metric"], "delivered_per_minute");
        verdict["detectable"][0]["if_reshuffled"].as_f64().unwrap()
    };
    let ratio = detectable("100") / detectable("400");
    assert!((1.6..2.6).contains(&ratio), "{ratio}");
}

#[test]
fn a_mean_that_loses_its_last_few_values_is_within_noise() {
    let scenario = |least: &str| format!("{CONVOY}[derived]\nrare = 'lost / (lost > {least})'\n");
    let sandbox = blessed(&scenario("0"));
    let stats = sandbox.csv("results/s.check/stats.csv");
    let greatest = crate::sandbox::number(stats.iter().find(|row| row["metric"] == "lost").unwrap(), "max");
    sandbox.write("s.toml", scenario(&greatest.to_string()) + GATE);
    sandbox.run("check s.toml").exits(1).prints("now missing in every match, beyond seed noise");

    let sandbox = blessed(&scenario(&(greatest - 1.0).to_string()));
    sandbox.write("s.toml", scenario(&greatest.to_string()) + GATE);
    sandbox.ok("check s.toml").prints("now missing in every match, within seed noise");
}

#[test]
fn a_derived_comparison_is_a_share_and_a_random_constant_has_no_interval() {
    let sandbox = Sandbox::with("[run]\nseeds = 100\n[combat]\n[derived]\ndied = 'not win'\nthree = '3 + 0 * ttk_s'\n");
    sandbox.ok("run s.toml");
    let stats = sandbox.csv("results/s/stats.csv");
    let interval = |metric: &str| {
        let row = stats.iter().find(|row| row["metric"] == metric).unwrap();
        [row["ci_low"].clone(), row["ci_high"].clone()]
    };
    assert_eq!(interval("died"), ["0", "0.0369934982"]);
    assert_eq!(interval("three"), ["", ""]);
}
