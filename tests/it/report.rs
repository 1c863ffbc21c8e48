//! `report.html`, read as text. `scripts/browser-test` opens it in a browser.

use std::fs;

use crate::sandbox::{Sandbox, number, parse_csv, repo};

const PAGE: &str = "results/s/report.html";
const ECONOMY: &str = "# Bigger harvesters\n[run]\nseeds = 20\n[economy]\nminutes = 3\n";
const TWO_AXES: &str = "[sweep]\neconomy.capacity = [400, 100, 200]\neconomy.ore_value = [25, 50]\n";

fn ran(scenario: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::with(scenario);
    sandbox.ok("run s.toml");
    let page = sandbox.read(PAGE);
    assert!(!page.replace("isNaN", "").contains("NaN"), "a gap was drawn as a number");
    (sandbox, page)
}

fn awkward() -> (Sandbox, String) {
    ran(&fs::read_to_string(repo("scripts/awkward.toml")).unwrap())
}

/// Every stretch of `text` between the two marks.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    text.split(open).skip(1).map(|rest| rest.split(close).next().unwrap()).collect()
}

#[track_caller]
fn figure<'a>(page: &'a str, title: &str) -> &'a str {
    let found = between(page, &format!("<figcaption>{title}</figcaption>"), "</figure>");
    found.first().unwrap_or_else(|| panic!("no `{title}` in {:?}", between(page, "<figcaption>", "<")))
}

/// The numbers in a figure's tooltip for one place: a mean and the ends of its interval.
fn tooltip(figure: &str, place: &str) -> Vec<f64> {
    let text = between(figure, &format!("<title>{place}: "), "<")[0];
    text.split([' ', '(', ')']).filter_map(|word| word.parse().ok()).collect()
}

#[track_caller]
fn assert_near(shown: f64, exact: f64) {
    assert!((shown - exact).abs() <= 6e-4 * exact.abs(), "{shown} is shown for {exact}");
}

#[test]
fn one_point_has_a_title_a_histogram_and_a_timeline() {
    let (_, page) = ran(&ECONOMY.replace("[run]", "[run]\ntimeline_s = 30"));
    assert_eq!(between(&page, "<h1>", "<"), ["Bigger harvesters"]);
    let bars = between(figure(&page, "credits_per_minute in single matches"), "<title>", " match");
    assert_eq!(bars.iter().map(|bar| bar.split(": ").last().unwrap().parse::<u32>().unwrap()).sum::<u32>(), 20);
    assert!(figure(&page, "credits_harvested over time").contains("match time (seconds)"));
}

#[test]
fn lines_and_heat_maps_show_each_points_mean_and_interval() {
    let (sandbox, page) = ran(&format!("{ECONOMY}{TWO_AXES}"));
    let heat = figure(&page, "credits_per_minute by economy.capacity and economy.ore_value");
    let lines = figure(&page, "credits_per_minute by economy.capacity");
    for row in sandbox.csv("results/s/stats.csv").iter().filter(|row| row["metric"] == "credits_per_minute") {
        let place = format!("{}, {}", row["economy.capacity"], row["economy.ore_value"]);
        for (nth, stat) in ["mean", "ci_low", "ci_high"].into_iter().enumerate() {
            assert_near(tooltip(heat, &place)[nth], number(row, stat));
            assert_near(tooltip(lines, &place)[nth], number(row, stat));
        }
    }
    assert_eq!(between(lines, "<title>", ",")[..3], ["100", "200", "400"]);
}

#[test]
fn the_interval_of_an_average_is_no_narrower_than_shared_seeds_allow() {
    let (sandbox, page) = ran(&format!("{ECONOMY}{TWO_AXES}economy.speed = [1.0, 1.01, 1.02]\n"));
    let chart = figure(&page, "credits_per_minute by economy.capacity");
    assert!(chart.contains("Averaged over <code>economy.ore_value</code>, <code>economy.speed</code>"));
    let mut by_seed = [0.0; 20];
    for row in sandbox.csv("results/s/matches.csv").iter().filter(|row| row["economy.capacity"] == "200") {
        by_seed[number(row, "seed") as usize - 1] += number(row, "credits_per_minute") / 6.0;
    }
    let mean = by_seed.iter().sum::<f64>() / 20.0;
    let exact = 2.093 * (by_seed.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 19.0 / 20.0).sqrt();
    let shown = tooltip(chart, "200");
    assert_near(shown[0], mean);
    assert!((exact..1.5 * exact).contains(&(shown[2] - shown[0])), "{shown:?} against a half-width of {exact}");
}

