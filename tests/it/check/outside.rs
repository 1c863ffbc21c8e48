//! `check` and `compare` on outside games that fail, do not repeat, or ignore their seeds.
#![cfg(unix)]

use super::GATE;
use crate::sandbox::{Ran, Sandbox, column, number};

/// A game whose `reply` is made by some lines of Python, from `seed` and the parameter `hp`.
fn game(seeds: u32, rules: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!("[run]\nseeds = {seeds}\n[external]\nhp = 100\n{GATE}"));
    let script = format!(
        "import json, random, sys\nfor line in sys.stdin:\n    request = json.loads(line)\n    \
         seed, hp = request['seed'], request['params']['hp']\n    {rules}\n    print(json.dumps(reply), flush=True)\n"
    );
    sandbox.write("game.py", script);
    sandbox
}

fn play(sandbox: &Sandbox, command: &str) -> Ran {
    sandbox.run(&format!("{command} --threads 1 -- python3 -S game.py"))
}

/// Seed 7 crashes at any health, and seed 9 at any but 100.
const CRASHES: &str = "(seed == 7 or seed == 9 and hp != 100) and sys.exit(4); reply = {'score': seed * 100 + hp}";

#[test]
fn failed_matches_must_be_within_the_allowance() {
    let sandbox = game(40, CRASHES);
    play(&sandbox, "check s.toml --bless --markdown m.md")
        .exits(3)
        .prints("point 1: 1 match failed")
        .says("not written");
    assert!(!sandbox.path("base.csv").exists() && sandbox.read("m.md").contains("check failed"));

    let allowed = "check s.toml --set run.allow_failures=5%";
    play(&sandbox, &format!("{allowed} --bless")).exits(0);
    play(&sandbox, allowed).exits(0).prints("1 match failed");
    let ran = play(&sandbox, &format!("{allowed} --set external.hp=400")).exits(1);
    ran.prints("beyond seed noise; 2 matches failed").prints("seed 1 gave 200 and now gives 500");
}

#[test]
fn compare_pairs_the_seeds_on_which_neither_match_failed() {
    let sandbox = game(40, CRASHES);
    play(&sandbox, "run s.toml --out a").exits(3);
    play(&sandbox, "run s.toml --out b --set external.hp=101").exits(3);
    sandbox.ok("compare a b --out c").prints("failed in A, B");
    let score = sandbox.csv("c/compare.csv").remove(0);
    let cells = ["n", "difference", "verdict", "failed_a", "failed_b"].map(|name| &*score[name]);
    assert_eq!(cells, ["38", "1", "up", "1", "2"]);
}

#[test]
fn a_game_that_does_not_repeat_is_judged_unpaired() {
    // Each process draws on from where a count of processes puts it, so the game never repeats and the test does.
    let rules = "dice = globals().get('dice') or random.Random(open('count', 'a').write('.') + len(open('count').read())); \
                 reply = {'score': dice.gauss(hp, 20), 'win': dice.random() < 0.5, f'rare{dice.randrange(9000)}': 1}; \
                 dice.random() < 0.02 or reply.popitem()";
    let sandbox = game(200, rules);
    play(&sandbox, "check s.toml --bless").exits(0);
    play(&sandbox, "check s.toml").exits(0).prints("judged unpaired").prints("luck explains it");
    play(&sandbox, "check s.toml --set external.hp=115").exits(1).prints("score moved by more than 1%");

    play(&sandbox, "run s.toml --out a").exits(0);
    play(&sandbox, "run s.toml --out b --set external.hp=115").exits(0);
    sandbox.ok("compare a b --out c").says("does not repeat");
    let rows = sandbox.csv("c/compare.csv");
    assert!(column(&rows, "paired").iter().all(|paired| *paired == "0"));
    assert_eq!(rows.iter().find(|row| row["metric"] == "score").unwrap()["verdict"], "up");
}

#[test]
fn a_key_that_every_reply_gains_or_loses_fails() {
    let sandbox = game(40, "reply = {'score': seed, f'bonus{hp}': seed}");
    play(&sandbox, "check s.toml --bless").exits(0);
    play(&sandbox, "check s.toml --set external.hp=1").exits(1).prints("1 metric came and 1 metric went");
}

#[test]
fn a_game_that_ignores_its_seed_has_a_verdict_that_says_so() {
    let sandbox = game(40, "reply = {'score': hp}");
    play(&sandbox, "check s.toml --bless").exits(0);
    play(&sandbox, "check s.toml").exits(0).prints("rests on one match");
    play(&sandbox, "check s.toml --set external.hp=102").exits(1).prints("rests on one match");

    play(&sandbox, "run s.toml --out a").exits(0);
    play(&sandbox, "run s.toml --out b --set external.hp=102").exits(0);
    sandbox.ok("compare a b --out c").prints("rests on one match");
    let score = sandbox.csv("c/compare.csv").remove(0);
    assert_eq!((number(&score, "difference"), &*score["joint_low"]), (2.0, ""));
}
