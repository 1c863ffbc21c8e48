//! All that one table of scores says about its contestants.

use rayon::prelude::*;

use super::cycle::find_cycle;
use super::elo;
use super::equilibrium::equilibrium;
use super::scores::{Score, ScoreTable};
use crate::context::Context;
use crate::error::Result;
use crate::model::Stream;
use crate::stats::algebra::dot;
use crate::stats::difference::Confidence;
use crate::stats::interval::t_95;

/// Resamples are made in groups of this many, so that a large table's residuals are read from memory once for each.
const RESAMPLES_PER_GROUP: u64 = 10;
/// In a deterministic game, an advantage below this is taken to be rounding error.
const LEAST_ADVANTAGE: f64 = 1e-9;

/// A figure with its 95% interval. A number that is not known is NaN.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    const UNKNOWN: Self = Self { value: f64::NAN, low: f64::NAN, high: f64::NAN };
}

/// A contestant's result against one opponent.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Matchup {
    /// How many matches have a score, in both seats together.
    pub matches: u64,
    /// The mean over both seats. It is unknown unless both have a score.
    pub score: Estimate,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rating {
    /// The mean of its scores against each of the others.
    pub field: Estimate,
    pub elo: Estimate,
    /// How often well-informed players would pick it.
    pub equilibrium: Estimate,
    pub verdict: Option<Verdict>,
    /// Whether its `field` is the highest, or cannot be told apart from the highest.
    pub is_tied_with_best: bool,
}

impl Rating {
    pub(super) const UNKNOWN: Self = Self {
        field: Estimate::UNKNOWN,
        elo: Estimate::UNKNOWN,
        equilibrium: Estimate::UNKNOWN,
        verdict: None,
        is_tied_with_best: false,
    };
}

/// What is clear about a contestant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It beats every other, beyond noise.
    Dominant,
    /// It is outside every equilibrium, beyond noise.
    NeverPicked,
}

impl Verdict {
    /// As `ratings.csv` has it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dominant => "dominant",
            Self::NeverPicked => "never picked",
        }
    }
}

/// What the seeds do to the scores.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Randomness {
    /// The scores are a sample, and the equilibrium is a mean over this many resamples of its seeds.
    Sampled { resamples: u64 },
    /// The model draws no random number, so each figure is its own interval.
    Deterministic,
    /// No seed changed a reply. The scores are taken as they are, and nothing has an interval.
    SeedIgnored,
}

/// Contestants are numbered as in the `ScoreTable` that it was made from.
pub(crate) struct Standings {
    pub ratings: Vec<Rating>,
    /// For each contestant, against each opponent. A contestant's score against itself is unknown.
    pub matchups: Vec<Vec<Matchup>>,
    /// The first seat's mean score over all pairings, mirrors included.
    pub first_seat: Estimate,
    /// Contestants of which each beats the next, and the last beats the first, beyond noise.
    pub cycle: Option<Vec<usize>>,
}

impl Standings {
    /// The only error is a cancellation.
    pub(super) fn of(first_seat: &ScoreTable, randomness: Randomness, context: &Context) -> Result<Self> {
        let pairs = first_seat.over_both_seats();
        let count = pairs.contestants;
        // A contestant with no score against anyone is left unrated, so that it spoils no other rating.
        let rated: Vec<usize> =
            (0..count).filter(|&one| (0..count).any(|other| pairs.get(one, other).is_some())).collect();
        let rater = Rater { first_seat, pairs: &pairs, rated: &rated, randomness, context };
        let mut ratings = vec![Rating::UNKNOWN; count];
        rated.iter().zip(rater.ratings()?).for_each(|(&contestant, rating)| ratings[contestant] = rating);

        let matches = |first, second| first_seat.get(first, second).map_or(0, |score| score.matches);
        let matchup = |one, other| Matchup {
            matches: matches(one, other) + matches(other, one),
            score: randomness.estimate(pairs.get(one, other)),
        };
        let seat_scores = first_seat.played_both_ways().map(|(_, score)| Some(score));
        Ok(Self {
            ratings,
            matchups: (0..count).map(|one| (0..count).map(|other| matchup(one, other)).collect()).collect(),
            first_seat: randomness.estimate(Score::mean_of(seat_scores).as_ref()),
            cycle: rater.cycle(),
        })
    }
}

