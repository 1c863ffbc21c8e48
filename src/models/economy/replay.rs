//! A match as an animation: harvesters on their way, ore that dwindles and regrows, and depots that come and go.

use std::collections::BTreeMap;

use super::event::{Event, Subject, What};
use super::geometry::{Point, Tile};
use super::map::Map;
use super::picture::{self, spot};
use super::rules::Rules;
use super::toss::Toss;
use super::world::World;
use crate::model::Picture;
use crate::model::picture::{Colour, Mark};
use crate::model::replay::{Animation, Counter, TimedMark};

/// A tile is drawn in this many sizes, by how much of its ore is left.
const TILE_SIZES: u64 = 4;

pub fn animate(rules: &Rules, seed: u64, events: &[(f64, Event)], duration_s: f64) -> Animation {
    let mut world = World::default();
    let mut layout = world.lay_out(rules, seed, Toss::new(seed, rules.players.len()).orientation);
    let map = layout.board.original;
    let view = map.land.whole().bounds().map(spot);
    let backdrop = Picture { title: "Harvesters".into(), unit: "tiles", view, layers: picture::terrain(rules, map) };
    let mut animation = Animation::over(backdrop, duration_s);

    let changes = tile_changes(events);
    for (label, colour, are_gems) in [("ore", Colour::Yellow, false), ("gems", Colour::Orange, true)] {
        let tiles = map.ore.tiles().filter(|&tile| map.gems.contains(tile) == are_gems);
        let changes_of = |tile| changes.get(&tile).map_or(&[][..], Vec::as_slice);
        animation.add(label, colour, tiles.flat_map(|tile| dwindling(rules, map, tile, changes_of(tile))));
    }
    animation.add("depot", Colour::Black, depots(rules, events));
    let ruins = events.iter().filter(|(_, event)| event.what == What::Destroyed);
    let ruins = ruins.map(|(time_s, event)| Mark::Cross(spot(event.at)).during(*time_s, f64::INFINITY));
    animation.add("destroyed", Colour::Vermilion, ruins);

    let paths = picture::paths(&mut layout, events);
    for (player, player_rules) in rules.players.iter().enumerate() {
        let harvesters = paths.range((player, 0)..(player + 1, 0)).map(|(_, path)| {
            let path: Vec<_> = path.iter().map(|&(time_s, point)| (time_s, spot(point))).collect();
            Mark::Dot([0.0; 2]).during(path[0].0, f64::INFINITY).along(path)
        });
        let owner = if player == 0 { String::new() } else { format!("{}'s ", player_rules.name) };
        animation.add(format!("{owner}harvester"), Colour::nth(player), harvesters);
        animation.counters.push(Counter::summing(format!("{owner}credits"), deposits(events, player)));
    }
    let waits = waits(events);
    let queueing = waits.iter().flat_map(|wait| [(wait.from_s, 1.0), (wait.until_s, -1.0)]);
    if !waits.is_empty() {
        animation.counters.push(Counter::summing("queueing", queueing.filter(|(time_s, _)| time_s.is_finite())));
    }
    let crosses = waits.iter().map(|wait| Mark::Cross(spot(wait.at)).during(wait.from_s, wait.until_s));
    animation.add("queueing", Colour::Purple, crosses);
    animation
}

/// For each tile that was harvested, the times at which its value changed, and by how much.
fn tile_changes(events: &[(f64, Event)]) -> BTreeMap<Tile, Vec<(f64, i64)>> {
    let mut changes: BTreeMap<Tile, Vec<_>> = BTreeMap::new();
    for &(time_s, event) in events {
        let (place, change) = match event.what {
            What::Harvests { tile, value, .. } => (tile, -(value as i64)),
            What::Regrows { value } => (event.at, value as i64),
            _ => continue,
        };
        changes.entry(place.tile()).or_default().push((time_s, change));
    }
    changes
}

/// A tile as squares that follow one another, each with an area in line with the ore that is left.
fn dwindling(rules: &Rules, map: &Map, tile: Tile, changes: &[(f64, i64)]) -> Vec<TimedMark> {
    let full = map.value(tile, rules.prices).max(1);
    let mut sizes = vec![(0.0, TILE_SIZES)];
    let mut left = full;
    for &(time_s, change) in changes {
        left = left.saturating_add_signed(change);
        sizes.push((time_s, (left * TILE_SIZES).div_ceil(full).min(TILE_SIZES)));
    }
    sizes.dedup_by_key(|(_, size)| *size);
    let ends = sizes.iter().skip(1).map(|(time_s, _)| *time_s).chain([f64::INFINITY]);
    let [x, y] = spot(tile.centre());
    let squares = sizes.iter().zip(ends).filter(|((_, size), _)| *size > 0).map(|(&(from_s, size), until_s)| {
        let half = (size as f64 / TILE_SIZES as f64).sqrt() / 2.0;
        Mark::Area([x - half, y - half], [x + half, y + half]).during(from_s, until_s)
    });
    squares.collect()
}

/// Each depot with its name, for as long as it stands.
fn depots(rules: &Rules, events: &[(f64, Event)]) -> Vec<TimedMark> {
    let ruins: Vec<_> = events.iter().filter(|(_, event)| event.what == What::Destroyed).collect();
    let built = events.iter().filter(|(_, event)| matches!(event.what, What::Stands | What::IsBuilt { .. }));
    let marks = built.flat_map(|(from_s, depot)| {
        let ruin = ruins.iter().find(|(_, ruin)| (ruin.player, ruin.subject) == (depot.player, depot.subject));
        let until_s = ruin.map_or(f64::INFINITY, |(time_s, _)| *time_s);
        let marks = [Mark::Square(spot(depot.at)), Mark::Label(spot(depot.at), depot.subject_name(rules))];
        marks.map(|mark| mark.during(*from_s, until_s))
    });
    marks.collect()
}

fn deposits(events: &[(f64, Event)], player: usize) -> impl Iterator<Item = (f64, f64)> {
    events.iter().filter_map(move |(time_s, event)| match event.what {
        What::Deposits { credits, .. } if event.player == player => Some((*time_s, credits as f64)),
        _ => None,
    })
}

/// A harvester's time in a queue.
struct Wait {
    at: Point,
    from_s: f64,
    until_s: f64,
}

/// Every wait in a queue. One lasts until its harvester's next event.
fn waits(events: &[(f64, Event)]) -> Vec<Wait> {
    let mut waits: Vec<Wait> = Vec::new();
    // By player and harvester, the index of the wait that it is in.
    let mut ongoing: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    for &(time_s, event) in events.iter().filter(|(_, event)| !matches!(event.what, What::Ends { .. })) {
        let Subject::Harvester(number) = event.subject else { continue };
        if let Some(index) = ongoing.remove(&(event.player, number)) {
            waits[index].until_s = time_s;
        }
        if matches!(event.what, What::QueuesAtTile | What::QueuesAtDepot { .. }) {
            ongoing.insert((event.player, number), waits.len());
            waits.push(Wait { at: event.at, from_s: time_s, until_s: f64::INFINITY });
        }
    }
    waits
}
