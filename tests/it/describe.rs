//! The commands in which the tool describes itself: `params`, `init`, `schema`, `completions` and `--help`.

use std::process::Stdio;

use crate::sandbox::{Sandbox, number, repo};

const MODELS: [&str; 4] = ["economy", "convoy", "combat", "siege"];

#[test]
fn a_starter_scenario_runs_as_it_is_and_with_its_defaults_uncommented() {
    for model in MODELS {
        let sandbox = Sandbox::new();
        let starter = sandbox.ok(&format!("init {model}")).stdout;
        let is_default = |line: &&str| line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '));
        let uncommented = starter.lines().map(|line| line.strip_prefix("# ").filter(is_default).unwrap_or(line));
        let uncommented = uncommented.collect::<Vec<_>>().join("\n");
        assert!(uncommented.len() < starter.len() - 10);
        sandbox.write("a.toml", &starter);
        sandbox.write("b.toml", uncommented);
        sandbox.ok("run a.toml --seeds 3");
        sandbox.ok("run b.toml --seeds 3");
        assert_eq!(sandbox.read("results/a/matches.csv"), sandbox.read("results/b/matches.csv"));
    }
}

#[test]
fn params_lists_parameters_and_metrics() {
    let sandbox = Sandbox::new();
    sandbox
        .ok("params economy")
        .prints("economy.capacity = 200")
        .prints("economy.refineries.NAME.toward_ore")
        .prints("cycle_s")
        .prints("income_share");
    sandbox.run("params econony").exits(2).says("did you mean `economy`");
}

#[test]
fn the_reference_page_is_current() {
    let page = std::fs::read_to_string(repo("docs/parameters.md")).unwrap();
    assert!(
        Sandbox::new().ok("params --markdown").stdout == page,
        "run `balance-sim params --markdown > docs/parameters.md`"
    );
}

#[test]
fn the_schema_has_each_parameter_s_limits() {
    let schema: serde_json::Value = serde_json::from_str(&Sandbox::new().ok("schema").stdout).unwrap();
    let width = &schema["properties"]["economy"]["properties"]["map"]["properties"]["width"];
    assert_eq!([&width["default"], &width["maximum"]].map(|number| number.as_f64()), [Some(96.0), Some(2048.0)]);
}

#[test]
fn the_schema_describes_every_top_level_table() {
    let schema: serde_json::Value = serde_json::from_str(&Sandbox::new().ok("schema").stdout).unwrap();
    let tables = schema["properties"].as_object().unwrap();
    assert!(tables.contains_key("sweep") && tables.contains_key("matchups"));
    for (name, table) in tables {
        assert!(table["description"].is_string(), "`{name}` has no description");
    }
}

#[test]
fn every_command_has_an_example_and_completes() {
    let sandbox = Sandbox::new();
    let (help, completions) = (sandbox.ok("--help").stdout, sandbox.ok("completions bash").stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 11);
    for command in commands {
        sandbox.ok(&format!("{command} --help")).prints(&format!("  balance-sim {command}"));
        assert!(completions.contains(command));
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::with("[convoy]");
    for arguments in ["params", "completions zsh", "trace s.toml --seed 1 --quiet", "run s.toml --quiet"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
    }
}

#[test]
fn no_color_is_honoured() {
    let is_coloured = |no_color: &str| {
        let mut command = Sandbox::new().command("params nothing");
        command.current_dir(repo("")).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        command.output().unwrap().stderr.contains(&0x1b)
    };
    assert_eq!([is_coloured(""), is_coloured("1")], [true, false]);
}

#[test]
fn every_shipped_scenario_asks_a_question_and_runs_again_from_its_results() {
    let sandbox = Sandbox::new();
    let files = std::fs::read_dir(repo("configs")).unwrap().map(|entry| entry.unwrap().path());
    for path in files.filter(|path| path.is_file()) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.starts_with("# ") && text.lines().next().unwrap().ends_with('?'), "{}", path.display());
        sandbox.ok(&format!("run '{}' --seeds 1 --out first --overwrite", path.display()));
        sandbox.ok("run first/scenario.toml --out again --overwrite");
        assert_eq!(sandbox.files("again"), sandbox.files("first"), "{}", path.display());
    }
}

#[test]
fn init_and_schema_write_a_named_file_but_replace_one_only_when_told_to() {
    let sandbox = Sandbox::new();
    for (command, start) in [("init economy", "# "), ("schema", "{"), ("init external --lang lua", "-- ")] {
        sandbox.write("mine", "my work");
        sandbox.run(&format!("{command} --out mine")).exits(2).says("mine already exists").says("--overwrite");
        assert_eq!(sandbox.read("mine"), "my work");
        assert_eq!(sandbox.ok(&format!("{command} --out mine --overwrite")).stdout, "");
        assert!(sandbox.read("mine").starts_with(start));
        sandbox.run(&format!("{command} --out . --overwrite")).exits(2).says("that is a folder");
    }
    sandbox.ok("init convoy --out new/first.toml");
    assert!(sandbox.read("new/first.toml").contains("balance-sim run new/first.toml"));
    sandbox.ok("run new/first.toml --seeds 2");
}

#[test]
fn the_python_adapter_plays_the_starter_scenario() {
    let sandbox = Sandbox::new();
    sandbox.ok("init external --out s.toml");
    sandbox.ok("init external --lang python --out adapter.py");
    sandbox.ok("run s.toml -- python3 adapter.py");
    let summary = sandbox.csv("results/s/summary.csv");
    // Ten hits of 1 to 10, less 0, 2 and 4 of armour.
    assert_eq!(summary.len(), 3);
    for (row, expected) in summary.iter().zip([55.0, 36.0, 21.0]) {
        assert!((number(row, "damage") - expected).abs() < 1.0, "{row:?}");
    }
}

#[test]
fn each_language_has_its_own_adapter() {
    let sandbox = Sandbox::new();
    for (language, name) in
        [("node", "JavaScript"), ("Lua", "Lua"), ("gdscript", "Godot"), ("csharp", "C#"), ("'C#'", "C#")]
    {
        sandbox.ok(&format!("init external --lang {language}")).prints(&format!("Connects a {name}"));
    }
    sandbox.run("init external --lang cobol").exits(2).says("python, node, lua, gdscript, csharp");
    sandbox.run("init economy --lang python").exits(2).says("init external --lang");
}
