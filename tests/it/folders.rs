//! Nothing in a results folder is lost unasked.

use crate::sandbox::Sandbox;

fn finished() -> Sandbox {
    let sandbox = Sandbox::with("[run]\nseeds = 20\n[economy]");
    sandbox.ok("run s.toml");
    sandbox
}

#[test]
fn the_same_finished_run_is_left_alone() {
    let sandbox = finished();
    let before = sandbox.files("results");
    sandbox.write("s.toml", "[economy]\ncapacity = 200 # the default\n[run]\nseeds = 20");
    sandbox.ok("run s.toml").says("already holds this run").prints("credits_per_minute");
    assert_eq!(sandbox.files("results"), before);
}

#[test]
fn another_finished_run_moves_aside() {
    let sandbox = finished();
    sandbox.write("results/s/notes.txt", "mine");
    let first = sandbox.files("results/s");
    sandbox.ok("run s.toml --set economy.speed=2").says("compare results/s.1 results/s");
    sandbox.ok("run s.toml --set economy.speed=3 --out results/s/").says("results/s.2");
    assert_eq!(sandbox.files("results/s.1"), first);
}

#[test]
fn an_edited_table_is_kept_and_not_taken_for_the_result() {
    let sandbox = finished();
    let original = sandbox.read("results/s/summary.csv");
    sandbox.write("results/s/summary.csv", original.replace(',', ";"));
    sandbox.ok("run s.toml");
    assert_eq!(sandbox.read("results/s/summary.csv"), original);
    assert!(sandbox.read("results/s.1/summary.csv").contains(';'));
}

#[test]
fn a_changed_map_or_build_is_another_run() {
    let sandbox = Sandbox::with("[economy]\nmap.file = 'map.txt'");
    for tile in ["o", "g"] {
        sandbox.write("map.txt", format!(".........{tile}\n").repeat(9));
        sandbox.ok("run s.toml");
    }
    assert!(sandbox.read("results/s.1/inputs/map.txt").contains('o'));
    sandbox
        .write("results/s/run.json", sandbox.read("results/s/run.json").replace("\"build\": \"", "\"build\": \"old"));
    sandbox.ok("run s.toml").says("results/s.2");
}

#[test]
fn a_folder_of_other_files_is_refused_even_with_overwrite() {
    let sandbox = Sandbox::with("[convoy]");
    sandbox.write("mine/summary.csv", "mine");
    let before = sandbox.files("mine");
    sandbox.run("run s.toml --out mine --overwrite").exits(2).says("other files");
    sandbox.run("run s.toml --out s.toml").exits(2);
    assert_eq!(sandbox.files("mine"), before);
}

#[test]
fn overwrite_deletes_only_what_the_tool_wrote() {
    let sandbox = finished();
    sandbox.write("results/s/notes.txt", "mine");
    sandbox.ok("run s.toml --overwrite --summary-only");
    assert!(!sandbox.path("results/s/matches.csv").exists() && !sandbox.path("results/s.1").exists());
    assert_eq!(sandbox.read("results/s/notes.txt"), "mine");
    sandbox.write("results/s/matches.csv", "mine too");
    sandbox.run("run s.toml --overwrite").exits(2).says("in the way");
}

#[test]
fn a_folder_that_holds_a_file_which_the_scenario_reads_is_not_replaced() {
    let sandbox = finished();
    sandbox.write("next.toml", "extends = 'results/s/scenario.toml'\n[economy]\nspeed = 2");
    let before = sandbox.files("results");
    for command in ["run next.toml", "run next.toml --overwrite", "run results/s/scenario.toml --seeds 3 --overwrite"] {
        sandbox.run(&format!("{command} --out results/s")).exits(2).says("which this command reads");
    }
    sandbox.ok("run results/s/scenario.toml --out results/s --overwrite");
    assert_eq!(sandbox.files("results"), before);
}

#[test]
fn overwrite_recovers_a_folder_whose_manifest_is_damaged() {
    let sandbox = finished();
    let whole = sandbox.files("results/s");
    sandbox.write("results/s/notes.txt", "mine");
    for damaged in ["", "{\"format\": 2, \"comm"] {
        sandbox.write("results/s/run.json", damaged);
        sandbox.run("run s.toml").exits(2).says("damaged").says("--overwrite");
        sandbox.ok("run s.toml --overwrite");
        assert_eq!(sandbox.files("results/s")["run.json"], whole["run.json"]);
    }
    assert_eq!(sandbox.read("results/s/notes.txt"), "mine");
    sandbox.write("other/run.json", "another program's");
    sandbox.run("run s.toml --out other --overwrite").exits(2).says("not written by this tool");
}

#[test]
fn a_manifest_cannot_point_outside_its_folder_or_be_from_the_future() {
    let sandbox = finished();
    let manifest = sandbox.read("results/s/run.json");
    sandbox.write("results/s/run.json", manifest.replace("\"stats.csv\"", "\"../../s.toml\""));
    sandbox.run("run s.toml --overwrite").exits(2).says("outside its folder");
    sandbox.write("results/s/run.json", manifest.replace("\"format\": 2", "\"format\": 99"));
    sandbox.run("run s.toml --overwrite").exits(2).says("format 99");
}
