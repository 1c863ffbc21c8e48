//! The first part of a frame: aliens take their damage and act by their modes.
//!
//! An alien is not updated in every frame. Each timer is stored as the frame in which it runs out, and its position is
//! computed from its current [`Walk`]. So it needs a *turn* on the agenda only in the frames in which its state may
//! change. A turn in any other frame does nothing.

use std::cmp::Reverse;

use super::event::{Event, Kind};
use super::fight::{Fight, StreamId};
use super::geometry::{Capsule, Point, TOLERANCE, Vec2};
use super::params::MOST_FRAMES;
use super::rules::{Species, frames};
use super::{Frame, NEVER, NO_HP};
use crate::model::Observer;
use crate::models::float::{larger, smaller};

/// A straight walk of one step a frame, and then a standstill.
#[derive(Debug, Clone, Copy)]
pub(super) struct Walk {
    from: Vec2,
    step: Vec2,
    /// The frame of its first step.
    first_frame: Frame,
    steps: u32,
}

impl Walk {
    fn standing(at: Vec2) -> Self {
        Self { from: at, step: Vec2::ORIGIN, first_frame: 0, steps: 0 }
    }

    /// The position at the start of a frame. A fraction gives the position part-way through that frame.
    #[inline]
    pub fn position_at(&self, frame: f64) -> Vec2 {
        self.from + self.step * smaller(frame - f64::from(self.first_frame), self.steps.into())
    }

    /// Where it stops.
    #[inline]
    pub fn end(&self) -> Vec2 {
        self.from + self.step * f64::from(self.steps)
    }

    /// The square of its least distance from the player, from the start of a frame on.
    #[inline]
    pub fn closest_approach_squared(&self, frame: Frame) -> f64 {
        // |from + n·step| is least at n = −from·step / |step|². If it stands still that is NaN, and `larger`
        // then gives `frame`.
        let closest = -self.from.dot(self.step) / self.step.length_squared();
        self.position_at(larger(closest + f64::from(self.first_frame), frame.into())).length_squared()
    }

    /// The first frame after its last step.
    fn stop_frame(&self) -> Frame {
        self.first_frame + self.steps
    }
}

/// What an alien is doing. The modes are the game's own, and each field is a frame's number.
#[derive(Debug, Clone, Copy)]
enum Mode {
    /// Wandering at random. The game calls this *default*.
    Patrol {
        new_heading_at: Frame,
        responds_at: Frame,
    },
    /// Charging the player, and attacking once in range.
    Response {
        attacks_at: Frame,
    },
    /// Heading for a player whom it cannot see.
    Followup {
        gives_up_at: Frame,
    },
    /// Standing still after a hit. The game calls this *take damage*.
    Flinch {
        recovers_at: Frame,
    },
    Dead {
        fades_at: Frame,
    },
}

impl Mode {
    /// The mode of an alien that starts to patrol: it takes a new heading now, and its reaction time starts again.
    fn new_patrol(frame: Frame, in_sight: bool, reaction_frames: Frame) -> Self {
        Self::Patrol { new_heading_at: frame, responds_at: if in_sight { frame + reaction_frames } else { NEVER } }
    }
}

/// One alien during a fight.
#[derive(Debug, Clone)]
pub(super) struct AlienState {
    /// An index into `Combat::species`.
    pub species: usize,
    /// Its place in the order that settles ties between aliens. The lowest wins.
    pub rank: u32,
    /// A copy of its species' capsule, which saves a look-up in each hit test.
    pub capsule: Capsule,
    pub walk: Walk,
    /// Whether it and the player can see each other. The dead are never in sight.
    pub in_sight: bool,
    pub hp: f64,
    /// Damage taken in this frame. As in the game, it comes off `hp` only in the next.
    pub damage: f64,
    mode: Mode,
    /// How many more frames in range its next attack needs. It is updated when a flinch interrupts *response*.
    attack_wait: Frame,
}

impl AlienState {
    #[inline]
    pub fn is_alive(&self) -> bool {
        !matches!(self.mode, Mode::Dead { .. })
    }

    /// Where it stands once it has moved in this frame.
    #[inline]
    pub fn position(&self, frame: Frame) -> Vec2 {
        self.walk.position_at(f64::from(frame + 1))
    }

