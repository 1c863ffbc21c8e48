//! Maps from text with a legend, from PNG images and from Tiled.

use std::io::Write;

use base64::Engine;
use png::ColorType;

use crate::sandbox::{Ran, Sandbox, column};

/// `S` is the start, `m` a mine and `R` ore worth 300. The last column is cut off.
const ROWS: [&str; 3] = ["S..~oR~o", "...~m.~.", ".g....~R"];
const LETTERS: &str = ".~ogmRS";
const RULES: &str = "[economy]\nstart = 'home'\nharvest_amount = 20\nregrowth = { amount = 5, every_s = 4 }\n";
const COLOURS: &str =
    "[economy.map.legend]\n'#000' = 'grass'\n'#818181' = 'water'\n'#828282' = 'ore'\n'#838383' = 'gems'
                       '#848484' = 'mine'\n'#8A8a8A' = { ore = 300 }\n'#ffffffff' = { start = 'home' }";
const TILESET: &str = r#"name="land" tilewidth="8" tileheight="8" tilecount="7" columns="7">
  <properties><property name="licence" value="private note"/></properties>
  <image source="land.png" width="56" height="8"/>
  <tile id="0" type="grass"/><tile id="1" type="Water"/><tile id="2" class="ore"/><tile id="3" type="gems"/>
  <tile id="4" type="mine"/><tile id="5" type="rich &amp; rare"/><tile id="6" type="grass"/></tileset>"#;

/// Each tile's place in `LETTERS`.
fn kinds() -> impl Iterator<Item = u8> {
    ROWS.into_iter().flat_map(str::chars).map(|letter| LETTERS.find(letter).unwrap() as u8)
}

fn png(colour_type: ColorType, greys: [u8; 7]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 8, 3);
    encoder.set_color(colour_type);
    let pixel = |kind: u8| match (colour_type, greys[kind as usize]) {
        (ColorType::Indexed, _) => vec![kind],
        (ColorType::Rgba, grey) => vec![grey, grey, grey, 255],
        (_, grey) => vec![grey; colour_type.samples()],
    };
    if colour_type == ColorType::Indexed {
        encoder.set_palette(greys.map(|grey| [grey; 3]).concat());
    }
    encoder.write_header().unwrap().write_image_data(&kinds().flat_map(pixel).collect::<Vec<_>>()).unwrap();
    bytes
}

const GREYS: [u8; 7] = [0, 0x81, 0x82, 0x83, 0x84, 0x8a, 0xff];

fn tmx(tileset: &str, data: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="8" height="3" tilewidth="8" tileheight="8" infinite="0">
 <tileset firstgid="1" {tileset}
 <group id="3" name="all"><layer id="1" name="ground" width="8" height="3">{data}</layer></group>
 <objectgroup id="2"><object id="1" name="home" type="start" x="4" y="4"><point/></object></objectgroup>
</map>"#
    )
}

fn csv_data() -> String {
    format!(
        "<data encoding=\"csv\">{}</data>",
        kinds().map(|kind| (kind + 1).to_string()).collect::<Vec<_>>().join(",")
    )
}

fn zlib_data(tiles: impl Iterator<Item = u8>) -> String {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&tiles.flat_map(|kind| [kind + 1, 0, 0, 0]).collect::<Vec<_>>()).unwrap();
    let text = base64::prelude::BASE64_STANDARD.encode(encoder.finish().unwrap());
    format!("<data encoding=\"base64\" compression=\"zlib\">\n{text}\n</data>")
}

const CLASSES: &str = "map.legend.'rich & rare' = { ore = 300 }";

/// Runs a scenario with this map, into `out`.
fn run(sandbox: &Sandbox, name: &str, bytes: impl AsRef<[u8]>, legend: &str) -> Ran {
    _ = std::fs::remove_dir_all(sandbox.path("out"));
    sandbox.write(name, bytes);
    sandbox.write("s.toml", format!("{RULES}map.file = '{name}'\n{legend}"));
    sandbox.run("run s.toml --out out")
}

#[test]
fn one_map_gives_the_same_matches_in_every_format_and_its_unreachable_ore_is_reported() {
    let sandbox = Sandbox::new();
    let matches = |name: &str, bytes: &[u8], legend: &str| {
        run(&sandbox, name, bytes, legend)
            .exits(0)
            .says("ore worth 350 credits cannot be reached: 2 tiles, first at (7, 0)");
        sandbox.read("out/matches.csv")
    };
    let letters = "map.legend = { m = 'mine', R = { ore = 300 }, S = { start = 'home' } }";
    let expected = matches("m.txt", ROWS.join("\r\n").as_bytes(), letters);
    for colour_type in [ColorType::Grayscale, ColorType::Rgb, ColorType::Rgba, ColorType::Indexed] {
        assert_eq!(matches("m.PNG", &png(colour_type, GREYS), COLOURS), expected);
    }
    for data in [csv_data(), zlib_data(kinds())] {
        assert_eq!(matches("m.tmx", tmx(TILESET, &data).as_bytes(), CLASSES), expected);
    }
}

