//! One player's rules: the main player's own keys, or a rival's laid over them.

use std::borrow::Cow;

use super::{ROUNDING, Terrain, ticks};
use crate::models::agenda::Tick;
use crate::models::economy::drive::{Pace, Reach};
use crate::models::economy::geometry::Point;
use crate::models::economy::map::{Home, Sketch};
use crate::models::economy::params::{self, MOST_UNITS, Params, Refinery, Rival};
use crate::params::{Mistake, Mistakes, Name, Named, Param};

/// The HQ's index among a player's depots. The refineries follow in name order.
pub const HQ: usize = 0;
/// The HQ's name in orders and traces.
const HQ_NAME: &str = "hq";

/// Where a refinery is asked to stand.
#[derive(Debug, Clone, Copy)]
pub enum Site {
    At(Point),
    TowardOre { share: f64, field: u32 },
}

#[derive(Debug)]
pub struct RefineryRules {
    name: Name,
    pub site: Site,
    /// The first tick in which it may be built, or 0 if it stands from the start.
    pub due: Tick,
    pub free_harvesters: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum Order {
    Move { harvester: usize, to: Point },
    Destroy { depot: usize },
}

/// What one player has and does. A limit of `None` is no limit.
#[derive(Debug)]
pub struct PlayerRules {
    /// Empty for the main player.
    pub name: Name,
    pub home: Home,
    pub hq_is_depot: bool,
    pub refineries: Vec<RefineryRules>,
    /// The depots that are built during the match, in the order in which they are due.
    pub build_order: Vec<usize>,
    /// The highest `field` that a refinery aims at, or 0.
    pub fields_wanted: usize,
    /// By tick, and within a tick as written.
    pub orders: Vec<(Tick, Order)>,

    /// The balance once the refineries that stand from the start are paid for.
    pub opening_credits: u64,
    pub harvester_cost: u64,
    pub refinery_cost: u64,
    /// The price of every harvester and refinery asked for.
    pub investment: u64,
    /// Whether deposits join the balance. In a siege they leave for the front instead.
    pub keeps_deposits: bool,
    pub build_ticks: Tick,
    /// How many harvesters the HQ builds.
    pub harvesters: usize,
    /// Those, and the ones that come free with refineries.
    pub most_harvesters: usize,

    pub capacity: u64,
    /// The least cargo that sends a harvester to a depot.
    pub full_load: u64,
    pub pace: Pace,
    pub harvest_reach: Reach,
    pub deposit_reach: Reach,
    pub claim_ore: bool,
    pub search_radius: Option<f64>,
    pub harvest_amount: Option<u64>,
    pub harvest_ticks: Tick,
    pub harvesters_per_tile: Option<u32>,
    pub unload_ticks: Tick,
    pub docks: Option<u32>,
}

impl PlayerRules {
    pub(super) fn new(player: &PlayerParams, index: usize, home: Home, terrain: &Terrain) -> Result<Self, Mistakes> {
        let params = &*player.params;
        let mut mistakes = Mistakes::default();
        let refineries =
            params.refineries.iter().map(|(name, written)| refinery(name, written, params, index, terrain));
        let mut refineries: Vec<_> = refineries.filter_map(|refinery| mistakes.take(refinery)).collect();
        let opening_credits = mistakes.take(pay_for_opening(params, &mut refineries));
        let mut build_order: Vec<usize> =
            (1..=refineries.len()).filter(|depot| refineries[depot - 1].due > 0).collect();
        build_order.sort_by_key(|depot| refineries[depot - 1].due);

        let orders =
            params.orders.iter().zip(1..).map(|(written, number)| order(written, number, params, index, terrain));
        let mut orders: Vec<_> = orders.filter_map(|order| mistakes.take(order)).collect();
        orders.sort_by_key(|&(tick, _)| tick);

        let free_harvesters: usize = refineries.iter().map(|refinery| refinery.free_harvesters).sum();
        let most_harvesters = params.harvesters as usize + free_harvesters;
        if most_harvesters > MOST_UNITS as usize {
            let message = format!("with the free ones there are {most_harvesters}, over the limit of {MOST_UNITS}");
            mistakes.push(Mistake::new("harvesters", message));
        }
        mistakes.into_result()?;

        let (harvester_cost, refinery_cost) = (u64::from(params.harvester_cost), u64::from(params.refinery_cost));
        Ok(Self {
            name: player.name.clone(),
            home,
            hq_is_depot: params.hq.depot.unwrap_or(true),
            build_order,
            fields_wanted: refineries.iter().map(|refinery| refinery.site.field()).max().unwrap_or(0),
            orders,
            opening_credits: opening_credits.unwrap_or(0),
            harvester_cost,
            refinery_cost,
            investment: refineries.len() as u64 * refinery_cost + u64::from(params.harvesters) * harvester_cost,
            refineries,
            keeps_deposits: true,
            build_ticks: ticks(params.build_s, params),
            harvesters: params.harvesters as usize,
            most_harvesters,
            capacity: params.capacity.into(),
            full_load: (params.return_at * f64::from(params.capacity) * (1.0 - ROUNDING)).ceil() as u64,
            pace: Pace::new(params.speed),
            harvest_reach: Reach::new(params.harvest_range),
            deposit_reach: Reach::new(params.deposit_range),
            claim_ore: params.claim_ore,
            search_radius: params.search_radius,
            harvest_amount: params.harvest_amount.map(u64::from),
            harvest_ticks: ticks(params.harvest_s.unwrap_or(0.0), params),
            harvesters_per_tile: params.harvesters_per_tile,
            unload_ticks: ticks(params.unload_s.unwrap_or(0.0), params),
            docks: params.docks,
        })
    }

