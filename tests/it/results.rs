//! What a results folder holds.

use crate::sandbox::{Sandbox, column, number, parse_csv};

const SWEEP: &str = r#"
[run]
seeds = 500
timeline_s = 120
[economy]
[convoy]
minutes = 200
yield_jitter = 0.3
[combat]
[cases.depot]
hq_only = {}
forward = { "economy.refineries.a" = { toward_ore = 0.8 } }
[sweep]
"combat.time_limit_s" = [1, 300]
"#;

#[test]
fn the_bytes_do_not_depend_on_threads() {
    let many_points =
        "[run]\nseeds = 2\n[economy]\n[combat]\n[sweep]\n'economy.capacity' = { from = 1, to = 900, step = 1 }";
    for scenario in [SWEEP, many_points, "[run]\nseeds = 30000\n[combat]"] {
        let sandbox = Sandbox::with(scenario);
        let [one, two, sixteen] = [1, 2, 16].map(|threads| {
            sandbox.ok(&format!("run s.toml --threads {threads} --out {threads}"));
            sandbox.files(&threads.to_string())
        });
        assert_eq!([&two, &sixteen], [&one; 2]);
    }
}

/// If this fails, results have changed for every user. Find out why before changing the numbers.
#[test]
fn the_reference_sweep_keeps_its_bytes() {
    let sandbox = Sandbox::with(SWEEP);
    sandbox.ok("run s.toml --out r");
    let (files, summary) = (sandbox.files("r"), sandbox.csv("r/summary.csv"));
    let hashes = ["matches.csv", "summary.csv", "stats.csv", "timeline.csv"].map(|name| files[name]);
    assert_eq!(
        (summary[0]["credits_per_minute"].as_str(), hashes),
        ("303.96", [6568285356434477311, 13966028170883237826, 15438727817970262153, 7089477620474852690])
    );
}

#[test]
fn statistics_are_those_of_the_matches() {
    let sandbox = Sandbox::with(SWEEP);
    sandbox.ok("run s.toml --out r");
    let (matches, summary) = (sandbox.csv("r/matches.csv"), sandbox.csv("r/summary.csv"));
    for stats in sandbox.csv("r/stats.csv") {
        let (metric, point) = (&stats["metric"], number(&stats, "point") as usize - 1);
        let rows = &matches[point * 500..][..500];
        let mut values: Vec<f64> = rows.iter().filter_map(|row| row[metric].parse().ok()).collect();
        values.sort_by(f64::total_cmp);
        let (n, missing) = (values.len() as f64, 500 - values.len());
        let mean = values.iter().sum::<f64>() / n;
        let sd = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
        values.extend(vec![f64::NAN; if metric.ends_with("_s") || n == 0.0 { missing } else { 0 }]);
        let percentile = |share: f64| {
            let rank = share * (values.len() - 1) as f64;
            values[rank as usize] + rank.fract() * (values[rank.ceil() as usize] - values[rank as usize])
        };
        let ranked = [("min", 0.0), ("p05", 0.05), ("p50", 0.5), ("p95", 0.95), ("max", 1.0)];
        let ranked = ranked.map(|(name, share)| (name, percentile(share)));
        let sd = if n > 1.0 { sd } else { f64::NAN };
        for (name, expected) in
            [("n", n), ("missing", missing as f64), ("mean", mean), ("sd", sd)].into_iter().chain(ranked)
        {
            let agrees = stats[name]
                .parse()
                .map_or(expected.is_nan(), |found: f64| (found - expected).abs() <= 1e-8 * (1.0 + found.abs()));
            assert!(agrees, "{name} should be {expected} in {stats:?}");
        }
        assert_eq!(summary[point][metric], stats["mean"]);
        for (extreme, seed) in
            [("min", "min_seed"), ("max", "max_seed")].into_iter().filter(|(name, _)| !stats[*name].is_empty())
        {
            assert_eq!(rows.iter().find(|row| row[metric] == stats[extreme]).unwrap()["seed"], stats[seed]);
        }
    }
}

#[test]
fn a_timeline_ends_at_the_metric_that_it_follows() {
    let sandbox = Sandbox::with(SWEEP);
    sandbox.ok("run s.toml --out r");
    let (timeline, stats) = (sandbox.csv("r/timeline.csv"), sandbox.csv("r/stats.csv"));
    let of = |rows: &[crate::sandbox::Row], metric: &str| -> Vec<_> {
        rows.iter().filter(|row| row["point"] == "2" && row["metric"] == metric).cloned().collect()
    };
    assert_eq!(column(&of(&timeline, "credits_harvested"), "time_s"), ["0", "120", "240", "360", "480", "600"]);
    assert_eq!(column(&of(&timeline, "alien_hp_left"), "mean"), ["2", "0", "0", "0"]);
    for metric in ["credits_harvested", "delivered"] {
        let (end, total) = (of(&timeline, metric).pop().unwrap(), of(&stats, metric).remove(0));
        for stat in ["mean", "sd", "min", "max"] {
            assert!((number(&end, stat) - number(&total, stat)).abs() < 1e-4, "{end:?} {total:?}");
        }
    }
}

