//! Replaying one match, from the command line and from the library.

use std::collections::BTreeMap;

use balance_sim::{Simulator, TraceOptions};
use serde_json::Value;

use crate::sandbox::Sandbox;

#[test]
fn no_output_replaces_a_file_that_the_scenario_reads() {
    let sandbox = Sandbox::with("extends = 'base.toml'");
    sandbox.write("base.toml", "[combat]");
    let before = sandbox.files("");
    for input in ["s.toml", "base.toml", "./base.toml"] {
        sandbox.run(&format!("trace s.toml --seed 1 --svg {input}")).exits(2).says("that would replace");
        sandbox.run(&format!("trace s.toml --seed 1 --html {input}")).exits(2).says("that would replace");
    }
    sandbox.run("trace s.toml --seed 1 --svg both --html both").exits(2).says("that would replace");
    assert_eq!(sandbox.files(""), before);
}

#[test]
fn the_library_gives_the_events_and_metrics_that_the_command_prints() {
    let sandbox = Sandbox::with("[combat]\n[sweep]\n'combat.enemies.red' = [1, 3]");
    let experiment = Simulator::built_in().scenario(sandbox.path("s.toml"));
    let trace = experiment.trace(&TraceOptions::seed(7).point(2)).unwrap();
    assert_eq!((trace.point, trace.seed), (2, 7));
    assert_eq!(trace.events.iter().filter(|event| event.event == "death").count(), 3);
    assert_eq!(trace.metrics.iter().find(|metric| metric.name == "kills").unwrap().value, Some(3.0));
    assert_eq!(trace.to_csv(), sandbox.ok("trace s.toml --seed 7 --point 2").stdout.as_bytes());
}

/// Plays seed 3 of a scenario. Gives its one replay's data, and its metrics by name.
fn replayed(scenario: &str) -> (Value, BTreeMap<String, f64>) {
    let sandbox = Sandbox::with(scenario);
    let experiment = Simulator::built_in().scenario(sandbox.path("s.toml"));
    let trace = experiment.trace(&TraceOptions::seed(3).html(sandbox.path("match.html"))).unwrap();
    let page = sandbox.read("match.html");
    let attribute = page.split("data-replay=\"").nth(1).unwrap().split('"').next().unwrap();
    let json = attribute.replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let metrics = trace.metrics.into_iter().filter_map(|metric| Some((metric.name, metric.value?)));
    (serde_json::from_str(&json).unwrap(), metrics.collect())
}

/// The one of a panel's `layers` or `counters` that has this label.
fn labelled<'a>(list: &'a Value, label: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["label"] == label).expect(label)
}

fn final_count(panel: &Value, label: &str) -> f64 {
    let values = labelled(&panel["counters"], label)["values"].as_array().unwrap();
    values.last().map_or(0.0, |value| value[1].as_f64().unwrap())
}

fn marks<'a>(panel: &'a Value, label: &str) -> &'a [Value] {
    labelled(&panel["layers"], label)["marks"].as_array().unwrap()
}

#[test]
fn a_fights_replay_shows_every_alien_and_projectile() {
    let (replay, metrics) = replayed("[combat]\nenemies = { red = 3, guard = 2 }\naliens_attack = true");
    let panel = &replay["panels"][0];
    assert_eq!([marks(panel, "red").len(), marks(panel, "guard").len()], [3, 2]);
    assert_eq!(marks(panel, "shot").len() as f64, metrics["shots"]);
    assert_eq!(marks(panel, "dead").len() as f64, metrics["kills"]);
    assert_eq!(final_count(panel, "damage taken"), metrics["damage_taken"]);
}

#[test]
fn an_economys_replay_uses_up_the_tiles_that_were_harvested() {
    let (replay, metrics) = replayed("[economy]\nharvesters = 2");
    let panel = &replay["panels"][0];
    assert_eq!(final_count(panel, "credits"), metrics["credits_harvested"]);
    assert!(marks(panel, "ore").iter().any(|tile| tile["u"].is_number()));
    assert_eq!(marks(panel, "harvester").len(), 2);
    for harvester in marks(panel, "harvester") {
        let ticks: Vec<i64> = harvester["m"].as_array().unwrap().iter().step_by(3).filter_map(Value::as_i64).collect();
        assert!(ticks.len() > 10 && ticks.is_sorted());
    }
}

#[test]
fn a_boards_replay_ends_with_the_matchs_stocks() {
    let (replay, metrics) = replayed("[convoy]\nroutes.north.ambush_chance = 0.4");
    let panel = &replay["panels"][0];
    let counts = ["delivered", "lost", "gold at T1"].map(|label| final_count(panel, label));
    assert_eq!(counts, ["delivered", "lost", "backlog"].map(|name| metrics[name]));
    assert_eq!(marks(panel, "ambush").len() as f64 * 600.0, metrics["lost"]);
}

#[test]
fn a_sieges_replay_has_all_three_parts_on_one_clock() {
    let (replay, metrics) = replayed("[siege]\nstarting_shots = 500");
    let [map, board, fights] = &replay["panels"].as_array().unwrap()[..] else { panic!("three panels") };
    assert_eq!(final_count(map, "credits"), metrics["credits_earned"]);
    assert_eq!(final_count(board, "delivered"), metrics["credits_at_front"]);
    assert_eq!([final_count(fights, "wave"), final_count(fights, "shots left")], [10.0, metrics["shots_left"]]);
    let playback_end = |panel: &Value| panel["clock"].as_array().unwrap().last().unwrap()[0].clone();
    assert_eq!([playback_end(board), playback_end(fights)], [playback_end(map), playback_end(map)]);
}

#[test]
fn a_sieges_picture_has_its_waves_and_all_three_parts() {
    let sandbox = Sandbox::with("[siege]\nstarting_shots = 500");
    sandbox.ok("trace s.toml --seed 3 --svg match.svg");
    let svg = sandbox.read("match.svg");
    for text in ["10 of 10 waves cleared", "credits reached the front", "harvester 1", "T2, front", "Wave 10, plasma"] {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn names_in_a_replay_stay_text() {
    let name = "</script><img src=x>";
    let sandbox = Sandbox::with(&format!("[combat]\nenemies.'{name}' = 1\naliens.'{name}'.hp = 1"));
    sandbox.ok("trace s.toml --seed 1 --html match.html");
    let page = sandbox.read("match.html");
    assert!(page.contains("&lt;img src=x&gt;") && !page.contains("<img src=x"));
}
