//! A straight-line model of every gauge round one candidate, and the candidate that it recommends.

use super::merit::{Aims, Merit, past};
use super::space::{self, Change, Slider, Spot};
use super::trials::Trials;

/// Beside a squared miss of a band, which weighs 1, the pull of the goal and then that of home only break ties.
const GOAL_WEIGHT: f64 = 1e-5;
const HOME_WEIGHT: f64 = 1e-8;

pub(super) struct Slopes<'a> {
    sliders: &'a [Slider],
    centre: Spot,
    /// The centre, as shares of the ranges.
    shares: Vec<f64>,
    /// Each gauge's value at the centre, and its rise over each knob's whole range.
    lines: Vec<(f64, Vec<f64>)>,
}

/// A neighbour of the centre, as one gauge sees it.
struct Neighbour<'a> {
    offset: &'a [f64],
    distance: f64,
    rise: f64,
    error: f64,
}

impl<'a> Slopes<'a> {
    /// Fits the lines to the trials nearest a `centre` that has played `rung`. Each is compared with the
    /// centre on the seeds that both have played, which cancels much of their noise.
    pub fn fit(trials: &Trials<'a>, centre: usize, rung: usize, idle: &[bool]) -> Self {
        let (sliders, here) = (&trials.problem.sliders[..], &trials.all[centre]);
        let shares = shares_of(sliders, &here.spot);
        let mut near: Vec<_> = (trials.all.iter())
            .filter(|trial| !trial.readings.is_empty() && trial.spot != here.spot)
            .filter(|trial| {
                (0..sliders.len()).all(|knob| sliders[knob].is_ordered || trial.spot[knob] == here.spot[knob])
            })
            .map(|trial| {
                let offset: Vec<f64> =
                    shares_of(sliders, &trial.spot).iter().zip(&shares).map(|(a, b)| a - b).collect();
                (dot(&offset, &offset).sqrt(), offset, trial)
            })
            .collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.truncate(10 * sliders.len() + 30);
        let lines = here.readings[rung].iter().enumerate().map(|(gauge, reading)| {
            let neighbours = near.iter().map(|(distance, offset, trial)| {
                let shared = trial.readings.len().min(here.readings.len()) - 1;
                let (theirs, ours) = (trial.readings[shared][gauge], here.readings[shared][gauge]);
                let error = theirs.error.max(ours.error);
                Neighbour { offset, distance: *distance, rise: theirs.value - ours.value, error }
            });
            (reading.value, fit_line(&neighbours.filter(|it| it.rise.is_finite()).collect::<Vec<_>>(), idle))
        });
        Self { sliders, centre: here.spot.clone(), lines: lines.collect(), shares }
    }

    fn predict(&self, shares: &[f64]) -> impl Iterator<Item = f64> {
        let offset: Vec<f64> = shares.iter().zip(&self.shares).map(|(a, b)| a - b).collect();
        self.lines.iter().map(move |(value, slopes)| value + dot(slopes, &offset))
    }

