//! No match is played twice, and two versions of a game never mix.

use balance_sim::model::Stream;

use super::{PROGRAM, game, take_count};
use crate::sandbox::{Ran, Sandbox};

/// Each hero's score comes from `data/heroes.json`. If `stop` holds a number, the tool gets Ctrl-C's signal at that request.
const HEROES: &str = r#"
import json, os, signal, sys, time
heroes = json.load(open("data/heroes.json"))
for line in sys.stdin:
    request = json.loads(line)
    open("played", "a").write(line)
    if os.path.exists("stop") and len(open("played").readlines()) >= int(open("stop").read()):
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(9)
    print(json.dumps({"score": heroes[request["params"]["hero"]] * 100 + request["seed"] + BONUS}), flush=True)
"#;

fn heroes(watch: bool) -> Sandbox {
    let watch = if watch { "watch = ['data/**']" } else { "" };
    let sandbox = Sandbox::with(&format!(
        "[run]\nseeds = 20\n{watch}\n[external]\nhero = 0\n[sweep]\n'external.hero' = [0, 1, 2, 3]"
    ));
    sandbox.write("game.py", HEROES.replace("BONUS", "0"));
    sandbox.write("data/heroes.json", "[1, 2, 3, 4, 5, 6]");
    sandbox
}

fn run(sandbox: &Sandbox, options: &str) -> Ran {
    sandbox.run(&format!("run s.toml {options} {PROGRAM}"))
}

/// Runs a command until the game has had so many requests.
fn stopped(sandbox: &Sandbox, command: &str, requests: u32) -> Ran {
    take_count(sandbox, "played");
    sandbox.write("stop", requests.to_string());
    let ran = sandbox.run(&format!("{command} --threads 1 {PROGRAM}"));
    std::fs::remove_file(sandbox.path("stop")).unwrap();
    ran
}

#[track_caller]
fn assert_as_fresh(sandbox: &Sandbox, options: &str) {
    run(sandbox, &format!("--out fresh --overwrite {options}")).exits(0);
    assert_eq!(sandbox.files("o"), sandbox.files("fresh"));
    take_count(sandbox, "played");
}

#[test]
fn a_changed_sweep_costs_only_its_new_matches_and_a_spot_check_of_each_point() {
    let sandbox = heroes(true);
    run(&sandbox, "--out o").exits(0);
    take_count(&sandbox, "played");
    for (options, new, reused) in [
        ("--seeds 22", 8, "80 stored"),
        ("--seeds 22 --set 'sweep.external.hero=[3, 4, 2, 1, 0]'", 22, "88 stored"),
        ("--set derived.half=score/2", 0, "80 stored"),
    ] {
        run(&sandbox, &format!("--out o {options}")).exits(0).says(reused).says("moved to");
        // One more match shows the metrics.
        assert_eq!(take_count(&sandbox, "played"), new + 4 + 1, "{options}");
        assert_as_fresh(&sandbox, options);
    }
    run(&sandbox, "--out o --set derived.half=score/2").exits(0).says("already holds this run");
}

#[test]
fn the_new_matches_after_stored_ones_are_shared_among_all_workers() {
    // No new match ends until four workers have one in hand.
    let sandbox = game(
        "if seed > 500: open('busy', 'a').write(f'{os.getpid()}\\n')\n    \
         while seed > 500 and len(set(open('busy'))) < 4: time.sleep(0.01)",
    );
    sandbox.write("s.toml", "[run]\nwatch = ['game.py']\n[external]");
    run(&sandbox, "--out o --seeds 500").exits(0);
    run(&sandbox, "--out o --seeds 504 --threads 4").exits(0).says("500 stored");
}

#[test]
fn a_scenario_inside_a_results_folder_runs_although_its_original_watches_files() {
    let sandbox = heroes(true);
    run(&sandbox, "--out o").exits(0);
    sandbox.write("o/child.toml", "extends = '../s.toml'");
    for (scenario, out) in [("scenario", "a"), ("child", "b")] {
        sandbox.ok(&format!("run o/{scenario}.toml --out {out} {PROGRAM}"));
        assert_eq!(sandbox.read(&format!("{out}/summary.csv")), sandbox.read("o/summary.csv"));
    }
}

