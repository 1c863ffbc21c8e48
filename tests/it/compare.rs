//! `compare`: paired differences between two runs.

use crate::sandbox::{Row, Sandbox, column, number};

const SWEEP: &str = "[run]\nseeds = 200\n[economy]\nminutes = 3\n[sweep]\neconomy.capacity = [100, 200]\n";
const CSV: &str = "results/b.compare/compare.csv";

/// A sandbox with the runs `a` and `b` of one scenario, each under its own options.
fn runs(scenario: &str, a: &str, b: &str) -> Sandbox {
    let sandbox = Sandbox::with(scenario);
    sandbox.ok(&format!("run s.toml --out a {a}"));
    sandbox.ok(&format!("run s.toml --out b {b}"));
    sandbox
}

fn lines(sandbox: &Sandbox, file: &str, metric: &str) -> Vec<Row> {
    sandbox.csv(file).into_iter().filter(|row| row["metric"] == metric).collect()
}

fn width(row: &Row) -> f64 {
    number(row, "ci_high") - number(row, "ci_low")
}

#[test]
fn pairing_finds_a_small_change_with_a_narrow_interval() {
    let sandbox = runs(SWEEP, "", "--set economy.speed=0.97");
    sandbox.ok("compare a b").prints("economy.speed: was 1.0, now 0.97").prints("credits_per_minute");
    let paired = lines(&sandbox, CSV, "credits_per_minute");
    assert_eq!(column(&paired, "verdict"), ["down", "down"]);
    assert_eq!(column(&lines(&sandbox, CSV, "first_delivery_s"), "verdict"), ["up", "up"]);

    let [a, b] = ["a", "b"].map(|run| sandbox.csv(&format!("{run}/matches.csv")));
    let gap = |(a, b): (&Row, &Row)| number(b, "credits_per_minute") - number(a, "credits_per_minute");
    let gaps: Vec<f64> = a.iter().zip(&b).take(200).map(gap).collect();
    let mean = gaps.iter().sum::<f64>() / 200.0;
    let sd = (gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / 199.0).sqrt();
    assert!((number(&paired[0], "difference") - mean).abs() < 1e-6);
    assert!((width(&paired[0]) - 2.0 * 1.971_956_544 * sd / 200f64.sqrt()).abs() < 1e-6);

    sandbox.ok("run s.toml --out b --set economy.speed=0.97 --summary-only");
    sandbox.ok("compare a b").says("b has no matches.csv (--summary-only), so the means are compared unpaired");
    for (paired, unpaired) in paired.iter().zip(lines(&sandbox, CSV, "credits_per_minute")) {
        assert_eq!([&paired["paired"], &unpaired["paired"]], ["1", "0"]);
        assert!((number(paired, "difference") - number(&unpaired, "difference")).abs() < 1e-5);
        assert!(width(paired) < width(&unpaired) / 2.0, "{paired:?}\n{unpaired:?}");
    }
}

#[test]
fn a_run_does_not_differ_from_itself_or_from_other_seeds() {
    let sandbox = runs(SWEEP, "", "--set run.first_seed=5001");
    sandbox.ok("compare a a --out same");
    assert!(column(&sandbox.csv("same/compare.csv"), "difference").iter().all(|cell| ["0", ""].contains(cell)));
    sandbox.ok("compare a b").says("no seed in common").prints("0 went up and 0 down");
}

#[test]
fn points_pair_by_their_cells_and_the_rest_are_named() {
    let sandbox = Sandbox::with(&format!("{SWEEP}economy.harvesters = [1, 2]\n"));
    let other =
        SWEEP.replace("economy.capacity = [100, 200]", "economy.harvesters = [2, 1]\neconomy.capacity = [300, 200]");
    sandbox.write("t.toml", other + "[derived]\ntwice = \"2 * deliveries\"\n");
    sandbox.ok("run s.toml --out a");
    sandbox.ok("run t.toml --out b");
    let ran = sandbox.ok("compare a b").says("2 points are only in a").says("economy.capacity = 300");
    ran.says("1 metric is only in b, and not paired: twice");
    let rows = lines(&sandbox, CSV, "deliveries");
    assert_eq!([column(&rows, "point"), column(&rows, "point_in_a")], [["2", "4"], ["4", "3"]]);
    assert_eq!(column(&rows, "difference"), ["0", "0"]);
}

#[test]
fn only_the_seeds_in_common_are_paired() {
    let sandbox = runs(SWEEP, "", "--seeds 100 --set run.first_seed=151");
    for (order, file) in [("a b", CSV), ("b a", "results/a.compare/compare.csv")] {
        sandbox.ok(&format!("compare {order}")).says("leaves out 300 matches of a").says("leaves out 100 matches of b");
        let rows = lines(&sandbox, file, "credits_per_minute");
        assert_eq!([column(&rows, "n"), column(&rows, "ci_high")], [["50", "50"], ["0", "0"]]);
    }
}

#[test]
fn a_change_in_how_often_something_happens_is_reported() {
    let sandbox = runs(SWEEP, "", "--set economy.minutes=0.7");
    sandbox.ok("compare a b").prints("first_delivery_s_missing_share");
    let [mean, share] =
        ["", "_missing_share"].map(|end| lines(&sandbox, CSV, &format!("first_delivery_s{end}")).remove(0));
    assert_eq!([&mean["difference"], &mean["verdict"], &share["verdict"]], ["0", "no clear difference", "up"]);
    assert_eq!(share["mean_b"], sandbox.csv("b/summary.csv")[0]["first_delivery_s_missing_share"]);
}