    /// The best spot by these lines within `radius` of the centre, and its merit by them.
    ///
    /// Knobs are fixed one at a time, each at home or at the rounding that does best once the rest have made up
    /// for it. Coarse and weak knobs go first, as the fine and strong can make up for more.
    pub fn propose(&self, aims: &Aims, radius: f64) -> (Spot, Merit) {
        let reach = |(slider, &share): (&Slider, &f64)| match slider.is_ordered {
            true => [(share - radius).max(0.0), (share + radius).min(slider.share(slider.high))],
            false => [share; 2],
        };
        let mut bounds: Vec<[f64; 2]> = self.sliders.iter().zip(&self.shares).map(reach).collect();
        let strength = |knob: usize| self.lines.iter().map(|(_, slopes)| slopes[knob].abs()).sum::<f64>();
        let mut order: Vec<usize> = (0..self.sliders.len()).filter(|&knob| self.sliders[knob].is_ordered).collect();
        let is_fine = |knob: usize| self.sliders[knob].is_fine;
        order.sort_by(|&a, &b| is_fine(a).cmp(&is_fine(b)).then(strength(a).total_cmp(&strength(b))));

        let (mut spot, mut shares) = (self.centre.clone(), self.solve(aims, &bounds, &self.shares));
        for (done, &knob) in order.iter().enumerate() {
            let (slider, [low, high]) = (&self.sliders[knob], bounds[knob]);
            let mut options = [vec![slider.home], slider.roundings(shares[knob])].concat();
            options.retain(|&at| (low..=high).contains(&slider.share(at)));
            // Digits that would move no gauge by a tenth of its error are not worth typing.
            let grains = self.lines.iter().zip(&aims.0).map(|((_, slopes), aim)| 0.1 * aim.error / slopes[knob].abs());
            let grain = grains.fold(1.0, f64::min);
            let enough = options.iter().position(|&at| (slider.share(at) - shares[knob]).abs() < grain);
            options.truncate(enough.map_or(usize::MAX, |nth| nth + 2));
            let tried = options.into_iter().chain([self.centre[knob]]).map(|at| {
                (spot[knob], bounds[knob]) = (at, [slider.share(at); 2]);
                let shares = self.solve(aims, &bounds, &shares);
                let change = order.iter().enumerate().map(|(nth, &other)| match &self.sliders[other] {
                    fixed if nth <= done => fixed.change(spot[other]),
                    free => Change { distance: (shares[other] - free.share(free.home)).abs(), digits: 0.0 },
                });
                (aims.merit(self.predict(&shares), change.sum()), at, shares)
            });
            // A tie goes to the rounder.
            let best = tried.reduce(|best, next| if next.0.beats(best.0, 0.0) { next } else { best });
            (_, spot[knob], shares) = best.expect("the centre is an option");
            bounds[knob] = [shares[knob]; 2];
        }
        let merit = aims.merit(self.predict(&shares), space::change(self.sliders, &spot));
        (spot, merit)
    }

    /// The shares within `bounds` that miss the aims least, then best serve the goal, then are nearest home.
    /// The loss is convex and quadratic piece by piece, so Newton's steps with exact line searches find them.
    fn solve(&self, aims: &Aims, bounds: &[[f64; 2]], start: &[f64]) -> Vec<f64> {
        let mut shares: Vec<f64> =
            start.iter().zip(bounds).map(|(share, &[low, high])| share.clamp(low, high)).collect();
        let (knobs, pull) = (shares.len(), self.goal_pull(aims));
        let homes: Vec<f64> = self.sliders.iter().map(|slider| slider.share(slider.home)).collect();
        // Just inside the safe part, so that what the ties pull out of it stays in.
        let inside =
            |[low, high]: [f64; 2]| [low + 1e-3f64.min((high - low) / 4.0), high - 1e-3f64.min((high - low) / 4.0)];
        let ends: Vec<[f64; 2]> = aims.0.iter().map(|aim| inside(aim.safe)).collect();
        for _ in 0..2 * knobs + 10 {
            let values: Vec<f64> = self.predict(&shares).collect();
            let ties: Vec<f64> =
                (0..knobs).map(|knob| HOME_WEIGHT * (shares[knob] - homes[knob]) - pull[knob]).collect();
            let mut system = System::new(HOME_WEIGHT, ties.iter().map(|tie| -tie).collect());
            for (((_, slopes), &value), &ends) in self.lines.iter().zip(&values).zip(&ends) {
                if past(ends, value) != 0.0 {
                    system.add(slopes, -past(ends, value), 1.0);
                }
            }
            let is_blocked = |knob: usize, way: f64| way != 0.0 && shares[knob] == bounds[knob][usize::from(way > 0.0)];
            let mut held: Vec<bool> = (0..knobs).map(|knob| is_blocked(knob, system.right[knob])).collect();
            let mut step = system.solve(&held);
            while let Some(knob) = (0..knobs).find(|&knob| is_blocked(knob, step[knob])) {
                held[knob] = true;
                step = system.solve(&held);
            }

            let room = |knob: usize| (bounds[knob][usize::from(step[knob] > 0.0)] - shares[knob]) / step[knob];
            let longest = (0..knobs).filter(|&knob| step[knob] != 0.0).map(room).fold(1.0, f64::min);
            let rises: Vec<f64> = self.lines.iter().map(|(_, slopes)| dot(slopes, &step)).collect();
            let length = first_rise(longest, |length| {
                let misses =
                    (0..rises.len()).map(|line| past(ends[line], values[line] + length * rises[line]) * rises[line]);
                misses.sum::<f64>() + dot(&ties, &step) + HOME_WEIGHT * length * dot(&step, &step)
            });
            let moved = (0..knobs).map(|knob| match bounds[knob] {
                // Land exactly on a bound that the step reaches, or rounding would leave it free for ever.
                ends if step[knob] != 0.0 && room(knob) <= length => ends[usize::from(step[knob] > 0.0)],
                [low, high] => (shares[knob] + length * step[knob]).clamp(low, high),
            });
            shares = moved.collect();
            if dot(&step, &step) < 1e-18 {
                break;
            }
        }
        shares
    }

