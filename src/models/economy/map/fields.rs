//! Fields: groups of resource tiles that touch, which `toward_ore` aims at.

use std::collections::BinaryHeap;

use super::flood::{Flood, Piece, Touch};
use super::grid::{Grid, WORD};
use crate::models::economy::geometry::{EQUAL, Point, Tile};

#[derive(Debug, Clone, Copy)]
struct Field {
    centre: Point,
    distance: f64,
    first: Tile,
}

/// The fields nearest to the HQ, from the nearest on.
#[derive(Debug, Default)]
pub struct Fields {
    fields: Vec<Field>,
    /// The distances of the `wanted` nearest fields so far. They are kept as bits, which sort as the distances do.
    nearest: BinaryHeap<u64>,
    flood: Flood,
    /// The `hq` and `wanted` of the last survey of this map.
    surveyed: Option<(Point, usize)>,
}

impl Fields {
    /// Forgets the last map.
    pub fn reset(&mut self) {
        self.surveyed = None;
    }

    /// Finds at least the `wanted` nearest fields on `land`, unless the last survey did.
    #[inline(always)]
    pub fn survey(&mut self, ore: &Grid, land: &Grid, hq: Point, wanted: usize) {
        if self.surveyed.replace((hq, wanted)) == Some((hq, wanted)) {
            return;
        }
        self.fields.clear();
        self.nearest.clear();
        self.flood.rest.copy_from(ore);
        self.flood.rest.intersect(land);
        for y in 0..ore.height() {
            // The fields that are left lie wholly below this row's top, and so do their centres.
            let furthest_wanted = self.nearest.peek().filter(|_| self.nearest.len() == wanted);
            if furthest_wanted.is_some_and(|&bits| f64::from_bits(bits) < f64::from(y) - hq.y) {
                break;
            }
            while let Some(x) = self.flood.rest.first(true, y, 0..ore.width()) {
                let (first, centre) = (Tile { x, y }, self.take_field(Tile { x, y }));
                self.fields.push(Field { centre, distance: hq.distance(centre), first });
                self.nearest.push(hq.distance(centre).to_bits());
                if self.nearest.len() > wanted {
                    self.nearest.pop();
                }
            }
        }
        self.fields.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
        // Tie-break: of equally near fields, the one that starts first in reading order.
        for tied in self.fields.chunk_by_mut(|a, b| b.distance - a.distance <= EQUAL) {
            tied.sort_unstable_by_key(|field| field.first);
        }
    }

    /// Removes the field that holds a tile, and returns its centre.
    #[inline(always)]
    fn take_field(&mut self, start: Tile) -> Point {
        let (mut count, mut sum_x, mut sum_y) = (0, 0, 0);
        self.flood.fill(
            start,
            Touch::SidesAndCorners,
            #[inline(always)]
            |Piece { strip, y, bits }| {
                let tiles = u64::from(bits.count_ones());
                count += tiles;
                sum_x += tiles * u64::from(strip * WORD) + sum_of_positions(bits);
                sum_y += tiles * u64::from(y);
            },
        );
        let mean = |sum: u64| (2 * sum + count) as f64 / (2 * count) as f64;
        Point::new(mean(sum_x), mean(sum_y))
    }

    /// The centre of the `nth` nearest, from 1, or of the farthest if there are too few.
    pub fn centre(&self, nth: u32) -> Option<Point> {
        self.fields.get(nth as usize - 1).or(self.fields.last()).map(|field| field.centre)
    }
}

/// The sum of the positions of a word's set bits, a binary place of the positions at a time.
#[inline(always)]
fn sum_of_positions(bits: u64) -> u64 {
    // `MAX / 3` is 0101…, `MAX / 5` is 00110011…, and so on: the positions in which each place is 0.
    (0..WORD.ilog2())
        .map(|place| u64::from((bits & !(u64::MAX / ((1 << (1 << place)) + 1))).count_ones()) << place)
        .sum()
}
