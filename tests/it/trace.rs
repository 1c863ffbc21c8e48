//! Replaying one match, from the command line and from the library.

use balance_sim::{Simulator, TraceOptions};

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
