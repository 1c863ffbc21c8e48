//! `[matchups]`, played by a small program whose scores are known.

use crate::sandbox::{Ran, Row, Sandbox, column, number, repo};

/// Its first argument is the chance of each row against each column. Where that is `null`, the game crashes.
/// With a second argument it replies with the chance itself, whatever the seed.
const GAME: &str = r#"
import json, random, sys
table = json.loads(sys.argv[1])
for line in sys.stdin:
    request = json.loads(line)
    params = request["params"]
    chance = table["abcd".index(params["first"])]["abcd".index(params["second"])] + params["edge"]
    roll = random.Random(f"{request['seed']} {params}").random()
    print(json.dumps({"score": chance if sys.argv[2:] else float(roll < chance)}), flush=True)
"#;

const CYCLE: &str = "[[0.5,0.3,0.9],[0.7,0.5,0.4],[0.1,0.6,0.5]]";
const CLONES: &str = "[[0.5,0.9,0.1,0.1],[0.1,0.5,0.9,0.9],[0.9,0.1,0.5,0.5],[0.9,0.1,0.5,0.5]]";
const LADDER: &str = "[[0.5,0.8,0.9],[0.2,0.5,0.8],[0.1,0.2,0.5]]";
const FILES: [&str; 3] = ["matchups.csv", "ratings.csv", "seats.csv"];

/// `more` follows the keys of `[matchups]`.
fn tournament(contestants: usize, more: &str) -> Sandbox {
    let names = &["a", "b", "c", "d"][..contestants];
    let sandbox = Sandbox::with(&format!(
        "[external]\nfirst = 'a'\nsecond = 'a'\nedge = 0.0\n[matchups]\nseats = ['external.first', 'external.second']\n\
         contestants = {names:?}\nscore = 'score'\n{more}"
    ));
    sandbox.write("game.py", GAME);
    sandbox
}

fn play(sandbox: &Sandbox, options: &str, game: &str) -> Ran {
    sandbox.run(&format!("run s.toml {options} -- python3 game.py {game}"))
}

#[track_caller]
fn assert_near(rows: &[Row], name: &str, expected: &[f64], within: f64) {
    let found: Vec<f64> = rows.iter().map(|row| number(row, name)).collect();
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within);
    assert!(is_near, "{name}: {found:?}, expected {expected:?}");
}

#[test]
fn known_tables_have_their_known_answers() {
    let sandbox = tournament(3, "");
    play(&sandbox, "--seeds 200 --out r", &format!("{CYCLE} exact"))
        .exits(0)
        .prints("There is a cycle: ")
        .prints("a beats c");
    let ratings = sandbox.csv("r/ratings.csv");
    assert_near(&ratings, "field", &[0.6, 0.55, 0.35], 1e-9);
    assert_near(&ratings, "equilibrium", &[1.0 / 7.0, 4.0 / 7.0, 2.0 / 7.0], 1e-7);
    assert_eq!(column(&ratings, "verdict"), [""; 3]);
    assert_near(&sandbox.csv("r/matchups.csv"), "score", &[0.3, 0.9, 0.7, 0.4, 0.1, 0.6], 1e-9);

    let sandbox = tournament(4, "");
    play(&sandbox, "--seeds 3 --out r", &format!("{CLONES} exact")).exits(0);
    let ratings = sandbox.csv("r/ratings.csv");
    assert_near(&ratings, "equilibrium", &[1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0, 1.0 / 6.0], 1e-7);
    assert_near(&ratings, "elo", &[-71.9, 71.9, 0.0, 0.0], 0.05);
}

#[test]
fn each_level_of_another_axis_is_rated_on_its_own() {
    let sandbox = tournament(3, "mirrors = false\n[sweep]\n'external.edge' = [0, 0.1]\n");
    play(&sandbox, "--seeds 200 --out r", LADDER)
        .exits(0)
        .prints("over both seats, at external.edge = 0.1")
        .prints("beats every other: a.")
        .prints("never pick b and c.")
        .prints("an advantage.");
    assert!(
        sandbox
            .read("r/matchups.csv")
            .starts_with("external.edge,contestant,opponent,n,score,ci_low,ci_high\n0,a,b,400,")
    );
    assert_eq!(
        column(&sandbox.csv("r/ratings.csv"), "verdict"),
        ["dominant", "never picked", "never picked"].repeat(2)
    );
    assert_near(&sandbox.csv("r/seats.csv"), "first_seat", &[0.5, 0.6], 0.03);
    assert_eq!(sandbox.csv("r/summary.csv").len(), 12);
}

