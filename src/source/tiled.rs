//! Makes a Tiled map stand alone, by copying the tilesets that it names into it.
//!
//! The copy in a results folder then needs no other file, and a changed tileset is a changed map. A map may come from
//! anyone, so it can name only a `.tsx` file that really is a tileset, and only that tileset's name and its tiles'
//! classes are copied. No message quotes what a named file holds.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Component, Path};
use std::sync::Arc;

use quick_xml::Reader;
use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};

use super::Source;
use crate::error::{Error, Result};

const MOST_TILESETS: usize = 256;

/// The file with its tilesets copied in, if it is a Tiled map that names any. A map that is not well formed is left
/// for its reader to refuse.
pub(super) fn embed_tilesets(file: Arc<Source>) -> Result<Arc<Source>> {
    if !has_extension(&file.path, "tmx") {
        return Ok(file);
    }
    let text = file.text();
    let mut reader = Reader::from_str(text);
    reader.expand_empty_elements(true);
    // `embedded` is the new text for the first `copied` bytes of the old.
    let (mut embedded, mut copied, mut count) = (String::new(), 0, 0);
    loop {
        let element = match reader.read_event() {
            Ok(Event::Start(element)) if element.name().as_ref() == b"tileset" => element,
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => continue,
        };
        let Some(name) = attribute(&element, "source") else { continue };
        let refuse = |problem: &str| Error::input(format!("{} names the tileset {name:?}, {problem}", file.name()));
        count += 1;
        if count > MOST_TILESETS {
            return Err(refuse(&format!("which is over the limit of {MOST_TILESETS} tilesets")));
        }
        let start = text[..reader.buffer_position()].rfind('<').unwrap_or(copied);
        if reader.read_to_end(element.name()).is_err() {
            break;
        }
        let tileset = read_tileset(&file, &name).map_err(refuse)?;
        embedded += &text[copied..start];
        embedded += &tileset.to_xml(&attribute(&element, "firstgid").unwrap_or_default());
        copied = reader.buffer_position();
    }
    Ok(if copied == 0 { file } else { Source::new(&file.path, embedded + &text[copied..]) })
}

/// The value of an element's attribute.
pub(crate) fn attribute(element: &BytesStart, key: &str) -> Option<String> {
    Some(element.try_get_attribute(key).ok()??.unescape_value().ok()?.into())
}

/// The parts of a tileset that a map needs.
struct Tileset {
    name: String,
    /// By the tile's id.
    classes: BTreeMap<u32, String>,
}

/// Reads a tileset that a map names, or fails with a clause that can follow the tileset's name in a message.
fn read_tileset(map: &Source, name: &str) -> Result<Tileset, &'static str> {
    let written = name.replace('\\', "/");
    let path = map.beside(&written);
    if matches!(Path::new(&written).components().next(), Some(Component::RootDir | Component::Prefix(_))) {
        return Err("but the path must be relative to the map");
    } else if !has_extension(&path, "tsx") {
        return Err("but only a `.tsx` file can be one; in Tiled, embed it or save it in that format");
    } else if !path.is_file() {
        return Err("and there is no such file");
    }
    let file = Source::read(&path).map_err(|_| "which cannot be read")?;
    Tileset::parse(file.text()).ok_or("which is not a Tiled tileset")
}

impl Tileset {
    fn parse(text: &str) -> Option<Self> {
        let mut reader = Reader::from_str(text);
        reader.expand_empty_elements(true);
        let root = loop {
            match reader.read_event().ok()? {
                Event::Start(element) if element.name().as_ref() == b"tileset" => break element,
                Event::Start(_) | Event::Eof => return None,
                _ => {}
            }
        };
        let mut tileset = Self { name: attribute(&root, "name").unwrap_or_default(), classes: BTreeMap::new() };
        loop {
            match reader.read_event().ok()? {
                Event::Start(element) => {
                    // Tiled 1.9 writes `class`, and versions before and after it write `type`.
                    let class = attribute(&element, "type").or_else(|| attribute(&element, "class"));
                    if let (b"tile", Some(class)) = (element.name().as_ref(), class) {
                        tileset.classes.insert(attribute(&element, "id")?.parse().ok()?, class);
                    }
                    reader.read_to_end(element.name()).ok()?;
                }
                Event::End(_) => return Some(tileset),
                Event::Eof => return None,
                _ => {}
            }
        }
    }

    /// As an embedded tileset with no images. The format requires a size and counts, which nothing here uses.
    fn to_xml(&self, first_gid: &str) -> String {
        let (first_gid, name, count) = (escape(first_gid), escape(&self.name), self.classes.len());
        let mut xml = format!(r#"<tileset firstgid="{first_gid}" name="{name}" "#);
        _ = writeln!(xml, r#"tilewidth="1" tileheight="1" tilecount="{count}" columns="0">"#);
        for (id, class) in &self.classes {
            _ = writeln!(xml, r#"  <tile id="{id}" type="{}"/>"#, escape(class));
        }
        xml + " </tileset>"
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
