//! The parameters, checked against each other and turned into ticks and tiles.

mod player;
mod terrain;

pub use player::{HQ, Order, PlayerRules, Site};
pub use terrain::Terrain;

use super::map::{DrawingCache, Prices};
use super::params::{Params, Water};
use crate::models::agenda::Tick;
use crate::number;
use crate::params::{Mistake, Mistakes};
use player::PlayerParams;

/// Lifts a product of decimals that is exactly whole, or a half, over its rounding error.
const ROUNDING: f64 = 4.0 * f64::EPSILON;
/// The most trips to ore that a match could hold. This many take a few minutes to play.
const MOST_TRIPS: u64 = 2_000_000_000;

/// What each mine puts back, and how often.
#[derive(Debug, Clone, Copy)]
pub struct RegrowthRate {
    pub amount: u64,
    pub period: Tick,
}

/// All that the matches of one point share.
#[derive(Debug)]
pub struct Rules {
    pub minutes: f64,
    pub tick_rate: f64,
    pub last_tick: Tick,
    pub prices: Prices,
    pub water: Water,
    pub regrowth: Option<RegrowthRate>,
    pub terrain: Terrain,
    /// The player, and then the rivals in name order.
    pub players: Vec<PlayerRules>,
    /// Whether a lone player takes whole tiles and nothing ever waits, so that the engine can leave most rules out.
    pub is_basic: bool,
    /// Whether a lone player's harvesters always pick the nearest ore, so that the engine can leave some rules out.
    pub is_solo: bool,
}

impl Rules {
    pub fn new(params: &Params, cache: &mut DrawingCache) -> Result<Self, Mistakes> {
        let sketch = cache.sketch(&params.map)?;
        let written = PlayerParams::all(params)?;
        let homes = each(&written, |_, player| Ok(player.home(sketch.as_deref())?))?;
        let mut mistakes = Mistakes::default();
        let terrain = Terrain::new(params, sketch, &homes, cache, &mut mistakes);
        // With nowhere to start from, every other position would be called unreachable too.
        let has_homes = mistakes
            .take(each(&written, |index, player| Ok(terrain.check_home(index, homes[index], player.home_key())?)));
        let players = has_homes.and_then(|_| {
            mistakes.take(each(&written, |index, player| PlayerRules::new(player, index, homes[index], &terrain)))
        });
        let Some(players) = players else { return Err(mistakes) };

        let regrowth = params.regrowth.as_ref().map(|regrowth| RegrowthRate {
            amount: (*regrowth.amount).into(),
            period: ticks(*regrowth.every_s, params),
        });
        if regrowth.is_some_and(|regrowth| regrowth.period == 0) {
            let message = format!("it rounds to no time at all at {} ticks a second", params.tick_rate);
            mistakes.push(Mistake::new("regrowth.every_s", message));
        }
        let is_basic = matches!(&players[..], [only] if only.is_basic()) && regrowth.is_none() && !terrain.has_values();
        let is_solo = matches!(&players[..], [only] if !only.narrows_searches());
        let rules = Self {
            minutes: params.minutes,
            tick_rate: params.tick_rate.into(),
            last_tick: ticks(params.minutes * 60.0, params),
            prices: Prices { ore: params.ore_value.into(), gems: params.gem_value.into() },
            water: params.water,
            regrowth,
            terrain,
            players,
            is_basic,
            is_solo,
        };
        mistakes.take(rules.check_work());
        mistakes.into_result().map(|()| rules)
    }

    pub fn seconds(&self, tick: Tick) -> f64 {
        tick as f64 / self.tick_rate
    }

    /// The most harvesters that a match can have.
    pub fn most_harvesters(&self) -> usize {
        self.players.iter().map(|player| player.most_harvesters).sum()
    }

    /// What can be played, but is probably not what the user meant.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Terrain::Drawn(drawing) = &self.terrain {
            warnings.clone_from(&drawing.sketch.warnings);
            warnings.extend(drawing.first_cut_off.map(|first| {
                let value = number::count(drawing.unreachable.value(self.prices), "credit");
                let tiles = number::count(drawing.unreachable.tiles, "tile");
                format!("ore worth {value} cannot be reached: {tiles}, first at ({}, {})", first.x, first.y)
            }));
        }
        for player in self.players.iter().filter(|player| !player.hq_is_depot && player.refineries.is_empty()) {
            let who = if player.name.is_empty() { "the player".into() } else { format!("`{}`", player.name) };
            warnings.push(format!("{who} can never unload: it has no refinery, and `hq.depot` is false"));
        }
        warnings
    }

    /// No trip takes less than a tick. Where a tile serves only once, a harvester drives to each at most once.
    fn check_work(&self) -> Result<(), Mistake> {
        let tiles_last = self.regrowth.is_some() || self.players.iter().any(|player| player.harvest_amount.is_some());
        let trips_each = if tiles_last { self.last_tick } else { self.last_tick.min(self.terrain.most_ore()) };
        let trips = self.most_harvesters() as u64 * trips_each;
        if trips > MOST_TRIPS {
            let message =
                format!("on this map and for this long they could make {trips} trips, over the limit of {MOST_TRIPS}");
            return Err(Mistake::new("harvesters", message));
        }
        Ok(())
    }
}

/// A time in whole ticks, with halves rounded up.
fn ticks(seconds: f64, params: &Params) -> Tick {
    (seconds * f64::from(params.tick_rate) * (1.0 + ROUNDING) + 0.5) as Tick
}

/// Takes one step for each player, and reports a rival's mistakes under its name.
fn each<T>(
    players: &[PlayerParams],
    step: impl Fn(usize, &PlayerParams) -> Result<T, Mistakes>,
) -> Result<Vec<T>, Mistakes> {
    let mut mistakes = Mistakes::default();
    let results = players.iter().enumerate().map(|(index, player)| step(index, player).map_err(|it| player.blame(it)));
    let results = results.filter_map(|result| mistakes.take(result)).collect();
    mistakes.into_result().map(|()| results)
}