impl Randomness {
    /// A figure with the interval that `sampled` gives, if the scores are a sample.
    fn with_interval(self, value: f64, sampled: impl FnOnce() -> [f64; 2]) -> Estimate {
        let [low, high] = match self {
            Self::Sampled { .. } => sampled(),
            Self::Deterministic => [value; 2],
            Self::SeedIgnored => [f64::NAN; 2],
        };
        Estimate { value, low, high }
    }

    fn estimate(self, score: Option<&Score>) -> Estimate {
        score.map_or(Estimate::UNKNOWN, |score| self.with_interval(score.mean, || score.interval(t_95)))
    }

    /// The lower confidence bound of a score's advantage over an even 0.5. NaN if that is not known.
    fn least_advantage(self, score: Option<&Score>, confidence: &Confidence) -> f64 {
        let least = |score: &Score| match self {
            Self::Sampled { .. } => score.interval(|freedom| confidence.t(freedom))[0],
            Self::Deterministic | Self::SeedIgnored => score.mean - LEAST_ADVANTAGE,
        };
        score.map_or(f64::NAN, least) - 0.5
    }
}

/// Rates the contestants that have a score against some other. Its methods number them by their place in `rated`.
struct Rater<'a> {
    first_seat: &'a ScoreTable,
    /// Each contestant's score against each other, over both seats.
    pairs: &'a ScoreTable,
    rated: &'a [usize],
    randomness: Randomness,
    context: &'a Context,
}