    #[inline]
    pub fn centre(&self, frame: Frame) -> Point {
        self.position(frame).at_height(self.capsule.centre[1])
    }

    /// Its capsule at a time in frames, which need not be whole. Frame `n` runs from time `n` to `n + 1`.
    #[inline]
    pub fn capsule_at(&self, time: f64) -> Capsule {
        Capsule { centre: self.walk.position_at(time).at_height(self.capsule.centre[1]), ..self.capsule }
    }

    /// Its capsule once it has moved in this frame.
    #[inline]
    pub fn capsule_in(&self, frame: Frame) -> Capsule {
        Capsule { centre: self.centre(frame), ..self.capsule }
    }
}

impl<'a, O: Observer<Event>> Fight<'a, O> {
    pub fn spawn(&mut self, species: usize, at: Vec2) {
        let Species { stats, capsule, .. } = &self.rules.species[species];
        let index = self.crowd.aliens.len();
        let in_sight = self.rules.walls.in_sight(Vec2::ORIGIN, at);
        self.crowd.aliens.push(AlienState {
            species,
            rank: index as u32,
            capsule: *capsule,
            walk: Walk::standing(at),
            in_sight,
            hp: stats.hp.into(),
            damage: 0.0,
            mode: Mode::new_patrol(0, in_sight, stats.reaction_frames),
            attack_wait: stats.attack_frames,
        });
        self.living += 1;
        self.visible += u32::from(in_sight);
        self.agenda.set(index, Frame::MIN);
        self.report_alien(Kind::Spawn, index, Some(stats.hp.into()));
    }

    /// Plays the turn of each alien that has one in this frame, in order of spawning.
    pub fn aliens_act(&mut self) {
        let frame = self.frame;
        while self.agenda.next().tick() as Frame == frame {
            let index = self.agenda.next().actor();
            if self.crowd.aliens[index].damage > 0.0 {
                self.apply_damage(index);
            }
            let next_turn = self.act(index).max(frame + 1);
            self.agenda.set(index, if self.rules.takes_shortcuts() { next_turn } else { frame + 1 });
        }
        if !self.pending_attacks.is_empty() {
            self.land_pending_attacks();
        }
    }

    /// Applies the damage of the last frame. The alien dies, flinches or responds.
    fn apply_damage(&mut self, index: usize) {
        let frame = self.frame;
        let alien = &mut self.crowd.aliens[index];
        let hp = alien.hp;
        let damage = std::mem::take(&mut alien.damage);
        alien.hp -= damage;
        if alien.hp <= NO_HP {
            self.report_alien(Kind::Damage, index, Some(hp));
            return self.die(index, if damage - hp > NO_HP { damage - hp } else { 0.0 });
        }
        self.report_alien(Kind::Damage, index, Some(damage));
        let flinch_chance = self.species_of(index).flinch_chance;
        let flinches = self.random(StreamId::Flinch).chance(flinch_chance);
        let alien = &mut self.crowd.aliens[index];
        if flinches {
            if let Mode::Response { attacks_at } = alien.mode {
                alien.attack_wait = attacks_at.saturating_sub(frame.max(alien.walk.stop_frame())) + 1;
            }
            alien.mode = Mode::Flinch { recovers_at: frame + self.rules.flinch_frames };
            self.outcome.flinches += 1;
            self.start_walk(index, Vec2::ORIGIN, 0);
            self.report_alien(Kind::Flinch, index, None);
        } else {
            let responding = matches!(alien.mode, Mode::Response { .. });
            self.outcome.aggros += 1;
            self.report_alien(Kind::Aggro, index, None);
            if !responding {
                self.respond(index);
            }
        }
    }

    fn die(&mut self, index: usize, overkill: f64) {
        self.start_walk(index, Vec2::ORIGIN, 0);
        self.set_sight(index, false);
        self.crowd.aliens[index].mode = Mode::Dead { fades_at: self.frame + self.rules.fade_frames };
        self.living -= 1;
        self.outcome.kills += 1;
        self.outcome.overkill += overkill;
        self.first_kill = self.first_kill.min(self.frame);
        self.report_alien(Kind::Death, index, Some(overkill));
    }