#[test]
fn a_finished_run_is_played_afresh_without_run_watch_or_after_a_watched_file_changes() {
    let sandbox = heroes(false);
    run(&sandbox, "--out o").exits(0);
    run(&sandbox, "--out o").exits(0).says("run.watch").says("moved to o.1");
    assert!(take_count(&sandbox, "played") > 160);

    let sandbox = heroes(true);
    run(&sandbox, "--out o").exits(0);
    sandbox.write("data/heroes.json", "[1, 2, 9, 4]");
    run(&sandbox, "--out o").exits(0).says("data/heroes.json has changed");
    assert_as_fresh(&sandbox, "");
    assert_eq!(sandbox.csv("o.1/summary.csv")[2]["score"], "310.5");
    run(&sandbox, "--out o --set 'run.watch=[\"dta/**\"]'").exits(2).says("no file matches `dta/**`");
}

#[test]
fn an_unfinished_run_resumes_only_with_the_same_game() {
    let sandbox = heroes(false);
    stopped(&sandbox, "run s.toml --out o", 70).exits(130);
    let unfinished = sandbox.files("o");
    sandbox.write("data/heroes.json", "[1, 9, 3, 4]");
    run(&sandbox, "--out o").exits(2).says("other results at point 2").says("undo that change");
    sandbox.write("data/heroes.json", "[1, 2, 3, 4]");
    sandbox.write("game.py", HEROES.replace("BONUS", "(0)"));
    run(&sandbox, "--out o").exits(2).says("game.py has changed");
    sandbox.write("game.py", HEROES.replace("BONUS", "0"));
    sandbox.run("run s.toml --out o -- python3 game.py").exits(2).says("command line");
    assert_eq!(sandbox.files("o"), unfinished);

    take_count(&sandbox, "played");
    run(&sandbox, "--out o").exits(0).says("Resuming").says("run.watch");
    assert!(take_count(&sandbox, "played") < 25);
    assert_as_fresh(&sandbox, "");
}

#[test]
fn an_unfinished_run_can_be_read_and_says_that_it_is_partial() {
    let sandbox = heroes(false);
    stopped(&sandbox, "run s.toml --out o", 55).exits(130);
    sandbox.ok("report o");
    assert!(sandbox.read("o/report.html").contains("unfinished"));
    let results = balance_sim::Simulator::default().read(sandbox.path("o")).unwrap();
    let points: Vec<_> = results.points().unwrap().map(Result::unwrap).collect();
    assert!(!results.finished && points.len() == 3 && (1..20).contains(&points[2].matches), "{points:?}");
    assert_eq!(points[1].metrics["score"].mean, Some(210.5));
    sandbox.ok("export o");
    run(&sandbox, "--out o").exits(0);
    assert_as_fresh(&sandbox, "");
}

#[test]
fn failed_matches_are_tried_again_and_a_log_on_the_command_line_is_no_part_of_the_game() {
    let sandbox = game("open(sys.argv[1], 'a').write(line); here and os.path.exists('broken') and sys.exit(1)");
    let command = format!("run s.toml --out o --set 'run.watch=[\"game.py\"]' {PROGRAM} played");
    sandbox.write("broken", "");
    sandbox.run(&command).exits(3);
    std::fs::remove_file(sandbox.path("broken")).unwrap();
    sandbox.ok(&command).says("Reused 79 stored matches");
    assert!(!sandbox.path("o/failures.csv").exists());
    super::assert_right(&sandbox, "o");
}

#[test]
fn an_edit_during_a_run_stops_it_and_leaves_no_match_of_the_new_version() {
    let sandbox = Sandbox::with("[run]\nseeds = 40\n[external]");
    let script = "[ $1 = 30 ] && [ ! -e once ] && touch once && sed -i s/100/200/ game.sh\necho \"{\\\"score\\\": $((100 + $1))}\"";
    let command = "run s.toml --out o --threads 1 -- sh game.sh {{seed}}";
    sandbox.write("game.sh", script);
    sandbox.run(command).exits(3).says("game.sh changed during the run");
    sandbox.write("game.sh", script);
    sandbox.ok(command).says("Reused");
    assert_eq!(sandbox.csv("o/summary.csv")[0]["score"], "120.5");
}

