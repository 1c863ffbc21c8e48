//! What happens in a fight, and how it reads in a trace.

use super::geometry::Point;
use super::{Combat, Frame};
use crate::model::TraceRow;

/// Something that happened in a fight. [`Model::describe`](crate::Model::describe) puts it into words.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    pub(super) kind: Kind,
    /// The alien that it concerns: its place in the order of spawning, and its species.
    pub(super) alien: Option<(u32, u32)>,
    pub(super) at: Point,
    /// [`Kind::name_and_detail`] says what it means for each kind.
    pub(super) value: Option<f64>,
    /// For the end of a bullet, the frame in which it was fired.
    pub(super) fired: Frame,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Spawn,
    Patrol,
    Response,
    Followup,
    Attack,
    Damage,
    Flinch,
    Aggro,
    Death,
    Faded,
    Target,
    Shot,
    Reload,
    Hit,
    WallHit,
    Miss,
    Fuse,
    Tunnelled,
    Explosion,
    Splash,
    Unspent,
    Survivor,
    Won,
    PlayerDied,
    OutOfAmmo,
    TimeLimit,
}

impl Kind {
    /// Its name in a trace, and what its value or its place means.
    fn name_and_detail(self) -> (&'static str, &'static str) {
        match self {
            Self::Spawn => ("spawn", "HP"),
            Self::Patrol => ("patrol", ""),
            Self::Response => ("response", ""),
            Self::Followup => ("followup", ""),
            Self::Attack => ("attack", "damage to the player"),
            Self::Damage => ("damage", "HP lost"),
            Self::Flinch => ("flinch", ""),
            Self::Aggro => ("aggro", ""),
            Self::Death => ("death", "overkill"),
            Self::Faded => ("faded", ""),
            Self::Target => ("target", ""),
            Self::Shot => ("shot", "aimed here"),
            Self::Reload => ("reload", "seconds"),
            Self::Hit => ("hit", "damage"),
            Self::WallHit => ("wall_hit", ""),
            Self::Miss => ("miss", "out of range"),
            Self::Fuse => ("miss", "the fuse ended"),
            Self::Tunnelled => ("tunnelled", "jumped the capsule here"),
            Self::Explosion => ("explosion", "radius"),
            Self::Splash => ("splash", "damage"),
            Self::Unspent => ("unspent", "outlasted the fight"),
            Self::Survivor => ("survivor", "HP left"),
            Self::Won => ("won", "health left"),
            Self::PlayerDied => ("player_died", "health left"),
            Self::OutOfAmmo => ("out_of_ammo", "health left"),
            Self::TimeLimit => ("time_limit", "health left"),
        }
    }
}

impl Event {
    pub(super) fn row(&self, combat: &Combat) -> TraceRow {
        let ((name, detail), [x, y, z]) = (self.kind.name_and_detail(), self.at);
        let row = TraceRow::new(name).at_3d(x, y, z).subject(self.subject(combat)).detail(detail);
        match self.value {
            Some(value) => row.value(value),
            None => row,
        }
    }

    /// Who the event is about: `player`, or an alien's type and its number among all the aliens, as in `red 3`.
    pub(super) fn subject(&self, combat: &Combat) -> String {
        match self.alien {
            Some((index, species)) => format!("{} {}", combat.species[species as usize].name, index + 1),
            None => "player".into(),
        }
    }

    pub(crate) fn is_shot(&self) -> bool {
        self.kind == Kind::Shot
    }

    /// What it adds to the aliens' HP.
    pub(super) fn hp_change(&self) -> f64 {
        match (self.kind, self.value) {
            (Kind::Spawn, Some(hp)) => hp,
            (Kind::Damage, Some(hp)) => -hp,
            _ => 0.0,
        }
    }
}
