//! The ore in the region of the map where the harvesters work, laid out for vector instructions.
//!
//! A search measures the distance to every listed tile in 32-bit floats. If the two nearest are so close that rounding
//! could have swapped them, it measures again in 64 bits. If a tile outside the region could be nearer, the region
//! grows. So the answer never depends on the region's size or on the CPU.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};

use super::Pick;
use crate::models::economy::geometry::{Nearest, Point, Rect, Tile};
use crate::models::economy::map::grid::{Grid, WORD, strips};
use crate::models::float::{larger, smaller};

const LANES: usize = 8;
/// With more tiles than this, searching the grid is quicker.
const SLOTS: usize = 512;
/// The region grows by the side of a square that holds this many tiles of ore, on average.
const TILES_IN_MARGIN: f64 = 5.0;
/// A coordinate far off any map, which keeps an empty slot from being the nearest.
const FAR: f32 = 1e6;
/// Marks a slot that has never held a tile.
const UNUSED: u32 = u32::MAX;

pub enum Answer {
    /// The nearest tile, and its centre.
    Found(Pick, Point),
    /// A tile outside the region may be nearer than any in it.
    MaybeOutside,
    /// The two nearest are too close to call: see [`Shortlist::break_tie`]. Both are within this squared distance.
    CloseCall(f32),
    /// The region holds too much ore to list.
    Overflowed,
}

#[derive(Debug)]
#[repr(align(64))]
struct Slots {
    /// The tiles' centres. A slot with no ore has an `x` of [`FAR`].
    x: [f32; SLOTS],
    y: [f32; SLOTS],
    /// The tiles, as [`pack`] makes them.
    packed: [u32; SLOTS],
    /// Each slot's own number. Reading these is quicker than counting.
    numbers: [u32; SLOTS],
    /// Words of the grid on their way to being listed, and otherwise zero.
    words: [u64; SLOTS],
}

impl Default for Slots {
    fn default() -> Self {
        let numbers = std::array::from_fn(|slot| slot as u32);
        Self { x: [FAR; SLOTS], y: [0.0; SLOTS], packed: [0; SLOTS], numbers, words: [0; SLOTS] }
    }
}

#[derive(Debug, Default)]
pub struct Shortlist {
    slots: Box<Slots>,
    /// The slots in use, in whole vectors.
    batches: usize,
    overflowed: bool,
    /// The region's top left and bottom right corners. A side at the edge of the map is moved far out.
    bounds: [Point; 2],
    /// How far the region grows round a search that it could not answer.
    margin: f64,
    /// The most that rounding can put between two squared distances `d`, as a share of `1 + d`.
    rounding_error: f32,
}

