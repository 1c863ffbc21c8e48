//! Matches that crash, hang or reply with nonsense.

use std::process::Stdio;

use super::{PROGRAM, assert_none_left, assert_right, change, eventually, game, run, take_count};
use crate::sandbox::{Sandbox, column, number};

#[test]
fn a_match_that_fails_twice_is_listed_and_in_no_statistic() {
    for (quirk, cause) in [
        ("sys.exit(4)", "exit status: 4"),
        ("sleeper(); os._exit(5)", "exit status: 5"),
        ("[sys.stdout.write('{' * 9999) for _ in iter(int, 1)]", "limit of 1 MB"),
        ("[sys.stdout.write('x' * 999999) for _ in iter(int, 1)]", "limit of 64 MB of log"),
        ("reply['score'] = float('nan')", "write null"),
        ("reply['score'] = '12'", "\"12\" for `score`"),
        ("reply['win'] = 0.5", "was true or false in earlier replies"),
        ("reply['seed'] = 29", "29 for `seed`"),
        ("reply['many'] = [0] * 1000", "limit of 1000 metrics"),
        (r#"reply = '{"score": 1, "win": true, "score": 2}'"#, "`score` twice"),
    ] {
        let sandbox = game(&format!("if here: print('last words', file=sys.stderr, flush=True); {quirk}"));
        let ran = run(&sandbox, "--out o --threads 1").exits(3);
        ran.says("point 2 (external.armour = 2), seed 30").says(cause).says(r#"{"seed":30,"params":{"armour":2}}"#);
        let failures = sandbox.csv("o/failures.csv");
        assert_eq!([column(&failures, "point"), column(&failures, "seed")], [["2"], ["30"]]);
        assert!(failures[0]["cause"].contains(cause), "{failures:?}");
        assert!(failures[0]["log"].contains("last words") || cause.contains("of log"), "{failures:?}");
        let summary = sandbox.csv("o/summary.csv");
        assert_eq!([column(&summary, "matches"), column(&summary, "failed_matches")], [["40", "39"], ["0", "1"]]);
        assert!((number(&summary[1], "score") - f64::from(2 * (820 - 30)) / 39.0).abs() < 1e-6);
        assert_eq!(summary[1]["score_missing_share"], "0");
        assert_eq!(sandbox.csv("o/matches.csv").len(), 79);
        assert!(sandbox.path("o/report.html").exists());
        assert_none_left(&sandbox);
    }
}

#[test]
fn the_listed_command_replays_the_failure_alone() {
    let sandbox = game("open('played', 'a').write(line); print('rolling', seed); here and sys.exit('dice fell off')");
    run(&sandbox, "--out o --set external.bonus=1").exits(3);
    take_count(&sandbox, "played");
    let replay = &sandbox.csv("o/failures.csv")[0]["replay"];
    let ran = sandbox.run_in_shell(replay);
    ran.exits(3).says("rolling 30").says("dice fell off").says(r#""bonus":1"#);
    assert_eq!(take_count(&sandbox, "played"), 2);
}

#[test]
fn failures_within_the_allowance_leave_the_status_alone() {
    let sandbox = game("here and sys.exit(1)");
    run(&sandbox, "--out a --set run.allow_failures=2.5%").exits(0);
    run(&sandbox, "--out b --set run.allow_failures=2.4%").exits(3);
    assert_eq!(sandbox.read("a/failures.csv").lines().count(), 2);
}

#[test]
fn a_point_that_always_fails_does_not_end_the_run_even_if_it_is_the_first() {
    let sandbox = game("armour == 1 and sys.exit(1)");
    run(&sandbox, "--out o --seeds 5").exits(3);
    let summary = sandbox.csv("o/summary.csv");
    assert_eq!([column(&summary, "score"), column(&summary, "failed_matches")], [["", "6"], ["5", "0"]]);
}

#[test]
fn a_program_that_fails_everywhere_ends_the_run_early() {
    let sandbox = game("open('played', 'a').write(line); sys.exit('no such level')");
    run(&sandbox, "--out o").exits(3).says("failed on every match").says("no such level");
    assert_eq!(take_count(&sandbox, "played"), 2 * 12);
    assert!(!sandbox.path("o").exists());
}

#[test]
fn shards_with_failures_merge_into_the_files_of_one_run() {
    let sandbox = game("(here or seed == 3) and sys.exit(1)");
    run(&sandbox, "--out whole").exits(3);
    run(&sandbox, "--out a --shard 1/2").exits(3);
    run(&sandbox, "--out b --shard 2/2").exits(3);
    sandbox.run("merge a b --out merged").exits(3);
    assert_eq!(sandbox.files("merged"), sandbox.files("whole"));
}

#[test]
fn a_new_key_or_category_in_every_match_meets_a_limit() {
    for (quirk, limit) in
        [("reply[f'k{seed}'] = 1", "1000 different metrics"), ("reply['id'] = f'm{seed}'", "1000 different texts")]
    {
        run(&game(quirk), "--seeds 100000").exits(3).says(limit);
    }
}

#[test]
fn a_failure_that_does_not_recur_costs_nothing() {
    let sandbox = game("if here and once(): os._exit(1)");
    run(&sandbox, "--out o").exits(0).says("seed 30 needed a second try");
    assert_right(&sandbox, "o");
}

#[test]
fn a_worker_that_hangs_or_never_reads_meets_the_time_limit() {
    let sandbox = Sandbox::with(&format!("[run]\nseeds = 2\n[external]\nmap = '{}'", "x".repeat(300_000)));
    for script in ["sleep 600 & echo $! >> pids; wait", "echo $$ >> pids; while :; do echo; done"] {
        sandbox.run(&format!("run s.toml --time-limit 0.2 -- sh -c '{script}'")).exits(3).says("time limit of 0.2 s");
        assert_none_left(&sandbox);
    }
}

#[test]
fn an_extra_reply_is_never_recorded_however_late_it_shows() {
    let sandbox = game("time.sleep(0.002); here and print(json.dumps(reply), flush=True)");
    run(&sandbox, "--out o --threads 1").exits(3).says("more replies than it had requests");
    change(&sandbox, "pass");
    run(&sandbox, "--out o").exits(0);
    assert_right(&sandbox, "o");
}

#[test]
fn a_signal_during_a_slow_match_leaves_no_process_behind() {
    for (signal, code) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
        // Quicker matches may wait in memory, so `kill -9` would leave nothing to resume.
        let slow = "time.sleep(0.003)";
        let hang = "if here and not os.path.exists('once'): sleeper(); once(); time.sleep(600)";
        let sandbox = game(&format!("{slow}\n    {hang}"));
        let mut command = sandbox.command(&format!("run s.toml --out o --time-limit 600 {PROGRAM}"));
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        eventually(|| sandbox.path("once").exists());
        sandbox.run_in_shell(&format!("kill -s {signal} {}", child.id()));
        assert_eq!(child.wait().unwrap().code(), code);
        assert_none_left(&sandbox);
        run(&sandbox, "--out o").exits(0).says("Resuming");
        assert_right(&sandbox, "o");
    }
}
