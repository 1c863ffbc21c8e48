//! The objects of a Tiled map: start positions, and points or rectangles of some kind of ground.

use std::collections::BTreeSet;

use tiled::{Map, Object, ObjectLayer, ObjectShape, Orientation};

use super::{Classes, FILE, Meaning, Sketch};
use crate::models::economy::geometry::{Point, Tile};
use crate::params::{Mistake, Name};

pub struct Objects<'a> {
    starts: Vec<(Name, Point)>,
    /// What objects put on each tile, in reading order. Empty if they put nothing.
    ground: Vec<Option<&'a Meaning>>,
    unknown_classes: BTreeSet<String>,
    width: u32,
    height: u32,
}

impl<'a> Objects<'a> {
    pub fn read(map: &Map, layers: &[(ObjectLayer, Point)], classes: &'a Classes) -> Result<Self, Mistake> {
        let (width, height) = (map.width, map.height);
        let mut found =
            Self { starts: Vec::new(), ground: Vec::new(), unknown_classes: BTreeSet::new(), width, height };
        for (object, offset) in layers.iter().flat_map(|(layer, offset)| layer.objects().map(move |it| (it, *offset))) {
            let tile_class = || Some(object.get_tile()?.get_tile()?.user_type.clone());
            let class = if object.user_type.is_empty() { tile_class() } else { Some(object.user_type.clone()) };
            let Some(class) = class.filter(|class| !class.is_empty()) else { continue };
            let meaning = classes.get(&class);
            if meaning.is_none() && !class.eq_ignore_ascii_case("start") {
                found.unknown_classes.insert(class);
                continue;
            }
            let refuse = |problem| Mistake::new(FILE, format!("object {}, of class {class:?}, {problem}", object.id()));
            let [low, high] =
                bounds(map, &object, offset).ok_or_else(|| refuse("must be a point or an upright box"))?;
            let centre = (low + high) / 2.0;
            if !(0.0..width.into()).contains(&centre.x) || !(0.0..height.into()).contains(&centre.y) {
                return Err(refuse("is off the map"));
            }
            match meaning {
                Some(Meaning { start: Some(name), .. }) => found.starts.push((name.clone(), centre)),
                Some(_) if matches!(object.shape, ObjectShape::Ellipse { .. }) => {
                    return Err(refuse("must be a point or an upright box"));
                }
                Some(meaning) => found.cover(low, high, meaning),
                None if object.name.is_empty() => return Err(refuse("needs a name, for `start` to call it by")),
                None => found.starts.push((object.name.as_str().into(), centre)),
            }
        }
        Ok(found)
    }

    /// Covers the tiles whose centres are in a box, and at least the one under the box's centre.
    fn cover(&mut self, low: Point, high: Point, meaning: &'a Meaning) {
        let span = |low: f64, high: f64, side: u32| {
            let middle = ((low + high) / 2.0) as u32;
            middle.min((low + 0.5) as u32)..(middle + 1).max((high + 0.5) as u32).min(side)
        };
        self.ground.resize((self.width * self.height) as usize, None);
        let columns = span(low.x, high.x, self.width);
        for row in span(low.y, high.y, self.height).map(|y| y * self.width) {
            self.ground[(row + columns.start) as usize..(row + columns.end) as usize].fill(Some(meaning));
        }
    }

    /// What the top object on a tile makes it, if there is one.
    pub fn covering(&self, tile: Tile) -> Option<&'a Meaning> {
        *self.ground.get((tile.y * self.width + tile.x) as usize)?
    }

    /// Adds the start positions, and a warning for each class that was left out.
    pub fn add_to(self, sketch: &mut Sketch) -> Result<(), Mistake> {
        for (name, at) in self.starts {
            if let Some(other) = sketch.starts.insert(name.clone(), at) {
                let places = format!("({}, {}) and ({}, {})", other.x, other.y, at.x, at.y);
                return Err(Mistake::new(FILE, format!("the start `{name}` is at both {places}")));
            }
        }
        let warning = |class| format!("the map's objects of class {class:?} are left out, as `map.legend` lacks it");
        sketch.warnings.extend(self.unknown_classes.iter().map(warning));
        Ok(())
    }
}

/// An object's top left and bottom right corners in tiles, unless it is rotated or has no box.
fn bounds(map: &Map, object: &Object, offset: Point) -> Option<[Point; 2]> {
    let is_isometric = map.orientation == Orientation::Isometric;
    let (x, y) = (f64::from(object.x) + offset.x, f64::from(object.y) + offset.y);
    let size = match object.shape {
        ObjectShape::Point(..) => Point::default(),
        _ if object.rotation != 0.0 => return None,
        // On an isometric map, a tile object stands upright on its position.
        _ if is_isometric && object.tile_data().is_some() => Point::new(map.tile_height.into(), map.tile_height.into()),
        ObjectShape::Rect { width, height } | ObjectShape::Ellipse { width, height } => {
            Point::new(width.into(), height.into())
        }
        _ => return None,
    };
    // Tiled places a shape by its top left corner, and a tile object by its bottom corner.
    let low = match object.tile_data() {
        None => Point::new(x, y),
        Some(_) if is_isometric => Point::new(x, y) - size,
        Some(_) => Point::new(x, y - size.y),
    };
    // An isometric map measures both of its axes in tile heights.
    let across = f64::from(if is_isometric { map.tile_height } else { map.tile_width });
    Some([low, low + size].map(|corner| Point::new(corner.x / across, corner.y / f64::from(map.tile_height))))
}
