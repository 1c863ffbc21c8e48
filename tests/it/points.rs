//! `run.points`: tables of candidates, however they were saved.

use serde_json::json;

use crate::sandbox::{Ran, Row, Sandbox, column};

const ECONOMY: &str = "[economy]\nminutes = 1";
const CLEAN: &str = "label,economy.capacity,economy.speed,economy.return_at,economy.claim_ore\n\
                     léger,150,1.5,0.9,true\nheavy,1200,0.5,0.07,false\nplain,,,,\n";

fn sandbox(sections: &str, table: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::with(&format!("[run]\nseeds = 1\npoints = 't.csv'\n{sections}"));
    sandbox.write("t.csv", table);
    sandbox
}

#[track_caller]
fn summary(sections: &str, table: impl AsRef<[u8]>) -> Vec<Row> {
    let sandbox = sandbox(sections, table);
    sandbox.ok("run s.toml --out o");
    sandbox.csv("o/summary.csv")
}

#[track_caller]
fn refused(sections: &str, table: impl AsRef<[u8]>) -> Ran {
    let sandbox = sandbox(sections, table);
    let ran = sandbox.run("run s.toml --out o").exits(2);
    assert!(!sandbox.path("o").exists());
    ran
}

#[test]
fn a_row_is_a_point_and_an_empty_cell_keeps_the_scenarios_value() {
    let rows = summary(&format!("{ECONOMY}\ncapacity = 300\n[sweep]\n'economy.harvesters' = [1, 2]"), CLEAN);
    assert_eq!(column(&rows, "label"), ["léger", "léger", "heavy", "heavy", "plain", "plain"]);
    assert_eq!(column(&rows, "economy.capacity"), ["150", "150", "1200", "1200", "300", "300"]);

    let direct = Sandbox::with(&format!("{ECONOMY}\nharvesters = 2\ncapacity = 150\nspeed = 1.5\nclaim_ore = true"));
    direct.ok("run s.toml --seeds 1 --out o");
    assert!(direct.csv("o/summary.csv")[0].iter().all(|(name, cell)| name == "point" || rows[1][name] == *cell));
}

#[test]
fn a_table_as_people_save_it_reads_as_the_clean_one() {
    let french = "Candidats, v2;;;;;\r\n;;;;;\r\n Label ;Economy.Capacity;ECONOMY . SPEED;economy.Return At;economy.claim_ore;\r\n\
                  léger;150,0;1,5;90\u{202f}%;VRAI;\r\n;;;;;\r\n\r\nheavy;1\u{a0}200;,5;7%;FAUX;\r\nplain";
    let german = "sep=|\nlabel|economy.capacity|economy.speed|economy.return_at|economy.claim_ore\n\
                  léger|1,5E+02|1,500|0,9|WAHR\nheavy|1.200,00|0,5|7,0 %|FALSCH\nplain||||\n";
    let quoted = "Economy\n,\"label\", \"economy.capacity\", economy.speed, economy.return_at, economy.claim_ore\n\
                  ,\"léger\", 150.0, \"1,5\", 90%, TRUE\n,heavy, \"1,200.0\", +0.5, 7%, No\n,plain, \"\", , ,\n";
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t").replace('\n', "\r\n"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r"));
    let fenced = format!("```csv\n{CLEAN}```\n");
    let clean = summary(ECONOMY, CLEAN);
    for table in [french.as_bytes(), german.as_bytes(), quoted.as_bytes(), &utf16, marked.as_bytes(), fenced.as_bytes()]
    {
        assert_eq!(summary(ECONOMY, table), clean, "{}", String::from_utf8_lossy(table));
    }
}

