//! `tune`

mod generated;
mod outside;
mod verdicts;

use crate::sandbox::{Row, Sandbox, column, number, repo};

/// A fight with nothing random in it: a shot every 10 frames at 50 a second, so 0.2 s for each HP after the first.
const EXACT: &str = r#"
[combat]
weapon = "machine_gun"
distance = 10
arc_deg = 0
flinch_chance = 0
player = { aim_error_deg = 0 }
weapons.machine_gun.cooldown_frames = 10
aliens.red = { hp = 10, patrol_speed = 0, charge_speed = 0 }
"#;
const HP: &str = "[tune.vary]\ncombat.aliens.red.hp = { from = 1, to = 150 }\n";

fn target(metric: &str, keys: &str) -> String {
    format!("[[tune.targets]]\nmetric = '{metric}'\n{}\n", keys.replace("; ", "\n"))
}

fn chosen(sandbox: &Sandbox) -> Row {
    sandbox.csv("results/s.tune/trials.csv").into_iter().find(|row| row["note"] == "chosen").unwrap()
}

fn matches_played(sandbox: &Sandbox) -> f64 {
    let trials = sandbox.csv("results/s.tune/trials.csv");
    trials.iter().map(|row| number(row, "matches") + number(row, "fresh_matches")).sum()
}

/// The summary of `tuned.toml` on other seeds again.
fn replay(sandbox: &Sandbox, seeds: u32) -> Vec<Row> {
    sandbox.ok(&format!("run results/s.tune/tuned.toml --seeds {seeds} --set run.first_seed=777000 --out replay"));
    sandbox.csv("replay/summary.csv")
}

fn shipped(name: &str) -> Sandbox {
    Sandbox::with(&std::fs::read_to_string(repo(&format!("configs/{name}.toml"))).unwrap())
}

#[test]
fn the_economy_is_tuned_to_values_that_hold_on_other_seeds() {
    let sandbox = shipped("tune_economy");
    sandbox.ok("tune s.toml").prints("Every target is met.").prints("seeds that the search never saw");
    let row = &replay(&sandbox, 4000)[0];
    assert!((590.0..=610.0).contains(&number(row, "credits_per_minute")), "{row:?}");
    assert!((19.0..=21.0).contains(&number(row, "cycle_s")), "{row:?}");
    assert!(matches_played(&sandbox) < 10_000.0);
    let trials = sandbox.csv("results/s.tune/trials.csv");
    assert!(trials.iter().filter(|row| number(row, "matches") <= 16.0).count() * 2 > trials.len());
}

#[test]
fn a_boss_is_tuned_against_every_weapon_and_the_same_at_any_thread_count() {
    let sandbox = shipped("tune_boss");
    let answer = sandbox.ok("tune s.toml --threads 1").stdout;
    assert_eq!(sandbox.ok("tune s.toml --threads 5 --out results/five").stdout, answer);
    assert_eq!(sandbox.read("results/five/trials.csv"), sandbox.read("results/s.tune/trials.csv"));
    let times: Vec<f64> = replay(&sandbox, 1500).iter().map(|row| number(row, "ttk_s")).collect();
    assert!((19.0..=21.0).contains(&times[0]) && times.iter().all(|time| (4.0..=25.0).contains(time)), "{times:?}");
}

#[test]
fn each_of_many_points_is_brought_into_the_band_by_its_own_parameter() {
    let weapons = ["plasma", "blaster", "lazer", "machine_gun", "mindzap", "shotgun"];
    let vary = weapons.map(|weapon| format!("combat.weapons.{weapon}.damage = {{ from = 0.2, to = 40.0 }}\n")).concat();
    let scenario = format!(
        "[combat]\nenemies = {{ mantis = 1 }}\n\
        [sweep]\ncombat.weapon = {weapons:?}\ncombat.distance = [8, 9, 10, 11, 12, 14]\n[tune.vary]\n{vary}"
    );
    let sandbox = Sandbox::with(&(scenario + &target("ttk_s", "min = 9; max = 14")));
    sandbox.ok("tune s.toml");
    let times: Vec<f64> = replay(&sandbox, 400).iter().map(|row| number(row, "ttk_s")).collect();
    assert!(times.len() == 36 && times.iter().all(|time| (9.0..=14.0).contains(time)), "{times:?}");
    assert_eq!(chosen(&sandbox)["combat.weapons.mindzap.damage"], "10");
}