#[test]
fn a_match_traced_alone_equals_its_row() {
    let sandbox = Sandbox::with(SWEEP);
    sandbox.ok("run s.toml --out r --seeds 9");
    let row = &sandbox.csv("r/matches.csv")[3 * 9 + 6];
    let trace = parse_csv(&sandbox.ok("trace s.toml --point 4 --seed 7 --svg match.svg").stdout);
    let metrics: Vec<_> = trace.iter().filter(|event| event["event"] == "metric").collect();
    assert_eq!(metrics.len(), row.len() - 4);
    metrics.iter().for_each(|metric| assert_eq!(metric["value"], row[&metric["subject"]]));
    let deposits = trace.iter().filter(|event| event["model"] == "economy" && event["event"] == "deposit");
    assert_eq!(deposits.map(|event| number(event, "value")).sum::<f64>(), number(row, "credits_harvested"));
    assert!(sandbox.read("match.svg").starts_with("<svg"));
}

#[test]
fn the_saved_scenario_gives_the_same_files() {
    let sandbox = Sandbox::with(
        "# Which map?\nextends = 'base/b.toml'\n[sweep]\n'economy.map.file' = ['a/map.txt', 'b/map.txt']\n\
         'economy.speed' = [1, 2]\n'combat.aliens.*.hp' = { times = [1, 2] }",
    );
    sandbox.write(
        "base/b.toml",
        "[economy]\ncapacity = 70\n[combat]\nenemies.guard = 2\n[convoy]\n[derived]\nx = 'shots / 2'",
    );
    sandbox.write("a/map.txt", ".........o\n".repeat(9));
    sandbox.write("b/map.txt", "g........o\n".repeat(9));
    sandbox.ok("run s.toml --out first --seeds 5 --set economy.speed=3 --set combat.aliens.red.hp=4 --set combat.enemies.red=1");
    ["a", "b", "base"].iter().for_each(|dir| std::fs::remove_dir_all(sandbox.path(dir)).unwrap());
    sandbox.ok("run first/scenario.toml --out second");
    assert_eq!(sandbox.files("first"), sandbox.files("second"));
}

#[test]
fn a_label_never_runs_as_a_formula() {
    let sandbox = Sandbox::with(
        "[convoy]\n[cases.'@axis']\n'=1+1' = {}\n' +A1' = {}\n'a,\"b\";c' = {}\n\"two\\nlines\" = {}\n'-5' = {}",
    );
    sandbox.ok("run s.toml --out r");
    for table in ["matches", "summary"] {
        let rows = sandbox.csv(&format!("r/{table}.csv"));
        assert_eq!(column(&rows, "'@axis"), ["'=1+1", "' +A1", "a,\"b\";c", "two lines", "-5"]);
    }
}

#[test]
fn a_run_says_what_could_mislead() {
    let sandbox = Sandbox::with(
        "[economy]\norders = [{ at_s = 0, move = { harvester = 1, x = 9, y = 9 } }]\n\
         [sweep]\n'economy.refinery_cost' = [1, 2]\n'economy.capacity' = [100, 200]",
    );
    let ran = sandbox.ok("run s.toml --seeds 50").prints("credits_per_minute").prints("95% interval");
    let ran = ran.says("`economy.refinery_cost` changed no metric").says("ignored_orders").says("`depleted_s`");
    assert!(!ran.stderr.contains("economy.capacity"));
}

#[test]
fn a_lost_fight_never_ranks_as_quick() {
    let sandbox = Sandbox::with("[combat]\n[sweep]\n'combat.time_limit_s' = { from = 0.6, to = 30, step = 0.3 }");
    let stdout = sandbox.ok("run s.toml --seeds 200").says("`ttk_s` is missing").stdout;
    let table: Vec<&str> = stdout.lines().take_while(|line| !line.is_empty()).collect();
    let summary = sandbox.csv("results/s/summary.csv");
    assert!(number(&summary[0], "ttk_s") < number(&summary[90], "ttk_s"), "the survivors' mean flatters point 1");
    assert!(table[1].contains("missing") && table[2].trim_start().starts_with("1 "), "{stdout}");
}

#[test]
fn a_dry_run_writes_nothing_and_summary_only_writes_no_matches() {
    let sandbox = Sandbox::with(SWEEP);
    sandbox.ok("run s.toml --dry-run").prints("points   4").prints("matches  2000").prints("disk");
    assert!(!sandbox.path("results").exists());
    sandbox.ok("run s.toml --out all");
    sandbox.ok("run s.toml --out less --summary-only");
    assert!(!sandbox.path("less/matches.csv").exists());
    assert_eq!(sandbox.read("less/stats.csv"), sandbox.read("all/stats.csv"));
}
