//! The siege: harvesters earn, convoys haul the earnings to the front, and the front turns them into shots.
//!
//! It holds an instance of each of the other three models, and repeats none of their rules. The economy is played
//! once, and `front` drives the board and the fights from its events. The rules are in `docs/models/siege.md`.

mod event;
mod front;
mod params;
mod views;

pub use event::Event;
pub use params::Params;

use super::combat::{self, Combat, MOST_ALIENS};
use super::convoy::{self, Convoy, EPSILON};
use super::economy::{self, Economy, LONGEST_S};
use crate::model::{Metric, Model, Observer, Picture, Replay, TraceRow};
use crate::params::{Mistake, Mistakes, Value};
use front::Front;
use views::History;

crate::metrics! {
    /// How a siege went.
    pub struct Metrics {
        /// Whether every wave was cleared.
        siege_won: bool, headline(), high_is_better();
        /// Waves cleared before the siege ended.
        waves_cleared: u32, unit("waves"), high_is_better();
        /// Whether it was lost with no shots left.
        starved: bool, low_is_better();
        /// What harvesters deposited by the end of the siege.
        credits_earned: u64, unit("credits"), high_is_better();
        /// What reached the front by the end of the siege.
        credits_at_front: f64, unit("credits"), high_is_better();
        /// Shots unfired at the end.
        shots_left: u64, unit("shots");
        /// The player's health at the end.
        health_left: f64, unit("HP"), high_is_better();
    }
}

/// The siege, ready to play.
#[derive(Debug)]
pub struct Siege {
    economy: Economy,
    convoy: Convoy,
    combat: Combat,
    /// The index of the territory where deposits are banked.
    base: usize,
    /// The index of the territory where shots are bought.
    front: usize,
    /// The index of the resource `credits`.
    credits: usize,
    waves: u32,
    wave_every_s: u32,
    /// How many aliens there are of each type in the first wave, then in the second, and so on.
    enemies: Vec<u32>,
    shot_cost: f64,
    starting_shots: u64,
}

/// Memory that a thread keeps between sieges.
#[derive(Debug, Default)]
pub struct Scratch {
    economy: economy::Scratch,
    convoy: convoy::Scratch,
    combat: combat::Scratch,
}

impl Siege {
    /// How many aliens of each type a wave has. Waves count from 1.
    fn enemies(&self, wave: u32) -> &[u32] {
        let types = self.combat.enemies().len();
        &self.enemies[(wave as usize - 1) * types..][..types]
    }
}

/// The length of the siege, which ends with its last wave.
fn minutes(params: &Params) -> Result<f64, Mistake> {
    let waves = params.waves;
    let end_s = params.waves * params.wave_every_s;
    if end_s > LONGEST_S {
        let message = format!("{waves} waves would take {end_s} seconds, over the limit of {LONGEST_S}");
        return Err(Mistake::new("wave_every_s", message));
    }
    Ok(f64::from(end_s) / 60.0)
}

/// The counts of every wave, for `Siege::enemies`, given those of the `first`.
fn enemies_by_wave(params: &Params, first: &[u32]) -> Result<Vec<u32>, Mistake> {
    let wave = |earlier: u32| {
        let scale = 1.0 + params.wave_growth * f64::from(earlier);
        first.iter().map(move |&count| (f64::from(count) * scale + EPSILON) as u64)
    };
    let largest: u64 = wave(params.waves - 1).sum();
    if largest > MOST_ALIENS.into() {
        let message = format!("wave {} would have {largest} aliens, over the limit of {MOST_ALIENS}", params.waves);
        return Err(Mistake::new("wave_growth", message));
    }
    Ok((0..params.waves).flat_map(wave).map(|count| count as u32).collect())
}

