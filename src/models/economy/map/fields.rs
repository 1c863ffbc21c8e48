//! Fields: groups of resource tiles that touch, which `toward_ore` aims at.

use super::flood::{Flood, Piece, Touch};
use super::grid::{Grid, WORD, ones};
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
    pub fn survey(&mut self, ore: &Grid, hq: Point) {
        self.fields.clear();
        self.flood.rest.copy_from(ore);
        for y in 0..ore.height() {
            while let Some(x) = self.flood.rest.first(true, y, 0..ore.width()) {
                let (first, mut sum, mut count) = (Tile { x, y }, Point::default(), 0.0);
                self.flood.fill(first, Touch::SidesAndCorners, |Piece { strip, y, bits }| {
                    for offset in ones(bits) {
                        sum = sum + Tile { x: strip * WORD + offset, y }.centre();
                        count += 1.0;
                    }
                });
                let centre = Point::new(sum.x / count, sum.y / count);
                self.fields.push(Field { centre, distance: hq.distance(centre), first });
            }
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
