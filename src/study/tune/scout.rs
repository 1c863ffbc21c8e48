//! Looks over the surfaces for the new candidate that is most worth playing. No match is played here.
//!
//! The values that meet narrow bands lie along thin seams, which blind steps would miss. So a step moves a range or
//! two, and the others then make up for it along the slopes.

use super::Problem;
use super::forecast::algebra::{Cholesky, dot};
use super::forecast::{Forecast, Outlook, Wish};
use super::gauge::past;
use super::space::{self, Change, Slider, Spot};
use crate::model::Stream;

/// How many random places it starts from, and how many moves it makes for each range, up to `MOST_MOVES`.
const RANDOM_STARTS: usize = 8;
const MOVES_A_KNOB: usize = 12;
const MOST_MOVES: usize = 144;

pub(super) struct Scout<'a> {
    pub problem: &'a Problem<'a>,
    pub outlook: &'a Outlook<'a>,
    pub wish: Wish,
    pub luck: &'a mut Stream,
    /// Whether to ask the models about every lead, which is slow, and needless until they have refused one.
    pub is_wary: &'a mut bool,
}

/// Shares of the ranges' ranges, scored.
struct Lead<'a> {
    shares: Vec<f64>,
    forecast: Forecast<'a>,
    score: f64,
}

impl<'a> Scout<'a> {
    /// The best spot that can be played, looking from these `starts`, from home and from anywhere.
    pub fn find(&mut self, starts: &[Vec<f64>]) -> Option<Spot> {
        let start = self.start(starts);
        let best = self.climb(start);
        let spot = (best.score > f64::NEG_INFINITY).then(|| self.round(best))??;
        match self.problem.vet(&self.problem.settings(&spot)) {
            Ok(()) => Some(spot),
            Err(_) if std::mem::replace(self.is_wary, true) => None,
            Err(_) => self.find(starts),
        }
    }

