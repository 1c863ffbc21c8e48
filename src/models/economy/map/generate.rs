//! Maps made from a seed.

use super::grid::{WORD, low_bits, ones};
use super::{Flood, Map};
use crate::model::Stream;
use crate::models::economy::geometry::{Rect, Tile};
use crate::models::economy::params::{MapParams, Patches, Water};
use crate::params::{Mistake, Mistakes};

/// The most tiles that the squares of one kind may cover, counting overlaps.
const MOST_TILES: u64 = 100_000_000;
/// A density is rounded to this many binary places.
const DENSITY_BITS: u32 = 16;

/// How to make the map for any seed.
#[derive(Debug)]
pub struct Recipe {
    pub width: u32,
    pub height: u32,
    ore: Squares,
    gems: Squares,
    lakes: Squares,
    /// The tiles of the HQ and the spawn point, which no lake may cover.
    dry: [Tile; 2],
    water: Water,
}

#[derive(Debug, Clone, Copy)]
struct Squares {
    count: u32,
    size: u32,
    /// The chance of filling a tile, times 2^[`DENSITY_BITS`].
    density: u32,
}

impl Recipe {
    pub fn new(map: &MapParams, hq: Tile, spawn: Tile, water: Water, mistakes: &mut Mistakes) -> Self {
        let &MapParams { width, height, .. } = map;
        let mut squares = |key: &str, &Patches { patches: count, size, density }: &Patches| {
            if count > 0 && size > width.min(height) {
                let message = format!("a square of {size} tiles does not fit on a map of {width} by {height}");
                mistakes.push(Mistake::new(format!("map.{key}.size"), message));
            } else if u64::from(count) * u64::from(size * size) > MOST_TILES {
                let message = format!("{count} squares of {size} by {size} are over the limit of {MOST_TILES} tiles");
                mistakes.push(Mistake::new(format!("map.{key}.patches"), message));
            }
            Squares { count, size, density: (density * f64::from(1 << DENSITY_BITS) + 0.5) as u32 }
        };
        let (ore, gems) = (squares("ore", &map.ore), squares("gems", &map.gems));
        let lakes = squares("lakes", &Patches { patches: map.lakes.patches, size: map.lakes.size, density: 1.0 });
        Self { width, height, ore, gems, lakes, dry: [hq, spawn], water }
    }

    /// Whether seeds give different maps.
    pub fn is_random(&self) -> bool {
        [self.ore, self.gems, self.lakes].iter().any(|squares| squares.count > 0)
    }

    #[inline(always)]
    pub fn generate(&self, seed: u64, map: &mut Map, flood: &mut Flood) {
        map.reset(self.width, self.height);
        self.scatter(self.ore, Stream::new(seed, "economy.ore"), |strip, y, bits| *map.ore.word_mut(strip, y) |= bits);
        self.scatter(self.gems, Stream::new(seed, "economy.gems"), |strip, y, bits| {
            *map.ore.word_mut(strip, y) |= bits;
            *map.gems.word_mut(strip, y) |= bits;
        });
        let mut stream = Stream::new(seed, "economy.lakes");
        for _ in 0..self.lakes.count {
            let lake = self.place(self.lakes.size, &mut stream);
            if !self.dry.iter().any(|&tile| lake.contains(tile)) {
                map.ore.remove_all(&lake);
                if self.water == Water::Block {
                    map.land.remove_all(&lake);
                }
                map.lakes.push(lake);
            }
        }
        if self.water == Water::Block && self.may_enclose_land(&map.lakes) {
            map.keep_reachable(self.dry[1], flood);
        }
    }

    /// A square placed uniformly and wholly inside the map, from the two halves of one random word.
    #[inline(always)]
    fn place(&self, size: u32, stream: &mut Stream) -> Rect {
        let bits = stream.bits();
        let span = |half: u64, side: u32| {
            let start = ((half * u64::from(side - size + 1)) >> 32) as u32;
            start..start + size
        };
        Rect { columns: span(bits >> 32, self.width), rows: span(bits & low_bits(32), self.height) }
    }

    /// Places squares, and passes `fill` the strip, row and bits of the tiles that win their draw.
    #[inline(always)]
    fn scatter(&self, squares: Squares, stream: Stream, mut fill: impl FnMut(u32, u32, u64)) {
        let mut coins = Coins { stream, density: squares.density, tossed: 0, count: 0 };
        for _ in 0..squares.count {
            let Rect { columns, rows } = self.place(squares.size, &mut coins.stream);
            for x in columns.clone().step_by(WORD as usize) {
                let (strip, offset, count) = (x / WORD, x % WORD, (columns.end - x).min(WORD));
                for y in rows.clone() {
                    let bits = coins.take(count);
                    fill(strip, y, bits << offset);
                    if offset + count > WORD {
                        fill(strip + 1, y, bits >> (WORD - offset));
                    }
                }
            }
        }
    }

    /// False if all land is surely joined. To cut some off, lakes must touch in a ring, and the outside
    /// of the map may be one link of it.
    #[inline(always)]
    fn may_enclose_land(&self, lakes: &[Rect]) -> bool {
        const OUTSIDE: usize = WORD as usize - 1;
        if lakes.len() > OUTSIDE {
            return true;
        }
        // A forest of the lakes that touch, as each one's link toward its root.
        let mut links: [u8; WORD as usize] = std::array::from_fn(|lake| lake as u8);
        for (index, Rect { columns, rows }) in lakes.iter().enumerate() {
            let edges = [columns.start == 0, rows.start == 0, columns.end == self.width, rows.end == self.height];
            let edges: u64 = edges.map(u64::from).iter().sum();
            if edges > 1 {
                return true;
            }
            let touching = lakes[..index].iter().enumerate().fold(edges << OUTSIDE, |touching, (earlier, other)| {
                let gap = columns.start.abs_diff(other.columns.start).max(rows.start.abs_diff(other.rows.start));
                touching | u64::from(gap <= self.lakes.size) << earlier
            });
            for other in ones(touching) {
                let mut root = other as usize;
                while usize::from(links[root]) != root {
                    root = links[root].into();
                }
                if root == index {
                    return true;
                }
                links[root] = index as u8;
            }
        }
        false
    }
}

/// Tosses of a weighted coin, made 64 at a time.
struct Coins {
    stream: Stream,
    density: u32,
    tossed: u128,
    count: u32,
}

impl Coins {
    /// The next `count` tosses, up to 64.
    #[inline(always)]
    fn take(&mut self, count: u32) -> u64 {
        if self.count < count {
            self.tossed |= u128::from(self.toss()) << self.count;
            self.count += WORD;
        }
        let taken = self.tossed as u64 & low_bits(count);
        (self.tossed, self.count) = (self.tossed >> count, self.count - count);
        taken
    }

    /// Builds the chance from its last binary place up: OR with a fair bit turns a chance p into
    /// (1 + p) / 2, and AND into p / 2. Every density uses the same words, so a denser map has the
    /// same squares and only gains tiles.
    #[inline(always)]
    fn toss(&mut self) -> u64 {
        let digit = |place: u32| u64::from(self.density >> place & 1).wrapping_neg();
        let heads = (0..DENSITY_BITS).fold(0, |heads, place| {
            let fair = self.stream.bits();
            heads & fair | digit(place) & (heads | fair)
        });
        heads | digit(DENSITY_BITS)
    }
}
