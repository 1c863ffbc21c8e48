//! The parameters, checked against each other and turned into ticks and tiles.

use std::sync::Arc;

use super::drive::{Pace, Reach};
use super::geometry::Point;
use super::map::{Drawing, Recipe};
use super::params::{self, Params, Refinery, Water};
use crate::models::agenda::Tick;
use crate::params::{Mistake, Mistakes, Named, OneValue};

/// The HQ's name in orders and traces. It is depot 0, and the refineries follow in name order.
const HQ: &str = "hq";
const SPAWN_FROM_HQ: Point = Point::new(2.0, 2.0);
/// Lifts a product of decimals that is exactly whole, or a half, over its rounding error.
const ROUNDING: f64 = 4.0 * f64::EPSILON;
/// The most trips to ore that a match could hold. This many take a few minutes to play.
const MOST_TRIPS: u64 = 2_000_000_000;

/// Where the map comes from.
#[derive(Debug)]
pub enum Terrain {
    Generated(Recipe),
    Drawn(Arc<Drawing>),
}

/// Where a refinery is asked to stand.
#[derive(Debug, Clone, Copy)]
pub enum Site {
    At(Point),
    TowardOre { share: f64, field: u32 },
}

impl Site {
    fn field(&self) -> usize {
        if let Self::TowardOre { field, .. } = *self { field as usize } else { 0 }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Order {
    Move { harvester: usize, to: Point },
    Destroy { depot: usize },
}

/// All that the matches of one point share.
#[derive(Debug)]
pub struct Rules {
    pub minutes: f64,
    pub tick_rate: f64,
    pub last_tick: Tick,
    pub build_ticks: Tick,
    pub harvesters: usize,
    pub capacity: u64,
    /// The least cargo that sends a harvester to a depot.
    pub full_load: u64,
    /// What a tile of ore is worth, and a tile of gems.
    pub values: [u64; 2],
    pub pace: Pace,
    pub harvest_reach: Reach,
    pub deposit_reach: Reach,
    pub claim_ore: bool,
    pub water: Water,
    /// The balance once the refineries are paid for.
    pub opening_credits: u64,
    pub harvester_cost: u64,
    /// The price of every harvester and refinery asked for.
    pub investment: u64,
    pub terrain: Terrain,
    pub hq: Point,
    pub spawn: Point,
    pub sites: Vec<Site>,
    /// The highest `field` that a site aims at, or 0.
    pub fields_wanted: usize,
    /// By tick, and within a tick as written.
    pub orders: Vec<(Tick, Order)>,
    refineries: Named<OneValue<Refinery>>,
}

impl Rules {
    pub fn new(params: &Params, last_drawing: &mut Option<Arc<Drawing>>) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let hq = Point::new(params.hq.x, params.hq.y);
        let spawn = hq + SPAWN_FROM_HQ;
        let terrain = match Drawing::of(&params.map, params.water, spawn.tile(), last_drawing)? {
            Some(drawing) => Terrain::Drawn(drawing),
            None => Terrain::Generated(Recipe::new(&params.map, hq.tile(), spawn.tile(), params.water, &mut mistakes)),
        };
        if let Err(mistake) = terrain.check_hq(hq, spawn) {
            // With nowhere to start from, every other position would be called unreachable too.
            mistakes.push(mistake);
            return Err(mistakes);
        }
        let sites: Vec<_> =
            params.refineries.iter().filter_map(|(name, at)| mistakes.take(site(name, at, &terrain))).collect();
        let tick_rate = f64::from(params.tick_rate);
        let ticks = |seconds: f64| (seconds * tick_rate * (1.0 + ROUNDING) + 0.5) as Tick;
        let mut orders = Vec::new();
        for (written, number) in params.orders.iter().zip(1..) {
            let checked = mistakes.take(order(written, number, params, &terrain));
            orders.extend(checked.map(|order| (ticks(*written.at_s) + 1, order)));
        }
        orders.sort_by_key(|&(tick, _)| tick);
        let refineries_cost = params.refineries.len() as u64 * u64::from(params.refinery_cost);
        let opening_credits = u64::from(params.starting_credits).checked_sub(refineries_cost).unwrap_or_else(|| {
            let credits = params.starting_credits;
            let message = format!("{credits} credits cannot pay for the refineries, which cost {refineries_cost}");
            mistakes.push(Mistake::new("starting_credits", message));
            0
        });
        let last_tick = ticks(params.minutes * 60.0);
        mistakes.take(check_work(params.harvesters, last_tick, &terrain));
        mistakes.into_result()?;
        Ok(Self {
            minutes: params.minutes,
            tick_rate,
            last_tick,
            build_ticks: ticks(params.build_s),
            harvesters: params.harvesters as usize,
            capacity: params.capacity.into(),
            full_load: (params.return_at * f64::from(params.capacity) * (1.0 - ROUNDING)).ceil() as u64,
            values: [params.ore_value.into(), params.gem_value.into()],
            pace: Pace::new(params.speed),
            harvest_reach: Reach::new(params.harvest_range),
            deposit_reach: Reach::new(params.deposit_range),
            claim_ore: params.claim_ore,
            water: params.water,
            opening_credits,
            harvester_cost: params.harvester_cost.into(),
            investment: refineries_cost + u64::from(params.harvesters) * u64::from(params.harvester_cost),
            terrain,
            hq,
            spawn,
            fields_wanted: sites.iter().map(Site::field).max().unwrap_or(0),
            sites,
            orders,
            refineries: params.refineries.clone(),
        })
    }

    pub fn seconds(&self, tick: Tick) -> f64 {
        tick as f64 / self.tick_rate
    }

    pub fn depot_name(&self, depot: usize) -> &str {
        depot_names(&self.refineries).nth(depot).unwrap_or_default()
    }
}

impl Terrain {
    fn size(&self) -> (u32, u32) {
        match self {
            Self::Generated(recipe) => (recipe.width, recipe.height),
            Self::Drawn(drawing) => (drawing.map.land.width(), drawing.map.land.height()),
        }
    }

