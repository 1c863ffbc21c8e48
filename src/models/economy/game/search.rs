//! Which tile a harvester chooses.

use fearless_simd::Simd;

use super::Game;
use super::harvester::Harvester;
use crate::model::Observer;
use crate::models::economy::event::Event;
use crate::models::economy::geometry::{Circle, Point};
use crate::models::economy::ore::Pick;

impl<S: Simd, O: Observer<Event>, const BASIC: bool> Game<'_, S, O, BASIC> {
    /// The tile to go to, and its centre.
    ///
    /// With a search radius, the harvester looks round the tile that it last harvested, or else round itself, and then
    /// round its nearest depot. In each area it takes the nearest tile with room, or else the least crowded.
    #[inline(always)]
    pub(super) fn choose_tile(&mut self, harvester: &Harvester) -> Option<(Pick, Point)> {
        let (player, from) = (self.owner(harvester), harvester.at);
        let nearest = self.stock.offers[player].nearest(self.simd, from);
        if BASIC {
            return nearest;
        }
        let choose_in = |game: &mut Self, area: Option<Circle>| {
            let tile_with_room = match (nearest, area) {
                (Some((_, centre)), Some(area)) if !area.contains(centre) => {
                    game.stock.offers[player].tiles().nearest_within(from, area)
                }
                (Some(_), _) => return nearest,
                (None, _) => None,
            };
            let tile = tile_with_room.or_else(|| game.stock.least_crowded(player, from, area))?;
            Some((Pick::new(tile), tile.centre()))
        };
        let Some(radius) = self.rules_of(harvester).search_radius else {
            return nearest.or_else(|| choose_in(self, None));
        };
        choose_in(self, Some(Circle::new(harvester.last_harvest.unwrap_or(from), radius))).or_else(|| {
            let base = &self.bases[player];
            let depot = base.depots[base.nearest_depot(from)?].at;
            choose_in(self, Some(Circle::new(depot, radius)))
        })
    }
}
