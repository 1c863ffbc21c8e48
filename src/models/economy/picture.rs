//! A match as a picture: the map, the depots and where each harvester drove.

use std::collections::{BTreeMap, BTreeSet};

use fearless_simd::{Level, dispatch};

use super::event::{Event, Subject, What};
use super::geometry::{Point, Rect, Tile};
use super::map::Map;
use super::rules::{Rules, Terrain};
use super::toss::Toss;
use super::world::{Layout, World};
use crate::model::picture::{Colour, Layer, Mark, Picture, Spot};

/// With more harvesters than this, colours would repeat, so all paths share one.
const MOST_COLOURS: usize = 4;

pub fn draw(rules: &Rules, seed: u64, events: &[(f64, Event)]) -> Picture {
    let mut world = World::default();
    let mut layout = world.lay_out(rules, seed, Toss::new(seed, rules.players.len()).orientation);
    let map = layout.board.original;
    let mut layers = ground(rules, map);
    layers.extend(path_layers(rules, paths(&mut layout, events)));

    let events_where = |is_wanted: fn(What) -> bool| events.iter().map(|it| &it.1).filter(move |it| is_wanted(it.what));
    let regrown = tiles_of(events_where(|what| matches!(what, What::Regrows { .. })));
    layers.push(Layer::new("regrew", Colour::Green, regrown.map(|tile| Mark::Circle(spot(tile.centre()), 0.3))));
    let queues = tiles_of(events_where(|what| matches!(what, What::QueuesAtTile | What::QueuesAtDepot { .. })));
    layers.push(Layer::new("queued", Colour::Purple, queues.map(|tile| Mark::Dot(spot(tile.centre())))));
    let depots = events_where(|what| matches!(what, What::Stands | What::IsBuilt { .. }));
    let depots = depots.flat_map(|it| [Mark::Square(spot(it.at)), Mark::Label(spot(it.at), it.subject_name(rules))]);
    layers.push(Layer::new("depot", Colour::Black, depots));
    let ruins = events_where(|what| what == What::Destroyed).map(|event| Mark::Cross(spot(event.at)));
    layers.push(Layer::new("destroyed", Colour::Vermilion, ruins));
    layers.retain(|layer| !layer.marks.is_empty());
    Picture {
        title: "Where the harvesters drove".into(),
        unit: "tiles",
        view: map.land.whole().bounds().map(spot),
        layers,
    }
}

/// The map as it is at the start.
fn ground(rules: &Rules, map: &Map) -> Vec<Layer> {
    let resource = |gems: bool| map.ore.tiles().filter(move |&tile| map.gems.contains(tile) == gems).map(square);
    let mut layers = terrain(rules, map);
    // They go above the water, and below the mines that stand among them.
    layers.splice(
        1..1,
        [Layer::new("ore", Colour::Yellow, resource(false)), Layer::new("gems", Colour::Orange, resource(true))],
    );
    layers
}

/// What never changes: the water, the mines and the ore that cannot be reached.
pub fn terrain(rules: &Rules, map: &Map) -> Vec<Layer> {
    let mut layers = vec![
        Layer::new("water", Colour::SkyBlue, map.lakes.iter().map(area)),
        Layer::new("mine", Colour::Grey, map.mines.iter().copied().map(square)),
    ];
    if let Terrain::Drawn(drawing) = &rules.terrain {
        layers.push(Layer::new("ore out of reach", Colour::LightGrey, drawing.cut_off.tiles().map(square)));
    }
    layers
}

/// The corners of a harvester's way, each with the time at which it was there.
pub type Path = Vec<(f64, Point)>;

/// The way that each harvester drove, by its player and its number.
///
/// Every change of course is an event, and any stretch of a shortest route is itself the shortest. So the way from one
/// event to the next can be found again.
pub fn paths(layout: &mut Layout, events: &[(f64, Event)]) -> BTreeMap<(usize, usize), Path> {
    let (land, orientation) = (&layout.board.map.land, layout.board.orientation);
    let mut paths: BTreeMap<_, Path> = BTreeMap::new();
    for &(time_s, event) in events.iter().filter(|(_, event)| event.what != What::OrderRefused) {
        let Subject::Harvester(number) = event.subject else { continue };
        let path = paths.entry((event.player, number)).or_default();
        let Some(&(left_s, last)) = path.last() else {
            path.push((time_s, event.at));
            continue;
        };
        let (from, to) = (orientation.point(last), orientation.point(event.at));
        let route = dispatch!(Level::new(), simd => layout.router.route(simd, land, from, to));
        let lengths = || route.windows(2).map(|ends| ends[0].distance(ends[1]));
        let total: f64 = lengths().sum();
        let mut covered = 0.0;
        for (&corner, length) in route[1..].iter().zip(lengths()) {
            covered += length;
            let share = if total > 0.0 { covered / total } else { 1.0 };
            path.push((left_s + (time_s - left_s) * share, orientation.original(corner)));
        }
    }
    paths
}

/// A colour for each player if there are rivals, or else for each harvester if they are few.
fn path_layers(rules: &Rules, paths: BTreeMap<(usize, usize), Path>) -> Vec<Layer> {
    let line = |path: &Path| Mark::Line(path.iter().map(|&(_, point)| spot(point)).collect());
    if rules.players.len() == 1 && paths.len() <= MOST_COLOURS {
        let layer = |(index, path)| Layer::new(format!("harvester {}", index + 1), Colour::nth(index), [line(path)]);
        return paths.values().enumerate().map(layer).collect();
    }
    let layer = |player: usize| {
        let label = if player == 0 { "harvesters".into() } else { format!("{}'s", rules.players[player].name) };
        Layer::new(label, Colour::nth(player), paths.range((player, 0)..(player + 1, 0)).map(|(_, path)| line(path)))
    };
    (0..rules.players.len()).map(layer).collect()
}

/// The tiles on which some events happened, each once.
fn tiles_of<'a>(events: impl Iterator<Item = &'a Event>) -> impl Iterator<Item = Tile> {
    events.map(|event| event.at.tile()).collect::<BTreeSet<_>>().into_iter()
}

pub fn spot(point: Point) -> Spot {
    [point.x, point.y]
}

fn square(tile: Tile) -> Mark {
    area(&Rect::of(tile))
}

fn area(rect: &Rect) -> Mark {
    let [low, high] = rect.bounds().map(spot);
    Mark::Area(low, high)
}
