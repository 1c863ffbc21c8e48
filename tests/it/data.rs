//! `[data]` and `[computed]`: the game's own files, and how their cells reach the models.

use std::io::{Cursor, Write};

use serde_json::{Value as Json, json};

use crate::sandbox::{Ran, Sandbox, column};

const MONSTERS: &str = "Name,HP,Radius,Notes\nImp,6,20,fast\nOgre,40,48,\"big, slow\"\n";
const INTO_COMBAT: &str = r#"
    [run]
    seeds = 3
    [data.monsters]
    file = "m.csv"
    into = "combat.aliens"
    columns = { radius = "Radius / 32" }
    [derived]
    hp = "combat.aliens.Imp.hp"
    radius = "combat.aliens.Imp.radius"
"#;

/// A worker that notes each request.
const ECHO: &str =
    r#"--threads 1 -- sh -c 'while read -r line; do printf "%s\n" "$line" >> heard; echo "{\"x\":1}"; done'"#;

fn monsters(more: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!("{INTO_COMBAT}\n{more}"));
    sandbox.write("m.csv", MONSTERS);
    sandbox
}

/// The cells of some columns of the summary, a column a line.
#[track_caller]
fn played(sandbox: &Sandbox, options: &str, columns: &[&str]) -> Vec<String> {
    sandbox.ok(&format!("run s.toml --out o --overwrite {options}"));
    sandbox.ok("run o/scenario.toml --out again --overwrite");
    assert_eq!(sandbox.read("o/matches.csv"), sandbox.read("again/matches.csv"), "the saved scenario differs");
    columns.iter().map(|name| column(&sandbox.csv("o/summary.csv"), name).join(" ")).collect()
}

#[test]
fn a_path_finds_its_column_in_any_letter_case() {
    let sandbox = monsters("[sweep]\n'data.monsters.Imp.HP' = [7, 9]");
    sandbox.write("m.csv", MONSTERS.replace("Name,HP,Radius", "name,hp,RADIUS"));
    assert_eq!(played(&sandbox, "--set data.monsters.Imp.Radius=16", &["hp", "radius"]), ["7 9", "0.5 0.5"]);
}

fn into_external(file: &str, bytes: impl AsRef<[u8]>, keys: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!("[run]\nseeds = 1\n[data.t]\nfile = '{file}'\ninto = 'external.t'\n{keys}"));
    sandbox.write(file, bytes);
    sandbox
}

