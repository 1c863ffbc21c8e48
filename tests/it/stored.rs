//! What users stored with each format version still opens. The files in `tests/stored/` are never rewritten.

use crate::sandbox::{Sandbox, repo};

fn copy_of(format: &str) -> Sandbox {
    let (sandbox, stored) = (Sandbox::new(), repo("tests/stored").join(format));
    for name in sandbox.files(stored.to_str().unwrap()).keys() {
        sandbox.write(name, std::fs::read(stored.join(name)).unwrap());
    }
    sandbox
}

fn assert_same_tables(sandbox: &Sandbox, [first, second]: [&str; 2], tables: &[&str]) {
    for table in tables {
        assert_eq!(sandbox.read(&format!("{first}/{table}")), sandbox.read(&format!("{second}/{table}")), "{table}");
    }
}

/// The report and both exports hold the stored figures of `metric`.
fn assert_shown(sandbox: &Sandbox, metric: &str) {
    use calamine::{DataType, Reader};
    let mean = sandbox.csv("run/summary.csv")[1][metric].clone();
    sandbox.ok("report run");
    let page = sandbox.read("run/report.html");
    assert!(page.contains(metric) && page.contains(&mean[..mean.len().min(4)]), "the report lacks {mean}");
    sandbox.ok("export run --format csv-semicolon");
    assert!(sandbox.read("run/summary.semicolon.csv").contains(&format!(";{};", mean.replace('.', ","))));
    sandbox.ok("export run --format xlsx");
    let sheet =
        calamine::open_workbook_auto(sandbox.path("run/results.xlsx")).unwrap().worksheet_range("summary").unwrap();
    let column = sheet.rows().next().unwrap().iter().position(|cell| cell.get_string() == Some(metric)).unwrap();
    assert_eq!(sheet[(2, column)].as_f64(), mean.parse().ok());
}

#[test]
fn format_1_opens_whole() {
    let sandbox = copy_of("format-1");
    assert_shown(&sandbox, "delivered_per_minute");
    sandbox.ok("merge shard-1 shard-2 --out merged");
    assert_same_tables(&sandbox, ["merged", "run"], &["matches.csv", "summary.csv", "stats.csv", "timeline.csv"]);
    sandbox.ok("run run/scenario.toml --out today");
    assert_same_tables(&sandbox, ["today", "run"], &["matches.csv", "summary.csv", "timeline.csv"]);
    sandbox.ok("compare run today").prints("at 2 points");
    sandbox.ok("check s.toml");
}

#[test]
fn format_1_of_an_outside_program_opens_whole() {
    let sandbox = copy_of("format-1-outside");
    assert_shown(&sandbox, "hp_left");
    sandbox.ok("merge shard-1 shard-2 --out merged");
    assert_same_tables(&sandbox, ["merged", "run"], &["matches.csv", "summary.csv", "stats.csv"]);
    sandbox.ok("report unfinished");
    let results = balance_sim::Simulator::default().read(sandbox.path("unfinished")).unwrap();
    assert!(!results.finished && results.matches == 5, "{results:?}");
}
