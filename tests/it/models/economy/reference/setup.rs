//! The reference's match before its first tick.

use std::collections::{BTreeMap, BTreeSet};

use balance_sim::models::economy::{Outcome, Params, Rival, Toss, Water};

use super::super::terrain::{Point, TILE, Terrain, Tile, between, centre, nearest, take_group, tile_of};
use super::{Depot, Ore, Player, Reference};

impl Reference {
    /// In `rows`, `m` is a mine and `R` is ore worth 170.
    pub fn new(params: &Params, rows: &[Vec<u8>], toss: Toss) -> Self {
        let (width, height) = (rows[0].len() as f64, rows.len() as f64);
        let turn = |x: f64, y: f64| {
            let x = if toss.orientation & 1 == 0 { x } else { width - x };
            let y = if toss.orientation & 2 == 0 { y } else { height - y };
            if toss.orientation & 4 == 0 { (x, y) } else { (y, x) }
        };
        let mut letters = BTreeMap::new();
        for (y, row) in rows.iter().enumerate() {
            for (x, &letter) in row.iter().enumerate() {
                let (x, y) = turn(x as f64 + 0.5, y as f64 + 0.5);
                letters.insert((y as i32, x as i32), letter);
            }
        }
        let turned_width = if toss.orientation & 4 == 0 { width } else { height } as usize;
        let rows: Vec<u8> = letters.values().copied().collect();
        let rows: Vec<Vec<u8>> = rows.chunks(turned_width).map(Vec::from).collect();

        let value = |tile: &Tile| match letters[tile] {
            b'o' => Some(u64::from(params.ore_value)),
            b'g' => Some(params.gem_value.into()),
            b'R' => Some(170),
            _ => None,
        };
        let rivals = params.rivals.iter().flat_map(|rivals| rivals.values()).map(|rival| as_rival(params, rival));
        let players = [params.clone()].into_iter().chain(rivals);
        let players: Vec<_> = players.map(|own| Player::new(own, &rows, turn, |tile| value(tile).is_some())).collect();
        let tiles = players.iter().flat_map(|player| &player.terrain.reachable);
        let ore = tiles.filter_map(|tile| Some((*tile, value(tile)?)));
        let ore: BTreeMap<_, _> =
            ore.map(|(tile, full)| (tile, Ore { full, value: full, is_untouched: true })).collect();
        let marked = letters.iter().filter(|(_, letter)| **letter == b'm').map(|(tile, _)| *tile).collect();
        let (mines, order) = (mines(ore.keys().copied().collect(), marked), toss.order[..players.len()].into());
        Self { players, order, ore, mines, fleet: Vec::new(), tick: 0, arrivals: 0, regrown: 0, depleted: None }
    }
}

/// Covers the keys that the tests give to rivals.
fn as_rival(main: &Params, rival: &Rival) -> Params {
    let mut params = Params {
        harvesters: rival.harvesters.unwrap_or(main.harvesters),
        speed: rival.speed.unwrap_or(main.speed),
        claim_ore: rival.claim_ore.unwrap_or(main.claim_ore),
        harvest_s: rival.harvest_s.or(main.harvest_s),
        harvesters_per_tile: rival.harvesters_per_tile.or(main.harvesters_per_tile),
        orders: rival.orders.clone().unwrap_or_default(),
        ..main.clone()
    };
    let hq = rival.hq.as_ref().unwrap();
    (params.hq.x, params.hq.y) = (hq.x.unwrap(), hq.y.unwrap());
    params
}

