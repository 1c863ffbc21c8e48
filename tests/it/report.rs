//! The data in `report.html`. What the page makes of it is tested in a browser, by `scripts/browser-test`.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, number, parse_csv, repo};

const PAGE: &str = "results/s/report.html";
const ECONOMY: &str = "# Bigger harvesters\n[run]\nseeds = 20\n[economy]\nminutes = 3\n";
const TWO_AXES: &str = "[sweep]\neconomy.capacity = [400, 100, 200]\neconomy.ore_value = [25, 50]\n";
const MOST_BYTES: usize = 5_000_000;

struct Page {
    sandbox: Sandbox,
    text: String,
    data: Value,
}

impl Page {
    fn of(scenario: &str) -> Self {
        let sandbox = Sandbox::with(scenario);
        sandbox.ok("run s.toml");
        Self::read(sandbox)
    }

    fn read(sandbox: Sandbox) -> Self {
        let text = sandbox.read(PAGE);
        let data = serde_json::from_str(between(&text, "id=\"data\">", "</script>")).unwrap();
        Self { sandbox, text, data }
    }

    /// A packed column, with a cell for each row.
    fn cells(&self, packed: &Value) -> Vec<String> {
        let rows = self.data["rows"].as_u64().unwrap() as usize;
        packed.as_str().unwrap().split(',').cycle().take(rows).map(Into::into).collect()
    }

    fn metric(&self, name: &str) -> &Value {
        self.data["metrics"].as_array().unwrap().iter().find(|metric| metric["name"] == name).unwrap()
    }

    fn statistic(&self, metric: &str, statistic: &str) -> Vec<String> {
        self.cells(&self.metric(metric)["statistics"][statistic])
    }
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> &'a str {
    text.split_once(open).unwrap().1.split_once(close).unwrap().0
}

#[test]
fn every_statistic_is_the_csvs_own_cell() {
    let page = Page::of(&format!("{ECONOMY}{TWO_AXES}"));
    assert_eq!(between(&page.text, "<h1>", "<"), "Bigger harvesters");
    for row in page.sandbox.csv("results/s/stats.csv") {
        let index = number(&row, "point") as usize - 1;
        for statistic in ["mean", "ci_low", "ci_high", "min", "p05", "p50", "p95", "max", "min_seed", "max_seed"] {
            assert_eq!(page.statistic(&row["metric"], statistic)[index], row[statistic], "{statistic} of {row:?}");
        }
    }
}

#[test]
fn a_typical_seed_replays_a_match_next_to_the_median() {
    let page = Page::of(&format!("{ECONOMY}{TWO_AXES}"));
    let [seed, typical, median] =
        ["typical_seed", "typical", "p50"].map(|it| page.statistic("credits_per_minute", it).remove(3));
    let command = page.data["traceCommand"].as_str().unwrap().replace("POINT", "4").replace("SEED", &seed);
    let trace = parse_csv(&page.sandbox.ok(&command.replace("balance-sim trace ", "trace results/s/")).stdout);
    assert_eq!(trace.iter().find(|row| row["subject"] == "credits_per_minute").unwrap()["value"], typical);

    let distance = |value: &str| (value.parse::<f64>().unwrap() - median.parse::<f64>().unwrap()).abs();
    let matches = page.sandbox.csv("results/s/matches.csv");
    let mut at_point = matches.iter().filter(|row| row["point"] == "4");
    assert!(at_point.all(|row| distance(&row["credits_per_minute"]) >= distance(&typical)));
}

#[test]
fn a_match_is_embedded_only_if_it_still_gives_the_stored_result() {
    let page = Page::of(&format!("{ECONOMY}{TWO_AXES}"));
    let best = &page.data["replays"][0];
    assert_eq!(best["point"], 2);
    assert_eq!(best["seed"].to_string(), page.statistic("credits_per_minute", "typical_seed")[1]);

    let scenario = page.sandbox.read("results/s/scenario.toml");
    page.sandbox.write("results/s/scenario.toml", scenario.replace("minutes = 3", "minutes = 3.7"));
    page.sandbox.ok("report results/s");
    assert_eq!(Page::read(page.sandbox).data["replays"], serde_json::json!([]));
}

#[test]
fn a_placement_sweep_has_its_map_without_the_thing_placed() {
    let page = Page::of(
        "[economy]\nore_value = 200\nhq = { x = 0, y = 0 }\nrefineries.a = { x = 1, y = 1 }\n\
        map.rows = \"\"\"\n.......o\n...~...o\n.......o\n\"\"\"\n\
        [sweep]\neconomy.refineries.a.y = [0, 1, 2]\neconomy.refineries.a.x = [2, 3, 4]\n",
    );
    let backdrop = &page.data["map"]["backdrop"];
    let labels = |key: &str| backdrop[key].as_array().unwrap().iter().map(|it| it["label"].clone()).collect::<Vec<_>>();
    assert_eq!(labels("terrain"), ["water", "ore"]);
    assert_eq!(labels("landmarks"), ["hq"]);
    assert_eq!(page.data["axes"][0]["columns"][0]["own"], "1");
    assert_eq!(page.data["rows"], 8);
}

#[test]
fn labels_cannot_open_or_close_an_element() {
    let page = Page::of(&fs::read_to_string(repo("scripts/awkward.toml")).unwrap());
    assert!(!between(&page.text, "id=\"data\">", "</script>").contains('<'));
    assert!(!page.text.contains("<script>document.title"));
    assert_eq!(page.data["axes"][0]["columns"][0]["cells"][1], "<script>document.title='ran'</script>");
}