#[test]
fn one_seed_gives_a_verdict_only_where_there_is_no_chance() {
    runs(SWEEP, "--seeds 1", "--seeds 1 --set economy.speed=2")
        .ok("compare a b")
        .says("too few seeds")
        .prints("0 went up");
    let drawn =
        "[economy]\nhq = { x = 0, y = 0 }\nmap.rows = \"\"\"\n............\n..........oo\n..........oo\n\"\"\"\n";
    let sandbox = runs(drawn, "", "--set economy.speed=2");
    sandbox.ok("compare a b").prints("every difference is real");
    assert_eq!(column(&lines(&sandbox, CSV, "first_delivery_s"), "verdict"), ["down"]);
}

#[test]
fn the_table_does_not_depend_on_threads_and_labels_stay_text() {
    let cases = "[cases.plan]\n\"=1+1\" = {}\n\"a,\\\"b\" = {}\n";
    let sandbox = runs(&format!("{SWEEP}{cases}"), "--seeds 1200", "--seeds 1200 --set economy.speed=1.1");
    sandbox.ok("compare a b --threads 1").prints("each metric's largest change");
    sandbox.ok("compare a b --threads 5 --out five");
    assert_eq!(sandbox.read(CSV), sandbox.read("five/compare.csv"));
    assert_eq!(column(&lines(&sandbox, CSV, "deliveries"), "plan"), ["'=1+1", "'=1+1", "a,\"b", "a,\"b"]);
}

#[test]
fn what_cannot_be_compared_is_refused_and_nothing_is_lost() {
    let sandbox = runs(SWEEP, "--seeds 5", "--seeds 5 --set economy.capacity=300");
    let before = sandbox.files(".");
    sandbox.run("compare a b").exits(2).says("no point in common").says("economy.capacity = 300");
    sandbox.run("compare a nowhere").exits(2).says("nowhere holds no results");
    sandbox.run("compare a a --out ./a --overwrite").exits(2).says("holds a run to be compared");
    assert_eq!(sandbox.files("."), before);
    sandbox.write("a/matches.csv", "point\n");
    sandbox.run("compare a a").exits(2).says("has changed since it was written");
}

#[test]
fn a_run_that_draws_no_random_number_is_paired_with_every_seed() {
    let ambushed = "--seeds 200 --set convoy.routes.north.ambush_chance=0.5";
    for more in ["", " --summary-only"] {
        let sandbox = runs("[convoy]\n", "", &format!("{ambushed}{more}"));
        let mean = number(&sandbox.csv("b/summary.csv")[0], "delivered_per_minute");
        for (order, column, verdict) in [("a b", "mean_b", "down"), ("b a", "mean_a", "up")] {
            assert!(!sandbox.ok(&format!("compare {order} --out c --overwrite")).stderr.contains("leaves out"));
            let row = lines(&sandbox, "c/compare.csv", "delivered_per_minute").remove(0);
            assert_eq!([&row["n"], &row["verdict"]], ["200", verdict]);
            assert!((number(&row, column) - mean).abs() < 1e-6);
        }
    }
}

#[test]
fn an_edited_row_is_known_and_named_by_its_label() {
    let sandbox = Sandbox::with("[run]\nseeds = 30\npoints = 'units.csv'\n[combat]\n");
    for (run, rows) in [("a", "imp,4\nogre,30\ntwin,5\n"), ("b", "ogre,33\nimp,4\ntwin,6\ntwin,5\n")] {
        sandbox.write("units.csv", format!("label,combat.aliens.red.hp\n{rows}"));
        sandbox.ok(&format!("run s.toml --out {run}"));
    }
    let ran = sandbox.ok("compare a b").prints("ogre").says("1 point is only in b");
    assert!(!ran.stdout.contains("combat.aliens.red.hp"), "{}", ran.stdout);
    let rows = lines(&sandbox, CSV, "ttk_s");
    assert_eq!([column(&rows, "point_in_a"), column(&rows, "point")], [["2", "1", "3"], ["1", "2", "4"]]);
    assert_eq!(rows[0]["verdict"], "up");
}

#[test]
fn versus_compares_each_point_with_one_level_of_its_own_run() {
    let sandbox = Sandbox::with(&format!("{SWEEP}economy.harvesters = [1, 2, 3]\n"));
    sandbox.ok("run s.toml --out b --seeds 40");
    let ran = sandbox.ok("compare b --versus economy.harvesters=2.0 --json");
    let rows = lines(&sandbox, CSV, "deliveries");
    assert_eq!([column(&rows, "point"), column(&rows, "point_in_a")], [["1", "3", "4", "6"], ["2", "2", "5", "5"]]);
    assert_eq!(column(&rows, "verdict"), ["down", "up", "down", "up"]);
    assert_eq!(rows[0]["mean_a"], sandbox.csv("b/summary.csv")[1]["deliveries"]);
    let result: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!([&result["metrics"][0]["up"], &result["metrics"][0]["down"]], [2, 2]);

    sandbox.run("compare b --versus economy.harvesters=4").exits(2).says("it takes 1, 2, 3");
    sandbox.run("compare b --versus economy.harvester=1").exits(2).says("did you mean `economy.harvesters`?");
    sandbox.run("compare b b --versus economy.harvesters=1").exits(2);
    sandbox.run("compare b").exits(2);
}

#[test]
fn a_metric_that_never_varied_has_no_interval() {
    let sandbox = runs(SWEEP, "--seeds 20", "--seeds 20 --set economy.speed=2");
    sandbox.ok("compare a b");
    let row = lines(&sandbox, CSV, "ignored_orders").remove(0);
    assert_eq!(["difference", "ci_low", "joint_high"].map(|name| &*row[name]), ["0", "", ""]);
}