    /// The direction in which the goal's worst point rises, at the goal's weight.
    fn goal_pull(&self, aims: &Aims) -> Vec<f64> {
        let goals = self.lines.iter().zip(&aims.0).filter(|(_, aim)| aim.goal_size.is_some());
        let worst = goals.map(|(line, _)| line).min_by(|a, b| a.0.total_cmp(&b.0));
        let slopes = worst.map_or_else(|| vec![0.0; self.sliders.len()], |(_, slopes)| slopes.clone());
        slopes.iter().map(|slope| GOAL_WEIGHT * slope / dot(&slopes, &slopes).sqrt().max(1e-150)).collect()
    }
}

fn shares_of(sliders: &[Slider], spot: &[f64]) -> Vec<f64> {
    sliders.iter().zip(spot).map(|(slider, &at)| slider.share(at)).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Where a rising function first passes zero, or `longest` if it has not by then.
fn first_rise(longest: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, longest);
    for _ in 0..if function(longest) > 0.0 { 60 } else { 0 } {
        let middle = f64::midpoint(low, high);
        if function(middle) > 0.0 { high = middle } else { low = middle }
    }
    high
}

/// Weighted least squares through the centre. With slopes of about `steepness`, a neighbour is off the line by its
/// noise, by a bend that grows as its distance squared, and by the small steps that whole numbers leave in a metric.
fn fit_line(neighbours: &[Neighbour], idle: &[bool]) -> Vec<f64> {
    let total = |of: fn(&Neighbour) -> f64| neighbours.iter().map(of).sum::<f64>();
    let steepness = (total(|it| it.rise * it.rise) / total(|it| it.distance * it.distance)).sqrt();
    if !steepness.is_normal() {
        return vec![0.0; idle.len()];
    }
    let mut system = System::new(0.01, vec![0.0; idle.len()]);
    for neighbour in neighbours {
        let doubts = [neighbour.error / steepness, neighbour.distance * neighbour.distance, 0.002];
        system.add(neighbour.offset, neighbour.rise, 1.0 / dot(&doubts, &doubts));
    }
    system.solve(idle)
}

/// The normal equations of a ridge regression.
struct System {
    left: Vec<Vec<f64>>,
    right: Vec<f64>,
}

impl System {
    fn new(ridge: f64, right: Vec<f64>) -> Self {
        let row = |row: usize| (0..right.len()).map(|column| if row == column { ridge } else { 0.0 }).collect();
        Self { left: (0..right.len()).map(row).collect(), right }
    }

    /// Asks that `factors` times the solution be `outcome`.
    fn add(&mut self, factors: &[f64], outcome: f64, weight: f64) {
        for ((row, right), factor) in self.left.iter_mut().zip(&mut self.right).zip(factors) {
            row.iter_mut().zip(factors).for_each(|(cell, other)| *cell += weight * factor * other);
            *right += weight * factor * outcome;
        }
    }

    /// The solution with the `held` unknowns at zero. The matrix is positive definite, so it needs no pivoting.
    fn solve(&self, held: &[bool]) -> Vec<f64> {
        let free: Vec<usize> = (0..held.len()).filter(|&unknown| !held[unknown]).collect();
        let row = |&row: &usize| free.iter().map(|&column| self.left[row][column]).chain([self.right[row]]).collect();
        let mut rows: Vec<Vec<f64>> = free.iter().map(row).collect();
        for pivot in 0..free.len() {
            let unit: Vec<f64> = rows[pivot].iter().map(|cell| cell / rows[pivot][pivot]).collect();
            for row in &mut rows {
                let factor = row[pivot];
                row.iter_mut().zip(&unit).for_each(|(cell, unit)| *cell -= factor * unit);
            }
            rows[pivot] = unit;
        }
        let mut solution = vec![0.0; held.len()];
        let solved = free.iter().zip(rows.iter().map(|row| row[free.len()]));
        solved.filter(|(_, value)| value.is_finite()).for_each(|(&unknown, value)| solution[unknown] = value);
        solution
    }
}
