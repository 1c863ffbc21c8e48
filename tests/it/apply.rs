//! `changes.csv` and `apply`: tuned values written back to where they came from.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use serde_json::json;

use crate::sandbox::{Sandbox, column, repo};

/// A `[tune]` that has only one answer: each of `parameters` at the one value that it may take.
fn tune_to(parameters: &[(&str, String)]) -> String {
    let vary: String = parameters.iter().map(|(path, value)| format!("'{path}' = [{value}]\n")).collect();
    format!("[tune.vary]\n{vary}[[tune.targets]]\nmetric = 'one'\nmin = 0\n[derived]\none = '1'\n")
}

const FIGHT: &str = "[combat]\ntime_limit_s = 0.1\n[run]\nseeds = 1000\n";
const TABLE: &str = "\u{feff}Name;HP;Radius\r\nImp;6;0,5\r\n";

/// A tuning of one cell, one written value and one default, which has been run.
fn tuned() -> Sandbox {
    let values = [("data.m.Imp.HP", "8"), ("combat.arc_deg", "45.5"), ("combat.hit_test", "'swept'")];
    let tune = tune_to(&values.map(|(path, value)| (path, value.into())));
    let sandbox = Sandbox::with(&format!("extends = 'game.toml'\n[run]\nseeds = 1000\n{tune}"));
    sandbox.write("game.toml", "[combat]\r\narc_deg  = 90 # wide\r\ntime_limit_s = 0.1\r\n[data.m]\r\nfile = 'm.csv'\r\ninto = 'combat.aliens'");
    sandbox.write("m.csv", TABLE);
    sandbox.ok("tune s.toml --out t");
    sandbox
}

fn sources(sandbox: &Sandbox) -> [String; 3] {
    ["m.csv", "game.toml", "s.toml"].map(|name| sandbox.read(name))
}

fn edit_record(sandbox: &Sandbox, from: &str, to: &str) {
    let record = sandbox.read("t/changes.json");
    assert!(record.contains(from), "{record}");
    sandbox.write("t/changes.json", record.replace(from, to));
}

#[test]
fn each_value_goes_back_to_where_it_came_from() {
    let sandbox = tuned();
    let changes = sandbox.csv("t/changes.csv");
    let columns = ["parameter", "was", "tuned", "file", "place"].map(|name| column(&changes, name).join(" | "));
    assert_eq!(columns[0], "data.m.Imp.HP | combat.arc_deg | combat.hit_test");
    assert_eq!(
        columns[1..],
        ["6 | 90 | point", "8 | 45.5 | swept", "m.csv | game.toml | s.toml", "row 2, column 2 | line 2 | a new line"]
    );

    let [table, game, scenario] = sources(&sandbox);
    sandbox.ok("apply t --dry-run").prints("-Imp;6;0,5\n+Imp;8;0,5\n");
    assert_eq!(sources(&sandbox), [&*table, &game, &scenario]);
    sandbox.ok("run t/tuned.toml --out tuned");

    sandbox.write("t/changes.csv", "parameter,was,tuned,file,place\nx,1,2,elsewhere,line 1\n");
    sandbox.ok("apply t").says("Wrote 3 values to 3 files.");
    let applied =
        [table.replace(";6;", ";8;"), game.replace("90", "45.5"), scenario + "\n[combat]\nhit_test = \"swept\"\n"];
    assert_eq!(sources(&sandbox), applied);
    sandbox.ok("run s.toml --out applied");
    assert_eq!(sandbox.read("applied/matches.csv"), sandbox.read("tuned/matches.csv"));
}

#[test]
fn applying_again_finishes_what_a_kill_left() {
    let sandbox = tuned();
    let [_, game, _] = sources(&sandbox);
    sandbox.ok("apply t");
    let applied = sources(&sandbox);
    sandbox.write("game.toml", game);
    sandbox.write("game.toml.partial", "[comb");
    sandbox.ok("apply t").says("Wrote 1 value to 1 file. Already in place: 2 values.");
    assert_eq!(sources(&sandbox), applied);
    assert!(!sandbox.path("game.toml.partial").exists());
}

