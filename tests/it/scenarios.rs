//! What a scenario's tables mean: axes, layers and formulas.

use crate::sandbox::{Row, Sandbox, column, number};

/// The summary of a scenario played on two seeds with these options.
fn summary(scenario: &str, options: &str) -> Vec<Row> {
    let sandbox = Sandbox::with(scenario);
    sandbox.ok(&format!("run s.toml --seeds 2 {options}"));
    sandbox.csv("results/s/summary.csv")
}

#[test]
fn cases_come_before_sweeps_and_the_last_axis_varies_fastest() {
    let sandbox = Sandbox::with(
        r#"[economy]
        [combat]
        [sweep]
        economy.speed = [1, 2]
        "combat.weapon" = ["plasma"]
        economy.capacity = [100, 200]
        [cases.depot]
        hq_only = {}
        forward = { "economy.refineries.a" = { toward_ore = 0.8 } }"#,
    );
    sandbox.ok("run s.toml --seeds 1");
    let text = sandbox.read("results/s/matches.csv");
    let starts: Vec<String> = text.lines().map(|line| line.split(',').take(6).collect::<Vec<_>>().join(",")).collect();
    assert_eq!(starts[0], "point,depot,economy.speed,combat.weapon,economy.capacity,seed");
    assert_eq!(starts[1..4], ["1,hq_only,1,plasma,100,1", "2,hq_only,1,plasma,200,1", "3,hq_only,2,plasma,100,1"]);
    assert_eq!(starts[8], "8,forward,2,plasma,200,1");
}

#[test]
fn ranges_are_exact_decimals_with_both_ends() {
    let swept = |path: &str, range: &str| {
        column(&summary(&format!("[economy]\n[sweep]\n'{path}' = {range}"), ""), path).join(" ")
    };
    assert_eq!(swept("economy.speed", "{ from = 0.5, to = 1.1, step = 0.1 }"), "0.5 0.6 0.7 0.8 0.9 1 1.1");
    assert_eq!(swept("economy.speed", "{ from = 2, to = 1, step = -0.5 }"), "2 1.5 1");
    assert_eq!(swept("economy.speed", "{ from = 1, to = 2, count = 4 }"), "1 1.33333333333333 1.66666666666667 2");
    assert_eq!(swept("economy.harvesters", "{ from = 1, to = 5, count = 4 }"), "1 2 4 5");
}

#[test]
fn times_scales_every_name_under_a_star_and_rounds_whole_numbers() {
    let rows = summary(
        r#"[combat]
        aliens.guard.hp = 45
        [sweep]
        "combat.aliens.*.hp" = { times = [0.5, 0.7] }
        [derived]
        guard = "combat.aliens.guard.hp"
        mantis = "combat.aliens.mantis.hp""#,
        "",
    );
    assert_eq!(column(&rows, "combat.aliens.*.hp"), ["0.5", "0.7"]);
    assert_eq!([column(&rows, "guard"), column(&rows, "mantis")], [["23", "32"], ["63", "88"]]);
}

#[test]
fn layers_go_from_defaults_to_set() {
    let sandbox = Sandbox::with(
        r#"extends = "shared/base.toml"
        [economy]
        harvesters = 5
        gem_value = 5
        [sweep]
        "economy.gem_value" = [7]
        "economy.capacity" = [100, 300]
        [derived]
        all = "economy.minutes + economy.ore_value * 100 + economy.harvesters * 1e3 + economy.gem_value * 1e4""#,
    );
    sandbox.write("shared/base.toml", "[economy]\nore_value = 3\nharvesters = 3\nmap.file = 'map.txt'");
    sandbox.write("shared/map.txt", ".........o\n".repeat(9));
    sandbox.ok("run s.toml --set economy.capacity=250");
    let rows = sandbox.csv("results/s/summary.csv");
    assert_eq!([column(&rows, "all"), column(&rows, "economy.capacity")], [["75310"], ["250"]]);
    assert_eq!(column(&rows, "matches"), ["1"], "a drawn map draws no random number");
}