    fn start(&mut self, starts: &[Vec<f64>]) -> Lead<'a> {
        let sliders = &self.problem.sliders;
        let home: Vec<f64> = sliders.iter().map(|slider| slider.home_share).collect();
        let (near, free) = (self.outlook.forecast(&starts[0]), vec![true; sliders.len()]);
        let mut best = Lead { shares: starts[0].to_vec(), forecast: near.clone(), score: f64::NEG_INFINITY };
        for start in starts.iter().chain([&home]) {
            self.offer(&mut best, start.to_vec(), 0.0);
            self.offer(&mut best, self.mend(start.to_vec(), &free, &near), 0.0);
        }
        for _ in 0..RANDOM_STARTS {
            let anywhere = sliders.iter().map(|slider| slider.draw(self.luck.unit())).collect();
            self.offer(&mut best, self.mend(anywhere, &free, &near), 0.0);
        }
        best
    }

    fn climb(&mut self, mut best: Lead<'a>) -> Lead<'a> {
        let sliders = &self.problem.sliders;
        for range in (0..sliders.len()).cycle().take(MOST_MOVES.min(MOVES_A_KNOB * sliders.len())) {
            let (mut shares, mut free) = (best.shares.clone(), vec![true; sliders.len()]);
            let other = self.luck.chance(0.3).then(|| self.luck.below(sliders.len() as u32) as usize);
            for range in [range].into_iter().chain(other) {
                (shares[range], free[range]) = (self.nudge(&sliders[range], shares[range]), false);
            }
            // A goal, or ground that is less known, may lie off the seam.
            let shares = if self.luck.chance(0.75) { self.mend(shares, &free, &best.forecast) } else { shares };
            self.offer(&mut best, shares, 0.0);
        }
        best
    }

    /// Sends a range home, or moves it by anything from a 150th of its range to all of it.
    fn nudge(&mut self, slider: &Slider, share: f64) -> f64 {
        if !slider.is_ordered {
            return slider.draw(self.luck.unit());
        } else if share != slider.home_share && self.luck.chance(0.15) {
            return slider.home_share;
        }
        let stride = libm::exp(self.luck.between(-5.0, 0.0));
        slider.step(share, if self.luck.chance(0.5) { stride } else { -stride })
    }

    fn score(&self, forecast: &Forecast, shares: &[f64], digits: f64) -> f64 {
        forecast.score(self.wish, Change { distance: space::distance(&self.problem.sliders, shares), digits })
    }

    fn spot(&self, shares: &[f64]) -> Spot {
        self.problem.sliders.iter().zip(shares).map(|(slider, &share)| slider.place(share)).collect()
    }

    /// Makes these shares the `best` if they are better, and returns whether they were.
    fn offer(&self, best: &mut Lead<'a>, shares: Vec<f64>, digits: f64) -> bool {
        if shares == best.shares && best.score > f64::NEG_INFINITY {
            return false;
        }
        let forecast = self.outlook.forecast(&shares);
        let score = self.score(&forecast, &shares, digits);
        let can_play = || !*self.is_wary || self.problem.vet(&self.problem.settings(&self.spot(&shares))).is_ok();
        (score > best.score && can_play()).then(|| *best = Lead { shares, forecast, score }).is_some()
    }

    /// Moves the `free` ranges as little as brings every gauge well inside its band, by Gauss and Newton's method.
    /// The errors to allow for are those of a candidate that is `near`.
    fn mend(&self, mut shares: Vec<f64>, free: &[bool], near: &Forecast) -> Vec<f64> {
        let sliders = &self.problem.sliders;
        let mut free: Vec<bool> = sliders.iter().zip(free).map(|(slider, &free)| free && slider.is_ordered).collect();
        for is_first in [true, false, false] {
            // A range that has moved already goes on more readily, so that few are touched.
            let ease = |range: usize| ((shares[range] - sliders[range].home_share).abs() + 0.02).sqrt();
            let eases: Vec<f64> = (0..free.len()).map(|range| if free[range] { ease(range) } else { 0.0 }).collect();
            let Some(steps) = free.contains(&true).then(|| steps_inward(&shares, &eases, near)).flatten() else {
                break;
            };
            for (range, (slider, step)) in sliders.iter().zip(steps).enumerate() {
                if free[range] && step.is_finite() {
                    let (wanted, home) = (shares[range] + step, slider.home_share);
                    let passes_home = (wanted - home) * (shares[range] - home) < 0.0;
                    let wanted = if passes_home && is_first { home } else { wanted };
                    // The last step is left to the fine ranges, which can make up for the rounding of the others.
                    free[range] = (0.0..=1.0).contains(&wanted) && (slider.is_fine || is_first);
                    shares[range] = slider.settle(wanted);
                }
            }
        }
        shares
    }

    /// Fixes the fine ranges one at a time, the least moved first: each at home, or at the round number that does best
    /// once the rest have made up for it.
    fn round(&self, mut lead: Lead<'a>) -> Option<Spot> {
        let (sliders, mut spot, mut typed) = (&self.problem.sliders, self.spot(&lead.shares), 0.0);
        let moved = |range: usize| (lead.shares[range] - sliders[range].home_share).abs();
        let mut free: Vec<bool> =
            (0..sliders.len()).map(|range| sliders[range].is_fine && moved(range) > 0.0).collect();
        let mut order: Vec<usize> = (0..sliders.len()).filter(|&range| free[range]).collect();
        order.sort_by(|&a, &b| moved(a).total_cmp(&moved(b)));
        for range in order {
            let slider = &sliders[range];
            let mut best = Lead { shares: Vec::new(), forecast: lead.forecast.clone(), score: f64::NEG_INFINITY };
            free[range] = false;
            for at in [slider.home].into_iter().chain(slider.roundings(lead.shares[range])) {
                let (mut shares, digits) = (lead.shares.clone(), typed + slider.digits(at));
                shares[range] = slider.share(at);
                // A longer number is tried only if it would win by losing nothing else.
                if self.score(&lead.forecast, &lead.shares, digits) > best.score {
                    let mended = self.mend(shares.clone(), &free, &lead.forecast);
                    if self.offer(&mut best, mended, digits) | self.offer(&mut best, shares, digits) {
                        spot[range] = at;
                    }
                }
            }
            lead = (best.score > f64::NEG_INFINITY).then_some(best)?;
            typed += slider.digits(spot[range]);
        }
        Some(spot)
    }
}

/// The least step of each range, measured in its `ease`, that the slopes expect to bring every gauge well inside its
/// band; none if they are there.
fn steps_inward(shares: &[f64], eases: &[f64], near: &Forecast) -> Option<Vec<f64>> {
    let (mut lines, mut misses) = (Vec::<Vec<f64>>::new(), Vec::new());
    for (view, estimate) in near.bands() {
        let ((level, slopes), [low, high]) = (view.level_and_slopes(shares), view.safe);
        let inset = (2.0 * estimate.error + 1e-4).min((high - low) / 2.0);
        let (miss, tolerance) = (past([low + inset, high - inset], level), estimate.error + inset + 1e-6);
        if miss != 0.0 {
            lines.push(slopes.iter().zip(eases).map(|(slope, ease)| slope * ease / tolerance).collect());
            misses.push(-miss / tolerance);
        }
    }
    if misses.iter().all(|miss| miss.abs() < 0.05) {
        return None;
    }
    // The ridge shortens a step that the slopes can only just account for.
    let cell = |row: usize, column: usize| dot(&lines[row], &lines[column]) + if row == column { 0.3 } else { 0.0 };
    let pulls = Cholesky::new(lines.len(), cell).solve(misses);
    let pull_on = |range: usize| lines.iter().zip(&pulls).map(|(line, pull)| line[range] * pull).sum::<f64>();
    Some(eases.iter().enumerate().map(|(range, ease)| ease * pull_on(range)).collect())
}
