//! A match as a picture: the map, the depots and where each harvester drove.

use fearless_simd::{Level, dispatch};

use super::event::{Event, Subject, What};
use super::geometry::{Point, Rect, Tile};
use super::rules::Rules;
use super::world::World;
use crate::model::picture::{Colour, Layer, Mark, Picture, Spot};

/// With more harvesters than this, colours would repeat, so all paths share one.
const MOST_COLOURS: usize = 4;

pub fn draw(rules: &Rules, seed: u64, events: &[(f64, Event)]) -> Picture {
    let mut world = World::default();
    let (map, router, _) = world.lay_out(rules, seed);
    let tiles = |gems: bool| {
        let rows = (0..map.ore.height()).map(|y| (y, map.ore.in_row(y, 0..map.ore.width())));
        let tiles = rows.flat_map(|(y, columns)| columns.map(move |x| Tile { x, y }));
        let of_kind = tiles.filter(move |&tile| map.gems.contains(tile) == gems);
        of_kind.map(|Tile { x, y }| area(&Rect { columns: x..x + 1, rows: y..y + 1 }))
    };
    let mut layers = vec![
        Layer::new("water", Colour::SkyBlue, map.lakes.iter().map(area)),
        Layer::new("ore", Colour::Yellow, tiles(false)),
        Layer::new("gems", Colour::Orange, tiles(true)),
    ];

    // Every change of course is an event, and any stretch of a shortest route is itself the shortest.
    let mut paths: Vec<Vec<Point>> = Vec::new();
    for (_, event) in events {
        match (event.subject, event.what) {
            (_, What::Appears) => paths.push(vec![event.at]),
            (_, What::OrderRefused) | (Subject::Depot(_), _) => {}
            (Subject::Harvester(index), _) => {
                let path = &mut paths[index];
                let from = path[path.len() - 1];
                path.extend(&dispatch!(Level::new(), simd => router.route(simd, &map.land, from, event.at))[1..]);
            }
        }
    }
    let lines = paths.into_iter().map(|path| Mark::Line(path.into_iter().map(spot).collect()));
    if lines.len() > MOST_COLOURS {
        layers.push(Layer::new("harvesters", Colour::Blue, lines));
    } else {
        let own_layer = |(index, line)| Layer::new(format!("harvester {}", index + 1), Colour::nth(index), [line]);
        layers.extend(lines.enumerate().map(own_layer));
    }

    let where_it = |what| events.iter().map(|(_, event)| event).filter(move |event| event.what == what);
    let depots = where_it(What::Stands).flat_map(|event| {
        let name = if let Subject::Depot(index) = event.subject { rules.depot_name(index) } else { "" };
        [Mark::Square(spot(event.at)), Mark::Label(spot(event.at), name.into())]
    });
    layers.push(Layer::new("depot", Colour::Black, depots));
    let ruins = where_it(What::Destroyed).map(|event| Mark::Cross(spot(event.at)));
    layers.push(Layer::new("destroyed", Colour::Vermilion, ruins));
    layers.retain(|layer| !layer.marks.is_empty());
    Picture {
        title: "Where the harvesters drove".into(),
        unit: "tiles",
        view: map.land.whole().bounds().map(spot),
        layers,
    }
}

fn spot(point: Point) -> Spot {
    [point.x, point.y]
}

fn area(rect: &Rect) -> Mark {
    let [low, high] = rect.bounds().map(spot);
    Mark::Area(low, high)
}
