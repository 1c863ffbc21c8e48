//! Mistakes get exit 2, a message with their place and cause, and nothing on disk.

use crate::sandbox::Sandbox;

#[track_caller]
fn refused(scenario: &str, line: usize, fragments: &[&str]) {
    let sandbox = Sandbox::with(scenario);
    let ran = sandbox.run("run s.toml").exits(2).says(&format!("s.toml:{line}:"));
    fragments.iter().fold(ran, |ran, fragment| ran.says(fragment));
    assert!(!sandbox.path("results").exists());
}

#[test]
fn a_misspelling_gets_the_nearest_name() {
    refused("[economy]\ncapacty = 3", 2, &["economy.capacty", "did you mean `capacity`"]);
    refused("[econony]", 1, &["did you mean `economy`"]);
    refused("[economy]\n[run]\nseed = 4", 3, &["did you mean `seeds`"]);
    refused("[economy]\nwater = 'blok'", 2, &["did you mean `block`"]);
    refused("[economy]\n[sweep]\n'economy.map.widht' = [9]", 3, &["did you mean `width`"]);
    refused("[economy]\n[sweep]\ncapacity = [9]", 3, &["did you mean `economy.capacity`"]);
    refused("[combat]\n[sweep]\n'combat.aliens.mantsi.hp' = [9]", 3, &["did you mean `mantis`"]);
    refused("[combat]\naliens.gaurd.hp = 9", 2, &["nothing uses it", "did you mean `guard`"]);
    refused("[siege.combat]\nweapons.Plasma.damage = 9", 2, &["did you mean `plasma`"]);
    Sandbox::with("[combat]\nweapons.laser.damage = 9\n[sweep]\ncombat.weapon = ['lazer', 'laser']")
        .ok("run s.toml --seeds 1");
    refused("[combat]\nweapon = 'plasm'", 2, &["did you mean `plasma`"]);
    refused("[economy]\n[derived]\nx = 'cycle_z * 2'", 3, &["did you mean `cycle_s`"]);
    refused("[economy]\n[run]\nprecision = { metric = 'overflo', within = 1 }", 3, &["did you mean `overflow`"]);
}

#[test]
fn a_wrong_value_says_what_was_expected() {
    refused("[economy]\nharvesters = 'many'", 2, &["economy.harvesters", "a whole number"]);
    refused("[economy]\nharvesters = 2.5", 2, &["a whole number", "2.5"]);
    refused("[economy]\nspeed = nan", 2, &["economy.speed", "NaN"]);
    refused("[economy]\nspeed = 1,5", 2, &["decimal point"]);
    refused("[combat]\naliens.red.radius = -1", 2, &["combat.aliens.red.radius"]);
    refused("[combat]\nenemies = {}", 2, &["combat.enemies"]);
    refused("[convoy]\nroutes.west = { distance = 3 }", 2, &["convoy.routes.west.between", "missing"]);
    refused("[economy]\nmap.file = 'absent.txt'", 2, &["absent.txt"]);
    refused("[run]\nseeds = 5", 1, &["no model section"]);
}

#[test]
fn all_mistakes_are_told_at_once() {
    refused("[run]\nseeds = 0\n[economy]\nspeed = 0\n[combat]\nfoo = 1", 2, &["s.toml:4:", "s.toml:6:"]);
}

#[test]
fn a_bad_axis_is_refused() {
    let axis =
        |values: &str, fragment| refused(&format!("[economy]\n[sweep]\n'economy.speed' = {values}"), 3, &[fragment]);
    axis("[]", "empty");
    axis("2", "an array");
    axis("[1, 2, -3]", "-3");
    axis("{ from = 1, to = 2, step = 0 }", "a step of 0");
    axis("{ from = 2, to = 1, step = 1 }", "never gets");
    axis("{ from = 1, to = 2 }", "`step` or a `count`");
    axis("{ from = 1, to = 2, stpe = 1 }", "did you mean `step`");
    axis("{ from = 1, to = inf, step = 1 }", "inf");
    axis("{ times = [1, 0] }", "times 0");
    refused(
        "[economy]\n[cases.a]\nx = { 'economy.map' = { width = 20 } }\n[sweep]\n'economy.map.width' = [30]",
        5,
        &["two axes"],
    );
    refused("[economy]\n[cases.seed]\nx = {}", 2, &["two columns"]);
}

#[test]
fn a_mistake_at_the_last_point_is_found_before_the_first_is_played() {
    refused(
        "[economy]\n[sweep]\n'economy.refineries.a.toward_ore' = [0.5]\n'economy.starting_credits' = [\n5000,\n100]",
        6,
        &["point 2", "economy.starting_credits"],
    );
}

