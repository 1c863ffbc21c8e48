//! Which tile a harvester chooses.

use fearless_simd::Simd;

use super::Game;
use super::harvester::Harvester;
use super::rule_set::RuleSet;
use super::stock::Stock;
use crate::model::Observer;
use crate::models::economy::event::Event;
use crate::models::economy::geometry::{Circle, Point, Tile};
use crate::models::economy::ore::Pick;

impl<S: Simd, O: Observer<Event>, R: RuleSet> Game<'_, S, O, R> {
    /// The tile to go to, and its centre.
    ///
    /// With a search radius, the harvester looks round the tile that it last harvested, or else round itself, and then
    /// round its nearest depot. In each area it takes the nearest tile with room, or else the least crowded.
    #[inline(always)]
    pub(super) fn choose_tile(&mut self, harvester: &Harvester) -> Option<(Pick, Point)> {
        let (player, from) = (self.owner(harvester), harvester.at);
        let nearest = self.stock.offers[player].nearest(self.simd, from);
        let radius = self.own_rules.search_radius;
        let is_near = |centre| {
            radius.is_none_or(|radius| Circle::new(harvester.last_harvest.unwrap_or(from), radius).contains(centre))
        };
        if R::BASIC || !R::NARROW_SEARCHES || nearest.is_some_and(|(_, centre)| is_near(centre)) {
            return nearest;
        }
        let nearest = nearest.map(|(pick, _)| pick.tile());
        let around = |centre| radius.map(|radius| Circle::new(centre, radius));
        let mut tile = self.stock.choose_in(around(harvester.last_harvest.unwrap_or(from)), player, from, nearest);
        if tile.is_none() && radius.is_some() {
            let base = &self.bases[player];
            tile = self.stock.choose_in(around(base.depots[base.nearest_depot(from)?].at), player, from, nearest);
        }
        tile.map(|tile| (Pick::new(tile), tile.centre()))
    }
}

impl Stock {
    /// A player's choice in one area, or on the whole map, given the `nearest` tile with room anywhere.
    fn choose_in(&mut self, area: Option<Circle>, player: usize, from: Point, nearest: Option<Tile>) -> Option<Tile> {
        let tile_with_room = match (nearest, area) {
            (Some(tile), Some(area)) if !area.contains(tile.centre()) => {
                self.offers[player].tiles().nearest_within(from, area)
            }
            _ => nearest,
        };
        tile_with_room.or_else(|| self.least_crowded(player, from, area))
    }
}
