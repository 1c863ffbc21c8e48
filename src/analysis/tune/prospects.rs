//! Ranks the candidates by one outlook: which to play next, and which to answer with.

use rayon::prelude::*;

use super::forecast::{Forecast, Outlook, Wish};
use super::space::{self, Spot};
use super::trials::{HOME, Trials};

/// A candidate this many standard errors inside every band is worth confirming.
const READY_ERRORS: f64 = 1.5;
/// The scenario's own values may meet the targets until they miss by this many standard errors...
const CLEAR_ERRORS: f64 = 2.5;
/// ...or are still too near the end of a band to tell on this many seeds.
const MOST_HOME_SEEDS: u32 = 4096;

/// What the search is after.
#[derive(Clone, Copy)]
pub(super) struct Mood {
    /// While no candidate is ready.
    pub wish: Wish,
    /// Once one is, how many errors better than it seems a goal is hoped to be.
    pub bold: f64,
}

/// A candidate, as an outlook sees it.
#[derive(Clone)]
pub(super) struct Prospect {
    pub spot: Spot,
    /// The seeds that it has played.
    pub seeds: u32,
    pub score: f64,
    /// These three are as a [`Forecast`] has them.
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

impl Prospects {
    /// `scout` finds a new candidate, for a wish and from the shares of some that have been played.
    pub fn new(
        trials: &Trials,
        outlook: &Outlook,
        mood: Mood,
        scout: impl FnOnce(Wish, &[usize]) -> Option<Spot>,
    ) -> Self {
        let (problem, all) = (trials.problem, &trials.all);
        let review = |&trial: &usize| (trial, outlook.review(&all[trial]));
        let played: Vec<(usize, Forecast)> = problem.threads.install(|| outlook.known.par_iter().map(review).collect());
        let is_spent = |trial: usize| all[trial].seeds() >= problem.most_seeds;
        // A goal counts as an error worse than it seems, or the luckiest would always lead.
        let worth = |(trial, forecast): &(usize, Forecast)| forecast.worth(all[*trial].change, -1.0);
        let is_ready = |it: &&(usize, Forecast)| {
            it.1.is_inside_by(if is_spent(it.0) { 0.0 } else { READY_ERRORS }) && !worth(it).is_nan()
        };
        let than = played.iter().filter(is_ready).map(worth).reduce(f64::max);
        let wish = than.map_or(mood.wish, |than| Wish::Better { than, bold: mood.bold });
        let ranked = |wish: Wish| {
            let mut ranked: Vec<_> = played.iter().map(|it| (it.1.score(wish, all[it.0].change), it)).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            ranked.into_iter().map(|(_, it)| it)
        };
        let describe = |wish: Wish, (trial, forecast): &(usize, Forecast)| {
            Prospect::new(trials, all[*trial].spot.clone(), all[*trial].seeds(), forecast, wish)
        };

        let home = played.first().filter(|(trial, _)| *trial == HOME && !problem.has_goal());
        let ready = than.and_then(|than| {
            let wish = Wish::Better { than, bold: -1.0 };
            home.into_iter().chain(ranked(wish)).find(is_ready).map(|it| describe(wish, it))
        });
        let is_in_doubt = |it: &&(usize, Forecast)| {
            !is_ready(it) && it.1.is_inside_by(-CLEAR_ERRORS) && !is_spent(HOME) && all[HOME].seeds() < MOST_HOME_SEEDS
        };

        let nearest = ranked(Wish::Nearest).next().expect("some trial is known").0;
        let starts: Vec<usize> = ranked(wish).take(2).map(|it| it.0).chain([nearest]).collect();
        let new = scout(wish, &starts).filter(|spot| !trials.has_played(spot)).map(|spot| {
            let forecast = outlook.forecast(&space::shares(&problem.sliders, &spot));
            (Prospect::new(trials, spot, 0, &forecast, wish), forecast.is_inside_by(0.0))
        });
        let again = ranked(wish).find(|it| !is_spent(it.0) || wish == Wish::Nearest);
        let again = again.map(|it| (describe(wish, it), it.1.is_inside_by(0.0)));
        let next =
            again.into_iter().chain(new).reduce(|one, other| if other.0.score > one.0.score { other } else { one });

        // With noise, all the matches together may vouch better for a new candidate than for any that was played.
        let likely = next.as_ref().filter(|(_, seems_inside)| *seems_inside && problem.random && wish != Wish::Nearest);
        let best = ready.as_ref().or(likely.map(|(next, _)| next)).map_or(&all[nearest].spot, |it| &it.spot).clone();
        let home = home.filter(is_in_doubt).map(|it| describe(wish, it));
        Self { next: next.map(|(next, _)| next), ready, home, best }
    }
}

impl Prospect {
    fn new(trials: &Trials, spot: Spot, seeds: u32, forecast: &Forecast, wish: Wish) -> Self {
        let change = space::change(&trials.problem.sliders, &spot);
        let (score, worth) = (forecast.score(wish, change), forecast.worth(change, -1.0));
        Self { spot, seeds, score, worth, shortfall: forecast.shortfall(), matches_known: forecast.matches_known() }
    }
}
