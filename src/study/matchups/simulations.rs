//! Plays many small tournaments whose truth is known, to count how often intervals cover it and verdicts are false.

use super::scores::{Score, ScoreTable};
use super::standings::{Estimate, Randomness, Standings};
use crate::context::{CancelToken, Context};
use crate::error::Error;
use crate::model::Stream;

/// With few resamples it is easier to be in none of their equilibria, so false verdicts are overcounted, if anything.
const FEW_RESAMPLES: Randomness = Randomness::Sampled { resamples: 10 };
const SEAT_ADVANTAGE: f64 = 0.3;

/// What the pairings of one seed have in common.
#[derive(Debug, Clone, Copy)]
enum Sharing {
    /// Nothing, as in a game that does not repeat.
    Nothing,
    /// Most of the time, the roll that decides the match.
    TheRoll,
    /// Each contestant's form on the day, which decides all its matches.
    Form,
}

fn first_seat_chance(strengths: &[f64], first: usize, second: usize) -> f64 {
    1.0 / (1.0 + libm::exp(strengths[second] - strengths[first] - SEAT_ADVANTAGE))
}

/// Each match fails with the chance `failure`.
fn play(strengths: &[f64], seeds: usize, sharing: Sharing, failure: f64, stream: &mut Stream) -> ScoreTable {
    let rolls: Vec<f64> = (0..seeds).map(|_| stream.unit()).collect();
    // The difference of two Gumbel variables is logistic, so the chances are the same with every kind of sharing.
    let mut form = |strength: &f64| strength - libm::log(-libm::log(stream.unit()));
    let forms: Vec<Vec<f64>> = (0..seeds).map(|_| strengths.iter().map(&mut form).collect()).collect();
    ScoreTable::new(strengths.len(), |first, second| {
        let chance = first_seat_chance(strengths, first, second);
        let score = |seed: usize| match sharing {
            _ if stream.chance(failure) => f64::NAN,
            Sharing::TheRoll if stream.chance(0.8) => (rolls[seed] < chance).into(),
            Sharing::Form if first != second => (forms[seed][first] + SEAT_ADVANTAGE > forms[seed][second]).into(),
            _ => stream.chance(chance).into(),
        };
        Score::of_matches(&(0..seeds).map(score).collect::<Vec<f64>>(), seeds)
    })
}

#[test]
fn intervals_cover_the_truth_although_pairings_share_seeds() {
    const TOURNAMENTS: u32 = 1000;
    let strengths = [-0.9, -0.1, 0.3, 0.7];
    let score = |one, other| {
        (first_seat_chance(&strengths, one, other) + 1.0 - first_seat_chance(&strengths, other, one)) / 2.0
    };
    let field = |one| (0..4).filter(|other| *other != one).map(|other| score(one, other)).sum::<f64>() / 3.0;
    let first_seat = (0..16).map(|at| first_seat_chance(&strengths, at / 4, at % 4)).sum::<f64>() / 16.0;
    let covers = |estimate: Estimate, truth: f64| f64::from((estimate.low..=estimate.high).contains(&truth));

    let context = Context::new(Some(1), CancelToken::default(), None).unwrap();
    let mut stream = Stream::new(1, "coverage");
    for (sharing, failure) in
        [(Sharing::Nothing, 0.0), (Sharing::TheRoll, 0.0), (Sharing::Form, 0.0), (Sharing::TheRoll, 0.2)]
    {
        let mut covered = [("field", 0.0), ("elo", 0.0), ("score", 0.0), ("first_seat", 0.0)];
        for _ in 0..TOURNAMENTS {
            let table = play(&strengths, 60, sharing, failure, &mut stream);
            let standings = Standings::of(&table, Randomness::Sampled { resamples: 0 }, &context).unwrap();
            for (one, rating) in standings.ratings.iter().enumerate() {
                let other = (one + 1) % 4;
                covered[0].1 += covers(rating.field, field(one));
                covered[1].1 += covers(rating.elo, strengths[one] * 400.0 / std::f64::consts::LN_10);
                covered[2].1 += covers(standings.matchups[one][other].score, score(one, other));
                covered[3].1 += covers(standings.first_seat, first_seat);
            }
        }
        for (figure, count) in covered {
            let coverage = count / f64::from(4 * TOURNAMENTS);
            assert!((0.93..=0.97).contains(&coverage), "{figure}, sharing {sharing:?}: {coverage}");
        }
    }
}

#[test]
fn equal_contestants_seldom_get_a_verdict() {
    let context = Context::new(Some(1), CancelToken::default(), None).unwrap();
    let mut stream = Stream::new(1, "verdicts");
    for sharing in [Sharing::Nothing, Sharing::TheRoll, Sharing::Form] {
        for (contestants, seeds, tournaments) in [(2, 8, 1000), (2, 100, 1000), (3, 40, 600), (8, 40, 200)] {
            let has_verdict = |_: &u32| {
                let table = play(&vec![0.0; contestants], seeds, sharing, 0.0, &mut stream);
                let standings = Standings::of(&table, FEW_RESAMPLES, &context).unwrap();
                standings.cycle.is_some() || standings.ratings.iter().any(|rating| rating.verdict.is_some())
            };
            let share = (0..tournaments).filter(has_verdict).count() as f64 / f64::from(tournaments);
            assert!(share <= 0.05, "{contestants} contestants, {seeds} seeds, sharing {sharing:?}: {share}");
        }
    }
}

#[test]
fn resampling_stops_when_it_is_cancelled() {
    let table = play(&[0.0; 3], 10, Sharing::Nothing, 0.0, &mut Stream::new(1, "cancelled"));
    let cancel = CancelToken::default();
    cancel.cancel();
    let context = Context::new(Some(1), cancel, None).unwrap();
    assert!(matches!(Standings::of(&table, FEW_RESAMPLES, &context), Err(Error::Interrupted(_))));
}