impl Player {
    fn new(
        mut params: Params,
        rows: &[Vec<u8>],
        turn: impl Fn(f64, f64) -> (f64, f64),
        is_ore: impl Fn(&Tile) -> bool,
    ) -> Self {
        let pixels = |x: f64, y: f64| (turn(x, y).0 * TILE, turn(x, y).1 * TILE);
        let offset = params.spawn_offset.as_ref().map_or((2.0, 2.0), |offset| (offset.x, offset.y));
        let (hq, spawn) = (pixels(params.hq.x, params.hq.y), pixels(params.hq.x + offset.0, params.hq.y + offset.1));
        for drive in params.orders.iter_mut().filter_map(|order| order.r#move.as_mut()) {
            let (x, y) = turn(*drive.x, *drive.y);
            (drive.x, drive.y) = (x.into(), y.into());
        }
        let terrain = Terrain::new(rows, spawn, params.water == Water::Block);
        let fields = fields_nearest_first(terrain.reachable.iter().copied().filter(is_ore).collect(), hq);

        let standing = params.refineries.values().filter(|refinery| refinery.at_s.is_none()).count();
        let mut credits = params.starting_credits - standing as u32 * params.refinery_cost;
        let mut depots = vec![Depot { name: "hq".into(), at: hq, is_built: true, is_destroyed: false }];
        for (name, refinery) in params.refineries.iter() {
            let field = fields.iter().take(refinery.field.unwrap_or(1) as usize).next_back().unwrap_or(&hq);
            let wanted = match refinery.toward_ore {
                Some(share) => between(hq, *field, share),
                None => pixels(refinery.x.unwrap(), refinery.y.unwrap()),
            };
            let is_bought_at_once = refinery.at_s == Some(0.0) && credits >= params.refinery_cost;
            credits -= if is_bought_at_once { params.refinery_cost } else { 0 };
            let is_built = refinery.at_s.is_none() || is_bought_at_once;
            depots.push(Depot { name: name.to_string(), at: terrain.ashore(wanted), is_built, is_destroyed: false });
        }
        let outcome = Outcome { final_credits: credits.into(), ..Outcome::default() };
        Self { params, terrain, spawn, depots, building_until: None, built: 0, outcome, queue_ticks: 0, idle_ticks: 0 }
    }

    pub fn nearest_depot(&self, from: Point) -> Option<usize> {
        let usable = self.depots.iter().enumerate().filter(|&(index, depot)| {
            let takes_ore = index > 0 || self.params.hq.depot != Some(false);
            takes_ore && depot.is_built && !depot.is_destroyed && self.terrain.reachable.contains(&tile_of(depot.at))
        });
        nearest(from, usable.map(|(index, depot)| (index, depot.at)))
    }

    /// Whether a full harvester with no depot waits for one.
    pub fn waits_for_depot(&self) -> bool {
        let refineries = || self.params.refineries.values();
        let opening_cost = self.params.refinery_cost * refineries().count() as u32;
        let builds_later = refineries().any(|refinery| refinery.at_s.is_some_and(|at_s| at_s > 0.0));
        self.params.harvest_amount.is_some() || builds_later || opening_cost > self.params.starting_credits
    }
}

fn groups(mut tiles: BTreeSet<Tile>) -> Vec<BTreeSet<Tile>> {
    std::iter::from_fn(|| tiles.first().copied().map(|first| take_group(&mut tiles, first, true))).collect()
}

fn middle(field: &BTreeSet<Tile>) -> Point {
    let (x, y) = field.iter().map(|&tile| centre(tile)).fold((0.0, 0.0), |sum, at| (sum.0 + at.0, sum.1 + at.1));
    (x / field.len() as f64, y / field.len() as f64)
}

fn fields_nearest_first(tiles: BTreeSet<Tile>, hq: Point) -> Vec<Point> {
    let mut centres: Vec<Point> = groups(tiles).iter().map(middle).collect();
    std::iter::from_fn(|| nearest(hq, centres.iter().copied().enumerate()).map(|index| centres.remove(index))).collect()
}

fn mines(ore: BTreeSet<Tile>, marked: BTreeSet<Tile>) -> Vec<(Point, Vec<Tile>)> {
    let fields = groups(&ore | &marked);
    if marked.is_empty() {
        return fields.iter().map(|field| (middle(field), field.iter().copied().collect())).collect();
    }
    let with_field = |&mine: &Tile| {
        let closest = nearest(centre(mine), ore.iter().map(|&tile| (tile, centre(tile))))?;
        let field = fields.iter().find(|field| field.contains(&closest))?;
        Some((centre(mine), field.intersection(&ore).copied().collect()))
    };
    marked.iter().filter_map(with_field).collect()
}