    /// Acts by the alien's mode, and gives the next frame in which a turn could change anything.
    fn act(&mut self, index: usize) -> Frame {
        let frame = self.frame;
        loop {
            let AlienState { mode, in_sight, .. } = self.crowd.aliens[index];
            match mode {
                Mode::Patrol { responds_at, .. } if frame >= responds_at => self.respond(index),
                Mode::Patrol { new_heading_at, responds_at } => return self.patrol(index, new_heading_at, responds_at),
                Mode::Response { attacks_at } => return self.attack(index, attacks_at),
                Mode::Followup { .. } if in_sight => self.respond(index),
                Mode::Followup { gives_up_at } if frame < gives_up_at => return self.follow_up(index),
                Mode::Flinch { recovers_at } if frame < recovers_at => return recovers_at,
                Mode::Followup { .. } | Mode::Flinch { .. } => {
                    self.crowd.aliens[index].mode =
                        Mode::new_patrol(frame, in_sight, self.species_of(index).stats.reaction_frames);
                }
                Mode::Dead { fades_at } => {
                    if frame == fades_at {
                        self.report_alien(Kind::Faded, index, None);
                    }
                    return if O::LISTENING && frame < fades_at { fades_at } else { NEVER };
                }
            }
        }
    }

    /// Plays a patrolling alien's turn, and gives the frame of its next.
    fn patrol(&mut self, index: usize, mut new_heading_at: Frame, responds_at: Frame) -> Frame {
        let frame = self.frame;
        if frame >= new_heading_at {
            new_heading_at = self.take_new_heading(index);
        }
        let reaction_frames = self.species_of(index).stats.reaction_frames;
        let responds_at = if self.update_sight(index) { responds_at.min(frame + reaction_frames) } else { NEVER };
        let alien = &mut self.crowd.aliens[index];
        alien.mode = Mode::Patrol { new_heading_at, responds_at };
        let Walk { from, step, first_frame, steps } = alien.walk;
        let edge = self.rules.walls.next_shadow_edge(from, step, f64::from(frame + 1 - first_frame));
        // Step n is taken in frame `first_frame` + n − 1, so step ⌊edge⌋ + 1 is the first past the edge.
        let sight_changes_at =
            if edge < f64::from(steps) + TOLERANCE { first_frame + (edge - TOLERANCE) as Frame } else { NEVER };
        new_heading_at.min(responds_at).min(sight_changes_at)
    }

    /// Sets off in a random direction, to stop short of a wall or the arena's edge. Gives the frame of
    /// the next new heading.
    fn take_new_heading(&mut self, index: usize) -> Frame {
        let rules = self.rules;
        let step_length = self.species_of(index).patrol_step;
        self.report_alien(Kind::Patrol, index, None);
        if step_length == 0.0 {
            self.start_walk(index, Vec2::ORIGIN, 0);
            return NEVER;
        }
        let step = Vec2::new(self.random(StreamId::Patrol).in_disc()).unit() * step_length;
        let duration = frames(self.random(StreamId::Patrol).between(1.0, 2.0), rules.frame_rate);
        let from = self.position_at_frame_start(index);
        // One that spawned outside the arena may walk anywhere that is no farther out.
        let to_edge = match from.through_circle(step, rules.arena_radius) {
            Some([enters, leaves]) if enters <= 0.0 => leaves,
            _ => -2.0 * from.dot(step) / (step_length * step_length),
        };
        let free_steps = to_edge.min(rules.walls.steps_ahead(from, step)) - TOLERANCE;
        self.start_walk(index, step, duration.min(free_steps as u32));
        self.frame + duration
    }

    /// Enters *response*, or *followup* if the alien cannot see the player. A charge follows the line of sight, so it
    /// meets no wall and never loses sight.
    fn respond(&mut self, index: usize) {
        let Species { stats, charge_step, .. } = self.species_of(index);
        if !self.crowd.aliens[index].in_sight {
            self.crowd.aliens[index].mode = Mode::Followup { gives_up_at: self.frame + stats.followup_frames };
            return;
        }
        self.report_alien(Kind::Response, index, None);
        let from = self.position_at_frame_start(index);
        let distance = from.length();
        let gap = distance - stats.attack_range;
        if gap <= TOLERANCE {
            self.start_walk(index, Vec2::ORIGIN, 0);
        } else {
            // One that is too slow ever to arrive is given more steps than a fight has frames.
            let steps = (((gap - TOLERANCE) / charge_step) as u32).min(MOST_FRAMES) + 1;
            // Where whole steps would carry it through the player, shorter ones bring it just into range.
            let step_length =
                if f64::from(steps) * charge_step < distance { *charge_step } else { gap / f64::from(steps) };
            self.start_walk(index, from * (-step_length / distance), steps);
        }
        let alien = &mut self.crowd.aliens[index];
        alien.mode = Mode::Response { attacks_at: alien.walk.stop_frame() + alien.attack_wait - 1 };
    }