#[test]
fn a_metric_is_drawn_only_against_the_axes_that_change_it() {
    let sweep = "[combat]\n[sweep]\neconomy.capacity = [100, 200, 400]\ncombat.player.aim_error_deg = [0, 3, 6]\n";
    // Leaving a corner out makes the averages differ along both axes.
    let only = "[run]\nonly = \"economy.capacity + combat.player.aim_error_deg < 405\"";
    let (_, page) = ran(&format!("{}{sweep}", ECONOMY.replace("[run]", only)));
    let titles = between(&page, "<figcaption>", "<");
    let of = |metric: &str| titles.iter().filter_map(|title| title.strip_prefix(metric)).collect::<Vec<_>>();
    assert_eq!(of("credits_per_minute by "), ["economy.capacity"]);
    assert_eq!(of("ttk_s by "), ["combat.player.aim_error_deg"]);
}

#[test]
fn a_map_is_blank_where_points_were_left_out() {
    let (_, page) = ran("[economy]\nore_value = 200\nhq = { x = 0, y = 0 }\nrefineries.a = { x = 1, y = 1 }\n\
        map.rows = \"\"\"\n.......o\n...~...o\n.......o\n\"\"\"\n\
        [sweep]\neconomy.refineries.a.y = [0, 1, 2]\neconomy.refineries.a.x = [2, 3, 4]\n");
    let map = figure(&page, "first_delivery_s by economy.refineries.a.x and economy.refineries.a.y");
    let cells = between(map, "<title>", ":");
    assert_eq!(cells, ["2, 0", "3, 0", "4, 0", "2, 1", "4, 1", "2, 2", "3, 2", "4, 2"]);
    assert!(map.contains("left out"));
}

#[test]
fn a_mean_never_stands_without_its_missing_share() {
    let (sandbox, page) = awkward();
    let heat = figure(&page, "ttk_s by combat.aliens.guard.hp and rules");
    let with_gaps = sandbox.csv("results/s/summary.csv").iter().filter(|row| row["ttk_s_missing_share"] != "0").count();
    assert_eq!(between(heat, "<title>", "</title>").iter().filter(|tip| tip.ends_with("% missing")).count(), with_gaps);
    assert!(heat.contains("over 50% missing"));
    assert!(between(&page, "Highest: ", "</li>")[0].contains("missing in every match"));
}

#[test]
fn labels_stay_text() {
    let (_, page) = awkward();
    assert_eq!(page.matches("<script").count(), 1);
    assert!(page.contains("<td class=\"text\">&lt;script&gt;") && page.contains("<td class=\"text\">=1+1<"));
}

#[test]
fn its_trace_commands_replay_the_extremes() {
    let (sandbox, page) = ran(&format!("{ECONOMY}{TWO_AXES}"));
    let mut values: Vec<f64> =
        sandbox.csv("results/s/matches.csv").iter().map(|row| number(row, "credits_per_minute")).collect();
    values.sort_by(f64::total_cmp);
    let replayed = between(&page, "balance-sim trace ", "<").into_iter().take(2).map(|arguments| {
        let trace = parse_csv(&sandbox.ok(&format!("trace results/s/{arguments}")).stdout);
        number(trace.iter().find(|row| row["subject"] == "credits_per_minute").unwrap(), "value")
    });
    assert_eq!(replayed.collect::<Vec<_>>(), [values[0], values[values.len() - 1]]);
}

