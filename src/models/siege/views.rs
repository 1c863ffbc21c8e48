//! A siege's pictures and its replay, put together from those of its three parts.

use super::{Event, Siege};
use crate::model::Model;
use crate::model::picture::{Colour, Layer, Mark, Picture, Spot};
use crate::model::replay::{Counter, Panel, Replay, playback_s};
use crate::models::combat::TimedFight;
use crate::models::convoy::{BoardLayout, StockChanges};
use crate::models::{convoy, economy};

/// How long the end of a fight stays on show before the next fight starts.
const PAUSE_AFTER_FIGHT_S: f64 = 0.4;
/// The chart's width, where its height is 1.
const CHART_WIDTH: f64 = 2.5;
/// With more waves than this, their labels would overlap.
const MOST_LABELLED_WAVES: usize = 12;

/// A siege's events, sorted into its parts.
pub(super) struct History<'a> {
    siege: &'a Siege,
    seed: u64,
    all: &'a [(f64, Event)],
    economy: Vec<(f64, economy::Event)>,
    convoy: Vec<(f64, convoy::Event)>,
    waves: Vec<Wave>,
}

/// A wave that was fought.
struct Wave {
    time_s: f64,
    aliens: u32,
    /// The shots that the player had when it began.
    shots: u64,
    is_cleared: bool,
    fight: TimedFight<'static>,
}

impl Wave {
    /// How long its fight takes in the animation of all the fights.
    fn shown_s(&self) -> f64 {
        self.fight.events.last().map_or(0.0, |(time_s, _)| *time_s) + PAUSE_AFTER_FIGHT_S
    }
}

impl<'a> History<'a> {
    pub fn new(siege: &'a Siege, seed: u64, all: &'a [(f64, Event)]) -> Self {
        let mut history = Self { siege, seed, all, economy: Vec::new(), convoy: Vec::new(), waves: Vec::new() };
        for &(time_s, event) in all {
            match (event, history.waves.last_mut()) {
                (Event::Economy(event), _) => history.economy.push((time_s, event)),
                (Event::Convoy(event), _) => history.convoy.push((time_s, event)),
                (Event::Wave { enemies, shots, .. }, previous) => {
                    let mut start_s = 0.0;
                    if let Some(previous) = previous {
                        start_s = previous.fight.start_s + previous.shown_s();
                        previous.fight.cleared_s = start_s;
                    }
                    let fight = TimedFight { start_s, cleared_s: f64::INFINITY, events: Vec::new().into() };
                    history.waves.push(Wave { time_s, aliens: enemies, shots, is_cleared: false, fight });
                }
                (Event::Combat { clock_s, event, .. }, Some(wave)) => wave.fight.events.to_mut().push((clock_s, event)),
                (Event::Fought { cleared, .. }, Some(wave)) => wave.is_cleared = cleared,
                _ => {}
            }
        }
        history
    }

    fn title(&self) -> String {
        let cleared = self.waves.iter().filter(|wave| wave.is_cleared).count();
        let ending = if cleared == self.siege.waves as usize { "won" } else { "lost" };
        format!("Seed {}: the siege was {ending}, with {cleared} of {} waves cleared", self.seed, self.siege.waves)
    }

    /// When the last wave came.
    fn end_s(&self) -> f64 {
        self.waves.last().map_or(0.0, |wave| wave.time_s)
    }