#[test]
fn the_smallest_change_wins_and_an_idle_parameter_stays() {
    let vary = format!("{HP}combat.fade_frames = {{ from = 0, to = 100 }}\n");
    let sandbox = Sandbox::with(&[EXACT, &vary, &target("ttk_s", "min = 7.1; max = 20")].concat());
    sandbox.ok("tune s.toml");
    let row = chosen(&sandbox);
    assert_eq!([&row["combat.aliens.red.hp"], &row["combat.fade_frames"]], ["37", "25"]);
}

#[test]
fn values_that_already_hold_are_left_alone() {
    let scenario = "[economy]\nspeed = 1.234\n[tune.vary]\neconomy.speed = { from = 0.5, to = 3 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("credits_per_minute", "min = 200; max = 900")].concat());
    sandbox.ok("tune s.toml").prints("met by the scenario's own values");
    assert!(sandbox.read("results/s.tune/tuned.toml").contains("speed = 1.234\n"));
}

#[test]
fn a_goal_goes_as_far_as_the_bands_allow() {
    let targets = [target("shots", "goal = 'max'"), target("ttk_s", "max = 12.1")].concat();
    let sandbox = Sandbox::with(&[EXACT, HP, &targets].concat());
    sandbox.ok("tune s.toml").prints("the best found");
    assert_eq!(chosen(&sandbox)["combat.aliens.red.hp"], "61");
}

#[test]
fn a_goal_finds_a_peak_inside_its_range_and_the_best_of_a_list() {
    let scenario = r#"
[convoy]
[derived]
score = "0 - (convoy.unit_types.wasp.cost - 271) * (convoy.unit_types.wasp.cost - 271) / 1000 + delivered_per_minute"
[tune.vary]
convoy.unit_types.wasp.cost = { from = 0.0, to = 1000.0 }
convoy.lines.main.mix = [{ ant = 1 }, { beetle = 4 }, { ant = 2 }]
"#;
    let sandbox = Sandbox::with(&[scenario, &target("score", "goal = 'max'")].concat());
    sandbox.ok("tune s.toml").prints("these results are exact");
    let row = chosen(&sandbox);
    assert!((number(&row, "convoy.unit_types.wasp.cost") - 271.0).abs() < 5.0, "{row:?}");
    assert_eq!(row["convoy.lines.main.mix"], "beetle=4");
    assert_eq!(replay(&sandbox, 1)[0]["score"], row["score"]);
}

#[test]
fn a_goal_over_several_points_is_as_good_as_its_worst() {
    let scenario = "[convoy]\n[sweep]\nconvoy.minutes = [1, 39]\n\
        [derived]\nfit = '100 - max(convoy.unit_types.ant.cost - convoy.minutes, convoy.minutes - convoy.unit_types.ant.cost)'\n\
        [tune.vary]\nconvoy.unit_types.ant.cost = { from = 0, to = 100, step = 1 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("fit", "goal = 'max'")].concat());
    sandbox.ok("tune s.toml");
    assert_eq!(chosen(&sandbox)["convoy.unit_types.ant.cost"], "20");
}

