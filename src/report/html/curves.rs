//! Quantities over match time, at as many points as fit.

use std::collections::BTreeSet;

use serde::Serialize;

use super::packed::{ByteBudget, Packed};
use super::selection::{KeptPoint, visit_rows};
use crate::error::Result;
use crate::number;
use crate::results::{Results, Table};

/// A longer curve is thinned to this many steps.
const MOST_STEPS: usize = 120;
/// About how many rows of `timeline.csv` are read, which sets how many points get curves.
const ROWS_READ: usize = 15_000;
/// The least and the most points that get curves.
const POINTS_READ: [usize; 2] = [6, 500];

#[derive(Serialize)]
pub(super) struct Quantity {
    name: String,
    unit: String,
    points: Vec<Curve>,
}

#[derive(Serialize)]
struct Curve {
    /// Numbered from 1.
    point: u32,
    time_s: Packed,
    mean: Packed,
    /// One standard deviation either side of the mean, within the least and greatest values.
    low: Packed,
    high: Packed,
    /// How many matches lasted that long, in an outside game.
    n: Packed,
}

/// The curves of the `notable` points and then of others, evenly spread.
pub(super) fn curves(
    results: &Results,
    kept: &[KeptPoint],
    notable: &BTreeSet<u32>,
    budget: &mut ByteBudget,
) -> Result<Vec<Quantity>> {
    let timelines: Vec<_> = results.sweep.timelines.iter().chain(&results.sweep.curves).collect();
    let mut rows_per_point = 0;
    visit_rows(results, Table::Timeline, &kept[..kept.len().min(1)], [usize::MAX, 0], |_, _| rows_per_point += 1)?;
    let affordable = (ROWS_READ / rows_per_point.max(1)).clamp(POINTS_READ[0], POINTS_READ[1]);
    let mut chosen: Vec<KeptPoint> =
        kept.iter().filter(|it| notable.contains(&it.point)).take(affordable).copied().collect();
    let spare = if kept.len() <= affordable { kept.len() } else { affordable - chosen.len() };
    chosen.extend((0..spare).map(|index| kept[index * kept.len() / spare]));
    chosen.sort_by_key(|it| it.point);
    chosen.dedup_by_key(|it| it.point);

    // For each point and quantity, the cells of each step: `time_s`, `mean`, `sd`, `min`, `max` and `n`.
    let mut steps: Vec<Vec<Vec<[f64; 6]>>> = vec![vec![Vec::new(); timelines.len()]; chosen.len()];
    visit_rows(results, Table::Timeline, &chosen, [usize::MAX, rows_per_point], |index, row| {
        if let Some(quantity) = timelines.iter().position(|it| it.name == crate::cell::original(row.text(0))) {
            steps[index][quantity].push(std::array::from_fn(|cell| row.number(1 + cell)));
        }
    })?;

    let quantities = timelines.iter().map(|it| Quantity {
        name: it.name.to_string(),
        unit: it.unit.to_string(),
        points: Vec::new(),
    });
    let mut quantities: Vec<Quantity> = quantities.collect();
    for (kept, by_quantity) in chosen.iter().zip(steps) {
        for (quantity, steps) in quantities.iter_mut().zip(by_quantity).filter(|(_, steps)| !steps.is_empty()) {
            quantity.points.extend(Some(Curve::new(kept.point, &steps)).filter(|curve| budget.spend_on(curve)));
        }
    }
    Ok(quantities)
}

impl Curve {
    fn new(point: u32, steps: &[[f64; 6]]) -> Self {
        let length = steps.len().min(MOST_STEPS);
        let column = |cell: fn([f64; 6]) -> f64| -> Packed {
            (0..length).map(|step| number::text(cell(steps[step * (steps.len() - 1) / (length - 1).max(1)]))).collect()
        };
        Self {
            point: point + 1,
            time_s: column(|[time_s, ..]| time_s),
            mean: column(|[_, mean, ..]| mean),
            low: column(|[_, mean, sd, min, ..]| (mean - sd).max(min)),
            high: column(|[_, mean, sd, _, max, _]| (mean + sd).min(max)),
            n: column(|[.., n]| n),
        }
    }
}
