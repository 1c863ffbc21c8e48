//! `check`: design bands, baselines, and the reports for CI.

mod files;
mod noise;
mod outside;
mod relative;

use crate::sandbox::{Ran, Sandbox, column, parse_csv};

const GATE: &str = "[check]\nbaseline = \"base.csv\"\n";
const SMALL: &str = "[run]\nseeds = 40\n[economy]\nminutes = 3\n[sweep]\neconomy.capacity = [100, 200]\n";
/// In so short a match some harvesters never come home, so `first_delivery_s` is often missing.
const SHORT: &str = "[run]\nseeds = 100\n[economy]\nminutes = 0.7\n";

fn blessed(scenario: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!("{scenario}{GATE}"));
    sandbox.ok("check s.toml --bless");
    sandbox
}

fn band(scenario: &str, keys: &str) -> Ran {
    Sandbox::with(&format!("{scenario}[[expect]]\n{keys}\n")).run("check s.toml")
}

/// The arguments of the first `trace` command in some output.
fn trace_arguments(output: &str) -> &str {
    let line = output.lines().find(|line| line.contains(" trace ")).expect("a trace command");
    &line[line.find(" trace ").unwrap()..]
}

#[test]
fn an_unchanged_scenario_passes_at_any_thread_count() {
    let sandbox = blessed(SMALL);
    let baseline = sandbox.read("base.csv");
    for threads in [1, 2, 7] {
        sandbox.ok(&format!("check s.toml --set check.tolerance=0 --overwrite --threads {threads}")).prints("PASS");
        sandbox.ok(&format!("check ./s.toml --bless --out elsewhere --overwrite --threads {threads}"));
        assert_eq!(sandbox.read("base.csv"), baseline);
    }
}

#[test]
fn a_three_percent_cut_in_speed_fails_and_says_why() {
    let sandbox = blessed("[run]\nseeds = 1000\n[economy]\n");
    let baseline = sandbox.read("base.csv");
    let ran = sandbox.run("check s.toml --set economy.speed=0.97").exits(1);
    let ran = ran.prints("economy.speed: was 1.0, now 0.97").prints("--set 'economy.speed=0.97' --bless");
    let (_, told) = ran.stdout.split_once("credits_per_minute moved by more than 1%\n").unwrap();
    let finding = told.lines().next().unwrap();
    assert!(
        finding.contains("point 1: was ") && finding.contains("(-") && finding.ends_with("beyond seed noise"),
        "{told}"
    );
    assert_eq!(sandbox.read("base.csv"), baseline, "only --bless writes it");

    let quoted = told.split_once("now gives ").unwrap().1.split_once(':').unwrap().0.parse::<f64>().unwrap();
    let replayed = parse_csv(&sandbox.ok(trace_arguments(told)).stdout);
    let income = replayed.iter().find(|row| row["subject"] == "credits_per_minute").unwrap();
    assert_eq!(crate::sandbox::number(income, "value"), quoted);
}

#[cfg(unix)]
#[test]
fn a_change_in_the_rules_alone_fails() {
    let sandbox = Sandbox::with(&format!("[run]\nseeds = 20\n[external]\narmour = 3\n{GATE}"));
    let rules = |damage| format!("while read -r line; do echo '{{\"damage\": {damage}}}'; done\n");
    sandbox.write("my rules.sh", rules(10));
    sandbox.ok("check s.toml --bless -- sh 'my rules.sh'");
    sandbox.ok("check s.toml -- sh 'my rules.sh'");
    sandbox.write("my rules.sh", rules(11));
    let ran = sandbox.run("check s.toml -- sh 'my rules.sh'").exits(1);
    let ran = ran.prints("No parameter differs").prints("was 10, now 11 (+10%)");
    sandbox.ok(trace_arguments(&ran.stdout)).prints("damage,,,,11");
}

