//! What a reply may hold, and what becomes of it in the tables.

use super::{PROGRAM, game, run, take_count};
use crate::sandbox::{Sandbox, column, number};

fn add(sandbox: &Sandbox, toml: &str) {
    sandbox.write("s.toml", format!("{}\n{toml}", sandbox.read("s.toml")));
}

#[test]
fn a_banner_and_other_lines_are_the_log_which_trace_shows() {
    let sandbox = game("open('played', 'a').write(line); print('turn', seed); print('warning', file=sys.stderr)");
    sandbox.write("game.py", format!("print('Toy Engine 2.0')\n{}", sandbox.read("game.py")));
    assert!(!run(&sandbox, "--out o").exits(0).stderr.contains("Toy Engine"));
    take_count(&sandbox, "played");
    let ran = sandbox.ok(&format!("trace s.toml --point 2 --seed 9 {PROGRAM}"));
    ran.says("Toy Engine 2.0").says("turn 9").says("warning").prints("metric,score,,,,18,");
    assert_eq!(take_count(&sandbox, "played"), 1);
}

#[test]
fn text_is_a_category_with_shares_which_formulas_can_compare() {
    let sandbox = game("reply['ended_by'] = ['=wipeout', 'points, close', 'timeout', None][seed % 4]");
    add(&sandbox, "[derived]\ntimed_out = 'ended_by == \"timeout\"'");
    run(&sandbox, "--out o").exits(0);
    assert_eq!(column(&sandbox.csv("o/matches.csv")[..4], "ended_by"), ["points, close", "timeout", "", "'=wipeout"]);
    let shares = sandbox.csv("o/shares.csv");
    assert_eq!(column(&shares[..4], "value"), ["'=wipeout", "points, close", "timeout", ""]);
    assert!(shares.len() == 8 && shares.iter().all(|row| row["n"] == "10" && row["share"] == "0.25"));
    assert!((number(&shares[0], "ci_low") - 0.1419).abs() < 1e-4);
    assert_eq!(sandbox.csv("o/summary.csv")[0]["timed_out"], "0.333333333");
}

#[test]
fn a_game_may_reply_with_nothing_but_text() {
    let sandbox = game("reply = {'winner': 'ab'[seed % 2]}");
    run(&sandbox, "--out o").exits(0);
    assert_eq!(column(&sandbox.csv("o/shares.csv"), "share"), ["0.5"; 4]);
    sandbox.ok("export o");
}

#[test]
fn nested_values_are_flattened_and_a_default_stands_for_what_is_left_out() {
    let sandbox =
        game("reply = {'damage': {'fire': 2, 'ice': 4} if seed % 2 else {'fire': 6}, 'players': [{'score': seed}]}");
    add(&sandbox, "[metrics.'damage.*']\ndefault = 0\n[derived]\ntotal = 'damage.fire + damage.ice'");
    run(&sandbox, "--out o").exits(0);
    let point = &sandbox.csv("o/summary.csv")[0];
    assert_eq!(
        ["damage.fire", "damage.ice", "players.1.score", "total"].map(|name| number(point, name)),
        [4.0, 2.0, 20.5, 6.0]
    );
}

#[test]
fn keys_that_come_late_get_columns_without_any_match_being_played_again() {
    let late = "if here: reply.update(boss=7, gold=[1, 2], loot='sword', rare={'a': 1})";
    let sandbox = game(&format!("open('played', 'a').write(line); reply['rare'] = None\n    {late}"));
    add(&sandbox, "[metrics.gold]\nevery_s = 60\n[metrics.'rare.*']\ndefault = 0");
    run(&sandbox, "--out whole").exits(0);
    assert_eq!(take_count(&sandbox, "played"), 80 + 4);
    assert!(
        sandbox
            .read("whole/matches.csv")
            .starts_with("point,external.armour,seed,boss,rare.a,score,win,loot\n1,1,1,,0,1,0,\n")
    );
    assert_eq!(column(&sandbox.csv("whole/summary.csv"), "boss_missing_share"), ["1", "0.975"]);

    for shard in 1..=3 {
        run(&sandbox, &format!("--out shard-{shard} --shard {shard}/3")).exits(0);
    }
    sandbox.ok("merge shard-1 shard-2 shard-3 --out merged");
    let [merged, whole] = ["merged", "whole"].map(|dir| sandbox.files(dir));
    for table in ["matches.csv", "summary.csv", "stats.csv", "shares.csv", "timeline.csv"] {
        assert_eq!(merged[table], whole[table], "{table}");
    }
}

#[test]
fn a_formula_can_name_a_key_that_only_some_replies_have() {
    let sandbox = game("if seed > 30: reply['boss'] = 7\n    if here: reply['rare'] = 1");
    add(&sandbox, "[derived]\ndouble = '2 * boss'");
    run(&sandbox, "--out o").exits(0);
    assert_eq!(column(&sandbox.csv("o/summary.csv"), "double"), ["14", "14"]);
    run(&sandbox, "--out typo --set derived.x=scor").exits(2).says("did you mean `score`");
    run(&sandbox, "--out declared --set derived.x=rare --set metrics.rare.unit=bosses").exits(0);
    assert_eq!(column(&sandbox.csv("declared/summary.csv"), "x"), ["", "1"]);
}

#[test]
fn a_curve_is_averaged_over_the_matches_that_lasted_that_long() {
    let sandbox = game("reply['gold'] = [seed, 100, 200][:1 + seed % 3]");
    add(&sandbox, "[metrics.gold]\nevery_s = 60");
    run(&sandbox, "--out o --seeds 6").exits(0);
    let steps = &sandbox.csv("o/timeline.csv")[..3];
    assert_eq!(
        ["time_s", "mean", "n"].map(|name| column(steps, name)),
        [["0", "60", "120"], ["3.5", "100", "200"], ["6", "4", "2"]]
    );
}

#[test]
fn the_metrics_table_chooses_headlines_and_refuses_what_it_cannot_mean() {
    let ran = run(&game("pass"), "--set metrics.win.headline=true").exits(0).prints("win");
    assert!(!ran.stdout.contains("score"));
    run(&game("pass"), "--set metrics.turns.pattern=x").exits(2).says("started for each match");
    let sandbox = Sandbox::with("[run]\nseeds = 5\n[economy]\n[metrics.overflow]\nheadline = true");
    sandbox.ok("run s.toml").prints("overflow");
    sandbox.run("run s.toml --set metrics.overflw.unit=x").exits(2).says("did you mean `overflow`");
}

#[test]
fn a_metric_that_starts_as_null_gets_the_interval_of_what_it_proves_to_be() {
    let sandbox =
        game("reply = {'score': None, 'win': None} if armour == 1 else {'score': 7, 'win': False}; reply['x'] = seed");
    run(&sandbox, "--out o").exits(0);
    let stats = sandbox.csv("o/stats.csv");
    assert_eq!(column(&stats, "missing"), ["40", "40", "0", "0", "0", "0"]);
    assert_eq!([&stats[3]["mean"], &stats[3]["ci_high"]], ["7", ""]);
    // Wilson's upper bound for none in n is z² / (n + z²).
    assert!((number(&stats[4], "ci_high") - 3.8415 / 43.8415).abs() < 1e-4);
}

#[test]
fn a_metric_cannot_take_the_name_of_another_column() {
    for name in ["point", "matches", "external.armour", "win_missing_share"] {
        run(&game(&format!("reply['{name}'] = 1")), "").exits(2).says(&format!("two columns called `{name}`"));
    }
}
