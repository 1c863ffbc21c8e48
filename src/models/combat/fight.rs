//! One fight, from the spawn to the end. `alien`, `player`, `projectile` and `damage` add the methods
//! of [`Fight`] that play the parts of a frame.

use super::crowd::Crowd;
use super::event::{Event, Kind};
use super::geometry::{Point, Vec2};
use super::player::PlayerState;
use super::projectile::{ParkedProjectiles, Projectile};
use super::ranking::{RankShuffler, is_mixed};
use super::{Combat, Frame, NEVER, NO_HP, Outcome};
use crate::model::{Observer, Stream};
use crate::models::agenda::Agenda;

/// What the player brings to a fight, and has left after it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Supplies {
    pub shots: u64,
    pub health: f64,
}

/// Memory that one fight leaves for the next, so that playing allocates nothing.
#[derive(Debug, Default)]
pub struct Scratch {
    crowd: Crowd,
    agenda: Agenda,
    projectiles: Vec<Projectile>,
    parked: ParkedProjectiles,
    splashed: Vec<(usize, f64)>,
    pending_attacks: Vec<(usize, f64)>,
    rank_shuffler: RankShuffler,
}

/// The random streams that are drawn from during a fight. Spawns and ranks, which are drawn before it, have their own.
#[derive(Clone, Copy)]
pub(super) enum StreamId {
    Patrol,
    Flinch,
    Attack,
    Aim,
    Jitter,
    Damage,
}

/// A fight in progress.
pub(super) struct Fight<'a, O> {
    pub rules: &'a Combat,
    observer: &'a mut O,
    seed: u64,
    /// By [`StreamId`]. A short fight leaves most unused, so each starts when it is first needed.
    streams: [Option<Stream>; 6],
    pub frame: Frame,

    pub crowd: &'a mut Crowd,
    /// Each alien's next turn.
    pub agenda: &'a mut Agenda,
    /// How many aliens are alive.
    pub living: u32,
    /// How many of those are in sight.
    pub visible: u32,
    /// The aliens that an explosion reaches, each with its share of the damage.
    pub splashed: &'a mut Vec<(usize, f64)>,
    /// Whether there are aliens of more than one species. If not, their ranks are their order of spawning.
    pub has_mixed_species: bool,
    /// The aliens that have attacked in this frame, with their damage, until the attacks land in order of rank.
    pub pending_attacks: &'a mut Vec<(usize, f64)>,

    pub player: PlayerState,
    pub supplies: Supplies,
    /// Oldest first.
    pub projectiles: &'a mut Vec<Projectile>,
    pub parked: &'a mut ParkedProjectiles,
    /// How many projectiles have been launched.
    pub launches: u64,
    /// The next frame in which any projectile needs a turn.
    pub projectiles_due: Frame,

    pub outcome: Outcome,
    /// [`NEVER`] until there is one, as is `first_kill`.
    pub first_shot: Frame,
    pub first_kill: Frame,
}

impl Combat {
    /// How many aliens of each type `enemies` asks for, in name order.
    pub(crate) fn enemies(&self) -> &[u32] {
        &self.counts
    }

    /// What `player.ammo` and `player.health` give the player. Endless ammo is `u64::MAX` shots.
    pub(crate) fn supplies(&self) -> Supplies {
        self.supplies
    }

    /// Plays a fight, and deducts the shots fired and the damage taken from `supplies`.
    ///
    /// `enemies` has a count for each type, like [`Self::enemies`]. The caller keeps their total within
    /// [`MOST_ALIENS`](super::MOST_ALIENS). A fight against no aliens is won, and has no `ttk_s`.
    #[inline]
    pub(crate) fn fight(
        &self,
        enemies: &[u32],
        supplies: &mut Supplies,
        seed: u64,
        scratch: &mut Scratch,
        observer: &mut impl Observer<Event>,
    ) -> Outcome {
        let Scratch { crowd, agenda, projectiles, parked, splashed, pending_attacks, rank_shuffler } = scratch;
        crowd.aliens.clear();
        projectiles.clear();
        parked.clear();
        agenda.reset(enemies.iter().sum::<u32>() as usize);
        let mut fight = Fight {
            rules: self,
            observer,
            seed,
            streams: Default::default(),
            frame: 0,
            crowd,
            agenda,
            living: 0,
            visible: 0,
            splashed,
            has_mixed_species: is_mixed(enemies),
            pending_attacks,
            player: PlayerState::default(),
            supplies: *supplies,
            projectiles,
            parked,
            launches: 0,
            projectiles_due: NEVER,
            outcome: Outcome::default(),
            first_shot: NEVER,
            first_kill: NEVER,
        };
        fight.spawn_all(enemies, Stream::from_hash(seed, const { Stream::hash("combat.spawns") }));
        if fight.has_mixed_species {
            let random = Stream::from_hash(seed, const { Stream::hash("combat.ranks") });
            rank_shuffler.assign_ranks(&mut fight.crowd.aliens, enemies, random);
        }
        fight.crowd.reset_indexes(self.takes_shortcuts());
        let ending = fight.play_frames();
        fight.finish(ending);
        *supplies = fight.supplies;
        fight.outcome
    }
}