#[test]
fn a_ragged_map_is_placed_at_its_row() {
    let map = format!("{}.....\n..........\n", "..........\n".repeat(8));
    refused(&format!("[economy]\nmap.rows = '''\n{map}'''"), 11, &["economy.map.rows"]);
    let sandbox = Sandbox::with("[economy]\nmap.file = 'map.txt'");
    sandbox.write("map.txt", map);
    sandbox.run("run s.toml").exits(2).says("map.txt:9:");
}

#[test]
fn absurd_sizes_are_refused() {
    refused("[economy]\nmap.width = 2049", 2, &["2048"]);
    let endless = "minutes = 100000\nmap = { width = 2048, height = 2048, ore = { size = 1000 } }";
    refused(&format!("[economy]\nharvesters = 10000\n{endless}"), 2, &["trips"]);
    refused("[economy]\nharvesters = 10001", 2, &["10000"]);
    refused("[economy]\n[run]\nseeds = 10000001", 3, &["10000000"]);
    refused("[economy]\n[sweep]\n'economy.speed' = { from = 1, to = 2, step = 1e-20 }", 3, &["10,000,000 points"]);
    let range = "{ from = 1, to = 4000, step = 1 }";
    refused(
        &format!("[economy]\n[sweep]\neconomy.capacity = {range}\neconomy.ore_value = {range}"),
        4,
        &["16,000,000"],
    );
    refused("[run]\ntimeline_s = 0.001\n[economy]", 3, &["timeline_s", "100,000"]);
    refused("extends = 's.toml'\n[economy]", 1, &["circle"]);
    refused(&format!("[economy]\nx = {}", "[".repeat(100_000)), 2, &["TOML"]);
}

#[test]
fn bad_options_are_refused() {
    let sandbox = Sandbox::with("[economy]");
    for (options, fragment) in [
        ("--set economy.speed", "PATH=VALUE"),
        ("--set economy.sped=2", "did you mean `speed`"),
        ("--set economy.speed=1,5", "expected a number"),
        ("--seeds 0", "run.seeds"),
        ("--threads 0", "--threads"),
        ("--shard 0/4", "I from 1"),
    ] {
        sandbox.run(&format!("run s.toml {options}")).exits(2).says(fragment);
    }
    sandbox.run("run absent.toml").exits(2).says("absent.toml");
    sandbox.run("trace s.toml --seed 1 --point 2").exits(2).says("points 1 to 1");
    assert!(!sandbox.path("results").exists());
}

#[test]
fn a_path_that_would_be_misread_is_refused() {
    let orders = "[economy]\norders = [{ at_s = 1, destroy = 'hq' }]\n[sweep]\n";
    refused(&format!("{orders}'economy.orders.01.at_s' = [2]"), 4, &["unknown parameter"]);
    refused("[economy]\n[sweep]\n'run.seeds' = [2]", 3, &["only a model's parameters"]);
    refused("[economy]\n[sweep]\n'economy.minutes' = { from = 1e-30, to = 1, count = 2 }", 3, &["1e-20"]);
    let added = "[combat]\n[cases.foe]\nnew = { 'combat.aliens.troll' = { radius = 2 } }\n";
    refused(&format!("{added}[sweep]\n'combat.aliens.*.hp' = {{ times = [2] }}"), 5, &["[combat.aliens.troll]"]);
    refused(&format!("{added}[set]\n'combat.aliens.*.hp' = 9"), 5, &["[combat.aliens.troll]"]);
}

#[test]
fn what_would_take_gigabytes_or_days_is_refused() {
    refused(&format!("[economy]\n[sweep]\n'economy{}' = [1]", ".z".repeat(100_000)), 3, &["limit of 32 keys"]);
    refused("[combat]\nframe_rate = 10000\nweapons.plasma.cooldown_frames = 1", 3, &["limit of 10000000000 moves"]);
    let sandbox = Sandbox::with(&format!("[economy]\n[sweep]\n'economy.speed' = [{}]", "1,".repeat(2_000_000)));
    sandbox.run("run s.toml").exits(2).says("over the limit of 16 MB, or 2000000 keys");
}

#[test]
fn a_trace_too_long_to_hold_is_refused() {
    let sandbox = Sandbox::with(
        "[combat]\nweapon = 'shotgun'\nweapons.shotgun.pellets = 1000\naliens.red.hp = 1000000000\ntime_limit_s = 2400",
    );
    sandbox.run("trace s.toml --seed 1 --svg match.svg").exits(2).says("over the limit of 2000000 for a trace");
    assert!(!sandbox.path("match.svg").exists());
}
