//! A program as the model.

#![cfg(unix)]

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::sandbox::{Ran, Sandbox, column, number};

const SCENARIO: &str = "[run]\nseeds = 40\n[external]\narmour = 1\n[sweep]\n'external.armour' = [1, 2]";
const PROGRAM: &str = "-- python3 -S game.py";
/// `QUIRK` runs before each reply. `here` is true for one match, and `once()` the first time that it is called.
const GAME: &str = r#"
import json, os, sys, time
def log(pid): open("pids", "a").write(f"{pid}\n")
def once(): return not os.path.exists("once") and not open("once", "w").close()
def sleeper(): log(os.spawnlp(os.P_NOWAIT, "sleep", "sleep", "600"))
log(os.getpid())
for line in sys.stdin:
    request = json.loads(line)
    seed, armour = request["seed"], request["params"].get("armour", 0)
    here = (seed, armour) == (30, 2)
    reply = {"score": seed * armour, "win": seed % 2 == 0}
    QUIRK
    print(reply if isinstance(reply, str) else json.dumps(reply), flush=True)
"#;

fn game(quirk: &str) -> Sandbox {
    let sandbox = Sandbox::with(SCENARIO);
    change(&sandbox, quirk);
    sandbox
}

fn change(sandbox: &Sandbox, quirk: &str) {
    sandbox.write("game.py", GAME.replace("QUIRK", quirk));
}

fn run(sandbox: &Sandbox, options: &str) -> Ran {
    sandbox.run(&format!("run s.toml {options} {PROGRAM}"))
}

#[track_caller]
fn assert_right(sandbox: &Sandbox, dir: &str) {
    let rows = sandbox.csv(&format!("{dir}/matches.csv"));
    assert_eq!(rows.len(), 80);
    for row in rows {
        assert_eq!(number(&row, "score"), number(&row, "seed") * number(&row, "external.armour"));
        assert_eq!(number(&row, "win"), 1.0 - number(&row, "seed") % 2.0);
    }
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let waits = std::iter::repeat_n(Duration::from_millis(10), 2000).map(std::thread::sleep);
    assert!(waits.into_iter().any(|()| holds()));
}

/// Asserts that every process that the game logged goes. One that has died may wait a while to be reaped.
#[track_caller]
fn assert_none_left(sandbox: &Sandbox) {
    let signal = |pid: &str| Command::new("sh").args(["-c", &format!("kill -0 {pid}")]).output().unwrap().status;
    let is_zombie = |pid| std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    eventually(|| sandbox.read("pids").lines().all(|pid| is_zombie(pid.to_owned()) || !signal(pid).success()));
}

#[test]
fn each_thread_keeps_one_worker_and_results_do_not_depend_on_which() {
    let shuffled = "reply = dict(sorted(reply.items(), reverse=(os.getpid() + seed) % 2 == 0))";
    let (one, three) = (game("pass"), game(&format!("{shuffled}; time.sleep(0.001)")));
    run(&one, "--out o --threads 1").exits(0);
    run(&three, "--out o --threads 3").exits(0);
    assert_right(&one, "o");
    assert_eq!(one.files("o"), three.files("o"));
    assert_eq!([&one, &three].map(|sandbox| sandbox.read("pids").lines().count()), [1, 3]);
}

#[test]
fn parameters_arrive_with_their_types_and_layers() {
    let sandbox = game("open('heard', 'w').write(line)");
    sandbox.write("s.toml", "[external]\nname = 'é\"'\nboss = { hp = 10, rage = 1.0 }\nwaves = [1, 2]\n[sweep]\n'external.boss' = [{ hp = 20 }]");
    sandbox.ok(&format!("trace s.toml --seed 7 --set external.waves.2=5 --set external.hard=true {PROGRAM}"));
    let params = r#"{"name":"é\"","boss":{"hp":20,"rage":1.0},"waves":[1,5],"hard":true}"#;
    assert_eq!(sandbox.read("heard"), format!("{{\"seed\":7,\"params\":{params}}}\n"));
}

#[test]
fn the_program_and_the_section_need_each_other() {
    let sandbox = game("pass");
    sandbox.run("run s.toml").exits(2).says("[external] needs a program");
    sandbox.run("run s.toml -- ./absent").exits(2).says("`./absent` cannot start");
    sandbox.write("s.toml", "[economy]");
    run(&sandbox, "").exits(2).says("has no [external] section");
    assert!(!sandbox.path("results").exists() && !sandbox.path("pids").exists());

    sandbox.ok("params external").prints("-- python3 game.py");
    sandbox.write("s.toml", sandbox.ok("init external").stdout);
    run(&sandbox, "--seeds 2").exits(0);
}

