//! Mines that put ore back.
//!
//! All mines act together at a fixed period; each such moment is a *pulse*. Pulses that nobody looks at are applied
//! together later, so the cost follows the number of harvests and not of pulses.

use std::ops::Range;

use super::priority::PriorityQueue;
use super::stock::OreTile;
use crate::models::agenda::{NEVER, Tick};
use crate::models::economy::geometry::Tile;
use crate::models::economy::map::{Map, Mines};
use crate::models::economy::rules::RegrowthRate;

/// One mine's tiles that are below their starting values, the nearest first and then in reading order. A tile that
/// another mine has filled stays until it comes to the top.
///
/// An entry holds a tile's rank for this mine above its number in the stock, since one integer compares quickly.
#[derive(Debug, Default)]
struct Backlog(PriorityQueue<i128>);

impl Backlog {
    #[inline(always)]
    fn push(&mut self, remoteness: i64, tile: Tile, number: usize) {
        let place = u64::from(tile.y) << 48 | u64::from(tile.x) << 32 | number as u64;
        self.0.push(i128::from(remoteness) << 64 | i128::from(place));
    }

    /// The number of the tile at the top.
    #[inline(always)]
    fn top(&self) -> Option<usize> {
        self.0.least().map(|entry| entry as u32 as usize)
    }

    /// The tile that the mine adds to next.
    fn first<'a>(&mut self, tiles: &'a [OreTile]) -> Option<&'a OreTile> {
        while tiles[self.top()?].missing == 0 {
            self.0.pop();
        }
        Some(&tiles[self.top()?])
    }

    /// Adds `amount` to the first tile, and what does not fit there to the next. Returns how much was added.
    #[inline(always)]
    fn fill(&mut self, amount: u64, tiles: &mut [OreTile], grown: &mut impl FnMut(&mut OreTile, u64)) -> u64 {
        let mut rest = amount;
        while rest > 0
            && let Some(number) = self.top()
        {
            let tile = &mut tiles[number];
            let added = rest.min(tile.missing);
            if added == tile.missing {
                self.0.pop();
            }
            if added > 0 {
                add(tile, added, grown);
            }
            rest -= added;
        }
        amount - rest
    }
}

#[inline(always)]
fn add(tile: &mut OreTile, value: u64, grown: &mut impl FnMut(&mut OreTile, u64)) {
    tile.missing -= value;
    tile.left += value;
    grown(tile, value);
}

#[derive(Debug, Default)]
pub struct Regrowth {
    /// All that has been put back.
    pub total: u64,
    /// What a mine adds in a pulse, which is 0 without regrowth, and the ticks between pulses.
    amount: u64,
    period: Tick,
    next_pulse: Tick,
    /// One for each mine, numbered as in [`Mines`].
    backlogs: Vec<Backlog>,
    /// The mines of each field whose backlogs are not empty.
    growing: Vec<Range<usize>>,
}

impl Regrowth {
    #[inline(always)]
    pub fn reset(&mut self, rate: Option<RegrowthRate>) {
        let RegrowthRate { amount, period } = rate.unwrap_or(RegrowthRate { amount: 0, period: NEVER });
        for mines in self.growing.drain(..) {
            self.backlogs[mines].iter_mut().for_each(|backlog| backlog.0.clear());
        }
        self.total = 0;
        self.amount = amount;
        self.period = period;
        self.next_pulse = if amount == 0 { NEVER } else { period };
    }

    #[inline(always)]
    pub fn next_tick(&self) -> Tick {
        self.next_pulse
    }

    /// Tells a tile's mines that it has fallen below its starting value.
    #[inline(never)]
    pub fn add_tile(&mut self, map: &Map, mines: &mut Mines, tile: Tile, number: usize) {
        if self.amount == 0 {
            return;
        }
        let own = mines.feeding(map, tile);
        if self.backlogs.len() < own.end {
            self.backlogs.resize_with(own.end, Backlog::default);
        }
        if self.backlogs[own.clone()].first().is_some_and(|backlog| backlog.0.is_empty()) {
            self.growing.push(own.clone());
        }
        for mine in own {
            self.backlogs[mine].push(mines.remoteness(mine, tile), tile, number);
        }
    }

    /// Applies the pulses up to and including `tick`, of which there is at least one. `grown` hears of each addition.
    #[inline(always)]
    pub fn apply(&mut self, tick: Tick, tiles: &mut [OreTile], mut grown: impl FnMut(&mut OreTile, u64)) {
        let due = (tick - self.next_pulse) / self.period + 1;
        self.next_pulse += due * self.period;
        let amount = due * self.amount;
        for index in (0..self.growing.len()).rev() {
            let mines = &self.growing[index];
            // Most often a field's only mine adds to one tile, without filling it.
            if mines.end == mines.start + 1
                && let Some(number) = self.backlogs[mines.start].top()
                && amount < tiles[number].missing
            {
                self.total += amount;
                add(&mut tiles[number], amount, &mut grown);
            } else {
                self.fill_field(index, due, tiles, &mut grown);
            }
        }
    }

    /// Applies some pulses to one of the growing fields, and drops it from them if it is then full.
    #[inline(never)]
    fn fill_field(
        &mut self,
        index: usize,
        pulses: u64,
        tiles: &mut [OreTile],
        grown: &mut impl FnMut(&mut OreTile, u64),
    ) {
        let backlogs = &mut self.backlogs[self.growing[index].clone()];
        self.total += match &mut *backlogs {
            [only] => only.fill(pulses * self.amount, tiles, grown),
            several => fill_in_turn(several, pulses, self.amount, tiles, grown),
        };
        if backlogs[0].0.is_empty() {
            self.growing.swap_remove(index);
        }
    }

    /// The tick of the next pulse that adds anything, if `every_one`, or else of the next that may fill an empty tile.
    pub fn next_to_watch(&mut self, tiles: &[OreTile], every_one: bool) -> Tick {
        let skipped = self.growing.iter().map(|mines| {
            if every_one { 0 } else { calm_pulses(&mut self.backlogs[mines.clone()], tiles, self.amount) }
        });
        skipped.min().map_or(NEVER, |skipped| self.next_pulse + skipped * self.period)
    }
}

/// Applies some pulses to a field that has several mines, and returns how much was added. If the field is then full,
/// all of its backlogs are left empty.
#[inline(never)]
fn fill_in_turn(
    backlogs: &mut [Backlog],
    mut pulses: u64,
    amount: u64,
    tiles: &mut [OreTile],
    grown: &mut impl FnMut(&mut OreTile, u64),
) -> u64 {
    let mut added = 0;
    while backlogs[0].first(tiles).is_some() {
        if pulses == 0 {
            return added;
        }
        // The order of the mines matters only when a tile fills up, so until then pulses can be merged.
        let merged = calm_pulses(backlogs, tiles, amount).clamp(1, pulses);
        added += backlogs.iter_mut().map(|backlog| backlog.fill(merged * amount, tiles, grown)).sum::<u64>();
        pulses -= merged;
    }
    backlogs.iter_mut().for_each(|backlog| backlog.0.clear());
    added
}

/// A number of pulses in which each of a field's mines surely adds only to its first tile, and that tile has ore.
fn calm_pulses(backlogs: &mut [Backlog], tiles: &[OreTile], amount: u64) -> u64 {
    let most_a_pulse = amount * backlogs.len() as u64;
    let first_tiles = backlogs.iter_mut().filter_map(|backlog| backlog.first(tiles));
    first_tiles.map(|tile| if tile.has_ore { tile.missing / most_a_pulse } else { 0 }).min().unwrap_or(0)
}