#[test]
fn a_price_may_stand_exactly_at_its_cap_in_a_noisy_game() {
    let scenario = "[convoy]\nyield_jitter = 0.1\n[tune.vary]\nconvoy.lines.main.mix.beetle = { from = 0, to = 9 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("fleet_cost", "max = 160")].concat());
    sandbox.ok("tune s.toml").prints("met by the scenario's own values");
    sandbox
        .write("s.toml", [scenario, &target("fleet_cost", "max = 560"), &target("delivered", "goal = 'max'")].concat());
    sandbox.ok("tune s.toml");
    assert_eq!(chosen(&sandbox)["convoy.lines.main.mix.beetle"], "5");
}

#[test]
fn a_goal_on_noisy_matches_leaves_an_idle_parameter_alone() {
    let scenario = "[combat]\n[tune.vary]\n\
        combat.aliens.red.hp = { from = 1, to = 9 }\ncombat.fade_frames = { from = 0, to = 100 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("shots", "goal = 'max'")].concat());
    for first_seed in [1, 1001, 2001, 3001] {
        sandbox.ok(&format!("tune s.toml --set run.first_seed={first_seed}"));
        let row = chosen(&sandbox);
        assert_eq!([&row["combat.aliens.red.hp"], &row["combat.fade_frames"]], ["9", "25"]);
    }
}

#[test]
fn a_band_is_heeded_among_many_that_always_hold() {
    let caps: String = (0..40).map(|nth| target("kills", &format!("min = 0.9; max = 1.0{nth:02}1"))).collect();
    let targets = [caps, target("shots", "goal = 'max'"), target("ttk_s", "max = 12.1")].concat();
    let sandbox = Sandbox::with(&[EXACT, HP, &targets].concat());
    sandbox.ok("tune s.toml");
    assert_eq!(chosen(&sandbox)["combat.aliens.red.hp"], "61");
}

#[test]
fn values_that_give_no_result_do_not_use_up_the_budget() {
    let scenario = "[economy]\nspeed = 0.1\n[tune.vary]\neconomy.speed = { from = 0.1, to = 3.0 }\n";
    Sandbox::with(&[scenario, &target("payback_s", "max = 60")].concat()).ok("tune s.toml --budget 5000");
}

#[test]
fn the_best_convoy_within_a_cost_is_the_one_that_a_whole_sweep_finds() {
    let scenario = "[convoy]\nlines.main.mix = { ant = 1 }\n[run]\n\
        only = 'convoy.lines.main.mix.ant * 30 + convoy.lines.main.mix.beetle * 100 + convoy.lines.main.mix.wasp * 40 <= 370'\n\
        [tune.vary]\n";
    let counts = [("ant", 13), ("beetle", 4), ("wasp", 10)];
    let counts =
        counts.map(|(unit, most)| format!("convoy.lines.main.mix.{unit} = {{ from = 0, to = {most}, step = 1 }}\n"));
    let sandbox = Sandbox::with(&[scenario, &counts.concat(), &target("delivered", "goal = 'max'")].concat());
    sandbox.write("all.toml", scenario.replace("tune.vary", "sweep") + &counts.concat());
    sandbox.ok("tune s.toml");
    sandbox.ok("run all.toml");
    let best = sandbox.csv("results/all/summary.csv").iter().map(|row| number(row, "delivered")).fold(0.0, f64::max);
    assert_eq!(number(&chosen(&sandbox), "delivered"), best);
}

#[test]
fn a_win_rate_is_found_from_a_plateau() {
    let scenario = "[combat]\nenemies = { guard = 3 }\naliens_attack = true\n\
        [tune.vary]\ncombat.aliens.guard.attack_damage = { from = 0.1, to = 30.0 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("win", "min = 0.4; max = 0.6")].concat());
    sandbox.ok("tune s.toml");
    assert!((0.4..=0.6).contains(&number(&replay(&sandbox, 3000)[0], "win")));
}