#[test]
fn one_cause_prints_a_page_however_many_points_it_moves() {
    let sandbox =
        blessed("[run]\nseeds = 2\n[economy]\n[sweep]\neconomy.capacity = { from = 101, to = 400, step = 1 }\n");
    let ran = sandbox.run("check s.toml --set economy.speed=0.5").exits(1).prints("of 300 points");
    assert!(ran.stdout.lines().count() < 120, "{}", ran.stdout);
}

#[test]
fn points_and_metrics_that_come_or_go_fail() {
    let sandbox = blessed(SMALL);
    let check = |scenario: String| {
        sandbox.write("s.toml", scenario + GATE);
        sandbox.run("check s.toml")
    };
    check(SMALL.replace("[100, 200]", "[200, 100]")).exits(0);
    check(SMALL.replace("[100, 200]", "[200]")).exits(1).prints("1 point went").prints("economy.capacity = 100");
    check(SMALL.replace("[100, 200]", "[100, 200, 200]")).exits(1).prints("1 point came");
    check(format!("{SMALL}[derived]\ntwice = \"2 * deliveries\"\n")).exits(1).prints("1 metric came");
    sandbox.ok("check s.toml --bless");
    check(SMALL.into()).exits(1).prints("1 metric went").prints("twice");
}

#[test]
fn what_cannot_be_checked_is_refused_before_anything_is_written() {
    let expect = |keys: &str| format!("[[expect]]\nmetric = \"deliveries\"\n{keys}\n");
    let cases = [
        (String::new(), "nothing to check"),
        ("[check]\n".into(), "names no baseline"),
        (GATE.into(), "there is no baseline at base.csv"),
        (format!("{GATE}tolerances = {{ overflw = 3 }}"), "did you mean `overflow`?"),
        ("[check]\nbaseline = \"s.toml\"".into(), "is not a baseline"),
        (expect(""), "has no bounds"),
        (expect("max = inf"), "expected a number"),
        (expect("min = 2\nmax = 1"), "above its `max`"),
        (expect("goal = \"max\""), "unknown key `expect.1.goal`"),
        (expect("stat = \"missing_share\"\nmax = 5"), "5% is 0.05"),
        (expect("min = 0\nwhere = { economy.capacity = [100, 150] }"), "`150` selects no point"),
        (expect("min = 0\nwhere = { economy.capacity = [] }"), "selects no point"),
        (expect("min = 0\nwhere = { economy.speed = 1 }"), "is not an axis"),
        (expect("min = 0").replace("deliveries", "delivery"), "did you mean `deliveries`?"),
    ];
    for (gate, message) in cases {
        let sandbox = Sandbox::with(&format!("{SMALL}{gate}"));
        sandbox.run("check s.toml --junit j.xml").exits(2).says(message);
        assert_eq!(sandbox.files(".").len(), 1, "{message}");
    }
}

#[test]
fn other_seeds_than_the_baselines_are_refused() {
    let sandbox = blessed(SMALL);
    sandbox.run("check s.toml --seeds 39").exits(2).says("40 seeds from 1, and this check would play 39 seeds from 1");
    sandbox.run("check s.toml --set run.first_seed=2").exits(2).says("40 seeds from 2");
}

#[test]
fn a_precision_does_not_cut_the_check_short() {
    let sandbox =
        blessed(&SMALL.replace("seeds = 40", "seeds = 300\nprecision = { metric = \"deliveries\", within = \"90%\" }"));
    assert_eq!(column(&sandbox.csv("results/s.check/summary.csv"), "matches"), ["300", "300"]);
}

#[test]
fn run_refuses_a_misspelt_gate_and_judges_nothing() {
    Sandbox::with(&format!("{SMALL}[check]\ntolerence = 1")).run("run s.toml").exits(2).says("`tolerance`");
    Sandbox::with(&format!("{SMALL}[expect]\nmetric = \"x\"")).run("run s.toml").exits(2).says("[[expect]]");
    Sandbox::with(&format!("{SMALL}{GATE}[[expect]]\nmetric = \"deliveries\"\nmax = 0")).ok("run s.toml");
}

