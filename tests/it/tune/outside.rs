//! `tune` and `sensitivity` on outside games: slow, crashing, unrepeatable, and with matchups.

use serde_json::Value;

use super::{chosen, target};
use crate::sandbox::{Sandbox, number};

const POWER: &str = "[external]\npower = 1.0\n[tune.vary]\nexternal.power = { from = 0.5, to = 5.0 }\n";
const SCORE: &str = "reply = {'score': 10 * p['power'] + luck.gauss(0, 4)}";

/// A sandbox whose `game.py` runs `rules` to make each `reply`, and notes each request in `played.txt`.
fn game(scenario: &str, rules: &str) -> Sandbox {
    let sandbox = Sandbox::with(scenario);
    let rules = rules.replace('\n', "\n    ");
    let game = format!(
        "import json, math, os, random, sys\nplayed = open('played.txt', 'a')\nfor n, line in enumerate(sys.stdin):\n    \
         asked = json.loads(line)\n    p, luck = asked['params'], random.Random(asked['seed'])\n    \
         print(line, end='', file=played, flush=True)\n    {rules}\n    print(json.dumps(reply), flush=True)\n"
    );
    sandbox.write("game.py", game);
    sandbox
}

fn score_of_30() -> String {
    [POWER, &target("score", "min = 29; max = 31")].concat()
}

fn answer(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read("results/s.tune/answer.json")).unwrap()
}

/// How many matches the game has been asked for since the last call.
fn take_played(sandbox: &Sandbox) -> usize {
    let played = sandbox.read("played.txt").lines().count();
    sandbox.write("played.txt", "");
    played
}

#[test]
fn a_candidate_whose_matches_fail_is_passed_over() {
    let rules = format!("{SCORE}\nif p['power'] > 3.5 or 2.2 < p['power'] < 2.8: sys.exit(1)");
    let sandbox = game(&[POWER, &target("score", "min = 32")].concat(), &rules);
    sandbox.ok("tune s.toml --threads 1 -- python3 game.py").prints("passed over");
    assert!((3.2..=3.5).contains(&number(&chosen(&sandbox), "external.power")));
}

#[test]
fn failures_within_the_allowance_are_shown_and_in_no_statistic() {
    let sandbox = game(&score_of_30(), &format!("{SCORE}\nif asked['seed'] % 100 == 7: sys.exit(1)"));
    sandbox.ok("tune s.toml --threads 1 --set run.allow_failures=5% -- python3 game.py").prints("failed");
    let result = &answer(&sandbox)["targets"][0];
    assert!(result["failed_matches"].as_u64() > Some(0) && result["missing_share"] == 0.0, "{result}");

    let command = "sensitivity s.toml --samples 128 --seeds 2 --threads 1";
    sandbox.run(&format!("{command} -- python3 game.py")).exits(3).prints("9 matches failed");
    let ran = sandbox.ok(&format!("{command} --set run.allow_failures=5% -- python3 game.py"));
    assert!(!ran.stdout.contains("missing"), "{ran:?}");
}

#[test]
fn a_game_that_does_not_repeat_is_tuned() {
    let sandbox = game(&score_of_30(), &SCORE.replace("luck", "random"));
    sandbox.ok("tune s.toml --threads 1 -- python3 game.py");
    assert!((2.85..=3.15).contains(&number(&chosen(&sandbox), "external.power")));
}

#[test]
fn a_game_that_ignores_its_seed_has_no_win_rate() {
    let rules = "reply = {'win': random.Random(1).random() < p['power'] / 5}";
    let sandbox = game(&[POWER, &target("win", "min = 0.9")].concat(), rules);
    let ran = sandbox.run("tune s.toml --threads 1 -- python3 game.py").exits(1);
    assert!(ran.stdout.lines().next().unwrap().contains("one match") && !ran.stdout.contains("95%"), "{ran:?}");
    sandbox.ok("tune s.toml --threads 1 --seeds 1 -- python3 game.py").prints("one match");
}

#[cfg(unix)]
#[test]
fn an_interrupted_search_resumes_with_the_answer_of_an_unbroken_one() {
    let rules = format!("{SCORE}\nif n == 200 and os.path.exists('stop'): os.kill(os.getppid(), 2)");
    let sandbox = game(&score_of_30(), &rules);
    let unbroken = sandbox.ok("tune s.toml --threads 1 --out results/whole -- python3 game.py").stdout;
    let all = take_played(&sandbox);
    sandbox.write("stop", "");
    sandbox.run("tune s.toml --threads 1 -- python3 game.py").exits(130).prints("unconfirmed");
    take_played(&sandbox);
    std::fs::remove_file(sandbox.path("stop")).unwrap();
    assert_eq!(sandbox.ok("tune s.toml --threads 2 -- python3 game.py").says("eused").stdout, unbroken);
    assert_eq!(sandbox.read("results/s.tune/trials.csv"), sandbox.read("results/whole/trials.csv"));
    assert!(take_played(&sandbox) < all - 150);
}