#[test]
fn a_results_folder_keeps_the_classes_of_an_outside_tileset_and_nothing_else_of_it() {
    let sandbox = Sandbox::new();
    sandbox.write("sets/a&b.tsx", format!("<?xml version=\"1.0\"?>\n<tileset {TILESET}"));
    run(&sandbox, "maps/m.tmx", tmx(r#"source="../sets/a&amp;b.tsx"/>"#, &csv_data()), CLASSES).exits(0);
    std::fs::remove_dir_all(sandbox.path("sets")).unwrap();
    sandbox.ok("run out/scenario.toml --out again");
    assert_eq!(sandbox.read("again/matches.csv"), sandbox.read("out/matches.csv"));
    assert_eq!(sandbox.files("out/inputs").into_keys().collect::<Vec<_>>(), ["m.tmx"]);
    assert!(!sandbox.read("out/inputs/m.tmx").contains("private note"));
}

#[test]
fn a_map_cannot_pull_in_a_file_that_is_not_a_tileset() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "private note");
    sandbox.write("notes.tsx", "<private note='1'/>");
    let absolute = sandbox.path("notes.tsx").display().to_string();
    for (source, cause) in [
        ("notes.txt", "only a `.tsx` file"),
        ("notes.tsx", "not a Tiled tileset"),
        ("gone.tsx", "no such file"),
        (&absolute, "must be relative"),
    ] {
        let map = tmx(&format!("source=\"{source}\"/>"), &csv_data());
        let ran = run(&sandbox, "m.tmx", map, CLASSES).exits(2).says(cause);
        assert!(!ran.stderr.contains("private") && !sandbox.path("out").exists(), "{ran:?}");
    }
}

#[test]
fn two_images_of_one_name_stay_two_maps() {
    let mut other = GREYS;
    other.swap(2, 5);
    let sandbox = Sandbox::with(&format!("{RULES}{COLOURS}\n[sweep]\n'economy.map.file' = ['a/m.png', 'b/m.png']"));
    sandbox.write("a/m.png", png(ColorType::Indexed, GREYS));
    sandbox.write("b/m.png", png(ColorType::Indexed, other));
    sandbox.ok("run s.toml --out out");
    let summary = sandbox.csv("out/summary.csv");
    assert_ne!(column(&summary, "cycle_s")[0], column(&summary, "cycle_s")[1]);
    assert_eq!(sandbox.files("out/inputs").len(), 2);
}

#[test]
fn a_map_that_cannot_be_used_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let good = tmx(TILESET, &csv_data());
    let changed = |from: &str, to: &str| good.replace(from, to).into_bytes();
    let image = png(ColorType::Rgb, GREYS);
    for (name, bytes, legend, cause) in [
        ("m.txt", ROWS.join("\n").into_bytes(), "", "row 1, column 6 is 'R' (2 tiles in all)"),
        ("m.txt", b"S.S".to_vec(), "map.legend.S.start = 'home'", "is at both (0, 0) and (2, 0)"),
        ("m.txt", b"S..".to_vec(), "map.legend.S.start = 'hone'", "unknown start position `home`"),
        ("m.txt", b"S..".to_vec(), "map.legend.S = { ore = 1, gems = 2 }", "exactly one of"),
        ("m.png", image.clone(), "", "no \"#818181\", the colour of 5 tiles, first at (3, 0)"),
        ("m.png", image[..50].to_vec(), COLOURS, "cannot be read as a PNG"),
        ("m.jpg", image.clone(), COLOURS, "`m.jpg` is an image of another format"),
        ("m.map", image.clone(), COLOURS, "`m.map` is a binary file"),
        ("m.tmj", b"{}".to_vec(), "", "`m.tmj` is a JSON file"),
        ("m.tmx", good.clone().into_bytes(), "", "no \"rich & rare\", the class of 2 tiles, first at (5, 0)"),
        ("m.tmx", changed(" type=\"mine\"", ""), CLASSES, "tile 4 of the tileset \"land\" has no class"),
        ("m.tmx", changed(" name=\"home\"", ""), CLASSES, "needs a name"),
        ("m.tmx", changed("orthogonal", "hexagonal"), CLASSES, "square grid"),
        ("m.tmx", changed("infinite=\"0\"", "infinite=\"1\""), CLASSES, "it is infinite"),
        ("m.tmx", changed("tilecount=\"7\"", "tilecount=\"4000000000\""), CLASSES, "over the limit"),
        ("m.tmx", changed("<object ", "<object template=\"x.tx\" "), CLASSES, "object template"),
        ("m.tmx", tmx(TILESET, &zlib_data(kinds().skip(1))).into_bytes(), CLASSES, "has fewer tiles than the 24"),
        ("m.tmx", good.as_bytes()[..good.len() - 7].to_vec(), CLASSES, "cut short"),
    ] {
        run(&sandbox, name, bytes, legend).exits(2).says(cause);
    }
}

#[test]
fn a_legend_may_hold_any_symbol_and_is_saved_whole() {
    let sandbox = Sandbox::new();
    let legend = "map.legend = { '.' = 'water', '*' = { ore = 70 }, ' ' = 'grass', '#' = { start = 'home' } }";
    run(&sandbox, "m.txt", " # *.*\n  **. \n", legend).exits(0).says("ore worth 70 credits");
    sandbox.ok("run out/scenario.toml --out again");
    assert_eq!(sandbox.read("again/matches.csv"), sandbox.read("out/matches.csv"));

    let no_grass = tmx(&TILESET.replace(" type=\"grass\"", ""), &csv_data());
    run(&sandbox, "m.tmx", no_grass, &format!("{CLASSES}\nmap.legend.'' = 'grass'")).exits(0).says("worth 350");
}