#[test]
fn a_band_holds_its_statistic_where_it_selects() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.ok("run s.toml");
    let stats = sandbox.csv("results/s/stats.csv");
    let row = stats.iter().find(|row| row["point"] == "2" && row["metric"] == "credits_per_minute").unwrap();
    for stat in ["mean", "min", "p05", "p50", "p95", "max"] {
        let keys = format!("metric = \"credits_per_minute\"\nstat = \"{stat}\"\nmin = {0}\nmax = {0}", row[stat]);
        band(SMALL, &format!("{keys}\nwhere = {{ \"economy.capacity\" = 200.0 }}")).exits(0);
    }
    let keys = format!("metric = \"credits_per_minute\"\nmin = {}", row["mean"]);
    let ran = band(SMALL, &keys).exits(1).prints("at 1 of 2 points").prints("point 1 (economy.capacity = 100)");
    ran.prints(" is below ").prints("gives the lowest");
}

#[test]
fn a_band_does_not_pass_on_the_survivors() {
    let wide = "metric = \"first_delivery_s\"\nmax = 1000\n";
    let cap =
        |most| format!("{wide}[[expect]]\nmetric = \"first_delivery_s\"\nstat = \"missing_share\"\nmax = {most}\n");
    band(SHORT, wide).exits(1).prints("missing_share").prints("has no value");
    band(SHORT, &cap(0.99)).exits(0);
    band(SHORT, &cap(0.01)).exits(1).prints("failed 1 of 2");
    let swept = format!("{SHORT}[sweep]\neconomy.ore_value = [50, 51]\n");
    band(&swept, &format!("{}where = {{ economy.ore_value = 50 }}", cap(0.99))).exits(1).prints("at 1 of 2 points");
    band(SHORT, &cap(1.0).replacen("max", "stat = \"max\"\nmax", 1)).exits(1).prints("it has no max");
}

#[test]
fn editing_a_band_reuses_the_matches() {
    let sandbox = blessed(SMALL);
    let before = sandbox.files("results");
    sandbox.write("s.toml", format!("{SMALL}{GATE}[[expect]]\nmetric = \"deliveries\"\nmax = 0"));
    sandbox.run("check s.toml").exits(1);
    sandbox.run("check s.toml --bless").exits(1).says("Wrote the baseline");
    assert_eq!(sandbox.files("results"), before);
}

#[test]
fn tolerances_are_percent_of_a_mean_points_of_a_share_or_absolute() {
    let check = |was: &str, now: &str, tolerance: &str| {
        let scenario = |formula| format!("{SHORT}[derived]\nx = \"{formula}\"\n");
        let sandbox = blessed(&scenario(was));
        sandbox.write("s.toml", format!("{}{GATE}{tolerance}", scenario(now)));
        sandbox.run("check s.toml")
    };
    check("50", "50.5", "").exits(0);
    check("50", "50.51", "").exits(1).prints("+1.02%");
    check("-50", "-51", "tolerances = { x = \"2%\" }").exits(0);
    check("0", "0.001", "tolerance = \"50%\"").exits(1).prints("+0.001 from zero");
    check("0", "0.001", "tolerances = { x = 0.01 }").exits(0);
    let gappy = "1 + 0 * first_delivery_s";
    check("1", gappy, "tolerances = { x = 5 }")
        .exits(1)
        .prints("x_missing_share moved by more than 1 percentage point");
    check("1", gappy, "tolerances = { x_missing_share = \"99%\" }").exits(0);
    check("1", "1 / 0", "tolerance = \"100%\"").exits(1).prints("now missing in every match");
}

#[test]
fn a_baseline_survives_a_windows_checkout() {
    let sandbox = blessed(SMALL);
    sandbox.write("base.csv", format!("\u{feff}{}", sandbox.read("base.csv").replace('\n', "\r\n")));
    sandbox.ok("check s.toml");
    sandbox.run("check s.toml --set economy.capacity=200 --set economy.speed=2").exits(1).prints("deliveries moved");
}

