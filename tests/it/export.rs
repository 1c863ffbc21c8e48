//! `export`. `scripts/libreoffice_test.py` opens what it writes in a spreadsheet.

use std::fs::{self, File};

use crate::sandbox::{Ran, Sandbox};

const SCENARIO: &str = r#"
[run]
seeds = 3
[combat]
[cases.rules]
"=1+1" = {}
"1.10" = { "combat.player.aim_error_deg" = 5 }
"é; <b>" = { "combat.player.aim_error_deg" = 9 }
[sweep]
"combat.player.reaction_s" = [0.25, 1.5]
"#;

fn exported(format: &str) -> Sandbox {
    let sandbox = Sandbox::with(SCENARIO);
    sandbox.ok("run s.toml --out r");
    sandbox.ok(&format!("export r --format {format}"));
    sandbox
}

/// A part of the workbook's archive.
pub fn part(sandbox: &Sandbox, name: &str) -> String {
    let script = "import sys, zipfile; sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read(sys.argv[2]))";
    let mut python = sandbox.program("python3");
    Ran::of(python.args(["-c", script]).arg(sandbox.path("r/results.xlsx")).arg(format!("xl/{name}.xml")))
        .exits(0)
        .stdout
}

#[test]
fn semicolon_files_differ_only_in_their_separators_and_decimal_marks() {
    let sandbox = exported("csv-semicolon");
    let read = |name: &str, delimiter| {
        let file = File::open(sandbox.path(name)).unwrap();
        let reader = csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(file);
        reader.into_deserialize().map(Result::unwrap).collect::<Vec<Vec<String>>>()
    };
    for table in ["summary", "stats", "matches"] {
        let mut expected = read(&format!("r/{table}.csv"), b',');
        expected[1..].iter_mut().flat_map(|row| &mut row[2..]).for_each(|cell| *cell = cell.replace('.', ","));
        assert_eq!(read(&format!("r/{table}.semicolon.csv"), b';'), expected);
    }
    let summary = sandbox.read("r/summary.semicolon.csv");
    assert!(summary.starts_with("\u{feff}point;rules;") && summary.contains("\r\n1;'=1+1;0,25;3;"));
}

#[test]
fn the_workbook_has_real_numbers_and_labels_that_stay_text() {
    let sandbox = exported("xlsx");
    let names = part(&sandbox, "workbook");
    for sheet in ["summary", "charts", "statistics", "matches", "scenario"] {
        assert!(names.contains(&format!("<sheet name=\"{sheet}\"")), "{sheet}");
    }
    let summary = part(&sandbox, "worksheets/sheet1");
    for feature in ["<c r=\"C2\"><v>0.25</v>", "state=\"frozen\"", "<autoFilter", "<colorScale>"] {
        assert!(summary.contains(feature), "{feature}");
    }
    assert!(!summary.contains("<f>"));
    let words = part(&sandbox, "sharedStrings");
    assert!(words.contains("<t>=1+1</t>") && words.contains("<t>1.10</t>"));
    assert!(part(&sandbox, "charts/chart1").contains("summary!$E$6:$E$7"));
}

