//! Bands with `versus` and `over`, bands on matchups, and bands that are unsure.

use super::band;
use crate::sandbox::{Sandbox, number};

const FLEETS: &str = "[run]\nseeds = 60\n[economy]\nminutes = 3\n\
                      [sweep]\neconomy.capacity = [100, 200]\neconomy.harvesters = [1, 2, 3]\n";
/// The seat with more health to shoot at loses.
const MATCHUPS: &str = "[run]\nseeds = 60\n[combat]\n[derived]\n\
                        first = 'ttk_s * 0 + combat.aliens.red.hp <= combat.aliens.guard.hp'\n\
                        [matchups]\nseats = ['combat.aliens.red.hp', 'combat.aliens.guard.hp']\n\
                        contestants = [1, 2, 3]\nscore = 'first'\n";

/// The value that a band has in its worst case, which an impossible bound makes it tell.
fn worst_value(scenario: &str, keys: &str) -> f64 {
    let sandbox = Sandbox::with(&format!("{scenario}[[expect]]\nmax = -1000\n{keys}\n"));
    let verdict: serde_json::Value = serde_json::from_str(&sandbox.run("check s.toml --json").exits(1).stdout).unwrap();
    verdict["checks"][0]["failures"]["worst"][0]["value"].as_f64().unwrap()
}

#[test]
fn ratios_differences_and_averages_are_those_of_the_summary() {
    let sandbox = Sandbox::with(FLEETS);
    sandbox.ok("run s.toml");
    let means: Vec<f64> = sandbox.csv("results/s/summary.csv").iter().map(|row| number(row, "deliveries")).collect();
    let pair = "where = { economy.capacity = 200, economy.harvesters = 3 }\nversus = { economy.harvesters = 1 }";
    for (keys, expected) in [
        (pair.to_owned(), means[5] - means[3]),
        (format!("{pair}\nas = 'ratio'"), means[5] / means[3]),
        ("over = ['economy.harvesters']\nwhere.economy.capacity = 100".into(), means[..3].iter().sum::<f64>() / 3.0),
    ] {
        let value = worst_value(FLEETS, &format!("metric = 'deliveries'\n{keys}"));
        assert!((value - expected).abs() < 1e-6, "{keys}: {value} is not {expected}");
    }
}

#[test]
fn a_star_holds_against_each_of_the_others() {
    let keys = |fleet| {
        format!("metric = 'deliveries'\nwhere.economy.harvesters = {fleet}\nversus.economy.harvesters = '*'\nmin = 0")
    };
    band(FLEETS, &keys(3)).exits(0);
    band(FLEETS, &keys(2)).exits(1).prints("in 2 of 4 cases").prints("harvesters = 2) versus economy.harvesters = 3");
}

#[test]
fn a_band_on_the_field_names_the_contestant() {
    band(MATCHUPS, "metric = 'first'\nstat = 'field'\nmin = 0.4").exits(1).prints("in 1 of 3 cases").prints("3: 0%");
    band(MATCHUPS, "metric = 'first'\nstat = 'field'\nmin = 0.4\nwhere.contestant = [1, 2]").exits(0);
    band(MATCHUPS, "metric = 'first'\nstat = 'matchup'\nmax = 0.9").exits(1).prints("1 against 2: 100%");
    assert!((worst_value(MATCHUPS, "metric = 'first'\nstat = 'first_seat'") - 6.0 / 9.0).abs() < 1e-6);
}

#[test]
fn mistakes_in_relative_bands_are_refused() {
    for (scenario, keys, message) in [
        (FLEETS, "as = 'ratio'", "no `versus`"),
        (FLEETS, "versus = {}", "names no axis"),
        (FLEETS, "versus.economy.harvesters = 4", "never has that value"),
        (FLEETS, "versus.economy.harvesters = 1\nwhere.economy.harvesters = 1", "no other point"),
        (FLEETS, "versus.economy.harvesters = 1\nover = ['economy.harvesters']", "averages over"),
        (FLEETS, "over = ['economy.harvester']", "did you mean `economy.harvesters`?"),
        (FLEETS, "stat = 'field'", "needs [matchups]"),
    ] {
        band(scenario, &format!("metric = 'deliveries'\nmin = 0\n{keys}")).exits(2).says(message);
    }
    band(MATCHUPS, "metric = 'win'\nstat = 'field'\nmin = 0").exits(2).says("of the score, `first`");
    band(MATCHUPS, "metric = 'first'\nstat = 'field'\nmax = 55").exits(2).says("5% is 0.05");
    band(MATCHUPS, "metric = 'first'\nmin = 0\nwhere.contestant = 1").exits(2).says("a `stat` of \"field\"");
}

#[test]
fn a_band_is_judged_by_its_mean_and_is_unsure_near_an_end() {
    let scenario = "[run]\nseeds = 100\n[economy]\nminutes = 3\n";
    let mean = worst_value(scenario, "metric = 'credits_per_minute'");
    let at_least = |share: f64| band(scenario, &format!("metric = 'credits_per_minute'\nmin = {}", mean * share));
    assert!(!at_least(0.5).exits(0).stdout.contains("unsure"));
    at_least(0.99).exits(0).prints("is met, but unsure").prints("95% interval");
    at_least(1.01).exits(1).prints("but unsure");
    at_least(2.0).exits(1).prints("beyond seed noise");
}

#[test]
fn a_constant_is_sure_after_a_thousand_matches() {
    let check =
        |seeds| band(&format!("[run]\nseeds = {seeds}\n[combat]\n"), "metric = 'damage_taken'\nmax = 1").exits(0);
    check(999).prints("unsure");
    assert!(!check(1000).stdout.contains("unsure"));
}