impl<O: Observer<Event>> Fight<'_, O> {
    fn spawn_all(&mut self, enemies: &[u32], mut spawns: Stream) {
        let Combat { spawn_distance: [nearest, farthest], half_arc_rad, .. } = *self.rules;
        for (species, &count) in enemies.iter().enumerate() {
            for _ in 0..count {
                let bearing = Vec2::from_angle(spawns.between(-half_arc_rad, half_arc_rad));
                self.spawn(species, bearing * spawns.between(nearest, farthest));
            }
        }
    }

    /// Plays each frame in which anything can happen, and says how the fight ended.
    fn play_frames(&mut self) -> Kind {
        let rules = self.rules;
        loop {
            self.aliens_act();
            if self.living == 0 {
                return Kind::Won;
            } else if self.supplies.health <= NO_HP {
                self.supplies.health = 0.0;
                return Kind::PlayerDied;
            } else if self.is_stalemate() {
                return Kind::OutOfAmmo;
            }
            let player_due = self.player_acts();
            self.projectiles_move();
            let next = if rules.takes_shortcuts() && !self.is_stalemate() {
                (self.agenda.next().tick() as Frame).min(player_due).min(self.projectiles_due).max(self.frame + 1)
            } else {
                self.frame + 1
            };
            self.frame = next.min(rules.frame_limit);
            if self.frame == rules.frame_limit {
                return Kind::TimeLimit;
            }
        }
    }

    /// Whether neither side can do any more damage, so that the fight may as well end.
    fn is_stalemate(&self) -> bool {
        self.supplies.shots == 0 && self.projectiles.is_empty() && self.parked.is_empty() && !self.rules.aliens_attack
    }

    /// Reports the survivors and the ending, and works out the metrics that are not simple counts.
    fn finish(&mut self, ending: Kind) {
        self.abandon_projectiles();
        if O::LISTENING {
            for index in 0..self.crowd.aliens.len() {
                if self.crowd.aliens[index].is_alive() {
                    self.report_alien(Kind::Survivor, index, Some(self.crowd.aliens[index].hp));
                }
            }
        }
        self.report(ending, None, [0.0; 3], Some(self.supplies.health));
        let since_first_shot = |frame: Frame| f64::from(frame - self.first_shot) / self.rules.frame_rate;
        let outcome = &mut self.outcome;
        outcome.win = self.living == 0;
        if outcome.kills > 0 {
            outcome.first_kill_s = Some(since_first_shot(self.first_kill));
            outcome.ttk_s = outcome.win.then(|| since_first_shot(self.frame));
        }
        let bullets = outcome.shots * self.rules.gun.pellets.len() as u64;
        outcome.accuracy = (bullets > 0).then(|| outcome.hits as f64 / bullets as f64);
    }

    #[inline(always)]
    pub fn random(&mut self, id: StreamId) -> &mut Stream {
        let name_hash = match id {
            StreamId::Patrol => const { Stream::hash("combat.patrols") },
            StreamId::Flinch => const { Stream::hash("combat.flinches") },
            StreamId::Attack => const { Stream::hash("combat.attacks") },
            StreamId::Aim => const { Stream::hash("combat.aim") },
            StreamId::Jitter => const { Stream::hash("combat.jitter") },
            StreamId::Damage => const { Stream::hash("combat.dice") },
        };
        self.streams[id as usize].get_or_insert_with(|| Stream::from_hash(self.seed, name_hash))
    }

    /// Reports an event in this frame. `alien` is the one that it concerns, if any.
    #[inline]
    pub fn report(&mut self, kind: Kind, alien: Option<usize>, at: Point, value: Option<f64>) {
        self.report_bullet(self.frame, kind, alien, at, value);
    }

    /// Reports the end of a bullet. `fired` is the frame in which it was fired.
    #[inline]
    pub fn report_bullet(&mut self, fired: Frame, kind: Kind, alien: Option<usize>, at: Point, value: Option<f64>) {
        if O::LISTENING {
            let alien = alien.map(|index| (index as u32, self.crowd.aliens[index].species as u32));
            self.observer
                .notice(f64::from(self.frame) / self.rules.frame_rate, Event { kind, alien, at, value, fired });
        }
    }
}
