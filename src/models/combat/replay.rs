//! Fights as an animation, seen from above, with x across and z down.

use std::borrow::Cow;

use super::Combat;
use super::event::{Event, Kind};
use super::geometry::Vec2;
use super::picture::{self, MOST_NAMED, spot};
use super::player::pitch;
use crate::model::Picture;
use crate::model::picture::{Colour, Layer, Mark, Spot};
use crate::model::replay::{Animation, Counter, TimedMark};

const ORIGIN: Spot = [0.0; 2];
/// A colour for each species. If there are more species than this, all are drawn in the first.
const SPECIES_COLOURS: [Colour; 4] = [Colour::Blue, Colour::Purple, Colour::SkyBlue, Colour::Yellow];
/// Every bullet has exactly one event of these kinds.
const BULLET_ENDS: &[Kind] = &[Kind::Hit, Kind::WallHit, Kind::Miss, Kind::Fuse, Kind::Unspent];

/// One fight's events, and the part of the animation that it takes up.
pub(crate) struct TimedFight<'a> {
    pub start_s: f64,
    /// When its marks are cleared away for the next fight; infinite for the last.
    pub cleared_s: f64,
    /// Their times are from `start_s`.
    pub events: Cow<'a, [(f64, Event)]>,
}

impl TimedFight<'_> {
    /// Its events of these kinds, at their times in the animation.
    fn of(&self, kinds: &'static [Kind]) -> impl Iterator<Item = (f64, &Event)> {
        let wanted = self.events.iter().filter(|(_, event)| kinds.contains(&event.kind));
        wanted.map(|(time_s, event)| (self.start_s + time_s, event))
    }
}

/// Where one alien went.
struct Track {
    spawn: Event,
    species: usize,
    path: Vec<(f64, Spot)>,
    /// Its speed since the last spot of its path.
    speed: f64,
    /// When it died, or else was cleared away.
    until_s: f64,
}

impl Track {
    /// Extends its path to where it is at `time_s`. If it was stopped short, as by a wall, it stood there meanwhile.
    fn extend_to(&mut self, time_s: f64, at: Spot) {
        let (left_s, from) = self.path[self.path.len() - 1];
        let arrived_s = left_s + (Vec2::new(at) - Vec2::new(from)).length() / self.speed;
        if arrived_s < time_s {
            self.path.push((arrived_s, at));
        }
        self.path.push((time_s, at));
    }
}

impl Combat {
    /// An animation of fights that follow one another, and last `duration_s` in all.
    pub(crate) fn animate(&self, fights: &[TimedFight], duration_s: f64) -> Animation {
        let of = |kinds| fights.iter().flat_map(move |fight| fight.of(kinds));
        let view = picture::view(self, fights.iter().flat_map(|fight| fight.events.iter()));
        let layers = vec![picture::arena(self, view), picture::walls(self)];
        let mut animation = Animation::over(Picture { title: "Fight".into(), unit: "units", view, layers }, duration_s);

        let flash_s = animation.flash_s().min(0.3);
        let flashes = |kinds, mark: fn(&Event) -> Mark| {
            of(kinds).map(move |(time_s, event)| mark(event).during(time_s, time_s + flash_s))
        };
        let line_to_player = |event: &Event| Mark::Line(vec![ORIGIN, spot(event)]);
        let cross = |event: &Event| Mark::Cross(spot(event));
        let corpses = fights.iter().flat_map(|fight| {
            fight.of(&[Kind::Death]).map(|(time_s, event)| cross(event).during(time_s, fight.cleared_s))
        });
        animation.add("dead", Colour::LightGrey, corpses);
        let blast = |event: &Event| Mark::Circle(spot(event), event.value.unwrap_or(0.0));
        animation.add("explosion", Colour::Orange, flashes(&[Kind::Explosion], blast));
        animation.add("attack", Colour::Vermilion, flashes(&[Kind::Attack], line_to_player));
        self.add_aliens(&mut animation, fights);
        if self.gun.hitscan {
            animation.add("shot", Colour::Grey, flashes(BULLET_ENDS, line_to_player));
        } else {
            animation.add("shot", Colour::Grey, fights.iter().flat_map(|fight| self.projectiles(fight)));
        }
        animation.add("hit", Colour::Green, flashes(&[Kind::Hit], |event| Mark::Dot(spot(event))));
        animation.add("tunnelled", Colour::Vermilion, flashes(&[Kind::Tunnelled], cross));
        animation.layers.push(Layer::new("player", Colour::Black, [Mark::Square(ORIGIN)]).into());
        let reloads = of(&[Kind::Reload]).map(|(time_s, event)| {
            Mark::Label(ORIGIN, "reloading".into()).during(time_s, time_s + event.value.unwrap_or(0.0))
        });
        animation.add("", Colour::Black, reloads);
        animation.counters = self.counters(fights);
        animation
    }

