//! A verdict of `tune` is true, or says that it is unsure.

use balance_sim::TuneVerdict;
use serde_json::Value;

use super::generated::{KINDS, Problem};
use super::{chosen, replay, target};
use crate::sandbox::{Sandbox, number};

/// A fight that the player loses 1.4% of the time at a health of 800, and 0.2% at 850.
const RARELY_LOST: &str = r#"
[combat]
enemies = { mantis = 1, guard = 2, red = 3 }
weapon = "mindzap"
arc_deg = 120
aliens_attack = true
radius_from_girth = true
auto_aim_y = 1.0
player.health = 800
walls.left_pillar = { from = [7, -5], to = [8, -3] }
walls.right_pillar = { from = [7, 5], to = [8, 3] }
[tune.vary]
"combat.player.health" = { from = 400, to = 1600, step = 10 }
"#;

#[test]
fn generated_answers_that_are_called_met_hold_on_fresh_seeds() {
    let mut met = 0;
    for nth in 0..3 * KINDS.len() {
        let problem = Problem::new(nth);
        let tuned = problem.tune(1);
        assert!(tuned.matches <= problem.budget);
        assert!(!tuned.is_met() || problem.holds(&tuned, 100_000), "problem {nth}: {tuned:#?}");
        assert_eq!(tuned.verdict == TuneVerdict::Inconclusive, tuned.budget_to_settle > Some(problem.budget));
        met += u32::from(tuned.is_met());
    }
    assert!(met >= 20, "only {met} were met");
}

#[test]
fn a_hundred_matches_without_a_rare_loss_prove_nothing() {
    let scenario = "[convoy]\nroutes.north.ambush_chance = 0.0005\n\
        [tune.vary]\nconvoy.routes.north.ambush_chance = { from = 0.00001, to = 0.01 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("lost", "max = 1")].concat());
    sandbox.ok("tune s.toml").prints("Every target is met.");
    assert!(number(&replay(&sandbox, 50_000)[0], "lost") <= 1.0);
    sandbox.run("tune s.toml --budget 200").exits(1);
}

#[test]
fn a_band_with_one_end_gets_a_small_change() {
    let sandbox = Sandbox::with(&[RARELY_LOST, &target("win", "min = 0.995")].concat());
    sandbox.ok("tune s.toml");
    let health = number(&chosen(&sandbox), "combat.player.health");
    assert!((830.0..=920.0).contains(&health), "{health}");
}

#[test]
fn too_few_matches_are_inconclusive_and_the_suggested_budget_settles_it() {
    let scenario = "[combat]\nenemies = { guard = 6 }\naliens_attack = true\n\
        [tune.vary]\ncombat.aliens.guard.attack_damage = { from = 0.5, to = 6.0 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("win", "min = 0.44; max = 0.56")].concat());
    sandbox.run("tune s.toml --budget 120").exits(1).prints("Inconclusive: 1 of 1").prints("give --budget ");
    let answer: Value = serde_json::from_str(&sandbox.run("tune s.toml --budget 120 --json").exits(1).stdout).unwrap();
    assert_eq!([&answer["verdict"], &answer["targets"][0]["status"]], ["inconclusive"; 2]);
    assert_eq!(answer["basis"]["count"], 30, "a quarter of a small budget goes to confirming");
    sandbox.ok(&format!("tune s.toml --budget {}", answer["budget_to_settle"]));
}
