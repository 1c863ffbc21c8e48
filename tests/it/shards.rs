//! Shards, `merge` and `run.precision`.

use crate::sandbox::{Sandbox, column, number};

const GRID: &str = "[economy]\n[sweep]\n'economy.harvesters' = [1, 2, 3, 4, 5]";
const PRECISE: &str = "[run]\nseeds = 1500\nprecision = { metric = 'credits_per_minute', within = 5 }\n\
                       [economy]\n[sweep]\n'economy.ore_value' = [5, 10, 25, 200]\n'economy.gem_value' = [10]";

/// Plays `count` shards, and returns their folders as arguments, last first.
fn play_shards(sandbox: &Sandbox, count: u32, options: &str) -> String {
    let shards = (1..=count).rev().map(|index| {
        sandbox.ok(&format!("run s.toml --shard {index}/{count} {options}"));
        format!("results/s.shard-{index}-of-{count}")
    });
    shards.collect::<Vec<_>>().join(" ")
}

#[test]
fn merged_shards_are_the_bytes_of_one_run() {
    for (scenario, count, options) in [
        (GRID, 3, "--seeds 100 --set run.timeline_s=60"),
        (GRID, 7, "--seeds 1"),
        (GRID, 2, "--seeds 101 --summary-only"),
        ("[combat]", 4, "--seeds 9001"),
        (PRECISE, 3, ""),
    ] {
        let sandbox = Sandbox::with(scenario);
        sandbox.ok(&format!("run s.toml --out whole {options}"));
        sandbox.ok(&format!("merge {} --out merged", play_shards(&sandbox, count, options)));
        assert_eq!(sandbox.files("merged"), sandbox.files("whole"), "{options}");
    }
}

#[test]
fn merge_expands_a_star_that_the_shell_left() {
    let sandbox = Sandbox::with(GRID);
    for index in 1..=2 {
        sandbox.ok(&format!("run s.toml --seeds 9 --shard {index}/2 --out 'runs [old]/part-{index}'"));
    }
    sandbox.write("runs [old]/part-1.log", "");
    sandbox.ok("run s.toml --seeds 9 --out whole");
    sandbox.ok("merge 'runs [old]/part-*' --out merged");
    assert_eq!(sandbox.files("merged"), sandbox.files("whole"));
    sandbox.run("merge shard-* --out other").exits(2).says("no folder matches shard-*");
}

#[test]
fn shards_share_the_work_evenly() {
    for (scenario, seeds, expected) in
        [(GRID, 1, [1, 2, 2]), (GRID, 10, [16, 17, 17]), ("[economy]", 100, [33, 33, 34])]
    {
        let sandbox = Sandbox::with(scenario);
        let shards = play_shards(&sandbox, 3, &format!("--seeds {seeds}"));
        let mut matches: Vec<usize> =
            shards.split(' ').map(|dir| sandbox.csv(&format!("{dir}/matches.csv")).len()).collect();
        matches.sort();
        assert_eq!(matches, expected);
    }
}

#[test]
fn merge_names_the_shard_that_is_wrong() {
    let sandbox = Sandbox::with(GRID);
    for (dir, options) in
        [("a", "1/3"), ("b", "2/3"), ("c", "3/3"), ("other", "3/3 --set economy.speed=2"), ("half", "1/2")]
    {
        sandbox.ok(&format!("run s.toml --seeds 9 --out {dir} --shard {options}"));
    }
    let refuses =
        |dirs: &str, message: &str| drop(sandbox.run(&format!("merge {dirs} --out m")).exits(2).says(message));
    refuses("a c", "shard 2/3 is missing");
    refuses("a b c b", "shard 2/3 is repeated");
    refuses("other a b", "other (shard 3/3) is foreign");
    refuses("a b c half", "half (shard 1/2) is foreign");
    refuses("a b nowhere", "nowhere holds no run");
    sandbox.run("merge a b c --out a --overwrite").exits(2).says("holds the shard");
    sandbox.run("report a").exits(2).says("merge");
    sandbox.write("c/matches.csv", sandbox.read("c/matches.csv").replace('1', "2"));
    refuses("a b c", "c is damaged");
    sandbox.write("c/run.json", sandbox.read("c/run.json").replace("\"finished\": true", "\"finished\": false"));
    refuses("a b c", "c is unfinished");
    assert!(!sandbox.path("m").exists());
}

#[test]
fn precision_stops_each_point_at_the_same_place_on_any_threads() {
    let sandbox = Sandbox::with(PRECISE);
    sandbox.ok("run s.toml --out one --threads 1").says("1 point (4) hit the cap");
    sandbox.ok("run s.toml --out many --threads 16");
    assert_eq!(sandbox.files("one"), sandbox.files("many"));
    let summary = sandbox.csv("one/summary.csv");
    assert_eq!([column(&summary, "matches")[0], column(&summary, "matches")[3]], ["100", "1500"]);
    assert_eq!(
        summary.iter().map(|row| number(row, "matches")).sum::<f64>(),
        sandbox.csv("one/matches.csv").len() as f64
    );
    let stats = sandbox.csv("one/stats.csv");
    for row in stats.iter().filter(|row| row["metric"] == "credits_per_minute" && row["point"] != "4") {
        assert!(number(row, "ci_high") - number(row, "mean") <= 5.0);
    }
}
