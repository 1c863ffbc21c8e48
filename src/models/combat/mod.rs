//! A first-person fight after Alien Breed 3D II: shots, capsules and time to kill.
//!
//! The rules are written a frame at a time, and each frame has three steps: the aliens act (`alien`), the player acts
//! (`player`), and projectiles move (`projectile`). Two *shortcuts* give the same result from less work:
//!
//! - Each step says in which frame it next has anything to do, and `fight` skips to the earliest of those.
//! - `crowd` indexes the aliens by place, so that a shot is tested against only the few that it could touch.
//!
//! `tests` checks both against playing every frame in full.
//!
//! `params` is what a scenario writes, and `rules` and `gun` are its checked form. The manual is `docs/models/combat.md`.

mod alien;
mod crowd;
mod damage;
mod dice;
mod event;
mod fight;
mod geometry;
mod gun;
mod params;
mod picture;
mod player;
mod projectile;
mod ranking;
mod replay;
mod rules;
#[cfg(test)]
mod tests;
mod walls;

pub use event::Event;
pub use fight::Scratch;
pub(crate) use fight::Supplies;
pub use geometry::{Capsule, Point};
pub(crate) use params::MOST_ALIENS;
pub use params::{Alien, HitTest, Params, Player, Spawn, Wall, Weapon};
pub(crate) use replay::TimedFight;
pub use rules::Combat;

use crate::metrics;
use crate::model::{Metric, Model, Observer, Picture, Replay, TraceRow};
use crate::params::{Mistake, Mistakes, Value};

/// A frame's number, from 0, or a count of frames.
type Frame = u32;
/// A frame that no fight reaches.
const NEVER: Frame = Frame::MAX;

/// HP this low counts as 0, so that ten hits of 0.1 kill an alien of 1 HP despite rounding.
const NO_HP: f64 = 1e-9;

metrics! {
    /// How a fight went.
    pub struct Outcome {
        /// Time to kill: from the first shot to the last alien's death; empty unless all die.
        ttk_s: Option<f64>, unit("seconds"), headline(), low_is_better();
        /// From the first shot to the first death; empty if none dies.
        first_kill_s: Option<f64>, unit("seconds"), low_is_better();
        /// Whether all the aliens died.
        win: bool, headline(), high_is_better();
        /// Aliens that died.
        kills: u32, unit("aliens"), high_is_better();
        /// Pulls of the trigger.
        shots: u64, unit("shots"), low_is_better();
        /// Bullets that hit an alien, splash aside.
        hits: u64, unit("bullets");
        /// Hits over bullets fired; empty if none was fired.
        accuracy: Option<f64>, unit("share"), high_is_better();
        /// Projectiles whose step crossed a capsule that the point test then never found.
        tunnelled: u64, unit("bullets"), low_is_better();
        /// Bullets that walls stopped.
        wall_hits: u64, unit("bullets"), low_is_better();
        /// Damage to aliens beyond 0 HP.
        overkill: f64, unit("HP"), low_is_better();
        /// Damage to the player.
        damage_taken: f64, unit("HP"), low_is_better();
        /// Times that an alien survived damage and flinched.
        flinches: u64;
        /// Times that an alien survived damage and responded at once.
        aggros: u64;
    }
}

impl Model for Combat {
    const NAME: &'static str = "combat";
    const ABOUT: &'static str = "One player against a group of aliens: shots, capsules and time to kill";
    const PLAYS_FOR_REPORT: bool = true;
    const STARTER_SWEEP: &'static str =
        "\"combat.aliens.red.hp\" = [2, 4, 8]\n\"combat.aliens.red.radius\" = [0.25, 0.5, 1.0]";
    const TIMELINE: Option<Metric> = Some(Metric::new("alien_hp_left", "The HP of all living aliens.", "HP"));

    type Params = Params;
    type Metrics = Outcome;
    type Event = Event;
    type Scratch = Scratch;

    fn prepare(params: &Params, _: &mut Scratch) -> Result<Self, Mistakes> {
        Self::new(params)
    }

    fn play(&self, seed: u64, scratch: &mut Scratch, observer: &mut impl Observer<Event>) -> Outcome {
        self.fight(self.enemies(), &mut self.supplies(), seed, scratch, observer)
    }

    fn is_random(&self) -> bool {
        self.uses_randomness()
    }

    fn unmatched_names(&self) -> Vec<Mistake> {
        self.unmatched_armour.clone()
    }

    fn warnings(&self) -> Vec<String> {
        let unused = || format!("the `splash_damage` of `{}` does nothing while `splash` is off", self.gun.name);
        self.ignores_splash_damage.then(unused).into_iter().collect()
    }

    fn defaults(written: &Value) -> Params {
        Params::defaults_for(written)
    }

    fn describe(&self, event: &Event) -> TraceRow {
        event.row(self)
    }

    fn draw(&self, seed: u64, events: &[(f64, Event)]) -> Option<Picture> {
        Some(picture::draw(self, self.title(seed, events), events))
    }

    fn replay(&self, seed: u64, events: &[(f64, Event)]) -> Option<Replay> {
        let fight = TimedFight { start_s: 0.0, cleared_s: f64::INFINITY, events: events.into() };
        let duration_s = events.last()?.0.max(1.0 / self.frame_rate);
        Some(Replay::of(self.title(seed, events), self.animate(&[fight], duration_s)))
    }

    fn duration_s(&self) -> f64 {
        f64::from(self.frame_limit) / self.frame_rate
    }

    fn timeline_change(event: &Event) -> f64 {
        event.hp_change()
    }
}