#[test]
fn the_tables_do_not_depend_on_threads_or_shards() {
    let sandbox = tournament(3, "[run]\nseeds = 300\nprecision = { metric = 'score', within = 0.07 }\n");
    play(&sandbox, "--threads 1 --out one", CYCLE).exits(0);
    play(&sandbox, "--threads 3 --out three", CYCLE).exits(0);
    play(&sandbox, "--shard 1/2 --out first", CYCLE).exits(0);
    play(&sandbox, "--shard 2/2 --out second", CYCLE).exits(0);
    assert!(!sandbox.path("first/ratings.csv").exists());
    sandbox.ok("merge first second --out merged").prints("Strongest against the field");
    for file in FILES {
        let [one, three, merged] = ["one", "three", "merged"].map(|dir| sandbox.read(&format!("{dir}/{file}")));
        assert_eq!([&three, &merged], [&one; 2]);
    }
    let matchups = sandbox.csv("one/matchups.csv");
    assert!(number(&matchups[1], "n") < number(&matchups[0], "n"), "a lopsided pair stops sooner: {matchups:?}");
}

#[test]
fn a_contestant_whose_matches_all_fail_spoils_no_other_rating() {
    let sandbox = tournament(3, "");
    play(&sandbox, "--seeds 2 --out r", "[[0.5,0.8,null],[0.2,0.5,null],[null,null,null]] exact")
        .exits(3)
        .prints("failed");
    let ratings = sandbox.csv("r/ratings.csv");
    assert_eq!(column(&ratings, "field"), ["0.8", "0.2", ""]);
    assert_eq!(column(&ratings, "equilibrium"), ["1", "0", ""]);
    assert_eq!(column(&sandbox.csv("r/matchups.csv"), "n"), ["4", "0", "4", "0", "0", "0"]);
}

#[test]
fn a_pair_that_lacks_a_seat_has_no_score() {
    let sandbox = tournament(3, "[run]\nonly = 'external.first != \"a\" or external.second != \"b\"'\n");
    play(&sandbox, "--seeds 2 --out r", &format!("{LADDER} exact")).exits(0).prints("there is no equilibrium");
    let ratings = sandbox.csv("r/ratings.csv");
    assert_eq!(column(&ratings, "field"), ["", "", "0.15"]);
    assert_eq!(column(&ratings, "equilibrium"), [""; 3]);
    assert!(number(&ratings[0], "elo") > number(&ratings[1], "elo"));
}

#[test]
fn what_cannot_be_rated_is_refused() {
    let sandbox = tournament(2, "");
    play(&sandbox, "--seeds 2 --out r", "[[0.5,7],[0.5,0.5]] exact")
        .exits(2)
        .says("`score` must be from 0 to 1, but is 7 on seed 1 of point 2 (external.first = a, external.second = b)");
    assert_eq!(sandbox.csv("r/summary.csv").len(), 4);
    play(&sandbox, "--summary-only --out s", CYCLE).exits(2).says("matches.csv");
    play(&sandbox, "--set matchups.score=scor --out t", CYCLE).exits(2).says("matchups.score");
    assert!(!sandbox.path("s/summary.csv").exists());
}

#[test]
fn the_example_of_factions_has_a_cycle_and_an_uneven_field() {
    let sandbox = Sandbox::new();
    for name in ["factions.toml", "factions.py"] {
        sandbox.write(name, std::fs::read(repo("examples").join(name)).unwrap());
    }
    let ran = sandbox.ok("run factions.toml -- python3 factions.py").prints("There is a cycle");
    let manual = std::fs::read_to_string(repo("docs/comparing.md")).unwrap();
    let matchups = &ran.stdout[ran.stdout.find("Each row's score").unwrap()..];
    assert!(manual.contains(matchups), "docs/comparing.md does not show:\n{matchups}");
}

#[test]
fn json_and_the_workbook_have_the_ratings() {
    let sandbox = tournament(3, "");
    let ran = play(&sandbox, "--seeds 200 --out r --json", LADDER).exits(0);
    let json: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    let first = &json["matchups"][0]["contestants"]["a"];
    assert_eq!(first["verdict"], "dominant");
    assert_near(&sandbox.csv("r/matchups.csv")[..1], "score", &[first["scores"]["b"]["value"].as_f64().unwrap()], 1e-9);
    sandbox.ok("export r --format csv-semicolon");
    assert!(sandbox.read("r/ratings.semicolon.csv").contains(";1;1;1;dominant\r\n"));
    sandbox.ok("export r");
    assert!(crate::export::part(&sandbox, "sharedStrings").contains("Strongest against the field: a."));
}
