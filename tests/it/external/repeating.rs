//! Games that do not repeat, and games that ignore their seed.

use super::{PROGRAM, game, run, take_count};
use crate::sandbox::column;

const UNSEEDED: &str = "open('played', 'a').write(line); reply['score'] = int.from_bytes(os.urandom(4), 'big')";

#[test]
fn a_game_that_does_not_repeat_is_found_and_can_still_be_merged() {
    let sandbox = game(UNSEEDED);
    assert_eq!(run(&sandbox, "").exits(0).stderr.matches("does not repeat").count(), 1);
    sandbox.ok(&format!("trace s.toml --seed 1 {PROGRAM}")).says("not the stored one");
    run(&sandbox, "--out a --shard 1/2").exits(0);
    run(&sandbox, "--out b --shard 2/2").exits(0);
    sandbox.ok("merge a b --out merged").says("does not repeat");
}

#[test]
fn a_worker_that_carries_something_over_between_matches_does_not_repeat() {
    let sandbox = game("played = globals().get('played', 0) + 1; reply['played'] = played");
    run(&sandbox, "--threads 1").exits(0).says("does not repeat");
}

#[test]
fn run_repeatable_skips_the_test_or_makes_a_difference_an_error() {
    let sandbox = game(UNSEEDED);
    run(&sandbox, "--out strict --set run.repeatable=true").exits(2).says("gave two different replies");
    assert!(!sandbox.path("strict").exists());
    take_count(&sandbox, "played");
    run(&sandbox, "--out o --set run.repeatable=false").exits(0);
    assert_eq!(take_count(&sandbox, "played"), 80);
}

#[test]
fn a_game_that_ignores_its_seed_gets_no_interval_whole_or_merged() {
    let sandbox = game("reply = {'win': armour == 2, 'ended_by': 'points'}");
    run(&sandbox, "--out whole").exits(0).prints("one match");
    assert_eq!(column(&sandbox.csv("whole/stats.csv"), "ci_low"), ["", ""]);
    assert_eq!(column(&sandbox.csv("whole/shares.csv"), "ci_high"), ["", ""]);
    run(&sandbox, "--out a --shard 1/2").exits(0);
    run(&sandbox, "--out b --shard 2/2").exits(0);
    sandbox.ok("merge a b --out merged");
    assert_eq!(sandbox.files("merged"), sandbox.files("whole"));
}

#[test]
fn one_reply_that_a_seed_changed_is_enough_for_intervals() {
    let sandbox = game("reply = {'win': here}");
    assert!(!run(&sandbox, "--out o").exits(0).stdout.contains("one match"));
    assert_ne!(sandbox.csv("o/stats.csv")[0]["ci_high"], "");
}
