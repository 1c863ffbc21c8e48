//! A program as the model.

#![cfg(unix)]

mod failures;
mod repeating;
mod replies;
mod reuse;
mod ways;

use std::time::Duration;

use crate::sandbox::{Ran, Sandbox, number};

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

/// How many lines the game has added to a file since the last call.
fn take_count(sandbox: &Sandbox, file: &str) -> usize {
    let lines = std::fs::read_to_string(sandbox.path(file)).unwrap_or_default().lines().count();
    sandbox.write(file, "");
    lines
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
    let signal = |pid: &str| sandbox.run_in_shell(&format!("kill -0 {pid}")).code;
    let is_zombie = |pid| std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    eventually(|| sandbox.read("pids").lines().all(|pid| is_zombie(pid.to_owned()) || signal(pid) != Some(0)));
}

#[test]
fn each_thread_keeps_one_worker_and_results_do_not_depend_on_which() {
    let shuffled = "reply = dict(sorted(reply.items(), reverse=(os.getpid() + seed) % 2 == 0))";
    let (one, three) = (game("pass"), game(&format!("{shuffled}; time.sleep(0.001)")));
    run(&one, "--out o --threads 1").exits(0);
    run(&three, "--out o --threads 3").exits(0);
    assert_right(&one, "o");
    assert_eq!(one.csv("o/stats.csv"), three.csv("o/stats.csv"));
    assert_eq!(one.read("o/matches.csv"), three.read("o/matches.csv"));
    // The test of repeating starts a fresh worker for every two requests at most.
    assert_eq!([&one, &three].map(|sandbox| sandbox.read("pids").lines().count()), [1 + 1, 3 + 2]);
}

#[test]
fn parameters_arrive_with_their_types_and_layers() {
    let sandbox = game("open('heard', 'w').write(line)");
    sandbox.write("s.toml", "[external]\nname = 'é\"'\nboss = { hp = 10, rage = 1.0 }\nwaves = [1, 2]\n[sweep]\n'external.boss' = [{ hp = 20 }]");
    sandbox.ok(&format!("trace s.toml --seed 7 --set external.waves.2=5 --set external.hard=true {PROGRAM}"));
    let params = r#"{"name":"é\"","boss":{"hp":20,"rage":1.0},"waves":[1,5],"hard":true}"#;
    assert_eq!(sandbox.read("heard"), format!("{{\"seed\":7,\"params\":{params},\"trace\":true}}\n"));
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