#[test]
fn set_wins_over_part_of_an_axis_and_picks_a_case() {
    let scenario = r#"[economy]
        [cases.size]
        small = { "economy.capacity" = 100, economy.harvesters = 1 }
        large = { "economy.capacity" = 400, economy.harvesters = 4 }
        [derived]
        both = "economy.capacity + economy.harvesters""#;
    assert_eq!(column(&summary(scenario, "--set economy.harvesters=2"), "both"), ["102", "402"]);
    assert_eq!(column(&summary(scenario, "--set size=large --set economy.water=ignore"), "both"), ["404"]);
}

#[test]
fn a_mix_sweeps_whole_or_a_count_at_a_time() {
    let whole = summary("[convoy]\n[sweep]\n'convoy.lines.main.mix' = [{ ant = 3 }, { wasp = 1, ant = 1 }]", "");
    assert_eq!(
        [column(&whole, "convoy.lines.main.mix"), column(&whole, "fleet_cost")],
        [["ant=3", "wasp=1 ant=1"], ["90", "70"]]
    );
    let counted = summary("[convoy]\n[sweep]\nconvoy.lines.main.mix.wasp = [0, 1]", "");
    assert_eq!(column(&counted, "fleet_cost"), ["160", "200"]);
}

#[test]
fn a_section_gives_the_same_results_beside_others() {
    let sections = [
        ("[economy]", "'economy.capacity' = [100, 300]", "credits_per_minute"),
        ("[convoy]\ntravel_jitter = 0.3", "'convoy.tick_s' = [30, 600]", "delivered"),
        ("[combat]", "'combat.aliens.red.hp' = [1, 9]", "ttk_s"),
    ];
    let play = |tables: &str, axes: &str| {
        let sandbox = Sandbox::with(&format!("{tables}\n[sweep]\n{axes}"));
        sandbox.ok("run s.toml --seeds 300 --threads 4");
        sandbox.csv("results/s/matches.csv")
    };
    let together = play(&sections.map(|section| section.0).join("\n"), &sections.map(|section| section.1).join("\n"));
    assert_eq!(together.len(), 8 * 300);
    for ((table, axis, metric), stride) in sections.into_iter().zip([4, 2, 1]) {
        let alone = play(table, axis);
        for (index, row) in together.iter().enumerate() {
            assert_eq!(row[metric], alone[index / 300 / stride % 2 * 300 + index % 300][metric]);
        }
    }
}

#[test]
fn only_leaves_points_out_and_says_so() {
    let sandbox = Sandbox::with(
        r#"[run]
        only = "30 * convoy.lines.main.mix.ant + 100 * convoy.lines.main.mix.beetle == 300 and not(false)"
        [convoy]
        [sweep]
        "convoy.lines.main.mix" = [{ ant = 10 }, { ant = 2 }, { beetle = 3 }]"#,
    );
    sandbox.ok("run s.toml").says("1 of 3 points left out");
    assert_eq!(column(&sandbox.csv("results/s/summary.csv"), "point"), ["1", "3"]);
    sandbox.run("trace s.toml --seed 1 --point 2").exits(2).says("run.only");
}

#[test]
fn a_swept_position_in_a_lake_leaves_its_point_out() {
    let map = format!("{}..~~.....o\n", "..........\n".repeat(8));
    let economy = format!("[economy]\nmap.rows = '''\n{map}'''\nrefineries.a = {{ x = 2.5, y = 8.5 }}\n");
    Sandbox::with(&economy).run("run s.toml").exits(2).says("economy.refineries.a");
    let sandbox = Sandbox::with(&(economy + "[sweep]\n'economy.refineries.a.x' = [1.5, 2.5, 3.5, 4.5]"));
    sandbox.ok("run s.toml").says("2 of 4 points left out");
    assert_eq!(column(&sandbox.csv("results/s/summary.csv"), "point"), ["1", "4"]);
}

