//! Finds a place on the page for each territory, since a board has no coordinates.
//!
//! It is stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018): pairs of
//! territories are nudged in turn towards a gap of one for each route between them.

use std::collections::VecDeque;

use super::network::{Road, exits};
use crate::model::Stream;
use crate::model::picture::Spot;

/// Besides its neighbours, each territory is paired with at most this many *pivots*. Pairing it with every other would
/// take quadratic time.
const MOST_PIVOTS: usize = 60;
const ROUNDS: u32 = 40;

/// A spot for each territory. Neighbours are about 1 apart, and the board's long axis lies across the page.
pub(super) fn spots(roads: &[Road], territories: usize) -> Vec<Spot> {
    let exits = exits(roads, territories);
    let mut pairs: Vec<_> = roads.iter().map(|road| (road.ends, 1.0)).collect();
    for pivot in (0..territories).step_by(territories.div_ceil(MOST_PIVOTS).max(1)) {
        let gaps = hops_from(pivot, &exits).into_iter().enumerate();
        pairs.extend(gaps.filter(|&(other, _)| other != pivot).map(|(other, hops)| ([pivot, other], hops)));
    }
    let mut random = Stream::new(0, "convoy.layout");
    let mut spots: Vec<Spot> = (0..territories).map(|_| [random.unit(), random.unit()]).collect();
    // The step falls from one that moves the farthest pair all the way to one that barely moves neighbours.
    let mut step = pairs.iter().fold(1.0, |most: f64, (_, gap)| most.max(gap * gap));
    let decay = libm::pow(0.01 / step, 1.0 / f64::from(ROUNDS));
    for _ in 0..ROUNDS {
        random.shuffle(&mut pairs);
        for &([a, b], gap) in &pairs {
            let apart = [0, 1].map(|axis| spots[a][axis] - spots[b][axis]);
            let length = (apart[0] * apart[0] + apart[1] * apart[1]).sqrt().max(1e-9);
            let pull = (step / (gap * gap)).min(1.0) * (length - gap) / (2.0 * length);
            for axis in [0, 1] {
                spots[a][axis] -= pull * apart[axis];
                spots[b][axis] += pull * apart[axis];
            }
        }
        step *= decay;
    }
    align_horizontally(&mut spots);
    spots
}

/// How many routes lie between `start` and each territory. One that is cut off counts as just beyond the farthest.
fn hops_from(start: usize, exits: &[Vec<(usize, usize)>]) -> Vec<f64> {
    let mut hops = vec![None; exits.len()];
    hops[start] = Some(0.0);
    let mut queue = VecDeque::from([(start, 0.0)]);
    let mut farthest = 0.0;
    while let Some((here, count)) = queue.pop_front() {
        farthest = count;
        for &(_, there) in &exits[here] {
            if hops[there].is_none() {
                hops[there] = Some(count + 1.0);
                queue.push_back((there, count + 1.0));
            }
        }
    }
    hops.into_iter().map(|hops| hops.unwrap_or(farthest + 1.0)).collect()
}

/// Turns the spots so that their principal axis is level, with the first territory on the left.
fn align_horizontally(spots: &mut [Spot]) {
    let centre = [0, 1].map(|axis| spots.iter().map(|spot| spot[axis]).sum::<f64>() / spots.len() as f64);
    spots.iter_mut().for_each(|spot| *spot = [spot[0] - centre[0], spot[1] - centre[1]]);
    let moment = |a: usize, b: usize| spots.iter().map(|spot| spot[a] * spot[b]).sum::<f64>();
    let (sin, cos) = libm::sincos(0.5 * libm::atan2(2.0 * moment(0, 1), moment(0, 0) - moment(1, 1)));
    let flip = if spots.first().is_some_and(|[x, y]| x * cos + y * sin > 0.0) { -1.0 } else { 1.0 };
    spots.iter_mut().for_each(|[x, y]| (*x, *y) = (flip * (*x * cos + *y * sin), *y * cos - *x * sin));
}