#[test]
fn the_same_page_comes_from_report_a_second_run_and_another_folder() {
    let (sandbox, page) = ran(&format!("{ECONOMY}{TWO_AXES}"));
    for command in ["report results/s", "run s.toml"] {
        fs::remove_file(sandbox.path(PAGE)).unwrap();
        sandbox.ok(command);
        assert!(sandbox.read(PAGE) == page, "{command}");
    }
    sandbox.ok("run results/s/scenario.toml --out elsewhere --threads 3");
    assert!(sandbox.read("elsewhere/report.html") == page);
}

#[test]
fn report_does_without_matches_but_refuses_a_changed_table() {
    let (sandbox, _) = ran(ECONOMY);
    fs::remove_file(sandbox.path("results/s/matches.csv")).unwrap();
    sandbox.ok("report results/s");
    assert!(figure(&sandbox.read(PAGE), "credits_per_minute in single matches").contains("A box holds"));
    sandbox.write("results/s/stats.csv", "point\n");
    sandbox.run("report results/s").exits(2).says("stats.csv is missing, or has changed");
    sandbox.run("report nowhere").exits(2).says("holds no results");
}

#[test]
fn a_large_sweep_stays_small_and_says_what_it_left_out() {
    let (_, page) = ran("[run]\nseeds = 1\n[combat]\n[convoy]\nminutes = 1\n[sweep]\n\
        combat.player.reaction_s = { from = 0, to = 2, count = 300 }\n\
        combat.player.aim_error_deg = { from = 0, to = 3, count = 40 }\n");
    assert!(page.len() < 5_000_000);
    for admission in ["Every 3 levels of", "come from a sample of", "of 12,000 points: the highest and lowest"] {
        assert!(page.contains(admission), "{admission}");
    }
}

#[test]
fn a_sample_is_drawn_as_a_dot_for_each_point() {
    let vary = "[sample.vary]\n\"economy.speed\" = { from = 0.5, to = 3.0 }\n\"economy.claim_ore\" = [false, true]\n";
    let (_, page) = ran(&format!("{ECONOMY}[sample]\npoints = 32\n{vary}"));
    for column in ["economy.speed", "economy.claim_ore"] {
        assert_eq!(figure(&page, &format!("credits_per_minute by {column}")).matches("<circle").count(), 32);
    }
    assert!(page.contains("it follows <code>economy.speed</code> most closely"));
}

#[test]
fn hundreds_of_metrics_over_many_axes_fit_in_five_megabytes() {
    let axes: String = (0..10).map(|axis| format!("\"external.p{axis}\" = [1, 2]\n")).collect();
    let parameters: String = (0..10).map(|axis| format!("p{axis} = 1\n")).collect();
    let sandbox = Sandbox::with(&format!("[run]\nseeds = 2\n[external]\n{parameters}[sweep]\n{axes}"));
    let program = "import json, sys\nfor line in sys.stdin:\n    asked = json.loads(line)\n    \
        total = sum(asked['params'].values()) + asked['seed']\n    \
        print(json.dumps({f'm{n}_' + 'x' * 50: total * n if total % 5 else None for n in range(1, 200)}), flush=True)";
    sandbox.write("game.py", program);
    sandbox.ok("run s.toml -- python3 game.py");
    let page = sandbox.read(PAGE);
    assert!(page.len() < 5_000_000);
    for admission in ["Only 100 of 199 metrics", "did not fit in the page", " -- YOUR_PROGRAM"] {
        assert!(page.contains(admission), "{admission}");
    }
}

#[test]
fn axes_that_only_move_together_get_a_ranking_of_points_and_no_credit() {
    let only = "[run]\nonly = \"economy.capacity * economy.harvesters == 400\"";
    let sweep = "[sweep]\neconomy.capacity = [100, 200, 400]\neconomy.harvesters = [1, 2, 4]\n";
    let (_, page) = ran(&format!("{}{sweep}", ECONOMY.replace("[run]", only)));
    let bars = figure(&page, "credits_per_minute by point");
    let means: Vec<f64> = between(bars, "<title>", ": ")
        .iter()
        .map(|point| tooltip(bars, point))
        .map(|numbers| numbers[numbers.len() - 3])
        .collect();
    assert!(means.len() == 3 && means.is_sorted_by(|a, b| a >= b), "{means:?}");
    assert!(!page.contains("moves it"));
}