#[test]
fn a_derived_metric_is_empty_if_an_input_is() {
    let rows = summary("[economy]\n[derived]\nlate = 'depleted_s * 0'\nendless = '1 / (economy.harvesters - 3)'", "");
    for metric in ["late", "endless"] {
        assert_eq!([&rows[0][metric], &rows[0][&format!("{metric}_missing_share")]], ["", "1"]);
    }
}

#[test]
fn a_derived_metric_is_worked_out_for_each_match() {
    let sandbox = Sandbox::with(
        "[economy]\n[sweep]\n'economy.harvesters' = [2, 4]\n\
         [derived]\neach = 'credits_per_minute / economy.harvesters'\ntwice = 'each * 2'",
    );
    sandbox.ok("run s.toml --seeds 20");
    for row in sandbox.csv("results/s/matches.csv") {
        assert_eq!(
            number(&row, "twice"),
            2.0 * number(&row, "credits_per_minute") / number(&row, "economy.harvesters")
        );
    }
}

#[test]
fn files_from_windows_editors_read_as_clean_ones() {
    let scenario = "# Dépôt\n[economy]\nmap.file = 'maps\\m.txt'\n";
    let map = ".........o\n".repeat(9);
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (plain, windows_1252) =
        (|text: &str| text.into(), |text: &str| text.chars().map(|letter| letter as u8).collect());
    let notepad = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into();
    let forms: [fn(&str) -> Vec<u8>; 4] = [plain, notepad, utf16, windows_1252];
    let results = forms.map(|form| {
        let sandbox = Sandbox::new();
        sandbox.write("s.toml", form(scenario));
        sandbox.write("maps/m.txt", form(&map));
        sandbox.ok("run s.toml");
        sandbox.read("results/s/matches.csv")
    });
    assert!(results.iter().all(|result| *result == results[0]));
}

#[test]
fn a_range_may_have_tiny_steps() {
    let rows = summary("[economy]\n[sweep]\n'economy.build_s' = { from = 0, to = 1e-15, count = 3 }", "");
    assert_eq!(rows.iter().map(|row| number(row, "economy.build_s")).collect::<Vec<_>>(), [0.0, 5e-16, 1e-15]);
}

#[test]
fn set_can_replace_or_add_an_axis_or_change_a_case() {
    let scenario = "[economy]\n[cases.fleet]\nbig = { economy.harvesters = 9 }\n[sweep]\neconomy.capacity = [100]";
    let options = r#"--set 'sweep."economy.capacity"=[7, 8]' --set sweep.economy.speed=[2]
                     --set cases.fleet.big.economy.harvesters=0"#;
    let rows = summary(scenario, options);
    assert_eq!(column(&rows, "economy.capacity"), ["7", "8"]);
    assert_eq!(column(&rows, "economy.speed"), ["2", "2"]);
    assert_eq!(column(&rows, "deliveries"), ["0", "0"]);
}

#[test]
fn a_swept_table_shows_the_part_that_set_decides() {
    let scenario = "[convoy]\n[sweep]\n'convoy.lines.main.mix' = [{ ant = 3, wasp = 1 }, { beetle = 1 }]";
    let rows = summary(scenario, "--set convoy.lines.main.mix.wasp=2");
    assert_eq!(column(&rows, "convoy.lines.main.mix"), ["ant=3 wasp=2", "beetle=1 wasp=2"]);
    assert_eq!(column(&rows, "fleet_cost"), ["170", "180"]);
}

#[test]
fn a_point_that_is_precise_at_its_last_seed_has_not_hit_the_cap() {
    let sandbox = Sandbox::with("[combat]\n[run]\nseeds = 100\nprecision = { metric = 'ttk_s', within = '50%' }");
    assert!(!sandbox.ok("run s.toml").stderr.contains("hit the cap"));
    sandbox.ok("run s.toml --set run.precision.within=0.1%").says("hit the cap");
}