#[test]
fn a_changed_target_costs_only_the_new_matches() {
    let sandbox = game(&format!("[run]\nwatch = ['game.py']\n{}", score_of_30()), SCORE);
    sandbox.ok("tune s.toml --threads 1 -- python3 game.py");
    let first = take_played(&sandbox);
    sandbox.write("s.toml", sandbox.read("s.toml").replace("max = 31", "max = 31.2"));
    sandbox.ok("tune s.toml --threads 1 -- python3 game.py");
    assert!(take_played(&sandbox) < first / 3);
}

#[test]
fn a_batch_is_suggested_to_idle_workers_and_gives_one_answer_on_any_number() {
    let sandbox = game(&score_of_30(), SCORE);
    sandbox.ok("tune s.toml --threads 1 --budget 500 --dry-run -- python3 game.py").prints("at most 500");
    sandbox.ok("sensitivity s.toml --threads 1 --samples 128 --dry-run -- python3 game.py").prints("1536");
    assert!(!sandbox.path("results").exists());
    sandbox.run("tune s.toml --threads 8 --budget 40 -- python3 game.py").says("--set tune.batch=8");
    let batched =
        |threads| sandbox.ok(&format!("tune s.toml --threads {threads} --set tune.batch=16 -- python3 game.py"));
    let (one, several) = (batched(1), batched(4));
    assert!(one.stdout == several.stdout && !several.stderr.contains("idle"), "{several:?}");
}

const THREE: &str = "[external]\nfirst = 'a'\nsecond = 'a'\nskill = { a = 0.0, b = 1.0, c = -0.7 }\n\
    [matchups]\nseats = ['external.first', 'external.second']\ncontestants = ['a', 'b', 'c']\nscore = 'win'\n\
    [tune.vary]\nexternal.skill.b = { from = -2.0, to = 2.0 }\nexternal.skill.c = { from = -2.0, to = 2.0 }\n";

/// Each contestant beats the next by an `edge`, beyond what their skills give.
fn duel(edge: f64) -> String {
    format!(
        "a, b = p['first'], p['second']\nedge = [0, {edge}, -{edge}][(ord(b) - ord(a)) % 3]\n\
         reply = {{'win': luck.random() < 1 / (1 + math.exp(p['skill'][b] - p['skill'][a] - edge))}}"
    )
}

#[test]
fn a_field_is_evened_but_a_cycle_that_keeps_matchups_uneven_is_named() {
    let sandbox = game(&[THREE, &target("win", "stat = 'field'; min = 0.44; max = 0.56")].concat(), &duel(1.0));
    sandbox.ok("tune s.toml --threads 1 -- python3 game.py");
    let row = chosen(&sandbox);
    assert!(["b", "c"].iter().all(|name| number(&row, &format!("external.skill.{name}")).abs() < 0.6), "{row:?}");
    sandbox.write("s.toml", sandbox.read("s.toml").replace("'field'", "'matchup'"));
    let ran = sandbox.run("tune s.toml --threads 1 --budget 4000 -- python3 game.py");
    ran.exits(1).prints("A cycle keeps").prints("a beats b").prints("b beats c").prints("c beats a");
}

#[test]
fn one_point_is_tuned_against_another_and_over_an_axis() {
    let scenario =
        format!("{}[sweep]\nexternal.hero = [0, 1]\n", POWER.replace("power = 1.0", "power = 1.0\nhero = 0"));
    let rules = "reply = {'score': (10 + 10 * p['power'] * p['hero']) * luck.lognormvariate(-0.045, 0.3)}";
    let ratio = "where = { external.hero = 1 }; versus = { external.hero = 0 }; as = 'ratio'; min = 2.9; max = 3.1";
    for (keys, power) in [(ratio, 2.0), ("over = ['external.hero']; min = 29; max = 31", 4.0)] {
        let sandbox = game(&[&scenario, &*target("score", keys)].concat(), rules);
        sandbox.ok("tune s.toml --threads 1 -- python3 game.py");
        assert!((number(&chosen(&sandbox), "external.power") / power - 1.0).abs() <= 0.05);
    }
}
