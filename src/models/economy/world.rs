//! What stands still in a match: the map, its routes and where things are on it.

use std::sync::Arc;

use super::geometry::{Point, Tile};
use super::map::{Drawing, Fields, Generator, Map, Mines, Orientation};
use super::route::Router;
use super::rules::{Rules, Site, Terrain};

/// The memory for a match's map.
#[derive(Debug, Default)]
pub struct World {
    generator: Generator,
    views: [View; Orientation::COUNT],
}

/// What is known of the map in one orientation. For a drawn map it serves for as long as that map is played.
#[derive(Debug, Default)]
struct View {
    /// The drawn map that this is a view of.
    drawing: Option<Arc<Drawing>>,
    /// Unused in orientation 0, which is the map itself.
    turned: Map,
    router: Router,
    mines: Mines,
    /// Each player's nearest fields.
    fields: Vec<Fields>,
}

/// A match's map, in the orientation in which it is played.
pub struct Layout<'a> {
    pub board: Board<'a>,
    pub router: &'a mut Router,
    pub mines: &'a mut Mines,
    fields: &'a [Fields],
}

/// A turned map, with the means to place the scenario's positions on it.
#[derive(Clone, Copy)]
pub struct Board<'a> {
    pub map: &'a Map,
    /// The map as the user sees it.
    pub original: &'a Map,
    pub orientation: Orientation,
}

impl World {
    /// The map for a seed, in the orientation with this index.
    #[inline(always)]
    pub fn lay_out<'a>(&'a mut self, rules: &'a Rules, seed: u64, orientation: usize) -> Layout<'a> {
        let (original, drawing) = match &rules.terrain {
            Terrain::Generated(recipe) => {
                recipe.generate(seed, &mut self.generator);
                (&self.generator.map, None)
            }
            Terrain::Drawn(drawing) => (&drawing.map, Some(drawing)),
        };
        let View { drawing: last_drawing, turned, router, mines, fields } = &mut self.views[orientation];
        let orientation = Orientation::new(orientation, original);
        let is_new = !drawing.zip(last_drawing.as_ref()).is_some_and(|(new, old)| Arc::ptr_eq(new, old));
        if is_new && orientation.index != 0 {
            orientation.turn(original, turned);
        }
        let map = if orientation.index == 0 { original } else { turned };
        if is_new {
            *last_drawing = drawing.cloned();
            router.reset(map, rules.water);
            mines.reset();
            fields.iter_mut().for_each(Fields::reset);
        }
        fields.resize_with(rules.players.len(), Fields::default);
        for (index, player) in rules.players.iter().enumerate() {
            if player.fields_wanted > 0 {
                let hq = orientation.point(player.home.hq);
                fields[index].survey(&map.ore, map.land_of(index), hq, player.fields_wanted);
            }
        }
        Layout { board: Board { map, original, orientation }, router, mines, fields }
    }
}

impl Layout<'_> {
    /// Where a player's refinery stands, given where its HQ does on the turned map.
    pub fn place(&self, player: usize, hq: Point, site: Site) -> Point {
        match site {
            Site::At(point) => self.board.place(player, point),
            Site::TowardOre { share, field } => {
                let point = hq + (self.fields[player].centre(field).unwrap_or(hq) - hq) * share;
                let is_on_land = self.board.map.land_of(player).contains(point.tile());
                if is_on_land { point } else { self.board.nearest_land(player, point) }
            }
        }
    }
}

impl Board<'_> {
    /// Whether a player can drive to a position that the scenario writes.
    #[inline(always)]
    pub fn can_reach(&self, player: usize, written: Point) -> bool {
        self.original.land_of(player).contains(written.tile())
    }

    /// Where a written position is on the turned map, or the nearest land if the player cannot drive there.
    pub fn place(&self, player: usize, written: Point) -> Point {
        let point = self.orientation.point(written);
        if self.can_reach(player, written) { point } else { self.nearest_land(player, point) }
    }

    /// The centre of the nearest tile that a player can drive to.
    fn nearest_land(&self, player: usize, point: Point) -> Point {
        self.map.land_of(player).nearest(point).map_or(point, Tile::centre)
    }
}