#[test]
fn a_mark_before_three_digits_takes_the_job_that_it_has_elsewhere() {
    let speeds = |table| column(&summary(ECONOMY, table), "economy.speed").join(" ");
    assert_eq!(speeds("label,economy.speed\na,1.125\n"), "1.125");
    refused(ECONOMY, "economy.speed\n800\n1.200\n").says("`1.200` is ambiguous");
    assert_eq!(speeds("economy.speed\n1,125\n0,125\n"), "1.125 0.125");
    assert_eq!(speeds("economy.speed\n1,125\n2,000.5\n"), "1125 2000.5");
    assert_eq!(speeds("label;economy.speed\na;1.125\nb;0.5\n"), "1.125 0.5");
    refused(ECONOMY, "economy.speed\n1,125\n0.5\n").says("`1,125` is ambiguous: it may be 1125 or 1.125");
    refused(ECONOMY, "label;economy.capacity\n0.5;1.000\n").says("`1.000` is ambiguous");
    refused(ECONOMY, "economy.speed\n1.125\n0,5\n").says("`1.125` is ambiguous");
}

#[test]
fn a_mistake_is_refused_with_its_row_column_and_cause() {
    for (table, message) in [
        ("Title\n\nlabel,economy.capacity\na,\"1,200\"", "row 4, column 2: `economy.capacity`: `1,200` is ambiguous"),
        ("label,economy.capacity\n\"a\nb\",1\nc,lots", "row 3, column 2: `economy.capacity`: expected a whole number"),
        ("economy.capacity\n150.5", "found 150.5"),
        ("economy.capacity\n200%", "found the percentage 200%"),
        ("economy.speed\n1e999", "found inf"),
        ("economy.speed\n1,2,3", "found the text \"1,2,3\""),
        ("economy.claim_ore\nmaybe", "expected true or false"),
        ("label,economy.speed\na,0,5", "row 2, column 3: this cell has no name above it"),
        ("economy.speed,label\n1,\"a\n2,b\n", "row 2, column 2: the quote that opens this cell is never closed"),
        ("economy.speed,label\n1,\"a\n2,\"b\n", "never closed"),
        ("label;economy.capacty\na;1", "did you mean `capacity`?"),
        ("Plan B\ncapacty;speed\n1;1", "did you mean `economy.capacity`?"),
        ("economy.speed,Economy.Speed\n1,2", "row 1, column 2: `economy.speed` is already column 1"),
        ("economy.hq\n{ x = ", "not valid TOML"),
        ("label;economy.hq\na;{ x = 1, z = 2 }", "t.csv:2:3"),
        ("economy.hq\nx=1 X=2", "`x` is written twice"),
        ("economy.speed,econmy.capacity\n1,2", "column 2: unknown parameter `econmy.capacity`"),
        ("label;speed\na;1\nb;2\nGesamtergebnis;3", "looks like a total"),
        ("Nom;speed\na;1\nb;2\nSomme :;3", "looks like a total"),
        ("label,economy.speed\na,1\nb,2\nTotal,3", "row 4, column 1: the last row looks like a total"),
        ("economy.speed\n\n", "no rows"),
        ("label\na\n", "no column for a parameter"),
        ("", "no header row"),
    ] {
        refused(ECONOMY, table).says(message);
    }
    refused(ECONOMY, b"label,economy.speed\nl\xe9ger,1").says("row 2, column 1").says("save the file as UTF-8");
    refused(&format!("{ECONOMY}\n[sweep]\n'economy.speed' = [1]"), CLEAN).says("set by two axes");
    refused(ECONOMY, format!("economy.speed\n{}", "1\n".repeat(1_000_001))).says("limit of 1,000,000 rows");
}

#[test]
fn a_table_of_values_may_be_written_as_results_show_it_or_as_toml() {
    let table = "convoy.lines.main.mix\tconvoy.territories.t3.zones\nant=3 wasp=1\tZ1 Z2\n\
                 { ant = 3, wasp = 1 }\t[\"Z1\", \"Z2\"]\nAnt = 3,Wasp = 1\tZ1, Z2\nnone\tnone\n";
    let rows = summary("[convoy]", table);
    assert_eq!(column(&rows, "convoy.lines.main.mix"), ["ant=3 wasp=1", "ant=3 wasp=1", "ant=3 wasp=1", "none"]);
    assert_eq!(column(&rows, "convoy.territories.T3.zones"), ["Z1 Z2", "Z1 Z2", "Z1 Z2", "none"]);
}