#[test]
fn a_files_own_values_and_axes_beat_an_inherited_set() {
    let capacities = |own: &str| {
        let sandbox = Sandbox::with(&format!("extends = 'base.toml'\n{own}"));
        let base =
            "[economy]\nminutes = 1\n[derived]\nplayed = 'economy.capacity'\n[sweep]\n'economy.capacity' = [100, 400]";
        sandbox.write("base.toml", format!("{base}\n[set]\n'economy.capacity' = 200"));
        sandbox.ok("run s.toml --seeds 1 --out o");
        sandbox.ok("run o/scenario.toml --out again");
        assert_eq!(sandbox.read("o/matches.csv"), sandbox.read("again/matches.csv"));
        column(&sandbox.csv("o/summary.csv"), "played").join(" ")
    };
    assert_eq!(capacities("[economy]\nspeed = 2"), "200");
    assert_eq!(capacities("[economy]\ncapacity = 600"), "600");
    assert_eq!(capacities("[sweep]\n'economy.capacity' = [300, 600]"), "300 600");
    assert_eq!(capacities("[sweep]\n'economy.capacity' = [300, 600]\n[set]\n'economy.capacity' = 50"), "50");
}

#[test]
fn each_assignment_sees_those_before_it() {
    let scenario = "[combat]\n[derived]\nhp = 'combat.aliens.brute.hp'\n[set]\n'combat.aliens.brute' = { hp = 10 }\n\
                    'combat.aliens.brute.hp' = { times = 2 }\n'combat.aliens.*.hp' = { times = 3 }";
    assert_eq!(column(&summary(scenario, ""), "hp"), ["60"]);
}

#[test]
fn a_logarithmic_range_has_equal_ratios() {
    let swept = |table: &str, path: &str, range: &str| {
        let rows = summary(&format!("[economy]\nminutes = 1\n{table}\n'{path}' = {{ {range}, log = true }}"), "");
        rows.iter().map(|row| number(row, path)).collect::<Vec<_>>()
    };
    assert_eq!(
        swept("[sweep]", "economy.capacity", "from = 10, to = 10000, count = 4"),
        [10.0, 100.0, 1000.0, 10000.0]
    );
    assert_eq!(swept("[sweep]", "economy.speed", "from = 4, to = 0.25, count = 3"), [4.0, 1.0, 0.25]);
    for (path, range, middle) in
        [("economy.speed", "from = 0.1, to = 10", 1.0), ("economy.capacity", "from = 100, to = 10000", 1000.0)]
    {
        let sample = swept("[sample]\npoints = 16\n[sample.vary]", path, range);
        assert_eq!(sample.iter().filter(|value| **value < middle).count(), 8, "{sample:?}");
    }
    let from_zero = Sandbox::with("[combat]\n[sweep]\n'combat.arc_deg' = { from = 0, to = 9, count = 3, log = true }");
    from_zero.run("run s.toml").exits(2).says("both ends must be above 0");
}

#[test]
fn a_case_may_have_axes_of_its_own() {
    let scenario = r#"[combat]
        [derived]
        damage = "combat.weapons.plasma.damage"
        [cases.gun]
        plasma = { sweep = { "combat.weapons.plasma.damage" = [1, 2, 3] } }
        strong = { "combat.weapons.plasma.damage" = 9 }
        rocket = { "combat.weapon" = "rocket", sweep.combat.weapons.rocket.speed = [80, 100] }"#;
    let rows = summary(scenario, "");
    assert_eq!(column(&rows, "gun"), ["plasma", "plasma", "plasma", "strong", "rocket", "rocket"]);
    assert_eq!(column(&rows, "damage"), ["1", "2", "3", "9", "1", "1"]);
    assert_eq!(column(&rows, "combat.weapons.plasma.damage"), column(&rows, "damage"));
    assert_eq!(column(&rows, "combat.weapons.rocket.speed"), ["160", "160", "160", "160", "80", "100"]);
    assert_eq!(summary(scenario, "--set gun=rocket").len(), 2);
    assert_eq!(column(&summary(scenario, "--set combat.weapons.plasma.damage=5"), "damage"), ["5"; 4]);
    let band = "[[expect]]\nmetric = 'damage'\nmax = 5";
    let checked = Sandbox::with(&format!("{scenario}\n{band}")).run("check s.toml --seeds 2");
    checked.exits(1).prints("point 4 (strong, plasma.damage = 9, rocket.speed = 160)");
}

