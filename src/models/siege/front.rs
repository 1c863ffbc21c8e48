//! The part of a siege that follows the economy: hauling credits to the front, buying shots there and fighting waves.
//!
//! Nothing here affects the economy. So the economy plays its whole match in one call, with [`Front`] as its observer,
//! and each of its events advances the board and the waves to that event's time.

use super::{Event, Metrics, Siege};
use crate::model::{Observer, Stream};
use crate::models::combat::{self, Supplies};
use crate::models::convoy::{self, ConvoyMatch, EPSILON};
use crate::models::economy;

/// Listens to the economy, and plays the rest of the siege up to the time of each of its events.
pub(super) struct Front<'a, O> {
    siege: &'a Siege,
    board: ConvoyMatch<'a>,
    board_observer: BoardObserver<'a, O>,
    combat_scratch: &'a mut combat::Scratch,
    /// Gives each fight a seed of its own.
    fight_seeds: Stream,
    supplies: Supplies,
    /// Deposits that have not joined the base's stock yet: the second in which they will, and their sum.
    pending_deposits: Option<(u32, f64)>,
    /// None once the siege is over.
    next_wave: Option<u32>,
}

/// Listens to the board, for the credits that reach the front, and passes every event on.
struct BoardObserver<'a, O> {
    siege: &'a Siege,
    observer: &'a mut O,
    metrics: Metrics,
}

impl<O: Observer<Event>> BoardObserver<'_, O> {
    /// Records credits that have arrived in `territory`, if that is the front.
    fn count_if_at_front(&mut self, territory: usize, time_s: f64, credits: f64) {
        if territory == self.siege.front {
            self.metrics.credits_at_front += credits;
            self.observer.notice(time_s, Event::Supplied { credits });
        }
    }
}

impl<O: Observer<Event>> Observer<convoy::Event> for BoardObserver<'_, O> {
    fn notice(&mut self, time_s: f64, event: convoy::Event) {
        self.observer.notice(time_s, Event::Convoy(event));
        if let convoy::Event::Unload { territory, resource, amount, .. } = event
            && resource == self.siege.credits
        {
            self.count_if_at_front(territory, time_s, amount);
        }
    }
}

impl<O: Observer<Event>> Observer<economy::Event> for Front<'_, O> {
    fn notice(&mut self, time_s: f64, event: economy::Event) {
        let credits = event.credits_deposited();
        if credits == 0 && !O::LISTENING {
            return;
        }
        self.play_before(time_s);
        if self.next_wave.is_none() {
            return;
        }
        self.board_observer.observer.notice(time_s, Event::Economy(event));
        if credits > 0 {
            self.board_observer.metrics.credits_earned += credits;
            self.pending_deposits.get_or_insert((time_s as u32 + 1, 0.0)).1 += credits as f64;
        }
    }
}

impl<'a, O: Observer<Event>> Front<'a, O> {
    pub fn new(
        siege: &'a Siege,
        seed: u64,
        convoy_scratch: &'a mut convoy::Scratch,
        combat_scratch: &'a mut combat::Scratch,
        observer: &'a mut O,
    ) -> Self {
        let mut board_observer = BoardObserver { siege, observer, metrics: Metrics::default() };
        Self {
            siege,
            board: ConvoyMatch::start(&siege.convoy, seed, convoy_scratch, &mut board_observer),
            board_observer,
            combat_scratch,
            fight_seeds: Stream::new(seed, "siege.fights"),
            supplies: Supplies { shots: siege.starting_shots, ..siege.combat.supplies() },
            pending_deposits: None,
            next_wave: Some(1),
        }
    }

    /// Plays the rest of the siege, after the economy's last event.
    pub fn finish(mut self) -> Metrics {
        self.play_before(f64::INFINITY);
        let Supplies { shots, health } = self.supplies;
        let metrics = self.board_observer.metrics;
        let siege_won = metrics.waves_cleared == self.siege.waves;
        Metrics { siege_won, starved: !siege_won && shots == 0, shots_left: shots, health_left: health, ..metrics }
    }

    /// Plays all that comes before an event of the economy at `time_s`, unless the siege ends first.
    fn play_before(&mut self, time_s: f64) {
        while let Some(wave) = self.next_wave {
            let wave_s = wave * self.siege.wave_every_s;
            // Within a second, credits are banked with the arrivals, and so before a wave. A deposit made at exactly
            // the time of a wave also comes before it, so a deposit in the economy's last tick counts as earned.
            if let Some((second, credits)) =
                self.pending_deposits.take_if(|(due_s, _)| f64::from(*due_s) <= time_s.min(wave_s.into()))
            {
                self.bank(second, credits);
            } else if f64::from(wave_s) < time_s {
                self.play_wave(wave, wave_s);
            } else {
                return self.board.play_before(time_s.ceil() as u32, &mut self.board_observer);
            }
        }
    }

    /// Adds deposits to the base's stock.
    fn bank(&mut self, second: u32, credits: f64) {
        self.board.play_to_arrivals(second, &mut self.board_observer);
        self.board.add_stock(self.siege.base, self.siege.credits, credits);
        self.board_observer.observer.notice(second.into(), Event::Banked { credits });
        self.board_observer.count_if_at_front(self.siege.base, second.into(), credits);
    }

    /// Buys shots, and fights a wave.
    fn play_wave(&mut self, wave: u32, second: u32) {
        let siege = self.siege;
        let time_s = f64::from(second);
        self.board.play_to_arrivals(second, &mut self.board_observer);
        let held = self.board.stock_amount(siege.front, siege.credits, &mut self.board_observer);
        let shots = ((held + EPSILON) / siege.shot_cost) as u64;
        let credits = self.board.take_stock(siege.front, siege.credits, shots as f64 * siege.shot_cost);
        self.supplies.shots = self.supplies.shots.saturating_add(shots);

        let observer = &mut *self.board_observer.observer;
        let enemies = siege.enemies(wave);
        observer.notice(time_s, Event::Bought { wave, shots, credits });
        observer.notice(time_s, Event::Wave { wave, enemies: enemies.iter().sum(), shots: self.supplies.shots });
        let seed = self.fight_seeds.bits();
        let mut wave_observer = WaveObserver { wave, time_s, observer };
        let cleared =
            siege.combat.fight(enemies, &mut self.supplies, seed, self.combat_scratch, &mut wave_observer).win;
        let Supplies { shots, health } = self.supplies;
        observer.notice(time_s, Event::Fought { wave, cleared, shots, health });

        self.board_observer.metrics.waves_cleared += u32::from(cleared);
        self.next_wave = (cleared && wave < siege.waves).then_some(wave + 1);
        if self.next_wave.is_none() {
            self.board.end_early(&mut self.board_observer);
        }
    }
}

/// Passes on a fight's events, all at the time of its wave.
struct WaveObserver<'a, O> {
    wave: u32,
    time_s: f64,
    observer: &'a mut O,
}

impl<O: Observer<Event>> Observer<combat::Event> for WaveObserver<'_, O> {
    const LISTENING: bool = O::LISTENING;

    fn notice(&mut self, clock_s: f64, event: combat::Event) {
        self.observer.notice(self.time_s, Event::Combat { wave: self.wave, clock_s, event });
    }
}
