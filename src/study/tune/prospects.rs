//! Ranks the candidates by one outlook: which to play next, and which to answer with.

use rayon::prelude::*;

use super::forecast::{Forecast, Outlook, Wish};
use super::space::{self, Change, Spot};
use super::trials::{HOME, Trials};

/// A candidate this many standard errors inside every band is worth confirming.
const READY_ERRORS: f64 = 1.5;
/// The scenario's own values may meet the targets until they miss by this many standard errors...
const CLEAR_ERRORS: f64 = 2.5;
/// ...or are still too near the end of a band to tell on this many seeds.
const MOST_HOME_SEEDS: u32 = 4096;
/// In choosing an answer, a goal counts as an error worse than it seems, or the luckiest would always lead.
const CAUTIOUS: f64 = -1.0;

/// What the search is after.
#[derive(Clone, Copy)]
pub(super) struct Mood {
    /// While no candidate is ready.
    pub wish: Wish,
    /// Once one is, how many errors better than it seems a goal is hoped to be.
    pub bold: f64,
}

/// What the search needs to know of a candidate.
pub(super) struct Prospect {
    pub spot: Spot,
    /// The seeds that it has played.
    pub seeds: u32,
    /// These four are as a [`Forecast`] has them.
    pub score: f64,
    pub worth: f64,
    pub shortfall: f64,
    pub matches_known: f64,
}

pub(super) struct Prospects {
    /// The most promising, played or not.
    pub next: Option<Prospect>,
    /// The best of those that are sure enough to meet the targets.
    pub ready: Option<Prospect>,
    /// The scenario's own values, while it is in doubt whether they meet the targets.
    pub home: Option<Prospect>,
    /// The answer, if the search were to end now.
    pub best: Spot,
}

struct Candidate<'a> {
    spot: &'a Spot,
    change: Change,
    seeds: u32,
    forecast: Forecast<'a>,
    /// More matches may yet show that it meets the targets.
    is_open: bool,
    is_ready: bool,
}

impl Prospects {
    /// `scout` finds a new candidate for a wish, starting from some that have been played.
    pub fn new(
        trials: &Trials,
        outlook: &Outlook,
        mood: Mood,
        scout: impl FnOnce(Wish, &[&Spot]) -> Option<Spot>,
    ) -> Self {
        let problem = trials.problem;
        let review = |&trial: &usize| Candidate::played(trials, outlook, trial);
        let played: Vec<Candidate> = problem.context.install(|| outlook.known.par_iter().map(review).collect());
        let ready = || played.iter().filter(|it| it.is_ready);
        let home = played.first().filter(|_| outlook.known[0] == HOME && !problem.has_goal());
        let to_beat = ready().map(|it| it.forecast.worth(it.change, CAUTIOUS)).reduce(f64::max);
        let ready = to_beat.and_then(|than| {
            let wish = Wish::Better { than, bold: CAUTIOUS };
            Some(home.filter(|home| home.is_ready).or(best(ready(), wish))?.prospect(wish))
        });

        let wish = to_beat.map_or(mood.wish, |than| Wish::Better { than, bold: mood.bold });
        let nearest = best(&played, Wish::Nearest).expect("some trial is known").spot;
        let first = best(&played, wish).expect("some trial is known").spot;
        let second = best(played.iter().filter(|it| it.spot != first), wish).map_or(first, |it| it.spot);
        let found = scout(wish, &[first, second, nearest]).filter(|spot| !trials.has_played(spot));
        let found = found.as_ref().map(|spot| Candidate::new(trials, outlook, spot));
        let next = best(played.iter().filter(|it| it.is_open || wish == Wish::Nearest).chain(&found), wish);

        // With noise, all the matches together may vouch better for a new candidate than for any that was played.
        let likely = next.filter(|next| problem.random && wish != Wish::Nearest && next.forecast.is_inside_by(0.0));
        let best = ready.as_ref().map(|it| &it.spot).or(likely.map(|it| it.spot)).unwrap_or(nearest).clone();
        let home = home.filter(|it| !it.is_ready && it.is_open && it.seeds < MOST_HOME_SEEDS);
        let home = home.filter(|it| it.forecast.is_inside_by(-CLEAR_ERRORS));
        Self { next: next.map(|it| it.prospect(wish)), ready, home: home.map(|it| it.prospect(wish)), best }
    }
}

/// The candidate with the highest score. A tie goes to the earlier.
fn best<'a, 'b>(candidates: impl IntoIterator<Item = &'a Candidate<'b>>, wish: Wish) -> Option<&'a Candidate<'b>> {
    let scored = candidates.into_iter().map(|it| (it.forecast.score(wish, it.change), it));
    scored.min_by(|(one, _), (other, _)| other.total_cmp(one)).map(|(_, it)| it)
}

impl<'a> Candidate<'a> {
    fn new(trials: &Trials, outlook: &'a Outlook, spot: &'a Spot) -> Self {
        let sliders = &trials.problem.sliders;
        let (change, forecast) = (space::change(sliders, spot), outlook.forecast(&space::shares(sliders, spot)));
        Self { spot, change, seeds: 0, forecast, is_open: true, is_ready: false }
    }

    fn played(trials: &'a Trials, outlook: &'a Outlook, trial: usize) -> Self {
        let (problem, trial) = (trials.problem, &trials.all[trial]);
        let (forecast, is_full) = (outlook.review(trial), trial.seeds() >= problem.most_seeds);
        // Its own readings speak for the gauges that have no surface.
        let readings = || problem.gauges.iter().zip(&trial.readings);
        let misses = readings().any(|(gauge, &reading)| gauge.clearly_misses(reading, problem.random));
        let has_values = readings().all(|(_, reading)| !reading.raw.is_nan());
        let is_ready = has_values && !misses && forecast.is_inside_by(if is_full { 0.0 } else { READY_ERRORS });
        let is_open = !is_full && !misses;
        Self { spot: &trial.spot, change: trial.change, seeds: trial.seeds(), forecast, is_open, is_ready }
    }

    fn prospect(&self, wish: Wish) -> Prospect {
        Prospect {
            spot: self.spot.clone(),
            seeds: self.seeds,
            score: self.forecast.score(wish, self.change),
            worth: self.forecast.worth(self.change, CAUTIOUS),
            shortfall: self.forecast.shortfall(),
            matches_known: self.forecast.matches_known(),
        }
    }
}
