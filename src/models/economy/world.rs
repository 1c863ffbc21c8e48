//! What stands still in a match: the map, its routes and its depots.

use std::sync::Arc;

use super::geometry::Point;
use super::map::{Drawing, Fields, Generator, Map};
use super::route::Router;
use super::rules::{Rules, Site, Terrain};

/// A place to unload.
#[derive(Debug, Clone, Copy)]
pub struct Depot {
    pub at: Point,
    /// It stands, and can be driven to.
    pub usable: bool,
}

/// The memory for a match's map. What was worked out for a drawn map serves for as long as it is played.
#[derive(Debug, Default)]
pub struct World {
    generator: Generator,
    router: Router,
    /// The drawn map that the router knows.
    drawing: Option<Arc<Drawing>>,
    fields: Fields,
    /// From where the fields of this map were surveyed and how many, if they were.
    survey: Option<(Point, usize)>,
    depots: Vec<Depot>,
}

impl World {
    /// The map for a seed, its router and its depots.
    #[inline(always)]
    pub fn lay_out<'a>(&'a mut self, rules: &'a Rules, seed: u64) -> (&'a Map, &'a mut Router, &'a mut [Depot]) {
        let (map, drawing) = match &rules.terrain {
            Terrain::Generated(recipe) => {
                recipe.generate(seed, &mut self.generator);
                (&self.generator.map, None)
            }
            Terrain::Drawn(drawing) => (&drawing.map, Some(drawing)),
        };
        if !drawing.zip(self.drawing.as_ref()).is_some_and(|(new, old)| Arc::ptr_eq(new, old)) {
            self.router.reset(map, rules.water);
            (self.drawing, self.survey) = (drawing.cloned(), None);
        }

        let hq = rules.hq;
        if rules.fields_wanted > 0 && self.survey != Some((hq, rules.fields_wanted)) {
            self.survey = Some((hq, rules.fields_wanted));
            self.fields.survey(&map.ore, hq, rules.fields_wanted);
        }
        self.depots.clear();
        self.depots.push(Depot { at: hq, usable: map.land.contains(hq.tile()) });
        for &site in &rules.sites {
            let wanted = match site {
                Site::At(point) => point,
                Site::TowardOre { share, field } => hq + (self.fields.centre(field).unwrap_or(hq) - hq) * share,
            };
            self.depots.push(Depot { at: map.ashore(wanted), usable: true });
        }
        (map, &mut self.router, &mut self.depots)
    }
}