#[test]
fn large_sheets_that_are_filled_in_parallel_keep_their_order_and_formats() {
    let sandbox = Sandbox::with(
        "[run]\nseeds = 14\n[economy]\nminutes = 1\n[cases.rules]\n'=1+1' = {}\n\
         [sweep]\neconomy.capacity = { from = 1, to = 1000, step = 1 }",
    );
    sandbox.ok("run s.toml --out r");
    sandbox.ok("export r");
    // The statistics and the matches come after the summary and its charts.
    for (sheet, rows) in [("worksheets/sheet3", 13_001), ("worksheets/sheet4", 14_001)] {
        let sheet = part(&sandbox, sheet);
        assert_eq!(sheet.matches("<row ").count(), rows);
        assert!(sheet.contains(r#"<c r="A1" s="1" t="inlineStr"><is><t>point</t>"#));
        assert!(sheet.contains(r#"<c r="B2" s="2" t="inlineStr"><is><t>=1+1</t>"#));
    }
}

#[test]
fn a_table_too_long_for_a_sheet_is_left_out_whole() {
    let sandbox = Sandbox::with("[run]\nseeds = 1048576\n[convoy]\nminutes = 1\n");
    sandbox.ok("run s.toml --out r");
    sandbox.ok("export r --format xlsx").says("a sheet holds 1,048,576 rows").says("All of it is in matches.csv");
    assert_eq!(part(&sandbox, "worksheets/sheet4").matches("<c ").count(), 1);
    assert!(part(&sandbox, "sharedStrings").contains("All of it is in matches.csv"));
}

#[test]
fn an_export_is_replaced_or_removed_only_while_it_is_as_written() {
    let sandbox = exported("csv-semicolon");
    sandbox.ok("export r --format csv-semicolon");
    sandbox.write("r/stats.semicolon.csv", "my notes");
    let before = sandbox.files("r");
    sandbox.run("export r --format csv-semicolon").exits(2).says("stats.semicolon.csv has been edited");
    sandbox.ok("run s.toml --out r").says("already holds this run");
    assert_eq!(sandbox.files("r"), before);

    sandbox.ok("run s.toml --out r --overwrite");
    assert!(!sandbox.path("r/summary.semicolon.csv").exists());
    assert_eq!(sandbox.read("r/stats.semicolon.csv"), "my notes");
    sandbox.run("export r --format csv-semicolon").exits(2).says("is not one of this tool's files");
}

#[test]
fn a_changed_table_is_refused_and_deleted_matches_are_done_without() {
    let sandbox = exported("xlsx");
    fs::remove_file(sandbox.path("r/matches.csv")).unwrap();
    sandbox.ok("export r --format xlsx");
    assert!(!part(&sandbox, "workbook").contains("<sheet name=\"matches\""));
    sandbox.write("r/summary.csv", "point\n1\n");
    for format in ["xlsx", "csv-semicolon"] {
        sandbox.run(&format!("export r --format {format}")).exits(2).says("summary.csv is missing, or has changed");
    }
}

#[test]
fn the_workbook_has_the_matrices() {
    let sandbox = exported("xlsx");
    assert!(part(&sandbox, "workbook").contains("<sheet name=\"matrices\""));
    let words = part(&sandbox, "sharedStrings");
    assert!(words.contains("ttk_s by combat.player.reaction_s (rows) and rules (columns)"), "{words}");
    let best = &sandbox.csv("r/summary.csv")[0]["ttk_s"];
    assert!(part(&sandbox, "worksheets/sheet3").contains(&format!("<v>{best}</v>")));
}

#[test]
fn the_folder_of_every_study_is_exported() {
    let scenario = "[run]\nseeds = 400\n[combat]\n[tune.vary]\n'combat.player.reaction_s' = { from = 0.1, to = 3.0 }\n\
        [[tune.targets]]\nmetric = 'ttk_s'\nmin = 0.1\n";
    let sandbox = Sandbox::with(scenario);
    sandbox.ok("run s.toml --out a");
    sandbox.ok("run s.toml --out b --set combat.player.reaction_s=2");
    for (command, table) in
        [("compare a b", "compare"), ("tune s.toml", "trials"), ("sensitivity s.toml", "sensitivity")]
    {
        sandbox.ok(&format!("{command} --out r"));
        sandbox.ok("export r");
        assert!(part(&sandbox, "workbook").contains(&format!("<sheet name=\"{table}\"")), "{table}");
        assert!(part(&sandbox, "worksheets/sheet1").contains("<v>"));
        sandbox.ok("export r --format csv-semicolon");
        let [plain, semicolon] = ["csv", "semicolon.csv"].map(|ending| sandbox.read(&format!("r/{table}.{ending}")));
        assert_eq!(plain.lines().count(), semicolon.lines().count());
        fs::remove_dir_all(sandbox.path("r")).unwrap();
    }
}

#[test]
fn text_is_cut_to_a_cell_in_utf16_units() {
    let sandbox = Sandbox::with(&format!("# {}\n[run]\nseeds = 1\n[combat]\n", "🐉".repeat(20_000)));
    sandbox.ok("run s.toml --out r");
    sandbox.ok("export r");
    assert!(part(&sandbox, "sharedStrings").contains(&format!("# {}...<", "🐉".repeat(16_381))));
}

#[test]
#[cfg(unix)]
fn an_unfinished_run_is_exported_and_marked() {
    // The game interrupts the run that plays it, at the last point.
    let game = "import json, os, signal, sys, time\nfor line in sys.stdin:\n    request = json.loads(line)\n    \
        if request['params']['x'] == 3 and request['seed'] == 40:\n        \
        os.kill(os.getppid(), signal.SIGINT)\n        time.sleep(1)\n    \
        print(json.dumps({'gold': request['seed']}), flush=True)\n";
    let sandbox = Sandbox::with("[run]\nseeds = 40\n[external]\nx = 1\n[sweep]\n'external.x' = [1, 2, 3, 4]\n");
    sandbox.write("game.py", game);
    sandbox.run("run s.toml --out r --threads 1 -- python3 game.py").exits(130);
    sandbox.ok("export r").says("These results are partial");
    assert!(part(&sandbox, "workbook").contains("<sheets><sheet name=\"partial\""));
    assert!(part(&sandbox, "sharedStrings").contains("of its 4 points"));
    sandbox.ok("export r --format csv-semicolon");
    assert!(sandbox.read("r/summary.partial.semicolon.csv").contains("\r\n1;1;40;20,5"));
}