#[test]
fn labels_stay_text_and_our_guard_is_not_doubled() {
    let rows = summary(ECONOMY, "label,economy.speed\n=1+1,1\n'=1+1,1\n007,1\n\"a \"\"b\"\", c\",1\n,1\n");
    assert_eq!(column(&rows, "label"), ["'=1+1", "'=1+1", "007", "a \"b\", c", ""]);
}

#[test]
fn a_free_form_cell_takes_the_type_of_the_scenarios_value() {
    let own = "[external]\nhp = 1\nrate = 0.5\ncode = 'a'\nfast = false";
    let table = "External.HP;external.rate;external.code;external.fast;external.new\n150,0;2;007;1;VRAI\n";
    let sandbox = sandbox(own, table);
    sandbox.ok(r#"run s.toml -- sh -c 'while read line; do echo "$line" > heard; echo "{\"x\":1}"; done'"#);
    let params = r#"{"hp":150,"rate":2.0,"code":"007","fast":true,"new":true}"#;
    assert_eq!(sandbox.read("heard").trim(), format!(r#"{{"seed":1,"params":{params}}}"#));
    refused(own, "external.hp\n15o").says("expected a number, as the scenario has");
    refused(own, "external.new\n#DIV/0!").says("expected a value");
}

#[test]
fn the_copy_in_a_results_folder_gives_the_same_files() {
    let table = "\u{feff}label,economy.map.file\r\none,\"maps\\a, b.txt\"\r\ntwo,other/m.txt\r\nthree,maps/m.txt\r\n";
    let sandbox = sandbox(ECONOMY, table);
    for (name, row) in
        [("maps/a, b.txt", "........oo\r\n"), ("other/m.txt", "........gg\n"), ("maps/m.txt", ".........o\n")]
    {
        sandbox.write(name, row.repeat(10));
    }
    sandbox.ok("run s.toml --out first");
    ["maps", "other"].iter().for_each(|dir| std::fs::remove_dir_all(sandbox.path(dir)).unwrap());
    sandbox.ok("run first/scenario.toml --out second");
    for file in ["matches.csv", "stats.csv", "scenario.toml", "inputs/t.csv"] {
        assert_eq!(sandbox.read(&format!("first/{file}")), sandbox.read(&format!("second/{file}")));
    }
}

#[test]
fn headings_need_no_section_and_notes_are_passed_over() {
    let clean = summary(ECONOMY, CLEAN);
    let table = "label,Capacity,Approx. cost,speed,Return At,claim ore,Notes\n\
                 léger,150,\"1,200\",1.5,0.9,true,ask Art\nheavy,1200,,0.5,0.07,false,\nplain,,,,,,as is\n";
    assert_eq!(summary(ECONOMY, table), clean);
    sandbox(ECONOMY, table).ok("run s.toml").says("passed over: Approx. cost, Notes");
    refused("[combat]", "label,hp\na,1").says("`hp` fits more than one parameter");

    let workbook = crate::data::xlsx(&[
        json!(["label", "capacity", "speed", "return_at", "claim_ore"]),
        json!(["léger", 150, 1.5, 0.9, true]),
        json!(["heavy", 1200, 0.5, 0.07, false]),
        json!(["plain"]),
    ]);
    assert_eq!(summary(ECONOMY, workbook), clean);
}

#[test]
fn an_outside_programs_own_table_plays_as_it_is() {
    let sandbox = sandbox("[external]", "name,hp,speed,icon\nscout,40,2.5,scout.png\nogre,200,0.8,ogre.png\n");
    sandbox.ok(r#"run s.toml --out o -- sh -c 'while read line; do echo "{\"x\":1}"; done'"#);
    let rows = sandbox.csv("o/summary.csv");
    assert_eq!([column(&rows, "external.name"), column(&rows, "external.hp")], [["scout", "ogre"], ["40", "200"]]);
}