/// The different sets of parameters that an outside program is sent, as JSON text, in order of that text.
#[track_caller]
fn requests(sandbox: &Sandbox, options: &str) -> Vec<String> {
    let _ = std::fs::remove_file(sandbox.path("heard"));
    sandbox.ok(&format!("run s.toml --out o --overwrite {options} {ECHO}"));
    let params = |line: &str| serde_json::from_str::<Json>(line).unwrap()["params"].to_string();
    sandbox.read("heard").lines().map(params).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[track_caller]
fn sent(file: &str, bytes: impl AsRef<[u8]>, keys: &str) -> Json {
    serde_json::from_str::<Json>(&requests(&into_external(file, bytes, keys), "")[0]).unwrap()["t"].take()
}

#[track_caller]
fn refused(file: &str, bytes: impl AsRef<[u8]>, keys: &str) -> Ran {
    into_external(file, bytes, keys).run(&format!("run s.toml {ECHO}")).exits(2)
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn ods(rows: &str) -> Vec<u8> {
    let content =
        format!("<office:spreadsheet><table:table table:name=\"Units\">{rows}</table:table></office:spreadsheet>");
    let mimetype = b"application/vnd.oasis.opendocument.spreadsheet";
    zip(&[("mimetype", mimetype), ("META-INF/manifest.xml", b"<manifest/>"), ("content.xml", content.as_bytes())])
}

/// A workbook whose second sheet, `Units`, has a title and then these rows from column B.
pub fn xlsx(rows: &[Json]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().set_hidden(true).write(0, 0, "Read me").unwrap();
    let sheet = workbook.add_worksheet().set_name("Units").unwrap().set_active(true);
    sheet.write(0, 0, "Units, version 2").unwrap();
    for (row, cells) in (2..).zip(rows) {
        for (column, cell) in (1..).zip(cells.as_array().unwrap()) {
            match cell {
                Json::Number(number) => sheet.write(row, column, number.as_f64()),
                Json::Bool(flag) => sheet.write(row, column, *flag),
                text => sheet.write(row, column, text.as_str()),
            }
            .unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn rows_play_exactly_as_the_same_values_written_by_hand() {
    let sweep = "[sweep]\n'combat.enemies' = ";
    let from_data = monsters(&format!("{sweep}{{ names = 'data.monsters' }}"));
    from_data.ok("run s.toml --out o").says("are passed over: Notes");
    let by_hand = Sandbox::with(&format!(
        "[run]\nseeds = 3\n[combat.aliens]\nImp = {{ hp = 6, radius = 0.625 }}\nOgre = {{ hp = 40, radius = 1.5 }}\n\
         {sweep}[{{ Imp = 1 }}, {{ Ogre = 1 }}]\n{}",
        &INTO_COMBAT[INTO_COMBAT.find("[derived]").unwrap()..]
    ));
    by_hand.ok("run s.toml --out o");
    assert_eq!(from_data.read("o/matches.csv"), by_hand.read("o/matches.csv"));
    assert_eq!(from_data.read("o/inputs/m.csv"), MONSTERS);
}

#[test]
fn a_cell_is_swept_and_set_in_the_files_own_units() {
    let swept = monsters("[sweep]\n'data.monsters.Imp.Radius' = [16, 64]\n'data.monsters.*.HP' = { times = [1, 1.5] }");
    assert_eq!(played(&swept, "", &["hp", "radius"]), ["6 9 6 9", "0.5 0.5 2 2"]);
    assert_eq!(played(&swept, "--set data.monsters.Imp.Radius=8", &["hp", "radius"]), ["6 9", "0.25 0.25"]);
    assert_eq!(played(&swept, "--set combat.aliens.Imp.hp=2", &["hp", "radius"]), ["2 2 2 2", "0.5 0.5 2 2"]);
    swept
        .run("run s.toml --set 'sweep.data.monsters.Imp.Radius=[0]'")
        .exits(2)
        .says("`combat.aliens.Imp.radius`: expected");
    swept
        .run("run s.toml --set 'sweep.combat.aliens.Imp.hp=[3]'")
        .exits(2)
        .says("vary either the cell or the parameter");
}

#[test]
fn a_value_in_the_section_overrides_the_data_unless_it_is_inherited() {
    let sandbox = monsters("[combat.aliens.Imp]\nhp = 3\n[sweep]\n'data.monsters.Imp.Radius' = [16]");
    assert_eq!(played(&sandbox, "", &["hp", "radius"]), ["3", "0.5"]);
    sandbox.run("run s.toml --set data.monsters.Imp.HP=9").exits(2).says("reaches no model");
    sandbox.write("base.toml", "[combat.aliens.Imp]\nhp = 3");
    sandbox.write("s.toml", format!("extends = 'base.toml'\n{INTO_COMBAT}"));
    assert_eq!(played(&sandbox, "", &["hp"]), ["6"]);
    sandbox.write("base.toml", format!("{INTO_COMBAT}\n[set]\n'data.monsters.Imp.HP' = 10"));
    sandbox.write("s.toml", "extends = 'base.toml'\n[sweep]\n'data.monsters.Imp.HP' = { times = [1, 2] }");
    assert_eq!(played(&sandbox, "", &["hp"]), ["10 20"]);
}

#[test]
fn a_mistake_names_the_cell_and_the_cause() {
    for (table, message) in [
        ("Name,HP,Radius\nImp,6,20\nOgre,lots,48", "row 3, column 2: `combat.aliens.Ogre.hp`: expected a whole number"),
        ("Name,HP,Radius\nImp,6,wide", "row 2, column 3: `combat.aliens.Imp.radius`: expected a number, found `wide`"),
        ("Name;HP;Radius\nImp;1.200;20", "row 2, column 2: `HP`: `1.200` is ambiguous"),
        ("Name,HP,Radius\nImp,#REF!,20", "`#REF!` is an error in the spreadsheet"),
        ("Name,HP,Radius\nImp,6,0,5", "row 2, column 4: this cell has no name above it"),
        ("Name,HP,Radius,Grith\nImp,6,20,1", "looks like a misspelling of `girth`"),
        ("Name,HP,Radius,hp\nImp,6,20,7", "two columns match `hp`"),
        ("HP,Name,Radius\n6,Imp,20", "say which column has the names"),
        ("Name,HP,Size\nImp,6,20", "there is no column `Radius`"),
        ("Name,HP,Radius\n", "has no rows"),
    ] {
        let sandbox = monsters("");
        sandbox.write("m.csv", table);
        sandbox.run("run s.toml").exits(2).says(message);
    }
    monsters("[sweep]\n'data.monsters.Imp.Notes' = ['a']").run("run s.toml").exits(2).says("reaches no model");
    monsters("[sweep]\n'data.monsters.Imps.HP' = [1]").run("run s.toml").exits(2).says("did you mean `Imp`?");
    let workbook = monsters("");
    workbook.write("m.xlsx", xlsx(&[json!(["Name", "HP", "Radius"]), json!(["Imp", 6.5, 20])]));
    workbook.run("run s.toml --set data.monsters.file=m.xlsx").exits(2).says("m.xlsx").says("sheet Units, cell C4");
}

#[test]
fn rows_named_by_the_wrong_column_get_a_hint_to_set_key() {
    let sandbox = Sandbox::with(
        "[data.m]\nfile = 'm.csv'\ninto = 'combat.aliens'\n[sweep]\n'combat.enemies' = { names = 'data.m' }",
    );
    sandbox.write("m.csv", "Sprite,Name,HP\nimp.png,Imp,6\n");
    sandbox.run("run s.toml").exits(2).says("a row is named `imp.png`").says("with `key`, under [data.m]");
    sandbox.ok("run s.toml --seeds 1 --set data.m.key=Name");
}

#[test]
fn every_format_gives_an_outside_program_the_same_typed_columns() {
    let expected = json!({
        "Imp": { "name": "Imp", "hp": 1200, "dmg/shot": 1.125, "flies": true, "id": "007" },
        "Mk. II": { "name": "Mk. II", "dmg/shot": 2.0, "flies": false, "id": "12" },
    });
    let rows = [
        json!(["name", "hp", "dmg/shot", "flies", "id"]),
        json!(["Imp", 1200, 1.125, true, "007"]),
        json!(["Mk. II", null, 2, false, "12"]),
    ];
    let ods_cell = |cell: &Json| match cell {
        Json::Number(number) => format!(r#"<table:table-cell office:value-type="float" office:value="{number}"/>"#),
        Json::Bool(flag) => format!(r#"<table:table-cell office:value-type="boolean" office:boolean-value="{flag}"/>"#),
        Json::String(text) => {
            format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
        }
        _ => "<table:table-cell/>".into(),
    };
    let ods_row = |row: &Json| {
        format!(
            "<table:table-row>{}</table:table-row>",
            row.as_array().unwrap().iter().map(ods_cell).collect::<String>()
        )
    };
    assert_eq!(sent("t.xlsx", xlsx(&rows), "sheet = 'units'"), expected);
    assert_eq!(sent("t.ods", ods(&rows.iter().map(ods_row).collect::<String>()), ""), expected);

    let imp = r#""name": "Imp", "hp": 1200, "dmg/shot": 1.125, "flies": true, "id": "007""#;
    let other = r#""name": "Mk. II", "dmg/shot": 2, "flies": false, "id": "12""#;
    let toml = |fields: &str| format!("[[unit]]\n{}\n", fields.replace(": ", " = ").replace(", ", "\n"));
    for (file, text, keys) in [
        ("t.csv", "name,hp,dmg/shot,flies,id\nImp,1200,1.125,true,007\nMk. II,,2,false,12\n".into(), ""),
        ("t.csv", "Units;;\r\n\r\nname;hp;dmg/shot;flies;id\r\nImp;1 200;1,1250;WAHR;007\r\nMk. II;-;2;FALSCH;12\r\nSumme;1200;;;".into(), ""),
        ("t.txt", "name\thp\tdmg/shot\tflies\tid\nstring\tint\tfloat\tbool\tstring\nSmall\nImp\t1200\t1.1250\tTRUE\t007\nMk. II\t\t2\tFALSE\t12".into(), ""),
        ("t.json", format!("// units\n{{ \"v\": 1, \"all\": [null, {{ {imp} }}, {{ {other}, \"hp\": null }},] }}"), "at = 'all'"),
        ("t.json", format!("{{ \"Imp\": {{ {imp} }}, \"Mk. II\": {{ {other} }} }}"), ""),
        ("t.toml", toml(imp) + &toml(other), ""),
        ("t.yml", "base: &b {flies: true, id: 007}\nall:\n- {name: Imp, <<: *b, hp: 1200, dmg/shot: 1.125}\n- <<: *b\n  name: Mk. II\n  dmg/shot: 2\n  flies: false\n  id: '12'\n".into(), "at = 'all'\nkey = 'Name'"),
    ] {
        assert_eq!(sent(file, &text, keys), expected, "{text}");
    }
}

#[test]
fn a_real_tables_oddities_load_unedited() {
    let table = "id\tMax. HP\t\tattacks\tmodel\tid\nrat\t5\tnote\t{bite, 2}\tres://rat.tscn\tA\nrat\t7\t\t6\" claw\t\tB\n\t9\t\t\t\tC\n";
    let sandbox = into_external("t.tsv", table, "");
    let expected = json!({ "t": {
        "rat": { "id": "rat", "Max. HP": 5, "column_3": "note", "attacks": "{bite, 2}", "model": "res://rat.tscn", "id_2": "A" },
        "rat_2": { "id": "rat", "Max. HP": 8, "attacks": "6\" claw", "id_2": "B" },
        "row_4": { "Max. HP": 9, "id_2": "C" },
    }});
    assert_eq!(requests(&sandbox, "--set 'data.t.rat_2.Max. HP=8'"), [expected.to_string()]);
    let with_units = sent("t.csv", "name,hp,speed\nunit,points,m/s\nrat,5,2\n", "");
    assert_eq!(with_units, json!({ "rat": { "name": "rat", "hp": 5, "speed": 2 } }));
    let mixed = into_external("t.csv", "name,hp\nrat,5\nbat,about 6\n", "").ok(&format!("run s.toml {ECHO}"));
    mixed.says("the column `hp` is read as text, since row 3, column 2 is not a number");
    refused("t.csv", b"name,note\nrat,caf\xe9\n", "").says("row 2, column 2").says("save the file as UTF-8");
}

#[test]
fn a_cell_or_a_parameter_keeps_its_type_however_it_is_set() {
    let sandbox = Sandbox::with("[run]\nseeds = 1\n[external]\npatch = '1.9'\nrate = 0.5\nhp = 10");
    let sets = "--set external.patch=1.10 --set external.rate=2";
    assert_eq!(requests(&sandbox, sets), [r#"{"patch":"1.10","rate":2.0,"hp":10}"#]);
    let hp = |values: &str| -> Vec<String> {
        let requests = requests(&sandbox, &format!("--set 'sweep.external.hp={values}'"));
        requests.iter().map(|request| request.rsplit(':').next().unwrap().replace('}', "")).collect()
    };
    assert_eq!(hp("[1, 2.5]"), ["1.0", "2.5"]);
    assert_eq!(hp("{ from = 1, to = 8, count = 3 }"), ["1", "5", "8"]);
    sandbox.run(&format!("run s.toml --set external.hp=lots {ECHO}")).exits(2).says("a number, as the scenario has");
    requests(&sandbox, "--set 'sweep.external.patch=[1.10, 2024_05]'");
    assert_eq!(column(&sandbox.csv("o/summary.csv"), "external.patch"), ["1.10", "2024_05"]);
    sandbox.ok(&format!("run o/scenario.toml --out again {ECHO}"));
    assert_eq!(sandbox.read("o/matches.csv"), sandbox.read("again/matches.csv"));
}

#[test]
fn a_program_started_for_each_match_finds_the_file_with_the_points_values() {
    let sandbox =
        Sandbox::with("[run]\nseeds = 1\n[external]\n[data.u]\nfile = 'data/u.csv'\n[sweep]\n'data.u.Imp.hp' = [7, 9]");
    sandbox.write("data/u.csv", "name;hp;speed\r\nImp;5;0,5\r\n");
    sandbox.write("game.sh", r#"cp "$1/u.csv" last.csv; echo "{\"hp\": $(grep Imp "$1/u.csv" | cut -d';' -f2)}""#);
    sandbox.ok("run s.toml --out o --threads 1 --set data.u.Imp.speed=1.5 -- sh game.sh '{{dir}}' '{{seed}}'");
    assert_eq!(column(&sandbox.csv("o/summary.csv"), "hp"), ["7", "9"]);
    assert_eq!(sandbox.read("last.csv").replace(";7;", ";9;"), "name;hp;speed\r\nImp;9;1,5\r\n");
    sandbox.run(&format!("run s.toml {ECHO}")).exits(2).says("reaches no model");
}

#[test]
#[cfg(unix)]
fn a_data_file_must_lie_inside_the_project() {
    let outside = monsters("");
    let sandbox = Sandbox::with(INTO_COMBAT);
    std::os::unix::fs::symlink(outside.path("m.csv"), sandbox.path("m.csv")).unwrap();
    sandbox.run("run s.toml --out o").exits(2).says("outside the project").says("--root");
    assert!(!sandbox.path("o").exists());
    sandbox.ok(&format!("run s.toml --out o --root {}", outside.path("").display()));
    outside.ok(&format!("run {}", sandbox.path("o/scenario.toml").display()));

    outside.write("design/s.toml", INTO_COMBAT.replace("m.csv", "../m.csv"));
    let in_subfolder = || Ran::of(outside.command("run s.toml").current_dir(outside.path("design")));
    in_subfolder().exits(2).says("outside the project");
    outside.write(".git/m.csv", MONSTERS);
    in_subfolder().exits(0);
    outside.run("run s.toml --set data.monsters.file=.git/m.csv").exits(2).says("outside the project");
}

#[test]
fn a_file_that_expands_past_the_limit_is_refused() {
    let aliases =
        (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(",")));
    refused("t.yaml", format!("a0: &a0 [1]\n{}", aliases.collect::<String>()), "").says("limit of 5,000,000 values");
    refused("t.json", "[".repeat(100) + &"]".repeat(100), "").says("limit of 32 deep");
    let repeated = r#"<table:table-row table:number-rows-repeated="1000000">
        <table:table-cell table:number-columns-repeated="16000" office:value-type="float" office:value="1"/></table:table-row>"#;
    refused("t.ods", ods(repeated), "").says("limit of 5,000,000 cells");
    refused("t.xlsx", zip(&[("xl/sharedStrings.xml", &vec![b' '; 33 << 20])]), "").says("32 MB of text");
}

const COMPUTED: &str = r#"
    [run]
    seeds = 2
    only = "cost < 1000"
    [economy]
    minutes = 1
    [combat]
    [data.monsters]
    file = "m.csv"
    [computed]
    economy.capacity = "cost / 3"
    cost = "10 * data.monsters.Imp.HP * combat.aliens.red.hp"
    [sweep]
    "combat.aliens.red.hp" = [1, 5, 100]
    [derived]
    capacity = "economy.capacity"
    twice = "2 * cost"
"#;

#[test]
fn a_computed_value_follows_axes_in_other_sections_and_cells() {
    let sandbox = monsters("");
    sandbox.write("s.toml", COMPUTED);
    assert_eq!(played(&sandbox, "", &["capacity", "twice"]), ["20 100", "120 600"]);
    let income = played(&sandbox, "--set data.monsters.Imp.HP=10", &["capacity", "credits_per_minute"]);
    assert_eq!(income[0], "33 167");
    let by_hand = Sandbox::with("[run]\nseeds = 2\n[economy]\nminutes = 1\n[sweep]\n'economy.capacity' = [33, 167]");
    assert_eq!(income[1..], played(&by_hand, "", &["credits_per_minute"]));

    sandbox.write("base.toml", COMPUTED);
    sandbox.write("s.toml", "extends = 'base.toml'\n[economy]\ncapacity = 77");
    assert_eq!(played(&sandbox, "", &["capacity"]), ["77 77"]);
}

#[test]
fn mistakes_in_computed_values_are_refused() {
    let sandbox = monsters("");
    sandbox.write("s.toml", COMPUTED);
    for (set, message) in [
        ("computed.cost=economy.capacity", "`economy.capacity` needs `cost` needs `economy.capacity`"),
        ("sweep.economy.capacity=[1]", "is computed, so it cannot be swept or tuned"),
        ("tune.vary.economy.capacity=[1, 2]", "is computed, so it cannot be swept or tuned"),
        ("economy.capacity=5", "is computed, so it cannot also be set"),
        ("computed.economy.speed=1 / (cost - 60)", "as after a division by zero"),
        ("computed.economy.speed=-cost", "found -60"),
        ("computed.combat.weapon=cost", "the parameter is text"),
        ("computed.speed=2", "did you mean `economy.speed`?"),
    ] {
        sandbox.run(&format!("run s.toml --set '{set}'")).exits(2).says(message);
    }
}
