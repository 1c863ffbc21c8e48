//! Checks the sizes in a Tiled map, which the `tiled` crate takes on trust. A wrong one would make it panic, or use
//! all the memory there is.

use std::io::{self, Read};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::models::economy::params::LONGEST_SIDE;
use crate::source::tiled::attribute;

/// The most tiles in all layers together, and in all tilesets together.
const MOST_CELLS: u64 = 8 * (LONGEST_SIDE as u64).pow(2);
const MOST_TILESET_TILES: u64 = 500_000;
const MOST_DEPTH: i32 = 64;
const BYTES_PER_CELL: u64 = 4;

/// Says what is wrong with the text, if anything.
pub fn check(text: &str) -> Result<(), String> {
    let mut reader = Reader::from_str(text);
    reader.expand_empty_elements(true);
    let (mut depth, mut has_map) = (0, false);
    let (mut layer_name, mut layer_cells) = (String::new(), 0);
    let (mut cells, mut tileset_tiles) = (0, 0);
    loop {
        let element = match reader.read_event().map_err(|cause| cause.to_string())? {
            Event::Start(element) => element,
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            Event::Eof if !has_map => return Err("it has no `<map>`".into()),
            Event::Eof if depth > 0 => return Err("it is cut short".into()),
            Event::Eof => return Ok(()),
            _ => continue,
        };
        let number = |key| attribute(&element, key).and_then(|text| text.parse::<u32>().ok()).map_or(0, u64::from);
        match element.local_name().as_ref() {
            b"map" if number("infinite") == 1 => return Err("it is infinite; untick that in Map Properties".into()),
            b"map" => has_map = true,
            b"object" if attribute(&element, "template").is_some() => {
                return Err("it uses an object template; choose Detach on that object in Tiled".into());
            }
            b"tileset" => tileset_tiles += number("tilecount"),
            b"layer" => {
                layer_name = attribute(&element, "name").unwrap_or_default();
                layer_cells = number("width") * number("height");
                cells = layer_cells.saturating_add(cells);
            }
            b"data" => {
                let data = reader.read_text(element.name()).map_err(|cause| cause.to_string())?;
                let checked = check_data(&element, &data, layer_cells);
                checked.map_err(|problem| format!("the layer {layer_name:?} {problem}"))?;
                continue;
            }
            _ => {}
        }
        depth += 1;
        if cells > MOST_CELLS {
            return Err(format!("its layers are over the limit of {MOST_CELLS} tiles in all"));
        } else if tileset_tiles > MOST_TILESET_TILES {
            return Err(format!("its tilesets are over the limit of {MOST_TILESET_TILES} tiles in all"));
        } else if depth > MOST_DEPTH {
            return Err(format!("its elements are nested more than {MOST_DEPTH} deep"));
        }
    }
}

/// Checks that a layer's data holds exactly `cells` tiles.
fn check_data(element: &BytesStart, data: &str, cells: u64) -> Result<(), String> {
    let (encoding, compression) = (attribute(element, "encoding"), attribute(element, "compression"));
    let decoded = || BASE64_STANDARD.decode(data.trim()).map_err(|cause| format!("is damaged: {cause}"));
    let count = |bytes: &mut dyn Read| {
        let copied = io::copy(&mut bytes.take((cells + 1) * BYTES_PER_CELL), &mut io::sink());
        copied.map(|bytes| bytes / BYTES_PER_CELL).map_err(|cause| format!("is damaged: {cause}"))
    };
    let found = match (encoding.as_deref(), compression.as_deref()) {
        (Some("csv"), None) => data.split(',').count() as u64,
        (Some("base64"), None) => count(&mut &decoded()?[..])?,
        (Some("base64"), Some("zlib")) => count(&mut ZlibDecoder::new(&decoded()?[..]))?,
        (Some("base64"), Some("gzip")) => count(&mut GzDecoder::new(&decoded()?[..]))?,
        _ => return Err("is in a format that is not read; in Map Properties choose CSV, Base64, gzip or zlib".into()),
    };
    let amount = if found < cells { "fewer" } else { "more" };
    if found == cells { Ok(()) } else { Err(format!("has {amount} tiles than the {cells} that its size says")) }
}
