//! A fight seen from above, with x across and z down.

use super::Combat;
use super::event::{Event, Kind};
use super::geometry::Flat;
use crate::model::picture::{Colour, Layer, Mark, Picture, Spot};

/// With more aliens than this, their names would hide them.
const MOST_NAMED: usize = 8;

pub(super) fn draw(combat: &Combat, seed: u64, events: &[(f64, Event)]) -> Picture {
    let of = |kinds: &'static [Kind]| events.iter().map(|(_, event)| event).filter(|event| kinds.contains(&event.kind));
    let markers = |kinds, mark: fn(Spot) -> Mark| of(kinds).map(move |event| mark(spot(event)));
    let lines_of_fire = |kinds| of(kinds).map(|event| Mark::Line(vec![[0.0; 2], spot(event)]));
    let species = |event: &Event| event.alien.map(|(_, species)| &combat.species[species as usize]);
    let capsules =
        |kinds| of(kinds).filter_map(|event| Some(Mark::Circle(spot(event), species(event)?.capsule.radius)));
    let explosions = of(&[Kind::Explosion]).filter_map(|event| Some(Mark::Circle(spot(event), event.value?)));
    let walls = combat.walls.ends().map(|ends| Mark::Band(ends.map(|end| [end.x, end.z]).into()));
    let paths = paths(events);
    let names = of(&[Kind::Spawn]).filter(|_| paths.len() <= MOST_NAMED).filter_map(|event| {
        let (kind, [x, z]) = (species(event)?, spot(event));
        Some(Mark::Label([x, z - kind.capsule.radius], event.subject(combat)))
    });
    let shown = of(&[Kind::Hit, Kind::WallHit, Kind::Fuse]).map(spot).chain(paths.iter().flatten().copied());
    let view @ [low, high] = view(combat, shown);
    let farthest_corner = Flat::new(high).max(Flat::new(low) * -1.0);
    let arena = (farthest_corner.length() > combat.arena_radius).then_some(Mark::Circle([0.0; 2], combat.arena_radius));
    Picture {
        title: title(combat, seed, events),
        unit: "units",
        view,
        layers: vec![
            Layer::new("arena's edge", Colour::Grey, arena),
            Layer::new("miss", Colour::LightGrey, lines_of_fire(&[Kind::Miss, Kind::Fuse, Kind::WallHit])),
            Layer::new("still flying", Colour::Yellow, lines_of_fire(&[Kind::Unspent])),
            Layer::new("explosion", Colour::Orange, explosions),
            Layer::new("alien's path", Colour::SkyBlue, paths.iter().cloned().map(Mark::Line)),
            Layer::new("wall", Colour::Black, walls),
            Layer::new("alien spawned", Colour::SkyBlue, capsules(&[Kind::Spawn])),
            Layer::new("alien died", Colour::Blue, capsules(&[Kind::Death])),
            Layer::new("alien survived", Colour::Purple, capsules(&[Kind::Survivor])),
            Layer::new("stopped by a wall", Colour::Grey, markers(&[Kind::WallHit], Mark::Cross)),
            Layer::new("fuse ended", Colour::Orange, markers(&[Kind::Fuse], Mark::Dot)),
            Layer::new("splashed", Colour::Orange, markers(&[Kind::Splash], Mark::Cross)),
            Layer::new("hit", Colour::Green, markers(&[Kind::Hit], Mark::Dot)),
            Layer::new("tunnelled", Colour::Vermilion, markers(&[Kind::Tunnelled], Mark::Cross)),
            Layer::new("player", Colour::Black, [Mark::Square([0.0; 2])]),
            Layer::new("", Colour::Black, names),
        ],
    }
}

fn spot(event: &Event) -> Spot {
    [event.at[0], event.at[2]]
}

/// The corners of each alien's walk.
fn paths(events: &[(f64, Event)]) -> Vec<Vec<Spot>> {
    use Kind::{Death, Flinch, Followup, Patrol, Response, Spawn, Survivor};
    let mut paths = Vec::new();
    for (_, event) in events {
        match (event.kind, event.alien) {
            (Spawn, _) => paths.push(vec![spot(event)]),
            (Patrol | Response | Followup | Flinch | Death | Survivor, Some((index, _))) => {
                paths[index as usize].push(spot(event));
            }
            _ => {}
        }
    }
    paths
}

/// A frame around the player, the action and the walls within the arena. The whole arena would leave a
/// capsule a few pixels wide.
fn view(combat: &Combat, action: impl Iterator<Item = Spot>) -> [Spot; 2] {
    let arena = Flat::new([combat.arena_radius; 2]);
    let walls = combat.walls.ends().flatten().map(|end| end.min(arena).max(arena * -1.0));
    let places = action.map(Flat::new).chain(walls);
    let (low, high) = places.fold((Flat::ORIGIN, Flat::ORIGIN), |(low, high), at| (low.min(at), high.max(at)));
    let (middle, size) = ((low + high) * 0.5, high - low);
    let longer = size.x.max(size.z);
    let margin = longer * 0.08 + combat.species.iter().map(|kind| kind.capsule.radius).fold(1.0, f64::max);
    let half = size.max(Flat::new([longer * 0.5; 2])) * 0.5 + Flat::new([margin; 2]);
    [middle - half, middle + half].map(|corner| [corner.x, corner.z])
}

fn title(combat: &Combat, seed: u64, events: &[(f64, Event)]) -> String {
    let count = |kind| events.iter().filter(|(_, event)| event.kind == kind).count();
    let (time_s, ending) = events.last().map_or((0.0, Kind::TimeLimit), |(time_s, event)| (*time_s, event.kind));
    let ending = match ending {
        Kind::Won => "won",
        Kind::PlayerDied => "the player died",
        Kind::OutOfAmmo => "out of ammo",
        _ => "out of time",
    };
    let [kills, aliens, shots, hits, tunnelled] =
        [Kind::Death, Kind::Spawn, Kind::Shot, Kind::Hit, Kind::Tunnelled].map(count);
    let reloads = match count(Kind::Reload) {
        0 => String::new(),
        reloads => format!(", reloads {reloads}"),
    };
    format!(
        "Seed {seed}, {}: {ending} at {time_s:.2} s. Kills {kills} of {aliens}, shots {shots}{reloads}, hits {hits}, \
         tunnelled {tunnelled}",
        combat.gun.name
    )
}