#[test]
fn nothing_changes_unless_everything_can() {
    let sandbox = tuned();
    let before = sources(&sandbox);
    std::fs::create_dir(sandbox.path("s.toml.partial")).unwrap();
    sandbox.run("apply t").exits(3).says("cannot write");
    assert_eq!(sources(&sandbox), before);
    assert!(!sandbox.path("m.csv.partial").exists());
    std::fs::remove_dir(sandbox.path("s.toml.partial")).unwrap();

    sandbox.write("game.toml", before[1].replace("90", "80"));
    sandbox.run("apply t").exits(2).says("`combat.arc_deg` was tuned from 90, but is now 80");
    assert_eq!(sandbox.read("m.csv"), TABLE);

    sandbox.write("s.toml", before[2].replace("min = 0", "min = 2"));
    sandbox.run("tune s.toml --out t").exits(1);
    sandbox.run("apply t").exits(2).says("the targets were not met");
    assert_eq!(sandbox.read("m.csv"), TABLE);
}

#[test]
fn a_forged_record_writes_nothing_of_its_own() {
    let sandbox = tuned();
    let before = sources(&sandbox);
    edit_record(&sandbox, "\"swept\"", "\"anything\"");
    sandbox.run("apply t").exits(2).says("expected \"point\" or \"swept\"");
    edit_record(&sandbox, "combat.hit_test", "combat.weapon");
    sandbox.run("apply t").exits(2).says("no longer in the scenario's `tune.vary`");
    assert_eq!(sources(&sandbox), before);

    let sandbox = tuned();
    edit_record(&sandbox, "\"tuned\": 8", "\"tuned\": \"=1+1\"");
    sandbox.ok("apply t").prints("Left to do");
    assert_eq!(sandbox.read("m.csv"), TABLE);
}

#[test]
fn nothing_outside_the_project_is_written() {
    let outside = Sandbox::with(&FIGHT.replace("[run]", "arc_deg = 90\n[run]"));
    let tune = tune_to(&[("combat.arc_deg", "45".into())]);
    let sandbox = Sandbox::with(&format!("extends = '{}'\n{tune}", outside.path("s.toml").display()));
    sandbox.ok("tune s.toml --out t");
    sandbox.run("apply t").exits(2).says("outside the project");
    assert!(outside.read("s.toml").contains("arc_deg = 90"));
}

#[test]
fn text_and_workbooks_are_left_to_do() {
    let tune = tune_to(&[("combat.weapon", "'lazer'".into()), ("data.m.Imp.HP", "8".into())]);
    let scenario = format!("{FIGHT}[data.m]\nfile = 'm.xlsx'\ninto = 'combat.aliens'\n{tune}");
    let sandbox = Sandbox::with(&scenario);
    let workbook = crate::data::xlsx(&[json!(["Name", "HP"]), json!(["Imp", 6])]);
    sandbox.write("m.xlsx", &workbook);
    sandbox.ok("tune s.toml --out t");
    let ran = sandbox.ok("apply t").prints("m.xlsx, sheet Units, cell C4: set data.m.Imp.HP from 6 to 8");
    ran.prints("set combat.weapon from plasma to lazer").says("Left to do: 2 values.");
    assert_eq!((std::fs::read(sandbox.path("m.xlsx")).unwrap(), sandbox.read("s.toml")), (workbook, scenario));
}

#[test]
fn counts_added_to_a_default_mix_keep_the_rest_of_it() {
    let tune = tune_to(&[("combat.enemies.guard", "2".into()), ("combat.enemies.crab", "3".into())]);
    let sandbox = Sandbox::with(&format!("{FIGHT}{tune}"));
    sandbox.ok("tune s.toml --out t");
    sandbox.ok("apply t").prints("+enemies = { guard = 2, red = 1, crab = 3 }");
}

/// A file of aliens in a random style. It is written with any values, so that what `apply` should make is known without it.
struct Style {
    format: &'static str,
    separator: &'static str,
    quote: &'static str,
    has_decimal_comma: bool,
    line_ending: &'static str,
    encoding: usize,
    padding: &'static str,
}