#[test]
fn the_same_page_comes_from_report_a_second_run_and_another_folder() {
    let Page { sandbox, text, .. } = Page::of(&format!("{ECONOMY}{TWO_AXES}"));
    for command in ["report results/s", "run s.toml"] {
        fs::remove_file(sandbox.path(PAGE)).unwrap();
        sandbox.ok(command);
        assert!(sandbox.read(PAGE) == text, "{command}");
    }
    sandbox.ok("run results/s/scenario.toml --out elsewhere --threads 3");
    assert!(sandbox.read("elsewhere/report.html") == text);
}

#[test]
fn report_does_without_matches_but_refuses_a_changed_table() {
    let Page { sandbox, .. } = Page::of(ECONOMY);
    fs::remove_file(sandbox.path("results/s/matches.csv")).unwrap();
    sandbox.ok("report results/s");
    assert!(sandbox.read(PAGE).contains("There is no <code>matches.csv</code>"));
    sandbox.write("results/s/stats.csv", "point\n");
    sandbox.run("report results/s").exits(2).says("stats.csv is missing, or has changed");
    sandbox.run("report nowhere").exits(2).says("holds no results");
}

#[cfg(unix)]
#[test]
fn a_link_in_the_pages_place_is_not_followed() {
    let Page { sandbox, text, .. } = Page::of(ECONOMY);
    sandbox.write("notes.txt", "mine");
    fs::remove_file(sandbox.path(PAGE)).unwrap();
    std::os::unix::fs::symlink(sandbox.path("notes.txt"), sandbox.path(PAGE)).unwrap();
    sandbox.ok("report results/s");
    assert!(sandbox.read("notes.txt") == "mine" && sandbox.read(PAGE) == text);
}

#[test]
fn a_large_sweep_keeps_a_whole_coarser_grid_and_its_best_and_worst_points() {
    let page = Page::of(
        "[run]\nseeds = 1\n[combat]\n[sweep]\ncombat.player.reaction_s = { from = 0, to = 2, count = 210 }\n\
        combat.player.aim_error_deg = { from = 0, to = 3, count = 100 }\n",
    );
    assert!(page.text.len() < MOST_BYTES && page.text.contains("of 21,000 points: the highest and lowest"));
    let summary = page.sandbox.csv("results/s/summary.csv");
    let means = page.statistic("ttk_s", "mean");
    let points: Vec<usize> = page.cells(&page.data["points"]).iter().map(|point| point.parse().unwrap()).collect();
    for ((point, mean), max) in points.iter().zip(&means).zip(page.statistic("ttk_s", "max")) {
        assert_eq!([mean, &max], [&summary[point - 1]["ttk_s"]; 2]);
    }
    let ends = |cells: Vec<&String>| {
        let values = cells.iter().filter_map(|cell| cell.parse::<f64>().ok());
        (values.clone().reduce(f64::min), values.reduce(f64::max))
    };
    assert_eq!(ends(means.iter().collect()), ends(summary.iter().map(|row| &row["ttk_s"]).collect()));

    let extra = page.data["extraRows"].as_array().unwrap();
    let on_grid: Vec<usize> =
        (0..points.len()).filter(|row| !extra.contains(&(*row).into())).map(|row| points[row] - 1).collect();
    let levels =
        |level: fn(&usize) -> usize| on_grid.iter().map(level).collect::<std::collections::BTreeSet<_>>().len();
    assert_eq!(levels(|point| point / 100) * levels(|point| point % 100), on_grid.len());
}

#[test]
fn hundreds_of_metrics_over_many_axes_fit_in_five_megabytes() {
    let axes: String = (0..10).map(|axis| format!("\"external.p{axis}\" = [1, 2]\n")).collect();
    let parameters: String = (0..10).map(|axis| format!("p{axis} = 1\n")).collect();
    let sandbox = Sandbox::with(&format!("[run]\nseeds = 1\n[external]\n{parameters}[sweep]\n{axes}"));
    let program = "import json, sys\nfor line in sys.stdin:\n    asked = json.loads(line)\n    \
        total = sum(asked['params'].values()) + asked['seed']\n    \
        print(json.dumps({f'm{n}': total * n / 7.3 for n in range(1, 500)}), flush=True)";
    sandbox.write("game.py", program);
    sandbox.ok("run s.toml -- python3 game.py");
    let page = Page::read(sandbox);
    assert!(page.text.len() < MOST_BYTES);
    assert_eq!(page.data["rows"], 1024);
    for admission in ["of 499 metrics fit in the page", "did not fit in the page", "YOUR_PROGRAM"] {
        assert!(page.text.contains(admission), "{admission}");
    }
}

#[test]
fn labels_that_grow_when_escaped_still_fit() {
    let sandbox = Sandbox::with("[run]\nseeds = 1\npoints = \"t.csv\"\n[combat]\n");
    let label = |row: usize| if row < 100 { row.to_string() } else { format!("{row}{}", "<".repeat(400)) };
    let rows: String = (0..3000).map(|row| format!("{},{}\n", label(row), 1 + row % 7)).collect();
    sandbox.write("t.csv", format!("label,combat.aliens.red.hp\n{rows}"));
    sandbox.ok("run s.toml");
    let page = Page::read(sandbox);
    assert!(page.text.len() < MOST_BYTES && page.text.contains("of 3,000 points"), "{}", page.text.len());
}