impl Shortlist {
    /// Empties it, for a map with `count` tiles of ore.
    #[inline(always)]
    pub fn reset(&mut self, ore: &Grid, count: u64) {
        let far = Point::new(FAR.into(), FAR.into());
        (self.batches, self.overflowed, self.bounds) = (0, false, [far, far * -1.0]);
        self.margin = (TILES_IN_MARGIN * f64::from(ore.width() * ore.height()) / (count + 1) as f64).sqrt();
        // Rounding the searcher's position moves it by at most side × ε / √2, and so the difference of two
        // squared distances by 2√2 × side × ε × √d, where 2√d ≤ 1 + d. A slot's number blurs each by up
        // to SLOTS × ε × d.
        self.rounding_error = (2 * ore.width().max(ore.height()) as usize + 2 * SLOTS) as f32 * f32::EPSILON;
    }

    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, from: Point) -> Answer {
        // Positive floats sort as their bits do. Each key is a squared distance with its slot's number in the lowest
        // bits, so the least key gives both.
        let (mut least, mut second) = (u32x8::splat(simd, f32::MAX.to_bits()), u32x8::splat(simd, u32::MAX));
        let Slots { x, y, packed, numbers, .. } = &*self.slots;
        let (from_x, from_y) = (f32x8::splat(simd, from.x as f32), f32x8::splat(simd, from.y as f32));
        for start in (0..self.batches.min(SLOTS / LANES)).map(|batch| batch * LANES) {
            let batch = start..start + LANES;
            let across = from_x - f32x8::from_slice(simd, &x[batch.clone()]);
            let down = from_y - f32x8::from_slice(simd, &y[batch.clone()]);
            let squared = across.mul_add(across, down * down);
            let keys = squared.to_bits() & !(SLOTS as u32 - 1) | u32x8::from_slice(simd, &numbers[batch]);
            second = second.min(least.max(keys));
            least = least.min(keys);
        }
        let key = least.reduce_min();
        let (squared, depth) = (f32::from_bits(key), self.depth(from) as f32);
        // The centres outside are half a tile past the bounds, which is far more than rounding.
        if squared >= depth * depth {
            return if self.overflowed { Answer::Overflowed } else { Answer::MaybeOutside };
        }
        let close = squared * (1.0 + self.rounding_error) + self.rounding_error;
        if least.simd_eq(key).select(second, least).simd_le(close.to_bits()).any_true() {
            return Answer::CloseCall(close);
        }
        let slot = key as usize % SLOTS;
        Answer::Found(Pick { packed: packed[slot], slot: slot as u32 }, Point::new(x[slot].into(), y[slot].into()))
    }

    /// The nearest tile in full precision, of those within the squared distance `close`.
    pub fn break_tie(&self, from: Point, close: f32) -> Option<Tile> {
        let (Slots { x, y, packed, .. }, mut nearest) = (&*self.slots, Nearest::to(from));
        for slot in 0..self.batches * LANES {
            let (across, down) = (x[slot] - from.x as f32, y[slot] - from.y as f32);
            if across * across + down * down <= close + close * self.rounding_error {
                nearest.offer(unpack(packed[slot]));
            }
        }
        nearest.tile
    }

    /// How far a point is inside the bounds.
    #[inline(always)]
    fn depth(&self, point: Point) -> f64 {
        let (near, far) = (point - self.bounds[0], self.bounds[1] - point);
        larger(smaller(smaller(near.x, far.x), smaller(near.y, far.y)), 0.0)
    }

    /// The slot of a picked tile, if it is still the one in which it was picked.
    #[inline(always)]
    fn hinted_slot(&self, pick: Pick) -> Option<usize> {
        let slot = pick.slot as usize % SLOTS;
        (slot / LANES < self.batches && self.slots.packed[slot] == pick.packed).then_some(slot)
    }

    /// Takes a tile off the list, if it is there.
    #[inline(always)]
    pub fn remove(&mut self, simd: impl Simd, pick: Pick) {
        if let Some(slot) = self.hinted_slot(pick) {
            return self.remove_from_batch(simd, slot / LANES, pick);
        }
        for batch in 0..self.batches {
            self.remove_from_batch(simd, batch, pick);
        }
    }

    /// Writes a whole vector, which the next scan can read at once. After a write to one lane it would stall.
    #[inline(always)]
    fn remove_from_batch(&mut self, simd: impl Simd, batch: usize, pick: Pick) {
        let x = &mut self.slots.x.as_chunks_mut::<LANES>().0[batch];
        let here = u32x8::from_slice(simd, &self.slots.packed.as_chunks::<LANES>().0[batch]).simd_eq(pick.packed);
        let floor = here.select(f32x8::splat(simd, FAR), f32x8::splat(simd, 0.0));
        f32x8::from_slice(simd, x).max(floor).store_slice(x);
    }

    /// Puts a tile on the list or takes it off. Returns false if the list has no room for it.
    #[inline(always)]
    pub fn set(&mut self, pick: Pick, is_present: bool) -> bool {
        let x = if is_present { pick.tile().x as f32 + 0.5 } else { FAR };
        let Some(slot) = self.hinted_slot(pick) else { return self.set_without_hint(pick.tile(), x) };
        self.slots.x[slot] = x;
        true
    }

    #[cold]
    fn set_without_hint(&mut self, tile: Tile, x: f32) -> bool {
        if self.overflowed || self.depth(tile.centre()) == 0.0 {
            return true;
        }
        let Some(slot) = self.find_slot(tile) else { return false };
        self.slots.x[slot] = x;
        true
    }

    /// The slot that a tile of the region has, or else a new one for it.
    fn find_slot(&mut self, tile: Tile) -> Option<usize> {
        let Slots { x, y, packed, .. } = &mut *self.slots;
        let listed = self.batches * LANES;
        // Unused slots come last.
        let found = packed[..listed].iter().position(|&other| other == pack(tile) || other == UNUSED);
        if found.is_none() {
            x.get_mut(listed..listed + LANES)?.fill(FAR);
            packed[listed..listed + LANES].fill(UNUSED);
            self.batches += 1;
        }
        let slot = found.unwrap_or(listed);
        y[slot] = tile.y as f32 + 0.5;
        packed[slot] = pack(tile);
        Some(slot)
    }

    /// Grows the region round a point, and lists its ore afresh.
    #[inline(never)]
    pub fn widen(&mut self, simd: impl Simd, ore: &Grid, around: Point) {
        // Growing by a share as well keeps the steps few when the ore is far away.
        let ([low, high], radius) = (self.bounds, larger(self.depth(around), self.margin) * 1.125 + self.margin);
        let span = |low: f64, high: f64, at: f64, side: u32| {
            let tiles = smaller(low, at - radius) as u32..(larger(high, at + radius + 1.0) as u32).min(side);
            let bound = |end: u32, edge: u32, far: f32| if end == edge { f64::from(far) / 2.0 } else { end.into() };
            (bound(tiles.start, 0, -FAR), bound(tiles.end, side, FAR), tiles)
        };
        let (left, right, columns) = span(low.x, high.x, around.x, ore.width());
        let (top, bottom, rows) = span(low.y, high.y, around.y, ore.height());
        self.bounds = [Point::new(left, top), Point::new(right, bottom)];
        simd.vectorize(
            #[inline(always)]
            || self.list(simd, ore, &Rect { columns, rows }),
        );
    }

    /// Fills the slots with the ore of a region. Ore lies at random, so no branch in these loops depends on it.
    #[inline(always)]
    fn list<S: Simd>(&mut self, simd: S, ore: &Grid, region: &Rect) {
        let Slots { x, y, packed, words, .. } = &mut *self.slots;
        // Each word goes to the slot of its first tile, where the next overwrites it if it has none.
        let mut count = 0;
        for (strip, inside) in strips(region.columns.clone()) {
            for (word, y) in ore.strip(strip, &region.rows).iter().zip(region.rows.clone()) {
                (words[count % SLOTS], packed[count % SLOTS]) = (word & inside, pack(Tile { x: strip * WORD, y }));
                count += (word & inside).count_ones() as usize;
            }
        }
        if count >= SLOTS {
            (self.overflowed, self.batches) = (true, 0);
            return words.fill(0);
        }
        let (mut bits, mut first) = (0u64, 0);
        for (packed, word) in packed[..count].iter_mut().zip(words) {
            first = select_unpredictable(*word != 0, *packed, first);
            bits = bits & bits.wrapping_sub(1) | std::mem::take(word);
            *packed = first + bits.trailing_zeros();
        }
        self.batches = count.div_ceil(LANES);
        for start in (0..count).step_by(LANES) {
            let batch = start..start + LANES;
            let tiles = u32x8::from_slice(simd, &packed[batch.clone()]);
            let used = u32x8::from_fn(simd, |lane| lane as u32).simd_lt((count - start) as u32);
            let columns = (tiles & 0xffff).to_float::<f32x8<S>>() + 0.5;
            used.select(columns, f32x8::splat(simd, FAR)).store_slice(&mut x[batch.clone()]);
            ((tiles >> 16).to_float::<f32x8<S>>() + 0.5).store_slice(&mut y[batch.clone()]);
            used.select(tiles, u32x8::splat(simd, UNUSED)).store_slice(&mut packed[batch]);
        }
    }
}

/// A tile's row in the high half of a word, and its column in the low.
#[inline(always)]
pub fn pack(tile: Tile) -> u32 {
    tile.y << 16 | tile.x
}

#[inline(always)]
pub fn unpack(packed: u32) -> Tile {
    Tile { x: packed & 0xffff, y: packed >> 16 }
}
