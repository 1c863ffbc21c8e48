//! A set of tiles, as a bit for each tile of the map.

use std::iter::from_fn;
use std::ops::Range;

use crate::models::economy::geometry::{Circle, EQUAL, Nearest, Point, Rect, Tile};

/// The tiles of a row that one word holds, the leftmost in its lowest bit.
pub const WORD: u32 = u64::BITS;

/// A set of tiles, stored in strips one word wide. Bits past the right edge are always clear.
#[derive(Debug, Clone, Default)]
pub struct Grid {
    width: u32,
    height: u32,
    words: Vec<u64>,
}

/// A word with its lowest `count` bits set, from 1 to 64.
#[inline(always)]
pub fn low_bits(count: u32) -> u64 {
    u64::MAX >> (WORD - count)
}

/// The positions of a word's set bits, from the lowest.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        position
    })
}

/// Each strip that some columns cross, with the bits that they cover in it.
#[inline(always)]
pub fn strips(Range { mut start, end }: Range<u32>) -> impl Iterator<Item = (u32, u64)> {
    from_fn(move || {
        (start < end).then(|| {
            let (strip, offset) = (start / WORD, start % WORD);
            let count = (end - start).min(WORD - offset);
            start += count;
            (strip, low_bits(count) << offset)
        })
    })
}

impl Grid {
    /// An empty set.
    pub fn new(width: u32, height: u32) -> Self {
        let mut grid = Self::default();
        grid.reset(width, height);
        grid
    }

    /// Makes it an empty set of this size.
    pub fn reset(&mut self, width: u32, height: u32) {
        (self.width, self.height) = (width, height);
        self.words.clear();
        self.words.resize((width.div_ceil(WORD) * height) as usize, 0);
    }