    fn add_aliens(&self, animation: &mut Animation, fights: &[TimedFight]) {
        let mut by_species: Vec<Vec<TimedMark>> = vec![Vec::new(); self.species.len()];
        let mut names = Vec::new();
        for fight in fights {
            let tracks = self.tracks(fight);
            let are_named = tracks.len() <= MOST_NAMED;
            for track in tracks {
                let radius = self.species[track.species].capsule.radius;
                let shown = |mark: Mark| mark.during(fight.start_s, track.until_s);
                if are_named {
                    names.push(shown(Mark::Label([0.0, -radius], track.spawn.subject(self))).along(track.path.clone()));
                }
                by_species[track.species].push(shown(Mark::Circle(ORIGIN, radius)).along(track.path));
            }
        }
        if self.species.len() <= SPECIES_COLOURS.len() {
            for ((species, marks), colour) in self.species.iter().zip(by_species).zip(SPECIES_COLOURS) {
                animation.add(&*species.name, colour, marks);
            }
        } else {
            animation.add("alien", SPECIES_COLOURS[0], by_species.into_iter().flatten());
        }
        animation.add("", Colour::Grey, names);
    }

    fn tracks(&self, fight: &TimedFight) -> Vec<Track> {
        let mut tracks: Vec<Track> = Vec::new();
        for (time_s, event) in fight.of(picture::COURSE_CHANGES) {
            let Some((index, species)) = event.alien else { continue };
            let species = species as usize;
            if event.kind == Kind::Spawn {
                let path = vec![(time_s, spot(event))];
                tracks.push(Track { spawn: *event, species, path, speed: 0.0, until_s: fight.cleared_s });
                continue;
            }
            let track = &mut tracks[index as usize];
            let stats = &self.species[species].stats;
            track.extend_to(time_s, spot(event));
            track.speed = match event.kind {
                Kind::Patrol => stats.patrol_speed,
                Kind::Response | Kind::Followup => stats.charge_speed,
                _ => 0.0,
            };
            if event.kind == Kind::Death {
                track.until_s = time_s;
            }
        }
        tracks
    }

    /// Each projectile's flight. One that is lobbed may land, and lie there until its end.
    fn projectiles(&self, fight: &TimedFight) -> impl Iterator<Item = TimedMark> {
        fight.of(BULLET_ENDS).map(|(time_s, event)| {
            let fired_s = fight.start_s + f64::from(event.fired) / self.frame_rate;
            let ended_s = time_s + 1.0 / self.frame_rate;
            let distance = Vec2::from_above(event.at).length();
            let flight_frames = distance / (self.gun.step * pitch(&self.gun, distance, event.at[1]).x);
            let stopped_s = ended_s.min(fired_s + flight_frames / self.frame_rate);
            Mark::Dot(ORIGIN).during(fired_s, ended_s).along(vec![(fired_s, ORIGIN), (stopped_s, spot(event))])
        })
    }

    fn counters(&self, fights: &[TimedFight]) -> Vec<Counter> {
        let of = |kinds| fights.iter().flat_map(move |fight| fight.of(kinds));
        let count = |label, kinds| Counter::summing(label, of(kinds).map(|(time_s, _)| (time_s, 1.0)));
        let hp = of(&[Kind::Spawn, Kind::Damage]).map(|(time_s, event)| (time_s, event.hp_change()));
        let mut counters = vec![
            Counter::summing("aliens' HP", hp),
            count("kills", &[Kind::Death]),
            count("shots", &[Kind::Shot]),
            count("hits", &[Kind::Hit]),
        ];
        if self.aliens_attack {
            let damage = of(&[Kind::Attack]).map(|(time_s, event)| (time_s, event.value.unwrap_or(0.0)));
            counters.push(Counter::summing("damage taken", damage));
        }
        counters
    }
}
