//! Batches through files, and one process a match.

use super::{SCENARIO, assert_none_left, assert_right, eventually, take_count};
use crate::sandbox::{Sandbox, column};

/// `QUIRK` runs before each reply. Replies reach the file only when the program ends well.
const BATCH_GAME: &str = r#"
import json, os, sys, time
open("starts", "a").write("start\n")
print("Toy Engine 2.0")
replies = []
for line in open(sys.argv[1]):
    request = json.loads(line)
    seed, armour = request["seed"], request["params"]["armour"]
    here = (seed, armour) == (30, 2)
    QUIRK
    replies.append(json.dumps({"score": seed * armour, "win": seed % 2 == 0}))
open(sys.argv[2], "w").write("\r\n".join(replies))
"#;
const BATCHES: &str = "-- python3 -S game.py {{requests}} {{replies}}";

fn batch_game(quirk: &str) -> Sandbox {
    let sandbox = Sandbox::with(SCENARIO);
    sandbox.write("game.py", BATCH_GAME.replace("QUIRK", quirk));
    sandbox
}

/// A sandbox whose `game.sh` is this script.
fn shell_game(scenario: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::with(scenario);
    sandbox.write("game.sh", script);
    sandbox
}

#[test]
fn a_batch_holds_many_matches_of_many_points() {
    let sandbox = batch_game("pass");
    sandbox.ok(&format!("run s.toml --out o {BATCHES}"));
    assert_right(&sandbox, "o");
    take_count(&sandbox, "starts");
    sandbox.ok(&format!(
        "run s.toml --out many --seeds 1 --set 'sweep.external.armour={{ from = 1, to = 2000, step = 1 }}' {BATCHES}"
    ));
    assert_eq!(sandbox.csv("many/summary.csv")[1999]["score"], "2000");
    assert!(take_count(&sandbox, "starts") < 400);
}

#[test]
fn only_the_match_that_spoils_a_batch_fails() {
    for (quirk, cause) in
        [("here and sys.exit(3)", "exit status: 3"), ("if here: continue", "a reply for each request")]
    {
        let sandbox = batch_game(quirk);
        sandbox.run(&format!("run s.toml --out o {BATCHES}")).exits(3).says(cause).says("Toy Engine");
        assert_eq!(column(&sandbox.csv("o/failures.csv"), "seed"), ["30"]);
        let rows = sandbox.csv("o/matches.csv");
        assert!(
            rows.len() == 79
                && rows[40..].iter().all(|row| row["score"].parse() == row["seed"].parse::<u32>().map(|seed| 2 * seed))
        );
    }
}

#[test]
fn a_process_for_each_match_gets_its_values_as_arguments() {
    let script = "echo loading; echo '{\"score\": 0}'; [ $(($1 % 2)) = 0 ] && win=true || win=false\n\
                  printf '{\\n \"score\": %s,\\n \"win\": %s\\n}\\nbye\\n' $(($1 * ${2#--armour=})) $win";
    let sandbox = shell_game(SCENARIO, script);
    sandbox.ok("run s.toml --out o -- sh game.sh {{seed}} --armour={{external.armour}}");
    assert_right(&sandbox, "o");
}

#[test]
fn patterns_read_a_game_that_prints_no_json() {
    let scenario = "[run]\nseeds = 4\n[external]\n[metrics]\nturns.pattern = 'TURN: (\\d+)$'\nwinner.pattern = 'WINNER: (\\w+)'\n\
                    draw.pattern = 'DRAW'";
    let script = "echo TURN: 1; echo TURN: $(($1 + 10)); if [ $1 = 4 ]; then echo DRAW; else echo WINNER: elves > /dev/stderr; fi";
    let sandbox = shell_game(scenario, script);
    sandbox.ok("run s.toml --out o -- sh game.sh {{seed}}");
    assert_eq!(
        sandbox.read("o/matches.csv"),
        "point,seed,draw,turns,winner\n1,1,0,11,elves\n1,2,0,12,elves\n1,3,0,13,elves\n1,4,1,14,\n"
    );
}

#[test]
fn a_template_is_filled_in_afresh_for_each_match() {
    let script = "test -e $1/left && exit 1; touch $1/left; cmp $1/art/icon.png mod/art/icon.png && cat $1/unit.json";
    let sandbox = shell_game(SCENARIO, script);
    sandbox
        .write("mod/unit.json", "{\"unit\":{\"armour\":{{external.armour}}},\"roll\":{{seed}},\"name\":\"{{name}}\"}");
    sandbox.write("mod/art/icon.png", b"\0{{seed}}");
    sandbox.ok("run s.toml --out o --seeds 2 --template mod -- sh game.sh {{dir}}");
    assert_eq!(sandbox.read("o/matches.csv").lines().last(), Some("2,2,2,2,2,{{name}}"));
}

#[test]
fn mistakes_in_placeholders_are_refused_before_anything_starts() {
    let sandbox = shell_game("[external]\narmour = 1\nname = 'elf'\nwaves = [1]", "touch started");
    sandbox.write("mod/unit.cfg", "{{external.nme}}");
    for (arguments, message) in [
        ("-- sh game.sh {{external.armor}}", "did you mean `armour`"),
        ("--template mod -- sh game.sh {{dir}}", "unit.cfg has a placeholder"),
        ("--template absent -- sh game.sh", "no such folder"),
        ("-- {{external.name}} game.sh", "program's name"),
        ("-- sh game.sh {{external.waves}}", "not a table or an array"),
        ("-- sh game.sh {{requests}}", "go together"),
        ("-- sh game.sh {{requests}} {{replies}} {{seed}}", "cannot also take"),
        ("--set 'sweep.external.name=[\"elf\", \"a; rm x\"]' -- sh game.sh {{external.name}}", "A worker"),
    ] {
        sandbox.run(&format!("run s.toml {arguments}")).exits(2).says(message);
    }
    assert!(!sandbox.path("started").exists() && !sandbox.path("results").exists());
}

#[test]
fn no_scratch_folder_or_process_outlives_the_next_command() {
    let script = "touch $2/save; if [ $1 = 20 ] && [ ! -e once ]; then sleep 600 & echo $! >> pids; touch once; wait; fi; echo \"{\\\"a\\\":$1}\"";
    let sandbox = shell_game("[run]\nseeds = 30\n[external]", script);
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    let command = || {
        let mut command = sandbox.command("run s.toml -q --time-limit 600 -- sh game.sh {{seed}} {{dir}}");
        command.env("TMPDIR", sandbox.path("tmp"));
        command
    };
    let mut child = command().spawn().unwrap();
    eventually(|| sandbox.path("once").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_none_left(&sandbox);
    assert!(!sandbox.files("tmp").is_empty());
    crate::sandbox::Ran::of(&mut command()).exits(0);
    assert_eq!(std::fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
}