impl Model for Siege {
    const NAME: &'static str = "siege";
    const ABOUT: &'static str = "Harvesters earn, convoys haul, and the front buys shots against waves of aliens";
    const PLAYS_FOR_REPORT: bool = true;
    const STARTER_SWEEP: &'static str =
        "\"siege.economy.capacity\" = [100, 200, 400]\n\"siege.combat.aliens.red.hp\" = [1, 2, 3]";
    const TIMELINE: Option<Metric> =
        Some(Metric::new("credits_at_front", "Credits that have reached the front so far.", "credits"));

    type Params = Params;
    type Metrics = Metrics;
    type Event = Event;
    type Scratch = Scratch;

    fn prepare(params: &Params, scratch: &mut Scratch) -> Result<Self, Mistakes> {
        let minutes = minutes(params)?;
        let economy = economy::Params { minutes, ..params.economy.clone() };
        let economy = Economy::prepare(&economy, &mut scratch.economy).map(Economy::exporting);
        let convoy = convoy::Params { minutes, ..params.convoy.clone() };
        let convoy = Convoy::supplied(&convoy, "credits", &mut scratch.convoy);
        let combat = Combat::prepare(&params.combat, &mut scratch.combat);

        let mut mistakes = Mistakes::default();
        let economy = mistakes.take(economy.map_err(|mistakes| mistakes.under("economy")));
        let convoy = mistakes.take(convoy.map_err(|mistakes| mistakes.under("convoy")));
        let combat = mistakes.take(combat.map_err(|mistakes| mistakes.under("combat")));
        let (Some(economy), Some((convoy, credits)), Some(combat)) = (economy, convoy, combat) else {
            return Err(mistakes);
        };
        let base = mistakes.take(convoy.territory(&params.base, "base"));
        let front = mistakes.take(convoy.territory(&params.front, "front"));
        let enemies = mistakes.take(enemies_by_wave(params, combat.enemies()));
        let (Some(base), Some(front), Some(enemies)) = (base, front, enemies) else { return Err(mistakes) };
        Ok(Self {
            economy,
            convoy,
            combat,
            base,
            front,
            credits,
            waves: params.waves,
            wave_every_s: params.wave_every_s,
            enemies,
            shot_cost: params.shot_cost,
            starting_shots: params.starting_shots.into(),
        })
    }

    fn play(&self, seed: u64, scratch: &mut Scratch, observer: &mut impl Observer<Event>) -> Metrics {
        let mut front = Front::new(self, seed, &mut scratch.convoy, &mut scratch.combat, observer);
        self.economy.play(seed, &mut scratch.economy, &mut front);
        front.finish()
    }

    fn is_random(&self) -> bool {
        self.economy.is_random() || self.convoy.is_random() || self.combat.is_random()
    }

    fn unmatched_names(&self) -> Vec<Mistake> {
        Mistakes(self.combat.unmatched_names()).under("combat").0
    }

    fn warnings(&self) -> Vec<String> {
        [self.economy.warnings(), self.combat.warnings()].concat()
    }

    fn defaults(written: &Value) -> Params {
        let mut params = Params::default();
        if let Some(written) = written.child("convoy") {
            params.convoy = params.convoy.unless_board_in(written);
        }
        if let Some(written) = written.child("combat") {
            params.combat = combat::Params::defaults_for(written);
        }
        params
    }

    fn describe(&self, event: &Event) -> TraceRow {
        event.row(self)
    }

    fn draw(&self, seed: u64, events: &[(f64, Event)]) -> Option<Picture> {
        Some(History::new(self, seed, events).chart())
    }

    fn draw_all(&self, seed: u64, events: &[(f64, Event)]) -> Vec<Picture> {
        History::new(self, seed, events).pictures()
    }

    fn replay(&self, seed: u64, events: &[(f64, Event)]) -> Option<Replay> {
        Some(History::new(self, seed, events).replay())
    }

    fn duration_s(&self) -> f64 {
        (self.waves * self.wave_every_s).into()
    }

    fn timeline_change(event: &Event) -> f64 {
        event.credits_supplied()
    }
}