    fn check_hq(&self, hq: Point, spawn: Point) -> Result<(), Mistake> {
        let (width, height) = self.size();
        let problem = match self {
            _ if spawn.tile().x >= width || spawn.tile().y >= height => format!("off the map of {width} by {height}"),
            Self::Drawn(drawing) if !drawing.map.land.contains(spawn.tile()) => "in the water".into(),
            _ => return self.check(hq, || "hq".into()).map(drop),
        };
        let message = format!("harvesters would appear at ({}, {}), which is {problem}", spawn.x, spawn.y);
        let mistake = Mistake::new("hq", message);
        Err(if matches!(self, Self::Drawn(_)) { mistake.unless_swept() } else { mistake })
    }

    /// Refuses a written position that cannot be driven to on a drawn map.
    fn check(&self, point: Point, path: impl FnOnce() -> String) -> Result<Point, Mistake> {
        let (Point { x, y }, tile, (width, height)) = (point, point.tile(), self.size());
        let problem = match self {
            Self::Generated(_) => return Ok(point),
            Self::Drawn(drawing) if drawing.map.land.contains(tile) => return Ok(point),
            _ if tile.x >= width || tile.y >= height => format!("off the map of {width} by {height}"),
            _ => "in the water, or cut off by it from where harvesters appear".into(),
        };
        Err(Mistake::new(path(), format!("({x}, {y}) cannot be driven to: it is {problem}")).unless_swept())
    }
}

fn depot_names(refineries: &Named<OneValue<Refinery>>) -> impl Iterator<Item = &str> {
    [HQ].into_iter().chain(refineries.keys().map(|name| &**name))
}

fn site(name: &str, refinery: &Refinery, terrain: &Terrain) -> Result<Site, Mistake> {
    let path = || format!("refineries.{name}");
    match *refinery {
        _ if name == HQ => Err(Mistake::new(path(), "`hq` is the HQ's name; give the refinery another")),
        Refinery { x: Some(x), y: Some(y), toward_ore: None, field: None } => {
            terrain.check(Point::new(x, y), path).map(Site::At)
        }
        Refinery { x: None, y: None, toward_ore: Some(share), field } => {
            Ok(Site::TowardOre { share, field: field.unwrap_or(1) })
        }
        _ => Err(Mistake::new(path(), "expected either `x` and `y`, or `toward_ore` with an optional `field`")),
    }
}

fn order(written: &params::Order, number: usize, params: &Params, terrain: &Terrain) -> Result<Order, Mistake> {
    match (&written.r#move, &written.destroy) {
        (Some(drive), None) => {
            let to = terrain.check(Point::new(*drive.x, *drive.y), || format!("orders.{number}.move"))?;
            Ok(Order::Move { harvester: *drive.harvester as usize - 1, to })
        }
        (None, Some(name)) => match depot_names(&params.refineries).position(|known| known == &**name) {
            Some(depot) => Ok(Order::Destroy { depot }),
            None => Err(Mistake::unknown(
                format!("orders.{number}.destroy"),
                "depot",
                name,
                depot_names(&params.refineries),
            )),
        },
        _ => Err(Mistake::new(format!("orders.{number}"), "an order needs exactly one of `move` and `destroy`")),
    }
}

/// At worst every harvester drives to every tile of ore, and no trip takes less than a tick.
fn check_work(harvesters: u32, ticks: Tick, terrain: &Terrain) -> Result<(), Mistake> {
    let ore = match terrain {
        Terrain::Generated(recipe) => recipe.most_ore(),
        Terrain::Drawn(drawing) => u64::from(drawing.map.ore.width() * drawing.map.ore.height()),
    };
    let trips = u64::from(harvesters) * ticks.min(ore);
    if trips > MOST_TRIPS {
        let message =
            format!("on this map and for this long they could make {trips} trips, over the limit of {MOST_TRIPS}");
        return Err(Mistake::new("harvesters", message));
    }
    Ok(())
}
