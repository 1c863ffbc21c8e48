//! Maps that the user draws: as [`text`], as a [`png`] image or in [`tiled`].
//!
//! Each reader hands its symbols to a [`canvas::Canvas`], which looks them up in the [`legend`] and paints a
//! [`Sketch`]. A [`Drawing`] is a sketch with only the land that the players can reach.

mod canvas;
mod legend;
mod png;
mod text;
mod tiled;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::grid::Grid;
use super::{Flood, Home, Inventory, Map};
use crate::models::economy::geometry::{Point, Tile};
use crate::models::economy::params::{Legend, MapParams, Water};
use crate::params::{InputFile, Mistake, Mistakes, Name};

/// The key that mistakes in a map's file are reported at.
const FILE: &str = "map.file";

/// A map as it was drawn.
#[derive(Debug)]
pub struct Sketch {
    /// Its `land` is the whole map, and its `ore` is all the ore.
    pub map: Map,
    pub starts: BTreeMap<Name, Point>,
    /// What the reader left out that the user may have meant to count.
    pub warnings: Vec<String>,
}

/// A drawn map, ready to be played.
#[derive(Debug)]
pub struct Drawing {
    pub sketch: Arc<Sketch>,
    pub map: Map,
    /// All of the map's `ore`.
    pub reachable: Inventory,
    /// The resource tiles that no player can reach, their sum and the first of them.
    pub cut_off: Grid,
    pub unreachable: Inventory,
    pub first_cut_off: Option<Tile>,
    water: Water,
    spawns: Vec<Tile>,
}

/// The last map that a thread read, so that the points of a sweep can share it.
#[derive(Debug, Default)]
pub struct DrawingCache {
    sketch: Option<(MapParams, Arc<Sketch>)>,
    drawing: Option<Arc<Drawing>>,
}

impl DrawingCache {
    /// The map that `params` draws, if it draws one.
    pub fn sketch(&mut self, params: &MapParams) -> Result<Option<Arc<Sketch>>, Mistakes> {
        if let Some((known, sketch)) = &self.sketch
            && draw_the_same(known, params)
        {
            return Ok(Some(sketch.clone()));
        }
        let legend = params.legend.as_ref();
        let sketch = Arc::new(match (&params.rows, &params.file) {
            (None, None) => return Ok(None),
            (Some(rows), None) => text::read("map.rows", rows, legend)?,
            (None, Some(file)) => read_file(file, legend)?,
            (Some(_), Some(_)) => return Err(Mistake::new(FILE, "give `map.rows` or `map.file`, not both").into()),
        });
        self.sketch = Some((params.clone(), sketch.clone()));
        Ok(Some(sketch))
    }

    /// The sketch as these players find it. A player whose spawn point is not on dry land has no land.
    pub fn drawing(&mut self, sketch: &Arc<Sketch>, water: Water, homes: &[Home]) -> Arc<Drawing> {
        let spawns = || homes.iter().map(|home| home.spawn.tile());
        let still_holds = |last: &Arc<Drawing>| {
            let all_on_its_land = last.map.islands.is_empty() && spawns().all(|spawn| last.map.land.contains(spawn));
            let same_land = all_on_its_land || spawns().eq(last.spawns.iter().copied());
            Arc::ptr_eq(&last.sketch, sketch) && last.water == water && same_land
        };
        let drawing = self.drawing.take().filter(still_holds);
        let drawing = drawing.unwrap_or_else(|| Arc::new(Drawing::new(sketch, water, spawns().collect())));
        self.drawing.insert(drawing).clone()
    }
}

impl Drawing {
    fn new(sketch: &Arc<Sketch>, water: Water, spawns: Vec<Tile>) -> Self {
        let mut map = sketch.map.clone();
        if water == Water::Block {
            map.lakes.iter().for_each(|lake| map.land.remove_all(lake));
            map.keep_reachable(&spawns, &mut Flood::default());
        }
        let mut cut_off = sketch.map.ore.clone();
        cut_off.subtract(&map.ore);
        let first_cut_off = cut_off.tiles().next();
        let (reachable, unreachable) =
            (map.inventory(&map.ore, map.ore.count()), map.inventory(&cut_off, cut_off.count()));
        Self { sketch: sketch.clone(), map, reachable, cut_off, unreachable, first_cut_off, water, spawns }
    }
}

fn draw_the_same(a: &MapParams, b: &MapParams) -> bool {
    // A sweep passes the same text again and again, and it may be megabytes long.
    let is_one_text = a.rows.as_ref().zip(b.rows.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
    (is_one_text || a.rows == b.rows) && a.file == b.file && a.legend == b.legend
}

/// Reads a `.png` or `.tmx` file as such, and any other as text unless it clearly is something else.
fn read_file(file: &InputFile, legend: Option<&Legend>) -> Result<Sketch, Mistakes> {
    let name = file.file_name();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    let text = file.text().trim_start();
    let kind = match extension.as_str() {
        "png" => return png::read(file.bytes(), legend),
        "tmx" => return tiled::read(file.text(), legend),
        "tmj" | "json" | "ldtk" => "a JSON file",
        "tsx" | "tsj" => "a Tiled tileset",
        "jpg" | "jpeg" | "gif" | "bmp" | "webp" | "tga" | "tif" | "tiff" | "svg" => "an image of another format",
        _ if text.contains(|letter: char| letter.is_control() && !letter.is_whitespace()) => "a binary file",
        _ if text.starts_with("<?xml") => "an XML file",
        _ => return text::read(FILE, file.text(), legend),
    };
    let kinds = "a map must be text, a Tiled map saved as `.tmx`, or an image saved as `.png`";
    Err(Mistake::new(FILE, format!("`{name}` is {kind}; {kinds}")).into())
}