    /// Whether its harvesters take whole tiles, look everywhere and never have to wait.
    pub(super) fn is_basic(&self) -> bool {
        let is_instant = self.harvest_ticks == 0 && self.unload_ticks == 0;
        let is_unlimited = self.search_radius.is_none() && self.harvesters_per_tile.is_none() && self.docks.is_none();
        is_instant && is_unlimited && !self.waits_for_depot()
    }

    /// Whether a search may pass over the nearest ore.
    pub(super) fn narrows_searches(&self) -> bool {
        self.claim_ore || self.harvesters_per_tile.is_some() || self.search_radius.is_some()
    }

    /// Whether a full harvester with no depot waits for one. Otherwise it goes on taking ore, which overflows.
    pub fn waits_for_depot(&self) -> bool {
        self.harvest_amount.is_some() || !self.build_order.is_empty()
    }

    pub fn depot_name(&self, depot: usize) -> &str {
        if depot == HQ { HQ_NAME } else { &self.refineries[depot - 1].name }
    }
}

impl Site {
    fn field(self) -> usize {
        if let Self::TowardOre { field, .. } = self { field as usize } else { 0 }
    }
}

/// The parameters as one player sees them.
pub(super) struct PlayerParams<'a> {
    name: Name,
    params: Cow<'a, Params>,
}

impl<'a> PlayerParams<'a> {
    /// The main player's, and then each rival's.
    pub fn all(params: &'a Params) -> Result<Vec<Self>, Mistakes> {
        let mut players = vec![Self { name: Name::default(), params: Cow::Borrowed(params) }];
        let mut mistakes = Mistakes::default();
        for (name, rival) in params.rivals.iter().flat_map(|rivals| rivals.iter()) {
            players.extend(mistakes.take(Self::rival(name, rival, params)));
        }
        mistakes.into_result().map(|()| players)
    }

    /// A rival inherits every key but those that name places, which are the main player's own.
    fn rival(name: &Name, rival: &Rival, main: &Params) -> Result<Self, Mistake> {
        let has_position = rival.hq.as_ref().is_some_and(|hq| hq.x.is_some() && hq.y.is_some());
        if name.is_empty() {
            return Err(Mistake::new("rivals", "a rival needs a name"));
        } else if !has_position && rival.start.is_none() {
            return Err(Mistake::new(
                format!("rivals.{name}"),
                "a rival needs its own `start`, or `hq` with `x` and `y`",
            ));
        }
        let mut params = Params { start: None, orders: Vec::new(), refineries: Named::default(), ..main.clone() };
        if rival.refineries.is_none() {
            for (name, refinery) in main.refineries.iter().filter(|(_, refinery)| refinery.toward_ore.is_some()) {
                refinery.get(&[]).inspect(|table| params.refineries.set(std::slice::from_ref(name), table));
            }
        }
        // A rival's keys have the same names as the main player's, and its table holds only those that are written.
        rival.get(&[]).inspect(|table| params.set(&[], table));
        Ok(Self { name: name.clone(), params: Cow::Owned(params) })
    }