#[test]
fn a_failure_is_retried_once_and_then_ends_the_run() {
    for (quirk, cause) in [
        ("sys.exit(4)", "exit status: 4"),
        ("sleeper(); os._exit(5)", "exit status: 5"),
        ("print('loading')", "`loading` is not a JSON object"),
        ("[sys.stdout.write('x' * 9999) for _ in iter(int, 1)]", "limit of 1 MB"),
        ("reply['scor'] = reply.pop('score')", "lacks `score` and adds `scor`"),
        ("reply['score'] = float('nan')", "write null"),
        ("reply['score'] = '12'", "\"12\" for `score`"),
        ("reply['score'] = [1]", "[1] for `score`"),
        ("reply['win'] = 0.5", "was true or false in the first"),
        ("reply['seed'] = 29", "29 for `seed`"),
        (r#"reply = '{"score": 1, "win": true, "score": 2}'"#, "`score` twice"),
    ] {
        let sandbox = game(&format!("if here: print('last words', file=sys.stderr, flush=True); {quirk}"));
        let ran = run(&sandbox, "--out o --threads 1").exits(3);
        ran.says("point 2 (external.armour = 2), seed 30").says(cause).says("last words");
        assert_eq!(sandbox.read("pids").lines().count(), if quirk.contains("sleeper") { 4 } else { 2 });
        assert!(!sandbox.path("o/summary.csv").exists());
        assert_none_left(&sandbox);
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
    let sandbox = Sandbox::with(&format!("[external]\nmap = '{}'", "x".repeat(300_000)));
    for script in ["sleep 600 & echo $! >> pids; wait", "echo $$ >> pids; while :; do echo; done"] {
        sandbox.run(&format!("run s.toml --time-limit 0.2 -- sh -c '{script}'")).exits(3).says("time limit of 0.2 s");
        assert_none_left(&sandbox);
    }
}

#[test]
fn chatter_that_cannot_be_mistaken_for_a_reply_is_harmless() {
    let sandbox =
        game("print(file=sys.stdout); sys.stderr.write('noise' * 20000); reply['seed'] = seed; here and sleeper()");
    sandbox.write("game.py", sandbox.read("game.py") + "print('bye'); open('left', 'w')\n");
    assert!(!run(&sandbox, "--out o").exits(0).stderr.contains("noise"));
    assert_right(&sandbox, "o");
    assert!(sandbox.path("left").exists());
    assert_none_left(&sandbox);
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
fn a_metric_that_starts_as_null_gets_the_interval_of_what_it_proves_to_be() {
    let sandbox = game("reply = {'score': None, 'win': None} if armour == 1 else {'score': 7, 'win': False}");
    run(&sandbox, "--out o").exits(0);
    let stats = sandbox.csv("o/stats.csv");
    assert_eq!(column(&stats, "missing"), ["40", "40", "0", "0"]);
    assert_eq!(stats[2]["ci_high"], "7");
    // Wilson's upper bound for none in n is z² / (n + z²).
    assert!((number(&stats[3], "ci_high") - 3.8415 / 43.8415).abs() < 1e-4);
}

#[test]
fn a_metric_cannot_take_the_name_of_another_column() {
    for name in ["point", "matches", "external.armour", "win_missing_share"] {
        run(&game(&format!("reply['{name}'] = 1")), "").exits(2).says(&format!("two columns called `{name}`"));
    }
}

#[test]
fn a_resume_refuses_a_changed_program_and_keeps_the_work_of_an_unchanged_one() {
    let sandbox = game("if here: sys.exit(1)");
    run(&sandbox, "--out o --threads 1").exits(3);
    let unfinished = sandbox.files("o");
    change(&sandbox, "reply['score'] += 1");
    run(&sandbox, "--out o").exits(2).says("the program now gives other results");
    assert_eq!(sandbox.files("o"), unfinished);

    change(&sandbox, "open('played', 'a').write('.')");
    run(&sandbox, "--out o").exits(0).says("Resuming");
    assert_right(&sandbox, "o");
    assert!(sandbox.read("played").len() < 50);
    run(&sandbox, "--out o").exits(0).says("moved to o.1");
    assert_eq!(sandbox.files("o"), sandbox.files("o.1"));
}

#[test]
fn shards_merge_into_the_files_of_one_run() {
    let sandbox = game("pass");
    for options in ["--out whole", "--out a --shard 1/3", "--out b --shard 2/3", "--out c --shard 3/3"] {
        run(&sandbox, options).exits(0);
    }
    sandbox.ok("merge c a b --out merged");
    assert_eq!(sandbox.files("merged"), sandbox.files("whole"));
    change(&sandbox, "reply['score'] += 1");
    run(&sandbox, "--out changed --shard 3/3").exits(0);
    sandbox.run("merge changed a b --out mixed").exits(2).says("changed (shard 3/3) is foreign");
}

#[test]
fn a_signal_during_a_slow_match_leaves_no_process_behind() {
    for (signal, code) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
        let sandbox = game("if here and not os.path.exists('once'): sleeper(); once(); time.sleep(600)");
        let mut command = sandbox.command(&format!("run s.toml --out o --time-limit 600 {PROGRAM}"));
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        eventually(|| sandbox.path("once").exists());
        Command::new("sh").args(["-c", &format!("kill -s {signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), code);
        assert_none_left(&sandbox);
        run(&sandbox, "--out o").exits(0);
        assert_right(&sandbox, "o");
    }
}

#[test]
fn tune_and_sensitivity_play_a_program_and_refuse_its_surplus_replies() {
    let sandbox = game("reply['score'] = armour * 10");
    let tuning =
        "[tune.vary]\n'external.armour' = { from = 1, to = 9 }\n[[tune.targets]]\nmetric = 'score'\nmin = 55\nmax = 65";
    sandbox.write("s.toml", format!("[external]\narmour = 1\n{tuning}"));
    let commands = ["tune s.toml", "sensitivity s.toml --samples 128"].map(|command| format!("{command} {PROGRAM}"));
    commands.iter().for_each(|command| drop(sandbox.ok(command)));
    assert!(sandbox.read("results/s.tune/tuned.toml").contains("armour = 6"));
    sandbox.ok(&commands[0]).says(&format!("tuned.toml {PROGRAM}"));
    let patient = format!("--time-limit 90.5 {PROGRAM}");
    sandbox.ok(&format!("tune s.toml {patient}")).says(&format!("tuned.toml {patient}"));
    sandbox.write("game.py", sandbox.read("game.py") + "print(json.dumps(reply), flush=True)\n");
    commands.iter().for_each(|command| drop(sandbox.run(command).exits(3)));
}
