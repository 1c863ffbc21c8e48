//! Maps made in the Tiled editor (`.tmx`).
//!
//! The text is all that is read here: tilesets were copied into it when the scenario named the file.

mod objects;
mod validate;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use tiled::{FiniteTileLayer, Layer, LayerType, Loader, Map, ObjectLayer, Orientation, TileLayer};

use super::canvas::Canvas;
use super::legend::{Meaning, meanings};
use super::{FILE, Sketch};
use crate::models::economy::geometry::{Point, Tile};
use crate::models::economy::params::{Ground, Legend};
use crate::params::{Mistake, Mistakes};
use objects::Objects;

/// The classes that need no legend, in any mix of capitals.
const BUILT_IN: [(&str, Ground); 5] = [
    ("grass", Ground::Grass),
    ("water", Ground::Water),
    ("ore", Ground::Ore),
    ("gems", Ground::Gems),
    ("mine", Ground::Mine),
];

/// What each class stands for.
struct Classes {
    legend: BTreeMap<String, Meaning>,
    built_in: [(&'static str, Meaning); BUILT_IN.len()],
}

impl Classes {
    fn get(&self, class: &str) -> Option<&Meaning> {
        let built_in = || self.built_in.iter().find(|(name, _)| name.eq_ignore_ascii_case(class));
        self.legend.get(class).or_else(|| Some(&built_in()?.1))
    }
}

/// A tile of a tileset: the tileset's index and the tile's id.
type TileId = (usize, u32);

/// What a place on the map shows, as far as a message about it needs to know.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Symbol<'a> {
    Class(&'a str),
    NoClass(TileId),
}

pub fn read(text: &str, legend: Option<&Legend>) -> Result<Sketch, Mistakes> {
    let classes = Classes {
        legend: meanings(legend, |key| Some(key.to_owned()))?,
        built_in: BUILT_IN.map(|(name, ground)| (name, ground.into())),
    };
    let map = load(text)?;
    let mut layers = Layers::default();
    layers.add(map.layers(), Point::default(), true);
    let class_names = class_names(&map);
    let mut canvas = Canvas::new(FILE, map.width as usize, map.height as usize)?;
    let objects = Objects::read(&map, &layers.objects, &classes)?;

    let looked_up: BTreeMap<TileId, _> =
        class_names.iter().map(|(&id, class)| (id, (Symbol::Class(class), classes.get(class)))).collect();
    let (grass, no_class) = (Meaning::from(Ground::Grass), classes.get(""));
    for tile in (0..map.height).flat_map(|y| (0..map.width).map(move |x| Tile { x, y })) {
        let mut shown = (Symbol::Class(""), Some(&grass));
        // From the top down. If the legend covers tiles with no class, a tile with one shows through them.
        for data in layers.tiles.iter().rev().filter_map(|layer| layer.get_tile_data(tile.x as i32, tile.y as i32)) {
            let id = (data.tileset_index(), data.id());
            let classed = looked_up.get(&id);
            shown = classed.copied().unwrap_or((Symbol::NoClass(id), no_class));
            if classed.is_some() || no_class.is_none() {
                break;
            }
        }
        canvas.paint(tile, shown.0, objects.covering(tile).or(shown.1));
    }
    let mut sketch = canvas.finish(|&symbol, first, tiles| explain(&map, symbol, first, tiles))?;
    sketch
        .warnings
        .extend(layers.hidden.iter().map(|name| format!("the map's layer `{name}` is hidden, and left out")));
    objects.add_to(&mut sketch)?;
    Ok(sketch)
}

fn load(text: &str) -> Result<Map, Mistake> {
    const NAME: &str = "map.tmx";
    let unreadable = |cause: String| Mistake::new(FILE, format!("it cannot be read as a Tiled map: {cause}"));
    validate::check(text).map_err(unreadable)?;
    let mut loader = Loader::with_reader(|path: &Path| match path == Path::new(NAME) {
        true => Ok(text.as_bytes()),
        false => Err(io::Error::other("a map may not read other files")),
    });
    let map = loader.load_tmx_map(NAME).map_err(|cause| unreadable(cause.to_string()))?;
    if matches!(map.orientation, Orientation::Hexagonal | Orientation::Staggered) {
        return Err(Mistake::new(FILE, format!("it is a {} map, and tiles must form a square grid", map.orientation)));
    }
    Ok(map)
}

/// The class of each tile that has one.
fn class_names(map: &Map) -> BTreeMap<TileId, String> {
    let tiles = map
        .tilesets()
        .iter()
        .enumerate()
        .flat_map(|(index, tileset)| tileset.tiles().map(move |(id, tile)| ((index, id), tile.user_type.clone())));
    tiles.filter(|(_, class)| !class.is_empty()).collect()
}

fn explain(map: &Map, symbol: Symbol, Tile { x, y }: Tile, tiles: &str) -> Mistake {
    let message = match symbol {
        Symbol::Class(class) => format!("`map.legend` has no {class:?}, the class of {tiles}, first at ({x}, {y})"),
        Symbol::NoClass((tileset, id)) => format!(
            "tile {id} of the tileset {:?} has no class, and is on {tiles}, first at ({x}, {y}); \
             give it one, or add `\"\" = \"grass\"` to `map.legend`",
            map.tilesets()[tileset].name
        ),
    };
    Mistake::new(FILE, message)
}

/// A map's layers from the bottom up, taken out of their groups.
#[derive(Default)]
struct Layers<'a> {
    tiles: Vec<FiniteTileLayer<'a>>,
    /// Each with its offset in pixels. Hidden ones count too, as markers are often kept out of sight.
    objects: Vec<(ObjectLayer<'a>, Point)>,
    /// The names of the hidden layers of tiles.
    hidden: BTreeSet<String>,
}

impl<'a> Layers<'a> {
    fn add(&mut self, layers: impl Iterator<Item = Layer<'a>>, offset: Point, is_visible: bool) {
        for layer in layers {
            let offset = offset + Point::new(layer.offset_x.into(), layer.offset_y.into());
            let is_visible = is_visible && layer.visible;
            match layer.layer_type() {
                LayerType::Tiles(TileLayer::Finite(tiles)) if is_visible => self.tiles.push(tiles),
                LayerType::Tiles(_) => drop(self.hidden.insert(layer.name.clone())),
                LayerType::Objects(objects) => self.objects.push((objects, offset)),
                LayerType::Group(group) => self.add(group.layers(), offset, is_visible),
                LayerType::Image(_) => {}
            }
        }
    }
}
