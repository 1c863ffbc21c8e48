//! What a run prints when it ends: its table, ties, matrices and notes.

use crate::sandbox::{Ran, Sandbox};

/// Runs a scenario on a program that replies with `reply`, a Python expression of the parameters `p`, the `seed`, and
/// `luck`, which is from 0 to 1 and the same for every point.
fn run(scenario: &str, reply: &str) -> Ran {
    let sandbox = Sandbox::with(scenario);
    let game = format!(
        "import json, random, sys\nfor line in sys.stdin:\n    request = json.loads(line)\n    \
         p, seed = request['params'], request['seed']\n    luck = random.Random(seed).random()\n    \
         print(json.dumps({reply}), flush=True)\n"
    );
    sandbox.write("game.py", game);
    sandbox.run("run s.toml --out r -- python3 game.py")
}

/// The words of the first line of stdout that starts with this word.
fn line<'a>(ran: &'a Ran, first_word: &str) -> Vec<&'a str> {
    let mut lines = ran.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    lines.find(|words| words.first() == Some(&first_word)).unwrap_or_else(|| panic!("{first_word}:\n{}", ran.stdout))
}

#[test]
fn ties_with_the_best_are_paired_by_seed() {
    // Every point's interval overlaps the others'. The second is behind on each seed; the third only on average.
    let scenario =
        "[run]\nseeds = 50\n[external]\nx = 0\n[sweep]\n'external.x' = [0, 1, 2]\n[metrics.gold]\nbetter = 'high'\n";
    run(scenario, "{'gold': 100 * luck - [0, 0.1, 0.1 + (-1) ** seed][p['x']]}")
        .exits(0)
        .prints("Best gold: point 1 (external.x = 0), tied with point 3, within noise.");
}

#[test]
fn a_large_sweep_says_how_many_points_share_its_highest_value() {
    let scenario = "[run]\nseeds = 20\n[external]\nx = 0\n[sweep]\n'external.x' = { from = 1, to = 100, step = 1 }\n";
    run(scenario, "{'gold': min(p['x'], 30) + luck}")
        .exits(0)
        .prints("70 other points")
        .prints("Highest gold: point 30 (external.x = 30), tied with 70 points (31, 32,");
}

#[test]
fn a_matrix_marks_the_best_of_each_row_and_names_what_is_dominated() {
    let scenario = "[run]\nseeds = 30\n[external]\nmap = 1\nfoe = 'imp'\nweapon = 'bow'\n[sweep]\n'external.map' = [1, 2]\n\
        'external.foe' = ['imp', 'ogre']\n'external.weapon' = ['bow', 'axe', 'club']\n[metrics.turns]\nbetter = 'low'\n";
    let turns =
        "{'imp': {'bow': 1, 'axe': 3, 'club': 4}, 'ogre': {'bow': 9, 'axe': 2, 'club': 5}}[p['foe']][p['weapon']]";
    let ran = run(scenario, &format!("{{'turns': p['map'] * {turns} + seed % 2}}"))
        .exits(0)
        .prints("turns by external.foe (rows) and external.weapon (columns), at external.map = 2")
        .prints("Dominated column: club. axe is at least as good in every row.");
    assert_eq!(line(&ran, "imp"), ["imp", "1.5*", "3.5", "4.5"]);
    assert_eq!(line(&ran, "ogre"), ["ogre", "9.5", "2.5*", "5.5"]);
    assert!(!ran.stdout.contains("Dominated row") && !ran.stdout.contains("Best turns"), "{}", ran.stdout);
}

#[test]
fn a_fight_that_is_often_lost_is_not_the_quickest() {
    let scenario = "[run]\nseeds = 40\n[external]\nhp = 1\nweapon = 'bow'\n[sweep]\n'external.hp' = [1, 2]\n\
        'external.weapon' = ['bow', 'bomb']\n[metrics.ttk_s]\nbetter = 'low'\n";
    let ran =
        run(scenario, "{'ttk_s': 9 + seed % 2 if p['weapon'] == 'bow' else 1 if seed % 2 and p['hp'] == 1 else None}")
            .exits(0)
            .says("`ttk_s` is missing in every match at point 4, and in 50% of matches at point 2.");
    assert!(ran.stdout.contains("9.5*  (50% missing) 1\n"), "{}", ran.stdout);
}

#[test]
fn a_row_is_named_by_its_label_and_a_factor_reads_as_one() {
    let sandbox = Sandbox::with(
        "[run]\nseeds = 2\npoints = 'p.csv'\n[combat]\n[sweep]\n'combat.player.health' = { times = [0.5] }\n",
    );
    sandbox.write("p.csv", "label,combat.arc_deg,combat.player.reaction_s\nscout,10,1\n,20,2\n");
    let ran = sandbox.ok("run s.toml --out r");
    assert_eq!(line(&ran, "1")[..3], ["1", "scout", "x0.5"]);
    assert!(!line(&ran, "point").contains(&"combat.arc_deg"));
    assert_eq!(line(&ran, "2")[1..4], ["combat.arc_deg", "=", "20,"]);
}

#[test]
fn a_game_of_categories_alone_shows_their_shares() {
    let scenario = "[run]\nseeds = 40\n[external]\nx = 0\n[sweep]\n'external.x' = [2, 4]\n";
    let ran = run(scenario, "{'winner': 'orcs' if seed % p['x'] else 'elves'}").exits(0).prints("Shares of winner");
    assert_eq!(line(&ran, "point"), ["point", "external.x", "orcs", "elves"]);
    assert_eq!(line(&ran, "2"), ["2", "4", "75%", "25%"]);
    assert!(!ran.stderr.contains("changed no metric"), "{}", ran.stderr);
}

#[test]
fn failed_matches_stand_beside_their_points() {
    let scenario = "[run]\nseeds = 12\n[external]\nx = 0\n[sweep]\n'external.x' = [99, 12]\n";
    let ran = run(scenario, "{'gold': luck / (seed - p['x'])}").exits(3).says("`failures.csv` lists them");
    assert_eq!(line(&ran, "point")[..4], ["point", "external.x", "failed", "gold"]);
    assert_eq!(line(&ran, "2")[..3], ["2", "12", "1"]);
}

#[test]
fn a_game_that_ignores_its_seed_gets_no_interval() {
    let scenario = "[run]\nseeds = 30\n[external]\nx = 0\n[sweep]\n'external.x' = [0, 1]\n";
    let ran = run(scenario, "{'win': p['x'] == 1}").exits(0).prints("rests on one match");
    assert_eq!(line(&ran, "2"), ["2", "1", "100%"]);
}

#[test]
fn a_game_that_does_not_repeat_is_said_to_once() {
    let ran = run("[run]\nseeds = 10\n[external]\n", "{'gold': random.random()}").exits(0);
    assert_eq!(ran.stderr.matches("does not repeat").count(), 1, "{}", ran.stderr);
}