#[test]
fn a_percentile_is_confirmed_with_an_interval_on_the_seeds_asked_for() {
    let scenario = "[combat]\n[tune.vary]\ncombat.aliens.red.hp = { from = 1, to = 100 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("ttk_s", "stat = 'p95'; min = 8; max = 10")].concat());
    sandbox.ok("tune s.toml --seeds 600").prints("95% interval").prints("from 600 seeds");
    assert!(sandbox.csv("results/s.tune/trials.csv").iter().all(|row| number(row, "matches") <= 600.0));
}

#[test]
fn a_target_out_of_reach_exits_1_with_the_nearest_and_does_so_again() {
    let targets = [target("ttk_s", "min = 100"), target("kills", "min = 1")].concat();
    let sandbox = Sandbox::with(&[EXACT, HP, &targets].concat());
    let first = sandbox.run("tune s.toml").exits(1).prints("Not met: 1 of 2").prints("NOT MET: too low");
    let first = first.prints("`combat.aliens.red.hp` is at the upper limit of its range, 1 to 150");
    assert_eq!(chosen(&sandbox)["combat.aliens.red.hp"], "150");
    assert_eq!(sandbox.run("tune s.toml").exits(1).says("already holds this run").stdout, first.stdout);
    sandbox.write("s.toml", [EXACT, HP, &target("ttk_s", "min = 10")].concat());
    sandbox.ok("tune s.toml").says("moved to results/s.tune.1");
}

#[test]
fn a_target_far_out_of_reach_does_not_keep_the_others_from_being_met() {
    let targets = [target("ttk_s", "min = 7; max = 7.3"), target("kills", "min = 1000")].concat();
    let sandbox = Sandbox::with(&[EXACT, HP, &targets].concat());
    sandbox.run("tune s.toml").exits(1).prints("Not met: 1 of 2");
    assert_eq!(chosen(&sandbox)["combat.aliens.red.hp"], "36");
}

#[test]
fn a_mean_over_the_few_fights_won_meets_no_target_unless_that_is_allowed() {
    let scenario = "[combat]\nenemies = { guard = 6 }\naliens_attack = true\n\
        [tune.vary]\ncombat.aliens.guard.attack_damage = [2, 2.2]\n";
    let scenario = [scenario, &target("ttk_s", "max = 60")].concat();
    Sandbox::with(&scenario).run("tune s.toml").exits(1).prints("often missing");
    Sandbox::with(&(scenario + &target("ttk_s", "stat = 'missing_share'; max = 0.6"))).ok("tune s.toml");
}

#[test]
fn the_budget_is_never_passed() {
    for budget in [8, 30, 500] {
        let sandbox = shipped("tune_economy");
        let ran = sandbox.run(&format!("tune s.toml --budget {budget}")).prints("ran out of matches");
        assert!(matches!(ran.code, Some(0 | 1)) && matches_played(&sandbox) <= f64::from(budget), "{ran:?}");
    }
}

#[test]
fn a_confirmation_that_the_budget_cuts_short_says_so() {
    shipped("tune_economy").run("tune s.toml --seeds 1000 --budget 900").prints("did not stretch to the 1,000 seeds");
}

#[test]
fn candidates_that_a_model_or_run_only_refuses_are_passed_over() {
    let scenario = "[run]\nonly = 'combat.distance.min > 12'\n[combat]\n\
        [tune.vary]\ncombat.distance.min = { from = 0, to = 40, step = 1 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("kills", "min = 0.5")].concat());
    sandbox.ok("tune s.toml").prints("could not be played");
    assert!((13.0..=20.0).contains(&number(&chosen(&sandbox), "combat.distance.min")));
}