    pub fn copy_from(&mut self, other: &Self) {
        (self.width, self.height) = (other.width, other.height);
        self.words.clone_from(&other.words);
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    /// How many tiles the map has.
    pub fn area(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// A tile's index in a list of all the map's tiles, in reading order.
    #[inline(always)]
    pub fn position(&self, tile: Tile) -> usize {
        tile.y as usize * self.width as usize + tile.x as usize
    }

    pub fn whole(&self) -> Rect {
        Rect { columns: 0..self.width, rows: 0..self.height }
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Where a row of a strip stands in [`Self::words`].
    #[inline(always)]
    pub fn index(&self, strip: u32, y: u32) -> usize {
        (strip * self.height + y) as usize
    }

    #[inline(always)]
    pub fn word(&self, strip: u32, y: u32) -> u64 {
        self.words[self.index(strip, y)]
    }

    #[inline(always)]
    pub fn word_mut(&mut self, strip: u32, y: u32) -> &mut u64 {
        let index = self.index(strip, y);
        &mut self.words[index]
    }

    /// Some rows of a strip.
    #[inline(always)]
    pub fn strip(&self, strip: u32, rows: &Range<u32>) -> &[u64] {
        &self.words[self.index(strip, rows.start)..][..rows.len()]
    }

    #[inline(always)]
    pub fn strip_mut(&mut self, strip: u32, rows: &Range<u32>) -> &mut [u64] {
        let first = self.index(strip, rows.start);
        &mut self.words[first..first + rows.len()]
    }

    /// False for a tile off the map.
    #[inline(always)]
    pub fn contains(&self, tile: Tile) -> bool {
        tile.x < self.width && tile.y < self.height && self.holds(tile)
    }

    /// As [`Self::contains`], for a tile that is known to be on the map.
    #[inline(always)]
    pub fn holds(&self, Tile { x, y }: Tile) -> bool {
        self.word(x / WORD, y) >> (x % WORD) & 1 == 1
    }

    pub fn insert(&mut self, Tile { x, y }: Tile) {
        *self.word_mut(x / WORD, y) |= 1 << (x % WORD);
    }

    /// Adds or removes a tile, and returns whether it was there.
    #[inline(always)]
    pub fn set(&mut self, Tile { x, y }: Tile, is_present: bool) -> bool {
        let (word, bit) = (self.word_mut(x / WORD, y), 1 << (x % WORD));
        std::mem::replace(word, if is_present { *word | bit } else { *word & !bit }) & bit != 0
    }

    #[inline(always)]
    pub fn insert_all(&mut self, rect: &Rect) {
        for (strip, bits) in strips(rect.columns.clone()) {
            self.strip_mut(strip, &rect.rows).iter_mut().for_each(|word| *word |= bits);
        }
    }

    #[inline(always)]
    pub fn remove_all(&mut self, rect: &Rect) {
        for (strip, bits) in strips(rect.columns.clone()) {
            self.strip_mut(strip, &rect.rows).iter_mut().for_each(|word| *word &= !bits);
        }
    }

    /// Adds tiles to a rectangle of at most 64, from a bit for each in reading order.
    #[inline(always)]
    pub fn stamp(&mut self, columns: Range<u32>, rows: Range<u32>, bits: u64) {
        let (strip, offset, width) = (columns.start / WORD, columns.start % WORD, columns.end - columns.start);
        let pattern = |row: usize| bits.wrapping_shr(row as u32 * width) & low_bits(width);
        for (row, word) in self.strip_mut(strip, &rows).iter_mut().enumerate() {
            *word |= pattern(row) << offset;
        }
        if offset + width > WORD {
            for (row, word) in self.strip_mut(strip + 1, &rows).iter_mut().enumerate() {
                *word |= pattern(row) >> (WORD - offset);
            }
        }
    }

    #[inline(always)]
    pub fn unite(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    pub fn intersect(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
    }

    pub fn subtract(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= !other);
    }

    /// Its tiles, in reading order.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        (0..self.height).flat_map(|y| self.in_row(y, 0..self.width).map(move |x| Tile { x, y }))
    }

    #[inline(always)]
    pub fn count(&self) -> u64 {
        self.count_shared(self)
    }

    /// How many tiles are in both sets.
    #[inline(always)]
    pub fn count_shared(&self, other: &Self) -> u64 {
        self.words.iter().zip(&other.words).map(|(word, other)| u64::from((word & other).count_ones())).sum()
    }

    /// The columns of its tiles in part of a row.
    #[inline(always)]
    pub fn in_row(&self, y: u32, columns: Range<u32>) -> impl Iterator<Item = u32> {
        strips(columns).flat_map(move |(strip, bits)| ones(self.word(strip, y) & bits).map(move |x| strip * WORD + x))
    }

    /// The first of these columns whose tile is in the set, if `member`, or else out of it.
    #[inline(always)]
    pub fn first(&self, member: bool, y: u32, columns: Range<u32>) -> Option<u32> {
        strips(columns).find_map(|(strip, bits)| {
            let found = bits & if member { self.word(strip, y) } else { !self.word(strip, y) };
            (found != 0).then(|| strip * WORD + found.trailing_zeros())
        })
    }

    /// As [`Self::first`], from the right.
    #[inline(always)]
    pub fn last(&self, member: bool, y: u32, Range { start, mut end }: Range<u32>) -> Option<u32> {
        while start < end {
            let strip = (end - 1) / WORD;
            let word = if member { self.word(strip, y) } else { !self.word(strip, y) };
            if let Some(offset) = (word & low_bits(end - strip * WORD)).checked_ilog2() {
                return Some(strip * WORD + offset).filter(|&x| x >= start);
            }
            end = strip * WORD;
        }
        None
    }

    /// Each unbroken run of its tiles that reaches into part of a row, whole.
    pub fn runs(&self, y: u32, mut columns: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        from_fn(move || {
            let x = self.first(true, y, columns.clone())?;
            columns.start = self.first(false, y, x..self.width).unwrap_or(self.width);
            Some(self.last(false, y, 0..x).map_or(0, |gap| gap + 1)..columns.start)
        })
    }

    /// Covers its tiles with rectangles: each run that is not covered yet, stretched down as far as it fits.
    pub fn rectangles(&self) -> Vec<Rect> {
        let (mut uncovered, mut rectangles) = (self.clone(), Vec::new());
        let fits = |y: u32, columns: &Range<u32>| self.first(false, y, columns.clone()).is_none();
        for y in 0..self.height {
            for columns in self.runs(y, 0..self.width) {
                if uncovered.first(true, y, columns.clone()).is_some() {
                    let bottom = (y..self.height).find(|&y| !fits(y, &columns)).unwrap_or(self.height);
                    let rect = Rect { columns, rows: y..bottom };
                    uncovered.remove_all(&rect);
                    rectangles.push(rect);
                }
            }
        }
        rectangles
    }

    /// The tile whose centre is nearest.
    pub fn nearest(&self, from: Point) -> Option<Tile> {
        let (x, y) = (from.tile().x.min(self.width - 1), from.tile().y.min(self.height - 1));
        let mut nearest = Nearest::to(from);
        // Rows in pairs, ever further above and below, until they are further than the best so far.
        for offset in 0..=y.max(self.height - y) {
            if f64::from(offset) - 0.5 > nearest.distance + EQUAL {
                break;
            }
            let rows = [y.checked_sub(offset + 1), Some(y + offset).filter(|&y| y < self.height)];
            for y in rows.into_iter().flatten() {
                let reach = nearest.distance as u32 + 2;
                let left = self.last(true, y, x.saturating_sub(reach)..x);
                let right = self.first(true, y, x..(x + reach).min(self.width));
                [left, right].into_iter().flatten().for_each(|x| nearest.offer(Tile { x, y }));
            }
        }
        nearest.tile
    }

    /// The tile whose centre is nearest, of those whose centres are in a circle.
    pub fn nearest_within(&self, from: Point, circle: Circle) -> Option<Tile> {
        let mut nearest = Nearest::to(from);
        for y in circle.rows(self.height) {
            let columns = circle.columns(y, self.width);
            let x = from.tile().x.clamp(columns.start, columns.end);
            let beside = [self.last(true, y, columns.start..x), self.first(true, y, x..columns.end)];
            beside.into_iter().flatten().for_each(|x| nearest.offer(Tile { x, y }));
        }
        nearest.tile
    }
}