#[test]
fn a_formula_compares_text() {
    let scenario = r#"[run]
        only = 'combat.weapon != "lazer"'
        [combat]
        [sweep]
        "combat.weapon" = { names = "combat.weapons" }
        [derived]
        is_mine = "combat.weapon == 'mine'""#;
    let rows = summary(scenario, "");
    assert_eq!(rows.len(), 8);
    assert!(rows.iter().all(|row| row["is_mine"] == if row["combat.weapon"] == "mine" { "1" } else { "0" }));
    Sandbox::with(scenario).run("run s.toml --set 'derived.x=combat.weapon + 1'").exits(2).says("can only be compared");
}

#[test]
fn set_can_drop_the_built_in_names_and_an_axis_cannot() {
    let sandbox = Sandbox::with("[combat]\nweapon = 'lazer'");
    sandbox.run("run s.toml --set combat.built_ins=false").exits(2).says("there are no weapons");
    sandbox.run("run s.toml --set 'sweep.combat.built_ins=[true]'").exits(2).says("decides which names exist");
}

#[test]
fn a_backslash_in_a_path_gets_a_hint() {
    for path in [r"maps\lakes.txt", r"maps\new.txt", r"C:\Users\lakes.txt", r"maps\"] {
        let sandbox = Sandbox::with(&format!("[economy]\nmap.file = \"{path}\"\n"));
        sandbox.run("run s.toml").exits(2).says("a backslash starts an escape");
    }
}

#[test]
fn a_tuned_scenario_keeps_the_axes_and_cases_that_set_gave() {
    let sandbox = Sandbox::with(
        r#"[economy]
        minutes = 1
        [cases.fleet]
        small = { economy.harvesters = 1 }
        big = { economy.harvesters = 9 }
        [sweep]
        economy.capacity = [100]
        [computed]
        economy.gem_value = "40"
        [derived]
        fleet_size = "economy.harvesters"
        gem = "economy.gem_value"
        [tune.vary]
        economy.speed = [2]
        [[tune.targets]]
        metric = "gem"
        min = 0"#,
    );
    let options = r#"--set 'sweep.economy.capacity=[70]' --set 'sweep."economy.ore_value"=[8]'
                     --set cases.fleet.big.economy.harvesters=4 --set 'cases.fleet.small={ "economy.harvesters" = 2 }'
                     --set 'computed.economy.gem_value=5 * 6' --set 'set.economy.minutes={ times = 2 }'"#;
    sandbox.run(&format!("tune s.toml --seeds 20 --out t {options}"));
    sandbox.ok("run t/tuned.toml --seeds 2 --out tuned");
    sandbox.ok(&format!("run s.toml --seeds 2 --out direct {options} --set economy.speed=2"));
    assert_eq!(sandbox.read("tuned/matches.csv"), sandbox.read("direct/matches.csv"));
    let rows = sandbox.csv("tuned/summary.csv");
    assert_eq!([column(&rows, "fleet_size"), column(&rows, "gem")], [["2", "4"], ["30", "30"]]);
}

#[test]
fn a_tuned_scenario_still_finds_its_schema() {
    let tune = "[tune.vary]\n'economy.speed' = [2]\n[[tune.targets]]\nmetric = 'credits_per_minute'\nmin = 0";
    let sandbox = Sandbox::with(&format!("#:schema ./my.schema.json\n[economy]\nminutes = 1\n{tune}"));
    sandbox.run("tune s.toml");
    assert!(sandbox.read("results/s.tune/tuned.toml").starts_with("#:schema ../../my.schema.json\n"));
}