#[test]
fn tuned_toml_keeps_comments_and_runs_from_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("maps/field.txt", "..........\n.......oo.\n.......oo.\n..........\n..........\n..........\n");
    sandbox.write("base/base.toml", "[economy]\nhq = { x = 1, y = 1 }\n");
    let scenario = "extends = 'base/base.toml'\n# Why?\n[economy]\nore_value = 50 # a tile\nmap.file = 'maps/field.txt'\n\
        [check]\nbaseline = 'kept/s.csv'\n[sweep]\neconomy.harvesters = [1, 2]\n\
        [tune.vary]\neconomy.ore_value = { times = { from = 0.5, to = 4, step = 0.5 } }\neconomy.speed = [1, 2]\n";
    sandbox.write("s.toml", [scenario, &target("credits_harvested", "min = 400; max = 400")].concat());
    sandbox.ok("tune s.toml --set economy.speed=3 --set economy.harvesters=1 --set run.first_seed=5");
    let tuned = sandbox.read("results/s.tune/tuned.toml");
    for text in
        ["# Why?", "ore_value = 100 # a tile", "speed = 3", "first_seed = 5", "\"../../kept/s.csv\"", "-> times 2"]
    {
        assert!(tuned.contains(text), "`{text}` is not in:\n{tuned}");
    }
    assert_eq!(column(&replay(&sandbox, 1), "credits_harvested"), ["400"]);
}

#[test]
fn a_value_inside_a_default_table_is_put_in_without_losing_the_rest() {
    let scenario =
        "[convoy]\n[tune.vary]\nconvoy.lines.main.mix.ant = [2, 5]\nconvoy.territories.T1.stock.gold = [0, 9000]\n";
    let targets = [target("fleet_cost", "min = 250; max = 250"), target("backlog", "goal = 'max'")].concat();
    let sandbox = Sandbox::with(&[scenario, &targets].concat());
    sandbox.ok("tune s.toml");
    let (row, replayed) = (chosen(&sandbox), &replay(&sandbox, 1)[0]);
    assert_eq!([&row["convoy.territories.T1.stock.gold"], &replayed["fleet_cost"]], ["9000", "250"]);
    assert_eq!(replayed["backlog"], row["backlog"]);
}

#[test]
fn mistakes_are_refused_before_anything_is_written() {
    let band = target("ttk_s", "min = 1");
    let mistakes = [
        ("run", "[tune]\nbudgit = 5".to_owned(), "did you mean `budget`?"),
        ("run", "[tune.vary]\ncombat.arc_deg = ['wide']".into(), "expected a number"),
        ("run", target("ttk_s", "goal = 'most'"), "\"max\" or \"min\""),
        ("tune", band.clone(), "`tune.vary` names no parameter"),
        ("tune", HP.into(), "no target"),
        ("tune", [HP, &target("ttk", "min = 1")].concat(), "did you mean `ttk_s`?"),
        ("tune", [HP, &target("shots", "goal = 'max'"), &target("hits", "goal = 'min'")].concat(), "second goal"),
        ("tune", ["[sweep]\n'combat.aliens.*.hp' = [1]\n", HP, &band].concat(), "the axis `combat.aliens.*.hp` sets"),
        ("tune --set combat.aliens.red.hp=3", [HP, &band].concat(), "nothing left to vary"),
        ("tune --budget 1", [HP, &band].concat(), "need a budget from 8"),
        ("tune", ["[tune.vary]\ncombat.distance.min = [30, 40]\n", &band].concat(), "can be played"),
    ];
    for (command, tables, message) in mistakes {
        let sandbox = Sandbox::with(&format!("[combat]\n{tables}"));
        sandbox.run(&format!("{command} s.toml")).exits(2).says(message);
        assert!(!sandbox.path("results").exists());
    }
}

/// A game with skewed noise whose means are known: `y` is x times the root of z, and `gap` is `y` less 30.
/// It notes each match in `played.txt`.
const KNOWN: &str = "import json, random, sys
played = open('played.txt', 'a')
for line in sys.stdin:
    asked = json.loads(line)
    x, z = asked['params']['x'], asked['params']['z']
    print(asked['seed'], x, z, file=played, flush=True)
    y = x * z ** 0.5 * random.Random(asked['seed']).lognormvariate(-0.045, 0.3)
    print(json.dumps({'y': y, 'gap': y - 30}), flush=True)