    fn layout(&self) -> BoardLayout<'a> {
        BoardLayout::new(&self.siege.convoy, vec![(self.siege.base, "base"), (self.siege.front, "front")])
    }

    /// The chart, and then a picture of each part. Of the fights, it shows the last.
    pub fn pictures(&self) -> Vec<Picture> {
        let map = self.siege.economy.draw(self.seed, &self.economy);
        let board = self.layout().picture("The supply line".into(), &self.convoy);
        let fight = self.waves.last().and_then(|wave| {
            let picture = self.siege.combat.draw(self.seed, &wave.fight.events)?;
            let summary = self.siege.combat.summary(&wave.fight.events);
            Some(Picture { title: format!("Wave {}, {summary}", self.waves.len()), ..picture })
        });
        [Some(self.chart()), map, Some(board), fight].into_iter().flatten().collect()
    }

    /// The credits earned, hauled and spent over time, with each wave. Time runs across.
    pub fn chart(&self) -> Picture {
        let total = |label, amount: fn(&Event) -> f64| {
            Counter::summing(label, self.all.iter().map(|(time_s, event)| (*time_s, amount(event))))
        };
        let series = [
            (total("earned", Event::credits_earned), Colour::Orange),
            (total("reached the front", Event::credits_supplied), Colour::Blue),
            (total("spent on shots", Event::credits_spent), Colour::Purple),
        ];
        let last_value = |counter: &Counter| counter.values.last().map_or(0.0, |(_, value)| *value);
        let most = series.iter().map(|(counter, _)| last_value(counter)).fold(1.0, f64::max);
        let place = |time_s: f64, credits: f64| -> Spot { [time_s / self.end_s() * CHART_WIDTH, -credits / most] };

        let wave_lines =
            self.waves.iter().map(|wave| Mark::Line(vec![place(wave.time_s, 0.0), place(wave.time_s, most)]));
        let axis = Mark::Line(vec![place(0.0, 0.0), place(self.end_s(), 0.0)]);
        let mut layers = vec![Layer::new("", Colour::LightGrey, wave_lines.chain([axis]))];
        for (counter, colour) in &series {
            let mut steps = vec![place(0.0, 0.0)];
            for &(time_s, credits) in counter.values.iter().chain(&[(self.end_s(), last_value(counter))]) {
                let [x, y] = place(time_s, credits);
                steps.extend([[x, steps[steps.len() - 1][1]], [x, y]]);
            }
            let label = format!("{:.0} credits {}", last_value(counter), counter.label);
            layers.push(Layer::new(label, *colour, [Mark::Band(steps)]));
        }
        let tops = |is_cleared| {
            self.waves.iter().filter(move |wave| wave.is_cleared == is_cleared).map(|wave| place(wave.time_s, most))
        };
        layers.push(Layer::new("wave cleared", Colour::Green, tops(true).map(Mark::Dot)));
        layers.push(Layer::new("wave lost", Colour::Vermilion, tops(false).map(Mark::Square)));
        let labelled = self.waves.iter().rev().step_by(self.waves.len().div_ceil(MOST_LABELLED_WAVES).max(1));
        let labels = labelled.flat_map(|wave| {
            let [x, top] = place(wave.time_s, most);
            let aliens = if wave.aliens == 1 { "alien" } else { "aliens" };
            let forces = format!("{} {aliens}\n{} shots", wave.aliens, wave.shots);
            [Mark::Label([x, top], forces), Mark::Label([x, 0.1], format!("{} s", wave.time_s))]
        });
        layers.push(Layer::new("", Colour::Black, labels));
        Picture { title: self.title(), unit: "", view: [[-0.05, -1.2], [CHART_WIDTH + 0.15, 0.12]], layers }
    }

    /// The three parts side by side. A fight takes no siege time, so the other two stand still while it plays.
    pub fn replay(self) -> Replay {
        let siege = self.siege;
        let title = self.title();
        let end_s = self.end_s();
        let fights_s: f64 = self.waves.iter().map(Wave::shown_s).sum();
        let (siege_clock, fight_clock) = self.clocks(fights_s);

        let map = siege.economy.animate(self.seed, &self.economy, end_s);
        let board = siege.convoy.animate(&self.layout(), &self.convoy, end_s, self.outside_stock_changes());
        let wave_number = Counter::summing("wave", self.waves.iter().map(|wave| (wave.fight.start_s, 1.0)));
        let shots_left = self.shots_left();
        let fights: Vec<TimedFight> = self.waves.into_iter().map(|wave| wave.fight).collect();
        let mut arena = siege.combat.animate(&fights, fights_s);
        arena.title = "Fights".into();
        arena.counters.splice(..0, [wave_number, shots_left]);

        let panels = [(map, siege_clock.clone()), (board, siege_clock), (arena, fight_clock)];
        Replay::new(title, panels.map(|(animation, clock)| Panel { animation, clock }).into())
    }

    /// The [`Panel::clock`] of the siege and that of the fights. Each stands still while the other runs.
    fn clocks(&self, fights_s: f64) -> (Vec<[f64; 2]>, Vec<[f64; 2]>) {
        let wait_s = playback_s(self.end_s()) / self.waves.len() as f64;
        let fight_pace = playback_s(fights_s) / fights_s;
        let (mut siege_clock, mut fight_clock) = (vec![[0.0; 2]], Vec::new());
        let mut now_s = 0.0;
        for wave in &self.waves {
            // While the siege runs, the fights wait just short of the next one's start.
            let waiting_s = wave.fight.start_s - fights_s * 1e-4;
            fight_clock.push([now_s, waiting_s]);
            now_s += wait_s;
            siege_clock.push([now_s, wave.time_s]);
            fight_clock.push([now_s, waiting_s]);
            now_s += wave.shown_s() * fight_pace;
            siege_clock.push([now_s, wave.time_s]);
        }
        fight_clock.push([now_s, fights_s]);
        (siege_clock, fight_clock)
    }

    /// The credits that the siege itself added to the board's stocks or took from them.
    fn outside_stock_changes(&self) -> StockChanges {
        let Siege { base, front, credits, .. } = *self.siege;
        let mut changes = StockChanges::new();
        for &(time_s, event) in self.all {
            let (territory, amount) = match event {
                Event::Banked { credits } => (base, credits),
                Event::Bought { credits, .. } => (front, -credits),
                _ => continue,
            };
            changes.entry((territory, credits)).or_default().push((time_s, amount));
        }
        changes
    }

    /// The player's shots, over the time of the fights.
    fn shots_left(&self) -> Counter {
        let mut changes = Vec::new();
        let mut held = 0.0;
        for Wave { shots, fight, .. } in &self.waves {
            changes.push((fight.start_s, *shots as f64 - held));
            held = *shots as f64;
            for (time_s, _) in fight.events.iter().filter(|(_, event)| event.is_shot()) {
                changes.push((fight.start_s + time_s, -1.0));
                held -= 1.0;
            }
        }
        Counter::summing("shots left", changes)
    }
}