    /// Moves a rival's mistakes under its own table.
    pub fn blame(&self, mistakes: Mistakes) -> Mistakes {
        if self.name.is_empty() { mistakes } else { mistakes.under(&format!("rivals.{}", self.name)) }
    }

    /// The key that places its HQ.
    pub fn home_key(&self) -> &'static str {
        if self.params.start.is_some() { "start" } else { "hq" }
    }

    pub fn home(&self, sketch: Option<&Sketch>) -> Result<Home, Mistake> {
        let Some(name) = &self.params.start else {
            let hq = Point::new(self.params.hq.x, self.params.hq.y);
            let offset = self.params.spawn_offset.clone().unwrap_or_default();
            return Ok(Home { hq, spawn: hq + Point::new(offset.x, offset.y) });
        };
        let Some(starts) = sketch.map(|sketch| &sketch.starts).filter(|starts| !starts.is_empty()) else {
            let remedy = "mark them with `map.legend` or in Tiled, or give `hq` instead";
            return Err(Mistake::new("start", format!("the map has no start positions; {remedy}")));
        };
        let &start =
            starts.get(name).ok_or_else(|| Mistake::unknown("start", "start position", name, starts.keys()))?;
        Ok(Home { hq: start, spawn: start })
    }
}

fn refinery(
    name: &Name,
    written: &Refinery,
    params: &Params,
    player: usize,
    terrain: &Terrain,
) -> Result<RefineryRules, Mistake> {
    let path = || format!("refineries.{name}");
    let site = match *written {
        _ if &**name == HQ_NAME => {
            return Err(Mistake::new(path(), "`hq` is the HQ's name; give the refinery another"));
        }
        Refinery { x: Some(x), y: Some(y), toward_ore: None, field: None, .. } => {
            Site::At(terrain.check(player, Point::new(x, y), path)?)
        }
        Refinery { x: None, y: None, toward_ore: Some(share), field, .. } => {
            Site::TowardOre { share, field: field.unwrap_or(1) }
        }
        _ => return Err(Mistake::new(path(), "expected either `x` and `y`, or `toward_ore` with an optional `field`")),
    };
    let due = written.at_s.map_or(0, |at_s| ticks(at_s, params) + 1);
    Ok(RefineryRules { name: name.clone(), site, due, free_harvesters: written.harvesters.unwrap_or(0) as usize })
}

/// Pays for the refineries that stand from the start, and returns the balance. Those with no `at_s` must be paid for.
/// Those with an `at_s` of 0 join them for as long as the credits last.
fn pay_for_opening(params: &Params, refineries: &mut [RefineryRules]) -> Result<u64, Mistake> {
    let (credits, cost) = (u64::from(params.starting_credits), u64::from(params.refinery_cost));
    let owed = cost * refineries.iter().filter(|refinery| refinery.due == 0).count() as u64;
    let Some(mut balance) = credits.checked_sub(owed) else {
        let problem = format!("{credits} credits cannot pay for the refineries, which cost {owed}");
        return Err(Mistake::new("starting_credits", format!("{problem}; one with `at_s` waits for its credits")));
    };
    for refinery in refineries.iter_mut().filter(|refinery| refinery.due == 1) {
        if balance >= cost {
            balance -= cost;
            refinery.due = 0;
        }
    }
    Ok(balance)
}

/// An order, and the tick in which it is carried out.
fn order(
    written: &params::Order,
    number: usize,
    params: &Params,
    player: usize,
    terrain: &Terrain,
) -> Result<(Tick, Order), Mistake> {
    let depots = || [HQ_NAME].into_iter().chain(params.refineries.keys().map(|name| &**name));
    let order = match (&written.r#move, &written.destroy) {
        (Some(drive), None) => {
            let to = terrain.check(player, Point::new(*drive.x, *drive.y), || format!("orders.{number}.move"))?;
            Order::Move { harvester: *drive.harvester as usize - 1, to }
        }
        (None, Some(name)) => {
            let unknown = || Mistake::unknown(format!("orders.{number}.destroy"), "depot", name, depots());
            Order::Destroy { depot: depots().position(|known| known == &**name).ok_or_else(unknown)? }
        }
        _ => {
            return Err(Mistake::new(format!("orders.{number}"), "an order needs exactly one of `move` and `destroy`"));
        }
    };
    Ok((ticks(*written.at_s, params) + 1, order))
}
