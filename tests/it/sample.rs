//! `[sample]`

use std::collections::BTreeSet;

use crate::sandbox::{Row, Sandbox, column, number};

const SPACE: &str = r#"
[run]
seeds = 1
[economy]
minutes = 0.1
[sample.vary]
"economy.speed" = { from = 1.0, to = 3.0 }
economy.return_at = { from = 0.0, to = 1.0 }
"economy.capacity" = { from = 100, to = 400, step = 100 }
"economy.harvesters" = { from = 1, to = 8 }
"economy.claim_ore" = [false, true]
"#;

fn sample(options: &str) -> Vec<Row> {
    let sandbox = Sandbox::with(SPACE);
    sandbox.ok(&format!("run s.toml {options}"));
    sandbox.csv("results/s/summary.csv")
}

/// The cells of a grid over speed and `return_at` that hold a point.
fn cells(rows: &[Row], across: f64, down: f64) -> usize {
    let cell = |row| ((number(row, "economy.speed") - 1.0) / 2.0 * across, number(row, "economy.return_at") * down);
    rows.iter().map(cell).map(|(x, y)| (x as u32, y as u32)).collect::<BTreeSet<_>>().len()
}

#[test]
fn sobol_points_fill_every_cell_of_a_grid() {
    let rows = sample("");
    assert_eq!([rows.len(), cells(&rows, 256.0, 0.0), cells(&rows, 0.0, 256.0), cells(&rows, 16.0, 16.0)], [256; 4]);
    for (name, value, share) in [("capacity", "400", 4), ("harvesters", "1", 8), ("claim_ore", "true", 2)] {
        let found = column(&rows, &format!("economy.{name}")).into_iter().filter(|cell| *cell == value).count();
        assert_eq!(found, 256 / share, "{name}");
    }
    assert!(column(&rows, "economy.speed").iter().all(|cell| cell.len() <= 5));
}

#[test]
fn a_latin_hypercube_has_a_point_in_each_slice_and_pairs_them_at_random() {
    let rows = sample("--set sample.method=lhs --set sample.points=300");
    assert_eq!([cells(&rows, 300.0, 0.0), cells(&rows, 0.0, 300.0), cells(&rows, 5.0, 5.0)], [300, 300, 25]);
}

#[test]
fn a_sample_is_crossed_before_cases_and_runs_again_from_its_folder() {
    let sandbox = Sandbox::with(&format!("[cases.ore]\npoor = {{}}\nrich = {{ economy.ore_value = 90 }}\n{SPACE}"));
    sandbox.ok("run s.toml --set sample.points=2 --set economy.harvesters=2");
    let rows = sandbox.csv("results/s/summary.csv");
    assert_eq!(column(&rows, "ore"), ["poor", "rich", "poor", "rich"]);
    assert_eq!(column(&rows, "economy.harvesters"), ["2"; 4]);
    sandbox.ok("run results/s/scenario.toml --out again");
    assert_eq!(sandbox.read("again/matches.csv"), sandbox.read("results/s/matches.csv"));
}

#[test]
fn a_point_past_the_end_of_one_sobol_sequence_is_a_new_point() {
    let sandbox = Sandbox::with(SPACE);
    let trace = |point| {
        let options = "--set sample.points=70000 --set economy.minutes=3";
        sandbox.ok(&format!("trace s.toml --seed 1 --point {point} {options}")).stdout
    };
    assert_ne!(trace(1), trace(65_537));
}

#[test]
fn mistakes_in_a_sample_are_refused() {
    let mistakes = [
        ("[sample]\npoints = 8", "`sample.vary` names no parameter"),
        ("[sample]\nvery = 8", "did you mean `vary`?"),
        ("[sample]\nmethod = 'grid'\nvary.economy.speed = [1]", "\"sobol\" or \"lhs\""),
        ("[sample]\npoints = 10000001\nvary.economy.speed = [1]", "from 1 to 10000000"),
        ("[sample.vary]\neconomy.return_at = { from = 0, to = 2 }", "from 0 to 1"),
        ("[sample.vary]\neconomy.speed = [1]\n[sweep]\neconomy.speed = [2]", "set by two axes"),
    ];
    for (table, message) in mistakes {
        Sandbox::with(&format!("[economy]\n{table}")).run("run s.toml").exits(2).says(message);
    }
}
