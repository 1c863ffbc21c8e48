//! Everything in `examples/` runs, and says what its game's rules say.

use std::process::Command;

use crate::sandbox::{Ran, Sandbox, column, number, repo};

/// A sandbox with a copy of these examples.
fn with(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    names.iter().for_each(|name| sandbox.write(name, std::fs::read(repo("examples").join(name)).unwrap()));
    sandbox
}

fn rust_example(name: &str, sandbox: &Sandbox, arguments: &str) -> Ran {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--offline", "--example", name, "--manifest-path"]).arg(repo("Cargo.toml"));
    Ran::of(cargo.arg("--").args(arguments.split(' ')).current_dir(sandbox.path("")))
}

#[test]
fn armour_wins_the_python_duel() {
    let sandbox = with(&["duel.toml", "duel.py"]);
    sandbox.ok("run duel.toml --seeds 300 -- python3 duel.py");
    let summary = sandbox.csv("results/duel/summary.csv");
    assert_eq!(column(&summary, "external.armour"), ["0", "1", "2", "3"]);
    assert!(summary.is_sorted_by(|less, more| number(less, "win") < number(more, "win")));
    for row in sandbox.csv("results/duel/matches.csv") {
        assert_eq!(row["ttk_s"].is_empty(), row["win"] == "0");
    }
}

/// Plays `joust.toml` with this example, and checks the win rates against the exact odds.
fn assert_joust_odds(example: &str, sandbox: &Sandbox) {
    rust_example(example, sandbox, "run joust.toml --seeds 20000").exits(0);
    let summary = sandbox.csv("results/joust/summary.csv");
    assert_eq!(summary.len(), 5);
    for row in summary {
        let odds = 1.0 - 0.8f64.powf(number(&row, "joust.passes"));
        assert!((number(&row, "win") - odds).abs() < 0.015, "{row:?}");
    }
}

#[test]
fn the_rust_joust_has_the_whole_command_line_and_the_odds_of_its_rules() {
    let sandbox = with(&["joust.toml", "duel.toml", "duel.py"]);
    assert_joust_odds("joust", &sandbox);
    rust_example("joust", &sandbox, "params").exits(0).prints("joust.skill = 0.3").prints("[external]");
    rust_example("joust", &sandbox, "trace duel.toml --seed 1 -- python3 duel.py").exits(0).prints("hp_left");
}

#[test]
fn the_rust_example_of_the_first_release_still_builds_and_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("joust.toml", std::fs::read(repo("tests/stored/first-release/joust.toml")).unwrap());
    assert_joust_odds("first-release-joust", &sandbox);
}

#[test]
fn the_candidates_are_played_under_their_labels() {
    let sandbox = with(&["candidates.toml", "candidates.csv"]);
    sandbox.ok("run candidates.toml --seeds 2");
    let summary = sandbox.csv("results/candidates/summary.csv");
    assert_eq!(column(&summary, "label"), ["as shipped", "scout", "hauler", "cautious hauler"]);
    assert_eq!(column(&summary, "economy.return_at"), ["0.9", "1", "0.9", "0.5"]);
}
