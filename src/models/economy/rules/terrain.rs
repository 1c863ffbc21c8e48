//! Where the map comes from, and whether the positions that a scenario writes are on it.

use std::sync::Arc;

use crate::models::economy::geometry::Point;
use crate::models::economy::map::{Drawing, DrawingCache, Home, MapRecipe, Sketch};
use crate::models::economy::params::Params;
use crate::params::{Mistake, Mistakes};

/// Where the map comes from.
#[derive(Debug)]
pub enum Terrain {
    Generated(MapRecipe),
    Drawn(Arc<Drawing>),
}

impl Terrain {
    pub(super) fn new(
        params: &Params,
        sketch: Option<Arc<Sketch>>,
        homes: &[Home],
        cache: &mut DrawingCache,
        mistakes: &mut Mistakes,
    ) -> Self {
        match sketch {
            Some(sketch) => Self::Drawn(cache.drawing(&sketch, params.water, homes)),
            None => Self::Generated(MapRecipe::new(&params.map, homes, params.water, mistakes)),
        }
    }

    /// Whether a legend gives some tiles values of their own.
    pub(super) fn has_values(&self) -> bool {
        matches!(self, Self::Drawn(drawing) if !drawing.map.values.is_empty())
    }

    /// The most resource tiles that a map can have.
    pub(super) fn most_ore(&self) -> u64 {
        match self {
            Self::Generated(recipe) => recipe.most_ore(),
            Self::Drawn(drawing) => drawing.reachable.tiles,
        }
    }

    /// Refuses a home that is off the map or in the water. `key` is the parameter that placed it.
    pub(super) fn check_home(&self, player: usize, Home { hq, spawn }: Home, key: &str) -> Result<(), Mistake> {
        let is_wet = matches!(self, Self::Drawn(drawing) if !drawing.map.land_of(player).contains(spawn.tile()));
        let Some(problem) = self.off_the_map(spawn).or_else(|| is_wet.then(|| "in the water".into())) else {
            return self.check(player, hq, || key.into()).map(drop);
        };
        let message = format!("harvesters would appear at ({}, {}), which is {problem}", spawn.x, spawn.y);
        let mistake = Mistake::new(key, message);
        Err(if matches!(self, Self::Drawn(_)) { mistake.unless_swept() } else { mistake })
    }

    /// Refuses a written position that a player cannot drive to on a drawn map.
    pub(super) fn check(&self, player: usize, point: Point, path: impl FnOnce() -> String) -> Result<Point, Mistake> {
        if !matches!(self, Self::Drawn(drawing) if !drawing.map.land_of(player).contains(point.tile())) {
            return Ok(point);
        }
        let cut_off = || "in the water, or cut off by it from where harvesters appear".into();
        let problem = self.off_the_map(point).unwrap_or_else(cut_off);
        let message = format!("({}, {}) cannot be driven to: it is {problem}", point.x, point.y);
        Err(Mistake::new(path(), message).unless_swept())
    }

    /// Words that say so, if a point is off the map.
    fn off_the_map(&self, point: Point) -> Option<String> {
        let (width, height) = match self {
            Self::Generated(recipe) => (recipe.width, recipe.height),
            Self::Drawn(drawing) => (drawing.map.land.width(), drawing.map.land.height()),
        };
        let is_on = (0.0..width.into()).contains(&point.x) && (0.0..height.into()).contains(&point.y);
        (!is_on).then(|| format!("off the map of {width} by {height}"))
    }
}