#[test]
fn a_finished_shard_is_not_played_again() {
    let sandbox = heroes(false);
    run(&sandbox, "--out o --shard 1/2").exits(0);
    take_count(&sandbox, "played");
    run(&sandbox, "--out o --shard 1/2").exits(0).says("already holds this run");
    assert_eq!(take_count(&sandbox, "played"), 4 + 1);
}

#[test]
fn a_torn_store_costs_only_the_matches_after_the_tear() {
    let sandbox = heroes(true);
    run(&sandbox, "--out o").exits(0);
    let mut store = std::fs::read(sandbox.path("o/stored-matches.bin")).unwrap();
    let middle = store.len() * 2 / 3;
    store[middle] ^= 1;
    sandbox.write("o/stored-matches.bin", store);
    run(&sandbox, "--out o --seeds 21").exits(0).says("Reused");
    assert_as_fresh(&sandbox, "--seeds 21");
}

#[test]
fn an_interrupted_tuning_resumes_with_the_answer_of_an_unbroken_one() {
    let sandbox = heroes(false);
    let tuning =
        "[tune.vary]\n'external.hero' = { from = 0, to = 5 }\n[[tune.targets]]\nmetric = 'score'\nmin = 495\nmax = 520";
    sandbox.write("s.toml", format!("[external]\nhero = 0\n{tuning}"));
    sandbox.write("game.py", HEROES.replace("request[\"seed\"] + BONUS", "request['seed'] % 20"));
    sandbox.ok(&format!("tune s.toml --out unbroken {PROGRAM}"));
    let all = take_count(&sandbox, "played");
    stopped(&sandbox, "tune s.toml --out o", all as u32 - 10).exits(130);
    take_count(&sandbox, "played");
    sandbox.ok(&format!("tune s.toml --out o {PROGRAM}"));
    assert!(take_count(&sandbox, "played") < 20);
    assert_eq!(sandbox.read("o/trials.csv"), sandbox.read("unbroken/trials.csv"));
}

#[test]
fn random_edits_and_interruptions_end_in_the_bytes_of_a_fresh_run_or_a_refusal() {
    let (sandbox, mut rng) = (heroes(true), Stream::new(1, "edits"));
    let (mut seeds, mut order, mut derived) = (20, "0, 1, 2, 3", "");
    let (mut reuses, mut refusals) = (0, 0);
    for _ in 0..24 {
        match rng.below(7) {
            0 => sandbox.write("data/heroes.json", format!("[1, 2, {}, 4, 5, 6]", rng.below(3))),
            1 => {
                sandbox.write("game.py", HEROES.replace("BONUS", &format!("(request['seed'] == 7) * {}", rng.below(3))))
            }
            2 | 3 => seeds = 8 + rng.below(20),
            4 | 5 => order = ["3, 2, 1, 0", "0, 5, 2", "4, 0, 1, 2, 3"][rng.below(3) as usize],
            _ => derived = ["", "--set derived.half=score/2"][rng.below(2) as usize],
        }
        let options = format!("--seeds {seeds} --set 'sweep.external.hero=[{order}]' {derived}");
        let stop_at = if rng.chance(0.5) { 10 + rng.below(30) } else { 1000 };
        let ran = stopped(&sandbox, &format!("run s.toml --out o {options}"), stop_at);
        reuses += u32::from(ran.stderr.contains("Reused"));
        match ran.code {
            Some(0) => assert_as_fresh(&sandbox, &options),
            Some(2) => {
                ran.says("cannot resume");
                refusals += 1;
                run(&sandbox, &format!("--out o --overwrite {options}")).exits(0);
            }
            _ => drop(ran.exits(130)),
        }
    }
    assert!(reuses >= 3 && refusals >= 1, "{reuses} reuses, {refusals} refusals");
}
