//! A fight seen from above, with x across and z down.

use super::Combat;
use super::event::{Event, Kind};
use super::geometry::Vec2;
use crate::model::picture::{Colour, Layer, Mark, Picture, Spot};

/// With more aliens than this, their names would hide them.
pub(super) const MOST_NAMED: usize = 8;

/// The events between which an alien walks in a straight line.
pub(super) const COURSE_CHANGES: &[Kind] =
    &[Kind::Spawn, Kind::Patrol, Kind::Response, Kind::Followup, Kind::Flinch, Kind::Death, Kind::Survivor];

pub(super) fn draw(combat: &Combat, title: String, events: &[(f64, Event)]) -> Picture {
    let of = |kinds: &'static [Kind]| events.iter().map(|(_, event)| event).filter(|event| kinds.contains(&event.kind));
    let markers = |kinds, mark: fn(Spot) -> Mark| of(kinds).map(move |event| mark(spot(event)));
    let lines_of_fire = |kinds| of(kinds).map(|event| Mark::Line(vec![[0.0; 2], spot(event)]));
    let radius = |event: &Event| event.alien.map(|(_, species)| combat.species[species as usize].capsule.radius);
    let capsules = |kinds| of(kinds).filter_map(|event| Some(Mark::Circle(spot(event), radius(event)?)));
    let explosions = of(&[Kind::Explosion]).filter_map(|event| Some(Mark::Circle(spot(event), event.value?)));
    let paths = paths(of(COURSE_CHANGES));
    let are_named = paths.len() <= MOST_NAMED;
    let names = of(&[Kind::Spawn]).filter(|_| are_named).filter_map(|event| {
        let [x, z] = spot(event);
        Some(Mark::Label([x, z - radius(event)?], event.subject(combat)))
    });
    let view = view(combat, events.iter());
    let layers = vec![
        arena(combat, view),
        Layer::new("miss", Colour::LightGrey, lines_of_fire(&[Kind::Miss, Kind::Fuse, Kind::WallHit])),
        Layer::new("still flying", Colour::Yellow, lines_of_fire(&[Kind::Unspent])),
        Layer::new("explosion", Colour::Orange, explosions),
        Layer::new("alien's path", Colour::SkyBlue, paths.into_iter().map(Mark::Line)),
        walls(combat),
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
    ];
    Picture { title, unit: "units", view, layers }
}

/// Where an event is drawn.
pub(super) fn spot(event: &Event) -> Spot {
    [event.at[0], event.at[2]]
}

pub(super) fn walls(combat: &Combat) -> Layer {
    let walls = combat.walls.ends().map(|ends| Mark::Band(ends.map(|end| [end.x, end.z]).into()));
    Layer::new("wall", Colour::Black, walls)
}

/// The arena's edge, if any of it is in view.
pub(super) fn arena(combat: &Combat, [low, high]: [Spot; 2]) -> Layer {
    const SIDES: u32 = 180;
    let corner =
        |nth| Vec2::from_angle(f64::from(nth) / f64::from(SIDES) * std::f64::consts::TAU) * combat.arena_radius;
    let edge = || Mark::Line((0..=SIDES).map(corner).map(|at| [at.x, at.z]).collect());
    let farthest_corner = Vec2::new(high).max(Vec2::new(low) * -1.0);
    Layer::new("arena's edge", Colour::Grey, (farthest_corner.length() > combat.arena_radius).then(edge))
}

/// The corners of each alien's walk.
fn paths<'a>(course_changes: impl Iterator<Item = &'a Event>) -> Vec<Vec<Spot>> {
    let mut paths = Vec::new();
    for event in course_changes {
        match (event.kind, event.alien) {
            (Kind::Spawn, _) => paths.push(vec![spot(event)]),
            (_, Some((index, _))) => paths[index as usize].push(spot(event)),
            (_, None) => {}
        }
    }
    paths
}

/// A rectangle around the player, the action and the walls within the arena. The whole arena would leave a
/// capsule a few pixels wide.
pub(super) fn view<'a>(combat: &Combat, events: impl Iterator<Item = &'a (f64, Event)>) -> [Spot; 2] {
    let is_action = |kind| COURSE_CHANGES.contains(&kind) || matches!(kind, Kind::Hit | Kind::WallHit | Kind::Fuse);
    let action = events.filter(|(_, event)| is_action(event.kind)).map(|(_, event)| Vec2::from_above(event.at));
    let arena = Vec2::new([combat.arena_radius; 2]);
    let walls = combat.walls.ends().flatten().map(|end| end.min(arena).max(arena * -1.0));
    let mut low = Vec2::ORIGIN;
    let mut high = Vec2::ORIGIN;
    for place in action.chain(walls) {
        low = low.min(place);
        high = high.max(place);
    }
    let middle = (low + high) * 0.5;
    let size = high - low;
    let longer = size.x.max(size.z);
    let margin = longer * 0.08 + combat.species.iter().map(|species| species.capsule.radius).fold(1.0, f64::max);
    let half = size.max(Vec2::new([longer * 0.5; 2])) * 0.5 + Vec2::new([margin; 2]);
    [middle - half, middle + half].map(|corner| [corner.x, corner.z])
}

impl Combat {
    /// The title of a single fight's picture or replay.
    pub(super) fn title(&self, seed: u64, events: &[(f64, Event)]) -> String {
        format!("Seed {seed}, {}", self.summary(events))
    }

    /// The weapon, how a fight ended, and its main counts, for a title.
    pub(crate) fn summary(&self, events: &[(f64, Event)]) -> String {
        let count = |kind| events.iter().filter(|(_, event)| event.kind == kind).count();
        let time_s = events.last().map_or(0.0, |(time_s, _)| *time_s);
        let ending = match events.last().map(|(_, event)| event.kind) {
            Some(Kind::Won) => "won",
            Some(Kind::PlayerDied) => "the player died",
            Some(Kind::OutOfAmmo) => "out of ammo",
            _ => "out of time",
        };
        let [kills, aliens, shots, hits, tunnelled] =
            [Kind::Death, Kind::Spawn, Kind::Shot, Kind::Hit, Kind::Tunnelled].map(count);
        let reloads = match count(Kind::Reload) {
            0 => String::new(),
            reloads => format!(", reloads {reloads}"),
        };
        format!(
            "{}: {ending} at {time_s:.2} s. Kills {kills} of {aliens}, shots {shots}{reloads}, hits {hits}, \
             tunnelled {tunnelled}",
            self.gun.name
        )
    }
}