";

/// Tunes the known game, and returns the true mean of `y` at the answer.
fn tune_known(sandbox: &Sandbox, target: &str, options: &str) -> f64 {
    let vary = "external.x = { from = 1.0, to = 100.0 }\nexternal.z = { from = 1.0, to = 9.0 }";
    sandbox.write("s.toml", format!("[external]\nx = 2.0\nz = 1.0\n[tune.vary]\n{vary}\n{target}"));
    sandbox.write("game.py", KNOWN);
    let ran = sandbox.run(&format!("tune s.toml --threads 1 {options} -- python3 game.py"));
    assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
    let row = chosen(sandbox);
    number(&row, "external.x") * number(&row, "external.z").sqrt()
}

#[test]
fn a_narrow_band_is_mostly_found_in_little_more_than_the_matches_that_one_candidate_needs() {
    // One candidate needs 100 matches for a standard error of 3%. Of the budget, the search gets half.
    let (sandbox, band) = (Sandbox::new(), target("y", "min = 29.1; max = 30.9"));
    let answer = |nth: u32| tune_known(&sandbox, &band, &format!("--budget 400 --set run.first_seed={}", 1000 * nth));
    let means: Vec<f64> = (1..=8).map(answer).collect();
    assert!(means.iter().filter(|mean| (29.1..=30.9).contains(*mean)).count() >= 5, "{means:?}");
}

#[test]
fn a_difference_is_tuned_to_about_zero() {
    let mean = tune_known(&Sandbox::new(), &target("gap", "min = -1; max = 1"), "");
    assert!((29.0..=31.0).contains(&mean), "{mean}");
}

#[test]
fn candidates_share_the_first_seed_and_the_printed_seeds_are_the_winner_s_alone() {
    let sandbox = Sandbox::new();
    tune_known(&sandbox, &target("y", "min = 29; max = 31"), "");
    let (answer, played) = (sandbox.read("results/s.tune/answer.txt"), sandbox.read("played.txt"));
    let (first, last) =
        answer.split("never saw, ").nth(1).unwrap().split('.').next().unwrap().split_once(" to ").unwrap();
    let fresh = first.parse::<u64>().unwrap()..=last.parse().unwrap();
    let played = played.lines().map(|line| line.split_once(' ').unwrap());
    let played: Vec<(u64, &str)> = played.map(|(seed, values)| (seed.parse().unwrap(), values)).collect();

    assert!(played.iter().all(|&(_, values)| played.contains(&(1, values))));
    let confirmation: Vec<_> = played.iter().skip_while(|(seed, _)| !fresh.contains(seed)).collect();
    assert!(confirmation.iter().map(|(seed, _)| *seed).eq(fresh));
    let winner = chosen(&sandbox);
    let winner = format!("{:?} {:?}", number(&winner, "external.x"), number(&winner, "external.z"));
    assert!(confirmation.iter().all(|(_, values)| *values == winner), "{winner} {confirmation:?}");
}

#[cfg(unix)]
#[test]
fn an_interrupted_search_keeps_its_best() {
    // The game answers x itself, and at its 30th match interrupts the tuner that started it.
    let game = "import json, os, sys\nfor n, line in enumerate(sys.stdin):\n    if n == 30: os.kill(os.getppid(), 2)\n    \
        print(json.dumps({'y': json.loads(line)['params']['x']}), flush=True)\n";
    let scenario = "[external]\nx = 1\n[tune.vary]\nexternal.x = { from = 1, to = 50 }\n";
    let sandbox = Sandbox::with(&[scenario, &target("y", "min = 99")].concat());
    sandbox.write("game.py", game);
    sandbox.run("tune s.toml --threads 1 -- python3 game.py").exits(130).prints("unconfirmed");
    assert!(sandbox.read("results/s.tune/tuned.toml").contains("x = 50\n"));
}