#[test]
fn a_damaged_baseline_never_passes() {
    let sandbox = blessed(SMALL);
    let whole = sandbox.read("base.csv");
    let lines: Vec<&str> = whole.split_inclusive('\n').collect();
    for line in (0..lines.len()).filter(|&line| !lines[line].starts_with("parameter")).step_by(2) {
        for text in [lines[..line].concat(), [&lines[..line], &lines[line + 1..]].concat().concat()] {
            sandbox.write("base.csv", text);
            let ran = sandbox.run("check s.toml");
            assert!(matches!(ran.code, Some(1 | 2)), "without line {line}: {ran:?}");
        }
    }
    sandbox.write("base.csv", whole.replacen("deliveries,", "deliveries,NaN", 1));
    sandbox.run("check s.toml").exits(2).says("not a number");
    sandbox.write("base.csv", whole.replacen("metric,", "<<<<<<< HEAD\nmetric,", 1));
    sandbox.run("check s.toml").exits(2).says("is a merge unfinished?");
    sandbox.ok("check s.toml --bless");
    assert_eq!(sandbox.read("base.csv"), whole);
}

#[test]
fn no_file_of_the_users_is_written_over() {
    let sandbox = blessed(SMALL);
    sandbox.run("check s.toml --markdown ./base.csv").exits(2);
    sandbox.run("check s.toml --junit s.toml").exits(2);
    let later = sandbox.read("base.csv").replace("baseline,2,", "baseline,3,");
    for (text, message) in [("name,hp\ntank,400\n", "is not a baseline"), (&later, "upgrade the tool")] {
        sandbox.write("base.csv", text);
        sandbox.run("check s.toml --bless").exits(2).says(message);
        assert_eq!(sandbox.read("base.csv"), text);
    }
}

#[test]
fn labels_stay_text_in_the_baseline_and_the_reports() {
    let cases = "[cases.\"=axis\"]\n\"=1+1\" = {}\n\"<script>@me\\uFFFF\" = {}\n\"a|b `c`\\n[d](e)\" = {}\n";
    let sandbox = blessed(&format!("{SHORT}{cases}"));
    assert!(sandbox.csv("base.csv").iter().flat_map(|row| row.values()).all(|cell| !cell.starts_with(['=', '@', '+'])));
    let reports = "--junit out/j.xml --markdown out/m.md";
    sandbox.ok(&format!("check s.toml {reports}"));
    assert!(sandbox.read("out/j.xml").contains("failures=\"0\"") && sandbox.read("out/m.md").contains("passed"));

    sandbox.run(&format!("check s.toml --set economy.speed=2 {reports}")).exits(1);
    let (xml, markdown) = (sandbox.read("out/j.xml"), sandbox.read("out/m.md"));
    assert!(
        xml.contains("<failure")
            && xml.contains("&lt;script&gt;")
            && !xml.contains("<script")
            && !xml.contains('\u{ffff}'),
        "{xml}"
    );
    assert!(
        markdown.contains("&lt;script&gt;\\@\u{2060}me") && markdown.contains(r"a\|b \`c\` \[d\](e)"),
        "{markdown}"
    );
    let mut rows = markdown.lines().filter(|line| line.starts_with('|'));
    assert!(rows.all(|row| row.replace("\\|", "").matches('|').count() == 3), "{markdown}");
}

#[test]
fn blessing_a_variant_leaves_the_baseline_that_it_inherits() {
    let sandbox = Sandbox::with("[convoy]\n[check]\nbaseline = 'b.csv'");
    sandbox.write("variant.toml", "extends = 's.toml'\n[convoy]\nminutes = 500");
    sandbox.ok("check s.toml --bless");
    sandbox.run("check variant.toml --bless").exits(2).says("extends");
    sandbox.ok("check s.toml");
    sandbox.ok("check variant.toml --bless --set check.baseline=variant.csv");
}