impl Rater<'_> {
    fn count(&self) -> usize {
        self.rated.len()
    }

    fn pair(&self, one: usize, other: usize) -> Option<&Score> {
        self.pairs.get(self.rated[one], self.rated[other])
    }

    fn others(&self, one: usize) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(move |other| *other != one)
    }

    /// The Bonferroni correction for a claim that may rest on any pair, such as a cycle. Counting each pair twice
    /// spends half of the 5% chance of a false verdict, and leaves the other half to the test of dominance.
    fn confidence_among_pairs(&self) -> Confidence {
        Confidence::among((self.count() * self.count().saturating_sub(1)) as u64)
    }

    fn ratings(&self) -> Result<Vec<Rating>> {
        let field_of = |one| Score::mean_of(self.others(one).map(|other| self.pair(one, other)));
        let fields: Vec<Option<Score>> = (0..self.count()).map(field_of).collect();
        let mut ratings = vec![Rating::UNKNOWN; self.count()];
        for ((rating, field), is_tied) in ratings.iter_mut().zip(&fields).zip(self.ties_with_best(&fields)) {
            rating.field = self.randomness.estimate(field.as_ref());
            rating.is_tied_with_best = is_tied;
        }
        ratings.iter_mut().zip(self.elo_ratings()).for_each(|(rating, elo)| rating.elo = elo);

        let mixes = if fields.iter().all(Option::is_some) { self.equilibria()? } else { Vec::new() };
        for (contestant, rating) in ratings.iter_mut().enumerate().filter(|_| !mixes.is_empty()) {
            rating.equilibrium = self.share_of_picks(&mixes, contestant);
        }
        let mean_mix: Vec<f64> = ratings.iter().map(|rating| rating.equilibrium.value).collect();
        let among_contestants = Confidence::among(self.count() as u64);
        let among_pairs = self.confidence_among_pairs();
        for (one, rating) in ratings.iter_mut().enumerate() {
            let beats = |other| self.randomness.least_advantage(self.pair(one, other), &among_contestants) > 0.0;
            if self.others(one).all(beats) {
                rating.verdict = Some(Verdict::Dominant);
            } else if mean_mix[one] == 0.0 && self.loses_to_mix(one, &mean_mix, &among_pairs) {
                rating.verdict = Some(Verdict::NeverPicked);
            }
        }
        Ok(ratings)
    }

    /// Whether a contestant loses to `mix`, the mean equilibrium, even with each of its scores at its upper confidence
    /// bound. Being in no equilibrium is not evidence enough: among equal contestants, chance leaves many out of all.
    fn loses_to_mix(&self, one: usize, mix: &[f64], confidence: &Confidence) -> bool {
        let weighted = |other: usize| mix[other] * self.randomness.least_advantage(self.pair(other, one), confidence);
        !matches!(self.randomness, Randomness::Sampled { .. }) || self.others(one).map(weighted).sum::<f64>() > 0.0
    }

    fn ties_with_best(&self, fields: &[Option<Score>]) -> Vec<bool> {
        let Some(best) = fields.iter().flatten().max_by(|a, b| a.mean.total_cmp(&b.mean)) else { return Vec::new() };
        // The best was chosen by these same matches, so any pair might have been the one compared.
        let confidence = Confidence::among((self.count() * (self.count() - 1) / 2) as u64);
        let is_tied = |field: &Score| {
            // (best + (1 - field)) / 2 = 0.5 + (best - field) / 2, so this score has an advantage if the best leads.
            let lead = Score::mean_of([Some(best), Some(&field.opposite())]);
            let least_lead = self.randomness.least_advantage(lead.as_ref(), &confidence);
            least_lead.is_nan() || least_lead <= 0.0
        };
        fields.iter().map(|field| field.as_ref().is_some_and(is_tied)).collect()
    }

    /// The list is empty if the contestants fall into groups that never met.
    fn elo_ratings(&self) -> Vec<Estimate> {
        let seated = |first: usize, second: usize| self.first_seat.get(self.rated[first], self.rated[second]).cloned();
        let blocks = self.pairs.iter().map(|(_, score)| score.blocks).min().unwrap_or_default();
        let t = if blocks < 2 { f64::NAN } else { t_95(blocks - 1) };
        let ratings = elo::rate(&ScoreTable::new(self.count(), seated)).unwrap_or_default();
        let estimate = |elo: &elo::Elo| {
            self.randomness
                .with_interval(elo.points, || [-t, t].map(|multiple| elo.points + multiple * elo.standard_error))
        };
        ratings.iter().map(estimate).collect()
    }

    /// The equilibrium of each bootstrap resample of the seeds. If there is nothing to resample, just that of the
    /// scores.
    fn equilibria(&self) -> Result<Vec<Vec<f64>>> {
        let blocks = self.pairs.iter().next().map_or(0, |(_, score)| score.residuals.len());
        let (Randomness::Sampled { resamples }, 2..) = (self.randomness, blocks) else {
            return self.equilibria_of(&[vec![0.0; blocks]]);
        };
        // How many times each block of seeds is drawn. The residuals sum to 0, so drawing each once changes nothing.
        let draw = |resample: u64| {
            let mut stream = Stream::new(resample, "resample");
            let mut draws = vec![0.0; blocks];
            (0..blocks).for_each(|_| draws[stream.below(blocks as u32) as usize] += 1.0);
            draws
        };
        let groups = (0..resamples / RESAMPLES_PER_GROUP).into_par_iter().map(|group| {
            let first = group * RESAMPLES_PER_GROUP;
            self.equilibria_of(&(first..first + RESAMPLES_PER_GROUP).map(draw).collect::<Vec<_>>())
        });
        Ok(groups.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Each resample says how many times it draws each block of seeds. The list is empty if some pair has no score.
    fn equilibria_of(&self, resamples: &[Vec<f64>]) -> Result<Vec<Vec<f64>>> {
        self.context.check_cancelled()?;
        let mut tables = vec![vec![vec![0.0; self.count()]; self.count()]; resamples.len()];
        for (one, other) in (0..self.count()).flat_map(|one| (0..one).map(move |other| (one, other))) {
            let Some(score) = self.pair(one, other) else { return Ok(Vec::new()) };
            for (advantages, draws) in tables.iter_mut().zip(resamples) {
                let advantage = score.mean - 0.5 + dot(&score.residuals, draws);
                advantages[one][other] = advantage;
                advantages[other][one] = -advantage;
            }
        }
        Ok(tables.iter().filter_map(|advantages| equilibrium(advantages)).collect())
    }

    /// A contestant's mean share over some equilibria, with the range of the middle 95% of them.
    fn share_of_picks(&self, mixes: &[Vec<f64>], contestant: usize) -> Estimate {
        let mut shares: Vec<f64> = mixes.iter().map(|mix| mix[contestant]).collect();
        shares.sort_by(f64::total_cmp);
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        // 2.5% at each end.
        let tail = shares.len() / 40;
        self.randomness.with_interval(mean, || match shares.len() {
            1 => [f64::NAN; 2],
            // A few far resamples can carry the mean outside the middle 95%.
            length => [shares[tail].min(mean), shares[length - 1 - tail].max(mean)],
        })
    }

    /// A cycle of clear wins. Unlike the other methods, it numbers the contestants as the whole table does.
    fn cycle(&self) -> Option<Vec<usize>> {
        let confidence = self.confidence_among_pairs();
        let advantage = |one, other| self.randomness.least_advantage(self.pairs.get(one, other), &confidence);
        find_cycle(self.pairs.contestants, |one, other| Some(advantage(one, other)).filter(|least| *least > 0.0))
    }
}
