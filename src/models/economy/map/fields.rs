//! Fields: groups of resource tiles that touch, which `toward_ore` aims at.

use super::flood::{Flood, Piece, Touch};
use super::grid::{Grid, WORD};
use crate::models::economy::geometry::{EQUAL, Point, Tile};

#[derive(Debug, Clone, Copy)]
struct Field {
    centre: Point,
    distance: f64,
    first: Tile,
}

/// A map's fields, from the nearest to the HQ to the farthest.
#[derive(Debug, Default)]
pub struct Fields {
    fields: Vec<Field>,
    flood: Flood,
}

impl Fields {
    #[inline(always)]
    pub fn survey(&mut self, ore: &Grid, hq: Point) {
        self.fields.clear();
        self.flood.rest.copy_from(ore);
        let mut searched = 0;
        while let Some(start) = self.flood.rest.next_stored(&mut searched) {
            let (mut first, mut count, mut sum_x, mut sum_y) = (start, 0, 0, 0);
            self.flood.fill(
                start,
                Touch::SidesAndCorners,
                #[inline(always)]
                |Piece { strip, y, bits }| {
                    let (tiles, leftmost) = (u64::from(bits.count_ones()), strip * WORD + bits.trailing_zeros());
                    count += tiles;
                    sum_x += tiles * u64::from(strip * WORD) + sum_of_positions(bits);
                    sum_y += tiles * u64::from(y);
                    first = first.min(if bits == 0 { first } else { Tile { x: leftmost, y } });
                },
            );
            let mean = |sum: u64| (2 * sum + count) as f64 / (2 * count) as f64;
            let centre = Point::new(mean(sum_x), mean(sum_y));
            self.fields.push(Field { centre, distance: hq.distance(centre), first });
        }
        self.fields.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
        // Tie-break: of equally near fields, the one that starts first in reading order.
        for tied in self.fields.chunk_by_mut(|a, b| b.distance - a.distance <= EQUAL) {
            tied.sort_unstable_by_key(|field| field.first);
        }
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
