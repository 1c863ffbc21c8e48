//! What a scenario may write under `[siege]`.

use crate::models::convoy::params::{Line, Route, Territory};
use crate::models::{combat, convoy, economy};
use crate::params::{Name, Named};

crate::params! {
    /// The `[siege]` section.
    pub struct Params {
        /// The territory whose stock the harvesters' deposits join, as the resource `credits`.
        base: Name = "T1".into();
        /// The territory where credits buy shots and the waves are fought.
        front: Name = "T2".into();
        /// How many waves must be cleared to win.
        waves: u32 = 10, unit("waves"), range(1, 1000), assumed();
        /// Wave n comes at n times this.
        wave_every_s: u32 = 120, unit("seconds"), range(1, 1_000_000), assumed();
        /// Wave n has `combat.enemies` × (1 + this × (n − 1)), rounded down by type.
        wave_growth: f64 = 0.25, unit("share of the first wave"), range(0, 10_000), assumed();
        /// The price of a shot.
        shot_cost: f64 = 110.0, unit("credits"), range(0.001, 1e9), assumed();
        /// The shots that the player starts with.
        starting_shots: u32 = 20, unit("shots"), assumed();
        /// The harvesters that earn the credits: the keys of `[economy]`, less `minutes`.
        economy: economy::Params, without("minutes");
        /// The board that the credits are hauled over: the keys of `[convoy]`, less `minutes`.
        convoy: convoy::Params = supply_line(), without("minutes");
        /// The first wave's fight: the keys of `[combat]`, less `player.ammo`.
        combat: combat::Params, without("player.ammo");
    }
}

/// One short route from the base to the front, and one line that leaves with whatever there is.
fn supply_line() -> convoy::Params {
    let line = Line { depart_at: 0.0, ..Line::new("T1", "T2", [("ant", 2), ("beetle", 1)].into()) };
    convoy::Params {
        territories: [("T1", Territory::default()), ("T2", Territory::default())].into(),
        routes: [("north", Route::new(["T1", "T2"], 0.1))].into(),
        zones: Named::default(),
        crews: Named::default(),
        lines: [("main", line)].into(),
        ..convoy::Params::default()
    }
}