/// An alien's name, HP, and radius in hundredths.
type Alien = (&'static str, u32, u32);

impl Style {
    fn draw(format: &'static str, pick: &mut impl FnMut(usize) -> usize) -> Self {
        let separator = if format == "tsv" { "\t" } else { [",", ";"][pick(2)] };
        let has_decimal_comma = format.ends_with("sv") && pick(2) == 0;
        Self {
            format,
            separator,
            quote: if has_decimal_comma && separator == "," { "\"" } else { ["", "\""][pick(2)] },
            has_decimal_comma,
            line_ending: ["\n", "\r\n"][pick(2)],
            encoding: pick(3),
            padding: ["", "  "][pick(2)],
        }
    }

    fn file(&self, aliens: &[Alien]) -> Vec<u8> {
        let Self { separator: s, quote: q, padding: p, .. } = self;
        let rows = aliens.iter().map(|(name, hp, radius)| {
            let radius =
                format!("{}{}{:02}", radius / 100, if self.has_decimal_comma { ',' } else { '.' }, radius % 100);
            match self.format {
                "json" => format!(
                    "{{\"name\": \"{name}\", \"note\": \"é: 1\", \"hp\":{p}{hp}{p}, /* 2 */ \"radius\": {radius}}},\n"
                ),
                "yaml" => format!(
                    "- name: {name} # é\n  note: |\n    🐜\n  hp: {p}{q}{hp}{q}{p} # 2\n  radius: {radius}{p}\n"
                ),
                "toml" => format!("[[alien]]\nname = '{name}' # é\nhp ={p}{hp}{p}# 2\nradius = {radius}\n"),
                _ => format!("{name}{s}\"é, \"\"1\"\";\n2\"{s}{p}{q}{hp}{q}{s}{q}{radius}{q}{p}\n\n"),
            }
        });
        let rows: String = rows.collect();
        let text = match self.format {
            "json" => format!("[\n{rows}]"),
            "yaml" | "toml" => format!("# Aliens\n{rows}"),
            _ => format!("Aliens\nname{s}note{s}hp{s}radius\n{}", rows.trim_end_matches('\n')),
        };
        let text = text.replace('\n', self.line_ending);
        match self.encoding {
            0 => text.into(),
            1 => format!("\u{feff}{text}").into(),
            _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

#[test]
fn in_every_format_only_the_tuned_values_change() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(19);
    let mut pick = |count: usize| random.next_u32() as usize % count;
    for round in 0..6 {
        let mut files = Vec::new();
        let (mut scenario, mut values) = (FIGHT.to_owned(), Vec::new());
        let sandbox = Sandbox::new();
        for (format, names) in [
            ("csv", ["Imp", "Épée", "Mk. II"]),
            ("tsv", ["Ogre", "Big Rat", "x"]),
            ("json", ["Bat", "Œil", "y"]),
            ("yaml", ["Cat", "蟻", "z"]),
            ("toml", ["Dog", "Ünit", "w"]),
        ] {
            let style = Style::draw(format, &mut pick);
            let before = names.map(|name| (name, 1 + pick(2000) as u32, 1 + pick(999) as u32));
            let mut after = before;
            for (name, hp, radius) in &mut after {
                if pick(3) > 0 {
                    *hp = 1 + pick(20_000) as u32;
                    values.push((format!("combat.aliens.\"{name}\".hp"), hp.to_string()));
                }
                if pick(3) > 0 {
                    *radius = [100, 10, 1][pick(3)] * (1 + pick(99) as u32);
                    values.push((
                        format!("data.{format}.\"{name}\".radius"),
                        format!("{:?}", f64::from(*radius) / 100.0),
                    ));
                }
            }
            sandbox.write(&format!("a.{format}"), style.file(&before));
            scenario += &format!("[data.{format}]\nfile = 'a.{format}'\ninto = 'combat.aliens'\n");
            files.push((format, style.file(&after)));
        }
        let values: Vec<_> = values.iter().map(|(path, value)| (&**path, value.clone())).collect();
        sandbox.write("s.toml", scenario + &tune_to(&values));
        sandbox.ok("tune s.toml --out t");
        sandbox.ok("apply t");
        for (format, expected) in files {
            let found = std::fs::read(sandbox.path(&format!("a.{format}"))).unwrap();
            assert!(found == expected, "round {round}, {format}:\n{}", String::from_utf8_lossy(&found));
        }
        sandbox.ok("apply t").says("No file was changed. Already in place");
    }
}

#[test]
fn the_armoury_fails_its_gate_until_its_tuning_is_applied() {
    let sandbox = Sandbox::new();
    for name in ["armoury.toml", "weapons.csv", "monsters.csv"] {
        sandbox.write(name, std::fs::read(repo("examples/armoury").join(name)).unwrap());
    }
    sandbox.ok("run armoury.toml --seeds 20").prints("ttk_s by combat.enemies (rows) and combat.weapon (columns)");
    sandbox.run("check armoury.toml --seeds 20").exits(1);
    sandbox.ok("tune armoury.toml");
    sandbox.ok("apply results/armoury.tune").prints("-Warden,150,");
    sandbox.ok("check armoury.toml --seeds 20");
}
