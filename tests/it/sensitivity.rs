//! `sensitivity`

use crate::sandbox::{Row, Sandbox, number};

const ISHIGAMI: &str = r#"
[external]
x1 = 0.0
x2 = 0.0
x3 = 0.0
shuffle = 0.0
[tune.vary]
external.x1 = { from = -3.14159265, to = 3.14159265 }
external.x2 = { from = -3.14159265, to = 3.14159265 }
external.x3 = { from = -3.14159265, to = 3.14159265 }
external.shuffle = { from = 0.0, to = 1.0 }
"#;

/// `shuffle` changes which noise a seed gives, and nothing else. The noise has 60% of the function's variance.
const GAME: &str = r#"
import json, sys
from math import sin
for line in sys.stdin:
    request = json.loads(line)
    p = request["params"]
    y = sin(p["x1"]) + 7 * sin(p["x2"]) ** 2 + 0.1 * p["x3"] ** 4 * sin(p["x1"])
    noise = 10 * (sin(request["seed"] * 12.9898 + p["shuffle"] * 78233) * 43758.5453 % 1 - 0.5)
    print(json.dumps({"y": y, "noisy": y + noise, "noise": noise}), flush=True)
"#;

fn row<'a>(rows: &'a [Row], metric: &str, parameter: &str) -> &'a Row {
    rows.iter().find(|row| row["metric"] == metric && row["parameter"].ends_with(parameter)).unwrap()
}

#[test]
fn the_ishigami_indices_come_out_and_seed_noise_is_not_an_effect() {
    let sandbox = Sandbox::with(ISHIGAMI);
    sandbox.write("game.py", GAME);
    sandbox.ok("sensitivity s.toml -- python3 game.py").prints("noise: no parameter moves it");
    let rows = sandbox.csv("results/s.sensitivity/sensitivity.csv");
    for metric in ["y", "noisy"] {
        for (parameter, first, total) in
            [("x1", 0.314, 0.558), ("x2", 0.442, 0.442), ("x3", 0.0, 0.244), ("shuffle", 0.0, 0.0)]
        {
            let row = row(&rows, metric, parameter);
            for (name, exact) in [("first_order", first), ("total", total)] {
                let [value, low, high] = ["", "_low", "_high"].map(|end| number(row, &format!("{name}{end}")));
                assert!((value - exact).abs() < 0.04 && low <= value && value <= high && high - low < 0.08, "{row:?}");
            }
        }
    }
    assert_eq!(row(&rows, "y", "shuffle")["total_high"], "0");
    let answer: serde_json::Value = serde_json::from_str(&sandbox.read("results/s.sensitivity/answer.json")).unwrap();
    let y = answer["metrics"].as_array().unwrap().iter().find(|metric| metric["name"] == "y").unwrap();
    let directions = y["effects"].as_array().unwrap().iter().map(|effect| effect["direction"].as_str());
    assert_eq!(directions.collect::<Vec<_>>(), [Some("both"), Some("both"), None, None]);
}

#[test]
fn a_model_with_nothing_random_plays_each_setting_once_and_is_ranked() {
    // The cost is 2 ants and a beetle, so equal ranges share its variance 4 to 1.
    let scenario = "[convoy]\nminutes = 10\n[tune.vary]\nconvoy.unit_types.wasp.cost = [1, 2]\n\
        convoy.unit_types.beetle.cost = { from = 0.0, to = 90.0 }\nconvoy.unit_types.ant.cost = { from = 0.0, to = 90.0 }";
    let sandbox = Sandbox::with(scenario);
    let command = "sensitivity s.toml --samples 1024 --metric fleet_cost";
    let text = sandbox.ok(command).prints("Played 5,120 matches").prints("rises\n").stdout;
    assert!(text.find("ant.cost") < text.find("beetle.cost") && text.find("beetle.cost") < text.find("wasp.cost"));
    let rows = sandbox.csv("results/s.sensitivity/sensitivity.csv");
    assert!((number(row(&rows, "fleet_cost", "ant.cost"), "total") - 0.8).abs() < 0.02);
    assert_eq!(row(&rows, "first_arrival_s", "ant.cost")["total"], "");
    assert!(sandbox.read("results/s.sensitivity/report.html").contains("convoy.unit_types.ant.cost"));
    assert_eq!(sandbox.ok(command).says("already holds").stdout, text);
}

#[test]
fn wins_and_missing_times_are_ranked_the_same_at_any_thread_count() {
    let scenario = "[combat]\nenemies = { guard = 2 }\naliens_attack = true\n[tune.vary]\n\
        combat.fade_frames = [1, 50]\ncombat.aliens.guard.attack_damage = { from = 0.0, to = 30.0 }";
    let sandbox = Sandbox::with(scenario);
    sandbox.ok("sensitivity s.toml --samples 512 --threads 1 --out one").prints("ttk_s, where it has a value");
    sandbox.ok("sensitivity s.toml --samples 512 --threads 3 --out three");
    assert_eq!(sandbox.files("one"), sandbox.files("three"));
    let rows = sandbox.csv("one/sensitivity.csv");
    for metric in ["win", "ttk_s_missing_share"] {
        assert!(number(row(&rows, metric, "attack_damage"), "total") > 0.9);
        assert_eq!(row(&rows, metric, "fade_frames")["total"], "0");
    }
    assert!(number(row(&rows, "ttk_s", "attack_damage"), "missing_share") > 0.2);
}

#[test]
fn settings_that_the_model_refuses_are_counted_and_a_held_parameter_is_left_out() {
    let scenario = "[combat]\n[tune.vary]\ncombat.distance.min = { from = 0.0, to = 40.0 }\ncombat.arc_deg = [0, 90]";
    let ran = Sandbox::with(scenario).ok("sensitivity s.toml --samples 128 --set combat.arc_deg=5");
    assert!(!ran.prints("settings could not be played").stdout.contains("arc_deg"));
}
