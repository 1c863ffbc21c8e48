//! Maps made from a seed.

use super::grid::{Grid, WORD, low_bits};
use super::rings::Rings;
use super::{Flood, Home, Map};
use crate::model::Stream;
use crate::models::economy::geometry::{Point, Rect, Tile};
use crate::models::economy::params::{MapParams, Patches, Water};
use crate::params::{Mistake, Mistakes};

/// The most tiles that the squares of one kind may cover, counting overlaps.
const MOST_TILES: u64 = 100_000_000;
/// A density is rounded to this many binary places.
const DENSITY_BITS: u32 = 16;

/// How to make the map for any seed.
#[derive(Debug)]
pub struct MapRecipe {
    pub width: u32,
    pub height: u32,
    ore: Squares,
    gems: Squares,
    lakes: Squares,
    /// The tiles of the players' spawn points, and then of their HQs. No lake may cover one.
    dry: Vec<Tile>,
    water: Water,
}

#[derive(Debug, Clone, Copy)]
struct Squares {
    count: u32,
    size: u32,
    /// The chance of filling a tile, times 2^[`DENSITY_BITS`].
    density: u32,
}

/// A generated map, and the memory for making the next.
#[derive(Debug, Default)]
pub struct Generator {
    pub map: Map,
    rings: Rings,
    flood: Flood,
}

impl MapRecipe {
    pub fn new(map: &MapParams, homes: &[Home], water: Water, mistakes: &mut Mistakes) -> Self {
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
        let dry = homes.iter().map(|home| home.spawn).chain(homes.iter().map(|home| home.hq)).map(Point::tile);
        Self { width, height, ore, gems, lakes, dry: dry.collect(), water }
    }

    /// The most tiles of ore and gems that a map can have.
    pub fn most_ore(&self) -> u64 {
        let covered = [self.ore, self.gems].map(|squares| u64::from(squares.count) * u64::from(squares.size).pow(2));
        covered.iter().sum::<u64>().min((self.width * self.height).into())
    }

    /// Whether seeds give different maps.
    pub fn is_random(&self) -> bool {
        [self.ore, self.gems, self.lakes].iter().any(|squares| squares.count > 0)
    }

    #[inline(always)]
    pub fn generate(&self, seed: u64, generator: &mut Generator) {
        let Generator { map, rings, flood } = generator;
        map.reset(self.width, self.height);
        self.scatter(self.ore, Stream::new(seed, "economy.ore"), &mut map.ore);
        self.scatter(self.gems, Stream::new(seed, "economy.gems"), &mut map.gems);
        map.ore.unite(&map.gems);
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
        // Sorted, the lakes near a place can be found without testing them all. A few are not worth sorting.
        if map.lakes.len() > WORD as usize {
            map.lakes.sort_unstable_by_key(|lake| (lake.rows.start, lake.columns.start));
        }
        if self.water == Water::Block && rings.may_enclose_land(&map.lakes, &map.land.whole()) {
            map.keep_reachable(&self.dry[..self.dry.len() / 2], flood);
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

    /// Places squares, and adds the tiles that win their draw.
    #[inline(always)]
    fn scatter(&self, squares: Squares, stream: Stream, grid: &mut Grid) {
        let mut draws = BernoulliBits { stream, density: squares.density, tossed: 0, count: 0 };
        let size = squares.size;
        for _ in 0..squares.count {
            let Rect { columns, rows } = self.place(size, &mut draws.stream);
            if size * size <= WORD {
                grid.stamp(columns, rows, draws.take(size * size));
                continue;
            }
            for x in columns.clone().step_by(WORD as usize) {
                let end = columns.end.min(x + WORD);
                rows.clone().for_each(|y| grid.stamp(x..end, y..y + 1, draws.take(end - x)));
            }
        }
    }
}

/// Random bits that are each 1 with a chance of `density`, made 64 at a time like tosses of a weighted coin.
struct BernoulliBits {
    stream: Stream,
    density: u32,
    tossed: u64,
    count: u32,
}

impl BernoulliBits {
    /// The next `count` tosses, up to 64.
    #[inline(always)]
    fn take(&mut self, count: u32) -> u64 {
        let mut taken = self.tossed;
        if self.count < count {
            let fresh = self.toss();
            taken |= fresh << self.count;
            (self.tossed, self.count) = (fresh.unbounded_shr(count - self.count), self.count + WORD - count);
        } else {
            (self.tossed, self.count) = (self.tossed >> count, self.count - count);
        }
        taken & low_bits(count)
    }

    /// Builds the chance from its last binary place up: OR with a fair bit turns a chance p into
    /// (1 + p) / 2, and AND into p / 2. Every density uses the same words, so a denser map has the
    /// same squares and only gains tiles.
    #[inline(always)]
    fn toss(&mut self) -> u64 {
        let digit = |place: u32| u64::from(self.density >> place & 1).wrapping_neg();
        let mut heads = 0;
        for place in 0..DENSITY_BITS {
            let fair = self.stream.bits();
            heads = heads & fair | digit(place) & (heads | fair);
        }
        heads | digit(DENSITY_BITS)
    }
}