    /// Attacks if that is due, and gives the frame of the alien's next turn.
    fn attack(&mut self, index: usize, mut attacks_at: Frame) -> Frame {
        let frame = self.frame;
        let arrives_at = self.crowd.aliens[index].walk.stop_frame();
        if frame < arrives_at {
            return arrives_at;
        } else if frame == arrives_at {
            self.crowd.note_change(index, self.frame);
        }
        if !self.rules.aliens_attack {
            return NEVER;
        }
        if frame == attacks_at && self.supplies.health > NO_HP {
            let stats = &self.species_of(index).stats;
            let damage =
                if self.random(StreamId::Attack).chance(stats.attack_accuracy) { stats.attack_damage } else { 0.0 };
            if self.has_mixed_species {
                self.pending_attacks.push((index, damage));
            } else {
                self.land_attack(index, damage);
            }
            attacks_at += stats.attack_frames;
            self.crowd.aliens[index].mode = Mode::Response { attacks_at };
        }
        attacks_at
    }

    /// Lands this frame's attacks in order of rank, which decides whose attack is the last if the player dies.
    fn land_pending_attacks(&mut self) {
        self.pending_attacks.sort_unstable_by_key(|&(index, _)| Reverse(self.crowd.aliens[index].rank));
        while let Some((index, damage)) = self.pending_attacks.pop() {
            if self.supplies.health > NO_HP {
                self.land_attack(index, damage);
            }
        }
    }

    fn land_attack(&mut self, index: usize, damage: f64) {
        self.supplies.health -= damage;
        self.outcome.damage_taken += damage;
        self.report_alien(Kind::Attack, index, Some(damage));
    }

    /// Takes one step towards a player whom it cannot see, sliding along any wall in the way.
    fn follow_up(&mut self, index: usize) -> Frame {
        self.report_alien(Kind::Followup, index, None);
        let from = self.position_at_frame_start(index);
        let step = from.unit() * -self.species_of(index).charge_step.min(from.length());
        self.start_walk(index, self.rules.walls.slide(from, step), 1);
        self.update_sight(index);
        self.frame + 1
    }

    /// Starts a new walk, whose first step is in this frame.
    #[inline]
    fn start_walk(&mut self, index: usize, step: Vec2, steps: u32) {
        self.crowd.aliens[index].walk =
            Walk { from: self.position_at_frame_start(index), step, first_frame: self.frame, steps };
        self.crowd.note_change(index, self.frame);
    }

    /// Updates whether the alien and the player can see each other, and returns that.
    #[inline]
    fn update_sight(&mut self, index: usize) -> bool {
        let in_sight = self.rules.walls.in_sight(Vec2::ORIGIN, self.crowd.aliens[index].position(self.frame));
        self.set_sight(index, in_sight);
        in_sight
    }

    #[inline]
    fn set_sight(&mut self, index: usize, in_sight: bool) {
        if std::mem::replace(&mut self.crowd.aliens[index].in_sight, in_sight) != in_sight {
            self.visible = if in_sight { self.visible + 1 } else { self.visible - 1 };
            self.crowd.note_change(index, self.frame);
        }
    }

    #[inline]
    fn position_at_frame_start(&self, index: usize) -> Vec2 {
        self.crowd.aliens[index].walk.position_at(self.frame.into())
    }

    #[inline]
    pub fn species_of(&self, index: usize) -> &'a Species {
        &self.rules.species[self.crowd.aliens[index].species]
    }

    /// Reports an alien's event, at the place where it stood at the start of this frame.
    #[inline]
    pub fn report_alien(&mut self, kind: Kind, index: usize, value: Option<f64>) {
        if O::LISTENING {
            let at = self.position_at_frame_start(index).at_height(self.species_of(index).stats.altitude);
            self.report(kind, Some(index), at, value);
        }
    }
}
